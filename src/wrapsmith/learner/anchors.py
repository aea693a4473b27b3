"""Which element stands for each example record."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, islice, product
from math import log
from typing import Literal, NamedTuple

from wrapsmith.learner.context import Context
from wrapsmith.learner.diagnosis import ValueNotFound
from wrapsmith.learner.examples import Example, Wanted, all_values
from wrapsmith.learner.hooks import marks
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kin import are_twins, build_of, has_its_own, look_alike, overlap
from wrapsmith.learner.sightings import Sighting, is_picked, sight
from wrapsmith.wrapper.scope import Scope

_CELLS = ("td", "th")
_MOST_VALUES = 14
_TRIED = 5
_NOWHERE = 2.0


class Placing(NamedTuple):
    """How a value's place stands to a record's anchor."""

    cost: float
    kind: Literal["inside", "run", "column", "apart"]


@dataclass(eq=False)
class Sighted:
    """An example record, with the places where each of its values shows."""

    example: Example
    parent: Context
    values: list[tuple[Wanted, list[Sighting]]]

    @staticmethod
    def of(example: Example, parent: Context) -> "Sighted":
        values = []
        for value in islice(all_values(example), _MOST_VALUES):
            page = Context(parent.index.scope, parent.index.root, {})
            found = sight(value, parent) or ([] if parent.is_page else sight(value, page))
            if not found:
                raise ValueNotFound(value)
            values.append((value, [each for each in found if is_picked(each, value)] or found))
        return Sighted(example, parent, values)

    def places(self, anchor: Spot) -> list[tuple[Spot, Placing]]:
        """Where the values are, if `anchor` stands for the record."""
        return [(each.spot, placing) for _, each, placing in _placings(self, anchor) if each]

    def has_one(self, value: Wanted) -> bool:
        """Whether `value` is the record's own, and not one of several or a sub-record's."""
        return "." not in value.name and not value.is_one_of_many

    def first(self, name: str) -> list[Sighting]:
        return next((found for value, found in self.values if value.name == name), [])


@dataclass
class Anchoring:
    anchors: list[tuple[Sighted, Spot]]
    is_spread: bool
    cost: float


def parts_of(anchoring: Anchoring) -> set[Spot]:
    """Elements that belong to an example without being its anchor, so that they cannot be records."""
    parts: set[Spot] = set()
    for record, anchor in anchoring.anchors[:8]:
        for spot, placing in record.places(anchor):
            if placing.kind == "run" and anchor.parent:
                later = anchor.parent.children[anchor.place + 1 : anchor.place + 40]
                parts.update(each for each in later if each.order <= spot.order)
            elif placing.kind == "column":
                row = next(above for above in spot.lineage() if above.depth == anchor.depth - 1)
                parts.update(row.children)
                if anchor.parent and row.children[0].tag != row.children[-1].tag:  # the first column holds the labels
                    parts.add(anchor.parent.children[0])
            elif placing.kind == "inside":
                parts.update(spot.path_from(anchor))
            else:  # a heading among the records
                parts.update(each for each in spot.lineage() if each.parent is anchor.parent and each.size == spot.size)
    return parts - {anchor for _, anchor in anchoring.anchors}


def stray_value(anchoring: Anchoring) -> tuple[Sighted, Wanted] | None:
    """A value that only another record shows, although a second example has that field in its own."""
    placed = [(r, anchor, *each) for r, anchor in anchoring.anchors[:20] for each in _placings(r, anchor)]
    inside = {value.name for _, _, value, each, placing in placed if each and placing.kind == "inside"}
    for record, anchor, value, each, placing in placed:
        if each and placing.kind == "apart" and value.name in inside and record.has_one(value):
            owner = each.spot.at_depth(anchor.depth)
            is_later = each.spot.order > anchor.order
            if owner and are_twins(owner, anchor) and (is_later or has_its_own(anchor, each.spot)):
                return record, value
    return None


def anchorings(records: Sequence[Sighted]) -> list[Anchoring]:
    """The likeliest first."""
    found = []
    groups = [
        [each for each in records if each.parent is parent] for parent in dict.fromkeys(r.parent for r in records)
    ]
    group = max(groups, key=len)
    models = dict(_from_pairs(group)) if len(group) > 1 else {}
    for (record, model), cost in (models or dict(_from_one(max(records, key=lambda r: len(r.values))))).items():
        found.append((cost + _misfit(record, model, {})[0], record, model, cost))
    found.sort(key=lambda entry: entry[0])
    assigned = (_assign(records, record, model, cost) for _, record, model, cost in found[: 3 * _TRIED])
    distinct = {tuple(spot for _, spot in each.anchors): each for each in reversed([a for a in assigned if a])}
    return sorted(distinct.values(), key=lambda anchoring: anchoring.cost)[:_TRIED]


def _from_pairs(group: Sequence[Sighted]) -> Iterator[tuple[tuple[Sighted, Spot], float]]:
    """Two records part ways at their list: each field's two places say where that is."""
    best: dict[tuple[Sighted, Spot], float] = {}
    for one, other in islice(combinations(group, 2), 3):
        for name in dict.fromkeys(value.name for value, _ in one.values):
            pairs = [
                (a.cost + b.cost + _unlike(a.spot, b.spot) + 0.1 * (b.spot.order < a.spot.order), a.spot, b.spot)
                for a, b in product(one.first(name)[:12], other.first(name)[:12])
                if a.spot.index is b.spot.index and not a.spot.holds(b.spot) and not b.spot.holds(a.spot)
            ]
            for cost, ours, theirs in sorted(pairs, key=lambda pair: pair[0])[:4]:
                for model, bonus in _levels(one, ours, theirs):
                    bonus *= other is group[1]  # a later example was given for a field, wherever it stands
                    best[one, model] = min(0.3 * cost - bonus, best.get((one, model), _NOWHERE))
    yield from best.items()


