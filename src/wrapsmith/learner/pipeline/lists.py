"""Learn a list under each likely hypothesis of its records, and keep the best. A field may be a list too."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from math import log
from statistics import fmean

from msgspec.structs import replace

from wrapsmith.learner.choose.learned import Findings, LearnedField, LearnedList
from wrapsmith.learner.errors import NoRule, in_two_records, not_apart
from wrapsmith.learner.examples import Example, FieldSchema, all_values, records_of
from wrapsmith.learner.features import Features
from wrapsmith.learner.features.hypotheses import FieldOutcome, anchor_features, list_features
from wrapsmith.learner.index.similarity import cousins
from wrapsmith.learner.locate.hypotheses import RecordHypothesis, hypotheses
from wrapsmith.learner.locate.placements import LocatedExample
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.pipeline.contents import ContentsReader
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.pipeline.fields import FieldLearner, learn_values
from wrapsmith.learner.pipeline.records import RecordLearner
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.rank.laws import is_only_a_group, is_only_a_part
from wrapsmith.learner.rank.model import logistic, softmax
from wrapsmith.wrapper.model import Field

Examples = Sequence[tuple[Example, IndexedRecord]]
"""Some records, each with the page or the record that it is in."""

_TRIED = 3
_TRIED_IF_ALL_FAIL = 8
_LEAST_LIKELY = 0.03


class ListLearner:
    """Takes the records by their looks, learns the fields on those, then takes the records again by their fields."""

    def __init__(
        self, context: LearnContext, schema: FieldSchema, hypothesis: RecordHypothesis, parents: Sequence[IndexedRecord]
    ) -> None:
        self.rule = RecordLearner(context, hypothesis, parents, schema)
        self.records = self.rule.records(self.rule.first_guess())
        self.fields = _learners(context, schema.fields, self.records)
        self.contents = ContentsReader({name: each.probes for name, each in self.fields.items()}, self.records)
        records = self.rule.records(self.rule.rank(self.contents).best)
        blank = self.rule.membership.blank
        if [r for r in records if r.anchor not in blank] != [r for r in self.records if r.anchor not in blank]:
            self.fields = _learners(context, schema.fields, records)
        self.records = [record for record in records if record.anchor not in blank]

    @property
    def probes(self) -> list[Candidate]:
        return [self.rule.ranking.best]

    @cached_property
    def outcomes(self) -> list[FieldOutcome]:
        return [_outcome(each) for each in self.fields.values()]

    def features(self, anchors: float, most: int) -> Features:
        odds = self.rule.membership.odds
        members = [logistic(odds[r.anchor]) if r.anchor in odds else float(bool(r.example)) for r in self.records]
        return list_features(log(anchors + 1e-6), members, self.outcomes, most)

    def is_a_group_of(self, other: "ListLearner") -> bool:
        values = (each for each in self.fields.values() if isinstance(each, FieldLearner))
        counted = [each.targets.of(each.ranking.best)[0].node for each in values if each.ranking.best.counts]
        is_shorter = len(self.records) < len(other.records)
        return is_shorter and is_only_a_group(self.rule.hypothesis, other.rule.hypothesis, counted)

    def learned_list(self) -> LearnedList:
        return self.rule.learned({name: each.learned() for name, each in self.fields.items()}, self.records)

    def learned(self) -> LearnedField:
        """As a field of sub-records."""
        listed = self.learned_list()
        inner = listed.fields.values()
        rule = Field(**listed.keys, fields={name: each.rule for name, each in listed.fields.items()})
        stats = replace(listed.stats, fields={name: each.stats for name, each in listed.fields.items()})
        places = [node for each in inner for node in each.places]
        return LearnedField(rule, stats, places, Findings.of([listed.findings, *(each.findings for each in inner)]))


def _outcome(learner: FieldLearner | ListLearner) -> FieldOutcome:
    if isinstance(learner, ListLearner):
        ranking = learner.rule.ranking
        return FieldOutcome(fmean(map(bool, ranking.outputs[ranking.best])), ranking.probability, 0, 1, False, False)
    ranking, best = learner.ranking, learner.ranking.best
    results = [best.on(record) for record in ranking.records]
    values = [result.value for result in results if result.hits]
    record, node, _ = learner.targets.of(best)[0]
    return FieldOutcome(
        len(values) / len(results),
        ranking.probability,
        fmean(result.second is not None and result.second.text != result.value for result in results),
        len(set(values)) / len(values),
        bool(best.alternatives),
        node.index is record.index and not record.contains(node),
    )


def _learners(
    context: LearnContext, schemas: Mapping[str, FieldSchema], records: Sequence[IndexedRecord]
) -> dict[str, FieldLearner | ListLearner]:
    learners: dict[str, FieldLearner | ListLearner] = {**learn_values(context, schemas, records)}
    for name, schema in schemas.items():
        if schema.fields:
            examples = [(inner, record) for record in records for inner in records_of(record.example, name)]
            learners[name] = learn_list(context, schema, examples, records)
    return {name: learners[name] for name in schemas}


def learn_fields(
    context: LearnContext, schemas: Mapping[str, FieldSchema], records: Sequence[IndexedRecord]
) -> dict[str, LearnedField]:
    return {name: learner.learned() for name, learner in _learners(context, schemas, records).items()}


def ranked_hypotheses(context: LearnContext, examples: Examples) -> list[tuple[RecordHypothesis, Features, float]]:
    """Each with its features and its probability, the likeliest first."""
    located = [
        LocatedExample(example, parent, context.finder) for example, parent in examples if any(all_values(example))
    ]
    found = hypotheses(located)
    if not found:
        raise NoRule(not_apart([each.example for each in located]))
    features = [anchor_features(hypothesis, found) for hypothesis in found]
    kept = [n for n, each in enumerate(found) if not any(map(partial(is_only_a_part, each), found, features))]
    found, features = [found[n] for n in kept], [features[n] for n in kept]
    probabilities = softmax([context.models.anchors.score(each) for each in features])
    return sorted(zip(found, features, probabilities, strict=True), key=lambda entry: -round(entry[2], 6))


def learn_list(
    context: LearnContext, schema: FieldSchema, examples: Examples, parents: Sequence[IndexedRecord]
) -> ListLearner:
    """`schema` is that of the list as a field. It has no name if the records are a page's."""
    ranked = [(hypothesis, probability) for hypothesis, _, probability in ranked_hypotheses(context, examples)]
    if stray := ranked[0][0].stray():
        raise NoRule(in_two_records(*stray), stray[0])
    tried = dict(_tried(context, schema, ranked, parents))
    first = next(iter(tried))
    tried = {each: probability for each, probability in tried.items() if not each.is_a_group_of(first)}
    most = max(len(learner.records) for learner in tried)
    if len(tried) == 1:
        return next(iter(tried))
    return max(
        tried, key=lambda each: log(tried[each] + 1e-6) + context.models.list.score(each.features(tried[each], most))
    )


