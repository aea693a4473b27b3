"""The studio's side of the learner: learn a state's wrapper, and run it on the open pages."""

from dataclasses import replace

import msgspec

from wrapsmith.learner import Learner
from wrapsmith.studio.model.state import Asked, State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.table import Table, TableRow
from wrapsmith.studio.paths import dotted, walk
from wrapsmith.studio.teaching import specs
from wrapsmith.studio.teaching.lessons import lesson_for
from wrapsmith.studio.teaching.rows import RowFinder
from wrapsmith.values.formats import as_stated
from wrapsmith.wrapper.model import Spec


class Engine:
    """Holds only what saves time: each page's latest table."""

    def __init__(self) -> None:
        self._tables: dict[OpenPage, Table] = {}

    def table(self, state: State, tab: OpenPage) -> Table | None:
        if state.wrapper is None:
            return None
        if tab not in self._tables or self._tables[tab].wrapper is not state.wrapper:
            self._tables = {each: table for each, table in self._tables.items() if each in state.tabs}
            self._tables[tab] = Table(state.wrapper, tab)
        return self._tables[tab]

    def lines(self, state: State, tab: OpenPage) -> list[TableRow]:
        table = self.table(state, tab)
        return table.lines if table else []

    def finder(self, state: State, tab: OpenPage) -> RowFinder:
        return RowFinder(tab, self.lines(state, tab))

    def relearned(self, state: State) -> State:
        """With the wrapper that its marks give. The fields keep their order and their types."""
        state = _without_idle_marks(state)
        if not state.marks:
            return state if state.is_kept else State(state.tabs)
        lessons = {tab: lesson for tab in state.tabs if (lesson := lesson_for(tab, state))}
        samples = [tab for tab in state.tabs if tab not in lessons]
        wrapper = Learner(tab.indexed.index for tab in state.tabs).learn(
            list(lessons.values()),
            [tab.page for tab in samples],
            types=_tables(state) | (_formats(state) if state.is_kept else {}),
            update=state.wrapper if state.is_kept else None,
        )
        spec = specs.ordered(wrapper.spec if state.is_kept else _typed_as_before(wrapper.spec, state), [*state.fields])
        paths = {dotted(path): path for path, _ in walk(spec.fields)}
        tabs = [*lessons, *samples]
        asked = (
            Asked(tabs[each.page_number], paths.get(each.field or "", ()), each)
            for each in wrapper.questions
            if not each.needs_pages
        )
        questions = tuple(each for each in asked if each.subject not in state.answered)
        return replace(state, wrapper=wrapper.revised(spec), questions=questions)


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


def fingerprint(state: State) -> bytes:
    """Differs when the saved file would. Unlike `==`, it minds the fields' order."""
    return msgspec.json.encode(state.spec) if state.wrapper else b""
