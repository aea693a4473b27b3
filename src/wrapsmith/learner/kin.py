"""Whether two elements are of one kind, whatever their text."""

from collections.abc import Sequence

from wrapsmith.learner.hooks import marks
from wrapsmith.learner.index import Spot


def overlap(one: frozenset[object], other: frozenset[object]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


def build_of(spot: Spot, run: Sequence[Spot] = ()) -> frozenset[object]:
    """What an element is made of, whatever its text."""
    inner = spot.subtree(120) + [each for sibling in run[:6] for each in (sibling, *sibling.subtree(60))]
    tags = {(each.parent.tag if each.parent else "", each.tag) for each in inner}
    spans = ["colspan" for cell in spot.children[:9] if cell.attributes.get("colspan", "1") != "1"]
    return frozenset([*tags, *spans, *((each.tag, mark) for each in inner for mark in marks(each))])


def look_alike(one: Spot, other: Spot) -> bool:
    if one.tag != other.tag:
        return False
    named = overlap(marks(one), marks(other))
    return named > 0.3 and overlap(build_of(one), build_of(other)) > (0.3 if marks(one) else 0.45)


def are_twins(one: Spot, other: Spot) -> bool:
    """Whether they have the same name and nearly the same build, as two records of a list do."""
    return bool(marks(one)) and marks(one) == marks(other) and overlap(build_of(one), build_of(other)) > 0.7


def has_the_like(anchor: Spot, path: Sequence[Spot]) -> bool:
    """Whether a record has text at the place to which `path` leads in another. A cell that spans rows has no like."""
    for step in path:
        twin = next(iter(anchor.by_tag.get(step.tag, [])[step.position - 1 :]), None)
        if twin is None or marks(twin) != marks(step) or "rowspan" in step.attributes:
            return False
        anchor = twin
    return bool(path) and anchor.size > 1
