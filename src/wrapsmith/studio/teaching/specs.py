"""Change the fields of a wrapper, in every place that names them: the rules, the templates and what was learned."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, TypeAlias, TypeVar

from msgspec.structs import replace

from wrapsmith.studio.paths import FieldPath
from wrapsmith.wrapper.model import Field, Learned, RuleStats, Spec, Template

Edit: TypeAlias = Callable[[dict[str, Any]], dict[str, Any]]
Holder = TypeVar("Holder", bound=Spec | Template | Field | Learned | RuleStats)


def renamed(spec: Spec, path: FieldPath, name: str) -> Spec:
    return _everywhere(spec, path[:-1], lambda fields: {name if n == path[-1] else n: f for n, f in fields.items()})


def without(spec: Spec, path: FieldPath) -> Spec:
    """Without a field, and without any template that had no other."""
    spec = _everywhere(spec, path[:-1], lambda fields: {n: f for n, f in fields.items() if n != path[-1]})
    kept = [bool(template.fields) for template in spec.templates]
    learned = spec.learned and replace(spec.learned, templates=tuple(compress(spec.learned.templates, kept)))
    return replace(spec, templates=tuple(compress(spec.templates, kept)), learned=learned)


def ordered(spec: Spec, order: Sequence[FieldPath]) -> Spec:
    """With its fields in `order`, and any others after them."""
    for parent in dict.fromkeys(path[:-1] for path in order):
        names = [path[-1] for path in order if path[:-1] == parent]
        spec = _everywhere(spec, parent, _sorter(names))
    return spec


def with_form(spec: Spec, path: FieldPath, **settings: Any) -> Spec:
    """With settings that a field must share with its rules in the templates."""
    edit = _setter(path[-1], settings)
    templates = tuple(_inside(template, path[:-1], edit) for template in spec.templates)
    return replace(_inside(spec, path[:-1], edit), templates=templates)


def with_rule(spec: Spec, template: int, path: FieldPath, **keys: Any) -> Spec:
    """With other keys for a field or the records, in one template. 0 is the main rules."""
    holders: list[Any] = [spec, *spec.templates]
    holder = holders[template]
    if path:
        holders[template] = _inside(holder, path[:-1], _setter(path[-1], keys))
    else:
        holders[template] = replace(holder, records=replace(holder.records, **keys))
    edited: Spec = replace(holders[0], templates=tuple(holders[1:]))
    return edited


def _sorter(names: list[str]) -> Edit:
    return lambda fields: {name: fields[name] for name in names if name in fields} | fields


def _setter(name: str, settings: dict[str, Any]) -> Edit:
    return lambda fields: {n: replace(field, **settings) if n == name else field for n, field in fields.items()}


def _everywhere(spec: Spec, parent: FieldPath, edit: Edit) -> Spec:
    def relearned(learned: Learned) -> Learned:
        return replace(_inside(learned, parent, edit), templates=tuple(map(relearned, learned.templates)))

    return replace(
        _inside(spec, parent, edit),
        templates=tuple(_inside(template, parent, edit) for template in spec.templates),
        learned=spec.learned and relearned(spec.learned),
    )


def _inside(holder: Holder, parent: FieldPath, edit: Edit) -> Holder:
    fields: dict[str, Any] = holder.fields
    if not parent:
        return replace(holder, fields=edit(fields))
    return replace(holder, fields={n: _inside(f, parent[1:], edit) if n == parent[0] else f for n, f in fields.items()})
