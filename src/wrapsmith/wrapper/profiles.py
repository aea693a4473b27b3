"""Describe a column by what its values have in common. A profile holds none of the values."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

from wrapsmith.values.shapes import shape_of
from wrapsmith.wrapper.model import Profile

_PATTERNS = 4
_PATTERN_LENGTH = 12
_WORDS = 6
_FEWEST = 3  # distinct values, below which a common word may be a value
_MOST = 0.7
_WORD = re.compile(r"[^\W\d_]+")
_HOST = re.compile(r"^(?:https?:)?//[^/]*")


def pattern_of(text: str) -> str:
    """The text with `9` for each number and `a` for each word. A link keeps only the outline of its path.

    >>> pattern_of("S-23-516"), pattern_of("The Left Hand of Darkness"), pattern_of("https://a.example/item/12?x=1")
    ('a-9-9', 'a a', '/a/9?')
    """
    if shape_of(text) == "link":
        path, mark, _ = _HOST.sub("", text).partition("?")
        steps = ["9" if step.isdigit() else "a" for step in path.split("/") if step.strip(".")]
        return "/" + "/".join(steps) + mark
    pattern = _WORD.sub("a", re.sub(r"\d+", "9", text[:80]))
    return re.sub(r"a(?:[ ,.:'’&-]+a)+", "a a", pattern)[:_PATTERN_LENGTH]


def words_of(text: str) -> set[str]:
    """Of a link, those after its host."""
    return set(_WORD.findall(unquote(_HOST.sub("", text[:200])).lower()))


def variety_of(texts: Sequence[str]) -> float:
    """0 if all are equal, and 1 if no two are."""
    return round((len(set(texts)) - 1) / max(len(texts) - 1, 1), 2)


def profile_of(texts: Sequence[str], place: float) -> Profile:
    patterns = sorted(Counter(map(pattern_of, texts)).items(), key=lambda entry: (-entry[1], entry[0]))[:_PATTERNS]
    is_regular = sum(count for _, count in patterns) >= _MOST * len(texts)
    distinct = {text: words_of(text) for text in texts}
    counts = Counter(word for words in distinct.values() for word in words)
    common = {word for word, count in counts.items() if count >= max(_FEWEST, _MOST * len(distinct))}
    spells_a_value = any(words <= common and not re.search(r"\d", text) for text, words in distinct.items())
    return Profile(
        patterns=tuple(pattern for pattern, _ in patterns) if is_regular else (),
        words=() if spells_a_value else tuple(sorted(common)[:_WORDS]),
        variety=variety_of(texts),
        place=round(place, 2),
    )


def has_a_telling_pattern(value: object, profile: Profile | None) -> bool:
    """Whether it has the column's own words, or its own way of writing several numbers."""
    if profile is None or not isinstance(value, str):
        return False
    is_prose = shape_of(value) == "word"
    has_the_words = bool(profile.words) and not is_prose and words_of(value).issuperset(profile.words)
    return has_the_words or (pattern_of(value) in profile.patterns and pattern_of(value).count("9") > 1)


def new_words(texts: Sequence[str], profile: Profile) -> list[str]:
    """The words that a column of numbers has gained in every value, around what it had."""
    is_of_numbers = bool(profile.patterns) and all("9" in each and each[0] != "/" for each in profile.patterns)
    if not is_of_numbers or any(pattern_of(text) in profile.patterns for text in texts) or len(set(texts)) < _FEWEST:
        return []
    words = set.intersection(*map(words_of, texts)).difference(profile.words)
    rest = " ".join(word for word in texts[0].split() if not words_of(word) or not words_of(word) <= words)
    return sorted(words) if pattern_of(rest) in profile.patterns else []
