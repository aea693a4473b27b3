"""Run a wrapper over many sources, as a stream of results in the sources' order."""

import os
import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from wrapsmith.errors import Notice, SuspectWarning, WrapsmithError
from wrapsmith.extras import require
from wrapsmith.run.journal import fingerprints
from wrapsmith.run.results import PageResult
from wrapsmith.run.task import PageTask
from wrapsmith.sinks.columns import Row
from wrapsmith.sources.collection import PageCollection
from wrapsmith.sources.document import Document
from wrapsmith.sources.http import Request
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.pages import fetched
from wrapsmith.values.currencies import merged_signs, mixtures
from wrapsmith.wrapper.wrapper import Wrapper

TIMEOUT = 30.0
MAX_JOBS = 512
_LARGE_JOB = 20 << 20  # bytes: about where workers win back the time that they take to start


@dataclass(frozen=True)
class ExtractionSettings:
    jobs: int | None = None
    scheduler: str | None = None
    timeout: float | None = None
    base_url: str | None = None
    options: FetchOptions = field(default_factory=FetchOptions)


class Extraction:
    """Making one refuses whatever can be refused before the work starts."""

    def __init__(self, wrapper: Wrapper, sources: Sequence[str], settings: ExtractionSettings) -> None:
        if settings.scheduler is not None:
            if settings.jobs is not None:
                raise WrapsmithError("Give jobs or a scheduler, not both: a cluster has its own number of workers.")
            require("distributed", extra="cluster", purpose="Running on a cluster")
        if settings.jobs is not None and not 1 <= settings.jobs <= MAX_JOBS:
            raise WrapsmithError(f"jobs must be from 1 to {MAX_JOBS}, not {settings.jobs}.")
        self.wrapper, self._settings = wrapper, settings
        self._applied = settings.options.applied_to(wrapper)
        self.pages = PageCollection(sources, max_bytes=settings.options.max_bytes, reads=wrapper.spec.kind)

    @property
    def fingerprints(self) -> dict[str, str]:
        """What decides the rows, and so must be the same for a run to be resumed."""
        base_url, options = self._settings.base_url, self._settings.options
        # A journal of the first release knows neither of the last two.
        later = [options.form, options.load_more] if options.form or options.load_more else []
        parts = {"wrapper": self.wrapper.spec, "options": (base_url, options.render, options.wait_for, *later)}
        return fingerprints(parts) | {"sources": self.pages.fingerprint}

    def results(self, earlier: Iterable[PageResult] = ()) -> Generator[PageResult, None, None]:
        """A result for each page after the `earlier` ones."""
        settings, jobs = self._settings, self._jobs()
        task = PageTask(self._applied, settings.base_url, settings.options.max_bytes)
        with closing(self._documents(sum(1 for _ in earlier))) as documents:
            if not jobs and settings.scheduler is None:
                yield from map(task.run, documents)
                return
            from wrapsmith.run.parallel import in_processes, on_cluster

            timeout = settings.timeout or TIMEOUT
            if settings.scheduler is None:
                yield from in_processes(task, documents, jobs=jobs, timeout=timeout)
            else:
                yield from on_cluster(task, documents, scheduler=settings.scheduler, timeout=timeout)

    def _jobs(self) -> int:
        if self._settings.jobs:
            return self._settings.jobs
        if self.pages.weight < _LARGE_JOB:
            return 1 if self._settings.timeout else 0
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

    def _documents(self, skip: int) -> Generator[Document, None, None]:
        with closing(self.pages.documents()) as documents:
            rest = islice(documents, skip, None)
            yield from self._fetching(rest) if self.pages.urls else rest

    def _fetching(self, documents: Iterable[Document]) -> Iterator[Document]:
        """URLs are fetched here and one at a time, so that more workers are never more load on a site."""
        from wrapsmith.sources.session import connect

        wrapper, options = self._applied, self._settings.options
        if wrapper.spec.needs_browser:
            require("playwright", extra="render", purpose="Rendering")
        with connect(self.pages.urls, options) as session:
            for document in documents:
                if document.url and document.is_remote:
                    yield fetched(document.url, session.fetch(Request.of(wrapper, document.url, options.form)))
                else:
                    yield document


def extract_many(
    wrapper: Wrapper,
    sources: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    base_url: str | None = None,
) -> Generator[Row, None, None]:
    """Yield the rows of every page in `sources`, in their order, each with `_source` and `_suspect`.

    Sources and options are those of `wrapsmith extract`. A wrong source raises at once. A page that is suspect, or
    cannot be read, gives a `SuspectWarning`, and the run goes on.
    """
    if not isinstance(wrapper, Wrapper):
        raise WrapsmithError(f"extract_many takes a Wrapper, from `load` or `learn`, not {type(wrapper).__name__}.")
    given = list(sources) if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    if any(not isinstance(each, str | os.PathLike) or str(each).lstrip().startswith("<") for each in given):
        raise WrapsmithError("A source is a path, a glob or a URL. For a page that you hold, use `wrapper.extract`.")
    settings = ExtractionSettings(jobs=jobs, scheduler=scheduler, base_url=base_url)
    return _rows(Extraction(wrapper, [os.fspath(each) for each in given], settings))


def _rows(extraction: Extraction) -> Generator[Row, None, None]:
    with closing(extraction.results()) as results:
        yield from rows_with_warnings(results)


def rows_with_warnings(results: Iterable[PageResult]) -> Iterator[Row]:
    currencies: dict[str, list[str]] = {}
    for result in results:
        currencies = merged_signs([currencies, result.currencies])
        if result.status in ("failed", "suspect"):
            warnings.warn(SuspectWarning(result.message), stacklevel=3)
        yield from result.rows
    for mixture in mixtures(currencies):
        warnings.warn(Notice(mixture), stacklevel=3)
