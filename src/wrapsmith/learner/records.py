"""Learn which elements are the records, given the anchors of a few."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from wrapsmith.learner.anchors import Anchoring, build_of, parts_of
from wrapsmith.learner.candidate import Candidate, candidates_from
from wrapsmith.learner.choice import Choice, by_method
from wrapsmith.learner.context import Context
from wrapsmith.learner.extent import Extent
from wrapsmith.learner.guards import guarded, guards
from wrapsmith.learner.hooks import bare, marks
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kit import Kit, varied
from wrapsmith.learner.labels import Labels
from wrapsmith.learner.likeness import overlap
from wrapsmith.learner.names import is_aside, words
from wrapsmith.learner.routes import Proposal, Router
from wrapsmith.learner.sets import set_routes
from wrapsmith.learner.sightings import is_hidden
from wrapsmith.page import Element
from wrapsmith.wrapper.reading import locate, records
from wrapsmith.xpath.steps import ANYWHERE, Route

Completeness = Callable[[Spot, Context], float | None]
"""The share of the examples' fields that an element would have as a record. `None` if it would have no value at all."""

_PRIOR = 0.4
_GUARDED = 4
_BLANK = -0.03  # an element with no value is dropped when extracting, so it costs next to nothing
_HEADER_WORDS = frozenset({"header", "head", "heading", "footer", "total", "pager", "pagination", "template"})


