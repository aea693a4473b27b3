"""Find every place where a page shows a value."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from wrapsmith.learner.context import Context
from wrapsmith.learner.examples import Wanted, is_alone
from wrapsmith.learner.gaps import with_gaps
from wrapsmith.learner.index import Index, Segment, Spot
from wrapsmith.learner.names import is_aside, words
from wrapsmith.page.links import holds_link
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.spellings import spellings
from wrapsmith.values.text import collapse, fold, occurrences

_MOST = 3000  # occurrences that are looked at
_MOST_PARTS = 40
_SMALL_JSON = 60_000
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_FURNITURE = frozenset({"nav", "footer", "aside", "select", "button"})
_FURNITURE_WORDS = frozenset({"breadcrumb", "crumb", "menu", "nav", "share", "modal", "popup", "tooltip", "sticky"})
_TEXT_ATTRIBUTES = frozenset({"content", "datetime", "value"})


@dataclass(frozen=True, slots=True)
class Sighting:
    spot: Spot
    """The lowest element that holds the whole value."""
    form: str
    cost: float
    """0 for the whole of an element's visible text, and more the less likely it is to be what the person meant."""
    attribute: str | None = None
    start: int = 0
    is_whole: bool = True
    left_out: tuple[Spot, ...] = ()
    """For a value with a gap in it, the elements of `spot` that are no part of it."""

    @property
    def end(self) -> int:
        return self.start + len(self.form)

    @property
    def is_text(self) -> bool:
        return self.attribute is None and self.spot.index.source is None


def sight(wanted: Wanted, context: Context) -> list[Sighting]:
    """The places inside `context`, the likeliest first."""
    index = context.index
    forms = _forms(wanted, context)
    found = [each for form in forms for each in _in_text(form, wanted, index, context.anchor.start, context.end)]
    # People type what they see, and a picture's description or a tooltip may stray from it in other records.
    unseen = 0.1 if not context.is_page and any(each.is_whole for each in found) else 0.0
    found += [each for form in forms for each in _in_attributes(form, wanted, context, unseen)]
    if wanted.may_be_link:
        known = {(each.spot, each.attribute) for each in found if each.is_whole}
        found += [
            Sighting(spot, wanted.form, standing(spot), name, spot.start)
            for spot, name in index.links.get(index.link_key(wanted.text), ())
            if context.holds(spot) and (spot, name) not in known
        ]
    is_shown = any(each.is_whole for each in found)
    for inner in index.embedded if context.is_page or not is_shown else ():
        is_linked_data = "ld+json" in inner.holder.attributes.get("type", "")
        if context.holds(inner.holder) and (is_linked_data or not is_shown or len(inner.text) < _SMALL_JSON):
            for form in forms:
                if form in inner.text:
                    extra = 0.15 if is_linked_data else 0.35
                    found += _in_text(form, wanted, inner.index, 0, len(inner.text), extra)
    if not any(each.is_text for each in found):
        found += [
            Sighting(spot, wanted.form, 0.15 + 0.02 * len(left_out) + standing(spot), None, at, False, left_out)
            for spot, at, left_out in with_gaps(wanted.form, index, context.anchor.start, context.end)
        ]
    return sorted(found, key=lambda each: each.cost)


def _forms(wanted: Wanted, context: Context) -> list[str]:
    """The value folded, and if it has a type, the spellings of it that `context` holds."""
    forms = [wanted.form]
    if wanted.type != "text":
        segments = context.index.segments_in(context.anchor.start, context.end)
        holders = dict.fromkeys(s for each in segments for s in (each.spot, each.spot.parent) if s and s.size < 40)
        texts = [segment.raw for segment in segments] + [spot.node.text for spot in holders if spot.children]
        texts += [spot.attributes[name] for spot, name, _ in context.index.attribute_list if name in _TEXT_ATTRIBUTES]
        for text in dict.fromkeys(collapse(text) for text in texts if len(text) < 500):
            for start, end in spellings(wanted.type, wanted.text, text):
                is_short = len(text) < end - start + 12 and is_alone(text, (start, end))
                forms.append(fold(text if is_short else text[start:end]))
    return list(dict.fromkeys(forms))


