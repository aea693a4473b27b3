"""Whether two elements are of one kind, whatever their text."""

from collections.abc import Set
from typing import NamedTuple

from wrapsmith.learner.index.names import names_of
from wrapsmith.learner.index.nodes import IndexedNode, per_node

_LOOKED_AT = 120  # descendants


def jaccard(one: Set[object], other: Set[object]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if one or other else 1.0


class Similarity(NamedTuple):
    """From 0 to 1, or `None` where neither element has any."""

    names: float | None
    build: float | None

    @property
    def score(self) -> float:
        known = [part for part in self if part is not None]
        return sum(known) / len(known) if known else 1.0


def similarity(one: IndexedNode, other: IndexedNode) -> Similarity:
    pairs = (names_of(one), names_of(other)), (build_of(one), build_of(other))
    return Similarity(*(jaccard(ours, theirs) if ours or theirs else None for ours, theirs in pairs))


def same_kind(one: IndexedNode, other: IndexedNode) -> bool:
    return one.tag == other.tag and similarity(one, other).score > 0.5


def kind_of(node: IndexedNode) -> tuple[str, frozenset[str]]:
    return node.tag, names_of(node)


@per_node
def build_of(node: IndexedNode) -> frozenset[object]:
    """What an element is made of: the tags and names inside it."""
    inner = node.descendants(_LOOKED_AT)
    tags = {(each.parent.tag if each.parent and each.parent is not node else "", each.tag) for each in inner}
    spans = ["colspan" for cell in node.children[:9] if cell.attributes.get("colspan", "1") != "1"]
    return frozenset([*tags, *spans, *((each.tag, name) for each in inner for name in names_of(each))])


@per_node
def peers(node: IndexedNode) -> list[IndexedNode]:
    """Those of its nearest siblings that are of its kind."""
    near = node.same_tag[max(node.position - 8, 0) : node.position + 8]
    return [other for other in near if other is not node and (other.size or not node.size) and same_kind(node, other)]


@per_node
def tag_path(node: IndexedNode) -> int:
    """Equal for the elements of a page that the same tags lead to."""
    return hash((tag_path(node.parent) if node.parent else 0, node.tag))


@per_node
def cousins(node: IndexedNode) -> list[IndexedNode]:
    """The elements of its page that the same tags lead to, and that share a name with it if it has any."""
    own = names_of(node)
    alike = _by_tag_path(node.index.root)[tag_path(node)]
    return [each for each in alike if not own.isdisjoint(names_of(each))] if own else alike


@per_node
def _by_tag_path(root: IndexedNode) -> dict[int, list[IndexedNode]]:
    groups: dict[int, list[IndexedNode]] = {}
    for node in root.index.nodes:
        groups.setdefault(tag_path(node), []).append(node)
    return groups


def counterpart(anchor: IndexedNode, node: IndexedNode) -> IndexedNode | None:
    """The element of a record that stands where `node` does in another. A cell that spans rows has none."""
    owner = node.at_depth(anchor.depth)
    if owner is None or owner is anchor or owner is node or owner.tag != anchor.tag:
        return None
    for step in node.path_from(owner):
        twin = next(iter(anchor.by_tag.get(step.tag, [])[step.position - 1 :]), None)
        spans = "rowspan" in step.attributes or (twin and len(twin.same_tag) != len(step.same_tag))
        if twin is None or names_of(twin) != names_of(step) or spans:
            return None
        anchor = twin
    return anchor


def has_its_own(anchor: IndexedNode, node: IndexedNode) -> bool:
    """Whether a record has text of its own where another record has `node`. A ditto mark is none."""
    own = counterpart(anchor, node)
    return own is not None and own.size > 1
