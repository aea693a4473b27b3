"""Open pages one by one, from files, standard input or URLs."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.kinds import PageKind
from wrapsmith.sources.document import Document, from_stream, name_of, parse
from wrapsmith.sources.folders import not_there
from wrapsmith.sources.http import Fetched, Request, form_body, is_url, without_credentials
from wrapsmith.sources.kinds import kind_of
from wrapsmith.sources.options import FetchOptions

if TYPE_CHECKING:
    from concurrent.futures import Future


def open_page(
    location: str,
    *,
    base_url: str | None = None,
    options: FetchOptions | None = None,
    kind: PageKind | None = None,
) -> Page:
    return open_pages([location], base_url=base_url, options=options, kind=kind)[0]


def open_pages(
    locations: Sequence[str],
    *,
    base_url: str | None = None,
    options: FetchOptions | None = None,
    kind: PageKind | None = None,
    trusted: Sequence[str] = (),
) -> list[Page]:
    """Each named as it was given, and as it is before it loads more. A file may be gzipped, or MHTML.

    `kind` is as for `parse`. With `trusted` URLs, only their hosts get the headers in `options`.
    """
    options, pages = options or FetchOptions(), []
    with ExitStack() as stack:
        if urls := list(filter(is_url, locations)):
            from wrapsmith.sources.session import connect

            session = stack.enter_context(connect(trusted or urls, options))
        for location in locations:
            if is_url(location):
                request = Request(location, form_body(options.form), options.needs_browser, options.wait_for)
                document = fetched(location, session.fetch(request))
            else:
                document = _saved(location, options.max_bytes)
            pages.append(parse(document, base_url=base_url, max_bytes=options.max_bytes, kind=kind))
    return pages


def _saved(location: str, max_bytes: int) -> Document:
    if location == "-":
        return from_standard_input(max_bytes)
    if os.path.isdir(location) or kind_of(location) not in ("page", None):  # noqa: PTH112
        raise WrapsmithError(f"{location} is a folder or an archive, and one page is needed here. Name a page in it.")
    if not os.path.lexists(location):
        raise not_there(location)
    return Document(name_of(location), path=location)


def fetched(url: str, fetching: "Future[Fetched]") -> Document:
    name = without_credentials(url)
    try:
        return fetching.result().document(name)
    except WrapsmithError as error:
        return Document(name, error=str(error))


def from_standard_input(max_bytes: int) -> Document:
    if sys.stdin is None or sys.stdin.isatty():
        raise WrapsmithError("`-` reads a page from standard input, and nothing is piped in.")
    return from_stream("-", sys.stdin.buffer, max_bytes)
