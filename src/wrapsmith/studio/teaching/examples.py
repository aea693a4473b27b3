"""Add marks to a state, each in the right record."""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import Pick
from wrapsmith.studio.model.state import Mark, State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.table import Cell
from wrapsmith.studio.paths import FieldPath, dotted, is_within
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.rows import RowFinder

_SEEDS = 2
_MOST_PARTS = 8


def marked(
    state: State, finder: RowFinder, row: int | None, field: FieldPath, value: Pick | str | None, node: int | None
) -> State:
    """With an example in a row of the table, or with `None`, in a record that the wrapper has missed."""
    tab = finder.tab
    own = marks_in(state, finder, row)
    mark = Mark(tab, own[0].record if own else state.new_record(), field, value, node)
    is_several = value is not None and (field in state.many or len(field) > 1)
    outdated = [old for old in own if old.field == field and (not is_several or old.value is None or old.node == node)]
    if row is not None and state.is_list:
        if node is None:
            mark = replace(mark, node=next(iter(finder.lines[row].nodes), None))
        is_placed = isinstance(value, Pick) and finder.holding(node) == row
        if not is_placed and not any(old.value is not None and old.field != field for old in own):
            state = replace(state, marks=(*state.marks, *_witness(finder, row, mark)))
    state = state.without(outdated)
    refusals = tuple(no for no in state.refusals if not (no.tab is tab and _is_overruled(no.field, no.node, mark)))
    return replace(state, marks=(*state.marks, mark), refusals=refusals)


def marks_in(state: State, finder: RowFinder, row: int | None) -> list[Mark]:
    """What has been said about one row."""
    here = [mark for mark in state.marks if mark.tab is finder.tab]
    if not state.is_list:
        return here
    records = {mark.record for mark in here if row is not None and finder.holding(mark.node) == row}
    unplaced = {mark.record for mark in here} - {mark.record for mark in here if mark.node is not None}
    records |= {each for each in unplaced if finder.row_of([m for m in here if m.record == each]) == row is not None}
    return [mark for mark in here if mark.record in records]


def _is_overruled(field: FieldPath, node: int, mark: Mark) -> bool:
    if mark.node is None or mark.value is None or field not in ((), mark.field):
        return False
    return node == mark.node or (not field and mark.tab.element(node) in mark.tab.element(mark.node).ancestors)


def _witness(finder: RowFinder, row: int, mark: Mark) -> list[Mark]:
    """Another of the row's values, which tells the learner the record when `mark` cannot."""
    cells = finder.lines[row].cells
    sound = {path: cell for path, cell in cells.items() if path != mark.field and cell.verdict.status != "suspect"}
    placed = [
        Mark(mark.tab, mark.record, path, pick, pick.node)
        for path, cell in sound.items()
        for pick in cell.picks[:1]
        if finder.holding(pick.node) == row
    ]
    typed = [replace(mark, field=p, value=text) for p, cell in sound.items() if not cell.picks for text in cell.texts]
    return (placed or typed)[:1]


def seeded(engine: Engine, state: State, path: FieldPath, tab: OpenPage, avoid: Container[int] = ()) -> State:
    """With examples of a field or the records, taken from the table if none was given, as for an opened wrapper.

    `avoid` are rows of `tab` that must not serve.
    """
    if state.marks_of(path):
        return state
    for each in sorted(state.tabs, key=lambda other: other is not tab):
        finder = engine.finder(state, each)
        usable = [
            (row, cells)
            for row, line in enumerate(finder.lines[:200])
            if (each is not tab or row not in avoid) and (cells := _sound(line.cells, path))
        ]
        for row, cells in usable[:_SEEDS]:
            for field, cell in cells.items():
                for value in (cell.picks or cell.texts)[:_SEEDS]:
                    state = marked(state, finder, row, field, value, value.node if isinstance(value, Pick) else None)
        if usable:
            return state
    raise WrapsmithError(
        f"First show a right value of {dotted(path) or 'a record'}: select its cell and press Correct."
    )


def _sound(cells: dict[FieldPath, Cell], path: FieldPath) -> dict[FieldPath, Cell]:
    return {
        field: cell
        for field, cell in cells.items()
        if is_within(field, path) and cell.texts and cell.verdict.status != "suspect"
    }


