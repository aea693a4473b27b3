"""Features of the place where an example's value shows."""

from collections.abc import Sequence
from itertools import islice
from math import log1p

from wrapsmith.learner.features import Features
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.labels import Side, cell_of
from wrapsmith.learner.index.names import (
    Relevance,
    concept_of,
    is_about,
    is_boilerplate,
    is_struck,
    name_relevance,
    relevance,
    surroundings,
)
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode
from wrapsmith.learner.index.similarity import peers
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.page.links import holds_link

_NEAR = 4  # levels


def source_of(match: Match) -> str:
    node, name = match.node, match.attribute
    if node.index.source and node.index.is_data:
        return "linked data" if node.index.source.is_linked_data else "JSON"
    if name is None:
        return "title" if node.tag == "title" else "text"
    if node.tag == "meta":
        return "meta"
    if holds_link(name) or match.images:
        return "link"
    return (
        "text attribute" if name in lexicon.TEXT_ATTRIBUTES else "tooltip" if name in ("alt", "title") else "attribute"
    )


def match_features(match: Match, record: IndexedRecord, rivals: Sequence[Match], field: FieldView) -> Features:
    """`rivals` are all the places of the same value."""
    node, source, name = match.node, source_of(match), field.schema.name
    line = [each for each in islice(node.ancestors_or_self(), _NEAR) if each.depth >= record.anchor.depth]
    is_short = len(match.folded) < 4
    earlier = [m for m in rivals if m.is_text and m.start < match.start and m.is_whole and not is_boilerplate(m.node)]
    place = "h1" if any(each.tag == "h1" for each in node.wrappers()) and match.is_text else source
    features: Features = {
        f"in {source}": 1,
        f"a short value in {source}": is_short,
        f"a part of {source}": match.is_cut,
        f"{concept_of(name)} in {place}": record.is_page and concept_of(name) is not None,
        "is some of its element's text nodes": not match.is_whole and not match.is_cut,
        "has a gap": bool(match.left_out),
        "length of the text around it": log1p(max(len(match.shown) - len(match.value.text), 0) / 10) * match.is_cut,
        "differs in case": match.differs_in_case,
        "is spelt another way": match.value.text.casefold() not in match.shown.casefold() and source != "link",
        "is not the clicked place": not match.is_picked,
        "earlier copies": log1p(len(earlier)) * match.is_text,
        "is outside the record": node.index is record.index and not record.contains(node),
        "is struck out": any(map(is_struck, line)),
        "is in an h1": place == "h1",
        "is in a heading": any(each.tag in HEADINGS for each in line),
        "is in a link": match.is_text and any(each.tag == "a" for each in line),
        "is in a time": any(each.tag == "time" for each in line),
        "has an itemprop": any("itemprop" in each.attributes for each in node.wrappers()),
        "is in an image": node.tag == "img",
    }
    if node.index.is_data:
        features["depth in JSON"] = log1p(node.depth)
        features["is in an array in JSON"] = any(len(each.same_tag) > 1 for each in node.ancestors_or_self())
    else:
        regions = surroundings(node) - surroundings(record.anchor)
        features |= {f"region: {region}": 1 for region in sorted(regions)}
        features["a category in breadcrumbs"] = "breadcrumb" in regions and concept_of(name) == "category"
    return features | _naming(match, record, line, field) | _company(match, record, field)


def _naming(match: Match, record: IndexedRecord, line: Sequence[IndexedNode], field: FieldView) -> Features:
    """What the names and the label at a place say of whose value it is."""
    node, name = match.node, field.schema.name
    own = max([*(name_relevance(each, name) for each in node.wrappers()), relevance(match.attribute or "", name)])
    above = max((name_relevance(each, name) for each in line), default=Relevance.NONE)
    label = field.label_of(node, match.start, record) if not match.attribute else None
    labelled = label.relevance(name) if label else Relevance.NONE
    names_other = any(name_relevance(each, other) > max(own, 1) for each in node.wrappers() for other in field.others)
    return {
        f"its element's name: {own.name.lower()}": bool(own),
        f"a name above it: {above.name.lower()}": above > own,
        f"its label: {labelled.name.lower()}": label is not None,
        "its label is a header": label is not None and label.side is Side.HEADER,
        "its label names another field": label is not None
        and any(is_about(label.text, other) and label.relevance(other) > labelled for other in field.others),
        "its element names another field": names_other,
    }


def _company(match: Match, record: IndexedRecord, field: FieldView) -> Features:
    """A page's own values stand near each other and near its heading, and not in lists of other things."""
    node, index = match.node, match.node.index
    if index.source or index.is_data or not match.is_text or node.tag == "title":
        return {}
    features: Features = {}
    nearest = [
        min(abs(other.order - node.order) for other in places) for places in field.neighbours.get(record, ()) if places
    ]
    if nearest:
        features["distance to the nearest other field"] = log1p(min(nearest) / 10)
        features["distance to the other fields"] = sum(log1p(each / 10) for each in nearest) / len(nearest)
    if not record.is_page:
        return features
    if heading := index.heading:
        side = "before" if node.order < heading.order else "after"
        features[f"distance {side} the heading"] = log1p(abs(node.order - heading.order) / 20)
    features["place in the page"] = node.start / len(index.text)
    items = [each for each in islice(node.ancestors_or_self(), 6) if peers(each)]
    if not field.schema.many and field.label_of(node, match.start, record) is None and cell_of(node) is None:
        features["is in one of several like items"] = bool(items)
        features["like items around it"] = log1p(sum(len(peers(each)) for each in items))
    features["is in a list of links"] = any(_is_link_alone(each) and len(peers(each)) > 3 for each in items)
    return features


def _is_link_alone(node: IndexedNode) -> bool:
    return any(each.tag == "a" and each.size == node.size for each in (node, *node.descendants(3)))
