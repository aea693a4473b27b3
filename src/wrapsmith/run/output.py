"""Where a run's rows go, and where they come from."""

from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.results import PageResult
from wrapsmith.sinks.columns import Columns, Row
from wrapsmith.sinks.schema import OWN
from wrapsmith.wrapper.wrapper import Wrapper

Producer: TypeAlias = Callable[[Iterator[PageResult]], Generator[PageResult, None, None]]
"""Given the results that a resumed run already has, in their order, it yields the rest."""

Watcher: TypeAlias = Callable[[PageResult], None]

Recall: TypeAlias = Callable[[Row], Row | None]
"""Given a row that has only a list's fields, the history's whole row if those fields are unchanged."""


@dataclass(frozen=True)
class Output:
    """Under the names of the flags. A site in a job file takes the same."""

    path: Path | None = None
    format: str | None = None
    resume: bool = False
    append: bool = False
    key: tuple[str, ...] = ()
    strict: bool = False
    ignore: tuple[str, ...] = ()
    removals: bool = False

    @property
    def is_compared(self) -> bool:
        """Whether only the rows that the history lacks are added."""
        return bool(self.key) or self.removals

    @property
    def is_history(self) -> bool:
        return self.append or self.is_compared

    def check_fields(self, columns: Columns) -> None:
        fields = [name for name in columns if name not in OWN]
        if unknown := [name for name in self.key if name not in fields and name != "_source"]:
            raise WrapsmithError(f"The key {unknown[0]!r} is not a field. Use any of {', '.join(fields)}, or _source.")
        if unknown := [name for name in self.ignore if name not in fields]:
            raise WrapsmithError(f"Cannot ignore {unknown[0]!r}: it is not a field. Use any of {', '.join(fields)}.")
        if both := [name for name in self.ignore if name in self.key]:
            raise WrapsmithError(f"Cannot ignore {both[0]!r}: it is part of the key.")
        if self.ignore and not self.is_compared:
            raise WrapsmithError("Fields can be ignored only where rows are compared. Give a key too.")


@dataclass(frozen=True)
class Origin:
    name: str = ""
    """The name of the wrapper's file, or the job's."""
    can_tell_empty: bool = False
    """Whether the wrapper can tell a list that is empty from a page that it no longer understands."""
    is_whole: Callable[[], bool] = lambda: True
    """Asked after the last page. It is false if the run was cut short on purpose."""
    take_recall: Callable[[Recall], None] | None = None
    """Called before the first page, if the output is a history."""

    @classmethod
    def of(cls, path: str | Path, wrapper: Wrapper) -> Self:
        return cls(Path(path).name, wrapper.spec.learned is not None)


@dataclass(frozen=True)
class Part:
    """The rows that one wrapper gives to an output."""

    produce: Producer
    columns: Columns
    output: Output
    identity: Mapping[str, str]
    """What must be the same for a run to be resumed, such as "wrapper", each with a fingerprint."""
    origin: Origin
    site: str = ""
