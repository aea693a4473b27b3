"""What a site calls its elements, and what those names say."""

import re
from enum import IntEnum
from functools import lru_cache

from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.lexicon import words
from wrapsmith.learner.index.nodes import CELLS, IndexedNode, per_node
from wrapsmith.page.text import STRUCK_TAGS
from wrapsmith.values.text import fold

IDENTIFIER = re.compile(r"[^\W\d][\w :./#-]{0,60}")

_HASH = re.compile(r"(?=.*\d)(?=.*[a-zA-Z].*\d.*[a-zA-Z]|.*\d.*[a-zA-Z].*\d|\d+[a-zA-Z])\w{5,}|\d{3,}|.*\d{4,}.*")
_JUMBLE = re.compile(r"(?=.*[A-Z].*[A-Z])(?!.*[a-z]{3})[a-zA-Z]{5,8}")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_BOILERPLATE_TAGS = frozenset({"nav", "footer", "select", "button"})


class NameKind(IntEnum):
    """What a class or an id is, from the least lasting to the most."""

    STATE = 0
    LAYOUT = 1
    GENERATED = 2
    VARIANT = 3
    MEANINGFUL = 4


class Relevance(IntEnum):
    """How closely a name or a label speaks of a field."""

    NONE = 0
    SYNONYM = 1
    SHARED_WORD = 2
    ALL_WORDS = 3
    EQUAL = 4


@lru_cache(maxsize=16384)
def name_kind(name: str) -> NameKind:
    if lexicon.STATE.fullmatch(name):
        return NameKind.STATE
    if is_generated(name):
        return NameKind.GENERATED
    if lexicon.LAYOUT.fullmatch(name):
        return NameKind.LAYOUT
    is_variant = len(name) < 3 or name[-1].isdigit() or lexicon.VARIANT.search(name)
    return NameKind.VARIANT if is_variant else NameKind.MEANINGFUL


def is_meaningful(name: str) -> bool:
    return name_kind(name) is NameKind.MEANINGFUL


@lru_cache(maxsize=16384)
def is_generated(name: str) -> bool:
    parts = re.split(r"[-_:.]+", name)
    return bool(lexicon.FRAMEWORK.fullmatch(name)) or any(_HASH.fullmatch(p) or _JUMBLE.fullmatch(p) for p in parts)


def stem(name: str) -> str | None:
    """The start of a generated name that a person chose, as `post-` in `post-1047`."""
    match = re.match(r"[A-Za-z]{3,}(?:[-_]+[A-Za-z]{3,}(?=[-_]))*[-_]*", name)
    if not match or match[0] == name or lexicon.FRAMEWORK.fullmatch(name) or is_generated(match[0]):
        return None
    return match[0] if match[0][-1] in "-_" or name[match.end() :].isdigit() else None


@lru_cache(maxsize=16384)
def relevance(name: str, field: str) -> Relevance:
    """
    >>> relevance("Lost:", "lost").name, relevance("Games lost", "lost").name, relevance("Cost", "price").name
    ('EQUAL', 'ALL_WORDS', 'SYNONYM')
    """
    own, theirs = words(field) - {"url"} or words(field), words(name)
    has_its_words = own and own == theirs and re.findall(r"\d+", name) == re.findall(r"\d+", field)
    if field and (has_its_words or _letters(name) == _letters(field) != ""):
        return Relevance.EQUAL
    shared = {word for word in own & theirs if len(word) > 2}
    if shared or any(len(word) > 4 and word in name.lower() for word in own):
        return Relevance.ALL_WORDS if own <= theirs else Relevance.SHARED_WORD
    is_synonym = any(synonym <= theirs for synonym in lexicon.SYNONYMS.get(concept_of(field) or "", ()))
    return Relevance.SYNONYM if is_synonym else Relevance.NONE


def is_about(name: str, field: str) -> bool:
    return relevance(name, field) > Relevance.SYNONYM


@lru_cache(maxsize=1024)
def concept_of(field: str) -> str | None:
    """The group of synonyms that a field's name is in."""
    own = words(field) - {"url"}
    return next((concept for concept, synonyms in lexicon.SYNONYMS.items() if own in synonyms), None)


