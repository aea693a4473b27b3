"""A record as the learner sees it: where it is, and what it was said to hold."""

from dataclasses import dataclass
from functools import cached_property

from wrapsmith.learner.examples import Example
from wrapsmith.learner.index import Index, Spot
from wrapsmith.page import Element, Text
from wrapsmith.values.text import fold
from wrapsmith.wrapper.scope import Scope


@dataclass(eq=False)
class Context:
    scope: Scope
    anchor: Spot
    example: Example

    @staticmethod
    def of_page(index: Index, example: Example) -> "Context":
        return Context(index.scope, index.root, example)

    @property
    def index(self) -> Index:
        return self.anchor.index

    @property
    def is_page(self) -> bool:
        return self.scope.is_page

    @cached_property
    def run(self) -> list[Spot]:
        return [self.index.spot_of[node] for node in self.scope.run or () if isinstance(node, Element)]

    @cached_property
    def last(self) -> int:
        return (self.run[-1] if self.run else self.anchor).last

    @cached_property
    def end(self) -> int:
        loose = sum(len(fold(node.data)) for node in self.scope.run or () if isinstance(node, Text))
        return self.anchor.end + loose + sum(spot.size for spot in self.run)

    @property
    def spots(self) -> list[Spot]:
        """The anchor, then every other element of the record."""
        return self.index.spots[self.anchor.order : self.last + 1]

    def holds(self, spot: Spot) -> bool:
        return spot.index is self.index and self.anchor.order <= spot.order <= self.last

    def records(self, scopes: list[Scope], examples: dict[Spot, Example]) -> list["Context"]:
        anchors = [(scope, self.index.find(scope.node)) for scope in scopes]
        return [Context(scope, anchor, examples.get(anchor, {})) for scope, anchor in anchors if anchor]