def is_picked(sighting: Sighting, wanted: Wanted) -> bool:
    """Whether it is the place that was clicked. Any place will do for a typed value."""
    picked = wanted.picked
    if picked is None:
        return True
    if wanted.attribute:
        return sighting.spot is picked and sighting.attribute == wanted.attribute
    return sighting.attribute is None and picked.holds(sighting.spot)


def is_hidden(spot: Spot) -> bool:
    return "hidden" in spot.attributes or _HIDDEN.search(spot.attributes.get("style", "")) is not None


def _in_text(form: str, wanted: Wanted, index: Index, start: int, end: int, extra: float = 0) -> Iterator[Sighting]:
    parts = []
    for at in islice(_find_all(index.text, form, start, end), _MOST):
        first = index.segments[index.segment_number(at)]
        last = index.segments[index.segment_number(at + len(form) - 1)]
        spot = first.spot.meets(last.spot)
        if index.source and first is not last:
            continue
        if (first.start, last.end) != (at, at + len(form)):
            parts.append((last.end - first.start, at, spot, first, last))
            continue
        is_whole = spot.size == len(form)
        spelling = 0.1 if first is last and _differs_in_case(first.raw, wanted.text) else 0
        fragment = 0 if is_whole else 0.05 if first is last else 0.15
        yield Sighting(spot, form, extra + spelling + fragment + standing(spot), None, at, is_whole)
    seen: set[Segment] = set()
    for size, at, spot, first, last in sorted(parts, key=lambda part: part[:2])[: _MOST_PARTS * 5]:
        raw = first.raw if first is last else text_of(spot.node).replace(BREAK, " ")
        if first not in seen and len(seen) < _MOST_PARTS and (spans := occurrences(form, raw)):
            seen.add(first)
            spelling = 0.2 if all(_differs_in_case(raw[a:b], wanted.text) for a, b in spans) else 0
            yield Sighting(spot, form, extra + spelling + _part_cost(size, form) + standing(spot), None, at, False)


def _in_attributes(form: str, wanted: Wanted, context: Context, extra: float) -> Iterator[Sighting]:
    attributes = context.index.attribute_list
    text, starts = context.index.attribute_text
    first = bisect_left(attributes, context.anchor.order, key=lambda entry: entry[0].order)
    last = bisect_right(attributes, context.last, key=lambda entry: entry[0].order)
    numbers = {bisect_right(starts, at) - 1 for at in islice(_find_all(text, form, starts[first], starts[last]), _MOST)}
    parts = 0
    for number in sorted(numbers, key=lambda number: (len(attributes[number][2]), number))[: _MOST_PARTS * 5]:
        spot, name, folded = attributes[number]
        cost = extra + standing(spot) + (0.12 if name in _TEXT_ATTRIBUTES else 0.22)
        if len(form) < 4 and name not in _TEXT_ATTRIBUTES:
            cost += 0.15  # a short value turns up by chance
        if wanted.text not in spot.attributes[name] and wanted.text.casefold() in spot.attributes[name].casefold():
            cost += 0.3  # a slug in a link is not the title
        if folded == form:
            yield Sighting(spot, form, standing(spot) if holds_link(name) else cost, name, spot.start)
        elif parts < _MOST_PARTS and occurrences(form, spot.attributes[name]):
            parts += 1
            yield Sighting(spot, form, cost + _part_cost(len(folded), form), name, spot.start, False)


def _part_cost(size: int, form: str) -> float:
    return 0.2 + min((size - len(form)) / 300, 0.3) + 0.4 * (not re.search(r"\w", form))


def _differs_in_case(shown: str, typed: str) -> bool:
    shown = collapse(shown)
    return shown != typed and shown.casefold() == typed.casefold()


def standing(spot: Spot) -> float:
    """The cost of standing where a page keeps menus, suggestions and hidden copies."""
    if spot.index.source:
        return 0.01 * min(spot.depth, 8)
    for above in spot.lineage():
        if above.tag in ("body", "main"):
            break
        names = above.attributes.get("class", "") + " " + above.attributes.get("id", "")
        if above.tag in _FURNITURE or is_hidden(above):
            return 0.18
        if above.size * 3 < len(spot.index.text) and (is_aside(names) or not _FURNITURE_WORDS.isdisjoint(words(names))):
            return 0.15
    return 0.08 if spot.tag == "title" else 0.0


def _find_all(text: str, part: str, start: int, end: int) -> Iterator[int]:
    while (start := text.find(part, start, end)) >= 0:
        yield start
        start += 1
