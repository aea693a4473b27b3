"""Make one Ctrl-C enough, and ignore it once a run has succeeded."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

EXIT_CODE = 130
_GRACE_SECONDS = 10.0
_is_enforced = threading.Event()  # a program that calls the commands itself keeps its own handling of signals


@contextmanager
def enforced() -> Iterator[None]:
    """End the process if it outlives a Ctrl-C by `_GRACE_SECONDS`. Every output survives being killed.

    Python can lose a `KeyboardInterrupt`, as in a finaliser, and an interrupted library can hang on its own lock.
    """
    received, sender = socket.socketpair()
    sender.setblocking(False)

    def watch() -> None:
        with received:
            if bytes([signal.SIGINT]) in iter(lambda: received.recv(1), b""):
                threading.Event().wait(_GRACE_SECONDS)
                if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
                    os._exit(EXIT_CODE)

    _is_enforced.set()
    threading.Thread(target=watch, daemon=True).start()
    sys.unraisablehook = lambda lost: None if is_cause_of(lost.exc_value) else sys.__unraisablehook__(lost)
    with sender:
        signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        try:
            yield
        finally:
            signal.set_wakeup_fd(-1)


def ignore() -> None:
    """Call it once the output is in place. A user who was told to resume now would add the rows again."""
    if _is_enforced.is_set():
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def is_cause_of(error: BaseException | None) -> bool:
    """Whether `error` is a Ctrl-C, or what a library has made of one."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or is_cause_of(error.__context__))
