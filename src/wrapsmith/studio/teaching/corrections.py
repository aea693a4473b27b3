"""Tell the learner where it went wrong: not this, that instead, or the answer to its question."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import unused_name
from wrapsmith.studio.model.actions import Answer, Reassign, Refuse, Reread
from wrapsmith.studio.model.state import Asked, Mark, Outcome, Refusal, State, Touch
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.readings import readings
from wrapsmith.studio.paths import dotted
from wrapsmith.studio.teaching.clicks import Click
from wrapsmith.studio.teaching.examples import marked, marks_in, seeded
from wrapsmith.studio.teaching.fields import deleted
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.records import refuse_record
from wrapsmith.studio.teaching.rows import RowFinder

_SHOWN = 3  # values of a field that has several, from which a field beside it is learned


def refuse(engine: Engine, state: State, tab: OpenPage, action: Refuse) -> Outcome:
    finder = engine.finder(state, tab)
    finder.line(action.row)
    if not action.field:
        return refuse_record(engine, state, finder, action.row)
    state.value_field(action.field)
    return _refuse_value(engine, state, finder, action)


def _refuse_value(engine: Engine, state: State, finder: RowFinder, action: Refuse) -> Outcome:
    tab, path, row, node = finder.tab, action.field, action.row, action.node
    is_several = path in state.many or len(path) > 1
    own = [mark for mark in marks_in(state, finder, row) if mark.field == path]
    wrong = [mark for mark in own if not is_several or node is None or _is_at(mark, node)]
    if not state.is_kept and all(mark in wrong for mark in state.marks_of(path)):
        return Outcome(deleted(state, path), f"That was the only example of {dotted(path)}, so the field is gone.")
    state = seeded(engine, state.without(wrong), path, tab, avoid=[] if is_several else [row])
    anchor, touch = next(iter(finder.lines[row].nodes), None), Touch(tab, path, row)
    if node is not None:
        state = state.without([mark for mark in state.marks_of(path) if mark.tab is tab and _is_at(mark, node)])
        with suppress(WrapsmithError):  # then the record has no such value
            learned = engine.extended(replace(state, refusals=(*state.refusals, Refusal(tab, path, node))), path)
            cells = [line.cells.get(path) for line in engine.lines(learned, tab)]
            if all(cell and node not in [pick.node for pick in cell.picks] for cell in cells):
                return Outcome(learned, f"Relearned {dotted(path)} without that value.", path, anchor, touch)
        if is_several:
            raise WrapsmithError(f"No rule tells that value from the others of {dotted(path)}. Edit its XPath.")
    state = engine.extended(marked(state, finder, row, path, None, None), path)
    return Outcome(state, f"Relearned {dotted(path)}, which has no value there.", path, anchor, touch)


def _is_at(mark: Mark, node: int) -> bool:
    return mark.tab.at(mark.node or 0).is_alias_of(mark.tab.at(node))


def reassign(engine: Engine, state: State, tab: OpenPage, action: Reassign) -> Outcome:
    state.value_field(action.field)
    wrong = [mark for mark in state.marks_of(action.field) if mark.tab is tab and _is_at(mark, action.pick.node)]
    node, earlier = state.before_click or (None, state)
    if wrong and node in [mark.node for mark in wrong] and (action.to is None or action.to in earlier.fields):
        state = earlier  # all that was made of the click goes with it, such as sub-records
    elif wrong and len(wrong) == len(state.marks_of(action.field)):
        state = deleted(state, action.field)
    elif wrong:
        state = state.without(wrong)
        if len(state.marks_of(action.field)) == 1:  # the click had been taken for a repeat
            is_list = state.is_list and (state.is_kept or len({mark.record for mark in state.marks}) > 1)
            state = replace(state, many=state.many - {action.field}, is_list=is_list)
        state = engine.relearned(state)
    click = Click(engine, state, tab, action.pick)
    return click.as_new_field() if action.to is None else click.as_like(action.to)


def reread(engine: Engine, state: State, tab: OpenPage, action: Reread, taken: Collection[str]) -> Outcome:
    path, name = action.field, action.reading
    state.value_field(path)
    if (reading := readings(tab, action.node).get(name)) is None:
        raise WrapsmithError(f"That place has no {name}.")
    if action.as_new:
        return _beside(engine, state, tab, action, taken)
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
    what = {"wider": "the whole block"}.get(name, f"the {name.removeprefix('@')}")
    row = finder.holding(reading.pick.node)
    state = engine.relearned(state) if row is None or path in state.many else engine.extended(state, path)
    touch = Touch(tab, path, row, is_column=True)
    return Outcome(state, f"{dotted(path)} now takes {what}.", path, reading.pick.node, touch)


def _beside(engine: Engine, state: State, tab: OpenPage, action: Reread, taken: Collection[str]) -> Outcome:
    """A new field with the link or the image of each of a field's values."""
    click = Click(engine, state, tab, readings(tab, action.node)[action.reading].pick, taken)
    if action.field not in state.many or click.row is None:
        return click.as_new_field()
    names = tab.indexed.names_for(click.pick)
    path = (*action.field[:-1], unused_name(names, {*taken, *(each[-1] for each in state.fields)}))
    state = replace(state, many=state.many | {path})
    for pick in click.cells[action.field].picks[:_SHOWN]:
        if reading := readings(tab, pick.node).get(action.reading):
            state = marked(state, click.finder, click.row, path, reading.pick, reading.pick.node)
    return Click(engine, state, tab, click.pick).as_new_field(path)


def answer(engine: Engine, state: State, action: Answer) -> Outcome:
    if action.question >= len(state.questions):
        raise WrapsmithError("That question is no longer open.")
    asked = state.questions[action.question]
    value = asked.question.rival if action.rival else asked.question.chosen
    if action.other is not None and action.other < len(asked.question.others):
        value = asked.question.others[action.other]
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
    row = finder.holding(anchor)
    state = replace(state, questions=tuple(each for each in state.questions if each is not asked))
    state = engine.extended(state, asked.field) if asked.field and row is not None else engine.relearned(state)
    if asked.field and value is None and _has_value(engine, state, asked):
        raise WrapsmithError(f"No rule leaves {dotted(asked.field)} empty there and gives its examples. Edit its rule.")
    return Outcome(state, "Relearned with your answer.", touch=Touch(asked.tab, asked.field, row, anchor))


def _has_value(engine: Engine, state: State, asked: Asked) -> bool:
    finder = engine.finder(state, asked.tab)
    row = finder.holding(asked.question.anchor)
    return len(asked.field) == 1 and row is not None and bool(finder.lines[row].cells[asked.field].texts)


def _with_answer(state: State, finder: RowFinder, asked: Asked, value: str | list[str] | None) -> State:
    path, anchor = asked.field, asked.question.anchor
    row = finder.row_for(anchor)
    if len(path) == 1:
        state = state.without([mark for mark in marks_in(state, finder, row) if mark.field == path])
    if value is None and not state.marks_of(path):
        raise WrapsmithError(f"First show a right value of {dotted(path)}: select its cell and press Correct.")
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
