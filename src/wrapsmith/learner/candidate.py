"""A rule that might be the right one, and what it gives on each record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from wrapsmith.learner.context import Context
from wrapsmith.learner.hooks import Hooks, attribute_step, bare
from wrapsmith.learner.index import Spot
from wrapsmith.learner.routes import Proposal
from wrapsmith.page import Item
from wrapsmith.page.dom import attribute_name, owner
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import Value, locate, texts_of
from wrapsmith.xpath.steps import ANYWHERE, Route, Step, literal


@dataclass(frozen=True, slots=True)
class Hit:
    spot: Spot | None
    text: str
    attribute: str | None = None


@dataclass(frozen=True, slots=True)
class Result:
    value: Value = None
    hits: tuple[Hit, ...] = ()
    runner_up: Spot | None = None
    """For one value, the next match after the one that was taken."""


@dataclass(eq=False)
class Candidate:
    locators: tuple[Locator, ...]
    evidence: str
    weight: float
    label: str | None = None
    is_loose: bool = False
    method: str = ""
    """The paper's method that would have proposed it, if any."""
    cost: float = 0.0
    """How far-fetched its place and its way of reading are."""
    score: float = 0.0
    results: dict[Context, Result] = field(default_factory=dict)

    @property
    def locator(self) -> Locator:
        return self.locators[0]

    def on(self, context: Context, many: bool = False) -> Result:
        if context not in self.results:
            tried = (_run(locator, context, many) for locator in self.locators)
            self.results[context] = next((result for result in tried if result.value is not None), Result())
        return self.results[context]

    def with_locators(self, *locators: Locator, cost: float = 0.0) -> "Candidate":
        return Candidate(locators, self.evidence, self.weight - cost, self.label, self.is_loose, self.method, self.cost)


def _run(locator: Locator, context: Context, many: bool) -> Result:
    items = locate(locator, context.scope)
    if not items:
        return Result()
    if many or locator.join:
        hits = _hits(items, locator, context)
        texts = tuple(hit.text for hit in hits)
        return Result((texts if many else " ".join(texts)) or None, hits)
    found = list(islice(texts_of(items if locator.cuts else items[:1], locator, context.scope), 2))
    if not found:
        return Result()
    following = [item for item, _ in found[1:]] if locator.cuts else items[1:2]
    runner_up = context.index.find(owner(following[0])) if following else None
    return Result(found[0][1], (_hit(*found[0], context),), runner_up)


def _hits(items: Sequence[Item], locator: Locator, context: Context) -> tuple[Hit, ...]:
    """Many candidates select the same elements, so each element is read once."""
    reading = (locator.without, locator.after, locator.before, locator.shape, locator.occurrence, locator.split)

    def read(item: Item) -> list[Hit]:
        return [_hit(*found, context) for found in texts_of([item], locator, context.scope)]

    once = context.scope.visit.once
    return tuple(
        hit for item in items for hit in (read(item) if isinstance(item, str) else once((item, reading), read, item))
    )


def _hit(item: Item, text: str, context: Context) -> Hit:
    return Hit(context.index.find(owner(item)), text, attribute_name(item))


def candidates_from(
    proposal: Proposal, spot: Spot, context: Context, hooks: Hooks, cost: float = 0.0, **options: Any
) -> Iterator[Candidate]:
    """`proposal` leads to `spot`, from the record or from the root of the JSON that `spot` is in."""
    keys, weight, route = {**proposal.options, **options}, proposal.weight - cost, str(proposal.route)
    if spot.index is context.index:
        method = proposal.method or ("anchored" if proposal.evidence == "label" else "")
        yield Candidate(
            (Locator(xpath=route, **keys),), proposal.evidence, weight, proposal.label, proposal.is_loose, method, cost
        )
        return
    locator = Locator(xpath=str(_to_json(spot, context, hooks)), json=route, **keys)
    counts = 0.15 * proposal.evidence.startswith("position")
    yield Candidate((locator,), "json", weight - counts, None, proposal.is_loose, proposal.method, cost)


def _to_json(spot: Spot, context: Context, hooks: Hooks) -> Route:
    source = spot.index.source
    assert source is not None
    step = bare(source.holder)
    if source.attribute:
        inside = () if source.holder is context.anchor else (ANYWHERE, step)
        return Route((*inside, attribute_step(source.attribute)), context.is_page)
    kind = source.holder.attributes.get("type", "")
    named = next((hook.step for hook in hooks.of(source.holder) if hook.evidence == "id"), None)
    if "ld+json" in kind or ("json" in kind and not named):
        named = step.where(f"@type={literal(kind)}")
    key = next((above.tag for above in spot.lineage() if above.tag not in ("item", "json", "")), "")
    return Route((ANYWHERE, named or Step("script", (f"contains(., {literal(f'{key}' + chr(34))})",))), context.is_page)
