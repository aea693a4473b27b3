"""Find the table in a CSV file or a sheet, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from wrapsmith.errors import WrapsmithError

_DELIMITERS = ",;\t|"
_STATED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_NAME = re.compile(r"\s*[^\W\d]")
_RULE = re.compile(r":?[-–—=]+:?")
_NO_DELIMITER = "\0"
_END = "\uffff"  # put after the last line, where only a quote that was never closed can swallow it
_HEAD = 50  # the header is sought in this many lines


class Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


Entry = tuple[int, list[tuple[str, str]]]
"""A row's number, and its cells, each with its column's name."""


def csv_lines(text: str) -> list[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 2))
    if stated := _STATED_DELIMITER.match(text):
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = _delimiter(text)
    *lines, last = _split(text, delimiter)
    if last.cells != [_END]:
        raise WrapsmithError(f'row {last.number} opens a quote and never closes it. Inside quotes, write " as "".')
    return lines


def entries(lines: list[Line]) -> Iterator[Entry]:
    """The rows under the header."""
    lines = [line for line in lines if line.filled]
    if not lines:
        return
    header, *body = lines[_header_place(lines) :]
    names = [" ".join(cell.split()) for cell in header.cells]
    if value := next(filter(_is_a_value, names), None):
        raise WrapsmithError(
            f"row {header.number} must name the fields, and {value!r} looks like a value. "
            "Add a header above it, such as title,price."
        )
    # Files that were joined repeat the header, and a table that was typed has a rule under it.
    body = [line for line in body if line.filled != header.filled and not all(map(_RULE.fullmatch, line.filled))]
    numbered = not names[0] and all(line.cells[0].strip().isdigit() for line in body)  # a data frame's index
    for line in body:
        cells = list(zip_longest(names, line.cells, fillvalue=""))[numbered:]
        if stray := next((cell.strip() for name, cell in cells if cell.strip() and not name), None):
            raise WrapsmithError(
                f"in row {line.number}, {stray[:60]!r} is in a column that has no name in row {header.number}. "
                "Name the column, or put double quotes around a value that holds the separator."
            )
        yield line.number, [(name, cell) for name, cell in cells if name]


def _split(text: str, delimiter: str) -> Iterator[Line]:
    stream = io.StringIO(f"{text}\n{_END}", newline="")
    rows = csv.reader(stream, delimiter=delimiter, skipinitialspace=delimiter != " ")
    return (Line(number, cells) for number, cells in enumerate(rows, 1))


def _delimiter(text: str) -> str:
    """The one that splits the header, and the most rows as it does the header."""

    def fit(delimiter: str) -> tuple[float, int]:
        lines = [line for line in islice(_split(text, delimiter), _HEAD) if line.filled and line.cells != [_END]]
        header, *body = lines[_header_place(lines) :] or [Line(0, [])]
        if len(header.cells) < 2:
            return 0, 0
        return sum(len(line.cells) == len(header.cells) for line in body) / (len(body) or 1), len(header.cells)

    best = max(_DELIMITERS, key=fit)
    return best if fit(best) > (0, 0) else _NO_DELIMITER


def _header_place(lines: list[Line]) -> int:
    """Past the titles and notes, which are narrower than the table or set apart from it. No line is empty."""
    head = lines[:_HEAD]
    widest = max((len(line.filled) for line in head), default=0)
    for place, (line, following) in enumerate(zip(head, [*head[1:], None], strict=False)):
        width, first = len(line.filled), line.filled[0]
        apart = following is not None and following.number > line.number + 1
        if widest == 1:
            is_title = apart and " " in first and following is not None and " " not in following.filled[0]
        else:
            is_title = width * 2 <= widest or (apart and width < widest)
        if not is_title and not first.startswith("# "):
            return place if following and all(map(_NAME.match, line.filled)) and not _continues(head, place) else 0
    return 0


def _continues(lines: list[Line], place: int) -> bool:
    """Whether what looks like a header is a value with a comma in it, under the name of a lone column."""
    first, above = lines[0], lines[place - 1]
    if place == 0 or len(first.cells) > 1 or " " in first.filled[0] or lines[place].number > above.number + 1:
        return False
    return any(" " in name or name[0].isupper() for name in lines[place].filled) and first.filled[0].islower()


def _is_a_value(name: str) -> bool:
    """A year may name a column, but a price or a link does not."""
    return "://" in name or (any(map(str.isdigit, name)) and not name.isdigit() and not any(map(str.isalpha, name)))
