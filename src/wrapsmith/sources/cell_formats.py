"""Show a workbook's cell as Excel does in English, by its number format (ECMA-376, part 1, section 18.8.31)."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|AM/PM|[#0?][#0?,]*(?:\.[#0?]*)?|\.[#0?]+|([ymdhs])\1*|.', re.IGNORECASE
)
_DIGITS = re.compile(r"\.?[#0?]")
_CLOCK = re.compile(r"\[?(h+|m+|s+)\]?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
_NAMES = {"yy": "%y", "yyyy": "%Y", "mm": "%m", "mmm": "%b", "mmmm": "%B", "dd": "%d", "ddd": "%a", "dddd": "%A"}
# Excel shows these in the order of the user's own region, which the file does not hold.
_REGIONAL = re.compile(r"mm-dd-yy|m/d/yy h:mm|\[\$-(?:F800|x-sysdate)\].*", re.IGNORECASE)
# pandas and openpyxl give this format even to a date that has no time.
_OF_PROGRAMS = re.compile(r"yyyy-mm-dd hh?:mm:ss", re.IGNORECASE)


def shown(value: object, format: str | None) -> str:
    """A format that this does not cover, such as a fraction, gives the plain value.

    >>> shown(0.15, "0%"), shown(1234.5, '"£"#,##0.00'), shown(501, "00000"), shown(time(9, 5), "h:mm AM/PM")
    ('15%', '£1,234.50', '00501', '9:05 AM')
    """
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time() and _OF_PROGRAMS.fullmatch(format or ""):
        return _plain(value)
    sections: list[list[str]] = [[]]
    for token in _TOKEN.finditer(format or "General"):
        if token[0] == ";":
            sections.append([])
        else:
            sections[-1].append(token[0])
    text = None
    if isinstance(value, int | float):
        text = _number(Decimal(_plain(value)), sections)
    elif isinstance(value, date | time | timedelta) and not _REGIONAL.fullmatch(format or ""):
        text = _moment(value, sections[0])
    return (text or "").strip() or _plain(value)


def _plain(value: object) -> str:
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    if isinstance(value, float):
        return f"{Decimal(f'{value:.15g}'):f}"  # a sheet keeps 15 digits
    return "" if value is None else str(value)


def _literal(token: str) -> str:
    if token.startswith("["):  # a colour or a locale, which may bring a currency's sign
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def _number(value: Decimal, sections: list[list[str]]) -> str | None:
    has_own_sign = value < 0 and len(sections) > 1
    tokens = sections[1 if has_own_sign else 0]
    masks = [token for token in tokens if _DIGITS.match(token)]
    if not masks or not value.is_finite() or any(re.match(r"[eE/]|\[[<>=]", token) for token in tokens):
        return None
    sign, value = "-" * (value < 0 and not has_own_sign), abs(value).scaleb(2 * tokens.count("%"))
    whole, _, fraction = "".join(masks).partition(".")
    if whole.endswith(",") or (fraction and len(masks) > 1):
        return None
    rounded = value.quantize(Decimal(1).scaleb(-len(fraction)), context=_EXACT)
    digits, _, decimals = f"{rounded:{',' * (',' in whole)}f}".partition(".")
    digits = digits.lstrip("0").rjust(whole.count("0"), "0")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    parts = []
    for mask in reversed(masks[1:]):  # such as a postcode's 00000-0000
        parts.append(digits[-len(mask) :])
        digits = digits[: -len(mask)]
    parts.append(f"{digits}.{decimals}" if decimals else digits)
    return sign + "".join(parts.pop() if _DIGITS.match(token) else _literal(token) for token in tokens)


def _moment(value: date | time | timedelta, tokens: list[str]) -> str | None:
    codes = [token.lower() for token in tokens]
    fields = [place for place, code in enumerate(codes) if code[0] in "yd" or _CLOCK.fullmatch(code)]
    if not fields or any(map(_DIGITS.match, codes)):
        return None
    clock = _clock(value, codes)
    parts = list(map(_literal, tokens))
    letters = ["", *(codes[place].lstrip("[")[0] for place in fields), ""]
    for place, before, letter, after in zip(fields, letters, letters[1:], letters[2:], strict=False):
        code = codes[place].strip("[]")
        # "m" is minutes after hours or before seconds, and otherwise the month.
        if letter in "hs" or (letter == "m" and len(code) < 3 and (before == "h" or after == "s")):
            parts[place] = f"{clock[letter]:0{len(code)}}"
        elif isinstance(value, date) and code in ("m", "d"):
            parts[place] = str(value.month if code == "m" else value.day)
        elif isinstance(value, date) and code in _NAMES:
            parts[place] = value.strftime(_NAMES[code])
        else:
            return None
    if "am/pm" in codes:
        parts[codes.index("am/pm")] = "PM" if _clock(value, [])["h"] >= 12 else "AM"
    return "".join(parts)


def _clock(value: date | time | timedelta, codes: list[str]) -> dict[str, int]:
    if isinstance(value, datetime | time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    minutes, seconds = divmod(round(value.total_seconds()) if isinstance(value, timedelta) else 0, 60)
    elapsed = {code[1] for code in codes if code[0] == "[" and _CLOCK.fullmatch(code)}
    hours = minutes // 60 if "h" in elapsed else minutes // 60 % 24
    return {
        "h": (hours % 12 or 12) if "am/pm" in codes else hours,
        "m": minutes if "m" in elapsed else minutes % 60,
        "s": minutes * 60 + seconds if "s" in elapsed else seconds,
    }
