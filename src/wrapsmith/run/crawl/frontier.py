"""The pages still to be fetched, first come first served, and what tells a loop."""

from collections import deque
from collections.abc import Iterable

from msgspec import Struct

from wrapsmith.sources.hosts import normal


class Stop(Struct, frozen=True):
    url: str
    start: int
    """Which start URL led here."""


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


class Frontier:
    def __init__(self, starts: Iterable[str]) -> None:
        self.waiting: deque[Stop] = deque()
        self.repeats = 0
        self._queued: set[str] = set()
        self._reached: set[str] = set()
        self._digests: set[tuple[int, str]] = set()
        for number, url in enumerate(starts):
            self._add(Stop(url, number))

    def advance(self, stop: Stop, trace: Trace) -> bool:
        """Take in the page that was found at `stop`. It is false for one that was seen before."""
        if trace.url is None:
            return True
        # Two lists may well hold the same records, so only the pages of one list are compared.
        if trace.url in self._reached or (stop.start, trace.digest) in self._digests:
            self.repeats += 1
            return False
        self._reached.add(trace.url)
        self._digests.add((stop.start, trace.digest))
        for url in filter(None, (trace.next, *trace.listed)):
            self._add(Stop(url, stop.start))
        return True

    def knows(self, url: str) -> bool:
        url = normal(url)
        return url in self._queued or url in self._reached

    def _add(self, stop: Stop) -> None:
        if not self.knows(stop.url):
            self._queued.add(normal(stop.url))
            self.waiting.append(stop)
