"""Fetch one page from the web."""

import re
from dataclasses import dataclass
from datetime import datetime

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.kinds import PageKind
from wrapsmith.page.page import MAX_BYTES, Page
from wrapsmith.sources.document import Document, parse

_CREDENTIALS = re.compile(r"(?<=://)[^/?#]*@")


@dataclass(frozen=True)
class Fetched:
    content: bytes
    url: str
    """The address after any redirects."""
    encoding: str | None
    said: PageKind | None = None
    time: datetime | None = None
    """When it was fetched."""

    def document(self, name: str) -> Document:
        return Document(
            name,
            content=self.content,
            url=self.url,
            encoding=self.encoding,
            size=len(self.content),
            said=self.said,
            fetched=self.time,
        )

    def page(self, name: str, kind: PageKind | None = None) -> Page:
        return parse(self.document(name), base_url=None, max_bytes=MAX_BYTES, kind=kind)


class FetchError(WrapsmithError):
    def __init__(self, url: str, cause: str, status: int | None = None) -> None:
        super().__init__(without_credentials(url), cause, status)
        self.url, self.cause, self.status = without_credentials(url), cause, status

    def __str__(self) -> str:
        return f"Cannot fetch {self.url}: {self.cause}."


def is_url(text: str) -> bool:
    return text.lstrip().lower().startswith(("http://", "https://"))


def without_credentials(url: str) -> str:
    """
    >>> without_credentials("https://ann:secret@shop.example/books?to=a@b")
    'https://shop.example/books?to=a@b'
    """
    return _CREDENTIALS.sub("", url, count=1)


def fetch(url: str, *, render: bool = False, wait_for: str | None = None, max_bytes: int = MAX_BYTES) -> Fetched:
    """Get a page that the user named, as their browser would: wherever it redirects, and without asking robots.txt."""
    from wrapsmith.sources.client import Manners, connect
    from wrapsmith.sources.hosts import Hosts

    with connect(Hosts.of_any([url]), Manners(max_bytes=max_bytes)) as submit:
        return submit(url, render, wait_for).result()
