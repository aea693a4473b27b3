"""Relearn the broken rules of one template, from what was found on its pages."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, starmap
from typing import Any

from msgspec.structs import replace

from wrapsmith.learner.choose.learned import RECORDS, LearnedField, LearnedList
from wrapsmith.learner.errors import NoRule, ValueNotFound
from wrapsmith.learner.examples import Example, FieldSchema, all_values, as_example, read_example, values_of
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
from wrapsmith.learner.repairing.findings import Finding, column_values, find, from_column
from wrapsmith.learner.repairing.guessing import is_rare
from wrapsmith.learner.repairing.matching import (
    ListMatch,
    best_list,
    has_usual_fields,
    is_intact,
    lists_on,
    matched_fields,
)
from wrapsmith.values.text import fold
from wrapsmith.wrapper.ballots import POSITIONAL, several
from wrapsmith.wrapper.file import other_keys
from wrapsmith.wrapper.inspection import Inspection, Layout, rows_of
from wrapsmith.wrapper.model import Backup, Field, Rule, RuleStats
from wrapsmith.wrapper.reading import read
from wrapsmith.wrapper.recognition import PageSimilarity
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.verdict import Row, Verdict
from wrapsmith.wrapper.witnessing import by_rule

_EXAMPLES = 20
_ANCHORS = 100
_REJECTED = 30
_OLD_BACKUPS = 2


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
    probability: float | None = None
    """For a guess that matched a list or a column, the probability that it is the right one."""


class TemplateRepair:
    def __init__(self, layout: Layout, pages: Mapping[PageIndex, Inspection], previous: Sequence[EarlierRow]) -> None:
        self.layout, self.indexes = layout, list(pages)
        self.known = layout.learned.fields if layout.learned else {}
        self.changes: list[Change] = []
        self.fields: dict[str, LearnedField] = {}
        self.listed: LearnedList | None = None
        self._earlier = EarlierRows(previous, layout.fields)
        self._moved: dict[PageIndex, tuple[str, float | None]] = {}
        """The pages whose records the rule does not find, what found them, and the probability if that is a guess."""
        self._matches: dict[PageIndex, tuple[ListMatch, float]] = {}
        self._doubted = {index for index, inspection in pages.items() if is_doubted(inspection)}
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
        altered = [index for index in self.rows if pages[index].similarity.content < 1 or index in self._moved]
        changed = {record: row for index in altered for record, row in self.rows[index].items()}
        for name in layout.fields if paired else ():
            rows = broken[name] | changed
            finding = self._earlier.finding(name, rows, paired, is_contested=bool(self._mismatched(name)))
            if finding and self._mend_field(name, finding, rows):
                self.corrected.append(name)
        # A field that most records had is the easier to find, and then no other can take its values.
        for name in sorted(layout.fields, key=lambda name: is_rare(self.known.get(name))):
            rows = broken[name] | self._mismatched(name)
            if rows and name not in self.fields:
                findings = self._findings(name, rows)
                if not any(self._mend_field(name, each, rows) for each in findings) and broken[name]:
                    self.lost.append(name)

    def planned(self, index: PageIndex, name: str) -> list[Any]:
        """The values that the mended wrapper is meant to give for a field, a record at a time."""
        if taught := self.fields.get(name):
            return [by_rule(taught.rule, record.scope).value for record in self.rows[index]]
        return [row.cells[name].value for row in self.rows[index].values()]

    def context(self, taught: Sequence[str] = ()) -> LearnContext:
        return LearnContext(trained_models(), NodeTests(self.indexes, taught), taught)

    def _rows(self, index: PageIndex, inspection: Inspection) -> dict[IndexedRecord, Row]:
        layout, listing = self.layout, inspection.listing
        rows = _indexed(index, inspection.rows)
        if layout.records is None:
            return rows
        if rows and listing.status != "ok" and listing.locator is not layout.records:
            self._moved[index] = "its backups find them" if listing.locator else "the fields' locators find them", None
        is_open = index in self._doubted or not (rows or layout.learned)
        if is_open and (anchors := self._earlier.anchors(index)):
            others = self._read(index, index.scope.records([node.dom for node in anchors], spread=False))
            if (held := len(self._earlier.paired(others))) > len(self._earlier.paired(rows)):
                self._moved[index], rows = ("they hold the earlier rows", None), others
            is_open = not held
        if is_open and (matched := self._matched_list(index, inspection, rows)) is not None:
            return matched
        if len(rows) > 1:
            self._matches[index] = ListMatch(list(rows), layout, inspection, is_found=True), 1
        return rows

    def _matched_list(
        self, index: PageIndex, inspection: Inspection, rows: Mapping[IndexedRecord, Row]
    ) -> dict[IndexedRecord, Row] | None:
        """The rows of the page's list that is most like the wrapper's, if any is."""
        if not matched_fields(self.layout):
            return None
        match, probability = best_list(list(lists_on(index, self.layout, inspection, list(rows))))
        if match is None:
            return None
        self._matches[index] = match, probability
        whole = {record.anchor for record, row in rows.items() if has_usual_fields(row, self.layout)}
        fragments = [] if is_intact(self.layout, inspection) else [r for r in match.fragments if r.anchor not in whole]
        if fragments or not match.is_found:
            self._moved[index] = "guessed from the list whose columns are most like the fields", probability
        records = [record for record in match.records if record not in fragments]
        scopes = [record.scope for record in records]
        return dict(zip(records, rows_of(self.layout.fields, self.known, scopes, inspection.similarity), strict=True))

    def _read(self, index: PageIndex, scopes: Sequence[Scope]) -> dict[IndexedRecord, Row]:
        page = PageSimilarity(self.layout.learned, index.scope)
        return _indexed(index, rows_of(self.layout.fields, self.known, scopes, page))

    def _mismatched(self, name: str) -> dict[IndexedRecord, Row]:
        """The records of the doubted pages on which the field's rule does not give the column that matches it."""
        rows: dict[IndexedRecord, Row] = {}
        for index in (each for each in self._matches if each in self._doubted and name in matched_fields(self.layout)):
            match, rule = self._matches[index][0], self.layout.fields[name]
            values = column_values(name, match, self.rows[index])
            if any(as_example(by_rule(rule, record.scope).value) != value for record, value in values.items()):
                rows |= self.rows[index]
        return rows

    def _findings(self, name: str, rows: Mapping[IndexedRecord, Row]) -> Iterator[Finding]:
        """In a list, the column that matches the field comes first, and nothing else is guessed."""
        index = _page_of(next(iter(rows)))
        is_matched = index in self._matches and name in matched_fields(self.layout)
        mended = [taught.rule for taught in self.fields.values()]
        found = find(name, self.layout.fields[name], self.known.get(name), rows, mended, may_guess=not is_matched)
        if is_matched:
            match, probability = self._matches[index]
            yield from from_column(name, match, probability, rows, found)
        yield from [found] if found else []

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
        records = [record for index in moved for record in self.rows[index]]
        with suppress(NoRule):
            learner = self._ranked_records(records, ())
            # The learner takes whatever is built like the records. Here all the records are known.
            wanted = {record.anchor for record in records}
            extra = [
                r.anchor for r in learner.records(learner.ranking.best) if r.anchor not in wanted and r.anchor.size
            ]
            with suppress(NoRule):
                stricter = self._ranked_records(records, evenly(extra, _REJECTED)) if extra else learner
                if wanted <= {record.anchor for record in stricter.records(stricter.ranking.best)}:
                    learner = stricter
            self.listed = learner.learned({}, records)
            known = self.layout.learned.records if self.layout.learned else None
            self.listed.stats = _with_backup(self.listed.stats, old, known, [])
            evidence, probability = self._moved[moved[0]]
            new, sample = self.listed.stats.xpath, f"{len(self.rows[moved[0]])} records"
            chance = None if probability is None else round(probability, 2)
            self.changes.append(Change(RECORDS, _shown(old), new, evidence, sample, chance is not None, chance))

    def _ranked_records(self, records: Sequence[IndexedRecord], rejected: Sequence[IndexedNode]) -> RecordLearner:
        parents = {index: IndexedRecord.of_page(index, {}) for index in self._moved}
        anchors: list[tuple[IndexedRecord, IndexedNode, Example]] = [
            (parent, record.anchor, {})
            for i, parent in parents.items()
            for record in evenly(list(self.rows[i]), _ANCHORS)
        ]
        hypothesis = RecordHypothesis(anchors, [], records[0].scope.run is not None)
        context = dataclasses.replace(self.context(), not_records=rejected)
        learner = RecordLearner(context, hypothesis, list(parents.values()), FieldSchema("", ""))
        learner.rank(ContentsReader({}, records))
        return learner

    def _mend_field(self, name: str, finding: Finding, broken: Mapping[IndexedRecord, Row]) -> bool:
        rule = self.layout.fields[name]
        first, sample = next(item for item in finding.values.items() if item[1] is not None)
        if finding.is_guess and all(broken[c].cells[name].locator in rule.locators for c in finding.values):
            same = (read(rule, record.scope, rule.many) for record in finding.values)
            if [list(v) if isinstance(v, tuple) else v for v in same] == list(finding.values.values()):
                return False
        types = {name: rule.type} if finding.are_converted else {}
        for examples, is_whole in _lessons(finding):
            with suppress(NoRule, ValueNotFound):
                taught = self._taught(name, examples, list(broken), types, is_whole=is_whole)
                new = taught.rule
                trusted = {r: row for r, row in broken.items() if r.is_page or _page_of(r) not in self._doubted}
                if not (_gives_most(name, new, finding, types) if types else _keeps_values(name, new, trusted)):
                    continue
                if not types and not rule.fields and _spoils_the_column(name, new, broken):
                    continue
                taught.stats = _with_backup(taught.stats, rule, self.known.get(name), [first] * (not rule.fields))
                self.fields[name] = taught
                shown = by_rule(new, first.scope).value if types else sample
                sample = list(shown) if isinstance(shown, tuple) else shown
                self.changes.append(
                    Change(
                        name, _shown(rule), _shown(new), finding.evidence, sample, finding.is_guess, finding.probability
                    )
                )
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


