"""Predicates that keep the elements that are wanted, and drop others that a route also selects."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wrapsmith.learner.hooks import Hooks, bare
from wrapsmith.learner.index import Spot
from wrapsmith.learner.labels import is_label_like, text_tests
from wrapsmith.page.dom import compiled
from wrapsmith.wrapper.model import Locator
from wrapsmith.xpath.steps import Route, Step, is_plain_name, literal
from wrapsmith.xpath.syntax import parse_route

_MOST_GUARDS = 3
_TRIED_ON = 150


def guards(
    good: Sequence[Spot],
    bad: Sequence[Spot],
    hooks: Hooks,
    *,
    places: Sequence[Spot] = (),
    by_text: Sequence[Spot] = (),
) -> list[str]:
    """A few predicates that hold for all of `good` and between them fail for as much of `bad` as they can.

    `places` hold taught values. What they are in is likelier to be in every record than anything else is.
    `by_text` are those of `bad` that may be told by their words.
    """
    good = good[:: len(good) // _TRIED_ON + 1]
    remaining = set(bad[:_TRIED_ON])
    drops = {}
    for predicate in dict.fromkeys(
        [*_predicates(good, bad, hooks, places), *(_by_text(good, by_text[:8], hooks) if by_text else ())]
    ):
        holds = compiled(f"self::*[{predicate}]")
        if (dropped := {spot for spot in remaining if not holds(spot.node)}) and all(holds(s.node) for s in good):
            drops[predicate] = dropped
    chosen: list[str] = []
    while len(chosen) < _MOST_GUARDS and any(dropped & remaining for dropped in drops.values()):
        chosen.append(max(drops, key=lambda predicate: len(drops[predicate] & remaining)))
        remaining -= drops[chosen[-1]]
    return chosen


def guarded(locator: Locator, predicates: Sequence[str]) -> Locator | None:
    """`locator` with `predicates` on its last step that selects elements."""
    key = "json" if locator.json else "xpath"
    route = parse_route(getattr(locator, key))
    if not route or not predicates:
        return None
    steps = list(route.steps)
    last = len(steps) - (bool(steps) and (steps[-1].axis == "attribute" or steps[-1].test == "text()"))
    if last == 0:
        steps.insert(0, Step("*", tuple(predicates), "self"))
    elif steps[last - 1].test == "node()":
        return None
    else:
        steps[last - 1] = steps[last - 1].where(*predicates)
    return replace(locator, **{key: str(Route(tuple(steps), route.absolute))})


def _predicates(good: Sequence[Spot], bad: Sequence[Spot], hooks: Hooks, places: Sequence[Spot]) -> Iterator[str]:
    """The likeliest to hold on other pages come first."""
    one, others = good[0], bad[:3] + bad[3:][-2:]  # type: ignore[operator]

    def tests(spot: Spot) -> list[str]:
        return [str(hook.step.predicates[-1]) for hook in hooks.of(spot, repeated=True) if hook.weight >= 0.4]

    def inside(spot: Spot) -> Iterator[str]:
        yield from (str(bare(child)) for child in spot.children[:10])
        for inner in spot.subtree(40):
            yield from (f".//{hook.step}" for hook in hooks.of(inner, repeated=True)[:1])
            yield f".//{bare(inner)}"

    def above(spot: Spot, other: Spot) -> Iterator[str]:
        for each in list(spot.lineage())[1:7]:
            if not each.holds(other) and each.parent:
                steps = [hook.step for hook in hooks.of(each, repeated=True)[:2]] + [bare(each)] * (each.tag != "div")
                yield from (str(step.along("ancestor")) for step in steps)

    yield from tests(one)
    yield from (f"not({test})" for other in others for test in tests(other))
    yield from (f"not({test})" for other in others for test in above(other, one) if _is_set_apart(test))
    yield from (str(bare(child).where(child.position)) for child in one.children[1:2])
    holders = [each for place in places if one.holds(place) for each in reversed(place.path_from(one))]
    named = (hook for each in holders for hook in hooks.of(each, repeated=True)[:1])
    yield from (f".//{hook.step}" for hook in named if hook.evidence != "link")  # other pages link elsewhere
    yield from (f".//{bare(each)}" for each in holders)
    yield from (
        f"not({bare(c)}[1][normalize-space() = normalize-space(..)])" for other in others for c in other.children[:1]
    )
    yield from (
        f"not({bare(child)}[@colspan])"
        for other in others
        for child in other.children[:3]
        if "colspan" in child.attributes
    )
    yield from inside(one)
    yield from (f"not({test})" for other in others for test in inside(other))
    yield from (f"not({test})" for other in others for test in above(other, one))
    yield from above(one, others[0])
    yield from (
        str(bare(one).along(axis)) for axis in ("following-sibling", "preceding-sibling") if len(one.namesakes) < 9
    )
    yield from (f"@{name}" for name in one.attributes if is_plain_name(name))
    yield from (f"not(@{name})" for other in others for name in other.attributes if is_plain_name(name))
    yield from (str(bare(child).where(child.position)) for child in one.children[2:30])
    yield from (f"not({bare(c).where(c.position)})" for other in others for c in other.children[1:30])


def _is_set_apart(test: str) -> bool:
    return re.fullmatch(r"ancestor::(?:del|s|strike|thead|tfoot)", test) is not None


def _by_text(good: Sequence[Spot], bad: Sequence[Spot], hooks: Hooks) -> Iterator[str]:
    texts = list(dict.fromkeys(" ".join(spot.node.text.split()) for spot in good))
    if len(texts) > 1:  # what different values share is not the value
        for word in re.findall(r"[^\W\d_]{2,}|[^\w\s.,]", texts[0])[:12]:
            yield f"contains(., {literal(word.removesuffix('s') if len(word) > 3 else word)})"
    yield "translate(., '0123456789', '') != ."
    yield "translate(., '0123456789', '') = ."
    for spot in bad:
        for segment in spot.index.segments_in(spot.start, spot.end)[:2]:
            if is_label_like(segment) and not hooks.is_taught(segment.raw, ""):
                yield f"not(.//text()[{text_tests(segment.raw)[0]}])"
