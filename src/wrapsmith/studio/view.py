"""The work as the browser draws it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import date
from typing import Any, TypeAlias

from msgspec import Struct

from wrapsmith.learner import Pick
from wrapsmith.sinks.text import iso
from wrapsmith.studio.model.project import Project
from wrapsmith.studio.model.state import Asked, Outcome, State
from wrapsmith.studio.pages.open_page import OpenPage, is_on_site
from wrapsmith.studio.pages.table import Cell, Table, TableRow
from wrapsmith.studio.paths import FieldPath, dotted, walk
from wrapsmith.studio.storage.drafts import Draft
from wrapsmith.studio.teaching.differences import Difference
from wrapsmith.studio.teaching.doubts import doubts_about
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.links import link_of, tab_at
from wrapsmith.studio.teaching.repairs import called
from wrapsmith.studio.teaching.rules import keys_of
from wrapsmith.values.suggest import suggest_type
from wrapsmith.wrapper.model import Field, Rule
from wrapsmith.wrapper.recognition import wall_sign

Json: TypeAlias = dict[str, Any]

_LONGEST_SHOWN = 1000
_SAMPLED = 30  # values from which a type is suggested
_LISTED = 6  # of the rows that an action would change


class CellView(Struct, omit_defaults=True):
    values: list[str | None]
    picks: list[Pick]
    status: str = "ok"
    reason: str = ""
    items: list[list[str | None]] = []


def project_view(engine: Engine, project: Project, tab: OpenPage | None) -> Json:
    state = project.state_of(tab.id if tab else None)
    table = engine.table(state, tab) if tab else None
    doubts, records = doubts_about(state, table) if table else {}, _layout(state, table)[0]
    labels = _labels([each.page.name for each in project.tabs])
    tabs = [(own, each) for own in project.states for each in own.tabs]
    return {
        "sheet": tab.id if tab else None,
        "sheets": [
            _tab(own, each, engine.table(own, each)) | {"label": label}
            for (own, each), label in zip(tabs, labels, strict=True)
        ],
        "nextPage": _next_page(engine, project, state, tab),
        "isList": state.is_list,
        "isKept": state.is_kept,
        "link": state.link,
        "render": state.render,
        "looksScripted": bool(tab and not state.render and tab.looks_scripted),
        "wall": tab and tab.is_live and wall_sign(tab.page, plain=True),
        "records": records and _rule(records) | {"doubt": doubts.get(()), "nextPage": state.spec.next_page or ""},
        "fields": list(_fields(state, table, doubts)),
        "rows": rows_view(table),
        "joined": list(_joined(engine, project, state, tab)) if tab and table else [],
        "questions": [_question(asked) for asked in state.questions],
        "repairs": [{**asdict(change), "called": called(change.field)} for change in state.offers],
        "unrecovered": state.broken,
        "suggestion": state.suggestion,
        "suggestions": _suggestions(state),
    }


def preview_view(engine: Engine, outcome: Outcome, tab: OpenPage, field: FieldPath) -> Json:
    table = engine.table(outcome.state, tab)
    doubt = doubts_about(outcome.state, table).get(field, "") if table else ""
    return {"rows": rows_view(table), "note": f"{outcome.message} {doubt}".strip()}


def proposal_view(differences: Sequence[Difference], outcome: Outcome, project: Project) -> Json:
    labels = dict(zip(project.tabs, _labels([tab.page.name for tab in project.tabs]), strict=True))
    rows = dict.fromkeys((each.kind, each.tab, each.row) for each in differences)
    return {
        "counts": Counter(kind for kind, _, _ in rows),
        "rows": [[tab.id, row] for kind, tab, row in rows if kind != "added"],
        "changes": [
            {
                "kind": each.kind,
                "page": labels[each.tab],
                "row": each.row,
                "field": dotted(each.field),
                "old": each.old[:_LISTED],
                "new": each.new[:_LISTED],
            }
            for each in differences[:_LISTED]
        ],
        "canConfine": bool(outcome.touch and not outcome.touch.is_column),
    }


def draft_view(name: str, draft: Draft) -> Json:
    return {
        "name": name,
        "time": draft.time,
        "output": draft.output,
        "isUnsaved": draft.is_unsaved,
        "pages": [page.name for state in draft.states for page in state.pages],
        "fields": [name for state in draft.states if state.spec for name in state.spec.fields],
    }


def rows_view(table: Table | None) -> list[Json]:
    """Each row's cells are in the order of the fields that have values."""
    lines = table.lines if table else []
    return [{"nodes": line.nodes, "cells": [_cell(cell) for cell in line.cells.values()]} for line in lines]


def _cell(cell: Cell) -> CellView:
    view = CellView(list(map(_shown, cell.values)), cell.picks, cell.verdict.status, cell.verdict.reason)
    if cell.items:
        view.items = [list(map(_shown, each)) for each in cell.items]
    return view


