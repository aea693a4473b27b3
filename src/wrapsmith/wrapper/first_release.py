"""Give the values that a wrapper gave in the first release, whose weights were set by hand and simply added up.

The trained model still judges such a wrapper's values. Where it would give another value than that sum does, or none,
the sum's is given and is suspect. The numbers here are that release's, and must not be tuned.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import asdict

from wrapsmith.values.text import quoted
from wrapsmith.wrapper.ballots import (
    LOOSE_LABEL,
    Ballot,
    Candidate,
    Found,
    appears,
    is_for_machines,
    is_named,
    looks_odd,
    several,
    tally,
)
from wrapsmith.wrapper.model import Backup, Locator, RuleStats
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Verdict
from wrapsmith.wrapper.vote_features import BOTH_ENDS
from wrapsmith.wrapper.voting import Election


class HandWeighted(RuleStats, frozen=True, kw_only=True):
    """RuleStats whose weights were made relative for the model, with what restores the saved ones."""

    saved_weight: float
    scale: float

    @classmethod
    def of(cls, relative: RuleStats, saved: RuleStats) -> "HandWeighted":
        scale = max((each.weight for each in saved.backups), default=1)
        return cls(**asdict(relative), saved_weight=saved.weight, scale=scale)

    def weight_of(self, voter: RuleStats | Backup) -> float:
        return self.saved_weight if voter is self else round(voter.weight * self.scale, 2)


@dataclass
class _Sum:
    value: Found
    locator: Locator
    named: dict[str, float]
    counted: dict[str, float]
    fit: float
    """1 if the value has the shape and about the size that the field's had, and less if not."""
    overlap: float = 0.0
    """The support of locators whose values overlap with this one."""

    @property
    def support(self) -> float:
        return (sum(self.named.values()) + max(self.counted.values(), default=0) + self.overlap) * self.fit

    @property
    def is_confirmed(self) -> bool:
        return bool(self.named) and len(self.named) + len(self.counted) + (self.overlap > 0) >= 2


class FirstReleaseElection(Election):
    stats: HandWeighted

    def openers(self, voters: Sequence[Backup]) -> list[Backup]:
        least = 0 if self.is_expected else 0.45
        sound = [each for each in voters if is_named(each) and self.stats.weight_of(each) >= least]
        return list(dict.fromkeys([*super().openers(voters), *sound]))

    def confirm(self, first: Verdict, ballots: Sequence[Ballot], scope: Scope) -> Verdict:
        sums = self._ranked([(first.value, first.locator or self.rule, self.stats), *ballots])
        own = next(each for each in sums if each.value == first.value)
        rival = next((each for each in sums if each is not own and (each.named or not own.named)), own)
        trust = 1.5 if own.named and self.page.is_as_learned else 1.0
        return _giving(rival if rival.support > own.support * trust else own, super().confirm(first, ballots, scope))

    def replace(self, ballots: Sequence[Ballot], scope: Scope) -> Verdict:
        best = next((each for each in self._ranked(ballots) if self._is_believable(each, scope)), None)
        verdict = super().replace(ballots, scope)
        return _giving(best, verdict) if best and not looks_odd(best.value, self.stats) else verdict

    def _ranked(self, ballots: Sequence[Ballot]) -> list[_Sum]:
        sums = list(map(self._summed, tally(ballots)))
        for one in sums:
            for other in sums:
                weight = max((w for evidence, w in other.named.items() if evidence not in one.named), default=0)
                if weight and (share := _overlap(one, other)) >= 0.5:
                    one.overlap = max(0.7 * weight * share, one.overlap)
        sums.sort(key=lambda each: -each.support)
        for each in sums if len(sums) > 1 and not is_for_machines(self.rule) else ():
            contends = each.support > 0.5 * sums[0].support
            if contends and is_for_machines(each.locator) and not appears(each.value, self.page.text):
                each.fit *= 0.6
        return sorted(sums, key=lambda each: -each.support)

    def _summed(self, candidate: Candidate) -> _Sum:
        summed = _Sum(candidate.value, candidate.locator, {}, {}, _fit(candidate.value, self.stats))
        for _, voter in candidate.voters:
            votes = summed.named if is_named(voter) else summed.counted
            votes[voter.evidence] = max(self.stats.weight_of(voter), votes.get(voter.evidence, 0))
        return summed

    def _is_believable(self, found: _Sum, scope: Scope) -> bool:
        stats, named = self.stats, found.named
        if named.get(stats.evidence, 0) >= 0.65:
            return True
        was_always_there = stats.label is None and stats.fill == 1
        is_in_place = found.counted.keys() >= BOTH_ENDS and found.fit == 1
        if is_in_place and was_always_there and self.counting_may_fill:
            return True
        if self.works_here:
            return len(named) >= 2 or (found.is_confirmed and self.is_expected)
        if self.page.is_as_learned:
            is_reworded = LOOSE_LABEL in named and found.is_confirmed and found.fit == 1 and not scope.is_page
            return sum(named.values()) >= 0.6 or is_reworded
        return bool(named) or was_always_there


def _giving(found: _Sum, verdict: Verdict) -> Verdict:
    if verdict.value == found.value:
        return verdict
    doubt = f"it may be {quoted(verdict.value)}" if verdict.value else "there may be no value"
    return Verdict(found.value, "suspect", f"The most votes are for {quoted(found.value)}, but {doubt}.", found.locator)


def _fit(value: Found, stats: RuleStats) -> float:
    if looks_odd(value, stats):
        return 0.3
    texts = several(value)
    ratio = (sum(map(len, texts)) / len(texts) + 8) / (stats.length + 8)
    fit = 1.0 if 1 / 3 < ratio < 3 else 0.6 if 1 / 6 < ratio < 6 else 0.35
    is_usual_count = not stats.count or 1 / 3 < (len(texts) + 0.5) / (stats.count + 0.5) < 3
    return fit if is_usual_count else 0.7 * fit


def _overlap(one: _Sum, other: _Sum) -> float:
    """How far `other` speaks for `one`: it is nearly the same list, or it is a title with the site's name added."""
    if isinstance(one.value, str) and isinstance(other.value, str):
        return len(one.value) > 8 and is_for_machines(other.locator) and other.value.startswith(one.value)
    fewer, more = sorted((len(one.value), len(other.value)))
    if 2 * fewer < more:
        return 0.0
    ours, theirs = (set(re.findall(r"\w+", " ".join(each.value).lower())) for each in (one, other))
    return len(ours & theirs) / (len(ours | theirs) or 1) * fewer / more
