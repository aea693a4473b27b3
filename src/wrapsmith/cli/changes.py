"""`wrapsmith changes`: what a history's runs added, changed and removed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import click

from wrapsmith.cli.delivery import is_device, opened, writer
from wrapsmith.cli.table import cell
from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.run import previous
from wrapsmith.run.dataset import checked_format
from wrapsmith.run.delivery import cannot_write
from wrapsmith.run.history.changes import changes_since, current_rows, latest_changes, open_history
from wrapsmith.run.history.history import reading
from wrapsmith.run.output import Output
from wrapsmith.run.results import Stopped
from wrapsmith.run.spool import Spool
from wrapsmith.sinks.columns import Column, Columns, Row
from wrapsmith.sinks.format import FORMATS, format_name
from wrapsmith.sinks.schema import CHANGE, OWN
from wrapsmith.sinks.text import to_json
from wrapsmith.values.text import counted


def _moment(context: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is not a date such as 2025-04-03, or 2025-04-03T18:30.") from None


@click.command()
@click.argument("path", metavar="HISTORY", type=click.Path(path_type=Path))
@click.option("--since", metavar="DATE", callback=_moment, help="Give every change from this date or time on, in UTC.")
@click.option("--current", is_flag=True, help="Give the current state: a row for each record that is still there.")
@click.option("--site", metavar="NAME", multiple=True, help="Give only this site's rows. Repeatable.")
@click.option("--key", metavar="FIELD", multiple=True, help="The key, for a history that does not say. Repeatable.")
@click.option("--ignore", metavar="FIELD", multiple=True, help="A difference in this field is no change. Repeatable.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write here, in the format of the extension. Default: a table on a terminal, JSON Lines in a pipe.",
)
@click.option("--format", type=click.Choice(["table", *FORMATS], case_sensitive=False), help="Write this format.")
def changes(
    path: Path,
    since: datetime | None,
    current: bool,
    site: tuple[str, ...],
    key: tuple[str, ...],
    ignore: tuple[str, ...],
    output: str | None,
    format: str | None,
) -> None:
    """Say which records the latest run added, changed or removed.

    HISTORY is an output of `run`, or of `crawl` or `extract` with --key. Each row has _change, and for a change _old:
    the earlier values of the fields that differ.

    \b
    Example:
      wrapsmith extract examples/digest/books.toml examples/shop/page-1.html -o prices.csv --key link
      wrapsmith changes prices.csv
    """
    if since and current:
        raise click.UsageError("Give --since or --current, not both.")
    target = Output(None if output in (None, "-") else Path(output), format)
    if target.path and target.path.resolve() == path.resolve():
        raise WrapsmithError(f"Cannot write {output}: it is the history itself.")
    with closing(Spool()) as rows:
        with reading(path), closing(open_history(path, key=key, ignore=ignore)) as history:
            if unknown := [name for name in site if name not in history.metadata.sites]:
                names = ", ".join(filter(None, history.metadata.sites)) or "none"
                raise WrapsmithError(f"{path} has no site {unknown[0]!r}. It has {names}.")
            if current:
                found = current_rows(history)
            else:
                found = changes_since(history, since) if since else latest_changes(history)
            rows.extend(row for row in found if not site or row.get("_site") in site)
            if not (current or since or history.metadata.before_latest):
                say(f"Note: {path} does not record its runs, so the latest is told by its times. See also --since.")
        _write(rows, _columns(history.columns, current), target, is_dated=bool(since))
        counts = Counter(row.get("_change") for row in rows)
        tally = ", ".join(f"{counts[change]:,} {change}" for change in ("added", "changed", "removed"))
        say(f"{counted(len(rows), 'record')}." if current else f"{tally}." if len(rows) else "No changes.")


def _columns(stored: Columns, is_current: bool) -> Columns:
    site = {name: stored[name] for name in ("_site",) if name in stored}
    fields = {name: column for name, column in stored.items() if name not in OWN}
    page = {name: OWN[name] for name in ("_source", "_suspect")}
    if is_current:
        return site | fields | page
    return CHANGE | site | fields | {"_old": Column()} | page | {"_fetched": OWN["_fetched"]}


def _write(rows: Spool, columns: Columns, output: Output, *, is_dated: bool) -> None:
    if not output.path or is_device(output.path):
        with opened(output.path) as stream:
            name = output.format or ("table" if stream.isatty() else "jsonl")
            if name == "table":
                _write_tables(stream, rows, columns, is_dated)
            else:
                writer(stream, columns, output)(_shaped(rows, columns, name))
        return
    if output.format == "table":
        raise WrapsmithError("--format table is for a terminal. Leave out -o, or choose another format.")
    format = checked_format(output.path, columns, output.format)
    format.origin = "changes"
    try:
        with closing(Spool()) as shaped:
            shaped.extend(format.fitted(_shaped(rows, columns, output.format or format_name(output.path))))
            notes = previous.replace(format, shaped, is_partial=False)
    except OSError as error:
        raise Stopped(cannot_write(output, error)) from error
    for note in (*notes, *format.remarks()):
        say(note)


def _write_tables(stream: IO[bytes], rows: Spool, columns: Columns, is_dated: bool) -> None:
    """A terminal is narrow, so empty columns are left out, and sites with other fields get a table of their own."""
    used: defaultdict[str | None, set[str]] = defaultdict(set)
    for row in rows:
        filled = (name for name, value in row.items() if value not in (None, []))
        used[row.get("_site")].update(filled, row.get("_old") or ())
    hidden = {"_source", "_old"} if is_dated else {"_source", "_old", "_fetched"}
    shown = {site: tuple(name for name in columns if name in names - hidden) for site, names in used.items()}
    for number, names in enumerate(dict.fromkeys(shown.values())):
        own = {name: columns[name] for name in names}
        stream.write(b"\n" if number else b"")
        alike = (row for row in rows if shown[row.get("_site")] == names)
        writer(stream, own, Output(format="table"))(_shaped(alike, own, "table"))


def _shaped(rows: Iterable[Row], columns: Columns, format: str) -> Iterator[Row]:
    for row in rows:
        if (old := row.get("_old")) and format == "table":
            row |= {name: f"{cell(value) or '(none)'} → {cell(row[name]) or '(none)'}" for name, value in old.items()}
        elif old and format not in ("json", "jsonl"):
            row["_old"] = to_json(old).decode()
        yield {name: row[name] for name in columns}
