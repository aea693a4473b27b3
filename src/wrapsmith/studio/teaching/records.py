"""Leave out a row that is no record."""

from contextlib import suppress
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio.model.state import Outcome, Refusal, State, Touch
from wrapsmith.studio.teaching.examples import marks_in, parts_like, seeded, taught_around
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.rows import RowFinder


def refuse_record(engine: Engine, state: State, finder: RowFinder, row: int) -> Outcome:
    if not state.is_list or not finder.lines[row].nodes:
        raise WrapsmithError("This record has no place of its own on the page, so it cannot be left out.")
    if len(finder.lines) == 1 and len(state.tabs) == 1:
        raise WrapsmithError("That is the only record. Click a value in a right one first, or start clean.")
    alone = _left_out(engine, state, finder, row)
    is_general = alone and len(engine.lines(alone.state, finder.tab)) < len(finder.lines) - 1
    if not is_general and (joined := _joined_to_an_example(engine, state, finder, row)):
        return replace(joined, narrower=alone)
    if alone is None:
        raise WrapsmithError("No rule tells that record from the others. Edit the records' XPath to leave it out.")
    return alone


def _left_out(engine: Engine, state: State, finder: RowFinder, row: int) -> Outcome | None:
    tab, line = finder.tab, finder.lines[row]
    state = state.without(marks_in(state, finder, row))
    refusals = (*state.refusals, Refusal(tab, (), line.nodes[0]))
    fewer = None
    with suppress(WrapsmithError):
        taught = state
        for path in [] if state.is_kept else list(line.cells):
            taught = seeded(engine, taught, path, tab, avoid=[row])
        fewer = _checked(engine, engine.relearned(replace(taught, refusals=refusals)), finder, row)
    if state.is_kept or (fewer and len(engine.lines(fewer.state, tab)) < len(finder.lines)):
        return fewer
    with suppress(WrapsmithError):  # the rule in use can still be given a test that leaves the row out
        return _checked(engine, engine.relearned(replace(state, refusals=refusals, is_kept=True)), finder, row) or fewer
    return fewer


def _joined_to_an_example(engine: Engine, state: State, finder: RowFinder, row: int) -> Outcome | None:
    """A row between two examples may be more of the first."""
    tab, line = finder.tab, finder.lines[row]
    pair = None if state.is_kept else taught_around(state, tab, line.nodes[0])
    if pair is None or finder.holding(pair[0].node) == row:
        return None
    parts = parts_like(tab, line.nodes[0], pair)
    if not parts or any(finder.holding(parts[1].node) == finder.holding(each.node) for each in pair):
        return None
    own = {mark.field for mark in state.marks if mark.record == pair[0].record}
    inside = marks_in(state, finder, row)
    moved = [replace(mark, record=pair[0].record) for mark in inside if mark.field not in own]
    with suppress(WrapsmithError):
        wider = engine.relearned(replace(state, marks=(*state.without(inside).marks, *moved), parts=parts))
        return _checked(engine, wider, finder, row)
    return None


def _checked(engine: Engine, state: State, finder: RowFinder, row: int) -> Outcome | None:
    lines = engine.lines(state, finder.tab)
    if any(line.nodes[:1] == finder.lines[row].nodes[:1] for line in lines):
        return None
    return Outcome(state, f"Left that out. The page now has {len(lines):,} records.", touch=Touch(finder.tab, (), row))
