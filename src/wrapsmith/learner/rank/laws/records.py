"""Which elements are records."""

from collections.abc import Callable, Collection, Sequence
from operator import ne

from wrapsmith.learner.features import Features
from wrapsmith.learner.features.membership import Contents
from wrapsmith.learner.index.names import is_hidden, names_of, surroundings
from wrapsmith.learner.index.nodes import CELLS, IndexedNode
from wrapsmith.learner.index.rows import is_sum, may_be_header
from wrapsmith.learner.index.similarity import build_of, cousins, peers, tag_path
from wrapsmith.learner.locate.hypotheses import RecordHypothesis
from wrapsmith.learner.locate.placements import Relation
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.rank.ranking import Ranking


class LikeSiblings:
    """Siblings that are built like the examples are records, whatever their words, their place or an extra class."""

    def __init__(self, hypothesis: RecordHypothesis, fields: Sequence[str]) -> None:
        self._hypothesis, self._fields = hypothesis, fields
        self._parents = {node.parent for node in hypothesis.nodes}
        self._names = frozenset.intersection(*map(names_of, hypothesis.nodes))
        self._parts = frozenset().union(*map(build_of, hypothesis.nodes))
        parts = {(part.tag, build_of(part)) for part in hypothesis.parts if part.parent in self._parents}
        self._builds = {(node.tag, build_of(node)) for node in hypothesis.nodes} - parts
        self._cells = set(map(_cells, hypothesis.nodes))

    def lacks_parts(self, node: IndexedNode) -> bool:
        """Whether it has nothing that no example has, and only lacks some of what they have."""
        model, build = self._hypothesis.nodes[0], build_of(node)
        is_alike = node.tag == model.tag and names_of(node) == self._names and not self._hypothesis.is_spread
        return is_alike and bool(node.children) and build <= self._parts and (node.tag, build) not in self._builds

    def is_an_insert(self, node: IndexedNode, contents: Contents) -> bool:
        """Whether it differs as an advert does: it has parts that no example has, and few of the fields."""
        share = contents.found + contents.found_by_rivals
        return share < 0.5 and not contents.optional and not build_of(node) <= self._parts

    def has_the_same_cells(self, node: IndexedNode, contents: Contents) -> bool:
        """Whether it differs from an example only inside its cells, as in emphasis, and opens with a usual value."""
        is_alike = node.parent in self._parents and len(node.children) > 1 and _cells(node) in self._cells
        return is_alike and not (self._hypothesis.is_spread or contents.lacks_first or contents.odd or is_hidden(node))

    def has_one_other_cell(self, node: IndexedNode, contents: Contents) -> bool:
        """Whether it opens as an example does, and one later cell is of another kind, as "Sold out" for a price is."""
        if node.parent not in self._parents or self._hypothesis.is_spread or contents.lacks_first or is_hidden(node):
            return False
        own = _cells(node)
        alike = (cells for cells in self._cells if len(cells) == len(own) and cells[:2] == own[:2])
        return any(sum(map(ne, cells, own)) == 1 for cells in alike)

    def is_boxed(self, node: IndexedNode) -> bool:
        """Whether it is built like the examples, and stands among them alone in a box that marks no advert."""
        box = node.parent
        if box is None or box.parent not in self._parents or len(box.children) > 1 or "aside" in surroundings(box):
            return False
        return (node.tag, build_of(node)) in self._builds and names_of(node) == self._names and not is_hidden(box)

    def __contains__(self, node: IndexedNode) -> bool:
        if node.parent not in self._parents or not (
            (node.tag, build_of(node)) in self._builds or self.lacks_parts(node)
        ):
            return False
        is_shown = not is_hidden(node) or any(map(is_hidden, self._hypothesis.nodes))
        return self._names <= names_of(node) and is_shown and not may_be_header(node, self._fields) and not is_sum(node)


