"""What the browser may ask for. Each action leads from one state to the next."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from wrapsmith.learner import Pick
from wrapsmith.studio.paths import FieldPath

Number: TypeAlias = Annotated[int, Meta(ge=0)]
Line: TypeAlias = Annotated[str, Meta(max_length=10_000)]


class _Action(Struct, frozen=True, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    pass


class Show(_Action, frozen=True):
    """A value was clicked or typed. Unless its field is named, the studio works out which it is."""

    value: Pick | str
    field: FieldPath | None = None
    row: Number | None = None


class Reassign(_Action, frozen=True):
    """A value belongs to another field, or with `None`, to a new one."""

    field: FieldPath
    pick: Pick
    to: FieldPath | None


class Reread(_Action, frozen=True):
    """Take something else from a field's place: its link, an attribute, its parent."""

    field: FieldPath
    node: Number
    reading: Line
    as_new: bool = False


class Refuse(_Action, frozen=True):
    """Not this value, or with an empty path, not this record."""

    field: FieldPath
    row: Number
    node: Number | None = None


class Answer(_Action, frozen=True):
    question: Number
    rival: bool
    other: Number | None = None
    """One of the less likely answers, in place of those two."""


class Shape(_Action, frozen=True):
    is_list: bool


class Rename(_Action, frozen=True):
    field: FieldPath
    name: Line


class Move(_Action, frozen=True):
    field: FieldPath
    by: Literal[-1, 1]


class Delete(_Action, frozen=True):
    field: FieldPath


class Convert(_Action, frozen=True):
    field: FieldPath
    type: Line


class Several(_Action, frozen=True):
    field: FieldPath
    many: bool


class Group(_Action, frozen=True):
    """Move a field into a sub-record, a new one if need be, or with an empty path, out to the record."""

    field: FieldPath
    parent: FieldPath


class Rewrite(_Action, frozen=True):
    field: FieldPath
    xpath: Line
    keys: Line | None = None
    """The rule's other keys, as TOML, if they were edited too."""


class Paging(_Action, frozen=True):
    """Where the link to the next page is. Blank says that there is none."""

    xpath: Line


class Trust(_Action, frozen=True):
    """The person has looked over a doubted field, and it is right."""

    field: FieldPath


class Suggest(_Action, frozen=True):
    """Start again from a suggestion, or with `None`, from nothing."""

    number: Number | None


class Confirm(_Action, frozen=True):
    """What to do with an action that would change other rows."""

    take: Literal["all", "this", "none"]


class Follow(_Action, frozen=True):
    """Open the page that a cell of the list links to."""

    field: FieldPath
    row: Number


class Render(_Action, frozen=True):
    """Fetch the pages again, in a browser or without one."""

    on: bool


class Examine(_Action, frozen=True):
    """Look for repairs."""


class Decide(_Action, frozen=True):
    repairs: tuple[Line, ...]
    accept: bool


class Fetch(_Action, frozen=True):
    url: Line


class Close(_Action, frozen=True):
    sheet: Number


class Undo(_Action, frozen=True):
    pass


class Redo(_Action, frozen=True):
    pass


Change: TypeAlias = (
    Show | Reassign | Reread | Refuse | Answer | Shape | Move | Delete | Convert | Several | Group | Rewrite
)
Step: TypeAlias = Change | Rename | Paging | Trust | Suggest | Examine | Decide
Action: TypeAlias = Step | Confirm | Fetch | Follow | Render | Close | Undo | Redo
