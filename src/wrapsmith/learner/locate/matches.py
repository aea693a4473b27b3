"""Find the places where a page shows a value."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from wrapsmith.learner.examples import ExampleValue, is_alone
from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.images import Images, images_with
from wrapsmith.learner.index.labels import shown_text
from wrapsmith.learner.index.names import is_boilerplate
from wrapsmith.learner.index.nodes import IndexedNode, TextSpan
from wrapsmith.learner.index.pages import InnerDocument, PageIndex
from wrapsmith.learner.locate.gaps import with_gaps
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.values.text import collapse, fold, occurrences

_MOST = 3000  # occurrences that are looked at
_MOST_PARTS = 30
_NEAREST = 4  # occurrences on each side of a record
_SMALL_JSON = 60_000
_SHORT = 3  # characters, so few that they turn up by chance


@dataclass(frozen=True, slots=True, eq=False)
class Match:
    value: ExampleValue
    node: IndexedNode
    """The lowest element that holds the whole value."""
    folded: str
    """The value as this place spells it."""
    shown: str
    """The text or the attribute that it is, or is in."""
    start: int
    attribute: str | None = None
    is_whole: bool = True
    """It is all of the element's text, or of the attribute."""
    left_out: tuple[IndexedNode, ...] = ()
    """For a value with a gap in it, the elements of `node` that are no part of it."""

    @property
    def end(self) -> int:
        return self.start + len(self.folded)

    @property
    def is_text(self) -> bool:
        index = self.node.index
        return self.attribute is None and not (index.source and index.is_data)

    @property
    def place(self) -> tuple[IndexedNode, str | None, int]:
        return self.node, self.attribute, self.start

    @property
    def is_cut(self) -> bool:
        """Whether it is only part of a text node or of an attribute."""
        if self.is_whole or self.left_out or self.attribute:
            return not self.is_whole and not self.left_out
        index = self.node.index
        return (index.span_at(self.start).start, index.span_at(self.end - 1).end) != (self.start, self.end)

    @property
    def images(self) -> Images | None:
        """Those of the `srcset` or the style, if it is one of them."""
        is_link = self.attribute is not None and self.is_whole and self.value.may_be_link
        return images_with(self.node, self.attribute or "", self.value.link_key) if is_link else None

    @property
    def differs_in_case(self) -> bool:
        return self.value.text not in self.shown and self.value.text.casefold() in self.shown.casefold()

    @property
    def is_picked(self) -> bool:
        """Whether it is the place that was clicked. Any place will do for a typed value."""
        picked = self.value.picked
        if picked is None or self.value.attribute:
            return picked is None or (self.node is picked and self.attribute == self.value.attribute)
        return self.attribute is None and picked.contains(self.node)

    @property
    def oddities(self) -> int:
        """In how many ways it is unlike a text that a person sees, and copies whole."""
        is_link = self.is_whole and self.attribute is not None and self.value.may_be_link
        is_unseen = not self.is_text and not is_link
        return sum(
            (self.is_cut, is_unseen, is_unseen and (self.is_cut or len(self.folded) <= _SHORT), self.differs_in_case)
        )


def likeliest_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (not match.is_picked, match.oddities + is_boilerplate(match.node)))


