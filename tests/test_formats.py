"""What learning does with types: settling a format, suggesting a type, and finding an example's spelling."""

import pytest

from wrapsmith.errors import WrapsmithError
from wrapsmith.values.formats import Format, UnreadableValues, UnsettledFormat, learn_format, parse_type
from wrapsmith.values.spellings import spellings
from wrapsmith.values.suggest import suggest_type


@pytest.mark.parametrize(
    ("type", "texts", "expected"),
    [
        ("price", ["1.299 €", "9,99 €"], Format(decimal=",")),
        ("price", ["$1,299", "$9.99", *["Sold out"] * 5], Format(decimal=".")),
        ("price", ["1,299", "1.10", "2.20", "3.30", "4.40", "5,50"], Format(decimal=".")),
        ("number", ["1.299", "1.299.000"], Format(decimal=",")),
        ("number", ["5", "1 200"], Format()),
        ("number", ["9.99", "9,99"], Format()),
        ("integer", ["1,145 points", "3 points"], Format(decimal=".")),
        ("date", ["03/04/2025", "04/13/2025", "TBA"], Format(date_format="%m/%d/%Y")),
        ("date", ["03.04.25", "13.04.25"], Format(date_format="%d.%m.%y")),
        ("date", ["99/04/03"], Format(date_format="%y/%m/%d")),
        ("date", [], Format()),
        ("text", ["1.299"], Format()),
    ],
)
def test_all_the_texts_settle_one_format(type, texts, expected):
    assert learn_format(type, texts) == expected


@pytest.mark.parametrize(
    ("type", "texts"),
    [
        ("number", ["1.299", "5"]),
        ("price", ["1.299", "9.99", "9,99"]),
        ("date", ["03/04/2025", "05/06/2025"]),
        ("date", ["03/03/2025"]),
        ("date", ["03/04/2025", "13/04/2025", "04/13/2025"]),
    ],
)
def test_texts_that_fit_two_formats_settle_none(type, texts):
    with pytest.raises(UnsettledFormat):
        learn_format(type, texts)


def test_the_error_says_how_to_state_the_format():
    with pytest.raises(UnsettledFormat) as caught:
        learn_format("date", ["03/04/2025"], field="day")
    assert str(caught.value) == (
        "day: the pages do not settle whether '03/04/2025' is 2025-04-03 or 2025-03-04. State the format with "
        "--type day=date:%d/%m/%Y or --type day=date:%m/%d/%Y, or add a page with more values."
    )


@pytest.mark.parametrize(
    ("type", "text", "typed", "expected"),
    [
        ("price", "1.299 €", "1299", Format(decimal=",")),
        ("number", "1,299", "1.299", Format(decimal=",")),
        ("date", "03/04/2025", "2025-03-04", Format(date_format="%m/%d/%Y")),
        ("date", "25/04/03", "2025-04-03", Format(date_format="%y/%m/%d")),
        ("datetime", "03/04/2025 10:30 UTC", "2025-04-03T10:30", Format(date_format="%d/%m/%Y")),
    ],
)
def test_an_example_in_converted_form_settles_it(type, text, typed, expected):
    assert learn_format(type, [text], [(text, typed)]) == expected


def test_an_example_copied_from_the_page_settles_nothing():
    with pytest.raises(UnsettledFormat):
        learn_format("price", ["1.299 €"], [("1.299 €", "1.299")])


def test_a_stated_format_is_obeyed():
    assert learn_format("price", ["1.299"], stated=",") == Format(decimal=",")
    assert learn_format("date", ["03/04/2025"], stated="%m/%d/%Y") == Format(date_format="%m/%d/%Y")


