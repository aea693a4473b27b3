"""Decide one value by the vote of a field's locators, and say why.

A trained model gives each answer a probability: each value that was found, that there is none, and that there is one
which no locator found. The probability decides the status, within the laws that docs/method.md lists.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

from wrapsmith.linear import Features, softmax
from wrapsmith.values.shapes import is_another_kind, shape_of
from wrapsmith.values.text import quoted
from wrapsmith.wrapper import vote_features
from wrapsmith.wrapper.ballots import (
    POSITIONAL,
    Ballot,
    Candidate,
    Found,
    appears,
    is_doubled,
    is_named,
    is_specific,
    looks_odd,
    several,
    tally,
)
from wrapsmith.wrapper.model import Backup, Field, Locator, RuleStats
from wrapsmith.wrapper.recognition import PageSimilarity
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Verdict
from wrapsmith.wrapper.vote_features import BOTH_ENDS, has_a_label, has_the_rules_name, is_only_in_a_copy
from wrapsmith.wrapper.weights import (
    GIVEN,
    SURE_OF_A_PAGE,
    SURE_OF_A_RECORD,
    threshold,
    vote_model,
)

ABSENT, ELSEWHERE = "absent", "elsewhere"

Claimed: TypeAlias = Callable[[Scope], Container[Found]]
"""What the other fields' rules give in a record."""

_OPENERS = 3  # backups that are asked whether a value is absent
_EVERY_COUNT = {*BOTH_ENDS, f"{POSITIONAL} from a label"}


