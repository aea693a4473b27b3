"""A page as the studio holds it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Element, Page
from wrapsmith.page.kinds import PageKind
from wrapsmith.studio.assets import Assets


@dataclass(frozen=True, eq=False)
class Sheet:
    id: int
    page: Page
    file: Path | None = None
    """Where it was read from, unless it was fetched or uploaded."""

    @cached_property
    def numbers(self) -> dict[object, int]:
        return {element: number for number, element in enumerate(self.page.elements)}

    @cached_property
    def assets(self) -> Assets | None:
        return Assets(self.page, self.file) if self.file else None

    def element(self, number: int) -> Element:
        if not 0 <= number < len(self.page.elements):
            raise WrapsmithError(f"{self.page.name} has no element {number}. Reload the studio.")
        return self.page.elements[number]


def read_as(sheets: tuple[Sheet, ...], kind: PageKind) -> tuple[Sheet, ...]:
    """A wrapper reads one kind of page, and the numbers of a page's elements depend on how it was parsed."""
    return tuple(each if each.page.kind == kind else replace(each, page=each.page.read_as(kind)) for each in sheets)


def is_on_site(link: str, sheet: Sheet) -> bool:
    """Whether `link` has the scheme and host of the page's own address. The studio offers no other."""
    site = re.match(r"https?://[^/?#]+", sheet.page.url or "")
    return site is not None and link.startswith(f"{site[0]}/")
