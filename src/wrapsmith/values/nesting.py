"""A field of pairs, as the columns that a spreadsheet gives it: `facts.Brand`."""

from collections.abc import Collection, Mapping
from typing import Any


def nested(row: Mapping[str, Any], tables: Collection[str]) -> dict[str, Any]:
    """`row` with the columns of each field in `tables` as one dict.

    >>> nested({"name": "Lamp", "facts.Brand": "Corvo"}, ["facts"])
    {'name': 'Lamp', 'facts': {'Brand': 'Corvo'}}
    """
    record: dict[str, Any] = {}
    for name, value in row.items():
        table = next((table for table in tables if name.startswith(f"{table}.")), None)
        if table is not None:
            record[table] = record.get(table) or {}
            if value is not None:
                record[table][name[len(table) + 1 :]] = value
        elif name in tables and isinstance(value, Mapping):
            record[name] = {**(record.get(name) or {}), **value}
        elif name not in record:
            record[name] = value
    return {name: value or None if name in tables else value for name, value in record.items()}
