"""What is asked of the web, and what comes back. Importing this loads no HTTP library."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from string import punctuation
from urllib.parse import quote

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.kinds import PageKind
from wrapsmith.page.page import MAX_BYTES, Page
from wrapsmith.sources.document import Document, parse
from wrapsmith.wrapper.model import NO_MORE, SCROLL
from wrapsmith.wrapper.wrapper import Wrapper

MAX_LOADS = 1000
FORM = "application/x-www-form-urlencoded"
_CREDENTIALS = re.compile(r"(?<=://)[^/?#]*@")


@dataclass(frozen=True)
class LoadMore:
    """How a browser is to bring more records into a page."""

    wrapper: Wrapper
    how: str
    """The XPath of a button, or `SCROLL`."""
    limit: int | None = None
    """The loads after which the user wants it to stop."""
    is_probe: bool = False
    """Only find out whether there are more."""


@dataclass(frozen=True)
class Request:
    url: str
    body: bytes | None = field(default=None, repr=False)
    """With one, the request is a POST."""
    render: bool = False
    wait_for: str | None = None
    load_more: LoadMore | None = None
    is_start: bool = False
    """Whether the user named it, so that it may move to the same host with or without `www.`."""
    body_type: str = FORM

    @staticmethod
    def of(
        wrapper: Wrapper, url: str, form: str | None = None, *, max_loads: int | None = None, is_start: bool = False
    ) -> "Request":
        """For all that `wrapper` can read at `url`."""
        spec, more = wrapper.spec, None
        render = spec.needs_browser
        if render and spec.records and spec.load_more != NO_MORE:
            if spec.load_more:
                more = LoadMore(wrapper, spec.load_more, max_loads)
            elif not spec.next_page and not spec.page_param:
                more = LoadMore(wrapper, SCROLL, is_probe=True)
        return Request(url, form_body(form), render, spec.wait_for, more, is_start)


@dataclass(frozen=True)
class Fetched:
    content: bytes
    url: str
    """The address after any redirects, and as scripts left it."""
    encoding: str | None
    served_kind: PageKind | None = None
    time: datetime | None = None
    """When it was fetched."""
    served_at: str | None = None
    """The address before a script rewrote it."""
    link_encoding: str | None = None
    """What a rendered page was served in, which the queries of its links are still sent in."""
    later: tuple["Fetched", ...] = ()
    """Gzipped views of the page after it loaded more and dropped some of what it had."""
    loads: int = 0
    """How often it brought more records."""
    loaded_by: str | None = None
    """The button's XPath, or `SCROLL`, by which it first did; or by which a later view came."""
    doubt: str = ""
    """Why it may have still more."""

    def document(self, name: str) -> Document:
        return Document(
            name,
            content=self.content,
            url=self.url,
            encoding=self.encoding,
            size=len(self.content),
            served_kind=self.served_kind,
            fetched=self.time,
            is_live=True,
            later=tuple(view.document(name) for view in self.later),
            loaded_by=self.loaded_by,
            doubt=self.doubt,
        )

    def page(self, name: str, kind: PageKind | None = None) -> Page:
        return parse(self.document(name), base_url=None, max_bytes=MAX_BYTES, kind=kind)


class FetchError(WrapsmithError):
    def __init__(self, url: str, cause: str, status: int | None = None) -> None:
        super().__init__(without_credentials(url), cause, status)
        self.url, self.cause, self.status = without_credentials(url), cause, status

    def __str__(self) -> str:
        return f"Cannot fetch {self.url}: {self.cause}."


class CannotFetchAny(WrapsmithError):
    """Such as a missing browser or a full disk, after which there is no point in trying the next page."""


def form_body(form: str | None) -> bytes | None:
    """What was typed with spaces or accents is escaped. What was copied from a browser stays as it is."""
    return None if form is None else quote(form, safe=punctuation, errors="surrogateescape").encode()


def is_url(text: str) -> bool:
    return text.lstrip().lower().startswith(("http://", "https://"))


def without_credentials(url: str) -> str:
    """
    >>> without_credentials("https://ann:secret@shop.example/books?to=a@b")
    'https://shop.example/books?to=a@b'
    """
    return _CREDENTIALS.sub("", url, count=1)
