"""Features of the one value that a rule finds in a record, against where the examples' values are."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from wrapsmith.learner.features import Features
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.features.texts import TextFeatures, pattern_of
from wrapsmith.learner.index.labels import Label, cell_of, grid_place, icon_of, table_of
from wrapsmith.learner.index.names import is_badge, is_hidden, is_struck, name_relevance, names_of, surroundings
from wrapsmith.learner.index.nodes import IndexedNode, per_node
from wrapsmith.learner.index.similarity import build_of, has_its_own, jaccard, kind_of
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Hit
from wrapsmith.page.text import BLOCKS
from wrapsmith.values.text import fold

_LEVELS = 5
_DECOYS = 10
_NEARBY = 30  # siblings
_ELLIPSIS = re.compile(r"\s*(?:\.\.\.|…)$")


class Target(NamedTuple):
    """Where an example's value is."""

    record: IndexedRecord
    node: IndexedNode
    text: str


class Traits(NamedTuple):
    """What tells a place from the others in its record."""

    tag: frozenset[object]
    names: frozenset[object]
    names_above: frozenset[object]
    tags_above: frozenset[object]
    positions: frozenset[object]
    icon: frozenset[object]
    column: frozenset[object]
    neighbours: frozenset[object]
    children: frozenset[object]
    link: frozenset[object]
    strike: frozenset[object]
    region: frozenset[object]


_TRAIT_NAMES = [f"differs in {name.replace('_', ' ')}" for name in Traits._fields]


def traits_of(node: IndexedNode, record: IndexedRecord) -> Traits:
    if (Traits, node) not in record.cache:
        floor = record.anchor.depth - bool(record.run) if record.contains(node) else node.depth - 3
        line = [n for n in islice(node.ancestors_or_self(), _LEVELS) if n.depth > floor and n is not record.anchor]
        icons = (icon_of(each) for each in line[:2])
        record.cache[Traits, node] = Traits(
            frozenset([node.tag]),
            names_of(node),
            frozenset().union(*map(names_of, line[1:])),
            frozenset(enumerate([each.tag for each in line[1:]])),
            frozenset(
                [(n, at) for n, each in enumerate(line) for at in (each.position, each.position - len(each.same_tag))]
            ),
            frozenset([icon[2] for icon in icons if icon]),
            frozenset(_column(node, record.anchor)),
            frozenset([(at, (each := node.sibling(at)) and kind_of(each)) for at in (-1, 1) if line]),
            frozenset(node.by_tag),
            frozenset(linked_section(node)),
            frozenset([True] if any(map(is_struck, line)) else []),
            surroundings(node) - surroundings(record.anchor),
        )
    traits: Traits = record.cache[Traits, node]
    return traits


@per_node
def linked_section(node: IndexedNode) -> list[str]:
    return re.findall(r"^(?:(?:https?:)?//[^/]*)?(/[a-z_-]{2,}/|mailto:|tel:|#)", node.attributes.get("href", ""))


def _column(node: IndexedNode, anchor: IndexedNode) -> list[int]:
    """Its column, in a table whose records are rows, or its row, in one whose records are columns."""
    cell = cell_of(node) if anchor.tag in ("tr", "td", "th") else None
    place = grid_place(cell) if cell and table_of(cell) is table_of(anchor) else None
    return [place[anchor.tag == "tr"]] if place else []


def _distances(one: Traits, other: Traits) -> list[float]:
    return [0.0 if ours == theirs else 1 - jaccard(ours, theirs) for ours, theirs in zip(one, other, strict=True)]


