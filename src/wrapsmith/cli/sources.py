"""The arguments and options that `extract` and `check` share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from wrapsmith.cli.options import page_options, wrapper_argument
from wrapsmith.run.extraction import MAX_JOBS, TIMEOUT, Extraction, ExtractionSettings
from wrapsmith.values.text import counted
from wrapsmith.wrapper.wrapper import load


def extraction_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command one argument, `extraction`."""

    @wrapper_argument
    @click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
    @click.option(
        "--jobs",
        metavar="N",
        type=click.IntRange(1, MAX_JOBS),
        help="Use N worker processes. Default: every core for a large job, none for a small one.",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is here.")
    @click.option(
        "--page-timeout",
        metavar="SECONDS",
        type=click.FloatRange(0, 86_400, min_open=True),
        help=f"Give up on a page after this long. It needs a worker, so giving it starts one. Default: {TIMEOUT:g}.",
    )
    @page_options
    @functools.wraps(command)
    def with_extraction(wrapper: str, sources: tuple[str, ...], page_timeout: float | None, **rest: Any) -> None:
        shared = {name: rest.pop(name) for name in ("jobs", "scheduler", "base_url", "options")}
        if shared["scheduler"]:
            import logging

            logging.getLogger("distributed.client").disabled = True  # it logs a traceback for what we say in a line
        settings = ExtractionSettings(timeout=page_timeout, **shared)
        command(extraction=Extraction(load(wrapper), sources, settings), **rest)

    return with_extraction


def passed_over(extraction: Extraction) -> list[str]:
    count = extraction.pages.passed_over
    return [f"{counted(count, 'other file')} passed over"] if count else []
