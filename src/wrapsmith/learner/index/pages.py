"""One pass over a page, so that the learner can find any text and compare any two elements quickly."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from urllib.parse import parse_qsl, unquote

from wrapsmith.learner.index.nodes import IndexedNode, TextSpan
from wrapsmith.page import Element, Item, Node, Page, Text
from wrapsmith.page.dom import Comment, attribute_name, compiled, owner, root_of
from wrapsmith.page.holders import holders_in_data, holders_in_markup
from wrapsmith.page.inner import OPENERS, InnerKind
from wrapsmith.page.links import absolute, holds_link
from wrapsmith.page.text import NOT_TEXT
from wrapsmith.values.text import fold
from wrapsmith.wrapper.scope import Scope

_LONGEST_ATTRIBUTE = 5000
_GEOMETRY = frozenset({"d", "points", "viewBox", "transform"})


@dataclass(frozen=True, eq=False)
class InnerDocument:
    """A document inside a node, such as JSON in a script or markup in a comment."""

    holder: IndexedNode
    attribute: str | None
    tree: Node
    kind: InnerKind
    comment: str | None
    """The text of the comment that it is, which lies in `holder`."""

    def outwards(self) -> list["InnerDocument"]:
        """This one, and those that it is inside."""
        outer = self.holder.index.source
        return [self, *(outer.outwards() if outer else ())]

    @cached_property
    def all_text(self) -> str:
        """With that of its attributes and comments, in which further documents may be."""
        others = (each if isinstance(each, str) else each.data for each in compiled("//@* | //comment()")(self.tree))  # type: ignore[attr-defined]
        return self.text + fold(unquote(" ".join(others)))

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
        self.page: Page = scope.cache.page
        self.is_data = OPENERS[source.kind].is_data if source else self.page.kind != "html"
        """Whether its elements are keys, as in JSON and XML, and not markup."""
        self._documents: dict[Node, InnerDocument] = source.holder.index._documents if source else {}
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
        for child in () if node.tag in NOT_TEXT and not self.is_data else dom:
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
        tree, opened = root_of(dom), self.scope.cache.inner
        document = self._documents.get(tree) or (self._document(*opened[tree]) if tree in opened else None)
        return document.index._by_dom.get(dom) if document else None

    def _document(self, kind: InnerKind, item: Item) -> InnerDocument | None:
        comment = item if isinstance(item, Comment) else None
        holder, tree = self.find(item if comment is None else comment.parent), self.scope.cache.opened(kind, item)
        if holder is None or tree is None:
            return None
        document = InnerDocument(holder, attribute_name(item), tree, kind, None if comment is None else comment.data)
        first = self._documents.setdefault(tree, document)
        return first if first.holder is holder else document

    @cached_property
    def _attributes(self) -> list[str]:
        is_xml = self.page.kind == "xml" and not self.source
        xpath = "//@*[name() != 'html']" if is_xml else "//item/@key" if self.is_data else "//@*"
        return [each for each in compiled(xpath)(self.root.dom) if isinstance(each, str)]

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
        """The plain JSON in its scripts and attributes."""
        holders: list[Item] = [node.dom for node in self.nodes if node.tag == "script" and '"' in node.dom.text]
        holders += [each for each in self._attributes if each.startswith(('{"', "[{")) and '"' in each]
        return [] if self.is_data else list(filter(None, (self._document("json", each) for each in holders)))

    @cached_property
    def hidden(self) -> list[InnerDocument]:
        """The documents of every other kind, which take long to parse, and are seldom needed."""
        may_have_hosts = not self.source or self.source.kind != "shadow"  # which has opened those inside it
        root = self.root.dom
        holders = holders_in_data(root) if self.is_data else holders_in_markup(root, may_have_hosts=may_have_hosts)
        return list(filter(None, (self._document(kind, item) for kind, item in holders)))

    @cached_property
    def has_buttons(self) -> bool:
        return self.root.dom.select_one("input[type=radio i], input[type=checkbox i]") is not None

    @cached_property
    def classes(self) -> dict[str, set[str]]:
        """By tag, each `class` attribute that occurs."""
        found: dict[str, set[str]] = {}
        for element in self.root.dom.select("[class]"):
            found.setdefault(element.tag, set()).add(element.attr("class") or "")
        return found
