"""Date formats, written as for `strptime`, as regular expressions that ignore the process's locale."""

import re
from functools import lru_cache

from wrapsmith.errors import WrapsmithError
from wrapsmith.values.clock import MERIDIEM, OFFSET
from wrapsmith.values.languages import date_words, written_months

# To `\w`, the vowel signs of Arabic and of India's and Thailand's scripts are no letters.
_LETTER = r"(?:[^\W\d_]|(?!\d)[\u064b-\u065f\u0900-\u0963\u0971-\u0eff])"
WORD = rf"(?<!{_LETTER}){_LETTER}+"
_ORDINAL = r"(?:(?:st|nd|rd|th|er|e|[º°ª]|\.º|:[ae]|-?го)(?![^\W\d_]))?"
_NOT_BETWEEN_DIGITS = r"(?:(?<!\d)|(?!\d))"
_IN_A_GAP = r"[\s,.'’/،॰׳\u200e\u200f-]|\b(?:of|del?|the|at)\b|\bd['’]"
_PADDING = r"[\s\u200e\u200f]?"

_DIRECTIVES = {
    "Y": r"(?P<year>\d{4})",
    "y": r"(?P<year>\d\d)",
    "m": r"(?P<month>\d\d?)",
    "B": rf"(?P<month>{WORD})\.?",
    "b": rf"(?P<month>{WORD})\.?",
    "d": rf"(?P<day>\d\d?){_ORDINAL}",
    "A": rf"{WORD}(?:-feira)?\.?",
    "a": rf"{WORD}\.?",
    "H": r"(?P<hour>\d\d?)",
    "I": r"(?P<hour>\d\d?)",
    "M": r"(?P<minute>\d\d)",
    "S": r"(?P<second>\d\d)",
    "f": r"(?P<fraction>\d+)",
    "p": rf"(?P<meridiem>{MERIDIEM})",
    "z": rf"(?P<offset>{OFFSET})",
    "Z": r"(?:(?P<offset>UTC|GMT)|[A-Z]{2,5})",
    "%": "%",
}

# The formats that learning chooses from. Each holds a whole date; a time of day is found without one.
USUAL_FORMATS = (
    *(mark.join(order) for order in (("%Y", "%m", "%d"), ("%d", "%m", "%Y"), ("%m", "%d", "%Y")) for mark in "-/."),
    *("%d %B %Y", "%B %d %Y", "%Y %B %d", "%Y年%m月%d日", "%Y년%m월%d일", "%Y%m%d", "%d %B %y", "%B %d %y"),
    *(mark.join(order) for order in (("%d", "%m", "%y"), ("%m", "%d", "%y")) for mark in "-/."),
    "%Y %d %B",
)
NAMED_FORMATS = tuple(form for form in USUAL_FORMATS if "%B" in form)
# These fit nearly every text that day-first formats fit, so they count only where no usual format does.
RARE_FORMATS = ("%y-%m-%d", "%y/%m/%d", "%y.%m.%d")


class BadDateFormat(WrapsmithError):
    """A date format cannot be used."""


@lru_cache(maxsize=1024)
def date_pattern(date_format: str, language: str | None = None) -> re.Pattern[str]:
    """A pattern that finds a date of this format in a text, with a group for each part."""
    tokens = re.findall(r"%-?.?|\s+|.", date_format.strip())
    # What a space in a format matches. It may be empty.
    fillers = "|".join([_IN_A_GAP, *map(re.escape, date_words(language) if language else ())])
    pieces = []
    for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token.isspace():
            pieces.append(f"(?:{fillers}){{0,8}}{_NOT_BETWEEN_DIGITS}")
        elif token[0] != "%":
            pieces.append(_PADDING * bool(previous) + re.escape(token) + _PADDING * bool(following))
        elif len(token) == 1 or token[-1] not in _DIRECTIVES:
            known = " ".join(f"%{letter}" for letter in _DIRECTIVES)
            raise BadDateFormat(f"The date format {date_format!r} has the unknown code {token}. Use {known}.")
        elif any(re.fullmatch("%[YymdHIMS]", neighbour) for neighbour in (previous, following)):
            # With nothing between two numbers, only their widths tell where one ends.
            pieces.append(_DIRECTIVES[token[-1]].replace(r"\d\d?)", r"\d\d)", 1))
        else:
            pieces.append(_DIRECTIVES[token[-1]])
    whole = "".join(pieces).replace("(?P<month>(?<!", f"(?P<month>{_longer_names(language)}(?<!")
    try:
        pattern = re.compile(_NOT_BETWEEN_DIGITS + whole + _NOT_BETWEEN_DIGITS, re.IGNORECASE)
    except re.error as error:
        raise BadDateFormat(f"The date format {date_format!r} gives one part twice. Remove one.") from error
    if "year" not in pattern.groupindex and not {"day", "month"} <= pattern.groupindex.keys():
        raise BadDateFormat(
            f"The date format {date_format!r} has no year, nor a day and a month to find one by. "
            "Add %Y or %y, as in %d/%m/%Y, or leave the field as text."
        )
    return pattern


def without_year(date_format: str) -> str | None:
    """The same format as a site writes it for this year. A bare 3/4 is more often something else.

    >>> without_year("%B %d, %Y"), without_year("%Y年%m月%d日"), without_year("%d/%m/%Y")
    ('%B %d', '%m月%d日', None)
    """
    if not re.search("%[Bb]|[月월]", date_format) or not re.search("%-?d", date_format):
        return None
    return re.sub(r"^%[Yy][\s,年년]*|[\s,./-]*%[Yy]", "", date_format)


def _longer_names(language: str | None) -> str:
    """Alternatives for the language's month names that are not one word, such as `tháng 4`."""
    names = [name.rstrip(".") for name in written_months(language)] if language else []
    longer = sorted((name for name in names if not re.fullmatch(WORD, name)), key=lambda name: (-len(name), name))
    return "".join(rf"(?<!{_LETTER}){re.escape(name)}(?!\d)|" for name in longer if not name[0].isdigit())