class RecordLearner:
    def __init__(self, kit: Kit, anchoring: Anchoring, parents: Sequence[Context], name: str) -> None:
        self.kit, self.anchoring = kit, anchoring
        self.examples = {anchor: record.example for record, anchor in anchoring.anchors}
        self.known: dict[Context, list[Spot]] = {}
        for record, anchor in anchoring.anchors:
            self.known.setdefault(record.parent, []).append(anchor)
        self.parents, self.tried = parents, varied(parents)
        self.router = Router(kit.hooks, Labels(self.tried, kit.taught), name)
        models = list(self.examples)[:6]
        self._builds = [build_of(model) for model in models]
        self._core = frozenset.intersection(*self._builds)
        self._marks = frozenset.intersection(*map(marks, models))
        self._parts = parts_of(anchoring)
        self._other_builds: dict[str, set[frozenset[object]]] = {}
        for part in self._parts:
            self._other_builds.setdefault(part.tag, set()).add(build_of(part))
        record, anchor = anchoring.anchors[0]
        self._places = [spot for spot, _ in record.places(anchor)]
        self._extent = Extent(list(self.examples))
        self._members: dict[tuple[Candidate, Context], tuple[Spot, ...]] = {}
        self._looks: dict[Spot, float] = {}
        self.gains: dict[Spot, float] = {}
        self.pool = by_method(self._fitting(self._propose()), kit.method)

    def members(self, candidate: Candidate, parent: Context) -> tuple[Spot, ...]:
        if (candidate, parent) not in self._members:
            found = next((items for locator in candidate.locators if (items := locate(locator, parent.scope))), [])
            spots = (parent.index.find(item) for item in found if isinstance(item, Element))
            self._members[candidate, parent] = tuple(spot for spot in spots if spot)
        return self._members[candidate, parent]

    def contexts(self, candidate: Candidate) -> list[Context]:
        """The records that `candidate` finds, in every parent."""
        contexts = []
        for parent in self.parents:
            scopes = next((found for locator in candidate.locators if (found := records(locator, parent.scope))), [])
            contexts += parent.records(scopes, self.examples)
        return contexts

    def rank(self, completeness: Completeness | None = None) -> Choice | None:
        self.gains = {}
        self._score(self.pool, completeness)
        narrowed = self._fitting(self._narrow()) if self.kit.method == "robust" else []
        self._score(narrowed, completeness)
        allowed = [candidate for candidate in (*self.pool, *narrowed) if not self._takes_rejected(candidate)]
        return Choice(sorted(allowed, key=lambda candidate: -candidate.score), self.tried) if allowed else None

    def is_blank(self, spot: Spot) -> bool:
        return self.gains[spot] == _BLANK

    def _propose(self) -> Iterable[Candidate]:
        span: dict[str, Any] = {"span": "siblings"} if self.anchoring.is_spread else {}
        for parent, known in list(self.known.items())[:2]:
            for proposal in [*set_routes(self.router, known, parent), *self._by_content(known[0], parent)]:
                yield from candidates_from(proposal, known[0], parent, self.kit.hooks, **span)

    def _by_content(self, model: Spot, parent: Context) -> Iterable[Proposal]:
        """The elements that hold what a record holds, wherever they are."""
        if model.index is not parent.index or not parent.anchor.holds(model):
            return
        named = [(hook, inner) for inner in model.subtree(30) for hook in self.kit.hooks.of(inner, repeated=True)[:1]]
        inside = [(Route((*map(bare, s.path_from(model)[:-1]), h.step)), h.weight) for h, s in named if h.weight > 0.7][
            :2
        ]
        plain = [Route(tuple(map(bare, s.path_from(model)))) for s in model.subtree(30) if s.size and not s.children][
            :2
        ]
        start = Route((ANYWHERE,), parent.is_page)
        for route, weight in inside:
            yield Proposal(start.then(bare(model).where(str(route))), "content", 0.7 * weight)
        if plain:
            yield Proposal(start.then(bare(model).where(*dict.fromkeys(map(str, plain)))), "structure", 0.4)

    def _fitting(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        distinct: dict[object, Candidate] = {}
        for candidate in sorted(candidates, key=lambda candidate: candidate.weight):
            other = distinct.get(candidate.locators)
            candidate.method = candidate.method if candidate.method == "align" or not other else other.method
            distinct[candidate.locators] = candidate
        return [
            candidate
            for candidate in reversed(distinct.values())
            if all(set(self.members(candidate, parent)).issuperset(known) for parent, known in self.known.items())
        ]

    def _takes_rejected(self, candidate: Candidate) -> bool:
        rejected = self.kit.not_records
        return (
            any(self._is_rejected(spot) for p in self.tried for spot in self.members(candidate, p))
            if rejected
            else False
        )

    def _is_rejected(self, spot: Spot) -> bool:
        return spot not in self.examples and any(spot.holds(no) for no in self.kit.not_records)

    def _score(self, candidates: Sequence[Candidate], completeness: Completeness | None) -> None:
        totals: dict[tuple[Spot, ...], float] = {}
        for candidate in candidates:
            candidate.score = _PRIOR * (candidate.weight - 0.15 * candidate.is_loose)
            for parent in self.tried:
                members = self.members(candidate, parent)
                if members not in totals:
                    totals[members] = sum(self._gain(spot, parent, completeness) for spot in members) - self._nested(
                        members
                    )
                candidate.score += totals[members]

    def _gain(self, spot: Spot, parent: Context, completeness: Completeness | None) -> float:
        if spot not in self.gains:
            look = self._look(spot)
            has = look if completeness is None or look < 0.15 else completeness(spot, parent)
            gain = _BLANK if has is None else 0.62 * has + 0.38 * look - 0.48 - self._apartness(spot, parent, look, has)
            self.gains[spot] = (
                0.5 if spot in self.examples else -1 if spot in self._parts or self._is_rejected(spot) else gain
            )
        return self.gains[spot]

    def _look(self, spot: Spot) -> float:
        """How much `spot` is built like the examples."""
        if spot not in self._looks:
            build = build_of(spot)
            core = len(build & self._core) / len(self._core) if self._core else 1.0
            named = len(marks(spot) & self._marks) / len(self._marks) if self._marks else 1 - 0.3 * bool(marks(spot))
            whole = max(overlap(build, known) for known in self._builds)
            look = 0.5 * core + 0.25 * whole + 0.25 * named
            is_other = any(overlap(build, other) > whole + 0.1 for other in self._other_builds.get(spot.tag, ()))
            self._looks[spot] = 0.14 * look if is_other else look
        return self._looks[spot]

    def _apartness(self, spot: Spot, parent: Context, look: float, has: float) -> float:
        cost = self._extent.distance(spot)
        strange = " ".join(marks(spot) - frozenset.union(*map(marks, list(self.examples)[:6])))
        if is_aside(strange) or not _HEADER_WORDS.isdisjoint(words(strange)):
            cost += 0.55
        if is_hidden(spot) and not any(map(is_hidden, list(self.examples)[:6])):
            cost += 0.3
        known = self.known.get(parent)
        if known and spot.index is known[0].index and spot.order < min(each.order for each in known[:6]):
            # People give the first records, so what comes before them and differs is a header or a feature.
            cost += 0.6 if look < 0.85 or has < 1 or strange else 0.3 if spot.parent is not known[0].parent else 0.1
        return cost

    def _narrow(self) -> Iterable[Candidate]:
        """The candidates that miss the fewest records, with predicates that drop what else they select."""

        def members(candidate: Candidate) -> list[Spot]:
            return [spot for parent in self.tried for spot in self.members(candidate, parent)]

        by_members: dict[tuple[Spot, ...], list[Candidate]] = {}
        for candidate in sorted(self.pool, key=lambda candidate: -candidate.score):
            by_members.setdefault(tuple(members(candidate)), []).append(candidate)
        ranked = sorted(by_members, key=lambda spots: -sum(max(self.gains[s], 0.1 * self.gains[s]) for s in spots))
        for spots in ranked[:_GUARDED]:
            good = [*self.examples, *(spot for spot in spots if self.gains[spot] > 0.1)]
            bad = [spot for spot in spots if self.gains[spot] < 0]
            options = [guards(good, bad, self.kit.hooks, places=self._places)] if bad else []
            for candidate in by_members[spots][:12] if bad else ():
                for cost, predicates in zip((0.06, 0.2), (*options, self._by_position(candidate)), strict=True):
                    if locator := guarded(candidate.locator, predicates):
                        yield candidate.with_locators(locator, cost=cost)

    def _by_position(self, candidate: Candidate) -> list[str]:
        """Skip as many at the start and at the end as are not records."""
        parent, known = next(iter(self.known.items()))
        flags = [self.gains[s] < 0 for s in self.members(candidate, parent) if s.parent is known[0].parent]
        leading, trailing = flags.index(False), flags[::-1].index(False)
        return [f"position() > {leading}"] * bool(leading) + [f"position() <= last() - {trailing}"] * bool(trailing)

    def _nested(self, members: Sequence[Spot]) -> float:
        """A record inside another is rare, unless it is a reply and built just like it."""
        inner = (other for one, other in pairwise(members) if one.holds(other))
        return sum(0.3 if self._look(spot) > 0.85 else 1.0 for spot in inner)
