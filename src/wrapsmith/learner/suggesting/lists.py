"""Find the sets of elements that a page repeats. Any of them may be its records."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.labels import is_header_cell
from wrapsmith.learner.index.names import name_words, names_of
from wrapsmith.learner.index.nodes import CELLS, IndexedNode, per_node
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.index.rows import is_sum, may_be_header
from wrapsmith.learner.index.similarity import jaccard, tag_path
from wrapsmith.learner.locate.placements import LONGEST_RUN
from wrapsmith.learner.locate.records import IndexedRecord, evenly

Nodes = tuple[IndexedNode, ...]

_MOST_SETS = 45  # of a document, those with the most text and members
_COMPARED = 16  # members, to find what most of them have
_ALIKE = 0.75
_MENUS = ("nav", "select", "head")
_NEVER_RECORDS = ("html", "body", "thead", "tfoot", "button")


@dataclass(eq=False)
class RepeatedSet:
    nodes: Nodes
    is_spread: bool = False
    """Each record owns the siblings after its anchor."""

    @property
    def index(self) -> PageIndex:
        return self.nodes[0].index

    @cached_property
    def records(self) -> list[IndexedRecord]:
        scopes = self.index.scope.records([node.dom for node in self.nodes], spread=self.is_spread)
        return [IndexedRecord(scope, node, {}) for scope, node in zip(scopes, self.nodes, strict=True)]

    @cached_property
    def extents(self) -> list[tuple[int, int]]:
        """Where each record's text starts and ends."""
        if not self.is_spread:
            return [(node.start, node.end) for node in self.nodes]
        return [
            (node.start, later.start if later and later.parent is node.parent else (node.parent or node).end)
            for node, later in pairwise([*self.nodes, None])
            if node
        ]

    @cached_property
    def size(self) -> int:
        return sum(end - start for start, end in self.extents)


def repeated_sets(index: PageIndex) -> list[RepeatedSet]:
    """In the page, and in the JSON that it holds."""
    arrays = (inner.index for inner in index.inner if not inner.attribute or len(inner.text) > 200)
    return [each for document in (index, *arrays) for each in _sets_in(document)]


def _sets_in(index: PageIndex) -> list[RepeatedSet]:
    groups = [RepeatedSet(nodes) for nodes in dict.fromkeys(_groups(index))]
    if is_markup(index):
        groups += [RepeatedSet(each.nodes, True) for each in groups if _may_be_spread(each.nodes)]
    found: dict[Hashable, RepeatedSet] = {}
    for group in sorted(groups, key=lambda each: -each.size * min(len(each.nodes) - 1, 8))[: 2 * _MOST_SETS]:
        for nodes in _variants(group) if _may_be_records(group) else ():
            if len(nodes) > 1:
                each = RepeatedSet(nodes, group.is_spread)
                found.setdefault(tuple(each.extents), each)  # of elements with the same text, the outermost
        if len(found) >= _MOST_SETS:
            break
    return list(found.values())


def is_markup(index: PageIndex) -> bool:
    return index.source is None and index.page.kind == "html"


def _groups(index: PageIndex) -> Iterator[Nodes]:
    """Elements that the same tags lead to, or that share a name: all of them, and those in each container."""
    filled = list(_possible_records(index))
    named: dict[Hashable, list[IndexedNode]] = {}
    for cousins in _grouped(filled, tag_path):
        for part in _by_container(cousins):
            yield part
            yield from (each for each in _by_name(part) if len(each) < len(part))
    for node in filled:
        for name in sorted(names_of(node)):
            named.setdefault((node.tag, name), []).append(node)
    for nodes in named.values():
        if len(nodes) > 1 and not any(one.contains(other) for one, other in pairwise(nodes)):
            yield tuple(nodes)


def _possible_records(index: PageIndex) -> Iterator[IndexedNode]:
    """Those with text, outside what the page itself marks as a menu."""
    menus, skipped_to = _MENUS if is_markup(index) else (), 0
    for node in index.nodes[1:]:
        if node.order > skipped_to and node.size:
            if node.tag in menus:
                skipped_to = node.last
            elif not menus or node.tag not in _NEVER_RECORDS:
                yield node


def _grouped(nodes: Iterable[IndexedNode], key: Callable[[IndexedNode], Hashable]) -> list[Nodes]:
    groups: dict[Hashable, list[IndexedNode]] = {}
    for node in nodes:
        groups.setdefault(key(node), []).append(node)
    return [tuple(group) for group in groups.values() if len(group) > 1]


def _by_container(cousins: Nodes) -> Iterator[Nodes]:
    """All of them, then those in each branch of their common ancestor, and so on down."""
    pending = [cousins]
    while pending:
        yield (nodes := pending.pop())
        top = nodes[0].common_ancestor(nodes[-1])
        if top is not nodes[0].parent:
            branches = iter(top.children)
            branch, parts = next(branches), dict[IndexedNode, list[IndexedNode]]()
            for node in nodes:
                while branch.last < node.order:
                    branch = next(branches)
                parts.setdefault(branch, []).append(node)
            largest = sorted(parts.values(), key=lambda part: part[0].start - part[-1].end)[:8]
            pending += [tuple(part) for part in largest if len(part) > 1]


def _by_name(nodes: Nodes) -> Iterator[Nodes]:
    groups: dict[str, list[IndexedNode]] = {}
    for node in nodes:
        for name in sorted(names_of(node)) or [""]:
            groups.setdefault(name, []).append(node)
    return (tuple(group) for group in groups.values() if len(group) > 1)


