"""The keys that cut a value out of a longer text, or split a text into several values."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product
from typing import Any

from wrapsmith.values.patterns import ANY_CURRENCY, CURRENCY_SIGN, LINE_BREAK, cut, token_shape
from wrapsmith.values.text import occurrences

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\s|.", re.DOTALL)
_SEPARATOR = re.compile(r"[,;|/·•、，\n]|\s[-–&+]\s|\sand\s")
_CONTEXTS = 4
_LONGEST_SHAPE = 16


def shape_to_cut_by(value: str) -> str | None:
    shape = CURRENCY_SIGN.sub(ANY_CURRENCY, token_shape(value).replace(LINE_BREAK, " "))
    return shape if len(shape) <= _LONGEST_SHAPE and ("9" in shape or shape in ("a", ANY_CURRENCY)) else None


def cuts(text: str, start: int, end: int) -> Iterator[dict[str, Any]]:
    """Each set of keys that cuts `text[start:end]` out of `text`, the simplest first."""
    value = text[start:end]
    shape = shape_to_cut_by(value)
    afters = [None, *islice(_contexts(text[:start], leading=True), _CONTEXTS)]
    befores = [None, *islice(_contexts(text[end:], leading=False), _CONTEXTS)]
    combinations = list(product(afters, befores, [None, shape] if shape else [None]))[1:]
    # A code may have other shapes, and is still one word.
    if re.search(r"\d", value) and not re.search(r"\s", value) and shape != "9":
        combinations += [(after or " ", " ", None) for after in afters]
    elif re.fullmatch(r"\d+ ", text[:start]):  # words after a postcode, where `cut` counts the text's start as a space
        fitting = (before for before in befores if (cut(text, " ", before, None, 2) or "").strip() == value)
        yield from ({"after": " ", "occurrence": 2} | ({"before": each} if each else {}) for each in fitting)
    for after, before, kinds in sorted(combinations, key=lambda keys: keys.count(None), reverse=True):
        for occurrence in (1, -1) if kinds == "a" else (1, -1, 2, 3, -2, 4, 5):
            if (part := cut(text, after, before, kinds, occurrence)) is not None and part.strip() == value:
                keys = {"after": after, "before": before, "shape": kinds, "occurrence": occurrence}
                yield {key: given for key, given in keys.items() if given not in (None, 1)}
                # The example has one match, so it does not say whether the first or the last is meant.
                if occurrence == 1 and [after, before, kinds].count(None) == 2 and not has_words(after or before):
                    continue
                break
            if occurrence == -1 and (part is None or part == cut(text, after, before, kinds, 1)):
                break


def _contexts(text: str, *, leading: bool) -> Iterator[str]:
    """Ever longer pieces of `text` next to the value, up to three words and never a number."""
    tokens = _TOKEN.findall(text[-60:] if leading else text[:60])
    tokens = tokens[::-1] if leading else tokens
    if tokens[:1] == [LINE_BREAK]:
        yield LINE_BREAK
    tokens = [" " if token.isspace() else token for token in tokens] + [" "]
    taken: list[str] = []
    words = 0
    for token, following in pairwise(tokens):
        if token.isdigit() or words == 3:
            return
        taken.append(token)
        words += token.isalpha()
        if token == " " or (not token.isalpha() and not following.isalnum() and following != " "):
            continue
        if not leading and token.isalpha() and token.endswith("s") and len(token) > 3 and words == 1:
            yield "".join(taken)[:-1]
        # The space beyond a word keeps it from matching inside a longer one.
        piece = [*taken, " "] if following == " " and (token.isalpha() or taken[0] == " ") else taken
        yield "".join(reversed(piece) if leading else piece)


def has_words(context: str | None) -> bool:
    return context is not None and re.search(r"[^\W\d_]{2}", context) is not None


def splits(text: str, values: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The keys that split `text` into values, if the folded `values` are some of them."""
    spans = [found[0] for value in values if (found := occurrences(value, text))]
    if len(spans) < len(values):
        return
    start, end = min(spans)[0], max(spans)[1]
    between = [text[left[1] : right[0]] for left, right in pairwise(sorted(spans))]
    mark = _SEPARATOR.search(between[0] if between else text[end : end + 2] or ",")
    separator = mark[0] if mark else " " if between and between[0] == " " else None
    if separator is None:
        return
    if separator in ",/" and f"{separator} " in text:
        separator += " "
    if not text[:start].strip() or separator in text[:start]:
        yield {"split": separator}
    for after in islice(_contexts(text[:start], leading=True), _CONTEXTS):
        yield {"split": separator, "after": after}
        if separator != LINE_BREAK and LINE_BREAK in text[end:]:
            yield {"split": separator, "after": after, "before": LINE_BREAK}
