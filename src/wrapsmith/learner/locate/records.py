"""A record as the learner sees it: where it is, and what it was said to hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from wrapsmith.learner.examples import Example
from wrapsmith.learner.index.nodes import IndexedNode, TextSpan
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.index.similarity import build_of
from wrapsmith.page import Element, Node, Text
from wrapsmith.values.text import fold
from wrapsmith.wrapper.scope import Scope

T = TypeVar("T")

_SAMPLED = 30  # records without examples


@dataclass(eq=False)
class IndexedRecord:
    scope: Scope
    anchor: IndexedNode
    example: Example
    cache: dict[object, Any] = field(default_factory=dict)

    @staticmethod
    def of_page(index: PageIndex, example: Example) -> "IndexedRecord":
        return IndexedRecord(index.scope, index.root, example)

    @staticmethod
    def at(anchor: IndexedNode, run: Sequence[Node] | None = None) -> "IndexedRecord":
        index = anchor.index
        return IndexedRecord(Scope(index.scope.cache, anchor.dom, run), anchor, {})

    @property
    def index(self) -> PageIndex:
        return self.anchor.index

    @property
    def is_page(self) -> bool:
        return self.scope.is_page

    @cached_property
    def run(self) -> list[IndexedNode]:
        """The siblings after the anchor that belong to the record."""
        found = (self.index.find(dom) for dom in self.scope.run or () if isinstance(dom, Element))
        return [node for node in found if node]

    @cached_property
    def last(self) -> int:
        return (self.run[-1] if self.run else self.anchor).last

    @cached_property
    def end(self) -> int:
        loose = sum(len(fold(dom.data)) for dom in self.scope.run or () if isinstance(dom, Text))
        return self.anchor.end + loose + sum(node.size for node in self.run)

    @property
    def nodes(self) -> list[IndexedNode]:
        """The anchor, then every other element of the record."""
        return self.index.nodes[self.anchor.order : self.last + 1]

    @property
    def spans(self) -> list[TextSpan]:
        return self.index.spans_in(self.anchor.start, self.end)

    def contains(self, node: IndexedNode) -> bool:
        return node.index is self.anchor.index and self.anchor.order <= node.order <= self.last

    def inner(self, scopes: Sequence[Scope]) -> list["IndexedRecord"]:
        anchors = [(scope, self.index.find(scope.node)) for scope in scopes]
        return [IndexedRecord(scope, anchor, {}) for scope, anchor in anchors if anchor]


def sample_of(records: Sequence[IndexedRecord], kept: Sequence[IndexedNode] = ()) -> list[IndexedRecord]:
    """Those with an example or one of `kept`, and a bounded number of the rest, of every build that there is."""
    chosen = {record for record in records if record.example or any(map(record.contains, kept))}
    rest = [record for record in records if record not in chosen]
    if len(rest) > _SAMPLED:
        by_build: dict[object, IndexedRecord] = {}
        for record in rest:
            anchor = record.anchor
            spans = anchor.index.span_number(record.end) - anchor.index.span_number(anchor.start)
            by_build.setdefault((build_of(anchor), record.last - anchor.order, spans), record)
        rest = evenly(list(by_build.values()), _SAMPLED) + evenly(rest, _SAMPLED // 3)
    chosen.update(rest)
    return [record for record in records if record in chosen]


def evenly(items: Sequence[T], most: int) -> list[T]:
    return list(items[:: -(-len(items) // most) or 1])
