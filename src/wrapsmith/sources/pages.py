"""Open one page, from a file, standard input or a URL."""

import os
import sys
from pathlib import Path

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.sources.document import Document, from_stream, parse
from wrapsmith.sources.http import fetch, is_url, without_credentials
from wrapsmith.sources.kinds import kind_of


def open_page(location: str, *, base_url: str | None = None, render: bool = False, wait_for: str | None = None) -> Page:
    """The page at `location`, named as it was given. A file may be gzipped, or MHTML."""
    if location == "-":
        document = from_standard_input(MAX_BYTES)
    elif is_url(location):
        document = fetched(location, render=render, wait_for=wait_for, max_bytes=MAX_BYTES)
    elif os.path.isdir(location) or kind_of(location) not in ("page", None):  # noqa: PTH112
        raise WrapsmithError(f"{location} is a folder or an archive, and one page is needed here. Name a page in it.")
    else:
        document = Document(name_of(location), path=str(Path(location)))
    return parse(document, base_url=base_url, max_bytes=MAX_BYTES)


def fetched(url: str, *, render: bool, wait_for: str | None, max_bytes: int) -> Document:
    name = without_credentials(url)
    try:
        response = fetch(url, render=render, wait_for=wait_for, max_bytes=max_bytes)
    except WrapsmithError as error:
        return Document(name, error=str(error))
    content = response.content
    return Document(name, content=content, url=response.url, encoding=response.encoding, size=len(content))


def from_standard_input(max_bytes: int) -> Document:
    if sys.stdin is None or sys.stdin.isatty():
        raise WrapsmithError("`-` reads a page from standard input, and nothing is piped in.")
    return from_stream("-", sys.stdin.buffer, max_bytes)


def name_of(path: str) -> str:
    r"""`path` as text that any output can hold: a byte that is not UTF-8 is written as `\xe9`."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")
