"""One request and its answer, within limits of size and time."""

import asyncio
import os
import socket
import ssl
import sys
import zlib
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from http import HTTPStatus
from typing import TypeAlias, TypeVar

import httpx

from wrapsmith.page.kinds import NOT_A_PAGE, PageKind, kind_named, kind_served
from wrapsmith.page.page import known_encoding
from wrapsmith.sources.http import FetchError
from wrapsmith.sources.pacing import retry_after
from wrapsmith.sources.urls import escaped

T = TypeVar("T")

ENCODINGS = ("gzip", "deflate")

_CHUNK = 1 << 20
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_LOGIN = "The site may want a login (see `wrapsmith login`), or a browser's User-Agent (see -H)"
_HINTS = {401: _LOGIN, 403: _LOGIN, 429: "Try again later, or more slowly"}


class TransientError(FetchError):
    """A fault that may be gone on another try."""

    pause: float | None = None


@dataclass(frozen=True)
class Redirect:
    location: str
    keeps_body: bool = False


@dataclass(frozen=True)
class Served:
    content: bytes
    encoding: str | None = None
    served_kind: PageKind | None = None


class Body:
    """The body of a successful answer, still to be read."""

    def __init__(self, response: httpx.Response, renew: Callable[[], None]) -> None:
        self.url, self.headers, self.encoding = response.url, response.headers, response.charset_encoding
        self.media_type = str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()
        self.renew_time_limit = renew
        self._response = response

    def chunks(self) -> AsyncGenerator[bytes, None]:
        """Unpacked here, since httpx takes a gzip stream that is cut off for a whole one."""
        packing = self.headers.get("content-encoding", "").strip().lower()
        if "," in packing or packing in ("br", "zstd"):
            raise FetchError(str(self.url), f"it is compressed as {packing}, which was not asked for")
        return self._chunks(packing.removeprefix("x-"))

    async def _chunks(self, packing: str) -> AsyncGenerator[bytes, None]:
        stream = None
        async for raw in self._response.aiter_raw():
            if packing not in ENCODINGS:
                yield raw
                continue
            while raw:
                if stream is None:  # some servers leave out the zlib header that "deflate" stands for
                    stream = zlib.decompressobj(47 if packing == "gzip" or raw[0] & 0x0F == 8 else -15)
                elif stream.eof and raw.startswith(b"\x1f"):  # gzip's next member
                    stream = zlib.decompressobj(31)
                elif stream.eof:  # browsers ignore what follows the end
                    return
                yield stream.decompress(raw, _CHUNK)
                raw = stream.unused_data if stream.eof else stream.unconsumed_tail
        if stream:
            yield stream.flush()
            if not stream.eof:
                raise TransientError(str(self.url), "the answer is cut off")


Reader: TypeAlias = Callable[[Body], Awaitable[T]]


async def set_location_aside(response: httpx.Response) -> None:
    """A response hook. httpx reads a Location header by its own rules, even when it is not to follow it."""
    if response.has_redirect_location:
        raw = next(value for name, value in response.headers.raw if name.lower() == b"location")
        response.extensions["location"] = escaped(raw)
        del response.headers["location"]


async def transfer(
    client: httpx.AsyncClient,
    request: httpx.Request,
    read: Reader[T],
    *,
    timeout: float,
    take_cookies: Callable[[httpx.Response], None],
) -> T | Redirect:
    url, loop = str(request.url), asyncio.get_running_loop()
    try:
        async with asyncio.timeout(timeout) as limit, aclosing(await client.send(request, stream=True)) as response:
            take_cookies(response)
            if "location" in response.extensions:
                return Redirect(response.extensions["location"], keeps_body=response.status_code in (307, 308))
            _check_status(url, response)
            return await read(Body(response, lambda: limit.reschedule(loop.time() + timeout)))
    except TimeoutError as error:
        raise TransientError(url, f"no complete answer came within {timeout:g} seconds") from error
    except httpx.ConnectError as error:
        raise FetchError(url, _why_no_connection(error)) from error
    except (httpx.NetworkError, httpx.RemoteProtocolError, ssl.SSLError) as error:
        cause = f"the answer broke off or made no sense ({str(error) or 'connection lost'})"
        raise TransientError(url, cause) from error
    except httpx.LocalProtocolError:  # its message quotes the header
        raise FetchError(url, "a cookie or a header has a character that cannot be sent") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, zlib.error) as error:
        raise FetchError(url, f"the answer cannot be read ({error})") from error


async def read_page(body: Body, max_bytes: int) -> Served:
    kind = body.media_type
    is_text = kind.startswith("text/") and kind not in ("text/csv", "text/tab-separated-values")
    # A file server knows no type for sitemap.xml.gz, and often none for data.json.
    is_file = kind.endswith(("gzip", "octet-stream")) and kind_named(body.url.path) in ("json", "xml")
    if kind and not (is_text or is_file or kind.endswith(("html", "xml", "json", "javascript"))):
        raise FetchError(str(body.url), f"{NOT_A_PAGE}, but {kind}")
    content = await read_start(body, max_bytes, whole=True)
    return Served(content, known_encoding(body.encoding), kind_served(kind))


async def read_start(body: Body, max_bytes: int, *, whole: bool = False) -> bytes:
    """Up to `max_bytes`. If it must be `whole`, more is an error."""
    parts, size = [], 0
    try:
        async with aclosing(body.chunks()) as chunks:
            async for chunk in chunks:
                parts.append(chunk)
                if (size := size + len(chunk)) > max_bytes:
                    break
        if whole and size > max_bytes:
            raise FetchError(str(body.url), f"it is larger than the limit for a page, {max_bytes / 2**20:g} MB")
        return b"".join(parts)[:max_bytes]
    finally:
        parts.clear()  # an error's traceback would keep them


def _check_status(url: str, response: httpx.Response) -> None:
    if response.is_success:
        return
    status = response.status_code
    cause = f"the server answered {status} {_PHRASES.get(status, '')}".strip()
    if status in _HINTS:
        cause += f". {_HINTS[status]}"
    if status in (408, 429) or response.is_server_error:
        error = TransientError(url, cause, status)
        error.pause = retry_after(response.headers.get("retry-after", ""))
        raise error
    raise FetchError(url, cause, status)


def _why_no_connection(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        if isinstance(error, ssl.SSLError):
            break
        error = cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}). SSL_CERT_FILE names other authorities"
    if isinstance(error, ssl.SSLError):
        return f"no secure connection could be made ({error.reason})"
    if isinstance(error, socket.gaierror):
        return "the host name was not found. Check its spelling, and the network"
    reason = str(error)
    if isinstance(error, ConnectionRefusedError):
        reason = "Connection refused"
    elif isinstance(error, OSError) and error.errno:
        # asyncio's own text names no cause. On Windows the text does, and the number is often that of EINVAL.
        reason = str(error.strerror).rstrip(".") if sys.platform == "win32" else os.strerror(error.errno)
    return f"no connection could be made ({reason})"
