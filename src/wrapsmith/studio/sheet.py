"""A page as the studio holds it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Element, Page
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


def is_on_site(link: str, sheet: Sheet) -> bool:
    """Whether `link` has the scheme and host of the page's own address. The studio offers no other."""
    site = re.match(r"https?://[^/?#]+", sheet.page.url or "")
    return site is not None and link.startswith(f"{site[0]}/")
