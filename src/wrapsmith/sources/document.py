"""A page before it is parsed: where it is, or its bytes. It is cheap to send to a worker."""

import io
import os
import zlib
from datetime import datetime
from pathlib import Path
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.kinds import HEAD, PageKind, kind_named
from wrapsmith.page.page import known_encoding
from wrapsmith.page.standins import named_page, time_in
from wrapsmith.sources.kinds import is_mhtml

GZIP = b"\x1f\x8b"
_CHUNK = 1 << 20


class Document(Struct, frozen=True):
    """One of `path`, `content` and `error` is set, or else only `url`, which is still to be fetched."""

    name: str
    path: str | None = None
    content: bytes | None = None
    error: str | None = None
    url: str | None = None
    encoding: str | None = None
    size: int = 0
    served_kind: PageKind | None = None
    """The kind that its Content-Type header names."""
    fetched: datetime | None = None
    is_live: bool = False
    """Whether this run fetched it, and so could have loaded more of it."""
    later: tuple["Document", ...] = ()
    loaded_by: str | None = None
    doubt: str = ""
    """These three are as in `Fetched`."""

    @property
    def is_remote(self) -> bool:
        return self.path is None and self.content is None and self.error is None


def name_of(path: str) -> str:
    r"""`path` as text that any output can hold: a byte that is not UTF-8 is written as `\xe9`."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def unreadable(name: str, cause: object) -> Document:
    reason = cause.strerror if isinstance(cause, OSError) and cause.strerror else str(cause)
    return Document(name, error=f"Cannot read {name}: {reason.rstrip('.')}.")


def too_large(name: str, max_bytes: int) -> Document:
    return unreadable(name, f"it is larger than the limit for a page, {max_bytes / 2**20:g} MB")


def from_stream(name: str, stream: IO[bytes], max_bytes: int, head: bytes = b"") -> Document:
    """Read no more than the limit. `head` is what was already taken from `stream`."""
    chunks, size = [head], len(head)
    while size <= max_bytes and (chunk := stream.read(_CHUNK)):
        chunks.append(chunk)
        size += len(chunk)
    return too_large(name, max_bytes) if size > max_bytes else Document(name, content=b"".join(chunks), size=size)


def loaded(document: Document, max_bytes: int) -> Document:
    """`document` with its file's bytes, for a worker that cannot see the file."""
    if document.path is None:
        return document
    try:
        with Path(document.path).open("rb") as stream:
            return from_stream(document.name, stream, max_bytes)
    except OSError as error:
        return unreadable(document.name, error)


def parse(document: Document, *, base_url: str | None, max_bytes: int, kind: PageKind | None = None) -> Page:
    """The page, or a `WrapsmithError` that names it. An address that it brings wins over `base_url`.

    `kind` is what a wrapper reads. Without one, the page is what it appears to be.
    """
    document = loaded(document, max_bytes)
    if document.content and document.content.startswith(GZIP):
        document = _unzipped(document, max_bytes)
    if document.content and is_mhtml(document.content[:HEAD]):
        document = _from_mhtml(document)
    content = document.content or b""
    if not document.error and (not content or content.isspace()):
        document = unreadable(document.name, "it is empty")
    if document.error:
        raise WrapsmithError(document.error)
    return named_page(
        document.name,
        content,
        kind=kind,
        said=document.served_kind or kind_named(document.name),
        url=document.url or base_url,
        encoding=document.encoding and known_encoding(document.encoding),
        fetched=document.fetched,
    )


def _unzipped(document: Document, max_bytes: int) -> Document:
    import gzip

    try:
        with gzip.open(io.BytesIO(document.content or b"")) as stream:
            inner = from_stream(document.name, stream, max_bytes)  # type: ignore[arg-type]
    except EOFError:
        return unreadable(document.name, "the gzip file is cut off")
    except (OSError, zlib.error) as error:
        return unreadable(document.name, f"the gzip file is damaged ({error})")
    return replace(inner, url=document.url, encoding=document.encoding, fetched=document.fetched)


def _from_mhtml(document: Document) -> Document:
    from email import errors, message_from_bytes

    try:
        message = message_from_bytes(document.content or b"")
        part = next((part for part in message.walk() if part.get_content_type() == "text/html"), None)
    except RecursionError:
        return unreadable(document.name, "the MHTML file nests its parts too deep")
    if any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in message.defects):
        return unreadable(document.name, "the MHTML file is cut off")
    content = part.get_payload(decode=True) if part else None
    if part is None or not isinstance(content, bytes):
        return unreadable(document.name, "the MHTML file holds no HTML")
    location = "".join(str(part.get("Content-Location", "")).split())  # a long header is folded
    url = location if location.lower().startswith(("http://", "https://")) else None
    saved = time_in(str(message.get("Date", "")))
    return Document(document.name, content=content, url=url, encoding=part.get_content_charset(), fetched=saved)
