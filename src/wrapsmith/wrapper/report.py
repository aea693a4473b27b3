"""The result of a check: typed records, and a status with a reason for the page and each field."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from wrapsmith.page.links import absolute
from wrapsmith.values.currencies import mixtures, signs_in
from wrapsmith.values.text import quoted
from wrapsmith.values.types import reader
from wrapsmith.wrapper.inspection import Inspection
from wrapsmith.wrapper.model import Field, Spec
from wrapsmith.wrapper.pairs import read_pairs
from wrapsmith.wrapper.reading import read
from wrapsmith.wrapper.verdict import Row, Status, Verdict, worst

Record: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class FieldReport:
    status: Status
    reason: str


@dataclass(frozen=True)
class Report:
    records: list[Record]
    suspects: list[list[str]]
    """For each record, the names of its doubted fields."""
    status: Status
    reason: str
    fields: dict[str, FieldReport]
    currencies: dict[str, list[str]] = dataclasses.field(default_factory=dict, repr=False, compare=False)
    """The signs that each price was written with, unless a field keeps the currency."""


def refusal(spec: Spec, reason: str) -> Report:
    return Report([], [], "suspect", reason, dict.fromkeys(spec.fields, FieldReport("suspect", reason)))


def report(spec: Spec, inspection: Inspection) -> Report:
    """Convert the values, and hold them to the wrapper's demands. A cell that fails is marked suspect in place."""
    rows = inspection.rows
    template = spec.templates[inspection.template - 1] if inspection.template else spec
    records = [_record(row, spec.fields, template.fields) for row in rows]
    doubt = inspection.doubt or _shortfall(spec, inspection)
    listing = Verdict(None, "suspect", doubt) if doubt else inspection.listing
    if listing.status in ("suspect", "recovered"):
        for cell in (cell for row in rows for cell in row.cells.values()):
            if doubt or (cell.value is not None and worst([cell, listing]) is listing):
                cell.status, cell.reason = listing.status, listing.reason

    columns = {name: worst([row.cells[name] for row in rows] or [listing]) for name in spec.fields}
    if not rows and not doubt:
        columns = dict.fromkeys(spec.fields, Verdict(None, "missing", "The page has no records."))
    doubted = [name for name, column in columns.items() if column.status == "suspect"]
    page = listing if doubt else worst(columns.values())
    name = next((name for name, column in columns.items() if column is page and column.reason != listing.reason), None)
    currencies = dict(_currencies(spec.fields, rows))
    fields = {name: FieldReport(column.status, column.reason) for name, column in columns.items()}
    for priced, signs in currencies.items():
        if priced in fields and fields[priced].status == "ok":
            fields[priced] = FieldReport("ok", " ".join(mixtures({priced: signs})))
    return Report(
        records,
        [[name for name in doubted if row.cells[name].status == "suspect"] if doubted else [] for row in rows],
        page.status,
        f"{name}: {page.reason}" if name and page.reason and page.status != "missing" else page.reason,
        fields,
        currencies,
    )


def _currencies(fields: dict[str, Field], rows: list[Row], prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for name, field in fields.items() if all(field.type != "currency" for field in fields.values()) else ():
        if field.fields or field.type == "price":
            values = [value for row in rows if name in row.cells and (value := row.cells[name].value)]
            values = [each for value in values for each in value] if field.fields or field.many else values
            if field.fields:
                yield from _currencies(field.fields, values, f"{prefix}{name}.")
            elif signs := signs_in(values):
                yield prefix + name, signs


def _shortfall(spec: Spec, inspection: Inspection) -> str | None:
    least, count = spec.records.min if spec.records else 0, len(inspection.rows)
    return f"The page has {count} records, and the wrapper asks for at least {least}." if count < least else None


def _record(row: Row, fields: dict[str, Field], own: dict[str, Field]) -> Record:
    """`own` are the rules of the page's template, which may spell numbers and dates its own way."""
    record: Record = {}
    for name, field in fields.items():
        cell = row.cells.get(name) or row.cells.setdefault(name, Verdict(None, "missing"))
        if type(cell.value) is str and field.type == "text":  # nearly all are
            record[name] = cell.value
        elif field.type == "pairs" and (pairs := _pairs(cell, row)):
            record[name] = pairs
        elif cell.value is None or field.type == "pairs":
            record[name] = None
            if field.required:
                cell.status, cell.reason = "suspect", f"It is required, and has no value. {cell.reason}".strip()
        elif field.fields:
            record[name] = [_record(inner, field.fields, own[name].fields) for inner in cell.value]
            verdict = worst([cell, *(each for inner in cell.value for each in inner.cells.values())])
            cell.status, cell.reason = verdict.status, verdict.reason
        elif field.type == "text":
            record[name] = list(cell.value) if field.many else cell.value
        else:
            record[name] = _typed(cell, own[name] if own[name].type == field.type else field, row)
    return record


def _pairs(cell: Verdict, row: Row) -> dict[str, str | None]:
    pairs = read_pairs(cell.locator, row.scope) if cell.locator else {}
    if cell.value is not None and not pairs:
        cell.status, cell.reason = "suspect", f"{quoted(cell.value)} has no pairs of a label and a value."
    return pairs


def _typed(cell: Verdict, field: Field, row: Row) -> Any:
    value = cell.value
    if cell.locator and (field.type == "html" or field.type == "lines"):
        value = read(cell.locator, row.scope, field.many, field.type)
    cache = row.scope.cache
    convert = cache.once((field.type, format := field.format), reader, field.type, format, cache.page.fetched)
    converted: list[object] = []
    for text in value if field.many else [value]:
        try:
            converted.append(absolute(text, cache.page.base) if field.type == "url" else convert(text))
        except ValueError as error:
            converted.append(None)
            cell.status, cell.reason = "suspect", f"{quoted(text)} is not of type {field.type}: {error}."
    return converted if field.many else converted[0]
