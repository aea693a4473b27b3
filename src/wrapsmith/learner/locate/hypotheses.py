"""Which element stands for each example record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, islice, product

from wrapsmith.learner.examples import Example, ExampleValue
from wrapsmith.learner.index.labels import cells_above, is_header_cell
from wrapsmith.learner.index.names import names_of
from wrapsmith.learner.index.nodes import CELLS, IndexedNode
from wrapsmith.learner.index.similarity import cousins, has_its_own, kind_of, peers, same_kind, similarity, tag_path
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.locate.placements import LONGEST_RUN, LocatedExample, Placement, Relation, is_single
from wrapsmith.learner.locate.records import IndexedRecord

_MATCHES = 4  # of each value, that are paired
_PAIRS = 3
_MOST_MODELS = 24
_MOST_OPTIONS = 12


@dataclass(eq=False)
class RecordHypothesis:
    anchors: list[tuple[IndexedRecord, IndexedNode, Example]]
    """For each example, the page or the record that it is in, and its anchor."""
    placements: list[list[Placement]]
    is_spread: bool
    """The records own the siblings after their anchors."""

    @cached_property
    def nodes(self) -> list[IndexedNode]:
        return [anchor for _, anchor, _ in self.anchors]

    @cached_property
    def period(self) -> int | None:
        """Where a record's parts look like its anchor, every how many siblings of that tag the next one starts."""
        offsets = [
            top.position - anchor.position
            for anchor, placements in zip(self.nodes, self.placements, strict=False)
            for _, match, relation in placements
            if match and relation is Relation.PAST_A_PEER and self.is_spread
            if (top := match.node.at_depth(anchor.depth)) and top.tag == anchor.tag
        ]
        periods = range(max(offsets, default=LONGEST_RUN) + 1, LONGEST_RUN)
        return next((each for each in periods if len({node.position % each for node in self.nodes}) == 1), None)

    @cached_property
    def parts(self) -> set[IndexedNode]:
        """Elements that belong to an example without being its anchor, so that they cannot be records."""
        parts: set[IndexedNode] = set()
        for anchor, placements in zip(self.nodes, self.placements, strict=False):
            for _, match, relation in placements:
                parts.update(_parts(anchor, match.node, relation, self.is_spread) if match else ())
        return parts - set(self.nodes)

    def is_elsewhere(self, node: IndexedNode) -> bool:
        """Whether it shares a page or a record with some examples, and lies in another container than theirs."""
        beside = [anchor for parent, anchor, _ in self.anchors if parent.contains(node)]
        return bool(beside) and all(anchor.parent is not node.parent for anchor in beside)

    def stray(self) -> tuple[Example, ExampleValue] | None:
        """A value that only another record shows, although a second example has that field in its own."""
        inside = {each.value.name for own in self.placements for each in own if each.relation is Relation.INSIDE}
        for (_, anchor, example), placements in zip(self.anchors, self.placements, strict=False):
            for value, match, relation in placements:
                if match and relation >= Relation.PAST_A_PEER and value.name in inside and is_single(value):
                    owner, is_later = match.node.at_depth(anchor.depth), match.node.order > anchor.order
                    if owner and same_kind(owner, anchor) and (is_later or has_its_own(anchor, match.node)):
                        return example, value
        return None


def _parts(anchor: IndexedNode, node: IndexedNode, relation: Relation, is_spread: bool) -> Iterator[IndexedNode]:
    siblings = anchor.parent.children if anchor.parent else []
    if relation is Relation.INSIDE:
        yield from node.path_from(anchor) if node.index is anchor.index else ()
    elif relation is Relation.COLUMN:
        row = node.at_depth(anchor.depth - 1)
        yield from row.children if row else ()
        if row and row.children[0].tag != row.children[-1].tag:  # the first column holds the labels
            yield siblings[0]
    elif relation in (Relation.RUN, Relation.PAST_A_PEER) and is_spread:
        yield from (each for each in siblings[anchor.place + 1 :][:LONGEST_RUN] if each.order <= node.order)
    else:  # a heading among the records
        yield from (each for each in node.wrappers() if each.parent is anchor.parent)


