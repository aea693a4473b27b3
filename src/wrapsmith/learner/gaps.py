"""Find a value that is an element's text with something left out of its middle, such as a badge or a quotation."""

from collections.abc import Iterator, Sequence

from wrapsmith.learner.index import Index, Segment, Spot

_STARTS = 200  # texts that the value starts with, which are tried
_WIDEST_GAP = 60  # text nodes
_MOST_LEFT_OUT = 12


def with_gaps(form: str, index: Index, start: int, end: int) -> Iterator[tuple[Spot, int, tuple[Spot, ...]]]:
    """Each element that has `form` as its text, where that starts, and what must be left out of the element."""
    segments = index.segments_in(start, end)
    starts = [number for number, segment in enumerate(segments) if form.startswith(segment.text)]
    for number in starts[:_STARTS]:
        if used := _spelling(form, segments, number):
            spot = used[0].spot.meets(used[-1].spot)
            holders = {above for segment in used for above in segment.spot.lineage()}
            left_out = tuple(_others(spot, holders))
            if len(left_out) <= _MOST_LEFT_OUT and sum(each.size for each in left_out) + len(form) == spot.size:
                yield spot, used[0].start, left_out


def _spelling(form: str, segments: Sequence[Segment], first: int) -> list[Segment]:
    """The texts from `first` on that spell `form`, if any do."""
    used, done, last = [], 0, first
    for number in range(first, len(segments)):
        if number - last > _WIDEST_GAP:
            break
        if form.startswith(text := segments[number].text, done):
            used.append(segments[number])
            done, last = done + len(text), number
            if done == len(form):
                return used
    return []


def _others(spot: Spot, holders: set[Spot]) -> Iterator[Spot]:
    for child in spot.children:
        if child in holders:
            yield from _others(child, holders)
        elif child.size:
            yield child
