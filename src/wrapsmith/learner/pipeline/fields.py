"""Learn the fields of some records: rank each one's pool, vary the best, and rank again."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from wrapsmith.learner.choose.learned import LearnedField
from wrapsmith.learner.choose.rules import field_from
from wrapsmith.learner.examples import FieldSchema, values_of
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.features.values import has_pattern_of
from wrapsmith.learner.index.labels import Labels
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord, sample_of
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.pipeline.fitting import Constraints
from wrapsmith.learner.pipeline.pool import Pool
from wrapsmith.learner.propose import variants
from wrapsmith.learner.propose.backups import loose_backups
from wrapsmith.learner.propose.candidates import Candidate, Hit, Result
from wrapsmith.learner.rank import laws
from wrapsmith.learner.rank.fields import FieldRanker
from wrapsmith.learner.rank.model import Kind
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.values import IsClaimed, Targets
from wrapsmith.wrapper.witnessing import by_rule

_VARIED = 3  # of the likeliest outputs
_NEIGHBOURS = 12  # fields


class FieldLearner:
    ranker: FieldRanker
    ranking: Ranking

    def __init__(
        self,
        context: LearnContext,
        field: FieldView,
        records: Sequence[IndexedRecord],
        sample: Sequence[IndexedRecord],
        anchors: Container[IndexedNode | None],
    ) -> None:
        self._context, self.records, self._sample, self.schema = context, records, sample, field.schema
        self.kind = Kind.SEVERAL if field.schema.many else Kind.PAGE if records[0].is_page else Kind.RECORD
        self.constraints = Constraints(field.schema, sample, anchors, context.not_values.get(field.schema.path, ()))
        self.pool = Pool(context, field, self.kind, self.constraints, anchors)
        self.targets = Targets(field, self.constraints.shown)
        self._candidates = self.pool.fitting()

    def claims(self) -> set[tuple[IndexedRecord, Hit]]:
        """What the candidate with the best prior takes, as far as that is like the examples."""
        best, examples = max(self._candidates, key=self.pool.prior.score), self.targets.examples
        return {(r, hit) for r in self._sample for hit in best.on(r).hits[:50] if has_pattern_of(hit.text, examples)}

    def rank(self, is_claimed: IsClaimed) -> None:
        self.ranker = FieldRanker(
            self._context.models, self.kind, self.pool.prior, self.targets, self._sample, is_claimed
        )
        self.ranking = laws.lawful(self.ranker.rank(self._candidates), self.targets)
        if self._context.is_robust and not self.schema.is_pairs:  # no row of a table of facts is left out
            self._add(self._readings())
            self._add(self._mendings())
        if rule := self._context.earlier.get(self.schema.path):
            before = [by_rule(rule, record.scope).value for record in self.ranking.records]
            self.ranking = laws.changing_least(self.ranking, before)

    def _add(self, candidates: Iterable[Candidate]) -> None:
        """Rank again, with those that fit and that give something new."""
        outputs, known = set(self.ranking.by_output), {each.locators for each in self._candidates}
        new = {
            each.locators: each
            for each in reversed(list(candidates))
            if each.locators not in known and self.constraints.fits(each)
            if tuple(each.on(record).value for record in self._sample) not in outputs
        }
        if new:
            self._candidates += reversed(new.values())
            self.ranking = laws.lawful(self.ranker.rank(self._candidates), self.targets)

    def _readings(self) -> Iterator[Candidate]:
        """Other ways to read where the best candidates do, which differ only outside the examples."""
        sample, tests = self.ranker.open, self._context.tests
        for candidate in self.ranking.leaders[:_VARIED]:
            yield from variants.trimmed(candidate, self.constraints.shown[:6], sample, tests)
            yield from variants.lazy_image(candidate, sample)
            if not candidate.many:
                yield from variants.last_match(candidate, sample)
                yield from variants.by_shape(candidate, self.targets.examples)
                yield from map(candidate.then, variants.enclosing_text(candidate))

    def _mendings(self) -> Iterator[Candidate]:
        """The best candidates, with guards where they give an unlikely value and alternatives where they lack one."""
        ranking, tests = self.ranking, self._context.tests
        if not any(
            ranking.features[ranking.best].get(name) for name in ("regret", "items missed", "items wrongly taken")
        ):
            return
        are_marked = self.constraints.has_rejections
        for candidate in ranking.leaders[:_VARIED]:
            yield from variants.guarded(candidate, self._sample, self._is_wrong, tests, are_marked=are_marked)
            yield from variants.completed(candidate, ranking.leaders[:12], self._sample, self._is_right, tests)

    def _is_right(self, record: IndexedRecord, result: Result) -> bool:
        is_open = self.schema.name not in record.example
        return self.constraints.agrees(record, result) and (not is_open or self.ranker.is_likeliest(record, result))

    def _is_wrong(self, record: IndexedRecord, hit: Hit) -> bool:
        return self.constraints.forbids(record, hit) or self.ranker.is_unlikely(record, hit)

    @property
    def probes(self) -> list[Candidate]:
        """The rule, and two that rest on other evidence at the same place."""
        best, place = self.ranking.best, self.targets.place(self.ranking.best)
        others = (c for c in reversed(self.ranking.candidates[:15]) if self.targets.place(c) == place)
        by_evidence = {each.evidence: each for each in others if each.evidence is not best.evidence}
        return [best, *sorted(by_evidence.values(), key=self.ranking.candidates.index)[:2]]

    @property
    def spares(self) -> list[Candidate]:
        """Candidates that can only be backups."""
        best = self.ranking.best
        spares = [each for each in self.pool.partial if self.constraints.never_errs(each)] if best.alternatives else []
        if self._context.is_robust:
            spares += loose_backups(self.pool.generator, best, self.constraints.shown[0])
        return spares

    def learned(self) -> LearnedField:
        models, prior = self._context.models, self.pool.prior
        return field_from(self.ranking, self.spares, self.targets, self.records, prior, models, self.kind)


def learn_values(
    context: LearnContext, schemas: Mapping[str, FieldSchema], records: Sequence[IndexedRecord]
) -> dict[str, FieldLearner]:
    """Learn the fields that hold values, and not sub-records."""
    sample = sample_of(records, [node for nodes in context.not_values.values() for node in nodes])
    labels = Labels((record.spans for record in sample), context.taught)
    anchors = {record.anchor for record in records if not record.is_page}
    names = [name for name, schema in schemas.items() if not schema.fields]
    taught = [record for record in sample if record.example]
    places = {(r, name): _places(context, r, name) for r in taught[:8] for name in names[:_NEIGHBOURS]}
    learners = {}
    for name in names:
        others = [other for other in names[:_NEIGHBOURS] if other != name]
        neighbours = {record: [places[record, other] for other in others] for record in taught[:8]}
        field = FieldView(schemas[name], labels, others, neighbours)
        learners[name] = FieldLearner(context, field, records, sample, anchors)

    claimed = {learner: learner.claims() for learner in learners.values()}
    claims = Counter(claim for own in claimed.values() for claim in own)
    for learner, own in claimed.items():

        def is_claimed(record: IndexedRecord, hit: Hit, own: set[tuple[IndexedRecord, Hit]] = own) -> bool:
            return claims[record, hit] > ((record, hit) in own)

        learner.rank(is_claimed)
    if context.is_robust:
        for name, ranking in laws.in_their_own_places({n: (e.ranking, e.targets) for n, e in learners.items()}).items():
            learners[name].ranking = ranking
    return learners


def _places(context: LearnContext, record: IndexedRecord, name: str) -> list[IndexedNode]:
    values = values_of(record.example, name)[:1]
    return [
        match.node
        for value in values
        for match in context.finder(value).inside(record, with_copies=record.is_page)[:20]
        if match.is_text
    ]
