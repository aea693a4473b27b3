"""An open history: its columns, metadata, rows and index."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.history.equality import Equality
from wrapsmith.run.history.index import Index
from wrapsmith.run.history.metadata import Checkpoint, Metadata, SiteMetadata, columns_from, decoded, described, sidecar
from wrapsmith.run.history.store import Store, UnreadableRow, entry, open_store, set_entry
from wrapsmith.run.spool import Spool
from wrapsmith.sinks.columns import Columns
from wrapsmith.sinks.format import OtherColumns, OutputFormat
from wrapsmith.sinks.schema import OWN, paths, union
from wrapsmith.sinks.sqlite import Sqlite, connected
from wrapsmith.sinks.text import Json, JsonLines
from wrapsmith.values.text import counted


@dataclass(frozen=True)
class SiteSettings:
    """How a run tells one site's records apart."""

    columns: Columns
    key: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    is_compared: bool = True
    """If not, the run appends every row."""


class History:
    def __init__(self, wanted: OutputFormat, sites: Mapping[str, SiteSettings], *, may_write: bool) -> None:
        """`wanted` has the columns of the rows that `sites` would add. A reader gives neither."""
        self.path, self._may_write = wanted.path, may_write
        self.metadata = read_metadata(wanted)
        known = columns_from(self.metadata.columns) | wanted.columns
        stored = _in_order(wanted.with_columns(known).stored_columns(), known) if wanted.exists() else {}
        if stored or not (may_write or isinstance(wanted, JsonLines | Json)):  # these have no header
            self._check(stored, wanted.columns)
        self.format = wanted.with_columns(union(stored, wanted.columns))
        self.format.origin, self.columns = wanted.origin, self.format.columns
        default_site = self._default_site(stored, sites)
        self.store: Store = open_store(wanted.with_columns(stored) if stored else None, self.columns, default_site)
        self._equalities: dict[str, Equality] = {}
        self._is_described = bool(self.metadata.sites) or any(site.is_compared for site in sites.values())
        self._is_described |= bool(stored) and stored != self.columns
        if default_site and "" in self.metadata.sites:
            self.metadata.sites[default_site] = self.metadata.sites.pop("")
        for name, site in sites.items():
            self._describe(name, site, stored)

    def _check(self, stored: Columns, wanted: Columns) -> None:
        if not self._may_write:
            if not {"_source", "_suspect", "_fetched"} <= stored.keys():
                raise WrapsmithError(f"{self.path} is not a history. One is written with --key, or by `wrapsmith run`.")
        # The sites of a job come and go, and so do their fields. One wrapper that lacks a field is another wrapper.
        elif {"_source", "_suspect", "_fetched"} - stored.keys() or (
            "_site" not in wanted and stored.keys() - wanted.keys() - {"_change"}
        ):
            raise OtherColumns(self.path, stored, [name for name in wanted if name not in ("_site", "_change")])

    def _default_site(self, stored: Columns, sites: Mapping[str, SiteSettings]) -> str:
        """The site of a job that takes over the rows of a history that `extract` or `crawl` began."""
        if not stored or "_site" in stored or "_site" not in self.columns:
            return ""
        return next(iter(sites))

    def _describe(self, name: str, site: SiteSettings, stored: Columns) -> None:
        earlier = self.metadata.sites.get(name)
        had = earlier.fields if earlier and earlier.fields else dict.fromkeys(paths(stored), Checkpoint())
        fields = {path: had.get(path) or self.end for path in paths(site.columns) if path not in OWN}
        key, ignore = (earlier.key, earlier.ignore) if earlier and not site.is_compared else (site.key, site.ignore)
        self.metadata.sites[name] = SiteMetadata(key, ignore, fields)

    @cached_property
    def end(self) -> Checkpoint:
        return self.store.end(self.metadata.before_latest or Checkpoint())

    @cached_property
    def index(self) -> Index:
        return Index(self.store, self.equality, may_write=self._may_write)

    def equality(self, site: str) -> Equality:
        if site not in self._equalities:
            known = self.metadata.sites.get(site, SiteMetadata())
            if lost := [name for name in known.key if name not in self.columns]:
                raise ValueError(f"it has no column {lost[0]}, which is its key")
            self._equalities[site] = Equality(self.columns, known)
        return self._equalities[site]

    def append(self, rows: Spool) -> None:
        """Add a run's rows, all or none."""
        self.__dict__.pop("end", None)  # someone else may have added to a database meanwhile
        self.metadata.before_latest, self.metadata.columns = self.end, described(self.columns)
        metadata = msgspec.json.encode(self.metadata) if self._is_described else None
        if isinstance(self.format, Sqlite) and self.store.is_temporary:
            self.format.save(rows)
            self.close()
            self.store = open_store(self.format, self.columns, "")
            if metadata:
                set_entry(self.store.database, "metadata", metadata)
        else:
            self.store.append(self.format, rows, metadata)
        if self.__dict__.pop("index", None) and not self.store.is_temporary:
            with suppress(sqlite3.Error):  # the rows are safe, and the next run catches up
                Index(self.store, self.equality, may_write=True)

    def close(self) -> None:
        self.store.database.close()


def read_metadata(format: OutputFormat) -> Metadata:
    if not format.exists():
        return Metadata()
    if isinstance(format, Sqlite):
        with connected(format.path) as database:
            return decoded(entry(database, "metadata"), format.path)
    place = sidecar(format.path)
    return decoded(place.read_bytes() if place.exists() else None, place)


def _in_order(columns: Columns, known: Columns) -> Columns:
    return {name: columns[name] for name in known if name in columns} | columns


@contextmanager
def reading(path: Path, *, to_append: bool = False) -> Iterator[None]:
    """Turns whatever is wrong with a history's content into one message."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (ValueError, OSError, sqlite3.Error) as error:
        count = error.rows_before if isinstance(error, UnreadableRow) else 0
        place = f", after its first {counted(count, 'row')}" if count else ""
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        if to_append:
            raise WrapsmithError(
                f"Cannot append to {path}: it does not read as this wrapper's output{place} ({cause}). "
                "Mend it, or start a new file."
            ) from error
        raise WrapsmithError(f"Cannot read {path} as a history{place}: {cause}.") from error
