"""Where a locator is run: a page, or one record of it."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from wrapsmith.page import Item, Node, Page
from wrapsmith.page.dom import root_of
from wrapsmith.page.inner import OPENERS, InnerKind

T = TypeVar("T")


class PageCache:
    """What many records of one page would otherwise each work out again. It lasts for one extraction."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._known: dict[Hashable, Any] = {}
        self.inner: dict[Node, tuple[InnerKind, Item]] = {}
        """The root of each inner document that has been opened, with its kind and the first node that held it."""

    def once(self, key: Hashable, work: Callable[..., T], *arguments: Any) -> T:
        if key not in self._known:
            self._known[key] = work(*arguments)
        result: T = self._known[key]
        return result

    def opened(self, kind: InnerKind, holder: Item) -> Node | None:
        """The tree of the document of that kind in `holder`, if it holds one."""
        opener = OPENERS[kind]
        source = opener.source(holder)
        tree = self.once((kind, source), opener.parse, source)
        if tree is not None:
            self.inner.setdefault(tree, (kind, holder))
        return tree


class Scope:
    """A record: its anchor node, and the run of siblings after it if it is spread over them.

    The node may lie in an inner document that the cache has opened.
    """

    __slots__ = ("cache", "in_json", "is_page", "node", "root", "run")

    def __init__(self, cache: PageCache, node: Node, run: Sequence[Node] | None = None) -> None:
        page = cache.page
        self.cache, self.node, self.run = cache, node, run
        self.is_page = node is page.document
        self.root: Node = page.document
        self.in_json = page.kind != "html"
        """Whether its tree is data, as JSON and XML are, and not markup."""
        if cache.inner and (root := root_of(node)) in cache.inner:
            self.root, self.in_json = root, OPENERS[cache.inner[root][0]].is_data

    @staticmethod
    def of(page: Page) -> "Scope":
        return Scope(PageCache(page), page.document)

    def records(self, anchors: Sequence[Node], *, spread: bool) -> list["Scope"]:
        """A scope for each of `anchors`, which were found in this one."""
        if not spread:
            return [Scope(self.cache, anchor) for anchor in anchors]
        stops = set(anchors)
        if self.run is not None and (end := (self.run[-1] if self.run else self.node).next_sibling):
            stops.add(end)
        return [Scope(self.cache, anchor, _run(anchor, stops)) for anchor in anchors]


def _run(anchor: Node, stops: set[Node]) -> list[Node]:
    run = []
    sibling = anchor.next_sibling
    while sibling is not None and sibling not in stops:
        run.append(sibling)
        sibling = sibling.next_sibling
    return run
