"""What could be read at each slot of some aligned records: its text, a part of that, or an attribute."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from wrapsmith.learner.index.labels import Label, Labels, Side, shown_text
from wrapsmith.learner.index.names import is_struck, names_of
from wrapsmith.learner.index.nodes import IndexedNode, TextSpan
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.suggesting.alignment import LABELLED, Slot, aligned
from wrapsmith.learner.suggesting.lists import is_markup
from wrapsmith.page import Element
from wrapsmith.page.display import image_attribute
from wrapsmith.page.links import absolute, holds_link
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.suggest import suggest_type
from wrapsmith.values.text import collapse, fold

_ATTRIBUTES = frozenset({"href", "datetime", "content", "title", "alt", "aria-label", "value"})
_EMPHASIS = frozenset({"b", "em", "font", "i", "mark", "span", "strong", "u"})
_MOST_TEXT_NODES = 6
_LONGEST_ATTRIBUTE = 600
_LONGEST_PRICE = 40
_LONGEST_DATE = 20
_SEPARATOR = re.compile(r"(?:^|\s)[-–—/]+(?:\s|$)|\s*[|·•]\s*")
_WORD = re.compile(r"\w")


class Reading(StrEnum):
    ELEMENT = "element"
    TEXT_NODE = "text node"
    AFTER_LABEL = "after a label"
    PIECE = "piece"  # between separators
    ATTRIBUTE = "attribute"


class Place(NamedTuple):
    """Where one value stands. `folded` is the value, and `start` its offset in the page's text."""

    node: IndexedNode
    folded: str
    start: int
    attribute: str | None = None
    part: str | None = None
    """The value, if it is not all of the element's text."""
    struck: tuple[IndexedNode, ...] = ()
    """What the page strikes out in it, which is no part of the value."""

    @staticmethod
    def of(node: IndexedNode, attribute: str | None = None) -> "Place":
        if attribute is None and (struck := _struck_in(node)):
            text = collapse(text_of(node.dom, {each.dom for each in struck}).replace(BREAK, " "))
            return Place(node, fold(text), node.start, None, text, struck)
        if attribute is None:
            return Place(node, node.text, node.start)
        text = node.attributes[attribute]
        text = absolute(text, node.index.page.base) if holds_link(attribute) else collapse(text)
        return Place(node, fold(text), node.start, attribute, text)

    @property
    def end(self) -> int:
        return self.node.end if self.struck else self.start + len(self.folded)

    @property
    def text(self) -> str:
        if self.part is not None:
            return self.part
        return shown_text(self.node) if is_markup(self.node.index) else collapse(self.node.dom.text)


def _struck_in(node: IndexedNode) -> tuple[IndexedNode, ...]:
    """As an old price is, beside the new one."""
    if not node.children or node.size > _LONGEST_PRICE or not is_markup(node.index):
        return ()
    struck = tuple(each for each in node.children if each.size and is_struck(each))
    return struck if sum(each.size for each in struck) < node.size else ()


@dataclass(eq=False)
class Column:
    cells: dict[IndexedRecord, list[Place]]
    """The records that have no value are not in it."""
    reading: Reading
    slot: Slot | None = None
    many: bool = False
    label: Label | None = None
    shortened: "Column | None" = None
    """For an attribute, the text that shows only its start."""

    @cached_property
    def first(self) -> Place:
        return next(iter(self.cells.values()))[0]

    @cached_property
    def values(self) -> dict[IndexedRecord, tuple[str, ...]]:
        return {record: tuple([place.folded for place in places]) for record, places in self.cells.items()}

    @cached_property
    def texts(self) -> list[str]:
        """A few of its values, as the page shows them."""
        return [places[0].text for places in list(self.cells.values())[:5]]

    @cached_property
    def length(self) -> int:
        """Of all its values together."""
        return sum(len(text) for texts in self.values.values() for text in texts)

    @property
    def width(self) -> float:
        """The mean length of a record's values."""
        return self.length / len(self.cells)

    @cached_property
    def variety(self) -> int:
        return len(set(self.values.values()))

    @cached_property
    def is_a_series(self) -> bool:
        """Whether it has several values of one build, whose number varies."""
        if not self.many or (counts := len(set(map(len, self.cells.values())))) < 2:
            return False
        nodes = [place.node for places in self.cells.values() for place in places[:6]]
        builds = Counter(map(item_build, nodes))
        (names, spans), count = builds.most_common(1)[0]
        is_an_item = nodes[0].tag in ("a", "li") or ((bool(names) or counts > 2) and nodes[0].tag != "p")
        return is_an_item and spans < 3 and count > 0.9 * len(nodes)

    def is_indivisible(self, parts: Sequence["Column"]) -> bool:
        """Whether it is running text, or a date or a price of which `parts` are only the digits and the words."""
        if self.many or self.slot is None or all(each.label for each in parts):
            return False
        if self.reading is Reading.ELEMENT and self.slot.is_prose:
            return True
        return self.width < _LONGEST_DATE and _is_one_value(self) and not any(map(_is_one_value, parts))

    @property
    def has_header(self) -> bool:
        return self.label is not None and self.label.side is Side.HEADER

    @property
    def is_whole_cell(self) -> bool:
        return self.slot is not None and self.slot.is_cell and self.reading is Reading.ELEMENT


