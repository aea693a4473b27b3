"""Fetch many pages at once, politely: robots.txt, pacing, retries and redirects."""

import asyncio
import os
import re
import ssl
import threading
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from http.cookiejar import CookieJar
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.request import getproxies

import certifi
import httpx
import truststore
from protego import Protego

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.sources.browser import TABS, Browser
from wrapsmith.sources.cookies import Jar
from wrapsmith.sources.hosts import Hosts, with_given_cookies
from wrapsmith.sources.http import Fetched, FetchError, Request
from wrapsmith.sources.pacing import MAX_WAIT, RateLimiter
from wrapsmith.sources.policy import FetchPolicy
from wrapsmith.sources.transfer import (
    ENCODINGS,
    Reader,
    Redirect,
    TransientError,
    read_page,
    read_start,
    set_location_aside,
    transfer,
)
from wrapsmith.sources.urls import anonymous, as_linked_from, host_of, parse_url

T = TypeVar("T")

_READING_AUTHORITIES = threading.Lock()
PRODUCT = "wrapsmith"
MAX_REDIRECTS = 10
RETRY_PAUSES = (0.5, 1.0, 2.0)
_ROBOTS_BYTES = 512 * 1024  # RFC 9309, section 2.5
_ROBOTS_LIFE = 24 * 3600  # section 2.4
_REFRESH = re.compile(rb"http-equiv\s*=\s*[\"']?refresh", re.IGNORECASE)
_REFRESH_WITHIN = 10  # seconds; a later one ends a session or moves a slide show on


class _NoJar(CookieJar):
    def extract_cookies(self, response: Any, request: Any) -> None:
        """httpx insists on a jar of its own."""


class Client:
    def __init__(self, hosts: Hosts, policy: FetchPolicy, jar: Jar | None = None) -> None:
        self.hosts, self.policy, self._jar = hosts, policy, jar or Jar()
        agent = f"{PRODUCT}/{version('wrapsmith')}"
        self._headers = {
            "user-agent": agent,
            "accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "accept-encoding": ", ".join(ENCODINGS),
        } | hosts.public_headers
        try:
            self._tls = _tls_context()
            connection = partial(
                httpx.AsyncClient,
                cookies=_NoJar(),
                verify=self._tls,
                timeout=None,
                limits=httpx.Limits(keepalive_expiry=5),
                event_hooks={"response": [set_location_aside]},
            )
            # One for each of a host's connections: httpx's pool slows with the square of its size.
            self._connections = [connection() for _ in range(policy.connections)]
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise WrapsmithError(_why_no_client(error)) from error
        self._lacks_certifi = isinstance(self._tls, truststore.SSLContext)
        self._browser = Browser(agent, hosts, self._jar, self)
        self._tabs = asyncio.Semaphore(TABS)
        self._limiters = defaultdict[str, RateLimiter](partial(RateLimiter, policy.delay, policy.connections))
        self._robots: dict[httpx.URL, tuple[float, Protego | str]] = {}
        self._asking_robots = defaultdict[httpx.URL, asyncio.Lock](asyncio.Lock)

    async def fetch(self, request: Request) -> Fetched:
        async def get(url: httpx.URL, body: bytes | None) -> Fetched | Redirect:
            read = partial(read_page, max_bytes=self.policy.max_bytes)
            served = await self._send_with_retries(url, read, body, request.body_type)
            if isinstance(served, Redirect):
                return served
            now = datetime.now(UTC).replace(microsecond=0)  # as a WARC file keeps it
            fetched = Fetched(served.content, str(url), served.encoding, served.served_kind, now)
            if refresh := _refresh(fetched):
                return refresh
            return (
                await self._browser.render(fetched, request)
                if request.render and served.served_kind != "json"
                else fetched
            )

        # The tab is taken first, so that fetched pages do not pile up while they wait for one.
        async with self._tabs if request.render else nullcontext():
            return await self._follow(request, get)

    async def stream(self, link: str, read: Reader[T]) -> T:
        """What `read` makes of the answer, which need not be a page. It is called again on a retry."""
        return await self._follow(Request(link), lambda url, _: self._send_with_retries(url, read))

    async def close(self) -> None:
        await self._browser.close()
        for connection in self._connections:
            await connection.aclose()

    async def check_permission(self, url: httpx.URL) -> None:
        if not self.hosts.allows(url):
            raise FetchError(str(url), f"it is on another host. To go there, add --allow-host {host_of(url)}")
        if not self.policy.robots:
            return
        address = url.copy_with(raw_path=b"/robots.txt", fragment=None)
        async with self._asking_robots[address]:
            expiry, rules = self._robots.get(address, (float("-inf"), ""))
            if expiry < time.monotonic():
                rules = await self._read_robots(address)
                self._robots[address] = time.monotonic() + (MAX_WAIT if isinstance(rules, str) else _ROBOTS_LIFE), rules
        if isinstance(rules, str):
            raise FetchError(str(url), rules)
        if not rules.can_fetch(str(url), PRODUCT):
            raise FetchError(str(url), "the site's robots.txt forbids it")

    def limiter(self, url: httpx.URL) -> RateLimiter:
        return self._limiters[host_of(url)]

    async def _follow(
        self,
        request: Request,
        get: Callable[[httpx.URL, bytes | None], Awaitable[T | Redirect]],
        *,
        asks_permission: bool = True,
    ) -> T:
        link, body = request.url, request.body
        start = url = anonymous(parse_url(link))
        for hop in range(MAX_REDIRECTS + 1):
            try:
                if asks_permission:
                    await self.check_permission(url)
                answer = await get(url, body)
            except FetchError as error:
                cause = f"it redirects to {url}, and {error.cause}" if hop else error.cause
                raise FetchError(link, cause, error.status) from error
            if not isinstance(answer, Redirect):
                return answer
            try:
                url, body = anonymous(parse_url(answer.location, url)), body if answer.keeps_body else None
            except FetchError as error:
                raise FetchError(link, f"it redirects to {error.url}, and {error.cause}") from error
            if request.is_start:
                self.hosts.admit_www_alias(start, url)
            if body is not None and not self.hosts.trusts(url):  # a form may hold a secret
                raise FetchError(link, f"it asks that the form be sent on to {url}. If you agree, name that URL")
        raise FetchError(link, f"it redirects more than {MAX_REDIRECTS} times")

    async def _send_with_retries(
        self, url: httpx.URL, read: Reader[T], body: bytes | None = None, body_type: str = ""
    ) -> T | Redirect:
        if url.scheme == "https" and self._lacks_certifi:  # loading it takes longer than all of a small local crawl
            self._lacks_certifi = False
            self._tls.load_verify_locations(certifi.where())
        limiter, pauses = self.limiter(url), iter(RETRY_PAUSES)
        while True:
            async with limiter.turn(str(url)) as number:
                try:
                    request = self._request(url, body, body_type)
                    return await transfer(
                        self._connections[number],
                        request,
                        read,
                        timeout=self.policy.timeout,
                        take_cookies=self._jar.take,
                    )
                except TransientError as error:
                    pause = next(pauses, None)
                    if error.pause is not None or error.status == 429:
                        limiter.hold(error.pause or pause or 0)  # the whole host is busy, not only this page
                    if pause is None:
                        raise
                    if error.pause is not None:
                        pause = 0
            await asyncio.sleep(pause)

    def _request(self, url: httpx.URL, body: bytes | None, body_type: str) -> httpx.Request:
        given = self.hosts.headers_for(url)
        headers = self._headers | ({} if body is None else {"content-type": body_type}) | given
        if from_site := self._jar.header_for(url):
            headers["cookie"] = with_given_cookies(given["cookie"], from_site) if "cookie" in given else from_site
        raw = [(name.encode(), value.encode(errors="surrogateescape")) for name, value in headers.items()]
        return httpx.Request("GET" if body is None else "POST", url, headers=raw, content=body)

    async def _read_robots(self, address: httpx.URL) -> Protego | str:
        """The rules, or why nothing may be fetched. A 4xx means that there are no rules (RFC 9309, section 2.3.1)."""
        read = partial(read_start, max_bytes=_ROBOTS_BYTES)
        try:
            content: bytes = await self._follow(
                Request(str(address)), lambda url, _: self._send_with_retries(url, read), asks_permission=False
            )
        except FetchError as error:
            if error.status is None or error.status >= 500 or error.status in (408, 429):
                return f"when asked for robots.txt, which must come first, {error.cause}"
            content = b""
        rules = Protego.parse(content.decode("utf-8-sig", errors="replace"))
        limiter = self.limiter(address)
        limiter.delay = max(limiter.delay, rules.crawl_delay(PRODUCT) or 0)
        return rules


