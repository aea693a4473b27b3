"""The pages still to be fetched, in order, and the detection of loops."""

from collections import deque
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

import msgspec
from msgspec import Struct

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.queries import parameter, query_of, url_with_parameter, with_parameter
from wrapsmith.run.crawl.plan import Level, Plan
from wrapsmith.sinks.columns import Row
from wrapsmith.sources.http import without_credentials
from wrapsmith.sources.urls import normal

STALE_PAGES = 2
"""A list ends after this many pages in a row that bring no new record."""
ROW_DIGEST = 16  # characters

Address = tuple[str, str | None]
"""A URL, and the form that is posted to it."""


class Trace(Struct, frozen=True, omit_defaults=True):
    """What a page did to the frontier. The journal keeps it, so that a resumed crawl takes the same course."""

    url: str | None = None
    """After redirects. A page that failed has none."""
    digest: str = ""
    """Of its records."""
    next: str | None = None
    archived: int = 0
    """The length of the WARC file with this page in it."""
    listed: tuple[str, ...] = ()
    """The sitemaps that it lists, if it is an index of them."""
    step: tuple[str, str] | None = None
    """In place of `next`: a parameter, and the value of it that asks for the next page."""
    rows: str = ""
    """A digest of each record, end to end. There is none if they are too plain to be told apart."""
    parents: list[tuple[str | None, dict[str, Any]]] = []
    """The rows that lead to inner lists, each after its link."""
    is_cut: bool = False
    """Whether it stopped loading more because the user set a limit."""
    is_lost: bool = False
    """Whether it failed, or gave no record and a doubt, as a page that says "Back soon" does."""
    key: str = ""
    """The page's `QueuedUrl.key`, if its result is good enough to be kept when failures are tried again."""
    gaps: "Gaps | None" = None


class Gaps(Struct, frozen=True, omit_defaults=True):
    """What it takes to follow some of a page's links again without fetching the page."""

    places: list[int]
    status: Any
    reason: str
    """These two are the page's own, before its links."""
    base: str | None
    encoding: str | None
    has_failure: bool


@dataclass(eq=False)
class PagedList:
    """The pages of one list."""

    level: Level
    inherited: Row
    """What each of its rows starts with: the inputs, and the records that led here."""
    queued: set[Address] = field(default_factory=set)
    reached: set[Address] = field(default_factory=set)
    digests: set[str] = field(default_factory=set)
    records: set[str] = field(default_factory=set)
    stale: int = 0

    def knows(self, url: str, form: str | None = None) -> bool:
        address = normal(url), form
        return address in self.queued or address in self.reached


@dataclass(frozen=True, eq=False)
class QueuedUrl:
    url: str | None
    """A record with no link to its inner list has none, and waits here so that its row keeps its place."""
    form: str | None = field(repr=False)
    paged_list: PagedList
    number: int = 1
    """Its place in the list."""
    step: str | None = None
    """The parameter that was set to ask for it, if it was not linked to."""

    @property
    def source(self) -> str:
        return without_credentials(self.url or "")

    @property
    def key(self) -> str:
        identity = msgspec.json.encode([self.source, self.form, self.paged_list.inherited], order="sorted")
        return blake2b(identity, digest_size=12).hexdigest()

    def value_of(self, name: str) -> str | None:
        in_form = parameter(self.form or "", name)
        return parameter(query_of(self.url or ""), name) if in_form is None else in_form

    def asking(self, name: str, value: str) -> Address:
        assert self.url
        if self.form and parameter(self.form, name) is not None:
            return self.url, with_parameter(self.form, name, value)
        return url_with_parameter(self.url, name, value), self.form


class Frontier:
    """Start URLs take turns, page by page. A row of inputs, or an inner list, is read to its end before the next."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.waiting: deque[QueuedUrl] = deque()
        self.begun = self.repeats = self.repeated_rows = self.stale_lists = 0
        self.first_repeat = ""
        """The first page that had a row of an earlier one."""
        queued: set[Address] = set()
        reached: set[Address] = set()
        for start in plan.starts:
            inherited = {plan.inputs[name]: value for name, value in start.values.items()}
            # Start URLs that lead into one another are one list, but two rows of inputs may well ask the same.
            paged_list = PagedList(plan.top, inherited) if inherited else PagedList(plan.top, {}, queued, reached)
            first = self._first(start.url, start.form, paged_list)
            if name := plan.wrapper.spec.page_param:
                self._check_number(first, name)
            self.waiting.extend(self._unknown([first]))

    @property
    def head(self) -> QueuedUrl | None:
        """The page whose turn it is, unless the crawl is over."""
        if not self.waiting or (
            self.waiting[0].paged_list.level is self._plan.top and self.begun == self._plan.max_pages
        ):
            return None
        return self.waiting[0]

    def advance(self, trace: Trace) -> bool:
        """Take in the page that was found at the head. It is false for one that was seen before."""
        page = self.waiting.popleft()
        paged_list, is_top = page.paged_list, page.paged_list.level is self._plan.top
        self.begun += is_top
        if trace.url is None:
            return True
        # Two lists may well hold the same records, so only the pages of one list are compared.
        if (trace.url, page.form) in paged_list.reached or trace.digest in paged_list.digests:
            self.repeats += page.step is None
            return False
        paged_list.reached.add((trace.url, page.form))
        paged_list.digests.add(trace.digest)
        addresses: list[Address] = [(url, None) for url in (trace.next, *trace.listed) if url]
        if trace.step:
            addresses = [page.asking(*trace.step)]
        if self._is_stale(page, trace) and addresses:
            self.stale_lists += 1
            return True
        step = trace.step and trace.step[0]
        following = self._unknown([QueuedUrl(*each, paged_list, page.number + 1, step) for each in addresses])
        if is_top and not self._plan.inputs:
            self.waiting.extend(following)
        else:
            self.waiting.extendleft(reversed(following))
        return True

    def descend(self, level: Level, parents: list[tuple[str | None, Row]]) -> None:
        """Put the lists that these rows lead to before all else."""
        pages = [self._first(link, None, PagedList(level, row)) for link, row in parents]
        self.waiting.extendleft(reversed(self._unknown(pages)))

    def _is_stale(self, page: QueuedUrl, trace: Trace) -> bool:
        paged_list = page.paged_list
        records = {trace.rows[place : place + ROW_DIGEST] for place in range(0, len(trace.rows), ROW_DIGEST)}
        if repeated := len(records & paged_list.records):
            self.repeated_rows += repeated
            self.first_repeat = self.first_repeat or page.source
        paged_list.records |= records
        paged_list.stale = paged_list.stale + 1 if records and repeated == len(records) else 0
        return paged_list.stale >= STALE_PAGES

    @staticmethod
    def _first(url: str | None, form: str | None, paged_list: PagedList) -> QueuedUrl:
        page, name = QueuedUrl(url, form, paged_list), paged_list.level.mapped.wrapper.spec.page_param
        return QueuedUrl(*page.asking(name, "1"), paged_list) if url and name and not page.value_of(name) else page

    @staticmethod
    def _check_number(page: QueuedUrl, name: str) -> None:
        if not (page.value_of(name) or "").isdecimal():
            raise WrapsmithError(f"--page-param counts {name} up, and in {page.source} it is not a whole number.")

    @staticmethod
    def _unknown(pages: list[QueuedUrl]) -> list[QueuedUrl]:
        new = []
        for page in pages:
            if not page.url or not page.paged_list.knows(page.url, page.form):
                page.paged_list.queued.add((normal(page.url or ""), page.form))
                new.append(page)
        return new
