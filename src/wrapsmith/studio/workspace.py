"""One run of the studio: the history of the work, and its pages and files. Nothing else in the studio changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio.model import actions
from wrapsmith.studio.model.project import History, Project
from wrapsmith.studio.model.state import Outcome, State
from wrapsmith.studio.pages.loader import PageLoader
from wrapsmith.studio.pages.open_page import OpenPage, read_as
from wrapsmith.studio.pages.readings import readings
from wrapsmith.studio.paths import FieldPath
from wrapsmith.studio.storage.drafts import FOLDER, Drafts
from wrapsmith.studio.storage.outputs import Outputs
from wrapsmith.studio.teaching import repairs, rules
from wrapsmith.studio.teaching.differences import Difference, confined, side_effects
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.studio.teaching.links import link_of, tab_at
from wrapsmith.studio.teaching.steps import step, with_tabs
from wrapsmith.studio.teaching.suggestions import with_best_suggestion
from wrapsmith.studio.view import Json, draft_view, preview_view, project_view, proposal_view
from wrapsmith.wrapper import file
from wrapsmith.wrapper.slips import slips
from wrapsmith.wrapper.validation import validate
from wrapsmith.wrapper.wrapper import MAX_FILE_BYTES, Wrapper

MAX_PAGES = 50


@dataclass(frozen=True)
class Proposal:
    """An action that waits for a yes, since it changes more than was touched."""

    before: State
    outcome: Outcome
    differences: list[Difference]


class Workspace:
    """Not safe for threads: the server lets in one call at a time."""

    def __init__(
        self, project: Project, loader: PageLoader, outputs: Outputs, *, plain: bool = False, suggests: bool = True
    ) -> None:
        self.history, self.loader, self.outputs = History(project), loader, outputs
        self.plain, self._suggests = plain, suggests
        self.engine, self.drafts = Engine(), Drafts()
        self.proposal: Proposal | None = None
        self.version = 0
        """Counts the changes, so that an action from a window that is behind can be refused."""
        self.draft_problem = ""
        self.keeps_at_once, self._is_kept = True, True
        """A server answers first, and then calls `flush`."""

    @staticmethod
    def start(
        locations: Sequence[str], output: Path | None, loader: PageLoader, *, plain: bool = False, suggests: bool = True
    ) -> "Workspace":
        _check_count(len(locations))
        outputs = Outputs(output)
        wrapper, text = outputs.read(None)
        loader.options = loader.options.suited_to(wrapper)
        tabs = tuple(map(loader.named, dict.fromkeys(locations)))
        state = State(tuple(_warned(loader, tab) for tab in tabs), render=loader.options.needs_browser)
        if wrapper:
            state = repairs.opened(state, wrapper)
        elif suggests and tabs:
            state = with_best_suggestion(state)
        return Workspace(Project((state,), text=text), loader, outputs, plain=plain, suggests=suggests)

    @property
    def project(self) -> Project:
        return self.history.now

    @property
    def state(self) -> State:
        """That of the start pages."""
        return self.project.main

    @property
    def is_unsaved(self) -> bool:
        return self.outputs.is_unsaved(self.project, self.loader)

    def view(self, tab_id: int | None, outcome: Outcome | None = None) -> Json:
        """Everything on screen, with the rows of that page, or of the first if it is not open."""
        project, output = self.project, self.outputs.path_for(self.project)
        tab = next((each for each in project.tabs if each.id == tab_id), next(iter(project.tabs), None))
        view = project_view(self.engine, project, tab) | {
            "version": self.version,
            "canUndo": bool(self.history.past),
            "canRedo": bool(self.history.future),
            "isUnsaved": self.is_unsaved,
            "plain": self.plain,
            "output": output and str(output),
            "opened": project.opened,
            "message": outcome.message if outcome else "",
            "proposal": self.proposal and proposal_view(self.proposal.differences, self.proposal.outcome, project),
            "drafts": [] if self.history.past else [draft_view(*each) for each in self.drafts.worth_offering()],
            "draftProblem": self.draft_problem,
        }
        if tab and outcome and outcome.field:
            row = self.engine.finder(project.state_of(tab.id), tab).row_for(outcome.node)
            # The window would ask at once what else can be taken from that place.
            offered = None if outcome.node is None else list(readings(tab, outcome.node).values())
            selected: Json = {"field": outcome.field, "row": row, "node": outcome.node, "readings": offered}
            view["selected"] = None if row is None else selected
        return view

    def act(self, tab_id: int | None, action: actions.Action) -> Json:
        state = self.project.state_of(tab_id)
        match action:
            case actions.Undo() if self.proposal:
                return self._confirm("none", tab_id)
            case actions.Undo() | actions.Redo():
                self._go(self.history.undone() if isinstance(action, actions.Undo) else self.history.redone())
                self.keep()
                return self.view(tab_id)
            case actions.Confirm(take):
                return self._confirm(take, tab_id)
            case actions.Fetch(url):
                return self.add_page(self.fetch(url, tab_id), tab_id)
            case actions.Follow(field, row):
                return self._follow(tab_id, field, row)
            case actions.Render(on):
                return self.refetch(tab_id, render=on)
            case actions.Close(closed):
                state, gone = self.project.state_of(closed), self.project.tab(closed)
                tabs = tuple(each for each in state.tabs if each is not gone)
                is_untouched = not tabs and _is_untouched(state)
                return self._reach(
                    Outcome(with_tabs(self.engine, state.emptied() if is_untouched else state, tabs)), tab_id
                )
        if tab_id is None:
            raise WrapsmithError("Add a page first.")
        outcome = step(self.engine, state, state.tab(tab_id), action, self._names_beside(state))
        if differences := side_effects(self.engine, state, outcome):
            self.proposal, self.version = Proposal(state, outcome, differences), self.version + 1
            return self.view(tab_id)
        project = self.project
        if isinstance(action, actions.Rename) and state.link is None and len(action.field) == 1:
            links = {action.field[0]: action.name.strip()}
            renamed = (replace(each, link=links[each.link]) if each.link in links else each for each in project.states)
            project = project if outcome.state is state else replace(project, states=tuple(renamed))
        return self._reach(outcome, tab_id, project)

    def _confirm(self, take: str, tab_id: int | None) -> Json:
        if (proposal := self.proposal) is None:
            raise WrapsmithError("No change is waiting.")
        if take == "none":
            self.proposal, self.version = None, self.version + 1
            return self.view(tab_id)
        outcome = proposal.outcome if take == "all" else confined(self.engine, proposal.before, proposal.outcome)
        return self._reach(outcome, tab_id)

    def _names_beside(self, state: State) -> set[str]:
        """Those of the other wrappers' fields, which share a row with this one's."""
        return {path[0] for other in self.project.states if other.link != state.link for path in other.fields}

    def fetch(self, url: str, tab_id: int | None) -> OpenPage:
        """It changes nothing, so it may run beside other calls. An address that is open gives its page."""
        known = next(filter(None, (tab_at(state, url) for state in self.project.states)), None)
        return known or _warned(self.loader, self.loader.fetched(url, self.project.state_of(tab_id).render))

    def add_page(self, tab: OpenPage, beside: int | None = None) -> Json:
        """As one more page of the kind of `beside`."""
        return self._add(tab, self.project.state_of(beside))

    def _add(self, tab: OpenPage, state: State) -> Json:
        if known := tab if tab in self.project.tabs else tab_at(state, tab.page.url) if tab.is_live else None:
            return self.view(known.id, Outcome(state, "That page is open already."))
        _check_count(len(self.project.tabs) + 1)
        if state.wrapper:
            (tab,) = read_as((tab,), state.spec.kind)
        return self._reach(Outcome(self._with_tabs(state, (*state.tabs, tab))), tab.id)

    def _with_tabs(self, state: State, tabs: tuple[OpenPage, ...]) -> State:
        if self._suggests and state.wrapper is None and tabs[0] not in state.tabs:
            return with_best_suggestion(replace(state, tabs=tabs), self._names_beside(state))
        return with_tabs(self.engine, state, tabs)

    def _follow(self, tab_id: int | None, field: FieldPath, row: int) -> Json:
        main = self.state
        tab = main.tab(tab_id or 0)
        url = link_of(self.engine.finder(main, tab).line(row), field[0], tab) if len(field) == 1 else None
        if url is None or not tab.is_live:
            raise WrapsmithError("Only a link on a page that was opened by its address can be followed.")
        if (state := self.project.linked(field[0])) is None:
            state = State(link=field[0], render=main.render)
            if wrapper := self.outputs.read(field[0], self.project)[0]:
                state = repairs.opened(state, wrapper)
        return self._add(tab_at(state, url) or _warned(self.loader, self.loader.fetched(url, state.render)), state)

    def refetch(self, tab_id: int | None, *, render: bool) -> Json:
        """Fetch the pages of one kind again. The wrapper stays, but its examples were places on the old copies."""
        state = self.project.state_of(tab_id)
        if not any(tab.is_live for tab in state.tabs):
            raise WrapsmithError("Only a page that was opened by its address can be fetched again.")
        fresh = {
            tab.id: replace(self.loader.fetched(tab.page.name, render), warning=tab.warning) if tab.is_live else tab
            for tab in state.tabs
        }
        state = replace(state.emptied() if _is_untouched(state) else state, render=render)
        tabs = read_as(tuple(fresh.values()), state.spec.kind) if state.wrapper else tuple(fresh.values())
        return self._reach(Outcome(self._with_tabs(state, tabs)), fresh.get(tab_id or 0, tabs[0]).id)

    def open_wrapper(self, name: str, content: bytes, tab_id: int | None) -> Json:
        if len(content) > MAX_FILE_BYTES:
            raise WrapsmithError(f"{name} is larger than the limit for a wrapper, {MAX_FILE_BYTES >> 20} MB.")
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise WrapsmithError(f"{name} is not UTF-8 text, as a wrapper must be. Save it as UTF-8.") from error
        wrapper, state = Wrapper(file.parse(text, name), text), self.project.state_of(tab_id)
        outcome = Outcome(repairs.opened(state, wrapper), " ".join([f"Opened {name}.", *slips(wrapper.spec)]))
        self.loader.options = self.loader.options.suited_to(wrapper)
        if state.link:
            return self._reach(outcome, tab_id)
        opening = replace(self.project, opened=name, opening=self.version + 1, text=text)
        return self._reach(outcome, tab_id, opening)

    def resume(self, name: str) -> Json:
        """Go on with the work of an earlier studio."""
        project, draft = self.drafts.resume(name)
        self.loader.ids = count(max((tab.id for tab in project.tabs), default=0) + 1)
        self.loader.options = self.loader.options.suited_to(project.main.wrapper)
        if draft.cookies and not self.loader.options.cookies and Path(draft.cookies).is_file():
            self.loader.options = structs.replace(self.loader.options, cookies=draft.cookies)
        self.outputs = Outputs(Path(draft.output) if draft.output else None)
        self.outputs.recognise(project, self.loader)
        self._go(History(project))
        return self.view(None, Outcome(project.main, "Here is your earlier work."))

    def preview(self, tab_id: int, field: FieldPath, xpath: str, keys: str | None = None) -> Json:
        """The rows that a rule would give. Nothing changes."""
        state = self.project.state_of(tab_id)
        outcome = rules.rewritten(self.engine, state, state.tab(tab_id), field, xpath, keys)
        return preview_view(self.engine, outcome, state.tab(tab_id), field)

    def save(self, name: str, tab_id: int | None, *, replace: bool, examples: bool = False) -> Json:
        paths, command = self.outputs.save(
            name, self.project, self.loader, self.engine, replace=replace, examples=examples
        )
        self.keep()
        message = f"Saved {', '.join(map(str, paths))}."
        if broken := [
            name for state in self.project.states for name in (*(c.field for c in state.offers), *state.broken)
        ]:
            message += f" Still not repaired: {', '.join(map(repairs.called, broken))}."
        return self.view(tab_id, Outcome(self.state, message)) | {"learnCommand": command}

    def keep(self) -> None:
        self._is_kept = False
        if self.keeps_at_once or not self.drafts.is_begun:
            self.flush()

    def flush(self) -> None:
        """A disk that fails does not stop the work, but the window says so."""
        if self._is_kept:
            return
        self._is_kept = True
        try:
            self.drafts.keep(
                self.project,
                self.outputs.path_for(self.project),
                self.loader.options.cookies,
                is_unsaved=self.is_unsaved,
            )
            self.draft_problem = ""
        except OSError as error:
            self.draft_problem = f"Your work cannot be kept in {FOLDER}: {error.strerror}. Save it yourself."

    def _reach(self, outcome: Outcome, tab_id: int | None, project: Project | None = None) -> Json:
        """A state counts only if it can be saved and drawn. One that fails leaves the history as it was."""
        if outcome.state.wrapper:
            validate(structs.replace(outcome.state.spec, learned=None))
        project = (project or self.project).with_state(outcome.state)
        project.check_links()
        before = self.history, self.version, self.proposal
        self._go(self.history.then(project))
        try:
            view = self.view(tab_id, outcome)
        except Exception:
            self.history, self.version, self.proposal = before
            raise
        if self.history is not before[0]:
            self.keep()
        return view | {"draftProblem": self.draft_problem}

    def _go(self, history: History) -> None:
        self.version += history is not self.history or self.proposal is not None
        self.history, self.proposal = history, None
        self.engine.keep_only(set(self.project.tabs))


def _is_untouched(state: State) -> bool:
    """Whether the wrapper is still just what was suggested."""
    return state.suggestion is not None and any(
        state.wrapper is each for tab in state.tabs[:1] for each in tab.suggestions
    )


def _warned(loader: PageLoader, tab: OpenPage) -> OpenPage:
    return replace(tab, warning=loader.crawl_warning(tab.page)) if tab.is_live else tab


def _check_count(count: int) -> None:
    if count > MAX_PAGES:
        raise WrapsmithError(f"The studio holds up to {MAX_PAGES} pages. To try more, use wrapsmith check.")
