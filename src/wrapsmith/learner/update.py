"""Add fields to a wrapper or reteach some, and leave the rest as it is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product

from wrapsmith.learner.choose.learned import Findings, LearnedField, LearnedList
from wrapsmith.learner.errors import NoRule, ValueNotFound
from wrapsmith.learner.examples import (
    REJECTED,
    Example,
    FieldSchema,
    all_values,
    describe,
    read_example,
    rejected_in,
    require_values,
    values_of,
)
from wrapsmith.learner.exclusion import (
    exclusions_of,
    rejects_a_copy,
    with_exclusions,
    without_rejected,
    without_rejected_sub_records,
)
from wrapsmith.learner.index.nodes import IndexedNode, siblings_of
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.pipeline.lists import learn_fields, learn_list
from wrapsmith.learner.revision import revised
from wrapsmith.learner.templates import TaughtPage, what_was_learned
from wrapsmith.learner.typed import value_paths
from wrapsmith.learner.verification import agrees, find_rows, gives
from wrapsmith.values.text import counted, quoted
from wrapsmith.wrapper.ballots import several
from wrapsmith.wrapper.inspection import Inspection, Inspector, Layout
from wrapsmith.wrapper.model import Field, Records, Spec
from wrapsmith.wrapper.verdict import Row


def updated(
    context: LearnContext,
    spec: Spec,
    schemas: Mapping[str, FieldSchema],
    pages: Sequence[TaughtPage],
    samples: Sequence[PageIndex],
) -> tuple[Spec, list[Findings], list[str]]:
    """The new wrapper, what was found about it, and the paths of the fields that were taught."""
    inspector = Inspector(spec)
    everything = [*pages, *(TaughtPage(sample, []) for sample in samples)]
    seen = [(page, inspector.inspect_scope(page.index.scope)) for page in everything]
    findings, retaught = [], []
    for number in dict.fromkeys(inspection.template for _, inspection in seen[: len(pages)]):
        own = [(page, inspection) for page, inspection in seen if inspection.template == number]
        fewer = without_rejected(context, inspector.layouts[number], own)
        inner = without_rejected_sub_records(context, inspector.layouts[number], own)
        if fewer or inner:
            spec = revised(spec, number, inner, fewer, None)
            inspector = Inspector(spec)
            own = [(page, inspector.inspect_scope(page.index.scope)) for page, _ in own]
            findings.append(Findings.of(each.findings for each in (fewer, *inner.values()) if each))
        rules = inspector.layouts[number].fields
        shaped = {name: _as_before(schema, rules.get(name)) for name, schema in schemas.items()}
        fields, listed = _reteach(replace(context, earlier=rules), shaped, own, inspector.layouts[number])
        landmarks = None
        if any(inspection.doubt for page, inspection in own if page.examples) and fields:
            landmarks = what_was_learned(context, [page.index for page, _ in own], fields, listed)
        spec = revised(spec, number, fields, listed, landmarks)
        findings.append(Findings.of(each.findings for each in (listed, *fields.values()) if each))
        if corrected := [name for name in fields if name in rules and not rules[name].fields]:
            findings.append(Findings([], {}, list(_side_effects(Inspector(spec), own, corrected))))
        retaught += [path for path, _ in value_paths({name: taught.rule for name, taught in fields.items()})]
    return spec, findings, retaught


def _side_effects(
    inspector: Inspector, pages: Sequence[tuple[TaughtPage, Inspection]], names: Sequence[str]
) -> Iterator[str]:
    """A note for each field whose values the new wrapper alters or drops where no example asked for that."""
    changes: dict[str, list[str]] = {name: [] for name in names}
    for page, seen in pages:
        before, rows = {row.scope.node: row for row in seen.rows}, inspector.inspect_scope(page.index.scope).rows
        taught = dict(zip(find_rows(rows, page.examples), page.examples, strict=True))
        for (number, row), name in product(enumerate(rows), names):
            old = before[row.scope.node].cells[name].value if row.scope.node in before else None
            if old is not None and old != (new := row.cells[name].value) and name not in taught.get(number, ()):
                now = quoted(new) if new else "empty"
                changes[name].append(f"in {page.index.page.name}, {quoted(old)} is now {now}")
    for name, own in changes.items():
        if own:
            yield f"This also changes {counted(len(own), 'other value')} of {name}: {own[0]}."


def _as_before(schema: FieldSchema, rule: Field | None) -> FieldSchema:
    """One value is enough to reteach a field that has several."""
    schema.many |= rule is not None and rule.many and not schema.fields
    return schema


def _reteach(
    context: LearnContext,
    schemas: Mapping[str, FieldSchema],
    pages: Sequence[tuple[TaughtPage, Inspection]],
    layout: Layout,
) -> tuple[dict[str, LearnedField], LearnedList | None]:
    rules, is_list = layout.fields, layout.records is not None
    records, differing, strays = [], set(context.not_values), False
    for page, inspection in pages:
        if not is_list and len(page.examples) > 1:
            raise NoRule(f"The wrapper takes a page as one record, but {page.index.page.name} is given several.")
        rows = inspection.rows
        own = IndexedRecord.of_page(page.index, {}).inner([row.scope for row in rows])
        taken = -1
        for example in page.examples:
            number = _row_of(context, example, rows, own, taken + 1) if is_list else 0
            if number is None:
                strays = True
                continue
            taken, own[number].example = number, example
            differing |= {name for name in example if not _is_given(rows[number], example, name, rules)}
            differing |= {
                value.name.partition(".")[0] for value in values_of(example, REJECTED) if gives(rows[number], value)
            }
        records += own
        strays |= rejects_a_copy(page, rows)
        strays |= any(record.anchor.contains(node) for record in own for node in context.not_records)
    changed = {name: schema for name, schema in schemas.items() if name in differing}
    if strays and not records and rules.keys().isdisjoint(schemas):
        raise NoRule(
            f"The wrapper finds no record in {pages[0][0].index.page.name}, so there is none to add a field to. "
            "Give a page of its list. If the site has changed, repair the wrapper first."
        )
    if strays:
        fields, listed = _with_new_records(
            _still_excluded(context, pages, layout.records, records),
            schemas,
            [page for page, _ in pages],
            changed,
            records,
        )
        return fields, with_exclusions(listed, layout.records)
    _confirm_others(changed, pages, records, rules)
    if changed:
        require_values(changed)
    return learn_fields(context, changed, records), None


def _still_excluded(
    context: LearnContext,
    pages: Sequence[tuple[TaughtPage, Inspection]],
    rule: Records | None,
    records: Sequence[IndexedRecord],
) -> LearnContext:
    """What a rule leaves out on purpose stays out when the records are learned again, unless it is an example now."""
    if not exclusions_of(rule):
        return context
    anchors = {record.anchor: None for record in records}
    given = {value.folded for page, _ in pages for example in page.examples for value in all_values(example)}
    others = [
        n
        for n in siblings_of(anchors)
        if n not in anchors and n.size and given.isdisjoint(span.text for span in n.spans)
    ]
    return replace(context, not_records=[*context.not_records, *others])


def _confirm_others(
    schemas: Mapping[str, FieldSchema],
    pages: Sequence[tuple[TaughtPage, Inspection]],
    records: Sequence[IndexedRecord],
    rules: Mapping[str, Field],
) -> None:
    """A rejected or absent value does not say where a field is, so the wrapper's first others serve as examples."""
    rows = [row for _, inspection in pages for row in inspection.rows]
    for name, schema in schemas.items():
        if schema.has_values or schema.fields or name not in rules:
            continue
        wrong = [value for record in records for value in rejected_in(record.example, name)]
        is_corrected = bool(wrong) or any(name in record.example for record in records)
        schema.is_whole = schema.many  # so that what it left out before stays out
        given = (
            (r, [t for t in several(row.cells[name].value or ()) if not any(v.matches(t) for v in wrong)])
            for r, row in zip(records, rows, strict=True)
            if wrong or name not in r.example
        )
        for record, texts in islice((each for each in given if each[1]), 2 * is_corrected):
            record.example = record.example | read_example(
                {name: texts if schema.many else texts[0]}, {name: schema}, record.index, {}
            )


