"""`wrapsmith learn`: write a wrapper from examples, or change one."""

import os
import re
from pathlib import Path

import click

from wrapsmith import shell
from wrapsmith.cli.learn_examples import GivenExamples, assignments, from_file, from_flags
from wrapsmith.cli.learn_more import with_load_more
from wrapsmith.cli.learn_questions import answered
from wrapsmith.cli.learn_settings import WrapperSettings
from wrapsmith.cli.learn_summary import summarize
from wrapsmith.cli.options import expand_globs, page_options
from wrapsmith.cli.terminal import say
from wrapsmith.cli.wrapper_output import check_output, lost_fields
from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import METHODS, Learner, Lesson, NoRule, Slip, ValueNotFound
from wrapsmith.page import Page
from wrapsmith.sources.http import without_credentials
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.pages import open_pages
from wrapsmith.values.dates import DATE_TYPES
from wrapsmith.values.negation import with_marks
from wrapsmith.wrapper.wrapper import Wrapper, load

_EVERY_CELL = "Every value in the examples must be on its page. To leave a column out, start its name with _."
_SELECTOR = re.compile(r"\.?//\*?[a-z\d]*(?:[/\[]|$)|/html\b|(?:h\d|div|span|li|td|p|a)?[.#][a-zA-Z][\w-]*(?:$| |::)")
_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("locations", metavar="PAGE...", nargs=-1, callback=expand_globs)
@click.option("-o", "--output", metavar="WRAPPER", type=_FILE, help="The wrapper file to write.")
@click.option(
    "-f",
    "--field",
    "values",
    metavar="NAME=VALUE",
    multiple=True,
    callback=assignments,
    help="A value on the first page. Repeat a name for several values. NAME= says that there is none, "
    "and NAME!=VALUE that a value, or in a list its record, is wrong.",
)
@click.option("--examples", metavar="FILE", type=_FILE, help="Values from a CSV, XLSX, JSON or JSON Lines file.")
@click.option("--list", "as_list", is_flag=True, help="The page is a list: each name's nth value is the nth record's.")
@click.option(
    "--type",
    "types",
    metavar="NAME=TYPE[:FORMAT]",
    multiple=True,
    callback=assignments,
    help="Convert a field: text, integer, number, price, currency, date, datetime, url, html, lines or pairs.",
)
@click.option(
    "--method", type=click.Choice(METHODS), default="robust", help="All but robust, the default, are for comparison."
)
@click.option("--update", metavar="WRAPPER", type=_FILE, help="Change this wrapper, in place unless -o is given.")
@click.option("--ask", is_flag=True, help="Put the questions one at a time, and learn again from each answer.")
@click.option("--skip-slip", is_flag=True, help="Skip one example that does not fit all the others.")
@click.option("--required", metavar="NAME", multiple=True, help="A record without this field is suspect.")
@click.option("--min-records", metavar="N", type=click.IntRange(0), help="A page with fewer records is suspect.")
@click.option("--next-page", metavar="XPATH", help="The link to the list's next page, if the one found is wrong.")
@click.option("--no-next-page", is_flag=True, help="Keep no link to a next page.")
@click.option("--page-param", metavar="NAME", help="The list pages by counting this parameter up.")
@click.option("--cursor-param", metavar="NAME", help="The parameter that takes the cursor that --next-page selects.")
@click.option("--json", "as_json", is_flag=True, help="Print the rules, the rows and the questions as JSON.")
@page_options
def learn(
    locations: tuple[str, ...],
    output: Path | None,
    values: list[tuple[str, str]],
    examples: Path | None,
    as_list: bool,
    types: list[tuple[str, str]],
    method: str,
    update: Path | None,
    ask: bool,
    skip_slip: bool,
    required: tuple[str, ...],
    min_records: int | None,
    next_page: str | None,
    no_next_page: bool,
    page_param: str | None,
    cursor_param: str | None,
    as_json: bool,
    base_url: str | None,
    options: FetchOptions,
) -> None:
    """Learn a wrapper from values that you copy from a page.

    A PAGE is a file or a URL: HTML, JSON or XML. Give the values of one page, or of two records of a list. Pages
    without values are samples, which show what varies.

    \b
    Examples:
      wrapsmith learn examples/shop/page-1.html -o books.toml --list \\
        -f title=Dune -f price=£9.99 -f title=Frankenstein -f price=£5.25
      wrapsmith learn examples/shop/page-1.html --update books.toml -f "author=Frank Herbert"
    """
    settings = WrapperSettings(required, min_records, next_page, no_next_page, page_param, cursor_param, options)
    if locations and not (values or examples or update):
        raise click.UsageError(
            "Give some values from the page, with -f NAME=VALUE or --examples FILE. "
            f"Or let wrapsmith find its tables: wrapsmith suggest {shell.quote(without_credentials(locations[0]))}"
        )
    if not (output := output or update):
        raise click.UsageError("Name the wrapper file to write, as in -o books.toml.")
    if ask and "-" in locations:
        raise click.UsageError("--ask reads your answers from standard input, so the page cannot come from there.")
    if values and examples:
        raise click.UsageError("Give the values either with -f or with --examples.")
    if not locations and (values or examples or not update):
        raise click.UsageError("Name the PAGE that the values are on: a file or a URL.")
    if not locations and any(type.lower() in DATE_TYPES for _, type in types):
        raise click.UsageError("Name a PAGE to learn the dates' format from, or state it, as in day=date:%d/%m/%Y.")
    if not (values or examples or (update and (types or settings.changes_something))):
        raise click.UsageError("Give some values from the page, with -f NAME=VALUE or --examples FILE.")
    if values and (word := next((each for each in locations if _is_a_word(each)), None)):
        example = shell.quote("a=b c")
        raise click.UsageError(f"There is no page {word!r}. If a value has spaces, put quotes around it: -f {example}.")
    check_output(output, [*locations, *([examples] if examples else [])])

    earlier = load(update) if update else None
    if earlier and as_list and not earlier.spec.records:
        raise click.UsageError(f"{update} is for pages that are one record. For a list, learn a new wrapper.")
    kinds = {name: field.type for name, field in earlier.spec.fields.items()} if earlier else {}
    tables = [name for name, type in (kinds | dict(types)).items() if type.lower() == "pairs"]
    if examples:
        given_examples = from_file(examples, locations, as_list, earlier, tables)
    else:
        given_examples = from_flags(values, locations, as_list, earlier, tables)
    kind = earlier.spec.kind if earlier else None
    pages = open_pages(locations, base_url=base_url, options=options.suited_to(earlier), kind=kind)
    pages = [page.read_as(pages[0].kind) for page in pages]

    wrapper = _taught(pages, given_examples, method, dict(types), earlier, skip_slip=skip_slip)
    wrapper = learned = answered(wrapper) if ask else wrapper
    wrapper = with_load_more(settings.applied(wrapper, pages), locations, pages, options, is_new=not earlier)
    lost = [] if update else lost_fields(output, wrapper)
    wrapper.save(output)
    wrapper.confidence, wrapper.notes = learned.confidence, learned.notes
    summarize(wrapper, earlier, pages, given_examples, output, as_json=as_json)
    if lost:
        say(f"Warning: this replaced a wrapper that had {', '.join(lost)}. To add to one, use --update in place of -o.")


