"""Refuse to write a wrapper over anything that is not one."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.sinks.format import FORMATS
from wrapsmith.wrapper.wrapper import load


def check_output(output: Path, inputs: Iterable[str | Path]) -> None:
    try:
        objection = _objection(output, inputs)
    except OSError as error:
        raise WrapsmithError(f"Cannot write {output}: {error.strerror}.") from error
    if objection:
        raise WrapsmithError(f"Cannot write {output}: {objection}. -o names the wrapper, as in -o books.toml.")


def _objection(output: Path, inputs: Iterable[str | Path]) -> str | None:
    if not output.parent.is_dir():
        return f"there is no folder {output.parent}"
    if str(output) == "-" or (output.exists() and not output.is_file()):
        return "it is not a file"
    for each in inputs:
        with suppress(OSError):  # a URL, or a missing file, which is reported when it is read
            if output.samefile(each):
                return "it is also an input"
    if output.suffix.lower().lstrip(".") in FORMATS:
        return "that is a name for rows, which `wrapsmith extract` writes"
    if output.exists() and output.suffix != ".toml" and output.stat().st_size:
        try:
            load(output)
        except WrapsmithError:
            return "it holds something other than a wrapper"
    return None
