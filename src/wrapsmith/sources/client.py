"""Fetch many pages at once, politely: robots.txt, pacing, retries and redirects."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from http.cookiejar import CookieJar
from importlib.metadata import version
from threading import Thread
from typing import TypeAlias

import httpx
from protego import Protego

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.sources.browser import Browser
from wrapsmith.sources.hosts import Hosts, host_of, parse_url
from wrapsmith.sources.http import Fetched, FetchError
from wrapsmith.sources.pacing import MAX_WAIT, Pace
from wrapsmith.sources.transfer import ENCODINGS, Answer, Passing, transfer

PRODUCT = "wrapsmith"
MAX_REDIRECTS = 10
RETRY_PAUSES = (0.5, 1.0, 2.0)
_ROBOTS_BYTES = 512 * 1024  # RFC 9309, section 2.5
_ROBOTS_LIFE = 24 * 3600  # section 2.4

Submit: TypeAlias = Callable[[str, bool, str | None], Future[Fetched]]
"""Starts to fetch a URL, given a wrapper's `render` and `wait_for`."""


@dataclass(frozen=True)
class Manners:
    delay: float = 0.0
    connections: int = 4
    robots: bool = False
    timeout: float = 30.0
    max_bytes: int = MAX_BYTES


@contextmanager
def connect(hosts: Hosts, manners: Manners) -> Iterator[Submit]:
    """The event loop has a thread of its own, so a caller may block, or have a loop running already."""
    client = _Client(hosts, manners)
    started: Future[asyncio.AbstractEventLoop] = Future()
    ended: Future[None] = Future()

    async def serve() -> None:
        started.set_result(asyncio.get_running_loop())
        await asyncio.wrap_future(ended)
        await client.close()

    # Not anyio's blocking portal, which waits for ever if Ctrl-C comes while it starts.
    thread = Thread(target=lambda: asyncio.run(serve()), daemon=True)
    try:
        thread.start()
        loop = started.result()
        yield lambda *request: asyncio.run_coroutine_threadsafe(client.fetch(*request), loop)
    finally:
        ended.set_result(None)
        if thread.is_alive():
            thread.join()


class _Client:
    def __init__(self, hosts: Hosts, manners: Manners) -> None:
        self._hosts, self._manners = hosts, manners
        agent = f"{PRODUCT}/{version('wrapsmith')}"
        headers = {
            "user-agent": agent,
            "accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "accept-encoding": ", ".join(ENCODINGS),
        }
        cookies, limits = CookieJar(), httpx.Limits(keepalive_expiry=5)
        try:
            tls = httpx.create_ssl_context()
            # One for each of a host's connections: httpx's pool slows with the square of its size.
            self._lines = [
                httpx.AsyncClient(headers=headers, cookies=cookies, verify=tls, timeout=None, limits=limits)
                for _ in range(manners.connections)
            ]
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise WrapsmithError(f"Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE: {error}") from error
        self._browser = Browser(agent, hosts, cookies, manners.timeout)
        self._paces = defaultdict[str, Pace](partial(Pace, manners.delay, manners.connections))
        self._robots: dict[httpx.URL, tuple[float, Protego | str]] = {}
        self._asking_robots = defaultdict[httpx.URL, asyncio.Lock](asyncio.Lock)
        self._running: set[asyncio.Task[Fetched]] = set()

    async def fetch(self, url: str, render: bool, wait_for: str | None) -> Fetched:
        task = asyncio.create_task(self._follow(url, render=render or wait_for is not None, wait_for=wait_for))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await task

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        await self._browser.close()
        for line in self._lines:
            await line.aclose()

    async def _follow(
        self, link: str, *, is_page: bool = True, render: bool = False, wait_for: str | None = None
    ) -> Fetched:
        url = parse_url(link)
        for hop in range(MAX_REDIRECTS + 1):
            url = url.copy_with(username=None, password=None)
            try:
                if is_page:
                    await self._check_permission(url)
                answer = await self._insist(url, is_page)
                if render and answer.location is None and answer.said != "json":
                    answer = await self._browser.render(url, answer, wait_for, self._manners.max_bytes)
                if answer.location is None:
                    now = datetime.now(UTC).replace(microsecond=0)  # as a WARC file keeps it
                    return Fetched(answer.content, str(url), answer.encoding, answer.said, now)
            except FetchError as error:
                cause = f"it redirects to {url}, and {error.cause}" if hop else error.cause
                raise FetchError(link, cause, error.status) from error
            try:
                url = parse_url(answer.location, url)
            except FetchError as error:
                raise FetchError(link, f"it redirects to {error.url}, and {error.cause}") from error
        raise FetchError(link, f"it redirects more than {MAX_REDIRECTS} times")

    async def _insist(self, url: httpx.URL, is_page: bool) -> Answer:
        pace = self._paces[host_of(url)]
        max_bytes = self._manners.max_bytes if is_page else _ROBOTS_BYTES
        pauses = iter(RETRY_PAUSES)
        while True:
            async with pace.turn(str(url)) as number:
                try:
                    return await transfer(
                        self._lines[number],
                        self._request(self._lines[number], url),
                        timeout=self._manners.timeout,
                        max_bytes=max_bytes,
                        is_page=is_page,
                    )
                except Passing as error:
                    pause = next(pauses, None)
                    if error.pause is not None or error.status == 429:
                        pace.hold(error.pause or pause or 0)  # the whole host is busy, not only this page
                    if pause is None:
                        raise
                    if error.pause is not None:
                        pause = 0
            await asyncio.sleep(pause)

    def _request(self, line: httpx.AsyncClient, url: httpx.URL) -> httpx.Request:
        request = line.build_request("GET", url)
        given = self._hosts.headers_for(url)
        from_site = request.headers.get("cookie")
        request.headers.update(given)
        if from_site and "cookie" in given:  # the site's are the newer
            pairs = [pair.strip() for pair in f"{given['cookie']};{from_site}".split(";") if pair.strip()]
            request.headers["cookie"] = "; ".join({pair.partition("=")[0]: pair for pair in pairs}.values())
        return request

    async def _check_permission(self, url: httpx.URL) -> None:
        if not self._hosts.allows(url):
            raise FetchError(str(url), f"it is on another host. To go there, add --allow-host {host_of(url)}")
        if not self._manners.robots:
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

    async def _read_robots(self, address: httpx.URL) -> Protego | str:
        """The rules, or why nothing may be fetched. A 4xx means that there are no rules (RFC 9309, section 2.3.1)."""
        try:
            content = (await self._follow(str(address), is_page=False)).content
        except FetchError as error:
            if error.status is None or error.status >= 500 or error.status in (408, 429):
                return f"when asked for robots.txt, which must come first, {error.cause}"
            content = b""
        rules = Protego.parse(content.decode("utf-8-sig", errors="replace"))
        pace = self._paces[host_of(address)]
        pace.delay = max(pace.delay, rules.crawl_delay(PRODUCT) or 0)
        return rules
