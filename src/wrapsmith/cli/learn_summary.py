"""Show what `learn` learned, so that a person can judge it before extracting anything."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from wrapsmith import shell
from wrapsmith.cli.delivery import print_json
from wrapsmith.cli.learn_examples import GivenExamples
from wrapsmith.cli.learn_questions import asked
from wrapsmith.cli.table import table
from wrapsmith.cli.terminal import say, show
from wrapsmith.page import Page
from wrapsmith.page.links import holds_link
from wrapsmith.values.currencies import merged_signs, mixtures
from wrapsmith.values.suggest import suggest_type
from wrapsmith.values.text import counted
from wrapsmith.wrapper.file import other_keys
from wrapsmith.wrapper.model import NO_MORE, SCROLL, Field, Locator, Rule, Spec
from wrapsmith.wrapper.question import SURE, Question
from wrapsmith.wrapper.report import Record
from wrapsmith.wrapper.wrapper import Wrapper

_ROWS_SHOWN = 8
_WIDEST = 7  # columns


def summarize(
    wrapper: Wrapper,
    earlier: Wrapper | None,
    pages: Sequence[Page],
    given_examples: GivenExamples,
    output: Path,
    *,
    as_json: bool,
) -> None:
    spec = wrapper.spec
    reports = [wrapper.check(page) for page in pages]
    records = [record for report in reports for record in report.records]
    found = f": {counted(len(records), 'record')} on {counted(len(pages), 'page')}" if pages else ""
    rules = [{"field": "(records)", "XPath": line} for line in (_lines(spec.records) if spec.records else ())]
    rules += _rule_rows(spec.fields, records)
    for rule in rules:
        share = wrapper.confidence.get(rule.get("field", "").replace("(records)", "_records"))
        rule["confidence"] = (
            "" if share is None else "sure" if share >= 0.95 else "likely" if share >= SURE else "unsure"
        )
    columns = [
        name for name in ("field", "type", "filled", "confidence", "XPath") if any(rule.get(name) for rule in rules)
    ]
    parts = [
        f"Wrote {output}{found}.{_changes(earlier.spec, spec) if earlier else ''}",
        table(columns, rules, width=sys.maxsize),
        some_rows(spec.fields, records),
        "\n".join(notes_on(wrapper, pages, records)),
    ]
    if as_json:
        print_json(as_data(wrapper, pages) | {"questions": list(map(_question_data, wrapper.questions))})
    else:
        show("\n\n".join(filter(None, parts)))

    for page, report in zip(pages, reports, strict=True):
        if report.status == "suspect":
            say(f"Warning: {page.name} is suspect. {report.reason}")
    if records and (empty := [name for name in spec.fields if all(record[name] is None for record in records)]):
        say(f"Warning: no record here has {', '.join(empty)}. Check that the wrapper is for this kind of page.")
    for mixture in mixtures(merged_signs(report.currencies for report in reports)):
        say(f"Warning: {mixture}")
    for question in (each for each in wrapper.questions if not each.needs_pages):
        say(f"\n{asked(question, spec.fields, [page.name for page in pages], given_examples)}")
    if unchecked := [str(each.field) for each in wrapper.questions if each.needs_pages]:
        say(f"\nUnsure of {', '.join(unchecked)}: several places fit. A few more pages like this would settle it.")
    if given_examples.hint and given_examples.by_flags:
        say(f"Note: {given_examples.hint}")


def as_data(wrapper: Wrapper, pages: Sequence[Page]) -> dict[str, Any]:
    """What `--json` prints of a wrapper. docs/suggesting.md names the keys."""
    spec, records = wrapper.spec, [record for page in pages for record in wrapper.check(page).records]
    fields = [
        {
            "name": name,
            "xpath": field.xpath,
            "type": field.type,
            "suggested_type": _suggested_type(field, values),
            "many": field.many,
            "filled": sum(value is not None for value in values),
            "confidence": wrapper.confidence.get(name),
        }
        for name, field, values in _columns(spec.fields, records)
    ]
    return {
        "records": spec.records and {"xpath": spec.records.xpath, "confidence": wrapper.confidence.get("_records")},
        "fields": fields,
        "next_page": next(filter(None, map(wrapper.next_page, pages)), None),
        "rows": records,
        "notes": wrapper.notes,
        "wrapper": wrapper.to_toml(),
    }


def _question_data(question: Question) -> dict[str, Any]:
    return {name: getattr(question, name) for name in ("wording", "field", "page", "record", "answers")}


def _changes(earlier: Spec, later: Spec) -> str:
    before, after = ({"(records)": spec.records, **spec.fields} for spec in (earlier, later))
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
            field.language,
            field.currency,
            "many" * field.many,
            "required" * field.required,
        ]
        filled = f"{sum(value is not None for value in values)}/{len(values)}" if values else ""
        yield {"field": name, "type": ", ".join(filter(None, kind)), "filled": filled, "XPath": first}
        yield from ({"XPath": line} for line in alternatives)


def _lines(rule: Rule) -> list[str]:
    return [_described(rule), *(f"or {_described(other)}" for other in rule.alternatives)]


def _described(locator: Locator) -> str:
    extras = ", ".join(other_keys(locator))
    return f"{locator.xpath} ({extras})" if extras else locator.xpath


def some_rows(
    fields: Mapping[str, Field], records: Sequence[Record], most: int = _ROWS_SHOWN, *, may_turn: bool = False
) -> str:
    """The first rows and the last, since a list that goes wrong mostly does so at its ends.

    With `may_turn`, columns that are too many to read side by side stand one under another.
    """
    if len(records) == 1:
        return table(["field", "value"], [{"field": name, "value": value} for name, value in records[0].items()])
    if may_turn and len(fields) > _WIDEST:
        ends = {f"row {number + 1}": records[number] for number in (0, 1, len(records) - 1)} if records else {}
        turned = [{"column": name} | {key: record[name] for key, record in ends.items()} for name in fields]
        return table(["column", *ends], turned)
    if len(records) <= most:
        return table(list(fields), records) if records else ""
    shown = [*records[: most - 2], records[-1]]
    *first, last = table(list(fields), shown).split("\n")
    return "\n".join([*first, f"({len(records) - len(shown):,} more)", last])


def notes_on(wrapper: Wrapper, pages: Sequence[Page], records: Sequence[Record]) -> Iterator[str]:
    spec = wrapper.spec
    yield from wrapper.notes
    for template in spec.templates:
        yield f"Pages with {template.when} have rules of their own, which are in the file."
    if spec.next_page:
        link = next(filter(None, map(wrapper.next_page, pages)), None)
        yield f"Next page: {link}, from {spec.next_page}" if link else f"Next page: from {spec.next_page}"
    elif spec.page_param:
        yield f"Next page: by counting {spec.page_param} up."
    elif spec.load_more not in (None, NO_MORE):
        yield f"More records: by {'scrolling' if spec.load_more == SCROLL else f'clicking {spec.load_more}'}"
    elif spec.records:
        yield "Next page: none. To name the link, add --next-page XPATH."
    if spec.records and spec.records.min:
        yield f"A page with fewer than {counted(spec.records.min, 'record')} is suspect."
    if spec.render:
        yield f"URLs are loaded in a browser{f', which waits for {spec.wait_for}' if spec.wait_for else ''}."
    if flags := list(suggested_types(spec.fields, records)):
        yield f"Values are text. To convert them, add {' '.join(flags)}"
    if any(page.base is None for page in pages) and _has_relative_links(spec.fields, records):
        yield "Links are as the page writes them. To make them absolute, add --base-url URL, here and to extract."
    if len(pages) == 1 and not spec.records and spec.learned:
        yield "The page was read as one record. For a list, learn it with --list."
        yield "For surer rules, name a few more pages like it. They need no values, and show what varies."


def _has_relative_links(fields: Mapping[str, Field], records: Sequence[Record]) -> bool:
    return any(
        holds_link(field.last_xpath.rpartition("@")[2])
        and not field.cuts
        and any(":" not in each for each in _texts(values))
        for _, field, values in _columns(fields, records)
    )


def _texts(values: Sequence[object]) -> list[str]:
    return [str(text) for value in values if value for text in (value if isinstance(value, list) else [value])]


def suggested_types(fields: Mapping[str, Field], records: Sequence[Record]) -> Iterator[str]:
    for name, field, values in _columns(fields, records):
        if type := _suggested_type(field, values):
            yield f"--type {shell.quote(f'{name}={type}')}"


def _suggested_type(field: Field, values: Sequence[object]) -> str | None:
    type = suggest_type(_texts(values)) if field.type == "text" and not field.fields else None
    return None if type == "url" else type  # links are absolute with or without the type
