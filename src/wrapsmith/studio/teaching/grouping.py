"""Move a field into sub-records, or out of them."""

from contextlib import suppress
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import Pick
from wrapsmith.studio.model.state import Outcome, State, Touch
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.paths import FieldPath
from wrapsmith.studio.teaching import specs
from wrapsmith.studio.teaching.differences import confined, side_effects
from wrapsmith.studio.teaching.examples import seeded
from wrapsmith.studio.teaching.fields import grouped
from wrapsmith.studio.teaching.learning import Engine


def regrouped(engine: Engine, state: State, tab: OpenPage, path: FieldPath, parent: FieldPath) -> Outcome:
    """It keeps its type. If it had several values it keeps those, and if it had one it gains those like it."""
    old, new = state.value_field(path), (*parent, path[-1])
    if new == path:
        return Outcome(state)
    had_several = old.many or len(path) > 1
    taught = seeded(engine, state, path, tab)
    if not had_several and parent not in state.fields:
        taught = _with_a_repeat(engine, taught, path)
    touch = Touch(tab, path, is_column=not had_several, moved_to=new)
    outcome = Outcome(engine.relearned(grouped(taught, path, parent)), touch=touch)
    if had_several and side_effects(engine, state, outcome):
        with suppress(WrapsmithError):
            outcome = replace(confined(engine, state, outcome), message="")
    if old.type == "text":
        return outcome
    spec = specs.with_form(outcome.state.spec, new, type=old.type, **old.format.as_keys())
    return replace(outcome, state=outcome.state.with_spec(spec))


def _with_a_repeat(engine: Engine, state: State, path: FieldPath) -> State:
    """One example does not show what repeats, so the next like value in its record becomes another."""
    for mark in state.marks_of(path):
        if isinstance(mark.value, Pick) and mark.value.text is None:
            finder = engine.finder(state, mark.tab)
            for other in mark.tab.at(mark.value.node).later_repeats(()):
                node = mark.tab.numbers[other.dom]
                if finder.holding(node) == finder.holding(mark.node):
                    return replace(
                        state, marks=(*state.marks, replace(mark, value=replace(mark.value, node=node), node=node))
                    )
    return state
