"""Labels: short text near a value that says what the value is, and routes that start from them."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from wrapsmith.learner.context import Context
from wrapsmith.learner.hooks import HEADINGS, bare
from wrapsmith.learner.index import Segment, Spot
from wrapsmith.learner.names import is_about, words
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.text import collapse, fold
from wrapsmith.wrapper.ballots import POSITIONAL
from wrapsmith.xpath.steps import Step, literal

_LONGEST = 45
_LABEL_TAGS = frozenset({"th", "dt", "label", "legend", "caption"})
_LABEL_CLASSES = frozenset({"label", "key", "term", "lbl", "caption", "heading", "header"})
_BYLINES = ("by", "von", "par", "door", "por")
_LETTERS = re.compile(r"[^\W\d_]")
_LOOSE_END = "s:() \u00a0"
_HEADING_REACH = 60  # text nodes


@dataclass(frozen=True, slots=True)
class Label:
    segment: Segment
    weight: float
    follows: bool = False
    """It comes after the value, as a unit does."""
    is_own: bool = True
    """It names this value. A route from another value's label only counts from there."""

    @property
    def evidence(self) -> str:
        return "label" if self.is_own else f"{POSITIONAL} from a label"

    @property
    def text(self) -> str:
        return collapse(self.segment.raw)


def key_of(segment: Segment) -> str:
    """The same for `Author:`, `Authors` and `author(s)`."""
    return segment.text.rstrip(_LOOSE_END + "：")


def is_label_like(segment: Segment) -> bool:
    text = segment.text
    return len(text) <= _LONGEST and len(_LETTERS.findall(text)) > len(text) / 2 and not re.search(r"\d\d", text[:-3])


def is_marked(segment: Segment) -> bool:
    """Whether the page itself marks a text as a label."""
    if segment.text.endswith((":", "：")) or segment.spot.index.text[segment.end : segment.end + 1] == ":":
        return True
    for spot in _only_holders(segment):
        if spot.tag in _LABEL_TAGS or not _LABEL_CLASSES.isdisjoint(words(spot.attributes.get("class", ""))):
            return True
        if spot.tag == "td" and spot.place % 2 == 0 and len(spot.namesakes) == 2:
            return True
    return False


def stated_label(spot: Spot, value: str) -> frozenset[str]:
    """The words of the label that the page marks for a value: right before its element, or first inside it."""
    index = spot.index
    number = index.segment_number(spot.start_of(value) - 1)
    if number < 0 or index.source:
        return frozenset()
    segment = index.segments[number]
    is_beside = spot.depth - spot.meets(segment.spot).depth <= 2 and not _heads_a_column(segment, spot)
    return words(segment.raw) if is_beside and is_label_like(segment) and is_marked(segment) else frozenset()


def is_heading(segment: Segment) -> bool:
    return any(spot.tag in HEADINGS for _, spot in zip(range(3), segment.spot.lineage(), strict=False))


def _heads_a_column(segment: Segment, value: Spot) -> bool:
    """Whether it is one of a row of headers, with `value` in a later row."""
    cell = next((above for above in islice(segment.spot.lineage(), 3) if above.tag == "th"), None)
    return cell is not None and len(cell.namesakes) > 1 and cell.parent is not None and not cell.parent.holds(value)


def _only_holders(segment: Segment) -> list[Spot]:
    return [spot for spot in segment.spot.lineage() if spot.size == segment.end - segment.start]