def _unlike(one: Spot, other: Spot) -> float:
    common = one.meets(other)
    ours, theirs = one.path_from(common), other.path_from(common)
    named = [frozenset((each.tag, mark) for each in line for mark in (*marks(each), "")) for line in (ours, theirs)]
    return 1 - overlap(*named) + 0.1 * abs(len(ours) - len(theirs))


def _levels(record: Sighted, ours: Spot, theirs: Spot) -> Iterator[tuple[Spot, float]]:
    """The branch that holds one record, or something inside it if the branch is a whole row or group of them."""
    common = ours.meets(theirs)
    line, other_line = ours.path_from(common), theirs.path_from(common)
    yield line[0], 0.0
    inside = _values_in(record, line[0])
    for spot, other in zip(line[1:], other_line[1:], strict=False):
        has_peers = _peers(spot, ours) or _peers(other, theirs)
        if not has_peers or spot.tag != other.tag:
            continue
        held = _values_in(record, spot)
        moved = spot.position != other.position and marks(spot) == marks(other)
        is_whole = held == inside and (held > 1 or moved or (bool(marks(spot)) and spot.tag not in _CELLS))
        # People give neighbouring records. The first items of two groups are more likely parts of two records.
        skips = not moved and any(look_alike(spot, later) for later in spot.namesakes[spot.position :][:5])
        if is_whole or (held >= 2 and held >= inside - 1 and spot.tag not in _CELLS and not skips):
            yield spot, 0.1 + 1.3 * (inside - held) / len(record.values)
        elif moved and spot.tag not in _CELLS:
            yield spot, 0.0


def _peers(spot: Spot, place: Spot | None = None) -> int:
    """Its siblings that look like it, and could hold a value as it does at `place`."""
    alike = (other for other in spot.namesakes[:30] if other is not spot and look_alike(spot, other))
    return sum(
        place in (None, spot) or any(inner.tag == place.tag for inner in other.subtree(120) if place)
        for other in alike
        if other.size or not spot.size
    )


