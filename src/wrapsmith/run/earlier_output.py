"""Read back the rows of an earlier output, in any format, for `repair`."""

import sqlite3
from collections import deque
from contextlib import suppress
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.history.history import read_metadata
from wrapsmith.sinks.columns import Row, columns_of, row_converter
from wrapsmith.sinks.format import OutputFormat, format_for, format_name
from wrapsmith.sinks.schema import OWN
from wrapsmith.sources.examples import read_examples
from wrapsmith.wrapper.model import Spec

MAX_ROWS = 50_000  # the last


def earlier_rows(path: Path, spec: Spec) -> list[Row]:
    """From an output or a history, or from a table that a person has saved, as an examples file may be."""
    if not path.is_file():
        raise WrapsmithError(f"Cannot read {path}: there is no such file.")
    name, rows = "", list[Row]()
    with suppress(WrapsmithError):
        name = format_name(path)
    try:
        if name not in ("", "xlsx"):
            rows = _latest(format_for(path, columns_of(spec.fields) | OWN, name))
    except (ValueError, OSError, sqlite3.Error, WrapsmithError) as error:
        if name in ("sqlite", "parquet"):
            raise WrapsmithError(f"Cannot read {path} as an output: {str(error).rstrip('.')}.") from error
    if not _has_values(rows, spec) and name not in ("sqlite", "parquet"):
        rows = [example.values for example in read_examples(path, spec.fields).rows[-MAX_ROWS:]]
    if not _has_values(rows, spec):
        raise WrapsmithError(f"{path} has no value of {', '.join(spec.fields)}. Give an output of this wrapper.")
    return rows


def _has_values(rows: list[Row], spec: Spec) -> bool:
    return any(row.get(name) for row in rows for name in spec.fields)


def _latest(wanted: OutputFormat) -> list[Row]:
    """Of a history's rows about one record, the last that is not suspect, if there is one."""
    stored = wanted.with_columns(wanted.stored_columns())
    rows = map(row_converter(stored.columns), deque(stored.read(), MAX_ROWS))
    keys = {name: site.key for name, site in read_metadata(stored).sites.items()}
    latest: dict[object, Row] = {}
    for number, row in enumerate(rows):
        site = row.get("_site") or ""
        key = (site, *(repr(row.get(name)) for name in keys[site])) if keys.get(site) else number
        if key not in latest or not row.get("_suspect"):
            latest[key] = row
    return list(latest.values())
