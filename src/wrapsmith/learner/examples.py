"""Check what the user gave as examples, and put it in one form."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.index import Index, Spot
from wrapsmith.learner.lesson import Pick
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.spellings import spellings
from wrapsmith.values.text import collapse, fold
from wrapsmith.wrapper.validation import MAX_NESTING, check_name

MAX_FIELDS = 200


@dataclass(eq=False)
class Wanted:
    """One value of an example."""

    name: str
    text: str
    index: Index
    type: str = "text"
    picked: Spot | None = None
    attribute: str | None = None
    is_one_of_many: bool = False

    @cached_property
    def form(self) -> str:
        return fold(self.text)

    def matches(self, text: str) -> bool:
        if fold(text) == self.form:
            return True
        if self.may_be_link and self.index.link_key(text) == self.index.link_key(self.text):
            return True
        return any(is_alone(text, span) for span in spellings(self.type, self.text, text))

    @cached_property
    def may_be_link(self) -> bool:
        if len(self.text) >= 2000 or self.text.count(" ") >= 8:
            return False
        # A relative link may be a bare name, such as `dune-1965`.
        return bool(re.search(r"[/?#]|\.[a-zA-Z]", self.text)) or self.form in self.index.written_links


def is_alone(text: str, span: tuple[int, int]) -> bool:
    """Whether no other number stands beside `span`, so that the whole text converts as the span does."""
    return not re.search(r"\d", text[: span[0]] + text[span[1] :])


Example: TypeAlias = dict[str, "list[Wanted] | list[Example]"]
"""By field, some of its values or sub-records. An empty list says that there is none."""


@dataclass
class Form:
    """What kind of field the examples show."""

    name: str
    path: str
    many: bool = False
    has_values: bool = False
    is_whole: bool = False
    """The examples give all of a record's values, not just some."""
    fields: dict[str, "Form"] = field(default_factory=dict)


def values_of(example: Example, name: str) -> list[Wanted]:
    return [item for item in example.get(name, ()) if isinstance(item, Wanted)]


def records_of(example: Example, name: str) -> list[Example]:
    return [item for item in example.get(name, ()) if not isinstance(item, Wanted)]


def all_values(example: Example) -> Iterator[Wanted]:
    for name in example:
        yield from values_of(example, name)
        for inner in records_of(example, name):
            yield from all_values(inner)


def describe(example: Example) -> str:
    return "{" + ", ".join(f"{value.name}: {value.text[:40]!r}" for value in list(all_values(example))[:3]) + "}"


def read_example(
    record: object, forms: dict[str, Form], index: Index, types: Mapping[str, str], prefix: str = ""
) -> Example:
    """One record of `data`. What it shows of its fields is added to `forms`."""
    if not isinstance(record, Mapping):
        raise WrapsmithError(
            f"An example is a dict of field names and values, or a list of such dicts, not {type(record).__name__}."
        )
    if len(record) > MAX_FIELDS or prefix.count(".") >= MAX_NESTING:
        raise WrapsmithError(f"An example may have {MAX_FIELDS} fields, nested {MAX_NESTING} deep, and no more.")
    example: Example = {}
    is_first_to_name_all = forms.keys() < record.keys()
    for name, given in record.items():
        check_name(name)
        form = forms.setdefault(name, Form(name, prefix + name))
        several = isinstance(given, Sequence) and not isinstance(given, str | bytes)
        items = [item for item in (given if several else [given]) if item is not None]
        if items and all(isinstance(item, Mapping) for item in items):
            example[name] = [read_example(item, form.fields, index, types, f"{form.path}.") for item in items]
        else:
            values = [_wanted(item, form.path, index, types.get(form.path, "text")) for item in items]
            example[name] = [replace(value, is_one_of_many=several) for value in values if value.form]
            form.many |= several
            form.has_values |= bool(example[name])
        if form.has_values and form.fields:
            raise WrapsmithError(f"{form.path} has values in one example and sub-records in another. Choose one.")
    if is_first_to_name_all:  # it gives their order, which an earlier record with a blank cell could not
        forms.update({name: forms.pop(name) for name in record})
    return example


def require_values(forms: dict[str, Form]) -> None:
    if not forms:
        raise WrapsmithError("There is nothing to learn from. Give at least one field with a value from the page.")
    for form in forms.values():
        if form.fields:
            require_values(form.fields)
        elif not form.has_values:
            raise WrapsmithError(f"{form.path} has no value in any example. Add a record or a page that has one.")


def _wanted(given: Any, name: str, index: Index, type_: str) -> Wanted:
    if isinstance(given, Pick):
        spot = spot_numbered(given.node, index)
        whole = spot.attributes.get(given.attribute, "") if given.attribute else text_of(spot.node).replace(BREAK, " ")
        text = collapse(whole if given.text is None else given.text)
        return Wanted(name, text, index, type_, spot, given.attribute)
    if isinstance(given, date):
        given = given.isoformat()
    if not isinstance(given, str | int | float | Decimal):
        raise WrapsmithError(f"{name}: a value is text, a number or a date, not {type(given).__name__}.")
    text = collapse(str(given))
    if "&" in text and fold(text) not in index.text and fold(html.unescape(text)) in index.text:
        text = collapse(html.unescape(text))  # it was copied from the page's source
    if type_ in ("html", "lines") and fold(text) not in index.text and (block := _block(text, index)):
        return Wanted(name, collapse(text_of(block.node).replace(BREAK, " ")), index, type_, block)
    return Wanted(name, text, index, type_)


def _block(text: str, index: Index) -> Spot | None:
    """The smallest element with the words before an ellipsis, and then those after it."""
    opening, *rest = (fold(part) for part in re.split(r"\.{3}|…", text))
    blocks = []
    for start in islice(re.finditer(re.escape(opening), index.text), 50) if opening and rest and rest[-1] else ():
        for end in islice(re.compile(re.escape(rest[-1])).finditer(index.text, start.end()), 20):
            first, last = (index.segments[index.segment_number(at)].spot for at in (start.start(), end.end() - 1))
            block = first.meets(last)
            blocks.append((block.size - (end.end() - start.start()), block.size, block.order, block))
    return min(blocks, key=lambda entry: entry[:3])[3] if blocks else None


def spot_numbered(number: int, index: Index) -> Spot:
    elements = index.page.elements
    spot = index.spot_of.get(elements[number]) if 0 <= number < len(elements) else None
    if spot is None:
        raise WrapsmithError(f"{index.page.name} has no element number {number}.")
    return spot
