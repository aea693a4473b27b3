"""Open a wrapper that was made earlier, and offer its repairs one by one."""

from dataclasses import replace
from typing import Any, TypeVar

from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import NEXT_PAGE, RECORDS, repair
from wrapsmith.studio.model.actions import Decide
from wrapsmith.studio.model.state import Outcome, State
from wrapsmith.studio.pages.open_page import OpenPage, read_as
from wrapsmith.studio.paths import walk
from wrapsmith.wrapper.model import Learned, Spec, Template
from wrapsmith.wrapper.wrapper import Wrapper

Holder = TypeVar("Holder", Spec, Template, Learned)

_CALLED = {RECORDS: "the records", NEXT_PAGE: "the link to the next page"}


def opened(wrapper: Wrapper, tabs: tuple[OpenPage, ...]) -> State:
    tabs = read_as(tabs, wrapper.spec.kind)
    many = frozenset(path for path, field in walk(wrapper.spec.fields) if field.many)
    return examined(State(tabs, is_list=wrapper.spec.records is not None, many=many, wrapper=wrapper, is_kept=True))


def examined(state: State) -> State:
    """With the repairs that the open pages call for."""
    if state.wrapper is None or not state.tabs:
        return replace(state, repair=None)
    return replace(state, repair=repair(state.wrapper, [tab.page for tab in state.tabs]), accepted=frozenset())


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
    spec, mended, accepted = state.spec, state.repair.wrapper.spec, state.accepted | names
    is_whole = accepted == {change.field for change in state.repair.changes}
    for name in action.repairs:
        spec = _grafted(spec, mended, name)
        state = state.untaught(() if name == RECORDS else (name,))
    # Only a whole repair may teach the wrapper that the new look is the site's own.
    state = replace(state.with_spec(mended if is_whole else spec), accepted=accepted, is_kept=True)
    return Outcome(state, f"Repaired {listed}.")


def _grafted(old: Holder, new: Holder, name: str) -> Holder:
    """`old`, with what `new` has about one field, the records or the next page."""
    changes: dict[str, Any] = {}
    if name == RECORDS:
        changes["records"] = new.records
    elif name in new.fields:
        changes["fields"] = {**old.fields, name: new.fields[name]}
    if isinstance(old, Spec) and isinstance(new, Spec):
        changes["next_page"] = (new if name == NEXT_PAGE else old).next_page
        changes["learned"] = new.learned and _grafted(old.learned or Learned(), new.learned, name)
        changes["templates"] = tuple(_grafted(*pair, name) for pair in zip(old.templates, new.templates, strict=True))
    elif isinstance(old, Learned) and isinstance(new, Learned):
        earlier = [*old.templates, *[Learned()] * len(new.templates)]
        changes["templates"] = tuple(_grafted(*pair, name) for pair in zip(earlier, new.templates, strict=False))
    return structs.replace(old, **changes)
