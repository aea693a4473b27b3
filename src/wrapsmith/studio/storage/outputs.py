"""The wrappers' files: where they are, and whether they hold what is on screen."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import structs

from wrapsmith.errors import WrapsmithError
from wrapsmith.studio.model.project import Project
from wrapsmith.studio.model.state import State
from wrapsmith.studio.pages.loader import PageLoader
from wrapsmith.studio.storage.examples_file import examples_files
from wrapsmith.studio.storage.files import Files, linked_path, wrapper_path
from wrapsmith.studio.teaching.learning import Engine
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.wrapper import Wrapper, load


class Outputs:
    def __init__(self, path: Path | None) -> None:
        self._path, self._opening, self._files = path, 0, Files()
        self._saved: dict[str | None, bytes] = {}

    def path_for(self, project: Project) -> Path | None:
        """`None` once another wrapper has been opened, which must not replace the first unasked."""
        return self._path if project.opening == self._opening else None

    def read(self, link: str | None, project: Project | None = None) -> tuple[Wrapper | None, str]:
        """The wrapper that is saved for those pages, and its text."""
        main = self.path_for(project) if project else self._path
        if main is None or not (path := linked_path(main, link)).exists():
            return None, ""
        wrapper = load(path) if path.stat().st_size else None
        self._files.note(path)
        if wrapper is None:
            return None, ""
        self._saved[link] = _fingerprint(wrapper.spec)
        return wrapper, path.read_bytes().decode("utf-8-sig")

    def recognise(self, project: Project, loader: PageLoader) -> None:
        """For work that is resumed. A file that holds something else by now is not replaced unasked."""
        for link, wrapper in wrappers_of(project, loader).items():
            with suppress(WrapsmithError):
                if self._path and load(linked_path(self._path, link)) == wrapper:
                    self.read(link)

    def is_unsaved(self, project: Project, loader: PageLoader) -> bool:
        saved = self._saved if self.path_for(project) else {}
        return any(
            _fingerprint(_as_saved(each, loader)) != saved.get(each.link) for each in project.states if each.wrapper
        )

    def named(self, name: str, project: Project) -> Path:
        return wrapper_path(name, self.path_for(project))

    def save(
        self,
        name: str,
        project: Project,
        loader: PageLoader,
        engine: Engine,
        *,
        replace: bool,
        examples: bool = False,
        others: Mapping[Path, bytes] = {},
    ) -> tuple[list[Path], str]:
        """The files that were written, less any copies of pages, and the commands that learn from the examples."""
        project.main.spec  # noqa: B018 (it raises if there is no field)
        path, wrappers = self.named(name, project), wrappers_of(project, loader)
        contents = {linked_path(path, link): wrapper.to_toml().encode() for link, wrapper in wrappers.items()}
        commands: list[str] = []
        for state in (state for state in project.states if state.wrapper and examples):
            files, command = examples_files(engine, state, linked_path(path, state.link))
            contents, commands = contents | files, [*commands, command]
        files_known = self._files if path == self.path_for(project) else Files()
        files_known.write({**contents, **others}, replace=replace)
        self._path, self._opening, self._files = path, project.opening, files_known
        self._saved = {link: _fingerprint(wrapper.spec) for link, wrapper in wrappers.items()}
        return [each for each in contents if each.parent == path.parent], "\n".join(commands)


def wrappers_of(project: Project, loader: PageLoader) -> dict[str | None, Wrapper]:
    """As they are saved, by the field that links to their pages."""
    return {state.link: state.wrapper.revised(_as_saved(state, loader)) for state in project.states if state.wrapper}


def _as_saved(state: State, loader: PageLoader) -> Spec:
    """With what it takes to fetch its pages as the studio did."""
    spec, options = state.spec, loader.options
    if spec.kind != "html":
        return spec
    if not state.render:
        return structs.replace(spec, render=False, wait_for=None, load_more=None) if spec.needs_browser else spec
    given = options if state.link is None else None
    wait_for, load_more = (
        (given and given.wait_for) or spec.wait_for,
        (spec.records and given and given.load_more) or spec.load_more,
    )
    changed = structs.replace(spec, wait_for=wait_for, load_more=load_more)
    return spec if changed == spec and spec.needs_browser else structs.replace(changed, render=True)


def _fingerprint(spec: Spec) -> bytes:
    """Unlike `==`, it minds the fields' order."""
    return msgspec.json.encode(msgspec.convert(msgspec.to_builtins(structs.replace(spec, format=1)), Spec))
