"""Open pages, from the command line or from the browser."""

from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.sources.document import Document, parse
from wrapsmith.sources.http import is_url
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.pages import open_pages
from wrapsmith.studio.pages.open_page import OpenPage


@dataclass(frozen=True)
class PageLoader:
    base_url: str | None = None
    options: FetchOptions = field(default_factory=FetchOptions)
    trusted: list[str] = field(default_factory=list)
    """The URLs whose hosts get the user's headers and form: those on the command line, or else the first."""
    ids: "count[int]" = field(default_factory=lambda: count(1))

    def named(self, location: str) -> OpenPage:
        """A file or a URL from the command line."""
        options = self.options
        if is_url(location):
            self.trusted[:] = self.trusted or [location]
            options = options if location in self.trusted else replace(options, data=())
        (page,) = open_pages([location], base_url=self.base_url, options=options, trusted=self.trusted)
        return OpenPage(next(self.ids), page, None if is_url(location) or location == "-" else Path(location))

    def fetched(self, url: str) -> OpenPage:
        """The browser may name a URL, but never a file."""
        return self.named(_address(url))

    def uploaded(self, name: str, content: bytes, url: str) -> OpenPage:
        base_url = _address(url) if url.strip() else self.base_url
        return OpenPage(next(self.ids), parse(Document(name, content=content), base_url=base_url, max_bytes=MAX_BYTES))


def _address(url: str) -> str:
    if not is_url(url):
        raise WrapsmithError("An address starts with https:// or http://. To open a saved page, choose its file.")
    return url.strip()
