"""Read an HTTP response as a crawler stored it, which is not always as the standard has it."""

import io
import re
import zlib
from typing import NamedTuple

from fastwarc.warc import ArchiveIterator

from wrapsmith.sources.document import Document, from_stream, too_large, unreadable

MAX_HEAD = 1 << 17

_STATUS = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3})")
_BLANK_LINE = re.compile(rb"\n\r?\n|\Z")
_HEADER = re.compile(
    rb"\n(content-(?:type|length|range|encoding)|transfer-encoding)[ \t]*:(.*(?:\n[ \t].*)*)", re.IGNORECASE
)
_CHUNK_SIZE = re.compile(rb"[\da-fA-F]+[ \t]*(?:;.*)?\r?\n")
_RANGE = re.compile(r"bytes[ =]0-(\d{1,20})/(\d{1,20})")


class Head(NamedTuple):
    status: int
    headers: dict[str, str]
    """Those that describe the body, in lower case."""
    length: int

    @property
    def is_packed(self) -> bool:
        return "content-encoding" in self.headers or "transfer-encoding" in self.headers

    def why_partial(self, body_length: int) -> str | None:
        if self.status == 206:
            sent = _RANGE.fullmatch(self.headers.get("content-range", ""))
            if not sent or int(sent[1]) + 1 != int(sent[2]):
                return "the server sent only part of it (206 Partial Content)"
        stated = self.headers.get("content-length", "")[:20]
        if not self.is_packed and stated.isdecimal() and body_length < int(stated):
            return f"the crawler saved only part of it ({body_length:,} of {int(stated):,} bytes)"
        return None


def read_head(block: bytes) -> Head:
    r"""The head of the final response: interim ones, such as 103 Early Hints, may come before it.

    >>> read_head(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\nContent-Type: text/html\n\n<p>")
    Head(status=200, headers={'content-type': 'text/html'}, length=66)
    """
    start = 0
    while (line := _STATUS.match(block, start)) and (blank := _BLANK_LINE.search(block, line.end())):
        if int(line[1]) >= 200:
            found = _HEADER.findall(block, start, blank.start())
            headers = {name.decode().lower(): " ".join(value.decode("latin-1").split()) for name, value in found}
            return Head(int(line[1]), headers, blank.end())
        start = blank.end()
    return Head(0, {}, start)


def unpacked(name: str, body: bytes, head: Head, max_bytes: int) -> Document:
    packing = head.headers.get("content-encoding", "").lower()
    document = Document(name, content=body, size=len(body))
    try:
        # Some crawlers join the chunks, and keep the header that announced them.
        if "transfer-encoding" in head.headers and _CHUNK_SIZE.match(body):
            document = _decoded(name, body, f"Transfer-Encoding: {head.headers['transfer-encoding']}", max_bytes)
        if not packing or not document.content:
            return document
        if packing != "deflate" or document.content[0] & 0x0F == 8:
            return _decoded(name, document.content, f"Content-Encoding: {packing}", max_bytes)
        stream = zlib.decompressobj(-15)  # some servers leave out the zlib header that "deflate" stands for
        content = stream.decompress(document.content, max_bytes + 1)
        if len(content) > max_bytes:
            return too_large(name, max_bytes)
        if not stream.eof:
            raise ValueError("it is cut off")
        return Document(name, content=content, size=len(content))
    except (OSError, ValueError, zlib.error) as error:
        return unreadable(name, f"its body cannot be decoded ({error})")


def _decoded(name: str, body: bytes, header: str, max_bytes: int) -> Document:
    """Decode in a record of its own, because a fault in decoding would end fastwarc's reading of the file."""
    block = f"HTTP/1.1 200 OK\r\n{header}\r\n\r\n".encode() + body
    start = b"WARC/1.1\r\nWARC-Type: response\r\nContent-Type: application/http\r\nContent-Length: %d\r\n\r\n"
    record = next(ArchiveIterator(io.BytesIO(start % len(block) + block), auto_decode="all"))
    return from_stream(name, record.reader, max_bytes)  # type: ignore[arg-type]
