"""Decide a field's values: trust the best locator while a witness agrees, and otherwise let all of them vote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from wrapsmith.values.shapes import is_odd, shape_of
from wrapsmith.values.text import fold, quoted
from wrapsmith.wrapper.model import Backup, Field, Knowledge, Locator
from wrapsmith.wrapper.reading import Value, read
from wrapsmith.wrapper.recognition import Familiarity
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Verdict

POSITIONAL = "position"  # how the evidence of a locator starts if it only counts nodes
LOOSE_LABEL = "label words"  # the evidence of one that takes any label with the same words in it
_SECOND_SPELLING = 0.65  # the weight from which a backup with the rule's own evidence stands in for it
STRONG = 0.6  # the weight from which a locator is believed without a second


@dataclass
class Candidate:
    """A value, and the best weight that each kind of evidence gives it."""

    value: str | tuple[str, ...]
    locator: Locator
    fit: float
    votes: dict[str, float] = field(default_factory=dict)
    echo: float = 0.0
    """Support from locators whose values overlap with this one."""

    @property
    def support(self) -> float:
        positional = [weight for evidence, weight in self.votes.items() if evidence.startswith(POSITIONAL)]
        return (sum(self.named.values()) + max(positional, default=0) + self.echo) * self.fit

    @property
    def named(self) -> dict[str, float]:
        """The votes that rest on something which names the value, such as a label or a class."""
        return {evidence: weight for evidence, weight in self.votes.items() if not evidence.startswith(POSITIONAL)}

    @property
    def is_confirmed(self) -> bool:
        return bool(self.named) and len(self.votes) + (self.echo > 0) >= 2


def by_rule(rule: Field, scope: Scope) -> Verdict:
    for locator in rule.locators:
        if (value := read(locator, scope, rule.many)) is not None:
            return Verdict(value, "ok", "", locator)
    return Verdict(None, "missing")


def decide(rule: Field, knowledge: Knowledge | None, scopes: Sequence[Scope], page: Familiarity) -> list[Verdict]:
    verdicts = [by_rule(rule, scope) for scope in scopes]
    if knowledge is None:
        return verdicts
    election = Election(rule, knowledge, page, any(verdict.value is not None for verdict in verdicts))
    return [election.review(verdict, scope) for verdict, scope in zip(verdicts, scopes, strict=True)]


class Election:
    def __init__(self, rule: Field, knowledge: Knowledge, page: Familiarity, works_here: bool) -> None:
        self.rule, self.knowledge, self.page = rule, knowledge, page
        self.works_here = works_here
        """Whether the rule gives a value for any record of this page."""
        self.witness = next((b for b in knowledge.backups if b.evidence != knowledge.evidence), None)

    def review(self, first: Verdict, scope: Scope) -> Verdict:
        if first.value is None:
            return self._replace(self._candidates(first, scope), scope)
        witnessed = self.witness is None or read(self.witness, scope, self.rule.many) == first.value
        if witnessed and not self._is_odd(first.value):
            return first
        return self._confirm(first, self._candidates(first, scope), scope)

    def _candidates(self, first: Verdict, scope: Scope) -> list[Candidate]:
        """Every value that a locator gives, the best supported first."""
        knowledge, by_text = self.knowledge, dict[str | tuple[str, ...], Candidate]()
        ballots: list[tuple[Value, Locator, Knowledge | Backup]] = [
            (first.value, first.locator or self.rule, knowledge)
        ]
        ballots += [(read(backup, scope, self.rule.many), backup, backup) for backup in knowledge.backups]
        for value, locator, voter in ballots:
            if value is not None:
                key = _folded(value)
                candidate = by_text.get(key) or by_text.setdefault(
                    key, Candidate(value, locator, fit_of(value, knowledge))
                )
                weight = voter.weight
                if self._is_unlike_the_rule(voter, locator) and not _appears(value, self.page.text):
                    weight *= 0.6  # machines get `PT90M` where people get `1 hr 30`
                candidate.votes[voter.evidence] = max(weight, candidate.votes.get(voter.evidence, 0))
        for candidate in by_text.values():
            echoes = [
                weight * overlap
                for other in by_text.values()
                if other is not candidate and (overlap := _overlap(candidate, other)) >= 0.5
                for evidence, weight in other.named.items()
                if evidence not in candidate.votes
            ]
            candidate.echo = max(echoes, default=0) * 0.7
        return sorted(by_text.values(), key=lambda candidate: -candidate.support)

    def _confirm(self, first: Verdict, candidates: list[Candidate], scope: Scope) -> Verdict:
        """The rule gave a value that its witness did not, or one of an odd shape."""
        own = next(candidate for candidate in candidates if candidate.value == first.value)
        rival = next((c for c in candidates if c is not own and (c.named or not own.named)), None)
        trust = 1.5 if own.named and self.page.is_as_learned else 1.0
        if rival and rival.support > own.support * trust:
            reason = f"The XPath gives {quoted(own.value)}, but its backups give {quoted(rival.value)}."
            sure = rival.fit == 1 and (rival.is_confirmed or not own.named) and rival.support > 1.5 * own.support
            return Verdict(rival.value, "recovered" if sure else "suspect", reason, rival.locator)
        if self._is_odd(own.value):
            return _doubted(first, self._oddness(own.value))
        if rival and rival.support > 0.8 * own.support * trust and not own.echo:
            return _doubted(first, f"The XPath gives {quoted(own.value)}, but a backup gives {quoted(rival.value)}.")
        if not own.named and self.witness and self.witness.weight >= STRONG and _is_named(self.witness):
            return _doubted(first, f"Only its position speaks for {quoted(own.value)}: {self._loss(self.witness)}.")
        is_weak = not own.is_confirmed and sum(own.votes.values()) < STRONG
        if is_weak and not self.page.is_as_learned and not self._is_corroborated(own, scope):
            return _doubted(first, f"The page has changed, and no backup confirms {quoted(own.value)}.")
        return first

    def _replace(self, candidates: list[Candidate], scope: Scope) -> Verdict:
        """The rule gave nothing. Is the value absent, or has it moved?"""
        knowledge = self.knowledge
        believed = [candidate for candidate in candidates if self._is_believable(candidate, scope)]
        if not believed:
            if self.works_here or self.page.is_as_learned or knowledge.fill < 0.5:
                place = f"by the label {quoted(knowledge.label)}" if knowledge.label else f"at {self.rule.xpath}"
                return Verdict(None, "missing", f"There is no value {place}.")
            return Verdict(None, "suspect", f"The page has changed, and {self._loss(self.rule)}.")
        best, *others = believed
        loss = self._loss(self.rule)
        reason = f"{loss[0].upper()}{loss[1:]}"
        if self._is_odd(best.value):
            return Verdict(None, "suspect", f"{reason}. {self._oddness(best.value)}")
        if others and others[0].support > 0.8 * best.support and not best.echo:
            reason += f", and its backups disagree: {quoted(best.value)} or {quoted(others[0].value)}."
            return Verdict(best.value, "suspect", reason, best.locator)
        if best.named.get(knowledge.evidence, 0) >= _SECOND_SPELLING and self.page.is_as_learned:
            return Verdict(best.value, "ok", "", best.locator)  # the same label or class, spelt a little differently
        if best.is_confirmed or self._kept_its_place(best) or self._is_corroborated(best, scope):
            return Verdict(
                best.value, "recovered", f"{reason}; its backups agree on {quoted(best.value)}.", best.locator
            )
        return Verdict(
            best.value, "suspect", f"{reason}, and only one backup gives {quoted(best.value)}.", best.locator
        )

    def _is_believable(self, candidate: Candidate, scope: Scope) -> bool:
        """Counting nodes finds the neighbour of an absent value, so it is believed only where a name has gone."""
        named = candidate.named
        if named.get(self.knowledge.evidence, 0) >= _SECOND_SPELLING:
            return True
        if self.works_here:
            return len(named) >= 2 or (candidate.is_confirmed and self.knowledge.fill == 1 and self.knowledge.seen > 4)
        if self.page.is_as_learned:
            is_reworded = LOOSE_LABEL in named and len(candidate.votes) > 1 and candidate.fit == 1 and not scope.is_page
            return sum(named.values()) >= STRONG or is_reworded or self._kept_its_place(candidate)
        return bool(named) or (self.knowledge.label is None and self.knowledge.fill == 1)

    def _kept_its_place(self, candidate: Candidate) -> bool:
        """It is where it was, counted from both ends, so nothing was taken out beside it."""
        knowledge = self.knowledge
        both_ends = {POSITIONAL, f"{POSITIONAL} from the end"} <= candidate.votes.keys()
        expected = knowledge.fill == 1 and (knowledge.seen > 2 or not self.page.is_as_learned)
        return both_ends and expected and knowledge.label is None and candidate.fit == 1

    def _is_unlike_the_rule(self, voter: Knowledge | Backup, locator: Locator) -> bool:
        return voter is not self.knowledge and _is_for_machines(locator) and not _is_for_machines(self.rule)

    def _is_corroborated(self, candidate: Candidate, scope: Scope) -> bool:
        """Whether something other than a second locator speaks for a value that has a name."""
        texts = _several(candidate.value)
        if not candidate.named or candidate.fit < 1:
            return False
        if _is_for_machines(candidate.locator):
            return scope.is_page and "link" not in self.knowledge.shapes and _appears(texts, self.page.text)
        has_label = any(evidence.startswith("label") for evidence in candidate.named)
        if has_label and all("number" in shape_of(text) and shape_of(text) in self.knowledge.shapes for text in texts):
            return True
        return scope.is_page and sum(map(len, texts)) > 8 and _appears(texts, self.page.declared)

    def _is_odd(self, value: str | tuple[str, ...]) -> bool:
        return _is_odd(value, self.knowledge)

    def _oddness(self, value: str | tuple[str, ...]) -> str:
        if not is_odd(_several(value)[0], self.knowledge.shapes) and len(set(value)) < len(value):
            return f"Every value comes twice: {quoted(value)}."
        seen = " or ".join(f"'{shape}'" for shape in self.knowledge.shapes)
        return f"{quoted(value)} has the shape '{shape_of(_several(value)[0])}', where it was {seen}."

    def _loss(self, locator: Locator) -> str:
        header = next((place for place in (locator.column, locator.row) if isinstance(place, str)), None)
        if header is not None:
            return f"the header {quoted(header)} is gone"
        label = self.knowledge.label
        if locator is self.rule and label is not None and fold(label) not in self.page.text:
            return f"the label {quoted(label)} is gone"
        return f"nothing is at {locator.xpath}"


def fit_of(value: str | tuple[str, ...], knowledge: Knowledge) -> float:
    """1 if `value` has the shape and about the length that the field's values had, and less if not."""
    if _is_odd(value, knowledge):
        return 0.3
    texts = _several(value)
    ratio = (sum(map(len, texts)) / len(texts) + 8) / (knowledge.length + 8)
    return 1.0 if 1 / 3 < ratio < 3 else 0.6 if 1 / 6 < ratio < 6 else 0.35


