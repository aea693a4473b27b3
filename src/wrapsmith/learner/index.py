"""One pass over a page, so that the learner can find any text and compare any two elements quickly."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, wraps
from itertools import accumulate
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote

from wrapsmith.page import Element, Node, Page, Text
from wrapsmith.page.links import absolute, holds_link
from wrapsmith.page.text import NOT_TEXT
from wrapsmith.values.text import fold
from wrapsmith.wrapper.reading import tree_in
from wrapsmith.wrapper.scope import Scope

T = TypeVar("T")

_LONGEST_ATTRIBUTE = 5000
_NEVER_VALUES = frozenset({"d", "points", "viewBox", "transform"})  # the geometry of an icon


class Spot:
    """An element, or the document. Its subtree is `order` to `last`, and its folded text `start` to `end`."""

    def __init__(self, index: "Index", node: Node, parent: "Spot | None") -> None:
        self.index, self.node, self.parent = index, node, parent
        self.tag = node.tag if isinstance(node, Element) else ""
        self.depth: int = parent.depth + 1 if parent else 0
        self.children: list[Spot] = []
        self.order = self.last = len(index.spots)
        self.start = self.end = 0
        self.place = len(parent.children) if parent else 0
        self.notes: dict[object, Any] = {}

    def __repr__(self) -> str:
        return f"<{self.tag} {self.attributes} {self.text[:20]!r}>"

    @cached_property
    def attributes(self) -> dict[str, str]:
        node = self.node
        return {name: node.attr(name) or "" for name in node.attrs} if isinstance(node, Element) else {}

    @cached_property
    def by_tag(self) -> dict[str, list["Spot"]]:
        groups: dict[str, list[Spot]] = {}
        for child in self.children:
            groups.setdefault(child.tag, []).append(child)
        return groups

    @property
    def namesakes(self) -> list["Spot"]:
        """This element and its siblings of the same tag."""
        return self.parent.by_tag[self.tag] if self.parent else [self]

    @cached_property
    def position(self) -> int:
        return bisect_right(self.namesakes, self.order, key=lambda spot: spot.order)

    @property
    def text(self) -> str:
        return self.index.text[self.start : self.end]

    @property
    def size(self) -> int:
        return self.end - self.start

    def sibling(self, offset: int) -> "Spot | None":
        place = self.place + offset
        return self.parent.children[place] if self.parent and 0 <= place < len(self.parent.children) else None

    def holds(self, other: "Spot") -> bool:
        return self.order <= other.order <= self.last and self.index is other.index

    def lineage(self) -> Iterator["Spot"]:
        """This element, then its ancestors."""
        spot: Spot | None = self
        while spot:
            yield spot
            spot = spot.parent

    def at_depth(self, depth: int) -> "Spot | None":
        """This element or its ancestor at that depth."""
        return next((spot for spot in self.lineage() if spot.depth == depth), None)

    def start_of(self, value: str) -> int:
        """Where `value` starts in this element's text, or else where that text starts."""
        return max(self.index.text.find(fold(value), self.start, self.end), self.start)

    def path_from(self, top: "Spot") -> list["Spot"]:
        """The elements below `top`, down to this one."""
        return [spot for spot in self.lineage() if spot.depth > top.depth][::-1]

    def meets(self, other: "Spot") -> "Spot":
        """The lowest element that holds both."""
        return next(spot for spot in self.lineage() if spot.holds(other))

    def subtree(self, limit: int) -> list["Spot"]:
        return self.index.spots[self.order + 1 : min(self.last, self.order + limit) + 1]


def remembered(describe: Callable[[Spot], T]) -> Callable[[Spot], T]:
    """Cache an answer on the element, so that it goes when the page does."""

    @wraps(describe)
    def recall(spot: Spot) -> T:
        if describe not in spot.notes:
            spot.notes[describe] = describe(spot)
        answer: T = spot.notes[describe]
        return answer

    return recall


@dataclass(frozen=True, slots=True)
class Segment:
    """A text node that is not blank."""

    spot: Spot
    start: int
    end: int
    raw: str

    @property
    def text(self) -> str:
        return self.spot.index.text[self.start : self.end]


@dataclass(frozen=True)
class Embedded:
    """JSON in a script or an attribute."""

    holder: Spot
    attribute: str | None
    tree: Node
    text: str

    @cached_property
    def index(self) -> "Index":
        return Index(self.holder.index.scope, self)


