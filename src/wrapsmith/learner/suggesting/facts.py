"""A page that is one record: its heading, its labelled facts and its structured data."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from math import log2

from wrapsmith.learner.features import Features
from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.labels import Label, Side, is_header_cell, is_label_like, is_marked, shown_text
from wrapsmith.learner.index.names import is_boilerplate
from wrapsmith.learner.index.nodes import CELLS, IndexedNode, TextSpan
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.suggesting.alignment import LABELLED
from wrapsmith.learner.suggesting.columns import Column, Place, Reading, columns_of
from wrapsmith.learner.suggesting.lists import RepeatedSet, is_markup
from wrapsmith.page.text import is_inline
from wrapsmith.values.text import collapse, fold

Fact = tuple[Hashable, list[Place], Label | None]
"""What it is known by on every page, its values, and its label."""

_MOST_FACTS = 30
_A_LIST = 200  # labels, which are then the entries of a list
_LONGEST_FACT = 400
_OPEN_GRAPH = ("og:title", "og:description", "og:image")


def record_features(index: PageIndex) -> Features:
    """Of the guess that the page is one record, to stand beside those of its lists."""
    heading, title = index.heading, next((node.text for node in index.nodes[:200] if node.tag == "title"), "")
    said = [
        node.attributes.get("content", "") for node in index.nodes[:300] if node.attributes.get("property") == "og:type"
    ]
    said += [thing.attributes["type"] for thing in _things(index)]
    features: Features = {
        "one record": 1,
        "one record: has a heading": heading is not None,
        "one record: the title has its heading": heading is not None and heading.text in title,
        "one record: length of its heading": min(heading.size, 60) / 30 if heading else 0,
        "one record: labels": log2(1 + len({key for key, _, _ in islice(_labelled(index), _A_LIST)})) / 3,
        "one record: text": log2(1 + len(index.text)) / 10,
        "one record: the address has a query": "?" in (index.page.url or ""),
    }
    return features | {
        f"one record: says {kind}": 1 for kind in lexicon.KINDS_OF_PAGE if kind in " ".join(said).lower()
    }


def are_facts(found: RepeatedSet) -> bool:
    """Whether they are a few lines under a heading, each with a label of its own and a short value."""
    index = found.index
    if not is_markup(index) or index.heading is None or len(found.nodes) > _MOST_FACTS:
        return False
    lines = [index.spans_in(start, end) for start, end in found.extents]
    labels = {first.text for first, *rest in lines if len(rest) == 1 and is_label_like(first) and is_marked(first)}
    return len(labels) == len(lines)


def fact_columns(pages: Sequence[IndexedRecord]) -> list[Column]:
    """Those of the first page. With more pages, those that vary, and whatever else does."""
    columns: dict[Hashable, Column] = {}
    for page in pages if is_markup(pages[0].index) else ():
        found: dict[Hashable, list[Fact]] = {}
        labelled = list(islice(_labelled(page.index), _A_LIST))
        for fact in (*_heading(page.index), *(labelled if len(labelled) < _A_LIST else ()), *_structured(page.index)):
            found.setdefault(fact[0], []).append(fact)
        for key, ((_, places, label), *others) in found.items():
            if all(other[1][0].folded == places[0].folded for other in others):  # or else it is a list's
                column = columns.setdefault(key, Column({}, Reading.ELEMENT, label=label))
                column.cells[page], column.many = places, column.many or len(places) > 1
    kept = [each for each in columns.values() if len(pages) == 1 or _varies(each, pages)]
    if len(pages) > 1 or not is_markup(pages[0].index):
        kept += _aligned(pages, kept)
    distinct: list[Column] = []
    for column in kept:
        is_stated = column.label is not None and column.label.side is not Side.KEY
        if is_stated or not any(column.values.items() <= other.values.items() for other in distinct):
            distinct.append(column)
    return distinct[:_MOST_FACTS]


def _varies(column: Column, pages: Sequence[IndexedRecord]) -> bool:
    return column.variety > 1 or len(column.cells) < len(pages)


def _aligned(pages: Sequence[IndexedRecord], known: Sequence[Column]) -> Iterator[Column]:
    """The texts and images that stand in one place on every page. In JSON or XML, every value."""
    taken = [place for each in known for place in each.cells.get(pages[0], ()) if place.node.index is pages[0].index]
    for column in columns_of(pages):
        if not is_markup(pages[0].index):
            is_item = not column.many and len(column.first.node.same_tag) > 1 and column.first.node.tag != "item"
            is_in_array = any(
                len(n.same_tag) > 1 and n.tag != "item" for n in list(column.first.node.ancestors_or_self())[1:]
            )
            yield from (
                [column] if not is_item and not is_in_array and (len(pages) == 1 or _varies(column, pages)) else ()
            )
            continue
        place = column.first
        node = place.node
        if (
            len(column.cells) < len(pages)
            or column.variety == 1
            or is_boilerplate(node)
            or not column.slot
            or column.slot.is_shaky
        ):
            continue
        if place.attribute:
            yield from [column] if node.tag == "img" and place.attribute.endswith("src") else ()
        elif _is_one_value(column) and not any(
            p.start < place.end and place.start < p.end for p in taken if not p.attribute
        ):
            taken += column.cells[pages[0]]
            yield column


def _is_one_value(column: Column) -> bool:
    node = column.first.node
    if column.many:
        return len(set(map(len, column.cells.values()))) > 1 and all(
            len(p.node.spans) == 1 or p.node.tag == "p" for p in next(iter(column.cells.values()))
        )
    return column.reading is not Reading.ELEMENT or len(node.spans) == 1 or node.tag == "p"


def _heading(index: PageIndex) -> Iterator[Fact]:
    if index.heading:
        yield "heading", [Place.of(index.heading)], None


def _labelled(index: PageIndex) -> Iterator[Fact]:
    for span in index.spans:
        if ":" in span.text[:32] or span.node.tag in ("dt", "th", "td") or index.text[span.end : span.end + 1] == ":":
            fact = _after(span) if is_label_like(span) and not LABELLED.fullmatch(span.raw) else _inline(span)
            if fact and not is_boilerplate(span.node) and span.node.tag != "title" and span.node is not index.heading:
                yield fact


def _inline(span: TextSpan) -> Fact | None:
    found = LABELLED.fullmatch(span.raw)
    if found is None or len(found[1].split()) > 3 or len(span.text) > 80 or span.node.tag == "a":
        return None
    place = Place(span.node, fold(found[2]), span.start + len(fold(found[1])), None, collapse(found[2]))
    return (label := Label(collapse(found[1]), Side.INLINE)).key, [place], label


def _after(span: TextSpan) -> Fact | None:
    label, index = Label(collapse(span.raw), Side.BEFORE, span), span.node.index
    holder, has_colon = next(reversed(span.holders), None), ":" in index.text[span.end - 1 : span.end + 1]
    start, around = span.end + (index.text[span.end : span.end + 1] == ":"), holder.parent if holder else span.node
    is_a_label = (has_colon or (holder is not None and _is_a_term(holder))) and len(label.text.split()) <= 5
    if not is_a_label or around is None or start >= around.end:
        return None
    places = _value_at(start, around, is_opened=around.start == span.start)
    text = places[0].folded
    is_a_value = re.search(r"\w", text) and len(text) < _LONGEST_FACT and not text.endswith(":")
    return (label.key, places, label) if is_a_value else None


def _is_a_term(node: IndexedNode) -> bool:
    """Whether it is a `dt`, or the first of a row's two cells."""
    is_one_of_two = node.parent is not None and len(node.parent.children) == 2
    return node.tag == "dt" or (node.tag in CELLS and is_one_of_two and not node.place and not is_header_cell(node))


