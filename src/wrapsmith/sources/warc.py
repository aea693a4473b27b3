"""Read the pages in a WARC file (ISO 28500), each with its URL, charset and time."""

import gzip
import io
import pickle
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.message import Message
from functools import lru_cache
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType
from msgspec.structs import replace

from wrapsmith.page.kinds import HEAD, PageKind, kind_named, kind_served
from wrapsmith.sources.document import GZIP, Document, name_of, too_large, unreadable
from wrapsmith.sources.kinds import starts_as
from wrapsmith.sources.stored_http import MAX_HEAD, Head, read_head, unpacked

_HTML = ("text/html", "application/xhtml+xml")
_CAPTURES = (WarcRecordType.response, WarcRecordType.resource, WarcRecordType.revisit)
_FAULTS = (OSError, ValueError, EOFError, zlib.error)


@dataclass
class _Capture:
    """One fetch of a URL: a record, and any that continue it."""

    url: str
    time: datetime | None
    head: Head
    keys: list[str]
    """What a revisit may call it by, the surest first. For a revisit, what it calls the original."""
    is_revisit: bool
    body: bytes | None = None
    """`None` if it is no page, or past the limit."""
    length: int = 0
    partial: str | None = None
    awaited_segment: int | None = None


def read_warc(path: str, max_bytes: int, reads: PageKind) -> Iterator[Document | None]:
    """Yields `None` for a response that is not a page. Nothing after a break in the file can be read."""
    reader = _Reader(path, max_bytes, reads)
    try:
        with SpooledTemporaryFile(1 << 20) as spool:
            originals = None
            for capture in reader.captures():
                if capture.is_revisit and reader.may_be_a_page(capture):
                    originals = originals or _originals(_Reader(path, max_bytes, reads), spool)
                    yield originals(capture)
                else:
                    yield reader.document(capture)
    except _FAULTS as error:
        damage = f"the WARC file is cut off or damaged ({error})"
        yield unreadable(reader.place, error if getattr(error, "strerror", None) else damage)


class _Reader:
    def __init__(self, path: str, max_bytes: int, reads: PageKind) -> None:
        self._path, self._max_bytes, self._reads = path, max_bytes, reads
        self.place = name_of(path)
        """What was being read, for an error."""

    def captures(self) -> Iterator[_Capture]:
        unfinished, last_start = None, 0
        with Path(self._path).open("rb") as stream:
            for record in ArchiveIterator(stream, parse_http=False):
                last_start = record.stream_pos
                if not record.headers.get("Content-Length"):
                    raise OSError("a record has no length")
                url = _address(record, "WARC-Target-URI")
                if record.record_type in _CAPTURES:
                    self.place = f"{url} in {name_of(self._path)}"
                    yield from [unfinished] if unfinished else []
                    unfinished = self._begin(record, url)
                elif unfinished and record.record_type == WarcRecordType.continuation and url == unfinished.url:
                    self._continue(unfinished, record)
                else:
                    _skip(record, record.content_length)
                if unfinished and unfinished.awaited_segment is None:
                    yield unfinished
                    unfinished = None
                self.place = name_of(self._path)
            yield from [unfinished] if unfinished else []
            _check_end(stream, last_start)

    def _begin(self, record: WarcRecord, url: str) -> _Capture:
        headers, length = record.headers, record.content_length
        start = record.reader.read(min(length, MAX_HEAD)) if length else b""
        is_revisit = record.record_type == WarcRecordType.revisit
        if record.is_http and start:
            head = read_head(start)
        else:
            head = Head(200, {} if is_revisit else {"content-type": headers.get("Content-Type") or ""}, 0)
        capture = _Capture(url, time_of(record), head, _keys(record, is_revisit), is_revisit)
        capture.awaited_segment = 2 if headers.get("WARC-Segment-Number") else None
        if self.may_be_a_page(capture) and not is_revisit:
            capture.body = start[head.length :]
        capture.length = len(start) - head.length
        self._add(capture, record, length - len(start))
        return capture

    def _continue(self, capture: _Capture, record: WarcRecord) -> None:
        if record.headers.get("WARC-Segment-Number") != str(capture.awaited_segment):
            capture.partial = "one of its segments is missing from the WARC file"
        is_last = record.headers.get("WARC-Segment-Total-Length")
        capture.awaited_segment = None if is_last else (capture.awaited_segment or 0) + 1
        self._add(capture, record, record.content_length)

    def _add(self, capture: _Capture, record: WarcRecord, length: int) -> None:
        capture.length += length
        if cause := record.headers.get("WARC-Truncated"):
            capture.partial = f"the crawler saved only part of it (WARC-Truncated: {cause})"
        if capture.length > self._max_bytes:
            capture.body = None
        if capture.body is not None and length:
            rest = record.reader.read(length)
            capture.body, length = capture.body + rest, length - len(rest)
        _skip(record, length)

    def may_be_a_page(self, capture: _Capture) -> bool:
        media_type, status = _declared(capture.head.headers.get("content-type", ""))[0], capture.head.status
        # Servers are careless with the type of JSON and XML.
        vague = (
            () if self._reads == "html" else ("text/html", "text/plain", "text/javascript", "application/octet-stream")
        )
        is_success = 200 <= status < 300 or (capture.is_revisit and status == 304)
        return is_success and (media_type is None or media_type in vague or self._is_declared(capture))

    def _is_declared(self, capture: _Capture) -> bool:
        media_type = _declared(capture.head.headers.get("content-type", ""))[0]
        if self._reads == "html":
            return media_type in _HTML
        is_packed_file = "gzip" in (media_type or "") and kind_named(capture.url) == self._reads
        return kind_served(media_type) == self._reads or is_packed_file

    def document(self, capture: _Capture) -> Document | None:
        url, head, body = capture.url, capture.head, capture.body
        if not head.status and url.startswith("http"):
            return unreadable(url, "its record holds no HTTP response")
        if not self.may_be_a_page(capture) or not capture.length:
            return None
        if body is None:
            return too_large(url, self._max_bytes)
        document = Document(url, content=body, size=len(body))
        # Some crawlers store the decoded body under the headers as they came.
        if head.is_packed and not starts_as(body[:HEAD], self._reads):
            document = unpacked(url, body, head, self._max_bytes)
        content = document.content or b""
        if not self._is_declared(capture) and not starts_as(content[:HEAD], self._reads):
            return None
        # The last segment should state the total length. Without that, only the page's own end shows that it is whole.
        if capture.awaited_segment and not content.rstrip()[-7:].lower().endswith(b"</html>"):
            return unreadable(url, "its last segment is not in this WARC file")
        if cause := capture.partial or head.why_partial(len(body)):
            return unreadable(url, cause)
        charset = _declared(head.headers.get("content-type", ""))[1]
        return replace(document, url=url, encoding=charset, fetched=capture.time)


