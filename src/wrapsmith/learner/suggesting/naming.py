"""Name a value as a person would: by what the page calls it, and failing that by what it is."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import count, islice

from wrapsmith.learner.examples import node_numbered
from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.labels import Label, Labels, Side, cell_of, cells_above, shown_text
from wrapsmith.learner.index.lexicon import words
from wrapsmith.learner.index.names import class_names, is_generated, is_meaningful, is_struck
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.index.rows import may_be_header
from wrapsmith.learner.lesson import Pick
from wrapsmith.learner.suggesting.alignment import LABELLED
from wrapsmith.learner.suggesting.columns import Column, Place
from wrapsmith.learner.suggesting.lists import is_markup
from wrapsmith.page import Page
from wrapsmith.page.links import holds_link
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.suggest import suggest_type
from wrapsmith.values.text import fold
from wrapsmith.wrapper.scope import Scope

PLAIN = "text"

_MAIN = ("title", "name", "headline")
_LONGEST = 30
_FEW_CLASSES = 3  # more are a framework's, and speak of looks
_PROSE = 90  # characters
_COUNTED = re.compile(r"\(?\d[\d,.]*[kKmM]? ([^\W\d_]{3,})\)?(?:, .*)?")  # 412 pages
_BY_TAG = {"time": "time", "address": "address", "blockquote": "quote", "cite": "source", "figcaption": "caption"}
_BY_TYPE = {"url": "link", "integer": "number", "datetime": "date"}
_BY_ATTRIBUTE = {"datetime": "datetime", "alt": "caption", "title": "tooltip", "aria-label": "label"}


def names_for(page: Page, pick: Pick) -> list[str]:
    """What a value that was clicked might be called, the likeliest first. The last is always `text`."""
    return names_in(PageIndex(Scope.of(page)), pick)


def names_in(index: PageIndex, pick: Pick, values: Sequence[str] = ()) -> list[str]:
    """`values` are folded texts that are known to be data, and so are no labels."""
    node = node_numbered(pick.node, index)
    is_there = pick.attribute is None or pick.attribute in node.attributes
    place = Place.of(node, pick.attribute if is_there else None)
    if pick.text and not pick.attribute:
        place = Place(node, fold(pick.text), node.start_of(pick.text), None, pick.text)
    return _names(place, [place.text], None if pick.attribute else _label_of(place, values))


def _label_of(place: Place, values: Sequence[str]) -> Label | None:
    """All of `Tags: <a>x</a>, <a>y</a>` have one label."""
    first = place.node
    while first.tag == "a" and (before := first.sibling(-1)) and before.tag == "a" and first.start - before.end < 2:
        first = before
    if len(place.node.spans) > 1 and place.part is None and (own := LABELLED.fullmatch(place.text)):
        return Label(own[1], Side.INLINE)
    return Labels((), values).stated(first, place.start if first is place.node else first.start)


def unused_name(names: Sequence[str], taken: Container[str]) -> str:
    """The first that is free, or else the likeliest with a number."""
    numbered = (f"{names[0]}_{number}" if number > 1 else names[0] for number in count(1))
    return next((name for name in names if name != PLAIN and name not in taken), None) or next(
        name for name in numbered if name not in taken
    )


def named(columns: Sequence[Column]) -> dict[str, Column]:
    """A header or a label has the first claim to its name, and a text goes before an attribute."""
    shown = {each: each.shortened or each for each in columns}
    options = {each: _names(own.first, own.texts, own.label, own.many) for each, own in shown.items()}
    texts = [each for each in columns if not shown[each].first.attribute]
    if texts and is_markup(texts[0].first.node.index):
        _choose_title(texts, options)
    names: dict[Column, str] = {}

    def precedence(column: Column) -> tuple[float, ...]:
        is_stated = column.label is not None and column.label.side is not Side.KEY
        if column not in texts:
            return 1, not any(names.get(each) in _MAIN for each in _linked_by(column, texts)), -column.variety
        return 0, not (column.is_whole_cell and is_stated), not is_stated, not _is_heading(column), -len(column.cells)

    firsts = {own[0] for own in options.values()}
    for group in (texts, [each for each in columns if each not in texts]):
        for column in sorted(group, key=precedence):
            own = [options[column][0], *(name for name in options[column][1:] if name not in firsts)]
            if column not in texts and own[0] in names.values():
                owners = [*(names[each] for each in _linked_by(column, texts)), *_constant_text(column)]
                owners = [name for name in owners if name != own[0] and not name.startswith(PLAIN)]
                own = [*(f"{name}_{own[0]}" for name in owners[:1]), *own]
            names[column] = unused_name(own, set(names.values()))
    return {names[column]: column for column in columns}


def _choose_title(texts: Sequence[Column], options: dict[Column, list[str]]) -> None:
    """Of all the headings and links, one is the title: it differs from record to record, and is not a scrap."""

    def is_distinctive(column: Column) -> bool:
        return not column.many and column.variety > 0.7 * len(column.cells) and "word" in shape_of(column.texts[0])

    def merit(column: Column) -> tuple[bool, bool, bool, int]:
        is_usual = 2 * len(column.cells) > max(len(each.cells) for each in texts)
        return is_usual, column.label is not None, is_distinctive(column) and _is_heading(column), column.length

    def may_be_title(column: Column) -> bool:
        """Not a member's rank, nor the number of a post."""
        return 2 * column.variety >= len(column.cells) and any("word" in shape_of(text) for text in column.texts)

    claims = [
        each
        for each in texts
        if options[each][0] == "title" and (each.label or len(each.cells) < 3 or may_be_title(each))
    ]
    title = max(claims, key=merit, default=None)
    if not any(options[each][0] == "name" for each in texts) and (title is None or not merit(title)[0]):
        unnamed = (each for each in texts if options[each][0] == PLAIN and is_distinctive(each) and merit(each)[0])
        title = next(unnamed, title)
    for column in texts:
        options[column] = ["title"] * (column is title) + [name for name in options[column] if name != "title"]


