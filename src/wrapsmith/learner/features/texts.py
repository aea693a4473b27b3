"""Features of a value's text, against those of the examples."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import log

from wrapsmith.learner.features import Features
from wrapsmith.values.patterns import ANY_CURRENCY, CURRENCY_SIGN, token_shape
from wrapsmith.values.shapes import is_odd, shape_of

_PROSE = 60


@lru_cache(maxsize=8192)
def pattern_of(text: str) -> str:
    """The tokens of `text`, with any run of words as one."""
    if len(text) > _PROSE:
        return "prose"
    return re.sub(r"a(?:[ ,.'’-]+a)+", "a", CURRENCY_SIGN.sub(ANY_CURRENCY, token_shape(text)))


class TextFeatures:
    def __init__(self, examples: Sequence[str]) -> None:
        self._examples = list(dict.fromkeys(examples))[:8]
        self._shapes = tuple({shape_of(text) for text in self._examples})
        self._patterns = set(map(pattern_of, self._examples))
        self._lengths = min(map(len, self._examples)), max(map(len, self._examples))
        self._has_numbers = all("9" in pattern for pattern in self._patterns)
        ends = [{text.split()[end] for text in self._examples} for end in (0, -1) if len(self._examples) > 1]
        # Examples that differ and yet start or end alike, as `by Ann` and `by Bo` do, set a pattern.
        self._shared = [word.rstrip("s") for own in ends if len(own) == 1 and not re.search(r"\d", word := own.pop())]
        self._known: dict[str, Features] = {}

    def __call__(self, text: str) -> Features:
        if text not in self._known:
            shape, (shortest, longest) = shape_of(text), self._lengths
            differs = shape != "link" and pattern_of(text) not in self._patterns
            self._known[text] = {
                "has another shape": shape not in self._shapes,
                "has an odd shape": shape not in self._shapes and is_odd(text, self._shapes),
                "has another pattern": differs,
                "breaks a pattern of numbers": differs and self._has_numbers,
                "breaks the examples' one pattern": differs and len(self._patterns) == 1 < len(self._examples),
                "is shorter": max(log((shortest + 5) / (len(text) + 5)), 0),
                "is longer": max(log((len(text) + 5) / (longest + 5)), 0),
                "lacks the examples' word": any(word not in text for word in self._shared),
                "ends in a colon": text.endswith(":") and not self._examples[0].endswith(":"),
                "has loose marks at an end": text[0] in ",;|·-–)" or text[-1] in ",;|·-–(",
                "has an unclosed bracket": text.count("(") != text.count(")"),
            }
        return self._known[text]
