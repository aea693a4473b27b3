"""The ways to read a value at the place where it was seen: whole, as a text node, less a child, or cut out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from wrapsmith.learner.hooks import HEADINGS, Hooks, attribute_step, bare, counted, marks
from wrapsmith.learner.index import Segment, Spot
from wrapsmith.learner.sightings import Sighting
from wrapsmith.page.text import BLOCKS, text_of
from wrapsmith.values.patterns import LINE_BREAK, cut, token_shape
from wrapsmith.values.text import fold, occurrences
from wrapsmith.wrapper.reading import as_lines
from wrapsmith.xpath.steps import Step

_EMPHASIS = frozenset({"b", "strong", "em", "i", "mark", "font", "u"})
_NOT_BLANK = "normalize-space()"
_LONGEST_TEXT = 4000
_MOST_PATTERNS = 7
_CONTEXT_TOKEN = re.compile(r"[^\W\d_]+|\d+|\s|.", re.DOTALL)


@dataclass(frozen=True)
class Way:
    """Select `spot`, take the `tail` steps from it, and read with the locator keys in `options`."""

    spot: Spot
    cost: float
    tail: tuple[Step, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    label: str | None = None
    """Constant text beside the value, on which the reading itself rests."""
    start: int | None = None
    """Where the value starts in the page's text, if that is not where `spot` does."""


def ways_to_read(sighting: Sighting, hooks: Hooks) -> Iterator[Way]:
    spot, cost = sighting.spot, sighting.cost
    if sighting.attribute:
        tail = (attribute_step(sighting.attribute),)
        if sighting.is_whole:
            yield Way(spot, cost, tail)
        else:
            yield from _cuts(spot, tail, as_lines(spot.attributes[sighting.attribute]), sighting.form, cost)
    elif sighting.is_whole:
        yield from _wholes(spot, cost)
    elif sighting.left_out:
        yield from _without(sighting, sighting.left_out, hooks)
    else:
        yield from _parts(sighting, hooks)


def ways_beside(sighting: Sighting, anchor: Spot) -> Iterator[Way]:
    """From a record's anchor to loose text among its siblings, as in `<b>Dune</b><br>Author: Frank Herbert<br>`."""
    parent, index = sighting.spot, anchor.index
    if (
        parent is not anchor.parent
        or not sighting.is_text
        or index.segment_number(sighting.start) != index.segment_number(sighting.end - 1)
    ):
        return
    segment = index.segments[index.segment_number(sighting.start)]
    follows = segment.start >= anchor.end
    passed = index.segments_in(anchor.end, segment.end) if follows else index.segments_in(segment.start, anchor.start)
    text = Step("text()", (_NOT_BLANK,), "following-sibling" if follows else "preceding-sibling")
    count = sum(each.spot is parent for each in passed[:100])
    for tail, extra in [(text.where(count), 0.03 * count)] + [(text, 0.04)] * follows:
        if segment.end - segment.start != len(sighting.form):
            yield from _cuts(anchor, (tail,), as_lines(segment.raw), sighting.form, sighting.cost + extra)
        elif tail is not text:
            yield Way(anchor, sighting.cost + extra, (tail,))


def _wholes(spot: Spot, cost: float) -> Iterator[Way]:
    """An element, and those around it that hold no other text."""
    same = [above for above in spot.lineage() if above.size == spot.size and above.tag not in ("", "body", "html")]
    if spot.index.source or not same:
        same = [spot]
    block = next((above for above in same if above.tag in BLOCKS), same[-1])
    is_named = (bool(marks(spot)) and spot.tag not in _EMPHASIS) or spot.tag == "time"
    for each in dict.fromkeys([*same[:3], block]):
        is_emphasis = each.tag in _EMPHASIS and each is not same[-1] and not marks(each)
        is_wider = each.depth < block.depth or (is_named and each is not spot and each.tag not in HEADINGS)
        yield Way(each, cost + 0.06 * is_emphasis + 0.03 * is_wider)


