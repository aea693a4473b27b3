"""Labels: short text near a value that says what the value is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice

from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.lexicon import words
from wrapsmith.learner.index.names import Relevance, class_names, is_about, name_words, relevance
from wrapsmith.learner.index.nodes import CELLS, HEADINGS, IndexedNode, TextSpan, per_node, per_span
from wrapsmith.page import Element
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.text import collapse, fold
from wrapsmith.wrapper.reading import HEADER_ROWS, grid_of

LOOSE_END = "s:() \u00a0"

_LONGEST = 45
_REACH = 60  # text nodes
_LABEL_TAGS = frozenset({"th", "dt", "label", "legend", "caption"})
_LETTER = re.compile(r"[^\W\d_]")
_INLINE = re.compile(r"((?:[^\W\d_][\w.'’/()-]* ?){1,3})[:：]\s*\W?$")


class Side(StrEnum):
    """How a label stands to its value."""

    BEFORE = "before"
    EARLIER = "earlier"  # with other text between
    HEADING = "heading"
    AFTER = "after"
    NEXT = "next"  # after a value that has a label before it, so that it is the next value's
    INLINE = "inline"  # in the value's own text
    HEADER = "header"  # of its column, or of its row where the records are columns
    KEY = "key"  # in JSON, the name in a pair of a name and a value


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    side: Side
    span: TextSpan | None = None
    is_marked: bool = True
    """The page itself marks it as a label, by a colon, a tag or a class."""

    @property
    def follows(self) -> bool:
        return self.side in (Side.AFTER, Side.NEXT)

    @property
    def key(self) -> str:
        """The same for `Author:`, `Authors` and `author(s)`."""
        return _key(fold(self.text))

    def relevance(self, field: str) -> Relevance:
        is_byline = self.key in lexicon.BYLINES and relevance("author", field)
        return Relevance.SYNONYM if is_byline else relevance(self.text, field)

    def is_worded_like(self, other: "Label") -> bool:
        """Whether one is the other, or the other with words added, as `Price` and `Sale price` are."""
        ours, theirs = words(self.text), words(other.text)
        return self.key == other.key or (ours != theirs and bool(ours and theirs) and (ours < theirs or theirs < ours))


def _key(folded: str) -> str:
    return folded.rstrip(LOOSE_END + "：")


@per_span
def is_label_like(span: TextSpan) -> bool:
    """It is short and has words. Only one that is marked may hold a number, as `0 to 100 km/h` does."""
    text = span.text
    if len(text) > _LONGEST or not (letters := len(_LETTER.findall(text))):
        return False
    return (2 * letters > len(text) and not re.search(r"\d\d", text[:-3])) or is_marked(span)


@per_span
def is_marked(span: TextSpan) -> bool:
    if span.text.endswith((":", "：")) or span.node.index.text[span.end : span.end + 1] == ":":
        return True
    return any(
        node.tag in _LABEL_TAGS
        or not lexicon.LABEL.isdisjoint(name_words(node))
        or (node.tag == "td" and node.place == 0 and len(node.same_tag) == 2 and not re.search(r"\d", span.text))
        for node in span.holders
    )


@per_span
def is_heading(span: TextSpan) -> bool:
    return any(node.tag in HEADINGS for node in islice(span.node.ancestors_or_self(), 3))


def is_emphasised(span: TextSpan) -> bool:
    return span.node.tag in ("b", "strong") or is_heading(span)


@per_node
def cell_of(node: IndexedNode) -> IndexedNode | None:
    return next((above for above in node.ancestors_or_self() if above.tag in CELLS), None)


@per_node
def table_of(node: IndexedNode) -> IndexedNode | None:
    return node if node.tag == "table" else table_of(node.parent) if node.parent else None


@per_node
def grid_place(cell: IndexedNode) -> tuple[int, int] | None:
    """The row and the column in which a cell starts."""
    table = table_of(cell)
    if table is None or not isinstance(table.dom, Element) or not isinstance(cell.dom, Element):
        return None
    return grid_of(table.dom, cell.index.scope.cache).place(cell.dom)


def grid_rows(table: IndexedNode) -> list[list[Element]]:
    assert isinstance(table.dom, Element)
    return grid_of(table.dom, table.index.scope.cache).rows


def cells_above(cell: IndexedNode) -> list[IndexedNode]:
    """The cells that may head its column, from the top. One as wide as the table is a title, and is left out."""
    place, table = grid_place(cell), table_of(cell)
    rows = grid_rows(table)[: min(HEADER_ROWS, place[0])] if place and table else []
    found = (cell.index.find(row[place[1]]) for row in rows if place and place[1] < len(row) and row[0] != row[-1])
    return [each for each in dict.fromkeys(found) if each and each is not cell and 0 < each.size < 60]


def is_header_cell(cell: IndexedNode) -> bool:
    """Whether the page marks it as the header of a column."""
    row = cell.parent
    in_head = row is not None and row.parent is not None and row.parent.tag == "thead"
    return in_head or (cell.tag == "th" and (len(cell.same_tag) > 1 and (cell.sibling(1) or cell).tag == "th"))


def shown_text(node: IndexedNode) -> str:
    return collapse(text_of(node.dom).replace(BREAK, " "))


def section_of(node: IndexedNode) -> TextSpan | None:
    """The nearest heading or label before `node` that is not inside another element of its kind."""
    number = node.index.span_number(node.start - 1)
    for span in reversed(node.index.spans[max(number - _REACH, 0) : number + 1]):
        if (heads := is_heading(span)) or (is_label_like(span) and is_marked(span)):
            peer = span.node.at_depth(node.depth)
            if peer is None or peer.tag != node.tag or (peer.size == span.end - span.start and not heads):
                return span
    return None


@per_node
def icon_of(node: IndexedNode) -> tuple[IndexedNode, str | None, str] | None:
    """The picture with which an element's short text starts: its element, and the attribute and name that tell it.

    It serves as a label. The attribute is `None` for a class.
    """
    icon = node.children[0] if node.children and 0 < node.size < 120 else None
    if icon is None or icon.size or icon.start != node.start:
        return None
    for inner in (icon, *icon.descendants(3)):
        if names := [name for name in class_names(inner) if lexicon.ICON.search(name)]:
            return inner, None, names[-1]
        for key in {"use": ("href", "xlink:href"), "svg": ("data-icon", "data-testid")}.get(inner.tag, ()):
            if value := inner.attributes.get(key):
                return inner, key, value
    return None


class Labels:
    """Finds the labels in some records, each given by its text's spans. No taught value is a label."""

    def __init__(self, records: Iterable[Sequence[TextSpan]], taught: Sequence[str]) -> None:
        self._taught = set(taught)
        self._long_taught = [text for text in taught[:100] if len(text) > 5]
        keys = [{_key(span.text) for span in spans if span.end - span.start <= _LONGEST} for spans in records]
        self._count = len(keys)
        self._shared = Counter(key for own in keys for key in own)
        self._stated: dict[tuple[IndexedNode, int, int], Label | None] = {}

    def constancy(self, label: Label) -> float | None:
        """The share of the other records that have the same text, if there are others."""
        return max(self._shared[label.key] - 1, 0) / (self._count - 1) if self._count > 1 and label.span else None

    def may_be_label(self, span: TextSpan, field: str = "") -> bool:
        text = span.text
        if not is_label_like(span) or text in self._taught or span.node.tag == "title":
            return False
        if not text.endswith(":") and any(value in text for value in self._long_taught):
            return False
        # A search term is highlighted in every result, and is another on the next search.
        return len(text) < 3 or text not in span.node.index.query or is_marked(span) or is_about(span.raw, field)

    def stated(self, node: IndexedNode, start: int, floor: int = 0) -> Label | None:
        """The label that the page plainly gives the value at `start` in `node`. It stands no earlier than `floor`."""
        if (node, start, floor) not in self._stated:
            self._stated[node, start, floor] = (
                _json_label(node) if node.index.is_data else self._beside(node, start, floor) or _header(node)
            )
        return self._stated[node, start, floor]

    def _beside(self, node: IndexedNode, start: int, floor: int) -> Label | None:
        if not node.size:
            return None
        own = node.index.span_at(start)
        if inline := _inline(own, start):
            return inline
        if re.search(r"\w", node.index.text[own.start : start]):
            return None
        for span in islice(self._earlier(node, own.start, floor), 1):
            is_near = node.depth - node.common_ancestor(span.node).depth <= len(node.wrappers()) + 1
            if (
                is_near
                and self.may_be_label(span)
                and not _heads_a_column(span, node)
                and not _is_cell_before(span, node)
            ):
                label = Label(collapse(span.raw), Side.BEFORE, span, is_marked(span))
                is_constant = self._count > 2 and (self.constancy(label) or 0) > 0.5
                is_likely = is_constant and span.node.tag != "a" and not _follows_its_value(span, node)
                return label if label.is_marked or is_likely else None
        return None

    def _earlier(self, node: IndexedNode, start: int, floor: int) -> Iterator[TextSpan]:
        spans, number = node.index.spans, node.index.span_number(start - 1)
        for span in reversed(spans[max(number - _REACH, 0) : number + 1]):
            if floor <= span.start and span.end <= start and re.search(r"\w", span.raw):
                yield span

    def near(self, node: IndexedNode, start: int, end: int, within: range, field: str) -> Iterator[Label]:
        """Each text `within` the record from which a path could lead to the value at `start` to `end`."""
        if node.index.is_data:
            return
        earlier = list(self._earlier(node, start, within.start))
        heading = next((s for s in earlier if is_heading(s) or (is_label_like(s) and is_about(s.raw, field))), None)
        sides = dict(zip(earlier, (Side.BEFORE, Side.EARLIER), strict=False))
        if earlier[2:] and is_marked(earlier[0]) and is_marked(earlier[2]):  # the label of the value before
            sides[earlier[2]] = Side.EARLIER
        if heading and heading is not earlier[0]:
            sides[heading] = Side.HEADING
        for span in node.index.spans_in(end, min(end + 1, within.stop)):
            is_near = span.node.common_ancestor(node).size < end - start + 2 * _LONGEST
            if span.start == end and is_near and not is_heading(span):
                is_next = span.text.endswith(":") or (
                    self.stated(node, start, within.start) and not is_about(span.raw, field)
                )
                depths = [each.node.common_ancestor(node).depth for each in (span, *earlier[:1])]
                is_farther = depths[0] < depths[-1] and is_label_like(earlier[0]) and not is_about(span.raw, field)
                sides[span] = Side.NEXT if is_next or is_farther else Side.AFTER
        for span, side in sides.items():
            if self.may_be_label(span, field) and not _heads_a_column(span, node):
                label = Label(collapse(span.raw), side, span, is_marked(span))
                # A page's heading, and text that no other record has, are values.
                varies = any(each.tag == "h1" for each in span.holders) or (
                    self._count > 2 and self.constancy(label) == 0
                )
                is_a_first_cell = span.node.tag == "td" and span.start == within.start and not span.text.endswith(":")
                if not varies or (not is_a_first_cell and (label.is_marked or is_about(label.text, field))):
                    yield label


