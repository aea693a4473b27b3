"""Propose routes to a set of elements, of which some are known: a list's records, or a field's several values."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from wrapsmith.learner.context import Context
from wrapsmith.learner.hooks import HEADINGS, bare, counted
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kit import COSTS
from wrapsmith.learner.labels import Label, label_steps
from wrapsmith.learner.routes import Proposal, Router, full_path
from wrapsmith.values.text import collapse
from wrapsmith.wrapper.ballots import POSITIONAL
from wrapsmith.xpath.merge import CannotMerge, merge_routes
from wrapsmith.xpath.steps import ANYWHERE, Route, Step, literal

_CLIMB = 4
_FURTHER_NAMED = 2
_HEADS = 5


def set_routes(router: Router, known: Sequence[Spot], context: Context) -> Iterator[Proposal]:
    first = known[0]
    if first.index is not context.index:
        context = Context(context.scope, first.index.root, {})
    common = reduce(Spot.meets, known)
    if common in known and common.parent and common is not context.anchor:
        common = common.parent
    for hook in router.hooks.of(first, router.field, repeated=True)[:4]:
        for origin, top in router.origins(first, context):
            if top is context.anchor:
                yield origin.then(Proposal(Route((ANYWHERE, hook.step)), hook.evidence, hook.weight))
                if hook.looser:
                    yield origin.then(
                        Proposal(Route((ANYWHERE, hook.looser)), hook.evidence, hook.weight - 0.1, is_loose=True)
                    )
    for distance, region in enumerate(_regions(router, common, context)):
        tails = list(_tails(router, known, region, common))
        for head in _heads(router, region, context, _HEADS + 3 * (distance < 2)):
            for tail in tails:
                yield _joined(head, tail, 0.015 * distance)
    yield from _in_run(router, known, context)
    yield from _under_label(router, known, context)
    if context.anchor.holds(common):
        yield _merged_paths(known, context)


def _regions(router: Router, common: Spot, context: Context) -> Iterator[Spot]:
    """The examples' container, and those above it, since the examples may all be in one row of a grid."""
    named = 0
    for distance, region in enumerate(common.lineage()):
        if not context.holds(region) and (distance > 1 or region.holds(context.anchor)):
            return
        is_named = any(hook.weight > 0.6 for hook in router.hooks.of(region))
        if distance < _CLIMB or region is context.anchor or (is_named and named < _FURTHER_NAMED):
            named += distance >= _CLIMB
            yield region


def _heads(router: Router, region: Spot, context: Context, most: int) -> list[Proposal]:
    """The best routes to `region`, of as many kinds as there are."""
    if region is context.anchor:
        return [Proposal(Route(absolute=region.parent is None), "", 0.75 if region.parent else 0.3)]
    ranked = sorted(
        [*router.routes(region, context), *_by_own_heading(router, region, context)],
        key=lambda proposal: -proposal.weight,
    )
    ranked = list({proposal.route: proposal for proposal in reversed(ranked)}.values())
    ranked.sort(key=lambda proposal: -proposal.weight)
    firsts = {proposal.evidence: proposal for proposal in reversed(ranked)}
    best = [*sorted(firsts.values(), key=lambda proposal: -proposal.weight)[: most - 2], *ranked]
    chosen = list({id(proposal): proposal for proposal in best}.values())[:most]
    return chosen + [each for evidence, each in firsts.items() if evidence == POSITIONAL]


def _by_own_heading(router: Router, region: Spot, context: Context) -> Iterator[Proposal]:
    for heading in (child for child in region.children[:1] if child.tag in HEADINGS and not child.namesakes[1:]):
        for segment in region.index.segments_in(heading.start, heading.end)[: context.holds(region)]:
            weight = 0.85 * router.labels.strength(segment, router.field)
            for step in label_steps(Label(segment, weight), heading)[:1] if weight else ():
                route = Route((ANYWHERE, bare(region).where(str(step))), context.is_page)
                yield Proposal(route, "label", weight, label=collapse(segment.raw))