class Index:
    def __init__(self, scope: Scope, source: Embedded | None = None) -> None:
        self.scope, self.source = scope, source
        self.page: Page = scope.visit.page
        self.spots: list[Spot] = []
        self.segments: list[Segment] = []
        self._folded: list[str] = []
        self._length = 0
        self.root = self._add(source.tree if source else scope.node, None)
        self.text = "".join(self._folded)
        self.starts = [segment.start for segment in self.segments]
        self.spot_of = {spot.node: spot for spot in self.spots}

    def _add(self, node: Node, parent: Spot | None) -> Spot:
        spot = Spot(self, node, parent)
        self.spots.append(spot)
        spot.start = self._length
        for child in () if spot.tag in NOT_TEXT and not self.source else node:
            if isinstance(child, Element):
                spot.children.append(self._add(child, spot))
            elif isinstance(child, Text) and not (raw := child.data).isspace() and (text := fold(raw)):
                self.segments.append(Segment(spot, self._length, self._length + len(text), raw))
                self._folded.append(text)
                self._length += len(text)
        spot.end, spot.last = self._length, len(self.spots) - 1
        return spot

    def segment_number(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def segments_in(self, start: int, end: int) -> list[Segment]:
        return self.segments[self.segment_number(start) : self.segment_number(end - 1) + 1] if start < end else []

    @cached_property
    def attribute_list(self) -> list[tuple[Spot, str, str]]:
        """Each attribute that could hold a value, with its folded text, in page order."""
        return [
            (spot, name, fold(value))
            for spot in ([] if self.source else self.spots)
            for name, value in spot.attributes.items()
            if 0 < len(value) < _LONGEST_ATTRIBUTE and name not in _NEVER_VALUES
        ]

    @cached_property
    def attribute_text(self) -> tuple[str, list[int]]:
        """All of those texts in one, to be searched at once, and where each starts."""
        texts = [text for _, _, text in self.attribute_list]
        return "\0".join(texts), list(accumulate((len(text) + 1 for text in texts), initial=0))

    @cached_property
    def links(self) -> dict[str, list[tuple[Spot, str]]]:
        found: dict[str, list[tuple[Spot, str]]] = {}
        for spot, name, _ in self.attribute_list:
            if holds_link(name):
                found.setdefault(self.link_key(spot.attributes[name]), []).append((spot, name))
        return found

    @cached_property
    def written_links(self) -> set[str]:
        return {text for _, name, text in self.attribute_list if holds_link(name)}

    @cached_property
    def query(self) -> str:
        """What was searched for, folded, as far as the title, the search box and the address show it."""
        boxes = (s for s in self.spots if s.tag == "input" and s.attributes.get("type", "text") in ("text", "search"))
        asked = [value for _, value in parse_qsl((self.page.url or "").partition("?")[2])]
        asked += [title.text for title in self.page.document.select("title")[:1]]
        return "\0".join(map(fold, [*asked, *(box.attributes.get("value", "") for box in boxes)]))

    def link_key(self, link: str) -> str:
        return fold(unquote(absolute(link, self.page.base)))

    @cached_property
    def embedded(self) -> list[Embedded]:
        holders: list[tuple[Spot, str | None, str]] = []
        for spot in [] if self.source else self.spots:
            if spot.tag == "script":
                holders.append((spot, None, spot.node.text))
            holders += [(spot, name, text) for name, text in spot.attributes.items() if text.startswith(('{"', "[{"))]
        trees = [(spot, name, tree_in(text, self.scope.visit)) for spot, name, text in holders if '"' in text]
        return [Embedded(spot, name, tree, fold(tree.text)) for spot, name, tree in trees if tree is not None]

    def find(self, node: Node | None) -> Spot | None:
        """The spot of a node of the page, or of the JSON in it."""
        if node is None or node in self.spot_of:
            return None if node is None else self.spot_of[node]
        *_, tree = node, *node.ancestors
        return next((inner.index.spot_of.get(node) for inner in self.embedded if inner.tree is tree), None)

    @cached_property
    def classes(self) -> dict[str, set[str]]:
        """By tag, each `class` attribute that occurs."""
        found: dict[str, set[str]] = {}
        for spot in self.spots:
            if "class" in spot.attributes:
                found.setdefault(spot.tag, set()).add(spot.attributes["class"])
        return found
