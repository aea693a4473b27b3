"""A table as a grid, in which a spanning cell stands in every place that it covers."""

import re
from collections.abc import Iterator

from turbohtml import Element, Node, XPath

_ROWS = XPath("tr | thead/tr | tbody/tr | tfoot/tr")
_CELLS = XPath("td | th")
_SPANNING = XPath("*[@rowspan or @colspan]")
_MAX_COLUMNS = 1000  # also the HTML standard's limit on `colspan`


class Grid:
    def __init__(self, table: Element) -> None:
        rows: list[Element] = _ROWS(table)  # type: ignore[assignment]
        self.row_numbers: dict[object, int] = {row: number for number, row in enumerate(rows)}
        self.has_spans = table.select_one("td[rowspan], td[colspan], th[rowspan], th[colspan]") is not None
        cells: list[list[Element]] = [_CELLS(row) for row in rows]  # type: ignore[misc]
        self.rows = list(_spread(rows, cells)) if self.has_spans else cells

    def cell(self, row: int, column: int) -> Element | None:
        return self.rows[row][column] if row < len(self.rows) and column < len(self.rows[row]) else None

    def place(self, cell: Element) -> tuple[int, int] | None:
        """The row and the column in which `cell` starts."""
        row = self.row_numbers.get(cell.parent)
        return (row, self.rows[row].index(cell)) if row is not None and cell in self.rows[row] else None


def _spread(rows: list[Element], cells: list[list[Element]]) -> Iterator[list[Element]]:
    hanging: dict[int, tuple[Element, int]] = {}  # by column: a cell from above, and the last row that it covers
    group = None
    for number, (row, own) in enumerate(zip(rows, cells, strict=True)):
        if row.parent != group:
            group, hanging = row.parent, {}
        if not hanging and not _SPANNING(row):
            yield own
            continue
        hanging = {column: entry for column, entry in hanging.items() if entry[1] >= number}
        placed = {column: cell for column, (cell, _) in hanging.items()}
        column = 0
        for cell in own:
            while column in placed:
                column += 1
            height = _span(cell, "rowspan") or len(rows)  # 0 means to the end of the group
            for _ in range(max(1, min(_span(cell, "colspan"), _MAX_COLUMNS - column))):
                placed[column] = cell
                if height > 1:
                    hanging[column] = cell, number + height - 1
                column += 1
        yield [placed.get(column) or Element("td") for column in range(max(placed, default=-1) + 1)]


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", cell.attr(name) or "")
    return int(digits[1]) if digits else 1


def enclosing(node: Node | None, *tags: str) -> Element | None:
    """`node` or its nearest ancestor with one of `tags`."""
    while isinstance(node, Element):
        if node.tag in tags:
            return node
        node = node.parent
    return None
