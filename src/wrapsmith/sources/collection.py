"""All the pages of a run: those of each source in turn, streamed."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import NoReturn

from wrapsmith.errors import WrapsmithError
from wrapsmith.extras import require
from wrapsmith.page.kinds import PageKind
from wrapsmith.sources.document import Document, from_stream, name_of, parse, unreadable
from wrapsmith.sources.folders import File, files_of
from wrapsmith.sources.http import is_url, without_credentials
from wrapsmith.sources.kinds import kind_of
from wrapsmith.sources.pages import from_standard_input

_PACKING_RATIO = 5  # about how much HTML shrinks
_PAGE_OVERHEAD = 20_000  # a page of any size costs about as much as parsing this many bytes


class PageCollection:
    """Making one looks over the sources, so that a wrong one is refused before any work is done."""

    def __init__(self, sources: Sequence[str], *, max_bytes: int, reads: PageKind = "html") -> None:
        self._sources, self._max_bytes, self._reads = sources, max_bytes, reads
        self._piped: dict[str, Document] = {}
        self._digest = blake2b(digest_size=16)
        self.urls = [source for source in sources if is_url(source)]
        self.count: int | None = 0
        """The number of pages, unless there are archives."""
        self.weight = 0
        """About how many bytes there are to parse."""
        self.passed_over = 0
        """How many files were not pages, in the latest reading."""
        for source in sources:
            self._survey(source)

    @property
    def fingerprint(self) -> str:
        """Changes when a page or an archive is added, removed, renamed or written to."""
        return self._digest.hexdigest()

    def documents(self) -> Generator[Document, None, None]:
        self.passed_over = 0
        for source in self._sources:
            for document in self._read(source):
                if document is None:
                    self.passed_over += 1
                else:
                    yield document

    def _read(self, source: str) -> Generator[Document | None, None, None]:
        if source in self._piped:
            yield self._piped[source]
        elif is_url(source):
            yield Document(without_credentials(source), url=source)
        else:
            for file in files_of(source, self._reads):
                if file.kind == "page":
                    yield Document(name_of(file.path), path=file.path, size=_unpacked_size(file))
                else:
                    yield from _reader(file)(file.path, self._max_bytes, self._reads) if file.kind else [None]

    def _survey(self, source: str) -> None:
        if is_url(source):
            self._add_page(without_credentials(source).encode(errors="replace"), 0)
        elif source == "-" or _is_pipe(source):
            self._survey_pipe(source)
        else:
            self._survey_files(source)

    def _survey_pipe(self, source: str) -> None:
        """A pipe can be read only once, so its page is kept."""
        if source in self._piped:
            raise WrapsmithError(f"{source} can be read only once, and is given twice.")
        try:
            document = from_standard_input(self._max_bytes) if source == "-" else self._drained(source)
        except OSError as error:
            document = unreadable(source, error)
        if document.content is not None and not document.content.strip():
            raise WrapsmithError(f"There is no page in {'standard input' if source == '-' else source}: it is empty.")
        self._piped[source] = document
        self._add_page(document.content or b"", document.size)

    def _drained(self, pipe: str) -> Document:
        with Path(pipe).open("rb") as stream:
            return from_stream(name_of(pipe), stream, self._max_bytes)

    def _survey_files(self, source: str) -> None:
        has_page = False
        for file in files_of(source, self._reads):
            identity = b"%b\0%d\0%d\0" % (os.fsencode(file.path), file.size, file.modified)
            if file.kind == "page":
                self._add_page(identity, _unpacked_size(file))
                has_page = True
            elif file.kind:
                _reader(file)
                self._digest.update(identity)
                self.count, self.weight = None, self.weight + _unpacked_size(file)
        with closing(self._read(source)) as documents:
            if not has_page and not any(documents):
                self._refuse(source)

    def _refuse(self, source: str) -> NoReturn:
        if Path(source).is_file() and kind_of(source) is None:  # which says why it is no page
            parse(Document(name_of(source), path=source), base_url=None, max_bytes=self._max_bytes, kind=self._reads)
        what = "HTML or MHTML" if self._reads == "html" else self._reads.upper()
        raise WrapsmithError(
            f"There is no page in {source}. For this wrapper a source is {what}, perhaps gzipped, "
            "or a folder, .zip, .tar or .warc file that holds some."
        )

    def reads_file(self, path: Path) -> bool:
        """Whether `path` is one of the pages, so that to write it would destroy one."""
        if self._reads == "html" or not path.is_file():  # no output may be named like an HTML page
            return False
        folders = (source for source in self._sources if not is_url(source) and source not in self._piped)
        files = (file for source in folders for file in files_of(source, self._reads) if file.kind)
        return any(file.size == path.stat().st_size and path.samefile(file.path) for file in files)

    def _add_page(self, identity: bytes, size: int) -> None:
        self._digest.update(identity)
        self.weight += size + _PAGE_OVERHEAD
        if self.count is not None:
            self.count += 1


def _reader(archive: File) -> Callable[[str, int, PageKind], Iterator[Document | None]]:
    if archive.kind == "warc":
        require("fastwarc", extra="warc", purpose=f"Reading {archive.path}")
        from wrapsmith.sources.warc import read_warc

        return read_warc
    from wrapsmith.sources.archives import read_tar, read_zip

    return read_zip if archive.kind == "zip" else read_tar


def _unpacked_size(file: File) -> int:
    return file.size * (_PACKING_RATIO if file.path.lower().endswith(("z", "zip", "bz2")) else 1)


def _is_pipe(source: str) -> bool:
    """Such as the shell's `<(curl ...)`, or /dev/stdin."""
    return os.path.exists(source) and Path(source).is_fifo()  # noqa: PTH110
