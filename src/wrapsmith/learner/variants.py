"""Variants of the best candidates, for what only the records without examples show."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from wrapsmith.learner.candidate import Candidate
from wrapsmith.learner.guards import guarded, guards
from wrapsmith.learner.hooks import Hooks
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kin import kind_of
from wrapsmith.learner.likeness import is_extra, is_struck
from wrapsmith.learner.ranking import Ranker
from wrapsmith.page.links import LAZY_SOURCE

_VARIED = 4
_CLEARLY_WRONG = -0.1
_CLEARLY_RIGHT = 0.3


def variants(ranked: Sequence[Candidate], ranker: Ranker, hooks: Hooks) -> Iterator[Candidate]:
    best = ranked[0]
    yield from _lazy_image(best, ranker)
    distinct = {tuple(each.on(c, ranker.form.many).value for c in ranker.open): each for each in reversed(ranked[:30])}
    for candidate in sorted(distinct.values(), key=lambda candidate: -candidate.score)[:_VARIED]:
        if len(candidate.locators) == 1:
            yield from _guarded(candidate, ranker, hooks)
            yield from _trimmed(candidate, ranker, hooks)
            yield from _last(candidate, ranker)
    yield from _completed(best, ranked, ranker)


def _last(candidate: Candidate, ranker: Ranker) -> Iterator[Candidate]:
    """The examples had one match, so they do not say which of several siblings is meant."""
    results = () if ranker.form.many else (candidate.on(context) for context in ranker.open)
    pairs = ((result.hits[0].spot, result.runner_up) for result in results if result.runner_up)
    has_siblings = any(first and second and first.parent is second.parent for first, second in pairs)
    if has_siblings and (locator := guarded(candidate.locator, ["last()"])):
        yield candidate.with_locators(locator, cost=0.2)


def _trimmed(candidate: Candidate, ranker: Ranker, hooks: Hooks) -> Iterator[Candidate]:
    """Leave out a child that no example has, if it is an old price, a badge, or words for screen readers."""
    locator = candidate.locator
    usual = {kind_of(inner) for target in ranker.judge(candidate).targets for inner in target.spot.subtree(30)}
    hits = (hit for context in ranker.open for hit in candidate.on(context, ranker.form.many).hits)
    extras = [
        (inner, "" if inner.parent is hit.spot else ".//")
        for hit in hits
        if hit.spot and not hit.attribute
        for inner in hit.spot.subtree(10)
        if 0 < inner.size < hit.spot.size and kind_of(inner) not in usual
        if is_extra(inner) and not (inner.parent and inner.parent is not hit.spot and is_extra(inner.parent))
    ]
    steps = dict.fromkeys(f"{depth}{hooks.step_for(inner)}" for inner, depth in extras)
    if steps and not locator.json:
        without = " | ".join(filter(None, [locator.without, *list(steps)[:3]]))
        yield candidate.with_locators(replace(locator, without=without), cost=0.02)


def _lazy_image(best: Candidate, ranker: Ranker) -> Iterator[Candidate]:
    """Further down a page, `src` is often a placeholder, and the address waits in another attribute."""
    stem, at, name = best.locator.xpath.rpartition("@")
    if not at or len(best.locators) > 1 or not (name == "src" or LAZY_SOURCE.fullmatch(name)):
        return
    images = [spot for context in ranker.contexts for spot in context.spots]
    lazy = dict.fromkeys(n for spot in images if spot.tag == "img" for n in spot.attributes if LAZY_SOURCE.fullmatch(n))
    for first in lazy if name == "src" else [name]:
        pair = [replace(best.locator, xpath=f"{stem}@{each}") for each in (first, "src")]
        if ranker.form.many:
            pair = [replace(best.locator, xpath=f"{stem}@*[name()='{first}' or (name()='src' and not(../@{first}))]")]
        variant = best.with_locators(*pair, cost=-0.02)
        many = ranker.form.many
        if any(variant.on(context, many).value != best.on(context, many).value for context in ranker.contexts):
            yield variant


def _guarded(candidate: Candidate, ranker: Ranker, hooks: Hooks) -> Iterator[Candidate]:
    """Drop the hits that are clearly of another kind, such as a crossed-out price."""
    judge, many = ranker.judge(candidate), ranker.form.many
    good, bad = [target.spot for target in judge.targets], list[Spot]()
    for context in ranker.open:
        for hit in candidate.on(context, many).hits:
            gain = judge.gain_of(hit, context) - 0.7 * ranker.is_taken(hit, context)
            if hit.spot and hit.spot not in good[: len(judge.targets)]:
                is_crossed_out = _is_struck(hit.spot) and not any(map(_is_struck, good[:2]))
                (bad if gain < _CLEARLY_WRONG or is_crossed_out else good).append(hit.spot)
    if good and bad and (locator := guarded(candidate.locator, guards(good, bad, hooks))):
        yield candidate.with_locators(locator, cost=0.15)


def _is_struck(spot: Spot) -> bool:
    return any(map(is_struck, islice(spot.lineage(), 4)))


def _completed(best: Candidate, ranked: Sequence[Candidate], ranker: Ranker) -> Iterator[Candidate]:
    """Where the best gives nothing and another gives what is clearly a value, try that one second."""
    many = ranker.form.many
    empty = [context for context in ranker.open if best.on(context, many).value is None]
    for other in ranked[1:40] if empty else ():
        gains = [ranker.judge(other).gain(result, c) for c in empty if (result := other.on(c, many)).value is not None]
        if gains and min(gains) > _CLEARLY_RIGHT and len(other.locators) == 1 and other.cost < best.cost + 0.2:
            yield best.with_locators(*best.locators, other.locator, cost=0.15)
            return
