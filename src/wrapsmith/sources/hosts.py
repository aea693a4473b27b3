"""Which hosts may be visited, and which are trusted with the user's headers."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase

import httpx

from wrapsmith.errors import WrapsmithError
from wrapsmith.sources.http import FetchError, is_url
from wrapsmith.sources.urls import host_of, parse_url

_HEADER = re.compile(r"\s*([\w!#$%&'*+.^`|~-]+)\s*:\s*([\t -~]*?)\s*", re.ASCII)
# A request copied from a browser carries these, and they describe only that one request.
_SET_BY_THE_CLIENT = frozenset({"accept-encoding", "connection", "content-length", "host", "transfer-encoding"})
_ORIGIN = re.compile(r"(://[^/?#]+).*", re.DOTALL)
_NO_SECRET = frozenset({"user-agent", "accept-language"})


def parse_headers(lines: Iterable[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if not (match := _HEADER.fullmatch(line)):
            # The text may be a secret, so it is not repeated.
            raise WrapsmithError(f"Header {number} is not one line of ASCII in the form 'Name: value'.")
        if (name := match[1].lower()) == "cookie" and name in headers:
            headers[name] += f"; {match[2]}"
        elif name not in _SET_BY_THE_CLIENT:
            headers[name] = match[2]
    return headers


def with_given_cookies(given: str, from_site: str | None) -> str:
    """One Cookie header. Where both have a name, the site's value is the newer."""
    pairs = [pair.strip() for pair in f"{given};{from_site}".split(";") if pair.strip()]
    return "; ".join({pair.partition("=")[0]: pair for pair in pairs}.values()) if from_site else given


class Hosts:
    """The hosts of `starts` get `headers`. Those that match a pattern in `allowed` may be visited, with no secret."""

    def __init__(
        self, starts: Iterable[str], *, allowed: Iterable[str] = (), headers: Mapping[str, str] | None = None
    ) -> None:
        self._allowed = [host_of(parse_url(each)) if is_url(each) else each.strip(" /").lower() for each in allowed]
        self._headers: dict[str, dict[str, str]] = {}
        self._named_with_http: set[str] = set()
        self.public_headers = {name: value for name, value in (headers or {}).items() if name in _NO_SECRET}
        """Those that go to every host."""
        self.www_aliases: dict[str, str] = {}
        """For each host that was allowed because a start URL redirects to it, the start URL's host."""
        secret = {name: value for name, value in (headers or {}).items() if name not in _NO_SECRET}
        # One URL for each origin, since a table of inputs may give a million.
        for url in map(parse_url, {_ORIGIN.sub(r"\1", start): start for start in starts}.values()):
            own = self._headers.setdefault(host_of(url), dict(secret))
            if url.userinfo:
                own["authorization"] = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()
            if url.scheme == "http":
                self._named_with_http.add(host_of(url))

    @staticmethod
    def of_any(named: Iterable[str], headers: Mapping[str, str] | None = None) -> "Hosts":
        """For pages that the user named one by one. A bad URL fails when it is fetched, and spoils no other."""
        valid = []
        for url in named:
            with suppress(FetchError):
                valid.append(str(parse_url(url)))
        return Hosts(valid, allowed=["*"], headers=headers)

    @property
    def named(self) -> list[str]:
        return list(self._headers)

    def allows(self, url: httpx.URL) -> bool:
        host = host_of(url)
        if host in self._headers or host in self.www_aliases:
            return True
        return any(name == each or fnmatchcase(name, each) for each in self._allowed for name in (host, url.host))

    def admit_www_alias(self, start: httpx.URL, target: httpx.URL) -> None:
        """Allow `target` if it is `start`'s host with or without `www.`."""
        old, new = host_of(start), host_of(target)
        if old.removeprefix("www.") == new.removeprefix("www.") and not self.allows(target):
            self.www_aliases[new] = old

    def about_www_alias(self, alias: str) -> str:
        start = self.www_aliases[alias]
        kept = (
            f" Your headers and --cookie are not sent there; for that, start at {alias}."
            if self._headers[start]
            else ""
        )
        return f"{start} redirects to {alias}, so the crawl goes on there.{kept}"

    def trusts(self, url: httpx.URL) -> bool:
        """Whether the user named its host. What was meant for HTTPS is never sent over HTTP."""
        host = host_of(url)
        return host in self._headers and (url.scheme == "https" or host in self._named_with_http)

    def headers_for(self, url: httpx.URL) -> dict[str, str]:
        return self._headers[host_of(url)] if self.trusts(url) else {}
