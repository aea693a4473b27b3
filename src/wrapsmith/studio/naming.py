"""Suggest a name for a clicked value, from what the page calls it."""

import re
from collections.abc import Container, Iterator
from itertools import count

from wrapsmith.learner import STRUCK_TAGS, Pick, is_meaningful
from wrapsmith.page import Element
from wrapsmith.page.display import image_attribute
from wrapsmith.page.grid import Grid, enclosing
from wrapsmith.studio.likeness import classes, label_of, lineage, text_in, wrappers
from wrapsmith.values.suggest import suggest_type

_MAX_LENGTH = 30
# Most class names are about looks. These words are about content.
_TELLING = frozenset(
    """address amount author availability blurb brand byline caption category citation city company contributor date
    description discount duration email excerpt genre genres headline ingredient ingredients instruction
    instructions location name note phone price publisher quote rating score seller series sku snippet status step
    stock subject subtitle summary tag tags time title user username votes year""".split()  # noqa: SIM905
)
_ABOUT_LOOKS = frozenset(
    "body bold bottom cell content dark hidden inner item large left light link main middle primary right secondary "  # noqa: SIM905
    "small text value".split()
)
_COUNTED = re.compile(r"\d[\d,.]* ([a-z]{3,}s)(?:, .*)?")  # 412 pages
_BY_TAG = {"time": "time", "address": "address", "blockquote": "quote", "cite": "source", "figcaption": "caption"}
_BY_TYPE = {"url": "link", "integer": "number", "datetime": "date"}


def suggest_name(element: Element, pick: Pick, taken: Container[str]) -> str:
    names = names_for(element, pick)
    free = [name for name in names if name not in taken and name != "text"]
    return free[0] if free else free_name(names[0], taken)


def names_for(element: Element, pick: Pick) -> list[str]:
    """What the value might be called, the likeliest first. The last is always `text`."""
    return [name for hint in _hints(element, pick) if (name := _slug(hint or ""))]


def free_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in numbered if each not in taken)


def _hints(element: Element, pick: Pick) -> Iterator[str | None]:
    if pick.attribute:
        is_image = element.tag == "img" and pick.attribute == image_attribute(element)
        yield "image" if is_image else "link" if pick.attribute == "href" else pick.attribute.removeprefix("data-")
    else:
        chain = wrappers(element)
        if lineage(element)[0].tag != "html":  # in JSON or XML, it has a name already
            yield element.attr("key") or element.tag.rpartition(":")[2]
        yield label_of(element)
        yield _header(element)
        yield from (node.attr("itemprop") for node in chain)
        yield from _by_wording(pick.text or text_in(element), chain)
        yield _telling_word(chain)
        yield "title" if any(re.fullmatch("h[1-6]", node.tag) for node in chain) else None
        if counted := _COUNTED.fullmatch(pick.text or text_in(element)):
            yield counted[1]
        if type := suggest_type([pick.text or text_in(element)]):
            yield _BY_TYPE.get(type, type)
        yield from (_BY_TAG.get(node.tag) for node in chain)
        yield _telling_word(lineage(chain[-1])[-2::-1][:2])
        if enclosing(element, "a") is not None:
            yield "title"
        yield from (_last_word(name) for node in chain for name in classes(node) if is_meaningful(name))
    yield "text"


def _by_wording(text: str, chain: list[Element]) -> Iterator[str]:
    if any(node.tag in STRUCK_TAGS for node in chain) and suggest_type([text]) == "price":
        yield "old_price"
    if re.fullmatch(r"[-−]\d+ ?%", text):
        yield "discount"
    if re.fullmatch(r"\d\d?:\d\d ?[ap]m", text, re.IGNORECASE):
        yield "time"


def _telling_word(elements: list[Element]) -> str | None:
    names = " ".join(element.attr(name) or "" for element in elements for name in ("class", "id"))
    return next((word for word in _slug(names, limit=None).split("_") if word in _TELLING), None)


def _last_word(class_name: str) -> str | None:
    word = _slug(class_name, limit=None).rpartition("_")[2]
    return word if len(word) > 3 and word not in _ABOUT_LOOKS and not word.endswith(("row", "col")) else None


def _header(element: Element) -> str | None:
    cell = enclosing(element, "td")
    table = enclosing(cell, "table")
    if cell is None or table is None or text_in(cell) != text_in(element):
        return None
    grid = Grid(table)
    place = grid.place(cell)
    top = grid.cell(0, place[1]) if place and place[0] else None
    is_header = top is not None and (top.tag == "th" or top.closest("thead") is not None or top.select("b, strong"))
    return text_in(top) if top is not None and is_header else None


def _slug(text: str, limit: int | None = _MAX_LENGTH) -> str:
    """
    >>> _slug("Stock code:"), _slug("datePublished")
    ('stock_code', 'date_published')
    """
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    name = "_".join(words)
    return "" if name[:1].isdigit() or (limit and len(name) > limit) else name
