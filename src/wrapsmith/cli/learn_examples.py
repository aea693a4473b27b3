"""The examples that `learn` is given, by `-f` or in a file, as rows for each page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from wrapsmith.cli.terminal import say
from wrapsmith.errors import WrapsmithError
from wrapsmith.shell import quote
from wrapsmith.sources.examples import gathered, read_examples
from wrapsmith.values.negation import NOT_KEY
from wrapsmith.values.nesting import nested
from wrapsmith.wrapper.report import Record
from wrapsmith.wrapper.wrapper import Wrapper


@dataclass(frozen=True)
class GivenExamples:
    rows: list[list[Record]]
    """For each page, its examples. A sample has none."""
    is_list: bool
    by_flags: bool
    hint: str = ""
    """What else the user may have meant."""
    encoding_hint: str = ""
    """For a value outside ASCII that is not found."""


def assignments(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> list[tuple[str, str]]:
    pairs = []
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals or not name.strip():
            raise click.BadParameter(f"{text!r} is not of the form {option.metavar}.")
        pairs.append((name.strip(), value.strip()))
    return pairs


def from_flags(
    values: Sequence[tuple[str, str]],
    locations: Sequence[str],
    as_list: bool,
    earlier: Wrapper | None,
    tables: Sequence[str],
) -> GivenExamples:
    pairs = [(name, value or None) for name, value in values if not name.endswith("!")]
    wrong = [(name[:-1].strip(), value) for name, value in values if name.endswith("!")]
    if name := next((name for name, value in wrong if not value), None):
        given, meant = quote(f"{name}!="), quote(f"{name}=")
        raise WrapsmithError(f"-f {given} needs the value that is wrong. To say that there is none, write {meant}.")
    counts = Counter(name for name, _ in pairs)
    equally_often = len(set(counts.values())) == 1
    if as_list and pairs and not equally_often:
        (most, often), *_, (least, seldom) = counts.most_common()
        raise WrapsmithError(
            f"With --list every name is given once for each record, but {most} has {often} values and {least} has "
            f"{seldom}. Where a record has none, write -f {quote(f'{least}=')}. "
            "For several values in a record, use --examples."
        )
    on_a_list = bool(earlier and earlier.spec.records)
    takes_several = earlier and any(field.many for name, field in earlier.spec.fields.items() if name in counts)
    if as_list or (on_a_list and equally_often and not takes_several):
        columns = [[value for other, value in pairs if other == name] for name in counts]
        rows = [dict(zip(counts, row, strict=True)) for row in zip(*columns, strict=True)]
    else:
        rows = [gathered(pairs)] if pairs else []
    rows = [nested(row, tables) for row in rows]
    is_list = as_list or on_a_list
    rows = _with_rejections(rows, wrong, is_list, earlier)
    hint = ""
    if equally_often and len(pairs) > len(counts) and not is_list:
        hint = "The repeated names were read as several values of one record. If they are records, add --list."
    elif len(counts) == 1 and len(rows) > 1 and not as_list:
        hint = "Each value was read as another record's. If they are one record's, give one of its other fields too."
    return GivenExamples([rows, *([] for _ in locations[1:])][: len(locations)], is_list, True, hint)


def _with_rejections(
    rows: list[Record], wrong: Sequence[tuple[str, str]], is_list: bool, earlier: Wrapper | None
) -> list[Record]:
    """In a list, `NAME!=VALUE` says that no record has that value, unless the field has several."""
    several = [name for name, field in earlier.spec.fields.items() if field.many] if earlier else []
    for name, value in wrong:
        if is_list and name not in several:
            rows = [*rows, {name: value, NOT_KEY: "yes"}]
            continue
        first = rows[0] if rows else {}
        given = first.get(name) or []
        rows = [first | {name: [*(given if isinstance(given, list) else [given]), {NOT_KEY: value}]}, *rows[1:]]
    return rows


def from_file(
    path: Path, locations: Sequence[str], as_list: bool, earlier: Wrapper | None, tables: Sequence[str]
) -> GivenExamples:
    examples = read_examples(path, earlier.spec.fields if earlier else None, tables)
    pairing = examples.pair(locations, as_list=as_list or bool(earlier and earlier.spec.records))
    if pairing.strays:
        stray = pairing.strays[0]
        problem = f"{path}: {stray.place} is about {stray.source}, which is not among the pages given."
        if not earlier:
            raise WrapsmithError(f"{problem} Give that page too, or remove the row.")
        # An output file covers a whole run, and a correction is to a page or two of it.
        say(f"Warning: {problem} Rows not used for that reason: {len(pairing.strays)}.")
    in_order = not examples.names_pages and not pairing.is_list and len(examples.rows) > 1
    hint = "The rows were paired with the pages in order. If they are all records of the first page, add --list."
    encoding = (
        f'The likely cause is the encoding: {path} is not UTF-8, and was read as Windows-1252. Save it as "CSV UTF-8".'
    )
    return GivenExamples(
        pairing.rows, pairing.is_list, False, hint if in_order else "", encoding if examples.is_encoding_guessed else ""
    )
