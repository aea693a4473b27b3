"""Read the one number in a text, rightly or not at all."""

import re
from collections.abc import Mapping
from decimal import Decimal

from wrapsmith.values.affixes import is_negative, power_of_ten
from wrapsmith.values.numerals import DECIMAL_MARKS, NUMERAL, read_numeral, scaled
from wrapsmith.values.units import sign_as_point, without_units

NUMBER_TYPES = ("integer", "number", "price")

_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")
_RAISED_DIGITS = re.compile("[.,]?[⁰¹²³⁴-⁹]")
_REACH = 40  # how far from its numeral a sign, bracket or multiplier is looked for


def read_number(text: str, *, type: str, decimal: str | None, powers: Mapping[str, int] | None = None) -> Decimal | int:
    """Raises `ValueError` unless `text` has exactly one reading as a number of that type.

    `powers` gives the power of ten that a suffix stands for in this field.

    >>> read_number("-$1,299.00", type="price", decimal="."), read_number("1.299€99", type="price", decimal="€")
    (Decimal('-1299.00'), Decimal('1299.99'))
    """
    if decimal and decimal not in DECIMAL_MARKS:
        text, decimal = sign_as_point(text, decimal), None
    if powers and (written_out := without_units(text, powers, decimal)):
        text, decimal = written_out, "."
    numeral = NUMERAL.search(text)
    if not numeral:
        raise ValueError("it has no number")
    if NUMERAL.search(text, numeral.end()):
        raise ValueError("it has more than one number")
    before, after = text[: numeral.start()][-_REACH:], text[numeral.end() :][:_REACH]
    if _VULGAR_FRACTION.search(text) or _RAISED_DIGITS.match(after):
        raise ValueError("it has a fraction sign or raised digits")
    power = power_of_ten(before, after, price=type == "price")
    negative = is_negative(before, after, integer=type == "integer")

    readings = [read_numeral(numeral[0], mark) for mark in ((decimal,) if decimal else DECIMAL_MARKS)]
    values = {scaled(value, power) for value in readings if value is not None}
    if not values:
        with_mark = f" with {decimal!r} as the decimal mark" if decimal else ""
        raise ValueError(f"{numeral[0]} is not a well-formed number{with_mark}")
    if type == "integer" and not (values := set(filter(_is_whole, values))):
        raise ValueError("it is not a whole number")
    if len(values) > 1:
        raise ValueError(f'{numeral[0]} can be read two ways, so `decimal` must be set to "." or ","')
    value = values.pop()
    if negative and value:
        value = value.copy_negate()
    return int(value) if type == "integer" else value


def _is_whole(value: Decimal) -> bool:
    # "5.00" is five, but "5.000" is more likely a thousand times that.
    return value == value.to_integral_value() and value.as_tuple().exponent != -3
