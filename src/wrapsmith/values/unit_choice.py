"""Settle what a field's suffixes and signs mean: `50p`, `3万`, `12€99`, `$`. Only learning imports this."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from wrapsmith.values.affixes import HAS_CURRENCY, MINOR_UNITS
from wrapsmith.values.numerals import DECIMAL_MARKS, NUMERAL, read_numeral
from wrapsmith.values.units import sign_between

# Each has one meaning, and a site that writes one writes the others of its script. 兆 has two.
MYRIADS = (
    {"百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "億": 10**8, "亿": 10**8},
    {"백": 100, "천": 1000, "만": 10**4, "억": 10**8},
)
_SUFFIXED = re.compile(rf"(?P<numeral>{NUMERAL.pattern})\s?(?P<suffix>[A-Za-zÀ-ӿ]+|¢|[^\W\d])")
_SCALES = re.compile(
    r"[kmbt]|m[mnid]|mil[al]?|mill?e|mds|bi[lo]?|tn|cr|[bmt]r?ill?[ij][oóaã].*|тысяч.*|милли.*|兆|조", re.I
)


def learn_units(type: str, texts: Sequence[str], meant: Sequence[tuple[str, Decimal]]) -> dict[str, float]:
    """
    >>> learn_units("price", ["50p", "£1.20"], []), learn_units("number", ["5 mil"], [("5 mil", Decimal(5000))])
    ({'p': 0.01}, {'mil': 1000})
    """
    suffixes = dict.fromkeys(found["suffix"] for text in texts for found in _SUFFIXED.finditer(text))
    units: dict[str, float] = {}
    for script in MYRIADS:
        units |= script if any(suffix in script for suffix in suffixes) else {}
    # Beside £1.20, 50p can only be pence.
    bare = [text for text in texts if not HAS_CURRENCY.search(text.replace("¢", ""))]
    for found in map(_SUFFIXED.search, bare) if type == "price" and len(bare) < len(texts) else ():
        units |= {found["suffix"]: 0.01} if found and found["suffix"].lower() in MINOR_UNITS else {}
    for text, value in meant:
        units |= {suffix: size for found, size in scales_to(value, text) if (suffix := found["suffix"]) not in units}
    return units


def scales_to(value: Decimal, text: str) -> Iterator[tuple[re.Match[str], float]]:
    """Each number in `text` that is `value` if its suffix scales it, with by how much."""
    for found in _SUFFIXED.finditer(text):
        suffix = found["suffix"].lower()
        powers = [-2] if suffix in MINOR_UNITS else [3, 6, 7, 9, 12] if _SCALES.fullmatch(suffix) else []
        numbers = [number for mark in DECIMAL_MARKS if (number := read_numeral(found["numeral"], mark))]
        for power in [power for power in powers if any(number.scaleb(power) == abs(value) for number in numbers)][:1]:
            yield found, 10**power


def sign_as_mark(texts: Sequence[str]) -> str | None:
    """The sign that the field writes in place of a decimal mark, if it does."""
    signs = Counter(found["sign"] for text in texts if (found := sign_between(text)))
    return signs.most_common(1)[0][0] if signs else None
