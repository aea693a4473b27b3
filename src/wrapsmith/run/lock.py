"""Let only one run at a time write an output."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wrapsmith.errors import WrapsmithError


@contextmanager
def locked(output: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    target = output.resolve()
    target.parent.stat()  # filelock would make a folder that is missing
    path = target.with_name(f".{target.name}.lock")
    lock = FileLock(path, timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise WrapsmithError(f"Another run is writing {output}. Wait for it to end.") from None
    except OSError:  # a file system without locks; any other fault shows when the journal is opened
        pass
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows, releasing it removes it
            path.unlink()
        lock.release()
