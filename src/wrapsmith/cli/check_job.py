"""`wrapsmith check JOB`: crawl a job's sites, write nothing, and say how far each wrapper can still be trusted."""

import sys
import time
from pathlib import Path

import click

from wrapsmith.cli.delivery import print_json, print_text
from wrapsmith.cli.health import as_data, as_text
from wrapsmith.cli.jobs import hiding_secrets, say_errors, show_page, site_option
from wrapsmith.cli.progress import Progress
from wrapsmith.cli.terminal import say
from wrapsmith.run.health import Health
from wrapsmith.run.jobs.file import read_job
from wrapsmith.run.jobs.sites import SiteRun, side_by_side
from wrapsmith.values.text import counted


@click.command("check")
@click.argument("path", metavar="JOB", type=click.Path(path_type=Path))
@site_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object, for a monitor.")
def check_job(path: Path, names: tuple[str, ...], as_json: bool) -> None:
    """Crawl the sites of a job file, write nothing, and say how far each wrapper can still be trusted."""
    started = time.monotonic()
    runs = [SiteRun(site, path, is_dry=True) for site in read_job(path).named(names)]
    healths: dict[SiteRun, Health] = {}

    def examine(run: SiteRun) -> None:
        health = Health(*((each.wrapper.spec, each.columns) for each in run.mapped_wrappers.values()))
        for result in run.results():
            show_page(progress, run, result)
            health.add(result)
        healths[run] = health

    with Progress(None, doubts=False) as progress, hiding_secrets(runs):
        side_by_side(runs, examine)
    say_errors(runs)
    unwell = [run.site.name for run in runs if run.error or healths[run].needs_a_look]
    if as_json:
        sites = [
            {"name": run.site.name}
            | (
                {"ok": False, "error": run.error}
                if run.error
                else as_data(healths[run], None, run.site.name not in unwell)
            )
            for run in runs
        ]
        print_json({"ok": not unwell, "sites": sites})
    else:
        parts = ([f"failed: {run.error}"] if run.error else as_text(healths[run], None) for run in runs)
        print_text("\n\n".join("\n".join([f"[{run.site.name}]", *part]) for run, part in zip(runs, parts, strict=True)))
    verdict = f"look at {', '.join(unwell)}" if unwell else "all is well"
    say(f"Checked {counted(len(runs), 'site')} in {time.monotonic() - started:.1f} s; {verdict}.")
    sys.exit(1 if unwell else 0)
