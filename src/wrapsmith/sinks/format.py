"""What every output format can do."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from wrapsmith.errors import WrapsmithError
from wrapsmith.extras import require
from wrapsmith.files import replacing
from wrapsmith.sinks.columns import Columns, Row

# For each format: its module and class, its extensions, and the library and extra that it needs.
_FORMATS = {
    "jsonl": ("text.JsonLines", (".jsonl", ".ndjson"), None),
    "json": ("text.Json", (".json",), None),
    "csv": ("text.Csv", (".csv",), None),
    "sqlite": ("sqlite.Sqlite", (".sqlite", ".sqlite3", ".db"), None),
    "parquet": ("parquet.Parquet", (".parquet",), "pyarrow"),
    "xlsx": ("xlsx.Xlsx", (".xlsx",), "xlsxwriter"),
}
FORMATS = tuple(_FORMATS)


class OutputFormat:
    """Writes and reads one file of rows with these columns."""

    can_append = True

    def __init__(self, path: Path, columns: Columns) -> None:
        self.path, self.columns = path, columns
        self.origin = ""
        """Names the wrapper that the rows come from, for a format that has a place for it."""
        self.notes: Counter[str] = Counter()
        """Where a limit of the format changed how something is stored, and how often."""
        self.losses: Counter[str] = Counter()
        """Where a limit of the format lost part of a value, and how often."""

    def fitted(self, rows: Iterable[Row]) -> Iterable[Row]:
        """`rows` as the format will give them back."""
        return rows

    def save(self, rows: Iterable[Row], *, append: bool = False) -> None:
        """Write fitted rows, all or nothing."""
        with replacing(self.path) as draft:
            self.write(draft, rows, append=append and self.exists())

    def check_file(self) -> None:
        """Raise if the file that is there cannot be written to."""

    def copy(self, draft: Path) -> None:
        shutil.copyfile(self.path, draft)

    def exists(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0

    def write(self, draft: Path, rows: Iterable[Row], *, append: bool) -> None:
        raise NotImplementedError

    def read(self) -> Iterator[dict[str, Any]]:
        """The rows of the file as it stands, loosely typed. Raises `OtherColumns` unless they are these columns."""
        raise NotImplementedError

    def stored_columns(self) -> Columns:
        """The columns of the file as it stands. Where it does not say a type, that of `self.columns` is taken."""
        raise NotImplementedError

    def has_rows(self) -> bool:
        """Whether the file holds any row, of whatever columns."""
        raise NotImplementedError

    def remarks(self) -> list[str]:
        """The notes and losses, as sentences."""
        counts = (self.notes + self.losses).items()
        return [f"{note} ({count:,} {'time' if count == 1 else 'times'})." for note, count in counts]

    def with_columns(self, columns: Columns) -> Self:
        """The same file, with other columns."""
        return type(self)(self.path, columns)

    def expect(self, names: Iterable[str]) -> None:
        if set(names := list(names)) != self.columns.keys():
            raise OtherColumns(self.path, names, self.columns)


class OtherColumns(WrapsmithError):
    def __init__(self, path: Path, found: Iterable[str], wanted: Iterable[str]) -> None:
        found, wanted = list(found), list(wanted)
        lacks = ", ".join(name for name in wanted if name not in found)
        has = ", ".join(repr(name) for name in found if name not in wanted)[:300]
        differences = " and ".join(filter(None, [lacks and f"lacks {lacks}", has and f"has {has}"]))
        hint = "It was written without --append. " if lacks == "_fetched" else ""
        super().__init__(f"Cannot append to {path}: its columns differ. It {differences}. {hint}Start a new file.")


def format_for(path: Path, columns: Columns, name: str | None = None) -> OutputFormat:
    """The format called `name`, or else that of the extension. Raises now if it cannot hold these columns."""
    name = name or format_name(path)
    location, _, library = _FORMATS[name]
    if library:
        require(library, extra=name, purpose=f"Writing {name}")
    module, kind = location.split(".")
    format: OutputFormat = getattr(import_module(f"wrapsmith.sinks.{module}"), kind)(path, columns)
    return format


def format_name(path: Path) -> str:
    for name, (_, extensions, _) in _FORMATS.items():
        if path.suffix.lower() in extensions:
            return name
    known = ", ".join(extensions[0] for _, extensions, _ in _FORMATS.values())
    raise WrapsmithError(f"The name {path} does not say which format to write. End it in {known}, or give --format.")
