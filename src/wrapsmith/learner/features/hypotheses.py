"""Features of a hypothesis of which elements are the records: of its anchors, and of the list that it leads to."""

from collections.abc import Sequence
from itertools import pairwise
from math import log, log1p
from statistics import fmean
from typing import NamedTuple

from wrapsmith.learner.features import Features
from wrapsmith.learner.features.locators import tag_kind
from wrapsmith.learner.index.labels import is_label_like, is_marked
from wrapsmith.learner.index.names import names_of, surroundings
from wrapsmith.learner.index.nodes import CELLS, IndexedNode
from wrapsmith.learner.index.similarity import cousins, peers, same_kind, similarity, tag_path
from wrapsmith.learner.locate.hypotheses import RecordHypothesis
from wrapsmith.learner.locate.placements import Placement, Relation, is_single
from wrapsmith.learner.locate.records import evenly


def anchor_features(hypothesis: RecordHypothesis, rivals: Sequence[RecordHypothesis]) -> Features:
    first, nodes = hypothesis.nodes[0], hypothesis.nodes[:4]
    placed = [each for own in hypothesis.placements[:4] for each in own]
    matches = [each.match for each in placed if each.match]
    relations: dict[str, set[Relation]] = {}
    for each in placed:
        relations.setdefault(each.value.name, set()).add(each.relation)
    typed = sum(len(each.value.folded) for each in hypothesis.placements[0])
    features: Features = {
        f"values {relation.name.lower().replace('_', ' ')}": fmean(each.relation is relation for each in placed)
        for relation in Relation
    }
    features |= {
        "every value is inside": all(each.relation is Relation.INSIDE for each in placed),
        "fields placed differently": fmean(len(own) > 1 for own in relations.values()),
        "values' oddities": fmean(match.oddities for match in matches) if matches else 0,
        "a value is not at the clicked place": not all(match.is_picked for match in matches),
        "values that share a place": 1 - len({match.place for match in matches}) / max(len(matches), 1),
        "is spread": hypothesis.is_spread,
        "has a period": hypothesis.period is not None,
        f"anchor: {tag_kind(first)}": 1,
        "anchor is named": bool(names_of(first)),
        "anchor is in JSON": first.index.is_data,
        "anchor has peers": fmean(bool(peers(node)) for node in nodes),
        "anchor is a labelled row": _opens_with_label(first)
        and not all(_opening(p) == _opening(first) for p in peers(first)),
        "cousins": log(min(_count(hypothesis), 30)),
        "fewer cousins than a rival's": log(max(map(_count, rivals)) / _count(hypothesis)),
        "text beyond the values": log1p(max(first.size - typed, 0) / (typed + 20)),
        "anchor wraps a lone child": len(first.children) == 1 and first.children[0].size == first.size,
        "values among like items": fmean(_is_among_items(each, first) for each in hypothesis.placements[0]),
        "cousins hold several items": _share_with_several_items(hypothesis),
        "a value belongs to another record": hypothesis.stray() is not None,
    }
    features |= {f"region: {region}": 1 for region in sorted(surroundings(first))}
    if len(nodes) > 1:
        pairs = [(first, other) for other in nodes[1:]]
        features |= {
            "anchors' similarity": fmean(similarity(*pair).score for pair in pairs),
            "anchors are of one kind": all(same_kind(*pair) for pair in pairs),
            "anchors have one path": all(tag_path(one) == tag_path(other) for one, other in pairs),
            "anchors are siblings": nodes[1].parent is first.parent,
            "anchors are neighbours": nodes[1] in first.same_tag[first.position :][:1],
            "anchors are out of order": any(b.order < a.order for a, b in pairwise(nodes)),
            "anchors are first in their parents": all(node.position == 1 for node in nodes),
        }
    return features


def _count(hypothesis: RecordHypothesis) -> int:
    return max(len(cousins(node)) for node in hypothesis.nodes[:3])


def _opening(node: IndexedNode) -> str:
    return span.text if (span := node.first_span) else ""


def _opens_with_label(node: IndexedNode) -> bool:
    return (span := node.first_span) is not None and is_label_like(span) and is_marked(span)


def _item_around(node: IndexedNode, anchor: IndexedNode) -> IndexedNode | None:
    """The element below `anchor` that holds `node`, and is one of a run of like items."""
    line = node.path_from(anchor) if anchor.contains(node) else []
    return next((each for each in line if each.tag not in CELLS and each.children and peers(each)), None)


def _is_among_items(placement: Placement, anchor: IndexedNode) -> bool:
    item = _item_around(placement.match.node, anchor) if placement.match and is_single(placement.value) else None
    return item is not None and not _opens_with_label(item)


def _share_with_several_items(hypothesis: RecordHypothesis) -> float:
    """How many more elements a page has like the values' than like the anchor, as when anchors are groups."""
    anchor = hypothesis.nodes[0]
    places = [each.match.node for each in hypothesis.placements[0] if each.match and is_single(each.value)]
    others = set(evenly(cousins(anchor), 30))
    counts = []
    for place in (each for each in places if anchor.contains(each) and each.tag not in CELLS):
        owners = [owner for each in cousins(place)[:600] if (owner := each.at_depth(anchor.depth)) in others]
        counts.append(log(len(owners) / len(set(owners))) if owners else 0)
    return sorted(counts)[len(counts) // 2] if counts else 0


class FieldOutcome(NamedTuple):
    """How a field fares on a list's records."""

    fill: float
    probability: float
    second_matches: float
    variety: float
    has_alternatives: bool
    is_outside: bool


def list_features(anchors: float, members: Sequence[float], fields: Sequence[FieldOutcome], most: int) -> Features:
    """`anchors` is a log probability, `members` has each record's probability, and `most` is the most records."""
    return {
        "anchors' log probability": anchors,
        "fewer records than a rival's": log(most / len(members)),
        "has only the examples": len(members) <= 2,
        "records' mean probability": fmean(members),
        "mean fill rate": fmean(field.fill for field in fields),
        "best fill rate": max(field.fill for field in fields),
        "worst fill rate": min(field.fill for field in fields),
        "fields' mean probability": fmean(field.probability for field in fields),
        "second matches": fmean(field.second_matches for field in fields),
        "values' variety": max(field.variety for field in fields),
        "fields with alternatives": fmean(field.has_alternatives for field in fields),
        "fields outside the record": fmean(field.is_outside for field in fields),
    }