def as_list(engine: Engine, state: State, leading: FieldPath) -> State:
    """Learned as a list, in which each example of `leading` is a record and the other marks join theirs."""
    first = state.new_record()
    leaders = [replace(mark, record=first + n) for n, mark in enumerate(state.marks_of(leading))]
    others = [mark for mark in state.marks_of(()) if mark.field != leading]
    listed = replace(state, is_list=True, marks=tuple(leaders), many=state.many - {leading}, refusals=())
    outline = engine.relearned(listed := replace(listed, parts=()))
    if parts := _other_parts(engine, outline, leading):
        with suppress(WrapsmithError):
            wider = engine.relearned(replace(listed, parts=parts))
            if len(engine.lines(wider, parts[0].tab)) > 2:
                outline, listed = wider, replace(listed, parts=parts)
    if not others:
        return outline
    for mark in others:
        finder = engine.finder(outline, mark.tab)
        hidden = finder.hidden(mark.value) if isinstance(mark.value, str) and mark.node is None else None
        row = finder.row_with(hidden) if hidden else finder.row_for(mark.node)
        listed = marked(listed, finder, row, mark.field, mark.value, mark.node)
    return engine.relearned(listed)


def _other_parts(engine: Engine, state: State, leading: FieldPath) -> tuple[Mark, ...]:
    """If an example's item gives several rows that are unlike it, they are parts of one record. One of each says so."""
    clicks = sorted((m for m in state.marks_of(leading) if isinstance(m.value, Pick)), key=lambda m: m.node or 0)[:2]
    if len(clicks) < 2 or (tab := clicks[0].tab) is not clicks[1].tab:
        return ()
    first, second = (tab.at(mark.node or 0) for mark in clicks)
    finder, item = engine.finder(state, tab), first.item_apart_from(second)
    own = finder.holding(clicks[0].node)
    picks = (pick for row, line in enumerate(finder.lines) if row != own for pick in line.cells[leading].picks[:1])
    inside = [each for pick in picks if item.contains(each := tab.at(pick.node))]
    count = max(len(finder.lines) // (len(inside) + 1) // 2, 2)  # of the records, at the least
    if not 0 < len(inside) < _MOST_PARTS or any(each.is_placed_like(first, count) for each in inside):
        return ()
    return next(filter(None, (parts_like(tab, tab.numbers[each.dom], clicks) for each in inside)), ())


def parts_like(tab: OpenPage, node: int, clicks: Sequence[Mark]) -> tuple[Mark, ...]:
    """`node` as a part of the first click's record, and its counterpart as one of the second's, if it has one."""
    twin = tab.at(node).counterpart(*(tab.at(mark.node or 0) for mark in clicks))
    nodes = (node, tab.numbers[twin.dom]) if twin and tab.at(node).text else ()
    return tuple(Mark(tab, mark.record, (), Pick(each), each) for mark, each in zip(clicks, nodes, strict=False))


def as_one_record(engine: Engine, state: State) -> State:
    """Learned as one record a page. A field with several examples on a page gets several values."""
    marks = tuple(replace(mark, record=0) for mark in state.marks_of(()))
    places = [(mark.tab, mark.field) for mark in marks]
    repeated = {field for tab, field in places if places.count((tab, field)) > 1 and len(field) == 1}
    return engine.relearned(replace(state, is_list=False, marks=marks, many=state.many | repeated, refusals=()))


def taught_around(state: State, tab: OpenPage, node: int) -> tuple[Mark, Mark] | None:
    """The same field's clicks in two records, if `node` lies with the first of them, before the second begins."""
    clicks = [mark for mark in state.marks if mark.tab is tab and isinstance(mark.value, Pick)]
    leads = sorted((mark for mark in clicks if mark.field == clicks[0].field), key=lambda mark: mark.node or 0)
    pairs = (pair for pair in pairwise(leads) if pair[0].record != pair[1].record)
    return next((p for p in pairs if tab.at(node).lies_with(tab.at(p[0].node or 0), tab.at(p[1].node or 0))), None)
