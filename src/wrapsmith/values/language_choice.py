"""Settle the language of a field's dates. Only learning imports this."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

from wrapsmith.values.date_formats import NAMED_FORMATS, RARE_FORMATS, USUAL_FORMATS
from wrapsmith.values.dates import read_date
from wrapsmith.values.languages import USUAL_LANGUAGES, is_language, written_months
from wrapsmith.values.months import month_number

_NUMERIC_FORMATS = [form for form in USUAL_FORMATS + RARE_FORMATS if "%B" not in form]
SOME_TIME = datetime(2024, 6, 15, 12)  # to tell which languages read a text, the time need not be the true one
_SAMPLE = 30

_Readings = dict[str, date]


class RivalLanguages(ValueError):
    """Its arguments are a text, and two languages, each with what it reads there."""


def learn_language(
    texts: Sequence[str], meant: Sequence[tuple[str, date]], stated_format: str | None, declared: str | None
) -> str | None:
    """`None` if a field without a language reads the same. `declared` is the page's own, which may be wrong."""
    formats = [stated_format] if stated_format else [*NAMED_FORMATS, "%Y年%m月%d日", "%Y년%m월%d일"]
    worded = {re.sub(r"\d+", "0", text): text for text in texts if re.search(r"[^\W\d_]", text)}.values()
    sample = [text for text in worded if not _readings([text], _NUMERIC_FORMATS, None)][:_SAMPLE]
    if not sample:
        return None
    sample += [text for text, _ in meant]
    plain = _readings(sample, formats, None)
    declared = declared if declared and is_language(declared) else None
    rivals: dict[str, _Readings] = {}
    for language in dict.fromkeys(filter(None, [declared, *USUAL_LANGUAGES])):
        readings = _readings(sample, formats, language)
        # An example's year may rest on the true time, so only its month is compared, and only where it is written.
        if all(text not in plain or text not in readings or readings[text].month == day.month for text, day in meant):
            rivals[language] = readings
        is_whole = readings and all(text in readings or not re.search(r"\d", text) for text in sample)
        if language in (declared, "en") and language in rivals and is_whole:
            rivals = {language: readings}
            break
    most = max(map(len, rivals.values()), default=0)
    if not most or most < len(plain):
        return None
    (best, readings), *others = [(language, each) for language, each in rivals.items() if len(each) == most]
    for other, theirs in others if best != declared else ():
        for text in (text for text in readings if theirs.get(text, readings[text]) != readings[text]):
            raise RivalLanguages(text, best, readings[text], other, theirs[text])
    is_plain = readings == plain and (best != declared or _is_read_without(best))
    return None if is_plain else best


def _is_read_without(language: str) -> bool:
    """Whether the months that these pages do not show would be read rightly too."""
    return all(month_number(name) == number for name, number in written_months(language).items() if len(name) > 5)


def _readings(texts: Sequence[str], formats: Sequence[str], language: str | None) -> _Readings:
    readings: _Readings = {}
    for text in texts:
        for form in formats:
            with suppress(ValueError):
                fetched = SOME_TIME if language else None
                readings[text] = read_date(text, type="date", date_format=form, language=language, fetched=fetched)
                break
    return readings
