"""Everything that a person has done, as data that never changes. Undo is going back to an earlier `State`."""

from collections.abc import Container
from dataclasses import dataclass, replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import Change, Pick, Repair
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.paths import FieldPath, dotted, is_within, walk
from wrapsmith.wrapper.model import Field, Spec
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.wrapper import Wrapper


@dataclass(frozen=True)
class Mark:
    """One example of one field."""

    tab: OpenPage
    record: int
    """Marks with the same number are of the same record."""
    field: FieldPath
    value: Pick | str | None
    node: int | None
    """The element that was clicked, or near which a typed value lies."""


@dataclass(frozen=True)
class Refusal:
    """An element that is not a field's value, or not a record."""

    tab: OpenPage
    field: FieldPath
    node: int


@dataclass(frozen=True)
class Asked:
    """One of the learner's questions, in the studio's terms."""

    tab: OpenPage
    field: FieldPath
    question: Question

    @property
    def subject(self) -> tuple[int, FieldPath, int | None]:
        return self.tab.id, self.field, self.question.anchor


@dataclass(frozen=True)
class State:
    tabs: tuple[OpenPage, ...] = ()
    marks: tuple[Mark, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    parts: tuple[Mark, ...] = ()
    """Examples of no field, which only show how far their records reach."""
    is_list: bool = False
    many: frozenset[FieldPath] = frozenset()
    wrapper: Wrapper | None = None
    is_kept: bool = False
    """The wrapper was opened or edited, so the marks alone would not give it. Teaching then updates it."""
    questions: tuple[Asked, ...] = ()
    answered: frozenset[tuple[int, FieldPath, int | None]] = frozenset()
    repair: Repair | None = None
    accepted: frozenset[str] = frozenset()
    declined: frozenset[str] = frozenset()
    """`accepted` also has the fields that the person mended in their own way."""
    unsure: frozenset[FieldPath] = frozenset()
    """The rules that the learner doubts."""
    trusted: frozenset[tuple[FieldPath, str]] = frozenset()
    """The rules that the person has looked over, each with its fingerprint."""
    suggestion: int | None = None
    """Which of the first page's suggestions the wrapper began as."""
    link: str | None = None
    """For records' own pages, the field of the list that leads to them."""
    render: bool = False
    before_click: "tuple[int | None, State] | None" = None
    """If the last action was a click, its element and the state that it found, in case it was misunderstood."""

    def emptied(self) -> "State":
        return State(self.tabs, link=self.link, render=self.render)

    @property
    def broken(self) -> list[str]:
        """What the site's change broke, and has no repair on offer."""
        if self.repair is None:
            return []
        settled = self.accepted | {change.field for change in self.offers}
        return [
            name for name in dict.fromkeys([*self.repair.unrecovered, *sorted(self.declined)]) if name not in settled
        ]

    @property
    def offers(self) -> list[Change]:
        """The changes of the repair that are still to be decided."""
        changes = self.repair.changes if self.repair else []
        return [change for change in changes if change.field not in self.accepted | self.declined]

    @property
    def fields(self) -> dict[FieldPath, Field]:
        """Every field in order, each sub-record before its own."""
        return dict(walk(self.wrapper.spec.fields)) if self.wrapper else {}

    def field(self, path: FieldPath) -> Field:
        if (field := self.fields.get(path)) is None:
            raise WrapsmithError(f"There is no field {dotted(path)}. Reload the studio.")
        return field

    def value_field(self, path: FieldPath) -> Field:
        if (field := self.field(path)).fields:
            raise WrapsmithError(f"{dotted(path)} holds sub-records, not values. Choose one of its fields.")
        return field

    def tab(self, id: int) -> OpenPage:
        for tab in self.tabs:
            if tab.id == id:
                return tab
        raise WrapsmithError("That page is no longer open. Reload the studio.")

    def marks_of(self, path: FieldPath) -> list[Mark]:
        """The examples that give the field a value."""
        return [mark for mark in self.marks if is_within(mark.field, path) and mark.value is not None]

    def without(self, marks: Container[Mark]) -> "State":
        return replace(self, marks=tuple(mark for mark in self.marks if mark not in marks))

    def new_record(self) -> int:
        return max((mark.record for mark in self.marks), default=0) + 1

    def with_spec(self, spec: Spec) -> "State":
        assert self.wrapper
        return replace(self, wrapper=self.wrapper.revised(spec))

    @property
    def spec(self) -> Spec:
        if self.wrapper is None:
            raise WrapsmithError("There are no fields yet. Click a value on the page.")
        return self.wrapper.spec

    def untaught(self, path: FieldPath) -> "State":
        """Without what was said about a field and those in it."""
        return replace(
            self,
            marks=tuple(mark for mark in self.marks if not is_within(mark.field, path)),
            refusals=tuple(refusal for refusal in self.refusals if not is_within(refusal.field, path)),
            questions=tuple(asked for asked in self.questions if not is_within(asked.field, path)),
            unsure=frozenset(each for each in self.unsure if not is_within(each, path)),
        )


@dataclass(frozen=True)
class Touch:
    """What an action is about. Whatever else it changes is put to the person first."""

    tab: OpenPage
    field: FieldPath = ()
    row: int | None = None
    node: int | None = None
    """An element of the record, which may not be a row yet."""
    is_column: bool = False
    """Every value of the field is meant to change, but none to be lost."""
    moved_to: FieldPath | None = None


@dataclass(frozen=True)
class Outcome:
    """What an action leads to: a state, a sentence that says what happened, and the value to select."""

    state: State
    message: str = ""
    field: FieldPath | None = None
    node: int | None = None
    touch: Touch | None = None
    narrower: "Outcome | None" = None
    """The same action with no side effects, if that is known already."""
