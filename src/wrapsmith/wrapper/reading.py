"""Read values and records with one locator."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from wrapsmith.page import Element, Item, Node, Text
from wrapsmith.page.dom import attribute_name, compiled
from wrapsmith.page.grid import Grid, enclosing
from wrapsmith.page.links import absolute, holds_link
from wrapsmith.page.text import BREAK, data_text_of, html_in, html_of, text_of
from wrapsmith.values.patterns import cut, pieces
from wrapsmith.values.text import collapse, fold
from wrapsmith.wrapper.model import Inside, Locator
from wrapsmith.wrapper.scope import PageCache, Scope
from wrapsmith.wrapper.selection import select

Value: TypeAlias = str | tuple[str, ...] | None
Form: TypeAlias = Literal["text", "lines", "html"]

HEADER_ROWS = 4  # a column's header is sought this far down


def locate(locator: Locator, scope: Scope) -> list[Item]:
    """What `locator` selects, before any text is read."""
    if locator.column is not None or locator.row is not None:
        cell = _cell(locator, scope)
        if cell is None:
            return []
        scope = Scope(scope.cache, cell)
    items = select(locator.xpath, scope)
    return items if locator.json is None and not locator.inside else select_inside(items, locator.inner, scope.cache)


def select_inside(items: list[Item], steps: Sequence[Inside], cache: PageCache) -> list[Item]:
    for step in steps:
        trees = [tree for holder in items if (tree := cache.opened(step.kind, holder)) is not None]
        query = compiled(step.xpath)
        # All of Next.js's scripts hold one document between them.
        items = [item for tree in (dict.fromkeys(trees) if step.kind == "next" else trees) for item in query(tree)]
    return items


def read(locator: Locator, scope: Scope, many: bool = False, form: Form = "text") -> Value:
    if many or locator.join or locator.cuts:
        found = hits(locator, scope, form)
        if many or locator.join:
            texts = tuple(text for _, text in found)
            return (texts if many else ("\n" if form == "lines" else " ").join(texts)) or None
        return next(found, (None, None))[1]
    items = locate(locator, scope)
    return whole(items[0], locator, scope, form) or None if items else None


def hits(locator: Locator, scope: Scope, form: Form = "text") -> Iterator[tuple[Item, str]]:
    """Each text that `locator` finds, with the item that holds it."""
    return texts_of(locate(locator, scope), locator, scope, form)


def texts_of(items: Sequence[Item], locator: Locator, scope: Scope, form: Form = "text") -> Iterator[tuple[Item, str]]:
    for item in items:
        if not locator.cuts and locator.split is None:
            if text := whole(item, locator, scope, form):
                yield item, text
            continue
        part = cut(
            as_lines(_raw(item, locator, scope)), locator.after, locator.before, locator.shape, locator.occurrence
        )
        for piece in [] if part is None else pieces(part, locator.split) if locator.split else [part]:
            if text := piece.strip() if form == "lines" else collapse(piece):
                yield item, text


def records(locator: Locator, scope: Scope) -> list[Scope]:
    anchors = [item for item in locate(locator, scope) if isinstance(item, Element)]
    return scope.records(anchors, spread=locator.span is not None)


def as_lines(raw: str) -> str:
    return "\n".join([line for line in map(collapse, raw.split(BREAK)) if line])


def tree_in(holder: Item, cache: PageCache) -> Node | None:
    """The tree of the JSON that an element or an attribute holds."""
    return cache.opened("json", holder)


def grid_of(table: Element, cache: PageCache) -> Grid:
    return cache.once(table, Grid, table)


def whole(item: Item, locator: Locator, scope: Scope, form: Form = "text") -> str:
    if isinstance(item, str):
        name = attribute_name(item)
        if name and holds_link(name):
            return link_of(item, scope.cache)
    if form == "html" and isinstance(item, Element):
        if is_data(locator, scope) and (source := item.attr("html")):
            return html_in(source, scope.cache.page.base)
        return html_of(item, scope.cache.page.base, _left_out(item, locator))
    raw = _raw(item, locator, scope)
    return as_lines(raw) if form == "lines" else collapse(raw.replace(BREAK, " "))


def link_of(value: str, cache: PageCache) -> str:
    """An inline image is a placeholder that a script replaces."""
    return "" if value.startswith("data:") else absolute(value, cache.page.base)


def _raw(item: Item, locator: Locator, scope: Scope) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, Text):
        return item.data
    if not is_data(locator, scope):
        if locator.without:
            return text_of(item, _left_out(item, locator))
        return scope.cache.once(("text", item), text_of, item)  # a field's locators mostly select the same element
    if scope.cache.page.kind != "html" or locator.inside:
        return data_text_of(item, _left_out(item, locator))
    return BREAK.join(item.strings).replace("\n", BREAK)  # `without` has never applied to embedded JSON


def is_data(locator: Locator, scope: Scope) -> bool:
    """Whether what `locator` selects lies in a tree of data."""
    return locator.reads_data if locator.inside or locator.json is not None else scope.in_json


def _left_out(node: Node, locator: Locator) -> set[Item] | tuple[()]:
    return set(compiled(locator.without)(node)) if locator.without else ()


def _cell(locator: Locator, scope: Scope) -> Element | None:
    """The cell where the record's row meets the named column, or its column meets the named row."""
    row = enclosing(scope.node, "tr")
    table = enclosing(row, "table")
    if row is None or table is None:
        return None
    grid = grid_of(table, scope.cache)
    if locator.column is not None:
        column = scope.cache.once((table, "column", locator.column), _column_number, grid, locator.column)
        return None if column is None or row not in grid.row_numbers else grid.cell(grid.row_numbers[row], column)
    own = enclosing(scope.node, "td", "th")
    column = scope.cache.once((row, "columns"), _columns_of, grid, row).get(own)
    number = scope.cache.once((table, "row", locator.row), _row_number, grid, locator.row)
    return None if column is None or number is None else grid.cell(number, column)


