"""Tell pages and archives from other files, by name and by their first bytes."""

import codecs
import re
from typing import Literal, TypeAlias

from wrapsmith.page.kinds import PageKind, apparent_kind, has_markup, kind_named

Kind: TypeAlias = Literal["page", "zip", "tar", "warc"]

_ARCHIVES: dict[Kind, tuple[str, ...]] = {
    "zip": (".zip",),
    "tar": (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz"),
    "warc": (".warc", ".warc.gz"),
}
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?>\s+|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S
)
_MHTML_START = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?content-type:\s*multipart/related", re.I)
_NEVER_PAGES = (".jsonl", ".ndjson", ".svg")  # rows that we wrote, and pictures


def kind_of(name: str, reads: PageKind = "html") -> Kind | None:
    """Here and below, a page is one of the kind that the wrapper `reads`."""
    if kind_named(name) == reads:
        return "page"
    return next((kind for kind, endings in _ARCHIVES.items() if name.lower().endswith(endings)), None)


def is_hidden(name: str) -> bool:
    """Such as .git, and the `._page.html` that macOS puts beside each file in an archive."""
    return name.startswith(".") and name not in (".", "..")


def starts_as(head: bytes, reads: PageKind, name: str = "") -> bool:
    """For a file found in a folder or an archive, such as wget's `item.php?id=3`."""
    if reads == "html":
        return _HTML_START.match(head) is not None
    return apparent_kind(head) == reads and not name.lower().endswith(_NEVER_PAGES)


def may_be_a_page(head: bytes, reads: PageKind) -> bool:
    """A laxer test, for a file that the user named."""
    if head.startswith((b"\x1f\x8b", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or is_mhtml(head):
        return True
    return has_markup(head) or starts_as(head, reads)


def is_mhtml(head: bytes) -> bool:
    return _MHTML_START.match(head) is not None
