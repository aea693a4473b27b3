"""Take rejected records out of a wrapper's list. Its rule only gains a predicate, so earlier corrections stand."""

import re
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from wrapsmith.learner.choose.learned import Findings, LearnedField, LearnedList
from wrapsmith.learner.choose.rules import notes_on, notes_on_unmarked
from wrapsmith.learner.errors import NoRule, not_left_out
from wrapsmith.learner.examples import Example, all_values, describe, rejected_records_in
from wrapsmith.learner.index.labels import shown_text
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.propose.guards import guards
from wrapsmith.learner.rank.laws import like_the_rejected
from wrapsmith.learner.templates import TaughtPage
from wrapsmith.learner.verification import find_rows, find_rows_in, sub_records
from wrapsmith.page.dom import first_matches
from wrapsmith.values.text import quoted
from wrapsmith.wrapper.inspection import Inspection, Layout
from wrapsmith.wrapper.model import Locator, Records, Rule, RuleStats, stats_of
from wrapsmith.wrapper.verdict import Row
from wrapsmith.xpath.syntax import parse_path

L = TypeVar("L", bound=Locator)
R = TypeVar("R", bound=Rule)

_EXAMPLES = 2  # of the other rows, that stand in for the examples which taught the wrapper


def without_rejected(
    context: LearnContext, layout: Layout, pages: Sequence[tuple[TaughtPage, Inspection]]
) -> LearnedList | None:
    """`None` if the wrapper gives none of the rejected records."""
    nodes = [node for page, seen in pages for node in page.index.find_all([row.scope.node for row in seen.rows])]
    rejected = list[IndexedNode]()
    for page, seen in pages:
        for mark in page.rejected:
            _require_given(context, mark, seen.rows, nodes)
        marked = _giving(page.rejected, seen.rows)
        if not rejects_a_copy(page, marked):
            rejected += page.index.find_all([row.scope.node for row in marked])
    if not rejected or layout.records is None:
        return None
    known = layout.learned.records if layout.learned else None
    rule, stats, findings = _without(context, layout.records, known, nodes, rejected)
    return LearnedList(rule.keys() | {"alternatives": rule.alternatives}, stats, {}, [], findings)


def rejects_a_copy(page: TaughtPage, rows: Sequence[Row]) -> bool:
    """Whether a mark fits an example's own row. Only learning the records again can tell that row from its copy."""
    marked = _giving(page.rejected, rows)
    return bool(marked and _giving([each for each in page.examples if any(all_values(each))], marked))


def _giving(examples: Sequence[Example], rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if any(each is not None for each in find_rows([row], examples))]


def without_rejected_sub_records(
    context: LearnContext, layout: Layout, pages: Sequence[tuple[TaughtPage, Inspection]]
) -> dict[str, LearnedField]:
    """The fields that give a rejected sub-record, without it."""
    fields = {}
    for name in (name for name, rule in layout.fields.items() if rule.fields):
        nodes, rejected = list[IndexedNode](), list[IndexedNode]()
        for page, seen in pages:
            marks = [mark for example in page.examples for mark in rejected_records_in(example, name)]
            wrong = [each for row in seen.rows for mark in marks for each in find_rows_in(row, name, mark)]
            nodes += page.index.find_all([each.scope.node for row in seen.rows for each in sub_records(row, name)])
            rejected += page.index.find_all([each.scope.node for each in wrong])
        if rejected:
            known = stats_of(layout.fields[name], layout.saved.fields.get(name)) if layout.saved else None
            rule, stats, findings = _without(context, layout.fields[name], known, nodes, rejected)
            fields[name] = LearnedField(rule, stats, [], findings)
    return fields


