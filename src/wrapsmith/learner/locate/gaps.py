"""Find a value that is an element's text with something left out of its middle, such as a badge or a quotation."""

from collections.abc import Iterator, Sequence

from wrapsmith.learner.index.nodes import IndexedNode, TextSpan
from wrapsmith.learner.index.pages import PageIndex

_STARTS = 200  # texts that the value starts with, which are tried
_WIDEST_GAP = 60  # text nodes
_MOST_LEFT_OUT = 12


def with_gaps(
    folded: str, index: PageIndex, start: int, end: int
) -> Iterator[tuple[IndexedNode, int, tuple[IndexedNode, ...]]]:
    """Each element that has `folded` as its text, where that starts, and what must be left out of the element."""
    spans = index.spans_in(start, end)
    starts = [number for number, span in enumerate(spans) if folded.startswith(span.text)]
    for number in starts[:_STARTS]:
        if used := _spelling(folded, spans, number):
            node = used[0].node.common_ancestor(used[-1].node)
            holders = {above for span in used for above in span.node.ancestors_or_self()}
            left_out = tuple(_others(node, holders))
            if len(left_out) <= _MOST_LEFT_OUT and sum(each.size for each in left_out) + len(folded) == node.size:
                yield node, used[0].start, left_out


def _spelling(folded: str, spans: Sequence[TextSpan], first: int) -> list[TextSpan]:
    """The texts from `first` on that spell `folded`, if any do."""
    used, done, last = [], 0, first
    for number in range(first, len(spans)):
        if number - last > _WIDEST_GAP:
            break
        if folded.startswith(text := spans[number].text, done):
            used.append(spans[number])
            done, last = done + len(text), number
            if done == len(folded):
                return used
    return []


def _others(node: IndexedNode, holders: set[IndexedNode]) -> Iterator[IndexedNode]:
    for child in node.children:
        if child in holders:
            yield from _others(child, holders)
        elif child.size:
            yield child