@lru_cache(maxsize=16384)
def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", fold(name))


@per_node
def class_names(node: IndexedNode) -> list[str]:
    return [name for name in node.attributes.get("class", "").split() if name_kind(name)]


@per_node
def names_of(node: IndexedNode) -> frozenset[str]:
    """What an element's attributes say of its kind, to compare it with others."""
    own = [_names_in(name, value) for name, value in node.attributes.items() if _is_naming(name, node.tag in CELLS)]
    return own[0] if len(own) == 1 else frozenset().union(*own)


@lru_cache(maxsize=1024)
def _is_naming(attribute: str, is_a_cell: bool) -> bool:
    if lexicon.CONTENT_ATTRIBUTE.fullmatch(attribute) and not is_a_cell:
        return False
    return attribute in ("class", "id", *lexicon.SEMANTIC_ATTRIBUTES) or bool(
        lexicon.TEST_ATTRIBUTE.fullmatch(attribute)
    )


@lru_cache(maxsize=16384)
def _names_in(attribute: str, value: str) -> frozenset[str]:
    if attribute == "class":
        return frozenset(re.sub(r"\d{3,}", "#", name) for name in value.split() if name_kind(name))
    if attribute.startswith("data-") and not IDENTIFIER.fullmatch(value):
        return frozenset()
    return frozenset([f"{attribute}={re.sub(r'[0-9]+', '#', (stem(value) or '#') if is_generated(value) else value)}"])


def name_relevance(node: IndexedNode, field: str) -> Relevance:
    names = [node.tag] if node.index.is_data else (name.rpartition("=")[2] for name in names_of(node))
    return max((relevance(name, field) for name in names), default=Relevance.NONE)


@per_node
def name_words(node: IndexedNode) -> frozenset[str]:
    return words(f"{node.attributes.get('class', '')} {node.attributes.get('id', '')}")


@per_node
def is_hidden(node: IndexedNode) -> bool:
    attributes = node.attributes
    return (
        "hidden" in attributes
        or _HIDING_STYLE.search(attributes.get("style", "")) is not None
        or lexicon.FOR_SCREEN_READERS.search(attributes.get("class", "")) is not None
    )


@per_node
def is_struck(node: IndexedNode) -> bool:
    looks = f"{node.attributes.get('class', '')} {node.attributes.get('style', '')}"
    return node.tag in STRUCK_TAGS or lexicon.STRUCK.search(looks) is not None


def is_badge(node: IndexedNode) -> bool:
    return not lexicon.BADGE.isdisjoint(name_words(node))


def is_aside(name: str) -> bool:
    """Whether a name or a heading marks adverts or suggestions."""
    return not lexicon.ASIDE.isdisjoint(words(name)) or lexicon.ASIDE_HEADING.search(name) is not None


@per_node
def surroundings(node: IndexedNode) -> frozenset[str]:
    """The kinds of region that an element is in: hidden, boilerplate, aside, breadcrumb, carousel, main or header."""
    if node.parent is None or node.index.is_data or node.tag in ("html", "body"):
        return frozenset()
    outer, used = surroundings(node.parent), name_words(node)
    if node.tag == "main":
        return frozenset(["main"])
    is_small = 3 * node.size < len(node.index.text)  # what holds most of a page is its layout, whatever it is called
    kinds = {
        "hidden": is_hidden(node),
        "boilerplate": node.tag in _BOILERPLATE_TAGS or (is_small and not lexicon.BOILERPLATE.isdisjoint(used)),
        "aside": node.tag == "aside" or (is_small and not lexicon.ASIDE.isdisjoint(used)),
        "breadcrumb": is_small and not lexicon.BREADCRUMB.isdisjoint(used),
        "carousel": is_small and not lexicon.CAROUSEL.isdisjoint(used),
        "main": node.tag == "article",
        "header": node.tag == "header",
    }
    return outer.union(kind for kind, holds in kinds.items() if holds) if any(kinds.values()) else outer


def is_boilerplate(node: IndexedNode) -> bool:
    """Whether it stands where a page keeps menus, suggestions and hidden copies."""
    return not surroundings(node).isdisjoint(("hidden", "boilerplate", "aside"))
