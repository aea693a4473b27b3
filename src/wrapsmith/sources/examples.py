"""Examples files: CSV, XLSX, JSON or JSON Lines, as a person wrote them or as `extract` did."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.decoding import decode, is_guessed
from wrapsmith.sources.examples_csv import Line, csv_lines, entries
from wrapsmith.sources.examples_pairing import page_numbers
from wrapsmith.sources.examples_xlsx import sheet_lines
from wrapsmith.values.formulas import unguarded
from wrapsmith.values.negation import NOT_KEY
from wrapsmith.values.nesting import nested
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.report import Record

MAX_FILE_BYTES = 50 * 1024 * 1024

_STARTS_AS_JSON = re.compile(r"\s*(?:\{|\[\s*[\[\]{\"])")
_STARTS_AS_LIST = re.compile(r'\[\s*(?:\{|["“].*\]\Z)', re.DOTALL)
_FENCE = re.compile(r"\A```\w*(?=[\r\n])|(?<=\n)```\s*\Z")  # around a table that was copied from Markdown
_SPACE = re.compile(r"[\s\ufeff]*")
_JSON_SLIPS = {
    **dict.fromkeys("]}", "a comma too many, or a value missing, before the bracket"),
    **dict.fromkeys("/#", "it can have no comments"),
    **dict.fromkeys("'“”", 'text needs plain double quotes, "like this"'),
}


@dataclass(frozen=True)
class Example:
    place: str
    """Such as "row 3"."""
    source: str | None
    values: Record


@dataclass(frozen=True)
class Pairing:
    rows: list[list[Record]]
    """For each page, its rows. A page without any is a sample."""
    is_list: bool
    strays: list[Example]
    """Rows whose `_source` is none of the pages."""


@dataclass(frozen=True)
class Examples:
    path: Path
    rows: list[Example]
    is_list: bool = False
    """Whether the file's shape says so, even of one row."""
    is_encoding_guessed: bool = False

    @property
    def names_pages(self) -> bool:
        return any(row.source for row in self.rows)

    def pair(self, pages: Sequence[str], *, as_list: bool = False) -> Pairing:
        """Give each row to its page. `pages` are paths or URLs, as the user gave them."""
        rows: list[list[Record]] = [[] for _ in pages]
        with _naming(self.path):
            places = self._places(pages, as_list)
        for row, place in zip(self.rows, places, strict=True):
            if place is not None:
                rows[place].append(row.values)
        strays = [row for row, place in zip(self.rows, places, strict=True) if place is None]
        return Pairing(rows, as_list or self.is_list or any(len(each) > 1 for each in rows), strays)

    def _places(self, pages: Sequence[str], as_list: bool) -> Sequence[int | None]:
        if not self.names_pages:
            return [0] * len(self.rows) if as_list or len(self.rows) > len(pages) else range(len(self.rows))
        if len(pages) > 1 and (unnamed := next((row for row in self.rows if not row.source), None)):
            raise WrapsmithError(f"{unnamed.place} has no _source, and other rows do. Name its page.")
        numbers = page_numbers(filter(None, (row.source for row in self.rows)), pages, self.path.parent)
        if not numbers:
            first = next(row for row in self.rows if row.source)
            raise WrapsmithError(
                f"no row is about a page that was given: {first.place} has the _source {first.source!r}. "
                "Give that page, or correct the column."
            )
        return [numbers.get(row.source) if row.source else 0 for row in self.rows]


def read_examples(path: str | Path, fields: Mapping[str, Field] | None = None, tables: Sequence[str] = ()) -> Examples:
    """The rows in a file. A wrapper's `fields` settle how names are spelt, and whether `[1]` is a list or a text.

    `tables` names more fields of the type `pairs`, whose columns make one dict.
    """
    path, fields = Path(path), fields or {}
    tables = [*tables, *(name for name, field in fields.items() if field.type == "pairs")]
    with _naming(path):
        content = _content(path)
        is_array = False
        if content.startswith(b"PK\3\4"):
            rows = _table_rows(sheet_lines(content), fields)
        elif _STARTS_AS_JSON.match(text := _text(content)) or path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
            rows, is_array = _json_rows(text, fields)
        else:
            rows = _table_rows([_unguarded(line) for line in csv_lines(text)], fields)
        rows = [row for row in rows if row.values.keys() - {NOT_KEY} or isinstance(row.values.get(NOT_KEY), dict)]
        rows = [replace(row, values=nested(row.values, tables)) for row in rows]
        if not rows:
            raise WrapsmithError("it has no values. Name the fields in the first row, and put a record in each other.")
    is_guess = not content.startswith(b"PK\3\4") and is_guessed(content)
    return Examples(path, rows, is_array and len(rows) == 1 and not rows[0].source, is_guess)


def read_table(content: bytes, name: str) -> list[tuple[str, dict[str, str]]]:
    """Each row's place and its cells, from a file of any of these kinds whose cells are plain text."""
    with _naming(Path(name)):
        rows: list[tuple[str, list[tuple[str, Any]]]]
        if not content.startswith(b"PK\3\4") and _STARTS_AS_JSON.match(text := _text(content)):
            rows = [(row.place, list(row.values.items())) for row in _json_rows(text, {})[0]]
        else:
            lines = sheet_lines(content) if content.startswith(b"PK\3\4") else list(map(_unguarded, csv_lines(text)))
            rows = [(f"row {number}", cells) for number, cells in entries(lines)]
        table = []
        for place, cells in rows:
            named = [(column, cell or "") for column, cell in cells if not column.startswith("_")]
            if len(dict(named)) < len(named) or not all(isinstance(cell, str) for _, cell in named):
                raise WrapsmithError(f"{place} has several values under one name, and an input takes one.")
            table.append((place, {column: cell.strip() for column, cell in named}))
        if not (table := [(place, row) for place, row in table if any(row.values())]):
            raise WrapsmithError("it has no values. Name the columns in the first row, and put the values under it.")
    return table


