"""Turn a wrapper's rules into the text of a Python module. Whatever comes from the wrapper goes through `_quote`."""

import re
from dataclasses import dataclass
from textwrap import indent

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.links import holds_link
from wrapsmith.values.date_formats import date_pattern
from wrapsmith.values.numerals import DECIMAL_MARKS
from wrapsmith.wrapper.export.borrowing import borrow
from wrapsmith.wrapper.model import Field, Locator, Records, Rule, Spec
from wrapsmith.xpath.steps import LocationPath
from wrapsmith.xpath.syntax import parse_path

_HEADER = '''"""Exported from a wrapsmith wrapper. It needs only parsel.

It gives the wrapper's rows without the backups and checks: when the site changes, it will not recover or say so.
{}"""'''
_RENDERED = "Scripts build these pages, so give it the HTML that a browser has rendered.\n"
_FINAL_ATTRIBUTE = re.compile(r"(?:@|attribute::)([\w:-]+)(?:\[[^|]*\])?\)?(?:\[[^|]*\])?\s*$")


class NotExportable(WrapsmithError):
    def __init__(self, key: str, what: str) -> None:
        super().__init__(key, what)
        self.key, self.what = key, what

    def __str__(self) -> str:
        return f"{self.key}: exported code cannot express {self.what}. Change that, or use wrapsmith.load() instead."


@dataclass(frozen=True)
class _Place:
    """The variables that hold the current record, and its run of siblings if it has one."""

    record: str = "page"
    run: str | None = None
    depth: int = 0


def export(spec: Spec) -> str:
    body = ""
    for number, template in enumerate(spec.templates, 1):
        rows = _rows(f"templates[{number}].", template.records, spec.fields, template.fields)
        body += f"if page.xpath({_quote(template.when)}):\n{_indent(f'return {rows}')}\n"
    body += f"return {_rows('', spec.records, spec.fields, spec.fields)}"
    base = "base = base_of(page, url)\n" if ", base)" in body else ""
    page = "parse(html)" if spec.kind == "html" else f"parse_{spec.kind}(html)"
    functions = [_function("extract", "list[dict]", f"page = {page}\n{base}{body}")]
    if spec.next_page:
        call = f"next_link({page}, {_quote(spec.next_page)}, url)"
        if spec.kind == "json" or spec.cursor_param:
            call = f"next_by_cursor({page}, {_quote(spec.next_page)}, url, {spec.cursor_param!r})"
        functions.append(_function("next_page", "str | None", f"return {call}"))
    imports, helpers = borrow("\n".join(functions), "wrapsmith.wrapper.export.helpers")
    standard = "\n".join(line for line in imports if "parsel" not in line)
    head = [_HEADER.format(_RENDERED if spec.needs_browser else ""), standard, "from parsel import Selector"]
    return "\n\n\n".join(["\n\n".join(head), *functions, *helpers]) + "\n"


def _function(name: str, result: str, body: str) -> str:
    return f"def {name}(html: str, url: str | None = None) -> {result}:\n{_indent(body)}"


def _rows(prefix: str, records: Records | None, names: dict[str, Field], fields: dict[str, Field]) -> str:
    if records:
        return _listing(f"{prefix}records", records, f"{prefix}fields", names, fields, _Place())
    return f"[\n{_indent(_record(f'{prefix}fields', names, fields, _Place()))}\n]"


def _listing(
    key: str, rule: Rule, prefix: str, names: dict[str, Field], fields: dict[str, Field], outer: _Place
) -> str:
    if len({locator.span for locator in rule.locators}) > 1:
        raise NotExportable(key, "`alternatives` of which only some have `span`")
    suffix = outer.depth + 1 if outer.depth else ""
    place = _Place(f"record{suffix}", f"run{suffix}" if rule.span else None, outer.depth + 1)
    anchors = " or ".join(_nodes(key, locator, outer) for locator in rule.locators)
    loop = f"{place.record}, {place.run} in {_call('runs', anchors, outer.run)}" if place.run else None
    lines = f"{_record(prefix, names, fields, place)}\nfor {loop or f'{place.record} in {anchors}'}"
    return f"filled(\n{_indent(lines)}\n)"


def _record(prefix: str, names: dict[str, Field], fields: dict[str, Field], place: _Place) -> str:
    values = {name: _field(f"{prefix}.{name}", fields[name], place) if name in fields else "None" for name in names}
    return "{\n" + "".join(_indent(f"{_quote(name)}: {value},") + "\n" for name, value in values.items()) + "}"


