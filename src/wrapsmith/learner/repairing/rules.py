"""Relearn the broken rules of one template, from what was found on its pages."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from msgspec.structs import replace

from wrapsmith.learner.choose.learned import RECORDS, LearnedField, LearnedList
from wrapsmith.learner.errors import NoRule, ValueNotFound
from wrapsmith.learner.examples import Example, FieldSchema, all_values, read_example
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
from wrapsmith.learner.repairing.findings import Finding, find
from wrapsmith.learner.repairing.guessing import is_rare
from wrapsmith.learner.repairing.lost_records import guess_records
from wrapsmith.values.text import fold
from wrapsmith.wrapper.ballots import POSITIONAL
from wrapsmith.wrapper.inspection import Inspection, Layout, rows_of
from wrapsmith.wrapper.model import Backup, Field, Knowledge, Rule
from wrapsmith.wrapper.reading import read
from wrapsmith.wrapper.recognition import Familiarity
from wrapsmith.wrapper.verdict import Row

_EXAMPLES = 20
_ANCHORS = 100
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


class Mending:
    def __init__(self, layout: Layout, pages: Mapping[PageIndex, Inspection]) -> None:
        self.layout, self.indexes = layout, list(pages)
        self.known = layout.learned.fields if layout.learned else {}
        self.changes: list[Change] = []
        self.fields: dict[str, LearnedField] = {}
        self.listed: LearnedList | None = None
        self.rows = {index: self._rows(index, inspection) for index, inspection in pages.items()}
        self.lost: list[str] = []
        """The fields that are broken, and were not mended."""

        moved = [index for index, seen in pages.items() if self.rows[index] and seen.listing.status != "ok"]
        moved = [index for index in moved if pages[index].listing.locator is not layout.records]
        if moved:
            self._mend_records(moved, is_guess=not pages[moved[0]].rows)
        # A field that most records had is the easier to find, and then no other can take its values.
        for name in sorted(layout.fields, key=lambda name: is_rare(self.known.get(name))):
            rule = layout.fields[name]
            broken = {c: row for rows in self.rows.values() if self._is_broken(name, rows) for c, row in rows.items()}
            mended = [taught.rule for taught in self.fields.values()]
            finding = find(name, rule, self.known.get(name), broken, mended) if broken else None
            if broken and not (finding and self._mend_field(name, rule, finding, broken)):
                self.lost.append(name)

    def context(self, taught: Sequence[str] = ()) -> LearnContext:
        return LearnContext(trained_models(), NodeTests(self.indexes, taught), taught)

    def _rows(self, index: PageIndex, inspection: Inspection) -> dict[IndexedRecord, Row]:
        rows, layout = inspection.rows, self.layout
        if not rows and (inspection.doubt or not layout.learned):
            scopes = guess_records(index, layout.fields, self.known)
            rows = rows_of(layout.fields, self.known, scopes, Familiarity(layout.learned, index.scope))
        anchors = [(index.find(row.scope.node), row) for row in rows]
        return {IndexedRecord(row.scope, anchor, {}): row for anchor, row in anchors if anchor}

    def _is_broken(self, name: str, rows: Mapping[IndexedRecord, Row]) -> bool:
        """One odd value in a list is the site's doing, not the wrapper's."""
        statuses = [row.cells[name].status for row in rows.values()]
        if name not in self.known:
            return set(statuses) == {"missing"}
        was_moved = self.listed is not None and set(statuses) == {"missing"} and self.known[name].fill * len(rows) > 1.5
        return was_moved or "recovered" in statuses or 3 * statuses.count("suspect") > len(statuses)

    def _mend_records(self, moved: Sequence[PageIndex], *, is_guess: bool) -> None:
        old = self.layout.records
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
            evidence = "guessed from the names and shapes in them" if is_guess else "its backups find them"
            sample = f"{len(self.rows[moved[0]])} records"
            self.changes.append(Change(RECORDS, _shown(old), self.listed.knowledge.xpath, evidence, sample, is_guess))

    def _mend_field(self, name: str, rule: Field, finding: Finding, broken: Mapping[IndexedRecord, Row]) -> bool:
        first, sample = next(iter(finding.values.items()))
        if finding.is_guess and all(broken[c].cells[name].locator in rule.locators for c in finding.values):
            same = (read(rule, record.scope, rule.many) for record in finding.values)
            if [list(v) if isinstance(v, tuple) else v for v in same] == list(finding.values.values()):
                return False
        values = dict(islice(finding.values.items(), _EXAMPLES))
        for examples, is_whole in ((values, True), ({first: sample}, True), ({first: sample}, False)):
            with suppress(NoRule, ValueNotFound):
                taught = self._taught(name, examples, list(broken), is_whole=is_whole)
                taught.knowledge = _with_backup(
                    taught.knowledge, rule, self.known.get(name), [first] * (not rule.fields)
                )
                self.fields[name] = taught
                self.changes.append(
                    Change(name, _shown(rule), _shown(taught.rule), finding.evidence, sample, finding.is_guess)
                )
                return True
        return False

    def _taught(
        self, name: str, values: Mapping[IndexedRecord, Any], broken: Sequence[IndexedRecord], *, is_whole: bool
    ) -> LearnedField:
        schemas: dict[str, FieldSchema] = {}
        records = [
            IndexedRecord(
                c.scope, c.anchor, read_example({name: values[c]} if c in values else {}, schemas, c.index, {})
            )
            for c in broken
        ]
        schemas[name].is_whole = is_whole
        taught = [fold(value.text) for record in records for value in all_values(record.example)]
        return learn_fields(self.context(taught), schemas, records)[name]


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
    keys = {key: value for key, value in rule.keys().items() if value and (key, value) != ("occurrence", 1)}
    extras = ", ".join(f"{key} = {value!r}" for key, value in keys.items() if key != "xpath")
    return f"{rule.xpath} ({extras})" if extras else rule.xpath
