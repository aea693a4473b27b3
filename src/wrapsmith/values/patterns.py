"""Cut part of a text out, by constant context and by the shape of its tokens. Nothing here can backtrack."""

import re
from functools import lru_cache

LINE_BREAK = "\n"
ANY_CURRENCY = "¤"
CURRENCY_SIGN = re.compile("[$¢-¥֏؋৳฿₠-⃀﷼＄￠￡￥￦]")

_NUMBER = r"(?<!\d)(?:(?<![\w.,)-])[-−])?\d++(?:[.,]\d++)*+"
_WORD = r"(?<![^\W\d_])[^\W\d_]++"
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})|(?P<word>{_WORD})|(?P<space>\s+)|.", re.DOTALL)
_SYMBOLS = {"number": "9", "word": "a", "space": " "}


def token_shape(text: str) -> str:
    """`9` for each number, `a` for each word, and any other character as it is.

    >>> token_shape("3 March 2025, £1,299.00")
    '9 a 9, £9'
    """
    return "".join(_SYMBOLS.get(token.lastgroup or "", token[0]) for token in _TOKEN.finditer(text))


def cut(
    text: str, after: str | None = None, before: str | None = None, shape: str | None = None, occurrence: int = 1
) -> str | None:
    """The part of `text` that follows `after`, precedes `before` and has `shape`; `None` if there is none.

    `occurrence` picks among the matches of `after`, or else of `shape`, or else of `before`; -1 is the last.

    >>> cut("Ticket 7 logged on 3 May in Lab 2", after=" on ", before=" in ")
    '3 May'
    """
    text = f" {text} "  # so that context which starts or ends with a space also matches at the ends
    if after is not None:
        match = _nth(_context(after), text, occurrence)
        if not match:
            return None
        text, occurrence = text[match.end() :].lstrip() + " ", 1
    if before is not None:
        match = _nth(_context(before), text + LINE_BREAK, 1 if shape else occurrence)
        if not match:
            return None
        text = text[: match.start()]
        if shape and after is None:
            occurrence = -1  # the one next to its context
    if shape is not None:
        match = _nth(_shaped(shape), text, occurrence)
        return match[0] if match else None
    return text


def pieces(text: str, separator: str) -> list[str]:
    return _context(separator).split(text)


def _nth(pattern: re.Pattern[str], text: str, occurrence: int) -> re.Match[str] | None:
    if occurrence == 1:
        return pattern.search(text)
    matches = list(pattern.finditer(text))
    return matches[occurrence - (occurrence > 0)] if abs(occurrence) <= len(matches) else None


@lru_cache(maxsize=1024)
def _context(text: str) -> re.Pattern[str]:
    pattern = "".join(r"\s" if char == " " else re.escape(char) for char in text)
    # A label agrees in number with its values: `Author:`, `Authors:`.
    return re.compile(re.sub(r"(?<=[a-z]{2})([a-rt-z])s?(?=:)", r"\1s?", pattern))


@lru_cache(maxsize=1024)
def _shaped(shape: str) -> re.Pattern[str]:
    tokens = {"9": _NUMBER, "a": _WORD, " ": r"\s", ANY_CURRENCY: CURRENCY_SIGN.pattern}
    return re.compile("".join(tokens.get(char, re.escape(char)) for char in shape))
