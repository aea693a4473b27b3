"""Which of a run's rows a history lacks."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Context, Decimal
from hashlib import blake2b

import msgspec

from wrapsmith.run.results import counted
from wrapsmith.sinks.columns import Columns, Row
from wrapsmith.values.text import collapse

_EXACT = Context(prec=10_000)


class History:
    """Keeps a digest of each row, never the row.

    A key that is empty, or that rows with different values share in one run, cannot say which row is meant.
    Such a row is known by all its values instead, so nothing is lost, and running twice still adds nothing.
    """

    def __init__(self, columns: Columns, key: Sequence[str]) -> None:
        self._key = key
        self._fields = [name for name in columns if not name.startswith("_") or name in key]
        self._latest: dict[bytes, bytes] = {}
        self._known: set[bytes] = set()
        self._ambiguous: set[bytes] = set()
        self._empty, self._repeated = _Sightings(), _Sightings()
        self.counts = {"new": 0, "changed": 0, "unchanged": 0}

    def remember(self, row: Row) -> None:
        """Take in a row that the history holds, oldest first."""
        self._latest[_digest(row, self._key)] = values = _digest(row, self._fields)
        self._known.add(values)

    def survey(self, rows: Iterable[Row]) -> None:
        """Find the run's empty and repeated keys."""
        seen: dict[bytes, bytes] = {}
        for row in rows:
            key, values = _digest(row, self._key), _digest(row, self._fields)
            if all(row[name] is None for name in self._key):
                self._ambiguous.add(key)
                self._empty.add(f"on {row['_source']}")
            elif key in seen:
                if seen[key] != values:
                    self._ambiguous.add(key)
                self._repeated.add(f"{', '.join(str(row[name])[:80] for name in self._key)} on {row['_source']}")
            else:
                seen[key] = values

    def additions(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Those of the surveyed rows that are new or changed."""
        for row in rows:
            key, values = _digest(row, self._key), _digest(row, self._fields)
            if key in self._ambiguous:
                outcome = "unchanged" if values in self._known else "new"
            else:
                outcome = (
                    "new" if key not in self._latest else "unchanged" if self._latest[key] == values else "changed"
                )
            self.counts[outcome] += 1
            if outcome != "unchanged":
                self._latest[key] = values
                self._known.add(values)
                yield row

    def notes(self) -> list[str]:
        return [
            f"The key ({', '.join(self._key)}) is {fault} in {counted(rows.count, 'row')}, first {rows.first}. "
            "Such a row is added unless the history has one with all the same values."
            for fault, rows in (("empty", self._empty), ("repeated", self._repeated))
            if rows.count
        ]


class _Sightings:
    count, first = 0, ""

    def add(self, place: str) -> None:
        self.count, self.first = self.count + 1, self.first or place


def _digest(row: Row, names: Sequence[str]) -> bytes:
    return blake2b(msgspec.json.encode([_plain(row[name]) for name in names]), digest_size=16).digest()


def _plain(value: object) -> object:
    """Without the differences that a format does not keep: 4.50 is 4.5, and an empty text or list is no value.

    Text is tidied as a page's is, since an editor or a spreadsheet may have changed its spaces and line ends.
    """
    if isinstance(value, str):
        return "\n".join(filter(None, map(collapse, value.splitlines()))) or None
    if isinstance(value, Decimal):
        return value.normalize(_EXACT) if value else 0
    if isinstance(value, list):
        return [_plain(each) for each in value] or None
    if isinstance(value, dict):
        # A label of `pairs` with no value is an empty cell in CSV, as an absent one is.
        return {name: plain for name in sorted(value) if (plain := _plain(value[name])) is not None} or None
    return value
