"""Click "Load more" or scroll, until no new record comes."""

import asyncio
import gzip
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

import httpx

from wrapsmith.errors import WrapsmithError
from wrapsmith.sources.http import MAX_LOADS, Fetched, FetchError, LoadMore, Request
from wrapsmith.sources.pacing import RateLimiter
from wrapsmith.sources.policy import FetchPolicy
from wrapsmith.sources.tab import DATA, Tab
from wrapsmith.sources.transfer import Redirect
from wrapsmith.sources.urls import host_of, parse_url
from wrapsmith.sources.views import Key, button_on, has_grown, keys_of
from wrapsmith.wrapper.model import SCROLL

if TYPE_CHECKING:
    from playwright import async_api

PATIENCE = 2.0
"""Seconds in which a page that asks the network for nothing must show more."""
_GLANCE = 0.3  # seconds for a page to take notice of a scroll, or of an answer
_POLL = 0.05
_MAX_SCREENS = 20  # below the last record

_NODES = """const nodes = (xpath) => {
    const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, place) => found.snapshotItem(place))
      .filter((node) => node instanceof Element && node.getClientRects().length);
  };"""
# The events are sent to the button itself, since a real click would land on a banner that covers it.
_CLICK = f"""(xpath) => {{
  {_NODES}
  const off = ":disabled, [aria-disabled=true], .disabled";
  const button = nodes(xpath).findLast((each) => !each.closest(off) && getComputedStyle(each).visibility != "hidden");
  if (!button) return false;
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    button.dispatchEvent(new PointerEvent(type, {{ bubbles: true, cancelable: true, composed: true, view: window }}));
  return true;
}}"""
# Bringing the last record to the top moves a virtual list on by no more than it shows.
_SCROLL = f"""([xpath, byScreen]) => {{
  {_NODES}
  const top = (node) => node.getBoundingClientRect().top;
  const last = nodes(xpath).reduce((lowest, each) => (lowest && top(lowest) > top(each) ? lowest : each), null);
  const boxes = [];
  for (let box = last?.parentElement; box; box = box.parentElement)
    if (/auto|scroll/.test(getComputedStyle(box).overflowY) && box.scrollHeight > box.clientHeight) boxes.push(box);
  boxes.push(document.scrollingElement);
  const places = () => boxes.map((box) => box.scrollTop).join(), before = places();
  if (last && !byScreen) last.scrollIntoView({{ block: "start", behavior: "instant" }});
  else for (const box of boxes) box.scrollBy({{ top: Math.min(box.clientHeight, innerHeight), behavior: "instant" }});
  if (places() != before) return true;
  if (!byScreen) (boxes.length > 1 ? boxes[0] : document).dispatchEvent(new Event("scroll", {{ bubbles: true }}));
  return false;
}}"""
_CHANGES = """() => {
  const key = Symbol.for("wrapsmith.changes");
  if (!window[key]) {
    window[key] = 1;
    const observer = new MutationObserver(() => window[key]++);
    observer.observe(document, { subtree: true, childList: true, characterData: true });
  }
  return window[key];
}"""


class Network(Protocol):
    """The client, whose rules hold for what a page asks for when it is made to load more."""

    policy: FetchPolicy

    async def fetch(self, request: Request) -> Fetched: ...
    async def check_permission(self, url: httpx.URL) -> None: ...
    def limiter(self, url: httpx.URL) -> RateLimiter: ...


