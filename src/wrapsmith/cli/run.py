"""`wrapsmith run`: crawl a job's sites, and say how each fared."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from wrapsmith import shell
from wrapsmith.cli import interrupts
from wrapsmith.cli.delivery import print_json, print_text, withheld
from wrapsmith.cli.jobs import hiding_secrets, say_errors, say_once, show_page, site_option
from wrapsmith.cli.progress import Progress
from wrapsmith.cli.table import table
from wrapsmith.cli.terminal import say
from wrapsmith.extras import require
from wrapsmith.run.health import SEVERITY
from wrapsmith.run.jobs.file import JobFile, read_job
from wrapsmith.run.jobs.notices import send_notices
from wrapsmith.run.jobs.proposals import Proposal, Proposer
from wrapsmith.run.jobs.report import CHANGES, SiteReport, reports_of
from wrapsmith.run.jobs.running import FRESH_HOURS, run_sites
from wrapsmith.run.jobs.sites import SiteRun
from wrapsmith.values.text import counted

_WORDS = {"cmd": ("fc", " &", "move /y"), "powershell": ("fc.exe", ";", "move -Force")}


@click.command()
@click.argument("path", metavar="JOB", type=click.Path(path_type=Path))
@site_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object, for a monitor.")
@click.option(
    "--resume/--no-resume",
    default=None,
    help=f"Go on where a run stopped, or start over. Default: go on if it stopped in the last {FRESH_HOURS} hours.",
)
@click.option("--retry-failed", is_flag=True, help="Keep what each site's last run got, and go on from what failed.")
def run(path: Path, names: tuple[str, ...], as_json: bool, resume: bool | None, retry_failed: bool) -> None:
    """Crawl the sites of a job file into one dataset, and count what changed.

    JOB is a TOML file with a [[sites]] table for each site: a name, urls, a wrapper, and any of crawl's flags. It exits
    with 1 if a site needs a look, or a notice could not be sent.

    \b
    Example:
      python -m http.server 8000 --bind 127.0.0.1 --directory examples &
      SHOP=http://127.0.0.1:8000 wrapsmith run examples/job.toml
    """
    started = time.monotonic()
    job = read_job(path)
    sites = job.named(names)
    if any(site.notify for site in sites):
        require("apprise", extra="notify", purpose="`notify`")
    runs = [SiteRun(site, path, retry_failed=retry_failed) for site in sites]
    proposers = {run: Proposer(run) for run in runs if not run.error}
    with Progress(None) as progress, hiding_secrets(runs):
        datasets = run_sites(job, runs, resume=resume, watch=partial(show_page, progress), on_saved=interrupts.ignore)
    reports = reports_of(runs, datasets)
    say_errors(runs)
    for note in (note for dataset in datasets for note in dataset.notes):
        say(note)
    say_once((run, note) for run in runs if not run.error for note in _notes(run))
    for report in reports:
        if not report.run.error and report.run.status != "ok":
            _propose(job, report, proposers[report.run])
    failures = send_notices(job, reports)
    for failure in failures:
        say(failure)

    troubled = sum(run.status in ("failed", "suspect") for run in runs)
    is_well = not (troubled or failures or any(dataset.has_losses for dataset in datasets))
    tally = f"; {counted(troubled, 'site')} to look at" if troubled else ""
    rows = sum(run.summary.rows for run in runs if not run.error)
    say(f"{counted(rows, 'row')} from {counted(len(runs), 'site')} in {time.monotonic() - started:.1f} s{tally}.")
    if as_json:
        print_json({"ok": is_well, "sites": list(map(_as_data, reports)), "failed_notices": failures})
    else:
        print_text(_as_table(reports))
    sys.exit(0 if is_well else 1)


def _notes(run: SiteRun) -> list[str]:
    resumed = [f"resumed after {counted(run.summary.resumed, 'page')}"] if run.summary.resumed else []
    remarks = [f"{remark[0].upper()}{remark[1:]}." for remark in (*resumed, *run.crawler.remarks())]
    return [*run.crawler.plan.renamed, *run.summary.notes, *withheld(run.summary), *remarks]


def _propose(job: JobFile, report: SiteReport, proposer: Proposer) -> None:
    run = report.run
    uses = Counter(
        Path(each).resolve() for site in job.sites for each in (str(site.wrapper), *site.options.follow.values())
    )
    try:
        report.proposals += proposer.proposals({path for path, count in uses.items() if count > 1})
    except Exception as error:  # the notices must still go out
        say(f"{run.site.name}: No repair could be proposed: {run.site.secrets.hidden(str(error) or repr(error))}")
    for proposal in report.proposals:
        say(_advice(run.site.name, proposal, is_shared=uses[proposal.wrapper.resolve()] > 1))


def _advice(site: str, proposal: Proposal, *, is_shared: bool) -> str:
    old, new, page = map(shell.quote, (proposal.wrapper, proposal.path, proposal.page))
    diff, then, move = _WORDS.get(shell.user_shell(), ("diff", ";", "mv"))
    doubt = "" if proposal.status == "ok" else f", and is still {proposal.status}"
    adopt = (
        f"rename it, and name it in this site's table, since others use {old}" if is_shared else f"{move} {new} {old}"
    )
    return (
        f"{site}: A repair is proposed in {proposal.path}. It finds {counted(proposal.records, 'record')} on the pages "
        f"that it was made from, {proposal.confirmed:,} of them just as in the last good rows{doubt}.\n"
        f"  Review:  {diff} {old} {new}{then} wrapsmith extract {new} {page}\n"
        f"  Adopt:   {adopt}"
    )


def _as_table(reports: Sequence[SiteReport]) -> str:
    rows = [
        {"site": report.run.site.name, "rows": "-" if report.run.error else f"{report.run.summary.rows:,}"}
        | {change: "-" if report.counts is None else f"{report.counts[change]:,}" for change in CHANGES}
        | {"status": report.run.status}
        for report in reports
    ]
    return table(list(rows[0]), rows, width=200)


def _as_data(report: SiteReport) -> dict[str, Any]:
    run = report.run
    return {
        "name": run.site.name,
        "rows": 0 if run.error else run.summary.rows,
        **{change: None if report.counts is None else report.counts[change] for change in CHANGES},
        "status": run.status,
        "reason": run.reason,
        "pages": {status: run.summary.pages[status] for status in ("ok", "missing", *SEVERITY)},
        "output": str(run.site.output.path),
        "proposals": [str(proposal.path) for proposal in report.proposals],
    }
