"""One document: HTML, JSON or XML."""

import re
from datetime import date
from functools import cached_property
from typing import Any

import turbohtml

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.kinds import NOT_A_PAGE, PAGE_KINDS, NotAPage, PageKind, apparent_kind, has_markup
from wrapsmith.page.links import absolute

MAX_DEPTH = 512
MAX_BYTES = 100 * 1024 * 1024

# The parser flattens what lies deeper than its limit, and says nothing.
_AT_MAX_DEPTH = turbohtml.XPath("/*" * MAX_DEPTH)
_CLOSING_TAG = re.compile(r"</\s*(?:html|body|urlset|sitemapindex|rss|feed)\b", re.IGNORECASE)
_OPEN_ENDED_TAG = re.compile(r"</?[a-zA-Z][^<>]*\Z")
_PRICES = [(sign, re.compile(sign + rb"(?<![\x80-\x9f\xa1-\xff].)\d")) for sign in (b"\xa3", b"\xa5")]
_TAIL = 200_000  # sites append scripts and comments after `</html>`


class Page:
    """A parsed page. `url` makes its links absolute, and `encoding` overrides what its bytes declare.

    `fetched` is when it was fetched, against which "2 days ago" is read. `kind` is told from its start, unless given.
    """

    kind: PageKind

    def __init__(
        self,
        html: str | bytes,
        url: str | None = None,
        encoding: str | None = None,
        *,
        fetched: date | None = None,
        kind: PageKind | None = None,
    ) -> None:
        if not isinstance(html, str | bytes):
            raise WrapsmithError(f"A Page is made of HTML, JSON or XML as str or bytes, not of {type(html).__name__}.")
        if not isinstance(fetched, date | None):
            raise WrapsmithError(f"fetched is a datetime or a date, not {type(fetched).__name__}.")
        if kind is not None and kind not in PAGE_KINDS:
            raise WrapsmithError(f"There is no kind of page {kind!r}. Use one of {', '.join(PAGE_KINDS)}.")
        self.url = str(url) if url else None
        self.name = self.url or "the page"
        self.html, self.fetched, self._encoding = html, fetched, encoding
        try:
            self._parse(kind) if kind else self._parse_as_it_appears()
        except LookupError as error:
            raise WrapsmithError(f"Cannot read {self.name}: {error}.") from error
        if _AT_MAX_DEPTH(self.document):
            raise WrapsmithError(f"The page nests elements {MAX_DEPTH} deep or more, which is past the limit.")

    def _parse_as_it_appears(self) -> None:
        if (kind := apparent_kind(self.html)) != "html":
            try:
                return self._parse(kind)
            except NotAPage:
                if not has_markup(self.html):  # or else the HTML parser, which refuses nothing, can still read it
                    raise
        if isinstance(self.html, str) and ("<" not in self.html or self.html.startswith("%PDF-")):
            hint = "For a file, pass a Path; for a URL, fetch it and pass the response"
            raise NotAPage(repr(self.html[:80]), f"{NOT_A_PAGE}. {hint}")
        if isinstance(self.html, bytes) and not has_markup(self.html) and self.html.strip():
            raise NotAPage(self.name)
        return self._parse("html")

    def _parse(self, kind: PageKind) -> None:
        self.kind = kind
        try:
            self.document = (_html_tree if kind == "html" else _data_tree)(self.html, self._encoding, kind)
        except ValueError as error:
            raise NotAPage(self.name, str(error)) from error

    def read_as(self, kind: PageKind) -> "Page":
        """This page, parsed as a wrapper of that kind reads it. Raises `NotAPage` if it cannot be."""
        if kind == self.kind:
            return self
        if kind == "html" and not has_markup(self.html):
            raise NotAPage(self.name, other_kind(self.kind, kind))
        try:
            page = Page(self.html, self.url, self._encoding, fetched=self.fetched, kind=kind)
        except NotAPage as error:
            raise NotAPage(self.name, error.cause) from error
        page.name = self.name
        return page

    def __repr__(self) -> str:
        return f"<Page {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.html, self.url, self._encoding, self.fetched, self.kind), {"name": self.name}

    @cached_property
    def base(self) -> str | None:
        """The address against which links are resolved."""
        declared = [tag.attr("href") or "" for tag in self.document.select("base[href]")]
        base = absolute(declared[0], self.url) if declared and declared[0].strip() else self.url
        return base if base and base.lower().startswith(("http://", "https://")) else None

    @cached_property
    def language(self) -> str | None:
        """The language that it says it is in, such as `pt`."""
        root = self.document.root
        stated = [root.attr("lang"), root.attr("xml:lang")] if root else []
        stated += [each.text for each in self.document.select("channel > language")]
        stated += [each.attr("content") for each in self.document.select('meta[http-equiv="content-language" i]')]
        return next(
            (code[1].lower() for each in stated if (code := re.match(r"\s*([A-Za-z]{2,3})\b", each or ""))), None
        )

    @cached_property
    def elements(self) -> list[turbohtml.Element]:
        """Every element, in page order. An element's place here is its number."""
        return list(self.document.iter_elements())

    @property
    def is_closed(self) -> bool:
        """JSON or XML that is cut off does not parse at all."""
        return self.kind != "html" or any(_CLOSING_TAG.search(self._tail(length)) for length in (200, _TAIL))

    @property
    def ends_inside_a_tag(self) -> bool:
        return _OPEN_ENDED_TAG.search(self._tail(500)) is not None

    def _tail(self, length: int) -> str:
        tail = self.html[-length:]
        return tail if isinstance(tail, str) else tail.replace(b"\0", b"").decode("latin-1")


def _restored(html: str | bytes, url: str | None, encoding: str | None, fetched: date | None, kind: PageKind) -> Page:
    return Page(html, url, encoding, fetched=fetched, kind=kind)


def _html_tree(content: str | bytes, encoding: str | None, kind: PageKind) -> turbohtml.Document:
    detects = encoding is None and not _has_western_price(content)
    document = turbohtml.parse(content, encoding=encoding, detect_encoding=detects, scripting=True, positions=False)
    for template in document.select("template"):
        template.clear()  # a browser's XPath does not see inside
    return document


def _has_western_price(content: str | bytes) -> bool:
    """The parser's detector takes £ and ¥ for the Polish Ł and Ą. Without it, an undeclared page is Windows-1252."""
    return isinstance(content, bytes) and any(sign in content and price.search(content) for sign, price in _PRICES)


def _data_tree(content: str | bytes, encoding: str | None, kind: PageKind) -> turbohtml.Document:
    from wrapsmith.page.decoding import data_text
    from wrapsmith.page.trees import json_page_tree, xml_page_tree

    if (apparent := apparent_kind(content, kind)) != kind:
        is_page = apparent != "html" or has_markup(content)
        raise ValueError(other_kind(apparent, kind) if is_page else NOT_A_PAGE)
    return (json_page_tree if kind == "json" else xml_page_tree)(data_text(content, encoding))


def other_kind(found: PageKind, wanted: PageKind) -> str:
    return f"it is {found.upper()}, and the wrapper reads {wanted.upper()}"


def known_encoding(label: str | None) -> str | None:
    """The charset that a server named, unless it is one that browsers do not know and so ignore."""
    try:
        turbohtml.parse(b"", encoding=label)
    except (LookupError, ValueError):
        return None
    return label
