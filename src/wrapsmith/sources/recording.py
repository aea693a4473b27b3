"""Keep a crawl's pages in a WARC file (ISO 28500), and crawl that file in place of the site.

A page is stored as it was read: unpacked, and rendered if it was. No request and no other header of the answer is
stored, since those may hold the user's cookies.
"""

import gzip
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.message import Message
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any, TypeVar
from uuid import uuid4

import msgspec

from wrapsmith.errors import WrapsmithError
from wrapsmith.extras import require
from wrapsmith.page.kinds import PageKind
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.sources.http import CannotFetchAny, Fetched, FetchError, Request
from wrapsmith.sources.transfer import Reader
from wrapsmith.sources.urls import normal

_REQUESTED = "Wrapsmith-Requested-URI"  # the address before redirects
_RENDERED = "Wrapsmith-Rendered"

T = TypeVar("T")


class _Rendering(msgspec.Struct, omit_defaults=True):
    """What a `Fetched` knows of a page that was in a browser."""

    served_at: str | None = None
    link_encoding: str | None = None
    loads: int = 0
    loaded_by: str | None = None
    doubt: str = ""
    view: int = 0
    """The records of a page's later views follow its own, and count from 1."""


class NotRecorded(FetchError):
    """As the page past the end of a list is not, if the site had none."""


@dataclass
class PendingRecord:
    start: int
    lengths: list[int]


class Recording:
    """Grows beside `path`, and takes its place when the crawl ends."""

    _stream: IO[bytes]
    _aside: IO[bytes]

    def __init__(self, path: Path, *, resumable: bool) -> None:
        if not path.name.lower().endswith((".warc", ".warc.gz")) or path.is_dir():
            raise WrapsmithError(f"--warc needs a file that ends in .warc.gz or .warc, not {path}.")
        self._path, self._resumable = path.resolve(), resumable
        self._draft = self._path.with_name(f".{self._path.name}.part")
        self._is_packed = path.suffix.lower() == ".gz"
        self.name, self.length = path.name, 0
        self._lock, self._held = Lock(), 0

    @contextmanager
    def open(self, length: int) -> Iterator[None]:
        """Go on from the first `length` bytes of an interrupted recording."""
        with self._writing():
            if length and not self._draft.exists() and self._path.exists() and self._path.stat().st_size == length:
                self._path.replace(self._draft)  # it was complete, but the output was not
            if length and (not self._draft.exists() or self._draft.stat().st_size < length):
                raise WrapsmithError(f"Cannot resume: {self._draft} is gone or cut short. Run without --resume.")
            self._aside = TemporaryFile(dir=self._path.parent)  # noqa: SIM115
            self._stream = self._draft.open("ab")
        try:
            with self._stream, self._aside:
                self.length = self._stream.truncate(length)
                yield
            if self.length:
                with self._writing():
                    self._draft.replace(self._path)
        finally:
            if not self.length or not self._resumable:
                self._draft.unlink(missing_ok=True)

    def hold(self, request: Request, fetched: Fetched, kind: PageKind) -> PendingRecord:
        """Put a page aside on disk until its turn, since the file must grow in the order of the journal."""
        requested = _identity(request)
        records = [_record(requested, fetched, kind, 0)]
        for number, view in enumerate(fetched.later, 1):
            records.append(_record(requested, replace(view, content=gzip.decompress(view.content)), kind, number))
        with self._lock, self._writing():
            held = PendingRecord(self._aside.seek(0, os.SEEK_END), list(map(len, records)))
            self._aside.writelines(records)
            self._held += 1
        return held

    def add(self, held: PendingRecord | None, *, is_repeat: bool = False) -> None:
        """Once for each page. A repeated one is stored as metadata, so that `extract` does not give its rows twice."""
        if held is None or not held.lengths:
            return
        with self._lock, self._writing():
            self._aside.seek(held.start)
            for length in held.lengths:
                head = f"WARC/1.1\r\nWARC-Type: {'metadata' if is_repeat else 'response'}\r\n".encode()
                record = head + self._aside.read(length)
                self.length += self._stream.write(gzip.compress(record, 6) if self._is_packed else record)
            self._stream.flush()
            held.lengths, self._held = [], self._held - 1
            if not self._held:
                self._aside.truncate(0)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CannotFetchAny(f"Cannot write {self._path}: {error.strerror}.") from error


def _identity(request: Request) -> str:
    """A form may hold a secret, so only a digest of it tells one search from another."""
    url = normal(request.url)
    return url if request.body is None else f"{url}#form-{blake2b(request.body, digest_size=12).hexdigest()}"


def _record(requested: str, fetched: Fetched, kind: PageKind, view: int) -> bytes:
    """All that follows its type."""
    charset = f"; charset={fetched.encoding}" if fetched.encoding else ""
    media_type = f"{'text' if kind == 'html' else 'application'}/{kind}{charset}"  # as it was read
    head = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nContent-Length: {len(fetched.content)}\r\n\r\n".encode()
    rendering = _Rendering(
        fetched.served_at, fetched.link_encoding, fetched.loads, fetched.loaded_by, fetched.doubt, view
    )
    fields = {
        "WARC-Record-ID": f"<{uuid4().urn}>",
        "WARC-Date": f"{fetched.time or datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "WARC-Target-URI": fetched.url,
        _REQUESTED: requested,
        **({_RENDERED: json.dumps(msgspec.to_builtins(rendering))} if rendering != _Rendering() else {}),
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": len(head) + len(fetched.content),
    }
    header = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"{header}\r\n".encode() + head + fetched.content + b"\r\n\r\n"


class Replay:
    """Stands in for a client, and fetches nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        requested: dict[str, list[int]] = {}
        reached: dict[str, list[int]] = {}
        views: list[int] = []
        for record in _records(path, 0):
            if not _rendering(record).view:
                views = requested[normal(record.headers[_REQUESTED])] = []
                reached[normal(record.headers.get("WARC-Target-URI", ""))] = views
            views.append(record.stream_pos)
            if record.content_length > record.consume():  # fastwarc says nothing of it
                raise WrapsmithError(f"Cannot read {path}: the WARC file is cut off.")
        if not requested:
            raise WrapsmithError(f"{path} was not made by `crawl --warc`. For other WARC files, use `extract`.")
        self._places = reached | requested

    async def fetch(self, request: Request) -> Fetched:
        if not (places := self._places.get(_identity(request))):
            raise NotRecorded(request.url, f"it is not in {self._path}")
        views = []
        for place in places:
            records = _records(self._path, place)  # a record can be read only while this lives
            views.append(_as_fetched(next(records)))
        return replace(views[0], later=tuple(views[1:]))

    async def stream(self, link: str, read: Reader[T]) -> T:
        raise FetchError(link, "--from-warc fetches nothing, and no earlier crawl saved it in the folder")

    async def close(self) -> None:
        pass


def _rendering(record: Any) -> _Rendering:
    try:
        return msgspec.json.decode(record.headers.get(_RENDERED, "{}"), type=_Rendering)
    except msgspec.MsgspecError as error:
        raise WrapsmithError(f"The WARC file is damaged: {_RENDERED} cannot be read.") from error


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
    rendering = _rendering(record)
    return Fetched(
        record.reader.read(MAX_BYTES),
        url,
        header.get_content_charset(),
        time=time_of(record),
        served_at=rendering.served_at,
        link_encoding=rendering.link_encoding,
        loads=rendering.loads,
        loaded_by=rendering.loaded_by,
        doubt=rendering.doubt,
    )
