"""Which elements are records, and so which rule for them is best."""

from collections.abc import Callable, Collection, Mapping, Sequence
from math import expm1
from statistics import median

from wrapsmith.learner.features import Features, outputs
from wrapsmith.learner.features.membership import Contents, MembershipFeatures
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.rows import is_sum, may_be_header
from wrapsmith.learner.index.similarity import build_of, kind_of, similarity, tag_path
from wrapsmith.learner.locate.hypotheses import RecordHypothesis
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.rank.laws import LikeSiblings, like_the_rejected, not_by_their_parts
from wrapsmith.learner.rank.model import Kind, Models, log_sum
from wrapsmith.learner.rank.priors import Prior
from wrapsmith.learner.rank.ranking import Ranking

Members = tuple[IndexedNode, ...]

_JUDGED = 60  # of the elements that are built alike in one container
_ENDS = 10
_ERRORS = ("records missed", "records wrongly taken")
_MOST_ODDS = 10
_LEAST_LIKENESS = 0.2  # below it, an element in another place is not looked into


class Membership:
    """The log odds that each of some elements is a record."""

    def __init__(
        self,
        models: Models,
        hypothesis: RecordHypothesis,
        nodes: Collection[IndexedNode],
        read: Callable[[IndexedNode], Contents | None],
        fields: Sequence[str],
        rejected: Sequence[IndexedNode],
        *,
        with_likes: bool = True,
    ) -> None:
        self._examples, self._paths = hypothesis.nodes, set(map(tag_path, hypothesis.nodes))
        self.barred = {n for n in nodes if n in hypothesis.parts or any(map(n.overlaps, rejected))} - set(
            self._examples
        )
        if with_likes:
            marked = [node for node in nodes if node in self.barred and node not in hypothesis.parts]
            self.barred |= like_the_rejected(marked, nodes, self._examples, hypothesis.is_elsewhere)
        groups: dict[object, list[IndexedNode]] = {}
        for node in nodes:
            if node not in self.barred and self._may_be_a_record(node):
                groups.setdefault((node.parent, kind_of(node), build_of(node)), []).append(node)
        judged = {node for group in groups.values() for node in _some_of(group)}.union(self._examples)
        read_in = {node: read(node) for node in nodes if node in judged}
        self.contents = {node: contents for node, contents in read_in.items() if contents}
        self.blank = (
            set()
            if hypothesis.is_spread
            else {node for node in read_in if node not in self.contents and not node.size} - set(self._examples)
        )
        """Those with no text and no value. One gives no row, so it only matters as the end of a span."""
        describe = MembershipFeatures(hypothesis, self.contents, fields)
        self.features = {node: describe(node) for node in self.contents if node not in self._examples}
        self.odds = {node: models.membership.score(features) for node, features in self.features.items()}
        for group in groups.values():
            if len(group) > _JUDGED and (known := [self.odds[node] for node in group if node in self.odds]):
                self.odds |= dict.fromkeys((node for node in group if node not in judged), median(known))
        like = LikeSiblings(hypothesis, fields)
        self.excluded = {
            node
            for node in self.features
            if self.contents[node].names > 1
            or may_be_header(node, fields)
            or is_sum(node)
            or like.is_an_insert(node, self.contents[node])
        }

        def is_filled(node: IndexedNode) -> bool:
            own = self.contents.get(node)
            return own is None or own.found > 0.5 or (like.lacks_parts(node) and not own.lacks_first and not own.odd)

        self.certain = {
            node for node in self.odds if is_filled(node) and node in like and node not in self.excluded
        }.union(self._examples)
        self.certain |= {n for n in self.features if self.contents[n].found == 1 and like.is_boxed(n)} - self.excluded
        for is_alike in (like.has_the_same_cells, like.has_one_other_cell):
            self.certain |= {n for n in self.features if is_alike(n, self.contents[n])} - self.excluded

    def _may_be_a_record(self, node: IndexedNode) -> bool:
        if any(node is not each and node.overlaps(each) for each in self._examples[:12]):
            return any(
                kind_of(node) == kind_of(each) and similarity(node, each).score > 0.5 for each in self._examples[:3]
            )
        return tag_path(node) in self._paths or any(
            node.parent is each.parent or similarity(node, each).score >= _LEAST_LIKENESS for each in self._examples[:3]
        )

    def is_record(self, node: IndexedNode) -> bool:
        return node in self.certain or (self.odds.get(node, 0) > 0 and node not in self.excluded)

    def is_no_record(self, node: IndexedNode) -> bool:
        return not self.is_record(node) and node not in self.blank

    def features_of(self, members: Collection[IndexedNode]) -> Features:
        taken = set(members)
        missed = [max(odds, 1) for node, odds in self.odds.items() if node not in taken and self.is_record(node)]
        wrong = [abs(self.odds[node]) for node in members if node in self.odds and not self.is_record(node)]
        blank = len(taken & self.blank)
        strangers = len(taken - self.odds.keys() - self.certain) - blank
        return outputs.of_records(missed, wrong, blank, strangers)


def _some_of(group: Sequence[IndexedNode]) -> Sequence[IndexedNode]:
    return group if len(group) <= _JUDGED else [*group[:_ENDS], *evenly(group, _JUDGED - 2 * _ENDS), *group[-_ENDS:]]


def rank_rules(
    models: Models,
    prior: Prior,
    membership: Membership,
    parents: Sequence[IndexedRecord],
    members: Mapping[Candidate, Sequence[Members]],
) -> Ranking:
    """`members` has what each candidate selects in each of `parents`."""
    priors = {candidate: prior.score(candidate) for candidate in members}
    total, known = log_sum(priors.values()), dict[tuple[Members, ...], tuple[Features, tuple[Members | None, ...]]]()
    given, features, scores = {}, {}, {}
    for candidate, own in members.items():
        if (key := tuple(own)) not in known:
            rows = tuple(tuple(node for node in nodes if node not in membership.blank) or None for nodes in own)
            known[key] = membership.features_of([node for nodes in own for node in nodes]), rows
        features[candidate], given[candidate] = known[key][0] | {"prior": priors[candidate] - total}, known[key][1]
        # Each element that it gets wrong divides a rule's odds by that element's own. The weights only adjust that.
        errors = min(sum(expm1(features[candidate][name]) for name in _ERRORS), _MOST_ODDS)
        scores[candidate] = round(
            priors[candidate] - errors + models.output[Kind.RECORDS].score(features[candidate]), 6
        )

    def taken(candidate: Candidate) -> set[IndexedNode]:
        return {node for nodes in members[candidate] for node in nodes}

    ranking = Ranking(parents, given, features, scores).keeping(lambda each: membership.barred.isdisjoint(taken(each)))
    ranking = ranking.keeping(lambda candidate: membership.certain <= taken(candidate))
    best = taken(ranking.best)
    if not membership.excluded.isdisjoint(best):
        ranking = ranking.keeping(lambda candidate: taken(candidate) == best - membership.excluded)
    return not_by_their_parts(ranking)
