"""Read the pages in a zip or tar archive, in its own order, without unpacking it."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import IO, Any, Self

from wrapsmith.page.kinds import HEAD, PageKind
from wrapsmith.sources.document import Document, from_stream, name_of, too_large, unreadable
from wrapsmith.sources.kinds import is_hidden, kind_of, starts_as
from wrapsmith.sources.saved_pages import is_part_of_a_saved_page

# zipfile raises RuntimeError for a password and for an unknown compression.
_FAULTS = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    MemoryError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


def read_zip(path: str, max_bytes: int, reads: PageKind) -> Iterator[Document | None]:
    """Yields `None` for a member that is not a page."""
    try:
        archive = zipfile.ZipFile(path)
    except _FAULTS as error:
        yield unreadable(name_of(path), _cause(error))
        return
    with archive:
        names = set(archive.namelist())
        for member in archive.infolist():
            if member.is_dir():
                continue
            if is_part_of_a_saved_page(member.filename, names.__contains__):
                yield None
                continue
            name = f"{name_of(path)}!{member.filename}"
            try:
                yield _member(name, member.filename, member.file_size, partial(archive.open, member), max_bytes, reads)
            except _FAULTS as error:
                yield unreadable(name, "it needs a password" if member.flag_bits & 1 else _cause(error))


def read_tar(path: str, max_bytes: int, reads: PageKind) -> Iterator[Document | None]:
    """Yields `None` for a member that is not a page. Nothing after a fault can be read."""
    name, names = name_of(path), cache(partial(_names_in_tar, path))
    try:
        with tarfile.open(path, tarinfo=_StrictHeader) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
                if member.isfile() and not is_part_of_a_saved_page(member.name, lambda page: page in names()):
                    name = f"{name_of(path)}!{name_of(member.name)}"
                    yield _member(
                        name, member.name, member.size, partial(archive.extractfile, member), max_bytes, reads
                    )
                    name = name_of(path)
                elif not member.isdir():
                    yield None
            archive.fileobj.read(1 << 20)  # a compressed file's checksum is at its end
    except _FAULTS as error:
        yield unreadable(name, _cause(error))


def _names_in_tar(path: str) -> set[str]:
    """A saved page may come after its folder, so finding it takes a reading of its own."""
    names = set()
    with suppress(*_FAULTS), tarfile.open(path) as archive:  # the caller's own reading reports a fault
        for member in archive:
            names.add(member.name)
    return names


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a missing or damaged header for the archive's end, and says nothing."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(error) from error


def _member(
    name: str, path: str, size: int, opened: Callable[[], Any], max_bytes: int, reads: PageKind
) -> Document | None:
    kind = kind_of(path, reads)
    if kind not in ("page", None) or any(map(is_hidden, path.split("/"))):
        return None
    stream: IO[bytes]
    with opened() as stream:
        head = stream.read(HEAD)
        if kind is None and not starts_as(head, reads, path):
            return None
        return too_large(name, max_bytes) if size > max_bytes else from_stream(name, stream, max_bytes, head)


def _cause(error: BaseException) -> object:
    if isinstance(error, OSError) and error.strerror:
        return error
    detail = str(error).partition("\n")[0].rstrip(":") or type(error).__name__
    return f"the archive is cut off or damaged ({detail})"
