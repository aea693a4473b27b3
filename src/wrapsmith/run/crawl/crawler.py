"""Fetch ahead, and yield pages in an order that never depends on which answer came first."""

import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice, product
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from wrapsmith.errors import Notice
from wrapsmith.run.crawl.following import Followed, Follower, joined
from wrapsmith.run.crawl.frontier import STALE_PAGES, Frontier, QueuedUrl, Trace
from wrapsmith.run.crawl.hooks import Hooks
from wrapsmith.run.crawl.plan import Level, Plan
from wrapsmith.run.crawl.reading import CrawledPage, PageReader
from wrapsmith.run.crawl.retry import FailedRun
from wrapsmith.run.results import PageResult, with_doubt
from wrapsmith.sinks.columns import Row, row_type
from wrapsmith.sources.downloads import DownloadFolder
from wrapsmith.sources.hosts import Hosts
from wrapsmith.sources.http import without_credentials
from wrapsmith.sources.recording import Recording, Replay
from wrapsmith.sources.session import Fetcher, Session, session_of
from wrapsmith.sources.urls import parse_url
from wrapsmith.values.text import counted

T = TypeVar("T")

_AHEAD = 64  # pages, and again rows, that are asked for before their turn
_AHEAD_IN_DEPTH = 4  # lists; more would hold up the pages of the one whose turn it is


@dataclass
class _OrderedPage:
    """A page that has its place in the output, and may be waiting for its rows' links."""

    queued: QueuedUrl
    crawled: CrawledPage
    followed: Future[list[Followed]]
    is_repeat: bool
    unfollowed: list[int]
    """The places of the rows whose links are to be followed."""


