"""The things that can stand for a page: its text, a file, another library's response or selector."""

import json
import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.kinds import NotAPage, PageKind, apparent_kind, has_markup, kind_named, kind_served
from wrapsmith.page.page import MAX_BYTES, Page, known_encoding, other_kind
from wrapsmith.page.strings import in_context


class Response(Protocol):
    """A response from Scrapy, httpx or requests."""

    @property
    def url(self) -> Any: ...
    @property
    def headers(self) -> Any: ...


class Selector(Protocol):
    """A selector from parsel or Scrapy."""

    @property
    def root(self) -> Any: ...
    def get(self) -> Any: ...


PageLike: TypeAlias = Page | str | bytes | os.PathLike[str] | Response | Selector


def as_page(page: PageLike) -> Page:
    if isinstance(page, Page):
        return page
    if isinstance(page, str | bytes):
        return Page(page)
    if isinstance(page, os.PathLike):
        return _from_file(Path(page))
    if hasattr(page, "url") and hasattr(page, "headers"):
        return _from_response(page)
    if hasattr(page, "root") and hasattr(page, "xpath") and hasattr(page, "get"):
        return _from_selector(page)
    raise WrapsmithError(
        f"A page is a Page, its text, a Path, an HTTP response or a parsel Selector, not {type(page).__name__}."
    )


def named_page(
    name: str, content: str | bytes, *, kind: PageKind | None = None, said: PageKind | None = None, **details: Any
) -> Page:
    """A page of the `kind` that a wrapper reads, or else of the kind that it appears or is `said` to be.

    `details` are the other arguments of `Page`.
    """
    try:
        if name.lower().endswith((".csv", ".tsv")) and content.lstrip()[:1] not in ("<", b"<", "{", b"{"):
            raise NotAPage(name)  # though a cell may have a tag in it
        if kind in ("html", None) and not has_markup(content) and content.strip():
            if apparent_kind(content) != "json":
                raise NotAPage(name)
            if kind:
                raise NotAPage(name, other_kind("json", kind))
        page = Page(content, kind=kind, **details)
    except NotAPage as error:
        raise NotAPage(name, error.cause) from error
    except WrapsmithError as error:
        raise WrapsmithError(f"{name}: {error}") from error
    if kind is None and said == "xml" and apparent_kind(content, said) == said:
        with suppress(NotAPage):
            page = page.read_as(said)
    page.name = name
    return page


def time_in(header: str | None) -> datetime | None:
    """The time in the `Date` header of an answer or of an MHTML file."""
    from email.utils import parsedate_to_datetime

    try:
        return parsedate_to_datetime(header) if header else None
    except (ValueError, OverflowError):
        return None


def _from_file(path: Path) -> Page:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise WrapsmithError(f"{path} is larger than the limit for a page, {MAX_BYTES >> 20} MB.")
        content = path.read_bytes()
    except OSError as error:
        raise WrapsmithError(f"Cannot read {path}: {error.strerror}.") from error
    return named_page(str(path), content, said=kind_named(path.name))


def _from_response(response: Any) -> Page:
    from email.message import Message

    def header(name: str) -> str:
        value = response.headers.get(name) or ""
        return value.decode("latin-1") if isinstance(value, bytes) else str(value)

    declared = Message()
    declared["content-type"] = header("content-type")
    details: dict[str, Any] = {"url": response.url, "fetched": time_in(header("date"))}
    if hasattr(response, "body"):  # Scrapy has settled the charset, from the header or the page
        content, status = getattr(response, "text", None) or response.body, getattr(response, "status", 200)
    else:  # httpx and requests would decode without looking at <meta charset>
        content, status = response.content, getattr(response, "status_code", 200)
        details["encoding"] = known_encoding(declared.get_content_charset())
    if status != 200 and apparent_kind(content) == "html":  # an error may be bare text, and is a suspect page
        return Page(content, kind="html", **details)
    name = str(response.url or "the page")
    return named_page(name, content or b"", said=kind_served(declared.get_content_type()), **details)


def _from_selector(selector: Any) -> Page:
    url = getattr(getattr(selector, "response", None), "url", None) or getattr(selector.root, "base_url", None)
    content = json.dumps(selector.get()) if selector.type == "json" else in_context(selector.get())
    return named_page(url or "the page", content, said="xml" if selector.type == "xml" else None, url=url)