def _values_in(record: Sighted, spot: Spot) -> int:
    """How many separate places in `spot` show the record's values."""
    places = (next((each for each in found[:50] if spot.holds(each.spot)), None) for _, found in record.values)
    return len({(each.spot, each.attribute, each.start) for each in places if each})


def _from_one(record: Sighted) -> Iterator[tuple[tuple[Sighted, Spot], float]]:
    """One record alone: it is an element above its values that has siblings like it."""
    for _, found in record.values[:4]:
        for sighting in found[:3]:
            for spot in sighting.spot.lineage():
                if spot.tag in ("", "body") or spot is record.parent.anchor:
                    break
                peers = _peers(spot)
                plenty = (
                    0.12 * log(1 + min(peers, 12)) + 0.03 * log(min(spot.last - spot.order, 30) + 1) if peers else -0.3
                )
                yield (record, spot), 0.3 * sighting.cost - plenty + 0.3 * (spot.tag in _CELLS) - 0.002 * spot.depth


def _assign(records: Sequence[Sighted], first: Sighted, model: Spot, cost: float) -> Anchoring | None:
    """An anchor like `model` for every record, each its own."""
    anchors: list[tuple[Sighted, Spot]] = []
    total, is_spread = 0.0, False
    taken = {model}
    usual = {value.name: placing.kind for value, _, placing in _placings(first, model)}
    for record in records:
        options = [model] if record is first else [s for s in _options(record, model) if s not in taken]
        if not options:
            return None
        rated = [(*_misfit(record, spot, usual), spot) for spot in options]
        previous = anchors[-1][1].order if anchors else -1
        misfit, spread, spot = min(
            rated, key=lambda e: (e[0] + _unlikeness(e[2], model) + 0.02 * (e[2].order < previous), e[2].order)
        )
        if spot.tag != model.tag and misfit > 0.2 and not {spot.tag, model.tag} <= set(_CELLS):
            return None
        if not look_alike(spot, model) and not spread:
            spot = _one_of_many(record, spot)
        taken.add(spot)
        anchors.append((record, spot))
        total += misfit + _unlikeness(spot, model)
        is_spread |= spread
    return Anchoring(anchors, is_spread, cost + total / len(records) + 0.8 * _grouping(anchors))


def _one_of_many(record: Sighted, anchor: Spot) -> Spot:
    """A featured record stands beside the list of the others. For one of those, `anchor` is that whole list."""
    places = [spot for spot, placing in record.places(anchor) if placing.kind == "inside" and anchor.holds(spot)]
    line = reduce(Spot.meets, places).path_from(anchor) if len(places) == len(record.values) else []
    return next((spot for spot in line if spot.tag not in _CELLS and _peers(spot, places[0]) > 1), anchor)


def _grouping(anchors: Sequence[tuple[Sighted, Spot]]) -> float:
    """The share of the values that are each just one of a run of like items, so that the anchor stands for a group."""
    if len(anchors) < 2:
        return 0.0
    items = [
        {
            value.name: _item_around(each, anchor)
            for value, each, _ in _placings(record, anchor)
            if each and record.has_one(value)
        }
        for record, anchor in anchors[:2]
    ]
    pairs = [(one, other) for name, one in items[0].items() if one and (other := items[1].get(name))]
    return sum(one.position != other.position and _opening(one) != _opening(other) for one, other in pairs) / len(
        anchors[0][0].values
    )


def _item_around(sighting: Sighting, anchor: Spot) -> Spot | None:
    floor = anchor.depth + anchor.holds(sighting.spot)
    for spot in (above for above in sighting.spot.lineage() if above.depth >= floor and above is not anchor):
        if spot.tag not in _CELLS and (len(spot.children) > 1 or spot.tag in ("dt", "dd")):
            twins = (other for other in spot.namesakes[:30] if other is not spot and marks(other) == marks(spot))
            if any(overlap(build_of(other), build_of(spot)) > 0.9 for other in twins) or spot.tag == "li":
                return spot
    return None


