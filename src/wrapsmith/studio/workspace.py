"""One run of the studio: the history of states, and the file that it saves to. Nothing else in the studio changes."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio.model import actions
from wrapsmith.studio.model.state import History, Outcome, State
from wrapsmith.studio.pages.loader import PageLoader
from wrapsmith.studio.pages.open_page import OpenPage, read_as
from wrapsmith.studio.pages.table import Table
from wrapsmith.studio.paths import FieldPath
from wrapsmith.studio.storage import saving
from wrapsmith.studio.teaching import fields, repairs
from wrapsmith.studio.teaching.learning import Engine, fingerprint
from wrapsmith.studio.teaching.steps import step, with_tabs
from wrapsmith.studio.view import Json, rows_view, state_view
from wrapsmith.wrapper import file
from wrapsmith.wrapper.slips import slips
from wrapsmith.wrapper.validation import validate
from wrapsmith.wrapper.wrapper import MAX_FILE_BYTES, Wrapper, load

MAX_PAGES = 50
_DEFAULT_OUTPUT = Path("wrapper.toml")


class Workspace:
    """Not safe for threads: the server lets in one call at a time."""

    def __init__(self, state: State, output: Path | None, loader: PageLoader, *, plain: bool) -> None:
        self.history, self.loader, self.plain = History(state), loader, plain
        self.engine = Engine()
        self.version = 0
        """Counts the changes, so that an action from a window that is behind can be refused."""
        self._note_saved(output)

    @staticmethod
    def start(locations: Sequence[str], output: Path | None, loader: PageLoader, *, plain: bool = False) -> "Workspace":
        _check_count(len(locations))
        wrapper = load(output) if output and output.exists() and output.stat().st_size else None
        loader = _suited(loader, wrapper)
        tabs = tuple(map(loader.named, dict.fromkeys(locations)))
        return Workspace(repairs.opened(wrapper, tabs) if wrapper else State(tabs), output, loader, plain=plain)

    @property
    def state(self) -> State:
        return self.history.now

    @property
    def is_unsaved(self) -> bool:
        return self.state.wrapper is not None and fingerprint(self.state) != self._saved

    def view(self, tab_id: int | None, outcome: Outcome | None = None) -> Json:
        """Everything on screen, with the rows of that page, or of the first if it is not open."""
        state = self.state
        tab = next((each for each in state.tabs if each.id == tab_id), next(iter(state.tabs), None))
        view = state_view(self.engine, state, tab) | {
            "version": self.version,
            "canUndo": bool(self.history.past),
            "canRedo": bool(self.history.future),
            "isUnsaved": self.is_unsaved,
            "plain": self.plain,
            "output": self.output and str(self.output),
            "command": state.wrapper and state.tabs and saving.command(state, self.output or _DEFAULT_OUTPUT),
            "detailCommands": saving.detail_commands(self.engine, state, self.output or _DEFAULT_OUTPUT),
            "message": outcome.message if outcome else "",
        }
        if tab and outcome and outcome.field:
            row = self.engine.finder(state, tab).row_for(outcome.node)
            view["selected"] = None if row is None else {"field": outcome.field, "row": row, "node": outcome.node}
        return view

    def act(self, tab_id: int | None, action: actions.Action) -> Json:
        match action:
            case actions.Undo() | actions.Redo():
                self._go(self.history.undone() if isinstance(action, actions.Undo) else self.history.redone())
                return self.view(tab_id)
            case actions.Fetch(url):
                return self.add_page(self.loader.fetched(url))
            case actions.Close(closed):
                tabs = tuple(each for each in self.state.tabs if each is not self.state.tab(closed))
                return self._reach(Outcome(with_tabs(self.engine, self.state, tabs)), tab_id)
        if tab_id is None:
            raise WrapsmithError("Add a page first.")
        return self._reach(step(self.engine, self.state, self.state.tab(tab_id), action), tab_id)

    def add_page(self, tab: OpenPage) -> Json:
        _check_count(len(self.state.tabs) + 1)
        if self.state.wrapper:
            (tab,) = read_as((tab,), self.state.spec.kind)
        return self._reach(Outcome(with_tabs(self.engine, self.state, (*self.state.tabs, tab))), tab.id)

    def open_wrapper(self, name: str, content: bytes, tab_id: int | None) -> Json:
        if len(content) > MAX_FILE_BYTES:
            raise WrapsmithError(f"{name} is larger than the limit for a wrapper, {MAX_FILE_BYTES >> 20} MB.")
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise WrapsmithError(f"{name} is not UTF-8 text, as a wrapper must be. Save it as UTF-8.") from error
        wrapper = Wrapper(file.parse(text, name), text)
        self.loader = _suited(self.loader, wrapper)
        message = " ".join([f"Opened {name}.", *slips(wrapper.spec)])
        return self._reach(Outcome(repairs.opened(wrapper, self.state.tabs), message), tab_id)

    def preview(self, tab_id: int, field: FieldPath, xpath: str) -> list[Json]:
        """The rows that an XPath would give. Nothing changes."""
        tab = self.state.tab(tab_id)
        wrapper = fields.rewritten(self.engine, self.state, tab, field, xpath).wrapper
        return rows_view(Table(wrapper, tab) if wrapper else None)

    def save(self, name: str, tab_id: int | None, *, replace: bool) -> Json:
        spec, path = self.state.spec, Path(os.path.expanduser(name.strip()))  # noqa: PTH111 (`Path`'s would raise)
        saving.check_target(path, self.output, self._content, replace=replace)
        assert self.state.wrapper
        self.loader.options.saved_in(self.state.wrapper.revised(spec)).save(path)
        self._note_saved(path)
        return self.view(tab_id, Outcome(self.state, f"Saved {path}."))

    def _note_saved(self, path: Path | None) -> None:
        self.output, self._saved = path, fingerprint(self.state)
        self._content = path.read_bytes() if path and path.exists() else None

    def _reach(self, outcome: Outcome, tab_id: int | None) -> Json:
        """A state counts only if it can be saved and drawn. One that fails leaves the history as it was."""
        if outcome.state.wrapper:
            validate(structs.replace(outcome.state.spec, learned=None))
        before = self.history, self.version
        self._go(self.history.then(outcome.state))
        try:
            return self.view(tab_id, outcome)
        except Exception:
            self.history, self.version = before
            raise

    def _go(self, history: History) -> None:
        self.version += history is not self.history
        self.history = history


def _suited(loader: PageLoader, wrapper: Wrapper | None) -> PageLoader:
    return replace(loader, options=loader.options.suited_to(wrapper))


def _check_count(count: int) -> None:
    if count > MAX_PAGES:
        raise WrapsmithError(f"The studio holds up to {MAX_PAGES} pages. To try more, use wrapsmith check.")
