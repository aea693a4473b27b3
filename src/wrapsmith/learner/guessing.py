"""Guess a lost field's value from what things are called, and from the shape that its values had."""

import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from wrapsmith.learner.context import Context
from wrapsmith.learner.hooks import HEADINGS, marks
from wrapsmith.learner.index import Index, Spot
from wrapsmith.learner.kin import kind_of
from wrapsmith.learner.labels import is_heading, is_label_like
from wrapsmith.learner.likeness import is_extra, is_struck
from wrapsmith.learner.sightings import standing
from wrapsmith.learner.vocabulary import affinity, concepts
from wrapsmith.page.links import absolute
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.text import collapse, fold, quoted
from wrapsmith.wrapper.ballots import fit_of
from wrapsmith.wrapper.model import Field, Knowledge

_NAMING = ("itemprop", "class", "id", "name", "property", "rel", "data-testid", "data-test", "data-qa", "data-label")
_JSON_TEXT = ("text", "name", "url", "value")
_FOR_MACHINES = re.compile(r"P[\dTDHMS]+|\d{4}-\d\d-\d\dT.*")  # ISO 8601
_PROSE = 80
_LONGEST = 3000
_ENOUGH = 0.45


@dataclass
class Guess:
    value: str | tuple[str, ...]
    source: str
    """Guesses from different sources strengthen each other."""
    score: float
    why: str

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", " ".join(self.value).casefold()))


def is_rare(knowledge: Knowledge | None) -> bool:
    return knowledge is not None and knowledge.fill < 0.6


def _kinds_in(record: Context) -> set[Hashable]:
    return {kind_of(spot) for spot in record.spots if spot.size}


