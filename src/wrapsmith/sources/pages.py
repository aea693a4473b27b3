"""Open one page, from a file, standard input or a URL."""

import os
import sys
from collections.abc import Callable

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.kinds import PageKind
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.sources.document import Document, from_stream, name_of, parse
from wrapsmith.sources.folders import not_there
from wrapsmith.sources.http import Fetched, fetch, is_url, without_credentials
from wrapsmith.sources.kinds import kind_of


def open_page(
    location: str,
    *,
    base_url: str | None = None,
    render: bool = False,
    wait_for: str | None = None,
    kind: PageKind | None = None,
) -> Page:
    """The page at `location`, named as it was given. A file may be gzipped, or MHTML. `kind` is as for `parse`."""
    if location == "-":
        document = from_standard_input(MAX_BYTES)
    elif is_url(location):
        document = fetched(location, lambda url: fetch(url, render=render, wait_for=wait_for))
    elif os.path.isdir(location) or kind_of(location) not in ("page", None):  # noqa: PTH112
        raise WrapsmithError(f"{location} is a folder or an archive, and one page is needed here. Name a page in it.")
    elif not os.path.lexists(location):
        raise not_there(location)
    else:
        document = Document(name_of(location), path=location)
    return parse(document, base_url=base_url, max_bytes=MAX_BYTES, kind=kind)


def fetched(url: str, get: Callable[[str], Fetched]) -> Document:
    name = without_credentials(url)
    try:
        return get(url).document(name)
    except WrapsmithError as error:
        return Document(name, error=str(error))


def from_standard_input(max_bytes: int) -> Document:
    if sys.stdin is None or sys.stdin.isatty():
        raise WrapsmithError("`-` reads a page from standard input, and nothing is piped in.")
    return from_stream("-", sys.stdin.buffer, max_bytes)
