"""The studio's side of the learner: learn a state's wrapper, and run it on the open pages."""

from dataclasses import replace

import msgspec

from wrapsmith.learner import Learner
from wrapsmith.studio import specs
from wrapsmith.studio.lessons import lesson_for
from wrapsmith.studio.placing import Placing
from wrapsmith.studio.sheet import Sheet
from wrapsmith.studio.state import Asked, State, dotted, walk
from wrapsmith.studio.table import Line, Table
from wrapsmith.values.formats import as_stated
from wrapsmith.wrapper.model import Spec


class Tutor:
    """Holds only what saves time: each page's index, and its latest table."""

    def __init__(self) -> None:
        self._learner = Learner()
        self._tables: dict[Sheet, Table] = {}

    def table(self, state: State, sheet: Sheet) -> Table | None:
        if state.wrapper is None:
            return None
        if sheet not in self._tables or self._tables[sheet].wrapper is not state.wrapper:
            self._tables = {each: table for each, table in self._tables.items() if each in state.sheets}
            self._tables[sheet] = Table(state.wrapper, sheet)
        return self._tables[sheet]

    def lines(self, state: State, sheet: Sheet) -> list[Line]:
        table = self.table(state, sheet)
        return table.lines if table else []

    def placing(self, state: State, sheet: Sheet) -> Placing:
        return Placing(sheet, self.lines(state, sheet))

    def relearned(self, state: State) -> State:
        """With the wrapper that its marks give. The fields keep their order and their types."""
        state = _without_idle_marks(state)
        if not state.marks:
            return state if state.is_kept else State(state.sheets)
        lessons = {sheet: lesson for sheet in state.sheets if (lesson := lesson_for(sheet, state))}
        samples = [sheet for sheet in state.sheets if sheet not in lessons]
        wrapper = self._learner.learn(
            list(lessons.values()),
            [sheet.page for sheet in samples],
            types=_tables(state) | (_formats(state) if state.is_kept else {}),
            update=state.wrapper if state.is_kept else None,
        )
        spec = specs.ordered(wrapper.spec if state.is_kept else _typed_as_before(wrapper.spec, state), [*state.fields])
        paths = {dotted(path): path for path, _ in walk(spec.fields)}
        sheets = [*lessons, *samples]
        asked = (
            Asked(sheets[each.page_number], paths.get(each.field or "", ()), each)
            for each in wrapper.questions
            if not each.needs_pages
        )
        questions = tuple(each for each in asked if each.subject not in state.answered)
        return replace(state, wrapper=wrapper.revised(spec), questions=questions)


def _without_idle_marks(state: State) -> State:
    """To say that a record has no value means nothing without a value of that field, and one of that record."""
    valued = state.marks_of(())
    fields, records = {mark.field for mark in valued}, {(mark.sheet, mark.record) for mark in valued}
    return state.without(
        [m for m in state.marks if m.field not in fields or (state.is_list and (m.sheet, m.record) not in records)]
    )


def _formats(state: State) -> dict[str, str]:
    """The formats that are already settled, so that they are not asked for again."""
    return {
        dotted(path): f"{field.type}:{stated}"
        for path, field in state.fields.items()
        if (stated := as_stated(field.format)) and state.marks_of(path)
    }


def _tables(state: State) -> dict[str, str]:
    """The one type that changes what is learned: a click in a table of facts then stands for all its rows."""
    return {
        dotted(path): "pairs" for path, each in state.fields.items() if each.type == "pairs" and state.marks_of(path)
    }


def _typed_as_before(spec: Spec, state: State) -> Spec:
    for path, field in state.fields.items():
        if field.type != "text":
            spec = specs.with_form(spec, path, type=field.type, **field.format.as_keys())
    return spec


def fingerprint(state: State) -> bytes:
    """Differs when the saved file would. Unlike `==`, it minds the fields' order."""
    return msgspec.json.encode(state.spec) if state.wrapper else b""
