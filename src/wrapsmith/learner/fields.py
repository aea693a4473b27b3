"""Learn one field: keep the candidates that fit its examples, and rank them on the records that have none."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from wrapsmith.learner import proposing
from wrapsmith.learner.candidate import Candidate, Result
from wrapsmith.learner.choice import Choice, NoRule, by_method
from wrapsmith.learner.context import Context
from wrapsmith.learner.diagnosis import contradiction
from wrapsmith.learner.examples import Form, values_of
from wrapsmith.learner.fallbacks import fallbacks
from wrapsmith.learner.guards import guarded, guards
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kin import has_its_own
from wrapsmith.learner.kit import Kit, varied
from wrapsmith.learner.labels import Labels
from wrapsmith.learner.ranking import Ranker
from wrapsmith.learner.routes import Router
from wrapsmith.learner.sightings import sight
from wrapsmith.learner.variants import variants
from wrapsmith.wrapper.ballots import POSITIONAL

_PROPOSED_FROM = 2
_MOST_PROPOSED_FROM = 8
_MOST_ALTERNATIVES = 5
_RANKED = 110
_SOUND = 0.45


class FieldLearner:
    def __init__(self, kit: Kit, labels: Labels, form: Form, contexts: Sequence[Context]) -> None:
        self.kit, self.labels, self.form = kit, labels, form
        self.router = Router(kit.hooks, labels, form.name)
        self.rejected = kit.not_values.get(form.path, ())
        self.contexts = varied(contexts, self.rejected)
        self.judged = [c for c in self.contexts if form.name in c.example or any(map(c.holds, self.rejected))]
        self.shown = [context for context in self.judged if values_of(context.example, form.name)]
        self._anchors = {context.anchor for context in contexts if not context.is_page}
        self._ranker = Ranker(labels, form, self.contexts, self.shown)
        self.pool: dict[object, Candidate] = {}
        self._fits: dict[tuple[Candidate, Context], bool] = {}

    def learn(self) -> Choice:
        fitting = self._propose()
        if self.kit.method == "robust" and max((candidate.weight for candidate in fitting), default=0) < _SOUND:
            # A weak rule may fit by luck where a sound one only needs a guard, or a second for some records.
            fitting += self._guard()
            fitting += self._cover() if max((candidate.weight for candidate in fitting), default=0) < _SOUND else []
        elif self.kit.method == "robust" and self._inherits(fitting[0]):
            fitting += self._cover()
        if not fitting:
            raise NoRule(contradiction(self.form, *self._clash()))
        for candidate in fitting:
            self._reweigh(candidate)
        return self._ranked(_strongest(fitting))

    def reconsider(self, choice: Choice, others: Sequence[tuple[Form, Candidate]]) -> Choice:
        """Rank again, if the best rule takes what the other fields' rules take."""

        def texts(candidate: Candidate, form: Form, context: Context) -> set[tuple[Spot | None, str]]:
            return {(hit.spot, hit.text) for hit in candidate.on(context, form.many).hits}

        taken: dict[Context, set[tuple[Spot | None, str]]] = {context: set() for context in self.contexts}
        for form, other in others:
            if not any({v.form for v in values_of(c.example, form.name)} & self._given(c) for c in self.shown[:9]):
                for context in self.contexts:
                    taken[context] |= texts(other, form, context)
        if not any(taken[context] & texts(choice.best, self.form, context) for context in self.contexts):
            return choice
        self._ranker.taken = taken
        return self._ranked(choice.ranked)

    def with_spares(self, choice: Choice) -> Choice:
        """Add the candidates that can only be backups, and tell apart the places that all of them read."""
        best, first = choice.best, self.shown[0]
        spares = [c for c in self.pool.values() if self._never_wrong(c, self.judged)] if best.locators[1:] else []
        if self.kit.method == "robust":
            hit = best.on(first, self.form.many).hits[0]
            spares += fallbacks(best, hit, first, self.labels, self.form.name, self.form.many)
        self._name_sources([*choice.ranked, *spares])
        return Choice(choice.ranked, self.contexts, spares)

    def _given(self, context: Context) -> set[str]:
        return {value.form for value in values_of(context.example, self.form.name)}

    def _ranked(self, candidates: Sequence[Candidate]) -> Choice:
        ranked = self._ranker.rank(candidates)
        if self.kit.method == "robust":
            extra = [each for each in variants(ranked, self._ranker, self.kit.hooks) if self._fits_all(each)]
            ranked = self._ranker.rank([*ranked, *extra]) if extra else ranked
        return Choice(sorted(ranked, key=lambda candidate: not self._is_as_picked(candidate)), self.contexts)

    def _propose(self) -> list[Candidate]:
        """Propose from the first examples, and then from any that the best so far get wrong."""
        pending, used = self.shown[:_PROPOSED_FROM], list[Context]()
        places = []
        while pending and len(used) < _MOST_PROPOSED_FROM:
            for context in pending:
                values = values_of(context.example, self.form.name)
                if self.form.many:
                    self._add(proposing.for_several_values(self.router, values, context))
                else:
                    sightings = proposing.sightings_for(values[0], context)
                    places.append((sightings[0], context))
                    self._add(proposing.for_one_value(self.router, sightings, context))
            self._add(proposing.merged(self.router, places) if places else ())
            used += pending
            if fitting := by_method([c for c in self.pool.values() if self._fits_all(c)], self.kit.method):
                return fitting
            unused = [context for context in self.shown if context not in used]
            pending = sorted(unused, key=lambda c: sum(self._fits_one(each, c) for each in self.pool.values()))[:1]
        return []

    def _add(self, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            known = self.pool.setdefault(candidate.locators, candidate)
            method = known.method or candidate.method
            if candidate.weight > known.weight:
                self.pool[candidate.locators] = candidate
            self.pool[candidate.locators].method = (
                self.kit.method if self.kit.method in (known.method, candidate.method) else method
            )

    def _fits_all(self, candidate: Candidate) -> bool:
        return all(self._fits_one(candidate, context) for context in (*self.shown, *self.judged))

    def _fits_one(self, candidate: Candidate, context: Context) -> bool:
        if (candidate, context) not in self._fits:
            self._fits[candidate, context] = self._agrees(candidate.on(context, self.form.many), context)
        return self._fits[candidate, context]

    def _agrees(self, result: Result, context: Context) -> bool:
        if self.rejected and any(self._is_rejected(hit.spot) for hit in result.hits):
            return False
        if any(self._is_a_neighbours(hit.spot, context) for hit in result.hits[:1]):
            return False
        if self.form.name not in context.example:
            return True
        values = values_of(context.example, self.form.name)
        if not values or result.value is None:
            return not values and result.value is None
        texts = [result.value] if isinstance(result.value, str) else result.value
        if self.form.is_whole and len(texts) != len(values):
            return False
        return all(any(map(value.matches, texts)) for value in values)

    def _is_a_neighbours(self, spot: Spot | None, context: Context) -> bool:
        """A record may inherit what it lacks from one before it, but never takes a value from a later record."""
        if spot is None or spot.index is not context.index or context.holds(spot):
            return False
        owner = next((above for above in spot.lineage() if above in self._anchors), None)
        if owner is None or owner.holds(context.anchor):
            return False
        return spot.order > context.last or has_its_own(context.anchor, spot)

    def _is_rejected(self, spot: Spot | None) -> bool:
        return spot is not None and any(
            no.holds(spot) or (spot.holds(no) and spot.size == no.size) for no in self.rejected
        )

    def _is_as_picked(self, candidate: Candidate) -> bool:
        for context in self.shown[:_MOST_PROPOSED_FROM]:
            hits = candidate.on(context, self.form.many).hits
            for value in values_of(context.example, self.form.name):
                picked = value.picked
                if picked and not any(
                    hit.spot
                    and hit.attribute == value.attribute
                    and hit.spot.meets(picked).size <= max(picked.size, hit.spot.size)
                    for hit in hits
                    if hit.spot and hit.spot.index is picked.index
                ):
                    return False
        return True

    def _never_wrong(self, candidate: Candidate, contexts: Sequence[Context]) -> bool:
        return all(self._fits_one(candidate, c) or candidate.on(c, self.form.many).value is None for c in contexts)

    def _guard(self) -> list[Candidate]:
        """Candidates find the values, but also something where there is none: add what tells the two apart."""
        many = self.form.many
        near = [c for c in self.pool.values() if all(self._finds(c, context) for context in self.shown)]
        found = []
        for candidate in sorted(near, key=lambda candidate: -candidate.weight)[:15]:
            hits = [
                (context, hit.spot) for context in self.judged for hit in candidate.on(context, many).hits if hit.spot
            ]
            good = [spot for context, spot in hits if context in self.shown and not self._is_rejected(spot)]
            bad = [
                spot for context, spot in hits if self._is_rejected(spot) or context.example.get(self.form.name) == []
            ]
            if good and bad and (locator := guarded(candidate.locator, guards(good, bad, self.kit.hooks, by_text=bad))):
                found.append(candidate.with_locators(locator, cost=0.05))
        self._add(found)
        return [candidate for candidate in found if self._fits_all(candidate)]

    def _finds(self, candidate: Candidate, context: Context) -> bool:
        texts = [hit.text for hit in candidate.on(context, self.form.many).hits]
        return all(any(map(value.matches, texts)) for value in values_of(context.example, self.form.name))

    def _inherits(self, candidate: Candidate) -> bool:
        """Whether one example has the value, and another takes it from that one."""
        spots = {context: candidate.on(context, self.form.many).hits[0].spot for context in self.shown[:9]}
        return len({bool(spot and context.holds(spot)) for context, spot in spots.items()}) > 1

    def _cover(self) -> list[Candidate]:
        """No one locator fits every example: chain several, each for the records that those before it leave empty."""
        chains = []
        openers = self._openers(self.judged)
        for opener in openers[:6]:
            chain = [opener]
            remaining = [c for c in self.judged if opener.on(c, self.form.many).value is None]
            while any(context in self.shown for context in remaining) and len(chain) < _MOST_ALTERNATIVES:
                following = self._openers(remaining)
                if not following:
                    break
                chain.append(following[0])
                remaining = [c for c in remaining if following[0].on(c, self.form.many).value is None]
            whole = opener.with_locators(*(each.locator for each in chain), cost=0.05 * len(chain))
            whole.weight = min(each.weight for each in chain) / 2 + whole.weight / 2
            chains.append(whole)
        return [chain for chain in chains if len(chain.locators) > 1 and self._fits_all(chain)]

    def _openers(self, contexts: Sequence[Context]) -> list[Candidate]:
        shown = [context for context in contexts if context in self.shown]
        merits = {
            candidate: candidate.weight - 0.1 * candidate.is_loose + 0.6 * right / len(shown)
            for candidate in self.pool.values()
            if (right := sum(self._fits_one(candidate, c) for c in shown)) and self._never_wrong(candidate, contexts)
        }
        return sorted(merits, key=lambda candidate: -merits[candidate])

    def _clash(self) -> tuple[Context, Context | None]:
        """Two examples that no candidate fits together, or one that none fits at all."""
        pool = list(self.pool.values())
        fitted = {context: {c for c in pool if self._fits_one(c, context)} for context in self.judged[:50]}
        for one in self.shown[:_MOST_PROPOSED_FROM]:
            if not fitted[one]:
                value = values_of(one.example, self.form.name)[0]
                return one, next(
                    (c for c in self.shown[:50] if c is not one and c.index is one.index and sight(value, c)), None
                )
        pairs = ((one, other) for one in self.shown[:_MOST_PROPOSED_FROM] for other in fitted if other is not one)
        return min(pairs, key=lambda pair: len(fitted[pair[0]] & fitted[pair[1]]), default=(self.shown[0], None))

    def _reweigh(self, candidate: Candidate) -> None:
        """A rule that takes the first of several matches is partly counting, whatever it names."""
        for context in self.shown[:3]:
            result = candidate.on(context, self.form.many)
            spot, other = result.hits[0].spot, result.runner_up
            if spot is None or other is None or other.index is not spot.index:
                continue
            if spot.size and other.text == spot.text:
                candidate.weight -= 0.02
            elif candidate.evidence == "label" or candidate.evidence.startswith(POSITIONAL):
                candidate.weight -= 0.06
            elif spot.index.source:
                candidate.weight -= 0.12
            elif candidate.evidence == "tag" and spot.tag != "h1":
                candidate.evidence, candidate.weight = POSITIONAL, candidate.weight * 0.7
            elif spot.depth - spot.meets(other).depth <= 3 and candidate.evidence != "meta":
                candidate.evidence, candidate.weight = POSITIONAL, candidate.weight * 0.72
            else:
                candidate.weight -= 0.12
            return

    def _name_sources(self, candidates: Sequence[Candidate]) -> None:
        """A page may show a value in several places. Each place is evidence of its own, but weaker than the best."""
        context, sources = self.shown[0], dict[object, int]()
        text = values_of(context.example, self.form.name)[0].form
        for candidate in candidates:
            hits = candidate.on(context, self.form.many).hits
            spot = hits[0].spot if hits else None
            if spot is None or spot.index is not context.index or candidate.evidence == "meta":
                continue
            at = spot.order if hits[0].attribute else spot.index.text.find(text, spot.start)
            number = sources.setdefault((hits[0].attribute, at), len(sources) + 1)
            if number > 1:
                is_counted = candidate.evidence.startswith(POSITIONAL)
                candidate.weight *= (0.6 if is_counted else 0.9) * (0.7 if len(text) < 4 else 1)
                candidate.weight *= 0.6 if candidate.locator.after and ":" not in candidate.locator.after else 1
                candidate.evidence = f"{candidate.evidence} {number}"


def _strongest(candidates: Sequence[Candidate]) -> list[Candidate]:
    """A bounded number, in which every kind of evidence and of reading is represented."""
    taken: Counter[object] = Counter()
    turns = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.weight):
        locator = candidate.locator
        tail = re.search(r"(?:@[\w-]+|text\(\).*)?$", locator.xpath)
        kind = (candidate.evidence, candidate.is_loose, locator.cuts, locator.without, locator.column, tail and tail[0])
        turns[candidate] = taken[kind]
        taken[kind] += 1
    return sorted(turns, key=lambda candidate: 0.04 * turns[candidate] - candidate.weight)[:_RANKED]
