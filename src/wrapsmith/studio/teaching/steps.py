"""Carry out one action on a state."""

from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio.model import actions
from wrapsmith.studio.model.state import Outcome, State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.paths import dotted
from wrapsmith.studio.teaching import corrections, fields, repairs, specs
from wrapsmith.studio.teaching.clicks import Click
from wrapsmith.studio.teaching.examples import as_list, as_one_record, seeded
from wrapsmith.studio.teaching.learning import Engine, fingerprint


def step(engine: Engine, state: State, tab: OpenPage, action: actions.Step) -> Outcome:
    """`tab` is the page on show."""
    match action:
        case actions.Examine():
            state = repairs.examined(replace(state, declined=frozenset()))
            return Outcome(state, "" if state.offers else "Found nothing that can be repaired without an example.")
        case actions.Decide():
            return repairs.decide(state, action)
    outcome = _changed(engine, state, tab, action)
    is_open = state.repair and (state.repair.changes or state.repair.unrecovered)
    if is_open and fingerprint(outcome.state) != fingerprint(state):
        return replace(outcome, state=repairs.examined(outcome.state))
    return outcome


def _changed(engine: Engine, state: State, tab: OpenPage, action: actions.Change) -> Outcome:
    match action:
        case actions.Show(value, field, row):
            click = Click(engine, state, tab, value)
            return click.as_value_of(field, row) if field else click.understood()
        case actions.Reassign():
            return corrections.reassign(engine, state, tab, action)
        case actions.Reread():
            return corrections.reread(engine, state, tab, action)
        case actions.Refuse():
            return corrections.refuse(engine, state, tab, action)
        case actions.Answer():
            return corrections.answer(engine, state, action)
        case actions.Shape(is_list):
            return Outcome(_reshaped(engine, state, is_list))
        case actions.Rename(field, name):
            return Outcome(fields.renamed(state, field, name.strip()))
        case actions.Move(field, by):
            return Outcome(fields.moved(state, field, by))
        case actions.Delete(field):
            return Outcome(fields.deleted(state, field), f"Deleted {dotted(field)}.")
        case actions.Convert(field, "pairs"):
            state.value_field(field)
            state = seeded(engine, state, field, tab)
            return Outcome(engine.relearned(state.with_spec(specs.with_form(state.spec, field, type="pairs"))))
        case actions.Convert(field, type):
            return Outcome(fields.converted(engine, state, field, type))
        case actions.Several(field, many):
            state.value_field(field)
            return Outcome(engine.relearned(fields.with_many(seeded(engine, state, field, tab), field, many)))
        case actions.Group(field, parent):
            state.value_field(field)
            return Outcome(engine.relearned(fields.grouped(seeded(engine, state, field, tab), field, parent)))
        case actions.Rewrite(field, xpath):
            return Outcome(fields.rewritten(engine, state, tab, field, xpath), "Your XPath is now the rule.")


def _reshaped(engine: Engine, state: State, is_list: bool) -> State:
    if is_list == state.is_list:
        return state
    if state.is_kept:
        raise WrapsmithError("A wrapper that was opened or edited keeps its shape. To change it, teach a new one.")
    if not state.marks:
        return replace(state, is_list=is_list)
    if not is_list:
        return as_one_record(engine, state)
    return as_list(engine, state, max(state.fields, key=lambda path: (len(path) == 1, len(state.marks_of(path)))))


def with_tabs(engine: Engine, state: State, tabs: tuple[OpenPage, ...]) -> State:
    """With other pages open. A new page is a sample to learn from, or a page to check a kept wrapper on."""
    before = state
    state = replace(
        state,
        tabs=tabs,
        marks=tuple(mark for mark in state.marks if mark.tab in tabs),
        refusals=tuple(refusal for refusal in state.refusals if refusal.tab in tabs),
        questions=tuple(asked for asked in state.questions if asked.tab in tabs),
    )
    if len(state.marks) < len(before.marks):  # what was learned from a page outlives it
        return repairs.examined(replace(state, is_kept=True))
    if state.is_kept or not state.marks:
        return repairs.examined(state)
    return replace(engine.relearned(state), repair=None)
