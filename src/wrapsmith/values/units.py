"""Rewrite a shop's way with a price as a plain number: `12€99`, `50p`, `1億2000万円`."""

import re
from collections.abc import Mapping
from decimal import Context, Decimal
from functools import lru_cache

from wrapsmith.values.affixes import HAS_CURRENCY
from wrapsmith.values.numerals import DECIMAL_MARKS, NUMERAL, SYMBOL, read_numeral, scaled

_EXACT = Context(prec=200)


def sign_between(text: str) -> re.Match[str] | None:
    """A currency's sign in the place of the decimal mark. With a space after it, `12 € 50 g` is two numbers."""
    whole = r"(?<![\d.,])(?P<whole>\d{1,3}(?:[.,'’\s]\d{3})+|\d+)"
    return re.search(rf"{whole}\s?(?P<sign>{SYMBOL})(?:\s(?=\d\d\W*$))?(?P<cents>\d\d)(?![.,]?\d)", text)


def sign_as_point(text: str, sign: str) -> str:
    if not (found := sign_between(text)) or found["sign"] != sign:
        return text
    whole = re.sub(r"\D", "", found["whole"])
    return f"{text[: found.start()]}{whole}.{found['cents']} {sign}{text[found.end() :]}"


def without_units(text: str, powers: Mapping[str, int], decimal: str | None) -> str | None:
    """`text` with its number multiplied out and a point for its mark, or `None` if it has none of the units.

    >>> without_units("1億2千万円", {"千": 3, "万": 4, "億": 8}, None), without_units("50p each", {"p": -2}, None)
    ('120000000 円', '0.50  each')
    """
    part = _part(tuple(powers))
    first = NUMERAL.search(text)
    found = part.match(text, first.start()) if first else None
    if not first or not found or not found["unit"]:
        return None
    if powers[found["unit"]] < 0 and HAS_CURRENCY.search(text, 0, first.start()):
        return None  # £5 p/m
    terms: list[tuple[Decimal, int]] = []
    end = first.start()
    while found and found.end() > end:
        power = powers[found["unit"]] if found["unit"] else 0
        if terms and not found["unit"] and len(found["numeral"]) == 1 and terms[-1][1] > 1:
            raise ValueError("its last digit may or may not be multiplied, as 3万5 is 35000")
        # 2千5百万 is (2000 + 500) × 10000: a unit multiplies all the smaller ones before it.
        value = _value(found["numeral"], decimal) if found["numeral"] else Decimal(0)
        while terms and terms[-1][1] < power:
            value = _EXACT.add(value, terms.pop()[0])
        if terms and terms[-1][1] == power:
            raise ValueError("it has more than one number")
        terms.append((scaled(value, power), power))
        end = found.end()
        found = part.match(text, end) if found["unit"] else None
    total = Decimal(0)
    for value, _ in terms:
        total = _EXACT.add(total, value)
    return f"{text[: first.start()]}{total:f} {text[end:]}"


def _value(numeral: str, decimal: str | None) -> Decimal:
    values = {value for mark in decimal or DECIMAL_MARKS if (value := read_numeral(numeral, mark)) is not None}
    if len(values) != 1:
        raise ValueError(f'{numeral} is not well formed, or `decimal` must be set to "." or ","')
    return values.pop()


@lru_cache(maxsize=64)
def _part(units: tuple[str, ...]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(units, key=lambda unit: -len(unit))))
    return re.compile(rf"(?P<numeral>{NUMERAL.pattern})?(?:\s?(?P<unit>{names})(?![A-Za-zÀ-ӿ]))?")
