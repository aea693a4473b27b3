"""Put newly learned rules into a wrapper."""

from collections.abc import Mapping

from msgspec.structs import replace

from wrapsmith.learner.choose.learned import LearnedField, LearnedList
from wrapsmith.wrapper.model import Field, Learned, Records, Spec


def revised(
    spec: Spec, template: int, fields: Mapping[str, LearnedField], listed: LearnedList | None, landmarks: Learned | None
) -> Spec:
    """`spec` with new rules for one template, where 0 is the main one. Types and demands stay as they were."""
    if not fields and not listed and not landmarks:
        return spec
    layout = spec.templates[template - 1] if template else spec
    rules = {name: _carried_over(taught.rule, layout.fields.get(name)) for name, taught in fields.items()}
    records = Records(**listed.keys, min=layout.records.min) if listed and layout.records else layout.records

    whole = spec.learned or Learned()
    others = [*whole.templates, *[Learned()] * (len(spec.templates) - len(whole.templates))]
    learned = others[template - 1] if template else whole
    learned = replace(
        learned,
        records=listed.stats if listed else learned.records,
        fields=learned.fields | {name: taught.stats for name, taught in fields.items()},
    )
    if landmarks:
        site = tuple(sorted({*learned.site, *landmarks.site}))
        learned = replace(learned, site=site, closed=landmarks.closed, frame=landmarks.frame, content=landmarks.content)
    if not template:
        return replace(spec, records=records, fields=spec.fields | rules, learned=learned)
    others[template - 1] = learned
    templates = list(spec.templates)
    templates[template - 1] = replace(templates[template - 1], records=records, fields=layout.fields | rules)
    new = {name: rule for name, rule in rules.items() if name not in spec.fields}
    return replace(
        spec, fields=spec.fields | new, templates=tuple(templates), learned=replace(whole, templates=tuple(others))
    )


def _carried_over(new: Field, old: Field | None) -> Field:
    if old is None:
        return new
    if new.fields:
        inner = {name: _carried_over(field, old.fields.get(name)) for name, field in new.fields.items()}
        return replace(new, required=old.required, fields=old.fields | inner)
    many = new.many and old.type != "pairs"
    return replace(new, type=old.type, many=many, required=old.required, **old.format.as_keys())
