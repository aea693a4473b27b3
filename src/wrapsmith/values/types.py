"""The types that a field may have, and how each turns a page's text into a value."""

import math
import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache, partial
from typing import Any, NamedTuple

from wrapsmith.errors import WrapsmithError
from wrapsmith.values.currencies import currency_codes, read_currency
from wrapsmith.values.date_formats import date_pattern
from wrapsmith.values.dates import DATE_TYPES, read_date
from wrapsmith.values.languages import is_language
from wrapsmith.values.numbers import NUMBER_TYPES, read_number
from wrapsmith.values.numerals import DECIMAL_MARKS, SYMBOL

TYPES = ("text", "integer", "number", "price", "currency", "date", "datetime", "url", "html", "lines", "pairs")


class BadType(WrapsmithError):
    """A type is unknown, or its format does not suit it."""


class Format(NamedTuple):
    """How a field writes its values. What is left out does not apply, or no text needs it."""

    decimal: str | None = None
    date_format: str | None = None
    language: str | None = None
    currency: str | None = None
    units: tuple[tuple[str, float], ...] = ()
    """Suffixes, each with what it multiplies by."""

    def as_keys(self) -> dict[str, Any]:
        """As a field has them."""
        return self._asdict() | {"units": dict(self.units)}


def converter(type: str, *, decimal: str | None = None, date_format: str | None = None) -> Callable[[str], object]:
    """`reader`, for a format that has only these.

    >>> converter("price", decimal=",")("1.299,00 €")
    Decimal('1299.00')
    """
    return reader(type, Format(decimal, date_format))


def reader(type: str, format: Format, fetched: date | None = None) -> Callable[[str], object]:
    """A function from text to a value of `type`, which raises `ValueError` with a short reason if there is none.

    Without `decimal` it reads only numbers that have one reading, and without `date_format` only ISO 8601.
    """
    read = _reader(type, format)
    return partial(read, fetched=fetched) if fetched and type in DATE_TYPES else read


@lru_cache(maxsize=1024)
def _reader(type: str, format: Format) -> Callable[..., object]:
    if type not in TYPES:
        raise BadType(f"There is no type {type!r}. Use one of {', '.join(TYPES)}.")
    if type in NUMBER_TYPES:
        if (mark := format.decimal) is not None and mark not in DECIMAL_MARKS and not re.fullmatch(SYMBOL, mark):
            raise BadType(f'{mark!r} is not a decimal mark. Use "." or ",", or "€" for 12€99.')
        return partial(read_number, type=type, decimal=mark, powers=dict(map(_power, format.units)))
    if type in DATE_TYPES:
        if format.language is not None and not is_language(format.language):
            raise BadType(f"{format.language!r} is not the code of a language, such as id or pt-BR.")
        if format.date_format is not None:
            date_pattern(format.date_format)  # so that a bad format fails now, and not on every value
        return partial(read_date, type=type, date_format=format.date_format, language=format.language)
    if type == "currency":
        codes = frozenset(re.findall(r"[^\s,]+", format.currency or ""))
        if codes and (unknown := codes - currency_codes()):
            raise BadType(f"{min(unknown)!r} is not the ISO 4217 code of a currency, such as CAD.")
        return partial(read_currency, meant=codes)
    return str


def _power(unit: tuple[str, float]) -> tuple[str, int]:
    suffix, size = unit
    if not 1e-12 <= size <= 1e24 or size != float(f"1e{(power := round(math.log10(size)))}"):
        raise BadType(f"The unit {suffix!r} must stand for a power of ten, such as 0.01 or 10000.")
    return suffix, power
