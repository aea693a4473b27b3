"""Learn the rules for a record's fields, and for the records and sub-records themselves."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf
from statistics import median
from typing import Any

from wrapsmith.learner.anchors import Anchoring, Sighted, anchorings, stray_value
from wrapsmith.learner.candidate import Candidate
from wrapsmith.learner.choice import Choice, NoRule, backups_of
from wrapsmith.learner.completeness import Completeness
from wrapsmith.learner.context import Context
from wrapsmith.learner.examples import Example, Form, Wanted, all_values, describe, records_of
from wrapsmith.learner.fields import FieldLearner
from wrapsmith.learner.grouping import regrouped
from wrapsmith.learner.kit import Kit, spread, varied
from wrapsmith.learner.labels import Labels
from wrapsmith.learner.questions import doubt_about_field, doubt_about_records
from wrapsmith.learner.records import RecordLearner
from wrapsmith.learner.taught import Taught, TaughtList
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.text import quoted
from wrapsmith.wrapper.model import Field, Knowledge, Rule

_COUNTED_ON = 400  # records, for a field's statistics
_EASY = 0.25


def learn_fields(kit: Kit, forms: Mapping[str, Form], contexts: Sequence[Context]) -> dict[str, Taught]:
    labels = Labels(varied(contexts), kit.taught, {context.anchor.node for context in contexts})
    learners = {name: FieldLearner(kit, labels, form, contexts) for name, form in forms.items() if not form.fields}
    choices = {name: learner.learn() for name, learner in learners.items()}
    # Two fields that differ in the examples do not share a value elsewhere. The one with the weaker rule yields first.
    for name in sorted(choices, key=lambda name: choices[name].best.weight) if kit.method == "robust" else ():
        others = [(learners[other].form, choices[other].best) for other in choices if other != name]
        choices[name] = learners[name].reconsider(choices[name], others)
    return {
        name: _sub_records(kit, form, contexts) if form.fields else _field(learners[name], choices[name], contexts)
        for name, form in forms.items()
    }


def learn_list(
    kit: Kit,
    forms: Mapping[str, Form],
    examples: Sequence[tuple[Example, Context]],
    parents: Sequence[Context],
    name: str = "",
) -> TaughtList:
    """`examples` are some records, each with the page or the record that it is in."""
    records = [Sighted.of(example, parent) for example, parent in examples if next(all_values(example), None)]
    failure, best, least = None, None, inf
    options = anchorings(records)
    if options and (stray := stray_value(options[0])):
        raise NoRule(_in_two_records(*stray))
    for anchoring in options:
        try:
            taught = list_from(kit, forms, anchoring, parents, name)
        except NoRule as error:
            failure = failure or error
            continue
        strain = _strain(taught)
        if strain + anchoring.cost < least:
            best, least = (anchoring, taught), strain + anchoring.cost
        if strain < _EASY:
            break
    if best is None:
        raise failure or NoRule(_not_apart(records))
    if kit.method == "robust" and (items := regrouped(*best)):
        with suppress(NoRule):
            finer = list_from(kit, forms, items, parents, name)
            if len(finer.contexts) > len(best[1].contexts) and _strain(finer) < 2 * _EASY:
                return finer
    return best[1]


def _strain(taught: TaughtList) -> float:
    """How awkward the fields' rules are, and how many records they leave bare: signs of the wrong anchors."""
    strains = [
        0.6 * bool(field.rule.alternatives)
        + 0.3 * field.rule.xpath.startswith(("..", "ancestor", "preceding"))
        + 0.5 * max(0.5 - field.knowledge.weight, 0)
        for field in taught.fields.values()
    ]
    return sum(strains) / len(strains) + 1 - max(field.knowledge.fill for field in taught.fields.values())


def _in_two_records(record: Sighted, value: Wanted) -> str:
    return (
        f"The values of the example {describe(record.example)} contradict each other: in {value.index.page.name}, "
        f"{quoted(value.text)} belongs to another record than the rest. Correct one of them."
    )


