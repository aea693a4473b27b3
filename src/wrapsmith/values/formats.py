"""Settle how a field writes its values once, from all of its texts. Only learning imports this."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from wrapsmith.errors import WrapsmithError
from wrapsmith.shell import quote
from wrapsmith.values.currencies import meanings, signs_in
from wrapsmith.values.date_formats import RARE_FORMATS, USUAL_FORMATS
from wrapsmith.values.dates import DATE_TYPES
from wrapsmith.values.language_choice import SOME_TIME, RivalLanguages, learn_language
from wrapsmith.values.numbers import NUMBER_TYPES
from wrapsmith.values.numerals import DECIMAL_MARKS
from wrapsmith.values.relative import UNKNOWN_TIME
from wrapsmith.values.spellings import is_converted_form, same_value
from wrapsmith.values.types import BadType, Format, reader
from wrapsmith.values.unit_choice import learn_units, sign_as_mark

# A format beats a rival only if it alone reads this many times as many texts: a typo is outvoted, a mixture is not.
_CLEAR_LEAD = 4

_LANGUAGE_FIRST = re.compile(r"([A-Za-z]{2,3}(?:[-_][A-Za-z]{2,4})*)(?::(.*%.*))?", re.DOTALL)

_Readings = dict[str, object]


class FormatError(WrapsmithError):
    """`advice` is for the command line. `choices` gives, for each `TYPE:FORMAT` that would do, what it reads."""

    def __init__(self, field: str, cause: str, advice: str = "", choices: dict[str, str] | None = None) -> None:
        super().__init__(field, cause, advice, choices)
        self.field, self.problem, self.advice, self.choices = field, f"{field}: {cause}", advice, choices or {}

    def __str__(self) -> str:
        return f"{self.problem} {self.advice}".strip()


class UnsettledFormat(FormatError):
    """A field's texts fit two formats, which give different values."""


class UnreadableValues(FormatError):
    """Most of a field's texts are not of its type."""


def parse_type(spec: str) -> tuple[str, str | None]:
    """The type and the stated format in `TYPE` or `TYPE:FORMAT`.

    >>> parse_type("Date:%d/%m/%Y")
    ('date', '%d/%m/%Y')
    """
    name, colon, stated = (part.strip() for part in spec.partition(":"))
    type = name.lower()
    reader(type, Format())  # refuses one that is unknown
    if not colon:
        return type, None
    if not stated:
        raise BadType(f"{spec!r} has no format after its colon. Write one, as in price:, or date:%d/%m/%Y.")
    reader(type, _stated_format(type, stated))
    return type, stated


def as_stated(format: Format) -> str | None:
    """What to write after the type's colon to get this format again. Units are settled anew."""
    return ":".join(filter(None, (format.decimal, format.currency, format.language, format.date_format))) or None


def learn_format(
    type: str,
    texts: Sequence[str],
    known: Sequence[tuple[str, str]] = (),
    stated: str | None = None,
    *,
    field: str = "NAME",
    language: str | None = None,
    fetched: date | None = None,
) -> Format:
    """The one format that reads a field's `texts`.

    `known` pairs a page's text with the converted form that the user typed for it; `stated` is the user's own format.
    `language` is the one that the pages declare, and `fetched` the time of one of them.

    >>> learn_format("date", ["03/04/2025", "25/04/2025", "To be announced"]).date_format
    '%d/%m/%Y'
    """
    given = Format() if stated is None else _stated_format(type, stated)
    distinct = [text for text in dict.fromkeys([*texts, *(text for text, _ in known)]) if text.strip()]
    if not distinct or type not in (*NUMBER_TYPES, *DATE_TYPES, "currency"):
        return given
    if type == "currency":
        return _with_currency(given, distinct, known, field)
    # A copy of the page's own spelling, such as 1.299, says nothing of what it means.
    meant: list[tuple[str, Any]] = [
        (text, datetime.fromisoformat(typed) if type in DATE_TYPES else Decimal(typed))
        for text, typed in known
        if typed not in text and is_converted_form(type, typed)
    ]
    if type in DATE_TYPES:
        given = _with_language(given, distinct, meant, language, field, type)
    else:
        sign = sign_as_mark(distinct) if type != "integer" else None
        given = given._replace(decimal=given.decimal or sign, units=tuple(learn_units(type, distinct, meant).items()))
    return _Rivals(type, given, distinct, fetched).settled(meant, field)


