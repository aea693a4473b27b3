"""Learn which elements are the records, given the anchors of a few."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import Any

from wrapsmith.learner.anchors import Anchoring
from wrapsmith.learner.belonging import BLANK, Belonging, Reader
from wrapsmith.learner.candidate import Candidate, candidates_from
from wrapsmith.learner.choice import Choice, by_method
from wrapsmith.learner.context import Context
from wrapsmith.learner.guards import guarded, guards
from wrapsmith.learner.hooks import bare
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kin import look_alike
from wrapsmith.learner.kit import Kit, varied
from wrapsmith.learner.labels import Labels
from wrapsmith.learner.routes import Proposal, Router
from wrapsmith.learner.sets import set_routes
from wrapsmith.page import Element
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import locate, records
from wrapsmith.xpath.steps import ANYWHERE, Route

_PRIOR = 0.4
_GUARDED = 4


class RecordLearner:
    def __init__(self, kit: Kit, anchoring: Anchoring, parents: Sequence[Context], name: str) -> None:
        self.kit, self.anchoring = kit, anchoring
        self._belonging = Belonging(anchoring, kit.not_records)
        self.examples = self._belonging.examples
        self.known: dict[Context, list[Spot]] = {}
        for record, anchor in anchoring.anchors:
            self.known.setdefault(record.parent, []).append(anchor)
        self.parents, self.tried = parents, varied(parents)
        self.router = Router(kit.hooks, Labels(self.tried, kit.taught), name)
        record, anchor = anchoring.anchors[0]
        self._places = [spot for spot, _ in record.places(anchor)]
        self._members: dict[tuple[Candidate, Context], tuple[Spot, ...]] = {}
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

    def rank(self, reader: Reader | None = None) -> Choice | None:
        self.gains = {}
        self._score(self.pool, reader)
        narrowed = self._fitting(self._narrow()) if self.kit.method == "robust" else []
        self._score(narrowed, reader)
        allowed = [candidate for candidate in (*self.pool, *narrowed) if not self._takes_rejected(candidate)]
        return Choice(sorted(allowed, key=lambda candidate: -candidate.score), self.tried) if allowed else None

    def is_blank(self, spot: Spot) -> bool:
        return self.gains[spot] == BLANK

    def _propose(self) -> Iterable[Candidate]:
        span: dict[str, Any] = {"span": "siblings"} if self.anchoring.is_spread else {}
        for parent, known in list(self.known.items())[:2]:
            for proposal in [*set_routes(self.router, known, parent), *self._by_content(known[0], parent)]:
                yield from candidates_from(proposal, known[0], parent, self.kit.hooks, **span)
            yield from self._of_two_kinds(known, parent)

    def _of_two_kinds(self, known: Sequence[Spot], parent: Context) -> Iterable[Candidate]:
        """A union, for a featured record or an opening post that is built unlike the rest."""
        others = [spot for spot in known if not look_alike(spot, known[0]) and spot.parent is not known[0].parent]
        if not others or self.anchoring.is_spread or known[0].index is not parent.index:
            return
        kinds = [[spot for spot in known if spot not in others], others]
        routes = [sorted(set_routes(self.router, kind, parent), key=lambda each: -each.weight) for kind in kinds]
        for one, other in product(routes[0][:3], routes[1][:12]):
            locator = Locator(xpath=f"{one.route} | {other.route}")
            yield Candidate((locator,), other.evidence, 0.4 * (one.weight + other.weight) - 0.1)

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
            yield Proposal(start.then(bare(model).where(str(route))), "content", 0.5 * weight)
        if plain:
            yield Proposal(start.then(bare(model).where(*dict.fromkeys(map(str, plain)))), "structure", 0.3)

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
        members = (spot for parent in self.tried for spot in self.members(candidate, parent))
        return bool(self.kit.not_records) and any(map(self._belonging.is_rejected, members))

    def _score(self, candidates: Sequence[Candidate], reader: Reader | None) -> None:
        totals: dict[tuple[Spot, ...], float] = {}
        for candidate in candidates:
            candidate.score = _PRIOR * (candidate.weight - 0.15 * candidate.is_loose)
            for parent in self.tried:
                members = self.members(candidate, parent)
                if members not in totals:
                    self.gains |= {
                        spot: self._belonging.gain(spot, reader) for spot in members if spot not in self.gains
                    }
                    totals[members] = sum(self.gains[spot] for spot in members) - self._nested(members)
                candidate.score += totals[members]

    def _narrow(self) -> Iterable[Candidate]:
        """The candidates that miss the fewest records, with predicates that drop what else they select."""

        def members(candidate: Candidate) -> list[Spot]:
            return [spot for parent in self.tried for spot in self.members(candidate, parent)]

        by_members: dict[tuple[Spot, ...], list[Candidate]] = {}
        for candidate in sorted(self.pool, key=lambda candidate: -candidate.score):
            by_members.setdefault(tuple(members(candidate)), []).append(candidate)
        ranked = sorted(by_members, key=lambda spots: -sum(max(self.gains[s], 0.1 * self.gains[s]) for s in spots))
        for spots in ranked[:_GUARDED]:
            good = [*self.examples, *(spot for spot in spots if self.gains[spot] > 0.03)]
            bad = [spot for spot in spots if self.gains[spot] < 0]
            options = (
                [guards(good, bad, self.kit.hooks, places=self._places, by_text=self._constant(bad))] if bad else []
            )
            for candidate in by_members[spots][:12] if bad else ():
                for cost, predicates in zip((0.06, 0.2), (*options, self._by_position(candidate)), strict=True):
                    if locator := guarded(candidate.locator, predicates):
                        yield candidate.with_locators(locator, cost=cost)

    def _constant(self, bad: Sequence[Spot]) -> list[Spot]:
        """Those that may be ruled out by their words, which will be the same on other pages. A record's would not."""
        counts = Counter(spot.text for spot in bad)
        judge = self._belonging
        return [
            s for s in bad if counts[s.text] > 1 or judge.is_known_stranger(s) or judge.is_furniture(s) or s.tag == "th"
        ]

    def _by_position(self, candidate: Candidate) -> list[str]:
        """Skip as many at the start and at the end as are not records."""
        parent, known = next(iter(self.known.items()))
        flags = [self.gains[s] < 0 for s in self.members(candidate, parent) if s.parent is known[0].parent]
        if 2 * sum(flags) > len(flags) or False not in flags:
            return []
        leading, trailing = flags.index(False), flags[::-1].index(False)
        if sum(flags) > leading + trailing:  # more are scattered among the records, so the counts are chance
            return []
        return [f"position() > {leading}"] * bool(leading) + [f"position() <= last() - {trailing}"] * bool(trailing)

    def _nested(self, members: Sequence[Spot]) -> float:
        """A record inside another is rare, unless it is a reply and built just like it."""
        inner = (other for one, other in pairwise(members) if one.holds(other))
        return sum(0.3 if self._belonging.look(spot) > 0.85 else 1.0 for spot in inner)
