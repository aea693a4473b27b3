"""A page and its elements, as a program that takes clicks sees them."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

from wrapsmith.learner.choose.landmarks import content_landmarks
from wrapsmith.learner.clicks import likeness
from wrapsmith.learner.clicks.hidden import Hidden, find_hidden
from wrapsmith.learner.clicks.likeness import (
    aliases,
    branch,
    column_of,
    has_the_names_of,
    is_named_alike,
    named_parts,
    own_label,
)
from wrapsmith.learner.errors import looks_scripted
from wrapsmith.learner.examples import node_numbered
from wrapsmith.learner.garbage import collecting_rarely
from wrapsmith.learner.index.labels import shown_text, table_of
from wrapsmith.learner.index.nodes import CELLS, HEADINGS, IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.index.similarity import same_kind, similarity
from wrapsmith.learner.lesson import Pick
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.suggesting.naming import names_in
from wrapsmith.learner.suggesting.wrappers import suggestions_in
from wrapsmith.page import Node, Page
from wrapsmith.page.text import STRUCK_TAGS
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.wrapper import Wrapper

_NEAR = 60  # siblings
_HEADS = HEADINGS | {"caption", "th", "legend", "summary"}


class IndexedPage:
    """Give its `index` to a `Learner`, so that the page is indexed once."""

    def __init__(self, page: Page) -> None:
        self.index = PageIndex(Scope.of(page))

    def at(self, number: int) -> "PageElement":
        return PageElement(node_numbered(number, self.index))

    def names_for(self, pick: Pick, *, in_a_list: bool = False) -> list[str]:
        """In a list, a text that no other record has is a value, and no label."""
        number = self.index.span_number(node_numbered(pick.node, self.index).start)
        before = (span.text for span in self.index.spans[max(number - 3, 0) : number] if in_a_list)
        return names_in(self.index, pick, [text for text in before if self.index.text.count(text) == 1])

    @collecting_rarely()
    def suggestions(self) -> list[Wrapper]:
        return suggestions_in([self.index])

    def hidden(self, text: str) -> Hidden | None:
        return find_hidden(text, self.index)

    @property
    def looks_scripted(self) -> bool:
        return not self.index.is_data and looks_scripted(self.index)


@dataclass(frozen=True, slots=True)
class PageElement:
    """In each method, `values` are folded texts that are known to be data, and so are no labels."""

    node: IndexedNode

    @property
    def dom(self) -> Node:
        return self.node.dom

    @property
    def text(self) -> str:
        return shown_text(self.node)

    @property
    def aliases(self) -> list[Self]:
        """It, and those around and inside it with the same text."""
        return list(map(type(self), aliases(self.node)))

    @property
    def is_heading(self) -> bool:
        return any(each.tag in _HEADS for each in aliases(self.node))

    def is_subheading_of(self, other: Self) -> bool:
        """Whether both are headings, and it is of a lower rank."""
        own, theirs = ([each.tag for each in aliases(one.node) if each.tag in HEADINGS] for one in (self, other))
        return bool(own and theirs) and own[0] > theirs[0]

    @property
    def meant_part(self) -> str | None:
        """What a click means, if not all its text: it may start with a label, or hold a struck-out price."""
        text = self.text
        if label := own_label(self.node):
            colons = label.count(label[-1])
            return text.split(label[-1], colons)[-1].strip() if label[-1] in text else text.partition("：")[2].strip()
        struck = next((each for each in self.node.descendants(_NEAR) if each.tag in STRUCK_TAGS and each.size), None)
        before, _, after = (part.strip() for part in text.partition(shown_text(struck))) if struck else ("", "", "")
        return None if bool(before) == bool(after) else before or after

    def is_alias_of(self, other: Self) -> bool:
        return self.node in aliases(other.node) or other.node in aliases(self.node)

    def contains(self, other: Self) -> bool:
        return self.node.contains(other.node)

    def shared_depth(self, other: Self) -> int:
        return self.node.common_ancestor(other.node).depth

    def shares_a_column_with(self, cell: Self) -> bool:
        is_in_table = cell.node.tag in CELLS and table_of(self.node) is table_of(cell.node)
        return is_in_table and column_of(self.node) == column_of(cell.node)

    def is_named_like(self, other: Self) -> bool:
        return is_named_alike(self.node, other.node)

    def resembles(self, other: Self, values: Container[str] = ()) -> bool:
        """Whether it plays the part of `other`, or of an element with the same text, in another record."""
        return any(likeness.resembles(self.node, each, values) for each in aliases(other.node))

    def repeats(self, other: Self, values: Container[str]) -> bool:
        """Whether they are the same thing in two items of one series."""
        return any(likeness.repeats(self.node, each, values) for each in aliases(other.node))

    def has_another_role(self, other: Self, records: int) -> bool:
        """Whether two like values of one record differ in column, in icon, or in a label that all records have."""
        mine, theirs = branch(self.node, other.node), branch(other.node, self.node)
        if not mine or not theirs or mine[0].tag in CELLS:
            return bool(mine and theirs)
        labels = [_text_before(way[0], way[-1]) for way in (mine, theirs)]
        if labels[0] != labels[1] and all(each and self.node.index.text.count(each) >= records for each in labels):
            return True
        return _icons(mine[0]) != _icons(theirs[0]) and bool(_icons(mine[0]) and _icons(theirs[0]))

    def is_placed_like(self, other: Self, records: int) -> bool:
        """Whether the ways down to both, from where they part, pass like elements and like labels."""
        mine, theirs = (branch(a.node.wrappers()[-1], b.node.wrappers()[-1]) for a, b in ((self, other), (other, self)))
        is_alike = len(mine) == len(theirs) and all(map(is_named_alike, mine, theirs))
        return is_alike and (
            any(each.tag in CELLS and len(each.spans) > 1 for each in mine[:1])
            or not self.has_another_role(other, records)
        )

    def item_apart_from(self, other: Self) -> Self:
        """The largest element around it that does not hold `other`."""
        return type(self)(next(iter(branch(self.node, other.node)), self.node))

    def is_apart_from(self, other: Self) -> bool:
        """Whether each lies inside an item of its own, however unlike they are."""
        mine, theirs = branch(self.node, other.node), branch(other.node, self.node)
        return len(mine) > 1 and len(theirs) > 1 and mine[0].tag == theirs[0].tag

    def record_like(self, anchor: Self) -> Self | None:
        """The element around this one that may be a record of the kind of `anchor`."""
        model = anchor.node
        outer = [each for each in self.node.ancestors_or_self() if not each.contains(model)]
        around = [each for each in outer if each.tag == model.tag]
        alike = [each for each in around if same_kind(each, model) or (each.parent is model.parent and each.children)]
        best = max(alike, key=lambda each: similarity(each, model).score, default=None)
        # A promoted record is built otherwise, but has some of the same parts, and is one of a series.
        parts = named_parts(model)
        series = (each for each in outer if len(each.same_tag) > 2 and len(each.spans) <= 3 * len(model.spans))
        best = best or next((each for each in series if not parts.isdisjoint(named_parts(each))), None)
        return type(self)(best) if best else None

    def corresponds_to(self, other: Self, anchor: Self, values: Container[str]) -> bool:
        """Whether it is to the record around it what `other` is to the record `anchor`."""
        own = self.record_like(anchor)
        return own is not None and likeness.corresponds(self.node, own.node, other.node, anchor.node, values)

    def is_in_series(self, first: Self, second: Self) -> bool:
        """Whether it lies in an item of the series that `first` and `second` show."""
        parent = first.node.common_ancestor(second.node)
        if not parent.contains(self.node) or (top := self.node.at_depth(parent.depth + 1)) is None:
            return False
        if top.contains(first.node) or top.contains(second.node):
            return True
        one, two = (each.node.at_depth(top.depth) for each in (first, second))
        if one and two and abs(one.place - two.place) == 1:
            return has_the_names_of(top, one) or same_kind(top, one)
        # An item may be spread over siblings. These then recur, or lie between the two.
        near = parent.children[max(top.place - _NEAR, 0) : top.place + _NEAR]
        is_between = min(first.node.order, second.node.order) < top.order < max(first.node.order, second.node.order)
        return is_between or any(each is not top and has_the_names_of(top, each) for each in near)

    def is_in_another_item(self, leader: Self, first: Self, last: Self) -> bool:
        """Whether it parts from `leader` where the items `first` to `last` part, into an element of the same kind."""
        tops = [*branch(self.node, leader.node)[:1], *branch(leader.node, self.node)[:1]]
        return self.shared_depth(leader) <= first.shared_depth(last) and len(tops) == 2 and is_named_alike(*tops)

    def twin_before(self, first: Self, second: Self) -> Self | None:
        """If it is in a sibling that comes before the one with `first`, what stands so before `second`."""
        way, starts, ends = (branch(a.node, b.node) for a, b in ((self, first), (first, second), (second, first)))
        if not (way and starts and ends) or way[0].parent is not starts[0].parent or is_named_alike(way[0], starts[0]):
            return None
        top = ends[0].sibling(way[0].place - starts[0].place) if way[0].place < starts[0].place else None
        inside = (top, *top.descendants(_NEAR)) if top else ()
        return next((type(self)(n) for n in inside if n is not self.node and likeness.resembles(self.node, n)), None)

    def lies_with(self, first: Self, second: Self) -> bool:
        """Whether it is in the part of the page that begins with `first`'s item, and ends before `second`'s."""
        starts, ends = branch(first.node, second.node), branch(second.node, first.node)
        return bool(starts and ends) and starts[0].order <= self.node.order < ends[0].order

    def counterpart(self, first: Self, second: Self) -> Self | None:
        """What stands to `second` as it does to `first`, by its place alone."""
        parent = first.node.common_ancestor(second.node)
        way, starts, ends = (each.node.path_from(parent) for each in (self, first, second))
        if not (parent.contains(self.node) and way and starts and ends):
            return None
        found = ends[0].sibling(way[0].place - starts[0].place)
        for step in way[1:]:
            found = next(iter(found.by_tag.get(step.tag, [])[step.position - 1 :]), None) if found else None
        return type(self)(found) if found and found.tag == self.node.tag and found.size else None

    def later_repeats(self, values: Container[str]) -> Iterator[Self]:
        """The elements after it that repeat it, among the next few hundred."""
        later = islice(self.node.index.nodes, self.node.last + 1, self.node.last + 10 * _NEAR)
        same = (each for each in later if each.tag == self.node.tag and bool(each.size) == bool(self.node.size))
        return (type(self)(each) for each in same if likeness.repeats(each, self.node, values))


def _text_before(item: IndexedNode, node: IndexedNode) -> str:
    text = node.index.text[item.start : node.start]
    return text if any(map(str.isalpha, text)) else ""


def _icons(item: IndexedNode) -> set[str]:
    empty = (each for each in item.descendants(_NEAR) if not each.size and each.tag in ("i", "span", "svg"))
    return {each.attributes.get("class", "") for each in empty}


def landmarks_around(places: Sequence[PageElement], pages: Sequence[IndexedPage]) -> tuple[str, ...]:
    indexes = [page.index for page in pages]
    return content_landmarks([place.node for place in places], indexes, NodeTests(indexes, ()))
