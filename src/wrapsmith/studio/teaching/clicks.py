"""Work out what a click or a typed value means: a new field, another record, or one more example."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import RECORDS, PageElement, Pick, unused_name
from wrapsmith.studio.model.state import Mark, Outcome, State, Touch
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.readings import chosen_option, value_of
from wrapsmith.studio.pages.table import TableRow, nodes_of, sub_scopes
from wrapsmith.studio.paths import FieldPath, dotted
from wrapsmith.studio.teaching.examples import as_list, marked, marks_in
from wrapsmith.studio.teaching.fields import grouped, with_many
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.rows import find_text
from wrapsmith.values.text import fold
from wrapsmith.wrapper.validation import check_name

_NO_RECORDS = (
    "No record was found on this page, so a new field has no row here. If the page is a list, open a field's settings, "
    "press Add an example and click its value. If it is one record's own page, it needs a wrapper of its own: "
    "close it, select its link in the list, and press Open its page."
)


class Click:
    """One value that a person has shown on a page."""

    def __init__(
        self, engine: Engine, state: State, tab: OpenPage, value: Pick | str, taken: Collection[str] = ()
    ) -> None:
        self.taken = taken
        if not (value_of(value, tab) if isinstance(value, Pick) else value.strip()):
            raise WrapsmithError("There is no value there. Click some text or an image, or type a value.")
        if isinstance(value, Pick) and (option := chosen_option(tab.element(value.node))) is not None:
            value = Pick(tab.numbers[option])
        self._whole = value
        if isinstance(value, Pick) and value == Pick(value.node) and (part := tab.at(value.node).meant_part):
            value = Pick(value.node, None, part)
        self.engine, self.state, self.tab, self.value = engine, state, tab, value
        self.node = value.node if isinstance(value, Pick) else find_text(value, tab)
        self.finder = engine.finder(state, tab)
        is_whole = isinstance(value, Pick) or (self.node is not None and self.pick.text is None)
        self.hidden = None if is_whole else self.finder.hidden(str(value))
        self.node = None if self.hidden else self.node
        self.row = self.finder.row_with(self.hidden) if self.hidden else self.finder.holding(self.node)
        self.cells = {} if self.row is None else self.finder.lines[self.row].cells
        self.texts = {
            fold(text) for line in self.finder.lines[:3] for cell in line.cells.values() for text in cell.texts
        }

    @property
    def element(self) -> PageElement:
        return self.tab.at(self.node or 0)

    @property
    def pick(self) -> Pick:
        if isinstance(self.value, Pick):
            return self.value
        return Pick(self.node or 0, None, None if fold(self.value) == fold(self.element.text) else self.value)

    def understood(self) -> Outcome:
        """The likeliest meaning that the learner can make a rule for."""
        if any(change.field == RECORDS for change in self.state.offers):
            raise WrapsmithError("The records have moved. First accept or refuse their repair, above the fields.")
        if self.hidden:
            for path in self.state.fields:
                if outcome := self._as_hidden_repeat(path):
                    return outcome
        if self.node is not None:
            if known := self._already_taken():
                return known
            for path in filter(self._may_be_of, self._like_fields()):
                with suppress(WrapsmithError):
                    if outcome := self._as_repeat(path) or self._as_missed(path):
                        return outcome
            for path in (*self._matching_fields(), *self._too_wide_fields(), *self._lost_fields()):
                with suppress(WrapsmithError):
                    return self._as_example(path, self.row, self.node)
        if self.state.is_list and self.state.wrapper and not self.finder.lines:
            raise WrapsmithError(_NO_RECORDS)
        return self.as_new_field()

    def as_new_field(self, path: FieldPath | None = None) -> Outcome:
        if path is None:
            parent = self._sub_record_around()
            taken = {each[-1] for each in self.state.fields if each[:-1] == parent}.union(self.taken)
            names = (
                ["text"]
                if self.node is None
                else self.tab.indexed.names_for(self.pick, in_a_list=len(self.finder.lines) > 1)
            )
            path = (*parent, unused_name(self.hidden.names if self.hidden else names, taken))
        check_name(path[-1])
        row = self.row if self.hidden and self.row is not None else self.finder.row_for(self.node)
        state = marked(self.state, self.finder, row, path, self.value, self.node)
        message = f"Added the field {dotted(path)}."
        if self.row is not None or not self.finder.lines or self.node is None:
            return self._learned(state, path, message, row, is_in_a_row=self.row is not None)
        with suppress(WrapsmithError):
            outcome = self._learned(state, path, message, row)
            if len(self.engine.lines(outcome.state, self.tab)) == len(self.finder.lines):
                return outcome
        return self._learned(state, path, message, row, is_in_a_row=True)  # a new field is no reason for other rows

    def as_value_of(self, path: FieldPath, row: int | None = None) -> Outcome:
        """An example of the field that the person named, perhaps for one row."""
        if path not in self.state.fields:
            return self.as_new_field(path)
        self.state.value_field(path)
        if row is not None:
            given = self.finder.line(row).cells[path].texts
            if isinstance(self.value, Pick) and given == [self.value.text]:  # so the label is wanted after all
                self.value = self._whole
            if not isinstance(self.value, Pick):
                return self._as_example(path, row, self.node if self.row == row else None)
        elif (isinstance(self.value, str) and self.node is not None and (repeat := self._as_repeat(path))) or (
            self.hidden and (repeat := self._as_hidden_repeat(path))
        ):
            return repeat
        is_a_record = path in self._like_fields() or (row is None and self._is_in_a_missed_record())
        if self.row is None and self.node is not None and not is_a_record:
            return self._as_example(path, self.finder.row_for(self.node) if row is None else row, self.node)
        return self._as_example(path, self.row, self.node)

    def as_like(self, path: FieldPath) -> Outcome:
        """The person says that it is of this field, though it does not look so. It may still be a repeat."""
        return self._as_repeat(path, PageElement.is_apart_from) or self.as_value_of(path)

    def _as_example(self, path: FieldPath, row: int | None, node: int | None) -> Outcome:
        state = marked(self.state, self.finder, row, path, self.value, node)
        outcome = self._learned(
            state, path, f"Relearned {dotted(path)} with that example.", row, is_in_a_row=row is not None
        )
        if not self._is_given(outcome.state, path, row):
            raise WrapsmithError(f"No rule was found that gives that as {dotted(path)} there. Edit its rule.")
        return replace(outcome, node=state.marks[-1].node)

    def _is_given(self, state: State, path: FieldPath, row: int | None) -> bool:
        """Whether the row in which a text was clicked now has it. The learner is content if any row does."""
        finder, is_text = self.engine.finder(state, self.tab), isinstance(self.value, Pick) and not self.value.attribute
        own = finder.holding(self.node) if is_text and row in (None, self.row) else None
        if own is None or state.field(path).type != "text":
            return True
        return fold(value_of(self.pick, self.tab)) in map(fold, finder.lines[own].cells[path].texts)

    def _learned(
        self, state: State, path: FieldPath, message: str, row: int | None = None, *, is_in_a_row: bool = False
    ) -> Outcome:
        """A value outside the rows may show that the records are others, so then they are learned again too."""
        learned = self.engine.extended(state, path) if is_in_a_row else self.engine.relearned(state)
        return Outcome(learned, message, path, self.node, Touch(self.tab, path, row, self.node))

    def _of_the_column(self, state: State, path: FieldPath, message: str, *, is_in_a_row: bool = False) -> Outcome:
        outcome = self._learned(state, path, message, self.row, is_in_a_row=is_in_a_row)
        return replace(outcome, touch=Touch(self.tab, path, self.row, is_column=True))

    def _already_taken(self) -> Outcome | None:
        """A click on a value selects it. Selecting part of a value narrows its field."""
        pick, line = self.pick, self.finder.row_for(self.node)
        cells = {} if line is None else self.finder.lines[line].cells
        here = [
            (path, each)
            for path, cell in cells.items()
            for each in cell.picks
            if each.attribute == pick.attribute and self.element.is_alias_of(self.tab.at(each.node))
        ]
        for path, each in here:
            if pick.text is None or fold(pick.text) == fold(value_of(each, self.tab)):
                return Outcome(self.state, "", path, each.node)
        for path, each in here:
            if each.text is None:
                state = marked(self.state.untaught(path), self.finder, line, path, self.value, self.node)
                return self._of_the_column(
                    state, path, f"Narrowed {dotted(path)} to that part of the text.", is_in_a_row=True
                )
        return None

    def _like_fields(self) -> list[FieldPath]:
        """The fields whose values look like this one, the latest taught first."""
        latest = [mark.field for mark in reversed(self.state.marks)]
        paths = dict.fromkeys([*latest, *self.state.fields])
        return [
            path for path in paths if any(self.element.resembles(other, self.texts) for other in self._places(path))
        ]

    def _may_be_of(self, path: FieldPath) -> bool:
        """Not if the row has that field's value in a place that plainly means something else."""
        picks = self.cells[path].picks if self.state.is_list and path in self.cells and len(path) == 1 else []
        others = (self.tab.at(pick.node) for pick in picks[:1] if path not in self.state.many)
        return not any(self.element.has_another_role(other, len(self.finder.lines)) for other in others)

    def _models(self) -> Iterator[tuple[TableRow, PageElement]]:
        """A few of the rows, each with its element."""
        lines = self.finder.lines if self.state.is_list and self.node is not None else []
        return ((line, self.tab.at(line.nodes[0])) for line in lines[:3] if line.nodes)

    def _is_in_a_missed_record(self) -> bool:
        return self.row is None and any(self.element.record_like(anchor) for _, anchor in self._models())

    def _matching_fields(self) -> Iterator[FieldPath]:
        """In a record that was missed, the fields whose part it plays, though it is not named as their values are."""
        for line, anchor in self._models() if self.row is None and self.pick.attribute is None else ():
            for path, cell in line.cells.items():
                others = (self.tab.at(pick.node) for pick in cell.picks[:1] if pick.attribute is None)
                if any(self.element.corresponds_to(other, anchor, self.texts) for other in others):
                    yield path

    def _too_wide_fields(self) -> Iterator[FieldPath]:
        """The fields that were taught on an element like this one, but here take a block around it."""
        around = set(self.tab.around(self.node or 0)[1:])
        taught_here = {mark.field for mark in marks_in(self.state, self.finder, self.row)}
        text = self.element.text
        for path, cell in self.cells.items():
            blocks = (pick for pick in cell.picks if pick.node in around and pick.attribute is None)
            if path not in taught_here and any(text in value_of(block, self.tab) for block in blocks):
                clicked = (mark.tab.at(mark.node) for mark in self.state.marks_of(path) if mark.node is not None)
                if self.pick == Pick(self.pick.node) and any(self.element.is_named_like(each) for each in clicked):
                    yield path

    def _lost_fields(self) -> Iterator[FieldPath]:
        """The fields of an opened wrapper that find nothing on this page, and are called what this value would be."""
        if self.state.is_kept:
            for name in self.tab.indexed.names_for(self.pick)[:-1]:
                if (path := (name,)) in self.cells and not any(line.cells[path].texts for line in self.finder.lines):
                    yield path

    def _places(self, path: FieldPath) -> Iterator[PageElement]:
        """Some elements from which a field is read in the same way as this value."""
        for tab in self.state.tabs:
            picks = (
                p for line in self.engine.lines(self.state, tab) if path in line.cells for p in line.cells[path].picks
            )
            for pick in islice(picks, 3):
                if pick.attribute == self.pick.attribute and (pick.text or not self.pick.text):
                    yield tab.at(pick.node)

    def _as_missed(self, path: FieldPath) -> Outcome | None:
        """The value of a record that the wrapper missed, or in which it took something less like the examples."""
        cell = self.cells.get(path)
        if cell and cell.texts and cell.verdict.status != "suspect":
            taken = (self.tab.at(pick.node) for pick in cell.picks)
            is_taught = any(mark.field == path for mark in marks_in(self.state, self.finder, self.row))
            if is_taught or any(self.element.resembles(element, self.texts) for element in taken):
                return None
        return self._as_example(path, self.row, self.node)

    def _as_repeat(
        self, path: FieldPath, test: Callable[[PageElement, PageElement], bool] | None = None
    ) -> Outcome | None:
        """A second value like one that this record has: so the page is a list, or the record has several."""
        own = marks_in(self.state, self.finder, self.row)
        nodes = [mark.node for mark in own if mark.field == path and mark.value is not None and mark.node is not None]
        nodes += [pick.node for pick in self.cells[path].picks] if path in self.cells else []
        elements = (each for node in nodes for each in self.tab.at(node).aliases)
        first = next(
            filter(partial(test or partial(PageElement.repeats, values=self.texts), self.element), elements), None
        )
        if first is None:
            return None
        if path in self.state.many or len(path) > 1:
            return self._as_example(path, self.row, self.node)
        state = self.state
        if not any(mark.field == path for mark in own):
            pick = self.cells[path].picks[0]
            state = marked(state, self.finder, self.row, path, pick, pick.node)
        state = marked(replace(state, many=state.many | {path}), self.finder, self.row, path, self.value, self.node)
        others = [mark for mark in own if mark.field != path and mark.value is not None]
        in_series = {mark.field for mark in others if self._is_in_series(mark, first)}
        beside = {field for field in in_series if len(field) == 1}
        if not state.is_list and not state.is_kept and in_series >= {mark.field for mark in others}:
            return self._as_list(*self._from_the_start(state, path, first), path)
        if beside and not state.is_kept:
            parent = (unused_name(["items"], state.spec.fields),)
            for field in [each for each in state.fields if each in beside or each == path]:
                state = grouped(state, field, parent)
            return self._of_the_column(
                state, (*parent, *path), f"These repeat, so they are now sub-records, {parent[0]}."
            )
        return self._of_the_column(with_many(state, path, True), path, f"{dotted(path)} now takes several values.")

    def _as_hidden_repeat(self, path: FieldPath) -> Outcome | None:
        """A value that the field has already, or one that is to another record what its example is to the first."""
        if path in self.cells and fold(str(self.value)) in map(fold, self.cells[path].texts):
            return Outcome(self.state, "", path)
        state, marks = self.state, self.state.marks_of(path)
        typed = (self.finder.hidden(m.value) for m in marks if m.tab is self.tab and isinstance(m.value, str))
        if not any(self.hidden and other and self.hidden.repeats(other) for other in typed):
            return None
        if state.is_list or state.is_kept or path in state.many:
            return self._as_example(path, self.row, None)
        state = replace(state, marks=(*state.marks, Mark(self.tab, 0, path, self.value, None)))
        return self._as_list(state, path, path)

    def _as_list(self, state: State, leading: FieldPath, path: FieldPath) -> Outcome:
        state = as_list(self.engine, state, leading)
        count = len(self.engine.lines(state, self.tab))
        return Outcome(state, f"Found a list of {count:,} records.", path, self.node)

    def _from_the_start(self, state: State, path: FieldPath, first: PageElement) -> tuple[State, FieldPath]:
        """The field that leads each record. Where one is spread over siblings, an earlier field may, as a `dt` does."""
        for mark in sorted(state.marks_of(()), key=lambda mark: mark.node or 0):
            if mark.tab is self.tab and mark.field != path and isinstance(mark.value, Pick) and not mark.value.text:
                twin = self.tab.at(mark.value.node).twin_before(first, self.element)
                if twin is not None:
                    pick = replace(mark.value, node=self.tab.numbers[twin.dom])
                    marks = (*state.marks, replace(mark, value=pick, node=pick.node))
                    return replace(state, marks=marks, many=state.many - {path}), mark.field
        return state, path

    def _is_in_series(self, mark: Mark, first: PageElement) -> bool:
        return mark.node is None or self.tab.at(mark.node).is_in_series(first, self.element)

    def _sub_record_around(self) -> FieldPath:
        table = self.engine.table(self.state, self.tab)
        if table is None or self.row is None or self.node is None:
            return ()
        around = set(self.tab.around(self.node))
        for path, field in reversed(self.state.fields.items()):
            scopes = sub_scopes([table.inspection.rows[self.row]], path) if field.fields else []
            if any(around.intersection(nodes_of(scope, self.tab)) for scope in scopes):
                return path
        return ()
