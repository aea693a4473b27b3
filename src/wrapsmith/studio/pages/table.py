"""What a wrapper gives on a page, with the place on the page of each record and value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from wrapsmith.learner import Pick
from wrapsmith.page import Element
from wrapsmith.page.dom import attribute_name, owner
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.paths import FieldPath, walk
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.model import Field, Locator
from wrapsmith.wrapper.reading import hits
from wrapsmith.wrapper.report import report
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Row, Verdict, worst
from wrapsmith.wrapper.wrapper import Wrapper


@dataclass(slots=True)
class Cell:
    """A field's values in one record. A sub-record's field has those of all the sub-records."""

    verdict: Verdict
    values: list[Any] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """The values before they were given their type."""
    picks: list[Pick] = field(default_factory=list)
    """Their places. A value in embedded JSON has none."""
    items: list[list[Any]] = field(default_factory=list)
    """For a sub-record's field, the values of each sub-record, so that the fields line up."""


@dataclass(slots=True)
class TableRow:
    scope: Scope
    nodes: list[int]
    """The record's anchor, and the siblings over which it is spread."""
    cells: dict[FieldPath, Cell]


class Table:
    def __init__(self, wrapper: Wrapper, tab: OpenPage) -> None:
        self.wrapper, self.tab = wrapper, tab
        self.inspection = Inspector(wrapper.spec).inspect_scope(tab.indexed.index.scope)
        self.report = report(wrapper.spec, self.inspection)

    @cached_property
    def lines(self) -> list[TableRow]:
        fields = self.wrapper.spec.fields
        leaves = [path for path, field in walk(fields) if not field.fields]
        lines = []
        for row, record in zip(self.inspection.rows, self.report.records, strict=True):
            cells = {path: Cell(Verdict(None, "missing", row.cells[path[0]].reason)) for path in leaves}
            self._fill(cells, fields, (), row, record)
            lines.append(TableRow(row.scope, nodes_of(row.scope, self.tab), cells))
        return lines

    def _fill(
        self, cells: dict[FieldPath, Cell], fields: dict[str, Field], parent: FieldPath, row: Row, record: Any
    ) -> None:
        for name, rule in fields.items():
            verdict, path = row.cells[name], (*parent, name)
            if rule.fields:
                for inner, values in zip(verdict.value or (), record[name] or (), strict=True):
                    self._fill(cells, rule.fields, path, inner, values)
                continue
            cell = cells[path]
            cell.verdict = worst([verdict, cell.verdict])
            if parent:
                cell.items.append([] if verdict.value is None else record[name] if rule.many else [record[name]])
            if verdict.value is not None:
                many = rule.many or rule.type == "pairs"
                cell.values += record[name] if rule.many and rule.type != "pairs" else [record[name]]
                cell.texts += verdict.value if many else [verdict.value]
                if verdict.locator:
                    cell.picks += _picks(verdict.locator, row.scope, self.tab, many=many)


def _picks(locator: Locator, scope: Scope, tab: OpenPage, *, many: bool) -> Iterator[Pick]:
    is_part = locator.cuts or locator.split or locator.without
    for item, text in islice(hits(locator, scope), None if many or locator.join else 1):
        if (number := tab.numbers.get(owner(item))) is not None:
            attribute = attribute_name(item)
            is_whole = not is_part and (attribute or isinstance(item, Element))
            yield Pick(number, attribute, None if is_whole else text)


def nodes_of(scope: Scope, tab: OpenPage) -> list[int]:
    return [number for node in (scope.node, *(scope.run or ())) if (number := tab.numbers.get(node)) is not None]


def sub_scopes(rows: Sequence[Row], path: FieldPath) -> list[Scope]:
    """The scopes of the sub-records at `path`."""
    for name in path:
        rows = [inner for row in rows for inner in row.cells[name].value or ()]
    return [row.scope for row in rows]
