"""Align the elements of all the records, from the top down, so that those which play one part share a slot."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from wrapsmith.learner.index.labels import grid_place, grid_rows, is_label_like, is_marked, table_of
from wrapsmith.learner.index.names import names_of
from wrapsmith.learner.index.nodes import IndexedNode, per_node
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.suggesting.lists import is_markup

Children = Mapping[IndexedRecord, Sequence[IndexedNode]]

LABELLED = re.compile(r"\s*([^\W\d][^:：\d]{0,30}[:：])\s*(?!//)(\S.*)", re.DOTALL)

_MOST_SLOTS = 600
_PROSE = 0.25
_FIRST_FEW = 3  # of siblings whose number varies
_NOT_SHOWN = frozenset({"br", "hr", "script", "style", "svg", "select", "template", "noscript", "head"})


@dataclass(eq=False)
class Slot:
    nodes: dict[IndexedRecord, list[IndexedNode]]
    """One element of each record that has it, or with `many` a run of them."""
    parent: "Slot | None"
    many: bool = False
    is_shaky: bool = False
    """It is, or is inside, the nth of siblings whose number varies."""
    is_cell: bool = False
    """It is a cell of records that are a table's rows."""

    @cached_property
    def disorder(self) -> float:
        """0 if a template has laid out its elements and texts alike in all records, and near 1 if people wrote each."""
        layouts = [_layout(nodes[0]) for nodes in self.nodes.values()]
        return min((len(set(layouts)) - 1) / min(max(len(layouts) - 1, 4), 12), 1)

    @cached_property
    def loose_share(self) -> float:
        """Of its text, that which no inner element holds."""
        nodes = [own[0] for own in self.nodes.values()]
        return 1 - sum(child.size for node in nodes for child in node.children) / max(sum(n.size for n in nodes), 1)

    @property
    def is_prose(self) -> bool:
        """Whether it is running text, with links and emphasis wherever its writers put them."""
        return self.disorder * self.loose_share >= _PROSE

    def outwards(self) -> Iterator["Slot"]:
        """The slots around it."""
        slot = self.parent
        while slot:
            yield slot
            slot = slot.parent


def _layout(node: IndexedNode) -> Hashable:
    parts, end = [], node.start
    for child in node.children[:20]:
        if child.size:
            parts += ["", child.tag] if child.start > end else [child.tag]
            end = child.end
    return (*parts, end < node.end)


def aligned(records: Sequence[IndexedRecord]) -> list[Slot]:
    """In the order of the page."""
    root = Slot({record: [record.anchor] for record in records}, None)
    pending = [root, *_below(None, {record: record.run for record in records if record.run})][::-1]
    slots: list[Slot] = []
    while pending and len(slots) < _MOST_SLOTS:
        slots.append(slot := pending.pop())
        if slot is root and all(record.anchor.tag == "tr" for record in records) and is_markup(records[0].index):
            pending += _cells(root)[::-1]
        elif not slot.many:
            children = {record: nodes[0].children for record, nodes in slot.nodes.items() if nodes[0].children}
            pending += [*_below(slot, children)][::-1]
    return slots


def _cells(rows: Slot) -> list[Slot]:
    """By their columns, so that a cell which spans rows is in each of them."""
    columns: dict[int, Slot] = {}
    for record in rows.nodes:
        row, table = record.anchor, table_of(record.anchor)
        place = grid_place(row.children[0]) if row.children else None
        cells = [row.index.find(cell) for cell in grid_rows(table)[place[0]]] if table and place else []
        for number, cell in enumerate(cells):
            if cell and not (number and cell is cells[number - 1]):
                columns.setdefault(number, Slot({}, rows, is_cell=True)).nodes[record] = [cell]
    return [columns[number] for number in sorted(columns)]