def _inline(span: TextSpan, start: int) -> Label | None:
    if start == span.start or not span.text[: start - span.start].rstrip("$£€¥#").endswith(":"):
        return None
    colons = span.text.count(":", 0, start - span.start)
    before = re.match(rf"(?:[^:：]*[:：]){{{colons}}}", span.raw)
    found = _INLINE.search(collapse(before[0][-80:])) if before else None
    return Label(found[0].strip(), Side.INLINE) if found else None


def _header(node: IndexedNode) -> Label | None:
    cell = cell_of(node)
    headers = [each for each in cells_above(cell) if is_header_cell(each)] if cell else []
    return Label(" ".join(map(shown_text, headers)), Side.HEADER) if headers else None


def _json_label(node: IndexedNode) -> Label | None:
    pair = node.parent.by_tag if node.parent and node.tag == "value" else {}
    return next((Label(pair[key][0].dom.text, Side.KEY) for key in lexicon.JSON_LABELS if key in pair), None)


def _heads_a_column(span: TextSpan, value: IndexedNode) -> bool:
    """Whether it is one of a row of headers, with `value` in a later row."""
    cell = next((above for above in islice(span.node.ancestors_or_self(), 3) if above.tag in CELLS), None)
    return cell is not None and is_header_cell(cell) and cell.parent is not None and not cell.parent.contains(value)


def _follows_its_value(span: TextSpan, later: IndexedNode) -> bool:
    """Whether it shares a box with the text before it and not with `later`, as `beds` in `3 beds, 2 baths` may."""
    before = span.node.index.span_at(span.start - 1) if span.start else span
    return before is not span and span.node.common_ancestor(before.node).depth > span.node.common_ancestor(later).depth


def _is_cell_before(span: TextSpan, value: IndexedNode) -> bool:
    """In a table whose columns have headers, the cell before a value is another value."""
    cell = cell_of(value)
    return cell is not None and not cell.contains(span.node) and _header(value) is not None