def _is_heading(column: Column) -> bool:
    return any(node.tag in HEADINGS for node in _same_text(column.first.node))


def _linked_by(attribute: Column, texts: Sequence[Column]) -> Iterator[Column]:
    """The texts that have this attribute on them. A link may stand twice, on a picture and on the title."""
    record, (place, *_) = next(iter(attribute.cells.items()))
    value = place.node.attributes.get(place.attribute or "")
    for text in (each for each in texts if record in each.cells):
        if any(node.attributes.get(place.attribute or "") == value for node in _same_text(text.cells[record][0].node)):
            yield text


def _constant_text(link: Column) -> list[str]:
    """A link that reads `Minutes` in every record leads to the minutes."""
    nodes = [places[0].node for places in link.cells.values()]
    is_constant = len(nodes) > 1 and len({node.text for node in nodes}) == 1 and nodes[0].tag == "a"
    name = _slug(shown_text(nodes[0])) if is_constant else ""
    return [name] if name and name.count("_") < 2 else []


def _names(place: Place, texts: Sequence[str], label: Label | None, many: bool = False) -> list[str]:
    if not is_markup(place.node.index):
        hints: Iterator[str | None] = _in_data(place, label)
    else:
        hints = _of_attribute(place.node, place.attribute) if place.attribute else _of_text(place, texts, label, many)
    return list(dict.fromkeys([*filter(None, (_slug(hint or "") for hint in hints)), PLAIN]))


def _in_data(place: Place, label: Label | None) -> Iterator[str | None]:
    """Its key, and then that with the keys above it."""
    nodes = [node for node in islice(place.node.ancestors_or_self(), 3) if node.depth > 1]
    keys = [node.attributes.get("key") or node.tag.rpartition(":")[2] for node in nodes]
    keys = [
        key
        for key in ([place.attribute] if place.attribute not in (None, "href") else []) + keys
        if key and key != "item"
    ]
    yield label.text if label else None
    yield from (" ".join(reversed(keys[:number])) for number in range(1, len(keys) + 1))
    yield "value"