def _cells(node: IndexedNode) -> tuple[object, ...]:
    return tuple((each.tag, names_of(each), bool(each.size)) for each in (node, *node.children))


def is_only_a_part(hypothesis: RecordHypothesis, whole: RecordHypothesis, features: Features) -> bool:
    """An element that holds all of one record's values, and no second record, is the record. `features` are its own."""
    outer = whole.nodes[0]
    if not features["every value is inside"] or features["cousins hold several items"] or len(cousins(outer)) < 3:
        return False
    is_inside = all(
        ours is not its and its.contains(ours) for ours, its in zip(hypothesis.nodes, whole.nodes, strict=True)
    )
    is_a_table = any(
        each.tag == "table" for each in (outer, outer.parent, *hypothesis.nodes[0].path_from(outer)) if each
    )
    lacks_a_value = any(each.relation is not Relation.INSIDE for each in hypothesis.placements[0])
    return is_inside and lacks_a_value and not is_a_table and outer.tag != "tr" and len(whole.placements[0]) > 2


def is_only_a_group(hypothesis: RecordHypothesis, items: RecordHypothesis, counted: Sequence[IndexedNode]) -> bool:
    """Whether it reads a value by counting among the records of `items`, and so would give one of each group.

    `counted` are the places in the first example that its fields find by counting.
    """
    item = items.nodes[0]
    is_below = item.order > hypothesis.nodes[0].order and item.tag not in CELLS and not items.is_spread
    return is_below and bool(peers(item)) and any(map(item.contains, counted))


def has_nested_runs(hypothesis: RecordHypothesis, nodes: Collection[IndexedNode]) -> bool:
    """Records that are runs of siblings are not inside each other, as comments may be."""
    return hypothesis.is_spread and any(
        node is not each and node.contains(each) for each in hypothesis.nodes[:3] for node in nodes
    )


def like_the_rejected(
    rejected: Sequence[IndexedNode],
    nodes: Collection[IndexedNode],
    examples: Sequence[IndexedNode],
    is_elsewhere: Callable[[IndexedNode], bool],
) -> set[IndexedNode]:
    """Rejecting a record rejects those that differ from the examples in the same way.

    What most of the list has, or every second row, is there by chance.
    """

    def differences(node: IndexedNode) -> frozenset[object]:
        marks = (
            (names_of(node) - names) | (build_of(node) - parts) | {("lacks", each) for each in core - build_of(node)}
        )
        return frozenset(marks or [node.parent] * is_elsewhere(node))

    names, parts = (frozenset().union(*map(describe, examples)) for describe in (names_of, build_of))
    core, found = frozenset.intersection(*map(build_of, examples)), set[IndexedNode]()
    for model in rejected:
        found |= {node for node in nodes if node.index is not model.index and model.size and node.text == model.text}
        if own := differences(model):
            others = [node for node in nodes if tag_path(node) == tag_path(model)]
            alike = {node for node in others if differences(node) == own}
            is_rare = 2 * len(alike) <= len(others) and not _is_a_stripe(model, alike)
            found |= alike if is_rare or all(map(is_elsewhere, alike)) else set()
    return found - set(examples)


def _is_a_stripe(node: IndexedNode, alike: Collection[IndexedNode]) -> bool:
    rows = [each for each in node.same_tag if each.size and build_of(each) == build_of(node)]
    own = [each for each in rows if each in alike]
    return len(own) > 2 and own in (rows[::2], rows[1::2])


def not_by_their_parts(ranking: Ranking) -> Ranking:
    """A part that every record so far has may be optional, so a rule asks for one only if no other does as well."""
    by_parts = (Evidence.CONTENT, Evidence.STRUCTURE)
    others = {
        ranking.outputs[c] for c in ranking.candidates if c.evidence not in by_parts and not c.evidence.is_positional
    }
    return ranking.keeping(lambda each: each.evidence not in by_parts or ranking.outputs[each] not in others)