def _stated_format(type: str, stated: str) -> Format:
    if type in NUMBER_TYPES:
        return Format(decimal=stated)
    if type in DATE_TYPES:
        first = _LANGUAGE_FIRST.fullmatch(stated)
        return Format(language=first[1], date_format=first[2]) if first else Format(date_format=stated)
    if type == "currency":
        return Format(currency=stated.upper())
    raise BadType(f"The type {type} takes no format. Remove ':{stated}'.")


def _with_currency(given: Format, texts: Sequence[str], known: Sequence[tuple[str, str]], field: str) -> Format:
    """A sign with several meanings is settled by a code beside it, or by one that was typed for it."""
    codes = re.findall(r"[^\s,]+", given.currency or "")
    shown = [signs_in([text, *(typed.upper() for own, typed in known if own == text)]) for text in texts]
    for sign in (sign for sign in signs_in(texts) if len(meanings(sign)) > 1):
        beside = {meanings(other)[0] for signs in shown if sign in signs for other in signs if not meanings(other)[1:]}
        settled = set(meanings(sign)) & (set(codes) & set(meanings(sign)) or beside)
        if len(settled) == 1:
            codes += settled
        elif [sign] in shown:
            first, second, *_ = meanings(sign)
            choices = {f"currency:{','.join([*codes, code])}": code for code in meanings(sign)}
            raise UnsettledFormat(
                field,
                f"the pages do not settle whether {sign} is {first}, {second} or another currency.",
                f"State it with {_flags(field, list(choices)[:1])}, or give an example as its code.",
                choices,
            )
    format = Format(currency=",".join(dict.fromkeys(codes)) or None)
    _require_most(field, "currency", format, texts, _readings("currency", format, texts, None), None)
    return format


def _with_language(
    given: Format, texts: Sequence[str], meant: Sequence[tuple[str, date]], declared: str | None, field: str, type: str
) -> Format:
    try:
        return given._replace(language=given.language or learn_language(texts, meant, given.date_format, declared))
    except RivalLanguages as rivals:
        text, one, mine, other, theirs = rivals.args
        choices = {f"{type}:{one}": str(mine), f"{type}:{other}": str(theirs)}
        raise UnsettledFormat(
            field,
            f"the pages do not settle whether {text!r} is {mine} or {theirs}.",
            f"State the language with {_flags(field, choices)}, or add a page with more values.",
            choices,
        ) from None


def _flags(field: str, types: Iterable[str]) -> str:
    return " or ".join(f"--type {quote(f'{field}={type}')}" for type in types)


