"""Where a list starts and stops: how far an element stands apart from the examples."""

from collections.abc import Sequence
from itertools import islice

from wrapsmith.learner.hooks import marks
from wrapsmith.learner.index import Segment, Spot
from wrapsmith.learner.kin import overlap
from wrapsmith.learner.labels import is_heading, is_label_like, is_marked
from wrapsmith.learner.names import is_aside
from wrapsmith.learner.sightings import is_hidden

_LEVELS = 5
_REACH = 40  # text nodes


class Extent:
    def __init__(self, known: Sequence[Spot]) -> None:
        self._known = list({spot.parent: spot for spot in known}.values())[:6]
        self._distances: dict[tuple[Spot | None, bool], float] = {}

    def distance(self, spot: Spot, *, is_twin: bool = False) -> float:
        """0 in the examples' container or one just like it, and up to 0.8 in a container of another kind.

        A twin has the examples' class and build, so a second column or section counts less against it.
        """
        if (spot.parent, is_twin) not in self._distances:
            self._distances[spot.parent, is_twin] = min(_distance(spot, known, is_twin) for known in self._known)
        return self._distances[spot.parent, is_twin]


def _distance(spot: Spot, known: Spot, is_twin: bool) -> float:
    if spot.parent is known.parent:
        return 0.0
    floor = spot.meets(known).depth if spot.index is known.index else -1
    ours, theirs = (
        [s for s in islice(each.lineage(), 1, None if floor >= 0 else _LEVELS) if s.depth > floor]
        for each in (spot, known)
    )
    cost = 0.0
    if [each.tag for each in ours] != [each.tag for each in theirs]:
        named, known_named = (frozenset(mark for each in line for mark in marks(each)) for line in (ours, theirs))
        is_boxed = not theirs and len(ours) == 1  # among the records, in a box of its own
        cost += 0.2 if is_boxed or (not named and not known_named) else 0.55 - 0.35 * overlap(named, known_named)
    else:
        for one, other in zip(ours, theirs, strict=True):
            classes = [frozenset(mark for mark in marks(each) if not mark.startswith("id=")) for each in (one, other)]
            if marks(one) != marks(other):
                shared = classes[0] & classes[1] or marks(one) & marks(other)
                cost += 0.08 if shared else 0.55 if marks(one) and marks(other) else 0.35
    if is_twin and cost < 0.75:
        cost *= 0.7
    if _is_set_aside(ours) and not _is_set_aside(theirs):
        cost += 0.6
    if any(map(is_hidden, ours)) and not any(map(is_hidden, theirs)):
        cost += 0.25
    return min(cost, 0.8)


def _is_set_aside(line: Sequence[Spot]) -> bool:
    if not line:
        return False
    if any(
        each.tag in ("aside", "nav", "footer", "thead", "tfoot") or is_aside(" ".join(marks(each))) for each in line
    ):
        return True
    index = line[0].index
    number = index.segment_number(line[0].start)
    nearby = index.segments[max(number - 2, 0) : number + 1]
    return any(is_heading(segment) and is_label_like(segment) and is_aside(segment.raw) for segment in nearby)


def section_of(spot: Spot) -> Segment | None:
    """The nearest heading or label before `spot` that is not inside another element of its kind."""
    index = spot.index
    number = index.segment_number(spot.start - 1)
    for segment in reversed(index.segments[max(number - _REACH, 0) : number + 1]):
        if is_heading(segment) or (is_label_like(segment) and is_marked(segment)):
            peer = segment.spot.at_depth(spot.depth)
            if (
                peer is None
                or peer.tag != spot.tag
                or (peer.size == segment.end - segment.start and not is_heading(segment))
            ):
                return segment
    return None
