"""Run a fetched page's scripts in Chromium.

The browser never navigates by itself. It is handed the page, and a script's move to another address comes back as a
redirect, so that every page passes the same checks whether it is rendered or not.
"""

import asyncio
import os
import shutil
from contextlib import AsyncExitStack, suppress
from http.cookiejar import CookieJar
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING

import httpx

from wrapsmith.errors import WrapsmithError
from wrapsmith.extras import require
from wrapsmith.sources.hosts import Hosts
from wrapsmith.sources.http import FetchError
from wrapsmith.sources.transfer import Answer

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Page, Route

SETTING = "WRAPSMITH_BROWSER"
_INSTALLED = (
    "chromium-headless-shell",  # opens a tab in half the time that a whole browser takes
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
_TABS = 4
_QUIET_WITHIN = 10.0  # seconds; a page that polls never falls quiet
_NOT_CONTENT = ("image", "media", "font")
_SELECTS = "xpath => document.evaluate(xpath, document, null, XPathResult.BOOLEAN_TYPE).booleanValue"
# Nothing else leads to a closed root.
_NOTE_SHADOW_ROOTS = """{
  const attach = Element.prototype.attachShadow, roots = (window[Symbol.for("wrapsmith.roots")] = []);
  Element.prototype.attachShadow = function (options) {
    const root = attach.call(this, options);
    roots.push(root);
    return root;
  };
}"""
# A page's HTML shows neither what a script has chosen in a form, nor shadow roots. With none of those, it gives null.
_WITH_HIDDEN_STATE = """() => {
  const roots = new Set([document, ...(window[Symbol.for("wrapsmith.roots")] ?? [])]);
  for (const root of roots) {
    for (const each of root.querySelectorAll("*")) if (each.shadowRoot) roots.add(each.shadowRoot);
    for (const box of root.querySelectorAll("input"))
      if (box.checked !== box.defaultChecked) box.defaultChecked = box.checked;
    for (const list of root.querySelectorAll("select")) {
      const options = [...list.options], chosen = options.map((option) => option.selected);
      if (list.selectedIndex > 0 || options.some((option) => option.defaultSelected))
        options.forEach((option, place) => (option.defaultSelected = chosen[place]));
    }
  }
  roots.delete(document);
  const html = document.documentElement;
  if (!roots.size || !html.getHTML) return null;
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  const opening = html.cloneNode().outerHTML.replace(/<\\/html>$/, "");
  return `${doctype}${opening}${html.getHTML({ shadowRoots: [...roots] })}</html>`;
}"""


class NoBrowser(WrapsmithError):
    """No page can be rendered, so there is no point in trying the next."""


def installed_browser() -> str | None:
    if chosen := os.environ.get(SETTING):
        if not (found := shutil.which(chosen)):
            raise NoBrowser(f"{SETTING} names {chosen}, which is not a program.")
        return found
    return next(filter(None, (shutil.which(os.path.expandvars(name)) for name in _INSTALLED)), None)


class Browser:
    """Starts when the first page is rendered."""

    def __init__(self, agent: str, hosts: Hosts, cookies: CookieJar, timeout: float) -> None:
        self._agent, self._hosts, self._cookies, self._timeout = agent, hosts, cookies, timeout
        self._starting: asyncio.Task[BrowserContext] | None = None
        self._tabs = asyncio.Semaphore(_TABS)
        self._open = AsyncExitStack()

    async def render(self, url: httpx.URL, served: Answer, wait_for: str | None, max_bytes: int) -> Answer:
        self._starting = self._starting or asyncio.create_task(self._start())
        context = await asyncio.shield(self._starting)
        from playwright.async_api import Error

        async with self._tabs:
            try:
                await self._share_cookies(context)
                if await _is_local(url.host):
                    # Chromium takes a page that it is handed for a public one, which may not call a local API.
                    with suppress(Error):  # older browsers have neither the rule nor the permission
                        await context.grant_permissions(["local-network-access"], origin=str(url))
                async with await context.new_page() as page:
                    answer = await _Tab(page, self._hosts, served).show(str(url), wait_for, self._timeout)
            except Error as error:
                raise FetchError(str(url), f"the browser failed ({error.message.splitlines()[0]})") from error
        if len(answer.content) > max_bytes:
            raise FetchError(str(url), f"once rendered it is larger than the limit, {max_bytes / 2**20:g} MB")
        return answer

    async def close(self) -> None:
        if self._starting:
            await asyncio.gather(self._starting, return_exceptions=True)
        # Ctrl-C reaches Playwright's driver too, and closing then raises a bare Exception.
        with suppress(Exception):
            await self._open.aclose()

    async def _start(self) -> "BrowserContext":
        try:
            require("playwright", extra="render", purpose="Rendering")
        except WrapsmithError as error:
            raise NoBrowser(str(error)) from error
        from playwright.async_api import Error, async_playwright

        chromium = (await self._open.enter_async_context(async_playwright())).chromium
        program = installed_browser() or chromium.executable_path
        if not Path(program).exists():
            raise NoBrowser(
                f"Rendering needs Chromium, Chrome or Edge, and none was found. Install one, or set {SETTING} to its "
                "path, or run: playwright install chromium"
            )
        try:
            browser = await self._open.enter_async_context(await chromium.launch(executable_path=program))
            agent = f"Mozilla/5.0 (compatible; {self._agent}) HeadlessChrome/{browser.version}"
            context = await browser.new_context(user_agent=agent, service_workers="block", accept_downloads=False)
            await context.add_init_script(_NOTE_SHADOW_ROOTS)
            await context.route("**/*", lambda route: route.abort())  # pop-ups; a tab's own route comes first
        except Error as error:
            raise NoBrowser(f"{program} did not start: {error.message.splitlines()[0]}") from error
        return context

    async def _share_cookies(self, context: "BrowserContext") -> None:
        from playwright.async_api import Error

        for each in list(self._cookies):
            domain = "localhost" if each.domain == "localhost.local" else each.domain  # as http.cookiejar spells it
            with suppress(Error):  # the browser would have refused it from the server too
                await context.add_cookies(
                    [
                        {
                            "name": each.name,
                            "value": each.value or "",
                            "domain": domain,
                            "path": each.path,
                            "secure": each.secure,
                        }
                    ]
                )


async def _is_local(host: str) -> bool:
    with suppress(OSError):  # behind a proxy, names may not resolve here
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
        return all(ip_address(address[0]).is_private for *_, address in found)
    return False


class _Tab:
    def __init__(self, page: "Page", hosts: Hosts, served: Answer) -> None:
        self._page, self._hosts = page, hosts
        self._served: Answer | None = served
        self._moved: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._awaited = "the page did not finish loading"

    async def show(self, url: str, wait_for: str | None, timeout: float) -> Answer:
        self._page.set_default_timeout(0)
        await self._page.route("**/*", self._route)
        loading = asyncio.create_task(self._load(url, wait_for, min(_QUIET_WITHIN, timeout / 2)))
        try:
            done, _ = await asyncio.wait([loading, self._moved], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        finally:
            loading.cancel()
            await asyncio.gather(loading, return_exceptions=True)
        if not done:
            raise FetchError(url, f"{self._awaited} within {timeout:g} seconds")
        return (self._moved if self._moved.done() else loading).result()

    async def _load(self, url: str, wait_for: str | None, patience: float) -> Answer:
        await self._page.goto(url, wait_until="domcontentloaded")
        if wait_for:
            self._awaited = f"nothing appeared at {wait_for}"
            while not await self._page.evaluate(_SELECTS, wait_for):
                await asyncio.sleep(0.05)
        else:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._page.wait_for_load_state("networkidle"), patience)
        html = await self._page.evaluate(_WITH_HIDDEN_STATE) or await self._page.content()
        return Answer(html.encode(errors="replace"), "utf-8")

    async def _route(self, route: "Route") -> None:
        from playwright.async_api import Error

        request = route.request
        try:
            if request.is_navigation_request() and request.frame == self._page.main_frame:
                await self._navigate(route)
            elif request.resource_type in _NOT_CONTENT:
                await route.abort()
            elif given := self._hosts.headers_for(httpx.URL(request.url)):
                # Headers given to `continue_` would follow a redirect to any host.
                headers = await request.all_headers() | given
                await route.fulfill(response=await route.fetch(headers=headers, max_redirects=0))
            else:
                await route.continue_()
        except (Error, httpx.InvalidURL):
            with suppress(Error):  # the tab may have closed meanwhile
                await route.abort()

    async def _navigate(self, route: "Route") -> None:
        served, self._served = self._served, None
        if served:
            charset = f"; charset={served.encoding}" if served.encoding else ""
            await route.fulfill(body=served.content, content_type=f"text/html{charset}")
            return
        if not self._moved.done():
            self._moved.set_result(Answer(location=route.request.url))
        await route.abort()
