"""Tidy text for output, and fold it for comparison."""

import re
import unicodedata
from functools import lru_cache

_INVISIBLE = (
    "\u00ad\u061c\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
)
_TYPED_AS = {"'": "‘’‚‛′`´ʼ‹›", '"': "“”„‟″«»", "-": "‐‑‒–—―−", "/": "⁄", "": _INVISIBLE}
_PLAIN = {char: plain for plain, chars in _TYPED_AS.items() for char in chars}
_UNTYPABLE = re.compile(f"[{''.join(_PLAIN)}]")


def collapse(text: str) -> str:
    """One space between words, and nothing invisible at the ends."""
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text.strip(_INVISIBLE + " "))


def fold(text: str) -> str:
    """What is left when spaces, case, quote marks and Unicode form are ignored.

    It works a character at a time, so the fold of a text is the folds of its pieces joined.

    >>> fold("L’Été\u00a0 2") == fold("l'été2")
    True
    """
    if not text.isascii():
        text = _plain(unicodedata.normalize("NFKD", _plain(text)))
    return "".join(text.replace("`", "'").split()).casefold()  # of `_TYPED_AS`, only the backtick is ASCII


_fold_character = lru_cache(maxsize=4096)(fold)


def _plain(text: str) -> str:
    return _UNTYPABLE.sub(lambda match: _PLAIN[match[0]], text)


def occurrences(folded: str, text: str) -> list[tuple[int, int]]:
    """The spans of `text` that fold to `folded`, and cut no word or number in two."""
    pieces = list(map(_fold_character, text))
    origins = [index for index, piece in enumerate(pieces) for _ in piece]
    spans = [(origins[m.start()], origins[m.end() - 1] + 1) for m in re.finditer(re.escape(folded), "".join(pieces))]
    return [(start, end) for start, end in spans if _is_edge(text, start) and _is_edge(text, end)]


def _is_edge(text: str, at: int) -> bool:
    left, right = text[max(at - 2, 0) : at], text[at : at + 2]
    if not left or not right:
        return True
    if left[-1].isdigit():
        return not re.match(r"[.,]?\d", right)
    if right[0].isdigit():
        return not re.fullmatch(r"\d[.,]", left)
    return not (_is_spaced_letter(left[-1]) and _is_spaced_letter(right[0]))


def _is_spaced_letter(char: str) -> bool:
    """Chinese, Japanese and Thai put no space between words, so a value may start anywhere in them."""
    return char.isalpha() and unicodedata.east_asian_width(char) != "W" and not "\u0e00" <= char <= "\u0eff"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: object, limit: int = 60) -> str:
    """`value` for a message: short, with control characters escaped."""
    text = ", ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")