def _field(key: str, field: Field, place: _Place) -> str:
    if field.fields:
        return f"{_listing(key, field, f'{key}.fields', field.fields, field.fields, place)} or None"
    choices = [_value(key, field, locator, place) for locator in field.locators]
    value = " or ".join(choices)
    if not field.many:
        value += " or None" if field.locators[-1].join else ""
        return _typed(key, field, value) or value
    converted = _typed(key, field, "value")
    return f"[{converted} for value in {value}] or None" if converted else f"{value} or None"


def _value(key: str, field: Field, locator: Locator, place: _Place) -> str:
    """An expression for the locator's text, or for the list of its texts if the field has many."""
    nodes, without = _nodes(key, locator, place), _keyword("without", locator.without)
    multiline = field.type == "lines"
    only_first = not (field.many or locator.join)
    if locator.cuts or locator.split:
        keywords = [_keyword(name, getattr(locator, name)) for name in ("after", "before", "shape", "split")]
        keywords += [_keyword("occurrence", locator.occurrence) if locator.occurrence != 1 else None]
        value = _call("parts", nodes, without, *keywords, "multiline=True" if multiline else None)
        value = f"first({value})" if only_first else value
    elif _selects_link(key, locator):
        value = _call("link" if only_first else "links", nodes, "base")
    elif multiline:
        value = (
            f"first({_call('paragraphs', nodes + '[:1]', without)})"
            if only_first
            else _call("paragraphs", nodes, without)
        )
    else:
        value = _call("text" if only_first else "texts", nodes, without)
    return f"{_quote(chr(10) if multiline else ' ')}.join({value})" if locator.join and not field.many else value


def _selects_link(key: str, locator: Locator) -> bool:
    xpath = locator.last_xpath
    branches = [xpath] if parse_path(xpath) else re.split(r"\|(?![^\[]*\])", xpath)
    kinds = {bool((found := _FINAL_ATTRIBUTE.search(branch)) and holds_link(found[1])) for branch in branches}
    if len(kinds) > 1:
        raise NotExportable(key, "a union of links and text; `alternatives` can")
    return kinds.pop() and not re.match(r"\s*[\w-]+\(", xpath)  # what a function computes is plain text


def _typed(key: str, field: Field, value: str) -> str | None:
    for setting in ("units", "language"):
        if getattr(field, setting):
            raise NotExportable(key, f"`{setting}`")
    if field.decimal not in (None, *DECIMAL_MARKS):
        raise NotExportable(key, "a sign in place of the decimal mark")
    if field.date_format and "year" not in date_pattern(field.date_format).groupindex:
        raise NotExportable(key, "a date without a year")
    match field.type:
        case "text" | "lines":
            return None
        case "url":
            return _call("address", value, "base")
        case "integer" | "number" | "price":
            return _call("integer" if field.type == "integer" else "number", value, _keyword("decimal", field.decimal))
        case "date":
            return _call("day", value, _quote(field.date_format) if field.date_format else None)
        case "datetime" if not field.date_format:
            return _call("moment", value)
    raise NotExportable(key, f"the type {field.type}" + (" with a `date_format`" if field.date_format else ""))


def _nodes(key: str, locator: Locator, place: _Place) -> str:
    if locator.column or locator.row:
        headers = _keyword("column", locator.column), _keyword("row", locator.row)
        nodes = _call("cell", place.record, _quote(locator.xpath), *headers)
    elif place.run and (within := _within_run(locator.xpath)):
        nodes = f"{place.record}.xpath({_quote(within)}, run={place.run})"
    else:
        nodes = f"{place.record}.xpath({_quote(locator.xpath)})"
    for step in locator.inner:
        if step.kind == "shadow":
            raise NotExportable(key, "a shadow root")
        nodes = _call(f"in_{step.kind}", nodes, _quote(step.xpath))
    return nodes


def _within_run(xpath: str) -> str | None:
    """`xpath` with a first step along `following-sibling` held to the elements in `$run`, and the text between them."""
    location = parse_path(xpath)
    if not location or location.absolute or not location.steps or location.steps[0].axis != "following-sibling":
        return None
    step, *rest = location.steps
    between = "(. | $run)/following-sibling::node()[1][self::text()]"
    nodes = {"text()": f"({between})", "node()": f"($run | {between})"}.get(step.test, f"$run[self::{step.test}]")
    tail = str(LocationPath(tuple(rest), absolute=True)) if rest else ""
    return nodes + "".join(f"[{predicate}]" for predicate in step.predicates) + tail


def _call(function: str, *arguments: str | None) -> str:
    return f"{function}({', '.join(filter(None, arguments))})"


def _keyword(name: str, value: str | int | None) -> str | None:
    return None if value is None else f"{name}={_quote(value) if isinstance(value, str) else value}"


def _quote(text: str) -> str:
    quoted = repr(text)
    return quoted if '"' in text else f'"{quoted[1:-1]}"'


def _indent(code: str) -> str:
    return indent(code, "    ")
