"""Carry out one action on a state."""

from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio import actions, correcting, editing, mending, specs
from wrapsmith.studio.marking import as_list, as_one_record, seeded
from wrapsmith.studio.sheet import Sheet
from wrapsmith.studio.showing import Showing
from wrapsmith.studio.state import Outcome, State, dotted
from wrapsmith.studio.tutor import Tutor, fingerprint


def step(tutor: Tutor, state: State, sheet: Sheet, action: actions.Step) -> Outcome:
    """`sheet` is the page on show."""
    match action:
        case actions.Examine():
            state = mending.examined(replace(state, declined=frozenset()))
            return Outcome(state, "" if state.offers else "Found nothing that can be repaired without an example.")
        case actions.Decide():
            return mending.decide(state, action)
    outcome = _changed(tutor, state, sheet, action)
    is_open = state.repair and (state.repair.changes or state.repair.unrecovered)
    if is_open and fingerprint(outcome.state) != fingerprint(state):
        return replace(outcome, state=mending.examined(outcome.state))
    return outcome


def _changed(tutor: Tutor, state: State, sheet: Sheet, action: actions.Change) -> Outcome:
    match action:
        case actions.Show(value, field, row):
            showing = Showing(tutor, state, sheet, value)
            return showing.as_value_of(field, row) if field else showing.understood()
        case actions.Reassign():
            return correcting.reassign(tutor, state, sheet, action)
        case actions.Reread():
            return correcting.reread(tutor, state, sheet, action)
        case actions.Refuse():
            return correcting.refuse(tutor, state, sheet, action)
        case actions.Answer():
            return correcting.answer(tutor, state, action)
        case actions.Shape(is_list):
            return Outcome(_reshaped(tutor, state, is_list))
        case actions.Rename(field, name):
            return Outcome(editing.renamed(state, field, name.strip()))
        case actions.Move(field, by):
            return Outcome(editing.moved(state, field, by))
        case actions.Delete(field):
            return Outcome(editing.deleted(state, field), f"Deleted {dotted(field)}.")
        case actions.Convert(field, "pairs"):
            state.value_field(field)
            state = seeded(tutor, state, field, sheet)
            return Outcome(tutor.relearned(state.with_spec(specs.with_form(state.spec, field, type="pairs"))))
        case actions.Convert(field, type):
            return Outcome(editing.converted(tutor, state, field, type))
        case actions.Several(field, many):
            state.value_field(field)
            return Outcome(tutor.relearned(editing.with_many(seeded(tutor, state, field, sheet), field, many)))
        case actions.Group(field, parent):
            state.value_field(field)
            return Outcome(tutor.relearned(editing.grouped(seeded(tutor, state, field, sheet), field, parent)))
        case actions.Rewrite(field, xpath):
            return Outcome(editing.rewritten(tutor, state, sheet, field, xpath), "Your XPath is now the rule.")


def _reshaped(tutor: Tutor, state: State, is_list: bool) -> State:
    if is_list == state.is_list:
        return state
    if state.is_kept:
        raise WrapsmithError("A wrapper that was opened or edited keeps its shape. To change it, teach a new one.")
    if not state.marks:
        return replace(state, is_list=is_list)
    if not is_list:
        return as_one_record(tutor, state)
    return as_list(tutor, state, max(state.fields, key=lambda path: (len(path) == 1, len(state.marks_of(path)))))


def with_sheets(tutor: Tutor, state: State, sheets: tuple[Sheet, ...]) -> State:
    """With other pages open. A new page is a sample to learn from, or a page to check a kept wrapper on."""
    before = state
    state = replace(
        state,
        sheets=sheets,
        marks=tuple(mark for mark in state.marks if mark.sheet in sheets),
        refusals=tuple(refusal for refusal in state.refusals if refusal.sheet in sheets),
        questions=tuple(asked for asked in state.questions if asked.sheet in sheets),
    )
    if len(state.marks) < len(before.marks):  # what was learned from a page outlives it
        return mending.examined(replace(state, is_kept=True))
    if state.is_kept or not state.marks:
        return mending.examined(state)
    return replace(tutor.relearned(state), repair=None)
