"""The formats that are text, and so can also go to a pipe: JSON Lines, JSON and CSV."""

import codecs
import csv
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import IO, Any

import msgspec

from wrapsmith.sinks.columns import Column, Columns, Row
from wrapsmith.sinks.format import OutputFormat
from wrapsmith.sinks.schema import OWN, observed
from wrapsmith.sinks.spreading import spread, tables_in
from wrapsmith.values.formulas import guarded, unguarded
from wrapsmith.values.nesting import nested

_NO_ROWS = "it holds something other than rows"
to_json = msgspec.json.Encoder(decimal_format="number").encode
_from_json = msgspec.json.Decoder(float_hook=Decimal).decode


class TextFormat(OutputFormat):
    def emit(self, stream: IO[bytes], rows: Iterable[Row]) -> None:
        """Write a whole document."""
        raise NotImplementedError

    def extend(self, stream: IO[bytes], rows: Iterable[Row]) -> None:
        """Add to the document in `stream`, which is at its end."""
        raise NotImplementedError

    def write(self, draft: Path, rows: Iterable[Row], *, append: bool) -> None:
        if append:
            shutil.copyfile(self.path, draft)
        with draft.open("rb+" if append else "wb") as stream:
            stream.seek(0, os.SEEK_END)
            (self.extend if append else self.emit)(stream, rows)

    def stored_columns(self) -> Columns:
        known = self.columns | OWN
        columns = {name: known.get(name, Column()) for name in self._names()}
        found: dict[str, Column | None] = {name: None for name in columns if name not in known or known[name].columns}
        for row in self.with_columns(columns).read() if found else ():
            found = {name: observed(row[name], so_far, known.get(name)) for name, so_far in found.items()}
        return columns | {name: column for name, column in found.items() if column}

    def _names(self) -> Iterable[str]:
        """Those of the first row."""
        first = next(self._items_read(), self.columns)
        if not isinstance(first, dict):
            raise ValueError(_NO_ROWS)
        return first

    def _items_read(self) -> Iterator[Any]:
        raise NotImplementedError

    def _head(self) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(1 << 20).removeprefix(codecs.BOM_UTF8)

    def read(self) -> Iterator[dict[str, Any]]:
        for row in self._items_read():
            if not isinstance(row, dict):
                raise ValueError(_NO_ROWS)
            self.expect(row)
            yield row


class JsonLines(TextFormat):
    def emit(self, stream: IO[bytes], rows: Iterable[Row]) -> None:
        for row in rows:
            stream.write(to_json(row) + b"\n")

    def extend(self, stream: IO[bytes], rows: Iterable[Row]) -> None:
        _end_line(stream, b"\n")
        self.emit(stream, rows)

    def _items_read(self) -> Iterator[Any]:
        with self.path.open(encoding="utf-8-sig") as lines:
            yield from (_from_json(line) for line in lines if line.strip())

    def has_rows(self) -> bool:
        return bool(self._head().strip())


class Json(TextFormat):
    def emit(self, stream: IO[bytes], rows: Iterable[Row]) -> None:
        stream.write(b"[")
        self._items(stream, rows, b"\n")

    def extend(self, stream: IO[bytes], rows: Iterable[Row]) -> None:
        start = stream.seek(max(0, stream.tell() - 65536))
        kept = stream.read().rstrip().removesuffix(b"]").rstrip()
        stream.seek(start + len(kept))
        stream.truncate()
        self._items(stream, rows, b"\n" if kept.endswith(b"[") else b",\n")

    def _items(self, stream: IO[bytes], rows: Iterable[Row], separator: bytes) -> None:
        for row in rows:
            stream.write(separator + to_json(row))
            separator = b",\n"
        stream.write(b"\n]\n")

    def _items_read(self) -> Iterator[Any]:
        items = msgspec.json.decode(self.path.read_text("utf-8-sig"), type=list[msgspec.Raw])
        return map(_from_json, items)

    def has_rows(self) -> bool:
        return b"".join(self._head().split()) not in (b"", b"[]")


