"""Read the one date in a text. Nothing is ever taken from today's date."""

import re
from collections.abc import Mapping
from datetime import date, datetime

from wrapsmith.values.clock import MERIDIEM, TIME, read_time
from wrapsmith.values.date_formats import date_pattern
from wrapsmith.values.months import month_number

DATE_TYPES = ("date", "datetime")

_DIGIT = re.compile(r"\d")
_LEADING_MERIDIEM = re.compile(rf"\s?{MERIDIEM}", re.IGNORECASE)
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969
_NO_TIME = "it has no time of day"


def read_date(text: str, *, type: str, date_format: str | None) -> date:
    """Raises `ValueError` unless `text` has one date of that format, and for a datetime one time of day.

    Words around the date, such as a weekday, are passed over. Other numbers are not: they may be half of a range.

    >>> read_date("Posted on Thursday, 3rd April 2025", type="date", date_format="%d %B %Y")
    datetime.date(2025, 4, 3)
    """
    if date_format is None:
        return _read_iso(text.strip(), type)
    pattern = date_pattern(date_format)
    clocks = []
    if "hour" not in pattern.groupindex:
        clocks = list(TIME.finditer(text))
        text = TIME.sub(" ", text) if clocks else text
    found = pattern.search(text)
    if not found:
        raise ValueError(f"it has no date of the form {date_format}")
    if _DIGIT.search(text, 0, found.start()) or _DIGIT.search(text, found.end()):
        raise ValueError("it has other numbers beside the date")
    day = read_day(found.groupdict())
    if type == "date":
        return day
    if "hour" in pattern.groupindex:
        if _LEADING_MERIDIEM.match(text, found.end()):
            raise ValueError(f"it has am or pm, and {date_format} has no %p")
        clocks = [found]
    if len(clocks) != 1:
        raise ValueError("it has more than one time of day" if clocks else _NO_TIME)
    return datetime.combine(day, read_time(clocks[0].groupdict()))


def read_day(parts: Mapping[str, str]) -> date:
    """The day in the groups of a `date_pattern` match. Raises `ValueError` if there is no such day."""
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    name = parts.get("month", "1")
    month = int(name) if name.isdecimal() else month_number(name)
    if month is None:
        raise ValueError(f"{name!r} is not the name of a month")
    day = int(parts.get("day", 1))
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError(f"there is no day {day} of month {month} in {year}") from None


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
