"""Keep a crawl's pages in a WARC file (ISO 28500), and crawl that file in place of the site.

A page is stored as it was read: unpacked, and rendered if it was. No request and no other header of the answer is
stored, since those may hold the user's cookies.
"""

import gzip
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import UTC, datetime
from email.message import Message
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from wrapsmith.errors import WrapsmithError
from wrapsmith.extras import require
from wrapsmith.page.kinds import PageKind
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.sources.client import Submit
from wrapsmith.sources.hosts import normal
from wrapsmith.sources.http import Fetched, FetchError

_REQUESTED = "Wrapsmith-Requested-URI"  # the address before redirects


class Recording:
    """Grows beside `path`, and takes its place when the crawl ends."""

    _stream: IO[bytes]

    def __init__(self, path: Path, *, resumable: bool) -> None:
        if not path.name.lower().endswith((".warc", ".warc.gz")) or path.is_dir():
            raise WrapsmithError(f"--warc needs a file that ends in .warc.gz or .warc, not {path}.")
        self._path, self._resumable = path.resolve(), resumable
        self._draft = self._path.with_name(f".{self._path.name}.part")
        self._is_packed = path.suffix.lower() == ".gz"
        self.name, self.length = path.name, 0

    @contextmanager
    def open(self, length: int) -> Iterator[None]:
        """Go on from the first `length` bytes of an interrupted recording."""
        with self._writing():
            if length and not self._draft.exists() and self._path.exists() and self._path.stat().st_size == length:
                self._path.replace(self._draft)  # it was complete, but the output was not
            if length and (not self._draft.exists() or self._draft.stat().st_size < length):
                raise WrapsmithError(f"Cannot resume: {self._draft} is gone or cut short. Run without --resume.")
            self._stream = self._draft.open("ab")
        try:
            with self._stream:
                self.length = self._stream.truncate(length)
                yield
            if self.length:
                with self._writing():
                    self._draft.replace(self._path)
        finally:
            if not self.length or not self._resumable:
                self._draft.unlink(missing_ok=True)

    def add(self, requested: str, fetched: Fetched, kind: PageKind, *, is_repeat: bool = False) -> None:
        """A repeated page is stored as metadata, so that `extract` does not give its rows twice."""
        charset = f"; charset={fetched.encoding}" if fetched.encoding else ""
        media_type = f"{'text' if kind == 'html' else 'application'}/{kind}{charset}"  # as it was read
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nContent-Length: {len(fetched.content)}\r\n\r\n"
        block = head.encode() + fetched.content
        fields = {
            "WARC-Type": "metadata" if is_repeat else "response",
            "WARC-Record-ID": f"<{uuid4().urn}>",
            "WARC-Date": f"{fetched.time or datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "WARC-Target-URI": fetched.url,
            _REQUESTED: normal(requested),
            "Content-Type": "application/http; msgtype=response",
            "Content-Length": len(block),
        }
        header = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        record = f"WARC/1.1\r\n{header}\r\n".encode() + block + b"\r\n\r\n"
        with self._writing():
            self.length += self._stream.write(gzip.compress(record, 6) if self._is_packed else record)
            self._stream.flush()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise WrapsmithError(f"Cannot write {self._path}: {error.strerror}.") from error


@contextmanager
def replay(path: Path) -> Iterator[Submit]:
    """Stands in for `connect`, and fetches nothing."""
    places: dict[str, int] = {}
    for record in _records(path, 0):
        for name in ("WARC-Target-URI", _REQUESTED):
            places[normal(record.headers.get(name, ""))] = record.stream_pos
        if record.content_length > record.consume():  # fastwarc says nothing of it
            raise WrapsmithError(f"Cannot read {path}: the WARC file is cut off.")
    if not places:
        raise WrapsmithError(f"{path} was not made by `crawl --warc`. For other WARC files, use `extract`.")

    def submit(url: str, render: bool, wait_for: str | None) -> Future[Fetched]:
        future: Future[Fetched] = Future()
        if (place := places.get(normal(url))) is None:
            future.set_exception(FetchError(url, f"it is not in {path}"))
        else:
            records = _records(path, place)
            future.set_result(_as_fetched(next(records)))
        return future

    yield submit


def _records(path: Path, start: int) -> Iterator[Any]:
    require("fastwarc", extra="warc", purpose="--from-warc")
    from fastwarc.warc import ArchiveIterator

    try:
        with path.open("rb") as stream:
            stream.seek(start)
            for record in ArchiveIterator(stream):
                if _REQUESTED in record.headers and record.http_headers:
                    yield record
    except (OSError, ValueError) as error:
        raise WrapsmithError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def _as_fetched(record: Any) -> Fetched:
    from wrapsmith.sources.warc import time_of

    header = Message()
    header["content-type"] = record.http_headers.get("Content-Type", "")
    url = record.headers["WARC-Target-URI"]
    return Fetched(record.reader.read(MAX_BYTES), url, header.get_content_charset(), time=time_of(record))
