"""Fetch a page and read it at once, so that no page's bytes wait in memory for their turn."""

from dataclasses import dataclass, field
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.dom import compiled
from wrapsmith.page.links import absolute
from wrapsmith.page.queries import parameter, query_of
from wrapsmith.paging import next_page_xpath
from wrapsmith.run.crawl.frontier import ROW_DIGEST, QueuedUrl, Trace
from wrapsmith.run.crawl.hooks import Hooks
from wrapsmith.run.crawl.plan import MappedWrapper
from wrapsmith.run.results import PageResult, failure
from wrapsmith.run.views import read_views
from wrapsmith.sinks.columns import Row
from wrapsmith.sources.http import CannotFetchAny, Fetched, Request, without_credentials
from wrapsmith.sources.recording import NotRecorded, PendingRecord, Recording
from wrapsmith.sources.session import Fetcher
from wrapsmith.sources.urls import as_linked_from, normal
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.onward import next_address, onward
from wrapsmith.wrapper.reading import locate
from wrapsmith.wrapper.scope import Scope

_GONE = (404, 410)


@dataclass(frozen=True)
class LinkBase:
    """How the links on one page are read."""

    url: str | None = None
    encoding: str | None = None

    def address(self, link: str) -> str:
        return as_linked_from(absolute(link, self.url), self.encoding)


@dataclass
class CrawledPage:
    result: PageResult
    """With the wrapper's fields under their columns' names."""
    base: LinkBase = field(default_factory=LinkBase)
    pending_record: PendingRecord | None = None
    trace: Trace = field(default_factory=Trace)
    other_pager: tuple[str, str] | None = None
    """An XPath and an address, if the wrapper finds no next page and the page seems to have one."""
    is_surplus: bool = False
    """Whether it is past the end of its list, so that any records on it are another page's."""
    only: list[int] | None = None
    """If the page is kept from an earlier run, the rows whose links are to be followed again."""


