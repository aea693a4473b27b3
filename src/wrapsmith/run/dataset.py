"""An output file, and the parts whose rows go into it: one for `extract` or `crawl`, one for each site of a job.

Results go to a journal first, and the file is written from the journals in one step at the end.
That alone gives every format its resuming, its history, and its promise that an earlier output stays whole.
"""

import os
import sqlite3
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from itertools import chain
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.run import previous
from wrapsmith.run.history.comparison import Comparison
from wrapsmith.run.history.history import History, SiteSettings, reading
from wrapsmith.run.history.recall import recaller
from wrapsmith.run.journal import Journal, SaveMarker
from wrapsmith.run.output import Part, Watcher
from wrapsmith.run.results import Summary
from wrapsmith.run.spool import Spool
from wrapsmith.sinks.columns import FETCHED, Columns, Row, typed_rows
from wrapsmith.sinks.format import OtherColumns, OutputFormat, format_for
from wrapsmith.sinks.schema import CHANGE, SITE, projected, union
from wrapsmith.sources.kinds import kind_of
from wrapsmith.values.text import counted


def checked_format(path: Path, columns: Columns, name: str | None) -> OutputFormat:
    """Raises unless rows can be written to `path`."""
    if path.is_dir():
        raise WrapsmithError(f"Cannot write {path}: it is a folder.")
    if kind_of(path.name) or path.suffix == ".toml":
        raise WrapsmithError(f"{path} is named like a page, an archive or a wrapper. Give -o another name.")
    format = format_for(path, columns, name)
    if path.exists() and not os.access(path, os.W_OK):
        raise WrapsmithError(f"Cannot write {path}: it is read-only.")
    if sys.platform == "win32" and path.exists():
        try:
            path.open("rb+").close()
        except PermissionError as error:
            raise WrapsmithError(
                f"Cannot write {path}: another program, such as Excel, has it open. Close it."
            ) from error
    format.check_file()
    return format


class Collector:
    """Takes one part's results into its journal."""

    def __init__(self, part: Part, path: Path, *, resume: bool) -> None:
        self.part, is_history = part, part.output.is_history
        identity = {**part.identity, "use of --append": str(is_history)}
        columns = part.columns | FETCHED if is_history else part.columns
        self.journal = Journal(path, columns, identity, resume=resume, site=part.site)
        self.summary = Summary(resumed=self.journal.pages)
        self.is_whole = bool(self.journal.save_marker and self.journal.save_marker.is_whole)

    def collect(self, watch: Watcher) -> None:
        output = self.part.output
        for result in self.journal.results():
            watch(result)
            self.summary.add(result, strict=output.strict)
        if self.journal.save_marker:
            return
        with closing(self.part.produce(self.journal.results())) as results:
            for result in results:
                now = datetime.now(UTC).replace(microsecond=0)
                for row in result.rows if output.is_history else ():
                    row["_fetched"] = now
                self.journal.add(result)
                self.summary.add(result, strict=output.strict)
                watch(result)
        self.is_whole = self.part.origin.is_whole()

    def remove_journal(self) -> None:
        """Once the output is in place, a journal that cannot be removed is no failure of the run."""
        try:
            self.journal.remove()
        except OSError as error:
            self.summary.notes.append(f"Cannot remove {self.journal.path}: {error.strerror}. Remove it yourself.")

    def rows(self) -> Iterator[Row]:
        rows = (row for page in self.journal.results() for row in page.kept(strict=self.part.output.strict))
        return (row | {"_site": self.part.site} for row in rows) if self.part.site else rows

    @property
    def shows_removals(self) -> bool:
        """Whether a record that this run did not find is really gone."""
        summary = self.summary
        is_believed = bool(summary.rows) or (self.part.origin.can_tell_empty and bool(summary.pages))
        return self.part.output.removals and self.is_whole and not summary.is_troubled and is_believed


