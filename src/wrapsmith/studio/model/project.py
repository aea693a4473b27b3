"""All the wrappers of one studio, and the steps that can be undone."""

from dataclasses import dataclass, replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.open_page import OpenPage

MAX_UNDO = 200


@dataclass(frozen=True)
class Project:
    states: tuple[State, ...]
    """That of the start pages, and then one for each of their fields whose link is followed."""
    opened: str = ""
    opening: int = 0
    """The name of the wrapper that was last opened in the window, and a number that tells it from any other."""
    text: str = ""
    """The first wrapper's file as it was opened, with its comments."""

    @property
    def main(self) -> State:
        return self.states[0]

    @property
    def tabs(self) -> list[OpenPage]:
        return [tab for state in self.states for tab in state.tabs]

    def state_of(self, id: int | None) -> State:
        """The one that has that page, or else the first."""
        return next((state for state in self.states if any(tab.id == id for tab in state.tabs)), self.main)

    def tab(self, id: int) -> OpenPage:
        return self.state_of(id).tab(id)

    def linked(self, link: str) -> State | None:
        return next((state for state in self.states if state.link == link), None)

    def with_state(self, state: State) -> "Project":
        """In place of the one with the same link. Records' own pages go when the last is closed."""
        if any(state is each for each in self.states):
            return self
        states = {each.link: each for each in (*self.states, state)}
        return replace(self, states=tuple(each for each in states.values() if each.tabs or each.link is None))

    def check_links(self) -> None:
        for link in (state.link for state in self.states if state.link):
            field = self.main.fields.get((link,))
            if field is None or field.many or field.fields or field.type not in ("text", "url"):
                raise WrapsmithError(
                    f"{link} leads to pages that are open, so it must stay one link. Close them first."
                )


@dataclass(frozen=True)
class History:
    now: Project
    past: tuple[Project, ...] = ()
    future: tuple[Project, ...] = ()

    def then(self, project: Project) -> "History":
        return self if project is self.now else History(project, (*self.past, self.now)[-MAX_UNDO:])

    def undone(self) -> "History":
        return History(self.past[-1], self.past[:-1], (self.now, *self.future)) if self.past else self

    def redone(self) -> "History":
        return History(self.future[0], (*self.past, self.now), self.future[1:]) if self.future else self
