"""What the learner is taught: values that were typed, and nodes that were clicked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from wrapsmith.page import Page
from wrapsmith.values.negation import Not

Data: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any] | Not]


@dataclass(frozen=True)
class Pick:
    """An exact place, which may stand wherever a typed value may."""

    node: int
    """The element's place in `Page.elements`."""
    attribute: str | None = None
    text: str | None = None
    """The part of the element's text, or of the attribute, that is meant. `None` is all of it."""


@dataclass(frozen=True)
class Lesson:
    page: Page
    data: Data
    not_values: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """By field, elements from which its value must not come. A sub-record's field is `parent.field`."""
    not_records: Sequence[int] = ()
    """Elements that are not records, and lie in none."""
