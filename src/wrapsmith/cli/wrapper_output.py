"""Refuse to write a wrapper over anything that is not one, or rows over a page."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.sinks.format import FORMATS, format_name
from wrapsmith.wrapper.wrapper import Wrapper, load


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
    if _is_among(output, inputs):
        return "it is also an input"
    if output.suffix.lower().lstrip(".") in FORMATS:
        return "that is a name for rows, which `wrapsmith extract` writes"
    if output.exists() and output.suffix != ".toml" and output.stat().st_size:
        try:
            load(output)
        except WrapsmithError:
            return "it holds something other than a wrapper"
    return None


def _is_among(output: Path, inputs: Iterable[str | Path]) -> bool:
    for each in inputs:
        with suppress(OSError):  # a URL, or a missing file, which is reported when it is read
            if output.samefile(each):
                return True
    return False


def check_rows_output(output: Path, inputs: Iterable[str | Path]) -> None:
    try:
        format_name(output)
    except WrapsmithError as error:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise WrapsmithError(
            f"End the name {output} in .toml for a wrapper, or in one of {endings} for rows."
        ) from error
    if _is_among(output, inputs):
        raise WrapsmithError(f"Cannot write {output}: it is also one of the pages. Give -o another place.")


def lost_fields(output: Path, wrapper: Wrapper) -> list[str]:
    """Those of the wrapper in `output` that saving `wrapper` there would lose."""
    try:
        return [name for name in load(output).spec.fields if name not in wrapper.spec.fields]
    except WrapsmithError:
        return []
