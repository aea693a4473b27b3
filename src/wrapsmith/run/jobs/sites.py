"""Make each site's crawl, and run the crawls side by side. Whatever goes wrong with one is that site's result."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from urllib.parse import urlsplit

from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.crawl.api import origin_of, prepare
from wrapsmith.run.crawl.plan import Level, MappedWrapper
from wrapsmith.run.crawl.retry import FailedRun
from wrapsmith.run.health import SEVERITY
from wrapsmith.run.jobs.file import Site
from wrapsmith.run.output import Part
from wrapsmith.run.results import PageResult, Summary
from wrapsmith.wrapper.wrapper import load

HOSTS_AT_ONCE = 32


class _Cancelled(BaseException):
    """Ends a site's thread after Ctrl-C, and is no failure of the site."""


class SiteRun:
    def __init__(self, site: Site, job: Path, *, is_dry: bool = False, retry_failed: bool = False) -> None:
        """A dry run writes nothing."""
        self.site, self.summary, self.error = site, Summary(), ""
        self.cancelled = Event()
        self._worst: PageResult | None = None
        with self.catching():
            if site.secrets.problem:
                raise WrapsmithError(site.secrets.problem)
            options, output = site.options, site.output
            if is_dry:
                options = structs.replace(options, warc=None, download={}, follow_changed=False)
            if not site.urls and not options.inputs:
                raise WrapsmithError("It has no `urls`.")
            failed_run = None
            if output.path and not is_dry:
                adds_rows = output.append and not output.is_compared
                failed_run = FailedRun(output.path, is_wanted=retry_failed, adds_rows=adds_rows, site=site.name)
            crawler = prepare(load(site.wrapper), site.urls, options, resumable=not is_dry, failed_run=failed_run)
            self.crawler = crawler
            if site.inherits_ignore:  # a default need not fit every site
                ignore = (name for name in output.ignore if name in crawler.columns and name not in output.key)
                output = replace(output, ignore=tuple(ignore) if output.is_compared else ())
            output.check_fields(crawler.columns)
            origin = origin_of(crawler, job, options, output)
            self.part = Part(self._results, crawler.columns, output, crawler.identity, origin, site.name)

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except WrapsmithError as error:
            self.error = self.site.secrets.hidden(str(error))
        except Exception as error:
            self.error = self.site.secrets.hidden(f"It stopped on {getattr(error, 'strerror', None) or repr(error)}.")

    def _results(self, earlier: Iterator[PageResult]) -> Generator[PageResult, None, None]:
        secrets = self.site.secrets
        with closing(self.crawler.results(earlier)) as results:
            for result in results:
                if self.cancelled.is_set():
                    raise _Cancelled
                result.source, result.reason = secrets.hidden_in_url(result.source), secrets.hidden(result.reason)
                for row in result.rows:
                    row["_source"] = secrets.hidden_in_url(row["_source"])
                yield result

    def results(self) -> Iterator[PageResult]:
        """Crawl from the start, with no journal."""
        for result in self._results(iter(())):
            self.summary.add(result, strict=self.part.output.strict)
            self.note(result)
            yield result

    def note(self, result: PageResult) -> None:
        if SEVERITY.get(result.status, 0) > (SEVERITY[self._worst.status] if self._worst else 0):
            self._worst = result

    @property
    def mapped_wrappers(self) -> dict[str, MappedWrapper]:
        """The wrappers, by the column whose links each is for. That of the start URLs is under ""."""
        mapped_wrappers = []
        level: Level | None = self.crawler.plan.top
        while level:
            mapped_wrappers += [level.mapped, *level.details]
            level = level.inner
        return {mapped.link or "": mapped for mapped in mapped_wrappers}

    @property
    def reason(self) -> str:
        """Why the site needs a look, if it does."""
        note = self.summary.notes[0] if self.summary.needs_a_look else ""
        return self.error or (self._worst.message if self._worst else note)

    @property
    def status(self) -> str:
        pages = self.summary.pages
        if self.error or pages["failed"]:
            return "failed"
        if self.summary.exit_code:
            return "suspect"
        return "recovered" if pages["recovered"] else "ok"


def side_by_side(runs: Sequence[SiteRun], work: Callable[[SiteRun], None]) -> None:
    """Do `work` for each site that is ready. Sites that share a host take turns, so that it is asked no faster."""
    waiting: SimpleQueue[list[SiteRun]] = SimpleQueue()
    for group in _by_host([run for run in runs if not run.error]):
        waiting.put(group)

    def serve() -> None:
        with suppress(Empty, _Cancelled):
            while True:
                for number, run in enumerate(waiting.get_nowait()):
                    time.sleep(run.site.options.delay if number else 0)
                    if run.cancelled.is_set():
                        return
                    with run.catching():
                        work(run)

    # Not a thread pool, which on Ctrl-C would wait for every slow answer. A journal may be left at any moment.
    threads = [Thread(target=serve, daemon=True) for _ in range(min(HOSTS_AT_ONCE, waiting.qsize()))]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    except BaseException:
        for run in runs:
            run.cancelled.set()
        raise


def _by_host(runs: Sequence[SiteRun]) -> list[list[SiteRun]]:
    groups: list[tuple[set[str], list[SiteRun]]] = []
    for run in runs:
        hosts = {
            _host(each) for each in (*(start.url for start in run.crawler.plan.starts), *run.site.options.allow_host)
        }
        sharing = [group for group in groups if group[0] & hosts]
        groups = [group for group in groups if not group[0] & hosts]
        members = [member for _, each in sharing for member in each]
        groups.append((hosts.union(*(names for names, _ in sharing)), [*members, run]))
    return [members for _, members in groups]


def _host(address: str) -> str:
    with suppress(ValueError):
        address = urlsplit(address.strip()).netloc or address
    return address.rpartition("@")[2].lower().strip(" /").removeprefix("www.").removesuffix(":80").removesuffix(":443")
