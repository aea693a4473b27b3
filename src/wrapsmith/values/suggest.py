"""Suggest a type for a field. A wrong suggestion costs more than none, so every text must plainly be of the type."""

import re
from collections.abc import Sequence

from wrapsmith.values.affixes import CURRENCY, HAS_CURRENCY
from wrapsmith.values.date_formats import USUAL_FORMATS
from wrapsmith.values.numerals import DECIMAL_MARKS, NUMERAL
from wrapsmith.values.types import converter

_URL = re.compile(r"https?://\S+")
_PRICE = re.compile(rf"[-−]?(?:{CURRENCY}\s?)?[-−]?{NUMERAL.pattern}(?:[.,][-–])?\s?{CURRENCY}?")
# A leading zero or a long run of digits marks an id, a postcode or a telephone number.
_INTEGER = re.compile(r"[-−]?(?:0|[1-9]\d{0,6}|[1-9]\d{0,2}(?:,\d{3})+)")
_NUMBER = re.compile(r"[-−+]?(?!0\d)\d{1,7}(?:[.,]\d{3})?(?:[.,]\d+)?")
# With a short year or no separators, a date looks like a version or an id.
_PLAIN_DATE_FORMATS = [form for form in USUAL_FORMATS if "%Y" in form and form != "%Y%m%d"]
_LONGEST_DATE = 45


def suggest_type(texts: Sequence[str]) -> str | None:
    """The type that all of `texts` have, if any.

    >>> suggest_type(["£9.99", "£4.50"]), suggest_type(["00123", "10456"])
    ('price', None)
    """
    distinct = {text.strip() for text in texts} - {""}
    if not distinct:
        return None
    if all(map(_URL.fullmatch, distinct)):
        return "url"
    if all(map(_INTEGER.fullmatch, distinct)):
        return "integer"
    for type, fits in (("number", _NUMBER.fullmatch), ("price", _is_price)):
        if all(map(fits, distinct)) and any(_all_convert(distinct, type, decimal=mark) for mark in DECIMAL_MARKS):
            return type
    if max(map(len, distinct)) <= _LONGEST_DATE:
        for type in ("datetime", "date"):
            if any(_all_convert(distinct, type, date_format=form) for form in _PLAIN_DATE_FORMATS):
                return type
    return None


def _is_price(text: str) -> bool:
    return bool(_PRICE.fullmatch(text) and HAS_CURRENCY.search(text))


def _all_convert(texts: set[str], type: str, *, decimal: str | None = None, date_format: str | None = None) -> bool:
    convert = converter(type, decimal=decimal, date_format=date_format)
    try:
        for text in texts:
            convert(text)
    except ValueError:
        return False
    return True
