"""Read a history as a list of changes, or as the state that they lead to."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.history.equality import differences, unread
from wrapsmith.run.history.history import History
from wrapsmith.run.history.metadata import Checkpoint, SiteMetadata, timestamp
from wrapsmith.run.output import Output
from wrapsmith.sinks.columns import Row
from wrapsmith.sinks.format import format_for, format_name
from wrapsmith.sinks.schema import OWN

_LONGEST_PAUSE = timedelta(minutes=30)  # between two rows of one run, where a history does not record its runs


def open_history(
    path: Path, format: str | None = None, *, key: tuple[str, ...] = (), ignore: tuple[str, ...] = ()
) -> History:
    """To read. `key` takes the place of the keys that the history records, and `ignore` adds to what it ignores."""
    if not path.is_file():
        raise WrapsmithError(f"Cannot read {path}: there is no such file.")
    try:
        name = format or format_name(path)
    except WrapsmithError:
        raise WrapsmithError(f"{path} is not named like a history, such as prices.sqlite or prices.csv.") from None
    if name == "xlsx":
        raise WrapsmithError(f"{path} is a workbook, which is never a history. Keep one in CSV or SQLite.")
    history = History(format_for(path, {}, name), {}, may_write=False)
    try:
        _take_settings(history, key, ignore)
    except BaseException:
        history.close()
        raise
    return history


def _take_settings(history: History, key: tuple[str, ...], ignore: tuple[str, ...]) -> None:
    sites, fields = history.metadata.sites, ", ".join(name for name in history.columns if name not in OWN)
    if not history.store.last:
        return
    if not key and not any(site.key or "_change" in history.columns for site in sites.values()):
        raise WrapsmithError(
            f"{history.path} does not say what tells its records apart. Give the --key that it was written with. "
            f"Its fields are {fields}."
        )
    Output(key=key, ignore=ignore, removals=True).check_fields(history.columns)
    if not sites:
        sites |= {row.get("_site") or "": SiteMetadata() for _, row in history.store.rows("1", needed=["_site"])}
    for site in sites.values():
        site.key, site.ignore = key or site.key, site.ignore + ignore


def latest_changes(history: History) -> Iterator[Row]:
    """Each has `_change` and `_old`."""
    mark = before_latest_run(history)
    return _changes(history, mark, _after(history, mark))


def changes_since(history: History, moment: datetime) -> Iterator[Row]:
    return _changes(history, None, history.store.rows("_fetched >= ?", timestamp(moment)))


def current_rows(history: History, site: str | None = None) -> Iterator[Row]:
    return map(history.store.row, history.index.current(site))


def last_sound_rows(history: History, site: str) -> Iterator[Row]:
    """For each record that the site had before the latest run, its last row that is not suspect."""
    mark, store = before_latest_run(history), history.store
    removed = (n for n, row in _after(history, mark) if row.get("_change") == "removed" and row["_site"] == site)
    for last in chain(history.index.current(site), removed):
        number: int | None = last
        while number and ((row := store.row(number))["_suspect"] or not mark.covers(number, row)):
            number = history.index.replaced_by(number)
        if number:
            yield store.row(number)


def _after(history: History, mark: Checkpoint) -> Iterator[tuple[int, Row]]:
    return history.store.rows("_id > ? OR _fetched > ?", mark.rows, mark.newest)


def old_values(history: History, number: int, row: Row) -> Row:
    """Of the history's row with this number, the values that differ in `row`."""
    old = history.store.row(number)
    names = differences(old, row, history.equality(row.get("_site") or "").fields_at(number, old))
    return {name: old[name] for name in names if name not in unread(row)}


def _changes(history: History, start: Checkpoint | None, rows: Iterator[tuple[int, Row]]) -> Iterator[Row]:
    index = history.index
    for number, row in rows:
        change, replaced = row.get("_change"), index.replaced_by(number)
        if change == "unchanged":
            continue
        if change == "removed":
            yield row | {"_old": None}
        elif replaced is None:
            yield row | {"_change": "added", "_old": None}
        elif change == "changed":
            if old := old_values(history, replaced, row) or _dropped_values(history, replaced, row):
                yield row | {"_old": old}
        elif not (old := old_values(history, replaced, row)):
            continue
        elif _is_same_run(history, start, replaced, number):  # two records share the key
            yield row | {"_change": "added", "_old": None}
        else:
            yield row | {"_change": "changed", "_old": old}


def _dropped_values(history: History, number: int, row: Row) -> Row:
    """For a change in a field that the site has since dropped."""
    old = history.store.row(number)
    own = history.metadata.sites[row.get("_site") or ""].fields
    fields = {name: column for name, column in history.columns.items() if own and name not in OWN and name not in own}
    return {name: old[name] for name in differences(old, row, fields)}


def _is_same_run(history: History, start: Checkpoint | None, first: int, second: int) -> bool:
    one, other = history.store.row(first), history.store.row(second)
    if start and history.metadata.before_latest:
        return not start.covers(first, one)
    latest = history.metadata.before_latest
    if latest and latest.covers(first, one) != latest.covers(second, other):
        return False
    return bool(one["_fetched"] == other["_fetched"])


def before_latest_run(history: History) -> Checkpoint:
    """If the history does not record it, a run is taken to begin after a pause, or where a page is read again."""
    if history.metadata.before_latest:
        return history.metadata.before_latest
    mark, end = Checkpoint(), Checkpoint()
    fetched_at: dict[str, datetime] = {}
    previous = None
    for number, row in history.store.rows("1", needed=["_source", "_fetched"]):
        source, moment = row["_source"], row["_fetched"] and datetime.fromisoformat(timestamp(row["_fetched"]))
        if moment and previous and (fetched_at.get(source, moment) != moment or moment - previous > _LONGEST_PAUSE):
            mark, fetched_at = end, {}
        if moment:
            fetched_at[source] = previous = moment
        end = Checkpoint(number, max(end.newest, timestamp(moment)))
    return mark
