"""One request and its answer, within limits of size and time."""

import asyncio
import os
import socket
import ssl
from dataclasses import dataclass
from http import HTTPStatus

import httpx

from wrapsmith.page.kinds import NOT_A_PAGE, PageKind, kind_named, kind_served
from wrapsmith.page.page import known_encoding
from wrapsmith.sources.http import FetchError
from wrapsmith.sources.pacing import retry_after

# A chunk of these grows about a thousandfold at most, so the size can be checked as it is unpacked.
ENCODINGS = ("gzip", "deflate")

_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_LOGIN = "The site may want a login, or refuse programs; a page saved from your browser works too"
_HINTS = {401: _LOGIN, 403: _LOGIN, 429: "Try again later, or more slowly"}


class Passing(FetchError):
    """A fault that may be gone on another try."""

    pause: float | None = None


@dataclass(frozen=True)
class Answer:
    content: bytes = b""
    encoding: str | None = None
    location: str | None = None
    """Where to go instead."""
    said: PageKind | None = None


async def transfer(
    client: httpx.AsyncClient, request: httpx.Request, *, timeout: float, max_bytes: int, is_page: bool
) -> Answer:
    """A page must be HTML, JSON or XML, and within `max_bytes`. Anything else is cut to that size."""
    url = str(request.url)
    try:
        async with asyncio.timeout(timeout):
            response = await client.send(request, stream=True)
            try:
                if response.has_redirect_location:
                    return Answer(location=response.headers["location"])
                _check_status(url, response)
                _check_form(url, response, is_page)
                content = await _read(response, max_bytes)
            finally:
                await response.aclose()
    except TimeoutError as error:
        raise Passing(url, f"no complete answer came within {timeout:g} seconds") from error
    except httpx.ConnectError as error:
        raise FetchError(url, _why_no_connection(error)) from error
    except (httpx.NetworkError, httpx.RemoteProtocolError, ssl.SSLError) as error:
        raise Passing(url, f"the answer broke off or made no sense ({str(error) or 'connection lost'})") from error
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise FetchError(url, f"the answer cannot be read ({error})") from error
    if is_page and len(content) > max_bytes:
        raise FetchError(url, f"it is larger than the limit for a page, {max_bytes / 2**20:g} MB")
    return Answer(content[:max_bytes], known_encoding(response.charset_encoding), said=kind_served(_type(response)))


async def _read(response: httpx.Response, max_bytes: int) -> bytes:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > max_bytes:
            break
    return bytes(content)


def _check_status(url: str, response: httpx.Response) -> None:
    if response.is_success:
        return
    status = response.status_code
    cause = f"the server answered {status} {_PHRASES.get(status, '')}".strip()
    if status in _HINTS:
        cause += f". {_HINTS[status]}"
    if status in (408, 429) or response.is_server_error:
        error = Passing(url, cause, status)
        error.pause = retry_after(response.headers.get("retry-after", ""))
        raise error
    raise FetchError(url, cause, status)


def _check_form(url: str, response: httpx.Response, is_page: bool) -> None:
    packing = response.headers.get("content-encoding", "").lower()
    if "," in packing or packing in ("br", "zstd"):
        raise FetchError(url, f"it is compressed as {packing}, which was not asked for")
    kind = _type(response)
    is_text = kind.startswith("text/") and kind not in ("text/csv", "text/tab-separated-values")
    # A file server knows no type for sitemap.xml.gz, and often none for data.json.
    is_file = kind.endswith(("gzip", "octet-stream")) and kind_named(response.url.path) in ("json", "xml")
    if is_page and kind and not (is_text or is_file or kind.endswith(("html", "xml", "json", "javascript"))):
        raise FetchError(url, f"{NOT_A_PAGE}, but {kind}")


def _type(response: httpx.Response) -> str:
    return str(response.headers.get("content-type", "")).partition(";")[0].strip().lower()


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
    reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else str(error)
    return f"no connection could be made ({reason})"
