"""Messages for a person. They go to stderr, and nothing from a page can act on the terminal."""

import errno
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show(result: str) -> None:
    """Print to stdout. A character that its encoding lacks is escaped."""
    encoding = sys.stdout.encoding or "utf-8"
    with detecting_closed_pipe():
        print(printable(result).encode(encoding, "backslashreplace").decode(encoding), flush=True)


@contextmanager
def detecting_closed_pipe() -> Iterator[None]:
    """Windows reports a write to a closed pipe as an invalid argument."""
    try:
        yield
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            raise BrokenPipeError from error
        raise
