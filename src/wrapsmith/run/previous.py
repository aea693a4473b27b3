"""Before an output is replaced, keep a copy of it if it holds something that the new one will not."""

from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from wrapsmith.files import replacing
from wrapsmith.run.history.metadata import sidecar
from wrapsmith.sinks.columns import Row
from wrapsmith.sinks.format import OtherColumns, OutputFormat
from wrapsmith.sinks.schema import TypeConflict, union
from wrapsmith.sinks.sqlite import Sqlite


def replace(format: OutputFormat, rows: Iterable[Row], *, is_partial: bool) -> list[str]:
    """Write `rows`, which may be read more than once, in place of the file. It gives notes for the user.

    `is_partial` says that a page failed or is suspect.
    """
    reason = _reason_to_keep(format, rows, is_partial) if has_rows(format) else None
    kept = _keep(format) if reason else None
    try:
        format.save(rows)
    except Exception:
        if kept:
            kept.unlink()
        raise
    if sidecar(format.path).exists():
        sidecar(format.path).replace(sidecar(kept)) if kept else sidecar(format.path).unlink()
    return [f"The earlier {format.path} is kept as {kept}, because {reason}."] if kept else []


def has_rows(format: OutputFormat) -> bool:
    try:
        return format.exists() and format.has_rows()
    except ValueError:  # whatever it is, it is more than nothing
        return True


def _reason_to_keep(format: OutputFormat, rows: Iterable[Row], is_partial: bool) -> str | None:
    fewer = "it has rows that this run did not get"
    try:
        earlier = format.with_columns(format.stored_columns())
        if "_fetched" in earlier.columns and "_old" not in earlier.columns:
            return "it is a history. To add to a history, give --key or --append"
        if isinstance(format, Sqlite) and _is_another_wrappers(format, earlier, rows):
            return "its rows are another wrapper's, or have fields that these lack"
        return fewer if is_partial and _sound_rows(earlier.read()) - _sound_rows(rows) else None
    except ValueError:  # a spreadsheet may have saved it
        return "it does not read as wrapsmith wrote it"
    except OtherColumns:
        return "its rows differ in their columns"


def _is_another_wrappers(format: Sqlite, earlier: OutputFormat, rows: Iterable[Row]) -> bool:
    try:
        if union(format.columns, earlier.columns) != format.columns:
            return True
    except TypeConflict:
        return True
    if (is_same := format.has_same_origin()) is not None:
        return not is_same
    sources = {row["_source"] for row in rows}
    return not any(row["_source"] in sources for row in earlier.read())


def _sound_rows(rows: Iterable[Row]) -> Counter[tuple[object, object]]:
    """For each page, how many of its rows are not suspect."""
    return Counter((row.get("_site"), row.get("_source")) for row in rows if row.get("_suspect") in (None, [], "[]"))


def _keep(format: OutputFormat) -> Path:
    path = format.path
    names = (f"{path.stem}.previous{f'.{number}' if number > 1 else ''}{path.suffix}" for number in count(1))
    kept = next(each for each in map(path.with_name, names) if not each.exists() and not each.is_symlink())
    with replacing(kept) as draft:
        format.copy(draft)
        draft.chmod(path.stat().st_mode)
    return kept
