"""Choose the backups that a wrapper saves beside a rule."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wrapsmith.learner.features import BIAS
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.node_tests import By
from wrapsmith.learner.rank.model import Kind, drift_model
from wrapsmith.learner.rank.priors import Prior
from wrapsmith.learner.rank.ranking import Output
from wrapsmith.wrapper.ballots import follows_state, is_last_resort
from wrapsmith.wrapper.model import Backup

_MOST_BACKUPS = 14
_MOST_ALIKE = 3
_MOST_COUNTING = 2


class Voter(NamedTuple):
    candidate: Candidate
    evidence: Evidence
    weight: float
    """The probability that it is right, where it gives a value that the rule does not."""
    survival: float
    """The probability that it finds the right value, where the rule fails."""
    copy: int = 1
    """Which of the places that show the value it reads. Each place is evidence of its own."""

    @property
    def worth(self) -> float:
        return (self.weight + self.survival) / 2

    @property
    def saved_evidence(self) -> str:
        return f"{self.evidence} {self.copy}" if self.copy > 1 else str(self.evidence)


def voter_of(candidate: Candidate, prior: Prior, kind: Kind) -> Voter:
    features = prior.features(candidate) | BIAS
    strength, survival = (drift_model(name, kind).probability(features) for name in ("strength", "survival"))
    return Voter(candidate, candidate.evidence, round(strength, 2), survival)


def backups_of(best: Voter, others: Sequence[Voter], outputs: Mapping[Candidate, Output]) -> tuple[Backup, ...]:
    """Voters that never contradict the best, on as many kinds of evidence as there are. The witness is first."""
    wanted, shares = outputs[best.candidate], dict[Voter, float]()
    filled, seen = max(sum(value is not None for value in wanted), 1), {best.candidate.locator}
    for voter in others:
        candidate, given = voter.candidate, outputs[voter.candidate]
        agrees = all(ours is None or ours == theirs for ours, theirs in zip(given, wanted, strict=True))
        share = sum(ours is not None for ours in given) / filled
        may_help = share or (candidate.path.is_loose and candidate.holder)
        may_help = may_help and follows_state(candidate.locator) >= follows_state(best.candidate.locator)
        if agrees and may_help and not candidate.alternatives and candidate.locator not in seen:
            seen.add(candidate.locator)
            shares[voter._replace(weight=round(voter.weight * (0.5 + 0.5 * (share or 1)), 2))] = share
    usable = sorted(shares, key=lambda voter: -voter.weight)
    kept = sorted(_varied(best, usable), key=usable.index)
    # The witness runs on every page, so it should give every value, and not need JSON to be parsed.
    witnesses = [v for v in kept if v.saved_evidence != best.saved_evidence and not is_last_resort(v.candidate.locator)]
    witness = max(witnesses, key=lambda voter: (shares[voter] == 1, _as_a_witness(voter, best)), default=None)
    witness = next((v for v in usable if shares[v] == 1 and _takes_any_kind(v.candidate, best.candidate)), witness)
    ordered = dict.fromkeys(filter(None, (witness, *kept)))
    return tuple(Backup(**v.candidate.locator.keys(), evidence=v.saved_evidence, weight=v.weight) for v in ordered)


def _varied(best: Voter, voters: Sequence[Voter]) -> list[Voter]:
    """One of each kind of evidence, then a second. The most tolerant spellings outlive the rest, and are a kind."""
    taken = Counter([_kind(best)])
    turns = {}
    for voter in sorted(voters, key=lambda voter: -voter.worth):
        kind = _kind(voter)
        if taken[kind] < (_MOST_COUNTING if voter.evidence.is_positional else _MOST_ALIKE):
            turns[voter] = taken[kind]
            taken[kind] += 1
    return sorted(turns, key=lambda voter: (turns[voter] + voter.copy > 1, 0.3 * turns[voter] - voter.worth))[
        :_MOST_BACKUPS
    ]


def _kind(voter: Voter) -> tuple[object, ...]:
    """Locators fail together if they find an inner document in the same way, or if each needs some name."""
    locator, path = voter.candidate.locator, voter.candidate.path
    is_nameless = all(test.by is By.TAG for test in path.tests) and path.label is None
    return voter.saved_evidence, path.is_loose, is_nameless, locator.xpath if locator.inner else None


def _takes_any_kind(candidate: Candidate, best: Candidate) -> bool:
    """Whether it takes every child of a list whose rule asks for more, and so notices new kinds of record."""
    steps = candidate.path.location.steps
    is_plain = len(steps) > 1 and not steps[-1].predicates and steps[-2].test != "node()" and not candidate.path.union
    return candidate.match is None and is_plain and any(step.predicates for step in best.path.location.steps[-1:])


def _as_a_witness(voter: Voter, best: Voter) -> tuple[bool, ...]:
    candidate, locator = voter.candidate, voter.candidate.locator
    if best.evidence.is_positional or best.evidence in (Evidence.TAG, Evidence.STYLE):
        # Only a name notices that two columns were swapped.
        return voter.evidence is Evidence.LABEL, not voter.evidence.is_positional, not locator.inner
    is_quick = candidate.path.label is None and not candidate.path.grid
    return (
        not locator.inner,
        locator.cuts <= best.candidate.locator.cuts,
        not candidate.path.is_loose,
        is_quick,
        voter.copy == 1,
    )
