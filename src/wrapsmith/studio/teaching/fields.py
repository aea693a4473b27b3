"""Change the fields themselves: their names, order, types, form and XPaths."""

from collections.abc import Callable
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio.model.state import State
from wrapsmith.studio.paths import FieldPath, dotted, is_within
from wrapsmith.studio.teaching import repairs, specs
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.values.formats import learn_format, parse_type
from wrapsmith.wrapper.inspection import Inspector
from wrapsmith.wrapper.validation import check_name


def renamed(state: State, path: FieldPath, name: str) -> State:
    state.field(path)
    if name == path[-1]:
        return state
    new = _vacant(state, (*path[:-1], name))
    state = _with_paths(state, lambda each: (*new, *each[len(path) :]) if is_within(each, path) else each)
    return repairs.renamed(state, path, name).with_spec(specs.renamed(state.spec, path, name))


def moved(state: State, path: FieldPath, by: int) -> State:
    state.field(path)
    order = [each for each in state.fields if each[:-1] == path[:-1]]
    place = order.index(path) + by
    if not 0 <= place < len(order):
        return state
    order.remove(path)
    order.insert(place, path)
    return state.with_spec(specs.ordered(state.spec, order))


def deleted(state: State, path: FieldPath) -> State:
    state.field(path)
    path = _with_emptied_parents(state, path)
    if list(state.spec.fields) == list(path):
        return state.emptied()
    state = replace(state.untaught(path), many=frozenset(each for each in state.many if not is_within(each, path)))
    return state.with_spec(specs.without(state.spec, path))


def converted(engine: Engine, state: State, path: FieldPath, stated_type: str) -> State:
    """With a type for the field, in the format that its values on all the pages show."""
    state.value_field(path)
    type, stated = parse_type(stated_type)
    texts = [text for tab in state.tabs for line in engine.lines(state, tab) for text in line.cells[path].texts]
    language, fetched = next(((tab.page.language, tab.page.fetched) for tab in state.tabs), (None, None))
    format = learn_format(type, texts, (), stated, field=dotted(path), language=language, fetched=fetched)
    spec = specs.with_form(state.spec, path, type=type, **format.as_keys())
    return state.with_spec(spec)


def with_many(state: State, path: FieldPath, many: bool) -> State:
    """Ready to be relearned with one value a record, or several."""
    if state.is_kept:
        spec = specs.with_form(state.spec, path, many=many)
        for tab in {mark.tab for mark in state.marks_of(path)}:
            # A rule that gives its examples would be left as it is, so it is emptied.
            template = Inspector(state.spec).inspect(tab.page).template
            spec = specs.with_rule(spec, template, path, xpath="self::none", split=None, alternatives=())
        state = state.with_spec(spec)
    return replace(state, many=state.many | {path} if many else state.many - {path})


def grouped(state: State, path: FieldPath, parent: FieldPath) -> State:
    """Ready to be relearned with the field in the sub-records `parent`, or in the record itself."""
    if parent in state.fields and not state.field(parent).fields:
        raise WrapsmithError(f"{dotted(parent)} is a field with values. Give the sub-records another name.")
    for name in parent:
        check_name(name)
    new = _vacant(state, (*parent, path[-1]))
    state = replace(state, many=state.many - {path}, refusals=state.untaught(path).refusals)
    state = _with_paths(state, lambda each: new if each == path else each)
    if not parent:
        places = [(mark.tab, mark.record) for mark in state.marks_of(new)]
        state = replace(state, many=state.many | {new}) if len(set(places)) < len(places) else state
    spec = specs.without(state.spec, _with_emptied_parents(state, path))
    return replace(state.with_spec(spec), is_kept=state.is_kept and bool(spec.fields))


def _vacant(state: State, path: FieldPath) -> FieldPath:
    check_name(path[-1])
    if path in state.fields:
        raise WrapsmithError(f"There is already a field called {dotted(path)}. Choose another name.")
    return path


def _with_emptied_parents(state: State, path: FieldPath) -> FieldPath:
    """What goes when `path` does, since a sub-record needs a field."""
    while len(path) > 1 and len(state.field(path[:-1]).fields) == 1:
        path = path[:-1]
    return path


def _with_paths(state: State, new: Callable[[FieldPath], FieldPath]) -> State:
    return replace(
        state,
        marks=tuple(replace(mark, field=new(mark.field)) for mark in state.marks),
        refusals=tuple(replace(refusal, field=new(refusal.field)) for refusal in state.refusals),
        questions=tuple(replace(asked, field=new(asked.field)) for asked in state.questions),
        answered=frozenset((tab, new(field), anchor) for tab, field, anchor in state.answered),
        many=frozenset(map(new, state.many)),
        unsure=frozenset(map(new, state.unsure)),
        trusted=frozenset((new(field), fingerprint) for field, fingerprint in state.trusted),
    )
