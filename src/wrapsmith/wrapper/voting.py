"""Decide one value by the vote of a field's locators, and say why."""

from collections.abc import Sequence
from functools import cached_property

from wrapsmith.values.shapes import is_another_kind, shape_of
from wrapsmith.values.text import quoted
from wrapsmith.wrapper.ballots import (
    LOOSE_LABEL,
    POSITIONAL,
    Ballot,
    Candidate,
    Found,
    appears,
    is_doubled,
    is_for_machines,
    is_named,
    looks_odd,
    several,
    tally,
)
from wrapsmith.wrapper.model import Field, Knowledge, Locator
from wrapsmith.wrapper.recognition import Familiarity
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Verdict

STRONG = 0.6  # the weight from which a locator is believed without a second
SECOND_SPELLING = 0.65  # and that from which a backup with the rule's own evidence stands in for it
_BOTH_ENDS = {POSITIONAL, f"{POSITIONAL} from the end"}
_EVERY_COUNT = {*_BOTH_ENDS, f"{POSITIONAL} from a label"}


class Election:
    """`works_here` says that the rule gives a value for some record of the page."""

    def __init__(self, rule: Field, knowledge: Knowledge, page: Familiarity, *, works_here: bool) -> None:
        self.rule, self.knowledge, self.page, self.works_here = rule, knowledge, page, works_here

    @property
    def is_expected(self) -> bool:
        """Whether every one of several records had a value."""
        return self.knowledge.fill == 1 and self.knowledge.seen > 4

    @cached_property
    def counting_may_fill(self) -> bool:
        """Counting nodes finds the neighbour of an absent value, so alone it is believed only where a name has gone."""
        knowledge = self.knowledge
        was_always_there = knowledge.label is None and knowledge.fill == 1
        if self.works_here:
            return was_always_there and self.is_expected and all("number" in shape for shape in knowledge.shapes)
        return not self.page.is_as_learned or (was_always_there and knowledge.seen > 2)

    @cached_property
    def absence(self) -> str:
        label = self.knowledge.label
        return f"There is no value {f'by the label {quoted(label)}' if label else f'at {self.rule.xpath}'}."

    def confirm(self, first: Verdict, ballots: Sequence[Ballot], scope: Scope) -> Verdict:
        """The rule gave a value that its witness did not, or one of an odd shape."""
        candidates = self._ranked([(first.value, first.locator or self.rule, self.knowledge), *ballots])
        own = next(candidate for candidate in candidates if candidate.value == first.value)
        rival = next((c for c in candidates if c is not own and (c.named or not own.named)), None)
        trust = 1.5 if own.named and self.page.is_as_learned else 1.0
        # Tags alone lead to whichever list comes first, so they may doubt a named list and not replace it.
        is_bare = (
            rival and not isinstance(own.value, str) and rival.named.keys() <= {"tag"} < own.named.keys() | {"tag"}
        )
        if rival and rival.support > own.support * trust and not (is_bare and self.page.is_as_learned):
            reason = f"The XPath gives {quoted(own.value)}, but its backups give {quoted(rival.value)}."
            sure = rival.fit == 1 and (rival.is_confirmed or not own.named) and rival.support > 1.5 * own.support
            return Verdict(rival.value, "recovered" if sure else "suspect", reason, rival.locator)
        if looks_odd(own.value, self.knowledge) and not self._is_a_variation(own, rival):
            return _doubted(first, self._oddness(own.value))
        if rival and rival.support > (0.5 if self.page.is_redesigned else 0.8 * trust) * own.support and not own.echo:
            return _doubted(first, f"The XPath gives {quoted(own.value)}, but a backup gives {quoted(rival.value)}.")
        lost = (
            None if own.named else next((b for b in self.knowledge.backups if is_named(b) and b.weight >= STRONG), None)
        )
        if lost:
            return _doubted(first, f"Only its position speaks for {quoted(own.value)}: {self._loss(lost)}.")
        is_weak = not own.is_confirmed and sum(own.named.values()) + sum(own.counted.values()) < STRONG
        if is_weak and not self.page.is_as_learned and not self._is_corroborated(own, scope):
            return _doubted(first, f"The page has changed, and no backup confirms {quoted(own.value)}.")
        return first

    def replace(self, ballots: Sequence[Ballot], scope: Scope) -> Verdict:
        """The rule gave nothing. Is the value absent, or has it moved?"""
        believed = [candidate for candidate in self._ranked(ballots) if self._is_believable(candidate, scope)]
        if not believed and (reworded := self._under_a_new_label(ballots, scope)):
            reason = (
                f"The label {quoted(self.knowledge.label or '')} is gone, and {quoted(reworded.value)} is in its place."
            )
            return Verdict(reworded.value, "suspect", reason, reworded.locator)
        if not believed:
            if self.works_here or self.page.is_as_learned or self.knowledge.fill < 0.5:
                return Verdict(None, "missing", self.absence)
            return Verdict(None, "suspect", f"The page has changed, and {self._own_loss}.")
        best, *others = believed
        is_contested = bool(others) and others[0].support > (0.8 if best.echo else 0.5) * best.support
        is_odd = looks_odd(best.value, self.knowledge)
        if self._is_second_spelling(best) and self.page.is_as_learned and not is_contested and not is_odd:
            return Verdict(best.value, "ok", "", best.locator)
        loss, shown = self._own_loss[0].upper() + self._own_loss[1:], quoted(best.value)
        if is_odd:
            return Verdict(None, "suspect", f"{loss}. A backup's {self._oddness(best.value)}")
        if is_contested:
            reason = f"{loss}, and its backups disagree: {shown} or {quoted(others[0].value)}."
            return Verdict(best.value, "suspect", reason, best.locator)
        if (best.is_confirmed and best.fit > 0.65) or self._kept_its_place(best) or self._is_corroborated(best, scope):
            return Verdict(best.value, "recovered", f"{loss}; its backups agree on {shown}.", best.locator)
        return Verdict(best.value, "suspect", f"{loss}, and only one backup gives {shown}.", best.locator)

    @cached_property
    def may_be_reworded(self) -> bool:
        return self.knowledge.label is not None and not self.works_here and self.page.is_as_learned

    def _under_a_new_label(self, ballots: Sequence[Ballot], scope: Scope) -> Candidate | None:
        """A value that stands where it did, from both ends and from another label, while no count gives another."""
        ranked = self._ranked(ballots) if self.may_be_reworded else []
        counts = _EVERY_COUNT if scope.is_page else _BOTH_ENDS  # a column has no labels around it
        is_unmoved = len(ranked) == 1 and ranked[0].counted.keys() >= counts and ranked[0].fit == 1
        return ranked[0] if is_unmoved else None

    def _ranked(self, ballots: Sequence[Ballot]) -> list[Candidate]:
        candidates = tally(ballots, self.knowledge)
        candidates.sort(key=lambda candidate: -candidate.support)
        for candidate in candidates if len(candidates) > 1 and not is_for_machines(self.rule) else ():
            contends = candidate.support > 0.5 * candidates[0].support
            if contends and is_for_machines(candidate.locator) and not appears(candidate.value, self.page.text):
                candidate.fit *= 0.6  # machines get `PT90M` where people get `1 hr 30`
        return sorted(candidates, key=lambda candidate: -candidate.support)

    def _is_a_variation(self, own: Candidate, rival: Candidate | None) -> bool:
        """On a page that is as learned, the locators agree on this value, and it is of the usual ones' kind."""
        is_certain = own.is_confirmed and (rival is None or rival.support < 0.5 * own.support)
        is_certain = is_certain and self.page.is_as_learned
        return is_certain and isinstance(own.value, str) and not is_another_kind(own.value, self.knowledge.shapes)

    def _is_second_spelling(self, candidate: Candidate) -> bool:
        """It was found by the rule's own label or class, spelt a little differently."""
        return candidate.named.get(self.knowledge.evidence, 0) >= SECOND_SPELLING

    def _is_believable(self, candidate: Candidate, scope: Scope) -> bool:
        knowledge, named = self.knowledge, candidate.named
        if self._is_second_spelling(candidate):
            return True
        if self.works_here:
            return len(named) >= 2 or (candidate.is_confirmed and self.is_expected) or self._kept_its_place(candidate)
        if self.page.is_as_learned:
            is_reworded = LOOSE_LABEL in named and candidate.is_confirmed and candidate.fit == 1 and not scope.is_page
            # A whole column has lost its name, and what is in its place is of the same kind.
            is_renamed = candidate.is_confirmed and candidate.fit == 1 and not scope.is_page and knowledge.fill == 1
            is_renamed &= knowledge.label is None and all("number" in shape for shape in knowledge.shapes)
            return sum(named.values()) >= STRONG or is_reworded or is_renamed or self._kept_its_place(candidate)
        return bool(named) or (knowledge.label is None and knowledge.fill == 1)

    def _kept_its_place(self, candidate: Candidate) -> bool:
        """It is where it was, counted from both ends, so nothing was taken out beside it."""
        both_ends = candidate.counted.keys() >= _BOTH_ENDS
        is_expected = self.knowledge.label is None and self.knowledge.fill == 1
        return both_ends and is_expected and self.counting_may_fill and candidate.fit == 1

    def _is_corroborated(self, candidate: Candidate, scope: Scope) -> bool:
        """Whether something other than a second locator speaks for a value that has a name."""
        texts, shapes = several(candidate.value), self.knowledge.shapes
        if not candidate.named or candidate.fit < 1:
            return False
        if is_for_machines(candidate.locator):
            return scope.is_page and "link" not in shapes and appears(texts, self.page.text)
        has_label = any(evidence.startswith("label") for evidence in candidate.named)
        if has_label and all("number" in shape and shape in shapes for shape in map(shape_of, texts)):
            return True
        return scope.is_page and sum(map(len, texts)) > 8 and appears(texts, self.page.declared)

    def _oddness(self, value: Found) -> str:
        if is_doubled(value):
            return f"{quoted(value)} has every value twice."
        seen = " or ".join(f"'{shape}'" for shape in self.knowledge.shapes)
        return f"{quoted(value)} has the shape '{shape_of(several(value)[0])}', where it was {seen}."

    @cached_property
    def _own_loss(self) -> str:
        label = self.knowledge.label
        if label is None or self.rule.column or self.rule.row:
            return self._loss(self.rule)
        return f"the label {quoted(label)} is gone, or no longer beside a value"

    @staticmethod
    def _loss(locator: Locator) -> str:
        header = next((place for place in (locator.column, locator.row) if isinstance(place, str)), None)
        return f"nothing is at {locator.xpath}" if header is None else f"the header {quoted(header)} is gone"


def _doubted(verdict: Verdict, reason: str) -> Verdict:
    return Verdict(verdict.value, "suspect", reason, verdict.locator)
