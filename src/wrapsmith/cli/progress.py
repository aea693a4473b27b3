"""While a run goes on: a bar on a terminal, and a line for each page that needs a look."""

import sys
import threading
from collections import Counter
from typing import Any, Self

from wrapsmith.cli.terminal import printable, say
from wrapsmith.run.results import PageResult
from wrapsmith.values.currencies import merged_signs, mixtures
from wrapsmith.values.text import counted

_NAMED = 20  # of suspect pages, and of recovered ones; every failed page is named
_QUIET_SECONDS = 0.3  # a run that is over by then needs no bar, and need not import one


class Progress:
    def __init__(self, total: int | None, *, bar: bool = True, doubts: bool = True) -> None:
        self._total, self._doubts = total, doubts
        self._pages: Counter[str] = Counter()
        self._currencies: dict[str, list[str]] = {}
        self._bar: Any = None
        # By the clock, so that a run that waits for its first page shows a bar too.
        self._timer = threading.Timer(_QUIET_SECONDS, self._start_bar) if bar and sys.stderr.isatty() else None
        self._terminal = threading.Lock()

    def __enter__(self) -> Self:
        if self._timer:
            self._timer.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
        if self._bar:
            self._bar.stop()
        for status in ("suspect", "recovered") if self._doubts else ():
            if self._pages[status] > _NAMED:
                say(f"... and {counted(self._pages[status] - _NAMED, f'more {status} page')}. See `wrapsmith check`.")
        for mixture in mixtures(self._currencies):
            say(f"Warning: {mixture}")

    def add(self, result: PageResult) -> None:
        self._currencies = merged_signs([self._currencies, result.currencies])
        with self._terminal:
            self._pages[result.status] += 1
            if self._bar:
                self._bar.advance(self._task)
        if result.status == "failed":
            self._say(f"Failed: {result.reason}")
        elif self._doubts and result.status in ("suspect", "recovered") and self._pages[result.status] <= _NAMED:
            self._say(f"{result.status.capitalize()}: {result.source}: {result.reason}")

    def _say(self, message: str) -> None:
        with self._terminal:
            if self._bar:
                self._bar.console.out(printable(message), highlight=False)
            else:
                say(message)

    def _start_bar(self) -> None:
        from rich import progress
        from rich.console import Console

        clock = progress.TimeRemainingColumn() if self._total else progress.TimeElapsedColumn()
        columns = progress.BarColumn(), progress.MofNCompleteColumn(), "pages", clock
        with self._terminal:
            self._bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._task = self._bar.add_task("", total=self._total, completed=self._pages.total())
            self._bar.start()
