"""What a history's rows do not say: its keys, where the latest run begins, and when each field was added."""

from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import msgspec
from msgspec import Struct

from wrapsmith.errors import WrapsmithError
from wrapsmith.sinks.columns import Column, Columns, Row

FORMAT = 1
_TYPES = {kind.__name__: kind for kind in (str, int, Decimal, date, datetime, dict)}


class Checkpoint(Struct, frozen=True):
    """The end of a history at some moment.

    Two runs may fall in one second, and a row's number changes when older rows are deleted, so it takes both.
    """

    rows: int = 0
    newest: str = ""

    def covers(self, number: int, row: Row) -> bool:
        return number <= self.rows and timestamp(row["_fetched"]) <= self.newest


class SiteMetadata(Struct, omit_defaults=True):
    key: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    fields: dict[str, Checkpoint] = {}
    """By each field's path, the rows that are older than the field."""


class StoredColumn(Struct, omit_defaults=True):
    type: str = "str"
    many: bool = False
    columns: dict[str, "StoredColumn"] = {}


class Metadata(Struct):
    format: int = FORMAT
    before_latest: Checkpoint | None = None
    sites: dict[str, SiteMetadata] = {}
    """The rows of `extract` and `crawl` have no site, and are those of ""."""
    columns: dict[str, StoredColumn] = {}


def decoded(content: bytes | str | None, place: Path) -> Metadata:
    if not content:
        return Metadata()
    try:
        data = msgspec.json.decode(content, type=dict)
        if isinstance(data.get("format"), int) and data["format"] > FORMAT:
            raise WrapsmithError(f"A newer wrapsmith wrote {place}. Upgrade.")
        return msgspec.convert(data, Metadata)
    except msgspec.DecodeError as error:
        raise ValueError(f"the record of its runs in {place} is damaged; without it, the rows still read") from error


def sidecar(history: Path) -> Path:
    """Where the metadata is, for a format that has no place for it."""
    target = history.resolve()
    return target.with_name(f".{target.name}.meta")


def timestamp(moment: datetime | None) -> str:
    """In UTC, and sorting in the order of time. A time with no zone is in UTC already."""
    if moment is None:
        return ""
    return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()[:19] + "Z"


def described(columns: Columns) -> dict[str, StoredColumn]:
    return {
        name: StoredColumn(each.type.__name__, each.many, described(each.columns)) for name, each in columns.items()
    }


def columns_from(stored: dict[str, StoredColumn]) -> Columns:
    return {
        name: Column(_TYPES.get(each.type, str), each.many, columns_from(each.columns)) for name, each in stored.items()
    }