def is_doubted(inspection: Inspection) -> bool:
    """Whether the page as a whole is suspect, so that `repair` is free to change any of its values."""
    rows, listing = inspection.rows, inspection.listing
    flagged = sum(any(cell.status == "suspect" for cell in row.cells.values()) for row in rows)
    is_astray = flagged > (len(rows) / 3 if listing.status == "ok" else 0) and len(rows) > 1
    return (
        (is_astray and not inspection.similarity.is_as_learned) or bool(inspection.doubt) or listing.status == "suspect"
    )


def _page_of(record: IndexedRecord) -> PageIndex:
    *_, outermost = record.anchor.with_holders()
    return outermost.index


def was_always_filled(stats: RuleStats | None) -> bool:
    """One record does not show that."""
    return stats is not None and stats.fill == 1 and stats.seen > 1


def _indexed(index: PageIndex, rows: Sequence[Row]) -> dict[IndexedRecord, Row]:
    anchors = [(index.find(row.scope.node), row) for row in rows]
    return {IndexedRecord(row.scope, anchor, {}): row for anchor, row in anchors if anchor}


def _lessons(finding: Finding) -> Iterator[tuple[dict[IndexedRecord, Any], bool]]:
    """All the values and then fewer, since one may be astray. Each comes with whether a list of values is whole."""
    values = list(finding.values.items())
    yield dict(islice(values, _EXAMPLES)), True
    values = [item for item in values if item[1] is not None]
    if (finding.are_converted or finding.probability is not None) and len(values) > 2:
        yield from ((dict(values[start::3][:3]), True) for start in range(3))
    yield dict(values[:1]), True
    yield dict(values[:1]), False