def hypotheses(examples: Sequence[LocatedExample]) -> list[RecordHypothesis]:
    if not examples:
        return []
    parents = dict.fromkeys(example.parent for example in examples)
    group = max(([each for each in examples if each.parent is parent] for parent in parents), key=len)
    models = dict.fromkeys(_from_pairs(group)) or dict.fromkeys(_from_one(max(examples, key=lambda e: len(e.matches))))
    assigned = (_assigned(examples, example, model) for example, model in islice(models, _MOST_MODELS))
    found = {tuple(each.nodes): each for each in assigned if each}
    whole = [h for h in found.values() if all(p.relation is Relation.INSIDE for own in h.placements for p in own)]
    found = {nodes: each for nodes, each in found.items() if not any(_is_a_field_of(each, other) for other in whole)}
    # A value in another document than its anchor is out of every rule's reach.
    found = {n: each for n, each in found.items() if all(p.match for own in each.placements for p in own)} or found
    rows = {each: found.get(tuple(node.parent or node for node in nodes)) for nodes, each in found.items()}
    wrong = {
        each if _fills_rows(each) else row
        for each, row in rows.items()
        if row and (_fills_rows(each) or _repeats_across(each))
    }
    wrong |= {each for each in found.values() if any(_heads_a_group_of(each, other) for other in found.values())}
    return [each for each in found.values() if each not in wrong] or list(found.values())


def _heads_a_group_of(hypothesis: RecordHypothesis, other: RecordHypothesis) -> bool:
    """Whether its anchors are headings among the other's, which hold more of the values and are more in number."""
    ours, theirs = hypothesis.nodes[0], other.nodes[0]
    if not hypothesis.is_spread or other.is_spread or ours.parent is not theirs.parent or ours.order >= theirs.order:
        return False
    inside = [
        sum(p.relation is Relation.INSIDE and is_single(p.value) for p in h.placements[0]) for h in (hypothesis, other)
    ]
    counts = [sum(kind_of(each) == kind_of(node) for each in node.same_tag) for node in (ours, theirs)]
    return (
        inside[0] < inside[1]
        and counts[0] < counts[1]
        and kind_of(ours) != kind_of(theirs)
        and len(peers(theirs)) > len(peers(ours))
    )


def _headers_of(anchor: IndexedNode) -> list[str]:
    cells = anchor.parent.children if anchor.parent and anchor.tag in CELLS else []
    return [each.text for cell in cells for each in cells_above(cell) if is_header_cell(each)]


def _repeats_across(hypothesis: RecordHypothesis) -> bool:
    """Whether the table's headers repeat as its anchors do, so that each row holds several records side by side."""
    headers, period = _headers_of(hypothesis.nodes[0]), hypothesis.period
    return period is not None and len(headers) > period and headers[period:] == headers[:-period]


def _is_a_field_of(hypothesis: RecordHypothesis, whole: RecordHypothesis) -> bool:
    """Whether its anchors are only one labelled row of the elements that hold all the values."""
    anchor, outer, span = hypothesis.nodes[0], whole.nodes[0], hypothesis.nodes[0].first_span
    if not hypothesis.is_spread or anchor is outer or not outer.contains(anchor) or span is None:
        return False
    return span.text.endswith(":") and outer.text.count(span.text) == 1


