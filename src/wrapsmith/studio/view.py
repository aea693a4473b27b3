"""A state as the browser draws it."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import date
from pathlib import PurePosixPath
from typing import Any, TypeAlias

from msgspec import Struct

from wrapsmith.learner import Pick
from wrapsmith.sinks.text import iso
from wrapsmith.sources.http import is_url
from wrapsmith.studio.model.state import Asked, State
from wrapsmith.studio.pages.open_page import OpenPage, is_on_site
from wrapsmith.studio.pages.table import Cell, Table, TableRow
from wrapsmith.studio.paths import FieldPath, walk
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.repairs import called
from wrapsmith.values.suggest import suggest_type
from wrapsmith.wrapper.file import other_keys
from wrapsmith.wrapper.model import Field, Rule

Json: TypeAlias = dict[str, Any]

_LONGEST_SHOWN = 1000
_SAMPLED = 30  # values from which a type is suggested


class CellView(Struct, omit_defaults=True):
    values: list[str | None]
    picks: list[Pick]
    status: str = "ok"
    reason: str = ""


def state_view(engine: Engine, state: State, tab: OpenPage | None) -> Json:
    table = engine.table(state, tab) if tab else None
    return {
        "sheet": tab.id if tab else None,
        "sheets": [_tab(each, engine.table(state, each)) for each in state.tabs],
        "nextPage": _next_page(state, tab),
        "isList": state.is_list,
        "isKept": state.is_kept,
        "records": _rule(records) if (records := _layout(state, table)[0]) else None,
        "fields": list(_fields(state, table)),
        "rows": rows_view(table),
        "questions": [_question(asked) for asked in state.questions],
        "repairs": [{**asdict(change), "called": called(change.field)} for change in state.offers],
        "unrecovered": state.repair.unrecovered if state.repair else [],
    }


def rows_view(table: Table | None) -> list[Json]:
    """Each row's cells are in the order of the fields that have values."""
    lines = table.lines if table else []
    return [{"nodes": line.nodes, "cells": [_cell(cell) for cell in line.cells.values()]} for line in lines]


def _cell(cell: Cell) -> CellView:
    return CellView([_shown(value) for value in cell.values], cell.picks, cell.verdict.status, cell.verdict.reason)


def _shown(value: object) -> str | None:
    if value is None:
        return None
    text = iso(value) if isinstance(value, date) else str(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"


def _tab(tab: OpenPage, table: Table | None) -> Json:
    name = tab.page.name
    return {
        "id": tab.id,
        "name": name,
        "label": PurePosixPath(name.replace("\\", "/")).name or name,
        "status": table.report.status if table else None,
        "reason": table.report.reason if table else "",
        "count": len(table.report.records) if table else None,
    }


def _next_page(state: State, tab: OpenPage | None) -> str | None:
    """The next page of a live list, unless it is open already."""
    if not (state.wrapper and tab and is_url(tab.page.name)):
        return None
    link = state.wrapper.next_page(tab.page)
    is_open = any(link in (each.page.name, each.page.url) for each in state.tabs)
    return link if link and is_on_site(link, tab) and not is_open else None


def _layout(state: State, table: Table | None) -> tuple[Rule | None, dict[str, Field]]:
    """The rules of the template that the page on show has."""
    if state.wrapper is None:
        return None, {}
    number = table.inspection.template if table else 0
    layout = state.spec.templates[number - 1] if number else state.spec
    return layout.records, layout.fields


def _fields(state: State, table: Table | None) -> Iterator[Json]:
    own = dict(walk(_layout(state, table)[1]))
    lines = table.lines if table else []
    for path, field in state.fields.items():
        cells = [] if field.fields else [line.cells[path] for line in lines]
        yield {
            **_rule(own.get(path, field)),
            "path": path,
            "isGroup": bool(field.fields),
            "many": field.many,
            "type": field.type,
            "suggested": _suggested(lines, path) if field.type == "text" and cells else None,
            "examples": len(state.marks_of(path)),
            "filled": sum(bool(cell.texts) for cell in cells),
            "suspect": sum(cell.verdict.status == "suspect" for cell in cells),
            "recovered": sum(cell.verdict.status == "recovered" for cell in cells),
        }


def _suggested(lines: list[TableRow], path: FieldPath) -> str | None:
    type = suggest_type([text for line in lines[:_SAMPLED] for text in line.cells[path].texts[:3]])
    return None if type == "url" else type


def _rule(rule: Rule) -> Json:
    """The XPath, and the rest of the rule as the file spells it."""
    return {"xpath": rule.xpath, "rest": other_keys(rule) + [f"or else {other.xpath}" for other in rule.alternatives]}


def _question(asked: Asked) -> Json:
    question = asked.question
    return {
        "sheet": asked.tab.id,
        "node": question.anchor,
        "field": asked.field,
        "about": next(iter(question.record.values()), None),
        "chosen": question.chosen,
        "rival": question.rival,
    }
