"""One HTML document, and the things that can stand for one."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import turbohtml

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.links import absolute

MAX_DEPTH = 512
MAX_BYTES = 100 * 1024 * 1024

# The parser flattens what lies deeper than its limit, and says nothing.
_AT_MAX_DEPTH = turbohtml.XPath("/*" * MAX_DEPTH)
_CLOSING_TAG = re.compile(r"</\s*(?:html|body)\b", re.IGNORECASE)
_OPEN_ENDED_TAG = re.compile(r"</?[a-zA-Z][^<>]*\Z")
_TAIL = 200_000  # sites append scripts and comments after `</html>`


class Page:
    """A parsed page. `url` makes its links absolute; `encoding` overrides what its bytes declare."""

    def __init__(self, html: str | bytes, url: str | None = None, encoding: str | None = None) -> None:
        if not isinstance(html, str | bytes):
            raise WrapsmithError(f"A Page is made of HTML as str or bytes, not of {type(html).__name__}.")
        if isinstance(html, str) and "<" not in html:
            raise WrapsmithError(
                f"{html[:80]!r} is not HTML. For a file, pass a Path; for a URL, fetch it and pass the response."
            )
        self.url = str(url) if url else None
        self.name = self.url or "the page"
        self.html = html
        try:
            self.document = turbohtml.parse(
                html, encoding=encoding, detect_encoding=True, scripting=True, positions=False
            )
        except (LookupError, ValueError) as error:
            raise WrapsmithError(f"Cannot read {self.name}: {error}.") from error
        if _AT_MAX_DEPTH(self.document):
            raise WrapsmithError(f"The page nests elements {MAX_DEPTH} deep or more, which is past the limit.")
        for template in self.document.select("template"):
            template.clear()  # a browser's XPath does not see inside

    def __repr__(self) -> str:
        return f"<Page {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        encoding = self.document.encoding if isinstance(self.html, bytes) else None
        return Page, (self.html, self.url, encoding), {"name": self.name}

    @cached_property
    def base(self) -> str | None:
        """The address against which links are resolved."""
        declared = [tag.attr("href") or "" for tag in self.document.select("base[href]")]
        base = absolute(declared[0], self.url) if declared and declared[0].strip() else self.url
        return base if base and base.lower().startswith(("http://", "https://")) else None

    @cached_property
    def elements(self) -> list[turbohtml.Element]:
        """Every element, in page order. An element's place here is its number."""
        return list(self.document.iter_elements())

    @property
    def is_closed(self) -> bool:
        return any(_CLOSING_TAG.search(self._tail(length)) for length in (200, _TAIL))

    @property
    def ends_inside_a_tag(self) -> bool:
        return _OPEN_ENDED_TAG.search(self._tail(500)) is not None

    def _tail(self, length: int) -> str:
        tail = self.html[-length:]
        return tail if isinstance(tail, str) else tail.replace(b"\0", b"").decode("latin-1")


class Response(Protocol):
    """A response from Scrapy, httpx or requests."""

    @property
    def url(self) -> Any: ...
    @property
    def headers(self) -> Any: ...


PageLike: TypeAlias = Page | str | bytes | os.PathLike[str] | Response


def as_page(page: PageLike) -> Page:
    if isinstance(page, Page):
        return page
    if isinstance(page, str | bytes):
        return Page(page)
    if isinstance(page, os.PathLike):
        return _from_file(Path(page))
    if hasattr(page, "url") and hasattr(page, "headers"):
        return _from_response(page)
    raise WrapsmithError(f"A page is a Page, HTML, a Path or an HTTP response, not {type(page).__name__}.")


def _from_file(path: Path) -> Page:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise WrapsmithError(f"{path} is larger than the limit for a page, {MAX_BYTES >> 20} MB.")
        page = Page(path.read_bytes())
    except OSError as error:
        raise WrapsmithError(f"Cannot read {path}: {error.strerror}.") from error
    page.name = str(path)
    return page


def _from_response(response: Any) -> Page:
    from email.message import Message

    if hasattr(response, "body"):  # Scrapy has settled the charset, from the header or the page
        return Page(getattr(response, "text", None) or response.body, response.url)
    # httpx and requests would decode without looking at <meta charset>.
    header = Message()
    header["content-type"] = response.headers.get("content-type", "")
    return Page(response.content, response.url, known_encoding(header.get_content_charset()))


def known_encoding(label: str | None) -> str | None:
    """The charset that a server named, unless it is one that browsers do not know and so ignore."""
    try:
        turbohtml.parse(b"", encoding=label)
    except (LookupError, ValueError):
        return None
    return label