class _Rivals:
    """The decimal marks or the date formats that a field may have, each with what it reads."""

    def __init__(self, type: str, given: Format, texts: Sequence[str], fetched: date | None) -> None:
        self.type, self.given, self.texts, self.fetched = type, given, texts, fetched
        self.stated = given.decimal or given.date_format
        settings = DECIMAL_MARKS if type in NUMBER_TYPES else USUAL_FORMATS + RARE_FORMATS
        self.readings = {each: self._read(self._format(each)) for each in ([self.stated] if self.stated else settings)}

    def settled(self, meant: Sequence[tuple[str, object]], field: str) -> Format:
        type, rivals = self.type, self.readings
        for shown, value in meant:
            rivals = {each: read for each, read in rivals.items() if same_value(read.get(shown), value)} or rivals
        best = max(rivals, key=lambda setting: len(rivals[setting]))
        if not self.stated and self._needs_none(rivals):
            _require_most(field, type, self.given, self.texts, self._read(self.given), self.fetched)
            return self.given
        tried = self._format(best) if self.stated or rivals[best] else self.given
        _require_most(field, type, tried, self.texts, rivals[best], self.fetched)
        # Every format reads "yesterday", so it is no evidence for any of them.
        common = self._read(self.given).keys() if type in DATE_TYPES and self.given.language else set()
        rivals = {each: {text: read[text] for text in read if text not in common} for each, read in rivals.items()}
        for setting, readings in rivals.items():
            is_rival = setting != best and setting not in RARE_FORMATS and not self._is_same_day(best, setting)
            if is_rival and (text := _disputed(rivals[best], readings)):
                choices = {f"{type}:{each}": str(rivals[each][text]) for each in (best, setting)}
                raise UnsettledFormat(
                    field,
                    f"the pages do not settle whether {text!r} is {rivals[best][text]} or {readings[text]}.",
                    f"State the format with {_flags(field, choices)}, or add a page with more values.",
                    choices,
                )
        return self._format(best)

    def _is_same_day(self, one: str, other: str) -> bool:
        """Formats that differ only in their year read "3 May" alike."""
        return "%B" in one and "%B" in other and self.readings[other].items() <= self.readings[one].items()

    def _needs_none(self, rivals: dict[str, _Readings]) -> bool:
        """For numbers, whether every text has one reading, and they show neither mark or both."""
        if self.type in DATE_TYPES:  # or whether they are all like "yesterday"
            bare = self._read(self.given) if self.given.language else {}
            return bool(bare) and all(readings.keys() <= bare.keys() for readings in rivals.values())
        if len(rivals) == 1:
            return False
        point, comma = rivals.values()
        shows_one = bool(point.keys() - comma.keys()) != bool(comma.keys() - point.keys())
        return not shows_one and len(self._read(self.given)) == len(point | comma)

    def _format(self, setting: str) -> Format:
        is_number = self.type in NUMBER_TYPES
        return self.given._replace(decimal=setting) if is_number else self.given._replace(date_format=setting)

    def _read(self, format: Format) -> _Readings:
        # A field without a language must read as the first format does, which knew no time of fetching.
        return _readings(self.type, format, self.texts, self.fetched if format.language or self.stated else None)


def _readings(type: str, format: Format, texts: Sequence[str], fetched: date | None) -> _Readings:
    convert = reader(type, format, fetched)
    readings = {}
    for text in texts:
        try:
            readings[text] = convert(text)
        except ValueError:
            continue
    return readings


def _disputed(best: _Readings, rival: _Readings) -> str | None:
    """A text that both formats read, unless the other texts clearly favour `best`."""
    shared = [text for text in best if text in rival]
    only_best, only_rival = len(best) - len(shared), len(rival) - len(shared)
    if not shared or (only_best and only_best >= _CLEAR_LEAD * only_rival):
        return None
    # 03/03/2025 reads the same both ways, but the next page's date will not.
    return next((text for text in shared if best[text] != rival[text]), shared[0])


def _require_most(
    field: str, type: str, format: Format, texts: Sequence[str], readings: _Readings, fetched: date | None
) -> None:
    # Texts without a digit, such as "Sold out", stand in for a value and say nothing against the type.
    failed = [text for text in texts if text not in readings and re.search(r"\d", text)]
    if readings and len(readings) >= len(failed):
        return
    text = (failed or texts)[0]
    objection = _objection(type, format, text, fetched)
    flag = _flags(field, [f"{type}:FORMAT"])
    advice = f"Choose another type, state the format with {flag}, or leave the field as text."
    if UNKNOWN_TIME in objection:
        advice = "Give the page by its URL, or in Python as Page(..., fetched=TIME), or leave the field as text."
    elif "may" in objection and type in NUMBER_TYPES:
        advice = f"Give an example as a plain number, such as 0.5 for 50p. Or c{advice[1:]}"
    raise UnreadableValues(field, f"most values cannot be read as {type}, such as {text!r}: {objection}.", advice)


def _objection(type: str, format: Format, text: str, fetched: date | None) -> str:
    formats = [format]
    if type in DATE_TYPES and format.date_format is None:
        usual = [format._replace(date_format=form) for form in USUAL_FORMATS]
        formats = [each for each in usual if _readings("date", each, [text], fetched or SOME_TIME)]
    for each in formats[:1]:
        try:
            reader(type, each, fetched)(text)
        except ValueError as error:
            return str(error)
    return "it has no whole date, with a day, a month and a year, in a usual format"