class Csv(TextFormat):
    def emit(self, stream: IO[bytes], rows: Iterable[Row]) -> None:
        with spread(self.columns, rows, self.notes) as (columns, flat):
            self._write(stream, [{name: name for name in columns}], list(columns))
            self._write(stream, flat, list(columns))

    def extend(self, stream: IO[bytes], rows: Iterable[Row]) -> None:
        names = next(self._lines())
        with spread(self.columns, rows, self.notes, names) as (columns, flat):
            if columns.keys() - names:  # new labels
                self._widen(stream, names, names := list(columns))
            _end_line(stream, b"\r\n")
            self._write(stream, flat, names)

    def _widen(self, stream: IO[bytes], names: list[str], wider: list[str]) -> None:
        """Write the earlier rows again, each cell as it stands, with blanks in the new columns."""
        stream.truncate(stream.seek(0))
        self._write(stream, [{name: name for name in wider}], wider)
        rows = (dict(zip(names, cells, strict=True)) for cells in islice(self._cells(), 1, None))
        csv.DictWriter(codecs.getwriter("utf-8")(stream), wider).writerows(rows)

    def _write(self, stream: IO[bytes], rows: Iterable[Row], names: list[str]) -> None:
        csv.writer(codecs.getwriter("utf-8")(stream)).writerows([_cell(row[name]) for name in names] for row in rows)

    def _names(self) -> Iterable[str]:
        names = next(self._lines(), [])
        if len(names) == 1:
            raise ValueError("its first line is not the header, with commas between the names")
        tables = tables_in(self.columns)
        return nested(dict.fromkeys(names), tables) | dict.fromkeys(tables)

    def read(self) -> Iterator[dict[str, Any]]:
        lines = self._lines()
        names = next(lines, [])
        tables = tables_in(self.columns)
        labels = [name for name in names if name not in self.columns]
        self.expect(self._names())
        lists = [name for name in names if name in tables or (name in self.columns and self.columns[name].is_list)]
        for number, cells in enumerate(lines, 2):
            if len(cells) != len(names):
                raise ValueError(f"row {number} has {len(cells)} cells, and the header {len(names)}")
            row: dict[str, Any] = {name: cell or None for name, cell in zip(names, cells, strict=True)}
            row |= {name: _from_json(row[name]) for name in lists if row[name]}
            pairs = nested({name: row.pop(name, None) for name in (*tables, *labels)}, tables)
            yield row | pairs

    def _lines(self) -> Iterator[list[str]]:
        return ([unguarded(cell) for cell in cells] for cells in self._cells())

    def _cells(self) -> Iterator[list[str]]:
        csv.field_size_limit(2**31 - 1)
        with self.path.open(encoding="utf-8-sig", newline="") as stream:
            try:
                yield from (cells for cells in csv.reader(stream) if any(map(str.strip, cells)))
            except UnicodeDecodeError as error:
                raise ValueError("it is not saved as UTF-8") from error
            except csv.Error as error:
                raise ValueError(error) from error

    def has_rows(self) -> bool:
        return len(list(islice(filter(bytes.strip, io.BytesIO(self._head())), 2))) > 1


def _cell(value: object) -> object:
    if isinstance(value, str):
        return guarded(value)
    if isinstance(value, list | dict):
        return to_json(value).decode()
    if isinstance(value, Decimal):
        return f"{value:f}"
    return iso(value) if isinstance(value, date) else value


def iso(moment: date) -> str:
    """Spelled as in the JSON formats."""
    return to_json(moment)[1:-1].decode()


def _end_line(stream: IO[bytes], ending: bytes) -> None:
    """An editor may have saved the file without its last line break."""
    stream.seek(-1, os.SEEK_END)
    if stream.read(1) != b"\n":
        stream.write(ending)
