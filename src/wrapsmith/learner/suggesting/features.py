"""Named features of a repeated set, for the table `suggestion`, and of a column, for the table `column`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import log2, sqrt
from statistics import median

from wrapsmith.learner.features import BIAS, Features
from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.labels import cell_of, cells_above, is_header_cell
from wrapsmith.learner.index.names import is_hidden, is_struck, name_words, names_of, surroundings
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode, per_node
from wrapsmith.learner.index.similarity import jaccard
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.suggesting.columns import Column, Reading
from wrapsmith.learner.suggesting.lists import RepeatedSet, is_markup, parts_of, usual_parts
from wrapsmith.values.shapes import shape_of

_LOOKED_AT = 6  # records of a set
_MONEY = re.compile(r"[$£€¥]\d|\d[€£]")
_NUMBER = re.compile(r"\d")
_TAGS = HEADINGS | set("a article b dd div dl dt em font i img li p section span strong table td th time tr ul".split())  # noqa: SIM905


def _size(name: str, number: float, most: int = 8) -> str:
    """Powers of two, so that a weight need not grow in step with the number."""
    return f"{name} about {2 ** min(int(log2(max(number, 1))), most)}"


def _tag(node: IndexedNode | None) -> str:
    return "other" if node is None or node.tag not in _TAGS else "heading" if node.tag in HEADINGS else node.tag


def _flags(names: Iterable[str]) -> Features:
    return dict.fromkeys(names, 1.0)


def set_features(sets: Sequence[RepeatedSet]) -> list[Features]:
    """Each by itself, and beside the others."""
    described = [_of_data(each) if not is_markup(each.index) else _of_markup(each) for each in sets]
    worths = [each.pop("worth") for each in described]
    shown = [(each, worth) for each, worth in zip(sets, worths, strict=True) if each.index.source is None]
    most, members = max(worths, default=1), {each: frozenset(each.nodes) for each in sets}
    for each, features, worth in zip(sets, described, worths, strict=True):
        features["worth beside the best"] = worth / most
        features["log of worth beside the best"] = max(log2(worth / most), -8) / 4
        for other, its in shown if each.index.source is None else ():
            if other is not each and 3 * its > worth:
                features |= _flags(_relations(each, other, members[each], members[other]))
    return described


def _relations(
    own: RepeatedSet, other: RepeatedSet, ours: frozenset[IndexedNode], theirs: frozenset[IndexedNode]
) -> Iterator[str]:
    if ours < theirs:
        yield "a few short of another" if 5 * len(ours) > 4 * len(theirs) else "part of another"
    elif theirs < ours:
        yield "a few more than another" if 5 * len(theirs) > 4 * len(ours) else "has another as a part"
    elif own.extents[0][0] <= other.extents[0][0] and other.extents[-1][1] <= own.extents[-1][1]:
        if 10 * other.size > 7 * own.size and len(theirs) > len(ours):
            yield "groups a longer one" if len(theirs) >= 2 * len(ours) else "holds a slightly longer one"
    elif other.extents[0][0] <= own.extents[0][0] and own.extents[-1][1] <= other.extents[-1][1]:
        if len(theirs) == len(ours):
            yield "inside one as long"
        elif len(theirs) > 4:
            yield "inside a shorter one" if len(theirs) < len(ours) else "inside a longer one"


def _of_data(found: RepeatedSet) -> Features:
    nodes, some = found.nodes, evenly(found.nodes, _LOOKED_AT)
    keys = median(len(node.by_tag) for node in some)
    where = "in a script" if found.index.source else "in a page of data"
    return {
        where: 1,
        f"{where}: share of its text": found.size / len(found.index.text),
        f"{where}: {_size('keys', keys, 3)}": 1,
        "worth": data_worth(len(nodes), keys, found.size),
    }


def data_worth(count: int, keys: float, size: int) -> float:
    """Text counts for more where it is in many records, of several values each."""
    return sqrt(max(size, 1)) * min(count - 1, 12) * min(keys + 0.1, 6)


def _of_markup(found: RepeatedSet) -> Features:
    nodes, index, first = found.nodes, found.index, found.nodes[0]
    some, extents = evenly(nodes, _LOOKED_AT), evenly(found.extents, _LOOKED_AT)
    spans = [index.spans_in(start, min(end, start + 1500))[:24] for start, end in extents]
    texts = Counter(text for own in spans for text in {span.text for span in own})
    varying = [sum(2 * texts[span.text] <= max(len(spans), 2) for span in own) for own in spans]
    sizes, usual = sorted(end - start for start, end in found.extents), usual_parts(nodes)
    likeness = [jaccard(parts_of(node), usual) for node in (first, nodes[-1], *evenly(nodes, 16))]
    in_links = sum(s.end - s.start for own in spans for s in own if _is_in_link(s.node))
    link_share = in_links / max(sum(s.end - s.start for own in spans for s in own), 1)
    parents, heading = {node.parent: node for node in nodes}, index.heading
    siblings = sum(len(node.same_tag) for node in list(parents.values())[:500])
    tags = [{each.tag for each in (node, *node.descendants(40))} for node in some[:4]]
    words = [index.text[start : min(end, start + 600)] for start, end in extents]
    around = [each for each in (first.parent, first.parent and first.parent.parent) if each]
    features = {
        "worth": data_worth(len(nodes), median(varying), found.size) * (0.2 if _is_aside(first) else 1),
        "share of the text": found.size / len(index.text),
        "root of the share of the text": (found.size / len(index.text)) ** 0.5,
        "log of the count": min(log2(len(nodes)), 7) / 3,
        "is a round number": len(nodes) % 5 == 0 or len(nodes) % 12 == 0,
        "likeness": _share(likeness),
        "least likeness": min(likeness),
        "first is unlike": likeness[0] < 0.6 * median(likeness),
        "last is unlike": likeness[1] < 0.6 * median(likeness),
        "largest's share": sizes[-1] / found.size,
        "smallest is tiny": 5 * sizes[0] < median(sizes),
        "largest is huge": sizes[-1] > 6 * median(sizes),
        "some have one value": 3 * min(varying) <= median(varying),
        "link share": link_share,
        "is all links": link_share > 0.95,
        "distinct": len({index.text[a : min(b, a + 200)] for a, b in found.extents[:50]}) / len(nodes[:50]),
        "has constant text": any(count == len(spans) > 2 for count in texts.values()),
        "is spread": found.is_spread,
        "has one parent": len(parents) == 1,
        "has a parent each": len(parents) == len(nodes),
        "share of siblings": min(len(nodes) / siblings, 1),
        "density": found.size / (found.extents[-1][1] - found.extents[0][0]),
        "share a name": bool(frozenset.intersection(*map(names_of, evenly(nodes, 30)))),
        "has ids": all("id" in node.attributes for node in some),
        "has an item type": "itemtype" in first.attributes,
        "hidden": _share("hidden" in surroundings(node) for node in some),
        "have prices": _share(_MONEY.search(text) is not None for text in words),
        "have numbers": _share(_NUMBER.search(text) is not None for text in words),
        "have headings": _share(not HEADINGS.isdisjoint(own) for own in tags),
        "start": first.start / len(index.text),
        "holds the heading": heading is not None and any(a <= heading.start < b for a, b in found.extents),
        "before the heading": heading is not None and nodes[-1].end <= heading.start,
        "just after the heading": heading is not None and 0 <= first.start - heading.end < 400,
        "under headers": first.tag == "tr" and any(map(is_header_cell, cells_above(first.children[-1]))),
        "are labelled facts": _share(bool(own) and own[0].text.endswith(":") for own in spans)
        * (len(texts) > len(spans)),
        "named as no record": any(not lexicon.NO_RECORD.isdisjoint(name_words(n)) for n in (first, nodes[-1])),
    }
    features |= {
        f"have {tag}": _share(tag in own for own in tags) for tag in ("a", "img", "time", "input", "li", "tr", "p")
    }
    return features | _flags(
        [
            f"tag {_tag(first)}",
            f"count {len(nodes)}" if len(nodes) < 5 else _size("count", len(nodes)),
            _size("text", median(sizes), 11),
            _size("values", median(varying), 5),
            _size("parts", len(usual), 4),
            *(f"in {kind}" for kind in sorted(surroundings(first) & surroundings(nodes[-1]))),
            *(f"named {word}" for word in sorted(name_words(first) & lexicon.LISTS)),
            *(f"in one named {word}" for e in around for word in sorted(name_words(e) & lexicon.LISTS)),
        ]
    )


def _share(holds: Iterable[float]) -> float:
    return sum(own := list(holds)) / max(len(own), 1)


def _is_aside(node: IndexedNode) -> bool:
    return not surroundings(node).isdisjoint(("boilerplate", "aside", "breadcrumb"))


@per_node
def _is_in_link(node: IndexedNode) -> bool:
    return node.tag == "a" or (node.parent is not None and _is_in_link(node.parent))


def column_features(columns: Sequence[Column], records: Sequence[IndexedRecord]) -> list[Features]:
    seen, described = Counter[str](), []
    longest = max((_length(each) for each in columns if _is_leaf(each)), default=1)
    record_size = median(record.end - record.anchor.start for record in records) or 1
    links = Counter(link for each in columns if each.first.attribute == "href" for link in each.values.items())
    for column in columns:
        kind = _kind(column)
        features = _of_column(column, kind, len(records))
        if len(column.cells) > 0.8 * len(records) and column.variety > 1 and (_is_leaf(column) or kind != "text"):
            features[f"{kind}: number {min(seen[kind] + 1, 4)}"] = 1
            seen[kind] += 1
        features["is the longest text"] = _is_leaf(column) and _length(column) == longest
        if kind == "href":
            features |= _of_link(column, links, longest)
        elif not column.first.attribute:
            features |= _of_layout(column, record_size)
        described.append(features | {_size("columns", len(columns), 7): 1})
    return described


def _of_link(column: Column, links: Counter[tuple[IndexedRecord, tuple[str, ...]]], longest: float) -> Features:
    some = [places[0] for places in evenly(list(column.cells.values()), _LOOKED_AT)]
    page = some[0].node.index.page.base or ""
    host = "".join(page.split("/")[2:3])
    return {
        "link is repeated": _share(links[link] > 1 for link in column.values.items()),
        "link is an action": _share(lexicon.ACTION_LINK.search(each.folded) is not None for each in some),
        "link holds an address": _share(re.search("[=/]https?(?::|%3a)", each.folded) is not None for each in some),
        "link leaves the site": _share(each.text.startswith("http") and host not in each.text for each in some),
        "link has a query": _share("?" in each.folded for each in some),
        "link has a constant text": len({each.node.text for each in some}) == 1 < len(some) and some[0].node.size > 0,
        "link has the longest text": median(each.node.size for each in some) >= longest,
        "link is around an image": any(each.tag == "img" for each in some[0].node.descendants(4)),
    }


def _of_layout(column: Column, record_size: float) -> Features:
    """A text that people wrote is wanted whole, and one that a template laid out in its parts."""
    features: Features = {"share of the record": min(_length(column) / record_size, 1)}
    if (slot := column.slot) is None:
        return features
    is_part = column.reading in (Reading.TEXT_NODE, Reading.PIECE)
    around = [*[slot] * is_part, *slot.outwards()]
    features |= {
        "inside disorder": max((each.disorder for each in around if each.parent), default=0),
        "inside prose": max((each.disorder * each.loose_share for each in around), default=0),
    }
    if column.many:
        features["is a series"] = column.is_a_series
        features["several links"] = _share(_is_in_link(own[-1].node.spans[0].node) for own in column.cells.values())
    elif not is_part:
        features |= {"disorder": slot.disorder, "is prose": slot.disorder * slot.loose_share}
        features["disorder in much of the record"] = slot.disorder * features["share of the record"]
    return features


def _length(column: Column) -> float:
    return median(len(values[0]) for values in column.values.values())


def _is_leaf(column: Column) -> bool:
    place = column.first
    return not place.attribute and (place.part is not None or len(place.node.spans) == 1)


def _kind(column: Column) -> str:
    place = column.first
    if not place.attribute:
        return "several" if column.many else "text"
    if place.node.tag == "img" and place.attribute not in ("alt", "title"):
        return "image"
    return "data attribute" if place.attribute.startswith("data-") else place.attribute


def _is_in_running_text(node: IndexedNode) -> bool:
    parent = node.wrappers()[-1].parent
    return parent is not None and any(span.node is parent and span.end - span.start > 15 for span in parent.spans[:9])


def _of_column(column: Column, kind: str, count: int) -> Features:
    record, node = next(iter(column.cells)), column.first.node
    fill, variety = len(column.cells) / count, (column.variety - 1) / max(len(column.cells) - 1, 1)
    some = [places[0].node for places in evenly(list(column.cells.values()), _LOOKED_AT)]
    path = [each for each in node.path_from(record.anchor) if record.contains(each)]
    same = [*node.wrappers()[:3], *(each for each in node.descendants(3) if each.size == node.size)]
    words = frozenset().union(*map(name_words, same))
    features = BIAS | {
        "fill": fill,
        "is always there": fill == 1,
        "is rare": fill < 0.2,
        "is in one record": len(column.cells) == 1,
        "variety": variety,
        "is constant": column.variety == 1,
        f"{kind}: variety": variety,
        f"{kind}: fill": fill,
        "is shaky": column.slot is not None and column.slot.is_shaky,
        "is a whole cell": column.is_whole_cell,
        "is inside a cell": not column.is_whole_cell and record.anchor.tag == "tr" and cell_of(node) is not None,
        "is the whole record": node is record.anchor and column.reading is Reading.ELEMENT,
        "is hidden": any(map(is_hidden, path)),
        "is struck": is_struck(node),
        "is in a control": any(each.tag in ("button", "form", "label", "input") for each in path),
        f"{kind}: in a heading": any(each.tag in HEADINGS for each in (*path, *same)),
        f"{kind}: has an itemprop": any("itemprop" in each.attributes for each in same),
        f"{kind}: has no text": not node.size,
    }
    names = [kind, f"read as {column.reading}", f"{kind}: {_size('length', _length(column))}"]
    names += [f"named {word}" for word in sorted(words & (lexicon.TELLING | lexicon.CONTROLS))]
    names += ["in one named as a control"] * any(name_words(each) & lexicon.CONTROLS for each in path)
    names += [f"label {column.label.side}"] if column.label else []
    if kind == "href":
        names += [_size("link text", node.size, 6), *["link within the page"] * ("#" in column.first.folded)]
    elif not column.first.attribute:
        names += [f"tag {_tag(node)}", f"shape {shape_of(column.texts[0])}"]
        features["is in running text"] = _is_in_running_text(node)
        features["ends as a fragment"] = _share(
            text.endswith(("-", "|", ",", ":", "(")) or text[0] in "-|,.)" for text in column.texts if text
        )
        if column.reading not in (Reading.TEXT_NODE, Reading.PIECE):
            names += [_size("text nodes", median(len(each.spans) for each in some), 3)]
            features["has loose text"] = _share(
                bool(e.children) and any(s.node is e for s in e.spans[:9]) for e in some
            )
            features["is a link's text"] = any(each.tag == "a" for each in same)
            features["is paragraphs"] = _share("p" in each.by_tag or "br" in each.by_tag for each in some)
            features["has several blocks"] = (
                sum(bool(e.size) and e.tag in ("div", "td", "li", "ul", "table", *HEADINGS) for e in node.children) > 1
            )
        else:
            features["is beside other text"] = len(node.spans) > 1
            features["is among varying texts"] = len({len(each.spans) for each in some}) > 1
            features["is beside emphasis"] = _share(
                not e.by_tag.keys().isdisjoint(("b", "em", "strong", "mark")) for e in some
            )
        if column.many:
            features["number varies"] = len(set(map(len, column.cells.values()))) > 1
            features["is mostly one"] = median(map(len, column.cells.values())) == 1
    return features | _flags(names)
