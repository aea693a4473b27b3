"""Runs of digits, with their decimal mark and grouping."""

import re
from decimal import Decimal

DECIMAL_MARKS = (".", ",")
SYMBOL = "[$¢-¥֏؋৳฿\u20a0-\u20c0﷼＄￡￥]"
"""Of a currency."""
_SPACES = " \u00a0\u2009\u202f"

# A leading mark is part of ".99" and "$.99", but not of "Rs.99".
NUMERAL = re.compile(rf"(?:(?<![\w.,])[.,])?\d+(?:[.,'’{_SPACES}]\d+)*(?:[eE][+-]\d{{1,3}})?")


def _grammar(decimal: str, grouping: str) -> re.Pattern[str]:
    mark = rf"[{grouping}'’{_SPACES}]"
    thousands = rf"(?!0)\d{{1,3}}(?P<mark>{mark})\d{{3}}(?:(?P=mark)\d{{3}})*"
    lakhs = rf"(?!0)\d{{1,2}}(?:[{grouping}]\d{{2}})+[{grouping}]\d{{3}}" if grouping == "," else "(?!)"
    return re.compile(rf"(?P<whole>\d*|{thousands}|{lakhs})(?:[{decimal}](?P<fraction>\d+))?(?P<exponent>[eE].+)?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_NOT_A_DIGIT = re.compile(r"\D")


def read_numeral(numeral: str, decimal: str) -> Decimal | None:
    """The value of a match of `NUMERAL`, or `None` if it is not well formed with that decimal mark.

    >>> read_numeral("1.299,50", ","), read_numeral("1.299,50", ".")
    (Decimal('1299.50'), None)
    """
    parts = _GRAMMARS[decimal].fullmatch(numeral)
    if not parts:
        return None
    return Decimal(f"{_NOT_A_DIGIT.sub('', parts['whole'])}.{parts['fraction'] or ''}{parts['exponent'] or ''}")


def scaled(value: Decimal, power: int) -> Decimal:
    # Through text, because arithmetic would round to the caller's decimal context and leave an exponent.
    sign, digits, exponent = value.as_tuple()
    return Decimal(f"{Decimal((sign, digits, int(exponent) + power)):f}")
