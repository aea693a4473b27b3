"""Learn the rule for a list's records, given the anchors of a few."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, product

from wrapsmith.learner.choose.learned import LearnedField, LearnedList
from wrapsmith.learner.choose.rules import list_from, notes_on_unmarked
from wrapsmith.learner.errors import NoRule, not_apart, not_left_out
from wrapsmith.learner.examples import Example, FieldSchema, rejected_records_in
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.features.membership import Contents
from wrapsmith.learner.index.labels import Labels
from wrapsmith.learner.index.nodes import IndexedNode, siblings_of
from wrapsmith.learner.index.rows import is_sum, may_be_header
from wrapsmith.learner.index.similarity import build_of, kind_of, same_kind, tag_path
from wrapsmith.learner.locate.hypotheses import RecordHypothesis
from wrapsmith.learner.locate.records import IndexedRecord, evenly, sample_of
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.pipeline.rejections import rejected_nodes
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.guards import guards
from wrapsmith.learner.propose.paths import PathGenerator
from wrapsmith.learner.propose.records import for_records, kinds_of, union
from wrapsmith.learner.propose.variants import narrowed
from wrapsmith.learner.rank.laws import by_their_keys, has_nested_runs, takes_every_item
from wrapsmith.learner.rank.model import Kind
from wrapsmith.learner.rank.priors import Prior, in_turns
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.records import Members, Membership, rank_rules

_KEPT = 50
_BROADEST = 5  # times as many elements as look like records
_GUARDED = 4  # sets of elements
_SPELLINGS = 8  # rules for each
_UNITED = 4


def looks_like(node: IndexedNode, model: IndexedNode) -> bool:
    """Whether it is of the model's kind, or a sibling that only lacks some of its parts."""
    is_a_sibling = node.parent is model.parent and kind_of(node) == kind_of(model) and bool(node.size)
    return same_kind(node, model) or (is_a_sibling and bool(node.children) and build_of(node) <= build_of(model))