class Crawler:
    def __init__(
        self,
        plan: Plan,
        hosts: Hosts,
        fetcher: Callable[[], Fetcher],
        *,
        folders: Mapping[str, DownloadFolder],
        recording: Recording | None,
        failed_run: FailedRun | None,
    ) -> None:
        self.plan, self.columns = plan, plan.columns
        self.identity = plan.identity | {"use of --warc": recording.name if recording else ""}
        """What must be the same for the crawl to be resumed."""
        self._hosts, self._fetcher, self._folders = hosts, fetcher, folders
        self._recording, self._failed_run = recording, failed_run
        self.hooks, self._frontier = Hooks(), Frontier(plan)
        self._row_type = row_type(plan.columns)
        self._has_failures = self._is_cut = False
        self._reported_aliases: set[str] = set()

    def results(self, earlier: Iterator[PageResult]) -> Generator[PageResult, None, None]:
        """The pages that come after `earlier`, which an interrupted run of this plan gave."""
        last = self._replay(earlier)
        archived, failed_run = last.archived if last else 0, self._failed_run
        if failed_run:
            failed_run.open(self.columns, is_resumed=last is not None)
            archived = max(archived, failed_run.archived)
        fetcher = self._fetcher()
        for folder in self._folders.values():
            folder.open(is_resumed=last is not None, keeps_all=isinstance(fetcher, Replay))
        with self._recording.open(archived) if self._recording else nullcontext(), session_of(fetcher) as session:
            yield from map(self._finish, self._in_order(session))
        for folder in self._folders.values():
            folder.close()
        if failed_run:
            failed_run.close(has_failures=self._has_failures)
        self._warn_of_repeats()

    def is_whole(self) -> bool:
        """After the last result: whether no page was left out on purpose. Only then can a record count as removed."""
        return not (self._frontier.waiting or self._is_cut or self._frontier.stale_lists)

    def remarks(self) -> list[str]:
        frontier, remarks = self._frontier, []
        if frontier.repeats:
            remarks.append(f"stopped at {counted(frontier.repeats, 'repeated page')}")
        if frontier.stale_lists:
            remarks.append(f"stopped where {STALE_PAGES} pages in a row brought nothing new")
        if frontier.waiting and frontier.head is None:
            remarks.append(f"stopped by --max-pages before {frontier.waiting[0].source}")
        elif self._is_cut:
            remarks.append("--max-pages stopped the loading of more")
        if self.plan.lacks_next_page:
            remarks.append("the wrapper has no `next_page` to follow")
        if self._has_failures and self._failed_run:
            remarks.append("to go on from what failed, add --retry-failed")
        return remarks

    def _replay(self, earlier: Iterator[PageResult]) -> Trace | None:
        trace = None
        for result in earlier:
            trace, queued = msgspec.convert(result.memo, Trace), self._frontier.waiting[0]
            self._advance(queued, trace)
            if inner := queued.paged_list.level.inner:
                self._frontier.descend(inner, self._parents(trace))
            self._note(result, trace)
        return trace

    def _in_order(self, session: Session) -> Iterator[_OrderedPage]:
        reader = PageReader(session.fetcher, self._recording, self.hooks)
        follower = Follower(reader, self._folders)
        crawled_pages: dict[QueuedUrl, Future[CrawledPage]] = {}
        pages: deque[_OrderedPage] = deque()

        def ask() -> None:
            for queued in self._to_prefetch():
                if queued not in crawled_pages:
                    crawled_pages[queued] = self._start(queued, session, reader)

        ask()
        while (head := self._frontier.head) or pages:
            has_room = len(pages) < 2 or sum(len(each.crawled.result.rows) + 1 for each in pages) < _AHEAD
            if pages and (pages[0].followed.done() or not head or not has_room):
                yield pages.popleft()
            elif head and crawled_pages[head].done():
                page, level = self._take(head, crawled_pages.pop(head).result()), head.paged_list.level
                ask()  # the list's next page goes before the links on this one
                if page.unfollowed and (level.added or level.inner):
                    page.followed = session.run(follower.complete(level, page.crawled, page.unfollowed))
                if level.inner:
                    self._descend(page)
                    ask()
                pages.append(page)
            elif head:
                awaited: list[Future[object]] = [crawled_pages[head], *(each.followed for each in islice(pages, 1))]  # type: ignore[list-item]
                wait(awaited, return_when=FIRST_COMPLETED)

    def _to_prefetch(self) -> Iterator[QueuedUrl]:
        """The pages to fetch now. None is asked for that `max_pages` would leave unread."""
        plan, frontier = self.plan, self._frontier
        left = plan.max_pages - frontier.begun if plan.max_pages else _AHEAD
        if plan.inputs and plan.max_pages:
            left = min(left, 1)
        for queued in islice(frontier.waiting, _AHEAD_IN_DEPTH if plan.inputs or plan.top.inner else _AHEAD):
            if queued.paged_list.level is plan.top and (left := left - 1) < 0:
                return
            yield queued

    def _start(self, queued: QueuedUrl, session: Session, reader: PageReader) -> Future[CrawledPage]:
        if self._failed_run and (crawled := self._failed_run.page_for(queued)):
            if crawled.trace.parents:
                crawled.result = replace(crawled.result, rows=[row for _, row in self._parents(crawled.trace)])
            for download, row in product(queued.paged_list.level.downloads, crawled.result.rows):
                paths = row[download.column]
                for path in filter(None, paths if isinstance(paths, list) else [paths]):
                    self._folders[download.folder].keep(path)
            return _done(crawled)
        limit = self.plan.max_pages if queued.paged_list.level is self.plan.top else None
        return session.run(reader.listing(queued, limit and limit - 1))

    def _take(self, queued: QueuedUrl, crawled: CrawledPage) -> _OrderedPage:
        """Settle what depends on the pages before this one, and give each row what it inherits."""
        paged_list, result = queued.paged_list, crawled.result
        is_repeat = not self._advance(queued, crawled.trace)
        if is_repeat:
            result = _repeat(queued)
        elif crawled.other_pager and not paged_list.knows(crawled.other_pager[1]):
            # A changed pager looks just like the end of the list, and would lose every later page without a word.
            xpath, link = crawled.other_pager
            doubt = (
                f"The wrapper finds no next page, but the list seems to go on at {without_credentials(link)}. "
                f"If it does, run `repair` on this page, or set the wrapper's `next_page` to {xpath}"
            )
            result = with_doubt(result, "suspect", doubt)
        crawled.result = result
        if crawled.only is not None:
            return _OrderedPage(queued, crawled, _done([]), is_repeat, [] if is_repeat else crawled.only)
        unfollowed = list(range(len(result.rows)))
        if paged_list.inherited or paged_list.level.added or paged_list.level.inner:
            blank, doubted = dict.fromkeys(self.columns), paged_list.inherited.get("_suspect", [])
            rows = [paged_list.inherited | row | {"_suspect": doubted + row["_suspect"]} for row in result.rows]
            unfollowed = [place for place, row in enumerate(rows) if not self._recalled(row, paged_list.level)]
            crawled.result = replace(result, rows=[blank | row for row in rows])
        return _OrderedPage(queued, crawled, _done([]), is_repeat, unfollowed)

    def _recalled(self, row: Row, level: Level) -> bool:
        """Complete an unchanged record's row from the history."""
        if earlier := self.hooks.recall(row):
            row |= {name: earlier[name] for name in level.added}
        return earlier is not None

    def _advance(self, queued: QueuedUrl, trace: Trace) -> bool:
        if queued.number == 1 and queued.paged_list.level is self.plan.top and queued.url and trace.url:
            self._hosts.admit_www_alias(parse_url(queued.url), parse_url(trace.url))  # again, if the crawl is resumed
            for alias in self._hosts.www_aliases.copy().keys() - self._reported_aliases:
                self._reported_aliases.add(alias)
                warnings.warn(Notice(self._hosts.about_www_alias(alias)), stacklevel=1)
        return self._frontier.advance(trace)

    def _descend(self, page: _OrderedPage) -> None:
        """The page's rows come out with the records of their inner lists, so they must be complete first."""
        crawled, inner = page.crawled, page.queued.paged_list.level.inner
        assert inner
        links = dict(enumerate(link for link, _ in crawled.trace.parents))
        links |= {each.place: each.inner_link for each in page.followed.result()}
        if crawled.only is not None and not crawled.trace.parents:
            return  # it is kept from an earlier run, in which its list was empty
        parents = [(links.get(place), row) for place, row in enumerate(crawled.result.rows)]
        crawled.trace, crawled.result = replace(crawled.trace, parents=parents), replace(crawled.result, rows=[])
        self._frontier.descend(inner, parents)

    def _parents(self, trace: Trace) -> list[tuple[str | None, Row]]:
        return [(link, msgspec.convert(row, self._row_type)) for link, row in trace.parents]

    def _finish(self, page: _OrderedPage) -> PageResult:
        crawled, followed, queued = page.crawled, page.followed.result(), page.queued
        is_bare = not crawled.result.rows and not crawled.trace.parents and crawled.only is None
        is_lost = crawled.result.status == "failed" or (is_bare and crawled.result.status == "suspect")
        result, gaps = joined(crawled, followed)
        if is_bare and queued.number == 1 and queued.paged_list.level.mapped.link and not crawled.trace.listed:
            result = replace(result, rows=[_row_without_children(queued, is_lost)])
        if self._recording:
            self._recording.add(crawled.pending_record, is_repeat=page.is_repeat or crawled.is_surplus)
            for linked in (each for row in followed for each in row.crawled_pages):
                self._recording.add(linked.pending_record)
        trace = replace(
            crawled.trace,
            key="" if is_lost or page.is_repeat else queued.key,
            gaps=gaps,
            is_lost=is_lost,
            archived=self._recording.length if self._recording else 0,
        )
        self._note(result, trace)
        return replace(result, memo=trace)

    def _note(self, result: PageResult, trace: Trace) -> None:
        self._has_failures |= trace.is_lost or result.status == "failed" or bool(trace.gaps and trace.gaps.has_failure)
        self._is_cut |= trace.is_cut

    def _warn_of_repeats(self) -> None:
        if count := self._frontier.repeated_rows:
            message = (
                f"{counted(count, 'row')} repeated from an earlier page, first at {self._frontier.first_repeat}. "
                "They are kept. If the list shifted while it was read, others may be missing."
            )
            self.hooks.on_repeats(message)


def _repeat(queued: QueuedUrl) -> PageResult:
    spec = queued.paged_list.level.mapped.wrapper.spec
    if queued.step and queued.number == 2 and not spec.page_param:
        doubt = (
            f"The site ignores {queued.step}, and gives the first page again. "
            "Set the wrapper's `cursor_param` to the parameter that takes the cursor."
        )
        return PageResult(queued.source, "suspect", doubt)
    if queued.step and queued.number == 2:
        message = (
            f"{queued.source} repeats the page before it. If the list is longer, it does not page by {queued.step}."
        )
        warnings.warn(Notice(message), stacklevel=1)
    return PageResult(queued.source, "missing", "It repeats an earlier page.")


def _row_without_children(queued: QueuedUrl, is_lost: bool) -> Row:
    """The row of a record whose inner list gave none."""
    row, level = queued.paged_list.inherited, queued.paged_list.level
    is_doubted = is_lost or level.mapped.link in row["_suspect"]
    return row | {"_suspect": row["_suspect"] + (level.all_columns if is_doubted else [])}


def _done(value: T) -> Future[T]:
    future: Future[T] = Future()
    future.set_result(value)
    return future
