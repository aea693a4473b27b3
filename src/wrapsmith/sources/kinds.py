"""Tell pages and archives from other files, by name and by their first bytes."""

import codecs
import re
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["page", "zip", "tar", "warc"]

HEAD = 4096
"""How many bytes are enough to tell."""

_ENDINGS: dict[Kind, tuple[str, ...]] = {
    "page": tuple(
        ending + packing
        for ending in (".html", ".htm", ".xhtml", ".shtml", ".mhtml", ".mht")
        for packing in ("", ".gz")
    ),
    "zip": (".zip",),
    "tar": (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz"),
    "warc": (".warc", ".warc.gz"),
}
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?(?>\s+|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S
)
_MHTML_START = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?content-type:\s*multipart/related", re.I)
_TAG = re.compile(rb"<[!a-zA-Z]")


def kind_of(name: str) -> Kind | None:
    name = name.lower()
    for kind, endings in _ENDINGS.items():
        if name.endswith(endings):
            return kind
    return None


def is_hidden(name: str) -> bool:
    """Such as .git, and the `._page.html` that macOS puts beside each file in an archive."""
    return name.startswith(".") and name not in (".", "..")


def starts_as_html(head: bytes) -> bool:
    """For a file found in a folder or an archive, such as wget's `item.php?id=3`."""
    return _HTML_START.match(head) is not None


def may_be_a_page(head: bytes) -> bool:
    """For a file that the user named, which gets the benefit of the doubt."""
    if head.startswith((b"\x1f\x8b", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or is_mhtml(head):
        return True
    return not is_binary(head) and _TAG.search(head) is not None


def is_mhtml(head: bytes) -> bool:
    return _MHTML_START.match(head) is not None


def is_binary(head: bytes) -> bool:
    if b"\0" not in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    return not head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<")  # real pages do hold a stray NUL
