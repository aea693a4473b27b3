"""What learning one field, or one list, gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.wrapper.model import Field, RuleStats

RECORDS = "_records"


@dataclass(frozen=True)
class Doubt:
    """A record on which the best rule and a likely rival differ."""

    field: str | None
    record: IndexedRecord
    answers: tuple[Any, ...]
    """What the best rule gives, and then what its rivals do."""


@dataclass
class Findings:
    """What the person is told about some rules."""

    doubts: list[Doubt]
    confidence: dict[str, float]
    """By the path of a field, or `RECORDS`."""
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of(parts: Iterable["Findings"]) -> "Findings":
        whole = Findings([], {})
        for part in parts:
            whole.doubts += part.doubts
            whole.confidence |= part.confidence
            whole.notes += part.notes
        return whole


@dataclass
class LearnedField:
    """A field's rule, what was learned about it, and where it was learned."""

    rule: Field
    stats: RuleStats
    places: list[IndexedNode]
    findings: Findings


@dataclass
class LearnedList:
    keys: dict[str, Any]
    """The keys of the rule that selects the records."""
    stats: RuleStats
    fields: dict[str, LearnedField]
    records: list[IndexedRecord]
    findings: Findings