class Loader:
    def __init__(self, tab: Tab, network: Network, more: LoadMore, first: Fetched) -> None:
        self._tab, self._network, self._more, self._first = tab, network, more, first
        self._view, self._keys = first, self._keys_in(first)
        self._seen = set(self._keys)
        self._earlier: list[Fetched] = []
        """Gzipped views with records that the page has since dropped."""
        self._button = None if more.how == SCROLL else more.how
        self._loads, self._doubt = 0, ""
        self._loaded_by: str | None = None
        self._last_action: str | None = None
        self._pending: set[async_api.Request] = set()
        self._data_hosts = {host_of(parse_url(first.url))}
        self._answered: set[str] = set()
        self._refused: FetchError | None = None
        self._is_paced = False
        self._changes_read = 0

    async def run(self) -> Fetched:
        if not self._keys:
            return self._first
        page, more = self._tab.page, self._more
        self._tab.admit = self._admit
        page.on("request", lambda request: self._pending.add(request) if request.resource_type in DATA else None)
        page.on("response", self._note_answer)
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", self._note_failure)
        try:
            await self._load_all(1 if more.is_probe else MAX_LOADS if more.limit is None else more.limit)
        except FetchError as error:
            self._doubt = (
                f"Loading more failed at {error.url.partition('?')[0]}: {error.cause}."  # a query may hold a token
            )
        if more.is_probe:
            doubt = "More records come when the page is scrolled. To get them, add --load-more scroll."
            return replace(self._first, doubt=doubt) if self._loads else self._first
        whole = self._view
        if self._earlier:
            first, later = self._earlier[0], (*self._earlier[1:], _packed(self._view))
            whole = replace(first, content=gzip.decompress(first.content), later=later)
        return replace(whole, loads=self._loads, loaded_by=self._loaded_by, doubt=self._doubt)

    async def _load_all(self, limit: int) -> None:
        policy = self._network.policy
        while self._loads < limit:
            try:
                # A script that never ends would hold up the questions that are put to the page.
                async with asyncio.timeout(10 * policy.timeout + self._wait_for_limiter.delay * _MAX_SCREENS + 60):
                    if not await self._load():
                        break
            except TimeoutError:
                raise FetchError(self._view.url, "the page stopped responding") from None
            self._loads += 1
            self._loaded_by = self._loaded_by or self._last_action
            self._data_hosts |= self._answered
            if len(self._view.content) + sum(len(each.content) for each in self._earlier) > policy.max_bytes // 2:
                raise FetchError(self._view.url, "the page nears the limit on its size. Raise --max-page-size")
        else:
            if self._more.limit is None:
                self._doubt = (
                    f"It was still loading more after {MAX_LOADS:,} times. `crawl --max-pages` sets the limit."
                )
            return
        # Requests to analytics hosts are refused too, so a refusal matters only if no record was loaded.
        if self._refused and (not self._loads or host_of(parse_url(self._refused.url)) in self._data_hosts):
            raise self._refused

    async def _load(self) -> bool:
        """Try the button, then scrolling, then a button that scrolling brought out."""
        self._refused, self._answered = None, set()
        patience = _GLANCE if self._more.is_probe else PATIENCE
        clicked = await self._click()
        if clicked and await self._more_came(patience):
            return True
        await self._scroll(by_screen=False)
        if await self._more_came(_GLANCE if clicked else patience):
            return True
        screens = 0
        while screens < _MAX_SCREENS and await self._scroll(by_screen=True):
            screens += 1
            if await self._more_came(_GLANCE):
                return True
        if screens and await self._more_came(patience - _GLANCE):
            return True
        if clicked or self._more.is_probe:
            return False
        if not await self._click():
            # Some lists scroll a few times and then show a button, and a button may be renamed.
            view = await self._tab.view()
            self._button = button_on(view.page(view.url, "html"), self._more.wrapper.spec, plainly=True)
            if not await self._click():
                return False
        return await self._more_came(patience)

    async def _click(self) -> bool:
        self._is_paced, self._last_action = False, self._button
        return self._button is not None and await self._tab.page.evaluate(_CLICK, self._button)

    async def _scroll(self, *, by_screen: bool) -> bool:
        self._is_paced, self._last_action = False, SCROLL
        records = self._more.wrapper.spec.records
        assert records
        return bool(await self._tab.page.evaluate(_SCROLL, [records.xpath, by_screen]))

    async def _more_came(self, patience: float) -> bool:
        """Wait for the page's requests, and read it whenever it has changed and come to rest."""
        start = read_at = time.monotonic()
        until, give_up = start + patience, start + self._network.policy.timeout + self._wait_for_limiter.delay
        changes, was_busy = None, False
        while True:
            await asyncio.sleep(_POLL)
            if self._tab.moved.done():
                return await self._navigate()
            now = time.monotonic()
            if self._pending and now < give_up:
                # Only what the action set off is waited for, since some pages poll for ever.
                if was_busy := was_busy or now < start + patience:
                    until = max(until, now + _GLANCE)
                changes = None
                continue
            was_busy, before = False, changes
            changes = await self._tab.page.evaluate(_CHANGES)
            if changes != self._changes_read and (changes == before or now > min(read_at + 1, until)):
                self._changes_read, read_at = changes, now
                if self._take(await self._tab.view()):
                    self._pending.clear()
                    return True
            if now > until:
                for request in self._pending if now >= give_up else ():
                    self._note_trouble(request.url, "no complete answer came in time")
                self._pending.clear()
                return False

    async def _navigate(self) -> bool:
        """The button submits a form, or its script names an address."""
        request = self._tab.moved.result()
        for _ in range(5):
            await self._tab.share_cookies()
            shown = await self._tab.show(await self._network.fetch(request))
            self._pending.clear()
            self._changes_read = 0
            if not isinstance(shown, Redirect):
                return self._take(shown)
            request = Request(shown.location)
        raise FetchError(request.url, "its scripts keep moving on to other pages")

    def _take(self, view: Fetched) -> bool:
        """Keep `view` if it shows a new record."""
        keys = self._keys_in(view)
        is_new = not self._seen.issuperset(keys)
        if has_grown(self._keys, keys):
            view = replace(view, loaded_by=self._view.loaded_by)
            if len(keys) == len(self._keys):
                is_new = False
            elif not is_new:  # a site that is out of records may repeat its last ones
                return False
        elif is_new:
            if self._button is None and set(keys).isdisjoint(self._keys):
                self._doubt = "The list jumped ahead as it was scrolled, so records may be missing."
            self._earlier.append(_packed(self._view))
            view = replace(view, loaded_by=self._last_action)
        else:
            return False
        self._view, self._keys = view, keys
        self._seen.update(keys)
        return is_new

    def _keys_in(self, view: Fetched) -> list[Key]:
        wrapper = self._more.wrapper
        try:
            return keys_of(wrapper.check(view.page(view.url, "html")).records, wrapper.spec)
        except WrapsmithError as error:
            raise FetchError(view.url, str(error).rstrip(".")) from error

    @property
    def _wait_for_limiter(self) -> RateLimiter:
        return self._network.limiter(parse_url(self._first.url))

    async def _admit(self, address: str) -> bool:
        """A load counts as one request for the delay, however many the page makes of it."""
        try:
            url = parse_url(address)
            await self._network.check_permission(url)
            if not self._is_paced:
                self._is_paced = True
                async with self._network.limiter(url).turn(address):
                    pass
        except FetchError as error:
            self._refused = self._refused or error
            self._pending = {each for each in self._pending if each.url != address}
            return False
        return True

    def _note_answer(self, response: "async_api.Response") -> None:
        if response.request not in self._pending:
            return
        if response.status < 400:
            self._answered.add(host_of(httpx.URL(response.url)))
        elif response.status not in (400, 404, 410, 416):  # with which some lists end
            self._note_trouble(response.url, f"the server answered {response.status}")

    def _note_failure(self, request: "async_api.Request") -> None:
        if request in self._pending and request.failure != "net::ERR_ABORTED":  # which the page itself cancels
            self._note_trouble(request.url, "no answer came")
        self._pending.discard(request)

    def _note_trouble(self, url: str, cause: str) -> None:
        """The next click may skip the part that failed, so later records do not clear the doubt."""
        if host_of(httpx.URL(url)) in self._data_hosts:
            self._doubt = f"Loading more failed at {url.partition('?')[0]}: {cause}. Records may be missing."


def _packed(view: Fetched) -> Fetched:
    return replace(view, content=gzip.compress(view.content, 1))
