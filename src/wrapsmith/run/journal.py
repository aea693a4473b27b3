"""The journal beside an output: every finished page's result, until the output is written from them.

It is JSON Lines: a header, a line for each page, and perhaps a last line that says the output is being written.
A kill can only tear the last line, which is then dropped.
"""

import glob
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import msgspec

from wrapsmith.errors import WrapsmithError
from wrapsmith.run.lock import locked
from wrapsmith.run.results import PageResult
from wrapsmith.sinks.columns import Columns, row_type

FORMAT = 1
_START_OVER = "Run the command without --resume to start over."


class CannotResume(WrapsmithError):
    pass


class _Header(msgspec.Struct):
    format: int
    identity: dict[str, str] = msgspec.field(default={}, name="job")


class SaveMarker(msgspec.Struct, omit_defaults=True):
    """A run began to write the output."""

    earlier_rows: int
    is_last_id: bool = False
    """Whether `earlier_rows` is the number of the last row, and not a count, which is slow in a large database."""
    is_whole: bool = False


def fingerprints(parts: Mapping[str, object]) -> dict[str, str]:
    """A digest of each thing that must be the same for a run to be resumed.

    A journal keeps only these, because the things themselves may hold a password.
    """
    encode = msgspec.json.Encoder(order="sorted").encode
    return {name: blake2b(encode(part), digest_size=16).hexdigest() for name, part in parts.items()}


def journal_path(output: Path, site: str = "") -> Path:
    """Each site of a job has a journal of its own."""
    target = output.resolve()
    part = f".{blake2b(site.encode(), digest_size=6).hexdigest()}" if site else ""
    return target.with_name(f".{target.name}{part}.journal")


def result_decoder(columns: Columns) -> Callable[[bytes], PageResult]:
    typed = msgspec.defstruct("Entry", [("rows", list[row_type(columns)], [])], bases=(PageResult,))  # type: ignore[misc]
    return msgspec.json.Decoder(typed).decode  # type: ignore[return-value]


def changes_since(earlier: bytes, header: bytes) -> list[str]:
    """The parts of a run's identity that differ between the first lines of two journals."""
    return _changes(*(msgspec.json.decode(line, type=_Header).identity for line in (earlier, header)))


def _changes(earlier: Mapping[str, str], identity: Mapping[str, str]) -> list[str]:
    return [name for name in {**identity, **earlier} if identity.get(name) != earlier.get(name)]


class Journal:
    """An output's journal holds its lock. A site's takes none, since the job holds that."""

    def __init__(
        self, output: Path, columns: Columns, identity: Mapping[str, str], *, resume: bool, site: str = ""
    ) -> None:
        self._output, target = output, output.resolve()
        self.path = journal_path(output, site)
        self._decode = result_decoder(columns)
        self.pages = 0
        self.save_marker: SaveMarker | None = None
        self._held = ExitStack()
        try:
            if not site:
                self._held.enter_context(locked(output))
            self._stream = self._held.enter_context(self.path.open("ab"))
            end = self._resumed(identity) if resume else 0
            self._stream.truncate(end)
            if not end:
                self._write(_Header(FORMAT, dict(identity)))
            for draft in target.parent.glob(f".{glob.escape(target.name)}.[0-9]*.tmp*"):  # left by a killed run
                draft.unlink(missing_ok=True)
        except BaseException:
            self.close()
            raise

    def _resumed(self, identity: Mapping[str, str]) -> int:
        """Count the whole lines, and return where they end."""
        with self.path.open("rb") as lines:
            first = lines.readline()
            if not first.endswith(b"\n"):
                return 0
            self._check(first, identity)
            end = len(first)
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                try:
                    self._decode(line)
                except ValueError:
                    with suppress(ValueError):
                        self.save_marker = msgspec.json.decode(line, type=SaveMarker)
                        end += len(line)
                    break
                self.pages += 1
                end += len(line)
        return end

    def _check(self, line: bytes, identity: Mapping[str, str]) -> None:
        problem = f"Cannot resume {self._output}:"
        try:
            header = msgspec.json.decode(line, type=_Header)
        except ValueError as error:
            raise CannotResume(f"{problem} {self.path} is damaged. {_START_OVER}") from error
        if header.format > FORMAT:
            raise CannotResume(f"{problem} a newer wrapsmith began it. Upgrade. {_START_OVER}")
        if changed := _changes(header.identity, identity):
            raise CannotResume(f"{problem} the {' and the '.join(changed)} changed since it began. {_START_OVER}")

    def add(self, result: PageResult) -> None:
        self._write(result)
        self.pages += 1

    def results(self) -> Iterator[PageResult]:
        """The pages that are in the journal now."""
        return self._results(self.pages)

    def _results(self, count: int) -> Iterator[PageResult]:
        with self.path.open("rb") as lines:
            lines.readline()
            for _ in range(count):
                yield self._decode(lines.readline())

    def mark_saving(self, marker: SaveMarker) -> None:
        """Lets a resumed run tell whether its rows were added, if this one is killed before `remove`."""
        if self.save_marker is None:
            with self.path.open("ab") as stream:  # the journal may have been closed
                stream.write(msgspec.json.encode(marker) + b"\n")
                stream.flush()
                os.fsync(stream.fileno())

    def remove(self) -> None:
        with suppress(OSError):
            self._stream.close()  # Windows cannot remove an open file
        self.path.unlink(missing_ok=True)

    def close(self) -> None:
        with suppress(OSError):  # on a full disk, the line that failed fails again
            self._held.close()

    def _write(self, entry: Any) -> None:
        self._stream.write(msgspec.json.encode(entry) + b"\n")
        self._stream.flush()
