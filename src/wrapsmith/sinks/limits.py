"""Fit each value to what a format can hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from wrapsmith.sinks.columns import Column, Columns, Row

Fit = Callable[[Any, str], Any]
"""From a value and its field's name to the nearest value that the format holds."""


def fit_rows(rows: Iterable[Row], columns: Columns, fits: dict[type, Fit]) -> Iterator[Row]:
    """Apply to each value, at any depth, the function for its column's type."""
    concerned = {name: column for name, column in columns.items() if column.columns or column.type in fits}

    def fit(value: Any, name: str, column: Column) -> Any:
        if column.columns:
            return list(fit_rows(value, column.columns, fits))
        if column.many:
            return [None if each is None else fits[column.type](each, name) for each in value]
        return fits[column.type](value, name)

    for row in rows:
        yield row | {name: fit(row[name], name, column) for name, column in concerned.items() if row[name] is not None}


def in_64_bits(holder: str, losses: Counter[str]) -> Fit:
    """For a format called `holder`. It counts in `losses` each integer that it leaves out."""

    def fit(number: int, name: str) -> int | None:
        if -(2**63) <= number < 2**63:
            return number
        losses[f"{name}: {holder} holds integers of up to 64 bits, so a larger one is left empty"] += 1
        return None

    return fit


def in_utc(moment: datetime) -> datetime:
    """`moment` as a clock in UTC shows it, for a format that has no offsets."""
    try:
        return moment.astimezone(UTC).replace(tzinfo=None)
    except OverflowError:  # the first or last day that Python knows
        return moment.replace(tzinfo=None)
