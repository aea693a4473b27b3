"""The first round for a field: propose from its examples, and keep a varied few that fit them all."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import islice

from wrapsmith.learner.errors import NoRule, contradiction
from wrapsmith.learner.examples import values_of
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.index.names import Relevance
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.pipeline.fitting import Constraints
from wrapsmith.learner.propose import variants
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.fields import for_one_value, for_several_values, matches_for, merged
from wrapsmith.learner.propose.guards import BY_ITS_TEXT
from wrapsmith.learner.propose.paths import PathGenerator
from wrapsmith.learner.propose.readers import ValueReader
from wrapsmith.learner.rank.model import Kind
from wrapsmith.learner.rank.priors import Prior, in_turns

_PROPOSED_FROM = 2
_MOST_PROPOSED_FROM = 8
_PLACES = {Kind.PAGE: 6, Kind.RECORD: 4, Kind.SEVERAL: 4}
_READERS = 7
_REMOTE = 3  # in log odds below the likeliest place. Such a place mostly serves as a backup, and gets fewer paths.
_KEPT = {Kind.PAGE: 60, Kind.RECORD: 30, Kind.SEVERAL: 50}
_NEARLY = 40  # of those that fit only some examples
_MENDED = 4
_MOST_CUT = 60  # texts, that a rule may try in turn until one has its cut
_OTHERS = 12  # records, on which alternatives that fit the examples alike may differ
_BROADEST = 4  # times as many values as the likeliest rules give


class Pool:
    def __init__(
        self,
        context: LearnContext,
        field: FieldView,
        kind: Kind,
        constraints: Constraints,
        anchors: Container[IndexedNode | None],
    ) -> None:
        self._context, self._field, self._kind, self._constraints = context, field, kind, constraints
        self.generator = PathGenerator(context.tests, field.labels, field.schema.name, anchors)
        self.prior = Prior(context.models.locator[kind], field, constraints.shown)
        self.proposed: list[Candidate] = []
        self.partial: list[Candidate] = []
        """Those that give some of the examples, and not all."""
        self._origins: dict[Match | None, IndexedRecord] = {}
        self._best_places: list[tuple[Match, IndexedRecord]] = []

    def fitting(self) -> list[Candidate]:
        """Propose from the first examples, and then from any that the candidates so far get wrong."""
        shown, agrees = self._constraints.shown, self._constraints.agrees
        pending, used, kept = list(shown[:_PROPOSED_FROM]), list[IndexedRecord](), list[Candidate]()
        while pending and len(used) < _MOST_PROPOSED_FROM:
            self.proposed += [candidate for record in pending for candidate in self._propose(record)]
            self.proposed += merged(self.generator, self._best_places) if self._best_places else ()
            used += pending
            kept = next(filter(None, map(self._shortlist, self._context.by_method(self.proposed))), [])
            leader = max((*kept, *self.partial), key=self.prior.estimate, default=None)
            unused = [record for record in shown if record not in used]
            pending = [r for r in unused if leader is None or not agrees(r, leader.on(r))][:1] or unused[: not kept]
        kept += self._mended(kept) if self._context.is_robust else []
        if not kept:
            clash = self._clash()
            raise NoRule(contradiction(self._field.schema, *clash), *(record.example for record in clash if record))
        return kept

    def _propose(self, record: IndexedRecord) -> Iterator[Candidate]:
        first, *others = values_of(record.example, self._field.schema.name)
        found = matches_for(self._context.finder(first), record)
        found = [match for match in found if match.is_picked] + [match for match in found if not match.is_picked]
        places = in_turns(
            found[:40],
            lambda match: self.prior.of_match(match, record, found) + 20 * match.is_picked,
            lambda match: (match.attribute, match.is_cut, match.node.index, match.node.tag),
        )[: _PLACES[self._kind]]
        named = (m for m in found[:200] if m.is_whole and m.is_text and m not in places and self._is_named(m, record))
        self._best_places += [(places[0], record)] * (self._kind is not Kind.SEVERAL)
        later = [matches_for(self._context.finder(value), record) for value in others]
        best = self.prior.of_match(places[0], record, found)
        for match in (*places, *named):
            is_remote = best - self.prior.of_match(match, record, found) > _REMOTE and match in places
            self._origins[match] = record
            if self._kind is Kind.SEVERAL:
                yield from for_several_values(self.generator, match, later, record, self._likeliest)
            else:
                yield from for_one_value(self.generator, match, record, self._likeliest, briefly=is_remote)

    def _is_named(self, match: Match, record: IndexedRecord) -> bool:
        """A law prefers a place under the field's own name, so it is tried however many equal values there are."""
        label = self._field.label_of(match.node, match.start, record)
        return label is not None and label.relevance(self._field.schema.name) >= Relevance.ALL_WORDS

    def _likeliest(self, match: Match, readers: list[ValueReader]) -> list[ValueReader]:
        ordered = in_turns(readers, lambda each: self.prior.of_reader(each, match), lambda e: (e.kind, *e.options))
        return ordered[:_READERS]

    def _shortlist(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        def kind(candidate: Candidate) -> object:
            return self._origins[candidate.match] is self._constraints.shown[0] and candidate.match, candidate.evidence

        kept: dict[object, Candidate] = {}
        partial: dict[object, Candidate] = {}
        for candidate in in_turns(candidates, self.prior.estimate, kind):
            if len(kept) == _KEPT[self._kind]:
                break
            key = candidate.locators
            if (
                key not in kept
                and key not in partial
                and not self._is_too_broad(candidate, kept)
                and self._finds_its_place(candidate)
            ):
                (kept if self._constraints.fits(candidate) else partial)[key] = candidate
        self.partial = list(partial.values())
        return list(kept.values())

    def _is_too_broad(self, candidate: Candidate, kept: Mapping[object, Candidate]) -> bool:
        """Reading every link or paragraph of a page is slow, and no use once there are likelier rules."""
        if not candidate.many or len(kept) < _MENDED:
            return False
        record = self._origins[candidate.match]
        usual = max(len(each.on(record).hits) for each in islice(kept.values(), _MENDED))
        return len(candidate.select(record)) > _BROADEST * (usual + 5)

    def _finds_its_place(self, candidate: Candidate) -> bool:
        """One that comes upon another copy of the value first would be scored for a place that it does not read."""
        match, record = candidate.match, self._origins[candidate.match]
        assert match is not None
        if candidate.locator.cuts and not candidate.many and len(candidate.select(record)) > _MOST_CUT:
            return False
        hits = candidate.on(record).hits
        return any(node and node.overlaps(match.node) for node, _, _ in hits)

    def _mended(self, kept: Sequence[Candidate]) -> list[Candidate]:
        """A weak rule may fit by luck where a sound one only needs a guard, or a second for some records."""
        constraints, tests, judged = self._constraints, self._context.tests, self._constraints.judged
        least = max(map(self.prior.estimate, kept), default=None)
        estimate = self.prior.estimate
        bases = [each for each in self.partial if least is None or constraints.has_rejections or estimate(each) > least]
        if not bases:
            return []
        right = {each: sum(constraints.agrees(r, each.on(r)) for r in constraints.shown) for each in bases}
        bases = in_turns(bases, estimate, right.__getitem__)
        few = list(dict.fromkeys([*judged, *constraints.records[:_OTHERS]]))
        pool = in_turns(self.partial, estimate, lambda each: tuple(each.on(r).value for r in few))[:_NEARLY]
        found: list[Candidate] = []
        for number, base in enumerate(bases[: _MENDED if kept else _NEARLY]):
            # A guard that keeps what the other records gave changes least.
            scopes = [constraints.records, judged] if constraints.has_rejections else [judged]
            guarded = [
                each
                for own in scopes
                for each in variants.guarded(
                    base,
                    own,
                    constraints.forbids,
                    tests,
                    by_text=constraints.names_a_wrong_value,
                    are_marked=constraints.has_rejections,
                )
            ]
            if not constraints.has_rejections:  # a rule does not pile up the texts of records that lack the value
                guarded = [each for each in guarded if sum(g.kind == BY_ITS_TEXT for g in each.path.guards) < 2]
            chains = variants.completed(base, pool, few, constraints.agrees, tests) if right[base] else ()
            found += [each for each in (*guarded, *chains) if constraints.fits(each)]
            if found and number >= _MENDED:
                break
        return list({each.locators: each for each in found}.values())

    def _clash(self) -> tuple[IndexedRecord, IndexedRecord | None]:
        """Two examples that no candidate fits together, or one that none fits at all."""
        shown, agrees = self._constraints.shown[:_MOST_PROPOSED_FROM], self._constraints.agrees
        fitted = {r: {c for c in self.partial if agrees(r, c.on(r))} for r in (*shown, *self._constraints.judged[:50])}
        for one in (record for record in shown if not fitted[record]):
            finder = self._context.finder(values_of(one.example, self._field.schema.name)[0])
            return one, next((r for r in shown if r is not one and r.index is one.index and finder.inside(r)), None)
        pairs = ((one, other) for one in shown for other in fitted if other is not one)
        return min(pairs, key=lambda pair: len(fitted[pair[0]] & fitted[pair[1]]), default=(shown[0], None))
