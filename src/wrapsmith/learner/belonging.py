"""Whether an element belongs in the list, by how it compares with the examples."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wrapsmith.learner.anchors import Anchoring, parts_of
from wrapsmith.learner.extent import Extent
from wrapsmith.learner.hooks import marks
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kin import build_of, overlap
from wrapsmith.learner.names import is_aside, words
from wrapsmith.learner.sightings import is_hidden

BLANK = -0.03  # an element with no value is dropped when extracting, so it costs next to nothing

_NO_RECORD = words("header, head, heading, footer, total, pager, pagination, template, divider, separator, placeholder")
_SUMMING_UP = re.compile(r"(?:grand|sub-?)?totals?:?|sum:?|summe:?|gesamt:?|totale:?|totaal:?|average:?")
_COHORT = 40


class Contents(NamedTuple):
    """What the fields' rules find in an element."""

    share: float
    """Of the fields that all the examples have."""
    is_odd: bool = False
    """A value has the wrong shape."""


Reader = Callable[[Spot], Contents | None]
"""`None` if the element would have no value at all."""


class Belonging:
    def __init__(self, anchoring: Anchoring, rejected: Sequence[Spot]) -> None:
        self.examples = {anchor: record.example for record, anchor in anchoring.anchors}
        self._rejected = rejected
        self._models = list(self.examples)[:6]
        self._builds = [build_of(model) for model in self._models]
        self._core = frozenset.intersection(*self._builds)
        self._marks = frozenset.intersection(*map(marks, self._models))
        self._parts = parts_of(anchoring)
        self._other_builds: dict[str, set[frozenset[object]]] = {}
        for part in self._parts:
            self._other_builds.setdefault(part.tag, set()).add(build_of(part))
        # What holds a record is none, unless it is of the same kind, as a comment with replies is.
        self._parts |= {each for model in self._models for each in model.lineage() if not self._is_named_alike(each)}
        self._parts -= self.examples.keys()
        self._extent = Extent(list(self.examples))
        self._looks: dict[Spot, float] = {}
        self._first = min(self._models, key=lambda model: (model.index is not self._models[0].index, model.order))
        later = self._first.namesakes[self._first.position :][:_COHORT]
        self._usual = frozenset.union(*self._builds, *(build_of(each) for each in later if self.look(each) > 0.6))
        """Every part that the records after the first example have."""

    def is_known_stranger(self, spot: Spot) -> bool:
        return spot in self._parts or self.is_rejected(spot)

    def is_rejected(self, spot: Spot) -> bool:
        return spot not in self.examples and any(spot.holds(no) for no in self._rejected)

    def is_furniture(self, spot: Spot) -> bool:
        """Whether its own words say that it is no record, as a total's do."""
        first = spot.index.segments_in(spot.start, spot.end)[:1]
        return any(_SUMMING_UP.fullmatch(segment.text) for segment in first)

    def gain(self, spot: Spot, reader: Reader | None) -> float:
        """Positive if `spot` is likelier to be a record than not. With no `reader`, only its looks count."""
        if spot in self.examples or self.is_known_stranger(spot):
            return 0.5 if spot in self.examples else -1
        look = self.look(spot)
        contents = Contents(look) if reader is None or look < 0.15 else reader(spot)
        if contents is None:
            return BLANK
        share = min(contents.share, 2 * look) if look < 0.3 else contents.share
        gain = 0.62 * share + 0.38 * look - 0.48
        build, strange = build_of(spot), marks(spot) - frozenset.union(*map(marks, self._models))
        is_plain = build <= self._usual and not strange and not contents.is_odd and look >= 0.15
        # It only lacks something, and what both examples have may be optional.
        if is_plain and share > 0.45 and spot.size and (share > 0.5 or self._marks <= marks(spot)):
            gain = max(gain, 0.2)
        lacks = share < 0.9 or contents.is_odd
        is_twin = look > 0.9 and bool(self._marks) and not lacks and not strange
        cost = self._extent.distance(spot, is_twin=is_twin) + 0.9 * self.is_furniture(spot)
        if is_aside(" ".join(strange)) or not _NO_RECORD.isdisjoint(words(" ".join(strange))):
            cost += 0.55
        elif lacks and strange and reader:
            cost += 0.15
        if (
            lacks
            and "colspan" in build
            and "colspan" not in self._core
            and not any("colspan" in b for b in self._builds)
        ):
            cost += 0.5
        if is_hidden(spot) and not any(map(is_hidden, self._models)):
            cost += 0.3
        if spot.index is self._first.index and spot.order < self._first.order:
            cost += self._earliness(spot, build, contents)
        return gain - cost

    def look(self, spot: Spot) -> float:
        """How much `spot` is built like the examples."""
        if spot not in self._looks:
            build = build_of(spot)
            core = len(build & self._core) / len(self._core) if self._core else 1.0
            named = len(marks(spot) & self._marks) / len(self._marks) if self._marks else 1 - 0.3 * bool(marks(spot))
            whole = max(overlap(build, known) for known in self._builds)
            look = 0.5 * core + 0.25 * whole + 0.25 * named
            if any(spot.parent is m.parent and spot.tag == m.tag and marks(spot) & self._marks for m in self._models):
                look = max(look, 0.4)  # results of several kinds share a list and a class, and little else
            is_other = any(overlap(build, other) > whole + 0.1 for other in self._other_builds.get(spot.tag, ()))
            self._looks[spot] = 0.14 * look if is_other else look
        return self._looks[spot]

    def _is_named_alike(self, spot: Spot) -> bool:
        return bool(self._marks) and self._marks <= marks(spot) and spot.tag == self._models[0].tag

    def _earliness(self, spot: Spot, build: frozenset[object], contents: Contents) -> float:
        """People mostly give the first records, so what comes before them and differs is a header or a feature."""
        first = self._first
        if first.parent is None or not first.parent.holds(spot):
            return 0.3 if self.look(spot) >= 0.85 and contents.share >= 0.85 and not contents.is_odd else 0.6
        if self._is_named_alike(spot) and marks(spot) == self._marks and contents.share == 1:
            return 0.05
        earlier = (each for each in first.namesakes[:3] if each.order < spot.order)
        if any(self.look(each) > 0.85 for each in earlier):
            return 0.0
        novel = len(build - self._usual) / len(build) if build else 0
        if contents.is_odd or novel > 0.25 or self.look(spot) < 0.45:
            return 0.6
        return 0.05 if contents.share >= 0.85 or spot.position > 1 else 0.25
