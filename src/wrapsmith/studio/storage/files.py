"""Write the person's files, and replace none without a yes."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import webencodings

from wrapsmith.errors import WrapsmithError
from wrapsmith.files import replacing
from wrapsmith.page import Page
from wrapsmith.studio.pages.open_page import OpenPage


class WouldReplace(WrapsmithError):
    """Saving needs a yes first."""


class Files:
    """Knows what each file held when it was last read or written here."""

    def __init__(self) -> None:
        self._known: dict[Path, bytes | None] = {}

    def note(self, path: Path) -> None:
        self._known[path] = path.read_bytes() if path.exists() else None

    def write(self, contents: Mapping[Path, bytes], *, replace: bool) -> None:
        """All are checked before any is written."""
        try:
            for path, content in contents.items():
                self._check(path, content, replace=replace)
            for path, content in contents.items():
                path.parent.mkdir(exist_ok=True)
                with replacing(path) as draft:
                    draft.write_bytes(content)
                self._known[path] = content
        except OSError as error:
            raise WrapsmithError(f"Cannot write {path}: {error.strerror}.") from error

    def _check(self, path: Path, content: bytes, *, replace: bool) -> None:
        if not path.exists():
            return
        if not path.is_file():
            raise WrapsmithError(f"{path} is not a file. Choose another name.")
        if replace or path.read_bytes() in (content, self._known.get(path)):
            return
        if path in self._known:
            raise WouldReplace(f"{path} was changed by something else while the studio had it open.")
        raise WouldReplace(f"{path} already exists.")


def wrapper_path(name: str, known: Path | None) -> Path:
    """`known` was named on the command line or saved before, and may be called anything."""
    path = Path(os.path.expanduser(name.strip()))  # noqa: PTH111 (`Path`'s would raise)
    if path != known and (path.suffix != ".toml" or not str(path).isprintable()):
        raise WrapsmithError("A wrapper's name is printable text that ends in .toml, as in books.toml.")
    if not os.path.isdir(path.parent):  # noqa: PTH112 (never raises)
        raise WrapsmithError(f"There is no folder {path.parent}.")
    return path


def beside(wrapper: Path, ending: str) -> Path:
    return wrapper.with_name(f"{wrapper.stem}-{ending}")


def linked_path(wrapper: Path, link: str | None) -> Path:
    """The file of the wrapper for the pages that a field links to, or with `None`, the list's own."""
    if link is None:
        return wrapper
    safe = re.sub(r"[^\w-]", lambda match: f"%{ord(match[0]):02X}", link)
    return beside(wrapper, f"{safe}-page.toml")


def copy_path(wrapper: Path, tab: OpenPage) -> Path:
    """Where a page that has no file of its own is kept."""
    name = re.sub(r"[^\w-]+", "-", Path(tab.page.name).stem)[:60].strip("-")
    return beside(wrapper, "pages") / f"{tab.id}-{name or 'page'}.{tab.page.kind}"


def portable(page: Page) -> bytes:
    """Its bytes, such that they are read alike without the encoding that its server named."""
    if isinstance(page.html, str):
        return page.html.removeprefix("\ufeff").encode("utf-8-sig" if page.kind == "html" else "utf-8", "replace")
    if page.kind != "html":
        return page.html
    text: str = webencodings.decode(page.html, page.document.encoding or "utf-8")[0]
    return text.encode("utf-8-sig")


def argument(path: object) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
