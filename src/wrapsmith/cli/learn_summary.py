"""Show what `learn` learned, so that a person can judge it before extracting anything."""

import csv
import io
import json
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from wrapsmith.cli.learn_examples import Teaching
from wrapsmith.cli.table import table
from wrapsmith.cli.terminal import say, show
from wrapsmith.page import Page
from wrapsmith.values.formats import suggest_type
from wrapsmith.wrapper.model import Field, Locator, Rule
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.report import Record
from wrapsmith.wrapper.wrapper import Wrapper

_FIRST_ROWS = 6


def summarize(
    wrapper: Wrapper, earlier: Wrapper | None, pages: Sequence[Page], teaching: Teaching, output: Path
) -> None:
    spec = wrapper.spec
    reports = [wrapper.check(page) for page in pages]
    records = [record for report in reports for record in report.records]
    found = f": {_counted(len(records), 'record')} on {_counted(len(pages), 'page')}" if pages else ""
    rules = [{"field": "(records)", "XPath": line} for line in (_lines(spec.records) if spec.records else ())]
    rules += _rule_rows(spec.fields, records)
    columns = [name for name in ("field", "type", "filled", "XPath") if any(rule.get(name) for rule in rules)]
    parts = [
        f"Wrote {output}{found}.{_changes(earlier.spec.fields, spec.fields) if earlier else ''}",
        table(columns, rules, width=sys.maxsize),
        _first_rows(spec.fields, records),
        "\n".join(_notes(wrapper, pages, records)),
    ]
    show("\n\n".join(filter(None, parts)))

    for page, report in zip(pages, reports, strict=True):
        if report.status == "suspect":
            say(f"Warning: {page.name} is suspect. {report.reason}")
    if teaching.hint and teaching.by_flags:
        say(f"Note: {teaching.hint}")
    for question in wrapper.questions:
        say(f"\nQuestion: {question}{_example_to_add(question, pages, teaching)}")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _changes(before: Mapping[str, Field], after: Mapping[str, Field]) -> str:
    groups = {
        "Added": [name for name in after if name not in before],
        "Changed": [name for name in after if name in before and after[name] != before[name]],
    }
    return "".join(f" {verb} {', '.join(names)}." for verb, names in groups.items() if names) or " No field changed."


def _columns(
    fields: Mapping[str, Field], records: Sequence[Record], prefix: str = ""
) -> Iterator[tuple[str, Field, list[object]]]:
    """Each field, sub-records' included, with its value in each of its records."""
    for name, field in fields.items():
        yield prefix + name, field, [record[name] for record in records]
        inner = [each for record in records for each in record[name] or ()] if field.fields else []
        yield from _columns(field.fields, inner, f"{prefix}{name}.")


def _rule_rows(fields: Mapping[str, Field], records: Sequence[Record]) -> Iterator[dict[str, str]]:
    for name, field, values in _columns(fields, records):
        first, *alternatives = _lines(field)
        kind = [
            field.type * (field.type != "text"),
            field.date_format,
            "many" * field.many,
            "required" * field.required,
        ]
        filled = f"{sum(value is not None for value in values)}/{len(values)}" if values else ""
        yield {"field": name, "type": ", ".join(filter(None, kind)), "filled": filled, "XPath": first}
        yield from ({"XPath": line} for line in alternatives)


def _lines(rule: Rule) -> list[str]:
    return [_described(rule), *(f"or {_described(other)}" for other in rule.alternatives)]


def _described(locator: Locator) -> str:
    plain = Locator(xpath=locator.xpath).keys()
    keys = {key: value for key, value in locator.keys().items() if value != plain[key]}
    extras = ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())
    return f"{locator.xpath} ({extras})" if extras else locator.xpath


def _first_rows(fields: Mapping[str, Field], records: Sequence[Record]) -> str:
    if len(records) == 1:
        return table(["field", "value"], [{"field": name, "value": value} for name, value in records[0].items()])
    more = f"\nand {len(records) - _FIRST_ROWS:,} more" if len(records) > _FIRST_ROWS else ""
    return table(list(fields), records[:_FIRST_ROWS]) + more if records else ""


def _notes(wrapper: Wrapper, pages: Sequence[Page], records: Sequence[Record]) -> Iterator[str]:
    spec = wrapper.spec
    for template in spec.templates:
        yield f"Pages with {template.when} have rules of their own, which are in the file."
    if spec.next_page:
        link = next(filter(None, map(wrapper.next_page, pages)), None)
        leads = f", which leads to {link}" if link else ", which selects nothing here" if pages else ""
        yield f"Next page: {spec.next_page}{leads}"
    elif spec.records:
        yield "Next page: none. To name the link, add --next-page XPATH."
    if spec.records and spec.records.min:
        yield f"A page with fewer than {_counted(spec.records.min, 'record')} is suspect."
    if spec.render:
        yield f"URLs are loaded in a browser{f', which waits for {spec.wait_for}' if spec.wait_for else ''}."
    if flags := list(_suggested_types(spec.fields, records)):
        yield f"Values are text. To convert them, add {' '.join(flags)}"


def _suggested_types(fields: Mapping[str, Field], records: Sequence[Record]) -> Iterator[str]:
    for name, field, values in _columns(fields, records):
        if field.type == "text" and not field.fields:
            texts = [str(text) for value in values if value for text in (value if isinstance(value, list) else [value])]
            # Links are absolute with or without the type.
            if (type := suggest_type(texts)) not in (None, "url"):
                yield f"--type {shlex.quote(f'{name}={type}')}"


def _example_to_add(question: Question, pages: Sequence[Page], teaching: Teaching) -> str:
    """As flags where `-f` can say it, and otherwise as a row of an examples file."""
    if question.field is None and question.chosen:
        return ""
    example = question.example
    names = list(dict.fromkeys(name for rows in teaching.rows for row in rows for name in row))
    if not all(name in example for name in [*names, *filter(None, [question.field])]):
        names = list(example)
    nested = any(isinstance(example[name], list | tuple | dict) for name in names)
    if teaching.by_flags and teaching.is_list and question.page == pages[0].name and not nested:
        pairs = (f"{name}={'' if example[name] is None else example[name]}" for name in names)
        return "\nThe example to add: " + " ".join(f"-f {shlex.quote(pair)}" for pair in pairs)
    stream = io.StringIO()
    row = [_csv_cell(example[name]) for name in names]
    csv.writer(stream, lineterminator="\n").writerows([[*names, "_source"], [*row, question.page]])
    return f"\nThe example to add, in a file for --examples:\n{stream.getvalue().rstrip()}"


def _csv_cell(value: object) -> str:
    is_json = value is None or isinstance(value, list | tuple | dict)
    return json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value)
