"""Which rows of a history are current, by site and key, and which row each one replaced.

All of it follows from the rows, so it can always be made again. A SQLite history keeps it, and then only the rows that
were added since are read. Triggers discard it when someone edits or deletes a row.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter

import msgspec
from msgspec import Struct

from wrapsmith.run.history.equality import NO_KEY, Equality, digest
from wrapsmith.run.history.store import Store, entry, set_entry
from wrapsmith.sinks.columns import Columns, Row
from wrapsmith.sinks.sqlite import BOOKKEEPING

_CURRENT, _REPLACED = f"{BOOKKEEPING}_current", f"{BOOKKEEPING}_replaced"
_TRIGGERS = {event: f"{BOOKKEEPING}_on_{event}" for event in ("update", "delete")}
_BATCH = 20_000
_KEYS_IN_A_QUERY = 900  # older builds of SQLite take 999 values


class _State(Struct):
    default_site: str
    last: int = 0
    keys: dict[str, tuple[str, ...]] = {}


class KeyGroup:
    """Rows that have one key. There are several only if the key is empty, or records share it."""

    def __init__(self, numbers: Iterable[int], store: Store, equality: Equality) -> None:
        self.numbers = dict.fromkeys(numbers)
        self._store, self._equality = store, equality
        self._unread = list(self.numbers)
        self._by_values: dict[int, tuple[Columns, defaultdict[bytes, list[int]]]] = {}

    def add(self, number: int) -> None:
        self.numbers[number] = None
        self._unread.append(number)

    def equal_to(self, row: Row) -> list[int]:
        """Oldest first."""
        while self._unread:
            stored = self._store.row(number := self._unread.pop())
            fields = self._equality.fields_at(number, stored)
            _, numbers = self._by_values.setdefault(id(fields), (fields, defaultdict(list)))
            numbers[digest(stored, fields)].append(number)
        found = (numbers.get(digest(row, fields), ()) for fields, numbers in self._by_values.values())
        return sorted(number for each in found for number in each if number in self.numbers)


class Index:
    def __init__(self, store: Store, equality_of: Callable[[str], Equality], *, may_write: bool) -> None:
        self._store, self._database, self._equality_of = store, store.database, equality_of
        self._is_kept = may_write and not store.is_temporary
        self.update()

    def update(self) -> None:
        state = self._saved_state()
        if state and state.last == self._store.last:
            return
        with self._database:
            self._database.execute("BEGIN IMMEDIATE" if self._is_kept else "BEGIN")
            if not state or not self._is_kept:
                state = _State(self._store.default_site)
                self._create()
            rows = self._store.rows("_id > ?", state.last, needed=self._needed(state))
            while batch := list(islice(rows, _BATCH)):
                self._take_in(batch, state)
            if self._is_kept:
                set_entry(self._database, "index", msgspec.json.encode(state))

    def _saved_state(self) -> _State | None:
        query = "SELECT count(*) FROM sqlite_master WHERE name IN (?, ?, ?, ?)"
        (parts,) = self._database.execute(query, [_CURRENT, _REPLACED, *_TRIGGERS.values()]).fetchone()
        try:
            state = msgspec.json.decode(entry(self._database, "index") or "", type=_State)
        except msgspec.DecodeError:
            return None
        has_same_keys = all(self._equality_of(site).key == key for site, key in state.keys.items())
        return state if parts == 4 and has_same_keys and state.default_site == self._store.default_site else None

    def _create(self) -> None:
        schema = "main" if self._is_kept else "temp"  # a temporary table hides another of its name
        tables = {
            _CURRENT: "(site TEXT, key BLOB, id INTEGER, PRIMARY KEY (site, key, id)) WITHOUT ROWID",
            _REPLACED: "(id INTEGER PRIMARY KEY, replaced INTEGER)",
        }
        for name, definition in tables.items():
            self._database.execute(f"DROP TABLE IF EXISTS {schema}.{name}")
            self._database.execute(f"CREATE TABLE {schema}.{name} {definition}")
        for event, name in _TRIGGERS.items() if self._is_kept else ():
            discard = f"DELETE FROM {BOOKKEEPING} WHERE name = 'index'"
            self._database.execute(f"CREATE TRIGGER IF NOT EXISTS {name} AFTER {event} ON records BEGIN {discard}; END")

    def _needed(self, state: _State) -> set[str]:
        sites = [self._store.default_site]
        if "_site" in self._store.columns and not self._store.default_site and not self._store.is_temporary:
            query = "SELECT DISTINCT coalesce(_site, '') FROM records WHERE _id > ?"
            sites = [site for (site,) in self._database.execute(query, [state.last])]
        return {"_site", "_change", *(name for site in sites for name in self._equality_of(site).key)}

    def _take_in(self, batch: list[tuple[int, Row]], state: _State) -> None:
        equalities = {site: self._equality_of(site) for site in {row.get("_site") or "" for _, row in batch}}
        places = [(site := row.get("_site") or "", equalities[site].key_of(row)) for _, row in batch]
        earlier = self._current_of(places)
        groups = {place: KeyGroup(earlier.get(place, ()), self._store, equalities[place[0]]) for place in set(places)}
        replacements = []
        for (number, row), place in zip(batch, places, strict=True):
            group, change = groups[place], row.get("_change")
            replaced = None if change == "added" else self._replaced_in(group, place[1], number)
            if replaced is not None:
                del group.numbers[replaced]
                replacements.append((number, replaced))
            if change != "removed":
                group.add(number)
        current = sorted((*place, number) for place, group in groups.items() for number in group.numbers)
        self._database.executemany(f"DELETE FROM {_CURRENT} WHERE site = ? AND key = ?", earlier)
        self._database.executemany(f"INSERT INTO {_CURRENT} VALUES (?, ?, ?)", current)
        self._database.executemany(f"INSERT INTO {_REPLACED} VALUES (?, ?)", replacements)
        state.keys |= {site: equality.key for site, equality in equalities.items()}
        state.last = batch[-1][0]

    def _current_of(self, places: Iterable[tuple[str, bytes]]) -> dict[tuple[str, bytes], list[int]]:
        found: dict[tuple[str, bytes], list[int]] = {}
        for site, own in groupby(sorted(set(places)), itemgetter(0)):
            while keys := [key for _, key in islice(own, _KEYS_IN_A_QUERY)]:
                query = f"SELECT key, id FROM {_CURRENT} WHERE site = ? AND key IN ({', '.join('?' * len(keys))})"
                for key, number in self._database.execute(f"{query} ORDER BY key, id", [site, *keys]):
                    found.setdefault((site, key), []).append(number)
        return found

    def _replaced_in(self, group: KeyGroup, key: bytes, number: int) -> int | None:
        if not group.numbers:
            return None
        if (key == NO_KEY or len(group.numbers) > 1) and (equal := group.equal_to(self._store.row(number))):
            return equal[-1]
        return None if key == NO_KEY else next(reversed(group.numbers))

    def group(self, site: str, key: bytes, *, with_replaced: bool = False) -> KeyGroup:
        """The current rows of a key, and perhaps all those that they replaced."""
        numbers = self._current_of([(site, key)]).get((site, key), [])
        for number in numbers if with_replaced else ():  # it grows as it is read
            numbers += filter(None, [self.replaced_by(number)])
        return KeyGroup(numbers, self._store, self._equality_of(site))

    def replaced_by(self, number: int) -> int | None:
        found = self._database.execute(f"SELECT replaced FROM {_REPLACED} WHERE id = ?", [number]).fetchone()
        return int(found[0]) if found else None

    def current(self, site: str | None = None) -> Iterator[int]:
        """In the history's order."""
        condition, values = ("1", []) if site is None else ("site = ?", [site])
        query = f"SELECT id FROM {_CURRENT} WHERE {condition} ORDER BY id"
        return (number for (number,) in self._database.execute(query, values))