def _why_no_client(error: Exception) -> str:
    """httpx reads these variables, and its errors do not say which one it was reading."""
    ranges = [entry.strip() for entry in getproxies().get("no", "").split(",") if re.search(r"::.*/|\[", entry)]
    if ranges and isinstance(error, httpx.InvalidURL):
        return f"NO_PROXY has {ranges[0]}, and an IPv6 address there can have no range or brackets. Take it out."
    pattern = "SSL_CERT_(FILE|DIR)" if isinstance(error, OSError) else "(HTTPS?|ALL|NO)_PROXY"
    names = sorted(
        {name.upper() for name, value in os.environ.items() if value and re.fullmatch(pattern, name.upper())}
    )
    return f"Check {', '.join(names) or 'the settings for proxies and certificates'}: {error}"


def _tls_context() -> ssl.SSLContext:
    """The system's authorities, unless the environment names others."""
    places = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    if not any(places):
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with _READING_AUTHORITIES:
        return _authorities_in(places)


@lru_cache(1)
def _authorities_in(places: tuple[str | None, str | None]) -> ssl.SSLContext:
    """Reading them is slow, and a job makes a client for each site, all at once."""
    return httpx.create_ssl_context()


def _refresh(fetched: Fetched) -> Redirect | None:
    """Where a `meta` refresh soon leads, if that is another page."""
    if fetched.served_kind in ("json", "xml") or not _REFRESH.search(fetched.content):
        return None
    with suppress(WrapsmithError):  # whoever reads the page will say what is wrong with it
        page = Page(fetched.content, fetched.url, fetched.encoding, kind="html")
        delay, target = page.document.meta_refresh() or (0, "")
        if target and delay <= _REFRESH_WITHIN:
            url = parse_url(as_linked_from(target, page.document.encoding), parse_url(page.base or fetched.url))
            if str(url).partition("#")[0] != fetched.url.partition("#")[0]:
                return Redirect(str(url))
    return None