def _below(parent: Slot | None, children: Children) -> Iterator[Slot]:
    by_tag: dict[Hashable, dict[IndexedRecord, list[IndexedNode]]] = {}
    for record, nodes in children.items():
        for node in nodes:
            if node.tag not in _NOT_SHOWN or not is_markup(node.index):
                key = (node.tag, node.attributes.get("key") if node.tag == "item" else None)
                by_tag.setdefault(key, {}).setdefault(record, []).append(node)
    slots = [slot for same in by_tag.values() for group in _by_part(same) for slot in _in_order(parent, group)]
    return iter(sorted(slots, key=_place) if len(slots) > 1 else slots)


def _place(slot: Slot) -> float:
    return sum(nodes[0].place for nodes in slot.nodes.values()) / len(slot.nodes)


def _by_part(same_tag: Children) -> list[Children]:
    """Siblings of one tag are told apart by their labels, else by their names. Where none moves, by position."""
    counts = set(map(len, same_tag.values()))
    if counts == {1} and not all(label_key(nodes[0]) for nodes in same_tag.values()):
        return [same_tag]
    in_records, twice, places = Counter[str](), set[str](), dict[str, set[int]]()
    for nodes in same_tag.values():
        own = Counter(name for node in nodes for name in _names(node))
        in_records.update(own.keys())
        twice.update(name for name, count in own.items() if count > 1)
        for place, node in enumerate(nodes):
            for name in _names(node):
                places.setdefault(name, set()).add(place)
    telling = {name for name, count in in_records.items() if count > 1 or len(same_tag) < 4}
    moves = any(len(places[name]) > 1 for name in telling - twice)
    if len(counts) == 1 and not moves and not any(name.startswith(":") for name in telling):
        return [same_tag]

    def rank(name: str) -> tuple[bool, bool, int, str]:
        is_own = name not in twice and 3 * in_records[name] > len(same_tag)
        return name.startswith(":"), is_own or name not in everywhere, in_records[name], name

    everywhere = {name for name in twice if all(name in _names(n) for own in same_tag.values() for n in own)}
    groups: dict[str, dict[IndexedRecord, list[IndexedNode]]] = {}
    for record, nodes in same_tag.items():
        for node in nodes:
            name = max(telling.intersection(_names(node)), key=rank, default="")
            groups.setdefault(name, {}).setdefault(record, []).append(node)
    return list(groups.values())


@per_node
def _names(node: IndexedNode) -> frozenset[str]:
    """Its label after a colon, and its names. One without any goes by those of its first child."""
    if label := label_key(node):
        return frozenset([f":{label}"])
    inner = (f"/{name}" for child in node.children[:1] for name in names_of(child))
    return names_of(node) or frozenset(inner)


@per_node
def label_key(node: IndexedNode) -> str | None:
    """The label with which it starts, or that is all of the sibling before it."""
    if (first := node.first_span) is None or not is_markup(node.index):
        return None
    if first.end < node.end and node.size < 400 and is_label_like(first) and is_marked(first):
        is_sure = node.tag in ("tr", "dl") or ":" in node.index.text[first.end - 1 : first.end + 1]
        if is_sure or first.node.tag in ("dt", "th", "label"):
            return first.text
    if len(node.same_tag) > 1 and ":" in first.text[:32] and (inline := LABELLED.fullmatch(first.raw)):
        return inline[1]
    before = node.sibling(-1)
    span = before.first_span if before else None
    if before and span and span.end == before.end == node.start and is_label_like(span):
        return span.text if before.tag in ("dt", "label") or span.text.endswith(":") else None
    return None


def _in_order(parent: Slot | None, group: Children) -> Iterator[Slot]:
    counts = Counter(map(len, group.values()))
    most, varies = max(counts), len(counts) > 1
    is_shaky = parent is not None and parent.is_shaky
    if most > 1:
        yield Slot({record: list(nodes) for record, nodes in group.items()}, parent, True, is_shaky)
    usual = counts.most_common(1)[0][0]
    for place in range(min(most, max(usual, _FIRST_FEW)) if varies else most):
        nodes = {record: [own[place]] for record, own in group.items() if place < len(own)}
        yield Slot(nodes, parent, False, is_shaky or varies)