def _of_attribute(node: IndexedNode, attribute: str) -> Iterator[str | None]:
    if holds_link(attribute) and (node.tag == "img" or attribute == "href"):
        scheme = node.attributes[attribute].partition(":")[0]
        kind = "image" if node.tag == "img" else {"mailto": "email", "tel": "phone"}.get(scheme, "link")
        yield from (kind, f"{kind} link") if kind in ("email", "phone") else (kind,)
        yield from (f"{word} link" for word in _by_address([node]))
        yield from (f"{word} {kind}" for word in islice(_telling_words([node, *_around(node)]), 1))
        return
    yield node.attributes.get("itemprop") or node.attributes.get("property", "").rpartition(":")[2]
    if attribute.startswith("data-"):
        yield attribute.removeprefix("data-")
    yield from _telling_words([node]) if attribute not in ("alt", "datetime") else ()
    yield _BY_ATTRIBUTE.get(attribute, attribute)


def _of_text(place: Place, texts: Sequence[str], label: Label | None, many: bool) -> Iterator[str | None]:
    chain = _same_text(place.node)
    is_loose = place.part is not None and len(place.node.spans) > 1
    header = label.text if label and label.side is Side.HEADER else _unmarked_header(place.node)
    is_all_of_cell = (cell := cell_of(place.node)) is not None and cell.size == len(place.folded)
    is_stated = label is not None and label.side is not Side.HEADER and label.is_marked
    stated = label.text if label and is_stated else header if is_all_of_cell else None
    yield _of_label(stated or "")
    yield from (node.attributes.get("itemprop", "").partition(" ")[0] for node in chain)
    yield "title" if place.node.index.heading in chain else None
    kind = suggest_type(texts)
    if kind == "price" and any(map(is_struck, chain)):
        yield "old_price"
    wording = next((name for name, form in lexicon.NAMES_BY_WORDING.items() if all(map(form.fullmatch, texts))), None)
    yield wording if wording in ("discount", "time", "email", "phone") else None
    shapes = [set(shape_of(text).split()) for text in texts]
    has_numbers = all("number" in shape for shape in shapes)
    telling = [name for name in _telling_words(chain) if has_numbers or not name.startswith("price")]
    yield from (
        f"{name}s" if many and name in lexicon.TELLING and name[-1] not in "sy" else name for name in telling[:1]
    )
    if any(node.tag in HEADINGS for node in chain) and not is_loose:
        yield from ("title", "subtitle") if kind is None else ()
    yield "price" if kind == "price" else "address" if wording == "address" else None
    counted = [found[1].lower() for text in texts if (found := _COUNTED.fullmatch(text))]
    if len(counted) == len(texts) and len(set(map(words, counted))) == 1 and (len(texts) > 1 or counted[0][-1] == "s"):
        yield max(counted, key=len)
    yield wording if kind != "integer" or len(texts) > 1 else None
    yield "date" if all("date" in shape for shape in shapes) else None
    yield "price" if all("money" in shape for shape in shapes) else None
    yield _BY_TYPE.get(kind, kind) if kind not in (None, "integer", "number") else None
    yield from (_BY_TAG.get(node.tag) for node in chain)
    yield _shortened(header or "")
    yield _of_label(label.text) if label and _may_name(label.text) else None
    yield from _by_address(chain) if not is_loose else ()
    yield from (name for name in _telling_words(_around(chain[-1])) if has_numbers or not name.startswith("price"))
    is_prose = sum(map(len, texts)) > _PROSE * len(texts)
    is_link = any(node.tag == "a" for node in chain) and not is_loose
    yield "description" if is_prose and not is_link else None
    yield "title" if is_link and not kind and not many else None
    yield from _class_phrases(chain)
    yield "tags" if many else None
    yield "number" if kind in ("integer", "number") else None
    yield from _class_phrases(_around(chain[-1])[:1])


def _of_label(label: str) -> str:
    key = fold(label).rstrip(":")
    return "author" if key in lexicon.BYLINES else {"#": "number", "%": "percent"}.get(key) or _shortened(label)


