"""Times of day. Unlike dates they can be read without a format."""

import re
from collections.abc import Mapping
from datetime import time, timedelta, timezone

MERIDIEM = r"[ap]\.?\s?m\b\.?"
OFFSET = r"Z\b|(?:UTC|GMT)(?:\s?[+−-]\d\d?(?::?\d\d)?)?|[+−-]\d\d(?::?\d\d)?"
_AFTERNOON = ("p", "午後", "下午", "晚上", "오후")

TIME = re.compile(
    rf"""
    (?: (?P<iso>(?<=\d)T) | (?P<half>午前|午後|上午|下午|晚上|오전|오후)\s? | (?P<announced>\b(?:klo?|ore|um)\.?\s) )?
    (?<!\d)(?<!\d[.:/])(?P<hour>\d\d?)
    (?: (?: : | \s?h\s? | [時时点시]\s? | \.(?(announced)|(?=\d\d\s?(?:uhr|uur|{MERIDIEM}))) )
        (?P<minute>\d\d|\d(?=[分분]))[分분]?
        (?: (?::|(?<=[分분])\s?) (?P<second>\d\d) (?:[.,](?P<fraction>\d+))? [秒초]? )?
      | [時时点시] | h\b | (?=\s?(?:uhr|uur|{MERIDIEM})) )
    (?!\d)
    (?: \s?(?P<meridiem>{MERIDIEM}) )?
    # In "10:00-12:00" the second half is no offset.
    (?: \s?(?(iso)|(?(second)|(?!-\d\d(?!\d)))) (?P<offset>{OFFSET}) (?!\d) )?
    """,
    re.VERBOSE | re.IGNORECASE,
)


def read_time(parts: Mapping[str, str | None]) -> time:
    """The time in the groups of a match, named as those of `TIME` are. Raises `ValueError` if there is no such time."""
    hour = int(parts["hour"] or 0)
    if half := parts.get("meridiem") or parts.get("half"):
        afternoon = half.lower().startswith(_AFTERNOON)
        if hour > 12 and not afternoon:
            raise ValueError(f"there is no hour {hour} in the morning")
        hour = hour if hour > 12 else hour % 12 + 12 * afternoon
    microsecond = int((parts.get("fraction") or "").ljust(6, "0")[:6])
    offset = parts.get("offset")
    zone = _zone(offset) if offset else None
    return time(hour, int(parts.get("minute") or 0), int(parts.get("second") or 0), microsecond, zone)


def _zone(offset: str) -> timezone:
    digits = re.sub(r"\D", "", offset)
    hours, minutes = (int(digits[:-2]), int(digits[-2:])) if len(digits) > 2 else (int(digits or 0), 0)
    if hours > 14 or minutes > 59:
        raise ValueError(f"{offset} is not an offset from UTC")
    ahead = timedelta(hours=hours, minutes=minutes)
    return timezone(ahead if "+" in offset else -ahead)
