"""Open a wrapper that was made earlier, and offer its repairs one by one."""

from dataclasses import replace
from typing import Any, TypeVar

from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import NEXT_PAGE, RECORDS, repair
from wrapsmith.studio.model.actions import Decide
from wrapsmith.studio.model.state import Outcome, State
from wrapsmith.studio.pages.open_page import read_as
from wrapsmith.studio.paths import FieldPath, walk
from wrapsmith.studio.teaching import specs
from wrapsmith.wrapper.model import Field, Learned, Spec, Template
from wrapsmith.wrapper.wrapper import Wrapper

Holder = TypeVar("Holder", Spec, Template, Learned)

_CALLED = {RECORDS: "the records", NEXT_PAGE: "the link to the next page"}


def holding(state: State, wrapper: Wrapper) -> State:
    """With a wrapper that no click taught."""
    many = frozenset(path for path, field in walk(wrapper.spec.fields) if field.many)
    tabs, is_list = read_as(state.tabs, wrapper.spec.kind), wrapper.spec.records is not None
    return replace(state, tabs=tabs, is_list=is_list, many=many, wrapper=wrapper, is_kept=True)


def opened(state: State, wrapper: Wrapper) -> State:
    return examined(holding(replace(state.emptied(), render=state.render or wrapper.spec.needs_browser), wrapper))


def examined(state: State) -> State:
    """With the repairs that the open pages call for."""
    if state.wrapper is None or not state.tabs:
        return replace(state, repair=None)
    found = repair(state.wrapper, [tab.page for tab in state.tabs])
    named = {*found.unrecovered, *(change.field for change in found.changes)}
    return replace(state, repair=found, accepted=frozenset(), declined=state.declined & named)


def called(name: str) -> str:
    return _CALLED.get(name, name)


def decide(state: State, action: Decide) -> Outcome:
    """What is accepted is exactly what was offered. Nothing is learned again."""
    names = frozenset(action.repairs)
    if state.repair is None or not names or not names <= {change.field for change in state.offers}:
        raise WrapsmithError("That repair is no longer on offer.")
    listed = ", ".join(map(called, dict.fromkeys(action.repairs)))
    if not action.accept:
        return Outcome(replace(state, declined=state.declined | names), f"Left {listed} as before.")
    before, spec = state, state.spec
    for name in action.repairs:
        spec = _grafted(spec, state.repair.wrapper.spec, name)
        state = state.untaught(() if name == RECORDS else (name,))
    return Outcome(carried_on(before, replace(state.with_spec(spec), is_kept=True), names), f"Repaired {listed}.")


def carried_on(before: State, state: State, mended: frozenset[str] = frozenset()) -> State:
    """After a change during a repair. What is still broken stays on offer, and the wrapper goes on saying so."""
    if state.repair is None or state.wrapper is None or not (before.offers or before.broken):
        return state
    old, new = before.spec, state.spec
    mended |= {
        name for name, field in old.fields.items() if name not in new.fields or _differs(field, new.fields[name])
    }
    mended |= {RECORDS} if old.records != new.records else set()
    mended |= {NEXT_PAGE} if old.next_page != new.next_page else set()
    state = replace(state, accepted=state.accepted | mended, declined=state.declined - mended)
    if not (mended and new.learned and old.learned and state.repair and state.repair.changes):
        is_lost = state.broken and new.learned and old.learned
        return _with_content(state, old.learned) if is_lost and old.learned else state
    repaired = state.repair.wrapper.spec.learned or new.learned
    state = state.with_spec(structs.replace(new, learned=_landmarked(new.learned, repaired, "site", "closed", "frame")))
    # Were the new look of the data taken as learned, a field that is still broken would pass for merely absent.
    is_whole = not set(state.spec.fields).intersection([*state.broken, *(change.field for change in state.offers)])
    return _with_content(state, repaired if is_whole else old.learned)


def _differs(old: Field, new: Field) -> bool:
    return old.checksum != new.checksum or (old.format != new.format and old.type == new.type)


def _with_content(state: State, source: Learned) -> State:
    learned = state.spec.learned and _landmarked(state.spec.learned, source, "content")
    return state.with_spec(structs.replace(state.spec, learned=learned))


def _landmarked(learned: Learned, source: Learned, *keys: str) -> Learned:
    pairs = zip(learned.templates, [*source.templates, *learned.templates[len(source.templates) :]], strict=False)
    templates = tuple(_landmarked(own, other, *keys) for own, other in pairs)
    return structs.replace(learned, templates=templates, **{key: getattr(source, key) for key in keys})


def renamed(state: State, path: FieldPath, name: str) -> State:
    """With the repair speaking of a field by its new name."""
    if (old := state.repair) is None:
        return state

    def new(each: str) -> str:
        return name if (each,) == path else each

    wrapper = old.wrapper.revised(specs.renamed(old.wrapper.spec, path, name))
    changes = [replace(change, field=new(change.field)) for change in old.changes]
    return replace(
        state,
        repair=replace(old, wrapper=wrapper, changes=changes, unrecovered=list(map(new, old.unrecovered))),
        accepted=frozenset(map(new, state.accepted)),
        declined=frozenset(map(new, state.declined)),
    )


def _grafted(old: Holder, new: Holder, name: str) -> Holder:
    """`old`, with what `new` has about one field, the records or the next page."""
    changes: dict[str, Any] = {}
    if name == RECORDS:
        changes["records"] = new.records
    elif name in new.fields:
        changes["fields"] = {**old.fields, name: _in_its_form(new.fields[name], old.fields.get(name))}
    if isinstance(old, Spec) and isinstance(new, Spec):
        changes["next_page"] = (new if name == NEXT_PAGE else old).next_page
        changes["learned"] = new.learned and _grafted(old.learned or Learned(), new.learned, name)
        changes["templates"] = tuple(_grafted(*pair, name) for pair in zip(old.templates, new.templates, strict=False))
    elif isinstance(old, Learned) and isinstance(new, Learned):
        earlier = [*old.templates, *[Learned()] * len(new.templates)]
        changes["templates"] = tuple(_grafted(*pair, name) for pair in zip(earlier, new.templates, strict=False))
    return structs.replace(old, **changes)


def _in_its_form(new: Any, old: Any) -> Any:
    """A type that was given while the repair was waiting stays."""
    if isinstance(new, Field) and isinstance(old, Field) and new.type != old.type:
        return structs.replace(new, type=old.type, **old.format.as_keys())
    return new
