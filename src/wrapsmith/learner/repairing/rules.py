"""Relearn the broken rules of one template, from what was found on its pages."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from msgspec.structs import replace

from wrapsmith.learner.choose.learned import RECORDS, LearnedField, LearnedList
from wrapsmith.learner.errors import NoRule, ValueNotFound
from wrapsmith.learner.examples import Example, FieldSchema, all_values, read_example, values_of
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.hypotheses import RecordHypothesis
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.pipeline.contents import ContentsReader
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.pipeline.lists import learn_fields
from wrapsmith.learner.pipeline.records import RecordLearner
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.rank.model import trained_models
from wrapsmith.learner.repairing.earlier_rows import EarlierRow, EarlierRows
from wrapsmith.learner.repairing.findings import Finding, find
from wrapsmith.learner.repairing.guessing import is_rare
from wrapsmith.learner.repairing.lost_records import guess_records
from wrapsmith.learner.repairing.matching import assignment, matching_list
from wrapsmith.values.text import fold
from wrapsmith.wrapper.ballots import POSITIONAL, several
from wrapsmith.wrapper.file import other_keys
from wrapsmith.wrapper.inspection import Inspection, Layout, rows_of
from wrapsmith.wrapper.model import Backup, Field, Knowledge, Rule
from wrapsmith.wrapper.reading import read
from wrapsmith.wrapper.recognition import Familiarity
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Row
from wrapsmith.wrapper.witnessing import by_rule

_EXAMPLES = 20
_ANCHORS = 100
_OLD_BACKUPS = 2
_GUESSED = "guessed from the names and shapes in them"


@dataclass(frozen=True)
class Change:
    field: str
    """A field's name, `_records` or `_next_page`."""
    old: str
    new: str
    evidence: str
    sample: Any
    guess: bool = False
    """It rests on names and shapes, not on the wrapper's own locators: read it before trusting it."""


