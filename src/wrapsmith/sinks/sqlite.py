"""SQLite: the table `records`, and a child table for each list. A database's other tables are left alone."""

import json
import math
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from hashlib import blake2b
from pathlib import Path
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.sinks.columns import Column, Columns, Row
from wrapsmith.sinks.format import OutputFormat
from wrapsmith.sinks.limits import fit_rows, in_64_bits
from wrapsmith.sinks.schema import OWN
from wrapsmith.sinks.text import iso, to_json

BOOKKEEPING = "_wrapsmith"
"""Starts the name of each table and trigger that a history keeps beside its rows."""
_OUR_PREFIXES = (BOOKKEEPING, "_parent_of_")
_ORIGIN = "/* wrapper "
_MAIN = "records"
_TYPES = {str: "TEXT", int: "INTEGER", Decimal: "REAL", date: "DATE", datetime: "DATETIME"}
_PAIRS = {"key": Column(), "value": Column()}
_MAX_COLUMNS = 1997  # SQLite's 2,000, less our own three
_WAIT_SECONDS = 60  # for another program's lock


class _Table:
    def __init__(self, name: str, columns: Columns, parent: "_Table | None" = None) -> None:
        self.name, self.parent = name, parent
        self.is_pairs = columns is _PAIRS
        lists = {
            key: each for key, each in columns.items() if (each.is_list or each.type is dict) and key != "_suspect"
        }
        self.own = {key: column for key, column in columns.items() if key not in lists}
        self.children = {key: _Table(f"{name}_{key}", _columns_inside(column), self) for key, column in lists.items()}
        # A field's name never starts with `_`, so `_value` marks a list of plain values.
        self.is_plain = "_value" in self.own
        self.types = {"value" if self.is_plain else key: _TYPES[column.type] for key, column in self.own.items()}
        names = [*(("_parent", "_position") if parent else ()), *map(_quoted, self.types)]
        self._names = ", ".join(["_id", *map(_quoted, self.types)])
        self._insert = f"INSERT INTO {_quoted(name)} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"

    def family(self) -> list["_Table"]:
        return [self, *(table for child in self.children.values() for table in child.family())]

    def create(self, database: sqlite3.Connection, comment: str = "") -> None:
        """Make the table, or add the columns that it lacks."""
        present = _types(database, self.name)
        columns = [f"{_quoted(key)} {kind}" for key, kind in self.types.items() if key not in present]
        if database.execute("SELECT 1 FROM pragma_table_info(?)", [self.name]).fetchone():
            for column in columns:
                database.execute(f"ALTER TABLE {_quoted(self.name)} ADD COLUMN {column}")
            return
        if self.parent:
            reference = f"REFERENCES {_quoted(self.parent.name)} (_id) ON DELETE CASCADE"
            columns[:0] = [f"_parent INTEGER NOT NULL {reference}", "_position INTEGER NOT NULL"]
        definition = ", ".join([f"{comment}_id INTEGER PRIMARY KEY", *columns])
        database.execute(f"CREATE TABLE {_quoted(self.name)} ({definition})")
        if self.parent:
            database.execute(f"CREATE INDEX {_quoted(f'_parent_of_{self.name}')} ON {_quoted(self.name)} (_parent)")

    def insert(self, database: sqlite3.Connection, row: Any, place: tuple[int | None, ...] = ()) -> None:
        values = [row] if self.is_plain else [row[key] for key in self.own]
        number = database.execute(self._insert, (*place, *map(_stored, values))).lastrowid
        for key, child in self.children.items():
            items = row[key] or ()
            items = [{"key": label, "value": items[label]} for label in items] if child.is_pairs else items
            for position, item in enumerate(items, 1):
                child.insert(database, item, (number, position))

    def select(
        self, database: sqlite3.Connection, condition: str, values: Sequence[object]
    ) -> Iterator[tuple[int, Any]]:
        query = f"SELECT {self._names} FROM {_quoted(self.name)} WHERE {condition} ORDER BY _id"
        for number, *cells in database.execute(query, values):
            lists = {key: child.value_for(database, number) or None for key, child in self.children.items()}
            yield number, cells[0] if self.is_plain else dict(zip(self.own, cells, strict=True)) | lists

    def value_for(self, database: sqlite3.Connection, parent: int) -> object:
        items = [item for _, item in self.select(database, "_parent = ?", [parent])]
        return {item["key"]: item["value"] for item in items} if self.is_pairs else items


