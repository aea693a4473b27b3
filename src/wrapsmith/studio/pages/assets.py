"""The styles, images and fonts that a page saved as a file names. No other file can be asked for."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from wrapsmith.page import Page
from wrapsmith.page.display import image_attribute

MEDIA_TYPES = {
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".jpg": "image/jpeg",
    ".ico": "image/x-icon",
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif")},
    **{f".{kind}": f"font/{kind}" for kind in ("woff", "woff2", "ttf", "otf")},
}
_MAX_BYTES = 20 << 20
_IN_CSS = re.compile(r"""(?:url\(\s*["']?|@import\s+["'])([^"'()\n]{1,500})""", re.IGNORECASE)


class Assets:
    """They must lie in the working folder if the page does, or else within one folder of the page's."""

    def __init__(self, page: Page, file: Path) -> None:
        file = file.resolve()
        self._root = Path.cwd() if file.is_relative_to(Path.cwd()) else file.parent.parent
        self.page_path = quote(file.relative_to(self._root).as_posix(), errors="surrogateescape")
        self._files: set[Path] = set()
        pending = self._admit(_named_in(page), file.parent)
        while pending:
            if (each := pending.pop()).suffix.lower() == ".css":
                pending += self._admit(_IN_CSS.findall(each.read_text("utf-8", "replace")), each.parent)

    def file(self, path: str) -> Path | None:
        return next((file for file in _existing(self._root, path) if file in self._files), None)

    def _admit(self, links: Iterable[str], folder: Path) -> list[Path]:
        paths = {unquote(re.split("[?#]", link.strip())[0]) for link in links}
        files = {file for path in paths for file in _existing(folder, path) if file.is_relative_to(self._root)}
        new = files - self._files
        self._files |= new
        return list(new)


def _existing(folder: Path, path: str) -> list[Path]:
    try:
        file = (folder / path).resolve()
        is_usable = file.suffix.lower() in MEDIA_TYPES and file.is_file() and os.access(file, os.R_OK)
        return [file] if is_usable and file.stat().st_size <= _MAX_BYTES else []
    except (OSError, ValueError, RuntimeError):
        return []


def _named_in(page: Page) -> Iterator[str]:
    for element in page.elements:
        yield from _IN_CSS.findall(element.text if element.tag == "style" else element.attr("style") or "")
        yield from (link.strip().partition(" ")[0] for link in (element.attr("srcset") or "").split(","))
        name = {"img": image_attribute(element), "link": "href", "video": "poster"}.get(element.tag, "background")
        yield element.attr(name) or ""
