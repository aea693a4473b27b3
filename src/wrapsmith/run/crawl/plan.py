"""What a crawl is to do, checked before anything is fetched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.journal import fingerprints
from wrapsmith.sinks.columns import Column, Columns, columns_of
from wrapsmith.sources.inputs import Start
from wrapsmith.wrapper.model import NO_MORE, Field
from wrapsmith.wrapper.wrapper import Wrapper


@dataclass(frozen=True, eq=False)
class MappedWrapper:
    """A wrapper, and the column that each of its fields fills."""

    wrapper: Wrapper
    columns: dict[str, str]
    link: str | None = None
    """The column that links to its pages. The crawl's own wrapper has none."""


@dataclass(frozen=True)
class Download:
    link: str
    column: str
    folder: str


@dataclass(eq=False)
class Level:
    """A list, what is added to each of its records, and perhaps the list that each leads to."""

    mapped: MappedWrapper
    details: list[MappedWrapper] = field(default_factory=list)
    """Each comes after the one whose page holds its link."""
    downloads: list[Download] = field(default_factory=list)
    inner: "Level | None" = None

    @property
    def added(self) -> list[str]:
        """The columns that links fill."""
        return [*(name for each in self.details for name in each.columns.values()), *(d.column for d in self.downloads)]

    @property
    def all_columns(self) -> list[str]:
        """Its own, and those of the levels below."""
        return [*self.mapped.columns.values(), *self.added, *(self.inner.all_columns if self.inner else ())]


class Plan:
    def __init__(
        self,
        wrapper: Wrapper,
        starts: Sequence[Start],
        follows: Mapping[str, Wrapper],
        downloads: Mapping[str, str],
        max_pages: int | None,
    ) -> None:
        """`follows` and `downloads` give a wrapper and a folder, by the column that holds the link."""
        self.wrapper, self.starts, self.max_pages = wrapper, starts, max_pages
        self.follows, self._downloads = follows, downloads
        self._fields: dict[str, Field] = dict(wrapper.spec.fields)
        self.renamed: list[str] = []
        """A sentence for each field whose column has another name."""
        self.top = Level(MappedWrapper(wrapper, {name: name for name in wrapper.spec.fields}))
        self._levels = dict.fromkeys(wrapper.spec.fields, self.top)
        waiting = dict(follows)
        while waiting:
            link = next((name for name in waiting if name in self._fields), next(iter(waiting)))
            self._follow(link, waiting.pop(link))
        files = {self._download(link, folder): self._fields[link].many for link, folder in downloads.items()}
        self.inputs = {name: self._free(name, "input") for name in starts[0].values}
        """By its name in the table, each input's column."""
        kinds = columns_of(self._fields) | {name: Column(many=many) for name, many in files.items()}
        own = {name: kinds[name] for name in (*self.top.all_columns, "_source", "_suspect")}
        self.columns: Columns = {name: Column() for name in self.inputs.values()} | own

    @property
    def lacks_next_page(self) -> bool:
        """A feed or a sitemap is whole without one."""
        spec = self.wrapper.spec
        pages = spec.next_page or spec.page_param or spec.load_more not in (None, NO_MORE)
        return bool(spec.records) and not pages and spec.kind != "xml"

    @property
    def identity(self) -> dict[str, str]:
        """What must be the same for the crawl to be resumed."""
        parts: dict[str, object] = {
            "wrapper": self.wrapper.spec,
            "start URLs": [start.url for start in self.starts],
            "use of --follow": {name: linked.spec for name, linked in self.follows.items()},
        }
        # A journal of the first release has none of these.
        later = {
            "use of --data": [start.form for start in self.starts if start.form],
            "inputs": [start.values for start in self.starts if start.values],
            "use of --download": dict(self._downloads),
        }
        return fingerprints(parts | {name: part for name, part in later.items() if part})

    def _follow(self, link: str, wrapper: Wrapper) -> None:
        self._check_link("--follow", link, several=False)
        level, spec = self._levels[link], wrapper.spec
        names = {name: self._free(name, link, beside=spec.fields) for name in spec.fields}
        mapped = MappedWrapper(wrapper, names, link)
        if not spec.records and not any(template.records for template in spec.templates):
            level.details.append(mapped)
        elif level.inner:
            raise WrapsmithError(
                f"--follow: both {level.inner.mapped.link!r} and {link!r} lead from one record to a list, and their "
                "rows cannot be paired. Crawl once for each."
            )
        else:
            level.inner = Level(mapped)
            level = level.inner
        for name, column in names.items():
            self._fields[column], self._levels[column] = spec.fields[name], level

    def _download(self, link: str, folder: str) -> str:
        self._check_link("--download", link, several=True)
        column = f"{link}_file"
        while column in self._levels:
            column += "_"
        self._levels[column] = self._levels[link]
        self._levels[link].downloads.append(Download(link, column, folder))
        return column

    def _check_link(self, flag: str, name: str, *, several: bool) -> None:
        if not (found := self._fields.get(name)):
            raise WrapsmithError(f"{flag}: the row has no field {name!r}. It has {', '.join(self._fields)}.")
        if (found.many and not several) or found.fields or found.type not in ("text", "url"):
            raise WrapsmithError(f"{flag}: the field {name!r} must hold {'links' if several else 'one link'}.")

    def _free(self, name: str, prefix: str, beside: Mapping[str, object] = {}) -> str:
        """SQLite and Excel take names that differ only in case for one."""
        taken, column = {each.casefold() for each in self._levels}, name
        while column.casefold() in taken or (column != name and column in beside):
            column = f"{prefix}_{column}"
        if column != name:
            origin = "the input" if prefix == "input" and not beside else f"the field from the page at {prefix}"
            self.renamed.append(f"The row has {name} already, so {origin} is called {column}.")
        return column
