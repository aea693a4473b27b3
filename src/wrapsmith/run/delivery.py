"""Take a stream of page results to an output. `extract` and `crawl` share all of it.

Results bound for a file go to a journal first, and the file is written from the journal in one step at the end.
That alone gives every format its resuming, its history, and its promise that an earlier output stays whole.
"""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeAlias

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.history import History
from wrapsmith.run.journal import Journal
from wrapsmith.run.results import PageResult, Stopped, Summary, counted
from wrapsmith.sinks.columns import FETCHED, Columns, Row, typed_rows
from wrapsmith.sinks.format import Format, format_for
from wrapsmith.sources.kinds import kind_of

Producer: TypeAlias = Callable[[Iterator[PageResult]], Generator[PageResult, None, None]]
"""Given the results that a resumed run already has, in their order, it yields the rest."""

Watcher: TypeAlias = Callable[[PageResult], None]


@dataclass(frozen=True)
class Output:
    path: Path | None = None
    format: str | None = None
    resume: bool = False
    append: bool = False
    key: tuple[str, ...] = ()
    strict: bool = False


def to_stream(produce: Producer, write: Callable[[Iterator[Row]], None], *, strict: bool, watch: Watcher) -> Summary:
    """Hand the rows to `write` as they come."""
    summary = Summary()

    def rows(results: Iterable[PageResult]) -> Iterator[Row]:
        for result in results:
            watch(result)
            _count(summary, result, strict)
            yield from _kept(result, strict)

    with closing(produce(iter(()))) as results:
        write(rows(results))
    return summary


def to_file(produce: Producer, columns: Columns, output: Output, job: Mapping[str, str], *, watch: Watcher) -> Summary:
    """`job` names what must be the same for a run to be resumed, such as "wrapper", each with a fingerprint."""
    assert output.path
    columns = columns | FETCHED if output.append else columns
    if output.path.is_dir():
        raise WrapsmithError(f"Cannot write {output.path}: it is a folder.")
    if kind_of(output.path.name) or output.path.suffix == ".toml":
        raise WrapsmithError(f"{output.path} is named like a page, an archive or a wrapper. Give -o another name.")
    if unknown := [name for name in output.key if name not in columns or name in ("_suspect", "_fetched")]:
        fields = ", ".join(name for name in columns if not name.startswith("_"))
        raise WrapsmithError(f"The key {unknown[0]!r} is not a field. Use any of {fields}, or _source.")
    format = format_for(output.path, columns, output.format)
    if output.append and not format.can_append:
        raise WrapsmithError(
            f"Cannot append to {output.path}: a workbook is only ever written whole. Use CSV or SQLite."
        )
    if output.path.exists() and not os.access(output.path, os.W_OK):
        raise WrapsmithError(f"Cannot write {output.path}: it is read-only.")
    try:
        job = {**job, "use of --append": str(output.append)}
        journal = Journal(output.path, columns, job, resume=output.resume)
    except OSError as error:
        raise WrapsmithError(f"Cannot write {output.path}: {_cause(error)}.") from error
    with closing(journal):
        try:
            return _Delivery(format, journal, output).run(produce, watch)
        except (WrapsmithError, OSError) as error:
            cause = str(error) if isinstance(error, WrapsmithError) else f"Cannot write {output.path}: {_cause(error)}."
            if not journal.pages:
                journal.remove()
                if isinstance(error, WrapsmithError):
                    raise
            raise Stopped(f"{cause} {output.path} is untouched. To go on, add --resume.") from error


class _Delivery:
    def __init__(self, format: Format, journal: Journal, output: Output) -> None:
        self.format, self.journal, self.output = format, journal, output
        self.summary = Summary(resumed=journal.pages)
        self.history = History(format.columns, output.key) if output.key else None

    def run(self, produce: Producer, watch: Watcher) -> Summary:
        earlier_rows = self._read_history() if self.output.append and self.format.exists() else 0
        for result in self.journal.results():
            watch(result)
            _count(self.summary, result, self.output.strict)
        if self.journal.closed_at is None:
            with closing(produce(self.journal.results())) as results:
                for result in results:
                    self._record(result)
                    watch(result)
        if not self.summary.rows and self._has_earlier_rows():
            found = "No row is left" if self.summary.withheld else "No record was found"
            self.summary.notes.append(f"{found}, so {self.output.path} is kept as it was.")
            self.summary.needs_a_look = True
        elif self.journal.closed_at not in (None, earlier_rows):
            self.summary.notes.append(f"The run had already added its rows to {self.output.path}.")
        else:
            self.journal.mark_closing(earlier_rows)
            self._save()
        self.journal.remove()
        return self.summary

    def _read_history(self) -> int:
        count = 0
        try:
            for row in typed_rows(self.format.read(), self.format.columns):
                count += 1
                if self.history:
                    self.history.remember(row)
        except (ValueError, OSError) as error:
            place = f", after its first {counted(count, 'row')}" if count else ""
            raise WrapsmithError(
                f"Cannot append to {self.output.path}: it does not read as this wrapper's output{place} "
                f"({_cause(error)}). Mend it, or start a new file."
            ) from error
        return count

    def _record(self, result: PageResult) -> None:
        if self.output.append:
            now = datetime.now(UTC).replace(microsecond=0)
            for row in result.rows:
                row["_fetched"] = now
        self.journal.add(result)
        _count(self.summary, result, self.output.strict)

    def _has_earlier_rows(self) -> bool:
        try:
            return self.format.exists() and self.format.has_rows()
        except ValueError:  # whatever it is, it is more than nothing
            return True

    def _rows(self) -> Iterable[Row]:
        return self.format.fitted(row for page in self.journal.results() for row in _kept(page, self.output.strict))

    def _save(self) -> None:
        format, history, summary = self.format, self.history, self.summary
        if history:
            history.survey(self._rows())
            format.notes.clear()  # the second reading counts them again
            format.losses.clear()
        format.save(history.additions(self._rows()) if history else self._rows(), append=self.output.append)
        if history:
            summary.history = history.counts
            summary.notes += history.notes()
        summary.notes += [
            f"{note} ({counted(count, 'time')})." for note, count in (format.notes + format.losses).items()
        ]
        summary.needs_a_look = bool(format.losses)


def _kept(result: PageResult, strict: bool) -> list[Row]:
    return [row for row in result.rows if not row["_suspect"]] if strict else result.rows


def _count(summary: Summary, result: PageResult, strict: bool) -> None:
    kept = len(_kept(result, strict))
    summary.pages[result.status] += 1
    summary.rows += kept
    if kept < len(result.rows):
        summary.withheld += len(result.rows) - kept
        summary.doubts.update(name for row in result.rows for name in row["_suspect"])


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).rstrip(".")
