"""Use rows that a wrapper gave before its site changed: find those still on a page, and their unchanged values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.examples import ExampleValue, read_example, values_of
from wrapsmith.learner.index.names import is_boilerplate, is_struck
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.index.similarity import cousins, same_kind, tag_path
from wrapsmith.learner.locate.matches import Match, MatchFinder
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.repairing.findings import Finding
from wrapsmith.values.text import fold
from wrapsmith.wrapper.ballots import several
from wrapsmith.wrapper.model import Field
from wrapsmith.wrapper.verdict import Row, Verdict

EarlierRow = Mapping[str, Any]

_KEY_LENGTHS = range(4, 500)  # a shorter text turns up by chance
_SHARED_BY = 2  # rows, beyond which a value does not tell which one a record is
_COMPARED = 30  # records
_SEVERAL = 3


class EarlierRows:
    def __init__(self, rows: Sequence[EarlierRow], fields: Mapping[str, Field]) -> None:
        self._fields = {name: field for name, field in fields.items() if not field.fields and field.type != "pairs"}
        sound = (
            {n: row[n] for n in self._fields if row.get(n) and n not in (row.get("_suspect") or ())} for row in rows
        )
        self._rows = list({repr(row): row for row in sound if row}.values())
        holders: defaultdict[str, set[int]] = defaultdict(set)
        for number, row in enumerate(self._rows):
            for value in (value for value in row.values() if isinstance(value, str)):
                holders[fold(unquote(value))].add(number)
        self._holders = {
            key: own for key, own in holders.items() if len(key) in _KEY_LENGTHS and len(own) <= _SHARED_BY
        }

    def anchors(self, index: PageIndex) -> list[IndexedNode]:
        """The elements of one kind that each hold one of the rows, and the others of that kind."""
        places = [
            (node, number)
            for node in index.nodes
            for key in self._keys_at(node)
            if not is_boilerplate(node)
            for number in self._holders[key]
            if len(self._holders[key]) == 1
        ]
        kinds: defaultdict[int, dict[IndexedNode, None]] = defaultdict(dict)
        for (one, row), (other, next_row) in pairwise(places):
            depth = one.common_ancestor(other).depth + 1
            for anchor in filter(None, (one.at_depth(depth), other.at_depth(depth))) if row != next_row else ():
                kinds[tag_path(anchor)][anchor] = None
        found: list[IndexedNode] = max(map(list, kinds.values()), key=len, default=[])
        if len(found) < 2:
            return []
        parents, models = {anchor.parent for anchor in found}, evenly(found, 4)
        near = {each for anchor in models for each in cousins(anchor)} | {e for a in found for e in a.same_tag}
        alike = (e for e in near if e.parent in parents and e.size and any(same_kind(e, model) for model in models))
        return sorted({*found, *alike}, key=lambda node: node.order)

    def paired(self, rows: Mapping[IndexedRecord, Row]) -> dict[IndexedRecord, EarlierRow]:
        """Each record with the row that shares most values with it. A row has one record on a page."""
        best: dict[tuple[PageIndex, int], tuple[int, IndexedRecord]] = {}
        for record, row in rows.items() if self._rows else ():
            nodes = (node for node in record.nodes if not (record.is_page and is_boilerplate(node)))
            keys = {key for node in nodes for key in self._keys_at(node)}
            votes = Counter(number for key in keys for number in self._holders[key])
            ranked = sorted(votes, key=lambda number: (-votes[number], -number))
            if ranked and (not record.is_page or self._is_about(record, row, self._rows[ranked[0]])):
                place = (record.index, ranked[0])
                if votes[ranked[0]] > best.get(place, (0, None))[0]:
                    best[place] = votes[ranked[0]], record
        return {record: self._rows[number] for (_, number), (_, record) in best.items()}

    def finding(
        self,
        name: str,
        rows: Mapping[IndexedRecord, Row],
        paired: Mapping[IndexedRecord, EarlierRow],
        *,
        is_contested: bool,
    ) -> Finding | None:
        """The field's earlier values that are still in their records, unless its locators give most of them anyway.

        `is_contested` says that a guess would replace what the locators give.
        """
        own = [record for record, row in paired.items() if record in rows and name in row]
        shown: dict[IndexedRecord, Any] = {}
        given = twice = 0
        for record in (compared := evenly(own, _COMPARED) if own else []):
            values = self._values(name, paired[record], record)
            if values and all(places := [self._places(value, record) for value in values]):
                shown[record] = paired[record][name]
                twice += len({match.node for match in places[0] if match.is_text and not match.is_cut}) > 1
                given += _gives(rows[record].cells[name], values) and rows[record].cells[name].status != "suspect"
        is_number = any(re.search(r"\d", str(value)) for value in shown.values())
        if is_number and len(shown) < _SEVERAL and any(rows[record].cells[name].status == "ok" for record in shown):
            return None  # it may have changed, with the old one left beside it
        # A few of many may have stayed by chance, in another field's place.
        if not shown or (2 * given >= len(shown) and not is_contested) or 4 * len(shown) < len(compared):
            return None
        # Two columns may agree on the values that stayed and differ on the rest, as a rating and its copy do.
        is_guess = twice >= _SEVERAL and len(shown) < len(compared)
        evidence = f"the earlier rows, of which {len(shown)} still have their value{', in two places' * is_guess}"
        return Finding(shown, evidence, is_guess, are_converted=True)

    def _is_about(self, page: IndexedRecord, row: Row, earlier: EarlierRow) -> bool:
        """A page also shows other records, as suggestions. What the wrapper is still sure of tells them apart."""
        sure = [name for name in earlier if row.cells[name].status in ("ok", "recovered")]
        heading = page.index.heading
        if heading and any(fold(value) == heading.text for value in earlier.values() if isinstance(value, str)):
            return True
        return 2 * sum(_gives(row.cells[name], self._values(name, earlier, page)) for name in sure) > len(sure)

    def _values(self, name: str, row: EarlierRow, record: IndexedRecord) -> list[ExampleValue]:
        with suppress(WrapsmithError):  # it is no value, and says nothing
            return values_of(read_example({name: row[name]}, {}, record.index, {name: self._fields[name].type}), name)
        return []

    def _places(self, value: ExampleValue, record: IndexedRecord) -> list[Match]:
        """A price that has changed is often still there, struck out."""
        field = self._fields[value.name]
        may_be_cut = field.cuts or field.type != "text" or len(value.folded) in _KEY_LENGTHS
        found = (match for match in MatchFinder(value).inside(record) if may_be_cut or not match.is_cut)
        return [match for match in found if not any(map(is_struck, match.node.wrappers()))]

    def _keys_at(self, node: IndexedNode) -> Iterator[str]:
        keys = {node.text} if node.size in _KEY_LENGTHS and node.tag != "title" else set()
        for link in filter(None, map(node.attributes.get, ("href", "src"))):
            keys |= {fold(unquote(link)), node.index.link_key(link)}
        return (key for key in sorted(keys) if key in self._holders)


def _gives(cell: Verdict, values: Sequence[ExampleValue]) -> bool:
    texts = several(cell.value) if cell.value else ()
    return len(texts) == len(values) > 0 and all(map(ExampleValue.matches, values, texts))
