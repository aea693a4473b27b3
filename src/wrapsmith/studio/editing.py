"""Change the fields themselves: their names, order, types, form and XPaths."""

from collections.abc import Callable
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio import specs
from wrapsmith.studio.sheet import Sheet
from wrapsmith.studio.state import FieldPath, State, dotted, is_within
from wrapsmith.studio.tutor import Tutor
from wrapsmith.values.formats import learn_format, parse_type
from wrapsmith.wrapper.validation import InvalidKey, check_name, check_xpath, validate


def renamed(state: State, path: FieldPath, name: str) -> State:
    state.field(path)
    if name == path[-1]:
        return state
    new = _vacant(state, (*path[:-1], name))
    state = _with_paths(state, lambda each: (*new, *each[len(path) :]) if is_within(each, path) else each)
    return state.with_spec(specs.renamed(state.spec, path, name))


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
        return State(state.sheets)
    state = replace(state.untaught(path), many=frozenset(each for each in state.many if not is_within(each, path)))
    return state.with_spec(specs.without(state.spec, path))


def converted(tutor: Tutor, state: State, path: FieldPath, stated_type: str) -> State:
    """With a type for the field, in the format that its values on all the pages show."""
    if state.field(path).fields:
        raise WrapsmithError(f"{dotted(path)} holds sub-records. Give the type to one of its fields.")
    type, stated = parse_type(stated_type)
    texts = [text for sheet in state.sheets for line in tutor.lines(state, sheet) for text in line.cells[path].texts]
    format = learn_format(type, texts, (), stated, field=dotted(path))
    spec = specs.with_form(state.spec, path, type=type, decimal=format.decimal, date_format=format.date_format)
    return state.with_spec(spec)


def with_many(state: State, path: FieldPath, many: bool) -> State:
    """Ready to be relearned with one value a record, or several."""
    if state.is_kept:
        # Examples that the rule already gives would leave it as it is.
        state = state.with_spec(specs.with_form(state.spec, path, many=many, xpath="self::none", alternatives=()))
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
        places = [(mark.sheet, mark.record) for mark in state.marks_of(new)]
        state = replace(state, many=state.many | {new}) if len(set(places)) < len(places) else state
    spec = specs.without(state.spec, _with_emptied_parents(state, path))
    return replace(state.with_spec(spec), is_kept=state.is_kept and bool(spec.fields))


def rewritten(tutor: Tutor, state: State, sheet: Sheet, path: FieldPath, xpath: str) -> State:
    """With an XPath of the person's own, for the template of `sheet`. It is obeyed from now on."""
    table = tutor.table(state, sheet)
    if table is None or not (state.field(path) if path else state.spec.records):
        raise WrapsmithError("Each page is one record, so the records have no XPath.")
    if not xpath.strip():
        raise WrapsmithError("Type an XPath, such as .//h2.")
    try:
        check_xpath("xpath", xpath)
    except InvalidKey as error:
        raise WrapsmithError(error.problem) from error
    spec = specs.with_xpath(state.spec, table.inspection.template, path, xpath.strip())
    if spec == state.spec:
        return state
    validate(spec)
    return replace(state.untaught(path).with_spec(spec), is_kept=True)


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
        answered=frozenset((sheet, new(field), anchor) for sheet, field, anchor in state.answered),
        many=frozenset(map(new, state.many)),
    )
