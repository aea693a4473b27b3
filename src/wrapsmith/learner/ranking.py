"""Rank a field's candidates by what they give where there is no example."""

import re
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import pairwise
from math import log

from wrapsmith.learner.candidate import Candidate, Hit, Result
from wrapsmith.learner.context import Context
from wrapsmith.learner.examples import Form, all_values, values_of
from wrapsmith.learner.extent import Extent, section_of
from wrapsmith.learner.hooks import HEADINGS, marks
from wrapsmith.learner.index import Segment, Spot
from wrapsmith.learner.kin import build_of, has_its_own, kind_of
from wrapsmith.learner.labels import Labels, is_heading, key_of, stated_label
from wrapsmith.learner.likeness import Likeness, Target, is_extra
from wrapsmith.learner.names import is_about
from wrapsmith.page.text import BLOCKS
from wrapsmith.values.patterns import token_shape
from wrapsmith.values.text import fold
from wrapsmith.wrapper.reading import Value

_BOLD = HEADINGS | {"b", "strong"}
_CUT_SHORT = re.compile(r"\s*(?:\.\.\.|…)$")
_REST_OF_A_CODE = re.compile(r"(?:[-/_][A-Z\d]+)+")
_NEARBY = 30  # siblings
PRIOR = 0.3  # what a candidate's own weight counts for, beside its gain on one record


