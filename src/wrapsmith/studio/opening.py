"""Open pages, from the command line or from the browser."""

from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.sources.document import Document, parse
from wrapsmith.sources.http import is_url
from wrapsmith.sources.pages import open_page
from wrapsmith.studio.sheet import Sheet


@dataclass(frozen=True)
class Opener:
    base_url: str | None = None
    render: bool = False
    wait_for: str | None = None
    ids: "count[int]" = field(default_factory=lambda: count(1))

    @property
    def needs_browser(self) -> bool:
        return self.render or self.wait_for is not None

    def named(self, location: str) -> Sheet:
        """A file or a URL from the command line."""
        page = open_page(location, base_url=self.base_url, render=self.needs_browser, wait_for=self.wait_for)
        return Sheet(next(self.ids), page, None if is_url(location) or location == "-" else Path(location))

    def fetched(self, url: str) -> Sheet:
        """The browser may name a URL, but never a file."""
        return self.named(_address(url))

    def uploaded(self, name: str, content: bytes, url: str) -> Sheet:
        base_url = _address(url) if url.strip() else self.base_url
        return Sheet(next(self.ids), parse(Document(name, content=content), base_url=base_url, max_bytes=MAX_BYTES))


def _address(url: str) -> str:
    if not is_url(url):
        raise WrapsmithError("An address starts with https:// or http://. To open a saved page, choose its file.")
    return url.strip()
