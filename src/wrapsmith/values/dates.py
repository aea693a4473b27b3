"""Read the one date in a text. What it leaves out comes from the time of the fetch, and never from today's date."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from wrapsmith.values.clock import MERIDIEM, TIME, read_time
from wrapsmith.values.date_formats import date_pattern, without_year
from wrapsmith.values.languages import month_in
from wrapsmith.values.months import month_number
from wrapsmith.values.relative import in_likeliest_year, relative_phrase, shifted, weekdays_in

DATE_TYPES = ("date", "datetime")

_DIGIT = re.compile(r"\d")
_LEADING_MERIDIEM = re.compile(rf"\s?{MERIDIEM}", re.IGNORECASE)
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969
BUDDHIST_ERA = 543  # Thai sites count years from it
_LONGEST_RELATIVE = 120  # in a paragraph, "today" is not its date
_OTHER_NUMBERS = "it has other numbers beside the date"
_NO_TIME = "it has no time of day"


def read_date(
    text: str, *, type: str, date_format: str | None, language: str | None = None, fetched: date | None = None
) -> date:
    """Raises `ValueError` unless `text` has one date of that format, and for a datetime one time of day.

    Words around the date, such as a weekday, are passed over. Other numbers are not: they may be half of a range.

    >>> read_date("Posted on Thursday, 3rd April 2025", type="date", date_format="%d %B %Y")
    datetime.date(2025, 4, 3)
    >>> read_date("vor 2 Tagen", type="date", date_format=None, language="de", fetched=date(2025, 4, 3))
    datetime.date(2025, 4, 1)
    """
    try:
        if date_format is None:
            return _read_iso(text.strip(), type)
        return _read_written(text, type, date_format, language, fetched)
    except ValueError:
        if fetched is None and language is None:  # there is no need to load a language only to refuse
            raise
        short = without_year(date_format) if date_format else None
        found = date_pattern(short, language).search(text) if short else None
        if short and found and _month(found["month"], language) and not _DIGIT.search(_around(found)):
            return _read_written(text, type, short, language, fetched)
        if (moment := _read_relative(text, type, language or "en", fetched)) is None:
            raise
        return moment


def _read_written(text: str, type: str, date_format: str, language: str | None, fetched: date | None) -> date:
    pattern = date_pattern(date_format, language)
    clocks = []
    if "hour" not in pattern.groupindex:
        clocks = list(TIME.finditer(text))
        text = TIME.sub(" ", text) if clocks else text
    found = pattern.search(text)
    if not found:
        raise ValueError(f"it has no date of the form {date_format}")
    if _DIGIT.search(text, 0, found.start()) or _DIGIT.search(text, found.end()):
        raise ValueError(_OTHER_NUMBERS)
    day = _read_day(found, language, fetched)
    if type == "date":
        return day
    if "hour" in pattern.groupindex:
        if _LEADING_MERIDIEM.match(text, found.end()):
            raise ValueError(f"it has am or pm, and {date_format} has no %p")
        clocks = [found]
    return _at(day, clocks)


def _read_day(found: re.Match[str], language: str | None, fetched: date | None) -> date:
    parts = found.groupdict()
    name, day = parts.get("month", "1"), int(parts.get("day", 1))
    if (month := _month(name, language)) is None:
        raise ValueError(f"{name!r} is not the name of a month")
    if "year" not in parts:
        return in_likeliest_year(month, day, fetched, weekdays_in(_around(found), language or "en"))
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    if language and language.startswith("th") and (year > 2400 or len(parts["year"]) == 2):
        year = 2500 + year % 100 - BUDDHIST_ERA if len(parts["year"]) == 2 else year - BUDDHIST_ERA
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError(f"there is no day {day} of month {month} in {year}") from None


def _month(name: str, language: str | None) -> int | None:
    return int(name) if name.isdecimal() else month_in(name, language) if language else month_number(name)


def _around(found: re.Match[str]) -> str:
    """The rest of the text, but for its time of day."""
    return TIME.sub(" ", f"{found.string[: found.start()]} {found.string[found.end() :]}")


def _read_relative(text: str, type: str, language: str, fetched: date | None) -> date | None:
    if len(text) > _LONGEST_RELATIVE or (phrase := relative_phrase(text, language)) is None:
        return None
    found, unit, count = phrase
    if _DIGIT.search(_around(found)):
        raise ValueError(_OTHER_NUMBERS)
    moment = shifted(fetched, unit, count)
    day = date(moment.year, moment.month, moment.day)
    if type == "date":
        return day
    clocks = list(TIME.finditer(f"{text[: found.start()]} {text[found.end() :]}"))
    is_timed = isinstance(moment, datetime) and (unit != "day" or "number" in found.groupdict())
    return moment if is_timed and not clocks else _at(day, clocks)


def _at(day: date, clocks: Sequence[re.Match[str]]) -> datetime:
    if len(clocks) != 1:
        raise ValueError("it has more than one time of day" if clocks else _NO_TIME)
    return datetime.combine(day, read_time(clocks[0].groupdict()))


def _read_iso(text: str, type: str) -> date:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("it is not an ISO 8601 date, so `date_format` must be set") from None
    if type == "date":
        return moment.date()
    if len(text) <= len("2025-04-03"):
        raise ValueError(_NO_TIME)
    return moment