def _may_name(text: str) -> bool:
    """Whether a text that stands before a value in every record, but is not marked as a label, says what it is."""
    return len(text.split()) < 3 and not re.search(r"\d", text) and not words(text) <= lexicon.PREPOSITIONS


def _by_address(chain: Sequence[IndexedNode]) -> Iterator[str]:
    """A link to `/tags/epic` is a tag."""
    for address in (node.attributes.get("href", "") for node in chain if node.tag == "a"):
        folders = [part for part in address.partition("?")[0].rstrip("/").split("/")[:-1] if part.isalpha()]
        yield from (word for folder in folders[-1:] for word in words(folder) & lexicon.LINK_FOLDERS)


def _same_text(node: IndexedNode) -> list[IndexedNode]:
    """The elements whose text is this one's, from the inside out."""
    inner = [each for each in node.descendants(4) if each.size == node.size > 0]
    return [*reversed(inner), *node.wrappers()[:4]]


def _around(node: IndexedNode) -> list[IndexedNode]:
    """Its nearest ancestors, while it is much of them."""
    above = islice(node.ancestors_or_self(), 1, 3)
    return [each for each in above if len(each.spans) <= len(node.spans) + 2 and each.tag != "body"]


def _unmarked_header(node: IndexedNode) -> str | None:
    cell = cell_of(node)
    top = next(iter(cells_above(cell)), None) if cell else None
    if top is None or top.parent is None or cell is None or cell.parent is None:
        return None
    is_bold = any(each.tag in ("b", "strong") for each in top.descendants(3)) and not any(
        each.tag in ("b", "strong") for each in cell.descendants(3)
    )
    return shown_text(top) if is_bold or may_be_header(top.parent, ()) else None


def _own_names(node: IndexedNode) -> list[str]:
    """A class with a colon, such as `hover:text-brand`, is a style for some state or screen."""
    marks = (node.attributes.get(name, "") for name in ("data-testid", "data-test", "data-qa", "id"))
    return [*(name for name in class_names(node) if ":" not in name), *filter(None, marks)]


def _content_words(name: str) -> list[str]:
    """In `review__date--small`, only `date` speaks of this element's content."""
    parts = _slug(name.partition("--")[0].rpartition("__")[2], None).split("_")
    return [each for each in parts if len(each) > 2 and each.isalpha() and not words(each) <= lexicon.ABOUT_LOOKS]


def _telling_words(nodes: Sequence[IndexedNode]) -> Iterator[str]:
    """From a name's last telling word on: `date` for `review-date`, and `price_old` for `price-old`."""
    for parts in (_content_words(name) for node in nodes for name in _own_names(node)):
        for start in [number for number, part in enumerate(parts) if words(part) & lexicon.TELLING][-1:]:
            yield " ".join(parts[start : start + 2])


def _class_phrases(nodes: Sequence[IndexedNode]) -> Iterator[str]:
    """The last words of a class that a person chose. Beside a generated class, a bare word is generated too."""
    for node in nodes:
        is_styled = any(map(is_generated, class_names(node)))
        for name in filter(is_meaningful, _own_names(node)) if len(class_names(node)) <= _FEW_CLASSES else ():
            is_jumbled = name.isalpha() and (is_styled or (len(name) < 8 and not (name.islower() or name.istitle())))
            parts = [] if is_jumbled or lexicon.STYLING.match(name) else _content_words(name)
            if parts and len(parts[-1]) > 3 and re.search("[aeiouy]", parts[-1]):
                yield from (parts[-1], " ".join(parts[-2:]))


def _shortened(label: str) -> str:
    """A long header keeps its first words, and loses its footnote marks."""
    name = _slug(re.sub(r"\[\w{1,3}\]|\(s\)", "", label).replace("%", " percent "), None)
    return name if len(name) <= _LONGEST else name[: _LONGEST + 1].rpartition("_")[0]


def _slug(text: str, limit: int | None = _LONGEST) -> str:
    """
    >>> _slug("Stock code:"), _slug("datePublished")
    ('stock_code', 'date_published')
    """
    name = "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))
    return "" if limit and len(name) > limit else name