def _columns_inside(column: Column) -> Columns:
    return _PAIRS if column.type is dict else column.columns or {"_value": Column(column.type)}


class Sqlite(OutputFormat):
    def __init__(self, path: Path, columns: Columns) -> None:
        super().__init__(path, columns)
        self._table = _Table(_MAIN, columns)
        tables = self._table.family()
        for names in ([table.name for table in tables], *(list(table.types) for table in tables)):
            name, count = Counter(name.encode().lower() for name in names).most_common(1)[0] if names else (b"", 0)
            if count > 1:
                raise WrapsmithError(f"SQLite ignores case, and two fields would be {name.decode()!r}. Rename one.")
            if len(names) > _MAX_COLUMNS:
                raise WrapsmithError(f"SQLite holds at most {_MAX_COLUMNS} fields in a table. Use another format.")

    def check_file(self) -> None:
        """Refuse a file that is no database, or in which one of our tables' names is taken."""
        if not super().exists():
            return
        wanted = {table.name.lower() for table in self._table.family()}
        try:
            with connected(self.path) as database:
                names = {name.lower() for (name,) in database.execute("SELECT name FROM sqlite_master")}
                foreign = (wanted & names) - {name.lower() for name in _our_tables(database)}
        except OSError as error:
            raise WrapsmithError(f"Cannot write to {self.path}: {error}.") from error
        if foreign:
            raise WrapsmithError(f"{self.path} has a table {min(foreign)!r} that wrapsmith did not write. Rename it.")

    def exists(self) -> bool:
        if not super().exists():
            return False
        with connected(self.path) as database:
            return bool(_our_tables(database))

    def fitted(self, rows: Iterable[Row]) -> Iterable[Row]:
        return fit_rows(rows, self.columns, {int: in_64_bits("SQLite", self.losses), Decimal: self._number})

    def _number(self, number: Decimal, name: str) -> Decimal | None:
        nearest = Decimal(repr(float(number))) if math.isfinite(float(number)) else None
        if nearest != number:
            self.losses[f"{name}: SQLite holds numbers of about 15 digits, so a longer one is rounded"] += 1
        return nearest

    def save(self, rows: Iterable[Row], *, append: bool = False) -> None:
        # A database may have other tables, readers and a write-ahead log, so a transaction changes it in place.
        if super().exists():
            self.write(self.path, rows, append=append and self.exists())
        else:
            super().save(rows)

    def write(self, draft: Path, rows: Iterable[Row], *, append: bool) -> None:
        with connected(draft) as database:
            database.execute("BEGIN IMMEDIATE")
            additions = {} if append else _drop(database)
            self.insert(database, rows)
            for name, statement in additions.items():
                try:
                    database.execute(statement)
                except sqlite3.DatabaseError as error:
                    self.losses[f"Your {name} no longer fits ({error}), and is dropped. It was: {statement}"] += 1
            database.execute("COMMIT")

    def insert(self, database: sqlite3.Connection, rows: Iterable[Row]) -> None:
        """Add rows, and any tables and columns that they need."""
        for table in self._table.family():
            table.create(database, self._origin_comment if table is self._table else "")
        for row in rows:
            self._table.insert(database, row)

    @property
    def _origin_comment(self) -> str:
        """SQLite keeps a comment in a table's definition, where it is in no reader's way."""
        return f"{_ORIGIN}{blake2b(os.fsencode(self.origin), digest_size=8).hexdigest()} */ " if self.origin else ""

    def has_same_origin(self) -> bool | None:
        """`None` if the file does not say."""
        with connected(self.path) as database:
            (definition,) = database.execute("SELECT sql FROM sqlite_master WHERE lower(name) = ?", [_MAIN]).fetchone()
        return self._origin_comment in definition if _ORIGIN in definition else None

    def copy(self, draft: Path) -> None:
        with connected(self.path) as database, connected(draft) as copy:
            database.backup(copy)

    def stored_columns(self) -> Columns:
        with connected(self.path) as database:
            return _stored_columns(database, _MAIN, self.columns)

    def read(self) -> Iterator[dict[str, Any]]:
        with connected(self.path) as database:
            yield from (row for _, row in self.select(database, "1"))

    def select(self, database: sqlite3.Connection, condition: str, *values: object) -> Iterator[tuple[int, Row]]:
        """The `_id` and the loosely typed row of each record that meets an SQL condition."""
        for number, row in self._table.select(database, condition, values):
            if "_suspect" in row:
                row["_suspect"] = json.loads(row["_suspect"] or "[]")
            yield number, row

    def has_rows(self) -> bool:
        with connected(self.path) as database:
            return database.execute(f"SELECT 1 FROM {_MAIN} LIMIT 1").fetchone() is not None


