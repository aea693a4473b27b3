"""Run each source's wrapper. A source that fails is a result too."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.digest.config import Source
from wrapsmith.sources.http import Fetched, Request, without_credentials
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.pages import open_page
from wrapsmith.sources.session import Session, connect
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.report import Record
from wrapsmith.wrapper.wrapper import Wrapper, load


@dataclass(frozen=True)
class Content:
    records: list[Record]
    """Those of a job may have `_change` and `_old`."""
    fields: dict[str, Field]
    is_list: bool
    base: str | None


@dataclass(frozen=True)
class Section:
    source: Source
    time: datetime
    """When the page was fetched, or the file was saved."""
    content: Content | None
    problem: tuple[str, str] | None
    """A word for what is wrong, and the reason."""


def gather(sources: Sequence[Source], folder: Path, options: FetchOptions) -> list[Section]:
    """Paths are relative to `folder`. All the URLs are fetched at once."""
    with connect((source.url for source in sources if source.url), options) as session:
        started = [_start(source, folder, session, options) for source in sources]
        return [finish() for finish in started]


def _start(source: Source, folder: Path, session: Session, options: FetchOptions) -> Callable[[], Section]:
    try:
        wrapper = options.applied_to(load(folder / source.wrapper))
    except WrapsmithError as error:
        failed = Section(source, datetime.now(), None, ("Failed", str(error)))
        return lambda: failed
    fetching = (
        session.fetch(Request(source.url, render=wrapper.spec.needs_browser, wait_for=wrapper.spec.wait_for))
        if source.url and not source.file
        else None
    )
    return lambda: _finish(source, wrapper, folder, fetching)


def _finish(source: Source, wrapper: Wrapper, folder: Path, fetching: Future[Fetched] | None) -> Section:
    try:
        if fetching:
            page, time = (
                fetching.result().page(without_credentials(source.url or ""), wrapper.spec.kind),
                datetime.now(),
            )
        else:
            path = folder / (source.file or "")
            page = open_page(str(path), base_url=source.url and without_credentials(source.url), kind=wrapper.spec.kind)
            time = datetime.fromtimestamp(path.stat().st_mtime)
        spec, report = wrapper.spec, wrapper.check(page)
        content = Content(report.records, spec.fields, spec.records is not None, page.base)
        return Section(source, time, content, ("Suspect", report.reason) if report.status == "suspect" else None)
    except WrapsmithError as error:
        return Section(source, datetime.now(), None, ("Failed", str(error)))
