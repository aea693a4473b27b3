from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wrapsmith.errors import WrapsmithError
from wrapsmith.values.types import converter


@pytest.mark.parametrize(
    ("text", "decimal", "value"),
    [
        ("£9.90", None, "9.90"),
        ("$1,299.00", None, "1299.00"),
        ("1.299,00 €", None, "1299.00"),
        ("1\u202f299,5 zł", None, "1299.5"),
        ("CHF 1’299.–", None, "1299"),
        ("1.299.000", None, "1299000"),
        ("0,299", None, "0.299"),
        ("₹1,23,456.50", None, "123456.50"),
        ("1.299", ".", "1.299"),
        ("1.299", ",", "1299"),
        ("12,- Kč", ",", "12"),
        ("$.99", ".", "0.99"),
        ("Rs.99", ".", "99"),
        ("１２００円", ".", "1200"),
        ("From $5/month", ".", "5"),
        ("Price - $5", ".", "5"),
        ("$5 - in stock", ".", "5"),
        ("$5 T-shirt", ".", "5"),
        ("-$5", ".", "-5"),
        ("$-5", ".", "-5"),
        ("-US$ 5", ".", "-5"),
        ("EUR -5", ".", "-5"),
        ("−5,20 €", ",", "-5.20"),
        ("Change: –0.5", ".", "-0.5"),
        ("($1,234.50)", ".", "-1234.50"),
        ("$(5.00)", ".", "-5.00"),
        ("(5.00)", ".", "-5.00"),
        ("-0.00", ".", "0.00"),
        ("$1.2M", ".", "1200000"),
        ("£3.5bn", ".", "3500000000"),
        ("£2m", ".", "2000000"),
        ("1,2 Mio. €", ",", "1200000"),
        ("₹45 Lakh", ".", "4500000"),
    ],
)
def test_prices(text, decimal, value):
    assert str(converter("price", decimal=decimal)(text)) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [("85 m²", "85"), ("1.8 m", "1.8"), ("12.5%", "12.5"), ("9.78E+12", "9780000000000"), ("2.5kg", "2.5")],
)
def test_numbers(text, value):
    assert str(converter("number", decimal=".")(text)) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,145 points", 1145),
        ("1.000", 1000),
        ("1.2k stars", 1200),
        ("(12 reviews)", 12),
        ("Reviews (12)", 12),
        ("$5.00", 5),
        ("#3", 3),
        ("-7", -7),
        ("123456789012345678901234567890123", 123456789012345678901234567890123),
    ],
)
def test_integers(text, value):
    converted = converter("integer")(text)
    assert (converted, type(converted)) == (value, int)


@pytest.mark.parametrize(
    ("type", "text", "reason"),
    [
        ("price", "Sold out", "no number"),
        ("price", "2 for $10", "more than one number"),
        ("price", "$5–$10", "more than one number"),
        ("price", "12€99", "more than one number"),
        ("price", "$9⁹⁹", "raised digits"),
        ("price", "50p", "hundredths"),
        ("price", "$5 M", "multiply"),
        ("price", "R$ 5 mil", "multiply"),
        ("price", "3万円", "multiply"),
        ("price", "5.00-", "minus sign"),
        ("price", "- $5", "minus sign"),
        ("price", "Net ($5)", "brackets"),
        ("number", "5-10", "more than one number"),
        ("number", "3/4", "more than one number"),
        ("number", "1½", "fraction"),
        ("number", "5m", "multiply"),
        ("number", "COVID-19", "minus sign"),
        ("number", "1,23", "well-formed"),
        ("number", "12,34,5", "well-formed"),
        ("number", "1234,567", "well-formed"),
        ("number", "1.2.3", "well-formed"),
        ("number", "10 20", "well-formed"),
        ("integer", "4.5", "whole number"),
        ("integer", "1.000", "whole number"),
        ("integer", "(12)", "brackets"),
    ],
)
def test_a_doubtful_text_is_refused(type, text, reason):
    with pytest.raises(ValueError, match=reason):
        converter(type, decimal=".")(text)


@pytest.mark.parametrize("text", ["1.299", "$1,299"])
def test_an_ambiguous_mark_is_never_guessed(text):
    with pytest.raises(ValueError, match="`decimal` must be set"):
        converter("price")(text)


@pytest.mark.parametrize("type", ["text", "url", "html", "lines"])
def test_textual_types_change_nothing(type):
    assert converter(type)(" a\nb ") == " a\nb "


def test_unknown_settings_are_named():
    with pytest.raises(WrapsmithError, match="no type 'money'"):
        converter("money")
    with pytest.raises(WrapsmithError, match="';' is not a decimal mark"):
        converter("price", decimal=";")


@given(
    st.integers(-(10**12), 10**12),
    st.sampled_from([(",", "."), (".", ","), ("\u00a0", ","), ("'", "."), ("", ",")]),
    st.sampled_from(["{sign}${n}", "${sign}{n}", "{sign}{n} €", "Total: {sign}{n} USD"]),
)
def test_a_written_price_reads_back(cents, marks, layout):
    value = Decimal(cents).scaleb(-2)
    digits = f"{abs(value):,}".translate({ord(","): marks[0], ord("."): marks[1]})
    text = layout.format(sign="-" * (cents < 0), n=digits)
    assert converter("price", decimal=marks[1])(text) == converter("price")(text) == value
