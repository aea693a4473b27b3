"""What the text on either side of a numeral does to its value: a minus sign, brackets, a multiplier."""

import re

from wrapsmith.values.numerals import SYMBOL

CURRENCY = rf"(?:[A-Z]{{0,3}}{SYMBOL}|(?<![^\W\d])(?:[A-Z]{{3}}|Rs\.?|RM|R|[Kk]r\.?|Fr\.|zł|Kč|Ft|руб\.?|円|元|원))"
HAS_CURRENCY = re.compile(rf"{SYMBOL}|\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|Rs|kr|zł|Kč)\b|円")

_DASHES = r"\-‐‑‒–—−﹣－"
# All of these are searched in the text before the numeral, so they end where it starts.
CURRENCY_BEFORE = re.compile(rf"{CURRENCY}\s?$")
MINUS_BEFORE = re.compile(rf"(?:−\s?|(?<![\w{_DASHES}])[{_DASHES}])(?:{CURRENCY}\s?)?$")
BRACKET_BEFORE = re.compile(rf"\(\s?(?:{CURRENCY}\s?)?$")
_DASH_BEFORE = re.compile(rf"[{_DASHES}]\s?(?:{CURRENCY}\s?)?$")
_SEPARATOR_BEFORE = re.compile(rf"[\w)]\s[{_DASHES}]\s(?:{CURRENCY}\s?)?$")

BRACKET_AFTER = re.compile(rf"(?:[kKmMB]|bn)?\s?(?:{CURRENCY}|%)?\s?\)")
WORD_AFTER = re.compile(r"(\s?)([^\W\d_]+|¢)")
_DASH_AFTER = re.compile(rf"[{_DASHES}](?!\s?\w)")

_POWERS = {
    word: power
    for power, words in {
        3: "thousand tsd tausend tys тыс",
        5: "lakh lakhs lac lacs",
        6: "million millions millionen millón millones milione milioni milhão milhões miljoen miljoner mio mln млн",
        7: "crore crores",
        9: "billion bn milliard milliards milliarde milliarden miliardo miliardi miljard mrd mld млрд",
        12: "trillion",
    }.items()
    for word in words.split()
}
_LETTER_POWERS = {"k": 3, "m": 6, "b": 9, "t": 12}
# These multiply in one language or trade and not in another, or by another amount.
_DOUBTFUL_WORD = re.compile(
    r"[kb]|mil|mila|mill|mille|mi|md|mds|bi|bio|bil|cr|hundred|dozen|[bmt]r?ill?[ij][oóaã].*|(?:тысяч|милли).*"
    r"|[百千万萬億亿兆천만억].*"
)
_DOUBTFUL_IN_MONEY = ("m", "mm", "mn", "tn")
MINOR_UNITS = ("¢", "p", "c", "ct", "cent", "cents", "pence")


def is_negative(before: str, after: str, *, integer: bool) -> bool:
    """Whether the texts around a numeral make it negative. Raises `ValueError` if they can be read either way."""
    if MINUS_BEFORE.search(before):
        return True
    if (_DASH_BEFORE.search(before) and not _SEPARATOR_BEFORE.search(before)) or _DASH_AFTER.match(after):
        raise ValueError("its dash may or may not be a minus sign")
    opening, closing = BRACKET_BEFORE.search(before), BRACKET_AFTER.match(after)
    if not (opening and closing):
        return False
    outside = (before[: opening.start()] + after[closing.end() :]).strip()
    alone = not outside or re.fullmatch(f"{CURRENCY}|%", outside)
    money = HAS_CURRENCY.search(before + after)
    if alone and (money or not integer):
        return True
    if alone or money:
        raise ValueError("its brackets may or may not mean a negative amount")
    return False  # "Reviews (12)"


def power_of_ten(before: str, after: str, *, price: bool) -> int:
    """The power of ten that a suffix such as `k` or `million` stands for. Raises `ValueError` if it is doubtful."""
    found = WORD_AFTER.match(after)
    if not found:
        return 0
    attached, word = not found[1], found[2].lower()
    if word in _POWERS:
        return _POWERS[word]
    money = price or HAS_CURRENCY.search(before + after)
    if attached and word in _LETTER_POWERS and (money or found[2] in ("k", "K", "M")):
        return _LETTER_POWERS[word]
    metres = found[0][1:] == "m" and not money
    if _DOUBTFUL_WORD.fullmatch(word) or (word == "m" and not metres) or (money and word in _DOUBTFUL_IN_MONEY):
        raise ValueError(f"{found[2]!r} may or may not multiply it")
    if price and word in MINOR_UNITS and not HAS_CURRENCY.search(before):
        raise ValueError(f"{found[2]!r} may mean hundredths")
    return 0
