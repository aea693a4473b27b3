"""Rows that wait on disk."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator

from wrapsmith.sinks.columns import Row

_IN_MEMORY = 8 << 20


class Spool:
    """It is filled first, and can then be read any number of times, one at a time."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (see `close`)
        self._count = 0

    def extend(self, rows: Iterable[Row]) -> None:
        for row in rows:
            pickle.dump(row, self._file)
            self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Row]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        self._file.close()