def _value_at(start: int, around: IndexedNode, *, is_opened: bool) -> list[Place]:
    """The element or the text that starts there. Where the label opens a line and has it to itself, all the rest."""
    following = around.index.span_at(start)
    child = next(iter(following.node.path_from(around)), None)
    if child and child.start == start:
        places = _with_its_run(Place.of(child))
    else:
        text = (shown_text(child) if child else collapse(following.raw)).lstrip(": ")
        places = [Place(child or around, fold(text), start, None, text)]
    rest = around.index.text[places[-1].end : min(around.end, start + _LONGEST_FACT)]
    if is_opened and re.search(r"\w", rest) and ":" not in rest and is_inline(around.dom):
        text = re.split("[:：]", shown_text(around), maxsplit=1)[-1].strip()
        return [Place(around, fold(text), start, None, text)]
    return places


def _with_its_run(place: Place) -> list[Place]:
    """As in `Genres: <a>Epic</a>, <a>Space</a>`, or several `dd` after one `dt`."""
    run = [place]
    while place.part is None and place.node.tag in ("a", "dd") and (later := run[-1].node.sibling(1)):
        if later.tag != place.node.tag or not later.size or later.start - run[-1].node.end > 1:
            break
        run.append(Place.of(later))
    return run


def _things(index: PageIndex) -> Iterator[IndexedNode]:
    """What the page's JSON-LD describes, other than the site and its parts."""
    for inner in (each for each in index.inner if each.is_linked_data):
        typed = [node for node in inner.index.nodes if "type" in node.attributes]
        for node in typed:
            is_outermost = not any("type" in above.attributes for above in list(node.ancestors_or_self())[1:])
            if is_outermost and node.attributes["type"] not in lexicon.PAGE_PART_TYPES:
                yield node


def _structured(index: PageIndex) -> Iterator[Fact]:
    for thing in islice(_things(index), 1):
        yield from _terms(thing, ())
    for node in index.nodes:
        attributes = node.attributes
        if (term := attributes.get("itemprop")) and "itemscope" not in attributes and not is_boilerplate(node):
            name = next((each for each in ("content", "datetime", "src") if attributes.get(each, "").strip()), None)
            if name or node.size:
                yield ("itemprop", term), [Place.of(node, name)], None
    for node in index.nodes:
        term = node.attributes.get("property")
        is_wanted = term in _OPEN_GRAPH and (term != "og:title" or index.heading is None)
        if is_wanted and node.attributes.get("content", "").strip():
            yield term, [Place.of(node, "content")], None


def _terms(thing: IndexedNode, path: tuple[str, ...]) -> Iterator[Fact]:
    for key, nodes in thing.by_tag.items():
        texts = [next((n.by_tag[k][0] for k in lexicon.JSON_TEXTS if k in n.by_tag), n) for n in nodes]
        if key == "item" or key in lexicon.ABOUT_THE_PAGE:
            continue
        if all(each.size and not each.children for each in texts):
            yield (*path, key), [Place.of(each) for each in texts], Label(key, Side.KEY)
        elif len(nodes) == 1 and not path:
            yield from _terms(nodes[0], (key,))
