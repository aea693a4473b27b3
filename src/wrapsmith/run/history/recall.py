"""Tell from a list's row alone that a record is unchanged, so that its own page need not be fetched."""

from threading import Lock

from wrapsmith.run.history.equality import NO_KEY, differences
from wrapsmith.run.history.history import History
from wrapsmith.run.output import Recall
from wrapsmith.sinks.columns import Row
from wrapsmith.sinks.schema import projected

_TURN = Lock()  # the sites of a job share the history's connection


def recaller(history: History, site: str) -> Recall:
    equality, format = history.equality(site), history.format.with_columns(history.columns)

    def recall(row: Row) -> Row | None:
        listed = {name: column for name, column in equality.fields.items() if name in row}
        with _TURN:
            (fitted,) = format.fitted([projected(row, history.columns)])
            key = equality.key_of(fitted)
            numbers = history.index.group(site, key).numbers
            if key == NO_KEY or len(numbers) != 1:
                return None
            (number,) = numbers
            stored = history.store.row(number)
            is_complete = not stored["_suspect"] and equality.fields_at(number, stored) == equality.fields
        return stored if is_complete and not differences(stored, fitted, listed) else None

    return recall
