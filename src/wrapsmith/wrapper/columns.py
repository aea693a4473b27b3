"""Read one locator on many records at once. The values are those of `reading.read`, with less work for each."""

from collections.abc import Sequence

from wrapsmith.page import Element, Item
from wrapsmith.page.dom import first_matches
from wrapsmith.page.text import is_inline
from wrapsmith.values.text import collapse
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import Value, column_cells, read, whole
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.selection import goes_down, quickened


class Column:
    def __init__(self, locator: Locator, scopes: Sequence[Scope], many: bool) -> None:
        self.locator, self.scopes, self.many = locator, scopes, many
        self.items: list[Item | None] | None = None
        """For a plain locator, what it selects first in each record."""
        if len(scopes) > 1 and not many and not scopes[0].in_json and _is_plain(locator):
            nodes = [scope.node for scope in scopes] if locator.column is None else column_cells(locator, scopes)
            found = iter(first_matches(quickened(locator.xpath), [node for node in nodes if node is not None]))
            self.items = [None if node is None else next(found) for node in nodes] if locator.column else list(found)

    def values(self) -> list[Value]:
        locator = self.locator
        if self.items is None:
            return [read(locator, scope, self.many) for scope in self.scopes]
        return [
            item
            if item is None
            else (collapse(item.text) if type(item) is Element and is_inline(item) else whole(item, locator, scope))
            or None
            for item, scope in zip(self.items, self.scopes, strict=True)
        ]

    def selects_as(self, other: "Column") -> bool:
        return self.items is not None and self.items == other.items


def _is_plain(locator: Locator) -> bool:
    keys = (locator.row, locator.json, locator.without, locator.split)
    is_whole = keys == (None,) * 4 and not (locator.inside or locator.cuts or locator.join)
    return is_whole and goes_down(locator.xpath)
