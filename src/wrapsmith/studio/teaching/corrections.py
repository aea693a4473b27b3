"""Tell the learner where it went wrong: not this, that instead, or the answer to its question."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio.model.actions import Answer, Reassign, Refuse, Reread
from wrapsmith.studio.model.state import Asked, Mark, Outcome, Refusal, State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.readings import readings
from wrapsmith.studio.paths import dotted
from wrapsmith.studio.teaching.clicks import Click
from wrapsmith.studio.teaching.examples import marked, marks_in, seeded
from wrapsmith.studio.teaching.fields import deleted
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.rows import RowFinder


def refuse(engine: Engine, state: State, tab: OpenPage, action: Refuse) -> Outcome:
    finder = engine.finder(state, tab)
    finder.line(action.row)
    if not action.field:
        return _refuse_record(engine, state, finder, action.row)
    state.value_field(action.field)
    return _refuse_value(engine, state, finder, action)


def _refuse_record(engine: Engine, state: State, finder: RowFinder, row: int) -> Outcome:
    tab, nodes = finder.tab, finder.lines[row].nodes
    if not state.is_list or not nodes:
        raise WrapsmithError("This record has no place of its own on the page, so it cannot be left out.")
    state = state.without(marks_in(state, finder, row))
    for path in [()] if state.is_kept else list(finder.lines[row].cells):
        state = seeded(engine, state, path, tab, avoid=[row])
    state = engine.relearned(replace(state, refusals=(*state.refusals, Refusal(tab, (), nodes[0]))))
    lines = engine.lines(state, tab)
    if any(line.nodes[:1] == nodes[:1] for line in lines):
        raise WrapsmithError("No rule tells that record from the others. Edit the records' XPath to leave it out.")
    return Outcome(state, f"Left that out. The page now has {len(lines):,} records.")


def _refuse_value(engine: Engine, state: State, finder: RowFinder, action: Refuse) -> Outcome:
    tab, path, row, node = finder.tab, action.field, action.row, action.node
    is_several = path in state.many or len(path) > 1
    own = [mark for mark in marks_in(state, finder, row) if mark.field == path]
    wrong = [mark for mark in own if not is_several or node is None or _is_at(mark, node)]
    if not state.is_kept and all(mark in wrong for mark in state.marks_of(path)):
        return Outcome(deleted(state, path), f"That was the only example of {dotted(path)}, so the field is gone.")
    state = seeded(engine, state.without(wrong), path, tab, avoid=[] if is_several else [row])
    anchor = next(iter(finder.lines[row].nodes), None)
    if node is not None:
        state = state.without([mark for mark in state.marks_of(path) if mark.tab is tab and _is_at(mark, node)])
        with suppress(WrapsmithError):  # then the record has no such value
            learned = engine.relearned(replace(state, refusals=(*state.refusals, Refusal(tab, path, node))))
            cells = [line.cells.get(path) for line in engine.lines(learned, tab)]
            if all(cell and node not in [pick.node for pick in cell.picks] for cell in cells):
                return Outcome(learned, f"Relearned {dotted(path)} without that value.", path, anchor)
        if is_several:
            raise WrapsmithError(f"No rule tells that value from the others of {dotted(path)}. Edit its XPath.")
    state = engine.relearned(marked(state, finder, row, path, None, None))
    return Outcome(state, f"Relearned {dotted(path)}, which has no value there.", path, anchor)


def _is_at(mark: Mark, node: int) -> bool:
    return mark.tab.at(mark.node or 0).is_alias_of(mark.tab.at(node))


def reassign(engine: Engine, state: State, tab: OpenPage, action: Reassign) -> Outcome:
    state.value_field(action.field)
    wrong = [mark for mark in state.marks_of(action.field) if mark.tab is tab and _is_at(mark, action.pick.node)]
    if wrong and len(wrong) == len(state.marks_of(action.field)):
        state = deleted(state, action.field)
    elif wrong:
        state = state.without(wrong)
        if len(state.marks_of(action.field)) == 1:  # the click had been taken for a repeat
            is_list = state.is_list and (state.is_kept or len({mark.record for mark in state.marks}) > 1)
            state = replace(state, many=state.many - {action.field}, is_list=is_list)
        state = engine.relearned(state)
    click = Click(engine, state, tab, action.pick)
    return click.as_new_field() if action.to is None else click.as_like(action.to)


def reread(engine: Engine, state: State, tab: OpenPage, action: Reread) -> Outcome:
    path, name = action.field, action.reading
    state.value_field(path)
    if (reading := readings(tab, action.node).get(name)) is None:
        raise WrapsmithError(f"That place has no {name}.")
    if action.as_new:
        return Click(engine, state, tab, reading.pick).as_new_field()
    # The field's other examples move in the same way, since they may be all that shows the list.
    moved = [
        replace(mark, value=other.pick, node=other.pick.node)
        for mark in state.marks_of(path)
        if mark.node is not None and (other := readings(mark.tab, mark.node).get(name))
    ]
    finder = engine.finder(state, tab)
    state = state.untaught(path)
    state = replace(state, marks=(*state.marks, *dict.fromkeys(moved)))
    state = marked(state, finder, finder.row_for(action.node), path, reading.pick, reading.pick.node)
    taken = {"wider": "the whole block"}.get(name, f"the {name.removeprefix('@')}")
    return Outcome(engine.relearned(state), f"{dotted(path)} now takes {taken}.", path, reading.pick.node)


def answer(engine: Engine, state: State, action: Answer) -> Outcome:
    if action.question >= len(state.questions):
        raise WrapsmithError("That question is no longer open.")
    asked = state.questions[action.question]
    value = asked.question.rival if action.rival else asked.question.chosen
    state = replace(state, answered=state.answered | {asked.subject})
    finder = engine.finder(state, asked.tab)
    anchor = asked.question.anchor
    if asked.field and (anchor is not None or not state.is_list):
        state = _with_answer(state, finder, asked, value)
    elif asked.field:  # a record in embedded JSON is known only by its values
        state = _with_record(state, asked, {**asked.question.record, asked.field[0]: value})
    elif value and not marks_in(state, finder, finder.holding(anchor)):
        state = _with_record(state, asked, asked.question.record)
    elif not value and anchor is not None:
        state = replace(state, refusals=(*state.refusals, Refusal(asked.tab, (), anchor)))
    return Outcome(engine.relearned(state), "Relearned with your answer.")


def _with_answer(state: State, finder: RowFinder, asked: Asked, value: str | list[str] | None) -> State:
    path, anchor = asked.field, asked.question.anchor
    row = finder.row_for(anchor)
    if len(path) == 1:
        state = state.without([mark for mark in marks_in(state, finder, row) if mark.field == path])
    state = marked(state, finder, row, path, value[0] if isinstance(value, list) else value, anchor)
    first = state.marks[-1]
    more = [replace(first, value=text) for text in value[1:]] if isinstance(value, list) else []
    if len(path) > 1:  # its other values tell which sub-record is meant
        more += [replace(first, field=(*path[:-1], n), value=text) for n, text in asked.question.record.items()][:1]
    return replace(state, marks=(*state.marks, *more))


def _with_record(state: State, asked: Asked, values: Mapping[str, str | list[str] | None]) -> State:
    marks = [
        Mark(asked.tab, state.new_record(), (name,), text, asked.question.anchor)
        for name, value in values.items()
        for text in (value if isinstance(value, list) else [value])
    ]
    return replace(state, marks=(*state.marks, *marks))
