"""Run a fetched page's scripts in Chromium.

The browser never navigates by itself. It is handed the page, and a script's move to another address comes back as a
redirect, so that every page passes the same checks whether it is rendered or not.
"""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

import httpx

from wrapsmith.sources.chromium import launch
from wrapsmith.sources.cookies import Cookie, Jar
from wrapsmith.sources.hosts import Hosts
from wrapsmith.sources.http import CannotFetchAny, Fetched, FetchError, Request
from wrapsmith.sources.loading import Loader, Network
from wrapsmith.sources.tab import Tab
from wrapsmith.sources.transfer import Redirect

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

TABS = 4
# Nothing else leads to a closed root.
_NOTE_SHADOW_ROOTS = """{
  const attach = Element.prototype.attachShadow, roots = (window[Symbol.for("wrapsmith.roots")] = []);
  Element.prototype.attachShadow = function (options) {
    const root = attach.call(this, options);
    roots.push(root);
    return root;
  };
}"""


class Browser:
    """Starts when the first page is rendered."""

    def __init__(self, agent: str, hosts: Hosts, jar: Jar, network: Network) -> None:
        self._agent, self._hosts, self._jar, self._network = agent, hosts, jar, network
        self._starting: asyncio.Task[BrowserContext] | None = None
        self._open = AsyncExitStack()
        self._sharing = asyncio.Lock()
        self._in_jar: dict[tuple[str, str, str], Cookie] = {}
        self._in_browser: dict[tuple[str, str, str], Cookie] = {}

    async def render(self, served: Fetched, request: Request) -> Fetched | Redirect:
        self._starting = self._starting or asyncio.create_task(self._start())
        context = await asyncio.shield(self._starting)
        from playwright.async_api import Error

        policy = self._network.policy
        try:
            if await _is_local(httpx.URL(served.url).host):
                # Chromium takes a page that it is handed for a public one, which may not call a local API.
                with suppress(Error):  # older browsers have neither the rule nor the permission
                    await context.grant_permissions(["local-network-access"], origin=served.url)
            async with await context.new_page() as page:
                tab = Tab(page, self._hosts, request.wait_for, policy.timeout, lambda: self._share_cookies(context))
                shown = await tab.show(served)
                if isinstance(shown, Fetched) and request.load_more:
                    shown = await Loader(tab, self._network, request.load_more, shown).run()
                await self._share_cookies(context)
        except Error as error:
            raise FetchError(served.url, f"the browser failed ({error.message.splitlines()[0]})") from error
        if isinstance(shown, Redirect):
            return shown
        if len(shown.content) > policy.max_bytes:
            raise FetchError(served.url, f"once rendered it is larger than the limit, {policy.max_bytes / 2**20:g} MB")
        return replace(shown, served_at=served.url) if shown.url != served.url else shown

    async def close(self) -> None:
        if self._starting:
            await asyncio.gather(self._starting, return_exceptions=True)
        # Ctrl-C reaches Playwright's driver too, and closing then raises a bare Exception.
        with suppress(Exception):
            await self._open.aclose()

    async def _start(self) -> "BrowserContext":
        browser = await launch(self._open)
        from playwright.async_api import Error

        headers = dict(self._hosts.public_headers)
        agent = f"Mozilla/5.0 (compatible; {self._agent}) HeadlessChrome/{browser.version}"
        storage: Any = {"cookies": [], "origins": self._jar.origins}
        try:
            context = await browser.new_context(
                user_agent=headers.pop("user-agent", agent),
                extra_http_headers=headers,
                storage_state=storage if self._jar.origins else None,
                service_workers="block",
                accept_downloads=False,
            )
            await context.add_init_script(_NOTE_SHADOW_ROOTS)
            await context.route("**/*", lambda route: route.abort())  # pop-ups; a tab's own route comes first
        except Error as error:
            raise CannotFetchAny(f"The browser did not start: {error.message.splitlines()[0]}") from error
        return context

    async def _share_cookies(self, context: "BrowserContext") -> None:
        """Each side takes what the other has set or removed since the last time. If both have, the browser wins."""
        from playwright.async_api import Error

        async with self._sharing:
            now = await _cookies_of(context)
            for key in self._in_browser.keys() - now.keys():
                self._jar.remove(self._in_browser[key])
            for key, cookie in now.items():
                if self._in_browser.get(key) != cookie:
                    self._jar.add(cookie)
            earlier, self._in_jar = self._in_jar, {cookie.key: cookie for cookie in self._jar}
            for key in (earlier.keys() - self._in_jar.keys()) & now.keys():
                await context.add_cookies([now.pop(key).for_browser() | {"expires": 1}])
            for key, cookie in self._in_jar.items():
                if earlier.get(key) != cookie and (key not in now or now[key].value != cookie.value):
                    with suppress(Error):  # the browser would have refused it from the server too
                        await context.add_cookies([cookie.for_browser()])
                        now[key] = cookie
            self._in_browser = now


async def _cookies_of(context: "BrowserContext") -> dict[tuple[str, str, str], Cookie]:
    return {cookie.key: cookie for cookie in map(Cookie.from_browser, await context.cookies())}


async def _is_local(host: str) -> bool:
    with suppress(OSError):  # behind a proxy, names may not resolve here
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
        return all(ip_address(address[0]).is_private for *_, address in found)
    return False
