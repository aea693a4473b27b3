"""Dates that a page gives from the time at which it was served: "2 days ago", "yesterday", "3 May"."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache

from wrapsmith.values.date_formats import WORD
from wrapsmith.values.languages import relative_phrases, weekday_names
from wrapsmith.values.months import folded_name

UNKNOWN_TIME = "it counts from the time at which the page was fetched, which is not known"

_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_ONE = "an?|one|eine[mr]?|un[aeo]?|uma?|een|e(?:n|tt?)"
_MORE_ENGLISH = {
    "second": {"just now": 0, "moments ago": 0, "{0} secs ago": -1},
    "minute": {"{0} mins ago": -1},
    "hour": {"{0} hrs ago": -1},
    "day": {"day before yesterday": -2, "day after tomorrow": 2},
}
_SPACED = "[A-Za-zÀ-ۿ]"  # a letter of a script that parts its words
_NEXT_YEAR_WITHIN = timedelta(days=92)


def relative_phrase(text: str, language: str) -> tuple[re.Match[str], str, int] | None:
    """The longest such phrase in `text`, its unit, and how many of those it lies ahead."""
    lowered = text.lower()
    # To compile the phrases of every language would take seconds.
    likely = (each for word, each in _phrases(language) if word in lowered)
    found = [(match, unit, sign) for phrase, unit, sign in likely if (match := _pattern(phrase).search(text))]
    # "now" is in "Buy now" too, so it counts only as all of a text.
    found = [each for each in found if each[1:] != ("second", 0) or len(each[0][0]) + 1 >= len(text.strip())]
    if not found:
        return None
    match, unit, sign = max(found, key=lambda each: len(each[0][0]))
    if any(other.end() <= match.start() or other.start() >= match.end() for other, _, _ in found):
        raise ValueError("it has more than one date")
    number = match.groupdict().get("number") or ""
    return match, unit, sign * (int(number) if number.isdecimal() else 1)


def shifted(fetched: date | None, unit: str, count: int) -> date:
    """
    >>> shifted(date(2025, 3, 31), "month", -1)
    datetime.date(2025, 2, 28)
    """
    if fetched is None or (unit in _UNITS[:3] and not isinstance(fetched, datetime)):
        raise ValueError(UNKNOWN_TIME)
    try:
        if unit not in ("month", "year"):
            return fetched + timedelta(**{f"{unit}s": count})
        year, month = divmod(fetched.year * 12 + fetched.month - 1 + count * (12 if unit == "year" else 1), 12)
        return fetched.replace(year, month + 1, min(fetched.day, calendar.monthrange(year, month + 1)[1]))
    except (OverflowError, ValueError):
        raise ValueError("it is outside the calendar") from None


def in_likeliest_year(month: int, day: int, fetched: date | None, weekdays: Iterable[int] = ()) -> date:
    """A weekday settles it. Otherwise it is the nearest, but a site writes the year of a day far into the next one.

    >>> [in_likeliest_year(month, 3, date(2025, 11, 20)).year for month in (5, 12, 1)]
    [2025, 2025, 2026]
    """
    if fetched is None:
        raise ValueError(f"it has no year, so {UNKNOWN_TIME}")
    today, named, days = date(fetched.year, fetched.month, fetched.day), set(weekdays), []
    for year in range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            days.append(date(year, month, day))
    if named:
        days = [each for each in days if each.weekday() in named]
    else:
        days = [each for each in days if each.year <= today.year or each - today <= _NEXT_YEAR_WITHIN]
    if not days:
        raise ValueError("it has no year, and there is no such day within a year of the page's time")
    return min(days, key=lambda each: abs(each - today))


def weekdays_in(text: str, language: str) -> list[int]:
    names = weekday_names(language)
    return [names[name] for word in re.findall(f"{WORD}(?:-feira)?", text) if (name := folded_name(word)) in names]


@cache
def _phrases(language: str) -> list[tuple[str, tuple[str, str, int]]]:
    """Each phrase with its unit and sign, after the longest word in it."""
    is_english = re.match(r"en\b|en_", language)
    return [
        (max(re.split(r"\{0\}|[\s.’]", phrase), key=len).lower(), (phrase, unit, sign))
        for unit in _UNITS
        for phrase, sign in (
            relative_phrases(language, unit) | (_MORE_ENGLISH.get(unit, {}) if is_english else {})
        ).items()
        if not phrase.startswith(("-", "+", "−"))  # "-2 h" is as often something else
    ]


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    number = rf"(?P<number>(?<![\d.,])\d{{1,6}}(?!\d)|(?<!{_SPACED})(?:{_ONE})(?=\s))"
    tokens = {"{0}": rf"\s?{number}\s?", " ": r"\s?", ".": r"\.?", "’": "['’]"}
    body = "".join(tokens.get(token) or re.escape(token) for token in re.findall(r"\{0\}|.", " ".join(phrase.split())))
    body = body.removeprefix(r"\s?").removesuffix(r"\s?")
    return re.compile(rf"(?<!{_SPACED}){body}(?!{_SPACED}|['’]s\b)", re.IGNORECASE)
