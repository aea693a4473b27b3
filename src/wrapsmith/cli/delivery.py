"""Send a run's rows where the user said, and tell them how it went."""

import atexit
import gc
import io
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any, NoReturn

import msgspec

from wrapsmith.cli import interrupts
from wrapsmith.cli.progress import Progress
from wrapsmith.cli.terminal import detecting_closed_pipe, printable, say
from wrapsmith.errors import WrapsmithError
from wrapsmith.run.delivery import Output, Producer, to_file, to_stream
from wrapsmith.run.output import Origin
from wrapsmith.run.results import Stopped, Summary, troubles
from wrapsmith.sinks.columns import Columns, Row
from wrapsmith.sinks.format import format_for
from wrapsmith.sinks.text import TextFormat, to_json
from wrapsmith.values.text import counted

_TABLE_ROWS = 1000  # a table needs its rows to settle its widths, so a long one is printed in parts


def deliver(
    produce: Producer,
    columns: Columns,
    output: Output,
    *,
    identity: Mapping[str, str],
    total: int | None = None,
    remarks: Callable[[], list[str]] = list,
    origin: Origin | None = None,
) -> NoReturn:
    """Run `produce` to its end, with progress, messages, a summary and the exit code.

    `identity` and `origin` are as in a `Part`. `total` is the number of pages, and `remarks` adds to the summary.
    """
    started = time.monotonic()
    if output.path and not is_device(output.path):
        if output.format == "table":
            raise WrapsmithError("--format table is for a terminal. Leave out -o, or choose another format.")
        try:
            with Progress(total) as progress:
                summary = to_file(
                    produce, columns, output, identity, watch=progress.add, origin=origin, on_saved=interrupts.ignore
                )
        except KeyboardInterrupt:
            say("To go on from here, run the same command with --resume.")
            raise
    else:
        if output.resume or output.is_history or output.ignore:
            raise WrapsmithError("--resume, --append, --key, --ignore and --removals need a file. Give one with -o.")
        with opened(output.path) as stream, Progress(total, bar=not stream.isatty()) as progress:
            summary = to_stream(produce, writer(stream, columns, output), strict=output.strict, watch=progress.add)
    for note in (*summary.notes, *withheld(summary)):
        say(note)
    say(_one_line(summary, remarks(), time.monotonic() - started))
    atexit.register(gc.freeze)  # Python's last collection takes longer than all of a small run's work
    sys.exit(summary.exit_code)


def is_device(path: Path) -> bool:
    """Such as /dev/null, /dev/stdout or a named pipe, which is written to and never replaced."""
    try:
        return path.is_char_device() or path.is_fifo() or str(path) == "/dev/stdout"
    except OSError as error:
        raise WrapsmithError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def opened(device: Path | None) -> Iterator[IO[bytes]]:
    """The device, or standard output. A write that fails stops the run."""
    try:
        # Our own buffer: what a failed write leaves in it is not tried again when Python exits.
        raw = _Device(device, "a") if device else _standard_output()
    except OSError as error:
        raise WrapsmithError(f"Cannot write {device or 'to standard output'}: {error.strerror}.") from error
    stream = _Terminal(raw) if raw.isatty() else io.BufferedWriter(raw)
    try:
        yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Stopped(f"Stopped: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):  # a write that failed fails again
            stream.close()


def _standard_output() -> io.RawIOBase:
    descriptor = sys.stdout.fileno()
    if os.isatty(descriptor):  # for a Windows console, `open` gives a class that writes Unicode
        return open(descriptor, "wb", buffering=0, closefd=False)
    return _Device(descriptor, "w", closefd=False)


class _Device(io.FileIO):
    def write(self, data: Any) -> int:
        with detecting_closed_pipe():
            return super().write(data)


def print_text(text: str) -> None:
    _print(printable(text))


def print_json(data: object) -> None:
    _print(msgspec.json.format(to_json(data)).decode())


def _print(text: str) -> None:
    """The exit code is the verdict, so a reader that leaves early does not change it."""
    with suppress(BrokenPipeError), opened(None) as stream:
        stream.write(f"{text}\n".encode())
        stream.flush()


class _Terminal(io.BufferedWriter):
    def write(self, data: Any) -> int:
        super().write(printable(bytes(data).decode().replace("\r\n", "\n")).encode())
        self.flush()
        return len(data)


def writer(stream: IO[bytes], columns: Columns, output: Output) -> Callable[[Iterator[Row]], None]:
    name = output.format or ("table" if stream.isatty() else "jsonl")
    format = None if name == "table" else format_for(Path("-"), columns, name)
    if format and not isinstance(format, TextFormat):
        raise WrapsmithError(f"--format {name} needs a file. Give one with -o.")

    def write(rows: Iterator[Row]) -> None:
        if isinstance(format, TextFormat):
            format.emit(stream, rows)
        else:
            from wrapsmith.cli.table import table

            while part := list(islice(rows, _TABLE_ROWS)):
                stream.write(f"{table(list(columns), part)}\n".encode())
        stream.flush()

    return write


def withheld(summary: Summary) -> list[str]:
    doubts = ", ".join(f"{name} in {count:,}" for name, count in summary.doubts.most_common())
    return [f"--strict kept out {counted(summary.withheld, 'row')} with a suspect field: {doubts}."] if doubts else []


def _one_line(summary: Summary, remarks: list[str], seconds: float) -> str:
    parts = [f"{counted(summary.rows, 'row')} from {counted(summary.pages.total(), 'page')} in {seconds:.1f} s"]
    if summary.history:
        parts.append(", ".join(f"{count:,} {outcome}" for outcome, count in summary.history.items()))
    parts += troubles(summary.pages)
    if summary.resumed:
        parts.append(f"resumed after {counted(summary.resumed, 'page')}")
    return "; ".join([*parts, *remarks]) + "."
