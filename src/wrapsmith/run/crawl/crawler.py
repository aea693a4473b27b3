"""Fetch ahead, and yield pages in an order that never depends on which answer came first."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.dom import compiled
from wrapsmith.page.links import absolute
from wrapsmith.paging import next_page_xpath
from wrapsmith.run.crawl.following import Follower, Links, joined
from wrapsmith.run.crawl.frontier import Frontier, Stop, Trace
from wrapsmith.run.crawl.hooks import Hooks
from wrapsmith.run.crawl.plan import Plan
from wrapsmith.run.results import PageResult, counted, failure, result_of, with_doubt
from wrapsmith.sources.browser import NoBrowser
from wrapsmith.sources.client import Submit
from wrapsmith.sources.http import Fetched, without_credentials
from wrapsmith.sources.recording import Recording
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.reading import locate
from wrapsmith.wrapper.scope import Scope

_AHEAD = 64  # pages, and again links, that are asked for before their turn


@dataclass
class _Read:
    """A page that has been read, and may be waiting for its records' own pages."""

    result: PageResult
    trace: Trace = field(default_factory=Trace)
    fetched: Fetched | None = None
    is_repeat: bool = False
    links: Links = field(default_factory=list)

    def awaited(self) -> Future[Fetched] | None:
        return next((linked.pending for *_, linked in reversed(self.links) if linked and linked.pending), None)


class Crawler:
    def __init__(
        self, plan: Plan, connect: Callable[[], AbstractContextManager[Submit]], recording: Recording | None = None
    ) -> None:
        self._plan, self._connect, self._recording = plan, connect, recording
        self._frontier = Frontier(plan.starts)
        self._begun = 0
        self.hooks = Hooks()
        self.plan, self.columns = plan, plan.columns
        self.job = plan.job | {"use of --warc": recording.name if recording else ""}
        """What must be the same for the crawl to be resumed."""

    def results(self, earlier: Iterator[PageResult]) -> Generator[PageResult, None, None]:
        """The pages that come after `earlier`, which an interrupted run of this plan gave."""
        trace = Trace()
        for result in earlier:
            trace = msgspec.convert(result.memo, Trace)
            self._frontier.advance(self._frontier.waiting.popleft(), trace)
            self._begun += 1
        with self._recording.open(trace.archived) if self._recording else nullcontext(), self._connect() as submit:
            yield from map(self._finish, self._in_order(submit))

    def is_whole(self) -> bool:
        """After the last result: whether no page was left out on purpose. Only then can a record count as removed."""
        return not self._frontier.waiting

    def remarks(self) -> list[str]:
        remarks = []
        if self._frontier.repeats:
            remarks.append(f"stopped at {counted(self._frontier.repeats, 'repeated page')}")
        if self._frontier.waiting and self._begun == self._plan.max_pages:
            remarks.append(f"stopped by --max-pages before {without_credentials(self._frontier.waiting[0].url)}")
        if self._plan.lacks_next_page:
            remarks.append("the wrapper has no `next_page` to follow")
        return remarks

    def _in_order(self, submit: Submit) -> Iterator[_Read]:
        spec, waiting = self._plan.wrapper.spec, self._frontier.waiting
        follower = Follower(self._plan.follows, submit, self.hooks)
        fetching: deque[tuple[Stop, Future[Fetched]]] = deque()
        read: deque[_Read] = deque()
        limit = self._plan.max_pages or float("inf")

        def ask() -> None:
            while waiting and len(fetching) < _AHEAD and self._begun < limit:
                stop = waiting.popleft()
                fetching.append((stop, submit(stop.url, spec.render, spec.wait_for)))
                self._begun += 1

        ask()
        while fetching or read:
            awaited = read[0].awaited() if read else None
            has_room = len(read) < 2 or sum(len(each.links) + 1 for each in read) < _AHEAD
            if read and not (awaited and fetching and has_room):
                yield read.popleft()
            elif fetching[0][1].done():
                page = self._read(*fetching.popleft())
                ask()  # the list's next page goes before the links on this one
                page.links = follower.start(page.result.rows, page.trace.url)
                read.append(page)
            else:
                wait(filter(None, [fetching[0][1], awaited]), return_when=FIRST_COMPLETED)

    def _read(self, stop: Stop, fetching: Future[Fetched]) -> _Read:
        source, wrapper = without_credentials(stop.url), self._plan.wrapper
        try:
            fetched = fetching.result()
            page = fetched.page(source, wrapper.spec.kind)
        except NoBrowser:
            raise
        except WrapsmithError as error:
            return _Read(failure(source, str(error)))
        report = wrapper.check(page)
        listed = _sitemaps_in(page, wrapper.spec)
        digest = blake2b(msgspec.json.encode(listed or report.records), digest_size=12).hexdigest()
        trace = Trace(fetched.url, digest, wrapper.next_page(page), listed=listed)
        if not self._frontier.advance(stop, trace):
            return _Read(PageResult(source, "missing", "It repeats an earlier page."), trace, fetched, is_repeat=True)
        if listed:
            return _Read(PageResult(source, "missing", "It is an index of sitemaps."), trace, fetched)
        result = result_of(report, source)
        if wrapper.spec.next_page and not trace.next and result.rows:
            result = self._as_last(page, result)
        self.hooks.on_page("", page, result)
        return _Read(result, trace, fetched)

    def _as_last(self, page: Page, result: PageResult) -> PageResult:
        """A changed pager looks just like the end of the list, and would lose every later page without a word."""
        wrapper, xpath = self._plan.wrapper, next_page_xpath(page)
        link = wrapper.revised(replace(wrapper.spec, next_page=xpath)).next_page(page)
        if not xpath or not link or self._frontier.knows(link):
            return result
        doubt = (
            f"The wrapper finds no next page, but the list seems to go on at {without_credentials(link)}. "
            f"If it does, run `repair` on this page, or set the wrapper's `next_page` to {xpath}"
        )
        return with_doubt(result, "suspect", doubt)

    def _finish(self, page: _Read) -> PageResult:
        if not self._recording:
            return replace(joined(page.result, page.links, lambda *_: None), memo=page.trace)
        if page.fetched:
            self._recording.add(
                page.result.source, page.fetched, self._plan.wrapper.spec.kind, is_repeat=page.is_repeat
            )
        result = joined(page.result, page.links, self._recording.add)
        return replace(result, memo=replace(page.trace, archived=self._recording.length))


def _sitemaps_in(page: Page, spec: Spec) -> tuple[str, ...]:
    """Those that an index lists, unless the wrapper's records are these entries themselves."""
    places = compiled("/sitemapindex/sitemap/loc/text()")(page.document) if page.kind == "xml" else []
    if not places or not spec.records or locate(spec.records, Scope.of(page)):
        return ()
    return tuple(absolute(str(place), page.base) for place in places)
