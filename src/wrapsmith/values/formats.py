"""Settle a field's decimal mark or date format once, from all of its texts. Only learning imports this."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from wrapsmith.errors import WrapsmithError
from wrapsmith.values.date_formats import RARE_FORMATS, USUAL_FORMATS
from wrapsmith.values.dates import DATE_TYPES
from wrapsmith.values.numbers import NUMBER_TYPES
from wrapsmith.values.numerals import DECIMAL_MARKS
from wrapsmith.values.spellings import is_converted_form, same_value
from wrapsmith.values.types import BadType, converter

# A format beats a rival only if it alone reads this many times as many texts: a typo is outvoted, a mixture is not.
_CLEAR_LEAD = 4

_Readings = dict[str, object]


@dataclass(frozen=True, slots=True)
class Format:
    """How a field writes its numbers or dates. `None` is a setting that does not apply, or that no text needs."""

    decimal: str | None = None
    date_format: str | None = None


class UnsettledFormat(WrapsmithError):
    """A field's texts fit two formats, which give different values."""


class UnreadableValues(WrapsmithError):
    """Most of a field's texts are not of its type."""


def parse_type(spec: str) -> tuple[str, str | None]:
    """The type and the stated format in `TYPE` or `TYPE:FORMAT`.

    >>> parse_type("Date:%d/%m/%Y")
    ('date', '%d/%m/%Y')
    """
    name, colon, stated = (part.strip() for part in spec.partition(":"))
    type = name.lower()
    converter(type)  # refuses one that is unknown
    if not colon:
        return type, None
    if not stated:
        raise BadType(f"{spec!r} has no format after its colon. Write one, as in price:, or date:%d/%m/%Y.")
    _readings(type, _format(type, stated), [])
    return type, stated


def learn_format(
    type: str,
    texts: Sequence[str],
    known: Sequence[tuple[str, str]] = (),
    stated: str | None = None,
    *,
    field: str = "NAME",
) -> Format:
    """The one format that reads a field's `texts`.

    `known` pairs a page's text with the converted form that the user typed for it; `stated` is the user's own format.

    >>> learn_format("date", ["03/04/2025", "25/04/2025", "To be announced"]).date_format
    '%d/%m/%Y'
    """
    if stated is None and type not in NUMBER_TYPES + DATE_TYPES:
        return Format()
    distinct = [text for text in dict.fromkeys([*texts, *(text for text, _ in known)]) if text.strip()]
    if stated is not None:
        settings: Sequence[str] = [stated]
    else:
        settings = DECIMAL_MARKS if type in NUMBER_TYPES else USUAL_FORMATS + RARE_FORMATS
    rivals = {setting: _readings(type, _format(type, setting), distinct) for setting in settings}
    if not distinct:
        return Format() if stated is None else _format(type, stated)
    rivals = _agreeing_with(known, type, rivals)
    best = max(rivals, key=lambda setting: len(rivals[setting]))
    if stated is None and type in NUMBER_TYPES and _needs_no_mark(type, distinct, rivals):
        _require_most(field, type, None, distinct, _readings(type, Format(), distinct))
        return Format()
    _require_most(field, type, best if stated or rivals[best] else None, distinct, rivals[best])
    for setting, readings in rivals.items():
        if setting != best and setting not in RARE_FORMATS and (text := _disputed(rivals[best], readings)):
            raise UnsettledFormat(
                f"{field}: the pages do not settle whether {text!r} is {rivals[best][text]} or {readings[text]}. "
                f"State the format with --type '{field}={type}:{best}' or --type '{field}={type}:{setting}', "
                "or add a page with more values."
            )
    return _format(type, best)


def _format(type: str, setting: str) -> Format:
    if type in NUMBER_TYPES:
        return Format(decimal=setting)
    if type in DATE_TYPES:
        return Format(date_format=setting)
    raise BadType(f"The type {type} takes no format. Remove ':{setting}'.")


def _readings(type: str, format: Format, texts: Sequence[str]) -> _Readings:
    convert = converter(type, decimal=format.decimal, date_format=format.date_format)
    readings = {}
    for text in texts:
        try:
            readings[text] = convert(text)
        except ValueError:
            continue
    return readings


def _agreeing_with(known: Sequence[tuple[str, str]], type: str, rivals: dict[str, _Readings]) -> dict[str, _Readings]:
    for text, typed in known:
        # A copy of the page's own spelling, such as 1.299, says nothing of what it means.
        if typed not in text and is_converted_form(type, typed):
            meant = datetime.fromisoformat(typed) if type in DATE_TYPES else converter("number", decimal=".")(typed)
            rivals = {s: read for s, read in rivals.items() if same_value(read.get(text), meant)} or rivals
    return rivals


def _needs_no_mark(type: str, texts: Sequence[str], rivals: dict[str, _Readings]) -> bool:
    """Whether every text has one reading, and they show neither mark or both."""
    if len(rivals) == 1:
        return False
    point, comma = rivals.values()
    shows_one = bool(point.keys() - comma.keys()) != bool(comma.keys() - point.keys())
    return not shows_one and len(_readings(type, Format(), texts)) == len(point | comma)


def _disputed(best: _Readings, rival: _Readings) -> str | None:
    """A text that both formats read, unless the other texts clearly favour `best`."""
    shared = [text for text in best if text in rival]
    only_best, only_rival = len(best) - len(shared), len(rival) - len(shared)
    if not shared or (only_best and only_best >= _CLEAR_LEAD * only_rival):
        return None
    # 03/03/2025 reads the same both ways, but the next page's date will not.
    return next((text for text in shared if best[text] != rival[text]), shared[0])


def _require_most(field: str, type: str, setting: str | None, texts: Sequence[str], readings: _Readings) -> None:
    # Texts without a digit, such as "Sold out", stand in for a value and say nothing against the type.
    failed = [text for text in texts if text not in readings and re.search(r"\d", text)]
    if readings and len(readings) >= len(failed):
        return
    text = (failed or texts)[0]
    raise UnreadableValues(
        f"{field}: most values cannot be read as {type}, such as {text!r}: {_objection(type, setting, text)}. "
        f"Choose another type, state the format with --type '{field}={type}:FORMAT', or leave the field as text."
    )


def _objection(type: str, setting: str | None, text: str) -> str:
    if setting is None and type in DATE_TYPES:
        setting = next((form for form in USUAL_FORMATS if _readings("date", _format(type, form), [text])), None)
    if setting or type in NUMBER_TYPES:
        format = _format(type, setting) if setting else Format()
        try:
            converter(type, decimal=format.decimal, date_format=format.date_format)(text)
        except ValueError as error:
            return str(error)
    return "it has no whole date, with a day, a month and a year, in a usual format"
