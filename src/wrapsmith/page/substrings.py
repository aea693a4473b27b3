"""XPath's `substring` with a computed length. turbohtml 1.16 raises MemoryError if the end comes to NaN."""

import math
import re
from typing import Any

_NAME = "guarded-substring"
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[\w.-]*\s*\(|[),]""")
_NUMBER = re.compile(r"\s*-?[\d.]+\s*")


def guarded(xpath: str) -> str:
    """
    >>> guarded("substring(a, 1, 3) = substring(b, 1, @n)")
    'substring(a, 1, 3) = guarded-substring(string(b), number( 1), number( @n))'
    """
    calls: list[list[str]] = [["", ""]]  # of each open bracket: how it opens, and the arguments so far
    position = 0
    for token in _TOKEN.finditer(xpath):
        calls[-1][-1] += xpath[position : token.start()]
        position = token.end()
        if token[0].endswith("("):
            calls.append([token[0], ""])
        elif token[0] == "," and len(calls) > 1:
            calls[-1].append("")
        elif token[0] == ")" and len(calls) > 1:
            call = _call(*calls.pop())
            calls[-1][-1] += call
        else:
            calls[-1][-1] += token[0]
    return calls[0][1] + xpath[position:] if len(calls) == 1 else xpath


def _call(opening: str, *arguments: str) -> str:
    if opening[:-1].strip() == "substring" and len(arguments) == 3 and not _NUMBER.fullmatch(arguments[2]):
        return "{}(string({}), number({}), number({}))".format(_NAME, *arguments)
    return f"{opening}{','.join(arguments)})"


def _substring(context: object, text: str, start: float, length: float) -> str:
    """XPath 1.0, section 4.2."""
    first, count = (math.floor(each + 0.5) if math.isfinite(each) else each for each in (start, length))
    if not first < (end := first + count):  # as when either is NaN
        return ""
    return text[int(max(first, 1)) - 1 : int(min(max(end, 1), len(text) + 1)) - 1]


EXTENSIONS: Any = {(None, _NAME): _substring}
