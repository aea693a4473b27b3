"""Guess a lost field's value from what things are called, and from the shape that its values had."""

import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from wrapsmith.learner.index.labels import is_heading, is_label_like
from wrapsmith.learner.index.names import is_badge, is_boilerplate, is_hidden, is_struck, names_of
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.index.similarity import kind_of
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.repairing.meanings import affinity, concepts
from wrapsmith.page.links import absolute
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.text import collapse, fold, quoted
from wrapsmith.wrapper.ballots import Found, looks_odd, several
from wrapsmith.wrapper.model import Field, RuleStats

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


def is_rare(stats: RuleStats | None) -> bool:
    return stats is not None and stats.fill < 0.6


def _fit(value: Found, stats: RuleStats) -> float:
    """1 if `value` has the shape and about the length that the field's values had, and less if not."""
    if looks_odd(value, stats):
        return 0.3
    texts = several(value)
    ratio = (sum(map(len, texts)) / len(texts) + 8) / (stats.length + 8)
    fit = 1.0 if 1 / 3 < ratio < 3 else 0.6 if 1 / 6 < ratio < 6 else 0.35
    is_usual_count = not stats.count or 1 / 3 < (len(texts) + 0.5) / (stats.count + 0.5) < 3
    return fit if is_usual_count else 0.7 * fit


def _trust_in(node: IndexedNode) -> float:
    return 0.5 if is_boilerplate(node) else 1


def _kinds_in(record: IndexedRecord) -> set[Hashable]:
    return {kind_of(node) for node in record.nodes if node.size}


