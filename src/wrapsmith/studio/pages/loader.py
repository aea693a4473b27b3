"""Open pages, from the command line or from the browser."""

from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import Page
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.sources.client import Client
from wrapsmith.sources.document import Document, parse
from wrapsmith.sources.hosts import Hosts, parse_headers
from wrapsmith.sources.http import FetchError, is_url, without_credentials
from wrapsmith.sources.options import FetchOptions
from wrapsmith.sources.pages import open_pages
from wrapsmith.sources.policy import FetchPolicy
from wrapsmith.sources.session import session_of
from wrapsmith.sources.urls import parse_url
from wrapsmith.studio.pages.open_page import OpenPage


@dataclass
class PageLoader:
    base_url: str | None = None
    options: FetchOptions = field(default_factory=FetchOptions)
    trusted: list[str] = field(default_factory=list)
    """The URLs whose hosts get the user's headers and form: those on the command line, or else the first."""
    ids: "count[int]" = field(default_factory=lambda: count(1))
    _logins: dict[str, str] = field(default_factory=dict)
    """For each origin that was given with a password, the origin as it was given."""

    def options_for(self, render: bool | None) -> FetchOptions:
        """With the browser switched on or off, or with `None`, as the command line has it."""
        if render is None:
            return self.options
        return (
            replace(self.options, render=True)
            if render
            else replace(self.options, render=False, wait_for=None, load_more=None)
        )

    def named(self, location: str, render: bool | None = None) -> OpenPage:
        """A file or a URL from the command line."""
        file = None if is_url(location) or location == "-" else Path(location)
        page = self.page(location, render)
        return OpenPage(next(self.ids), page, file)

    def page(self, location: str, render: bool | None = None) -> Page:
        options = self.options_for(render)
        if not is_url(location):
            return open_pages([location], base_url=self.base_url, options=options)[0]
        location = self.with_login(location)
        trusted, has_login = self.trusted or [location], location != without_credentials(location)
        if without_credentials(location) not in map(without_credentials, trusted):
            options = replace(options, data=())
        if has_login and _origin(location) not in map(_origin, trusted):  # it gets its own password, and no header
            options = replace(options, header=(), cookie=())
        (page,) = open_pages([location], options=options, trusted=[*trusted, *[location] * has_login])
        self.trusted[:] = trusted
        if has_login:
            self._logins[_origin(location)] = "://".join(urlsplit(location)[:2])
        return page

    def with_login(self, url: str) -> str:
        """With the password that was given for its site, if one was."""
        origin = _origin(url)
        return url.replace(origin, self._logins[origin], 1) if origin in self._logins else url

    def fetched(self, url: str, render: bool | None = None) -> OpenPage:
        """The browser may name a URL, but never a file."""
        return self.named(address(url), render)

    def uploaded(self, name: str, content: bytes, url: str) -> OpenPage:
        base_url = address(url) if url.strip() else self.base_url
        return OpenPage(next(self.ids), parse(Document(name, content=content), base_url=base_url, max_bytes=MAX_BYTES))

    def crawl_warning(self, page: Page) -> str:
        """Why robots.txt would keep a crawl from a page that was fetched, if it would."""
        url = self.with_login(page.url or page.name)
        hosts = Hosts.of_any(self.trusted or [url], parse_headers(self.options.header_lines))
        client = Client(hosts, FetchPolicy(robots=True, timeout=self.options.timeout))
        try:
            with session_of(client) as session:
                session.run(client.check_permission(parse_url(without_credentials(url)))).result()
        except FetchError as error:
            return f"A run cannot fetch {page.name}: {error.cause}."
        return ""


def _origin(url: str) -> str:
    return "/".join(without_credentials(url).split("?")[0].split("#")[0].split("/")[:3])


def address(url: str) -> str:
    if not is_url(url):
        raise WrapsmithError("An address starts with https:// or http://. To open a saved page, choose its file.")
    return url.strip()
