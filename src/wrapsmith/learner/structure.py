"""Learn the rules for a record's fields, and for the records and sub-records themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from statistics import median
from typing import Any

from wrapsmith.learner.anchors import Anchoring, Sighted, anchorings
from wrapsmith.learner.candidate import Candidate
from wrapsmith.learner.choice import Choice, NoRule, backups_of
from wrapsmith.learner.context import Context
from wrapsmith.learner.examples import Example, Form, all_values, describe, records_of
from wrapsmith.learner.fields import FieldLearner
from wrapsmith.learner.index import Spot
from wrapsmith.learner.kit import Kit, spread, varied
from wrapsmith.learner.labels import Labels
from wrapsmith.learner.questions import Doubt, doubt_about_field, doubt_about_records
from wrapsmith.learner.records import RecordLearner
from wrapsmith.page import Node
from wrapsmith.values.shapes import is_odd, shape_of
from wrapsmith.wrapper.model import Field, Knowledge, Rule
from wrapsmith.wrapper.reading import read
from wrapsmith.wrapper.scope import Scope

_COUNTED_ON = 400  # records, for a field's statistics
_PROBES = 3
_EASY = 0.25


@dataclass
class Taught:
    """A field's rule, what was learned about it, and where it was learned."""

    rule: Field
    knowledge: Knowledge
    places: list[Spot]
    doubts: list[Doubt] = field(default_factory=list)
    choice: Choice | None = None


@dataclass
class TaughtList:
    keys: dict[str, Any]
    """The keys of the rule that selects the records."""
    knowledge: Knowledge
    fields: dict[str, Taught]
    contexts: list[Context]
    doubts: list[Doubt]


def learn_fields(kit: Kit, forms: Mapping[str, Form], contexts: Sequence[Context]) -> dict[str, Taught]:
    labels = Labels(varied(contexts), kit.taught)
    return {
        name: _sub_records(kit, form, contexts) if form.fields else _field(kit, labels, form, contexts)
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
    for anchoring in anchorings(records):
        try:
            taught = list_from(kit, forms, anchoring, parents, name)
        except NoRule as error:
            failure = failure or error
            continue
        strain = _strain(taught)
        if strain + anchoring.cost < least:
            best, least = taught, strain + anchoring.cost
        if strain < _EASY:
            break
    if best is None:
        raise failure or NoRule(_not_apart(records))
    return best


def _strain(taught: TaughtList) -> float:
    """How awkward the fields' rules are, and how many records they leave bare: signs of the wrong anchors."""
    strains = [
        0.6 * bool(field.rule.alternatives)
        + 0.3 * field.rule.xpath.startswith(("..", "ancestor", "preceding"))
        + 0.5 * max(0.5 - field.knowledge.weight, 0)
        for field in taught.fields.values()
    ]
    return sum(strains) / len(strains) + 1 - max(field.knowledge.fill for field in taught.fields.values())


def _not_apart(records: Sequence[Sighted]) -> str:
    named = " and ".join(describe(record.example) for record in records[:2])
    return (
        f"The examples {named} in {records[0].parent.index.page.name} are not separate records of one list. "
        "If they describe the same record they contradict each other: correct or remove one."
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
    second = learner.rank(_Completeness(fields, contexts)) or choice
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
        backups=backups_of(choice, lambda candidate, parent: learner.members(candidate, parent) or None),
    )
    return TaughtList(keys, knowledge, fields, contexts, list(doubt_about_records(learner, choice)))


class _Completeness:
    """Tries the fields' best few rules on an element that might be a record."""

    def __init__(self, fields: Mapping[str, Taught], contexts: Sequence[Context]) -> None:
        self.fields, self.known = fields, {context.anchor: context.scope for context in contexts}
        examples = [context.example for context in contexts if context.example]
        self.always = [name for name in fields if all(example.get(name, True) for example in examples)] or list(fields)
        self.is_spread = any(context.scope.run is not None for context in contexts[:1])
        self.stops = [context.anchor.node for context in contexts]
        self.shapes = {
            name: {shape_of(value.text) for e in examples[:50] for value in all_values({name: e.get(name, [])})}
            for name in fields
        }
        self.probes = {name: self._probes(taught) for name, taught in fields.items()}

    @staticmethod
    def _probes(taught: Taught) -> list[Any]:
        others = [each.locator for each in taught.choice.ranked[1:]] if taught.choice else []
        return [*taught.rule.locators, *others[: _PROBES - 1]]

    def __call__(self, spot: Spot, parent: Context) -> float | None:
        scope = self.known.get(spot) or self._scope(spot)
        found = {name: self._fit(name, scope) for name in self.always}
        if not any(found.values()) and not any(self._fit(name, scope) for name in self.fields):
            return None
        return sum(found.values()) / len(found)

    def _scope(self, spot: Spot) -> Scope:
        run: list[Node] | None = None
        if self.is_spread:
            run = []
            for node in spot.node.next_siblings:
                other = spot.index.spot_of.get(node)
                if other in self.known or len(run) > 30:
                    break
                run.append(node)
        return Scope(spot.index.scope.visit, spot.node, run, in_json=spot.index.source is not None)

    def _fit(self, name: str, scope: Scope) -> float:
        rule = self.fields[name].rule
        for locator in self.probes[name]:
            if (value := read(locator, scope, rule.many)) is not None:
                is_link = "link" in self.fields[name].knowledge.shapes
                odd = isinstance(value, str) and not rule.fields and not is_link and is_odd(value, self.shapes[name])
                return 0.4 if odd else 1.0
        return 0.0


def _field(kit: Kit, labels: Labels, form: Form, contexts: Sequence[Context]) -> Taught:
    learner = FieldLearner(kit, labels, form, contexts)
    choice = learner.learn()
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
