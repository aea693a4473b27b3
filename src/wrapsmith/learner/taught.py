"""What learning one field, or one list, gives."""

from dataclasses import dataclass, field
from typing import Any

from wrapsmith.learner.choice import Choice
from wrapsmith.learner.context import Context
from wrapsmith.learner.index import Spot
from wrapsmith.wrapper.model import Field, Knowledge


@dataclass(frozen=True)
class Doubt:
    """A record on which the best rule and a close rival differ."""

    field: str | None
    context: Context
    chosen: Any
    rival: Any


@dataclass
class Taught:
    """A field's rule, what was learned about it, and where it was learned."""

    rule: Field
    knowledge: Knowledge
    places: list[Spot]
    doubts: list[Doubt] = field(default_factory=list)
    choice: Choice | None = None


@dataclass
class TaughtList:
    keys: dict[str, Any]
    """The keys of the rule that selects the records."""
    knowledge: Knowledge
    fields: dict[str, Taught]
    contexts: list[Context]
    doubts: list[Doubt]