def item_build(node: IndexedNode) -> tuple[frozenset[str], int]:
    """What the items of a series have in common: their names, and their number of texts."""
    return names_of(node), len(node.spans)


def _is_one_value(column: Column) -> bool:
    return suggest_type(column.texts) in ("date", "datetime", "price")


def columns_of(records: Sequence[IndexedRecord]) -> list[Column]:
    """Every column that the records might have, in the order of the page. Many overlap."""
    labels = Labels((record.spans[:80] for record in records), ())
    found = [column for slot in aligned(records) for column in _at(slot) if column.cells]
    if records[0].scope.run:
        found += _text_nodes({r: [s for s in r.spans if s.node is r.anchor.parent] for r in records}, None)
    found = [each for column in found for each in (column, *_pieces(column))]
    distinct: dict[object, Column] = {}
    for column in _merged(found, len(records)):
        if column.is_whole_cell or column.variety > 1 or len(column.cells) < len(records) or not _is_shown(column):
            distinct.setdefault((*column.values.items(), column.first.attribute, column.first.start), column)
    for column in distinct.values():
        column.label = column.label or _label(column, labels)
    return list(distinct.values())


def _is_shown(column: Column) -> bool:
    return is_markup(column.first.node.index)


def _label(column: Column, labels: Labels) -> Label | None:
    """The one that most of its values have."""
    some = [(record, places[0]) for record, places in list(column.cells.items())[:3]]
    found = [labels.stated(p.node, p.start, r.anchor.start) if not p.attribute else None for r, p in some]
    return found[0] if found[0] and all(each and each.key == found[0].key for each in found) else None


def _at(slot: Slot) -> Iterator[Column]:
    """A slot that wraps another has the same text, and is the one that is kept: a plain record has no inner link."""
    is_html = is_markup(next(iter(slot.nodes)).index)
    filled = {r: own for r, nodes in slot.nodes.items() if (own := [node for node in nodes if node.size])}
    if not is_html:
        filled = {r: nodes for r, nodes in filled.items() if not any(node.children for node in nodes)}
    whole = Column({r: [Place.of(n) for n in own] for r, own in filled.items()}, Reading.ELEMENT, slot, slot.many)
    if is_html and slot.parent and _is_stressed_prose(slot.parent):
        return
    if slot.many:
        counts = set(map(len, whole.cells.values()))
        is_a_series = len(counts) > 1 or (counts != {1} and next(iter(slot.nodes.values()))[0].tag in ("a", "li", "p"))
        yield from [whole] if not is_html or is_a_series else ()
        return
    yield (is_html and not slot.is_cell and _after_label(whole)) or whole
    if is_html and any(nodes[0].children for nodes in filled.values()) and not _is_stressed_prose(slot):
        spans = {r: [s for s in nodes[0].spans[:40] if s.node is nodes[0]] for r, nodes in filled.items()}
        yield from _text_nodes(spans, slot)
    by_name: dict[str, dict[IndexedRecord, list[Place]]] = {}
    for record, (node,) in slot.nodes.items():
        for name, attribute in _attributes(node, is_html):
            by_name.setdefault(name, {})[record] = [Place.of(node, attribute)]
    yield from (Column(cells, Reading.ATTRIBUTE, slot) for cells in by_name.values())


def _is_stressed_prose(slot: Slot) -> bool:
    """Whether it is a text in which a few words are marked wherever they occur, as a search term is."""
    nodes = [own[0] for own in slot.nodes.values()]
    marks = [child for node in nodes for child in node.children[:9] if child.size]
    if len(marks) < 2 or any(each.tag not in _EMPHASIS or each.text.endswith(":") for each in marks):
        return False
    is_prose = 2 * sum(each.size for each in marks) < sum(node.size for node in nodes)
    edges = {(each.start == each.parent.start, each.end == each.parent.end) for each in marks if each.parent}
    moves = len(edges) > 1 or len({len(node.children) for node in nodes}) > 2
    return is_prose and moves and (False, False) in edges and 2 * len({each.text for each in marks}) <= len(marks)


