"""`wrapsmith repair`: relearn what a redesign broke, and show each change."""

from pathlib import Path

import click

from wrapsmith import learner, shell
from wrapsmith.cli.flags import flags_of
from wrapsmith.cli.options import base_url_option, expand_globs, wrapper_argument
from wrapsmith.cli.terminal import say, show
from wrapsmith.cli.wrapper_output import check_output
from wrapsmith.page import Page
from wrapsmith.run.earlier_output import earlier_rows
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.pages import open_pages
from wrapsmith.values.text import counted, quoted
from wrapsmith.wrapper.wrapper import Wrapper, load


@click.command()
@wrapper_argument
@click.argument("locations", metavar="PAGE...", nargs=-1, required=True, callback=expand_globs)
@click.option(
    "-o",
    "--output",
    metavar="WRAPPER",
    type=click.Path(path_type=Path),
    required=True,
    help="The wrapper file to write, which may be the one that was read.",
)
@click.option(
    "--previous",
    metavar="OUTPUT",
    type=click.Path(path_type=Path),
    help="An output or a history from before the change. Its values that are still on the pages guide the repair.",
)
@base_url_option
@flags_of(FetchOptions, without=["load_more"])
def repair(
    wrapper: str,
    locations: tuple[str, ...],
    output: Path,
    previous: Path | None,
    base_url: str | None,
    options: FetchOptions,
) -> None:
    """Relearn what broke when a wrapper's site changed.

    It needs the new pages and no examples. Healthy fields and comments stay as they are. The exit code is 1 if a field
    cannot be recovered, or is empty though it was always filled.

    \b
    Example:
      wrapsmith learn examples/shop/page-1.html -o books.toml --examples examples/books.csv
      wrapsmith repair books.toml examples/shop-redesigned/page-1.html -o repaired.toml
    """
    check_output(output, [*locations, str(previous)] if previous else locations)
    broken = load(wrapper)
    rows = earlier_rows(previous, broken.spec) if previous else []
    pages = open_pages(locations, base_url=base_url, options=options.suited_to(broken), kind=broken.spec.kind)
    result = learner.repair(broken, pages, previous=rows)
    result.wrapper.save(output)

    for change in result.changes:
        show(_described(change))
    changed = [_name(change.field) for change in result.changes]
    outcome = f"Repaired {', '.join(changed)}." if changed else "Nothing was changed."
    show(f"Wrote {output}. {outcome}")
    if guesses := [_name(change.field) for change in result.changes if change.guess]:
        say(f"Warning: check the samples of what was guessed: {', '.join(guesses)}.")
    # After a redesign, an optional field may only seem to be absent.
    empty = [name for name in _never_filled(result.wrapper, pages) if result.changes and name not in result.unrecovered]
    if empty:
        say(f"Warning: no record here has {', '.join(empty)}, so that could not be checked.")
    if result.unrecovered:
        say(f"Not recovered, and left as before: {', '.join(map(_name, result.unrecovered))}.")
    doubts = [(page, report) for page in pages if (report := result.wrapper.check(page)).status == "suspect"]
    for page, report in doubts[:1]:
        say(f"Still suspect on {counted(len(doubts), 'page')}. {page.name}: {report.reason}")
    if empty or doubts or result.unrecovered:
        say(f"If the value is there, teach it: wrapsmith learn PAGE --update {shell.quote(output)} -f NAME=VALUE")
    click.get_current_context().exit(1 if result.unrecovered else 0)


def _never_filled(wrapper: Wrapper, pages: list[Page]) -> list[str]:
    records = [record for page in pages for record in wrapper.check(page).records]
    return [name for name in wrapper.spec.fields if all(record[name] is None for record in records)]


def _name(field: str) -> str:
    return {learner.RECORDS: "(records)", learner.NEXT_PAGE: "(next page)"}.get(field, field)


def _described(change: learner.Change) -> str:
    guess = "  (a guess)" if change.probability is None else f"  (a guess, {min(change.probability, 0.99):.0%} likely)"
    return (
        f"{_name(change.field)}{guess * change.guess}\n"
        f"  old       {change.old}\n"
        f"  new       {change.new}\n"
        f"  evidence  {change.evidence}\n"
        f"  sample    {change.sample if change.field == '_records' else quoted(change.sample)}\n"
    )
