"""Whether two elements are of one kind, whatever their text."""

from collections.abc import Sequence

from wrapsmith.learner.hooks import marks
from wrapsmith.learner.index import Spot, remembered


def overlap(one: frozenset[object], other: frozenset[object]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


def kind_of(spot: Spot) -> tuple[str, frozenset[str]]:
    return spot.tag, marks(spot)


def build_of(spot: Spot, run: Sequence[Spot] = ()) -> frozenset[object]:
    """What an element is made of, whatever its text."""
    return _build_with(spot, run) if run else _own_build(spot)


@remembered
def _own_build(spot: Spot) -> frozenset[object]:
    return _build_with(spot, ())


def _build_with(spot: Spot, run: Sequence[Spot]) -> frozenset[object]:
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


def like_in(anchor: Spot, spot: Spot) -> Spot | None:
    """The element of a record that stands where `spot` does in another. A cell that spans rows has no like."""
    owner = spot.at_depth(anchor.depth)
    if owner is None or owner is anchor or owner is spot or owner.tag != anchor.tag:
        return None
    for step in spot.path_from(owner):
        twin = next(iter(anchor.by_tag.get(step.tag, [])[step.position - 1 :]), None)
        spans = "rowspan" in step.attributes or (twin and len(twin.namesakes) != len(step.namesakes))
        if twin is None or marks(twin) != marks(step) or spans:
            return None
        anchor = twin
    return anchor


def has_its_own(anchor: Spot, spot: Spot) -> bool:
    """Whether a record has text of its own where another record has `spot`. A ditto mark is none."""
    like = like_in(anchor, spot)
    return like is not None and like.size > 1
