"""Save linked files in a folder, under names that are safe on any system."""

import asyncio
import mimetypes
import os
import re
import time
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from email.message import Message
from hashlib import blake2b
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from wrapsmith.errors import WrapsmithError
from wrapsmith.sources.http import CannotFetchAny, FetchError
from wrapsmith.sources.session import Fetcher
from wrapsmith.sources.transfer import Body
from wrapsmith.sources.urls import normal

_STEM_BYTES = 100
_MB = 1 << 20
_FRESH_SECONDS = 24 * 3600
_EXTENSION = re.compile(r"(?:\.tar)?\.(?=\d*[a-z])[a-z\d]{1,10}\Z", re.IGNORECASE)
_MARK = re.compile(r"-([0-9a-f]{12})(?:\.[a-zA-Z\d.]+)?\Z")
_SCRIPTS = (".php", ".asp", ".aspx", ".ashx", ".jsp", ".cgi", ".cfm", ".do")
_NOT_PAGES = ("application/", "image/", "audio/", "video/", "text/csv")


class DownloadFolder:
    """A file's name ends in a digest of its URL, so it depends on neither the order of answers nor other files."""

    def __init__(self, path: str, max_bytes: int, run: str) -> None:
        self._path, self._max_bytes = Path(path), max_bytes
        if self._path.exists() and not self._path.is_dir():
            raise WrapsmithError(f"--download: {path} is a file, and a folder is needed.")
        self._begun = self._path / f".wrapsmith-{run}"
        """Stands there until the crawl ends. Files that are newer than it are this crawl's."""
        self._saved: dict[str, str] = {}
        self._saving: dict[str, asyncio.Task[str]] = {}

    def open(self, *, is_resumed: bool, keeps_all: bool) -> None:
        """A crawl that was stopped before its first page has nothing to resume from but its files."""
        with self._writing():
            self._path.mkdir(parents=True, exist_ok=True)
            began = self._begun.stat().st_mtime if self._begun.exists() else None
            if began is None or (not is_resumed and began < time.time() - _FRESH_SECONDS):
                began = None
                self._begun.touch()
            if keeps_all or began is not None:
                for file in self._path.iterdir():
                    if file.name[0] != "." and (keeps_all or file.lstat().st_mtime >= (began or 0)):
                        self.keep(str(file))

    def keep(self, path: str) -> None:
        """Do not fetch again what was saved at `path`."""
        if (mark := _MARK.search(path)) and os.path.isfile(path):  # noqa: PTH113
            self._saved[mark[1]] = path

    def close(self) -> None:
        with self._writing():
            self._begun.unlink(missing_ok=True)

    async def save(self, link: str, fetcher: Fetcher) -> str:
        """The file's path."""
        mark = blake2b(normal(link).partition("#")[0].encode(errors="replace"), digest_size=6).hexdigest()
        if mark not in self._saved:
            if mark not in self._saving:
                self._saving[mark] = asyncio.create_task(
                    fetcher.stream(link, lambda body: self._write(body, link, mark))
                )
            self._saved[mark] = await self._saving[mark]
            self._saving.pop(mark, None)
        return self._saved[mark]

    async def _write(self, body: Body, link: str, mark: str) -> str:
        url, size = str(body.url), 0
        too_large = FetchError(url, f"it is larger than the limit for a file, {self._max_bytes // _MB} MB")
        stated = body.headers.get("content-length", "")
        if stated.isdecimal() and int(stated) > self._max_bytes:
            raise too_large
        expected = mimetypes.guess_type(_last_part(link))[0] or ""
        is_file = expected.startswith(_NOT_PAGES) and not re.search("html|xml$|php", expected)
        is_page = is_file and body.media_type == "text/html"
        path, draft = self._path / file_name(link, body, mark), self._path / f".{mark}.part"
        try:
            with self._writing():
                draft.unlink(missing_ok=True)
                stream = draft.open("xb")
            with stream:
                async with aclosing(body.chunks()) as chunks:
                    async for chunk in chunks:
                        if is_page and not size and chunk.lstrip().startswith(b"<"):
                            raise FetchError(url, "the site gave a web page in place of the file. It may want a login")
                        if (size + len(chunk)) // _MB > size // _MB:
                            body.renew_time_limit()
                        if (size := size + len(chunk)) > self._max_bytes:
                            raise too_large
                        with self._writing():
                            stream.write(chunk)
                with self._writing():
                    stream.flush()
                    await asyncio.to_thread(os.fsync, stream.fileno())
            with self._writing():
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return str(path)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CannotFetchAny(f"Cannot write in {self._path}: {error.strerror}.") from error


def file_name(link: str, body: Body, mark: str) -> str:
    """The link's own name if it has an extension, else the one that the server offers, else the media type's."""
    header = Message()
    header["content-disposition"] = body.headers.get("content-disposition", "")
    names = [_last_part(link), header.get_filename() or "", _last_part(str(body.url))]
    for name in names:
        if (ending := _EXTENSION.search(name)) and ending[0].lower() not in _SCRIPTS:
            return safe_name(name[: ending.start()], mark, ending[0])
    guessed = None if body.media_type == "application/octet-stream" else mimetypes.guess_extension(body.media_type)
    return safe_name(names[1] or names[0], mark, guessed or "")


def safe_name(stem: str, mark: str, extension: str) -> str:
    """
    >>> safe_name("../../.Größe: 1", "0" * 12, ".pdf")
    'Größe_1-000000000000.pdf'
    """
    plain = re.sub(r"[^\w-]+", "_", re.split(r"[/\\]", stem)[-1]).strip("_-")
    return f"{plain.encode()[:_STEM_BYTES].decode(errors='ignore') or 'file'}-{mark}{extension}"


def _last_part(link: str) -> str:
    return unquote(PurePosixPath(re.split(r"[?#]", link)[0].split("://", 1)[-1].partition("/")[2]).name)
