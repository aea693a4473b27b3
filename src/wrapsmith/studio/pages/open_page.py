"""A page as the studio holds it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import IndexedPage, PageElement
from wrapsmith.page import Element, Page
from wrapsmith.page.kinds import PageKind
from wrapsmith.sources.http import is_url
from wrapsmith.studio.pages.assets import Assets
from wrapsmith.wrapper.wrapper import Wrapper


@dataclass(frozen=True, eq=False)
class OpenPage:
    id: int
    page: Page
    file: Path | None = None
    """Where it was read from, unless it was fetched or uploaded."""
    warning: str = ""
    """What would stop a crawl of it."""

    @property
    def is_live(self) -> bool:
        return is_url(self.page.name)

    @cached_property
    def suggestions(self) -> list[Wrapper]:
        return self.indexed.suggestions()

    @property
    def offered(self) -> list[tuple[Wrapper, int]]:
        """The suggestions with their numbers of records, if they have been worked out."""
        return self._counted if "suggestions" in vars(self) else []

    @cached_property
    def _counted(self) -> list[tuple[Wrapper, int]]:
        return [(each, len(each.check(self.page).records)) for each in self.suggestions]

    @cached_property
    def looks_scripted(self) -> bool:
        return self.indexed.looks_scripted

    @cached_property
    def numbers(self) -> dict[object, int]:
        return {element: number for number, element in enumerate(self.page.elements)}

    @cached_property
    def assets(self) -> Assets | None:
        return Assets(self.page, self.file) if self.file else None

    @cached_property
    def indexed(self) -> IndexedPage:
        return IndexedPage(self.page)

    def at(self, number: int) -> PageElement:
        self.element(number)
        return self.indexed.at(number)

    def around(self, number: int) -> list[int]:
        """That element and its ancestors, the nearest first."""
        return [number, *(self.numbers[each] for each in self.element(number).ancestors if each in self.numbers)]

    def element(self, number: int) -> Element:
        if not 0 <= number < len(self.page.elements):
            raise WrapsmithError(f"{self.page.name} has no element {number}. Reload the studio.")
        return self.page.elements[number]


def read_as(tabs: tuple[OpenPage, ...], kind: PageKind) -> tuple[OpenPage, ...]:
    """A wrapper reads one kind of page, and the numbers of a page's elements depend on how it was parsed."""
    return tuple(each if each.page.kind == kind else replace(each, page=each.page.read_as(kind)) for each in tabs)


def is_on_site(link: str, page: Page) -> bool:
    """Whether `link` has the scheme and host of the page's own address. The studio offers no other."""
    site = re.match(r"https?://[^/?#]+", page.url or "")
    return site is not None and link.startswith(f"{site[0]}/")
