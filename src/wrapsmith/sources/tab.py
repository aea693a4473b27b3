"""One tab of the browser: hand it a page, route what that page asks for, and read what it shows."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import httpx

from wrapsmith.sources.hosts import Hosts, with_given_cookies
from wrapsmith.sources.http import FORM, Fetched, FetchError, Request
from wrapsmith.sources.transfer import Redirect

if TYPE_CHECKING:
    from playwright.async_api import Page, Route

DATA = ("xhr", "fetch")
_QUIET_WITHIN = 10.0  # seconds; a page that polls never falls quiet
_NOT_CONTENT = ("image", "media", "font")
_SELECTS = "xpath => document.evaluate(xpath, document, null, XPathResult.BOOLEAN_TYPE).booleanValue"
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


class Tab:
    def __init__(
        self, page: "Page", hosts: Hosts, wait_for: str | None, timeout: float, share: Callable[[], Awaitable[None]]
    ) -> None:
        self.page, self.share_cookies = page, share
        self._hosts, self._wait_for, self._timeout = hosts, wait_for, timeout
        self.moved: asyncio.Future[Request] = asyncio.get_running_loop().create_future()
        """Where the page has tried to go."""
        self.admit: Callable[[str], Awaitable[bool]] | None = None
        """Says whether the page may ask an address for data, once it may."""
        self._served: Fetched | None = None
        self._is_handed_over = False
        self._awaited = ""

    async def show(self, served: Fetched) -> Fetched | Redirect:
        if self._served is None:
            self.page.set_default_timeout(0)
            await self.page.route("**/*", self._route)
        await self.share_cookies()
        self._served, self._is_handed_over, self._awaited = served, False, "the page did not finish loading"
        self.moved = asyncio.get_running_loop().create_future()
        loading = asyncio.create_task(self._load(served.url))
        outcomes: list[asyncio.Future[Any]] = [loading, self.moved]
        try:
            done, _ = await asyncio.wait(outcomes, timeout=self._timeout, return_when=asyncio.FIRST_COMPLETED)
        finally:
            loading.cancel()
            await asyncio.gather(loading, return_exceptions=True)
        if not done:
            raise FetchError(served.url, f"{self._awaited} within {self._timeout:g} seconds")
        return Redirect(self.moved.result().url) if self.moved.done() else loading.result()

    async def view(self) -> Fetched:
        """The page as it is now."""
        assert self._served
        html = await self.page.evaluate(_WITH_HIDDEN_STATE) or await self.page.content()
        url, encoding = await self.page.evaluate("[location.href, document.characterSet]")
        content = html.encode(errors="replace")
        return replace(
            self._served, content=content, url=url, encoding="utf-8", served_kind=None, link_encoding=encoding
        )

    async def _load(self, url: str) -> Fetched:
        await self.page.goto(url, wait_until="domcontentloaded")
        if self._wait_for:
            self._awaited = f"nothing appeared at {self._wait_for}"
            while not await self.page.evaluate(_SELECTS, self._wait_for):
                await asyncio.sleep(0.05)
        else:
            with suppress(TimeoutError):
                patience = min(_QUIET_WITHIN, self._timeout / 2)
                await asyncio.wait_for(self.page.wait_for_load_state("networkidle"), patience)
        return await self.view()

    async def _route(self, route: "Route") -> None:
        from playwright.async_api import Error

        request = route.request
        try:
            if request.is_navigation_request() and request.frame == self.page.main_frame:
                await self._navigate(route)
            elif request.resource_type in _NOT_CONTENT or (
                self.admit and request.resource_type in DATA and not await self.admit(request.url)
            ):
                await route.abort()
            elif given := self._hosts.headers_for(httpx.URL(request.url)):
                headers = await request.all_headers() | given
                if "cookie" in given:
                    own = [f"{each['name']}={each['value']}" for each in await self.page.context.cookies(request.url)]
                    headers["cookie"] = with_given_cookies(given["cookie"], "; ".join(own))
                # Headers given to `continue_` would follow a redirect to any host.
                await route.fulfill(response=await route.fetch(headers=headers, max_redirects=0, timeout=0))
            else:
                await route.continue_()
        except (Error, httpx.InvalidURL):
            with suppress(Error):  # the tab may have closed meanwhile
                await route.abort()

    async def _navigate(self, route: "Route") -> None:
        if self._served and not self._is_handed_over:
            self._is_handed_over = True
            charset = f"; charset={self._served.encoding}" if self._served.encoding else ""
            await route.fulfill(body=self._served.content, content_type=f"text/html{charset}")
            return
        request = route.request
        if not self.moved.done():
            body = (request.post_data_buffer or b"") if request.method == "POST" else None
            self.moved.set_result(Request(request.url, body, body_type=request.headers.get("content-type", FORM)))
        await route.abort("aborted")  # any other reason would put an error page in this one's place