class ValueFeatures:
    """For the candidates that find the examples at `targets`."""

    def __init__(self, targets: Sequence[Target], field: FieldView, texts: TextFeatures) -> None:
        self._targets, self._field, self._texts = targets, field, texts
        self._usual = list(dict.fromkeys(traits_of(node, record) for record, node, _ in targets))
        decoys = (traits_of(decoy, target.record) for target in targets[:2] for decoy in self._decoys(target))
        self._decoy_traits = [each for each in dict.fromkeys(decoys) if each not in self._usual]
        self._labels = [self.label_of(record, node, text) for record, node, text in targets]
        self._extras = {kind for _, node, text in targets for kind in _extras(node, text)}
        self._filled = {_filled_children(node) for _, node, _ in targets}
        self._by_traits: dict[Traits, Features] = {}

    def __call__(self, record: IndexedRecord, hit: Hit) -> Features:
        node, text, attribute = hit
        features = dict(self._texts(text))
        features["is the example's text"] = record.is_page and all(text == target.text for target in self._targets)
        if node is None:
            return features
        features |= self._of_place(traits_of(node, record))
        features["is the example's element"] = any(node is target.node for target in self._targets)
        features["is named for the field"] = bool(name_relevance(node, self._field.schema.name))
        if node.index is record.index and not record.contains(node):
            features["is another record's"] = has_its_own(record.anchor, node) or self._heads_others(node, record)
        if not attribute:
            features[f"label: {self.label_relation(record, hit)}"] = 1
            features |= {f"takes in {kind} text": 1 for kind in _extras(node, text) if kind not in self._extras}
            own = _filled_children(node)
            features["takes in a second thing"] = len(own) > 1 and any(
                len(u) == 1 and u[0] in own for u in self._filled
            )
        return features

    def label_of(self, record: IndexedRecord, node: IndexedNode, text: str) -> Label | None:
        """An element that has the text twice does not say which of them is meant."""
        is_twice = len(text) > 3 and node.text.count(fold(text)) > 1
        return None if is_twice else self._field.label_of(node, node.start_of(text), record)

    def label_relation(self, record: IndexedRecord, hit: Hit) -> str:
        """How the label of a value stands to those of the examples."""
        own = self.label_of(record, hit.node, hit.text) if hit.node and not hit.attribute else None
        known = [label for label in self._labels if label]
        if own is None or len(known) < len(self._labels):
            return "none" if own is None and len(known) < len(self._labels) else "lost" if own is None else "new"
        if any(own.key == label.key for label in known):
            return "same"
        return "reworded" if any(map(own.is_worded_like, known)) else "other"

    @property
    def labels(self) -> list[Label]:
        """Those of the examples, if each has one."""
        return [label for label in self._labels if label] if all(self._labels) else []

    def _of_place(self, traits: Traits) -> Features:
        if traits not in self._by_traits:
            distances = [_distances(traits, usual) for usual in self._usual]
            features = {name: min(own) for name, own in zip(_TRAIT_NAMES, zip(*distances, strict=True), strict=True)}
            nearest = min(map(sum, distances))
            decoy = (
                min((sum(_distances(traits, each)) for each in self._decoy_traits), default=nearest) if nearest else 0
            )
            features |= {"differs in nothing": not nearest, "is liker a neighbour": min(max(nearest - decoy, 0), 2)}
            self._by_traits[traits] = features
        return self._by_traits[traits]

    def _decoys(self, target: Target) -> list[IndexedNode]:
        """Elements near an example's value that are known not to be it."""
        record, node, _ = target
        others = [
            other
            for other in node.index.nodes[max(node.order - 40, 0) : node.order + 40]
            if other.tag == node.tag and bool(other.size) == bool(node.size)
            if record.contains(other) or node.index is not record.index
            if not any(other.overlaps(each.node) for each in self._targets)
            if not (node.size and other.text == node.text)
        ]
        return sorted(others, key=lambda other: abs(other.order - node.order))[:_DECOYS]

    def _heads_others(self, node: IndexedNode, record: IndexedRecord) -> bool:
        """Whether it comes after the record, as no example's does, or a heading like it stands nearer."""
        anchor = record.anchor
        if node.order > anchor.order:
            return all(target.node.order <= target.record.last for target in self._targets)
        common = anchor.common_ancestor(node)
        if common is node:
            return False
        theirs, ours = node.path_from(common)[0], anchor.path_from(common)[0]
        between = common.children[max(theirs.place + 1, ours.place - _NEARBY) : ours.place]
        alike = (each for each in between if each.size and kind_of(each) == kind_of(theirs))
        return any(build_of(each) == build_of(theirs) != build_of(ours) for each in alike)


@per_node
def _unusual_parts(node: IndexedNode) -> list[tuple[str, IndexedNode]]:
    kinds = {"struck": is_struck, "hidden": is_hidden, "badge": is_badge}
    inner = [each for each in node.descendants(10) if 0 < each.size < node.size]
    return [(kind, each) for each in inner for kind, test in kinds.items() if test(each)]


def _extras(node: IndexedNode, text: str) -> list[str]:
    """The kinds of thing that a person would not copy, which `text` has taken in."""
    return [kind for kind, part in _unusual_parts(node) if part.size < len(fold(text)) and part.text in fold(text)]


@per_node
def _filled_children(node: IndexedNode) -> tuple[object, ...]:
    """The kinds of the children that between them have all of an element's text."""
    while len(filled := [child for child in node.children if child.size]) == 1 and filled[0].size == node.size:
        if filled[0].tag not in BLOCKS:
            break
        node = filled[0]
    return tuple(map(kind_of, filled)) if sum(child.size for child in filled) == node.size else ()


def rivalry(text: str, rivals: Sequence[str], is_usual: dict[str, bool]) -> Features:
    """How `text` stands to the other values that rules find in the same record."""
    stem, longer, shorter = _ELLIPSIS.sub("", text), list[str](), list[str]()
    for rival in rivals:
        if len(rival) > len(stem) and stem in rival and rival != text:
            longer.append(rival)
        elif len(rival) < len(text) and rival in text:
            shorter.append(rival)
    ends = [(rival[: rival.index(stem)][-2:], rival[rival.index(stem) + len(stem) :][:2]) for rival in longer]
    splits_a_word = any(re.search(r"\w[-/_.,]?$", left) or re.match(r"[-/_.,]?\w", right) for left, right in ends)
    return {
        "is a rival cut short": stem != text and any(rival.startswith(stem) for rival in longer),
        "is the start of a rival": any(rival.startswith(text) for rival in longer),
        "is a later part of a rival": any(not rival.startswith(stem) for rival in longer),
        "splits a rival's word": splits_a_word,
        "holds a rival of the examples' pattern": not is_usual[text] and any(is_usual[rival] for rival in shorter),
        "is part of a rival of the examples' pattern": not is_usual[text] and any(is_usual[rival] for rival in longer),
    }


def has_pattern_of(text: str, examples: Sequence[str]) -> bool:
    return any(pattern_of(text) == pattern_of(example) for example in examples)


def absence(support: float, *, may_be_absent: bool) -> Features:
    """Features of the answer that a record has no value."""
    return {"is nothing": 1, "is nothing, as an example is": may_be_absent, "is nothing, by most rules": support}
