"""The ways in which a page is changed. Each leaves a reader in no doubt of the right answer, or does nothing.

A mutation changes the layout's page in place. Its `seed` settles every choice.
"""

import random
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from bench.corpus_answers import squeezed
from bench.drift.mutations_layout import Layout, Place
from wrapsmith.page import Element, Node, Text
from wrapsmith.page.grid import Grid, enclosing
from wrapsmith.page.text import BLOCKS

CONTAINERS = frozenset({"body", "div", "section", "article", "main", "form", "li", "dd", "td"})
BOXES = frozenset({"div", "section", "article", "ul", "ol", "dl", "table", "p", "h1", "h2", "h3", "h4"})
TEXT_HOLDERS = frozenset({"a", "span", "div", "p", "td", "dd", "li", "h1", "h2", "h3", "h4"})
SHARE = 0.3  # of the places that could be wrapped, be given an advert or lose a field
WORDINGS = ("Listed {}", "{} info", "Stated {}")
ADVERT = '<a href="https://ads.example/offer">Advertisement: save on car insurance</a>'


def rename_classes(layout: Layout, seed: str) -> None:
    """Every class gets a generated name, the same wherever it stands. One that is itself a value stays."""
    shown = {place.value for place in layout.places if place.value in (place.element.attr("class") or "")}
    for element in layout.page.document.select("[class]"):
        element.attrs["class"] = " ".join(
            name if any(v in name or name in v.split() for v in shown) else _generated(seed + name)
            for name in element.attr("class").split()
        )


def wrap(layout: Layout, seed: str) -> None:
    """Some kinds of block gain a `div` around them, and some kinds of text a `span`, as if the template had."""
    kinds = {element: _kind(element) for element in layout.page.document.select("body *")}
    for element, kind in kinds.items():
        if element.tag in BOXES and element.parent.tag in CONTAINERS and _happens(f"{seed} around {kind}"):
            element.wrap(Element("div"))
        is_text = element.tag in TEXT_HOLDERS and all(isinstance(child, Text) for child in element)
        if is_text and element.text.strip() and _happens(f"{seed} inside {kind}"):
            next(iter(element)).wrap(Element("span"))


def insert_adverts(layout: Layout, seed: str) -> None:
    """Before two of a list's records, with a record's tag; and before some of the blocks that hold the values."""
    chance = random.Random(seed)
    anchors = [row.scope.node for row in layout.rows if layout.is_list and not row.scope.in_json]
    inside = {element for anchor in anchors for element in anchor.iter_elements(include_self=True)}
    for element in layout.page.document.select("body *"):
        if element in layout.around and element not in inside and element.tag in BOXES:
            is_free = not layout.is_in_a_value(element) and layout.label_before(element) is None
            if element.parent.tag in CONTAINERS and is_free and chance.random() < SHARE:
                element.insert_before(_advert("div"))
    for anchor in chance.sample(anchors, min(2, len(anchors))):
        table = enclosing(anchor, "table") if anchor.tag == "tr" else None
        if table is not None and table.select_one("[rowspan]") is None:
            advert = Element("tr")
            advert.append(_advert("td", colspan=str(len(anchor.xpath("td | th")))))
            anchor.insert_before(advert)
        elif anchor.tag in ("li", "div", "article", "section", "p"):
            anchor.insert_before(_advert(anchor.tag))
        elif anchor.tag not in ("tr", "td", "th", "tbody"):
            anchor.insert_before(_advert("div" if anchor.tag in BLOCKS else "span"))


def move_columns(layout: Layout, seed: str) -> None:
    """In a list's table with headers, the last column becomes the first. On a detail page, labelled rows move."""
    if not layout.is_list:
        _move_rows(layout)
        return
    headed = [place for place in layout.places if layout.header_of(place) is not None]
    for table in dict.fromkeys(enclosing(place.element, "table") for place in headed):
        rows = [cells for row in Grid(table).row_numbers if len(cells := row.xpath("td | th")) > 1]
        if len(set(map(len, rows))) == 1 and table.select_one("[rowspan]:not([rowspan='1'])") is None:
            for cells in rows:
                cells[0].insert_before(cells[-1].extract())


def _move_rows(layout: Layout) -> None:
    for place in {place.field: place for place in layout.places}.values():
        row = _labelled_row(layout, place)
        own = [each for each in layout.places if each.field == place.field]
        if row and layout.places_in(row) == own and not layout.is_in_a_value(row[0]):
            peers = [peer for peer in row[0].parent if isinstance(peer, Element) and peer.tag == row[0].tag]
            if peers[0] != row[0]:
                for node in row:
                    peers[0].insert_before(node.extract())
            elif len(peers) > 1:
                for node in row:
                    peers[-1].parent.append(node.extract())


