"""How the values of an example record stand to an element that might be its anchor."""

from collections.abc import Callable
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from wrapsmith.learner.errors import ValueNotFound
from wrapsmith.learner.examples import Example, ExampleValue, all_values
from wrapsmith.learner.index.nodes import CELLS, IndexedNode
from wrapsmith.learner.index.similarity import same_kind
from wrapsmith.learner.locate.matches import Match, MatchFinder
from wrapsmith.learner.locate.records import IndexedRecord

LONGEST_RUN = 40  # siblings

_MOST_VALUES = 14


class Relation(IntEnum):
    """From the nearest to the farthest."""

    INSIDE = 0
    RUN = 1  # in the siblings after the anchor
    COLUMN = 2
    PAST_A_PEER = 3  # in those siblings, but in or beyond one of the anchor's own kind
    BEFORE = 4
    APART = 5


class Placement(NamedTuple):
    value: ExampleValue
    match: Match | None
    relation: Relation


class LocatedExample:
    """An example record, with the places where each of its values shows. `parent` is the page or record around it."""

    def __init__(self, example: Example, parent: IndexedRecord, finder: Callable[[ExampleValue], MatchFinder]) -> None:
        self.example, self.parent, self._finder = example, parent, finder
        self.matches: dict[ExampleValue, list[Match]] = {}
        self._placements: dict[IndexedNode, list[Placement]] = {}
        values = sorted(all_values(example), key=lambda value: value.index.text.count(value.folded) > 1)
        for value in islice(values, _MOST_VALUES):
            found = finder(value).inside(parent) or finder(value).inside(IndexedRecord.of_page(value.index, {}))
            if not found:
                raise ValueNotFound(value)
            self.matches[value] = [match for match in found if match.is_picked] or found

    def placements(self, anchor: IndexedNode) -> list[Placement]:
        if anchor not in self._placements:
            record = IndexedRecord.at(anchor)
            self._placements[anchor] = [self._placement(value, record) for value in self.matches]
        return self._placements[anchor]

    def _placement(self, value: ExampleValue, record: IndexedRecord) -> Placement:
        anchor, finder = record.anchor, self._finder(value)
        options = [Placement(value, match, Relation.INSIDE) for match in finder.inside(record)[:1]]
        if not any(each.match and each.match.is_picked and not each.match.oddities for each in options):
            options += [Placement(value, match, relation_of(match, anchor)) for match in finder.around(record)]
        return min(options, key=_remoteness, default=Placement(value, None, Relation.APART))


def is_single(value: ExampleValue) -> bool:
    """Whether it is the record's own, and not one of several or a sub-record's."""
    return "." not in value.name and not value.is_one_of_many


def _remoteness(placement: Placement) -> tuple[bool, int]:
    match = placement.match
    assert match is not None
    return not match.is_picked, placement.relation + match.oddities


def relation_of(match: Match, anchor: IndexedNode) -> Relation:
    node, parent = match.node, anchor.parent
    if anchor.contains(node) or node.index is not anchor.index:
        return Relation.INSIDE
    common = anchor.common_ancestor(node)
    follows = node.order > anchor.order or (node is parent and not match.attribute and match.start >= anchor.end)
    if common is parent and parent is not None and follows:
        later = parent.children[anchor.place + 1 : anchor.place + 1 + LONGEST_RUN]
        passed = [each for each in later if each.order <= node.order or (node is parent and each.end <= match.start)]
        if len(passed) < LONGEST_RUN:
            is_past = any(each.size and same_kind(each, anchor) for each in passed)
            return Relation.PAST_A_PEER if is_past else Relation.RUN
    if anchor.tag in CELLS and common.tag in ("table", "tbody") and anchor.depth - common.depth <= 3:
        cell = node.at_depth(anchor.depth)
        if cell is not None and cell.tag in CELLS and cell.place == anchor.place:
            return Relation.COLUMN
    return Relation.APART if follows else Relation.BEFORE
