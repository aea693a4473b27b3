"""`wrapsmith check`: say how far a wrapper can still be trusted on some pages."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from wrapsmith.cli.delivery import opened
from wrapsmith.cli.progress import Progress
from wrapsmith.cli.sources import extraction_options, passed_over
from wrapsmith.cli.table import table
from wrapsmith.cli.terminal import printable, say
from wrapsmith.run.extraction import Extraction
from wrapsmith.run.health import WORST_PAGES, FieldHealth, Health
from wrapsmith.run.results import counted, troubles
from wrapsmith.sinks.text import to_json

if TYPE_CHECKING:
    from wrapsmith.run.answers import Answers

_STATUSES = ("ok", "recovered", "suspect", "missing")
_MISSES_IN_JSON = 1000


@click.command()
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

    \b
    Example:
      wrapsmith learn examples/shop/page-1.html -o books.toml --examples examples/books.csv
      wrapsmith check books.toml 'examples/shop/page-*.html'
    """
    started = time.monotonic()
    health, answers = Health(extraction.wrapper.spec), None
    if expected:
        from wrapsmith.run.answers import Answers

        answers = Answers(expected, extraction)
    with Progress(extraction.pages.count, doubts=False) as progress, closing(extraction.results()) as results:
        for result in results:
            progress.add(result)
            health.add(result)
            if answers:
                answers.add(result)
    is_well = not health.needs_a_look and not (answers and answers.misses)
    if as_json:
        _print(msgspec.json.format(to_json(_as_data(health, answers, is_well))).decode())
    else:
        _print(printable("\n".join(_as_text(health, answers))))
    if answers and answers.strays:
        say(f"{expected} has {counted(answers.strays, 'row')} about pages that were not given.")
    if not extraction.wrapper.spec.learned:
        say("Note: this wrapper has no [learned] table, so it cannot tell a changed site from absent values.")
    size = f"{counted(health.records, 'record')} on {counted(health.pages.total(), 'page')}"
    parts = [f"Checked {size} in {time.monotonic() - started:.1f} s", *troubles(health.pages), *passed_over(extraction)]
    say("; ".join([*parts, "all is well" if is_well else "it needs a look"]) + ".")
    sys.exit(0 if is_well else 1)


def _print(text: str) -> None:
    """The exit code is the verdict, so a reader that leaves early does not change it."""
    with suppress(BrokenPipeError), opened(None) as stream:
        stream.write(f"{text}\n".encode())
        stream.flush()


def _as_text(health: Health, answers: "Answers | None") -> Iterator[str]:
    right = answers.robustness.fields if answers else None
    rows = [
        {"field": name, "status": field.status, **{status: f"{field.pages[status]:,}" for status in _STATUSES}}
        | {"filled": _percent(field.fill) + (" (low)" if field.is_low else ""), "learned": _learned(field)}
        | ({} if right is None else {"robustness": _percent(right.get(name))})
        for name, field in health.fields.items()
    ]
    yield table(list(rows[0]), rows, width=200)
    names_by_reason: dict[str, list[str]] = {}
    for name, field in health.fields.items():
        names_by_reason.setdefault(field.reason, []).append(name)
    yield from _section("Fields", [f"{', '.join(names)}: {why}" for why, names in names_by_reason.items() if why])
    pages = [
        f"failed: {page.reason}" if page.status == "failed" else f"{page.status}: {page.source}: {page.reason}"
        for page in health.worst
    ]
    yield from _section("Worst pages", pages)
    if answers:
        misses = [f"{source}: {miss}" for source, miss in answers.misses[:WORST_PAGES]]
        yield from _section(f"Missed answers ({len(answers.misses):,})", misses)
        yield f"\nRobustness: {_percent(answers.robustness.overall)}"
    if any(field.pages["recovered"] for field in health.fields.values()):
        yield "\nThe site has changed. `wrapsmith repair` relearns the recovered fields from its new pages."
    elif health.pages["suspect"]:
        yield "\nIf the site has changed, `wrapsmith repair` relearns the wrapper from its new pages."


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return [f"\n{title}:", *(f"  {line}" for line in lines)] if lines else []


def _learned(field: FieldHealth) -> str:
    return "-" if field.learned_fill is None else f"{_percent(field.learned_fill)} of {field.learned_from:,}"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _as_data(health: Health, answers: "Answers | None", is_well: bool) -> dict[str, Any]:
    data: dict[str, Any] = {
        "ok": is_well,
        "records": health.records,
        "pages": {status: health.pages[status] for status in (*_STATUSES, "failed")},
        "fields": {
            name: {
                "status": field.status,
                "reason": field.reason,
                "pages": {status: field.pages[status] for status in _STATUSES},
                "fill": field.fill,
                "learned_fill": field.learned_fill,
                "low_fill": field.is_low,
            }
            for name, field in health.fields.items()
        },
        "worst_pages": [{"source": page.source, "status": page.status, "reason": page.reason} for page in health.worst],
    }
    if answers:
        robustness = answers.robustness
        data["robustness"] = {"overall": robustness.overall, "fields": robustness.fields}
        data["misses"] = [
            {"source": source, "field": miss.field, "expected": miss.expected, "found": miss.found}
            for source, miss in answers.misses[:_MISSES_IN_JSON]
        ]
    return data