def _is_odd(value: str | tuple[str, ...], knowledge: Knowledge) -> bool:
    if isinstance(value, str):
        return is_odd(value, knowledge.shapes)
    half = value[: len(value) // 2]
    if len(set(half)) > 2 and value == half * 2:  # once for phones, and once for desks
        return True
    return 2 * sum(is_odd(text, knowledge.shapes) for text in value) > len(value)


def _is_named(backup: Backup) -> bool:
    return not backup.evidence.startswith(POSITIONAL)


def _doubted(verdict: Verdict, reason: str) -> Verdict:
    return Verdict(verdict.value, "suspect", reason, verdict.locator)


def _several(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _folded(value: str | tuple[str, ...]) -> str | tuple[str, ...]:
    return fold(value) if isinstance(value, str) else tuple(map(fold, value))


def _is_for_machines(locator: Locator) -> bool:
    return locator.json is not None or locator.xpath.endswith("/@content") or locator.xpath.endswith("/title")


def _appears(value: str | tuple[str, ...], folded: str) -> bool:
    """Whether most of `value` is in a text. The ends of a long one will do, since quantities are often respelt."""
    texts = [fold(text) for text in _several(value)]
    return 3 * sum(text[:25] in folded or text[-15:] in folded for text in texts) > 2 * len(texts)


def _overlap(one: Candidate, other: Candidate) -> float:
    """How far `other` speaks for `one`: it is nearly the same list, or it is a title with the site's name added."""
    if isinstance(one.value, str) and isinstance(other.value, str):
        return len(one.value) > 8 and _is_for_machines(other.locator) and other.value.startswith(one.value)
    ours, theirs = (set(re.findall(r"\w+", " ".join(each.value).lower())) for each in (one, other))
    counts = sorted((len(one.value), len(other.value)))
    return len(ours & theirs) / (len(ours | theirs) or 1) * counts[0] / counts[1]