def _shown(value: object) -> str | None:
    if value is None:
        return None
    text = iso(value) if isinstance(value, date) else str(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"


def _tab(state: State, tab: OpenPage, table: Table | None) -> Json:
    status: str | None = table.report.status if table else None
    reason = table.report.reason if table else ""
    if table and status in ("ok", "missing") and table.lines and (doubts := doubts_about(state, table)):
        path, why = next(iter(doubts.items()))
        status, reason = "doubted", f"{dotted(path) or 'Records'}: {why}"
    return {
        "id": tab.id,
        "name": tab.page.name,
        "status": status,
        "reason": reason,
        "count": len(table.lines) if table else None,
        "isList": state.is_list,
        "isLive": tab.is_live,
        "link": state.link,
        "warning": tab.warning,
    }


def _labels(names: Sequence[str]) -> list[str]:
    """The end of each name, with as many of its folders as tell it from the others.

    >>> _labels(["a/x/?page=2", "a/y/?page=2", "a/z.html", "z.html", "z.html"])
    ['x/?page=2', 'y/?page=2', 'a/z.html', 'z.html', 'z.html (2)']
    """
    parts = [name.replace("\\", "/").rstrip("/").split("/") for name in names]
    labels = []
    for number, own in enumerate(parts):
        others = [each for each in parts if each != own]
        length = next((n for n in range(1, len(own)) if all(each[-n:] != own[-n:] for each in others)), len(own))
        copies = parts[:number].count(own)
        labels.append("/".join(own[-length:]) + (f" ({copies + 1})" if copies else ""))
    return labels


def _next_page(engine: Engine, project: Project, state: State, tab: OpenPage | None) -> str | None:
    """The next page of a live list, or another record's own page, unless it is open already."""
    if not (state.wrapper and tab and tab.is_live):
        return None
    links = iter([state.wrapper.next_page(tab.page)])
    if name := state.link:
        main = project.main
        links = (link_of(line, name, each) for each in main.tabs for line in engine.lines(main, each))
    return next((link for link in links if link and is_on_site(link, tab.page) and not tab_at(state, link)), None)


def _joined(engine: Engine, project: Project, state: State, tab: OpenPage) -> Iterator[Json]:
    """The columns that a run adds to these rows: those of each record's own page, or on such a page, its list's."""
    main = project.main
    if state.link:
        lines = ((line, each) for each in main.tabs for line in engine.lines(main, each))
        own = next((line for line, each in lines if tab_at(state, link_of(line, state.link, each)) is tab), None)
        yield from [_columns("the list", main, {0: own})] if own else []
        return
    for other in (each for each in project.states if each.wrapper):
        if other.link:
            pages = (tab_at(other, link_of(line, other.link, tab)) for line in engine.lines(main, tab))
            rows = {row: line for row, page in enumerate(pages) if page for line in engine.lines(other, page)[:1]}
            yield _columns(other.link, other, rows) | {"link": other.link}


def _columns(origin: str, state: State, rows: dict[int, TableRow]) -> Json:
    names = [dotted(path) for path, field in state.fields.items() if not field.fields]
    return {
        "origin": origin,
        "names": names,
        "rows": {row: list(map(_cell, line.cells.values())) for row, line in rows.items()},
    }


def _suggestions(state: State) -> list[Json]:
    """They are on offer while the wrapper is one of them, and while there is none."""
    if not state.tabs or (state.wrapper and state.suggestion is None):
        return []
    return [
        {"count": count, "fields": list(each.spec.fields), "isList": each.spec.records is not None}
        for each, count in state.tabs[0].offered
    ]


def _layout(state: State, table: Table | None) -> tuple[Rule | None, dict[str, Field]]:
    """The rules of the template that the page on show has."""
    if state.wrapper is None:
        return None, {}
    number = table.inspection.template if table else 0
    layout = state.spec.templates[number - 1] if number else state.spec
    return layout.records, layout.fields


def _fields(state: State, table: Table | None, doubts: dict[FieldPath, str]) -> Iterator[Json]:
    own = dict(walk(_layout(state, table)[1]))
    lines = table.lines if table else []
    may_link = table and table.tab.is_live and state.link is None
    for path, field in state.fields.items():
        cells = [] if field.fields else [line.cells[path] for line in lines]
        is_one = len(path) == 1 and not field.many and field.type in ("text", "url")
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
            "doubt": doubts.get(path),
            "isLink": bool(
                table and may_link and is_one and any(link_of(line, path[0], table.tab) for line in lines[:_SAMPLED])
            ),
        }


def _suggested(lines: list[TableRow], path: FieldPath) -> str | None:
    type = suggest_type([text for line in lines[:_SAMPLED] for text in line.cells[path].texts[:3]])
    return None if type == "url" else type


def _rule(rule: Rule) -> Json:
    return {"xpath": rule.xpath, "keys": keys_of(rule)}


def _question(asked: Asked) -> Json:
    question = asked.question
    words = (
        value for value in question.record.values() if isinstance(value, str) and not value.startswith(("/", "http"))
    )
    return {
        "sheet": asked.tab.id,
        "node": question.anchor,
        "field": asked.field,
        "about": next(words, next(iter(question.record.values()), None)),
        "chosen": question.chosen,
        "rival": question.rival,
        "others": question.others,
    }