class Dataset:
    def __init__(self, parts: Sequence[Part]) -> None:
        """The parts agree on the file, and on whether it is a history."""
        output = parts[0].output
        assert output.path
        self.path, self._parts, self._is_history = output.path, parts, output.is_history
        columns = reduce(union, (part.columns for part in parts))
        columns = columns | FETCHED if self._is_history else columns
        columns = columns | SITE if parts[0].site else columns
        is_marked = any(part.output.removals or (part.site and part.output.is_compared) for part in parts)
        self.format = checked_format(self.path, columns | CHANGE if is_marked else columns, output.format)
        self.format.origin = parts[0].origin.name
        if self._is_history and not self.format.can_append:
            raise WrapsmithError(
                f"Cannot append to {self.path}: a workbook is only ever written whole. Use CSV or SQLite."
            )
        self.history: History | None = None
        self.notes: list[str] = []
        self.has_losses = self.was_saved_before = False

    def open(self, stack: ExitStack, *, may_adopt: bool = True) -> None:
        """Read the history, if it is one. The caller holds the output's lock.

        With `may_adopt`, the one site takes over earlier rows that name no site.
        """
        if not self._is_history:
            return
        sites = {
            part.site: SiteSettings(part.columns, part.output.key, part.output.ignore, part.output.is_compared)
            for part in self._parts
        }
        with reading(self.path, to_append=True):
            self.history = stack.enter_context(closing(History(self.format, sites, may_write=True)))
            self.format = self.history.format
            if self.history.store.default_site and not may_adopt:
                raise WrapsmithError(
                    f"The rows in {self.path} do not name their site. "
                    "Run the site that they came from alone, once, with --site, and they become its history."
                )
            if any(site.is_compared for site in sites.values()):
                self.history.index.update()
        for part in self._parts:
            if part.origin.take_recall:
                part.origin.take_recall(recaller(self.history, part.site))
        if self.history.store.default_site:
            self.notes.append(
                f"The earlier rows in {self.path} are now those of the site {self.history.store.default_site}."
            )

    def save(self, collectors: Sequence[Collector], *, absent: Collection[str] = ()) -> None:
        """Write the rows. The `absent` sites keep their earlier rows. The caller then removes the journals."""
        had_rows = previous.has_rows(self.format)
        empty = [each for each in collectors if had_rows and not each.summary.rows and not each.shows_removals]
        for each in empty:
            found = "No row is left" if each.summary.withheld else "No record was found"
            kept = "its earlier rows are kept" if each.part.site else f"{self.path} is kept as it was"
            each.summary.notes.append(f"{found}, so {kept}.")
            each.summary.needs_a_look = True
        with closing(Spool()) as spool:
            try:
                if self.history:
                    self._append(self.history, collectors, spool)
                elif len(empty) < len(collectors):
                    self._replace(collectors, {*absent, *(each.part.site for each in empty)}, spool)
            except sqlite3.Error as error:
                raise OSError(str(error)) from error
        self.notes += self.format.remarks()
        self.has_losses = bool(self.format.losses)

    def _append(self, history: History, collectors: Sequence[Collector], spool: Spool) -> None:
        def is_added(marker: SaveMarker | None) -> bool:
            size = history.store.last if marker and marker.is_last_id else marker and history.store.count()
            return marker is not None and marker.earlier_rows != size

        waiting = [each for each in collectors if not is_added(each.journal.save_marker)]
        if len(waiting) < len(collectors):
            self.was_saved_before = True
            self.notes.append(f"The run had already added its rows to {self.path}.")
        if collectors and not waiting:
            return
        for each in waiting:
            each.journal.mark_saving(SaveMarker(history.store.last, is_last_id=True, is_whole=each.is_whole))
            try:
                spool.extend(projected(row, history.columns) for row in self._additions(history, each))
            except ValueError:
                with reading(self.path, to_append=True):
                    raise
        history.append(spool)

    def _additions(self, history: History, collector: Collector) -> Iterator[Row]:
        def rows(format: OutputFormat) -> Iterable[Row]:
            return format.fitted(projected(row, history.columns) for row in collector.rows())

        if not collector.part.output.is_compared:
            yield from rows(self.format)
            return
        comparison, summary = Comparison(history, collector.part.site), collector.summary
        comparison.survey(rows(self.format.with_columns(history.columns)))  # so that a loss is counted once
        yield from comparison.additions(rows(self.format))
        if collector.shows_removals:
            yield from comparison.removals()
        elif collector.part.output.removals and summary.rows and comparison.count_missing():
            missing = counted(comparison.count_missing(), "record")
            summary.notes.append(f"The run was not complete, so {missing} that it did not find may still be there.")
        summary.history = comparison.counts
        summary.notes += comparison.notes()

    def _replace(self, collectors: Sequence[Collector], absent: Collection[str], spool: Spool) -> None:
        for each in collectors:
            each.journal.mark_saving(SaveMarker(0))
        if absent and previous.has_rows(self.format):
            self._carry_over(absent, spool)
        format = self.format

        def rows() -> Iterable[Row]:
            format.notes.clear()  # each reading counts them again
            format.losses.clear()
            found = chain(*(each.rows() for each in collectors), spool)
            return format.fitted(projected(row, format.columns) for row in found) if is_job else format.fitted(found)

        is_job = "_site" in format.columns
        is_partial = bool(absent) or any(each.summary.is_troubled for each in collectors)
        self.notes += previous.replace(format, _Rereadable(rows), is_partial=is_partial)

    def _carry_over(self, sites: Collection[str], spool: Spool) -> None:
        """A file that cannot be read back is kept beside the new one instead."""
        try:
            stored = self.format.stored_columns()
            if not self.format.can_append or "_site" not in stored or "_fetched" in stored:
                return
            wider = self.format.with_columns(union(self.format.columns, stored))
            rows = (projected(row, wider.columns) for row in self.format.with_columns(stored).read())
            with closing(Spool()) as read:
                read.extend(typed_rows((row for row in rows if row["_site"] in sites), wider.columns))
                spool.extend(read)
        except (ValueError, OtherColumns):
            return
        if len(spool):
            wider.origin, self.format = self.format.origin, wider


@dataclass(frozen=True)
class _Rereadable:
    """Rows that can be read more than once."""

    rows: Callable[[], Iterable[Row]]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows())