def _is_given(row: Row, example: Example, name: str, rules: Mapping[str, Field]) -> bool:
    return name in rules and agrees(row, example, name) and row.cells[name].status != "suspect"


def _row_of(
    context: LearnContext, example: Example, rows: Sequence[Row], records: Sequence[IndexedRecord], start: int
) -> int | None:
    """The record that an example is about: the one that gives most of it already, or else that holds most of it."""
    free: list[int] = [n for n in (*range(start, len(rows)), *range(start)) if not records[n].example]
    clicked = [value.picked for value in all_values(example) if value.picked]
    if holding := [n for n in free if any(map(records[n].contains, clicked))]:  # another may give the same text
        return max(holding, key=lambda n: sum(map(records[n].contains, clicked)))
    same = next(find_rows([rows[n] for n in free], [example]))
    if same is not None:
        return free[same]
    values = list(all_values(example))
    page = IndexedRecord.of_page(values[0].index, {}) if values else None
    places = [[each for each in context.finder(value).inside(page) if each.is_picked] for value in values[:12] if page]
    places = [[each for each in own if each.is_whole] or own for own in places]  # one title may be part of another
    for value, found in zip(values, places, strict=False):
        if not found:
            raise ValueNotFound(value)

    def held(record: IndexedRecord | IndexedNode) -> float:
        own = ((1 / (1 + each.oddities) for each in found if record.contains(each.node)) for found in places)
        return sum(max(each, default=0) for each in own)

    def merit(number: int) -> float:
        return held(records[number]) + sum(agrees(rows[number], example, name) for name in example if example[name])

    best = max(free, key=merit, default=None)
    if best is None or merit(best) <= 0.3 * len(places):
        return None
    anchor, right = records[best].anchor, sum(agrees(rows[best], example, name) for name in example)
    is_in_its_run = any(records[best].contains(node) and held(node) > held(anchor) for node in anchor.same_tag)
    if is_in_its_run and example.keys() == rows[best].cells.keys() and len(example) > max(2 * right, 1):
        return None  # a run of siblings goes on to the next record that the rule finds, past any that it misses
    anchors = {record.anchor: None for record in records}
    left_out = (node for node in siblings_of(anchors) if node not in anchors and not records[best].contains(node))
    return None if any(held(node) > held(records[best]) for node in left_out) else best


def _with_new_records(
    context: LearnContext,
    schemas: Mapping[str, FieldSchema],
    pages: Sequence[TaughtPage],
    changed: Mapping[str, FieldSchema],
    known: Sequence[IndexedRecord],
) -> tuple[dict[str, LearnedField], LearnedList]:
    """An example is in none of the wrapper's records, so the records are learned again too."""
    parents = [IndexedRecord.of_page(page.index, {}) for page in pages]
    examples = [(example, parent) for page, parent in zip(pages, parents, strict=True) for example in page.examples]
    shown = {name: schema for name, schema in schemas.items() if schema.has_values or schema.fields}
    listed = learn_list(context, FieldSchema("", "", fields=shown), examples, parents).learned_list()
    before = {record.anchor for record in known}
    if before and before.isdisjoint(record.anchor for record in listed.records):
        raise NoRule(
            f"The example {describe(examples[0][0])} is not in the wrapper's list. "
            "Give a value of one of its records, or learn a new wrapper."
        )
    return {name: taught for name, taught in listed.fields.items() if name in changed or not before}, listed