def _tails(router: Router, known: Sequence[Spot], region: Spot, common: Spot) -> Iterator[Proposal]:
    """Routes from `region` down to all that is like `known`."""
    first = known[0]
    chain = first.path_from(region)
    if not chain:
        yield Proposal(Route(), "", 1)
        return
    hooks = router.hooks.of(first, router.field, repeated=True)[:3]
    plain = tuple(map(bare, chain))
    length = 0.015 * len(chain)
    if len(chain) <= 8:
        yield Proposal(Route(plain), "", 0.93 - length)
        for hook in hooks:
            yield Proposal(Route((*plain[:-1], hook.step)), hook.evidence, 0.87 + 0.15 * hook.weight - length)
        named = [next((h.step for h in router.hooks.of(s, repeated=True) if h.weight > 0.6), bare(s)) for s in chain]
        yield Proposal(Route(tuple(named)), "", 0.92 - 2 * length)
        yield Proposal(Route((plain[0], *map(counted, chain[1:]))), "", 0.85 - length)
        with suppress(CannotMerge):
            below = merge_routes([Route(tuple(map(counted, spot.path_from(common)))) for spot in known[:8]], COSTS)
            yield Proposal(Route((*map(bare, common.path_from(region)), *below.steps)), "", 0.88 - length)
    yield Proposal(
        Route((ANYWHERE, plain[-1])),
        "",
        0.93 if first.tag in ("li", "a", "img") and len(chain) > 1 else 0.6 if first.tag in ("div", "span") else 0.85,
    )
    for hook in hooks[:2]:
        yield Proposal(Route((ANYWHERE, hook.step)), hook.evidence, 0.82 + 0.15 * hook.weight)
    if len(chain) > 2:
        yield Proposal(Route((ANYWHERE, *plain[-2:])), "", 0.87)


def _joined(head: Proposal, tail: Proposal, cost: float) -> Proposal:
    evidence = head.evidence if head.evidence in ("label", "id") else tail.evidence or head.evidence or "tag"
    route = head.route.then(*tail.route.steps)
    return replace(head, route=route, evidence=evidence, weight=head.weight * tail.weight - cost, method="")


def _in_run(router: Router, known: Sequence[Spot], context: Context) -> Iterator[Proposal]:
    """The elements are siblings of the record's anchor, or lie in them."""
    top = next((spot for spot in context.run if spot.holds(known[0])), None)
    if top is not None:
        heads = [(hook.step, hook.evidence, hook.weight) for hook in router.hooks.of(top, repeated=True)[:2]]
        for step, evidence, weight in [*heads, (bare(top), "tag", 0.7)]:
            for tail in _tails(router, known[:1], top, top):
                yield _joined(Proposal(Route((step.along("following-sibling"),)), evidence, weight), tail, 0)


def _under_label(router: Router, known: Sequence[Spot], context: Context) -> Iterator[Proposal]:
    """The elements follow a label as its siblings, up to the next label."""
    first = known[0]
    for label in router.labels.near(first, first.start, first.end, context, router.field):
        common = label.segment.spot.meets(first)
        if label.follows or common is first or not context.anchor.holds(common):
            continue
        theirs = first.path_from(common)[0]
        if label.segment.spot is common:
            tests = [Step("text()", ("contains(., ':')", 1, f"contains(., {literal(label.text)})"))]
        else:
            ours = label.segment.spot.path_from(common)[0]
            tests = [bare(ours).where(1, *step.predicates[-1:]) for step in label_steps(label, ours)]
        for number, test in enumerate(tests):
            step = bare(theirs).where(str(test.along("preceding-sibling")))
            route = Route((ANYWHERE, step), context.anchor.parent is None)
            head = Proposal(route, label.evidence, label.weight - 0.05 * number, label=label.text, is_loose=number > 0)
            for tail in _tails(router, known[:1], theirs, theirs):
                yield _joined(head, tail, 0.02)


def _merged_paths(known: Sequence[Spot], context: Context) -> Proposal:
    """The first paper's method. One example alone shows no variation, so its last position is dropped."""
    merged = merge_routes([full_path(spot, context.anchor) for spot in known[:8]], COSTS)
    if len(set(known)) == 1 and merged.steps:
        merged = Route((*merged.steps[:-1], bare(known[0])))
    return Proposal(Route(merged.steps, context.anchor.parent is None), POSITIONAL, 0.28, method="align")