def connect(path: Path | None) -> sqlite3.Connection:
    """Without a path, to a temporary database. Threads that share the connection must take turns."""
    return sqlite3.connect(
        path.absolute() if path else "", timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(connect(path)) as database:
            yield database
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _drop(database: sqlite3.Connection) -> dict[str, str]:
    """Drop our tables. It gives the statements that made the user's own indexes and triggers on them."""
    tables = _our_tables(database)
    query = "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL"
    additions = {}
    for kind, name, table, statement in database.execute(query).fetchall():
        if kind == "table" and name.startswith(BOOKKEEPING):
            tables.append(name)
        elif kind != "table" and table.lower() in map(str.lower, tables) and not name.startswith(_OUR_PREFIXES):
            additions[f"{kind} {name}"] = statement
    for table in tables:
        database.execute(f"DROP TABLE {_quoted(table)}")
    return additions


def _stored_columns(database: sqlite3.Connection, table: str, known: Columns) -> Columns:
    python_types = {declared: kind for kind, declared in _TYPES.items()}
    columns = {
        name: OWN.get(name) or Column(python_types.get(declared, str))
        for name, declared in _types(database, table).items()
    }
    for child in _children(database, table):
        name = child.removeprefix(f"{table}_")
        hint = known.get(name, Column())
        inner = _stored_columns(database, child, hint.columns)
        if hint.columns or inner.keys() not in ({"value"}, _PAIRS.keys()):
            columns[name] = replace(hint, columns=inner)
        else:
            columns[name] = Column(dict) if len(inner) > 1 else replace(inner["value"], many=True)
    return columns


def _our_tables(database: sqlite3.Connection) -> list[str]:
    tables = [_MAIN] if {"_source", "_suspect"} <= _types(database, _MAIN).keys() else []
    for table in tables:
        tables += _children(database, table)
    return tables


def _children(database: sqlite3.Connection, table: str) -> list[str]:
    query = """SELECT child.name FROM sqlite_master AS child, pragma_foreign_key_list(child.name) AS reference
               WHERE child.type = 'table' AND reference."table" = ? AND reference."from" = '_parent'"""
    return [name for (name,) in database.execute(query, [table]) if name.startswith(f"{table}_")]


def _types(database: sqlite3.Connection, table: str) -> dict[str, str]:
    query = "SELECT name, type FROM pragma_table_info(?) WHERE name NOT IN ('_id', '_parent', '_position')"
    return dict(database.execute(query, [table]))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _stored(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, list):
        return to_json(value).decode()
    return iso(value) if isinstance(value, date) else value
