"""Read one locator on many records at once. The values are those of `reading.read`, with less work for each."""

from collections.abc import Sequence

from wrapsmith.page import Element, Item
from wrapsmith.page.links import holds_link
from wrapsmith.page.text import BREAK, text_of
from wrapsmith.values.text import collapse
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import Value, column_cells, link_of, read, whole
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.selection import first_plan, goes_down


class Column:
    def __init__(self, locator: Locator, scopes: Sequence[Scope], many: bool) -> None:
        self.locator, self.scopes, self.many = locator, scopes, many
        self.items: list[Item | None] | None = None
        """For a plain locator, what it selects first in each record."""
        self.attribute: str | None = None
        """The attribute of which those are the values, if they do not say so themselves."""
        if len(scopes) > 1 and not many and not scopes[0].in_json and _is_plain(locator):
            firsts, self.attribute = first_plan(locator.xpath)
            if locator.column is None:
                self.items = firsts([scope.node for scope in scopes])
            else:
                cells = column_cells(locator, scopes)
                found = iter(firsts([cell for cell in cells if cell is not None]))
                self.items = [None if cell is None else next(found) for cell in cells]

    def values(self) -> list[Value]:
        if self.items is None:
            return [read(self.locator, scope, self.many) for scope in self.scopes]
        cache = self.scopes[0].cache
        is_link = self.attribute is not None and holds_link(self.attribute)
        # A field's locators mostly select the same items, so each is read once.
        known: dict[Item | None, str | None] = cache.once(("values", is_link), dict)
        values: list[Value] = []
        for item in self.items:
            if item is None:
                value = None
            elif self.attribute is None and type(item) is not Element:
                value = whole(item, self.locator, self.scopes[0]) or None
            elif (value := known.get(item)) is None:
                if not isinstance(item, str):
                    value = collapse(text_of(item).replace(BREAK, " "))
                else:
                    value = link_of(item, cache) if is_link else collapse(item.replace(BREAK, " "))
                value = known[item] = value or None
            values.append(value)
        return values

    def selects_as(self, other: "Column") -> bool:
        return self.items is not None and self.items == other.items


def _is_plain(locator: Locator) -> bool:
    keys = (locator.row, locator.json, locator.without, locator.split)
    is_whole = keys == (None,) * 4 and not (locator.inside or locator.cuts or locator.join)
    return is_whole and goes_down(locator.xpath)
