"""One pass over a page, so that the learner can find any text and compare any two elements quickly."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from urllib.parse import parse_qsl, unquote

from wrapsmith.learner.index.nodes import IndexedNode, TextSpan
from wrapsmith.page import Element, Item, Node, Page, Text
from wrapsmith.page.dom import attribute_name, compiled, owner
from wrapsmith.page.links import absolute, holds_link
from wrapsmith.page.text import NOT_TEXT
from wrapsmith.values.text import fold
from wrapsmith.wrapper.reading import tree_in
from wrapsmith.wrapper.scope import Scope

_LONGEST_ATTRIBUTE = 5000
_GEOMETRY = frozenset({"d", "points", "viewBox", "transform"})


@dataclass(frozen=True, eq=False)
class InnerDocument:
    """JSON in a script or an attribute."""

    holder: IndexedNode
    attribute: str | None
    tree: Node

    @cached_property
    def text(self) -> str:
        return fold(self.tree.text)

    @cached_property
    def index(self) -> "PageIndex":
        return PageIndex(self.holder.index.scope, self)

    @property
    def is_linked_data(self) -> bool:
        return "ld+json" in self.holder.attributes.get("type", "")


class PageIndex:
    def __init__(self, scope: Scope, source: InnerDocument | None = None) -> None:
        self.scope, self.source = scope, source
        self.page: Page = scope.visit.page
        self.nodes: list[IndexedNode] = []
        self.spans: list[TextSpan] = []
        self._folded: list[str] = []
        self.root = self._add(source.tree if source else scope.node, None, 0)
        self.text = "".join(self._folded)
        self._starts = [span.start for span in self.spans]
        self._by_dom = {node.dom: node for node in self.nodes}

    def _add(self, dom: Node, parent: IndexedNode | None, offset: int) -> IndexedNode:
        node = IndexedNode(self, dom, parent, offset)
        self.nodes.append(node)
        for child in () if node.tag in NOT_TEXT and not self.source else dom:
            if isinstance(child, Element):
                node.children.append(inner := self._add(child, node, offset))
                offset = inner.end
            elif isinstance(child, Text) and not (raw := child.data).isspace() and (text := fold(raw)):
                self.spans.append(TextSpan(node, offset, offset + len(text), raw))
                self._folded.append(text)
                offset += len(text)
        node.end, node.last = offset, len(self.nodes) - 1
        return node

    def span_number(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def span_at(self, offset: int) -> TextSpan:
        return self.spans[self.span_number(offset)]

    def spans_in(self, start: int, end: int) -> list[TextSpan]:
        return self.spans[self.span_number(start) : self.span_number(end - 1) + 1] if start < end else []

    def find_all(self, items: Sequence[Item]) -> tuple[IndexedNode, ...]:
        """The elements among an XPath's results."""
        own = self._by_dom.get
        return tuple([node for each in items if isinstance(each, Element) and (node := own(each) or self.find(each))])

    def find(self, item: Item | None) -> IndexedNode | None:
        """The element that an XPath's result is or belongs to, in the page or in a document inside it."""
        dom = None if item is None else owner(item)
        if dom is None or dom in self._by_dom:
            return None if dom is None else self._by_dom[dom]
        *_, tree = dom, *dom.ancestors
        return next((inner.index._by_dom.get(dom) for inner in self.inner if inner.tree is tree), None)

    @cached_property
    def _attributes(self) -> list[str]:
        return [] if self.source else [each for each in compiled("//@*")(self.root.dom) if isinstance(each, str)]

    @cached_property
    def _attribute_text(self) -> tuple[str, list[int]]:
        """All the attributes' folded values in one text, to be searched at once, and where each starts."""
        text = fold("\0".join([each if len(each) < _LONGEST_ATTRIBUTE else "" for each in self._attributes]))
        return text, list(accumulate((len(each) + 1 for each in text.split("\0")), initial=0))

    def attributes_with(self, folded: str) -> list[tuple[IndexedNode, str, int]]:
        """Each attribute that holds a text, with the length of its own folded text, in page order."""
        (text, starts), found = self._attribute_text, []
        at = text.find(folded)
        while at >= 0:
            number = bisect_right(starts, at) - 1
            name, node = attribute_name(self._attributes[number]), self.find(self._attributes[number])
            if name and node and name not in _GEOMETRY:
                found.append((node, name, starts[number + 1] - starts[number] - 1))
            at = text.find(folded, starts[number + 1])
        return found

    def attributes_named(self, names: frozenset[str]) -> list[str]:
        return [str(each) for each in self._attributes if attribute_name(each) in names]

    @cached_property
    def links(self) -> dict[str, list[tuple[IndexedNode, str]]]:
        found: dict[str, list[tuple[IndexedNode, str]]] = {}
        for link in self._links:
            if node := self.find(link):
                found.setdefault(self.link_key(link), []).append((node, attribute_name(link) or ""))
        return found

    @cached_property
    def written_links(self) -> set[str]:
        return set(fold("\0".join(self._links)).split("\0"))

    @cached_property
    def _links(self) -> list[str]:
        return [
            each
            for each in self._attributes
            if holds_link(attribute_name(each) or "") and 0 < len(each) < _LONGEST_ATTRIBUTE
        ]

    def link_key(self, link: str) -> str:
        return fold(unquote(absolute(link, self.page.base)))

    @cached_property
    def query(self) -> str:
        """What was searched for, folded, as far as the title, the search box and the address show it."""
        document = self.page.document
        boxes = (box for box in document.select("input") if (box.attr("type") or "text") in ("text", "search"))
        asked = [value for _, value in parse_qsl((self.page.url or "").partition("?")[2])]
        asked += [title.text for title in document.select("title")[:1]]
        return "\0".join(map(fold, [*asked, *(box.attr("value") or "" for box in boxes)]))

    @cached_property
    def heading(self) -> IndexedNode | None:
        """The page's longest `h1`, since the first is often the site's name."""
        return max((node for node in self.nodes if node.tag == "h1" and node.size), key=lambda n: n.size, default=None)

    @cached_property
    def inner(self) -> list[InnerDocument]:
        holders: list[tuple[IndexedNode | None, str | None, str]] = []
        holders += [(node, None, node.dom.text) for node in self.nodes if node.tag == "script" and not self.source]
        holders += [(self.find(a), attribute_name(a), str(a)) for a in self._attributes if a.startswith(('{"', "[{"))]
        trees = [(node, name, tree_in(text, self.scope.visit)) for node, name, text in holders if '"' in text]
        return [InnerDocument(node, name, tree) for node, name, tree in trees if node and tree is not None]

    @cached_property
    def classes(self) -> dict[str, set[str]]:
        """By tag, each `class` attribute that occurs."""
        found: dict[str, set[str]] = {}
        for element in self.page.document.select("[class]"):
            found.setdefault(element.tag, set()).add(element.attr("class") or "")
        return found
