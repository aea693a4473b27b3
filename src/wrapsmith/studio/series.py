"""What two like clicks say about the series of items that they are in."""

from collections.abc import Container, Iterable
from itertools import chain, islice

from wrapsmith.page import Element, Node
from wrapsmith.studio.likeness import branch, classes, lineage, resembles, same_kind, shared_depth

_NEAR = 60  # siblings


def repeats(one: Element, other: Element, values: Container[str]) -> bool:
    """Whether they are the same thing in two items of one series."""
    mine, theirs = branch(one, other), branch(other, one)
    if not mine or not theirs or mine[0].tag != theirs[0].tag or abs(len(mine) - len(theirs)) > 1:
        return False
    if len(mine) == 1 and not classes(one) and one.tag in ("span", "div", "b", "i", "font"):
        return False  # plain neighbours are more often different things
    return resembles(one, other, values)


def are_apart(one: Element, other: Element) -> bool:
    """Whether each lies inside an item of its own, however unlike they are."""
    mine, theirs = branch(one, other), branch(other, one)
    return len(mine) > 1 and len(theirs) > 1 and mine[0].tag == theirs[0].tag


def is_in_series(element: Element, first: Element, second: Element) -> bool:
    """Whether `element` lies in an item of the series that `first` and `second` show."""
    depth = shared_depth(first, second)
    if shared_depth(element, first) < depth or len(lineage(element)) <= depth:
        return False
    top = lineage(element)[depth]
    # An item may be spread over siblings, and these then recur.
    near = chain(_elements(top.next_siblings), _elements(top.previous_siblings))
    return top in (lineage(first)[depth], lineage(second)[depth]) or any(same_kind(top, other) for other in near)


def twin_before(element: Element, first: Element, second: Element) -> Element | None:
    """If `element` is in a sibling that comes before the one with `first`, what stands so before `second`."""
    way, start, end = branch(element, first), branch(first, second)[0], branch(second, first)[0]
    before = _elements(start.previous_siblings)
    if not way or way[0] not in before or same_kind(way[0], start):
        return None
    tops = _elements(end.previous_siblings)[before.index(way[0]) :][:1]
    inside = (each for top in tops for each in top.iter_elements(include_self=True))
    return next((each for each in inside if each != element and resembles(element, each)), None)


def _elements(siblings: Iterable[Node]) -> list[Element]:
    return [node for node in islice(siblings, _NEAR) if isinstance(node, Element)]