class Mending:
    def __init__(self, layout: Layout, pages: Mapping[PageIndex, Inspection], previous: Sequence[EarlierRow]) -> None:
        self.layout, self.indexes = layout, list(pages)
        self.known = layout.learned.fields if layout.learned else {}
        self.changes: list[Change] = []
        self.fields: dict[str, LearnedField] = {}
        self.listed: LearnedList | None = None
        self._earlier = EarlierRows(previous, layout.fields)
        self._moved: dict[PageIndex, str] = {}
        """The pages whose records the rule does not find, and what found them."""
        self.rows = {index: self._rows(index, inspection) for index, inspection in pages.items()}
        self.lost: list[str] = []
        """The fields that are broken, and were not mended."""
        self.corrected: list[str] = []
        """Those that were mended from earlier rows, which outweigh the backups."""

        if self._moved:
            self._mend_records()
        paired = {record: row for rows in self.rows.values() for record, row in self._earlier.paired(rows).items()}
        broken = {name: self._broken(name) for name in layout.fields}
        # On a changed page, a rule may find another value and see nothing amiss.
        altered = [index for index in self.rows if pages[index].familiarity.content < 1 or index in self._moved]
        changed = {record: row for index in altered for record, row in self.rows[index].items()}
        for name in layout.fields if paired else ():
            rows = broken[name] | changed
            finding = self._earlier.finding(name, rows, paired)
            if finding and self._mend_field(name, finding, rows):
                self.corrected.append(name)
        # A field that most records had is the easier to find, and then no other can take its values.
        for name in sorted(layout.fields, key=lambda name: is_rare(self.known.get(name))):
            if (rows := broken[name]) and name not in self.fields:
                mended = [taught.rule for taught in self.fields.values()]
                finding = find(name, layout.fields[name], self.known.get(name), rows, mended)
                matched = self._matched(name, rows, broken) if finding is None or finding.is_guess else None
                if not any(self._mend_field(name, each, rows) for each in (matched, finding) if each):
                    self.lost.append(name)

    def context(self, taught: Sequence[str] = ()) -> LearnContext:
        return LearnContext(trained_models(), NodeTests(self.indexes, taught), taught)

    def _rows(self, index: PageIndex, inspection: Inspection) -> dict[IndexedRecord, Row]:
        layout, listing = self.layout, inspection.listing
        rows = _indexed(index, inspection.rows)
        if rows and listing.status != "ok" and listing.locator is not layout.records:
            self._moved[index] = "its backups find them" if listing.locator else "the fields' locators find them"
        is_lost = not rows and (inspection.doubt or not layout.learned)
        if layout.records is None or not (is_lost or inspection.doubt or listing.status == "suspect"):
            return rows
        if anchors := self._earlier.anchors(index):
            others = self._read(index, index.scope.records([node.dom for node in anchors], spread=False))
            if len(self._earlier.paired(others)) > len(self._earlier.paired(rows)):
                self._moved[index] = "they hold the earlier rows"
                return others
        if is_lost:
            scopes = guess_records(index, layout.fields, self.known)
            scopes = scopes or [record.scope for record in matching_list(index, layout.fields, self.known)]
            if rows := self._read(index, scopes):
                self._moved[index] = _GUESSED
        return rows

    def _read(self, index: PageIndex, scopes: Sequence[Scope]) -> dict[IndexedRecord, Row]:
        page = Familiarity(self.layout.learned, index.scope)
        return _indexed(index, rows_of(self.layout.fields, self.known, scopes, page))

    def _matched(
        self, name: str, rows: Mapping[IndexedRecord, Row], broken: Mapping[str, Mapping[IndexedRecord, Row]]
    ) -> Finding | None:
        """The field's column, when all the fields that are still broken are given theirs together."""
        first = next(iter(rows))
        records = evenly([record for record in rows if record.index is first.index], _EXAMPLES)
        if len(records) < 2:
            return None
        fields = {n: rule for n, rule in self.layout.fields.items() if broken[n] and n not in self.fields}
        values = [(r, rows[r].cells[n].value) for r in records for n in self.layout.fields if not broken[n]]
        values += [(r, by_rule(each.rule, r.scope).value) for r in records for each in self.fields.values()]
        taken = {(record, fold(value)) for record, value in values if isinstance(value, str)}
        if (match := assignment(records, fields, self.known, taken).get(name)) is None:
            return None
        shown = {record: places[0].text for record, places in match[0].cells.items()}
        return Finding(shown, "guessed from the column that is most like it", is_guess=True)

    def _broken(self, name: str) -> dict[IndexedRecord, Row]:
        """The records of the pages on which the field is broken."""
        pages = [rows for rows in self.rows.values() if rows]
        is_always_empty = all(row.cells[name].value is None for rows in pages for row in rows.values())
        has_vanished = is_always_empty and was_always_filled(self.known.get(name))
        return {r: row for rows in pages if has_vanished or self._is_broken(name, rows) for r, row in rows.items()}

    def _is_broken(self, name: str, rows: Mapping[IndexedRecord, Row]) -> bool:
        """One odd value in a list is the site's doing, not the wrapper's."""
        statuses = [row.cells[name].status for row in rows.values()]
        if name not in self.known:
            return set(statuses) == {"missing"}
        was_moved = self.listed is not None and set(statuses) == {"missing"} and self.known[name].fill * len(rows) > 1.5
        return was_moved or "recovered" in statuses or 3 * statuses.count("suspect") > len(statuses)

    def _mend_records(self) -> None:
        old, moved = self.layout.records, list(self._moved)
        assert old is not None
        parents = {index: IndexedRecord.of_page(index, {}) for index in moved}
        anchors: list[tuple[IndexedRecord, IndexedNode, Example]] = [
            (parents[i], c.anchor, {}) for i in moved for c in evenly(list(self.rows[i]), _ANCHORS)
        ]
        records = [record for index in moved for record in self.rows[index]]
        hypothesis = RecordHypothesis(anchors, [], records[0].scope.run is not None)
        with suppress(NoRule):
            learner = RecordLearner(self.context(), hypothesis, list(parents.values()), FieldSchema("", ""))
            learner.rank(ContentsReader({}, records))
            self.listed = learner.learned({}, records)
            known = self.layout.learned.records if self.layout.learned else None
            self.listed.knowledge = _with_backup(self.listed.knowledge, old, known, [])
            evidence = self._moved[moved[0]]
            is_guess = evidence == _GUESSED
            sample = f"{len(self.rows[moved[0]])} records"
            self.changes.append(Change(RECORDS, _shown(old), self.listed.knowledge.xpath, evidence, sample, is_guess))

    def _mend_field(self, name: str, finding: Finding, broken: Mapping[IndexedRecord, Row]) -> bool:
        rule = self.layout.fields[name]
        first, sample = next(iter(finding.values.items()))
        if finding.is_guess and all(broken[c].cells[name].locator in rule.locators for c in finding.values):
            same = (read(rule, record.scope, rule.many) for record in finding.values)
            if [list(v) if isinstance(v, tuple) else v for v in same] == list(finding.values.values()):
                return False
        types = {name: rule.type} if finding.are_converted else {}
        for examples, is_whole in _lessons(finding):
            with suppress(NoRule, ValueNotFound):
                taught = self._taught(name, examples, list(broken), types, is_whole=is_whole)
                new = taught.rule
                if not (_gives_most(name, new, finding, types) if types else _keeps_values(name, new, broken)):
                    continue
                taught.knowledge = _with_backup(
                    taught.knowledge, rule, self.known.get(name), [first] * (not rule.fields)
                )
                self.fields[name] = taught
                shown = by_rule(new, first.scope).value if types else sample
                sample = list(shown) if isinstance(shown, tuple) else shown
                self.changes.append(Change(name, _shown(rule), _shown(new), finding.evidence, sample, finding.is_guess))
                return True
        return False

    def _taught(
        self,
        name: str,
        values: Mapping[IndexedRecord, Any],
        broken: Sequence[IndexedRecord],
        types: Mapping[str, str],
        *,
        is_whole: bool,
    ) -> LearnedField:
        schemas: dict[str, FieldSchema] = {}
        types = {name: "pairs"} if self.layout.fields[name].type == "pairs" else types
        records = [
            IndexedRecord(
                c.scope, c.anchor, read_example({name: values[c]} if c in values else {}, schemas, _page_of(c), types)
            )
            for c in broken
        ]
        schemas[name].is_whole = is_whole
        taught = [fold(value.text) for record in records for value in all_values(record.example)]
        context = self.context(taught)
        context.open_documents(record.example for record in records)
        return learn_fields(context, schemas, records)[name]


