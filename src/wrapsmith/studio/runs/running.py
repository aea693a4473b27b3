"""One run on the whole site, in the background."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from threading import Event, Thread
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.results import Summary, troubles
from wrapsmith.sinks.columns import Columns, Row
from wrapsmith.sinks.format import format_for
from wrapsmith.studio.runs.plans import Plan
from wrapsmith.wrapper.report import Record

MAX_ROWS = 200_000  # since they are held in memory
_NAMED = 10  # pages that need a look


class _Stopped(Exception):
    pass


class Run:
    def __init__(self, plan: Plan, expected: dict[str, Record], warnings: Sequence[str]) -> None:
        """`expected` has a record of each open page, by the page's name. A run that meets none of it has missed it."""
        self._plan, self._source, self._expected = plan, plan.source(), dict(expected)
        self._rows: list[Row] = []
        self._summary, self._pages = Summary(), 0
        self._warnings, self._doubted = list(warnings), list[str]()
        self._stopping, self._is_done = Event(), False
        self.thread = Thread(target=self._work, daemon=True)
        self.thread.start()

    def stop(self) -> None:
        """The rows so far stay. Requests that are under way end in the background."""
        if self.is_running:
            self._stopping.set()
            self._warnings.append("It was stopped, so the rows are not the whole site's.")

    @property
    def is_running(self) -> bool:
        return not self._is_done and not self._stopping.is_set()

    def _on_page(self) -> None:
        if self._stopping.is_set():
            raise _Stopped
        self._pages += 1

    def _work(self) -> None:
        try:
            with closing(self._source.results(self._on_page)) as results:
                for result in results:
                    if self._stopping.is_set():
                        return
                    self._summary.add(result, strict=False)
                    self._rows += result.rows
                    self._doubted += [result.message] * (result.status in ("failed", "suspect", "recovered"))
                    self._expected = {
                        name: record
                        for name, record in self._expected.items()
                        if name != result.source and not any(record.items() <= row.items() for row in result.rows)
                    }
                    if len(self._rows) >= MAX_ROWS:
                        raise WrapsmithError(f"The studio holds {MAX_ROWS:,} rows. For the rest, use the command.")
            self._warnings += self._source.remarks()
            self._warnings += [f"It never came to {name}, which is open here." for name in self._expected]
            self._warnings += ["It found no record."] * (not self._rows)
        except _Stopped:
            pass
        except WrapsmithError as error:
            self._warnings.append(str(error))
        except Exception as error:
            self._warnings.append(f"It stopped on {error!r}.")
        finally:
            self._is_done = True

    def progress(self) -> dict[str, Any]:
        is_running = self.is_running
        counts = [f"{each}." for each in troubles(self._summary.pages)]
        return {
            "isRunning": is_running,
            "pages": self._pages,
            "rows": len(self._rows),
            "warnings": [*self._warnings, *counts, *self._doubted[:_NAMED]],
            "command": self._plan.command,
            "notes": self._plan.notes,
        }

    def export(self, format: str) -> tuple[bytes, list[str]]:
        return exported(list(self._rows), self._source.columns, format)


def exported(rows: Iterable[Row], columns: Columns, name: str) -> tuple[bytes, list[str]]:
    """The file that `extract` would write, and what it would say of the format's limits."""
    with tempfile.TemporaryDirectory() as folder:
        format = format_for(Path(folder, f"rows.{name}"), columns, name)
        format.save(format.fitted(rows))
        return format.path.read_bytes(), format.remarks()