class Ranker:
    def __init__(self, labels: Labels, form: Form, contexts: Sequence[Context], shown: Sequence[Context]) -> None:
        self.form, self.contexts, self.shown = form, contexts, shown
        self.open = [context for context in contexts if form.many or form.name not in context.example]
        self.taken: dict[Context, set[tuple[Spot | None, str]]] = {}
        """By record, the places and values of the other fields."""
        self._labels = labels
        self._judges: dict[object, Judge] = {}
        self._judge_of: dict[Candidate, Judge] = {}

    def judge(self, candidate: Candidate) -> "Judge":
        """Candidates that find the examples in the same places are judged alike."""
        if candidate not in self._judge_of:
            targets = []
            for context in self.shown[:6]:
                hits = candidate.on(context, self.form.many).hits
                for value in values_of(context.example, self.form.name)[:4]:
                    hit = next((hit for hit in hits if value.matches(hit.text)), hits[0])
                    targets += [Target(context, hit.spot, hit.text)] if hit.spot else []
            key = tuple(targets)
            if key not in self._judges:
                self._judges[key] = Judge(self._labels, self.form, targets)
            self._judge_of[candidate] = self._judges[key]
        return self._judge_of[candidate]

    def rank(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        # A value is worth what its most convincing source makes it, so candidates that agree everywhere tie.
        gains: dict[tuple[Context, Value], float] = {}
        voters: dict[tuple[Context, Value], dict[object, float]] = {}
        for candidate in candidates:
            judge = self.judge(candidate)
            for context in self.open:
                result = candidate.on(context, self.form.many)
                key = (context, result.value)
                gain = judge.gain(result, context) - 0.7 * sum(self.is_taken(hit, context) for hit in result.hits)
                gains[key] = max(gain, gains.get(key, gain))
                if result.value is not None:
                    votes = voters.setdefault(key, {})
                    voter = (candidate.evidence, judge.targets[0].spot.start if judge.targets else 0)
                    votes[voter] = max(candidate.weight, votes.get(voter, 0))
        self._compare_values(gains, candidates)
        support = {key: sum(votes.values()) for key, votes in voters.items()}
        most: dict[Context, float] = {}
        for (context, _), weight in support.items():
            most[context] = max(weight, most.get(context, 0.01))
        totals = {}
        plainest = min(candidate.cost for candidate in candidates)
        for candidate in candidates:
            total = 0.0
            for context in self.open:
                result = candidate.on(context, self.form.many)
                key = (context, result.value)
                total += gains[key] - 0.01 * (result.runner_up is not None)
                if result.value is not None:
                    total += 0.25 * (support[key] / most[context] - 1)
            if total > 0:  # a far-fetched reading fits by chance, and then fills every record
                total *= 1 - min(2 * max(candidate.cost - plainest - 0.15, 0), 0.9)
            totals[candidate] = total / max(len(self.open), 1) ** 0.4
        sizes = self._sizes(totals, gains)
        for candidate, total in totals.items():
            size = sizes[self.judge(candidate).place] - self._merit_as_a_list(candidate) if sizes else 0.0
            candidate.score = total - size + PRIOR * (candidate.weight - 0.15 * candidate.is_loose)
        return sorted(candidates, key=lambda candidate: -candidate.score)

    def _sizes(self, totals: dict[Candidate, float], gains: dict[tuple[Context, Value], float]) -> dict[object, float]:
        """For each list of values, how much of its best total is owed to its size.

        Size settles where one list ends. It says little about which of two lists was meant.
        """
        if not self.form.many or not (len(self.open) == 1 or self.shown[0].is_page):
            return {}

        def size(peak: Candidate) -> float:
            if len(self.open) == 1:
                return max(totals[peak], 0)
            excess = sum(max(gains[c, peak.on(c, True).value] - 0.7, 0) for c in self.open)
            scale: float = max(len(self.open), 1) ** 0.4
            return min(excess / scale, max(totals[peak], 0))

        peaks = {self.judge(candidate).place: candidate for candidate in sorted(totals, key=totals.__getitem__)}
        return {place: size(peak) for place, peak in peaks.items()}

    def _compare_values(self, gains: dict[tuple[Context, Value], float], candidates: Sequence[Candidate]) -> None:
        """A value loses if a rival gives it in full, or if a rival gives the part of it that is like the examples."""
        patterns = {token_shape(value.text) for c in self.shown[:6] for value in values_of(c.example, self.form.name)}
        is_regular = len(patterns) == 1 and len(self.shown) > 1 and "9" in min(patterns)
        for context in () if self.form.many else self.open:
            results = [(candidate, candidate.on(context).value) for candidate in candidates]
            values = {value for _, value in results if isinstance(value, str)}
            uncut = {value for candidate, value in results if not candidate.locator.cuts}
            parts = {value for value in values if is_regular and token_shape(value) in patterns}
            for value in values:
                stem = _CUT_SHORT.sub("", value)
                is_cut_short = stem != value and any(v.startswith(stem) and v not in (stem, value) for v in values)
                if is_cut_short or (value not in uncut and any(_splits_a_code(value, other) for other in values)):
                    gains[context, value] -= 0.6
                elif value not in parts and any(
                    p in value and (p in uncut or _has_more_parts(value, p, uncut)) for p in parts
                ):
                    gains[context, value] -= 0.3

    def is_taken(self, hit: Hit, context: Context) -> bool:
        return (hit.spot, hit.text) in self.taken.get(context, ())

    def _merit_as_a_list(self, candidate: Candidate) -> float:
        """People give a list's first values, and a longer list is less often an excerpt."""
        hits = candidate.on(self.shown[0], True).hits
        values = values_of(self.shown[0].example, self.form.name)
        leads = all(value.matches(hit.text) for value, hit in zip(values, hits, strict=False))
        return 0.12 * leads + 0.02 * log(min(len(hits), 20)) * (len(values) > 2)


class Judge:
    """Says what a result is worth, given where the examples were found."""

    def __init__(self, labels: Labels, form: Form, targets: Sequence[Target]) -> None:
        self.form, self.targets = form, targets
        first = targets[0] if targets else None
        self.place = first and (first.spot.index, first.spot.index.text.find(fold(first.text), first.spot.start))
        """Where the first example's text is, whichever element around it is selected."""
        self._is_one_text = len(targets) > 1 and targets[0].spot is targets[1].spot
        self.likeness = Likeness(labels, targets) if targets else None
        self._extent = Extent([target.spot for target in targets])
        self._sections = [section_of(target.spot) for target in targets] if form.many else []
        self._gains: dict[tuple[Context, Hit], float] = {}

    def gain(self, result: Result, context: Context) -> float:
        if not self.form.many:
            return self.gain_of(result.hits[0], context) if result.hits else 0.0
        # More of the same is better, but not without end.
        gains = [self.gain_of(hit, context) for hit in result.hits]
        if result.hits and self._is_one_text and self._is_under_another_label(result.hits[0], context):
            gains = [gain - 0.7 for gain in gains]
        spots = [hit.spot for hit in result.hits if hit.spot]
        gains += [-1.0 for one, other in pairwise(spots) if one is not other and one.holds(other)]
        if self._is_one_text and spots and "br" not in self.targets[0].spot.by_tag:
            gains = [gain if hit.spot is spots[0] else -0.5 for gain, hit in zip(gains, result.hits, strict=False)]
        good, bad = sum(gain for gain in gains if gain > 0), -sum(gain for gain in gains if gain < 0)
        repeats = len(result.hits) - len({hit.text for hit in result.hits})
        return float(good**0.5 - bad**0.5 - (1 if repeats * 3 > len(result.hits) > 3 else 0) * repeats**0.5)

    def gain_of(self, hit: Hit, context: Context) -> float:
        if (context, hit) not in self._gains:
            self._gains[context, hit] = self._weigh(hit, context)
        return self._gains[context, hit]

    def _weigh(self, hit: Hit, context: Context) -> float:
        if self.likeness is None:
            return 0.0
        if not self.form.many:
            # What stays the same from page to page is more often the site's name than a value.
            constant = context.is_page and all(hit.text == target.text for target in self.targets)
            constant = constant or any(hit.spot is target.spot for target in self.targets)
            faults = (
                0.2 * constant
                + 0.4 * (self._has_extra(hit) or self._has_company(hit))
                + 0.7 * (self._follows_another_label(hit) or self._is_under_another_label(hit, context))
            )
            if hit.spot and hit.spot.index is context.index and not context.holds(hit.spot):
                faults += 0.7 * (has_its_own(context.anchor, hit.spot) or self._is_anothers_heading(hit.spot, context))
            return self.likeness.gain(context, hit.spot, hit.text) - faults
        spot = hit.spot
        if spot is None:
            return 0.0
        own = [target.spot for target in self.targets if target.context is context]
        if any(target.spot is spot and target.text == hit.text for target in self.targets):
            return 0.5
        gain = 0.7 * self.likeness.of_kind(spot) + 0.3 * self.likeness.of_text(hit.text) - 0.45
        gain -= 0.6 * self.likeness.leads_elsewhere(spot)
        if _is_subheading(spot, hit.text) and not any(_is_subheading(t.spot, t.text) for t in self.targets):
            gain -= 0.7
        if own and spot.index is own[0].index and spot.order < min(each.order for each in own):
            gain -= 0.35 if any(spot.parent is each.parent for each in own) else 0.6  # people give the first values
        return gain - self._extent.distance(spot) - 0.7 * self._is_in_another_section(spot, context)

    def _is_anothers_heading(self, spot: Spot, context: Context) -> bool:
        """Whether it comes after the record, as no example's does, or a heading like it stands nearer."""
        anchor = context.anchor
        if spot.order > anchor.order:
            return all(target.spot.order <= target.context.last for target in self.targets)
        common = anchor.meets(spot)
        if common is spot:
            return False
        theirs, ours = spot.path_from(common)[0], anchor.path_from(common)[0]
        between = common.children[max(theirs.place + 1, ours.place - _NEARBY) : ours.place]
        kin = (each for each in between if each.size and kind_of(each) == kind_of(theirs))
        return any(build_of(each) == build_of(theirs) != build_of(ours) for each in kin)

    def _follows_another_label(self, hit: Hit) -> bool:
        """For a value that is cut out of a text with several labels in it."""
        labels = {_label_in_text(target.spot, target.text) for target in self.targets}
        return len(labels) == 1 and None not in labels and _label_in_text(hit.spot, hit.text) not in (None, *labels)

    def _is_under_another_label(self, hit: Hit, context: Context) -> bool:
        """On a detail page, whose rows of facts come and go."""
        if not context.is_page or hit.spot is None or hit.attribute:
            return False
        known, found = self._stated_labels, stated_label(hit.spot, hit.text)
        return bool(found) and all(known) and all(found.isdisjoint(label) for label in known)

    @cached_property
    def _stated_labels(self) -> list[frozenset[str]]:
        firsts = {target.context: target for target in reversed(self.targets)}.values()
        return [stated_label(target.spot, target.text) for target in firsts]

    def _has_extra(self, hit: Hit) -> bool:
        """Whether the text runs on into an old price or a badge, as no example's does."""

        def extras(spot: Spot, text: str) -> bool:
            odd = (s for s in spot.subtree(10) if is_extra(s))
            return any(0 < len(inner.text) < len(fold(text)) and inner.text in fold(text) for inner in odd)

        if hit.spot is None or hit.attribute or not extras(hit.spot, hit.text):
            return False
        return not any(extras(target.spot, target.text) for target in self.targets)

    def _has_company(self, hit: Hit) -> bool:
        """Whether each example is one element's text, and here that element has another kind of thing beside it."""

        def kinds(spot: Spot) -> list[tuple[str, frozenset[str]]]:
            while len(filled := [child for child in spot.children if child.size]) == 1 and filled[0].size == spot.size:
                if filled[0].tag not in BLOCKS:
                    break
                spot = filled[0]
            return list(map(kind_of, filled)) if sum(c.size for c in filled) == spot.size else []

        if hit.spot is None or hit.attribute or hit.spot.size != len(fold(hit.text)) or hit.spot.index.source:
            return False
        usual, ours = {tuple(kinds(target.spot)) for target in self.targets}, kinds(hit.spot)
        if len(usual) != 1 or len(only := usual.pop()) != 1 or only[0][0] in _BOLD - HEADINGS:
            return False
        return ours.count(only[0]) == 1 < len(ours)

    def _is_in_another_section(self, spot: Spot, context: Context) -> bool:
        section, ours = section_of(spot), self._sections[0]
        if spot.index.source or section is None or ours is None or key_of(section) in map(_key, self._sections):
            return False
        name = self.form.name
        known = next((target.spot for target in self.targets if target.spot.index is spot.index), None)
        around = list((spot.meets(known) if known and context.holds(known) else spot).lineage())[: 2 if known else 5]
        if any(is_about(" ".join(marks(each)), name) for each in (spot, *around)):
            return False
        if not is_heading(section) or (is_about(ours.raw, name) and section.spot.tag <= ours.spot.tag):
            return True
        is_next_section = (
            known and section.spot.tag == ours.spot.tag and section.spot.parent is ours.spot.parent is spot.parent
        )
        if is_next_section and len(self.targets[0].text) < 80 and section.raw.split()[0] != ours.raw.split()[0]:
            return True
        # Headings part one list into groups only inside an element that holds nothing else.
        others = [value.form for value in all_values(context.example) if value.name != self.form.path]
        inside = around[0].text if known and known.parent is not spot.parent else ""
        return any(len(form) > 8 and form in inside for form in others)


def _has_more_parts(value: str, part: str, uncut: Container[Value]) -> bool:
    """Whether a cut takes in whole words besides `part`."""
    return value not in uncut and f" {part} " in f" {value} "


def _splits_a_code(part: str, whole: str) -> bool:
    """Whether `whole` goes on as a code does (`12-B`), not as a unit does (`£12/kg`)."""
    return whole.startswith(part) and _REST_OF_A_CODE.fullmatch(whole, len(part)) is not None


def _label_in_text(spot: Spot | None, value: str) -> str | None:
    """The last letters of the label that stands before `value` in the element's own text."""
    before, found, _ = spot.text.partition(fold(value)) if spot and spot.size < 2000 else ("", "", "")
    return before[:-1].removesuffix("s")[-4:] if found and before.endswith(":") else None


def _is_subheading(spot: Spot, text: str) -> bool:
    return len(text) < 120 and any(inner.size == spot.size and inner.tag in _BOLD for inner in spot.subtree(3))


def _key(section: Segment | None) -> str | None:
    return key_of(section) if section else None
