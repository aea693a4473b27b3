"""Whether two rows have equal values."""

from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from hashlib import blake2b

import msgspec

from wrapsmith.run.history.metadata import Checkpoint, SiteMetadata
from wrapsmith.sinks.columns import Columns, Row
from wrapsmith.sinks.schema import OWN, only, projected
from wrapsmith.values.text import collapse

NO_KEY = b""
_EXACT = Context(prec=10_000)


class Equality:
    """Compares one site's rows. Ignored fields do not count, nor those that were added after the older row."""

    def __init__(self, columns: Columns, site: SiteMetadata) -> None:
        self.key = site.key
        own = only(columns, site.fields) if site.fields else columns
        self.fields = {name: column for name, column in own.items() if name not in OWN and name not in site.ignore}
        self.fields |= {name: columns[name] for name in site.key}
        self._added = site.fields
        self._marks = {mark for mark in site.fields.values() if mark != Checkpoint()}
        self.has_ages = bool(self._marks)
        """Whether some rows are older than a field."""
        self._fields_without: dict[frozenset[Checkpoint], Columns] = {frozenset(): self.fields}

    def key_of(self, row: Row) -> bytes:
        values = [row[name] for name in self.key]
        return NO_KEY if values.count(None) == len(values) else _digest(values)

    def fields_at(self, number: int, row: Row) -> Columns:
        """The fields that the site had when this row was written. Rows with equal fields share one object."""
        later = frozenset(mark for mark in self._marks if mark.covers(number, row))
        if later not in self._fields_without:
            present = {path for path, mark in self._added.items() if mark not in later}
            self._fields_without[later] = only(self.fields, present | set(self.key))
        return self._fields_without[later]


def digest(row: Row, fields: Columns) -> bytes:
    return _digest(projected(row, fields).values())


def differences(old: Row, new: Row, fields: Columns) -> list[str]:
    old, new = projected(old, fields), projected(new, fields)
    return [name for name in fields if _digest([old[name]]) != _digest([new[name]])]


def unread(row: Row) -> Sequence[str]:
    """The fields that have no value because their page failed or is suspect, which says nothing about the record."""
    return [name for name in row["_suspect"] or () if row.get(name) is None]


def _digest(values: Iterable[object]) -> bytes:
    return blake2b(msgspec.json.encode([plain(value) for value in values]), digest_size=16).digest()


def plain(value: object) -> object:
    """Without the differences that a format does not keep: 4.50 is 4.5, and an empty text or list is no value.

    Text is tidied as a page's is, since an editor or a spreadsheet may have changed its spaces and line ends.
    """
    if isinstance(value, str):
        return "\n".join(filter(None, map(collapse, value.splitlines()))) or None
    if isinstance(value, Decimal):
        return value.normalize(_EXACT) if value else 0
    if isinstance(value, list):
        return [plain(each) for each in value] or None
    if isinstance(value, dict):
        # A label of `pairs` with no value is an empty cell in CSV, as an absent one is.
        return {name: each for name in sorted(value) if (each := plain(value[name])) is not None} or None
    return value
