"""Where a locator is run: a page, or one record of it."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from wrapsmith.page import Node, Page

T = TypeVar("T")


class Visit:
    """One look at a page. It keeps what many records would otherwise each work out again."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[..., T], *arguments: Any) -> T:
        if key not in self._known:
            self._known[key] = work(*arguments)
        result: T = self._known[key]
        return result


class Scope:
    """A record: its anchor node, and the run of siblings after it if it is spread over them."""

    __slots__ = ("in_json", "is_page", "node", "run", "visit")

    def __init__(self, visit: Visit, node: Node, run: Sequence[Node] | None = None, *, in_json: bool = False) -> None:
        self.visit, self.node, self.run, self.in_json = visit, node, run, in_json
        self.is_page = node is visit.page.document

    @staticmethod
    def of(page: Page) -> "Scope":
        return Scope(Visit(page), page.document)

    def records(self, anchors: Sequence[Node], *, spread: bool, in_json: bool = False) -> list["Scope"]:
        """A scope for each of `anchors`, which were found in this one."""
        in_json = in_json or self.in_json
        if not spread:
            return [Scope(self.visit, anchor, in_json=in_json) for anchor in anchors]
        stops = set(anchors)
        if self.run is not None and (end := (self.run[-1] if self.run else self.node).next_sibling):
            stops.add(end)
        return [Scope(self.visit, anchor, _run(anchor, stops), in_json=in_json) for anchor in anchors]


def _run(anchor: Node, stops: set[Node]) -> list[Node]:
    run = []
    sibling = anchor.next_sibling
    while sibling is not None and sibling not in stops:
        run.append(sibling)
        sibling = sibling.next_sibling
    return run
