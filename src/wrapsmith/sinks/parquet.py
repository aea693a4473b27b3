"""Parquet, with lists and sub-records as nested columns."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Context, Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from wrapsmith.sinks.columns import Column, Columns, Row
from wrapsmith.sinks.format import OutputFormat
from wrapsmith.sinks.limits import fit_rows, in_64_bits, in_utc
from wrapsmith.sinks.schema import OWN

_DIGITS, _PLACES = 38, 12
_TYPES = {
    str: pa.string(),
    dict: pa.map_(pa.string(), pa.string()),
    int: pa.int64(),
    Decimal: pa.decimal128(_DIGITS, _PLACES),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
}
_STEP, _CONTEXT = Decimal(1).scaleb(-_PLACES), Context(prec=_DIGITS)
_BATCH_ROWS = 256
_GROUP_BYTES = 8 << 20


class Parquet(OutputFormat):
    def __init__(self, path: Path, columns: Columns) -> None:
        super().__init__(path, columns)
        self._schema = pa.schema([(name, _type(name, column)) for name, column in columns.items()])

    def fitted(self, rows: Iterable[Row]) -> Iterable[Row]:
        integer = in_64_bits("Parquet", self.losses)
        return fit_rows(rows, self.columns, {int: integer, Decimal: self._number, datetime: self._moment})

    def _number(self, number: Decimal, name: str) -> Decimal | None:
        try:
            nearest = number.quantize(_STEP, context=_CONTEXT)
        except InvalidOperation:
            self.losses[f"{name}: a number of more than {_DIGITS - _PLACES} whole digits is left empty"] += 1
            return None
        if nearest != number:
            self.losses[f"{name}: a number with more than {_PLACES} decimal places is rounded"] += 1
        return nearest

    def _moment(self, moment: datetime, name: str) -> datetime:
        if moment.tzinfo is None or name == "_fetched":
            return moment
        self.notes[f"{name}: Parquet keeps no offset, so a time that has one is written in UTC"] += 1
        return in_utc(moment)

    def write(self, draft: Path, rows: Iterable[Row], *, append: bool) -> None:
        with draft.open("wb") as stream, pq.ParquetWriter(stream, self._schema) as writer:
            group: list[Any] = []
            size = 0
            for batch in self._batches(rows, append):
                group.append(batch)
                size += batch.nbytes
                if size >= _GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group, size = [], 0
            if group:
                writer.write_table(pa.Table.from_batches(group))

    def _batches(self, rows: Iterable[Row], append: bool) -> Iterator[Any]:
        if append:
            yield from self._earlier()
        batch: list[Row] = []
        for row in rows:
            batch.append(row)
            if len(batch) == _BATCH_ROWS:
                yield pa.RecordBatch.from_pylist(batch, self._schema)
                batch = []
        if batch:
            yield pa.RecordBatch.from_pylist(batch, self._schema)

    def _earlier(self) -> Iterator[Any]:
        with self.path.open("rb") as stream:
            file = pq.ParquetFile(stream)
            self.expect(file.schema_arrow.names)
            for field in file.schema_arrow:
                if field.type != self._schema.field(field.name).type:
                    raise ValueError(f"its column {field.name} has another type, {field.type}")
            for batch in file.iter_batches(batch_size=4096):
                yield batch.select(self._schema.names).cast(self._schema)

    def read(self) -> Iterator[dict[str, Any]]:
        rows = (row for batch in self._earlier() for row in batch.to_pylist())
        return fit_rows(rows, self.columns, {dict: lambda pairs, _: dict(pairs)})  # a map comes as a list

    def stored_columns(self) -> Columns:
        with self.path.open("rb") as stream:
            return {field.name: OWN.get(field.name) or _column(field.type) for field in pq.read_schema(stream)}

    def has_rows(self) -> bool:
        with self.path.open("rb") as stream:
            return bool(pq.read_metadata(stream).num_rows)


def _column(kind: Any) -> Column:
    item = kind.value_type if pa.types.is_list(kind) else kind
    if pa.types.is_struct(item):
        return Column(columns={field.name: _column(field.type) for field in item})
    return Column(next((own for own, theirs in _TYPES.items() if theirs == item), str), many=item is not kind)


def _type(name: str, column: Column) -> Any:
    if column.columns:
        return pa.list_(pa.struct([(key, _type(key, inner)) for key, inner in column.columns.items()]))
    if name == "_fetched":
        return pa.timestamp("us", "UTC")
    return pa.list_(_TYPES[column.type]) if column.many else _TYPES[column.type]