def _is_a_word(location: str) -> bool:
    return re.fullmatch(r"[^./\\:]+[.:]?", location) is not None and location != "-" and not os.path.lexists(location)


def _taught(
    pages: list[Page],
    given_examples: GivenExamples,
    method: str,
    types: dict[str, str],
    earlier: Wrapper | None,
    *,
    skip_slip: bool,
) -> Wrapper:
    lessons = [
        Lesson(page, with_marks(rows if given_examples.is_list else rows[0]))
        for page, rows in zip(pages, given_examples.rows, strict=True)
        if rows
    ]
    samples = [page for page, rows in zip(pages, given_examples.rows, strict=True) if not rows]
    if earlier and not lessons and not types:
        return earlier
    try:
        return Learner().learn(lessons, samples, method=method, types=types, update=earlier, skip_slip=skip_slip)
    except Slip as error:
        raise WrapsmithError(f"{error} Correct it, or take that wrapper with --skip-slip.") from error
    except (ValueNotFound, NoRule) as error:
        hint = given_examples.hint or (_not_found_hint(given_examples) if isinstance(error, ValueNotFound) else "")
        if isinstance(error, ValueNotFound) and not error.value.isascii():
            hint = given_examples.encoding_hint or hint
        raise WrapsmithError(f"{error}\n{hint}".rstrip()) from error


def _not_found_hint(given_examples: GivenExamples) -> str:
    if not given_examples.by_flags:
        return _EVERY_CELL
    if any(
        isinstance(value, str) and _SELECTOR.match(value) for row in given_examples.rows[0] for value in row.values()
    ):
        return "-f takes a value as the page shows it, not a selector. An XPath of your own goes in the wrapper file."
    return "-f describes the first page, so name the page with these values first." if given_examples.rows[1:] else ""
