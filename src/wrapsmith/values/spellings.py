"""Find how a page spells a number or a date that the user gave in another form."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache

from wrapsmith.values.affixes import (
    BRACKET_AFTER,
    BRACKET_BEFORE,
    CURRENCY_BEFORE,
    MINUS_BEFORE,
    WORD_AFTER,
    power_of_ten,
)
from wrapsmith.values.clock import TIME
from wrapsmith.values.currencies import meanings, sign_matches, signs_in
from wrapsmith.values.date_formats import NAMED_FORMATS, RARE_FORMATS, USUAL_FORMATS, date_pattern
from wrapsmith.values.dates import BUDDHIST_ERA, DATE_TYPES, read_date
from wrapsmith.values.languages import USUAL_LANGUAGES, is_language
from wrapsmith.values.numbers import NUMBER_TYPES, read_number
from wrapsmith.values.numerals import DECIMAL_MARKS, NUMERAL, SYMBOL, read_numeral
from wrapsmith.values.relative import relative_phrase
from wrapsmith.values.unit_choice import MYRIADS, scales_to
from wrapsmith.values.units import sign_between

Span = tuple[int, int]

_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_ROUNDED = re.compile(r"-?\d(?:[.,](\d+))?[eE]\+(\d{1,3})")
_SUFFIX = re.compile(rf"\d\s?(?:[^\W\d]|{SYMBOL})")
_MYRIAD_POWERS = {unit: len(str(size)) - 1 for script in MYRIADS for unit, size in script.items()}
_MYRIAD_RUN = re.compile(rf"(?<![\d.,])(?:\d[\d.,]*+\s?[{''.join(_MYRIAD_POWERS)}]+)+[\d,]*")
_SHORT_FORMATS = ("%d %B", "%B %d", "%m月%d日", "%m월%d일")
_LONGEST_WORDED = 80
_SIGN_REACH = 8
_TIME_REACH = 16  # the most that may part a date from its time, such as " at " or ", Thursday, "


def spellings(
    type: str, example: str, text: str, fetched: date | None = None, language: str | None = None
) -> list[Span]:
    """The spans of `text` that could spell `example`, which is in converted form or as a spreadsheet respelt it.

    With `fetched`, the time of the page, a date is also found as "2 days ago" or "3 May", in English or the
    page's `language`.

    >>> spellings("price", "1299", "Now $1,299.00"), spellings("date", "2025-04-03", "On 3 April 2025")
    ([(5, 13)], [(3, 15)])
    """
    if type in NUMBER_TYPES:
        return _number_spans(example.strip(), text) or _scaled_spans(example.strip(), text)
    if type in DATE_TYPES:
        return _date_spans(type, example.strip(), text) or _worded_spans(type, example.strip(), text, fetched, language)
    return _currency_spans(example.strip(), text) if type == "currency" else []


def is_converted_form(type: str, example: str) -> bool:
    """Whether `example` is written as wrapsmith writes values: `-1299.5`, or ISO 8601."""
    if type in NUMBER_TYPES:
        return _PLAIN_NUMBER.fullmatch(example) is not None
    with suppress(ValueError):
        return bool(datetime.fromisoformat(example))
    return False


def same_value(found: object, meant: object) -> bool:
    """Equality, except that an example may leave out an offset, and a date has no time to compare."""
    if isinstance(meant, datetime) and isinstance(found, datetime):
        return found == meant if meant.tzinfo else found.replace(tzinfo=None) == meant
    return found == (meant.date() if isinstance(meant, datetime) else meant)


def _number_spans(example: str, text: str) -> list[Span]:
    ranges, first_digits = _number_ranges(example)
    spans = []
    for start, end in _numerals(text) if ranges else ():
        if text[start].isascii() and text[start:end].lstrip("0.,")[:1] not in first_digits:
            continue
        for a, b in _extents(text, start, end):
            if any(low <= value <= high for value in _number_readings(text[a:b]) for low, high in ranges):
                spans.append((a, b))
                break
    return spans


@lru_cache(maxsize=256)
def _number_ranges(example: str) -> tuple[list[tuple[Decimal, Decimal]], set[str]]:
    """The bounds of each value that `example` may mean, and their first digits, which rule most numerals out."""
    values = [Decimal(example)] if _PLAIN_NUMBER.fullmatch(example) else _number_readings(example)
    # A spreadsheet rounds a long number to 9.78E+12.
    rounded = _ROUNDED.fullmatch(example)
    slack = Decimal(f"0.5e{int(rounded[2]) - len(rounded[1] or '')}") if rounded else None
    ranges = [(value - slack, value + slack) if slack else (value, value) for value in values]
    return ranges, {f"{bound:f}".lstrip("-0.")[:1] for bounds in ranges for bound in bounds}


def _number_readings(text: str) -> list[Decimal]:
    readings = []
    for mark in DECIMAL_MARKS:
        with suppress(ValueError):
            readings.append(Decimal(read_number(text, type="number", decimal=mark)))
    return readings


def _numerals(text: str) -> Iterator[Span]:
    for run in NUMERAL.finditer(text):
        words = list(re.finditer(r"\S+", run[0]))
        if len(words) == 1 or any(read_numeral(run[0], mark) is not None for mark in DECIMAL_MARKS):
            yield run.span()
        else:  # neighbours, as in "9.99 12.99"
            yield from ((run.start() + word.start(), run.start() + word.end()) for word in words)


def _extents(text: str, start: int, end: int) -> Iterator[Span]:
    """The numeral with its sign and multiplier, then with as much more as it may need to convert by itself."""

    def reaching(pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.search(text, max(start - _SIGN_REACH, 0), start)

    minus, currency, opening = reaching(MINUS_BEFORE), reaching(CURRENCY_BEFORE), reaching(BRACKET_BEFORE)
    closing, word = BRACKET_AFTER.match(text, end), WORD_AFTER.match(text, end)
    with suppress(ValueError):
        if word and power_of_ten(currency[0] if currency else "", word[0], price=False):
            end = word.end()
    yield minus.start() if minus else start, end
    if currency and not minus:
        yield currency.start(), end
    if opening and closing:
        yield opening.start(), closing.end()


def _scaled_spans(example: str, text: str) -> list[Span]:
    """`12€99`, `50p` and `3万`, which read so only once their field is settled."""
    if not _PLAIN_NUMBER.fullmatch(example) or not _SUFFIX.search(text):
        return []
    meant = Decimal(example)
    spans = [found.span() for found, _ in scales_to(meant, text)]
    readings: list[tuple[re.Match[str], str | None]] = [(found, None) for found in _MYRIAD_RUN.finditer(text)]
    readings += [(found, found["sign"])] if (found := sign_between(text)) else []
    for found, mark in readings:
        with suppress(ValueError):
            if read_number(found[0], type="number", decimal=mark or ".", powers=_MYRIAD_POWERS) == meant:
                spans.append(found.span())
    return spans


def _currency_spans(example: str, text: str) -> list[Span]:
    """With the amount beside the sign, since the type reads the whole of a price."""
    meant = {code for sign in signs_in([example]) or signs_in([example.upper()]) for code in meanings(sign)}
    spans = []
    for sign in (sign for sign in sign_matches(text) if meant.intersection(meanings(sign[0]))):
        near = [run.span() for run in NUMERAL.finditer(text) if run.start() - 2 <= sign.end() <= run.end() + 6]
        spans.append((min([sign.start(), *(a for a, _ in near)]), max([sign.end(), *(b for _, b in near)])))
    return spans


def _date_spans(type: str, example: str, text: str) -> list[Span]:
    meant, clues = _date_readings(type, example)
    if not any(year in text and day.search(text) for year, day in clues):
        return []
    return _spans_in(type, meant, text, USUAL_FORMATS + RARE_FORMATS, None, None)


def _worded_spans(type: str, example: str, text: str, fetched: date | None, declared: str | None) -> list[Span]:
    """In a language that must be loaded first, so only where the text may well be the date."""
    meant, clues = _date_readings(type, example)
    if not meant or len(text) > _LONGEST_WORDED or not re.search(r"[^\W\d_]", text):
        return []
    digits = text if text.isascii() else re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    has_day = any(day.search(digits) for _, day in clues)
    is_whole = has_day and any(str(one.year + era) in digits for one in meant for era in (0, BUDDHIST_ERA))
    likely = [*filter(is_language, [declared] if declared else []), "en"]
    for language in dict.fromkeys([*likely, *USUAL_LANGUAGES] if is_whole else likely if fetched else ()):
        formats = NAMED_FORMATS if is_whole else _SHORT_FORMATS if has_day else ()
        if spans := _spans_in(type, meant, text, formats, language, fetched):
            return spans
        with suppress(ValueError):
            if not is_whole and (phrase := relative_phrase(text, language)):
                spans = [phrase[0].span(), *(_with_times(text, *phrase[0].span()) if type == "datetime" else ())]
                if spans := [
                    each for each in spans if _means(type, meant, text[slice(*each)], None, language, fetched)
                ]:
                    return spans
    return []


def _spans_in(
    type: str, meant: list[date], text: str, formats: Sequence[str], language: str | None, fetched: date | None
) -> list[Span]:
    spans = set()
    for date_format in formats:
        for found in date_pattern(date_format, language).finditer(text):
            for start, end in _with_times(text, *found.span()) if type == "datetime" else [found.span()]:
                if _means(type, meant, text[start:end], date_format, language, fetched):
                    spans.add((start, end))
    return sorted(spans)


def _means(
    type: str, meant: list[date], text: str, date_format: str | None, language: str | None, fetched: date | None
) -> bool:
    try:
        value = read_date(text, type=type, date_format=date_format, language=language, fetched=fetched)
    except ValueError:
        return False
    return any(same_value(value, one) for one in meant)


@lru_cache(maxsize=256)
def _date_readings(type: str, example: str) -> tuple[list[date], set[tuple[str, re.Pattern[str]]]]:
    """Each date that `example` may mean, and the digits of its year and day, which rule most texts out."""
    readings = []
    for date_format in (None, *USUAL_FORMATS):
        with suppress(ValueError):
            readings.append(read_date(example, type=type, date_format=date_format))
    clues = {(f"{one.year % 100:02}", re.compile(rf"(?<!\d)0?{one.day}(?!\d)|{one:%Y%m%d}")) for one in readings}
    return readings, clues


def _with_times(text: str, start: int, end: int) -> Iterator[Span]:
    for clock in TIME.finditer(text):
        if start - _TIME_REACH <= clock.end() and clock.start() <= end + _TIME_REACH:
            yield min(start, clock.start()), max(end, clock.end())