def gathered(pairs: Iterable[tuple[str, Any]]) -> Record:
    """A record in which a repeated name has several values."""
    groups: dict[str, list[Any]] = {}
    for name, value in pairs:
        groups.setdefault(name, []).append(value)
    return {name: group[0] if len(group) == 1 else _flat(group) or None for name, group in groups.items()}


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WrapsmithError(f"Cannot read {path}: {error.strerror}.") from error
    except RecursionError as error:
        raise WrapsmithError(f"{path}: its values nest too deeply to be records.") from error
    except WrapsmithError as error:
        raise WrapsmithError(f"{path}: {error}") from error


def _content(path: Path) -> bytes:
    with path.open("rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise WrapsmithError(f"it is larger than the limit, {MAX_FILE_BYTES >> 20} MB. A few rows are enough.")
    return content


def _text(content: bytes) -> str:
    text = decode(content) if content else ""
    if text is None or "\0" in text:
        raise WrapsmithError("it is not text in UTF-8, UTF-16 with its mark, or Windows-1252. Save it as CSV in UTF-8.")
    if re.match(r"\s*<(?:!doctype|html|\?xml)", text, re.IGNORECASE):
        raise WrapsmithError("it is a page, not a table of values. Give CSV, XLSX, JSON or JSON Lines.")
    return _FENCE.sub("", text.rstrip("\x1a"))


def _unguarded(line: Line) -> Line:
    return Line(line.number, list(map(unguarded, line.cells)))


def _table_rows(lines: list[Line], fields: Mapping[str, Field]) -> list[Example]:
    rows = []
    for number, cells in entries(lines):
        place = f"row {number}"
        named = [(_spelt(name, fields), text.strip()) for name, text in cells]
        values = gathered(
            (name, _cell(text, fields.get(name), f"{place}, {name}"))
            for name, text in named
            if text and (name in ("_source", NOT_KEY) or not name.startswith("_"))
        )
        # A field whose column is repeated has several values, also in a row that fills only one.
        names = [name for name, _ in named]
        values |= {name: [value] for name, value in values.items() if isinstance(value, str) and names.count(name) > 1}
        rows.append(_example(place, values))
    return rows


def _cell(text: str, field: Field | None, place: str) -> Any:
    if text in ("null", "NULL"):
        return None
    if field and field.type == "pairs" and text.startswith("{"):  # the labels past the limit on columns
        with suppress(ValueError):
            return _tidy(_JSON.decode(text))
    if not text.startswith("[") or (field and not field.many and not field.fields):
        return text
    try:
        items = _JSON.decode(text)
    except ValueError as error:
        if field or _STARTS_AS_LIST.match(text):
            raise WrapsmithError(f'{place}: {text[:60]!r} is not a JSON list such as ["a", "b"].') from error
        return text
    is_footnote = not field and re.fullmatch(r"\[\d+\]", text)
    return text if is_footnote else _tidy(items)


def _json_rows(text: str, fields: Mapping[str, Field]) -> tuple[list[Example], bool]:
    documents = list(_documents(text))
    rows = []
    for number, record in enumerate(_flat(documents), 1):
        if not isinstance(record, dict):
            raise WrapsmithError(f'record {number} is not an object such as {{"title": "Dune"}}.')
        rows.append(_example(f"record {number}", {_spelt(name, fields): v for name, v in _tidy(record).items()}))
    return rows, len(documents) == 1 and isinstance(documents[0], list)


def _documents(text: str) -> Iterator[Any]:
    """One JSON value, or one after another as in JSON Lines."""
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            document, position = _JSON.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            cause = _JSON_SLIPS.get(text[error.pos : error.pos + 1], error.msg)
            raise WrapsmithError(f"line {error.lineno}, column {error.colno} is not JSON: {cause}.") from error
        yield document


def _tidy(value: Any) -> Any:
    """Every value as text, without the blank ones, which say nothing."""
    if isinstance(value, dict):
        return {name.strip(): tidy for name, inner in value.items() if (tidy := _tidy(inner)) != ""}
    if isinstance(value, list):
        return [tidy for inner in value if (tidy := _tidy(inner))] or None
    return json.dumps(value) if isinstance(value, bool) else value and value.strip()


def _flat(values: list[Any]) -> list[Any]:
    return [each for value in values if value is not None for each in (value if isinstance(value, list) else [value])]


def _spelt(name: str, fields: Mapping[str, Field]) -> str:
    alike = (known for known in ("_source", NOT_KEY, *fields) if known.casefold() == name.casefold())
    return name if name in fields else next(alike, name)


def _example(place: str, values: Record) -> Example:
    source = values.get("_source")
    if not isinstance(source, str | None):
        raise WrapsmithError(f"{place}: _source must be one path or URL.")
    return Example(
        place, source, {name: value for name, value in values.items() if name == NOT_KEY or not name.startswith("_")}
    )


# Numbers stay as they are written, so that 4.50 keeps its zero. A data frame writes NaN for a blank.
_JSON = json.JSONDecoder(
    object_pairs_hook=gathered, parse_float=str, parse_int=str, parse_constant=lambda _: "", strict=False
)
