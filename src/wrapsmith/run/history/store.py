"""A history's rows by number, whatever its format.

SQLite is read where it lies. Any other format is first copied into a temporary database, so that one index serves all.
"""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain

from wrapsmith.files import replacing
from wrapsmith.run.history.metadata import Checkpoint, sidecar, timestamp
from wrapsmith.run.spool import Spool
from wrapsmith.sinks.columns import Columns, Row, row_converter
from wrapsmith.sinks.format import OutputFormat
from wrapsmith.sinks.schema import projected
from wrapsmith.sinks.sqlite import BOOKKEEPING, Sqlite, connect
from wrapsmith.values.text import quoted


class UnreadableRow(ValueError):
    def __init__(self, rows_before: int, cause: Exception) -> None:
        super().__init__(getattr(cause, "strerror", None) or str(cause))
        self.rows_before = rows_before


class Store:
    """`database` has a table `records` with `_id` and `_fetched`.

    Rows are read with the `stored` format's columns, and given with `columns`. A row with no site is `default_site`'s.
    """

    is_temporary = True

    def __init__(self, stored: OutputFormat | None, columns: Columns, default_site: str) -> None:
        self.columns, self.default_site = columns, default_site
        self._stored = stored
        self.database = self._connect()

    def _connect(self) -> sqlite3.Connection:
        database = connect(None)
        database.execute("CREATE TABLE records (_id INTEGER PRIMARY KEY, _fetched TEXT, row BLOB)")
        database.execute("BEGIN")
        convert, count = row_converter(self.columns), 0
        try:
            for stored in self._stored.read() if self._stored else ():
                row = self._with_site(convert(projected(stored, self.columns)))
                cells = timestamp(row["_fetched"]), pickle.dumps(row)
                database.execute("INSERT INTO records (_fetched, row) VALUES (?, ?)", cells)
                count += 1
        except (ValueError, OSError) as error:
            database.close()
            raise UnreadableRow(count, error) from error
        database.execute("COMMIT")
        return database

    def _with_site(self, row: Row) -> Row:
        return row | {"_site": self.default_site} if self.default_site else row

    def rows(self, condition: str, *values: object, needed: Iterable[str] = ()) -> Iterator[tuple[int, Row]]:
        """In order, with their numbers. If only some columns are `needed`, the others may be left out."""
        query = f"SELECT _id, row FROM records WHERE {condition} ORDER BY _id"
        return ((number, pickle.loads(row)) for number, row in self.database.execute(query, values))

    def row(self, number: int) -> Row:
        return next(self.rows("_id = ?", number))[1]

    @property
    def last(self) -> int:
        return int(self.database.execute("SELECT coalesce(max(_id), 0) FROM records").fetchone()[0])

    def count(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM records").fetchone()[0])

    def end(self, earlier: Checkpoint) -> Checkpoint:
        """`earlier` spares reading the rows that it covers."""
        query = "SELECT coalesce(max(_fetched), '') FROM records WHERE _id > ?"
        (newest,) = self.database.execute(query, [0 if self.is_temporary else earlier.rows]).fetchone()
        return Checkpoint(self.last, max(str(newest), earlier.newest))

    def append(self, format: OutputFormat, rows: Spool, metadata: bytes | None) -> None:
        """All the rows or none. `format` may have more columns than the file."""
        # The metadata goes first: it does no harm if the rows never come, but they would be misread without it.
        if metadata or not self._stored:
            save_metadata(format, metadata)
        if self._stored and self._stored.columns != format.columns:
            format.save(chain((row for _, row in self.rows("1")), rows))
        elif len(rows) or not self._stored:
            format.save(rows, append=True)


class SqliteStore(Store):
    is_temporary = False

    def __init__(self, stored: Sqlite, columns: Columns, default_site: str) -> None:
        self._sqlite = stored
        self._convert = row_converter(columns)
        super().__init__(stored, columns, default_site)

    def _connect(self) -> sqlite3.Connection:
        return connect(self._sqlite.path)

    def rows(self, condition: str, *values: object, needed: Iterable[str] = ()) -> Iterator[tuple[int, Row]]:
        stored, columns, convert = self._sqlite, self.columns, self._convert
        if names := set(needed):
            stored = stored.with_columns({name: each for name, each in stored.columns.items() if name in names})
            columns = {name: each for name, each in columns.items() if name in names}
            convert = row_converter(columns)
        for number, row in stored.select(self.database, condition, *values):
            try:
                yield number, self._with_site(convert(projected(row, columns)))
            except ValueError as error:
                raise ValueError(f"in the row whose _id is {quoted(number)}, {error}") from error

    def append(self, format: OutputFormat, rows: Spool, metadata: bytes | None) -> None:
        assert isinstance(format, Sqlite)
        with self.database:
            self.database.execute("BEGIN IMMEDIATE")
            format.insert(self.database, rows)
            if self.default_site:
                self.database.execute("UPDATE records SET _site = ? WHERE _site IS NULL", [self.default_site])
            if metadata:
                set_entry(self.database, "metadata", metadata)
        self._sqlite, self.default_site = format, ""


def open_store(stored: OutputFormat | None, columns: Columns, default_site: str) -> Store:
    return (
        SqliteStore(stored, columns, default_site)
        if isinstance(stored, Sqlite)
        else Store(stored, columns, default_site)
    )


def save_metadata(format: OutputFormat, metadata: bytes | None) -> None:
    if metadata is None:
        sidecar(format.path).unlink(missing_ok=True)
    else:
        with replacing(sidecar(format.path)) as draft:
            draft.write_bytes(metadata)


def entry(database: sqlite3.Connection, name: str) -> str | None:
    """A value from the history's own table of names and values."""
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [BOOKKEEPING]).fetchone():
        return None
    found = database.execute(f"SELECT value FROM main.{BOOKKEEPING} WHERE name = ?", [name]).fetchone()
    return str(found[0]) if found else None


def set_entry(database: sqlite3.Connection, name: str, value: bytes) -> None:
    database.execute(f"CREATE TABLE IF NOT EXISTS {BOOKKEEPING} (name TEXT PRIMARY KEY, value TEXT)")
    database.execute(f"REPLACE INTO {BOOKKEEPING} VALUES (?, ?)", [name, value.decode()])