def _may_be_spread(nodes: Nodes) -> bool:
    """Whether most of them have text after them, before the next."""
    if len(nodes) < 3 or nodes[0].tag in CELLS or nodes[0].parent is not nodes[1].parent:
        return False
    pairs = [(one, other) for one, other in pairwise(nodes[:_COMPARED]) if one.parent is other.parent]
    followed = sum(other.start - one.end > 1 and other.place - one.place < LONGEST_RUN for one, other in pairs)
    return followed >= 0.7 * (len(nodes[:_COMPARED]) - 1)


def _may_be_records(group: RepeatedSet) -> bool:
    """A menu's links are not, nor the rows of a grid of cards, nor the several values of a key."""
    some = evenly(group.nodes, 5)
    if not is_markup(group.index):
        has_parts = any(node.children or node.attributes.items() - {("key", node.tag)} for node in some)
        return (some[0].depth == 2 and some[0].tag == "item") or has_parts
    return not all(map(_is_in_a_menu, some)) and (group.is_spread or 2 * sum(map(_holds_cards, some)) <= len(some))


def _is_in_a_menu(node: IndexedNode) -> bool:
    around = islice(node.ancestors_or_self(), 4)
    is_named = any(each.tag == "footer" or name_words(each) & lexicon.BOILERPLATE for each in around)
    return is_named and all(span.node.tag == "a" for span in node.spans)


@per_node
def _holds_cards(node: IndexedNode) -> bool:
    cards = [child for child in node.children[:_COMPARED] if child.size]
    return len(cards) > 1 and all(
        card.tag not in CELLS
        and _kind(card) == _kind(cards[0])
        and len(parts_of(card)) > 2 < len(card.spans)
        and jaccard(parts_of(card), parts_of(cards[0])) >= _ALIKE
        for card in cards
    )


def _variants(group: RepeatedSet) -> Iterator[Nodes]:
    """Without the members that are built unlike the rest, and with them. A sibling that is built alike is always in."""
    nodes = group.nodes
    if not is_markup(group.index):
        yield nodes
        return
    usual = usual_parts(nodes)
    shares = {parts: len(parts & usual) / (len(usual) or 1) for parts in set(map(parts_of, nodes))}
    for least in (0.5, 0, 0.9):
        kept = [node for node in nodes if shares[parts_of(node)] >= least]
        if len(kept) > 1 and (len(kept) < len(nodes) or least == 0.5):
            yield _without_headers(kept if group.is_spread else _with_alike(kept, usual))
        elif least == 0 and min(shares.values()) < 0.5:
            yield _without_headers(nodes)


def _with_alike(nodes: Sequence[IndexedNode], usual: frozenset[Hashable]) -> Sequence[IndexedNode]:
    """With the siblings that are built as they are, or that have their name and only lack some parts."""
    own, builds, names = set(nodes), set(map(parts_of, nodes)), frozenset.intersection(*map(names_of, nodes))
    known = frozenset().union(*builds)

    def is_alike(node: IndexedNode) -> bool:
        parts = parts_of(node)
        if parts in builds and len(usual) > 1 and jaccard(parts, usual) >= _ALIKE:
            return True
        is_named_so = names <= names_of(node) if names else node.tag in ("li", "article") and not names_of(node)
        return is_named_so and node.tag != "tr" and bool(parts & usual) and parts <= known

    siblings = (each for node in {node.parent: node for node in nodes}.values() for each in node.same_tag)
    more = [each for each in siblings if each not in own and each.size and is_alike(each)]
    return sorted([*nodes, *more], key=lambda node: node.order) if more else nodes


def _without_headers(nodes: Sequence[IndexedNode]) -> Nodes:
    if nodes[0].tag != "tr":
        return tuple(nodes[1:] if len(nodes) > 3 and _heads_the_rest(nodes[0]) else nodes)
    rows = [row for row in nodes if not _is_frame(row)]
    return tuple(row for row in rows if not (row.text == rows[0].text and _heads_the_rest(row)))


def _heads_the_rest(row: IndexedNode) -> bool:
    return len(row.children) > 1 and may_be_header(row, ())


@per_node
def _is_frame(row: IndexedNode) -> bool:
    """Whether it is a table's header, its footer or a total."""
    is_header = all(cell.tag == "th" or not cell.size for cell in row.children) and any(
        map(is_header_cell, row.children)
    )
    return is_header or (row.parent is not None and row.parent.tag in ("thead", "tfoot")) or is_sum(row)


@per_node
def parts_of(node: IndexedNode) -> frozenset[Hashable]:
    """The kinds of element inside it, and for a row its columns, whether or not they hold text."""
    inner = node.descendants(40)
    parts: set[Hashable] = {_kind(each) for each in inner}
    if node.tag == "tr":
        parts.update(range(len(node.children)))
    return frozenset(parts)


@per_node
def _kind(node: IndexedNode) -> Hashable:
    return node.tag, None if node.tag in CELLS else min(names_of(node), default=None)


def usual_parts(nodes: Sequence[IndexedNode]) -> frozenset[Hashable]:
    """Those that most of the elements have."""
    some = evenly(nodes, _COMPARED)
    counts = Counter(part for node in some for part in parts_of(node))
    return frozenset(part for part, count in counts.items() if 2 * count > len(some))