class Guesser:
    def __init__(self, name: str, rule: Field, knowledge: Knowledge | None, records: Sequence[Context] = ()) -> None:
        self.rule, self.knowledge = rule, knowledge
        was_rare = is_rare(knowledge) and len(records) > 3
        self._too_common = set.intersection(*map(_kinds_in, records)) if was_rare else set()
        self.meanings = concepts(name, knowledge.label if knowledge else None, rule.json or rule.xpath)
        self.is_link = "link" in knowledge.shapes if knowledge else bool(re.search(r"@(?:href|src)$", rule.xpath))
        self.is_image = self.is_link and (affinity("image", self.meanings) > 0 or "src" in rule.xpath)
        self.is_title = affinity("title", self.meanings) > 0.8

    def best(self, context: Context, known: Sequence[Guess], claimed: Collection[str]) -> Guess | None:
        """`known` are what the field's locators still find, and `claimed` the folded values of the other fields."""
        found = self._several(context) if self.rule.many else self._single(context, claimed)
        by_source: dict[tuple[str, object], Guess] = {}
        for guess in (*known, *found, *self._in_json(context)):
            guess.score *= fit_of(guess.value, self.knowledge) if self.knowledge else 1
            key = (guess.source, guess.value)
            if fold("".join(guess.value)) not in claimed and guess.score > getattr(by_source.get(key), "score", 0.1):
                by_source[key] = guess
        guesses = sorted(by_source.values(), key=lambda guess: -guess.score)[:40]

        def total(guess: Guess) -> float:
            support: dict[str, float] = {}
            for other in guesses:
                if other.source != guess.source:
                    support[other.source] = max(other.score * _agreement(guess, other), support.get(other.source, 0))
            is_unshown = guess.source in ("json", "meta") and not self.is_link and self.rule.json is None
            is_stamp = isinstance(guess.value, str) and _FOR_MACHINES.fullmatch(guess.value)
            return (guess.score + 0.7 * sum(support.values())) * (1 if not is_unshown else 0.45 if is_stamp else 0.8)

        best = max(guesses, key=total, default=None)
        return best if best and total(best) >= _ENOUGH else None

    def _named(self, spot: Spot) -> tuple[float, str]:
        names = [part for key in _NAMING for part in spot.attributes.get(key, "").split()]
        return max(((affinity(name, self.meanings), name) for name in names), default=(0.0, ""))

    def _single(self, context: Context, claimed: Collection[str]) -> Iterator[Guess]:
        spots = context.spots
        for spot in spots:
            score, name = self._named(spot) if spot is not context.anchor else (0, "")
            if score and spot.tag == "meta" and (content := collapse(spot.attributes.get("content", ""))):
                yield Guess(content, "meta", 0.8 * score, f"the meta tag {quoted(name)}")
            elif score:
                for inner, share in self._parts(spot):
                    yield from self._guess(inner, "name", score * share, f"an element named {quoted(name)}", context)
            if spot.tag == "time" and affinity("date published modified", self.meanings):
                yield from self._guess(spot, "heading", 0.7, "a time element", context)
            if self.is_title and (spot.tag == "h1" or (spot.tag in HEADINGS and not context.is_page)):
                yield from self._guess(spot, "heading", 1.1, "the heading", context)
        yield from self._by_label(context)
        if self.knowledge and not context.is_page:
            leaves = [spot for spot in spots if self._text(spot) and (self.is_link or not spot.children)]
            leaves = [s for s in leaves if fold(self._text(s)) not in claimed and kind_of(s) not in self._too_common]
            alike = {self._text(s): s for s in leaves if shape_of(self._text(s)) in self.knowledge.shapes}
            for spot in alike.values() if len(alike) <= 4 else ():
                yield from self._guess(spot, "shape", 0.55 / len(alike), "the shape of its values", context)

    def _parts(self, spot: Spot) -> Iterator[tuple[Spot, float]]:
        """A named element may hold a label or an icon beside the value."""
        if self.is_link:
            yield from ((inner, 1.0) for inner in islice(filter(self._text, [spot, *spot.subtree(12)]), 1))
            return
        yield spot, 1.0
        filled = [child for child in spot.subtree(12) if 0 < child.size < spot.size and not self._is_label(child)]
        yield from ((child, 0.85) for child in filled[:1] if len(filled) < 4)

    def _by_label(self, context: Context) -> Iterator[Guess]:
        segments = context.index.segments_in(context.anchor.start, context.end)
        for number, segment in enumerate(segments):
            opening = re.split(r"[:\d]", segment.raw, maxsplit=1)[0]
            score = affinity(opening, self.meanings) if len(opening) < 60 and not self.is_link else 0
            if not score:
                continue
            why = f"the label {quoted(collapse(opening))}"
            if re.search(r"\d|:\s*\w", segment.raw):
                yield from self._guess(segment.spot, "label", 0.8 * score, why, context)
                if rest := collapse(segment.raw[len(opening) :].lstrip(": ")):
                    yield Guess(rest, "label", 0.75 * score, why)
            elif following := next((s for s in segments[number + 1 : number + 3] if re.search(r"\w", s.raw)), None):
                holders = [s for s in following.spot.lineage() if s.start >= segment.end and s.size < _PROSE]
                if holders:
                    yield from self._guess(holders[-1], "label", 0.95 * score, why, context)
                else:
                    yield Guess(collapse(following.raw), "label", 0.9 * score, why)

    def _several(self, context: Context) -> Iterator[Guess]:
        groups: dict[tuple[str, str], list[Spot]] = {}
        spots = context.spots[1:]
        for spot in spots:
            score, name = self._named(spot) if spot.size or self.is_link else (0, "")
            if score:
                groups.setdefault((spot.tag, name), []).append(spot)
        for (_, name), members in groups.items():
            score, why = affinity(name, self.meanings), f"elements named {quoted(name)}"
            items = [item for member in members for item in _items(member)]
            yield from self._guesses(items, "name", 0.95 * score, why)
            if len(members) > 1 or not items:
                yield from self._guesses(members, "name", score * (0.6 if len(items) > len(members) else 1), why)
        for segment in context.index.segments_in(context.anchor.start, context.end):
            if is_label_like(segment) and (score := affinity(segment.raw, self.meanings)):
                score *= 1 if is_heading(segment) else 0.6
                yield from self._guesses(
                    _under(segment.spot), "label", score, f"the heading {quoted(collapse(segment.raw))}"
                )
        if self.knowledge and self.knowledge.length > _PROSE and context.is_page:
            yield from self._guesses(_main_text(spots), "shape", 0.6, "the page's longest run of paragraphs")

    def _in_json(self, context: Context) -> Iterator[Guess]:
        for inner in context.index.embedded if context.is_page else ():
            if "ld+json" in inner.holder.attributes.get("type", ""):
                yield from self._in_linked_data(inner.index)

    def _in_linked_data(self, index: Index) -> Iterator[Guess]:
        for parent in index.spots:
            for key, members in parent.by_tag.items() if parent.depth <= 3 else ():
                score = affinity(key, self.meanings)
                texts = [text for member in members for text in _json_texts(member, self.is_link)] if score else []
                if self.rule.many and len(texts) == 1 and key == "keywords":
                    texts = [part.strip() for part in texts[0].split(",") if part.strip()]
                if texts:
                    # The thing that a page is about has the most properties; the site and its menus have few.
                    score *= 0.6 + 0.4 * min(len(parent.by_tag) / 12, 1)
                    yield Guess(
                        tuple(texts) if self.rule.many else texts[0], "json", score, f"the JSON-LD key {quoted(key)}"
                    )

    def _guess(self, spot: Spot, source: str, score: float, why: str, context: Context) -> Iterator[Guess]:
        if (text := self._text(spot)) and not self._is_label(spot):
            late = 0.25 * spot.start / (len(spot.index.text) + 1) if context.is_page else 0
            may_be_a_badge = self.knowledge and self.knowledge.fill < 0.8 and not is_struck(spot)
            parts = spot.subtree(8) if may_be_a_badge else (spot, *spot.subtree(8))
            score *= 0.4 if any(is_extra(each) and each.size for each in parts) else 1
            yield Guess(text, source, score * (1 - 2.5 * standing(spot)) * (1 - late), why)

    def _guesses(self, spots: Sequence[Spot], source: str, score: float, why: str) -> Iterator[Guess]:
        outermost = [
            spot for spot, before in zip(spots, [None, *spots], strict=False) if not (before and before.holds(spot))
        ]
        if texts := tuple(filter(None, map(self._text, outermost))):
            distinct = len(set(texts)) / len(texts)
            yield Guess(texts, source, score * (1 - 2.5 * standing(spots[0])) * distinct * (1 - 0.3 / len(texts)), why)

    def _is_label(self, spot: Spot) -> bool:
        text = self._text(spot) if spot.size < 30 else ""
        return not re.search(r"\d", text) and affinity(text, self.meanings) > 0.75

    def _text(self, spot: Spot) -> str:
        if self.is_link:
            link = spot.attributes.get("src" if self.is_image else "href", "")
            return "" if link.startswith("data:") else absolute(link, spot.index.page.base)
        return collapse(text_of(spot.node).replace(BREAK, " ")) if 0 < spot.size < _LONGEST else ""