def column_cells(locator: Locator, scopes: Sequence[Scope]) -> list[Element | None]:
    """The cell in `locator`'s column for each record. Neighbouring records mostly share a table."""
    cells: list[Element | None] = []
    grid: Grid | None = None
    column: int | None = None
    for scope in scopes:
        number = grid.row_numbers.get(scope.node) if grid else None
        if grid and number is not None:
            cells.append(None if column is None else grid.cell(number, column))
            continue
        cells.append(_cell(locator, scope))
        if (table := enclosing(scope.node, "table")) is not None and locator.column is not None:
            grid = grid_of(table, scope.cache)
            column = scope.cache.once((table, "column", locator.column), _column_number, grid, locator.column)
    return cells


def _columns_of(grid: Grid, row: Element) -> dict[Element | None, int]:
    cells = grid.rows[grid.row_numbers[row]] if row in grid.row_numbers else []
    return {cell: column for column, cell in reversed(list(enumerate(cells)))}


def _column_number(grid: Grid, place: int | str) -> int | None:
    if isinstance(place, int):
        return place - 1
    return next((n for row in grid.rows[:HEADER_ROWS] if (n := _number_of(place, row)) is not None), None)


def _row_number(grid: Grid, place: int | str) -> int | None:
    return place - 1 if isinstance(place, int) else _number_of(place, [row[0] if row else None for row in grid.rows])


def _number_of(header: str, cells: Sequence[Element | None]) -> int | None:
    wanted = header_key(header)
    return next((n for n, cell in enumerate(cells) if cell is not None and header_key(text_of(cell)) == wanted), None)


def header_key(text: str) -> str:
    """A sorted column gains an arrow, and is still the same column."""
    return fold(text.replace(BREAK, " ")).strip(":▲▼▴▾↑↓⇅")
