"""Keep the work on disk as it changes, and find it again at the next start."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from wrapsmith.errors import WrapsmithError
from wrapsmith.files import replacing
from wrapsmith.learner import Pick
from wrapsmith.page import Page
from wrapsmith.page.kinds import PageKind
from wrapsmith.studio.model.project import Project
from wrapsmith.studio.model.state import Asked, Mark, Refusal, State
from wrapsmith.studio.pages.open_page import OpenPage
from wrapsmith.studio.paths import FieldPath
from wrapsmith.studio.storage.files import portable
from wrapsmith.studio.teaching.repairs import examined
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.question import Question
from wrapsmith.wrapper.validation import validate
from wrapsmith.wrapper.wrapper import Wrapper

FOLDER = Path(".wrapsmith-studio")
VERSION = 1
_MOST_SAVED = 5  # drafts whose wrappers were saved. Any other stays until the person discards it.


class _Page(Struct):
    id: int
    name: str
    url: str | None
    kind: PageKind
    fetched: str | None
    file: str | None
    warning: str


class _State(Struct):
    pages: list[_Page]
    spec: Spec | None
    marks: list[tuple[int, int, FieldPath, Pick | str | None, int | None]]
    parts: list[tuple[int, int, int]]
    refusals: list[tuple[int, FieldPath, int]]
    questions: list[tuple[int, FieldPath, Question]]
    answered: frozenset[tuple[int, FieldPath, int | None]]
    trusted: frozenset[tuple[FieldPath, str]]
    many: frozenset[FieldPath]
    unsure: frozenset[FieldPath]
    declined: frozenset[str]
    is_list: bool
    is_kept: bool
    is_in_repair: bool
    suggestion: int | None
    link: str | None
    render: bool


class Draft(Struct):
    version: int
    time: datetime
    output: str | None
    is_unsaved: bool
    text: str
    cookies: str | None
    states: list[_State]


class Drafts:
    """A folder for each piece of work, which is locked while a studio has it open."""

    def __init__(self, root: Path = FOLDER) -> None:
        self._root = root.absolute()
        self._name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        self._lock: FileLock | None = None
        self._written: dict[int, Page] = {}
        self.earlier = dict(self._found())
        """By name, the latest first."""
        for name in [name for name, draft in self.earlier.items() if not draft.is_unsaved][_MOST_SAVED:]:
            with suppress(WrapsmithError):
                self.discard(name)

    def worth_offering(self) -> list[tuple[str, Draft]]:
        return [(name, draft) for name, draft in self.earlier.items() if any(s.pages or s.spec for s in draft.states)]

    def _found(self) -> Iterator[tuple[str, Draft]]:
        drafts = []
        for file in self._root.glob("*/work.json"):
            # One that a later release wrote, or that is open in another studio, is left alone.
            with suppress(OSError, msgspec.MsgspecError), self._lock_of(file.parent.name):
                if (draft := msgspec.json.decode(file.read_bytes(), type=Draft)).version == VERSION:
                    drafts.append((file.parent.name, draft))
        yield from sorted(drafts, key=lambda each: each[1].time, reverse=True)

    def _lock_of(self, name: str) -> FileLock:
        return FileLock(self._root / name / "lock", timeout=0, thread_local=False)

    @property
    def is_begun(self) -> bool:
        return self._lock is not None

    def keep(self, project: Project, output: Path | None, cookies: str | None, *, is_unsaved: bool) -> None:
        """Raises `OSError`."""
        folder = self._root / self._name
        if self._lock is None or not folder.is_dir():
            make_private(self._root)
            folder.mkdir(exist_ok=True)
            self._hold(self._name)
        for tab in project.tabs:
            if self._written.get(tab.id) is not tab.page:
                _write(folder / f"{tab.id}.page", portable(tab.page))
                self._written[tab.id] = tab.page
        states = list(map(_stored, project.states))
        draft = Draft(
            VERSION, datetime.now(UTC), str(output) if output else None, is_unsaved, project.text, cookies, states
        )
        _write(folder / "work.json", msgspec.json.encode(draft))
        for closed in self._written.keys() - {tab.id for tab in project.tabs}:
            (folder / f"{closed}.page").unlink(missing_ok=True)
            del self._written[closed]

    def _hold(self, name: str) -> None:
        lock = self._lock_of(name)
        lock.acquire()
        self.close()
        self._name, self._lock, self._written = name, lock, {}

    def close(self) -> None:
        if self._lock:
            self._lock.release()

    def resume(self, name: str) -> tuple[Project, Draft]:
        """From now on, the work is kept in that draft."""
        draft = self._earlier(name)
        try:
            states = [_restored(each, self._root / name, "" if each.link else draft.text) for each in draft.states]
            self._hold(name)
        except Timeout as error:
            raise WrapsmithError("That work is open in another studio.") from error
        except (OSError, LookupError, ValueError) as error:
            raise WrapsmithError(f"The work in {FOLDER / name} is damaged, and cannot be opened.") from error
        project = Project(tuple(states), text=draft.text)
        self._written = {tab.id: tab.page for tab in project.tabs}
        del self.earlier[name]
        return project, draft

    def discard(self, name: str) -> None:
        self._earlier(name)
        try:
            with self._lock_of(name):
                (self._root / name / "work.json").unlink(missing_ok=True)
        except OSError as error:
            raise WrapsmithError("That work is open in another studio, or cannot be removed.") from error
        shutil.rmtree(self._root / name, ignore_errors=True)
        del self.earlier[name]

    def _earlier(self, name: str) -> Draft:
        if name not in self.earlier:
            raise WrapsmithError("That work is no longer on offer.")
        return self.earlier[name]


def make_private(root: Path) -> None:
    """A page may be from behind a login, so only its owner reads the folder, and Git leaves it out."""
    root.mkdir(0o700, exist_ok=True)
    (root / ".gitignore").write_text("*\n")


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


_AS_THEY_ARE = (
    *("answered", "trusted", "many", "unsure", "declined"),
    *("is_list", "is_kept", "suggestion", "link", "render"),
)


def _stored(state: State) -> _State:
    return _State(
        pages=list(map(_stored_page, state.tabs)),
        spec=state.wrapper.spec if state.wrapper else None,
        marks=[(each.tab.id, each.record, each.field, each.value, each.node) for each in state.marks],
        parts=[(each.tab.id, each.record, each.node or 0) for each in state.parts],
        refusals=[(each.tab.id, each.field, each.node) for each in state.refusals],
        questions=[(each.tab.id, each.field, each.question) for each in state.questions],
        is_in_repair=bool(state.offers or state.broken),
        **{name: getattr(state, name) for name in _AS_THEY_ARE},
    )


def _stored_page(tab: OpenPage) -> _Page:
    page, fetched = tab.page, tab.page.fetched
    file = str(tab.file) if tab.file else None
    return _Page(tab.id, page.name, page.url, page.kind, fetched.isoformat() if fetched else None, file, tab.warning)


def _restored(stored: _State, folder: Path, text: str) -> State:
    tabs = {each.id: _restored_page(each, folder) for each in stored.pages}
    if stored.spec:
        validate(stored.spec)
    state = State(
        tuple(tabs.values()),
        marks=tuple(Mark(tabs[id], *rest) for id, *rest in stored.marks),  # type: ignore[arg-type]
        parts=tuple(Mark(tabs[id], record, (), Pick(node), node) for id, record, node in stored.parts),
        refusals=tuple(Refusal(tabs[id], field, node) for id, field, node in stored.refusals),
        questions=tuple(Asked(tabs[id], field, question) for id, field, question in stored.questions),
        wrapper=Wrapper(stored.spec, text if stored.is_kept else "") if stored.spec else None,
        **{name: getattr(stored, name) for name in _AS_THEY_ARE},
    )
    return examined(state) if stored.is_in_repair else state


def _restored_page(stored: _Page, folder: Path) -> OpenPage:
    fetched = stored.fetched and (datetime if "T" in stored.fetched else date).fromisoformat(stored.fetched)
    page = Page((folder / f"{stored.id}.page").read_bytes(), stored.url, fetched=fetched or None, kind=stored.kind)
    page.name = stored.name
    return OpenPage(stored.id, page, Path(stored.file) if stored.file else None, stored.warning)
