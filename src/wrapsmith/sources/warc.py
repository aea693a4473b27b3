"""Read the pages in a WARC file, each with its URL, charset and time."""

import gzip
import io
import zlib
from collections.abc import Iterator
from datetime import datetime
from email.message import Message
from functools import lru_cache
from pathlib import Path
from typing import IO

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType
from msgspec.structs import replace

from wrapsmith.page.kinds import HEAD, PageKind, kind_named, kind_served
from wrapsmith.sources.document import GZIP, Document, from_stream, name_of, too_large, unreadable
from wrapsmith.sources.kinds import starts_as

_HTML = ("text/html", "application/xhtml+xml")
_PACKING = ("Content-Encoding", "Transfer-Encoding")
_DAMAGED = "the WARC file is cut off or damaged"


def read_warc(path: str, max_bytes: int, reads: PageKind) -> Iterator[Document | None]:
    """Yields `None` for a response that is not a page. Nothing after a break in the file can be read."""
    name, last_start = name_of(path), 0
    try:
        with Path(path).open("rb") as stream:
            for record in ArchiveIterator(stream, parse_http=False):
                last_start = record.stream_pos
                if not record.headers.get("Content-Length"):
                    raise OSError("a record has no length")
                if record.record_type not in (WarcRecordType.response, WarcRecordType.resource):
                    _skip(record, record.content_length)
                    continue
                # WARC 1.0 put the address in angle brackets, and wget still does.
                url = (record.headers.get("WARC-Target-URI") or "").strip("<>")
                name = f"{url} in {name_of(path)}"
                yield from _document(record, url, max_bytes, reads)
                name = name_of(path)
            _check_end(stream, last_start)
    except (OSError, ValueError, EOFError, zlib.error) as error:
        yield unreadable(name, error if getattr(error, "strerror", None) else f"{_DAMAGED} ({error})")


def _check_end(stream: IO[bytes], last_start: int) -> None:
    """fastwarc takes a gzip file that stops early for one that ends, so unpack its last member again."""
    for start in (last_start, 0):  # a file that was gzipped as a whole has one member
        stream.seek(start)
        if stream.read(len(GZIP)) == GZIP:
            stream.seek(start)
            with gzip.open(stream) as rest:
                rest.seek(0, io.SEEK_END)
            return


def _document(record: WarcRecord, url: str, max_bytes: int, reads: PageKind) -> Iterator[Document | None]:
    """Yields once. A record is refused before it is skipped, since that may take seconds."""
    headers, status = record.headers, 200
    if record.is_http:
        record.parse_http(auto_decode="none")
        headers, status = record.http_headers, record.http_headers.status_code or 0
    media_type, charset = _declared(headers.get("Content-Type") or "")
    length = record.content_length
    if reads == "html":
        is_said, may_be = media_type in _HTML, media_type is None
    else:  # servers are careless with the type of JSON and XML
        is_said = kind_served(media_type) == reads or ("gzip" in (media_type or "") and kind_named(url) == reads)
        may_be = media_type in (None, "text/html", "text/plain", "text/javascript", "application/octet-stream")
    is_page = 200 <= status < 300 and length > 0 and (is_said or may_be)
    if not is_page or length > max_bytes:
        yield too_large(url, max_bytes) if is_page else None
        _skip(record, length)
        return
    content = record.reader.read(length)
    _skip(record, length - len(content))
    document = Document(url, content=content, size=length)
    if packing := "".join(f"{name}: {headers[name]}\r\n" for name in _PACKING if headers.get(name)):
        document = _unpacked(document, packing, max_bytes, reads)
    if not is_said and not starts_as((document.content or b"")[:HEAD], reads):
        yield None
    elif cause := record.headers.get("WARC-Truncated"):
        yield unreadable(url, f"the crawler saved only part of it (WARC-Truncated: {cause})")
    else:
        yield replace(document, url=url, encoding=charset, fetched=time_of(record))


def time_of(record: WarcRecord) -> datetime | None:
    try:
        return datetime.fromisoformat(record.headers.get("WARC-Date") or "")
    except ValueError:
        return None


@lru_cache(maxsize=256)  # a crawl has few different ones, and reading one costs a tenth of unpacking a page
def _declared(content_type: str) -> tuple[str | None, str | None]:
    header = Message()
    header["Content-Type"] = content_type
    return header.get_content_type() if content_type else None, header.get_content_charset()


def _skip(record: WarcRecord, length: int) -> None:
    """fastwarc gives a record that is cut off without an error."""
    if record.consume() < length:
        raise OSError("a record is shorter than it says")


def _unpacked(document: Document, packing: str, max_bytes: int, reads: PageKind) -> Document:
    """Decode in a record of its own, because a fault in decoding would end fastwarc's reading of the file."""
    content = document.content or b""
    if starts_as(content[:HEAD], reads):  # some crawlers store the decoded body under the headers as they came
        return document
    block = f"HTTP/1.1 200 OK\r\n{packing}\r\n".encode() + content
    header = b"WARC/1.1\r\nWARC-Type: response\r\nContent-Type: application/http\r\nContent-Length: %d\r\n\r\n"
    try:
        record = next(ArchiveIterator(io.BytesIO(header % len(block) + block), auto_decode="all"))
        return from_stream(document.name, record.reader, max_bytes)  # type: ignore[arg-type]
    except (OSError, ValueError) as error:
        return unreadable(document.name, f"its body cannot be decoded ({error})")