class PageReader:
    def __init__(self, fetcher: Fetcher, recording: Recording | None, hooks: Hooks) -> None:
        self.fetcher, self._recording, self._hooks = fetcher, recording, hooks

    async def detail(self, mapped: MappedWrapper, url: str) -> CrawledPage:
        try:
            crawled, _, page = await self._read(mapped, Request.of(mapped.wrapper, url))
        except CannotFetchAny:
            raise
        except WrapsmithError as error:
            return CrawledPage(failure(without_credentials(url), str(error)))
        self._hooks.on_page(mapped.link or "", page, crawled.result)
        return crawled

    async def listing(self, queued: QueuedUrl, max_loads: int | None) -> CrawledPage:
        mapped, source = queued.paged_list.level.mapped, queued.source
        if queued.url is None:
            return CrawledPage(PageResult(queued.paged_list.inherited["_source"], "missing", "A record has no link."))
        spec, is_start = mapped.wrapper.spec, mapped.link is None and queued.number == 1
        request = Request.of(mapped.wrapper, queued.url, queued.form, max_loads=max_loads, is_start=is_start)
        past_the_end = PageResult(source, "missing", "It is past the end of the list.")
        try:
            crawled, fetched, page = await self._read(mapped, request)
        except CannotFetchAny:
            raise
        except WrapsmithError as error:
            if queued.step and (isinstance(error, _Empty | NotRecorded) or getattr(error, "status", None) in _GONE):
                return CrawledPage(past_the_end)
            pages_on = spec.records and (spec.next_page or spec.page_param)
            return CrawledPage(failure(source, f"{error} The rest of the list is missing." if pages_on else str(error)))
        url, rows = fetched.served_at or fetched.url, crawled.result.rows
        if _is_past_the_end(queued, url, rows):
            return CrawledPage(past_the_end, pending_record=crawled.pending_record, trace=Trace(url), is_surplus=True)
        listed = _sitemaps_in(page, spec)
        records = [{name: row[column] for name, column in mapped.columns.items()} for row in rows]
        digests = [_digest(record, ROW_DIGEST // 2) for record in records] if spec.records else []
        goes_on = _counted_up(queued, spec.page_param, rows) if spec.page_param else onward(spec, page)
        crawled.trace = Trace(
            url,
            _digest(listed or records, 12),
            crawled.base.address(goes_on) if isinstance(goes_on, str) else None,
            listed=listed,
            step=goes_on if isinstance(goes_on, tuple) else None,
            rows="".join(digests) if len(set(digests)) == len(digests) else "",
            is_cut=bool(request.load_more and request.load_more.limit == fetched.loads),
        )
        if listed:
            crawled.result = PageResult(source, "missing", "It is an index of sitemaps.")
        elif spec.next_page and not spec.page_param and not goes_on and rows and (xpath := next_page_xpath(page)):
            link = next_address(replace(spec, next_page=xpath, cursor_param=None), page)
            crawled.other_pager = (xpath, link) if link else None
        is_doubted = crawled.other_pager and not queued.paged_list.knows(crawled.other_pager[1])
        self._hooks.on_page(
            mapped.link or "", page, replace(crawled.result, status="suspect") if is_doubted else crawled.result
        )
        return crawled

    async def _read(self, mapped: MappedWrapper, request: Request) -> tuple[CrawledPage, Fetched, Page]:
        source, wrapper = without_credentials(request.url), mapped.wrapper
        fetched = await self.fetcher.fetch(request)
        if not fetched.content or fetched.content.isspace():
            raise _Empty(f"Cannot read {source}: it is empty.")
        first = fetched.page(source, wrapper.spec.kind)
        result, page = read_views(wrapper, fetched.document(source), first)
        encoding = fetched.link_encoding or (page.document.encoding if page.kind == "html" else None)
        pending_record = self._recording.hold(request, fetched, page.kind) if self._recording else None
        return (
            CrawledPage(_renamed(result, mapped.columns), LinkBase(page.base, encoding), pending_record),
            fetched,
            page,
        )


class _Empty(WrapsmithError):
    pass


def _renamed(result: PageResult, columns: dict[str, str]) -> PageResult:
    if all(name == column for name, column in columns.items()):
        return result
    rows = [
        {columns.get(name, name): value for name, value in row.items()}
        | {"_suspect": [columns[name] for name in row["_suspect"]]}
        for row in result.rows
    ]
    flagged = {columns[name]: each for name, each in result.flagged.items()}
    currencies = {columns.get(name, name): signs for name, signs in result.currencies.items()}
    return replace(result, rows=rows, flagged=flagged, currencies=currencies)


def _is_past_the_end(queued: QueuedUrl, url: str, rows: list[Row]) -> bool:
    """The page that a parameter asked for is empty, or the site sends us back to another of the list's pages."""
    asked = normal(queued.url or "")
    # A move to another path, such as the login page's, is no end of the list.
    if not queued.step or url.partition("?")[0] != asked.partition("?")[0]:
        return False
    return not rows or parameter(query_of(url), queued.step) != parameter(query_of(asked), queued.step)


def _counted_up(queued: QueuedUrl, name: str, rows: list[Row]) -> tuple[str, str] | None:
    number = queued.value_of(name) or ""
    has_values = any(value is not None for row in rows for key, value in row.items() if key[0] != "_")
    return (name, str(int(number) + 1).zfill(len(number))) if has_values and number.isdecimal() else None


def _digest(value: object, size: int) -> str:
    return blake2b(msgspec.json.encode(value), digest_size=size).hexdigest()


def _sitemaps_in(page: Page, spec: Spec) -> tuple[str, ...]:
    """Those that an index lists, unless the wrapper's records are these entries themselves."""
    places = compiled("/sitemapindex/sitemap/loc/text()")(page.document) if page.kind == "xml" else []
    if not places or not spec.records or locate(spec.records, Scope.of(page)):
        return ()
    return tuple(absolute(str(place), page.base) for place in places)
