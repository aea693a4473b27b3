"""`wrapsmith check`: say how far a wrapper can still be trusted on some pages."""

import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from wrapsmith.cli.delivery import print_json, print_text
from wrapsmith.cli.health import as_data, as_text
from wrapsmith.cli.progress import Progress
from wrapsmith.cli.sources import extraction_options, passed_over
from wrapsmith.cli.terminal import say
from wrapsmith.run.extraction import Extraction
from wrapsmith.run.health import Health
from wrapsmith.run.results import troubles
from wrapsmith.run.settings_file import is_job
from wrapsmith.values.text import counted


class _Check(click.Command):
    """A job file brings its own sources and options, so it has a command of its own under the same name."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        if any(each.lower().endswith(".toml") and is_job(Path(each)) for each in args):
            from wrapsmith.cli.check_job import check_job

            return check_job.make_context(info_name, args, parent, **extra)
        return super().make_context(info_name, args, parent, **extra)


@click.command(cls=_Check)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object, for a monitor.")
@click.option(
    "--expected",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Compare with these known answers, written as for `learn --examples`, and measure robustness.",
)
@extraction_options
def check(extraction: Extraction, as_json: bool, expected: Path | None) -> None:
    """Say how far a wrapper can still be trusted on some pages.

    A SOURCE is as for `extract`. It exits with 1 if a page failed or is suspect, a field was recovered or is filled
    far less often than when it was learned, or a known answer is missed.

    A job file may take the place of WRAPPER and SOURCE, with --json and --site. Its sites are crawled as by `run`.

    \b
    Example:
      wrapsmith learn examples/shop/page-1.html -o books.toml --examples examples/books.csv
      wrapsmith check books.toml "examples/shop/page-*.html"
    """
    started = time.monotonic()
    health, answers = Health((extraction.wrapper.spec, {})), None
    if expected:
        from wrapsmith.run.answers import KnownAnswers

        answers = KnownAnswers(expected, extraction)
    with Progress(extraction.pages.count, doubts=False) as progress, closing(extraction.results()) as results:
        for result in results:
            progress.add(result)
            health.add(result)
            if answers:
                answers.add(result)
    is_well = not health.needs_a_look and not (answers and answers.misses)
    if as_json:
        print_json(as_data(health, answers, is_well))
    else:
        print_text("\n".join(as_text(health, answers)))
    if answers and answers.strays:
        say(f"{expected} has {counted(answers.strays, 'row')} about pages that were not given.")
    if not extraction.wrapper.spec.learned:
        say("Note: this wrapper has no [learned] table, so it cannot tell a changed site from absent values.")
    size = f"{counted(health.records, 'record')} on {counted(health.pages.total(), 'page')}"
    parts = [f"Checked {size} in {time.monotonic() - started:.1f} s", *troubles(health.pages), *passed_over(extraction)]
    say("; ".join([*parts, "all is well" if is_well else "it needs a look"]) + ".")
    sys.exit(0 if is_well else 1)