class Guesser:
    def __init__(self, name: str, rule: Field, stats: RuleStats | None, records: Sequence[IndexedRecord] = ()) -> None:
        self.rule, self.stats = rule, stats
        was_rare = is_rare(stats) and len(records) > 3
        self._too_common = set.intersection(*map(_kinds_in, records)) if was_rare else set()
        self.meanings = concepts(name, stats.label if stats else None, rule.last_xpath)
        self.is_link = "link" in stats.shapes if stats else bool(re.search(r"@(?:href|src)$", rule.xpath))
        self.is_image = self.is_link and (affinity("image", self.meanings) > 0 or "src" in rule.xpath)
        self.is_title = affinity("title", self.meanings) > 0.8

    def best(self, record: IndexedRecord, known: Sequence[Guess], claimed: Collection[str]) -> Guess | None:
        """`known` are what the field's locators still find, and `claimed` the folded values of the other fields."""
        found = self._several(record) if self.rule.many else self._single(record, claimed)
        by_source: dict[tuple[str, object], Guess] = {}
        for guess in (*known, *found, *self._in_json(record)):
            guess.score *= _fit(guess.value, self.stats) if self.stats else 1
            key = (guess.source, guess.value)
            if fold("".join(guess.value)) not in claimed and guess.score > getattr(by_source.get(key), "score", 0.1):
                by_source[key] = guess
        guesses = sorted(by_source.values(), key=lambda guess: -guess.score)[:40]

        def total(guess: Guess) -> float:
            support: dict[str, float] = {}
            for other in guesses:
                if other.source != guess.source:
                    support[other.source] = max(other.score * _agreement(guess, other), support.get(other.source, 0))
            is_unshown = guess.source in ("json", "meta") and not self.is_link and not self.rule.reads_data
            is_stamp = isinstance(guess.value, str) and _FOR_MACHINES.fullmatch(guess.value)
            return (guess.score + 0.7 * sum(support.values())) * (1 if not is_unshown else 0.45 if is_stamp else 0.8)

        best = max(guesses, key=total, default=None)
        return best if best and total(best) >= _ENOUGH else None

    def _named(self, node: IndexedNode) -> tuple[float, str]:
        names = [part for key in _NAMING for part in node.attributes.get(key, "").split()]
        names += [node.tag] * node.index.is_data
        return max(((affinity(name, self.meanings), name) for name in names), default=(0.0, ""))

    def _single(self, record: IndexedRecord, claimed: Collection[str]) -> Iterator[Guess]:
        nodes = record.nodes
        for node in nodes:
            score, name = self._named(node) if node is not record.anchor else (0, "")
            if score and node.tag == "meta" and (content := collapse(node.attributes.get("content", ""))):
                yield Guess(content, "meta", 0.8 * score, f"the meta tag {quoted(name)}")
            elif score:
                for inner, share in self._parts(node):
                    yield from self._guess(inner, "name", score * share, f"an element named {quoted(name)}", record)
            if node.tag == "time" and affinity("date published modified", self.meanings):
                yield from self._guess(node, "heading", 0.7, "a time element", record)
            if self.is_title and (node.tag == "h1" or (node.tag in HEADINGS and not record.is_page)):
                yield from self._guess(node, "heading", 1.1, "the heading", record)
        yield from self._by_label(record)
        if self.stats and not record.is_page:
            leaves = [node for node in nodes if self._text(node) and (self.is_link or not node.children)]
            leaves = [s for s in leaves if fold(self._text(s)) not in claimed and kind_of(s) not in self._too_common]
            leaves = [s for s in leaves if not any(map(is_struck, s.wrappers()))] or leaves
            alike = {self._text(s): s for s in leaves if shape_of(self._text(s)) in self.stats.shapes}
            for node in alike.values() if len(alike) <= 4 else ():
                yield from self._guess(node, "shape", 0.55 / len(alike), "the shape of its values", record)

    def _parts(self, node: IndexedNode) -> Iterator[tuple[IndexedNode, float]]:
        """A named element may hold a label or an icon beside the value."""
        if self.is_link:
            yield from ((inner, 1.0) for inner in islice(filter(self._text, [node, *node.descendants(12)]), 1))
            return
        yield node, 1.0
        filled = [child for child in node.descendants(12) if 0 < child.size < node.size and not self._is_label(child)]
        yield from ((child, 0.85) for child in filled[:1] if len(filled) < 4)

    def _by_label(self, record: IndexedRecord) -> Iterator[Guess]:
        spans = record.index.spans_in(record.anchor.start, record.end)
        for number, span in enumerate(spans):
            opening = re.split(r"[:\d]", span.raw, maxsplit=1)[0]
            score = affinity(opening, self.meanings) if len(opening) < 60 and not self.is_link else 0
            if not score:
                continue
            why = f"the label {quoted(collapse(opening))}"
            if re.search(r"\d|:\s*\w", span.raw):
                yield from self._guess(span.node, "label", 0.8 * score, why, record)
                if rest := collapse(span.raw[len(opening) :].lstrip(": ")):
                    yield Guess(rest, "label", 0.75 * score, why)
            elif following := next((s for s in spans[number + 1 : number + 3] if re.search(r"\w", s.raw)), None):
                holders = [s for s in following.node.ancestors_or_self() if s.start >= span.end and s.size < _PROSE]
                if holders:
                    yield from self._guess(holders[-1], "label", 0.95 * score, why, record)
                else:
                    yield Guess(collapse(following.raw), "label", 0.9 * score, why)

    def _several(self, record: IndexedRecord) -> Iterator[Guess]:
        groups: dict[tuple[str, str], list[IndexedNode]] = {}
        nodes = record.nodes[1:]
        for node in nodes:
            score, name = self._named(node) if node.size or self.is_link else (0, "")
            if score:
                groups.setdefault((node.tag, name), []).append(node)
        for (_, name), members in groups.items():
            score, why = affinity(name, self.meanings), f"elements named {quoted(name)}"
            items = [item for member in members for item in _items(member)]
            yield from self._guesses(items, "name", 0.95 * score, why)
            if len(members) > 1 or not items:
                yield from self._guesses(members, "name", score * (0.6 if len(items) > len(members) else 1), why)
        for span in record.index.spans_in(record.anchor.start, record.end):
            if is_label_like(span) and (score := affinity(span.raw, self.meanings)):
                score *= 1 if is_heading(span) else 0.6
                yield from self._guesses(_under(span.node), "label", score, f"the heading {quoted(collapse(span.raw))}")
        if self.stats and self.stats.length > _PROSE and record.is_page:
            yield from self._guesses(_main_text(nodes), "shape", 0.6, "the page's longest run of paragraphs")

    def _in_json(self, record: IndexedRecord) -> Iterator[Guess]:
        for inner in record.index.inner if record.is_page else ():
            if "ld+json" in inner.holder.attributes.get("type", ""):
                yield from self._in_linked_data(inner.index)

    def _in_linked_data(self, index: PageIndex) -> Iterator[Guess]:
        for parent in index.nodes:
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

    def _guess(self, node: IndexedNode, source: str, score: float, why: str, record: IndexedRecord) -> Iterator[Guess]:
        if (text := self._text(node)) and not self._is_label(node):
            late = 0.25 * node.start / (len(node.index.text) + 1) if record.is_page else 0
            may_be_a_badge = self.stats and self.stats.fill < 0.8 and not is_struck(node)
            parts = node.descendants(8) if may_be_a_badge else (node, *node.descendants(8))
            score *= (
                0.4
                if any((is_struck(each) or is_hidden(each) or is_badge(each)) and each.size for each in parts)
                else 1
            )
            yield Guess(text, source, score * _trust_in(node) * (1 - late), why)

    def _guesses(self, nodes: Sequence[IndexedNode], source: str, score: float, why: str) -> Iterator[Guess]:
        outermost = [
            node for node, before in zip(nodes, [None, *nodes], strict=False) if not (before and before.contains(node))
        ]
        if texts := tuple(filter(None, map(self._text, outermost))):
            distinct = len(set(texts)) / len(texts)
            yield Guess(texts, source, score * _trust_in(nodes[0]) * distinct * (1 - 0.3 / len(texts)), why)

    def _is_label(self, node: IndexedNode) -> bool:
        text = self._text(node) if node.size < 30 else ""
        return not re.search(r"\d", text) and affinity(text, self.meanings) > 0.75

    def _text(self, node: IndexedNode) -> str:
        if self.is_link:
            link = node.attributes.get("src" if self.is_image else "href", "")
            return "" if link.startswith("data:") else absolute(link, node.index.page.base)
        return collapse(text_of(node.dom).replace(BREAK, " ")) if 0 < node.size < _LONGEST else ""