def _not_apart(records: Sequence[Sighted]) -> str:
    named = " and ".join(describe(record.example) for record in records[:2])
    return (
        f"The examples {named} in {records[0].parent.index.page.name} are not separate records of one list. "
        "If they describe the same record they contradict each other: correct or remove one. If they are lines of "
        "plain text, with no element of their own, teach the lines as one field with several values."
    )


def list_from(
    kit: Kit, forms: Mapping[str, Form], anchoring: Anchoring, parents: Sequence[Context], name: str
) -> TaughtList:
    """Take the records by their looks, learn the fields on those, then take the records again by their fields."""
    learner = RecordLearner(kit, anchoring, parents, name)
    choice = learner.rank()
    if choice is None:
        raise NoRule(_not_apart([record for record, _ in anchoring.anchors]))
    contexts = learner.contexts(choice.best)
    fields = learn_fields(kit, forms, contexts)
    second = learner.rank(Completeness(fields, contexts)) or choice
    if any(learner.members(second.best, p) != learner.members(choice.best, p) for p in learner.tried):
        contexts = learner.contexts(second.best)
        fields = learn_fields(kit, forms, contexts)
    return taught_list(learner, second, fields, contexts)


def taught_list(
    learner: RecordLearner, choice: Choice, fields: dict[str, Taught], contexts: list[Context]
) -> TaughtList:
    keys = _keys(choice.best)
    filled = sum(bool(learner.members(choice.best, parent)) for parent in learner.tried)
    knowledge = Knowledge(
        **_identity(Rule(**keys), choice.best),
        fill=round(filled / len(learner.tried), 2),
        seen=len(learner.tried),
        backups=backups_of(
            choice, lambda candidate, parent: learner.members(candidate, parent) or None, of_records=True
        ),
    )
    return TaughtList(keys, knowledge, fields, contexts, list(doubt_about_records(learner, choice)))


def _field(learner: FieldLearner, choice: Choice, contexts: Sequence[Context]) -> Taught:
    form, choice = learner.form, learner.with_spares(choice)
    best = choice.best
    rule = Field(**_keys(best), many=form.many)
    counted = list(dict.fromkeys([*choice.contexts, *spread(contexts, _COUNTED_ON)]))
    results = [best.on(context, form.many) for context in counted]
    texts = [text for r in results for text in ([r.value] if isinstance(r.value, str) else r.value or ())]
    knowledge = Knowledge(
        **_identity(rule, best),
        fill=round(sum(result.value is not None for result in results) / len(results), 2),
        seen=len(results),
        shapes=tuple(sorted({shape_of(text) for text in texts})),
        count=round(median(len(r.value) for r in results if r.value)) if form.many else 0,
        length=round(median(map(len, texts))),
        backups=backups_of(choice, lambda candidate, context: candidate.on(context, form.many).value),
    )
    places = [hit.spot for hit in best.on(learner.shown[0], form.many).hits[:1] if hit.spot]
    return Taught(rule, knowledge, places, list(doubt_about_field(form, choice)), choice)


def _sub_records(kit: Kit, form: Form, contexts: Sequence[Context]) -> Taught:
    examples = [(inner, context) for context in contexts for inner in records_of(context.example, form.name)]
    taught = learn_list(kit, form.fields, examples, contexts, form.name)
    rule = Field(**taught.keys, fields={name: inner.rule for name, inner in taught.fields.items()})
    known = {name: inner.knowledge for name, inner in taught.fields.items()}
    knowledge = Knowledge(**{**{k: getattr(taught.knowledge, k) for k in Knowledge.__struct_fields__}, "fields": known})
    doubts = [doubt for inner in taught.fields.values() for doubt in inner.doubts]
    return Taught(rule, knowledge, [place for inner in taught.fields.values() for place in inner.places], doubts)


def _keys(candidate: Candidate) -> dict[str, Any]:
    return {**candidate.locator.keys(), "alternatives": candidate.locators[1:]}


def _identity(rule: Rule, candidate: Candidate) -> dict[str, Any]:
    return {
        "xpath": rule.xpath,
        "checksum": rule.checksum,
        "evidence": candidate.evidence,
        "weight": round(min(max(candidate.weight, 0.1), 1), 2),
        "label": candidate.label,
    }