class Election:
    """The vote on one field of one page. `works_here` says that the rule gives a value for some record."""

    def __init__(
        self,
        rule: Field,
        stats: RuleStats,
        page: PageSimilarity,
        claimed: Claimed,
        *,
        works_here: bool,
    ) -> None:
        self.rule, self.stats, self.page, self.works_here = rule, stats, page, works_here
        self._claimed = claimed
        self._records_with: Counter[Found] = Counter()
        self._records_by: Counter[int] = Counter()
        self._records = 0

    @property
    def is_expected(self) -> bool:
        """Whether every one of several records had a value."""
        return self.stats.fill == 1 and self.stats.seen > 4

    @cached_property
    def counting_may_fill(self) -> bool:
        """Counting nodes finds the neighbour of an absent value, so alone it is heard only where a name has gone."""
        stats = self.stats
        was_always_there = stats.label is None and stats.fill == 1
        if self.works_here:
            return was_always_there and self.is_expected and all("number" in shape for shape in stats.shapes)
        return not self.page.is_as_learned or (was_always_there and stats.seen > 2)

    @cached_property
    def may_be_reworded(self) -> bool:
        return self.stats.label is not None and not self.works_here and self.page.is_as_learned

    @cached_property
    def absence(self) -> str:
        label = self.stats.label
        return f"There is no value {f'by the label {quoted(label)}' if label else f'at {self.rule.xpath}'}."

    def openers(self, voters: Sequence[Backup]) -> list[Backup]:
        """Who is asked first where a value may be absent: the rule's other spellings, and the strongest other names."""
        named = sorted(filter(is_named, voters), key=lambda each: -each.weight)
        others = [each for each in named if each.evidence != self.stats.evidence]
        return [each for each in named if each.evidence == self.stats.evidence] + others[:_OPENERS]

    def survey(self, ballots: Iterable[Sequence[Ballot]], records: int) -> None:
        """Note what each locator gives down the whole list: a column should vary and be filled as the field was."""
        self._records = records
        for own in ballots:
            self._records_with.update({value for value, _, _ in own})
            self._records_by.update(id(locator) for _, locator, _ in own)

    def confirm(self, first: Verdict, ballots: Sequence[Ballot], scope: Scope) -> Verdict:
        """The rule gave a value that its witness did not, one of an odd shape, or one on a page that has changed."""
        own, *others = candidates = tally([(first.value, first.locator or self.rule, self.stats), *ballots])
        if not others and self._is_uncontested(own):
            return first
        situation = f"a value on a page {'as learned' if self.page.is_as_learned else 'that changed'}"
        chances = self.chances(candidates, [ELSEWHERE], situation, scope)
        rival = max(others, key=chances.__getitem__, default=None)
        if rival and chances[rival] > chances[own] and self._is_of_another_kind(rival) <= self._is_of_another_kind(own):
            reason = f"The XPath gives {quoted(own.value)}, but its backups give {quoted(rival.value)}."
            is_in_place = self.page.is_as_learned and is_specific(self.stats) and not looks_odd(own.value, self.stats)
            is_sure = chances[rival] >= self._sure(scope) and self._may_be_trusted(rival) and not is_in_place
            return Verdict(rival.value, "recovered" if is_sure else "suspect", reason, rival.locator)
        if self._is_of_another_kind(own):
            reason = self._oddness(own.value)
        elif chances[own] >= self._sure(scope):
            return first
        elif rival and chances[rival] > chances[ELSEWHERE]:
            reason = f"The XPath gives {quoted(own.value)}, but a backup gives {quoted(rival.value)}."
        elif looks_odd(own.value, self.stats):
            reason = self._oddness(own.value)
        else:
            changed = "Too" if self.page.is_as_learned else "The page has changed, and too"
            reason = f"{changed} little besides the XPath speaks for {quoted(own.value)}."
        return Verdict(first.value, "suspect", reason, first.locator)

    def replace(self, ballots: Sequence[Ballot], scope: Scope) -> Verdict:
        """The rule gave nothing. Is the value absent, or has it moved?"""
        found = tally(ballots)
        # Where a page's label is gone, a count leads to the value of another label.
        may_count = self.counting_may_fill and not (scope.is_page and self.stats.label)
        candidates = [each for each in found if (each.named or may_count) and not self._is_a_stand_in(each)]
        verdict = self._moved(candidates, scope) if candidates else None
        if verdict is None and self._is_under_a_new_label(found, scope):
            label, (value, locator) = quoted(self.stats.label or ""), ballots[0][:2]
            return Verdict(
                value, "suspect", f"The label {label} is gone, and {quoted(value)} is in its place.", locator
            )
        if verdict:
            return verdict
        if self.works_here or self.page.is_as_learned or self.stats.fill < 0.5:
            return Verdict(None, "missing", self.absence)
        return Verdict(None, "suspect", f"The page has changed, and {self._own_loss}.")

    def _moved(self, candidates: list[Candidate], scope: Scope) -> Verdict | None:
        """`None` if the value is likelier to be absent."""
        situation = "no value on a page " + ("as learned" if self.page.is_as_learned else "that changed")
        chances = self.chances(candidates, [ABSENT, ELSEWHERE], "a gap" if self.works_here else situation, scope)
        best, *others = sorted(candidates, key=lambda each: -chances[each])
        if chances[ABSENT] > max(chances[best], chances[ELSEWHERE]):
            return None
        loss, shown = self._own_loss[0].upper() + self._own_loss[1:], quoted(best.value)
        if self._is_of_another_kind(best):
            return Verdict(None, "suspect", f"{loss}. A backup's {self._oddness(best.value)}")
        if chances[best] < threshold(GIVEN):
            return Verdict(None, "suspect", f"{loss}, and no backup finds a likely value.")
        if chances[best] < self._sure(scope) or not self._may_be_trusted(best):
            is_contested = others and chances[others[0]] > max(chances[ABSENT], chances[ELSEWHERE])
            doubt = f"too little speaks for a backup's {shown}"
            doubt = f"its backups disagree: {shown} or {quoted(others[0].value)}" if is_contested else doubt
            return Verdict(best.value, "suspect", f"{loss}, and {doubt}.", best.locator)
        is_a_variant = self.works_here or scope.is_page  # a whole column under another spelling is a change
        if is_a_variant and self.page.is_as_learned and has_the_rules_name(best, self.rule, self.stats):
            return Verdict(best.value, "ok", "", best.locator)
        return Verdict(best.value, "recovered", f"{loss}; its backups agree on {shown}.", best.locator)

    def chances(
        self, candidates: Sequence[Candidate], answers: Sequence[str], situation: str, scope: Scope
    ) -> dict[Candidate | str, float]:
        """The probability of each candidate, and of each of the `answers` that is no value."""
        scores = map(vote_model("vote", situation).score, self.features(candidates, answers, scope))
        return dict(zip([*candidates, *answers], softmax(list(scores)), strict=True))

    def features(self, candidates: Sequence[Candidate], answers: Sequence[str], scope: Scope) -> list[Features]:
        rule, stats, page = self.rule, self.stats, self.page
        described = [
            vote_features.of_votes(each, candidates, rule, stats)
            | vote_features.of_value(each, stats)
            | vote_features.beside_others(each, candidates)
            | (vote_features.on_the_page(each, rule, stats, page) if scope.is_page else self._in_the_list(each))
            | {"is another field's": each.value in self._claimed(scope)}
            for each in candidates
        ]
        return described + [vote_features.of_no_value(a, stats, page, is_page=scope.is_page) for a in answers]

    def _in_the_list(self, candidate: Candidate) -> Features:
        stats = self.stats
        variety = stats.profile.variety if stats.profile else 0.5
        features: Features = {"recurs, where values vary": variety * (self._records_with[candidate.value] > 2)}
        if not self.works_here:
            fill = max(self._records_by[id(locator)] for locator, _ in candidate.voters) / self._records
            features["fills more records"] = max(fill - stats.fill, 0)
            features["fills fewer records"] = max(stats.fill - fill, 0)
        return features

    @staticmethod
    def _sure(scope: Scope) -> float:
        return threshold(SURE_OF_A_PAGE if scope.is_page else SURE_OF_A_RECORD)

    def _is_uncontested(self, own: Candidate) -> bool:
        """The backups agree on a page that is as learned, or none that names the value is there to fall silent."""
        is_agreed = own.is_confirmed and self.page.is_as_learned
        is_unheard = not self.page.is_redesigned and not any(map(is_specific, self.stats.backups))
        return (is_agreed or is_unheard) and not self._is_of_another_kind(own)

    def _is_a_stand_in(self, candidate: Candidate) -> bool:
        """Where a value is absent, a site puts its logo or its motto in the places that would repeat it."""
        is_alone = self.page.is_as_learned and len(candidate.named) == 1 and is_only_in_a_copy(candidate, self.rule)
        return is_alone and not appears(candidate.value, self.page.text)

    def _may_be_trusted(self, candidate: Candidate) -> bool:
        """A value that had a label, and is now known only by where it stands, may be another label's."""
        if not self.page.is_as_learned:
            return self.stats.label is None or has_a_label(candidate) or candidate.is_confirmed
        names = {voter.evidence for _, voter in candidate.voters if is_specific(voter)}
        keeps_a_name = bool(names - {self.stats.evidence}) or has_the_rules_name(candidate, self.rule, self.stats)
        has_moved = has_a_label(candidate) and not candidate.counted.keys() >= _EVERY_COUNT
        return (self.stats.label is None or keeps_a_name or has_moved) and not is_only_in_a_copy(candidate, self.rule)

    def _is_under_a_new_label(self, found: Sequence[Candidate], scope: Scope) -> bool:
        """A value stands where it did, from both ends and from another label, while no count gives another."""
        counts = _EVERY_COUNT if scope.is_page else BOTH_ENDS  # a column has no labels around it
        is_unmoved = self.may_be_reworded and len(found) == 1 and found[0].counted.keys() >= counts
        return is_unmoved and not looks_odd(found[0].value, self.stats)

    def _is_of_another_kind(self, candidate: Candidate) -> bool:
        value, shapes = candidate.value, self.stats.shapes
        return looks_odd(value, self.stats) and (not isinstance(value, str) or is_another_kind(value, shapes))

    def _oddness(self, value: Found) -> str:
        if is_doubled(value):
            return f"{quoted(value)} has every value twice."
        seen = " or ".join(f"'{shape}'" for shape in self.stats.shapes)
        return f"{quoted(value)} has the shape '{shape_of(several(value)[0])}', where it was {seen}."

    @cached_property
    def _own_loss(self) -> str:
        label = self.stats.label
        if label is None or self.rule.column or self.rule.row:
            return self._loss(self.rule)
        return f"the label {quoted(label)} is gone, or no longer beside a value"

    @staticmethod
    def _loss(locator: Locator) -> str:
        header = next((place for place in (locator.column, locator.row) if isinstance(place, str)), None)
        return f"nothing is at {locator.xpath}" if header is None else f"the header {quoted(header)} is gone"
