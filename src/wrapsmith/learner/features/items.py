"""Features of one of the several values that a rule finds, against those of the examples."""

from collections.abc import Sequence
from itertools import islice

from wrapsmith.learner.examples import all_values
from wrapsmith.learner.features import Features
from wrapsmith.learner.features.extent import Extent
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.features.texts import TextFeatures
from wrapsmith.learner.features.values import Target, linked_section
from wrapsmith.learner.index.labels import is_heading, section_of
from wrapsmith.learner.index.names import is_about, is_hidden, name_relevance, names_of
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode, TextSpan, per_node
from wrapsmith.learner.index.similarity import jaccard
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Hit
from wrapsmith.values.text import fold

_IN_PROSE = frozenset({"a", "b", "strong", "em", "i", "br", "sup", "sub"})

_section = per_node(section_of)


class ItemFeatures:
    """For the candidates that find the examples at `targets`."""

    def __init__(self, targets: Sequence[Target], field: FieldView, texts: TextFeatures) -> None:
        self._targets, self._field, self._texts = targets, field, texts
        self._nodes = list(dict.fromkeys(target.node for target in targets))[:6]
        self._extent = Extent(self._nodes)
        self._sections = [_section(node) for node in self._nodes]
        self._links = {section for node in self._nodes for section in linked_section(node)}
        self._is_one_text = len(targets) > 1 and targets[0].node is targets[1].node
        record, node, text = targets[0]
        self._label = field.label_of(node, node.start_of(text), record)

    def __call__(self, record: IndexedRecord, hit: Hit) -> Features:
        node, text, _ = hit
        if node is None:
            return self._texts(text)
        known = self._nodes
        own = [target.node for target in self._targets if target.record is record and target.node.index is node.index]
        is_early = bool(own) and node.order < min(each.order for each in own)
        label = self._field.label_of(node, node.start_of(text), record)
        features: Features = {
            "bias": 1,
            "differs in tag": all(node.tag != each.tag for each in known),
            "differs in names": 1 - max(jaccard(names_of(node), names_of(each)) for each in known),
            "has a name that no example has": bool(names_of(node).difference(*map(names_of, known))),
            "differs in children": 1 - max(jaccard(_children(node), _children(each)) for each in known),
            "links elsewhere": bool(self._links) and not self._links.issuperset(linked_section(node) or [""]),
            "is a subheading": _is_subheading(node, text) and not any(_is_subheading(*t[1:]) for t in self._targets),
            "is hidden": is_hidden(node) and not is_hidden(known[0]),
            "is before the examples": is_early,
            "is before the examples, beside them": is_early and any(node.parent is each.parent for each in own),
            "holds an example": any(node is not each and node.contains(each) for each in own),
            "is inside an example": any(node is not each and each.contains(node) for each in own),
            "is in a second text": self._is_one_text and bool(own) and node not in own,
            "is under another label": bool(label and self._label and not label.is_worded_like(self._label)),
            "is another field's value": any(v.folded == fold(text) for v in self._other_values(record)),
        }
        if record.is_page or not record.contains(node) or own:
            features |= self._extent(node)
        else:
            features["parents' names differ"] = 1 - max(
                jaccard(_names_above(node), _names_above(each)) for each in known
            )
        return self._texts(text) | features | self._of_section(node, record)

    def has_left_its_section(self, node: IndexedNode, record: IndexedRecord) -> bool:
        features = self._of_section(node, record)
        is_still_named = features.get("is in another section, inside the field's name")
        is_headed = not features.get("is under another label's section")
        return bool(features.get("has left the section named for the field") and is_headed and not is_still_named)

    def _other_values(self, record: IndexedRecord) -> list:  # type: ignore[type-arg]
        return [value for value in islice(all_values(record.example), 60) if value.name != self._field.schema.path]

    def _of_section(self, node: IndexedNode, record: IndexedRecord) -> Features:
        section, ours, name = None if node.index.is_data else _section(node), self._sections[0], self._field.schema.name
        if section is None or ours is None or _key(section) in map(_key, self._sections):
            return {}
        known = next((each for each in self._nodes if record.contains(each)), None)
        around = list(islice((node.common_ancestor(known) if known else node).ancestors_or_self(), 2 if known else 5))
        inside = around[0].text if known and known.parent is not node.parent else ""
        return {
            "is in another section": 1,
            "is under another label's section": not is_heading(section),
            "is in a section of equal rank": section.node.tag <= ours.node.tag,
            "has left the section named for the field": is_about(ours.raw, name) and section.node.tag <= ours.node.tag,
            "is in the next section of the same parent": section.node.parent is ours.node.parent is node.parent,
            "is in another section, inside the field's name": any(name_relevance(n, name) for n in (node, *around)),
            "is beyond another field": any(
                len(v.folded) > 8 and v.folded in inside for v in self._other_values(record)
            ),
        }


def _children(node: IndexedNode) -> frozenset[str]:
    return frozenset(node.by_tag) - _IN_PROSE


def _names_above(node: IndexedNode) -> frozenset[str]:
    return names_of(node.parent) | {node.parent.tag} if node.parent else frozenset()


def _is_subheading(node: IndexedNode, text: str) -> bool:
    bold = (inner for inner in (node, *node.descendants(3)) if inner.tag in HEADINGS or inner.tag in ("b", "strong"))
    return len(text) < 120 and any(inner.size == node.size for inner in bold)


def _key(section: TextSpan | None) -> str | None:
    return section.text.rstrip("s:") if section else None
