"""How much an element and its value look like those of the examples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from wrapsmith.learner.context import Context
from wrapsmith.learner.hooks import icon_of, marks
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kin import kind_of, overlap
from wrapsmith.learner.labels import Labels
from wrapsmith.learner.names import is_badge
from wrapsmith.learner.sightings import is_hidden
from wrapsmith.page.grid import enclosing
from wrapsmith.values.patterns import token_shape
from wrapsmith.values.shapes import is_odd, shape_of
from wrapsmith.values.text import collapse, fold
from wrapsmith.wrapper.reading import grid_of

STRUCK_TAGS = ("del", "s", "strike")

_STRUCK = re.compile(
    r"strike|line-through|crossed|(?:old|was|former|previous|original)[-_]*price|price[-_]*(?:old|was)|\b(?:was|old)\b",
    re.I,
)
_TRAITS = {
    "tag": 1.0,
    "marks": 2.5,
    "marks above": 1.5,
    "path": 1.0,
    "places": 0.7,
    "label": 3.0,
    "column": 3.0,
    "neighbours": 0.7,
    "children": 0.5,
    "struck": 4.0,
}
_IN_PROSE = frozenset({"a", "b", "strong", "em", "i", "br", "sup", "sub"})
_LEVELS = 5
_DECOYS = 12

Traits = dict[str, frozenset[object]]


@dataclass(frozen=True, slots=True)
class Target:
    """Where an example's value is."""

    context: Context
    spot: Spot
    text: str


def is_struck(spot: Spot) -> bool:
    looks = f"{spot.attributes.get('class', '')} {spot.attributes.get('style', '')}"
    return spot.tag in STRUCK_TAGS or _STRUCK.search(looks) is not None


def is_extra(spot: Spot) -> bool:
    """Whether it is the kind of child that a person would not copy with its parent's text."""
    return is_struck(spot) or is_hidden(spot) or is_badge(spot.attributes.get("class", ""))


