"""Which record a place on the page belongs to, going by the wrapper's rows."""

from collections.abc import Sequence

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import Hidden
from wrapsmith.page import Element
from wrapsmith.page.text import NOT_TEXT
from wrapsmith.studio.model.state import Mark
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.pages.table import TableRow
from wrapsmith.values.text import fold


class RowFinder:
    def __init__(self, tab: OpenPage, lines: Sequence[TableRow]) -> None:
        self.tab, self.lines = tab, lines
        self._rows = {node: row for row, line in enumerate(lines) for node in line.nodes}
        self._anchors = [(line.nodes[0], row) for row, line in enumerate(lines) if line.nodes]

    def holding(self, node: int | None) -> int | None:
        """The row in which `node` lies."""
        if self.lines and self.lines[0].scope.is_page:
            return 0
        if node is None:
            return None
        row = next((self._rows[outer] for outer in self.tab.around(node) if outer in self._rows), None)
        return self._by_column(node) if row is None else row

    def row_for(self, node: int | None) -> int | None:
        """The row to which a new field's value belongs. A value with no place is taken for the first row's."""
        if node is None:
            return 0 if self.lines else None
        row = self.holding(node)
        return self._nearest(node) if row is None else row

    def hidden(self, text: str) -> Hidden | None:
        return self.tab.indexed.hidden(text)

    def row_with(self, hidden: Hidden) -> int | None:
        """The row in which a value of an inner document lies. The record may be in there too, or around it."""
        around = {each.dom for each in hidden.node.ancestors_or_self()}
        row = next((row for row, line in enumerate(self.lines) if line.scope.node in around), None)
        return self.holding(self.tab.numbers.get(hidden.holder)) if row is None else row

    def row_of(self, marks: Sequence[Mark]) -> int | None:
        """The first row that has the typed values of a record whose marks have no place on the page."""
        typed = [(mark.field, fold(mark.value)) for mark in marks if isinstance(mark.value, str)]

        def count(line: TableRow) -> int:
            return sum(field in line.cells and text in map(fold, line.cells[field].texts) for field, text in typed)

        row = max(range(len(self.lines)), key=lambda row: count(self.lines[row]), default=None)
        return row if row is not None and count(self.lines[row]) else None

    def line(self, row: int) -> TableRow:
        if not 0 <= row < len(self.lines):
            raise WrapsmithError(f"The table has no row {row + 1}. Reload the studio.")
        return self.lines[row]

    def _nearest(self, node: int) -> int | None:
        """The row to which `node` would add a value, though it lies in none. A heading is for what follows it."""
        element = self.tab.at(node)
        before = [anchor for anchor in self._anchors if anchor[0] < node][-1:]
        after = [anchor for anchor in self._anchors if anchor[0] > node][:1]
        heads = element.is_heading and not any(element.is_subheading_of(self.tab.at(each)) for each, _ in before)
        neighbours = after + before if heads else before + after
        closest = max(neighbours, key=lambda a: element.shared_depth(self.tab.at(a[0])), default=None)
        return closest[1] if closest else None

    def _by_column(self, node: int) -> int | None:
        """Records may be the columns of a table, each anchored on its cell in one row."""
        first = [self.tab.element(node) for node, _ in self._anchors[:2]]
        if len(first) < 2 or first[0].tag not in ("td", "th") or first[0].parent != first[1].parent:
            return None
        element = self.tab.at(node)
        return next((row for cell, row in self._anchors if element.shares_a_column_with(self.tab.at(cell))), None)


def find_text(text: str, tab: OpenPage) -> int | None:
    """The element that a typed text most likely means: the first that has just that text, or else the shortest."""
    wanted, found = fold(text), []
    is_html = tab.page.kind == "html"
    pending = tab.page.document.select("body") if is_html else tab.page.elements[:1]
    top, hidden = set(pending), NOT_TEXT if is_html else ()
    while pending and wanted:
        element = pending.pop()
        inner = [c for c in element if isinstance(c, Element) and c.tag not in hidden and wanted in fold(c.text)]
        pending += inner
        if not inner and element not in top:
            found.append((len(fold(element.text)), tab.numbers[element]))
    return min(found)[1] if found else None
