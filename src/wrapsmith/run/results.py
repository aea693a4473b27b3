"""What a run knows about each page, and its totals."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.sinks.columns import Row, rows_of
from wrapsmith.values.text import counted
from wrapsmith.wrapper.report import FieldReport, Report


class Stopped(WrapsmithError):
    """A run could not go on. An earlier output is untouched."""

    exit_code = 3


class PageResult(Struct, omit_defaults=True):
    source: str
    status: Literal["ok", "recovered", "suspect", "missing", "failed"]
    reason: str = ""
    """For a page that failed, this names the page too."""
    rows: list[Row] = []
    flagged: dict[str, FieldReport] = {}
    """The fields that are recovered or suspect."""
    base: str | None = None
    """The address against which the page's links were resolved."""
    memo: Any = None
    """JSON that the producer of the results wants back when the run is resumed."""
    currencies: dict[str, list[str]] = {}
    """For each price, the signs that it was written with."""

    @property
    def message(self) -> str:
        """The reason, with the page's name."""
        return self.reason if self.status == "failed" else f"{self.source}: {self.reason}"

    def kept(self, *, strict: bool) -> list[Row]:
        return [row for row in self.rows if not row["_suspect"]] if strict else self.rows


def result_of(report: Report, source: str) -> PageResult:
    flagged = {name: each for name, each in report.fields.items() if each.status in ("recovered", "suspect")}
    return PageResult(
        source, report.status, report.reason, rows_of(report, source), flagged, currencies=report.currencies
    )


def with_doubt(result: PageResult, status: Literal["recovered", "suspect"], reason: str) -> PageResult:
    """`result` with one more reason to look at it, and the worse of the two statuses."""
    own = f"{result.reason} " if result.status in ("suspect", "recovered") else ""
    return replace(result, status="suspect" if result.status == "suspect" else status, reason=(own + reason).strip())


def failure(source: str, reason: str) -> PageResult:
    return PageResult(source, "failed", reason)


@dataclass
class Summary:
    pages: Counter[str] = field(default_factory=Counter)
    """By status."""
    rows: int = 0
    """Found, and not held back by `strict`."""
    resumed: int = 0
    withheld: int = 0
    doubts: Counter[str] = field(default_factory=Counter)
    """For each field, the rows that were held back because of it."""
    history: dict[str, int] = field(default_factory=dict)
    """With a key: how many rows were new, changed and unchanged, and perhaps removed."""
    notes: list[str] = field(default_factory=list)
    needs_a_look: bool = False

    def add(self, result: PageResult, *, strict: bool) -> None:
        kept = len(result.kept(strict=strict))
        self.pages[result.status] += 1
        self.rows += kept
        if kept < len(result.rows):
            self.withheld += len(result.rows) - kept
            self.doubts.update(name for row in result.rows for name in row["_suspect"])

    @property
    def is_troubled(self) -> bool:
        return bool(self.pages["failed"] or self.pages["suspect"] or self.withheld)

    @property
    def exit_code(self) -> int:
        return int(self.needs_a_look or self.is_troubled)


def troubles(pages: Counter[str]) -> list[str]:
    """Such as "2 pages suspect", for a summary."""
    return [f"{counted(pages[each], 'page')} {each}" for each in ("failed", "suspect", "recovered") if pages[each]]
