"""Turn the bytes of a file that a person saved into text."""

from turbohtml.detect import Detection, detect

# What editors and spreadsheets write. Left to choose freely, a detector misreads the £ in a short file.
_SAVED_AS = Detection(allowed=frozenset({"utf-8", "utf-8-sig", "utf-16le", "utf-16be", "windows-1252"}))


def decode(content: bytes) -> str | None:
    """The text in `content`, or `None` if it is in none of the usual encodings."""
    codec = detect(content, _SAVED_AS).codec
    return content.decode(codec).removeprefix("\ufeff") if codec else None
