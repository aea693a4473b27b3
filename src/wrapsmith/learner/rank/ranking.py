"""Candidates in order, with their probabilities."""

from collections.abc import Callable, Hashable, Mapping, Sequence

from wrapsmith.learner.features import Features
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.rank.model import softmax

Output = tuple[Hashable | None, ...]
"""What a candidate gives on each of a ranking's records."""


class Ranking:
    """Candidates that give the same output pool their probability. The likeliest output's best candidate is first."""

    def __init__(
        self,
        records: Sequence[IndexedRecord],
        outputs: Mapping[Candidate, Output],
        features: Mapping[Candidate, Features],
        scores: Mapping[Candidate, float],
        lawful_share: float = 1,
    ) -> None:
        """`outputs` and `features` also have the candidates that a law has removed, and `scores` has not."""
        self.records, self.outputs, self.features, self.scores = records, outputs, features, scores
        self.lawful_share = lawful_share
        """The probability that its candidates had before any law removed others."""
        self.probabilities = dict(zip(scores, softmax(list(scores.values())), strict=True))
        self.by_output: dict[Output, float] = {}
        for candidate, probability in self.probabilities.items():
            self.by_output[outputs[candidate]] = self.by_output.get(outputs[candidate], 0.0) + probability
        self.candidates = sorted(scores, key=lambda each: (-round(self.by_output[outputs[each]], 6), -scores[each]))

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    @property
    def probability(self) -> float:
        """That of the best candidate's output."""
        return min(self.by_output[self.outputs[self.best]], 1.0)

    @property
    def leaders(self) -> list[Candidate]:
        """The best candidate for each output, the likeliest first."""
        leaders: dict[Output, Candidate] = {}
        for candidate in self.candidates:
            leaders.setdefault(self.outputs[candidate], candidate)
        return list(leaders.values())

    def keeping(self, is_lawful: Callable[[Candidate], bool]) -> "Ranking":
        """Without those that break a law, unless all do."""
        scores = {candidate: score for candidate, score in self.scores.items() if is_lawful(candidate)}
        if not 0 < len(scores) < len(self.scores):
            return self
        share = self.lawful_share * sum(map(self.probabilities.__getitem__, scores))
        return Ranking(self.records, self.outputs, self.features, scores, share)
