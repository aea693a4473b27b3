"""Tell HTML, JSON and XML from one another, and from what is no page at all."""

import codecs
import re
from typing import Literal, TypeAlias

from wrapsmith.errors import WrapsmithError

PageKind: TypeAlias = Literal["html", "json", "xml"]

PAGE_KINDS: tuple[PageKind, ...] = ("html", "json", "xml")
HEAD = 4096
"""How many bytes are enough to tell."""
NOT_A_PAGE = "it is not HTML, JSON or XML"
ENDINGS: dict[PageKind, tuple[str, ...]] = {
    "html": (".html", ".htm", ".xhtml", ".shtml", ".mhtml", ".mht"),
    "json": (".json", ".geojson", ".jsonld"),
    "xml": (".xml", ".rss", ".atom", ".rdf"),
}

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_JSON_START = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[][{"\dtfn-])')
_FIRST_TAG = re.compile(
    r"\s*+(?P<declared><\?xml\s+version)?(?(declared)[^>]*+>)"
    r"(?>\s+|<!--.*?-->|<\?.*?>|<!doctype\s+(?!html)[^>\[]*+(?:\[.*?\])?\s*>)*+<(?P<name>[\w:.-]+)",
    re.IGNORECASE | re.DOTALL,
)
_HTML_ROOTS = ("html", "head", "body")
_FEED_ROOTS = ("rss", "feed", "rdf:rdf", "urlset", "sitemapindex")
_TAG = r"<(?:![-dD]|[a-zA-Z][\w:.-]*+(?:[\s/>]|\Z))"
_TAG_IN_TEXT, _TAG_IN_BYTES = re.compile(_TAG), re.compile(_TAG.encode())


class NotAPage(WrapsmithError):
    """The content is no page of any kind, or not of the kind that a wrapper reads."""

    def __init__(self, name: str, cause: str = NOT_A_PAGE) -> None:
        super().__init__(name, cause)
        self.name, self.cause = name, cause

    def __str__(self) -> str:
        return f"Cannot read {self.name}: {self.cause}."


def kind_named(name: str) -> PageKind | None:
    """What the ending of a file's name says that it is. It may be gzipped."""
    name = name.lower().removesuffix(".gz")
    return next((kind for kind, endings in ENDINGS.items() if name.endswith(endings)), None)


def kind_served(media_type: str | None) -> PageKind | None:
    """
    >>> kind_served("application/rss+xml"), kind_served("application/xhtml+xml"), kind_served("image/svg+xml")
    ('xml', 'html', None)
    """
    if not media_type or media_type.startswith("image/"):
        return None
    return "html" if "html" in media_type else next((k for k in PAGE_KINDS if media_type.endswith(k)), None)


def apparent_kind(content: str | bytes, said: PageKind | None = None) -> PageKind:
    """What `content` starts as. Its name or its server may have `said` so, which settles XML with no declaration."""
    head = _head(content)
    if _JSON_START.match(head):
        return "json"
    first = _FIRST_TAG.match(head)
    if first is None or (root := first["name"].lower()) in _HTML_ROOTS:
        return "html"
    return "xml" if first["declared"] or root in _FEED_ROOTS or said == "xml" else "html"


def has_markup(content: str | bytes) -> bool:
    """Whether there is a tag in it, as there is none in a PDF file, a table or plain text."""
    if isinstance(content, str):
        return not content.startswith("%PDF-") and _TAG_IN_TEXT.search(content) is not None
    if content.startswith(b"%PDF-") or _is_binary(content[:HEAD]):
        return False
    return _TAG_IN_BYTES.search(content) is not None or _TAG_IN_TEXT.search(_head(content)) is not None


def _is_binary(head: bytes) -> bool:
    if b"\0" not in head or head.startswith(_UTF_16):
        return False
    # Real pages do hold a stray NUL, and UTF-16 without its mark has many.
    return not head.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").lstrip().startswith(b"<")


def _head(content: str | bytes) -> str:
    head = content[:HEAD]
    if isinstance(head, bytes):
        head = head.decode("utf-16" if head.startswith(_UTF_16) else "utf-8", errors="replace").replace("\0", "")
    return head.removeprefix("\ufeff")