def _parts(sighting: Sighting, hooks: Hooks) -> Iterator[Way]:
    spot, cost, form = sighting.spot, sighting.cost, sighting.form
    segments = spot.index.segments_in(sighting.start, sighting.end)
    fills_segments = (segments[0].start, segments[-1].end) == (sighting.start, sighting.end)
    if len(segments) == 1 and spot.children and not spot.index.source:
        for holder, tail, extra in _text_nodes(segments[0]):
            if fills_segments:
                yield Way(holder, cost + extra, tail, start=sighting.start)
            else:
                yield from _cuts(holder, tail, as_lines(segments[0].raw), form, cost + extra, sighting.start)
        if not fills_segments:  # a cut by a label finds its line by itself
            lines = _cuts(spot, (Step("text()"),), as_lines(segments[0].raw), form, cost + 0.03, sighting.start)
            yield from (way for way in lines if way.label)
    if fills_segments:
        yield from _without_children(sighting, hooks)
        inside = [child for child in spot.children if child.size and sighting.start <= child.start < sighting.end]
        if len(inside) > 1 and sum(child.size for child in inside) == len(form) and len({c.tag for c in inside}) == 1:
            yield Way(spot, cost + 0.05, (bare(inside[0]),), {"join": True}, start=sighting.start)
        cost += 0.12
    if spot.size < _LONGEST_TEXT + len(form):
        text = as_lines(spot.node.text if spot.index.source else text_of(spot.node))
        yield from _cuts(spot, (), text, form, cost, sighting.start)
        if spot.parent and spot.parent.size == spot.size and not spot.index.source:
            yield from _cuts(spot.parent, (), text, form, cost + 0.02, sighting.start)


def _text_nodes(segment: Segment) -> Iterator[tuple[Spot, tuple[Step, ...], float]]:
    spot = segment.spot
    own = [each for each in spot.index.segments_in(spot.start, spot.end) if each.spot is spot]
    number = own.index(segment) + 1
    text = Step("text()", (_NOT_BLANK,))
    yield spot, (text if number == 1 else text.where(number),), 0.02 if len(own) == 1 else 0.1
    if len(own) > 1 and number == len(own):
        yield spot, (text.where("last()"),), 0.11
    before = [child for child in spot.children if child.end == segment.start and child.tag != "br"]
    if before and before[0].size:
        yield before[0], (text.where(1).along("following-sibling"),), 0.03


def _without_children(sighting: Sighting, hooks: Hooks) -> Iterator[Way]:
    spot = sighting.spot
    outside = list(_outside(spot, sighting.start, sighting.end))
    if not outside or sum(child.size for child in outside) + len(sighting.form) != spot.size:
        return
    yield from _without(sighting, outside, hooks)
    kept = [child for child in spot.children if child.size and sighting.start <= child.start < sighting.end]
    if len(outside) > 1 and not kept:
        yield Way(spot, sighting.cost + 0.04, options={"without": "*"}, start=sighting.start)
    if len(kept) == 1 and all(child.parent is spot for child in outside):  # `by` and a link, among other links
        others = [(f"*[not(self::{hook.step})]", 0.05) for hook in hooks.of(kept[0], repeated=True)[:1]]
        for without, extra in [*others, (f"*[position() != {kept[0].place + 1}]", 0.1)]:
            yield Way(spot, sighting.cost + extra, options={"without": without}, start=sighting.start)


def _without(sighting: Sighting, outside: Sequence[Spot], hooks: Hooks) -> Iterator[Way]:
    spot = sighting.spot
    named = list(map(hooks.step_for, outside))
    spellings = [(named, 0.0), (list(map(bare, outside)), 0.02)]
    for steps, extra in spellings + [(list(map(counted, outside)), 0.1)] * bool(sighting.left_out):
        paths = dict.fromkeys(("" if c.parent is spot else ".//") + str(s) for c, s in zip(outside, steps, strict=True))
        if len(paths) <= 4:
            yield Way(spot, sighting.cost + extra, options={"without": " | ".join(paths)}, start=sighting.start)


def _outside(spot: Spot, start: int, end: int) -> Iterator[Spot]:
    for child in spot.children:
        if child.size and (child.end <= start or child.start >= end):
            yield child
        elif child.start < start or child.end > end:
            yield from _outside(child, start, end)


def _cuts(
    spot: Spot, tail: tuple[Step, ...], text: str, form: str, cost: float, at: int | None = None
) -> Iterator[Way]:
    for start, end in occurrences(form, text)[:2]:
        for options, extra in patterns(text, start, end):
            label = next((c.strip() for c in (options.get("after"), options.get("before")) if c and _is_wordy(c)), None)
            yield Way(spot, cost + extra, tail, options, label, at)


