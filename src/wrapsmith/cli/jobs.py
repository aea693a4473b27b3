"""What the commands that take a job file share."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

import click
from msgspec.structs import replace

from wrapsmith.cli.progress import Progress
from wrapsmith.cli.terminal import say
from wrapsmith.run.jobs.sites import SiteRun
from wrapsmith.run.results import PageResult

site_option = click.option(
    "--site", "names", metavar="NAME", multiple=True, help="Take only this site of the job. Repeatable."
)


def show_page(progress: Progress, run: SiteRun, result: PageResult) -> None:
    """Two sites may well have two currencies."""
    currencies = {f"{run.site.name}: {field}": signs for field, signs in result.currencies.items()}
    progress.add(replace(result, currencies=currencies))


@contextmanager
def hiding_secrets(runs: Sequence[SiteRun]) -> Iterator[None]:
    """A crawl's warnings name its URLs."""

    def show(message: Warning | str, *_: object, **__: object) -> None:
        say(f"Warning: {reduce(lambda text, run: run.site.secrets.hidden(text), runs, str(message))}")

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield


def say_errors(runs: Iterable[SiteRun]) -> None:
    say_once(((run, run.error) for run in runs if run.error), prefix="Failed: ")


def say_once(messages: Iterable[tuple[SiteRun, str]], *, prefix: str = "") -> None:
    """Each message, after the names of all the sites that it is about."""
    names: dict[str, list[str]] = {}
    for run, message in messages:
        names.setdefault(run.site.secrets.hidden(message), []).append(run.site.name)
    for message, sites in names.items():
        say(f"{prefix}{', '.join(sites)}: {message}")
