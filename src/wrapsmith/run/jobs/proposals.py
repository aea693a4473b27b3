"""Write a repaired wrapper beside a broken one, for a person to read and adopt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.run.history.changes import last_sound_rows, open_history
from wrapsmith.run.history.equality import plain
from wrapsmith.run.history.history import reading
from wrapsmith.run.jobs.sites import SiteRun
from wrapsmith.run.results import PageResult
from wrapsmith.sinks.columns import Row
from wrapsmith.wrapper.wrapper import Wrapper, load

_PAGES = 3  # for each wrapper
_ROWS = 20_000


@dataclass(frozen=True)
class Proposal:
    wrapper: Path
    path: Path
    page: str
    """One of the pages that it was made from."""
    records: int
    """How many it finds on those pages."""
    confirmed: int
    """How many of them are just like one of the last good rows."""
    status: str
    """Its worst on those pages."""


class Proposer:
    """Keeps a few of the pages on which a site's wrappers had trouble."""

    def __init__(self, run: SiteRun) -> None:
        self._run = run
        self._pages: defaultdict[str, list[Page]] = defaultdict(list)
        self._first: Page | None = None
        run.crawler.hooks.on_page = self._add

    def _add(self, field: str, page: Page, result: PageResult) -> None:
        self._first = self._first or page
        if result.status in ("recovered", "suspect") and len(self._pages[field]) < _PAGES:
            self._pages[field].append(page)

    def proposals(self, shared: set[Path]) -> Iterator[Proposal]:
        """`shared` are the wrappers that several sites use."""
        site, troubled = self._run.site, dict(self._pages)
        if self._first and not self._run.summary.rows and self._run.summary.needs_a_look:
            troubled.setdefault("", [self._first])
        known = self._last_good_rows() if troubled else []
        for field, pages in troubled.items():
            from wrapsmith import learner  # a healthy job never loads it

            path = Path(site.options.follow[field]) if field else site.wrapper
            names = {name for page in pages for name in (page.name, page.url) if name}
            columns = self._run.mapped_wrappers[field].columns
            good_rows = [{name: row.get(column) for name, column in columns.items()} for row in known]
            places = ((row["_source"], row.get(field)) for row in known)
            rows = [row for row, place in zip(good_rows, places, strict=True) if names.intersection(place)] or good_rows
            broken = load(path)
            if (mended := learner.repair(broken, pages, previous=rows).wrapper) == broken:
                continue
            own = "." + re.sub(r"[^\w-]", "_", site.name) if path.resolve() in shared else ""
            mended.save(proposed := path.with_name(f"{path.stem}{own}.proposed.toml"))
            reports = [mended.check(page) for page in pages]
            records = [record for report in reports for record in report.records]
            good = {tuple(_values(row, broken)) for row in good_rows}
            confirmed = sum(tuple(_values(record, broken)) in good for record in records)
            status = min((each.status for each in reports), key=["suspect", "missing", "recovered", "ok"].index)
            yield Proposal(path, proposed, site.secrets.hidden_in_url(pages[0].name), len(records), confirmed, status)

    def _last_good_rows(self) -> list[Row]:
        output = self._run.part.output
        if not output.path or not output.is_compared:
            return []
        with (
            suppress(WrapsmithError),
            reading(output.path),
            closing(open_history(output.path, output.format)) as opened,
        ):
            return list(islice(last_sound_rows(opened, self._run.site.name), _ROWS))
        return []


def _values(row: Row, wrapper: Wrapper) -> Iterator[tuple[str, str]]:
    return ((name, repr(plain(row[name]))) for name in wrapper.spec.fields if row.get(name) is not None)
