"""Which of one site's rows a history lacks, and which of the history's rows the site no longer has."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from wrapsmith.run.history.equality import NO_KEY, differences, digest, unread
from wrapsmith.run.history.history import History
from wrapsmith.run.history.index import KeyGroup
from wrapsmith.sinks.columns import Row
from wrapsmith.values.text import counted

_COUNTED_AS = {"added": "new", "changed": "changed", "unchanged": "unchanged"}


class Comparison:
    """Keeps a digest of each of the run's rows, never the row.

    A key that is empty, or that rows with different values share in one run, cannot say which row is meant.
    Such a row is known by all its values instead, so nothing is lost, and running twice still adds nothing.
    """

    def __init__(self, history: History, site: str) -> None:
        self._history, self._site = history, site
        self._equality = history.equality(site)
        self._is_marked = "_change" in history.columns
        self._ambiguous: dict[bytes, KeyGroup | None] = {NO_KEY: None}
        self._empty, self._repeated = _Sightings(), _Sightings()
        self._found: set[int] = set()
        self.counts = dict.fromkeys(_COUNTED_AS.values(), 0)

    def survey(self, rows: Iterable[Row]) -> None:
        """Find the run's empty and repeated keys."""
        equality = self._equality
        seen: dict[bytes, bytes] = {}
        for row in rows if equality.key else ():
            key, values = equality.key_of(row), digest(row, equality.fields)
            if key == NO_KEY:
                self._empty.add(f"on {row['_source']}")
            elif key in seen:
                if seen[key] != values:
                    self._ambiguous[key] = None
                self._repeated.add(f"{', '.join(str(row[name])[:80] for name in equality.key)} on {row['_source']}")
            else:
                seen[key] = values

    def additions(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Those of the surveyed rows that are new or changed, or that bring a field that was added since."""
        done: set[bytes] = set()
        for row in rows:
            values = digest(row, self._equality.fields)
            change, earlier = ("unchanged", None) if values in done else self.outcome(row)
            done.add(values)
            self.counts[_COUNTED_AS[change]] += 1
            if change != "unchanged" or (earlier and self._lacks_a_field(earlier) and not unread(row)):
                yield row | {"_change": change}

    def outcome(self, row: Row) -> tuple[str, int | None]:
        """Whether the row is added, changed or unchanged, and the number of the record's row in the history."""
        key = self._equality.key_of(row)
        group = self._group(key)
        if equal := group.equal_to(row):
            self._found.update(equal)
            return "unchanged", equal[-1]
        if key in self._ambiguous or len(group.numbers) != 1:
            return "added", None
        (number,) = group.numbers
        self._found.add(number)
        if doubted := unread(row):
            stored = self._history.store.row(number)
            if set(differences(stored, row, self._equality.fields_at(number, stored))) <= set(doubted):
                return "unchanged", number
        return "changed", number

    def _group(self, key: bytes) -> KeyGroup:
        if key not in self._ambiguous:
            return self._history.index.group(self._site, key)
        # Without `_change`, a history cannot say that two rows of one key are both current.
        group = self._ambiguous[key] or self._history.index.group(self._site, key, with_replaced=not self._is_marked)
        self._ambiguous[key] = group
        return group

    def _lacks_a_field(self, number: int) -> bool:
        equality = self._equality
        return equality.has_ages and equality.fields_at(number, self._history.store.row(number)) != equality.fields

    def count_missing(self) -> int:
        return sum(number not in self._found for number in self._history.index.current(self._site))

    def removals(self) -> Iterator[Row]:
        """After `additions`: a copy of each current row that the run did not find."""
        now = datetime.now(UTC).replace(microsecond=0)
        self.counts["removed"] = 0
        for number in self._history.index.current(self._site):
            if number not in self._found:
                self.counts["removed"] += 1
                yield self._history.store.row(number) | {"_change": "removed", "_fetched": now}

    def notes(self) -> list[str]:
        return [
            f"The key ({', '.join(self._equality.key)}) is {fault} in {counted(rows.count, 'row')}, "
            f"first {rows.first}. Such a row is added unless the history has one with all the same values."
            for fault, rows in (("empty", self._empty), ("repeated", self._repeated))
            if rows.count
        ]


class _Sightings:
    count, first = 0, ""

    def add(self, place: str) -> None:
        self.count, self.first = self.count + 1, self.first or place
