"""Where a page keeps its values and their labels, so that a mutation can change everything else."""

from dataclasses import dataclass
from functools import cached_property

import wrapsmith
from bench.corpus_answers import squeezed
from wrapsmith.page import Element, Node, Text
from wrapsmith.page.dom import owner
from wrapsmith.page.grid import Grid, enclosing
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.reading import hits
from wrapsmith.wrapper.verdict import Row

LONGEST_LABEL = 40


@dataclass(frozen=True)
class Place:
    record: int
    field: str
    element: Element
    value: str


class Layout:
    """A page, as read by a wrapper that is right on it."""

    def __init__(self, page: wrapsmith.Page, wrapper: wrapsmith.Wrapper) -> None:
        self.page = page
        self.is_list = wrapper.spec.records is not None
        self.rows = Inspector(wrapper.spec).inspect(page).rows
        self.places = [place for number, row in enumerate(self.rows) for place in _places(number, row)]
        self.holders = {place.element for place in self.places}
        self.around = {ancestor for holder in self.holders for ancestor in (holder, *holder.ancestors)}
        self.removed: set[tuple[int, str]] = set()
        """The record and field of each value that a mutation took away."""

    @cached_property
    def values(self) -> set[str]:
        return {squeezed(place.value) for place in self.places}

    def is_in_a_value(self, node: Node) -> bool:
        return any(ancestor in self.holders for ancestor in node.ancestors)

    def places_in(self, nodes: list[Node]) -> list[Place]:
        inside = {e for node in nodes if isinstance(node, Element) for e in node.iter_elements(include_self=True)}
        return [place for place in self.places if place.element in inside]

    def label_before(self, element: Element) -> Node | None:
        """The `dt`, `th`, `label` or text with a colon that comes just before an element."""
        return self._as_label(next((node for node in _backwards(element) if _text(node)), None))

    def label_of(self, place: Place) -> Node | None:
        """The label that opens a value's element, or comes just before it."""
        opening = self._as_label(next((node for node in place.element if _text(node)), None))
        if opening is not None and _text(opening) not in squeezed(place.value):
            return opening
        return self.label_before(self.box(place.element))

    def header_of(self, place: Place) -> Element | None:
        """The header of a value's column, in a list."""
        cell, table = enclosing(place.element, "td"), enclosing(place.element, "table")
        if not self.is_list or cell is None or table is None or not (at := self._grid(table).place(cell)):
            return None
        header = self._grid(table).cell(0, at[1])
        if header is None or header in self.around or not _text(header):
            return None
        return header if header.tag == "th" or header.parent.parent.tag == "thead" else None

    def box(self, element: Element) -> Element:
        """The outermost element, up to a cell, that shows nothing but what `element` shows."""
        while element.tag != "td" and isinstance(parent := element.parent, Element):
            if not _text(element) or _text(parent) != _text(element):
                break
            element = parent
        return element

    @cached_property
    def _grids(self) -> dict[Element, Grid]:
        return {}

    def _grid(self, table: Element) -> Grid:
        return self._grids.get(table) or self._grids.setdefault(table, Grid(table))

    def _as_label(self, node: Node | None) -> Node | None:
        if node is None or node in self.around or len(text := _text(node)) > LONGEST_LABEL:
            return None
        marked = text.endswith(":") or (isinstance(node, Element) and node.tag in ("dt", "th", "label"))
        is_free = not any(text in value for value in self.values)
        return node if marked and is_free and any(map(str.isalpha, text)) else None


def _places(number: int, row: Row, parent: str | None = None):
    for name, cell in row.cells.items():
        if isinstance(cell.value, list):
            for inner in cell.value:
                yield from _places(number, inner, parent or name)
        elif cell.value is not None and cell.locator and cell.locator.json is None and not row.scope.in_json:
            found = list(hits(cell.locator, row.scope))
            for item, text in found if isinstance(cell.value, tuple) or cell.locator.join else found[:1]:
                if isinstance(element := owner(item), Element):
                    yield Place(number, parent or name, element, text)


def _backwards(node: Node):
    while (node := node.previous_sibling) is not None:
        yield node


def _text(node: Node) -> str:
    return squeezed(node.data if isinstance(node, Text) else node.text if isinstance(node, Element) else "")
