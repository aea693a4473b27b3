"""Give a field of pairs a column for each label, for the formats that are flat: `facts.Brand`."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from wrapsmith.sinks.columns import Column, Columns, Row

MAX_LABELS = 1000
_IN_MEMORY = 8 << 20


def tables_in(columns: Columns) -> list[str]:
    return [name for name, column in columns.items() if column.type is dict]


@contextmanager
def spread(
    columns: Columns, rows: Iterable[Row], notes: Counter[str], earlier: Sequence[str] = ()
) -> Iterator[tuple[Columns, Iterable[Row]]]:
    """The flat columns, and the rows in them. `earlier` names the columns that a file already has.

    The labels are known only after the last row, so the rows wait on disk.
    """
    tables = {name: _Labels(name, columns, earlier) for name in tables_in(columns)}
    if not tables:
        yield columns, rows
        return
    with tempfile.SpooledTemporaryFile(_IN_MEMORY) as spool:
        count = 0
        for row in rows:
            flat = dict(row)
            for name, labels in tables.items():
                flat |= labels.cells(row[name] or {}, notes)
            pickle.dump(flat, spool)
            count += 1
        wide: Columns = {}
        for name, column in columns.items():
            wide |= tables[name].columns() if name in tables else {name: column}
        spool.seek(0)
        blank = dict.fromkeys(wide)
        yield wide, (blank | pickle.load(spool) for _ in range(count))


class _Labels:
    """Labels that differ only in case share a column, since a database would take them for one."""

    def __init__(self, field: str, columns: Columns, earlier: Sequence[str]) -> None:
        self._field, self._taken = field, {name.casefold() for name in columns}
        own = (name for name in earlier if name.startswith(f"{field}.") and name not in columns)
        self._names = {name.casefold(): name for name in own}
        self._has_rest = field in earlier

    def cells(self, pairs: dict[str, str | None], notes: Counter[str]) -> Row:
        cells: Row = {}
        rest = {}
        for label, value in pairs.items():
            key = (name := f"{self._field}.{label}").casefold()
            if key not in self._taken and len(self._names) < MAX_LABELS:
                self._names.setdefault(key, name)
            if key in self._names and self._names[key] not in cells:
                cells[self._names[key]] = value
            else:
                rest[label] = value
        if rest:
            self._has_rest = True
            limit = f"past the first {MAX_LABELS:,}, or named like another column,"
            notes[f"{self._field}: a label {limit} is kept as JSON in the column {self._field}"] += 1
        return cells | {self._field: rest or None}

    def columns(self) -> Columns:
        rest = {self._field: Column(dict)} if self._has_rest or not self._names else {}
        return dict.fromkeys(self._names.values(), Column()) | rest
