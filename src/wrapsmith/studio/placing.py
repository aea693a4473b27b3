"""Which record a place on the page belongs to, going by the wrapper's rows."""

import re
from collections.abc import Sequence

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Element
from wrapsmith.page.grid import enclosing
from wrapsmith.page.text import NOT_TEXT
from wrapsmith.studio.hidden import Hidden, find_hidden
from wrapsmith.studio.likeness import column_of, lineage, shared_depth, wrappers
from wrapsmith.studio.sheet import Sheet
from wrapsmith.studio.state import Mark
from wrapsmith.studio.table import Line
from wrapsmith.values.text import fold
from wrapsmith.wrapper.scope import Visit

_HEADING = re.compile("h[1-6]|caption|th|legend|summary")


class Placing:
    def __init__(self, sheet: Sheet, lines: Sequence[Line]) -> None:
        self.sheet, self.lines = sheet, lines
        self._visit = lines[0].scope.visit if lines else Visit(sheet.page)
        self._rows = {node: row for row, line in enumerate(lines) for node in line.nodes}
        self._anchors = [(line.nodes[0], row) for row, line in enumerate(lines) if line.nodes]

    def holding(self, node: int | None) -> int | None:
        """The row in which `node` lies."""
        if self.lines and self.lines[0].scope.is_page:
            return 0
        if node is None:
            return None
        element = self.sheet.element(node)
        inside = (self._rows.get(self.sheet.numbers[outer]) for outer in reversed(lineage(element)))
        return next((row for row in inside if row is not None), self._by_column(element))

    def row_for(self, node: int | None) -> int | None:
        """The row to which a new field's value belongs. A value with no place is taken for the first row's."""
        if node is None:
            return 0 if self.lines else None
        row = self.holding(node)
        return self._nearest(node) if row is None else row

    def hidden(self, text: str) -> Hidden | None:
        return find_hidden(text, self._visit)

    def row_with(self, hidden: Hidden) -> int | None:
        """The row in which a value of an inner document lies. The record may be in there too, or around it."""
        around = set(lineage(hidden.element))
        row = next((row for row, line in enumerate(self.lines) if line.scope.node in around), None)
        return self.holding(self.sheet.numbers.get(hidden.holder)) if row is None else row

    def row_of(self, marks: Sequence[Mark]) -> int | None:
        """The first row that has the typed values of a record whose marks have no place on the page."""
        typed = [(mark.field, fold(mark.value)) for mark in marks if isinstance(mark.value, str)]

        def count(line: Line) -> int:
            return sum(field in line.cells and text in map(fold, line.cells[field].texts) for field, text in typed)

        row = max(range(len(self.lines)), key=lambda row: count(self.lines[row]), default=None)
        return row if row is not None and count(self.lines[row]) else None

    def line(self, row: int) -> Line:
        if not 0 <= row < len(self.lines):
            raise WrapsmithError(f"The table has no row {row + 1}. Reload the studio.")
        return self.lines[row]

    def _nearest(self, node: int) -> int | None:
        """The row to which `node` would add a value, though it lies in none. A heading is for what follows it."""
        element = self.sheet.element(node)
        before = [anchor for anchor in self._anchors if anchor[0] < node][-1:]
        after = [anchor for anchor in self._anchors if anchor[0] > node][:1]
        is_heading = any(_HEADING.fullmatch(outer.tag) for outer in wrappers(element))
        neighbours = after + before if is_heading else before + after
        closest = max(neighbours, key=lambda a: shared_depth(element, self.sheet.element(a[0])), default=None)
        return closest[1] if closest else None

    def _by_column(self, element: Element) -> int | None:
        """Records may be the columns of a table, each anchored on its cell in one row."""
        first = [self.sheet.element(node) for node, _ in self._anchors[:2]]
        if len(first) < 2 or first[0].tag not in ("td", "th") or first[0].parent != first[1].parent:
            return None
        if enclosing(element, "table") != enclosing(first[0], "table"):
            return None
        column = column_of(element)
        return next((row for node, row in self._anchors if column_of(self.sheet.element(node)) == column), None)


def find_text(text: str, sheet: Sheet) -> int | None:
    """The element that a typed text most likely means: the first that has just that text, or else the shortest."""
    wanted, found = fold(text), []
    is_html = sheet.page.kind == "html"
    pending = sheet.page.document.select("body") if is_html else sheet.page.elements[:1]
    top, hidden = set(pending), NOT_TEXT if is_html else ()
    while pending and wanted:
        element = pending.pop()
        inner = [c for c in element if isinstance(c, Element) and c.tag not in hidden and wanted in fold(c.text)]
        pending += inner
        if not inner and element not in top:
            found.append((len(fold(element.text)), sheet.numbers[element]))
    return min(found)[1] if found else None
