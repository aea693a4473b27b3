"""From a pair or two of a table of facts, the elements that hold all of its pairs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.errors import ValueNotFound
from wrapsmith.learner.examples import ExampleValue, node_numbered
from wrapsmith.learner.index.nodes import IndexedNode, per_node
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.index.similarity import tag_path
from wrapsmith.learner.lesson import Pick
from wrapsmith.learner.locate.matches import occurrences_in
from wrapsmith.page import Element
from wrapsmith.values.text import fold, quoted
from wrapsmith.wrapper.pairs import pairs_in

Rows = tuple[IndexedNode, ...]

_NEAR = 6  # levels between a label and its table
_MOST_PLACES = 300
_MOST_TABLES = 100


def with_rows_for_pairs(
    record: Any, index: PageIndex, types: Mapping[str, str], is_page: bool, prefix: str = ""
) -> Any:
    """`record`, with some rows of their tables in place of the pairs that it gives. They are learned as any list is."""
    if not isinstance(record, Mapping) or "pairs" not in types.values():
        return record
    texts = (fold(value) for value in record.values() if isinstance(value, str) and not is_page)
    near = [node for text in texts for node in islice(occurrences_in(index, text), 3)]
    changed = dict(record)
    for name, given in record.items():
        path = f"{prefix}{name}"
        several = list(given) if isinstance(given, list | tuple) else [given]
        if types.get(path) == "pairs":
            tables = [table for each in several if each for table in _tables_for(path, each, index, near)]
            tables = [each for table in dict.fromkeys(tables) for each in (_alike(table) if is_page else [table])]
            changed[name] = list(dict.fromkeys(row for table in tables[:_MOST_TABLES] for row in _some_of(table)))
        elif several and all(isinstance(each, Mapping) for each in several):
            changed[name] = [with_rows_for_pairs(each, index, types, False, f"{path}.") for each in several]
    return changed


def _tables_for(path: str, given: object, index: PageIndex, near: Sequence[IndexedNode]) -> Iterator[Rows]:
    if isinstance(given, Pick):
        line = islice(node_numbered(given.node, index).ancestors_or_self(), _NEAR)
        if (row := next(filter(_pairs, line), None)) is None:
            raise WrapsmithError(f"{path}: there is no label with a value there. Click a row of the table.")
        yield _table_of(row)
        return
    pairs = given if isinstance(given, Mapping) else dict(pairs_in(given)) if isinstance(given, str) else {}
    if not pairs or not all(isinstance(value, str | int | float | None) for value in pairs.values()):
        raise WrapsmithError(f"{path}: pairs are taught as labels with their values, such as 'Brand: Corvo'.")
    for label, value in ((str(label), str(value)) for label, value in pairs.items() if value not in (None, "")):
        rows = next(filter(None, (_rows_with(label, value, each) for each in _trees(index, fold(value)))), [])
        if not rows and fold(value) not in index.text:
            raise ValueNotFound(ExampleValue(path, value, index))
        if not rows:
            raise WrapsmithError(
                f"{path}: {quoted(value)} is in {index.page.name}, but not as the value of the label {quoted(label)}. "
                "Copy a label and all of its value."
            )
        yield max(map(_table_of, rows), key=lambda table: _merit(table, near))


def _trees(index: PageIndex, folded: str) -> Iterator[PageIndex]:
    yield index
    yield from (each.index for each in index.inner if folded in each.text)
    yield from (each.index for each in index.hidden if folded in each.text)


def _rows_with(label: str, value: str, index: PageIndex) -> list[IndexedNode]:
    """For each place, the lowest element that reads as this pair."""
    pair, rows = (fold(label).rstrip(":："), fold(value)), list[IndexedNode]()
    for node in islice(occurrences_in(index, pair[1] if index.is_data else pair[0]), _MOST_PLACES):
        rows += islice((each for each in islice(node.ancestors_or_self(), _NEAR) if pair in _pairs(each)), 1)
    return [row for row in dict.fromkeys(rows) if not any(row.contains(other) for other in rows if other is not row)]


@per_node
def _pairs(node: IndexedNode) -> list[tuple[str, str]]:
    is_small = isinstance(node.dom, Element) and node.tag not in ("body", "html")
    found = pairs_in(node.dom, in_data=node.index.is_data) if is_small else []
    return [(fold(label), fold(value)) for label, value in found]


def _table_of(row: IndexedNode) -> Rows:
    """The rows beside `row`. It stands alone if it has several pairs, as a paragraph of lines or a JSON object does."""
    if len(_pairs(row)) > 1 and row.tag != "tr":
        return (row,)
    for above in islice(row.ancestors_or_self(), 1 if row.index.is_data else _NEAR):
        rows = tuple(filter(_pairs, above.same_tag))
        if above.tag in ("tr", "li") or len(rows) > 1:
            return rows
    return (row,)


def _merit(table: Rows, near: Sequence[IndexedNode]) -> tuple[int, int]:
    """In a list, the table is in the record. On a page of its own, a summary may repeat a part of the full table."""
    depths = [table[0].common_ancestor(node).depth for node in near if node.index is table[0].index]
    return max(depths, default=0), sum(len(_pairs(row)) for row in table)


def _alike(table: Rows) -> list[Rows]:
    """The page's tables with rows of the same build, and the same class or else the same place, as in sections."""

    def kind(row: IndexedNode) -> tuple[object, ...]:
        line = [each for each in islice(row.ancestors_or_self(), len(table) > 1, 5) if each.tag != "tbody"][:3]
        own, *outer = (each.attributes.get("class") for each in line)
        return (line[0].tag, own) if own else (tag_path(row), *outer)

    first, builds = table[0], {_build(row) for row in table}
    rows = (node for node in first.index.nodes if node.tag == first.tag and _build(node) in builds)
    alike = [] if first.index.is_data else [row for row in rows if kind(row) == kind(first) and _pairs(row)]
    others = alike if len(table) == 1 else {row.parent: row for row in alike}.values()
    return [table, *map(_table_of, others)]


def _build(row: IndexedNode) -> frozenset[str] | tuple[str, ...]:
    tags = tuple(child.tag for child in row.children)
    return tags if row.tag == "tr" else frozenset(tags)


def _some_of(table: Rows) -> list[IndexedNode]:
    """Enough rows that a rule which selects them selects all: the first two, the last, and one of each class."""
    by_class = {row.attributes.get("class"): row for row in table}
    return sorted({*table[:2], table[-1], *islice(by_class.values(), 4)}, key=lambda row: row.order)
