"""Add fields to a wrapper or reteach some, and leave the rest as it is."""

from collections.abc import Mapping, Sequence

from wrapsmith.learner.choice import NoRule
from wrapsmith.learner.context import Context
from wrapsmith.learner.diagnosis import ValueNotFound
from wrapsmith.learner.examples import Example, Form, all_values, describe, require_values
from wrapsmith.learner.index import Index
from wrapsmith.learner.kit import Kit
from wrapsmith.learner.revision import revised
from wrapsmith.learner.sightings import is_picked, sight
from wrapsmith.learner.structure import learn_fields, learn_list
from wrapsmith.learner.taught import Doubt, Taught, TaughtList
from wrapsmith.learner.templates import TaughtPage, what_was_learned
from wrapsmith.learner.typed import value_paths
from wrapsmith.learner.verification import agrees, find_row
from wrapsmith.wrapper.inspection import Inspection, Inspector
from wrapsmith.wrapper.model import Field, Spec
from wrapsmith.wrapper.verdict import Row


def updated(
    kit: Kit, spec: Spec, forms: Mapping[str, Form], pages: Sequence[TaughtPage], samples: Sequence[Index]
) -> tuple[Spec, list[Doubt], list[str]]:
    """The new wrapper, the doubts about it, and the paths of the fields that were taught."""
    inspector = Inspector(spec)
    everything = [*pages, *(TaughtPage(sample, []) for sample in samples)]
    seen = [(page, inspector.inspect_scope(page.index.scope)) for page in everything]
    doubts, retaught = [], []
    for number in dict.fromkeys(inspection.template for _, inspection in seen[: len(pages)]):
        own = [(page, inspection) for page, inspection in seen if inspection.template == number]
        rules = inspector.layouts[number].fields
        shaped = {name: _as_before(form, rules.get(name)) for name, form in forms.items()}
        fields, listed = _reteach(kit, shaped, own, rules, inspector.layouts[number].records is not None)
        landmarks = None
        if any(inspection.doubt for page, inspection in own if page.examples) and fields:
            landmarks = what_was_learned(kit, [page.index for page, _ in own], fields, listed)
        spec = revised(spec, number, fields, listed, landmarks)
        doubts += [doubt for taught in fields.values() for doubt in taught.doubts]
        retaught += [path for path, _ in value_paths({name: taught.rule for name, taught in fields.items()})]
    return spec, doubts, retaught


def _as_before(form: Form, rule: Field | None) -> Form:
    """One value is enough to reteach a field that has several."""
    form.many |= rule is not None and rule.many and not form.fields
    return form


def _reteach(
    kit: Kit,
    forms: Mapping[str, Form],
    pages: Sequence[tuple[TaughtPage, Inspection]],
    rules: Mapping[str, Field],
    is_list: bool,
) -> tuple[dict[str, Taught], TaughtList | None]:
    contexts, differing, strays = [], set(kit.not_values), False
    for page, inspection in pages:
        if not is_list and len(page.examples) > 1:
            raise NoRule(f"The wrapper takes a page as one record, but {page.index.page.name} is given several.")
        rows = inspection.rows
        own = Context.of_page(page.index, {}).records([row.scope for row in rows], {})
        taken = -1
        for example in page.examples:
            number = _row_of(example, rows, own, taken + 1) if is_list else 0
            if number is None:
                strays = True
                continue
            taken, own[number].example = number, example
            differing |= {name for name in example if not _is_given(rows[number], example, name, rules)}
        contexts += own
        strays |= any(context.anchor.holds(spot) for context in own for spot in kit.not_records)
    changed = {name: form for name, form in forms.items() if name in differing}
    if strays and not contexts and rules.keys().isdisjoint(forms):
        raise NoRule(
            f"The wrapper finds no record in {pages[0][0].index.page.name}, so there is none to add a field to. "
            "Give a page of its list. If the site has changed, repair the wrapper first."
        )
    if strays:
        return _with_new_records(kit, forms, changed, [page for page, _ in pages], contexts)
    if changed:
        require_values(changed)
    return learn_fields(kit, changed, contexts), None


def _is_given(row: Row, example: Example, name: str, rules: Mapping[str, Field]) -> bool:
    return name in rules and agrees(row, example, name) and row.cells[name].status != "suspect"


def _row_of(example: Example, rows: Sequence[Row], contexts: Sequence[Context], start: int) -> int | None:
    """The record that an example is about: the one that gives most of it already, or else that holds most of it."""
    free: list[int] = [n for n in (*range(start, len(rows)), *range(start)) if not contexts[n].example]
    same = find_row([rows[n] for n in free], example)
    if same is not None:
        return free[same]
    values = list(all_values(example))
    page = Context.of_page(values[0].index, {}) if values else None
    places = [[each for each in sight(value, page) if is_picked(each, value)] for value in values[:12] if page]
    for value, found in zip(values, places, strict=False):
        if not found:
            raise ValueNotFound(value)

    def merit(number: int) -> float:
        given = sum(agrees(rows[number], example, name) for name in example if example[name])
        held = (
            max((1 - each.cost for each in found if contexts[number].holds(each.spot)), default=0) for found in places
        )
        return given + sum(held)

    best = max(free, key=merit, default=None)
    return best if best is not None and merit(best) > 0.3 * len(places) else None


def _with_new_records(
    kit: Kit,
    forms: Mapping[str, Form],
    changed: Mapping[str, Form],
    pages: Sequence[TaughtPage],
    known: Sequence[Context],
) -> tuple[dict[str, Taught], TaughtList]:
    """An example is in none of the wrapper's records, so the records are learned again too."""
    parents = [Context.of_page(page.index, {}) for page in pages]
    examples = [(example, parent) for page, parent in zip(pages, parents, strict=True) for example in page.examples]
    shown = {name: form for name, form in forms.items() if form.has_values or form.fields}
    listed = learn_list(kit, shown, examples, parents)
    before = {context.anchor for context in known}
    if before and before.isdisjoint(context.anchor for context in listed.contexts):
        raise NoRule(
            f"The example {describe(examples[0][0])} is not in the wrapper's list. "
            "Give a value of one of its records, or learn a new wrapper."
        )
    return {name: taught for name, taught in listed.fields.items() if name in changed or not before}, listed