def _labelled_row(layout: Layout, place: Place) -> list[Element]:
    """The block that shows a label, its value and nothing else; or a `dt` and its only `dd`."""
    label, box = layout.label_of(place), layout.box(place.element)
    if label is None:
        return []
    if getattr(label, "tag", "") == "dt" and len(label.parent.xpath("dt")) > 1:
        return [] if box.xpath("following-sibling::*[1][self::dd]") else [label, box]
    row = label.parent
    is_alone = row == place.element or squeezed(row.text) == squeezed(label.text + box.text)
    return [row] if is_alone and row.tag in ("tr", "li", "div", "p", "dl") else []


def reword_labels(layout: Layout, seed: str) -> None:
    """Each label and column header gains a word that leaves its meaning plain: `Price:` becomes `Listed price:`."""
    labels = (label for place in layout.places for label in (layout.label_of(place), layout.header_of(place)))
    for label in dict.fromkeys(label for label in labels if label is not None):
        texts = [label] if isinstance(label, Text) else [n for n in label.descendants if isinstance(n, Text)]
        if worded := next((text for text in texts if any(map(str.isalpha, text.data))), None):
            words = worded.data.strip().rstrip(": \xa0")
            wording = random.Random(seed + words).choice(WORDINGS).format(words.lower()).capitalize()
            worded.data = worded.data.replace(words, wording, 1)


def remove_a_field(layout: Layout, seed: str) -> None:
    """One field goes, with its label, from a detail page or from some of a list's records. No copy of it may remain."""
    chance = random.Random(seed)
    fields = sorted({place.field for place in layout.places})
    for field in chance.sample(fields, len(fields)) if len(layout.rows[0].cells) > 1 else []:
        records = sorted({place.record for place in layout.places if place.field == field})
        for record in chance.sample(records, max(1, round(SHARE * len(records)))):
            if doomed := _removable(layout, record, field):
                for node in doomed:
                    # A row of a list keeps its columns.
                    node.clear() if layout.is_list and getattr(node, "tag", "") in ("td", "th") else node.extract()
                layout.removed.add((record, field))
        if layout.removed:
            return


def _removable(layout: Layout, record: int, field: str) -> list[Node]:
    own = [place for place in layout.places if (place.record, place.field) == (record, field)]
    doomed = [node for p in own for node in (layout.box(p.element), layout.label_of(p)) if node is not None]
    scope = layout.rows[record].scope
    if scope.node in doomed or layout.places_in(doomed) != own or any(layout.is_in_a_value(p.element) for p in own):
        return []
    gone = {inner for node in doomed for inner in (node, *node.descendants)}
    nodes = [n for top in (scope.node, *(scope.run or ())) for n in (top, *top.descendants) if n not in gone]
    attributes = [node.attr(name) or "" for node in nodes if isinstance(node, Element) for name in node.attrs]
    rest = _trace("".join([*(node.data for node in nodes if isinstance(node, Text)), *attributes]))
    return [] if any(_trace(_without_host(place.value)) in rest for place in own) else list(dict.fromkeys(doomed))


def _without_host(value: str) -> str:
    return urlsplit(value).path.rpartition("/")[2] if value.startswith(("http://", "https://")) else value


def _trace(text: str) -> str:
    """What is left of a text however it is escaped or punctuated."""
    return "".join(filter(str.isalnum, unquote(text).casefold()))


def restyle(layout: Layout, seed: str) -> None:
    """Several changes at once, as in a redesign."""
    for mutate in (insert_adverts, wrap, rename_classes):
        mutate(layout, seed)


def _kind(element: Element) -> str:
    return " ".join(f"{e.tag}.{(e.attr('class') or '').partition(' ')[0]}" for e in (element.parent, element))


def _happens(seed: str) -> bool:
    return random.Random(seed).random() < SHARE


def _generated(seed: str) -> str:
    return f"css-{random.Random(seed).getrandbits(24):06x}"


def _advert(tag: str, **attributes: str) -> Element:
    advert = Element(tag, {"class": "advert", **attributes})
    advert.set_inner_html(ADVERT)
    return advert


MUTATIONS: dict[str, Callable[[Layout, str], None]] = {
    "rename classes": rename_classes,
    "wrap": wrap,
    "insert adverts": insert_adverts,
    "move columns or rows": move_columns,
    "reword labels": reword_labels,
    "remove a field": remove_a_field,
    "adverts, wrap and rename": restyle,
}