def _attributes(node: IndexedNode, is_html: bool) -> Iterator[tuple[str, str]]:
    """What each is for, and its name."""
    image = image_attribute(node.dom) if node.tag == "img" and isinstance(node.dom, Element) else None
    for name, value in node.attributes.items():
        if not value.strip() or len(value) > _LONGEST_ATTRIBUTE or value.startswith(("data:", "javascript:", "{", "[")):
            continue
        if name == image:
            yield "src", name
        elif name in _ATTRIBUTES or (name.startswith("data-") and not image):
            yield from [(name, name)] if value != "#" else ()
        elif not is_html and node.index.page.kind == "xml" and name != "html" and not name.startswith("xmlns"):
            yield name, name


def _text_nodes(spans: dict[IndexedRecord, list[TextSpan]], slot: Slot | None) -> Iterator[Column]:
    """Loose text goes by its label, and otherwise by its position."""
    columns: dict[object, dict[IndexedRecord, list[Place]]] = {}
    labels = Counter(found[1] for own in spans.values() for span in own if (found := LABELLED.fullmatch(span.raw)))
    for record, own in spans.items():
        position = 0
        for span in [each for each in own if _WORD.search(each.text)][:_MOST_TEXT_NODES]:
            inline = LABELLED.fullmatch(span.raw)
            inline = inline if inline and labels[inline[1]] > 1 else None  # or else it is a title with a colon
            before = span.node.index.text[max(span.start - 6, span.node.start) : span.start]
            key = inline[1] if inline else before if before.endswith(":") else (position := position + 1)
            columns.setdefault(key, {}).setdefault(
                record, [Place(span.node, span.text, span.start, None, collapse(span.raw))]
            )
    for cells in columns.values():
        column = Column(cells, Reading.TEXT_NODE, slot)
        yield _after_label(column) or column


def _after_label(column: Column) -> Column | None:
    """The column without the label that all its values start with."""
    if not column.cells or ":" not in column.first.folded[:32]:
        return None
    cells, labels = {}, Counter[str]()
    for record, (place,) in column.cells.items():
        if (found := LABELLED.fullmatch(place.text)) is None:
            return None
        labels[found[1]] += 1
        cells[record] = [Place(place.node, fold(found[2]), place.start + len(fold(found[1])), None, found[2])]
    if len(labels) > 1:
        return None
    return replace(column, cells=cells, reading=Reading.AFTER_LABEL, label=Label(next(iter(labels)), Side.INLINE))


def _pieces(column: Column) -> Iterator[Column]:
    """The parts of a text that has the same separators in every record, as `46 min · 15 May` has."""
    first = column.first
    is_one_text = not first.attribute and not column.many and (first.part or len(first.node.spans) == 1)
    if not is_one_text or len(column.cells) < 3 or not _is_shown(column) or not re.search("[-/|·•]", first.folded):
        return
    separators, parts = _SEPARATOR.findall(first.text), dict[int, dict[IndexedRecord, list[Place]]]()
    for record, (place,) in column.cells.items():
        if not separators or _SEPARATOR.findall(text := place.text) != separators:
            return
        start = place.start
        for number, (piece, after) in enumerate(zip(_SEPARATOR.split(text), [*separators, ""], strict=True)):
            if _WORD.search(piece):
                parts.setdefault(number, {})[record] = [Place(place.node, fold(piece), start, None, piece.strip())]
            start += len(fold(piece + after))
    for cells in parts.values():
        piece_column = Column(cells, Reading.PIECE, column.slot)
        yield _after_label(piece_column) or piece_column


def _merged(columns: Sequence[Column], count: int) -> Iterator[Column]:
    """A value that some records wrap in one more element is in two slots. Their columns fill each other's gaps."""
    open_columns: dict[object, Column] = {}
    for column in columns:
        node, attribute = column.first.node, column.first.attribute
        name = node.attributes.get("class") or (node.tag == "img" and attribute)
        if len(column.cells) < count and name and not column.many and not column.is_whole_cell:
            earlier = open_columns.setdefault((node.tag, name, attribute, column.reading, column.label), column)
            if earlier is not column and earlier.cells.keys().isdisjoint(column.cells):
                earlier.cells |= column.cells
                column.cells = {}
    return (column for column in columns if column.cells)
