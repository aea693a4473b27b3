"""A digest's sections from a job: each site as it is now, with what has changed marked. Nothing is written."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from functools import reduce
from pathlib import Path

from wrapsmith.run.digest.config import Source
from wrapsmith.run.digest.gathering import Content, Section
from wrapsmith.run.history.changes import latest_changes, old_values
from wrapsmith.run.history.comparison import Comparison
from wrapsmith.run.history.equality import digest
from wrapsmith.run.history.history import History, SiteSettings, reading
from wrapsmith.run.jobs.sites import SiteRun, side_by_side
from wrapsmith.sinks.columns import FETCHED, Row
from wrapsmith.sinks.format import format_for
from wrapsmith.sinks.schema import CHANGE, SITE, projected, union
from wrapsmith.sources.http import is_url
from wrapsmith.wrapper.model import Field


def gather_sites(runs: Sequence[SiteRun]) -> list[Section]:
    rows: defaultdict[SiteRun, list[Row]] = defaultdict(list)

    def crawl(run: SiteRun) -> None:
        for result in run.results():
            rows[run] += result.kept(strict=run.part.output.strict)

    side_by_side(runs, crawl)
    by_output: defaultdict[Path, list[SiteRun]] = defaultdict(list)
    for run in runs:
        if not run.error and (path := run.part.output.path) and run.part.output.is_compared and path.is_file():
            by_output[path].append(run)
    for path, own in by_output.items():
        with reading(path), closing(_opened(path, own)) as history:
            latest: defaultdict[str, list[Row]] = defaultdict(list)
            for change in latest_changes(history):
                latest[change["_site"]].append(change)
            for run in own:
                rows[run] = _marked(history, run, rows[run], latest[run.site.name])
    return [_section(run, rows[run]) for run in runs]


def _opened(path: Path, runs: Sequence[SiteRun]) -> History:
    parts = [run.part for run in runs]
    columns = reduce(union, (part.columns for part in parts)) | FETCHED | SITE | CHANGE
    sites = {part.site: SiteSettings(part.columns, part.output.key, part.output.ignore) for part in parts}
    return History(format_for(path, columns, parts[0].output.format), sites, may_write=False)


def _marked(history: History, run: SiteRun, rows: list[Row], latest: list[Row]) -> list[Row]:
    """A row is marked if it differs from the history, or else if the latest run marked it. Removed rows come last."""
    site, equality = run.site.name, history.equality(run.site.name)
    current = sum(1 for _ in history.index.current(site))
    if len(latest) == current and all(change["_change"] == "added" for change in latest):
        if not current:
            return rows
        latest = []  # the site's first run, after which every record would be marked
    recent = {digest(change, equality.fields): change for change in latest}
    fitted = list(history.format.fitted(projected(row | {"_site": site}, history.columns) for row in rows))
    comparison = Comparison(history, site)
    comparison.survey(fitted)
    marked = []
    for row, comparable in zip(rows, fitted, strict=True):
        change, number = comparison.outcome(comparable)
        if earlier := recent.pop(digest(comparable, equality.fields), None) if change == "unchanged" else None:
            marked.append(row | {"_change": earlier["_change"], "_old": earlier["_old"]})
        else:
            old = old_values(history, number, comparable) if number and change == "changed" else None
            marked.append(row if change == "unchanged" else row | {"_change": change, "_old": old})

    def identity(row: Row) -> bytes:
        return equality.key_of(row) or digest(row, equality.fields)

    found = set(map(identity, fitted))
    removed = [change for change in latest if change["_change"] == "removed"]
    if run.part.output.removals and rows and run.status in ("ok", "recovered") and run.crawler.is_whole():
        removed += comparison.removals()
    return marked + [row for row in removed if identity(row) not in found]


def _section(run: SiteRun, rows: list[Row]) -> Section:
    site = run.site
    starts = site.urls if run.error else (start.url for start in run.crawler.plan.starts)
    url = next((site.secrets.hidden_in_url(url) for url in starts if is_url(url)), None)
    source = Source(
        title=site.title, wrapper=str(site.wrapper), url=url, file=None if url else site.wrapper.name, limit=site.limit
    )
    problem = (run.status.capitalize(), run.reason) if run.status in ("failed", "suspect") else None
    if run.error or (run.status == "failed" and not rows):
        return Section(source, datetime.now(), None, problem)
    known = {
        column: each.wrapper.spec.fields[name]
        for each in run.mapped_wrappers.values()
        for name, column in each.columns.items()
    }
    fields = {name: known.get(name) or Field(xpath=".") for name in run.part.columns if not name.startswith("_")}
    is_list = run.crawler.plan.wrapper.spec.records is not None or len(rows) > 1
    return Section(source, datetime.now(), Content(rows, fields, is_list, url), problem)