def _opening(spot: Spot) -> str:
    """Items that open with the same text are labelled values, not records."""
    return "".join(segment.text for segment in spot.index.segments_in(spot.start, spot.end)[:1])


def _options(record: Sighted, model: Spot) -> list[Spot]:
    rarest = sorted((found for _, found in record.values), key=len)[:4]
    above = (spot for found in rarest for each in found[:25] for spot in each.spot.lineage())
    kin = [s for s in above if bool(s.index.source) == bool(model.index.source) and s is not record.parent.anchor]
    alike = [spot for spot in kin if spot.tag == model.tag or (spot.tag in _CELLS and model.tag in _CELLS)]
    alike = [spot for spot in alike if spot.index is not model.index or not (spot.holds(model) or model.holds(spot))]
    options = dict.fromkeys(alike or [spot for spot in kin if spot.parent is model.parent])
    return sorted(options, key=lambda spot: _unlikeness(spot, model))[:30]


def _unlikeness(spot: Spot, model: Spot) -> float:
    named = overlap(marks(spot), marks(model))
    return 0.15 * (1 - named) + 0.08 * min(abs(spot.depth - model.depth), 3) + 0.02 * (spot.parent is not model.parent)


def _misfit(record: Sighted, anchor: Spot, usual: Mapping[str, str]) -> tuple[float, bool]:
    """How far the record's values lie from `anchor` on average, and whether any lies in the siblings after it.

    `usual` says how each field's value stands to another example's anchor, as it should to this one.
    """
    placings = [(placing, usual.get(value.name, placing.kind)) for value, _, placing in _placings(record, anchor)]
    costs = [each.cost + 0.6 * (each.kind != kind and "run" in (each.kind, kind)) for each, kind in placings]
    return sum(costs) / len(costs), any(each.kind == "run" for each, _ in placings)


def _placings(record: Sighted, anchor: Spot) -> Iterator[tuple[Wanted, Sighting | None, Placing]]:
    for value, found in record.values:
        near = [each for each in found if each.spot.index is anchor.index]
        near = sorted(near, key=lambda each: abs(each.spot.order - anchor.order))[:12]
        if not any(anchor.holds(each.spot) for each in near) and value.picked is None:
            near += sight(value, Context(Scope(anchor.index.scope.visit, anchor.node), anchor, {}))[:1]
        placed = ((each, _placing(each, anchor)) for each in near)
        best, placing = min(placed, key=lambda pair: pair[1].cost, default=(None, Placing(_NOWHERE, "apart")))
        yield value, best, placing


def _placing(sighting: Sighting, anchor: Spot) -> Placing:
    spot, cost, parent = sighting.spot, sighting.cost, anchor.parent
    if anchor.holds(spot) or spot.index is not anchor.index:
        return Placing(cost, "inside")
    common = anchor.meets(spot)
    follows = spot.order > anchor.order or (spot is parent and not sighting.attribute and sighting.start >= anchor.end)
    if common is parent and parent is not None and follows:
        later = parent.children[anchor.place + 1 : anchor.place + 40]
        passed = [each for each in later if each.order <= spot.order or (spot is parent and each.end <= sighting.start)]
        is_twin = bool(passed) and are_twins(passed[-1], anchor)
        if (
            len(passed) < 39
            and not is_twin
            and not any(look_alike(each, anchor) for each in passed[: len(passed) - (spot is not parent)])
        ):
            return Placing(cost + 0.4 + 0.01 * len(passed), "run")
    if anchor.tag in _CELLS and common.tag in ("table", "tbody") and anchor.depth - common.depth <= 3:
        cell = spot.at_depth(anchor.depth)
        if cell is not None and cell.tag in _CELLS and cell.place == anchor.place:
            return Placing(cost + (0.45 if follows else 0.55), "column")
    apart = abs(anchor.order - spot.order)
    return Placing(cost + (1.6 if follows else 1.0) + 0.2 * apart / (apart + 30), "apart")
