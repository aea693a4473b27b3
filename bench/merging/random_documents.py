"""The alignment paper's random documents (section 5.1): nested items and lists, whose leaves are the targets."""

import math
import string
from dataclasses import dataclass
from random import Random

from lxml import etree

from wrapsmith.xpath.steps import LocationPath, Step

# The paper gives these three chances.
ITEM_CHANCE = 0.8
WRAPPER_CHANCE = 0.2
TYPO_CHANCE = 0.05
# It gives no sizes. These were fitted to its recall.
SPINE_LENGTH = (2, 6)
LIST_WIDTH = (3, 6)
LEAF_COUNT = (12, 300)

ITEM_TAGS = ("div", "span", "p")
LIST_TAGS = (("div", "div"), ("ul", "li"), ("table", "tr", "td"))


@dataclass(frozen=True)
class Document:
    root: etree._Element
    targets: list[etree._Element]


@dataclass(frozen=True)
class Level:
    """An item is one tag. A list is a container, and the tags of each of its `width` entries."""

    container: str | None
    tags: tuple[str, ...]
    width: int


def random_document(random: Random) -> Document:
    root = etree.Element("html")
    leaves = [etree.SubElement(root, "body")]
    for level in _random_spine(random):
        leaves = [leaf for parent in leaves for leaf in _grow(parent, level, random)]
    return Document(root, leaves)


def path_to(node: etree._Element) -> LocationPath:
    lineage = reversed([node, *node.iterancestors()])
    steps = (Step(one.tag, (len(list(one.itersiblings(one.tag, preceding=True))) + 1,)) for one in lineage)
    return LocationPath(tuple(steps), absolute=True)


def _random_spine(random: Random) -> list[Level]:
    while True:
        spine = [_random_level(random) for _ in range(random.randint(*SPINE_LENGTH))]
        if LEAF_COUNT[0] <= math.prod(level.width for level in spine) <= LEAF_COUNT[1]:
            return spine


def _random_level(random: Random) -> Level:
    if random.random() < ITEM_CHANCE:
        return Level(None, (random.choice(ITEM_TAGS),), 1)
    container, *tags = random.choice(LIST_TAGS)
    return Level(container, tuple(tags), random.randint(*LIST_WIDTH))


def _grow(parent: etree._Element, level: Level, random: Random) -> list[etree._Element]:
    if level.container:
        parent = _add(parent, level.container, random)
    elif random.random() < WRAPPER_CHANCE:
        parent = _add(parent, random.choice(ITEM_TAGS), random)
    leaves = [parent] * level.width
    for tag in level.tags:
        leaves = [_add(leaf, tag, random) for leaf in leaves]
    return leaves


def _add(parent: etree._Element, tag: str, random: Random) -> etree._Element:
    letters = (random.choice(string.ascii_lowercase) if random.random() < TYPO_CHANCE else letter for letter in tag)
    return etree.SubElement(parent, "".join(letters))
