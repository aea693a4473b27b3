"""One run of the studio: the history of states, and the file that it saves to. Nothing else in the studio changes."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio import actions, editing, mending, results
from wrapsmith.studio.opening import Opener
from wrapsmith.studio.sheet import Sheet, read_as
from wrapsmith.studio.state import FieldPath, History, Outcome, State
from wrapsmith.studio.steps import step, with_sheets
from wrapsmith.studio.table import Table
from wrapsmith.studio.tutor import Tutor, fingerprint
from wrapsmith.studio.view import Json, rows_view, state_view
from wrapsmith.wrapper import file
from wrapsmith.wrapper.slips import slips
from wrapsmith.wrapper.validation import validate
from wrapsmith.wrapper.wrapper import MAX_FILE_BYTES, Wrapper, load

MAX_PAGES = 50
_DEFAULT_OUTPUT = Path("wrapper.toml")


class Workshop:
    """Not safe for threads: the server lets in one call at a time."""

    def __init__(self, state: State, output: Path | None, opener: Opener, *, plain: bool) -> None:
        self.history, self.opener, self.plain = History(state), opener, plain
        self.tutor = Tutor()
        self.version = 0
        """Counts the changes, so that an action from a window that is behind can be refused."""
        self._note_saved(output)

    @staticmethod
    def start(locations: Sequence[str], output: Path | None, opener: Opener, *, plain: bool = False) -> "Workshop":
        _check_count(len(locations))
        wrapper = load(output) if output and output.exists() and output.stat().st_size else None
        opener = _suited(opener, wrapper)
        sheets = tuple(map(opener.named, dict.fromkeys(locations)))
        return Workshop(mending.opened(wrapper, sheets) if wrapper else State(sheets), output, opener, plain=plain)

    @property
    def state(self) -> State:
        return self.history.now

    @property
    def is_unsaved(self) -> bool:
        return self.state.wrapper is not None and fingerprint(self.state) != self._saved

    def view(self, sheet_id: int | None, outcome: Outcome | None = None) -> Json:
        """Everything on screen, with the rows of that page, or of the first if it is not open."""
        state = self.state
        sheet = next((each for each in state.sheets if each.id == sheet_id), next(iter(state.sheets), None))
        view = state_view(self.tutor, state, sheet) | {
            "version": self.version,
            "canUndo": bool(self.history.past),
            "canRedo": bool(self.history.future),
            "isUnsaved": self.is_unsaved,
            "plain": self.plain,
            "output": self.output and str(self.output),
            "command": state.wrapper and state.sheets and results.command(state, self.output or _DEFAULT_OUTPUT),
            "detailCommands": results.detail_commands(self.tutor, state, self.output or _DEFAULT_OUTPUT),
            "message": outcome.message if outcome else "",
        }
        if sheet and outcome and outcome.field:
            row = self.tutor.placing(state, sheet).row_for(outcome.node)
            view["selected"] = None if row is None else {"field": outcome.field, "row": row, "node": outcome.node}
        return view

    def act(self, sheet_id: int | None, action: actions.Action) -> Json:
        match action:
            case actions.Undo() | actions.Redo():
                self._go(self.history.undone() if isinstance(action, actions.Undo) else self.history.redone())
                return self.view(sheet_id)
            case actions.Fetch(url):
                return self.add_page(self.opener.fetched(url))
            case actions.Close(closed):
                sheets = tuple(each for each in self.state.sheets if each is not self.state.sheet(closed))
                return self._reach(Outcome(with_sheets(self.tutor, self.state, sheets)), sheet_id)
        if sheet_id is None:
            raise WrapsmithError("Add a page first.")
        return self._reach(step(self.tutor, self.state, self.state.sheet(sheet_id), action), sheet_id)

    def add_page(self, sheet: Sheet) -> Json:
        _check_count(len(self.state.sheets) + 1)
        if self.state.wrapper:
            (sheet,) = read_as((sheet,), self.state.spec.kind)
        return self._reach(Outcome(with_sheets(self.tutor, self.state, (*self.state.sheets, sheet))), sheet.id)

    def open_wrapper(self, name: str, content: bytes, sheet_id: int | None) -> Json:
        if len(content) > MAX_FILE_BYTES:
            raise WrapsmithError(f"{name} is larger than the limit for a wrapper, {MAX_FILE_BYTES >> 20} MB.")
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise WrapsmithError(f"{name} is not UTF-8 text, as a wrapper must be. Save it as UTF-8.") from error
        wrapper = Wrapper(file.parse(text, name), text)
        self.opener = _suited(self.opener, wrapper)
        message = " ".join([f"Opened {name}.", *slips(wrapper.spec)])
        return self._reach(Outcome(mending.opened(wrapper, self.state.sheets), message), sheet_id)

    def preview(self, sheet_id: int, field: FieldPath, xpath: str) -> list[Json]:
        """The rows that an XPath would give. Nothing changes."""
        sheet = self.state.sheet(sheet_id)
        wrapper = editing.rewritten(self.tutor, self.state, sheet, field, xpath).wrapper
        return rows_view(Table(wrapper, sheet) if wrapper else None)

    def save(self, name: str, sheet_id: int | None, *, replace: bool) -> Json:
        spec, path = self.state.spec, Path(os.path.expanduser(name.strip()))  # noqa: PTH111 (`Path`'s would raise)
        results.check_target(path, self.output, self._content, replace=replace)
        assert self.state.wrapper
        self.opener.options.saved_in(self.state.wrapper.revised(spec)).save(path)
        self._note_saved(path)
        return self.view(sheet_id, Outcome(self.state, f"Saved {path}."))

    def _note_saved(self, path: Path | None) -> None:
        self.output, self._saved = path, fingerprint(self.state)
        self._content = path.read_bytes() if path and path.exists() else None

    def _reach(self, outcome: Outcome, sheet_id: int | None) -> Json:
        """A state counts only if it can be saved and drawn. One that fails leaves the history as it was."""
        if outcome.state.wrapper:
            validate(structs.replace(outcome.state.spec, learned=None))
        before = self.history, self.version
        self._go(self.history.then(outcome.state))
        try:
            return self.view(sheet_id, outcome)
        except Exception:
            self.history, self.version = before
            raise

    def _go(self, history: History) -> None:
        self.version += history is not self.history
        self.history = history


def _suited(opener: Opener, wrapper: Wrapper | None) -> Opener:
    return replace(opener, options=opener.options.suited_to(wrapper))


def _check_count(count: int) -> None:
    if count > MAX_PAGES:
        raise WrapsmithError(f"The studio holds up to {MAX_PAGES} pages. To try more, use wrapsmith check.")
