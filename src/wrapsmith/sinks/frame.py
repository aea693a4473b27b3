"""Rows as a pandas DataFrame, every column of which can be computed with, and stored by `to_sql`."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import pandas as pd

from wrapsmith.sinks.columns import Column, Columns, Row
from wrapsmith.sinks.limits import in_utc
from wrapsmith.sinks.spreading import spread
from wrapsmith.sinks.text import to_json


def frame_of(columns: Columns, rows: Iterable[Row]) -> Any:
    with spread(columns, rows, Counter()) as (wide, flat):
        table = list(flat)
    return pd.DataFrame({name: _series([row[name] for row in table], column) for name, column in wide.items()})


def _series(values: list[Any], column: Column) -> Any:
    if column.is_list or column.type is dict:
        return pd.Series([value if value is None else to_json(value).decode() for value in values], dtype="string")
    if column.type is int and all(value is None or -(2**63) <= value < 2**63 for value in values):
        return pd.Series(values, dtype="Int64")
    if column.type in (int, Decimal):
        return pd.Series([value if value is None else float(Decimal(value)) for value in values], dtype="float64")
    if column.type in (date, datetime):
        zones = [getattr(value, "tzinfo", None) for value in values if value]
        clocks = [in_utc(value) if getattr(value, "tzinfo", None) else value for value in values]
        series = pd.Series(clocks, dtype="datetime64[us]")
        return series.dt.tz_localize("UTC") if zones and all(zones) else series
    return pd.Series(values, dtype="string")
