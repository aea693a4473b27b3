"""`wrapsmith suggest`: show a page's tables with no examples, and save one as a wrapper or as rows."""

from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from wrapsmith import learner, shell
from wrapsmith.cli.delivery import deliver, print_json
from wrapsmith.cli.learn_more import with_load_more
from wrapsmith.cli.learn_summary import as_data, notes_on, some_rows
from wrapsmith.cli.options import expand_globs, page_options
from wrapsmith.cli.terminal import say, show
from wrapsmith.cli.wrapper_output import check_output, check_rows_output, lost_fields
from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.run.delivery import Output
from wrapsmith.run.results import PageResult, result_of
from wrapsmith.sinks.columns import columns_of
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.pages import open_pages
from wrapsmith.values.text import counted
from wrapsmith.wrapper.validation import check_name
from wrapsmith.wrapper.wrapper import Wrapper

_ROWS_SHOWN = 6


@click.command()
@click.argument("locations", metavar="PAGE...", nargs=-1, required=True, callback=expand_globs)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Save a suggestion: as a wrapper if this ends in .toml, and else as rows, in the format of the extension.",
)
@click.option("--pick", metavar="N", type=click.IntRange(1), help="Take this suggestion. Default, with -o: the first.")
@click.option(
    "-c",
    "--columns",
    metavar="NAME[=NEW],...",
    multiple=True,
    help="Keep only these columns, in this order. NAME=NEW also renames one. Repeatable.",
)
@click.option("--rename", metavar="NAME=NEW,...", multiple=True, help="Rename columns, and keep the rest. Repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print the suggestions as JSON, with all their rows.")
@page_options
def suggest(
    locations: tuple[str, ...],
    output: Path | None,
    pick: int | None,
    columns: tuple[str, ...],
    rename: tuple[str, ...],
    as_json: bool,
    base_url: str | None,
    options: FetchOptions,
) -> None:
    """Find the tables on a page, with no examples.

    A PAGE is a file or a URL: HTML, JSON or XML. Pages after the first are samples, which show what varies, and their
    rows are written too. It exits with 1 if there is nothing to suggest.

    \b
    Examples:
      wrapsmith suggest examples/shop/page-1.html
      wrapsmith suggest examples/shop/page-1.html -o books.csv
      wrapsmith suggest examples/shop/page-1.html -o books.toml --columns title=book,price
    """
    kept, renamed = _pairs(columns), _pairs(rename)
    is_for_rows = output is not None and output.suffix.lower() != ".toml"
    if output:
        (check_rows_output if is_for_rows else check_output)(output, locations)
    pages = open_pages(locations, base_url=base_url, options=options)
    found = dict(enumerate(map(options.saved_in, learner.suggest(pages[0], samples=pages[1:])), 1))
    if not found:
        if as_json:
            print_json([])
        say(_nothing_in(pages, options))
        raise click.exceptions.Exit(1)
    if pick and pick not in found:
        raise WrapsmithError(f"There is no suggestion {pick}. {pages[0].name} has {counted(len(found), 'suggestion')}.")
    if pick or output or kept or renamed:
        found = {pick or 1: _with_columns(found[pick or 1], kept, renamed)}

    number, wrapper = next(iter(found.items()))
    if output and not is_for_rows:
        wrapper = found[number] = with_load_more(wrapper, locations, pages, options, is_new=True)
        lost = lost_fields(output, wrapper)
        wrapper.save(output)
        if lost:
            say(f"Warning: this replaced a wrapper that had {', '.join(lost)}.")
    if as_json:
        print_json([{"number": each, **as_data(own, pages)} for each, own in found.items()])
    elif not is_for_rows:
        show(
            "\n\n".join([*(_preview(each, own, pages) for each, own in found.items()), _advice(wrapper, pages, output)])
        )
    if output and is_for_rows:
        _write_rows(wrapper, pages, output)


def _pairs(given: Iterable[str]) -> list[tuple[str, str]]:
    """Each name, and what it is to be called."""
    parts = [part.partition("=") for each in given for part in each.split(",") if part.strip()]
    return [(name.strip(), (new if equals else name).strip()) for name, equals, new in parts]


def _with_columns(wrapper: Wrapper, kept: Sequence[tuple[str, str]], renamed: Sequence[tuple[str, str]]) -> Wrapper:
    spec = wrapper.spec
    for name, new in (*kept, *renamed):
        if name not in spec.fields:
            raise WrapsmithError(f"There is no column {name!r}. The columns are {', '.join(spec.fields)}.")
        check_name(new)
    for name in (name for name, _ in renamed if kept and name not in dict(kept)):
        raise WrapsmithError(f"--rename names {name!r}, which --columns leaves out. Add it there.")
    pairs = [(name, dict(renamed).get(name, new)) for name, new in kept or [(name, name) for name in spec.fields]]
    sources: dict[str, str] = {}
    for name, new in pairs:
        if sources.setdefault(new, name) != name:
            raise WrapsmithError(f"Both {sources[new]} and {name} would be called {new!r}. Give one another name.")
    assert spec.learned
    learned = replace(spec.learned, fields={new: spec.learned.fields[name] for new, name in sources.items()})
    fields = {new: spec.fields[name] for new, name in sources.items()}
    return wrapper.revised(replace(spec, fields=fields, learned=learned))


def _nothing_in(pages: Sequence[Page], options: FetchOptions) -> str:
    varying = " that vary from page to page" if len(pages) > 1 else ""
    scripts = " If a script builds the page, add --render." * (pages[0].kind == "html" and not options.needs_browser)
    return (
        f"Nothing to suggest: {pages[0].name} has no list and no labelled facts{varying}.{scripts} "
        "To teach it values yourself, use `wrapsmith learn`."
    )


def _preview(number: int, wrapper: Wrapper, pages: Sequence[Page]) -> str:
    fields, records = wrapper.spec.fields, [record for page in pages for record in wrapper.check(page).records]
    what = f"A list of {counted(len(records), 'record')}" if wrapper.spec.records else "The page as one record"
    rows = some_rows(fields, records, _ROWS_SHOWN, may_turn=True)
    return f"{number}. {what}, with {counted(len(fields), 'column')}\n\n{rows}"


def _advice(wrapper: Wrapper, pages: Sequence[Page], output: Path | None) -> str:
    if output is None:
        return "For rows, add -o rows.csv, and for a wrapper, -o wrapper.toml. --pick N takes another than the first."
    records = [record for page in pages for record in wrapper.check(page).records]
    command = shell.command(["wrapsmith", "learn", pages[0].name, "--update", str(output)])
    return "\n".join([f"Wrote {output}. To change it, add flags to: {command}", *notes_on(wrapper, pages, records)])


def _write_rows(wrapper: Wrapper, pages: Sequence[Page], output: Path) -> None:
    """From the pages at hand, which are not fetched again."""

    def results(_: Iterable[PageResult]) -> Generator[PageResult, None, None]:
        return (result_of(wrapper.check(page), page.name) for page in pages)

    is_paged = wrapper.next_page(pages[-1]) is not None
    hint = ["the list goes on: for all of it, save a wrapper with -o wrapper.toml, and crawl"] * is_paged
    deliver(
        results, columns_of(wrapper.spec.fields), Output(output), identity={}, total=len(pages), remarks=lambda: hint
    )
