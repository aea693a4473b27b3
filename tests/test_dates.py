from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wrapsmith.values.date_formats import USUAL_FORMATS, BadDateFormat
from wrapsmith.values.formats import learn_format
from wrapsmith.values.types import converter


def learned(type, text):
    return converter(type, date_format=learn_format(type, [text]).date_format)(text).isoformat()


@pytest.mark.parametrize(
    "text",
    [
        "2025-09-03",
        "2025/9/3",
        "20250903",
        "2025. 09. 03.",
        "2025-09-03T23:30:00-05:00",
        "Sept. 3, 2025",
        "Posted on Wednesday, the 3rd of September, 2025 at 4:05 p.m.",
        "September 3rd 2025",
        "03-SEP-25",
        "3 Sep '25",
        "Wed Sep  3 10:00:00 UTC 2025",
        "Mittwoch, 3. September 2025, 10.30 Uhr",
        "mercredi 3 septembre 2025 à 10h30",
        "miércoles, 3 de septiembre de 2025",
        "quarta-feira, 3 de setembro de 2025",
        "3 settembre 2025",
        "wo 3 sep. 2025",
        "3 września 2025 r.",
        "3. září 2025",
        "3. syyskuuta 2025",
        "2025. szeptember 3.",
        "3 EYLÜL 2025",
        "3 сентября 2025 г.",
        "3 Σεπτεμβρίου 2025",
        "2025年9月3日(水)",
        "2025년 9월 3일",
    ],
)
def test_spellings_of_one_day(text):
    assert learned("date", text) == "2025-09-03"


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        ("2025-04-13T10:30:15.25Z", "10:30:15.250000+00:00"),
        ("2025-04-13T10:30-05:00", "10:30:00-05:00"),
        ("Sun, 13 Apr 2025 10:30:00 -0430", "10:30:00-04:30"),
        ("13/04/2025 10:30 GMT+2", "10:30:00+02:00"),
        ("April 13, 2025 at 12:05 a.m.", "00:05:00"),
        ("April 13, 2025 12:05PM EST", "12:05:00"),
        ("3pm, 13 April 2025", "15:00:00"),
        ("13 avril 2025 à 9h05", "09:05:00"),
        ("13.4.2025 klo 9.05", "09:05:00"),
        ("2025年4月13日 午後3時5分", "15:05:00"),
    ],
)
def test_times_of_day(text, clock):
    assert learned("datetime", text) == f"2025-04-13T{clock}"


@pytest.mark.parametrize(
    ("type", "date_format", "text", "value"),
    [
        ("date", None, "2025-04-03", "2025-04-03"),
        ("date", None, "2025-04-03T23:00:00Z", "2025-04-03"),
        ("datetime", None, "2025-04-03 10:30+02:00", "2025-04-03T10:30:00+02:00"),
        ("date", "%m/%d/%y", "3/4/69", "1969-03-04"),
        ("date", "%B %Y", "März 2025", "2025-03-01"),
        ("date", "Posted on %A, %-d %b %Y", "Posted on jeudi, 1er mai 2025", "2025-05-01"),
        ("datetime", "%d/%m/%Y %I.%M %p %z", "03/04/2025 1.05 pm +0100", "2025-04-03T13:05:00+01:00"),
        ("datetime", "%Y%m%d%H%M%S", "20250403010203", "2025-04-03T01:02:03"),
        ("datetime", "%Y-%m-%dT%H:%M:%S.%f%z", "2025-04-03T01:02:03.5Z", "2025-04-03T01:02:03.500000+00:00"),
    ],
)
def test_formats_written_by_hand(type, date_format, text, value):
    assert converter(type, date_format=date_format)(text).isoformat() == value


@pytest.mark.parametrize(
    ("type", "date_format", "text", "reason"),
    [
        ("date", None, "03/04/2025", "`date_format` must be set"),
        ("date", "%d %B %Y", "3 May", "no date of the form"),
        ("date", "%d %B %Y", "yesterday", "no date of the form"),
        ("date", "%B %d %y", "May 2025", "no date of the form"),
        ("date", "%d %B %y", "3 May 10:30", "no date of the form"),
        ("date", "%d %B %Y", "3–5 May 2025", "other numbers"),
        ("date", "%d %B %Y", "3 jui 2025", "not the name of a month"),
        ("date", "%d/%m/%Y", "29/02/2025", "no day 29 of month 2"),
        ("date", "%d/%m/%y", "03/04/2025", "no date of the form"),
        ("datetime", None, "2025-04-03", "no time of day"),
        ("datetime", "%d %B %Y", "3 May 2025", "no time of day"),
        ("datetime", "%d %B %Y", "3 May 2025 10:00-12:00", "more than one time"),
        ("datetime", "%d %B %Y", "3 May 2025 25:00", "hour"),
        ("datetime", "%d %B %Y %H:%M", "3 May 2025 4:00 pm", "no %p"),
    ],
)
def test_a_doubtful_text_is_refused(type, date_format, text, reason):
    with pytest.raises(ValueError, match=reason):
        converter(type, date_format=date_format)(text)


@pytest.mark.parametrize(
    ("date_format", "reason"),
    [("%B", "no year"), ("DD/MM/YYYY", "no year"), ("%Y %q", "unknown code %q"), ("%Y %m %B", "twice")],
)
def test_a_bad_format_fails_before_any_value(date_format, reason):
    with pytest.raises(BadDateFormat, match=reason):
        converter("date", date_format=date_format)


@given(st.dates(date(1969, 1, 1), date(2068, 12, 31)), st.sampled_from(USUAL_FORMATS))
def test_a_written_date_reads_back(day, date_format):
    assert converter("date", date_format=date_format)(day.strftime(date_format)) == day
