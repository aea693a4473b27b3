"""Notice that what was taken for the records are groups of them, each under a heading.

The examples alone cannot show it if the first group has one record. The other groups on the page do.
"""

from collections.abc import Sequence
from functools import reduce

from wrapsmith.learner.anchors import Anchoring
from wrapsmith.learner.context import Context
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kin import build_of, look_alike, overlap
from wrapsmith.learner.kit import spread
from wrapsmith.learner.taught import TaughtList

_LOOKED_AT = 60
_LONGEST_HEADING = 100


def regrouped(anchoring: Anchoring, taught: TaughtList) -> Anchoring | None:
    """The examples with an item each as their anchor, if other records hold several such items."""
    by_anchor = {context.anchor: context for context in taught.contexts}
    examples = [by_anchor[anchor] for _, anchor in anchoring.anchors if anchor in by_anchor]
    if len(examples) < max(len(anchoring.anchors), 2) or any(
        f.rule.many or f.rule.fields for f in taught.fields.values()
    ):
        return None
    lines = [_around_the_rest(taught, context) for context in examples]
    others = [(context, _around_the_rest(taught, context)) for context in spread(taught.contexts, _LOOKED_AT)]
    for level in range(min(map(len, lines))):
        crowded = sum(_has_more(line[level], context) for context, line in others if len(line) > level)
        # People give neighbouring records, so an item that they passed over is none.
        if 5 * crowded >= len(others) and not _has_more(lines[0][level], examples[0]):
            items = [(record, line[level]) for (record, _), line in zip(anchoring.anchors, lines, strict=True)]
            return Anchoring(items, False, anchoring.cost)
    return None


def _around_the_rest(taught: TaughtList, context: Context) -> Sequence[Spot]:
    """The elements, from the top down, that hold all of a record's values but the first, which would be the heading."""
    hits = [hit for field in taught.fields.values() if field.choice for hit in field.choice.best.on(context).hits[:1]]
    places = [(hit.spot, hit) for hit in hits if hit.spot and hit.spot.index is context.index]
    places.sort(key=lambda place: (place[0].start, place[0].order))
    if len(places) < 2:
        return ()
    (top, heading), *rest = places
    if heading.attribute or len(heading.text) > _LONGEST_HEADING or not (rest[1:] or rest[0][1].attribute):
        return ()
    common = reduce(Spot.meets, (spot for spot, _ in rest))
    return [spot for spot in common.lineage() if context.holds(spot) and not spot.holds(top)][::-1]


def _has_more(item: Spot, record: Context) -> bool:
    later = (each for each in item.namesakes[item.position :][:3] if record.holds(each) and each.size)
    return any(look_alike(item, each) and overlap(build_of(item), build_of(each)) > 0.7 for each in later)
