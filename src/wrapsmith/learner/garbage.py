"""Learning makes so many objects that at Python's usual rate, collecting garbage takes a third of its time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 1_000_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    usual = gc.get_threshold()
    if not 0 < usual[0] < _ALLOCATIONS:  # the program, or a run in another thread, has seen to it
        yield
        return
    gc.set_threshold(_ALLOCATIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