class Likeness:
    def __init__(self, labels: Labels, targets: Sequence[Target]) -> None:
        self._labels, self._targets = labels, targets
        self._traits: dict[tuple[Context, Spot], Traits] = {}
        self._places: dict[tuple[Context, Spot], tuple[float, float, Spot | None]] = {}
        self._by_text: dict[str, float] = {}
        self._texts = list(dict.fromkeys(target.text for target in targets))[:8]
        self._patterns = set(map(_pattern, self._texts))
        self._shapes = {shape_of(text) for text in self._texts}
        self._decoys = [(target.context, decoy) for target in targets[:4] for decoy in self._decoys_of(target)]
        self._is_cut = any(target.spot.size != len(fold(target.text)) for target in targets[:4])
        sections = {_linked_section(target.spot) for target in targets}
        self._section = sections.pop() if len(sections) == 1 else None
        self._other_sections = {_linked_section(decoy) for _, decoy in self._decoys} - {None, self._section}

    def gain(self, context: Context, spot: Spot | None, text: str) -> float:
        """Positive if this is likelier to be the field's value than that the record has none."""
        if spot is None:
            return 0.35 * self.of_text(text) - 0.2
        if (context, spot) not in self._places:
            decoys = [(self._compare((context, spot), other), other[1]) for other in self._decoys]
            closest = max(decoys, key=lambda decoy: decoy[0], default=(0.0, None))
            self._places[context, spot] = self.of_place(context, spot), closest[0], closest[1]
        near, decoy, like = self._places[context, spot]
        words = self.of_text(text)
        if like is not None and like.size and not self._is_cut:  # the words too may be those of the neighbour
            ours = max(_text_likeness(text, example) for example in self._texts)
            decoy += 0.4 * (_text_likeness(text, collapse(like.node.text)) - ours)
        traits = self._traits_of(context, spot)
        is_named = traits["marks"] or traits["label"] or traits["column"]
        if is_named and near > 0.8 and decoy < near - 0.1 and words < 0:  # `Sold out` where the price goes is the price
            words *= 0.15
        return (
            0.65 * near
            - 0.45 * min(max(decoy - near - 0.02, 0) / 0.12, 1)
            - 0.5 * self.leads_elsewhere(spot)
            + 0.35 * words
            - 0.42
        )

    def leads_elsewhere(self, spot: Spot) -> bool:
        """Whether it links to another part of the site than all the examples do, as some of their neighbours do."""
        return self._section is not None and _linked_section(spot) in self._other_sections

    def of_place(self, context: Context, spot: Spot) -> float:
        return max(self._compare((context, spot), (target.context, target.spot)) for target in self._targets[:8])

    def of_kind(self, spot: Spot) -> float:
        """As one of several values, whose place and neighbours may be any."""
        return max(
            0.35 * (spot.tag == known.tag)
            + 0.5 * overlap(marks(spot), marks(known))
            + 0.15 * _has_same_children(spot, known)
            for known in (target.spot for target in self._targets[:8])
        )

    def of_text(self, text: str) -> float:
        if text not in self._by_text:
            best = max(_text_likeness(text, example) for example in self._texts)
            breaks_pattern = len(self._texts) > 1 and len(self._patterns) == 1 and _pattern(text) not in self._patterns
            oddness = 0.8 * is_odd(text, self._shapes) + 0.4 * self._lacks_their_words(text)
            self._by_text[text] = best - oddness - 0.2 * breaks_pattern
        return self._by_text[text]

    def _lacks_their_words(self, text: str) -> bool:
        """Examples that differ and yet start or end alike, as `by Ann` and `by Bo` do, set a pattern."""
        if len(self._texts) < 2:
            return False
        for end in (0, -1):
            shared = {example.split()[end] for example in self._texts}
            if len(shared) == 1 and not re.search(r"\d", word := shared.pop()) and word.rstrip("s") not in text:
                return True
        return False

    def _decoys_of(self, target: Target) -> list[Spot]:
        """Elements near an example's value that are known not to be it."""
        spot, context = target.spot, target.context
        wanted = [other.spot for other in self._targets]
        around = spot.index.spots[max(spot.order - 60, 0) : spot.order + 60]
        others = [
            other
            for other in around
            if other.tag == spot.tag
            and (context.holds(other) or spot.index is not context.index)
            and bool(other.size) == bool(spot.size)
            and not any(other.holds(one) or one.holds(other) for one in wanted)
            and not (spot.size and other.text == spot.text)
        ]
        return sorted(others, key=lambda other: abs(other.order - spot.order))[:_DECOYS]

    def _compare(self, one: tuple[Context, Spot], other: tuple[Context, Spot]) -> float:
        ours, theirs = self._traits_of(*one), self._traits_of(*other)
        shared = total = 0.0
        for name, weight in _TRAITS.items():
            if ours[name] or theirs[name]:
                shared += weight * overlap(ours[name], theirs[name])
                total += weight
        return shared / total

    def _traits_of(self, context: Context, spot: Spot) -> Traits:
        if (context, spot) not in self._traits:
            floor = context.anchor.depth - bool(context.run) if context.holds(spot) else spot.depth - 3
            line = [
                each for each in islice(spot.lineage(), _LEVELS) if each.depth > floor and each is not context.anchor
            ]
            label = self._labels.before(spot.start, context, spot)
            around = {offset: spot.sibling(offset) for offset in (-1, 1)}
            self._traits[context, spot] = {
                "tag": frozenset([spot.tag]),
                "marks": marks(spot),
                "marks above": frozenset(mark for each in line[1:] for mark in marks(each)),
                "path": frozenset((level, each.tag) for level, each in enumerate(line[1:])),
                "places": frozenset(
                    (level, place)
                    for level, each in enumerate(line)
                    for place in (each.position, each.position - len(each.namesakes))
                ),
                "label": frozenset(filter(None, [label, *(icon_of(each) for each in line[:2]), _json_label(spot)])),
                "column": frozenset(_column(spot, context)),
                "neighbours": frozenset((at, each and kind_of(each)) for at, each in around.items()),
                "children": frozenset(child.tag for child in spot.children[:20]),
                "struck": frozenset([True] if any(map(is_struck, line)) else []),
            }
        return self._traits[context, spot]


def _linked_section(spot: Spot) -> str | None:
    section = re.match(r"(?:(?:https?:)?//[^/]*)?(/[a-z_-]{2,}/)", spot.attributes.get("href", ""))
    return section[1] if section else None


def _json_label(spot: Spot) -> str | None:
    """The name in a pair of a name and a value."""
    pair = spot.parent.by_tag if spot.index.source and spot.parent and spot.tag == "value" else {}
    return next((pair[key][0].text for key in ("name", "label", "key") if key in pair), None)


def _has_same_children(one: Spot, other: Spot) -> float:
    return overlap(frozenset(one.by_tag) - _IN_PROSE, frozenset(other.by_tag) - _IN_PROSE)


def _column(spot: Spot, context: Context) -> list[int]:
    """Its column, in a table whose records are rows, or its row, in one whose records are columns."""
    cell = enclosing(spot.node, "td", "th")
    table = enclosing(cell, "table")
    if context.anchor.tag not in ("tr", "td", "th") or cell is None or table is None:
        return []
    place = (
        grid_of(table, context.scope.visit).place(cell) if table == enclosing(context.anchor.node, "table") else None
    )
    return [place[context.anchor.tag == "tr"]] if place else []


@lru_cache(maxsize=4096)
def _pattern(text: str) -> str:
    """The tokens of `text`, with any run of words as one."""
    return "prose" if len(text) > 60 else re.sub(r"a(?:[ ,.'’-]+a)+", "a", token_shape(text))


def _text_likeness(text: str, example: str) -> float:
    length = (min(len(text), len(example)) + 10) / (max(len(text), len(example)) + 10)
    same_tokens = _pattern(text) == _pattern(example)
    return 0.35 * (shape_of(text) == shape_of(example)) + 0.3 * same_tokens + 0.35 * min(1, 1.5 * length)
