"""What `learn` asks when the examples leave it a choice."""

from dataclasses import dataclass
from typing import Any

from wrapsmith.values.text import quoted


@dataclass(frozen=True)
class Question:
    """A record on which the examples do not settle the rule."""

    field: str | None
    """`None` if they differ on whether it is a record at all. A sub-record's field is `parent.field`."""
    page: str
    record: dict[str, Any]
    """The record's other values, by which to know it."""
    chosen: Any
    rival: Any
    """The values that the wrapper and the other rule give. For a record, whether each takes it.

    Both are `None` if no rule finds a value here, nor in most other records.
    """
    page_number: int = 0
    """The page's place among the taught pages and then the samples, from 0."""
    anchor: int | None = None
    """The number of the record's element on its page."""

    @property
    def example(self) -> dict[str, Any]:
        """The example to add if the rival is right."""
        return dict(self.record) if self.field is None else {**self.record, self.field: self.rival}

    def __str__(self) -> str:
        known = ", ".join(f"{name}={quoted(value, 40)}" for name, value in list(self.record.items())[:2])
        where = f"the record with {known} in {self.page}" if known and self.anchor is not None else self.page
        if self.field is None and self.chosen:
            return f"Does {where} belong to the list? It was taken. If it does not, add the list's last record."
        if self.field is None:
            return f"Does {where} belong to the list? It was left out. If it does, add it as an example."
        if self.chosen is None and self.rival is None:
            return (
                f"In {where}, is there no {self.field}? The wrapper finds it in few records besides the examples. "
                "If this one has it, add that record as an example."
            )
        if isinstance(self.chosen, list) and isinstance(self.rival, list):
            for value in (each for each in self.rival if each not in self.chosen):
                return f"In {where}, is {quoted(value)} one of {self.field}? It was left out. If it is, give it too."
            for value in (each for each in self.chosen if each not in self.rival):
                return (
                    f"In {where}, is {quoted(value)} one of {self.field}? It was taken. "
                    "If it is not, reject it in the studio, or edit the XPath."
                )
        chosen, rival = ("nothing" if value is None else quoted(value) for value in (self.chosen, self.rival))
        return (
            f"In {where}, is {self.field} {chosen} or {rival}? The wrapper gives {chosen}. "
            f"If that is wrong, add that record as an example, with {self.field}={'' if self.rival is None else rival}."
        )
