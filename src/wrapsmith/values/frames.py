"""A pandas DataFrame as examples. pandas is never imported here: whoever holds a frame has loaded it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from wrapsmith.values.nesting import nested


def is_frame(data: object) -> bool:
    return hasattr(data, "dtypes") and hasattr(data, "columns") and hasattr(data, "to_dict")


def frame_types(data: Any) -> dict[str, str]:
    """The types that a frame's dtypes give. A number in it has lost the page's spelling, so only a type finds it."""
    types: dict[str, str] = {}
    for name, column in data.items() if is_frame(data) else ():
        if not str(name).startswith("_") and len(values := column.dropna()):
            is_timed = column.dtype.kind == "M" and any(value.time() != time() for value in values)
            kinds = {"i": "integer", "u": "integer", "f": "number", "M": "datetime" if is_timed else "date"}
            types |= {str(name): kinds[column.dtype.kind]} if column.dtype.kind in kinds else {}
    return types


def frame_examples(data: Any, types: Mapping[str, str]) -> Any:
    """As in an examples file, a blank says nothing, a name with `_` is left out, and one row is the page's record."""
    if not is_frame(data):
        return data
    rows = [
        {str(name): _plain(value) for name, value in row.items() if not blank[name] and not str(name).startswith("_")}
        for row, blank in zip(data.to_dict("records"), data.isna().to_dict("records"), strict=True)
    ]
    tables = [name for name, type in types.items() if str(type).strip().lower() == "pairs"]
    rows = [nested(row, tables) for row in rows if row]
    return rows[0] if len(rows) == 1 else rows


def _plain(value: Any) -> object:
    if isinstance(value, datetime):
        return value.date() if value.time() == time() else value
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    if isinstance(value, str) and value.startswith(('["', "[{")):
        with suppress(ValueError):
            return json.loads(value, parse_float=str)
    return value.tolist() if hasattr(value, "tolist") else value
