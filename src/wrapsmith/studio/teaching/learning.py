"""Learn a state's wrapper, and run it on the open pages."""

from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import RECORDS, Learner, Lesson, Pick, landmarks_around, unused_name
from wrapsmith.studio.model.state import Asked, Mark, State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.table import Table, TableRow
from wrapsmith.studio.paths import FieldPath, dotted, walk
from wrapsmith.studio.teaching import specs
from wrapsmith.studio.teaching.lessons import lesson_for
from wrapsmith.studio.teaching.rows import RowFinder
from wrapsmith.values.formats import as_stated
from wrapsmith.values.negation import Not
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.question import SURE

_KEPT_TABLES = 4  # of each page: before an action, after it, and what was tried between
_USUAL = 0.8  # the share of the records that must have a value for its surroundings to be landmarks


class Engine:
    """Holds only what saves time: each page's latest tables."""

    def __init__(self) -> None:
        self._tables: dict[OpenPage, list[Table]] = {}

    def table(self, state: State, tab: OpenPage) -> Table | None:
        if state.wrapper is None:
            return None
        tables = self._tables.get(tab, [])
        table = next((each for each in tables if each.wrapper is state.wrapper), None) or Table(state.wrapper, tab)
        self._tables[tab] = [table, *(each for each in tables if each is not table)][:_KEPT_TABLES]
        return table

    def keep_only(self, tabs: set[OpenPage]) -> None:
        self._tables = {tab: tables for tab, tables in self._tables.items() if tab in tabs}

    def lines(self, state: State, tab: OpenPage) -> list[TableRow]:
        table = self.table(state, tab)
        return table.lines if table else []

    def finder(self, state: State, tab: OpenPage) -> RowFinder:
        return RowFinder(tab, self.lines(state, tab))

    def relearned(self, state: State) -> State:
        """With the wrapper that its marks give. The fields keep their order and their types."""
        state = _without_idle_marks(state)
        if not state.marks and not (state.is_kept and state.refusals):
            return state if state.is_kept else state.emptied()
        records = {(mark.tab, mark.record) for mark in state.marks}
        path = (unused_name(["part"], {mark.field[0] for mark in state.marks}),)
        parts = [replace(mark, field=path) for mark in state.parts if (mark.tab, mark.record) in records]
        if state.is_kept or not state.is_list or not parts:
            return self._learned(state, state, is_update=state.is_kept)
        learned = self._learned(state, replace(state, marks=(*state.marks, *parts)), is_update=False)
        return learned.untaught(path).with_spec(specs.without(learned.spec, path))

    def extended(self, state: State, path: FieldPath) -> State:
        """As `relearned`, where all that is new is about one field in records that the wrapper has. The rest stays."""
        if state.wrapper and len(path) == 1 and not state.spec.templates:
            state = _without_idle_marks(state)
            # A click says by itself which record is meant. Any other mark needs the record's other values for that.
            vague = {(m.tab, m.record) for m in state.marks if m.field == path and not self._is_in_a_row(state, m)}
            marks = tuple(mark for mark in state.marks if mark.field == path or (mark.tab, mark.record) in vague)
            refusals = tuple(each for each in state.refusals if each.field in ((), path))
            with suppress(WrapsmithError):
                learned = self._learned(state, replace(state, marks=marks, refusals=refusals), is_update=True)
                return learned if state.is_kept else self._with_landmarks(learned)
        return self.relearned(state)

    def _is_in_a_row(self, state: State, mark: Mark) -> bool:
        return isinstance(mark.value, Pick) and self.finder(state, mark.tab).holding(mark.node) is not None

    def _learned(self, state: State, said: State, *, is_update: bool) -> State:
        """`said` has the marks and refusals to learn from."""
        lessons = {tab: lesson for tab in state.tabs if (lesson := lesson_for(tab, said))}
        if is_update:
            lessons = {tab: self._with_refused_rows(lesson, state, tab) for tab, lesson in lessons.items()}
        samples = [tab for tab in state.tabs if tab not in lessons]
        wrapper = Learner(tab.indexed.index for tab in state.tabs).learn(
            list(lessons.values()),
            [tab.page for tab in samples],
            types=_tables(said) | (_formats(said) if is_update else {}),
            update=state.wrapper if is_update else None,
        )
        spec = specs.ordered(wrapper.spec if is_update else _typed_as_before(wrapper.spec, state), [*state.fields])
        paths = {RECORDS: ()} | {dotted(path): path for path, _ in walk(spec.fields)}
        confidence = {paths[name]: each for name, each in wrapper.confidence.items() if name in paths}
        tabs = [*lessons, *samples]
        asked = [
            Asked(tabs[each.page_number], paths.get(each.field or "", ()), each)
            for each in wrapper.questions
            if not each.needs_pages
        ]
        unsure = {path for path, each in confidence.items() if each < SURE}
        if is_update:
            asked += [each for each in state.questions if each.field not in confidence]
            unsure |= state.unsure - confidence.keys()
        return replace(
            state,
            wrapper=wrapper.revised(spec),
            questions=tuple(each for each in asked if each.subject not in state.answered),
            unsure=frozenset(unsure),
        )

    def _with_refused_rows(self, lesson: Lesson, state: State, tab: OpenPage) -> Lesson:
        """Given a row's values, the learner only adds a test to the records' rule, and needs no example of a record."""
        if not lesson.not_records or not isinstance(lesson.data, list):
            return lesson
        rows = [line for line in self.lines(state, tab) if line.nodes and line.nodes[0] in lesson.not_records]
        values = [{p[0]: c.picks[0] for p, c in row.cells.items() if len(p) == 1 and c.picks} for row in rows]
        return replace(lesson, data=[*lesson.data, *(Not(each) for each in values if each)])

    def _with_landmarks(self, state: State) -> State:
        """Around every field, as if all had been learned at once. An update leaves a wrapper's as they were."""
        if (learned := state.spec.learned) is None:
            return state
        tables = {tab: table for tab in state.tabs if (table := self.table(state, tab)) and table.lines}
        usual = {(name,) for name, known in learned.fields.items() if known.fill >= _USUAL}
        places = [
            tab.at(pick.node)
            for tab, table in list(tables.items())[:1]
            for path, cell in table.lines[0].cells.items()
            for pick in cell.picks[:1]
            if path[:1] in usual
        ]
        content = landmarks_around(places, [tab.indexed for tab in tables]) if places else ()
        if not content or content == learned.content:
            return state
        return state.with_spec(structs.replace(state.spec, learned=structs.replace(learned, content=content)))


def _without_idle_marks(state: State) -> State:
    """To say that a record has no value means nothing without a value of that field, and one of that record."""
    valued = state.marks_of(())
    fields, records = {mark.field for mark in valued}, {(mark.tab, mark.record) for mark in valued}
    return state.without(
        [m for m in state.marks if m.field not in fields or (state.is_list and (m.tab, m.record) not in records)]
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