def _page_of(record: IndexedRecord) -> PageIndex:
    *_, outermost = record.anchor.with_holders()
    return outermost.index


def was_always_filled(knowledge: Knowledge | None) -> bool:
    """One record does not show that."""
    return knowledge is not None and knowledge.fill == 1 and knowledge.seen > 1


def _indexed(index: PageIndex, rows: Sequence[Row]) -> dict[IndexedRecord, Row]:
    anchors = [(index.find(row.scope.node), row) for row in rows]
    return {IndexedRecord(row.scope, anchor, {}): row for anchor, row in anchors if anchor}


def _lessons(finding: Finding) -> Iterator[tuple[dict[IndexedRecord, Any], bool]]:
    """All the values and then fewer, since one may be astray. Each comes with whether a list of values is whole."""
    values = list(finding.values.items())
    yield dict(islice(values, _EXAMPLES)), True
    if finding.are_converted and len(values) > 2:
        yield from ((dict(values[start::3][:3]), True) for start in range(3))
    yield dict(values[:1]), True
    yield dict(values[:1]), False


def _keeps_values(name: str, rule: Field, rows: Mapping[IndexedRecord, Row]) -> bool:
    """Whether the new rule gives every value that the wrapper was sure of."""
    sure = ((record, row.cells[name]) for record, row in rows.items() if row.cells[name].status in ("ok", "recovered"))
    return bool(rule.fields) or all(by_rule(rule, record.scope).value == cell.value for record, cell in sure)


def _gives_most(name: str, rule: Field, finding: Finding, types: Mapping[str, str]) -> bool:
    given = 0
    for record, value in finding.values.items():
        texts = several(by_rule(rule, record.scope).value or ())
        wanted = values_of(read_example({name: value}, {}, record.index, types), name)
        given += all(any(map(each.matches, texts)) for each in wanted)
    return 2 * given > len(finding.values)


def _with_backup(new: Knowledge, rule: Rule, old: Knowledge | None, records: Sequence[IndexedRecord]) -> Knowledge:
    """Sites undo changes, and serve old and new pages side by side, so the failed locators stay, as weak backups."""

    def kept(locator: Rule | Backup, evidence: str) -> Backup:
        misleads = any(read(locator, record.scope) is not None for record in records)
        return Backup(**locator.keys(), evidence=POSITIONAL if misleads else evidence, weight=0.1 if misleads else 0.5)

    others = [each for each in old.backups if not any(read(each, c.scope) for c in records)] if old else []
    backups = [
        kept(rule, old.evidence if old else "hand"),
        *(kept(each, each.evidence) for each in others[:_OLD_BACKUPS]),
    ]
    fresh = {each.locator for each in new.backups}
    shapes = tuple(sorted({*new.shapes, *(old.shapes if old else ())}))
    return replace(new, shapes=shapes, backups=(*new.backups, *(b for b in backups if b.locator not in fresh)))


def _shown(rule: Rule) -> str:
    """The XPath, with the keys that say what is read there."""
    extras = ", ".join(other_keys(rule))
    return f"{rule.xpath} ({extras})" if extras else rule.xpath
