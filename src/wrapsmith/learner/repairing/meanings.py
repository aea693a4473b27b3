"""What a lost field may be called on the changed site."""

import re
from collections.abc import Sequence

from wrapsmith.learner.index.lexicon import FILLER, SYNONYMS, words

Concept = tuple[frozenset[str], float]
"""Words that together name a field, and how surely."""


def concepts(field: str, label: str | None, xpath: str) -> list[Concept]:
    """What a field may be called now: its name, the label and names that it was found by, and their synonyms."""
    own = words(field) - FILLER or words(field)
    found = {own: 1.0}
    if label:
        found.setdefault(words(label) - FILLER, 0.95)
    for name in re.findall(r"'([^']*)'", xpath)[-1:]:
        found.setdefault(words(name) - FILLER, 0.7)
    for group in SYNONYMS.values():
        for name in group if own in group or any(own > each for each in group[:1]) else ():
            found.setdefault(name, 0.85 if own in group else 0.6)
    return [(names, weight) for names, weight in found.items() if names]


def affinity(name: str, meanings: Sequence[Concept]) -> float:
    """How surely `name`, which is a class, a key or a label, speaks of the field. Other words in it weaken that."""
    used = words(name)
    return max((weight * 0.92 ** len(used - names) for names, weight in meanings if names <= used), default=0.0)
