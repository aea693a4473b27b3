"""A value's shape: the kinds of token in it."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

_DIGIT = re.compile(r"\d")
_LETTER = re.compile(r"[^\W\d_]")
_MONEY = re.compile(r"[$¢-¥\u20a0-\u20bf]")
_LINK = re.compile(r"https?://\S+$|https?://[^\s/]+/.*\.\w{2,4}$|\.{0,2}/\S+$")  # a file's name may have spaces
_YEAR = r"(?:19|20)\d\d\b"
_DATE = re.compile(
    rf"\b(?:\d\d?[./-]\d\d?[./-]{_YEAR}|{_YEAR}-\d\d-\d\d|\d\d?(?:\w\w|\.)?(?: [^\W\d]+\.?,?|,) {_YEAR})"
)
_RECENT = re.compile(r"today|yesterday|tomorrow|\bago\b|\bnow\b|heute|gestern|aujourd|\bhier\b|\bhoy\b|ayer", re.I)
_PROSE_LENGTH = 40
_VARIED = 4  # a field that has shown this many shapes may hold anything


def shape_of(text: str) -> str:
    """
    >>> shape_of("£9.99"), shape_of("412 pages"), shape_of("Dune")
    ('money number', 'number word', 'word')
    """
    if _LINK.match(text):
        return "link"
    if len(text) < 2 * _PROSE_LENGTH and _DATE.search(text):
        return "date number word" if _LETTER.search(text) else "date number"
    if len(text) > _PROSE_LENGTH and _LETTER.search(text):
        return "word"  # a sentence is one whether or not it mentions a number
    kinds = (("money", _MONEY), ("number", _DIGIT), ("word", _LETTER))
    return " ".join(kind for kind, pattern in kinds if pattern.search(text)) or "sign"


def is_odd(text: str, seen: Collection[str]) -> bool:
    """Whether `text` lacks a kind of token that every value had, or is of a kind that none was."""
    return oddness_test(tuple(seen))(text)


def is_another_kind(text: str, seen: Collection[str]) -> bool:
    """Whether an odd `text` cannot be one more value of the field: words for an amount, or a link for a text.

    A name may gain or lose a number, a number may gain a suffix, and a sign may stand for "unknown".

    >>> is_another_kind("Aider", ["number word"]), is_another_kind("Sold out", ["money number"])
    (False, True)
    """
    ever, kinds = {kind for shape in seen for kind in shape.split()}, set(shape_of(text).split())
    if "link" in ever | kinds:
        return True
    kinds |= {"number"} if text[0].isdigit() else set()  # however long it is
    if kinds == {"sign"} or ("word" in ever and ever.isdisjoint(("money", "date"))):
        return "money" in kinds - ever
    return "number" not in kinds or ("money" in kinds) != ("money" in ever) or bool(_LETTER.match(text))


@lru_cache(maxsize=256)
def oddness_test(seen: tuple[str, ...]) -> Callable[[str], bool]:
    known = [set(shape.split()) for shape in seen]
    if not seen or len(seen) >= _VARIED:
        return lambda text: False
    always, ever = set.intersection(*known), set.union(*known)

    def test(text: str) -> bool:
        shape = shape_of(text)
        if shape in seen:
            return False
        kinds = set(shape.split()) - {"date"}
        if "link" in kinds | ever:
            return "link" not in ever or ("link" not in kinds and " " in text)
        if "date" in always:
            return not _DIGIT.search(text) and not _RECENT.search(text)
        if "number" in always:
            if "word" in ever:
                return "number" not in kinds and len(text) <= _PROSE_LENGTH and not _is_wordy(text, ever)
            return "number" not in kinds or ("money" in kinds) != ("money" in ever) or _is_wordy(text, ever)
        return "word" not in kinds and not kinds <= ever

    # A quick test that most values pass.
    if "link" in ever:
        return lambda text: " " in text and test(text)
    if "number" not in always:
        return lambda text: not (text[:1].isalpha() and not text.startswith("http")) and test(text)
    if "word" in ever or "date" in always:
        return lambda text: not (_DIGIT.search(text) and not text.startswith(("http", "/", "."))) and test(text)
    return test


def _is_wordy(text: str, ever: set[str]) -> bool:
    return "money" not in ever and len(text.split()) >= 3