def _without(
    context: LearnContext,
    rule: R,
    known: RuleStats | None,
    nodes: Sequence[IndexedNode],
    rejected: Sequence[IndexedNode],
) -> tuple[R, RuleStats, Findings]:
    kept = [node for node in nodes if node not in rejected]
    if not kept:
        raise NoRule("Every record is marked as wrong. Learn a new wrapper from records that are right.")
    bad = like_the_rejected(rejected, nodes, kept[:_EXAMPLES], lambda node: False).union(rejected)
    good = [node for node in kept if node not in bad]
    found = guards(good, [node for node in nodes if node in bad], context.tests, by_text=rejected, are_marked=True)
    predicates = "".join(f"[{guard.predicate}]" for guard in found)
    staying = set(_passing(nodes, predicates))
    if wrong := [node for node in rejected if node in staying]:
        raise NoRule(not_left_out(wrong[0]))
    rule, stats = _narrowed(rule, known, predicates)
    notes = [*notes_on(found, "a record"), *notes_on_unmarked([node for node in kept if node not in staying])]
    return rule, stats, Findings([], {}, notes)


def exclusions_of(rule: Locator | None) -> list[str]:
    """The predicates by which a rule leaves something out."""
    own = re.sub(r"^\(.*\|.*?\)(?=\[not\()", "*", rule.last_xpath) if rule else ""  # a union is guarded as a whole
    steps = location.steps if own and (location := parse_path(own)) else ()
    return [
        each for step in steps[-1:] for each in step.predicates if isinstance(each, str) and each.startswith("not(")
    ]


def with_exclusions(listed: LearnedList, earlier: Locator | None) -> LearnedList:
    """Records that are learned again keep out what was marked on other pages, which are no longer at hand."""
    rule, nodes = Records(**listed.keys), [record.anchor for record in listed.records]
    kept = [
        each
        for each in exclusions_of(earlier)
        if each not in exclusions_of(rule) and _passing(nodes, f"[{each}]") == nodes
    ]
    if kept:
        rule, listed.stats = _narrowed(rule, listed.stats, "".join(f"[{each}]" for each in kept))
        listed.keys = rule.keys() | {"alternatives": rule.alternatives}
    return listed


def _narrowed(rule: R, known: RuleStats | None, predicates: str) -> tuple[R, RuleStats]:
    rule = _guarded(rule, predicates)
    rule = replace(rule, alternatives=tuple(_guarded(each, predicates) for each in rule.alternatives))
    known = known or RuleStats(xpath="", checksum="", evidence="hand", weight=1.0)
    backups = tuple(_guarded(each, predicates) for each in known.backups)
    return rule, replace(known, xpath=rule.xpath, checksum=rule.checksum, backups=backups)


def _require_given(context: LearnContext, mark: Example, rows: Sequence[Row], nodes: Sequence[IndexedNode]) -> None:
    """A mark that no row gives would be obeyed by doing nothing. That is right only if its record is out already."""
    if next(find_rows(rows, [mark])) is not None:
        return
    anchors, holders = set(nodes), list[IndexedNode]()
    for value in all_values(mark):
        for match in context.finder(value).inside(IndexedRecord.of_page(value.index, {})):
            holder = next((each for each in match.node.ancestors_or_self() if each in anchors), None)
            if holder is None:
                return
            holders.append(holder)
    for holder in holders[:1]:
        raise NoRule(
            f"No record is {describe(mark)}. The nearest is {quoted(shown_text(holder), 60)}. "
            "Give the whole value, under its own field's name."
        )


def _passing(nodes: Sequence[IndexedNode], predicates: str) -> list[IndexedNode]:
    results = first_matches(f"self::*{predicates}", [node.dom for node in nodes])
    return [node for node, result in zip(nodes, results, strict=True) if result is not None]


def _guarded(locator: L, predicates: str) -> L:
    def joined(xpath: str) -> str:
        location = parse_path(xpath)
        is_plain = location is not None and bool(location.steps) and not xpath.endswith(".")
        return f"{xpath}{predicates}" if is_plain else f"({xpath}){predicates}"

    if locator.inside:
        *outer, last = locator.inside
        return replace(locator, inside=(*outer, replace(last, xpath=joined(last.xpath))))
    return (
        replace(locator, json=joined(locator.json)) if locator.json else replace(locator, xpath=joined(locator.xpath))
    )