class MatchFinder:
    """Finds one value in the records of its page."""

    def __init__(self, value: ExampleValue, index: PageIndex | None = None) -> None:
        self.value, self._index = value, index or value.index
        self._documents: list[InnerDocument] = []
        self._inner: dict[PageIndex, MatchFinder] = {}
        self._inside: dict[tuple[IndexedNode, int, bool], list[Match]] = {}

    def look_in(self, documents: list[InnerDocument]) -> None:
        """From now on, look in these too, besides the page and its plain JSON."""
        self._documents, self._inside, self._inner = documents, {}, {}

    def _in(self, index: PageIndex) -> "MatchFinder":
        if index not in self._inner:
            self._inner[index] = MatchFinder(self.value, index)
            self._inner[index].look_in(self._documents)
        return self._inner[index]

    def inside(self, record: IndexedRecord, *, with_copies: bool = False) -> list[Match]:
        """A page's JSON is slow to read, so it is searched only for a value that is not shown, or `with_copies`."""
        if record.index is not self._index:
            return self._in(record.index).inside(record)
        key = (record.anchor, record.end, with_copies)
        if key not in self._inside:
            self._inside[key] = likeliest_first(self._search(record, with_copies))
        return self._inside[key]

    def around(self, record: IndexedRecord) -> list[Match]:
        """The nearest places before and after `record`, the nearest first."""
        index, anchor, found = record.index, record.anchor, list[Match]()
        if index is not self._index:
            return self._in(index).around(record)
        for folded in self._spellings:
            offsets = [
                *islice(_find_backwards(index.text, folded, anchor.start), 4 * _NEAREST),
                *islice(_find_all(index.text, folded, record.end, len(index.text)), 4 * _NEAREST),
            ]
            found += self._in_text(folded, index, offsets)
        orders = self._attribute_orders
        first, last = bisect_left(orders, anchor.order), bisect_right(orders, record.last)
        found += self._in_attributes([*range(max(first - _NEAREST, 0), first), *range(last, len(orders))[:_NEAREST]])
        if (picked := self.value.picked) and picked.index is index and not record.contains(picked):
            found += [match for match in self.inside(IndexedRecord.at(picked)) if match.is_picked]
        return sorted(found, key=lambda match: abs(match.node.order - anchor.order))

    def _search(self, record: IndexedRecord, with_copies: bool) -> list[Match]:
        index, start, end = record.index, record.anchor.start, record.end
        if self.value.type == "pairs" and (row := self.value.picked):
            is_inside = any(map(record.contains, row.with_holders()))
            return [Match(self.value, row, self.value.folded, self.value.text, row.start)] * is_inside
        found = [
            m for each in self._spellings for m in self._in_text(each, index, _find_all(index.text, each, start, end))
        ]
        if not any(match.is_whole for match in found) and not index.is_data:
            found += [
                Match(self.value, node, self.value.folded, self.value.text, at, None, False, left_out)
                for node, at, left_out in with_gaps(self.value.folded, index, start, end)
                if not any(match.node is node and match.start == at for match in found)
            ]
        orders = self._attribute_orders
        found += self._in_attributes(range(bisect_left(orders, record.anchor.order), bisect_right(orders, record.last)))
        if any(match.is_whole and not match.images for match in found):
            found = [match for match in found if not match.images]
        is_shown = any(match.is_whole for match in found)
        for inner in index.inner if with_copies or not is_shown else ():
            if (
                record.contains(inner.holder)
                and inner not in self._documents
                and (inner.is_linked_data or not is_shown or len(inner.text) < _SMALL_JSON)
            ):
                for folded in (each for each in self._spellings if each in inner.text):
                    text = inner.index.text
                    found += self._in_text(folded, inner.index, _find_all(text, folded, 0, len(text)))
        opened = (IndexedRecord.at(each.index.root) for each in self._documents if record.contains(each.holder))
        hidden = [match for each in opened for match in self.inside(each)]
        # Where it is whole beside the other values, a part of some text is the same only by chance.
        is_whole = any(match.is_whole for match in hidden) and not self.value.picked
        return [match for match in (*found, *hidden) if match.is_whole or not is_whole]

    @cached_property
    def _spellings(self) -> list[str]:
        """The value folded, and if it has a type, the page's spellings of it."""
        value, index, found = self.value, self._index, [self.value.folded]
        if value.type == "url" and index.is_data:
            ends = (span for span in index.spans if value.folded.endswith(span.text.lstrip(".")))
            found += [span.text for span in ends if index.link_key(span.raw) == value.link_key]
        elif value.type != "text":
            holders = dict.fromkeys(
                n for span in index.spans for n in (span.node, span.node.parent) if n and n.size < 40
            )
            texts = [span.raw for span in index.spans] + [
                node.dom.text for node in holders if node.children and _is_one_value(node)
            ]
            texts += index.attributes_named(lexicon.TEXT_ATTRIBUTES)
            for text in dict.fromkeys(collapse(text) for text in texts if len(text) < 500):
                for start, end in value.spellings_in(text):
                    is_short = len(text) < end - start + 12 and is_alone(text, (start, end))
                    found.append(fold(text if is_short else text[start:end]))
        return list(dict.fromkeys(found))

    def _in_text(self, folded: str, index: PageIndex, offsets: Iterable[int]) -> Iterator[Match]:
        parts = []
        for at in islice(offsets, _MOST):
            first, last = index.span_at(at), index.span_at(at + len(folded) - 1)
            if index.is_data and first is not last and not _is_mixed(first.node.common_ancestor(last.node)):
                continue
            node = first.node.common_ancestor(last.node)
            if (first.start, last.end) == (at, at + len(folded)):
                shown = collapse(first.raw) if first is last else self.value.text
                yield Match(self.value, node, folded, shown, at, None, node.size == len(folded))
            else:
                parts.append((last.end - first.start, at, node, first, last))
        seen: set[TextSpan] = set()
        for _, at, node, first, last in sorted(parts, key=lambda part: part[:2])[: 5 * _MOST_PARTS]:
            if first not in seen and len(seen) < _MOST_PARTS:
                shown = collapse(first.raw) if first is last else shown_text(node)
                if spans := occurrences(folded, shown):
                    seen.add(first)
                    at = first.start + len(fold(shown[: spans[0][0]])) if first is last else at
                    yield Match(self.value, node, folded, shown, at, None, False)

    @cached_property
    def _attributes(self) -> list[tuple[IndexedNode, str, str, int]]:
        """In page order, each attribute that may hold the value, its spelling there, and how much else it holds."""
        index, value = self._index, self.value
        found = {
            (node, name): (node, name, folded, length - len(folded))
            for folded in reversed(self._spellings)
            for node, name, length in index.attributes_with(folded)
        }
        for node, name in index.links.get(value.link_key, ()) if value.may_be_link else ():
            found[node, name] = (node, name, value.folded, 0)
        if index.is_data and value.folded not in index.text:  # records may be keyed by one of their values
            keyed = (node for node in index.nodes if node.tag == value.text and "key" in node.attributes)
            found |= {(node, "key"): (node, "key", value.folded, 0) for node in keyed}
        if value.may_be_link:
            linked = {node for node, _, _, extra in found.values() if not extra}
            file = fold(re.split("[?#]", value.text)[0].rpartition("/")[2]) or value.folded
            for node, name, _ in index.attributes_with(file):
                if node not in linked and images_with(node, name, value.link_key):
                    found[node, name] = (node, name, value.folded, 0)
        return sorted(found.values(), key=lambda entry: entry[0].order)

    @cached_property
    def _attribute_orders(self) -> list[int]:
        return [entry[0].order for entry in self._attributes]

    def _in_attributes(self, numbers: Iterable[int]) -> Iterator[Match]:
        entries = sorted((self._attributes[number] for number in islice(numbers, _MOST)), key=lambda entry: entry[3])
        parts = 0
        for node, name, folded, extra in entries[: 5 * _MOST_PARTS]:
            shown = node.attributes[name]
            if not extra or (parts < _MOST_PARTS and occurrences(folded, shown)):
                parts += bool(extra)
                yield Match(self.value, node, folded, shown, node.start, name, not extra)


def _is_one_value(node: IndexedNode) -> bool:
    """Whether its children are the pieces of one number or date, such as a sign or a unit, and not another field."""
    return len(node.by_tag) < 2 or all(
        child.size < _SHORT + 1 or any(map(str.isdigit, child.text)) for child in node.children
    )


def occurrences_in(index: PageIndex, folded: str) -> Iterator[IndexedNode]:
    """The element in which each occurrence of a text starts."""
    return (index.span_at(at).node for at in (_find_all(index.text, folded, 0, len(index.text)) if folded else ()))


def _is_mixed(node: IndexedNode) -> bool:
    """In XML, text may run on through elements. Otherwise each is a value of its own."""
    return any(span.node is node for span in node.spans)


def _find_all(text: str, part: str, start: int, end: int) -> Iterator[int]:
    while (start := text.find(part, start, end)) >= 0:
        yield start
        start += 1


def _find_backwards(text: str, part: str, end: int) -> Iterator[int]:
    while (end := text.rfind(part, 0, end)) >= 0:
        yield end