def patterns(text: str, start: int, end: int) -> list[tuple[dict[str, Any], float]]:
    """The likeliest keys that cut `text[start:end]` out of `text`, each with a cost."""
    value = text[start:end]
    shape = token_shape(value).replace(LINE_BREAK, " ")
    shapes = [(None, 0.0)] + ([(shape, 0.0)] if len(shape) <= 16 and ("9" in shape or shape == "a") else [])
    found = []
    for after, after_cost in [(None, 0.0), *_contexts(text[:start], leading=True)]:
        for before, before_cost in [(None, 0.0), *_contexts(text[end:], leading=False)]:
            for token_kinds, _ in shapes:
                keys = {"after": after, "before": before, "shape": token_kinds}
                options: dict[str, Any] = {key: given for key, given in keys.items() if given is not None}
                for occurrence in (1, -1, 2, 3, -2, 4, 5) if options else ():
                    part = cut(text, after, before, token_kinds, occurrence)
                    if part is not None and fold(part) == fold(value):
                        cost = after_cost + before_cost + _pattern_cost(options, occurrence, text, start, end)
                        found.append((options | ({} if occurrence == 1 else {"occurrence": occurrence}), cost))
                        break
    found = sorted(found, key=lambda pattern: pattern[1])[:_MOST_PATTERNS]
    if "9" in shape and " " not in shape and shape != "9":  # a code may have other shapes, and is still one word
        starts = [(" ", 0.0), *_contexts(text[:start], leading=True)]
        for after, cost in [each for each in starts if cut(text, each[0], " ") == value][:1]:
            found.append(({"after": after, "before": " "}, cost + 0.06))
    return found


def _pattern_cost(options: dict[str, Any], occurrence: int, text: str, start: int, end: int) -> float:
    cost = 0.01 * len(options) + (0 if occurrence == 1 else 0.03 if occurrence == -1 else 0.08)
    shape = options.get("shape")
    if shape and "a" in shape:
        cost += 0.06 if "9" in shape else 0.12  # the number of words may vary
    if shape and len(options) == 1 and not re.search(r"\w", text[:start] + text[end:]):
        cost += 0.03  # only punctuation is to go, so a value of another shape should stay whole
    if shape == "9" and "before" in options:
        cost += 0.01
    if shape and len(options) == 1 and re.search(r"\d", text[:start] + text[end:]):
        cost += 0.08
    if not any(_is_wordy(options.get(key)) for key in ("after", "before")) and re.search(
        r"[^\W\d_]:\s*$", text[:start]
    ):
        cost += 0.05  # it ignores a label
    return cost


def _contexts(text: str, *, leading: bool) -> Iterator[tuple[str, float]]:
    """Ever longer pieces of `text` next to the value, up to three words and never a number."""
    tokens = _CONTEXT_TOKEN.findall(text[-60:] if leading else text[:60])
    tokens = tokens[::-1] if leading else tokens
    if tokens[:1] == [LINE_BREAK]:
        yield LINE_BREAK, 0.0
    tokens = [" " if token.isspace() else token for token in tokens] + [" "]
    taken: list[str] = []
    words = given = 0
    for token, following in pairwise(tokens):
        if token.isdigit() or words == 3 or given == 4:
            return
        taken.append(token)
        words += token.isalpha()
        if token == " " or (not token.isalpha() and not following.isalnum() and following != " "):
            continue
        # The space beyond a word keeps it from matching inside a longer one.
        piece = [*taken, " "] if following == " " and (token.isalpha() or taken[0] == " ") else taken
        context = "".join(reversed(piece) if leading else piece)
        given += 1
        yield context, 0.02 * max(words - 1, 0) + (0.03 if words and not leading else 0)
        if not leading and token.isalpha() and token.endswith("s") and len(token) > 3 and words == 1:
            yield "".join(taken)[:-1], 0.02


def _is_wordy(context: str | None) -> bool:
    return context is not None and re.search(r"[^\W\d_]{3}", context) is not None


def separators(text: str, forms: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The keys that split `text` into values, if `forms` are some of them."""
    spans = [found[0] for form in forms if (found := occurrences(form, text))]
    if len(spans) < len(forms):
        return
    start, end = min(spans)[0], max(spans)[1]
    between = [text[left[1] : right[0]] for left, right in pairwise(sorted(spans))]
    mark = re.search(r"[,;|/·•、，\n]|\s[-–&+]\s|\sand\s", between[0] if between else text[end : end + 2] or ",")
    separator = mark[0] if mark else " " if between and between[0] == " " else None
    if separator is None:
        return
    if separator in ",/" and f"{separator} " in text:
        separator += " "
    if not text[:start].strip() or separator in text[:start]:
        yield {"split": separator}
    for after, _ in _contexts(text[:start], leading=True):
        yield {"split": separator, "after": after}
        if separator != LINE_BREAK and LINE_BREAK in text[end:]:
            yield {"split": separator, "after": after, "before": LINE_BREAK}
