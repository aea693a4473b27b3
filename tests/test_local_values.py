"""Currencies, prices as shops write them, and dates in any language or from the time of the fetch."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from babel import Locale
from babel.dates import format_date, format_timedelta

from wrapsmith.values.currencies import meanings, read_currency, signs_in
from wrapsmith.values.formats import UnsettledFormat, learn_format
from wrapsmith.values.types import Format, reader

NOW = datetime(2025, 4, 3, 12, tzinfo=UTC)


def read(type, texts, known=(), stated=None, **page):
    format = learn_format(type, texts, known, stated, **page)
    return [reader(type, format, page.get("fetched"))(text) for text in texts]


@pytest.mark.parametrize(
    ("text", "code"),
    [("£9.99", "GBP"), ("9,99 €", "EUR"), ("US$5", "USD"), ("R$ 10", "BRL"), ("12 zł", "PLN"), ("CHF 5.–", "CHF")],
)
def test_a_currency_is_its_code(text, code):
    assert read_currency(text) == code


@pytest.mark.parametrize("text", ["$5", "99 kr", "£5 (€6)", "TOP seller", "5"])
def test_a_doubtful_currency_is_refused(text):
    with pytest.raises(ValueError, match="currenc"):
        read_currency(text)


@pytest.mark.parametrize(
    "pair", ["en_CA CAD", "pt_BR BRL", "sv_SE SEK", "pl_PL PLN", "ja_JP JPY", "hi_IN INR", "id_ID IDR", "cs_CZ CZK"]
)
def test_the_signs_agree_with_cldr(pair):
    locale, code = pair.split()
    (sign,) = signs_in([f"5 {Locale.parse(locale).currency_symbols[code]}"])
    assert code in meanings(sign)


def test_a_sign_with_several_meanings_is_settled_once_for_the_field():
    assert read("currency", ["$5", "€6"], stated="cad") == ["CAD", "EUR"]
    assert read("currency", ["$5", "$6"], known=[("$5", "AUD")]) == ["AUD", "AUD"]
    assert read("currency", ["$5 NZD", "$6"]) == ["NZD", "NZD"]
    with pytest.raises(UnsettledFormat, match="currency:USD"):
        read("currency", ["$5", "£6"])


@pytest.mark.parametrize(
    ("texts", "known", "values"),
    [
        (["12€99", "1 299€00", "5 €"], [], "12.99 1299 5"),
        (["50p", "£1.20"], [], "0.5 1.2"),
        (["50p", "99p"], [("50p", "0.5")], "0.5 0.99"),
        (["3万円", "1.5万", "1億2000万円", "800円"], [], "30000 15000 120000000 800"),
    ],
)
def test_prices_as_shops_write_them(texts, known, values):
    assert read("price", texts, known) == list(map(Decimal, values.split()))


@pytest.mark.parametrize("text", ["12€99", "50p", "3万"])
def test_a_field_that_has_not_settled_them_refuses_them(text):
    with pytest.raises(ValueError, match=r"number|may"):
        reader("price", Format())(text)


@pytest.mark.parametrize("language", ["id", "hi", "ar", "hr", "pl", "vi", "lv", "he"])
def test_every_month_of_a_language(language):
    days = [date(2025, month, 13) for month in range(1, 13)]
    texts = [format_date(day, "long", language) for day in days]
    assert read("date", texts, language=language) == days


def test_a_name_that_two_languages_share_needs_the_language():
    assert read("date", ["3 listopada 2025"], language="hr") == [date(2025, 10, 3)]
    assert read("date", ["3 listopada 2025"], stated="pl") == [date(2025, 11, 3)]
    assert reader("date", Format(date_format="%d %B %Y"))("3 listopada 2025") == date(2025, 11, 3)


@pytest.mark.parametrize("language", ["en", "de", "fr", "id", "ru", "ja", "ar"])
def test_days_ago_count_from_the_fetch(language):
    days = [date(2025, 4, 1), date(2025, 3, 29)]
    texts = [format_timedelta(day - NOW.date(), "day", 99, True, locale=language) for day in days]
    assert read("date", texts, language=language, fetched=NOW) == days


def test_a_column_may_mix_whole_and_partial_dates():
    texts = ["yesterday", "13 hours ago", "3 March", "28 December 2023"]
    assert read("date", texts, fetched=NOW) == [
        date(2025, 4, 2),
        date(2025, 4, 2),
        date(2025, 3, 3),
        date(2023, 12, 28),
    ]


@pytest.mark.parametrize("text", ["2 days ago", "yesterday", "3 May"])
def test_without_the_time_of_the_fetch_they_are_refused(text):
    with pytest.raises(ValueError, match="fetched, which is not known"):
        reader("date", Format(date_format="%d %B %Y", language="en"))(text)
