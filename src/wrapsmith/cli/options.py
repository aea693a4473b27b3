"""Options that several commands share, so that one flag means one thing everywhere."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from wrapsmith.cli.flags import flags_of
from wrapsmith.errors import WrapsmithError
from wrapsmith.page.kinds import PAGE_KINDS, PageKind
from wrapsmith.run.delivery import Output
from wrapsmith.sinks.format import FORMATS
from wrapsmith.sources.folders import files_of, is_glob
from wrapsmith.sources.http import is_url
from wrapsmith.sources.options import FetchOptions


def _check_address(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    if url is not None and not url.lower().startswith(("http://", "https://")):
        raise click.BadParameter(f"{url!r} does not start with https:// or http://.")
    return url


def expand_globs(context: click.Context, argument: click.Parameter, locations: tuple[str, ...]) -> tuple[str, ...]:
    """A glob in quotes means in every command what it does in `extract`. If it matches no HTML, JSON or XML will do."""
    pages: list[str] = []
    for location in locations:
        if is_url(location) or not is_glob(location):
            pages.append(location)
        elif matches := next(filter(None, (_matches(location, kind) for kind in PAGE_KINDS)), None):
            named = set(map(Path, pages))  # on Windows, a glob gives backslashes
            pages += [path for path in matches if Path(path) not in named]
        else:
            raise WrapsmithError(f"No page matches {location}.")
    return tuple(pages)


def _matches(glob: str, kind: PageKind) -> list[str]:
    return [file.path for file in files_of(glob, kind) if file.kind]


def _check_wrapper(context: click.Context, argument: click.Parameter, path: str) -> str:
    if is_url(path) or path.lower().endswith((".html", ".htm")) or os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise click.UsageError("Name the WRAPPER first: the .toml file that `learn` or `studio` wrote.")
    return path


wrapper_argument = click.argument("wrapper", type=click.Path(), callback=_check_wrapper)
base_url_option = click.option(
    "--base-url",
    metavar="URL",
    callback=_check_address,
    help="The address of saved pages, which makes their links absolute.",
)


def page_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `base_url` and `options`, as `open_pages` takes them."""
    return base_url_option(flags_of(FetchOptions)(command))


def output_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command one argument, `output`, for `cli.delivery.deliver`."""

    @click.option(
        "-o",
        "--output",
        "path",
        metavar="FILE",
        help="Write here, in the format of the extension. Default: a table on a terminal, JSON Lines in a pipe.",
    )
    @click.option("--format", type=click.Choice(["table", *FORMATS], case_sensitive=False), help="Write this format.")
    @click.option("--resume", is_flag=True, help="Go on where a run to this file stopped, or start if none did.")
    @click.option("--append", is_flag=True, help="Add to the file, and give each row a _fetched time.")
    @click.option(
        "--key",
        metavar="FIELD",
        multiple=True,
        help="Append only the rows that are new or changed, telling them apart by this field. Repeatable.",
    )
    @click.option(
        "--ignore",
        metavar="FIELD",
        multiple=True,
        help="With --key, a difference in this field is no change. Repeatable.",
    )
    @click.option("--removals", is_flag=True, help="Append a row for each record that is gone, and a _change column.")
    @click.option("--strict", is_flag=True, help="Keep suspect rows out of the output.")
    @functools.wraps(command)
    def with_output(
        path: str | None,
        format: str | None,
        resume: bool,
        append: bool,
        key: tuple[str, ...],
        strict: bool,
        ignore: tuple[str, ...],
        removals: bool,
        **rest: Any,
    ) -> None:
        file = None if path in (None, "-") else Path(path)
        command(
            output=Output(file, format, resume, append or bool(key) or removals, key, strict, ignore, removals), **rest
        )

    return with_output
