"""Compare the records of one page before and after it loads more.

A list may grow, give way to its next part, or slide along as a virtual list does. Records have no identity but their
values, so this is where it is settled which of them are new.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

import msgspec

from wrapsmith.page import Element, Page
from wrapsmith.paging import more_button_xpath
from wrapsmith.wrapper.model import SCROLL, Spec
from wrapsmith.wrapper.reading import locate
from wrapsmith.wrapper.report import Record
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.wrapper import Wrapper

Key: TypeAlias = tuple[bytes, ...]

_PICTURE = re.compile(r"@(?:[\w-]*src(?:set)?|poster|style)\b")
_WORD = re.compile(rb"[A-Za-z\x80-\xff]{2}")


def keys_of(records: Sequence[Record], spec: Spec) -> list[Key]:
    """Without pictures, whose address a page often fills in only once they are scrolled to."""
    names = [name for name, field in spec.fields.items() if not _PICTURE.search(field.xpath)] or list(spec.fields)
    return [tuple(msgspec.json.encode(record[name]) for name in names) for record in records]


def has_grown(old: Sequence[Key], new: Sequence[Key]) -> bool:
    """Whether `new` has all that `old` had. A column that tells the records apart is enough, since a clock may tick."""
    if len(new) < len(old):
        return False
    if not Counter(old) - Counter(new):
        return True
    columns = zip(zip(*old, strict=True), zip(*new[: len(old)], strict=True), strict=True)
    return len(old) > 2 and any(
        before == after
        and len(set(before)) == len(before)
        and all(map(_WORD.search, before))
        # Row numbers, and such as "Row 1", start again in each part of a list.
        and len({re.sub(rb"\d", b"", each) for each in before}) > 1
        for before, after in columns
    )


def added(old: Sequence[Key], new: Sequence[Key], how: str | None) -> list[int]:
    """The places in `new` of the records that `old` did not show."""
    left = Counter(old)
    places = []
    for place, key in enumerate(new):
        if left[key]:
            left[key] -= 1
        else:
            places.append(place)
    if how == SCROLL or len(places) == len(new):
        return places
    # After a click, two parts of a list may well hold equal records. They overlap only if the list slid along.
    shared = len(new) - len(places)
    slid = any(list(old[-length:]) == list(new[:length]) for length in range(2, shared + 1))
    return places if slid else list(range(len(new)))


def button_on(page: Page, spec: Spec, *, plainly: bool) -> str | None:
    """The XPath of a button that seems to bring more of the wrapper's records."""
    if not spec.records or page.kind != "html" or spec.records.inner:
        return None
    records = [each for each in locate(spec.records, Scope.of(page)) if isinstance(each, Element)]
    return more_button_xpath(page, records, plainly=plainly)


def unheeded_button(wrapper: Wrapper, page: Page) -> str | None:
    """One that plainly brings more, if the wrapper knows no way to more at all."""
    spec = wrapper.spec
    return None if spec.load_more or spec.next_page or spec.page_param else button_on(page, spec, plainly=True)
