"""Propose the candidates for a field from one example of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from wrapsmith.learner.candidate import Candidate, candidates_from
from wrapsmith.learner.context import Context
from wrapsmith.learner.diagnosis import ValueNotFound
from wrapsmith.learner.examples import Wanted
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kit import COSTS
from wrapsmith.learner.routes import Proposal, Router, full_path
from wrapsmith.learner.sets import set_routes
from wrapsmith.learner.sightings import Sighting, is_picked, sight
from wrapsmith.learner.ways import Way, separators, ways_beside, ways_to_read
from wrapsmith.page.text import BLOCKS, text_of
from wrapsmith.values.patterns import LINE_BREAK
from wrapsmith.wrapper.ballots import POSITIONAL
from wrapsmith.wrapper.reading import as_lines, locate
from wrapsmith.xpath.merge import merge_routes
from wrapsmith.xpath.steps import Route

_KEPT = {"text": 4, "attribute": 3, "json": 3, "part": 2}
_ROUTES_FOR_A_CUT = 14
_WAYS = 9
_HOLDERS_OF_ITEMS = ("ul", "ol", "dl", "table", "tbody")


def sightings_for(wanted: Wanted, context: Context) -> list[Sighting]:
    """The likeliest few places of each kind: in the record, or failing that before it, as a heading is."""
    found = sight(wanted, context)
    if not context.is_page and not any(each.is_whole and is_picked(each, wanted) for each in found):
        anchor = context.anchor
        page = Context(context.index.scope, context.index.root, {})
        outside = [
            each for each in sight(wanted, page) if not context.holds(each.spot) and each.spot.index is anchor.index
        ]
        outside.sort(key=lambda each: (not is_picked(each, wanted), each.cost + _remoteness(each.spot, anchor)))
        found += [replace(each, cost=each.cost + 0.1) for each in outside[:3]]
    if not found:
        raise ValueNotFound(wanted)
    if any(is_picked(each, wanted) for each in found):
        found = [each if is_picked(each, wanted) else replace(each, cost=each.cost + 0.1) for each in found]
    found.sort(key=lambda each: (not is_picked(each, wanted), each.cost - _prominence(each.spot)))
    taken: Counter[str] = Counter()
    kept = []
    for each in found:
        kind = "json" if each.spot.index is not context.index else "attribute" if each.attribute else "text"
        kind = kind if each.is_whole or each.cost < 0.2 else "part"
        taken[kind] += 1
        if taken[kind] <= _KEPT[kind] + (2 if kind == "part" and not found[0].is_whole else 0):
            kept.append(each)
    return kept


def _prominence(spot: Spot) -> float:
    return 0.05 * any(
        above.tag == "h1" or "itemprop" in above.attributes for above in spot.lineage() if above.size == spot.size
    )


def _remoteness(spot: Spot, anchor: Spot) -> float:
    apart = abs(spot.order - anchor.order)
    return (
        0.1 * (anchor.depth - anchor.meets(spot).depth) + 0.3 * apart / (apart + 50) + 0.2 * (spot.order > anchor.order)
    )


def for_one_value(router: Router, sightings: Sequence[Sighting], context: Context) -> Iterator[Candidate]:
    routes: dict[tuple[Spot, int | None], list[Proposal]] = {}
    for number, sighting in enumerate(sightings):
        for way in sorted(ways_beside(sighting, context.anchor), key=lambda way: way.cost)[: 2 * _WAYS]:
            yield from _candidates(router, Proposal(Route(), "tag" if way.label else POSITIONAL, 0.75), way, context)
        ways = sorted(ways_to_read(sighting, router.hooks), key=lambda way: way.cost)
        for rank, way in enumerate(ways[: _WAYS if sighting.cost < sightings[0].cost + 0.12 or number < 2 else 2]):
            key = (way.spot, way.start)
            if key not in routes:
                routes[key] = sorted(_routes(router, way, context), key=lambda proposal: -proposal.weight)
            for proposal in routes[key] if rank < 2 or not way.options else _varied(routes[key]):
                yield from _candidates(router, proposal, way, context)


def _routes(router: Router, way: Way, context: Context) -> Iterator[Proposal]:
    if way.spot.index is context.index:
        return router.routes(way.spot, context, way.start)
    return (replace(p, route=Route(p.route.steps, True)) for p in router.descents(way.spot.index.root, way.spot))


def _varied(ranked: list[Proposal]) -> list[Proposal]:
    firsts = {(proposal.evidence, proposal.method): proposal for proposal in reversed(ranked)}
    return [*firsts.values(), *ranked[: _ROUTES_FOR_A_CUT - len(firsts)]]


def _candidates(router: Router, proposal: Proposal, way: Way, context: Context) -> Iterator[Candidate]:
    proposal = replace(proposal, route=proposal.route.then(*way.tail))
    if way.label and proposal.evidence not in ("label", "meta"):
        # A cut by a label fails where the label is absent, however the element was found.
        marked = 0.7 if way.label.endswith(":") else 0.55
        weight = max(proposal.weight, (marked + proposal.weight) / 2) + 0.08 * way.label.endswith(":")
        evidence = "label" if proposal.evidence in ("tag", POSITIONAL) else proposal.evidence
        proposal = replace(proposal, weight=weight, evidence=evidence, label=way.label)
    return candidates_from(proposal, way.spot, context, router.hooks, way.cost, **way.options)


def merged(router: Router, places: Sequence[tuple[Sighting, Context]]) -> Iterator[Candidate]:
    """The first paper's method: merge the examples' full paths from their records."""
    first, context = places[0]
    if first.spot.index is context.index and all(c.anchor.holds(each.spot) for each, c in places):
        route = merge_routes([full_path(each.spot, c.anchor) for each, c in places[:8]], COSTS)
        proposal = Proposal(Route(route.steps, context.is_page), POSITIONAL, 0.27, method="align")
        with suppress(StopIteration):
            way = next(way for way in ways_to_read(first, router.hooks) if way.spot is first.spot)
            yield from _candidates(router, proposal, way, context)


def for_several_values(router: Router, values: Sequence[Wanted], context: Context) -> Iterator[Candidate]:
    values = values[:6]
    others = [sight(value, context) or sightings_for(value, context) for value in values[1:]]
    for first in sightings_for(values[0], context):
        group = _companions(first, others, values[1:])
        if group is None:
            continue
        yield from _splits(router, group, context)
        if len(group) > 1 and not first.is_whole and len({each.spot for each in group}) == 1 and first.spot.size > 2000:
            continue
        seen: set[object] = set()
        for each in group[:3]:
            ways = [way for way in ways_to_read(each, router.hooks) if way.spot.tag not in _HOLDERS_OF_ITEMS]
            for way in sorted(ways, key=lambda way: way.cost)[:4]:
                spots = _levelled(way.spot, each, group)
                key = (tuple(spots), way.tail, str(way.options))
                if key not in seen and not way.options.get("join") and len(seen) < 5:
                    seen.add(key)
                    yield from _of_set(router, spots, replace(way, cost=max(way.cost, first.cost)), context)


def _of_set(router: Router, spots: list[Spot], way: Way, context: Context) -> Iterator[Candidate]:
    routes = (
        set_routes(router, spots, context)
        if len(set(spots)) > 1 or not way.tail or len(spots) == 1
        else _routes(router, way, context)
    )
    nodes = {spot.node for spot in spots}
    for proposal in {proposal.route: proposal for proposal in sorted(routes, key=lambda p: p.weight)}.values():
        probe = next(candidates_from(proposal, way.spot, context, router.hooks))
        selected = locate(probe.locator, context.scope)
        if len(selected) < 2000 + 20 * len(spots[0].namesakes) and nodes.issubset(selected):
            yield from _candidates(router, proposal, replace(way, label=None), context)


def _levelled(spot: Spot, sighting: Sighting, group: Sequence[Sighting]) -> list[Spot]:
    """For each of `group`, the element that stands to it as `spot` does to `sighting`."""
    if spot is sighting.spot and all(each.spot.tag == spot.tag and each.spot.depth == spot.depth for each in group):
        return [each.spot for each in group]

    def peer(each: Sighting) -> Spot:
        line = list(each.spot.lineage())[:5]
        return min(line, key=lambda s: (s.tag != spot.tag, abs(s.depth - spot.depth), -s.depth))

    return [spot if each is sighting else peer(each) for each in group]


def _companions(
    first: Sighting, others: Sequence[Sequence[Sighting]], values: Sequence[Wanted]
) -> list[Sighting] | None:
    """The sightings of the other values that belong to the same list as `first`."""
    group = [first]
    for sightings, value in zip(others, values, strict=True):
        previous = group[-1]
        kin = [each for each in sightings if each.spot.index is first.spot.index and each.attribute == first.attribute]
        kin = [each for each in kin if not any((each.spot, each.start) == (o.spot, o.start) for o in group)] or kin
        if not kin:
            return None
        group.append(min(kin, key=lambda each: (not is_picked(each, value), _apartness(previous, each))))
    return group


def _apartness(one: Sighting, other: Sighting) -> float:
    climb = one.spot.depth + other.spot.depth - 2 * one.spot.meets(other.spot).depth
    unlike = (one.spot.tag != other.spot.tag) + abs(one.spot.depth - other.spot.depth)
    apart = abs(other.spot.order - one.spot.order)
    return other.cost + 0.04 * climb + 0.1 * unlike + 0.15 * (other.start < one.start) + 0.1 * apart / (apart + 20)


def _splits(router: Router, group: Sequence[Sighting], context: Context) -> Iterator[Candidate]:
    """The values are one text, with a separator between them."""
    first = group[0]
    spot = reduce(Spot.meets, (each.spot for each in group))
    in_pieces = all(each.is_whole for each in group)
    if spot.size > 6000 or (first.attribute and spot is not first.spot) or (in_pieces and spot.index.source):
        return
    blocks = [_block_of(each.spot) for each in group]
    if len(set(blocks)) > 1:
        if not in_pieces and not first.attribute:  # lines, in several paragraphs
            yield from _of_set(router, blocks, Way(blocks[0], first.cost + 0.1, (), {"split": LINE_BREAK}), context)
        return
    text = as_lines(spot.attributes[first.attribute] if first.attribute else text_of(spot.node))
    tail = next(ways_to_read(replace(first, is_whole=True), router.hooks)).tail if first.attribute else ()
    cost = max(first.cost - 0.15, 0.1) + 0.08 * in_pieces
    ways = [
        Way(spot, cost + 0.02 * len(options), tail, options, options.get("after"))
        for options in separators(text, [each.form for each in group])
        if not in_pieces or options["split"] != " "
    ]
    routes = _routes(router, Way(spot, 0, start=first.start), context) if ways else ()
    best = _varied(sorted(routes, key=lambda proposal: -proposal.weight))
    for way in ways[:4]:
        for proposal in best:
            yield from _candidates(router, proposal, way, context)


def _block_of(spot: Spot) -> Spot:
    return next((above for above in spot.lineage() if above.tag in BLOCKS), spot)