def _items(container: IndexedNode) -> list[IndexedNode]:
    """The entries of a list, or else paragraphs, or else children that are all of a kind."""
    inside = container.descendants(1500)
    for tag in ("li", "p"):
        found = [node for node in inside if node.tag == tag and node.size]
        if 2 * sum(node.size for node in found) > container.size:
            return found
    filled = [child for child in container.children if child.size]
    if len(filled) == 1:
        return _items(filled[0])
    return filled if len(set(map(kind_of, filled))) == 1 else []


def _under(heading: IndexedNode) -> list[IndexedNode]:
    """The entries that follow a heading, up to the next one of its rank or the end of its section."""
    section = next((above for above in heading.ancestors_or_self() if above.size > heading.size + 100), heading)
    rank = next((above.tag for above in islice(heading.ancestors_or_self(), 3) if above.tag in HEADINGS), "h6")
    following = []
    for node in heading.index.nodes[heading.last + 1 : section.last + 1]:
        if node.tag in HEADINGS and node.tag <= rank:
            break
        following.append(node)
    lists = [[node for node in following if node.tag == tag and node.size] for tag in ("li", "p", "tr")]
    return max(lists, key=lambda nodes: 1.2 ** (nodes is lists[0]) * sum(node.size for node in nodes))


def _main_text(nodes: Sequence[IndexedNode]) -> list[IndexedNode]:
    runs: dict[object, list[IndexedNode]] = {}
    for node in nodes:
        if node.tag == "p" and node.size and node.parent:
            runs.setdefault((node.depth, names_of(node.parent) or node.parent.parent, names_of(node)), []).append(node)
    return max(runs.values(), key=lambda run: sum(node.size for node in run), default=[])


def _json_texts(node: IndexedNode, is_link: bool) -> list[str]:
    if not node.children:
        return [text] if (text := collapse(node.dom.text)) else []
    keys = ("url",) if is_link else ("itemListElement", *_JSON_TEXT)
    inner = next((node.by_tag[key] for key in keys if key in node.by_tag), [])
    return [text for each in inner for text in _json_texts(each, is_link)]


def _agreement(one: Guess, other: Guess) -> float:
    """1 for the same value. Lists that word the same entries a little differently nearly agree."""
    if isinstance(one.value, str) and isinstance(other.value, str):
        return fold(one.value) == fold(other.value)
    ours, theirs = one.words, other.words
    counts = sorted((len(one.value), len(other.value)))
    return (len(ours & theirs) / (len(ours | theirs) or 1)) * (counts[0] / counts[1]) ** 3