class RecordLearner:
    membership: Membership
    ranking: Ranking

    def __init__(
        self, context: LearnContext, hypothesis: RecordHypothesis, parents: Sequence[IndexedRecord], schema: FieldSchema
    ) -> None:
        self._context, self.hypothesis, self._parents, self._schema = context, hypothesis, parents, schema
        self._known: dict[IndexedRecord, list[IndexedNode]] = {}
        for parent, anchor, _ in hypothesis.anchors:
            self._known.setdefault(parent, []).append(anchor)
        self.sample = list(dict.fromkeys([*self._known, *sample_of(parents)]))
        labels = Labels((parent.spans for parent in self.sample), context.taught)
        self._generator = PathGenerator(context.tests, labels, schema.name)
        self.prior = Prior(context.models.locator[Kind.RECORDS], FieldView(schema, labels, (), {}), ())
        self._members: dict[tuple[Candidate, IndexedRecord], Members] = {}
        self._records: dict[tuple[IndexedNode, int], IndexedRecord] = {}
        self._also_left_out: list[IndexedNode] = []
        self.pool = self._first_round()

    def members(self, candidate: Candidate, parent: IndexedRecord) -> Members:
        if (candidate, parent) not in self._members:
            self._members[candidate, parent] = parent.index.find_all(candidate.select(parent))
        return self._members[candidate, parent]

    def records(self, candidate: Candidate) -> list[IndexedRecord]:
        """What `candidate` finds in every parent, with the examples."""
        examples, found = {anchor: example for _, anchor, example in self.hypothesis.anchors}, []
        for parent in self._parents:
            nodes, is_spread = self.members(candidate, parent), self.hypothesis.is_spread
            scopes = parent.scope.records([node.dom for node in nodes], spread=is_spread)
            for node, scope in zip(nodes, scopes, strict=True):
                record = IndexedRecord(scope, node, examples.get(node, {}))
                found.append(self._records.setdefault((node, len(scope.run or ())), record))
        return list(dict.fromkeys(found))  # a rule may find the same ones from every parent

    def first_guess(self) -> Candidate:
        """The rule that takes most of what looks like the examples, and least else. Far broader ones are dropped."""
        models, parts, fields = self.hypothesis.nodes[:3], self.hypothesis.parts, list(self._schema.fields)
        paths, gains, totals = set(map(tag_path, models)), dict[IndexedNode, int](), dict[Members, int]()
        for candidate in self.pool:
            if (nodes := self._all_members(candidate)) not in totals:
                for node in (node for node in nodes if node not in gains):
                    is_alike = tag_path(node) in paths and any(looks_like(node, model) for model in models)
                    gains[node] = -1000 if node in parts else 2 if is_alike and not may_be_header(node, fields) else -1
                totals[nodes] = sum(map(gains.__getitem__, nodes))
        best = max(self.pool, key=lambda candidate: totals[self._all_members(candidate)])
        most = _BROADEST * (len(self._all_members(best)) + 10)
        self.pool = [each for each in self.pool if len(self._all_members(each)) <= most]
        return best

    def rank(self, read: Callable[[IndexedNode], Contents | None]) -> Ranking:
        context, sets = self._context, dict.fromkeys(map(self._all_members, self.pool))
        nodes = dict.fromkeys([*(node for own in sets for node in own), *siblings_of(self.hypothesis.nodes)])
        pages = {parent.index: number for number, parent in enumerate(self.sample)}
        ordered = sorted(nodes, key=lambda node: (pages.get(node.index, 0), node.order))
        fields = list(self._schema.fields)
        rejected = [
            *context.not_records,
            *(n for e in self._rejected for n in rejected_nodes(context, e, ordered, self.hypothesis.nodes, read)),
        ]
        membership = partial(Membership, context.models, self.hypothesis, ordered, read, fields)
        before = self._rank_for(membership([]))
        if rejected:
            self._obey(membership, rejected, [node for node in before if self.membership.is_record(node)])
            after = {*self._all_members(self.ranking.best), *self.membership.blank}
            self._also_left_out = [n for n in before if n not in after and not any(map(n.overlaps, rejected))]
        return self.ranking

    def _obey(
        self, membership: Callable[..., Membership], rejected: Sequence[IndexedNode], records: Sequence[IndexedNode]
    ) -> None:
        """Leave out what is like the rejected too, unless no rule can do that and keep the other `records`."""
        outcomes = []
        for with_likes in (True, False):
            taken = set(self._rank_for(membership(rejected, with_likes=with_likes)))
            wrong = [node for node in rejected if any(each.contains(node) for each in taken & self.membership.barred)]
            lost = set(records) - taken - self.membership.barred
            outcomes.append((len(wrong), len(lost), self.membership, self.ranking, wrong))
            if not wrong and not lost:
                break
        *_, self.membership, self.ranking, wrong = min(outcomes, key=lambda each: each[:2])
        if wrong:
            raise NoRule(not_left_out(wrong[0]))

    def _rank_for(self, membership: Membership) -> Members:
        """What the best rule takes."""
        self.membership = membership
        self.ranking = self._ranked(self.pool)
        for vary in (self._guarded, self._united) if self._context.is_robust else ():
            if new := self._fitting(vary()):
                self.ranking = self._ranked([*self.ranking.outputs, *new])
        return self._all_members(self.ranking.best)

    @property
    def _rejected(self) -> list[Example]:
        if not self._schema.path:
            return [*self._context.rejected]
        return [each for parent in self.sample for each in rejected_records_in(parent.example, self._schema.path)]

    def learned(self, fields: dict[str, LearnedField], records: list[IndexedRecord]) -> LearnedList:
        listed = list_from(self.ranking, self.membership, fields, records, self.prior, self._context.models)
        listed.findings.notes.extend(notes_on_unmarked(self._also_left_out))
        return listed

    def _all_members(self, candidate: Candidate) -> Members:
        return tuple([node for parent in self.sample for node in self.members(candidate, parent)])

    def _ranked(self, candidates: Sequence[Candidate]) -> Ranking:
        members = {each: [self.members(each, parent) for parent in self.sample] for each in candidates}
        ranking = rank_rules(self._context.models, self.prior, self.membership, self.sample, members)
        if not self._has_rejections:
            ranking = ranking.keeping(lambda each: takes_every_item(each, self.hypothesis.nodes))
        ranking = ranking.keeping(lambda each: not has_nested_runs(self.hypothesis, self._all_members(each)))
        return by_their_keys(ranking)

    def _first_round(self) -> list[Candidate]:
        proposed = [each for parent, known in islice(self._known.items(), 2) for each in self._like(known, parent)]
        pool = next(filter(None, map(self._fitting, self._context.by_method(self._ordered(proposed)))), [])
        owners = {anchor: parent for parent, anchor, _ in self.hypothesis.anchors}
        kinds = kinds_of(self.hypothesis.nodes)
        if len(kinds) > 1 and not any(each.holder for each in proposed) and self._context.is_robust:
            options = [
                self._for_kind([n for n in kind if owners[n] is owners[kind[0]]], owners[kind[0]]) for kind in kinds
            ]
            pool += self._fitting(union(each) for each in islice(product(*options), _KEPT))
        pool += self._without_parts(pool) if self._context.is_robust else []
        if not pool:
            raise NoRule(not_apart([example for _, _, example in self.hypothesis.anchors]))
        return pool

    def _without_parts(self, pool: Sequence[Candidate]) -> list[Candidate]:
        """A record's second row may have the tag of its first, and must be told from it before any field is learned."""
        nodes, parts = self.hypothesis.nodes, self.hypothesis.parts
        bad = [each for each in siblings_of(self.hypothesis.nodes) if each in parts]
        found = guards(nodes, bad, self._context.tests)
        mixed = (each for each in pool if not parts.isdisjoint(self._all_members(each)))
        paths = ((each, each.path.guarded(found)) for each in islice(mixed, _SPELLINGS if found else 0))
        return self._fitting(each.varied("guarded", path=path) for each, path in paths if path)

    def _like(self, known: Sequence[IndexedNode], parent: IndexedRecord) -> Iterator[Candidate]:
        return for_records(self._generator, self.hypothesis, known, parent)

    def _ordered(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        return in_turns(candidates, self.prior.estimate, lambda each: (each.evidence, each.path.generators[-2:]))

    def _fitting(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        kept: dict[object, Candidate] = {}
        for candidate in (each for each in candidates if each.locator not in kept):
            if all(set(self.members(candidate, parent)).issuperset(known) for parent, known in self._known.items()):
                kept[candidate.locator] = candidate
            if len(kept) == _KEPT:
                break
        return list(kept.values())

    def _for_kind(self, known: Sequence[IndexedNode], parent: IndexedRecord) -> list[Candidate]:
        """The best rule for each set of elements like `known`, the smaller sets first."""
        by_members: dict[Members, Candidate] = {}
        for candidate in self._ordered(self._like(known, parent))[:_KEPT]:
            if set(nodes := self.members(candidate, parent)).issuperset(known):
                by_members.setdefault(nodes, candidate)
        unlike = {nodes: sum(not same_kind(node, known[0]) for node in evenly(nodes, 50)) for nodes in by_members}
        return [by_members[nodes] for nodes in sorted(by_members, key=unlike.__getitem__)[:_UNITED]]

    def _guarded(self) -> Iterator[Candidate]:
        """The candidates that miss the fewest records, with predicates that drop what else they select."""
        membership, by_members = self.membership, dict[Members, list[Candidate]]()
        for candidate in sorted(self.pool, key=lambda each: -self.prior.score(each)):
            by_members.setdefault(self._all_members(candidate), []).append(candidate)
        ranked = sorted(by_members, key=lambda nodes: (-sum(map(membership.is_record, nodes)), len(nodes)))
        places = (
            [each.match.node for each in self.hypothesis.placements[0] if each.match]
            if self.hypothesis.placements
            else []
        )
        for nodes in ranked[:_GUARDED]:
            good = list(dict.fromkeys([*self.hypothesis.nodes, *filter(membership.is_record, nodes)]))
            if bad := [node for node in nodes if membership.is_no_record(node)] or [
                n for n in nodes if n in membership.blank
            ]:
                found = guards(
                    good,
                    bad,
                    self._context.tests,
                    places=places,
                    by_text=self._constant(bad),
                    are_marked=self._has_rejections,
                )
                for candidate in by_members[nodes][:_SPELLINGS]:
                    paths = (candidate.path.guarded(found), narrowed(candidate.path, *self._ends(candidate)))
                    yield from (candidate.varied("guarded", path=path) for path in paths if path)
            if not any(map(membership.is_no_record, nodes)):
                break

    @property
    def _has_rejections(self) -> bool:
        """What a person rejected may stand elsewhere on the next page, so it is never left out by its place."""
        return bool(self._context.not_records or self._rejected)

    def _constant(self, bad: Sequence[IndexedNode]) -> list[IndexedNode]:
        """Those that may be ruled out by their words, which will be the same on other pages. A record's would not."""
        counts, barred, fields = (
            Counter(node.text for node in bad[:200]),
            self.membership.barred,
            list(self._schema.fields),
        )
        return [
            n
            for n in bad[:200]
            if counts[n.text] > 1
            or (n in barred and n not in self.hypothesis.parts)
            or n.tag == "th"
            or is_sum(n)
            or may_be_header(n, fields)
        ]

    def _ends(self, candidate: Candidate) -> tuple[int, int]:
        """How many at the start and at the end are not records, if no more are scattered among the records."""
        if self._has_rejections:
            return 0, 0
        parent, known = next(iter(self._known.items()))
        flags = [
            self.membership.is_no_record(n) for n in self.members(candidate, parent) if n.parent is known[0].parent
        ]
        leading, trailing = flags.index(False), flags[::-1].index(False)
        return (leading, trailing) if sum(flags) == leading + trailing <= len(flags) / 2 else (0, 0)

    def _united(self) -> Iterator[Candidate]:
        """The best rules, each with one for a kind of record that it misses."""
        best = self.ranking.best
        taken = set(self._all_members(best))
        missed = [node for node in self.membership.odds if node not in taken and self.membership.is_record(node)]
        if not missed or best.holder or len(best.path.union) > 1:
            return
        options = []
        for kind in kinds_of(missed[:50])[: 2 - len(best.path.union)]:
            if parent := next((each for each in self.sample if each.contains(kind[0])), None):
                options.append(self._for_kind([node for node in kind if parent.contains(node)][:8], parent))
        yield from (union([best, *others]) for others in product(*options) if others)
