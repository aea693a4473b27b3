"""Turn bytes into text: those of a file that a person saved, and those of a JSON or XML page."""

import codecs
import re

import turbohtml
from turbohtml.detect import Detection, detect

from wrapsmith.page.page import known_encoding

# What editors and spreadsheets write. Left to choose freely, a detector misreads the £ in a short file.
_SAVED_AS = Detection(allowed=frozenset({"utf-8", "utf-8-sig", "utf-16le", "utf-16be", "windows-1252"}))
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!utf-?16)([\w.:-]+)""", re.IGNORECASE)


def decode(content: bytes) -> str | None:
    """The text in `content`, or `None` if it is in none of the usual encodings."""
    codec = detect(content, _SAVED_AS).codec
    return content.decode(codec).removeprefix("\ufeff") if codec else None


def is_guessed(content: bytes) -> bool:
    """Whether `decode` takes `content` for Windows-1252, which looks just like the other Windows encodings."""
    return not content.isascii() and detect(content, _SAVED_AS).encoding == "windows-1252"


def data_text(content: str | bytes, encoding: str | None) -> str:
    """A byte-order mark outranks `encoding`, and that outranks an XML declaration (RFC 7303, section 3.2)."""
    if isinstance(content, str):
        return content.removeprefix("\ufeff")
    declared = _XML_DECLARATION.match(content)
    label = encoding or known_encoding(declared[1].decode() if declared else None)
    if label and not content.startswith(_MARKS):
        return content.decode(f"whatwg-{turbohtml.parse(b'', encoding=label).encoding}")
    return decode(content) or content.decode(errors="replace")
