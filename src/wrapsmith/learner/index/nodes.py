"""An element or a text of an indexed page."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

from wrapsmith.page import Element, Node
from wrapsmith.values.text import fold

if TYPE_CHECKING:
    from wrapsmith.learner.index.pages import PageIndex

T = TypeVar("T")

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CELLS = frozenset({"td", "th"})


def per_node(describe: Callable[["IndexedNode"], T]) -> Callable[["IndexedNode"], T]:
    """Cache an answer on the element, so that it goes when the page does."""

    @wraps(describe)
    def recall(node: "IndexedNode") -> T:
        answer: T = node.cache.get(describe, recall)
        if answer is recall:
            answer = node.cache[describe] = describe(node)
        return answer

    return recall


class IndexedNode:
    """An element, or the document. Its subtree is `order` to `last`, and its folded text `start` to `end`."""

    __slots__ = (
        "_attributes",
        "cache",
        "children",
        "depth",
        "dom",
        "end",
        "index",
        "last",
        "order",
        "parent",
        "place",
        "start",
        "tag",
    )

    def __init__(self, index: "PageIndex", dom: Node, parent: "IndexedNode | None", start: int) -> None:
        self.index, self.dom, self.parent = index, dom, parent
        self.tag = dom.tag if isinstance(dom, Element) else ""
        self.depth: int = parent.depth + 1 if parent else 0
        self.children: list[IndexedNode] = []
        self.order = self.last = len(index.nodes)
        self.start = self.end = start
        self.place = len(parent.children) if parent else 0
        self.cache: dict[object, Any] = {}
        self._attributes: dict[str, str] | None = None

    def __repr__(self) -> str:
        return f"<{self.tag} {self.attributes} {self.text[:20]!r}>"

    @property
    def attributes(self) -> dict[str, str]:
        if self._attributes is None:
            dom = self.dom
            self._attributes = {name: dom.attr(name) or "" for name in dom.attrs} if isinstance(dom, Element) else {}
        return self._attributes

    @property
    @per_node
    def by_tag(self) -> dict[str, list["IndexedNode"]]:
        groups: dict[str, list[IndexedNode]] = {}
        for child in self.children:
            groups.setdefault(child.tag, []).append(child)
        return groups

    @property
    def same_tag(self) -> list["IndexedNode"]:
        """This element and its siblings of the same tag."""
        return self.parent.by_tag[self.tag] if self.parent else [self]

    @property
    @per_node
    def position(self) -> int:
        """Among `same_tag`, from 1, as an XPath counts."""
        return bisect_right(self.same_tag, self.order, key=lambda node: node.order)

    @property
    def text(self) -> str:
        return self.index.text[self.start : self.end]

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def spans(self) -> list["TextSpan"]:
        return self.index.spans_in(self.start, self.end)

    @property
    def first_span(self) -> "TextSpan | None":
        return self.index.span_at(self.start) if self.size else None

    def sibling(self, offset: int) -> "IndexedNode | None":
        place = self.place + offset
        return self.parent.children[place] if self.parent and 0 <= place < len(self.parent.children) else None

    def contains(self, other: "IndexedNode") -> bool:
        return self.order <= other.order <= self.last and self.index is other.index

    def overlaps(self, other: "IndexedNode") -> bool:
        return self.contains(other) or other.contains(self)

    def ancestors_or_self(self) -> Iterator["IndexedNode"]:
        node: IndexedNode | None = self
        while node:
            yield node
            node = node.parent

    def with_holders(self) -> Iterator["IndexedNode"]:
        """This element, the one that holds its document, and so on out to the page."""
        yield self
        yield from (each.holder for each in self.index.source.outwards()) if self.index.source else ()

    def wrappers(self) -> list["IndexedNode"]:
        """This element, and those around it that add no text."""
        found, size = [self], self.size
        while (parent := found[-1].parent) and parent.size == size and parent.tag not in ("", "head", "body", "html"):
            found.append(parent)
        return found

    def at_depth(self, depth: int) -> "IndexedNode | None":
        """This element or its ancestor at that depth."""
        return next((node for node in self.ancestors_or_self() if node.depth == depth), None)

    def start_of(self, value: str) -> int:
        """Where `value` starts in this element's text, or else where that text starts."""
        return max(self.index.text.find(fold(value), self.start, self.end), self.start)

    def path_from(self, top: "IndexedNode") -> list["IndexedNode"]:
        """The elements below `top`, down to this one."""
        path, node = [], self
        while node.depth > top.depth and node.parent:
            path.append(node)
            node = node.parent
        return path[::-1]

    def common_ancestor(self, other: "IndexedNode") -> "IndexedNode":
        node = self
        while node.parent and not node.order <= other.order <= node.last:
            node = node.parent
        return node

    def descendants(self, limit: int) -> list["IndexedNode"]:
        return self.index.nodes[self.order + 1 : min(self.last, self.order + limit) + 1]


def siblings_of(nodes: Iterable[IndexedNode]) -> list[IndexedNode]:
    """In each parent that one of `nodes` has, the children of that one's tag."""
    return [each for node in {node.parent: node for node in nodes}.values() for each in node.same_tag]


def per_span(describe: Callable[["TextSpan"], T]) -> Callable[["TextSpan"], T]:
    @wraps(describe)
    def recall(span: "TextSpan") -> T:
        cache, key = span.node.cache, (describe, span.start)
        if key not in cache:
            cache[key] = describe(span)
        answer: T = cache[key]
        return answer

    return recall


@dataclass(slots=True, eq=False)
class TextSpan:
    """A text node that is not blank."""

    node: IndexedNode
    start: int
    end: int
    raw: str

    @property
    def text(self) -> str:
        return self.node.index.text[self.start : self.end]

    @property
    def holders(self) -> list[IndexedNode]:
        """The elements that have no other text."""
        return self.node.wrappers() if self.node.size == self.end - self.start else []
