"""The types that a field may have, and how each turns a page's text into a value."""

from collections.abc import Callable
from functools import lru_cache, partial

from wrapsmith.errors import WrapsmithError
from wrapsmith.values.date_formats import date_pattern
from wrapsmith.values.dates import DATE_TYPES, read_date
from wrapsmith.values.numbers import NUMBER_TYPES, read_number
from wrapsmith.values.numerals import DECIMAL_MARKS

TYPES = ("text", "integer", "number", "price", "date", "datetime", "url", "html", "lines")


class BadType(WrapsmithError):
    """A type is unknown, or its format does not suit it."""


@lru_cache(maxsize=256)
def converter(type: str, *, decimal: str | None = None, date_format: str | None = None) -> Callable[[str], object]:
    """A function from text to a value of `type`, which raises `ValueError` with a short reason if there is none.

    Without `decimal` it reads only numbers that have one reading, and without `date_format` only ISO 8601.

    >>> converter("price", decimal=",")("1.299,00 €")
    Decimal('1299.00')
    """
    if type not in TYPES:
        raise BadType(f"There is no type {type!r}. Use one of {', '.join(TYPES)}.")
    if type in NUMBER_TYPES:
        if decimal is not None and decimal not in DECIMAL_MARKS:
            raise BadType(f'{decimal!r} is not a decimal mark. Use "." or ",".')
        return partial(read_number, type=type, decimal=decimal)
    if type in DATE_TYPES:
        if date_format is not None:
            date_pattern(date_format)  # so that a bad format fails now, and not on every value
        return partial(read_date, type=type, date_format=date_format)
    return str
