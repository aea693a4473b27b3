"""Take rejected records out of a wrapper's list. Its rule only gains a predicate, so earlier corrections stand."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from wrapsmith.learner.choose.learned import Findings, LearnedField, LearnedList
from wrapsmith.learner.choose.rules import notes_on
from wrapsmith.learner.errors import NoRule, not_left_out
from wrapsmith.learner.examples import rejected_records_in
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.pipeline.context import LearnContext
from wrapsmith.learner.propose.guards import guards
from wrapsmith.learner.rank.laws import like_the_rejected
from wrapsmith.learner.templates import TaughtPage
from wrapsmith.learner.verification import find_rows, find_rows_in, sub_records
from wrapsmith.page.dom import first_matches
from wrapsmith.wrapper.inspection import Inspection, Layout
from wrapsmith.wrapper.model import Knowledge, Locator, Rule
from wrapsmith.xpath.syntax import parse_route

L = TypeVar("L", bound=Locator)
R = TypeVar("R", bound=Rule)

_EXAMPLES = 2  # of the other rows, that stand in for the examples which taught the wrapper


def without_rejected(
    context: LearnContext, layout: Layout, pages: Sequence[tuple[TaughtPage, Inspection]]
) -> LearnedList | None:
    """`None` if the wrapper gives none of the rejected records."""
    rows = {node: (page, row) for page, seen in pages for row in seen.rows if (node := page.index.find(row.scope.node))}
    rejected = [
        n for n, (page, row) in rows.items() if any(each is not None for each in find_rows([row], page.rejected))
    ]
    if not rejected or layout.records is None:
        return None
    known = layout.learned.records if layout.learned else None
    rule, knowledge, findings = _without(context, layout.records, known, list(rows), rejected)
    return LearnedList(rule.keys() | {"alternatives": rule.alternatives}, knowledge, {}, [], findings)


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
            known = layout.learned.fields.get(name) if layout.learned else None
            rule, knowledge, findings = _without(context, layout.fields[name], known, nodes, rejected)
            fields[name] = LearnedField(rule, knowledge, [], findings)
    return fields


def _without(
    context: LearnContext,
    rule: R,
    known: Knowledge | None,
    nodes: Sequence[IndexedNode],
    rejected: Sequence[IndexedNode],
) -> tuple[R, Knowledge, Findings]:
    kept = [node for node in nodes if node not in rejected]
    if not kept:
        raise NoRule("Every record is marked as wrong. Learn a new wrapper from records that are right.")
    bad = like_the_rejected(rejected, nodes, kept[:_EXAMPLES], lambda node: False).union(rejected)
    good = [node for node in kept if node not in bad]
    found = guards(good, [node for node in nodes if node in bad], context.tests, by_text=rejected, by_order=False)
    predicates = "".join(f"[{guard.predicate}]" for guard in found)
    _require_dropped(rejected, predicates)
    rule = _guarded(rule, predicates)
    rule = replace(rule, alternatives=tuple(_guarded(each, predicates) for each in rule.alternatives))
    known = known or Knowledge(xpath="", checksum="", evidence="hand", weight=1.0)
    backups = tuple(_guarded(each, predicates) for each in known.backups)
    knowledge = replace(known, xpath=rule.xpath, checksum=rule.checksum, backups=backups)
    return rule, knowledge, Findings([], {}, notes_on(found, "a record"))


def _require_dropped(rejected: Sequence[IndexedNode], predicates: str) -> None:
    for node, result in zip(rejected, first_matches(f"self::*{predicates}", [n.dom for n in rejected]), strict=True):
        if result is not None:
            raise NoRule(not_left_out(node))


def _guarded(locator: L, predicates: str) -> L:
    def joined(xpath: str) -> str:
        route = parse_route(xpath)
        is_plain = route is not None and bool(route.steps) and not xpath.endswith(".")
        return f"{xpath}{predicates}" if is_plain else f"({xpath}){predicates}"

    if locator.inside:
        *outer, last = locator.inside
        return replace(locator, inside=(*outer, replace(last, xpath=joined(last.xpath))))
    return (
        replace(locator, json=joined(locator.json)) if locator.json else replace(locator, xpath=joined(locator.xpath))
    )
