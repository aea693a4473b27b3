"""Read the currency that a text names, as its ISO 4217 code."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache

# CLDR gives a sign only as each locale writes it, and loading them all takes seconds. A test compares this with it.
_SIGNS = """
$ USD CAD AUD NZD MXN ARS CLP COP UYU DOP CUP SGD HKD TWD BND FJD JMD TTD BBD BSD BZD BMD GYD KYD LRD NAD SBD SRD XCD
US$ USD; U$S USD; CA$ CAD; CDN$ CAD; Can$ CAD; C$ CAD NIO; A$ AUD; AU$ AUD; NZ$ NZD; HK$ HKD; S$ SGD; SG$ SGD; NT$ TWD
MX$ MXN; Mex$ MXN; R$ BRL; RD$ DOP; EC$ XCD; AR$ ARS; COL$ COP; $U UYU; MOP$ MOP; $US USD; $CA CAD; $AU AUD
£ GBP; E£ EGP; € EUR; euro EUR; euros EUR; Euro EUR; ¥ JPY CNY; JP¥ JPY; CN¥ CNY; 円 JPY; 元 CNY TWD HKD; RMB CNY
₩ KRW; 원 KRW; ₹ INR; Rs INR PKR LKR NPR MUR SCR; ₨ INR PKR LKR NPR MUR SCR; ৳ BDT; ฿ THB; บาท THB; ₫ VND; đ VND
VNĐ VND; ₱ PHP; Rp IDR; RM MYR; ₭ LAK; ៛ KHR; ₮ MNT; ₸ KZT; ₾ GEL; ֏ AMD; ₼ AZN; ₺ TRY; TL TRY; ₪ ILS; ؋ AFN
₽ RUB; руб RUB BYN; ₴ UAH; грн UAH; лв BGN; zł PLN; Kč CZK; Ft HUF; lei RON MDL; kn HRK; din RSD; дин RSD; ден MKD
kr SEK NOK DKK ISK; Kr SEK NOK DKK ISK; Fr CHF XOF XAF; SFr CHF; R ZAR; ₦ NGN; ₵ GHS; GH₵ GHS; Ksh KES; KSh KES
S/ PEN; ₲ PYG; ₡ CRC; Bs BOB VES; ﷼ SAR IRR QAR OMR YER; ر.س SAR; د.إ AED; ج.م EGP; p GBP
"""
_FULL_WIDTH = str.maketrans("＄￡￥￦", "$£¥₩")
_LETTER = "[A-Za-zÀ-ỿ]"
_FIRST_YEAR = 1999  # codes that went out of use before the euro are more often words


def read_currency(text: str, *, meant: Collection[str] = ()) -> str:
    """`meant` settles a sign with several meanings. Raises `ValueError` unless there is exactly one.

    >>> read_currency("£9.99"), read_currency("$5 NZD"), read_currency("99 kr", meant=["SEK"])
    ('GBP', 'NZD', 'SEK')
    """
    signs = signs_in([text])
    if not signs:
        raise ValueError("it names no currency")
    codes = _common(signs)
    if not codes:
        raise ValueError("it names more than one currency")
    if len(codes) > 1 and len(codes := [code for code in codes if code in meant]) != 1:
        raise ValueError(f"{signs[0]} is the sign of several currencies, so `currency` must name one of them")
    return codes[0]


def signs_in(texts: Iterable[str]) -> list[str]:
    """Each sign or code of a currency in `texts`, once."""
    return list(dict.fromkeys(found[0] for found in sign_matches("\n".join(texts))))


def sign_matches(text: str) -> Iterator[re.Match[str]]:
    for found in _sign_pattern().finditer(text.translate(_FULL_WIDTH) if not text.isascii() else text):
        if found[0] in _meanings() or found[0] in currency_codes():
            yield found


def meanings(sign: str) -> list[str]:
    """The codes that it may stand for, the likeliest first."""
    return _meanings().get(sign, [sign])


def merged_signs(pages: Iterable[Mapping[str, list[str]]]) -> dict[str, list[str]]:
    """For each column, the signs of all the pages."""
    columns: dict[str, list[str]] = {}
    for page in pages:
        for name, signs in page.items():
            columns[name] = list(dict.fromkeys([*columns.get(name, ()), *signs]))
    return columns


def mixtures(columns: Mapping[str, Collection[str]]) -> Iterator[str]:
    """A sentence for each column whose signs cannot all mean one currency."""
    for name, signs in columns.items():
        if len(signs) > 1 and not _common(signs):
            yield f"{name} mixes currencies ({', '.join(signs)}). To keep them apart, add a field of the type currency."


@cache
def currency_codes() -> frozenset[str]:
    from babel.core import get_global

    uses = (use for territory in get_global("territory_currencies").values() for use in territory)
    return frozenset(code for code, _, end, is_tender in uses if is_tender and (not end or end[0] >= _FIRST_YEAR))


def _common(signs: Collection[str]) -> list[str]:
    first, *others = map(meanings, signs)
    return [code for code in first if all(code in other for other in others)]


@cache
def _meanings() -> dict[str, list[str]]:
    return {sign: codes for sign, *codes in map(str.split, re.split("[;\n]", _SIGNS.strip()))}


@cache
def _sign_pattern() -> re.Pattern[str]:
    """A sign that is only letters could be a word, so it counts beside a number, or as all of the text."""
    signs = sorted(_meanings().keys() - {"p"}, key=lambda sign: (-len(sign), sign))
    words = "|".join(["[A-Z]{3}", *(sign for sign in signs if re.fullmatch(f"{_LETTER}+", sign))])
    others = "|".join(re.escape(sign) for sign in signs if not re.fullmatch(f"{_LETTER}+", sign))
    return re.compile(
        rf"(?:(?<!{_LETTER})|(?!{_LETTER}))(?:{others})(?!(?<=[A-Z]){_LETTER})"
        rf"|(?:(?<=[\d$-])|(?<=[\d$-][^\S\n]))(?:{words})(?!{_LETTER})"
        rf"|(?<!{_LETTER})(?:{words})(?=\.?[^\S\n]?[-−$£€¥]?\d)|^(?:{words})(?=\.?$)|(?<=\d)p\b(?!/)",
        re.MULTILINE,
    )
