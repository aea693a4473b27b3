"""Leave out a row that is no record."""

from contextlib import suppress
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import Pick, unused_name
from wrapsmith.studio.model.state import Mark, Outcome, Refusal, State, Touch
from wrapsmith.studio.teaching.examples import marks_in, seeded, taught_around
from wrapsmith.studio.teaching.fields import deleted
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
    """A row between two examples may be more of the first. It is taught as a field for a moment, to say so."""
    tab, line = finder.tab, finder.lines[row]
    pair = None if state.is_kept else taught_around(state, tab, line.nodes[0])
    if pair is None or finder.holding(pair[0].node) == row:
        return None
    twin = tab.at(line.nodes[0]).counterpart(*(tab.at(mark.node or 0) for mark in pair))
    if twin is None or any(finder.holding(tab.numbers[twin.dom]) == finder.holding(each.node) for each in pair):
        return None
    path, nodes = (unused_name(["part"], state.spec.fields),), (line.nodes[0], tab.numbers[twin.dom])
    own = {mark.field for mark in state.marks if mark.record == pair[0].record}
    inside = marks_in(state, finder, row)
    moved = [replace(mark, record=pair[0].record) for mark in inside if mark.field not in own]
    parts = [Mark(tab, mark.record, path, Pick(node), node) for mark, node in zip(pair, nodes, strict=True)]
    with suppress(WrapsmithError):
        wider = engine.relearned(replace(state, marks=(*state.without(inside).marks, *moved, *parts)))
        # No other mark would show the records' extent again, so from now on the wrapper is only updated.
        return _checked(engine, replace(deleted(wider, path), is_kept=True), finder, row)
    return None


def _checked(engine: Engine, state: State, finder: RowFinder, row: int) -> Outcome | None:
    lines = engine.lines(state, finder.tab)
    if any(line.nodes[:1] == finder.lines[row].nodes[:1] for line in lines):
        return None
    return Outcome(state, f"Left that out. The page now has {len(lines):,} records.", touch=Touch(finder.tab, (), row))