@pytest.mark.parametrize(
    ("type", "texts", "stated", "message"),
    [
        ("integer", ["4.5", "3.2", "4"], None, "'4.5': it is not a whole number"),
        ("price", ["Dune", "Emma"], None, "'Dune': it has no number"),
        ("date", ["3 May", "4 May"], None, "'3 May': it has no year, so it counts from the time"),
        ("datetime", ["3 May 2025"], None, "'3 May 2025': it has no time of day"),
        ("price", ["9.99"], ",", "'9.99': 9.99 is not a well-formed number with ','"),
    ],
)
def test_a_type_that_most_texts_lack_is_refused(type, texts, stated, message):
    with pytest.raises(UnreadableValues) as caught:
        learn_format(type, texts, stated=stated, field="x")
    assert str(caught.value).startswith(f"x: most values cannot be read as {type}, such as {message}")


def test_a_type_may_state_its_format():
    assert parse_type("PRICE") == ("price", None)
    assert parse_type("price:,") == ("price", ",")
    assert parse_type("datetime:%d/%m/%Y %H:%M") == ("datetime", "%d/%m/%Y %H:%M")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("money", "Use one of text, integer"),
        ("price:", "no format after its colon"),
        ("price:EUR", "not a decimal mark"),
        ("url:x", "takes no format"),
        ("date:%m", "no year"),
    ],
)
def test_a_bad_type_is_explained(spec, message):
    with pytest.raises(WrapsmithError, match=message):
        parse_type(spec)


@pytest.mark.parametrize(
    ("texts", "type"),
    [
        (["3", "1,145", ""], "integer"),
        (["4.5", "4"], "number"),
        (["$5", "$1,299.00"], "price"),
        (["9,99 €"], "price"),
        (["3 April 2025", "1 May 2025"], "date"),
        (["2025-04-03T10:00:00Z"], "datetime"),
        (["https://shop.example/a"], "url"),
        (["00123", "10456"], None),
        (["9780441013593"], None),
        (["555 123 456"], None),
        (["1.2.10"], None),
        (["SKU 123"], None),
        (["$5", "Call us"], None),
        ([], None),
    ],
)
def test_suggestions(texts, type):
    assert suggest_type(texts) == type


@pytest.mark.parametrize(
    ("type", "example", "text", "found"),
    [
        ("price", "1299", "Was $1,299.00, or 1.299 €; not 12990 or 11,299", ["1,299.00", "1.299"]),
        ("price", "-5", "$5, -$5, $-5.00, ($5)", ["-$5", "-5.00", "($5)"]),
        ("price", "5", "-$5", []),
        ("price", "1200000", "$1.2M, £1.2m or 1.2 million", ["1.2M", "£1.2m", "1.2 million"]),
        ("price", "12.99", "9.99 12.99", ["12.99"]),
        ("integer", "10", "5-10 (10)", ["10", "10"]),
        ("integer", "0", "0 comments", ["0"]),
        ("number", "9.9", "£9.90", ["9.90"]),
        ("number", "9,9", "£9.90", ["9.90"]),
        ("number", "123", "No. 00123", ["00123"]),
        ("number", "9.78E+12", "9780441013593 9790441013593", ["9780441013593"]),
        ("number", "Dune", "Dune 2", []),
        ("date", "2025-04-03", "3 April 2025, 03/04/2025, 4/3/25, 5/4/25", ["3 April 2025", "03/04/2025", "4/3/25"]),
        ("date", "2025-04-03", "13 April 2025", []),
        ("date", "2025-04-03", "2025年4月3日10:30", ["2025年4月3日"]),
        ("date", "4/3/2025", "Posted Apr. 3rd, 2025 by Ann", ["Apr. 3rd, 2025"]),
        ("date", "03-Apr-25", "2025-04-03T10:00", ["2025-04-03"]),
        ("datetime", "2025-04-03T15:30", "On 3 April 2025 at 3:30 pm by Ann", ["3 April 2025 at 3:30 pm"]),
        ("datetime", "2025-04-03 15:30", "2025-04-03T15:30:00+02:00", ["2025-04-03T15:30:00+02:00"]),
        ("text", "5", "5", []),
    ],
)
def test_spellings(type, example, text, found):
    assert [text[start:end] for start, end in spellings(type, example, text)] == found
