"""Which hosts may be visited, and which are trusted with the user's headers."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase

import httpx

from wrapsmith.errors import WrapsmithError
from wrapsmith.sources.http import FetchError, is_url

_HEADER = re.compile(r"\s*([\w!#$%&'*+.^`|~-]+)\s*:\s*([\t -~]*?)\s*", re.ASCII)
# A request copied from a browser carries these, and they describe only that one request.
_NOT_THE_USERS = frozenset({"accept-encoding", "connection", "content-length", "host", "transfer-encoding"})


def parse_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = base.join(text.strip()) if base else httpx.URL(text.strip())
        url.raw_host.decode().encode("idna")  # the resolver would raise on an empty or overlong label
        host = url.host
    except (httpx.InvalidURL, ValueError) as error:
        raise FetchError(text, "it is not a valid URL") from error
    if url.scheme not in ("http", "https"):
        raise FetchError(text, "only links that start with http:// or https:// are followed")
    if not host or "%" in host or (url.port or 0) > 65535:
        raise FetchError(text, "it is not a valid URL")
    return url.copy_with(raw_path=url.raw_path)  # an empty path becomes "/"


def normal(url: str) -> str:
    """`url` as it is spelled once it is fetched."""
    with suppress(FetchError):
        return str(parse_url(url).copy_with(username=None, password=None))
    return url


def parse_headers(lines: Iterable[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if not (match := _HEADER.fullmatch(line)):
            # The text may be a secret, so it is not repeated.
            raise WrapsmithError(f"Header {number} is not one line of ASCII in the form 'Name: value'.")
        if (name := match[1].lower()) == "cookie" and name in headers:
            headers[name] += f"; {match[2]}"
        elif name not in _NOT_THE_USERS:
            headers[name] = match[2]
    return headers


def host_of(url: httpx.URL) -> str:
    """The name, and the port if it is not the scheme's own."""
    return url.netloc.decode()


class Hosts:
    """The hosts of `starts` get `headers`. Those that match a pattern in `allowed` may be visited, and get none."""

    def __init__(
        self, starts: Iterable[str], *, allowed: Iterable[str] = (), headers: Mapping[str, str] | None = None
    ) -> None:
        self._allowed = [host_of(parse_url(each)) if is_url(each) else each.strip(" /").lower() for each in allowed]
        self._headers: dict[str, dict[str, str]] = {}
        self._in_the_clear: set[str] = set()
        for url in map(parse_url, starts):
            own = self._headers.setdefault(host_of(url), dict(headers or {}))
            if url.userinfo:
                own["authorization"] = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()
            if url.scheme == "http":
                self._in_the_clear.add(host_of(url))

    @staticmethod
    def of_any(named: Iterable[str]) -> "Hosts":
        """For pages that the user named one by one. A bad URL fails when it is fetched, and spoils no other."""
        valid = []
        for url in named:
            with suppress(FetchError):
                valid.append(str(parse_url(url)))
        return Hosts(valid, allowed=["*"])

    def allows(self, url: httpx.URL) -> bool:
        host = host_of(url)
        return host in self._headers or any(
            name == each or fnmatchcase(name, each) for each in self._allowed for name in (host, url.host)
        )

    def headers_for(self, url: httpx.URL) -> dict[str, str]:
        """What was meant for HTTPS is never sent over HTTP."""
        host = host_of(url)
        return self._headers.get(host, {}) if url.scheme == "https" or host in self._in_the_clear else {}
