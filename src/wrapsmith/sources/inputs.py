"""Where a crawl starts: URLs, lists of them, and templates that a table fills in."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.decoding import decode
from wrapsmith.sources.examples import MAX_FILE_BYTES, read_table
from wrapsmith.sources.http import is_url, without_credentials
from wrapsmith.sources.kinds import kind_of

_PLACE = re.compile(r"\{([^{}\"]+)\}")


@dataclass(frozen=True)
class Start:
    url: str
    form: str | None = field(default=None, repr=False)
    values: Mapping[str, str | None] = field(default_factory=dict)
    """The row of inputs that it was made from."""


def starts_of(locations: Sequence[str], form: str | None, inputs: str | None) -> list[Start]:
    """A location is a URL, or a file that lists URLs. With `inputs`, each URL and the form are templates."""
    if [*locations, inputs].count("-") > 1:
        raise WrapsmithError("Standard input can be read only once, and `-` is given twice.")
    if inputs is not None and not locations:
        locations, inputs = [inputs], None
    urls = [url for each in locations for url in ([each] if _is_template(each, inputs) else _listed(each))]
    if not urls:
        raise WrapsmithError("Name a URL to start from, or a file that lists some.")
    if inputs is None:
        if unfilled := _PLACE.search(form or ""):
            raise WrapsmithError(f"--data has {unfilled[0]}, and no table to fill it from. Add --inputs FILE.")
        return [Start(url, form) for url in urls]
    name = _named(inputs)
    rows = read_table(_content(inputs), name)
    columns = list(dict.fromkeys(column for _, row in rows for column in row))
    if not any(_PLACE.search(each) for each in (*urls, form or "")):
        raise WrapsmithError(
            f"The URL has no place for the inputs. Write a column's name in braces, as in ?q={{{columns[0]}}}."
        )
    starts = []
    for place, row in rows:
        shown = {column: without_credentials(row.get(column, "")) or None for column in columns}
        values = dict.fromkeys(columns, "") | row
        for template in urls:
            if not is_url(url := _filled(template, values, name)):
                raise WrapsmithError(f"{name}: {place} gives {url!r}, which does not start with https:// or http://.")
            starts.append(Start(url, form and _filled(form, values, name, is_form=True), shown))
    return starts


def _is_template(location: str, inputs: str | None) -> bool:
    return is_url(location) or (inputs is not None and _PLACE.match(location) is not None)


def _filled(template: str, values: Mapping[str, str], name: str, *, is_form: bool = False) -> str:
    def value(place: re.Match[str]) -> str:
        wanted = place[1].strip()
        alike = (column for column in values if column.casefold() == wanted.casefold())
        if (column := wanted if wanted in values else next(alike, None)) is None:
            raise WrapsmithError(f"{name} has no column {wanted!r}. Its header names {', '.join(values)}.")
        # A template that starts with a column takes the address itself from there.
        if place.start() == 0 and not is_form:
            return values[column]
        return quote(normalize("NFC", values[column]), safe="")  # as it is typed; macOS may save accents apart

    return _PLACE.sub(value, template)


def _listed(location: str) -> list[str]:
    """One URL on each line, perhaps under a header, or a table with one column of them."""
    if location != "-" and (kind_of(location) or os.path.isdir(location) or not os.path.exists(location)):  # noqa: PTH110, PTH112
        raise WrapsmithError(
            f"{without_credentials(location)} does not start with https:// or http://, and is no file of URLs. "
            "For saved pages, use `extract`."
        )
    content, name = _content(location), _named(location)
    text = (decode(content) or "") if content and not content.startswith(b"PK\3\4") else ""
    lines = [(number, line.strip().strip('"')) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1)]
    lines = [(number, line) for number, line in lines if line.strip(",;") and not line.startswith("#")]
    if not content.strip() or (text and not lines):
        raise WrapsmithError(f"There is no URL in {name}.")
    if lines and is_url(lines[0][1]):
        entries = [(f"line {number}", line) for number, line in lines]
    else:
        rows = read_table(content, name)
        columns = list(dict.fromkeys(column for _, row in rows for column, cell in row.items() if is_url(cell)))
        if len(columns) != 1:
            raise WrapsmithError(
                f"{name} has {len(columns) or 'no'} columns of URLs. To fill in a URL from a table, give a template "
                f"such as '{{{(columns or ['url'])[0]}}}' with --inputs."
            )
        entries = [(place, row[columns[0]]) for place, row in rows if row.get(columns[0])]
    if stray := next((place for place, url in entries if not is_url(url)), None):
        raise WrapsmithError(f"{name}: {stray} does not start with https:// or http://.")
    return [url for _, url in entries]


def _named(location: str) -> str:
    return "standard input" if location == "-" else location


def _content(location: str) -> bytes:
    if location == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise WrapsmithError("`-` reads from standard input, and nothing is piped in.")
    try:
        if location == "-":
            content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with Path(location).open("rb") as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise WrapsmithError(f"Cannot read {location}: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise WrapsmithError(f"{_named(location)} is larger than the limit, {MAX_FILE_BYTES >> 20} MB.")
    return content
