"""The words by which sites name the same thing. Only `repair` guesses from them."""

import re
from collections.abc import Sequence

from wrapsmith.learner.names import words

Concept = tuple[frozenset[str], float]
"""Words that together name a field, and how surely."""

_ALIKE = (
    "title, name, headline",
    "author, byline, creator, writer",
    "published, date published, publish date, date, time, posted",
    "updated, modified, revised, effective, version",
    "summary, description, lead, standfirst, subtitle, excerpt, intro, abstract, subheadline",
    "paragraph, body, article body, content, text, story",
    "price, cost, amount",
    "image, photo, picture, thumbnail, cover",
    "instruction, direction, step, method, preparation",
    "yield, serving, serve, portion, make",
    "topic, tag, keyword",
    "category, genre, section, course",
    "rating, score, star",
    "brand, manufacturer, vendor, maker",
    "company, employer, organization",
    "phone, telephone, tel",
    "address, location, place",
    "sku, product id, article number, item number",
    "availability, stock",
)
_GROUPS = [[words(name) for name in group.split(", ")] for group in _ALIKE]
_EMPTY = words("url, link, item, list, main, class, container, wrapper, application, ld, json, og, entry, the, of")


def concepts(field: str, label: str | None, xpath: str) -> list[Concept]:
    """What a field may be called now: its name, the label and names that it was found by, and their synonyms."""
    own = words(field) - _EMPTY or words(field)
    found = {own: 1.0}
    if label:
        found.setdefault(words(label) - _EMPTY, 0.95)
    for name in re.findall(r"'([^']*)'", xpath)[-1:]:
        found.setdefault(words(name) - _EMPTY, 0.7)
    for group in _GROUPS:
        for name in group if own in group or any(own > each for each in group[:1]) else ():
            found.setdefault(name, 0.85 if own in group else 0.6)
    return [(names, weight) for names, weight in found.items() if names]


def affinity(name: str, meanings: Sequence[Concept]) -> float:
    """How surely `name`, which is a class, a key or a label, speaks of the field. Other words in it weaken that."""
    used = words(name)
    return max((weight * 0.92 ** len(used - names) for names, weight in meanings if names <= used), default=0.0)