class Labels:
    """The labels of some records. A text that many of them share is constant."""

    def __init__(self, contexts: Sequence[Context], taught: Sequence[str], records: Container[object] = ()) -> None:
        self._taught = set(taught)
        self._count = len(contexts)
        self.records = records
        self._long_taught = [text for text in taught[:100] if len(text) > 5]
        self._shared = Counter(
            key
            for context in contexts
            for key in {key_of(segment) for segment in context.index.segments_in(context.anchor.start, context.end)}
        )

    def strength(self, segment: Segment, field: str = "") -> float:
        if not is_label_like(segment) or segment.text in self._taught or segment.spot.tag == "title":
            return 0.0
        if not segment.text.endswith(":") and any(text in segment.text for text in self._long_taught):
            return 0.0
        if (
            len(segment.text) > 2
            and segment.text in segment.spot.index.query
            and not is_marked(segment)
            and not is_about(segment.raw, field)
        ):
            return 0.0  # a search term is highlighted in every result, and is another on the next search
        in_link = any(spot.tag == "a" for spot in _only_holders(segment))
        in_title = any(spot.tag == "h1" for spot in _only_holders(segment))  # which differs from page to page
        emphasised = segment.spot.tag in ("b", "strong") or is_heading(segment)
        strength = 0.92 if is_marked(segment) else 0.35 if in_link or in_title else 0.7 if emphasised else 0.5
        if (is_about(segment.raw, field) and len(segment.raw.split()) <= 3) or key_of(segment) in _BYLINES:
            strength = max(strength + 0.08, 0.9)
        shared = self._shared[key_of(segment)]
        if self._count > 1 and shared < 2:
            return strength * (0.9 if strength > 0.9 else 0.4)
        is_constant = self._count > 2 and shared >= 0.8 * self._count and not in_link and not in_title
        return max(strength, 0.75) if is_constant else strength

    def may_be_a_value(self, text: str) -> bool:
        return fold(text) in self._taught or any(map(str.isdigit, text))

    def before(self, start: int, context: Context, spot: Spot) -> str | None:
        """The key of the label right before a place, if that text is one."""
        index = spot.index
        number = index.segment_number(start - 1)
        if number >= 0 and index.segments[number].text == ":":
            number -= 1
        if number < 0 or index is not context.index or index.segments[number].start < context.anchor.start:
            return None
        return key_of(index.segments[number]) if self.strength(index.segments[number]) >= 0.7 else None

    def near(self, spot: Spot, start: int, end: int, context: Context, field: str) -> Iterator[Label]:
        index = spot.index
        if index.source:
            return
        number = index.segment_number(start - 1)
        earlier = [s for s in index.segments[max(number - _HEADING_REACH, 0) : number + 1] if s.end <= start][::-1]
        earlier = [s for s in earlier if s.start >= context.anchor.start and re.search(r"\w", s.text)]
        for distance, segment in enumerate(earlier[:3]):
            if (strength := self.strength(segment, field)) and not _heads_a_column(segment, spot):
                yield Label(
                    segment, strength * (1, 0.6, 0.45)[distance], is_own=not distance or is_about(segment.raw, field)
                )
        heading = next((s for s in earlier if is_heading(s) or (is_about(s.raw, field) and is_label_like(s))), None)
        if heading and heading not in earlier[:1] and (strength := self.strength(heading, field)):
            is_own = is_about(heading.raw, field)
            yield Label(heading, strength * (0.85 if is_own else 0.55), is_own=is_own)
        for segment in index.segments_in(end, min(end + 1, context.end)):
            if (
                segment.start == end
                and not is_marked(segment)
                and not is_heading(segment)
                and (strength := self.strength(segment, field))
            ):
                near = segment.spot.meets(spot).size < end - start + 2 * _LONGEST and len(segment.text) < 25
                yield Label(segment, min(strength, 0.8) * (1 if near else 0.4), follows=True, is_own=near)


def label_steps(label: Label, holder: Spot) -> list[Step]:
    """Steps that name `holder`, which is the label's element or one around it: exactly, then more loosely."""
    segment, step = label.segment, bare(holder)
    shown = _normalised(segment.raw)
    if holder.size == segment.end - segment.start and holder.tag != "div":
        whole = _normalised(holder.node.text)
        loose = f"translate(normalize-space(), {literal(_LOOSE_END)}, '')={literal(_loosened(whole))}"
        return [step.where(f"normalize-space()={literal(whole)}"), step.where(loose)]
    if holder is not segment.spot:
        return []
    # Comparing the text nodes spares the parser from joining all the text under every `div`.
    return [step.where(f"text()[{test}]") for test in text_tests(shown)]


def own_label(spot: Spot, field: str) -> str | None:
    """The word in a short text with a number that says what the number is."""
    text = collapse(spot.node.text) if spot.size < 120 and not spot.index.source else ""
    if not re.search(r"\d", text):
        return None
    named = (word for word in re.findall(r"[^\W\d_]{4,}", text) if words(word) <= words(field))
    is_labelled = "date" in shape_of(text) or re.match(r"[^\d:]+: ?\W{0,2}\d", text)
    opening = re.match(r"[^\W\d_]+(?=[^\d:]{0,15}:)", text) if is_labelled else None
    return next(named, opening[0] if opening else "").removesuffix("s") or None


def unit_of(spot: Spot) -> str | None:
    """The stem of the word in `467 views` or `3 replies`."""
    count = re.fullmatch(r"\d[\d.,]*[kKM]? ([^\W\d_]{4,})", collapse(spot.node.text)) if spot.size < 30 else None
    return count[1][: max(len(count[1]) - 3, 4)] if count else None


def glimpse(label: str) -> str:
    """A quick test that text with `label` in it passes, in any usual case. It goes before slower ones."""
    word = max(re.findall(r"[^\W\d_]+", label), key=len, default=label).lower()
    word = word[1:].removesuffix("s") if len(word) > 3 else word[1:]
    return f"contains(., {literal(word)}) or contains(., {literal(word.upper())})"


def contains_words(phrase: str, text: str = ".") -> str:
    """A test for `phrase`, which is in lower case, in any case."""
    letters = "".join(dict.fromkeys(char for char in phrase if char.upper() != char and len(char.upper()) == 1))
    return f"contains(translate({text}, {literal(letters.upper())}, {literal(letters)}), {literal(phrase)})"


def text_tests(text: str) -> list[str]:
    shown = _normalised(text)
    loose = f"translate(normalize-space(), {literal(_LOOSE_END)}, '')={literal(_loosened(shown))}"
    return [f"normalize-space()={literal(shown)}", loose]


def _normalised(text: str) -> str:
    """As XPath's `normalize-space` has it, which keeps no-break spaces."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def _loosened(text: str) -> str:
    return text.translate(dict.fromkeys(map(ord, _LOOSE_END)))