def _tried(
    context: LearnContext,
    schema: FieldSchema,
    ranked: Sequence[tuple[RecordHypothesis, float]],
    parents: Sequence[IndexedRecord],
) -> Iterator[tuple[ListLearner, float]]:
    learners: list[ListLearner] = []
    failures: list[NoRule] = []
    for number, (hypothesis, probability) in enumerate(ranked[:_TRIED_IF_ALL_FAIL]):
        if learners and (number >= _TRIED + len(failures) or not may_do_better(hypothesis, probability, learners[0])):
            continue
        try:
            learners.append(ListLearner(context, schema, hypothesis, parents))
        except NoRule as error:
            failures.append(error)
        else:
            yield learners[-1], probability
    if not learners:
        raise failures[0]


def may_do_better(hypothesis: RecordHypothesis, probability: float, first: ListLearner) -> bool:
    """Learning is dear, so a rival is tried only if the first list has a flaw, or it promises more records."""
    anchor = hypothesis.nodes[0]
    is_strained = any(each.has_alternatives or each.is_outside or each.second_matches > 0.3 for each in first.outcomes)
    is_strained |= max(each.fill for each in first.outcomes) < 1
    is_longer = len(cousins(anchor)) > len(cousins(first.rule.hypothesis.nodes[0]))
    return is_strained or (probability >= _LEAST_LIKELY and is_longer)
