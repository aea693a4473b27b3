"""Rank a field's candidates by their priors, and by what they give where there is no example."""

from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean

from wrapsmith.learner.examples import values_of
from wrapsmith.learner.features import Features, outputs
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate, Hit, Result
from wrapsmith.learner.rank.model import Kind, Models, log_sum, softmax
from wrapsmith.learner.rank.priors import Prior
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.values import IsClaimed, ItemRanker, Targets, ValueRanker


class FieldRanker:
    def __init__(
        self,
        models: Models,
        kind: Kind,
        prior: Prior,
        targets: Targets,
        records: Sequence[IndexedRecord],
        is_claimed: IsClaimed,
    ) -> None:
        self._model, self._prior, self._targets, self._records = models.output[kind], prior, targets, records
        self._name, self._many = targets.field.schema.name, kind is Kind.SEVERAL
        self.open = [record for record in records if self._many or self._name not in record.example]
        may_be_absent = any(record.example.get(self._name) == [] for record in records)
        self.values = ValueRanker(models.value[kind], targets, is_claimed, may_be_absent=may_be_absent)
        self.items = ItemRanker(models.item, targets)
        self.likelihoods: dict[IndexedRecord, dict[str | None, float]] = {}
        """For one value, the log probability of each answer in each open record, as of the last ranking."""
        self._odds: dict[tuple[IndexedRecord, str], float] = {}

    def rank(self, candidates: Sequence[Candidate]) -> Ranking:
        scores = [self._prior.score(candidate) for candidate in candidates]
        priors, total = dict(zip(candidates, softmax(scores), strict=True)), log_sum(scores)
        features = self._of_items(candidates) if self._many else self._of_values(priors)
        final = {}
        for candidate, score in zip(candidates, scores, strict=True):
            features[candidate] = features[candidate] | {"prior": score - total}
            final[candidate] = round(score + self._model.score(features[candidate]), 6)
        given = {each: tuple([each.on(record).value for record in self._records]) for each in candidates}
        return Ranking(self._records, given, features, final)

    def is_likeliest(self, record: IndexedRecord, result: Result) -> bool:
        """Whether it is the best answer for an open record."""
        if self._many:
            return bool(result.hits) or not any(odds > 0 for (own, _), odds in self._odds.items() if own is record)
        known = self.likelihoods[record]
        return result.value == max(known, key=known.__getitem__)

    def is_unlikely(self, record: IndexedRecord, hit: Hit) -> bool:
        if self._many:
            return self._odds.get((record, hit.text), 0) < 0
        return record in self.likelihoods and not self.is_likeliest(record, Result(hit.text))

    def _of_values(self, priors: Mapping[Candidate, float]) -> dict[Candidate, Features]:
        self.likelihoods = {record: self.values.log_probabilities(record, priors) for record in self.open}
        known = [(own, max(own.values())) for own in self.likelihoods.values()]
        results = {candidate: [candidate.on(record) for record in self.open] for candidate in priors}
        most = max(sum(result.value is not None for result in own) for own in results.values())
        features, by_output = {}, dict[Hashable, Features]()
        for candidate, own in results.items():
            if (key := tuple([(r.value, r.second and r.second.text) for r in own])) not in by_output:
                regrets = [best - each[r.value] for (each, best), r in zip(known, own, strict=True)]  # type: ignore[index]
                by_output[key] = outputs.of_values(own, regrets, self._targets.examples[0], most)
            features[candidate] = by_output[key]
        return features

    def _of_items(self, candidates: Sequence[Candidate]) -> dict[Candidate, Features]:
        """An item that a rule lacks counts against it only if a rule for the same list has it."""
        taken: dict[Candidate, list[tuple[tuple[IndexedRecord, str], float]]] = {}
        lists: dict[Hashable, dict[tuple[IndexedRecord, str], float]] = {}
        for candidate in candidates:
            taken[candidate] = [
                ((r, hit.text), odds) for r in self.open for hit, odds in self.items.log_odds(candidate, r)
            ]
            known = lists.setdefault(self._targets.place(candidate), {})
            for item, odds in taken[candidate]:
                known[item] = max(odds, known.get(item, odds))
        self._odds = {}
        for item, odds in (each for known in lists.values() for each in known.items()):
            self._odds[item] = max(odds, self._odds.get(item, odds))
        first, features = self._targets.shown[0], {}
        for candidate, own in taken.items():
            known, results = lists[self._targets.place(candidate)], [candidate.on(record) for record in self.open]
            has = {(record, hit.text) for record, result in zip(self.open, results, strict=True) for hit in result.hits}
            missed = sum(odds for item, odds in known.items() if odds > 0 and item not in has)
            wrong = -sum(odds for _, odds in own if odds < 0)
            mean = fmean(max(min(odds, 3), -3) for _, odds in own) / 3 if own else 0
            features[candidate] = outputs.of_items(results, missed, wrong, mean)
            features[candidate] |= outputs.of_example_items(candidate.on(first), values_of(first.example, self._name))
        return features
