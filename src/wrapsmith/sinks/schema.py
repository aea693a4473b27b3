"""Columns that differ: those of a file and of a wrapper that has gained a field, or those of several wrappers."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from decimal import Decimal

from wrapsmith.sinks.columns import Column, Columns, Row

SITE: Columns = {"_site": Column()}
CHANGE: Columns = {"_change": Column()}
OWN: Columns = {"_source": Column(), "_suspect": Column(many=True), "_fetched": Column(datetime)} | SITE | CHANGE
"""The columns that are no wrapper's fields."""


class TypeConflict(ValueError):
    def __init__(self, name: str) -> None:
        super().__init__(f"its column {name} has another type")
        self.name = name


def union(first: Columns, second: Columns) -> Columns:
    """Every column of either, at any depth, with the fields before our own columns."""
    both = dict(first)
    for name, column in second.items():
        earlier = both.setdefault(name, column)
        if earlier.columns and column.columns:
            both[name] = replace(earlier, columns=union(earlier.columns, column.columns))
        elif earlier != column:
            raise TypeConflict(name)
    return dict(sorted(both.items(), key=lambda item: item[0] in OWN))


def paths(columns: Columns, prefix: str = "") -> Iterator[str]:
    """The name of each column, at any depth.

    >>> list(paths({"title": Column(), "offers": Column(columns={"cost": Column()})}))
    ['title', 'offers', 'offers.cost']
    """
    for name, column in columns.items():
        yield prefix + name
        yield from paths(column.columns, f"{prefix}{name}.")


def only(columns: Columns, wanted: Collection[str], prefix: str = "") -> Columns:
    """The columns whose paths are wanted."""
    return {
        name: replace(column, columns=only(column.columns, wanted, f"{prefix}{name}.")) if column.columns else column
        for name, column in columns.items()
        if prefix + name in wanted
    }


def projected(row: Row, columns: Columns) -> Row:
    """`row` with exactly these columns, at any depth. It has no value in those that it lacked."""
    result = {name: row.get(name) for name in columns}
    for name, column in columns.items():
        if column.columns and isinstance(items := result[name], list):
            result[name] = [projected(item, column.columns) if isinstance(item, dict) else item for item in items]
    return result


def observed(value: object, so_far: Column | None, known: Column | None) -> Column | None:
    """A column that holds `value`, as JSON gave it, and all that `so_far` holds. A known type is trusted."""
    if value is None or (known and not known.columns):
        return known if known and not known.columns else so_far
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict):
                inner, hints = dict(so_far.columns) if so_far else {}, known.columns if known else {}
                for name, each in item.items():
                    inner[name] = observed(each, inner.get(name), hints.get(name)) or hints.get(name, Column())
                so_far = replace(known or Column(), columns=inner)
            elif column := observed(item, so_far, None):
                so_far = replace(column, many=True)
        return so_far
    kind = type(value) if isinstance(value, int | Decimal | dict) else str
    return so_far if so_far and so_far.type is Decimal and kind is int else Column(kind)