def _fills_rows(hypothesis: RecordHypothesis) -> bool:
    """Whether its anchors are cells that only stand for their rows, since no row has room for a second record."""
    anchor = hypothesis.nodes[0]
    if anchor.tag not in CELLS or anchor.parent is None:
        return False
    headers = _headers_of(anchor)
    used = {each.match.node.at_depth(anchor.depth) for each in hypothesis.placements[0] if each.match}
    used &= set(anchor.parent.children)
    is_full = len(set(headers)) == len(headers) if headers else 2 * len(used) > len(anchor.parent.children)
    if len(used) > 1:
        return is_full
    # In a grid of records every cell is like the rest. In a table, the columns have headers, differ or are bare text.
    columns = {
        (p.value.name, node.place)
        for node, own in zip(hypothesis.nodes, hypothesis.placements, strict=True)
        for p in own
    }
    is_one_column = len(columns) == len(dict(columns)) and not hypothesis.is_spread
    others = [cell for node in hypothesis.nodes[:3] for cell in node.same_tag if cell.size and cell is not node]
    is_unlike = bool(others) and not (anchor.children and all(same_kind(cell, anchor) for cell in others))
    return is_one_column and len(used) == 1 and ((len(headers) > 1 and is_full) or is_unlike)


def _from_pairs(group: Sequence[LocatedExample]) -> Iterator[tuple[LocatedExample, IndexedNode]]:
    """Two records part ways at their list: each field's two places say where that is."""
    found = []
    for one, other in islice(combinations(group, 2), 3):
        theirs = {value.name: value for value in reversed(other.matches)}
        for value in {value.name: value for value in reversed(one.matches) if value.name in theirs}.values():
            pairs = [
                (a, b)
                for ours, others in product(_closest(one, value), _closest(other, theirs[value.name]))
                for a, b in product(ours.node.with_holders(), others.node.with_holders())
                if a.index is b.index and not a.contains(b) and not b.contains(a)
                if a.tag == b.tag or (a, b) == (ours.node, others.node)
            ]
            pairs.sort(key=lambda pair: tag_path(pair[0]) != tag_path(pair[1]))
            found += [(turn, one, *pair) for turn, pair in enumerate(list(dict.fromkeys(pairs))[:_PAIRS])]
    for _, example, ours, theirs_ in sorted(found, key=lambda entry: entry[0]):
        yield from ((example, level) for level in _levels(ours, theirs_))


def _closest(example: LocatedExample, value: ExampleValue) -> list[Match]:
    """The places of a value that have the most of the record's other values near them."""
    found = example.matches[value][:60]
    if len(found) <= _MATCHES:
        return found
    others = [[match.node for match in own[:60]] for each, own in example.matches.items() if each is not value]

    def extent(match: Match) -> int:
        node, total = match.node, 0
        for places in others:
            own = (each for each in places if each.index is node.index)
            nearest = min(own, key=lambda each: abs(each.order - node.order), default=node.index.root)
            total += node.depth - node.common_ancestor(nearest).depth
        return total

    return sorted(found, key=lambda match: (match.oddities > found[0].oddities + 1, extent(match)))[:_MATCHES]


def _levels(ours: IndexedNode, theirs: IndexedNode) -> Iterator[IndexedNode]:
    """The branch that holds one record, and what repeats inside it, since the branch may be a row or group of them."""
    top, *below = ours.path_from(ours.common_ancestor(theirs))
    yield top
    most = len(cousins(top))
    for node in below:
        if peers(node) or len(cousins(node)) > most or (node.tag == theirs.tag and not peers(top)):
            most = max(most, len(cousins(node)))
            yield node


def _from_one(example: LocatedExample) -> Iterator[tuple[LocatedExample, IndexedNode]]:
    """One record alone: it is an element above its values that has siblings like it, or the least that holds them."""
    firsts = [found[0].node for found in example.matches.values()]
    least = reduce(IndexedNode.common_ancestor, (node for node in firsts if node.index is firsts[0].index))
    places = [match.node for value in islice(example.matches, 4) for match in _closest(example, value)[:3]]
    places = [each for place in places for each in place.with_holders()]
    above = [node for place in places for node in place.ancestors_or_self() if peers(node)]
    wrappers = least.wrappers()  # a list of one record is one of them, around the record's own
    named = next((n for n, each in enumerate(wrappers) if names_of(each) or each.tag in ("li", "tr", "article")), None)
    for node in (
        *above,
        *wrappers[: named if named is None else named + 1],
        *(each for first in firsts for each in first.path_from(least)[:1]),
    ):
        if node.tag not in ("", "html") and not node.contains(example.parent.anchor):
            yield example, node