def _originals(reader: _Reader, spool: IO[bytes]) -> Callable[[_Capture], Document | None]:
    """A function that gives the page of a revisit, which is a record that says only "the same as that one".

    A file that was gzipped as a whole cannot be read from the middle, so the pages that are revisited go to `spool`.
    """
    wanted: set[str] = set()
    places: dict[str, int] = {}
    with suppress(*_FAULTS):  # here and below, the caller's own reading reports it
        wanted.update(key for capture in reader.captures() if capture.is_revisit for key in capture.keys)
    with suppress(*_FAULTS):
        for capture in reader.captures():
            if not capture.is_revisit and (keys := wanted.intersection(capture.keys)):
                if capture.url in places:  # it has several captures, so the address alone names none
                    wanted.discard(capture.url)
                places |= dict.fromkeys(keys, spool.tell())
                pickle.dump(reader.document(capture), spool)

    def page_of(revisit: _Capture) -> Document | None:
        if (key := next((key for key in revisit.keys if key in places and key in wanted), None)) is None:
            return unreadable(revisit.url, "it is a revisit, and the page that it repeats is not in this WARC file")
        spool.seek(places[key])
        original: Document | None = pickle.load(spool)
        if original and original.error:
            return unreadable(revisit.url, f"it repeats {original.name}, which cannot be read")
        return original and replace(original, name=revisit.url, url=revisit.url, fetched=revisit.time)

    return page_of


def _keys(record: WarcRecord, is_revisit: bool) -> list[str]:
    prefix = "WARC-Refers-To" if is_revisit else "WARC"
    url = _address(record, f"{prefix}-Target-URI") or _address(record, "WARC-Target-URI")
    date = record.headers.get(f"{prefix}-Date")
    identifier = record.headers.get("WARC-Refers-To" if is_revisit else "WARC-Record-ID")
    exact = list(filter(None, (identifier, record.headers.get("WARC-Payload-Digest"), date and f"{date} {url}")))
    return (exact or [url]) if is_revisit else [*exact, url]


def _address(record: WarcRecord, header: str) -> str:
    """WARC 1.0 put it in angle brackets, and wget still does."""
    return (record.headers.get(header) or "").strip("<>")


def _check_end(stream: IO[bytes], last_start: int) -> None:
    """fastwarc takes a gzip file that stops early for one that ends, so unpack its last member again."""
    for start in (last_start, 0):  # a file that was gzipped as a whole has one member
        stream.seek(start)
        if stream.read(len(GZIP)) == GZIP:
            stream.seek(start)
            with gzip.open(stream) as rest:
                rest.seek(0, io.SEEK_END)
            return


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
