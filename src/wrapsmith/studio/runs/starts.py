"""Where a crawl must start to get every record of the lists that are open."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.links import absolute
from wrapsmith.sources.urls import normal
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.open_page import is_on_site
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.wrapper.wrapper import Wrapper

_NUMBER = re.compile(r"\d{1,9}")
_TRIED = 4  # links of one page
_STEPS_BACK = 10


def starts_of(engine: Engine, state: State, fetch: Callable[[str], Page]) -> tuple[list[str], list[str]]:
    """The addresses, and a sentence for each open page that is not simply one of them."""
    assert state.wrapper
    wrapper, live = state.wrapper, [tab for tab in state.tabs if tab.is_live]
    notes = [f"{tab.page.name} is a saved page, so it is left out." for tab in state.tabs if not tab.is_live]
    notes += [f"{tab.page.name} has no records, so it is left out." for tab in live if not engine.lines(state, tab)]
    notes += [tab.warning for tab in live if tab.warning]
    pages = [tab.page for tab in live if engine.lines(state, tab)]
    led_to = {normal(link) for page in pages if (link := wrapper.next_page(page))}
    heads = [page for page in pages if _address(page) not in led_to] or pages[:1]
    starts: dict[str, str] = {}
    for page in heads:
        first = page
        for _ in range(_STEPS_BACK if state.is_list else 0):
            if (earlier := _earlier_page(first, wrapper, fetch)) is None:
                break
            first = earlier
        else:
            notes += [f"The list may begin before {first.name}. If so, give its first page."] * state.is_list
        if first is not page:
            notes.append(f"{page.name} is a later page of its list, so the run starts at {first.name}.")
        starts.setdefault(_address(first), first.name)
    return list(starts.values()), notes


def _address(page: Page) -> str:
    return normal(page.url or page.name)


def _earlier_page(page: Page, wrapper: Wrapper, fetch: Callable[[str], Page]) -> Page | None:
    """A page that has records, and from which the wrapper's next-page links lead here."""
    here = _address(page)
    links = dict.fromkeys(normal(link).partition("#")[0] for link in _backward_links(page, wrapper))
    for link in islice((link for link in links if link != here and is_on_site(link, page)), _TRIED):
        with suppress(WrapsmithError):
            other = fetch(link)
            onward, records = wrapper.next_page(other), wrapper.check(other).records
            if onward and _leads_to(_address(other), normal(onward), here) and records:
                return other if records != wrapper.check(page).records else None
    return None


def _backward_links(page: Page, wrapper: Wrapper) -> Iterator[str]:
    """The likeliest to be the first page come first."""
    if page.kind != "html" or not wrapper.spec.next_page:
        return
    here = _address(page)
    links = [
        (each, absolute(each.attr("href") or "", page.base))
        for each in page.document.select("a[href], link[rel][href]")
    ]
    yield from (link for each, link in links if each.text.strip() == "1")
    numbers = _numbers(here)
    if (onward := wrapper.next_page(page)) and len(places := _differing(here, normal(onward))) == 1:
        step = _numbers(normal(onward))[places[0]] - numbers[places[0]]
        match = list(_NUMBER.finditer(here))[places[0]]
        if numbers[places[0]] > (first := int(step == 1)):
            yield f"{here[: match.start()]}{first}{here[match.end() :]}"
    yield from (
        link
        for each, link in links
        if re.search(r"\bprev", f"{each.attr('rel')} {each.attr('class')} {each.text}".lower())
    )
    lower = (link for _, link in links if len(_differing(here, link)) == 1 and _numbers(link) < numbers)
    yield from sorted(lower, key=_numbers)[:1]


def _leads_to(start: str, onward: str, goal: str) -> bool:
    """Whether `goal` is `onward`, or differs from it only in being further along the number that counts the pages."""
    places, counted = _differing(onward, goal), _differing(start, onward)
    return onward == goal or (len(places) == 1 and _numbers(onward) < _numbers(goal) and counted in ([], places))


def _numbers(url: str) -> list[int]:
    return list(map(int, _NUMBER.findall(url)))


def _differing(one: str, other: str) -> list[int]:
    """The places of the numbers that differ, if nothing else does."""
    if _NUMBER.sub("0", one) != _NUMBER.sub("0", other):
        return []
    return [place for place, (a, b) in enumerate(zip(_numbers(one), _numbers(other), strict=True)) if a != b]