def _assigned(examples: Sequence[LocatedExample], first: LocatedExample, model: IndexedNode) -> RecordHypothesis | None:
    """An anchor like `model` for every example, each its own."""
    anchors: list[IndexedNode] = []
    usual = {each.value.name: each.relation for each in first.placements(model)}
    for example in examples:
        options = [model] if example is first else [n for n in _options(example, model) if n not in (model, *anchors)]
        if not options:
            return None
        previous = anchors[-1] if anchors else model
        anchor = min(options, key=lambda node: _misfit(example, node, model, usual, previous))
        anchors.append(anchor if same_kind(anchor, model) else _one_of_many(example, anchor))
    placements = [example.placements(anchor) for example, anchor in zip(examples, anchors, strict=True)]
    relations: dict[str, set[Relation]] = {}
    for placement in (each for own in placements for each in own):
        relations.setdefault(placement.value.name, set()).add(placement.relation)
    # Only a second example can show that what looks like the next record is a part of this one.
    is_spread = any(
        Relation.RUN in own or (own == {Relation.PAST_A_PEER} and len(examples) > 1) for own in relations.values()
    )
    return RecordHypothesis(
        [(e.parent, a, e.example) for e, a in zip(examples, anchors, strict=True)], placements, is_spread
    )


def _options(example: LocatedExample, model: IndexedNode) -> list[IndexedNode]:
    rarest = sorted(example.matches, key=lambda value: len(example.matches[value]))
    places = [each for value in rarest for match in _closest(example, value) for each in match.node.with_holders()]
    above = dict.fromkeys(node for place in places for node in place.ancestors_or_self())
    apart = [
        node
        for node in above
        if _kinds(node) == _kinds(model) and not node.contains(example.parent.anchor)
        if not node.overlaps(model)
    ]
    alike = [node for node in apart if node.tag == model.tag or {node.tag, model.tag} <= CELLS]
    alike.sort(key=lambda node: (tag_path(node) != tag_path(model), -similarity(node, model).score))
    return list(dict.fromkeys([*alike[:_MOST_OPTIONS], *(node for node in apart if node.parent is model.parent)]))


def _kinds(node: IndexedNode) -> list[str]:
    """Of the documents that it is inside."""
    return [each.kind for each in node.index.source.outwards()] if node.index.source else []


def _misfit(
    example: LocatedExample, node: IndexedNode, model: IndexedNode, usual: dict[str, Relation], previous: IndexedNode
) -> tuple[float, ...]:
    """`usual` says how each field's value stands to `model`, as it should to `node`."""
    placements = example.placements(node)
    unusual = (each for each in placements if each.relation not in (usual.get(each.value.name), Relation.INSIDE))
    return (
        sum(each.relation for each in unusual) + sum(each.match.oddities > 1 for each in placements if each.match),
        not same_kind(node, model),
        tag_path(node) != tag_path(model),
        node.parent is not model.parent,
        -round(similarity(node, model).score, 1),
        node.order < previous.order,
        node.order,
    )


def _one_of_many(example: LocatedExample, anchor: IndexedNode) -> IndexedNode:
    """A featured record stands beside the list of the others. For one of those, `anchor` is that whole list."""
    places = [each.match.node for each in example.placements(anchor) if each.match and anchor.contains(each.match.node)]
    line = reduce(IndexedNode.common_ancestor, places).path_from(anchor) if len(places) == len(example.matches) else []
    return next((node for node in line if node.tag not in CELLS and len(peers(node)) > 1), anchor)
