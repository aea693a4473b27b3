"""Start from what the learner suggests for a page, before any click."""

from collections.abc import Container
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner import unused_name
from wrapsmith.studio.model.state import State
from wrapsmith.studio.teaching.fields import renamed
from wrapsmith.studio.teaching.repairs import holding


def suggested(state: State, number: int | None) -> State:
    """With one of the first page's suggestions in place of all its fields, or with `None`, with none."""
    if number is None:
        return state.emptied()
    if not state.tabs or number >= len(state.tabs[0].suggestions):
        raise WrapsmithError("There is no such suggestion for this page.")
    return replace(holding(state.emptied(), state.tabs[0].suggestions[number]), suggestion=number)


def with_best_suggestion(state: State, taken: Container[str] = ()) -> State:
    """A record's own page is taken for one record. `taken` are the names that its list uses."""
    wrappers = state.tabs[0].suggestions
    fitting = (number for number, each in enumerate(wrappers) if state.link is None or each.spec.records is None)
    state = suggested(state, next(fitting, None))
    for (name,) in [path for path in state.fields if len(path) == 1 and path[0] in taken]:
        state = renamed(state, (name,), unused_name([f"page_{name}"], state.spec.fields))
    return state