def must_stay(cell: Verdict, *, is_page: bool) -> bool:
    """A page's own value stays even in doubt: one record has no column to show that a guess is better."""
    return cell.status in ("ok", "recovered") or (is_page and cell.value is not None)


def _spoils_the_column(name: str, rule: Field, rows: Mapping[IndexedRecord, Row]) -> bool:
    """The new rule reads the column that the wrapper reads, but adds to some of its values or changes a sure one."""
    given = [(row.cells[name], by_rule(rule, r.scope).value) for r, row in rows.items() if row.cells[name].value]
    others = [(cell, new) for cell, new in given if cell.value != new]
    return 2 * len(others) < len(given) and any(starmap(_is_spoilt, others))


def _is_spoilt(cell: Verdict, new: Any) -> bool:
    """A value may lose a part, since a backup may have taken in a price that is struck out."""
    if not isinstance(cell.value, str):
        return must_stay(cell, is_page=False)
    return not new or (new not in cell.value and (cell.value in new or must_stay(cell, is_page=False)))


def _keeps_values(name: str, rule: Field, rows: Mapping[IndexedRecord, Row]) -> bool:
    """Whether the new rule gives every value that must stay.

    Where the old rule still finds most of them, it must also fill the same records.
    """
    cells = {record: row.cells[name] for record, row in rows.items()}
    is_working = 2 * sum(cell.status == "ok" for cell in cells.values()) > len(cells)

    def is_kept(record: IndexedRecord, cell: Verdict) -> bool:
        value = by_rule(rule, record.scope).value
        if must_stay(cell, is_page=record.is_page) or (is_working and cell.value is None):
            return bool(value == cell.value)
        return value is not None or not is_working

    return bool(rule.fields) or all(starmap(is_kept, cells.items()))


def _gives_most(name: str, rule: Field, finding: Finding, types: Mapping[str, str]) -> bool:
    given = 0
    for record, value in finding.values.items():
        texts = several(by_rule(rule, record.scope).value or ())
        wanted = values_of(read_example({name: value}, {}, record.index, types), name)
        given += all(any(map(each.matches, texts)) for each in wanted)
    return 2 * given > len(finding.values)


def _with_backup(new: RuleStats, rule: Rule, old: RuleStats | None, records: Sequence[IndexedRecord]) -> RuleStats:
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
