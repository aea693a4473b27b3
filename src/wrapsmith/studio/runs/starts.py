"""Where a crawl must start to get every record of the lists that are open."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Element, Page
from wrapsmith.page.links import absolute
from wrapsmith.paging import next_page_xpath
from wrapsmith.sources.urls import normal
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.open_page import is_on_site
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.wrapper import Wrapper

_NUMBER = re.compile(r"\d{1,9}")
_TRIED = 6  # addresses, for one page
_STEPS_BACK = 10


@dataclass
class Starts:
    urls: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """A sentence for each open page that is not simply one of them."""
    doubts: dict[str, str] = field(default_factory=dict)
    """By address, why its list may have earlier pages."""
    next_pages: dict[str, str] = field(default_factory=dict)
    """By address, the XPath of its link to the next page, for a wrapper that was taught on the last and has none."""


def starts_of(engine: Engine, state: State, fetch: Callable[[str], Page]) -> Starts:
    assert state.wrapper
    pager, live = _Pager(state.wrapper, fetch), [tab for tab in state.tabs if tab.is_live]
    notes = [f"{tab.page.name} is a saved page, so it is left out." for tab in state.tabs if not tab.is_live]
    notes += [f"{tab.page.name} has no records, so it is left out." for tab in live if not engine.lines(state, tab)]
    notes += [tab.warning for tab in live if tab.warning]
    pages = [tab.page for tab in live if engine.lines(state, tab)]
    led_to = {normal(link) for page in pages if (link := state.wrapper.next_page(page))}
    heads = [page for page in pages if _address(page) not in led_to] or pages[:1]
    starts, seen = Starts(notes=notes), set[str]()
    for page in heads:
        first, is_sure = pager.first_page(page) if state.is_list else (page, True)
        if first is not page:
            notes.append(f"{page.name} is a later page of its list, so the run starts at {first.name}.")
            if not is_paged(state.spec) and (xpath := next_page_xpath(first)):
                starts.next_pages[first.name] = xpath
        if not is_sure:
            starts.doubts[first.name] = f"The list may begin before {first.name}. If so, start from its first page."
        if _address(first) not in seen:
            seen.add(_address(first))
            starts.urls.append(first.name)
    return starts


def is_paged(spec: Spec) -> bool:
    return bool(spec.next_page or spec.page_param or spec.load_more)


class _Pager:
    def __init__(self, wrapper: Wrapper, fetch: Callable[[str], Page]) -> None:
        def fetched(url: str) -> Page | None:
            try:
                return fetch(url)
            except WrapsmithError:
                return None

        self._wrapper, self._fetched = wrapper, cache(fetched)

    def first_page(self, page: Page) -> tuple[Page, bool]:
        """The earliest that can be reached, and whether nothing hints at one before it."""
        for _ in range(_STEPS_BACK):
            if (earlier := self._earlier_page(page)) is None:
                return page, not self._seems_later(page)
            if self._records(earlier) == self._records(page):  # another address of the first page
                return page, True
            page = earlier
        return page, False

    def _records(self, page: Page) -> object:
        return self._wrapper.check(page).records

    def _onward(self, page: Page) -> str | None:
        wrapper, spec = self._wrapper, self._wrapper.spec
        if not is_paged(spec):
            wrapper = wrapper.revised(structs.replace(spec, next_page=next_page_xpath(page)))
        link = wrapper.next_page(page)
        return link and normal(link).partition("#")[0]

    def _earlier_page(self, page: Page) -> Page | None:
        """A page that has records, and from which the links to the next page lead here."""
        here = _address(page)
        links = dict.fromkeys(normal(link).partition("#")[0] for link in _backward_links(page, self._onward(page)))
        for link in islice((link for link in links if link != here and is_on_site(link, page)), _TRIED):
            other = self._fetched(link)
            if other and (onward := self._onward(other)) and _leads_to(link, onward, here) and self._records(other):
                return other
        return None

    def _seems_later(self, page: Page) -> bool:
        """Whether it has a link back to other records, or its address holds a place in the list."""
        here, onward = _address(page), self._onward(page)
        places = [value for key, value in _query(here).items() if onward and key in _differing_keys(here, onward)]
        others = (self._fetched(link) for link in list(_previous_links(page))[:1] if is_on_site(link, page))
        return bool(places and {"", "0", "1"}.isdisjoint(places)) or any(
            other and self._records(other) not in ([], self._records(page)) for other in others
        )


def _address(page: Page) -> str:
    return normal(page.url or page.name)


def _links(page: Page) -> list[tuple[Element, str]]:
    elements = page.document.select("a[href], link[rel][href]") if page.kind == "html" else []
    return [(each, absolute(each.attr("href") or "", page.base)) for each in elements]


def _previous_links(page: Page) -> Iterator[str]:
    for each, link in _links(page):
        if re.search(r"\bprev(?!iew)", f"{each.attr('rel')} {each.attr('class')} {each.text}".lower()):
            yield link


def _backward_links(page: Page, onward: str | None) -> Iterator[str]:
    """The likeliest to be the first page come first."""
    here, links = _address(page), _links(page)
    yield from islice((link for each, link in reversed(links) if each.text.strip() == "1"), 2)
    if onward:
        yield from (_without(here, key) for key in _differing_keys(here, onward))
    numbers = _numbers(here)
    if onward and len(places := _differing(here, onward)) == 1:
        step = _numbers(onward)[places[0]] - numbers[places[0]]
        match = list(_NUMBER.finditer(here))[places[0]]
        if numbers[places[0]] > (first := int(step == 1)):
            yield f"{here[: match.start()]}{first}{here[match.end() :]}"
    yield from _previous_links(page)
    lower = (link for _, link in links if len(_differing(here, link)) == 1 and _numbers(link) < numbers)
    yield from sorted(lower, key=_numbers)[:1]
    if not onward:
        yield from (_without(here, key) for key in reversed(_query(here)))


def _leads_to(start: str, onward: str, goal: str) -> bool:
    """Whether `goal` is `onward`, or differs from it only in the number or the cursor that turns the pages."""
    places, counted = _differing(onward, goal), _differing(start, onward)
    if onward == goal or (len(places) == 1 and _numbers(onward) < _numbers(goal) and counted in ([], places)):
        return True
    keys = _differing_keys(start, onward)
    is_first = len(keys) == 1 and keys[0] not in _query(start)
    return (
        is_first
        and keys[0] in _query(goal)
        and _differing_keys(onward, goal) in ([], keys)
        and _is_beside(onward, goal)
    )


def _query(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def _is_beside(one: str, other: str) -> bool:
    return urlsplit(one)[:3] == urlsplit(other)[:3]


def _differing_keys(one: str, other: str) -> list[str]:
    """The keys of the query that differ, if nothing else does."""
    first, second = _query(one), _query(other)
    return [key for key in first | second if first.get(key) != second.get(key)] if _is_beside(one, other) else []


def _without(url: str, key: str) -> str:
    """The other keys stay as they are spelled.

    >>> _without("http://shop.example/?q=caf%E9&after=x", "after")
    'http://shop.example/?q=caf%E9'
    """
    parts = urlsplit(url)
    return parts._replace(
        query="&".join(each for each in parts.query.split("&") if key not in _query(f"?{each}"))
    ).geturl()


def _numbers(url: str) -> list[int]:
    return list(map(int, _NUMBER.findall(url)))


def _differing(one: str, other: str) -> list[int]:
    """The places of the numbers that differ, if nothing else does."""
    if _NUMBER.sub("0", one) != _NUMBER.sub("0", other):
        return []
    return [place for place, (a, b) in enumerate(zip(_numbers(one), _numbers(other), strict=True)) if a != b]
