"""Paths from a record to an element above a value: the record itself, a sibling, an ancestor or a table's cell."""

from collections.abc import Container, Iterator
from dataclasses import replace

from wrapsmith.learner.index.labels import (
    Label,
    Side,
    cells_above,
    grid_place,
    grid_rows,
    is_header_cell,
    shown_text,
    table_of,
)
from wrapsmith.learner.index.nodes import CELLS, IndexedNode
from wrapsmith.learner.index.similarity import counterpart
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.guards import guards
from wrapsmith.learner.propose.node_tests import NodeTests, tag_test
from wrapsmith.learner.propose.proposed_path import ProposedPath, along
from wrapsmith.learner.propose.steps import bare, counted
from wrapsmith.wrapper.reading import grid_of
from wrapsmith.xpath.steps import PARENT, LocationPath, Step

Origin = tuple[ProposedPath, IndexedNode]


def origins(node: IndexedNode, record: IndexedRecord, tests: NodeTests, field: str) -> Iterator[Origin]:
    anchor = record.anchor
    if anchor.contains(node):
        yield ProposedPath(LocationPath(absolute=anchor.parent is None), None), anchor
        return
    common = anchor.common_ancestor(node)
    if not record.contains(node):
        yield along(_climb(anchor, common), None, "ancestor"), common
    if node is not common:
        yield from _sideways(node, record, tests, field)


def _sideways(node: IndexedNode, record: IndexedRecord, tests: NodeTests, field: str) -> Iterator[Origin]:
    anchor, is_own = record.anchor, record.contains(node)
    common = anchor.common_ancestor(node)
    theirs, ours = node.path_from(common)[0], anchor.path_from(common)[0]
    precedes, climb = theirs.order < ours.order, _climb(anchor, ours)
    axis = "preceding-sibling" if precedes else "following-sibling"
    between = common.children[min(theirs.place, ours.place) + 1 : max(theirs.place, ours.place)]
    nearest = [*tests.of(node, field)[:1], tag_test(node)]

    def to(step: Step, evidence: Evidence | None, generator: str) -> ProposedPath:
        return along((*climb, step.along(axis)), evidence, generator)

    count = 1 + sum(other.tag == theirs.tag for other in between)
    is_next = count == 1 and (is_own or theirs.tag != ours.tag)
    yield to(bare(theirs).where(count), Evidence.TAG if is_next else Evidence.POSITION, "sibling"), theirs
    for test in tests.of(theirs, field)[:2]:
        yield replace(to(test.step.where(1), test.evidence, "named sibling"), tests=(test,)), theirs
    for test in nearest if theirs is not node else ():
        yield to(bare(theirs).where(f".//{test.step}", 1), Evidence.TAG, "sibling with such an element"), theirs
    if is_own:
        yield to(bare(theirs), None, "run"), theirs
        yield to(bare(theirs).where("last()"), Evidence.POSITION_FROM_END, "sibling"), theirs
        if "class" not in theirs.attributes and any("class" in each.attributes for each in between):
            plain = sum(each.tag == theirs.tag and "class" not in each.attributes for each in between)
            yield to(bare(theirs).where("not(@class)", plain + 1), Evidence.TAG, "classless sibling"), theirs
    if not precedes:
        return
    if (own := counterpart(anchor, node)) and not own.size:  # a blank cell stands for the one above it
        filled = LocationPath(tuple(map(counted, node.path_from(theirs))))
        above = bare(theirs).where(f"{filled}[normalize-space(translate(., '\u00a0', ' '))]", 1).along(axis)
        yield along((*climb, above, *filled.steps), Evidence.ORDER, "ditto"), node
    if theirs.tag == ours.tag:  # a heading has the records' tag, so it is told from them by how it is built
        others = [each for each in (*between[-8:], ours, *record.run[:3]) if each.tag == theirs.tag]
        if found := guards([theirs], others, tests):
            step = bare(theirs).where(*(guard.predicate for guard in found), 1)
            yield to(step, Evidence.ORDER, "heading among the records"), theirs
    for test in nearest:
        path = along((test.step.where(1).along("preceding"),), Evidence.ORDER, "nearest before")
        yield replace(path, tests=(test,)), node


def _climb(node: IndexedNode, to: IndexedNode) -> tuple[Step, ...]:
    passed = node.path_from(to)[:-1]
    if passed and all(above.tag != to.tag for above in passed) and to.tag:
        return (bare(to).where(1).along("ancestor"),)
    return (PARENT,) * (node.depth - to.depth)


def grid_origins(node: IndexedNode, record: IndexedRecord, anchors: Container[IndexedNode | None]) -> Iterator[Origin]:
    """To the cell in the record's row under a header, or in the record's column beside one."""
    anchor, index = record.anchor, record.index
    table = table_of(anchor) if anchor.tag in ("tr", *CELLS) else None
    cell = next((above for above in node.ancestors_or_self() if above.tag in CELLS and table_of(above) is table), None)
    own_row = anchor if anchor.tag == "tr" else anchor.parent
    if table is None or cell is None or own_row is None or (place := grid_place(cell)) is None:
        return
    grid, (row, column) = grid_of(table.dom, index.scope.cache), place  # type: ignore[arg-type]
    if own_row.dom not in grid.row_numbers:
        return
    if anchor.tag == "tr" and grid.cell(grid.row_numbers[own_row.dom], column) == cell.dom:
        key, number = "column", column
        above = [each for each in cells_above(cell) if each.parent not in anchors]
        headers = [each for each in above if is_header_cell(each) or each.tag == "th"] or above[:1]
    elif anchor.tag in CELLS and not record.contains(cell):
        first = index.find(grid_rows(table)[row][0])
        key, number = "row", row
        headers = [first] if first and first is not cell and 0 < first.size < 60 else []
        headers = [] if index.find(grid.cell(grid.row_numbers[own_row.dom], 0)) in anchors else headers
    else:
        return
    is_needed = grid.has_spans or key == "row"
    for header in headers:
        label = Label(
            shown_text(header), Side.HEADER, None, header.tag == "th" or is_header_cell(header) or key == "row"
        )
        if label.is_marked or not any(map(str.isdigit, label.text)):
            yield ProposedPath(LocationPath(), Evidence.LABEL, ("header",), (), label, {key: label.text}), cell
    if is_needed:
        yield ProposedPath(LocationPath(), Evidence.POSITION, ("grid position",), grid={key: number + 1}), cell