def _items(container: Spot) -> list[Spot]:
    """The entries of a list, or else paragraphs, or else children that are all of a kind."""
    inside = container.subtree(1500)
    for tag in ("li", "p"):
        found = [spot for spot in inside if spot.tag == tag and spot.size]
        if 2 * sum(spot.size for spot in found) > container.size:
            return found
    filled = [child for child in container.children if child.size]
    if len(filled) == 1:
        return _items(filled[0])
    return filled if len(set(map(kind_of, filled))) == 1 else []


def _under(heading: Spot) -> list[Spot]:
    """The entries that follow a heading, up to the next one of its rank or the end of its section."""
    section = next((above for above in heading.lineage() if above.size > heading.size + 100), heading)
    rank = next((above.tag for above in islice(heading.lineage(), 3) if above.tag in HEADINGS), "h6")
    following = []
    for spot in heading.index.spots[heading.last + 1 : section.last + 1]:
        if spot.tag in HEADINGS and spot.tag <= rank:
            break
        following.append(spot)
    lists = [[spot for spot in following if spot.tag == tag and spot.size] for tag in ("li", "p", "tr")]
    return max(lists, key=lambda spots: 1.2 ** (spots is lists[0]) * sum(spot.size for spot in spots))


def _main_text(spots: Sequence[Spot]) -> list[Spot]:
    runs: dict[object, list[Spot]] = {}
    for spot in spots:
        if spot.tag == "p" and spot.size and spot.parent:
            runs.setdefault((spot.depth, marks(spot.parent) or spot.parent.parent, marks(spot)), []).append(spot)
    return max(runs.values(), key=lambda run: sum(spot.size for spot in run), default=[])


def _json_texts(spot: Spot, is_link: bool) -> list[str]:
    if not spot.children:
        return [text] if (text := collapse(spot.node.text)) else []
    keys = ("url",) if is_link else ("itemListElement", *_JSON_TEXT)
    inner = next((spot.by_tag[key] for key in keys if key in spot.by_tag), [])
    return [text for each in inner for text in _json_texts(each, is_link)]


def _agreement(one: Guess, other: Guess) -> float:
    """1 for the same value. Lists that word the same entries a little differently nearly agree."""
    if isinstance(one.value, str) and isinstance(other.value, str):
        return fold(one.value) == fold(other.value)
    ours, theirs = one.words, other.words
    counts = sorted((len(one.value), len(other.value)))
    return (len(ours & theirs) / (len(ours | theirs) or 1)) * (counts[0] / counts[1]) ** 3
