"""What the commands that take a job file share."""

from collections.abc import Iterable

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


def say_errors(runs: Iterable[SiteRun]) -> None:
    say_once(((run, run.error) for run in runs if run.error), prefix="Failed: ")


def say_once(messages: Iterable[tuple[SiteRun, str]], *, prefix: str = "") -> None:
    """Each message, after the names of all the sites that it is about."""
    names: dict[str, list[str]] = {}
    for run, message in messages:
        names.setdefault(run.site.secrets.hidden(message), []).append(run.site.name)
    for message, sites in names.items():
        say(f"{prefix}{', '.join(sites)}: {message}")
