"""Carry out one action on a state."""

from collections.abc import Collection
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio.model import actions
from wrapsmith.studio.model.state import Outcome, State, Touch
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.paths import dotted
from wrapsmith.studio.teaching import corrections, fields, repairs, rules, specs
from wrapsmith.studio.teaching.clicks import Click
from wrapsmith.studio.teaching.doubts import fingerprint_of
from wrapsmith.studio.teaching.examples import as_list, as_one_record, seeded
from wrapsmith.studio.teaching.grouping import regrouped
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.suggestions import suggested


def step(engine: Engine, state: State, tab: OpenPage, action: actions.Step, taken: Collection[str] = ()) -> Outcome:
    """`tab` is the page on show, and `taken` are names that a new field should not have."""
    outcome = _stepped(engine, state, tab, action, taken)
    if outcome.state is state:
        return outcome
    if state.offers:
        outcome = replace(outcome, state=_doubting_the_empty(engine, outcome.state))
    earlier = (outcome.node, replace(state, before_click=None)) if isinstance(action, actions.Show) else None
    return replace(outcome, state=replace(outcome.state, before_click=earlier))


def _doubting_the_empty(engine: Engine, state: State) -> State:
    """After a redesign, a field that few records had gets no repair, since its values may just be absent."""
    if state.offers or state.wrapper is None:
        return state
    lines = [line for tab in state.tabs for line in engine.lines(state, tab)]
    empty = {path for line in lines[:1] for path in line.cells if not any(each.cells[path].texts for each in lines)}
    return replace(state, unsure=state.unsure | empty)


def _stepped(engine: Engine, state: State, tab: OpenPage, action: actions.Step, taken: Collection[str]) -> Outcome:
    match action:
        case actions.Examine():
            state = repairs.examined(replace(state, declined=frozenset()))
            return Outcome(state, "" if state.offers else "Found nothing that can be repaired without an example.")
        case actions.Decide():
            return repairs.decide(state, action)
        case actions.Suggest(number):
            return Outcome(suggested(state, number))
        case actions.Trust(field):
            return Outcome(replace(state, trusted=state.trusted | {(field, fingerprint_of(state, field))}))
        case actions.Rename(field, name):
            if len(field) == 1 and name.strip() != field[0] and name.strip().casefold() in map(str.casefold, taken):
                raise WrapsmithError(f"The row has {name.strip()} already, from another page. Choose another name.")
            return Outcome(fields.renamed(state, field, name.strip()))
        case actions.Paging(xpath):
            outcome = rules.with_next_page(state, xpath)
        case _:
            outcome = _changed(engine, state, tab, action, taken)
    return outcome if outcome.state is state else replace(outcome, state=repairs.carried_on(state, outcome.state))


def _changed(engine: Engine, state: State, tab: OpenPage, action: actions.Change, taken: Collection[str]) -> Outcome:
    match action:
        case actions.Show(value, field, row):
            click = Click(engine, state, tab, value, taken)
            return click.as_value_of(field, row) if field else click.understood()
        case actions.Reassign():
            return corrections.reassign(engine, state, tab, action)
        case actions.Reread():
            return corrections.reread(engine, state, tab, action, taken)
        case actions.Refuse():
            return corrections.refuse(engine, state, tab, action)
        case actions.Answer():
            return corrections.answer(engine, state, action)
        case actions.Shape(is_list):
            return Outcome(_reshaped(engine, state, is_list))
        case actions.Move(field, by):
            return Outcome(fields.moved(state, field, by))
        case actions.Delete(field):
            return Outcome(fields.deleted(state, field), f"Deleted {dotted(field)}.")
        case actions.Convert(field, "pairs"):
            state.value_field(field)
            state = seeded(engine, state, field, tab)
            spec = specs.with_form(state.spec, field, type="pairs", many=False)
            return Outcome(engine.relearned(replace(state.with_spec(spec), many=state.many - {field})))
        case actions.Convert(field, type):
            return Outcome(fields.converted(engine, state, field, type))
        case actions.Several(field, many):
            state.value_field(field)
            state = engine.relearned(fields.with_many(seeded(engine, state, field, tab), field, many))
            return Outcome(state, touch=Touch(tab, field, is_column=True))
        case actions.Group(field, parent):
            return regrouped(engine, state, tab, field, parent)
        case actions.Rewrite(field, xpath, keys):
            outcome = rules.rewritten(engine, state, tab, field, xpath, keys)
            return replace(outcome, message=f"Your rule is now in use. {outcome.message}".strip())


def _reshaped(engine: Engine, state: State, is_list: bool) -> State:
    if is_list == state.is_list:
        return state
    if state.is_kept:
        raise WrapsmithError(
            "A wrapper that was suggested, opened or edited keeps its shape. To change it, start clean."
        )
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
        before_click=None,
        marks=tuple(mark for mark in state.marks if mark.tab in tabs),
        parts=tuple(mark for mark in state.parts if mark.tab in tabs),
        refusals=tuple(refusal for refusal in state.refusals if refusal.tab in tabs),
        questions=tuple(asked for asked in state.questions if asked.tab in tabs),
    )
    if len(state.marks) < len(before.marks):  # what was learned from a page outlives it
        return repairs.examined(replace(state, is_kept=True))
    if state.is_kept or not state.marks:
        return repairs.examined(state)
    return replace(engine.relearned(state), repair=None)
