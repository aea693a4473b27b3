"""A language's names for months and weekdays, and its phrases for "2 days ago", from CLDR through Babel."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from wrapsmith.values.months import english_month, folded_name, shortened

if TYPE_CHECKING:
    from babel import Locale

# Tried in this order when a page does not say its language, or says a wrong one. Any other that CLDR has may be stated.
USUAL_LANGUAGES = tuple(
    """en es de fr pt it nl pl ru tr id ar hi ja zh ko vi th uk cs sk hr sr sl bg ro hu el sv da no fi et lv lt ca he fa
    ms fil bn ur ta te mr gu kn ml ne sw af sq mk be ka hy az kk uz is eu gl cy ga""".split()  # noqa: SIM905
)
# Where a language is also written with other names.
_VARIANTS = {
    "ar": ("ar_SY", "ar_MA", "ar_DZ"),
    "de": ("de_AT",),
    "en": ("en_GB",),
    "es": ("es_PE",),
    "sr": ("sr_Latn",),
    "uz": ("uz_Cyrl",),
    "zh": ("zh_Hant",),
}
_WIDTHS = [(context, width) for context in ("format", "stand-alone") for width in ("wide", "abbreviated")]


def is_language(language: str) -> bool:
    return bool(_locales(language))


def month_in(name: str, language: str) -> int | None:
    """Sites in every language also write English months.

    >>> month_in("listopada", "hr"), month_in("listopada", "pl"), month_in("Aug", "id")
    (10, 11, 8)
    """
    return month_names(language).get(folded_name(name)) or english_month(name)


@cache
def month_names(language: str) -> dict[str, int]:
    names = {folded_name(name): number for name, number in written_months(language).items()}
    short = {name: number for name, number in shortened(names).items() if english_month(name) in (None, number)}
    return short | names


@cache
def written_months(language: str) -> dict[str, int]:
    tables = (locale.months[context][width] for locale in reversed(_locales(language)) for context, width in _WIDTHS)
    # Catalan's "de gener" has its preposition, which a date format passes over.
    names = {re.sub("^(?:de |d’)", "", name): number for table in tables for number, name in table.items()}
    # Hebrew's preposition, and Basque's case ending, are written as one word with the name.
    affixes = re.search(r"([^\W\d_]*)\0([^\W\d_]*)", _long_date(language))
    before, after = affixes.groups() if affixes else ("", "")
    return {f"{before}{name}{after}": number for name, number in names.items()} | names


@cache
def date_words(language: str) -> list[str]:
    """What stands between a date's parts, such as Latvian's `gada`.

    >>> date_words("lt")
    ['m', 'd']
    """
    eras = ["ค.ศ", "พ.ศ"] if language.startswith("th") else []
    return [*eras, *re.findall(r"[^\s,.\0\1]+", _long_date(language))]


def _long_date(language: str) -> str:
    """How a date is written in full, with \\0 for the month's name and \\1 for each other part."""
    from babel.dates import tokenize_pattern

    tokens = tokenize_pattern(_locales(language)[0].date_formats["long"].pattern)
    return "".join(str(part) if kind == "chars" else "\0" if part == ("M", 4) else "\1" for kind, part in tokens)


@cache
def weekday_names(language: str) -> dict[str, int]:
    """Monday is 0."""
    tables = (locale.days[context][width] for locale in _locales(language) for context, width in _WIDTHS)
    return {folded_name(name): number for table in tables for number, name in table.items()}


def relative_phrases(language: str, unit: str) -> dict[str, int]:
    """Each phrase, with how many of `unit` from now it means. With `{0}` for a number in it, that is -1 or 1."""
    phrases: dict[str, int] = {}
    for locale in _locales(language):
        fields: Any = locale._data["date_fields"]  # Babel offers these only for writing
        for width in ("", "-short", "-narrow"):
            field = fields.get(unit + width, {})
            for tense, sign in (("past", -1), ("future", 1)):
                for count, phrase in field.get(tense, {}).items():
                    phrases.setdefault(phrase, sign * (2 if count == "two" and "{0}" not in phrase else 1))
            if unit in ("day", "second"):  # "last month" is no one day
                phrases |= {phrase: int(offset) for offset, phrase in field.get("relative", {}).items()}
    return phrases


@cache
def _locales(language: str) -> "list[Locale]":
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(language.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return []
    return [locale, *map(Locale.parse, _VARIANTS.get(locale.language, ()))]
