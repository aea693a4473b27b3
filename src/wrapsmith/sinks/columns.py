"""The columns of an output, and the rows that fill them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypeAlias, TypedDict

import msgspec

from wrapsmith.values.text import quoted
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.report import Record, Report

Row: TypeAlias = dict[str, Any]
Columns: TypeAlias = dict[str, "Column"]

_PYTHON_TYPES = {"integer": int, "number": Decimal, "price": Decimal, "date": date, "datetime": datetime, "pairs": dict}
_WRITTEN_AS = {
    str: "text",
    dict: "labels with their values",
    int: "a whole number such as 1299",
    Decimal: "a number such as 1299.50",
    date: "a date such as 2025-04-03",
    datetime: "a time such as 2025-04-03T10:00:00",
}


@dataclass(frozen=True)
class Column:
    type: type = str
    many: bool = False
    columns: Columns = field(default_factory=dict)
    """With these, the column is a list of sub-records."""

    @property
    def is_list(self) -> bool:
        return self.many or bool(self.columns)


FETCHED: Columns = {"_fetched": Column(datetime)}


def columns_of(fields: Mapping[str, Field]) -> Columns:
    """The columns of a wrapper's output: its fields, `_source` and `_suspect`."""
    return _of_fields(fields) | {"_source": Column(), "_suspect": Column(many=True)}


def _of_fields(fields: Mapping[str, Field]) -> Columns:
    return {
        name: Column(_PYTHON_TYPES.get(each.type, str), each.many, _of_fields(each.fields))
        for name, each in fields.items()
    }


def rows_of(report: Report, source: str) -> list[Row]:
    pairs: zip[tuple[Record, list[str]]] = zip(report.records, report.suspects, strict=True)
    return [{**record, "_source": source, "_suspect": suspects} for record, suspects in pairs]


def row_type(columns: Columns) -> Any:
    """The type with which msgspec turns stored rows back into Python's values."""
    return TypedDict("Row", {name: _value_type(column) | None for name, column in columns.items()})  # type: ignore[operator]


def typed_rows(stored: Iterable[dict[str, Any]], columns: Columns) -> Iterator[Row]:
    """Rows that were read from a file, with Python's values. A `ValueError` names one that does not fit its column."""
    return map(row_converter(columns), stored)


def row_converter(columns: Columns) -> Callable[[dict[str, Any]], Row]:
    kind = row_type(columns)

    def convert(row: dict[str, Any]) -> Row:
        try:
            return msgspec.convert(row, kind, strict=False)  # type: ignore[no-any-return]
        except msgspec.ValidationError:
            for name, column in columns.items():
                _check(name, row[name], column)
            raise

    return convert


def _check(name: str, value: object, column: Column) -> None:
    try:
        msgspec.convert(value, _value_type(column) | None, strict=False)
    except msgspec.ValidationError as error:
        wanted = "a list as wrapsmith wrote it" if column.is_list else _WRITTEN_AS[column.type]
        raise ValueError(f"{name} is {quoted(value)}, not {wanted}") from error


def _value_type(column: Column) -> Any:
    if column.columns:
        return list[row_type(column.columns)]  # type: ignore[misc]
    if column.type is dict:
        return dict[str, str | None]
    return list[column.type | None] if column.many else column.type  # type: ignore[name-defined]
