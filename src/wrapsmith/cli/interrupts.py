"""Make one Ctrl-C enough.

Python can lose it. It drops a `KeyboardInterrupt` that is raised in a finaliser or a weak reference's callback, and
sleeps through a signal that comes just before it waits for a lock. One that is raised inside a library's locking may
also leave the lock held, so that tidying up never ends.
"""

import os
import signal
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

EXIT_CODE = 130
_PAUSE = 0.1
_TIDYING_SECONDS = 10.0  # then the process just ends, which every output is made to survive


class _Interrupt(KeyboardInterrupt):
    """Unlike its parent, it can be referred to weakly."""


@contextmanager
def insisting() -> Iterator[None]:
    """Within the block, a Ctrl-C is repeated until it takes effect."""
    is_ours = threading.current_thread() is threading.main_thread()
    if sys.platform == "win32" or not is_ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    watch = _Watch()
    with ExitStack() as undo:
        watch.start(undo)
        try:
            yield
        except Exception as error:
            if watch.raised:  # a library made another error of it
                raise KeyboardInterrupt from error
            raise


class _Watch:
    def __init__(self) -> None:
        self.raised: Callable[[], _Interrupt | None] | None = None
        """Gives the latest interrupt, for as long as it is on its way or being handled."""
        self._ended = threading.Event()

    def start(self, undo: ExitStack) -> None:
        signals, wake = os.pipe()
        os.set_blocking(wake, False)
        thread = threading.Thread(target=self._repeat, args=[signals], daemon=True)
        thread.start()
        undo.callback(thread.join)
        undo.callback(os.close, wake)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(wake, warn_on_full_buffer=False))
        undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, self._handle))
        undo.callback(setattr, sys, "unraisablehook", report := sys.unraisablehook)
        sys.unraisablehook = lambda lost: None if lost.exc_type is _Interrupt else report(lost)
        undo.callback(self._ended.set)

    def _handle(self, *signal_and_frame: object) -> NoReturn:
        raise self._noted(_Interrupt())  # a variable here would keep it alive, through its own traceback

    def _noted(self, interrupt: _Interrupt) -> _Interrupt:
        self.raised = weakref.ref(interrupt)
        return interrupt

    def _repeat(self, signals: int) -> None:
        with os.fdopen(signals, "rb") as numbers:
            while (number := numbers.read(1)) and number[0] != signal.SIGINT:
                pass
            deadline = time.monotonic() + _TIDYING_SECONDS
            # A server, such as the studio's, puts in a handler of its own.
            while signal.getsignal(signal.SIGINT) == self._handle and not self._ended.wait(_PAUSE):
                if time.monotonic() > deadline:
                    os._exit(EXIT_CODE)
                if not (self.raised and self.raised()):
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            numbers.read()  # a signal is written to the pipe until the block ends
