"""Whether two elements play the same part, each in its own record. They may be on different pages."""

from collections.abc import Container
from itertools import islice

from wrapsmith.learner.index.labels import Labels, Side, cell_of, grid_place
from wrapsmith.learner.index.names import names_of
from wrapsmith.learner.index.nodes import CELLS, IndexedNode, per_node
from wrapsmith.learner.index.similarity import jaccard, same_kind

_COMPARED = 400  # elements of an item
_RICH = 3  # texts, from which an item is a record and not one labelled value
_NEAR_A_CELL = 3  # levels


@per_node
def aliases(node: IndexedNode) -> list[IndexedNode]:
    """It, and those around and inside it with the same text. A click or a rule may mean any of them."""
    inner = [each for each in node.descendants(20) if each.size == node.size > 0]
    return [*node.wrappers()[:4], *inner]


@per_node
def _names(node: IndexedNode) -> frozenset[str]:
    """Without its id, which may well differ in each record."""
    return frozenset(name for name in names_of(node) if not name.startswith("id="))


def is_named_alike(one: IndexedNode, other: IndexedNode) -> bool:
    few, more = sorted((_names(one), _names(other)), key=len)
    return one.tag == other.tag and few <= more


def has_the_names_of(one: IndexedNode, other: IndexedNode) -> bool:
    """As `is_named_alike`, but an element with no name is not like one that has some."""
    return is_named_alike(one, other) and bool(_names(one)) == bool(_names(other))


def named_parts(item: IndexedNode) -> set[tuple[str, frozenset[str]]]:
    return {(each.tag, _names(each)) for each in item.descendants(_COMPARED) if each.size and _names(each)}


def own_label(node: IndexedNode) -> str | None:
    """The folded label with which it starts, as in `<li><b>Pages:</b> 412</li>` or `<b>Pages</b>: 412`."""
    first = next((child for child in node.children if child.size), None)
    if first is None or first.start != node.start or first.tag == "a" or (span := first.first_span) is None:
        return None
    end = first.end + (node.index.text[first.end : first.end + 1] in (":", "："))
    label = node.index.text[node.start : end]
    return label if end < node.end and label.endswith((":", "：")) and Labels((), ()).may_be_label(span) else None


@per_node
def _label(node: IndexedNode) -> str | None:
    if own := own_label(node):
        return own[:-1]
    while (
        node.tag == "a"
        and (before := node.sibling(-1))
        and is_named_alike(node, before)
        and node.start - before.end < 2
    ):
        node = before  # all of `Tags: <a>x</a>, <a>y</a>` have one label
    label = Labels((), ()).stated(node, node.start)
    return label.span.text.rstrip(":：") if label and label.span and label.side is Side.BEFORE else None


def column_of(node: IndexedNode) -> int | None:
    """The column of the cell that it lies in, if that cell is near enough to say what it is."""
    cell = cell_of(node)
    place = grid_place(cell) if cell and node.depth - cell.depth <= _NEAR_A_CELL else None
    return place[1] if place else None


def _have_one_label(one: IndexedNode, other: IndexedNode, values: Container[str]) -> bool:
    labels = {_label(one), _label(other)}
    return len(labels) == 1 or any(label in values for label in labels)


def resembles(one: IndexedNode, other: IndexedNode, values: Container[str] = ()) -> bool:
    """`values` are folded texts that are known to be data, and so are no labels, wherever they stand."""
    if not has_the_names_of(one, other):
        return False
    if not _have_one_label(one, other, values):
        return False
    if _names(one) and one.tag not in CELLS:
        return True
    outer = islice(zip(one.ancestors_or_self(), other.ancestors_or_self(), strict=False), 1, 3)
    return column_of(one) == column_of(other) and all(
        is_named_alike(mine, theirs) or _have_one_build(mine, theirs) for mine, theirs in outer
    )


def _have_one_build(one: IndexedNode, other: IndexedNode) -> bool:
    mine, theirs = ([child.tag for child in node.children] for node in (one, other))
    return one.tag == other.tag and len(mine) > 1 and mine == theirs


def branch(node: IndexedNode, other: IndexedNode) -> list[IndexedNode]:
    """The way down to `node` from where it parts with `other`."""
    return node.path_from(node.common_ancestor(other))


def repeats(one: IndexedNode, other: IndexedNode, values: Container[str]) -> bool:
    """Whether they are the same thing in two items of one series."""
    mine, theirs = branch(one, other), branch(other, one)
    if not mine or not theirs or mine[0].tag != theirs[0].tag:
        return False
    if len(mine) == 1 and not _names(one) and one.tag in ("span", "div", "b", "i", "font"):
        return False  # plain neighbours are more often different things
    if resembles(one, other, values) and (abs(len(mine) - len(theirs)) < 2 or same_kind(mine[0], theirs[0])):
        return True
    is_series = len(mine[0].same_tag) > 2 and is_named_alike(mine[0], theirs[0]) | same_kind(mine[0], theirs[0])
    return is_series and corresponds(one, mine[0], other, theirs[0], values)


def corresponds(
    one: IndexedNode, item: IndexedNode, other: IndexedNode, other_item: IndexedNode, values: Container[str]
) -> bool:
    """Whether each is the likest to the other in its own item, as the titles of a plain and a promoted result are."""
    if min(len(item.spans), len(other_item.spans)) < _RICH or column_of(one) != column_of(other):
        return False
    return (
        _have_one_label(one, other, values)
        and _is_likest(other, other_item, _traits(one, item))
        and _is_likest(one, item, _traits(other, other_item))
    )


def _is_likest(node: IndexedNode, item: IndexedNode, traits: frozenset[object]) -> bool:
    own, mine = jaccard(_traits(node, item), traits), aliases(node)
    rivals = (each for each in item.descendants(_COMPARED) if each.size and each not in mine)
    apart = (each for each in rivals if not each.contains(node) and not node.contains(each))
    return own > 0.25 and all(jaccard(_traits(each, item), traits) < own for each in apart)


def _traits(node: IndexedNode, item: IndexedNode) -> frozenset[object]:
    """The tags and names of the elements with its text, and of those above it in the item."""
    same = [each for each in aliases(node) if each.depth > item.depth]
    own = [("own", trait) for each in same for trait in (each.tag, *_names(each))]
    inmost = max(same, key=lambda each: each.depth, default=node)
    return frozenset([*own, *(trait for each in inmost.path_from(item) for trait in (each.tag, *_names(each)))])
