"""What `learn` asks when the examples leave it a choice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.values.negation import Not
from wrapsmith.values.text import quoted

SURE = 0.75
"""The confidence below which a rule is in doubt."""


@dataclass(frozen=True)
class Question:
    """A record on which the examples do not settle the rule."""

    field: str | None
    """`None` if they differ on whether it is a record at all. A sub-record's field is `parent.field`."""
    page: str
    record: dict[str, Any]
    """The record's other values, by which to know it. The most telling is first."""
    chosen: Any
    rival: Any
    """The values that the wrapper and the likeliest other rule give. For a record, whether each takes it.

    They are equal if the wrapper is in doubt but no rule gives another value on the pages at hand.
    """
    page_number: int = 0
    """The page's place among the taught pages and then the samples, from 0."""
    anchor: int | None = None
    """The number of the record's element on its page."""
    others: tuple[Any, ...] = ()
    """What less likely rules give."""

    @property
    def answers(self) -> list[Any]:
        """The likely answers, the wrapper's own first. There are none if only more pages could settle it."""
        return [] if self.chosen == self.rival else [self.chosen, self.rival, *self.others]

    @property
    def needs_pages(self) -> bool:
        return self.chosen == self.rival and self.chosen is not None

    @property
    def example(self) -> dict[str, Any]:
        """The example to add if the rival is right."""
        return dict(self.record) if self.field is None else {**self.record, self.field: self.rival}

    def example_for(self, answer: Any) -> Any:
        """The least example that says `answer`. The record's other values may be wrong, so one must do to name it."""
        if self.field is None:
            return dict(list(self.record.items())[:1]) if answer else Not(dict(self.record))
        if isinstance(self.chosen or self.rival, list) and answer is not None:
            answer = list(answer) if isinstance(answer, list | tuple) else [answer]
            offered = (value for each in self.answers if isinstance(each, list) for value in each)
            answer = [*answer, *(Not(value) for value in dict.fromkeys(offered) if value not in answer)]
        return {**dict(list(self.record.items())[: self.anchor is not None]), self.field.rpartition(".")[2]: answer}

    def answer(self, answer: Any) -> Any:
        """The `Wrapper` that is learned from the same examples and this answer, which need not be one of `answers`."""
        if (relearn := vars(self).get("_relearn")) is None:
            raise WrapsmithError("This question is a copy, without its pages. Add its example, and learn again.")
        return relearn(answer)

    def answered_by(self, relearn: Callable[[Any], Any]) -> "Question":
        object.__setattr__(self, "_relearn", relearn)
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_relearn"}

    @property
    def wording(self) -> str:
        """The question alone, without advice on how to answer it."""
        known = ", ".join(f"{name}={quoted(value, 40)}" for name, value in list(self.record.items())[:1])
        where = f"the record with {known} in {self.page}" if known and self.anchor is not None else self.page
        if self.field is None:
            return f"Does {where} belong to the list? It was {'taken' if self.chosen else 'left out'}."
        if self.needs_pages:
            return f"Is {self.field} found in the right place? Several places fit in {self.page}."
        if not self.answers:
            return f"In {where}, is there no {self.field}? The wrapper finds it in few records besides the examples."
        if disputed := self._disputed:
            fate = "taken" if disputed[1] else "left out"
            return f"In {where}, is {quoted(disputed[0])} one of {self.field}? It was {fate}."
        shown = ["nothing" if value is None else quoted(value) for value in self.answers]
        return f"In {where}, is {self.field} {', '.join(shown[:-1])} or {shown[-1]}? The wrapper gives {shown[0]}."

    @property
    def _disputed(self) -> tuple[str, bool] | None:
        """Of several values, the first on which the two rules differ, and whether it was taken."""
        if not isinstance(self.chosen, list) or not isinstance(self.rival, list):
            return None
        left_out = [(value, False) for value in self.rival if value not in self.chosen]
        return next(iter(left_out + [(value, True) for value in self.chosen if value not in self.rival]), None)

    def __str__(self) -> str:
        if self.field is None:
            advice = "If it does not, mark it as no record." if self.chosen else "If it does, add it as an example."
        elif self.needs_pages:
            advice = "A few more pages of the site would settle it. They need no values."
        elif not self.answers:
            advice = "If this one has it, add that record as an example."
        elif disputed := self._disputed:
            advice = "If it is not, mark it as wrong." if disputed[1] else "If it is, give it too."
        else:
            advice = "If that is wrong, add that record as an example."
        return f"{self.wording} {advice}"
