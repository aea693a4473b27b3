"""Find the pages and archives that a path or a glob stands for, in sorted order."""

# ruff: noqa: PTH112, PTH116, PTH118, PTH123, PTH206, PTH207
# Paths stay strings here: a row's _source is spelt as it was given, and a million Path objects are slow.

import glob
import heapq
import os
import re
import stat
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.kinds import HEAD, PageKind
from wrapsmith.sources.kinds import Kind, is_hidden, kind_of, may_be_a_page, starts_as
from wrapsmith.sources.saved_pages import is_part_of_a_saved_page

_NAMES_AT_ONCE = 5000
_HOST_FIRST = re.compile(r"www\.|.*://|(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?/|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net)$")


class File(NamedTuple):
    path: str
    kind: Kind | None
    """`None` for a file that is passed over. One that cannot be opened counts as a page, so that it is reported."""
    size: int = 0
    modified: int = 0


def is_glob(source: str) -> bool:
    return not os.path.lexists(source) and any(sign in source for sign in "*?[")


def files_of(source: str, reads: PageKind = "html") -> Iterator[File]:
    if os.path.isdir(source):
        yield from _walk(source, (), reads)
    elif os.path.lexists(source):
        yield _file(source, reads, named=True)
    elif is_glob(source):
        paths = sorted(glob.iglob(source, recursive=True), key=lambda path: path.split(os.sep))
        if not paths:
            raise WrapsmithError(f"No file matches {source}.")
        literal = len(re.split(r"[*?[]", source)[0])
        for path in paths:
            if not os.path.isdir(path):
                files: Iterable[File] = [_file(path, reads)]
            else:  # `**` has matched the folder's files too
                files = () if source.rstrip("/" + os.sep).endswith("**") else _walk(path, (), reads)
            for file in files:
                is_left_out = is_part_of_a_saved_page(file.path, os.path.isfile, start=literal)
                yield File(file.path, None) if is_left_out else file
    else:
        raise not_there(source)


def not_there(source: str) -> WrapsmithError:
    hint = " A URL starts with https://." if _HOST_FIRST.match(source) else ""
    return WrapsmithError(f"Cannot read {source}: there is no such file or folder.{hint}")


def _walk(folder: str, above: tuple[str, ...], reads: PageKind) -> Iterator[File]:
    real = os.path.realpath(folder)
    if real in above:  # a link that leads back up
        return
    try:
        names = _sorted_names(folder)
    except OSError:
        yield File(folder, "page")
        return
    prefix = os.path.join(folder, "")
    for name in names:
        if is_hidden(name):
            continue
        path = prefix + name
        found = _file(path, reads)
        if found.kind or not os.path.isdir(path):
            yield found
        elif is_part_of_a_saved_page(path + os.sep, os.path.isfile, start=len(prefix)):
            yield from (File(file.path, None) for file in _walk(path, (*above, real), reads))
        else:
            yield from _walk(path, (*above, real), reads)


def _sorted_names(folder: str) -> Iterator[str]:
    """Merged from sorted runs that are each one string, which takes a sixth of the memory of a list of names."""
    runs = []
    with os.scandir(folder) as entries:
        while names := sorted(entry.name for entry in islice(entries, _NAMES_AT_ONCE)):
            runs.append("/".join(names))
    return heapq.merge(*((name[0] for name in re.finditer("[^/]+", run)) for run in runs))


def _file(path: str, reads: PageKind, *, named: bool = False) -> File:
    kind = kind_of(path, reads)
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return File(path, None)
        if kind is None:
            with open(path, "rb") as stream:
                head = stream.read(HEAD)
            kind = "page" if (may_be_a_page(head, reads) if named else starts_as(head, reads, path)) else None
    except OSError:
        return File(path, kind or ("page" if named else None))
    return File(path, kind, status.st_size, status.st_mtime_ns)
