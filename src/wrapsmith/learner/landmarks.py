"""Landmarks: a few XPaths by which to know the site's kind of page again."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from wrapsmith.learner.hooks import Hooks, bare
from wrapsmith.learner.index import Index, Spot
from wrapsmith.learner.labels import Label, is_label_like, is_marked, label_steps
from wrapsmith.wrapper.selection import select
from wrapsmith.xpath.steps import ANYWHERE, Route, Step, literal

_EACH = 10
_FEW = 4


def content_landmarks(places: Sequence[Spot], indexes: Sequence[Index], hooks: Hooks) -> tuple[str, ...]:
    """The names around `places`, where the taught values are."""
    places = [spot for spot in places if spot.index.source is None and spot.tag not in ("meta", "title", "link")]
    around = [list(islice(_names(islice(spot.lineage(), 7), hooks), 3)) for spot in places]
    labels = [list(islice(_labels(spot), 2)) for spot in places]
    found = _on_all(_in_turn([*around, *labels]), indexes)
    return found if len(found) >= _FEW else found + _on_all(map(_path, places), indexes)


def frame_landmarks(region: Sequence[Spot], indexes: Sequence[Index], hooks: Hooks) -> tuple[str, ...]:
    """Names and links outside `region`, which holds the data. Longer ones are rarer on other sites, so come first."""
    index = indexes[0]
    region = [spot for spot in region if spot.index is index]
    start = min((spot.order for spot in region if spot.depth > 2), default=0)
    end = max((spot.last for spot in region), default=0)
    outside = [
        spot for spot in index.spots[1:] if not start <= spot.order <= end and spot.tag not in ("html", "body", "head")
    ]
    edges = [spot for pair in zip_longest(outside[:250], outside[:-250:-1]) for spot in pair if spot]
    shown = [spot for spot in edges if spot.size and spot.tag != "title"]
    links = [
        _anywhere(Step("a", (f"@href={literal(href)}",)))
        for spot in shown
        if spot.tag == "a" and 3 < len(href := spot.attributes.get("href", "")) < 60 and href.isascii()
        if not any(mark in href for mark in ("?", "#", "javascript:")) and not any(map(str.isdigit, href))
    ]
    names = list(dict.fromkeys(_names((spot for spot in shown if spot.tag != "a" and spot.depth < 9), hooks)))
    kinds = [sorted(_spaced(kind), key=lambda landmark: -len(landmark)) for kind in (list(dict.fromkeys(links)), names)]
    found = _on_all(_in_turn(kinds), indexes)
    if len(found) < _FEW:
        found += _on_all(chain(map(_path, outside[:_EACH]), (_path(s.parent) for s in region[:1] if s.parent)), indexes)
    return found[:_EACH]


def _spaced(landmarks: list[str]) -> list[str]:
    return landmarks[:: len(landmarks) // _EACH + 1]


def _names(spots: Iterable[Spot], hooks: Hooks) -> Iterator[str]:
    for spot in spots:
        if spot.tag not in ("html", "body"):
            yield from (
                _anywhere(h.step) for h in hooks.of(spot, repeated=True)[:1] if h.weight > 0.7 and h.step.test != "*"
            )


def _labels(spot: Spot) -> Iterator[str]:
    number = spot.index.segment_number(spot.start)
    for segment in spot.index.segments[max(number - 4, 0) : number + 5]:
        if is_label_like(segment) and is_marked(segment):
            yield from map(_anywhere, label_steps(Label(segment, 1), segment.spot)[:1])


def _anywhere(step: Step) -> str:
    return str(Route((ANYWHERE, step), True))


def _path(spot: Spot) -> str:
    return str(Route(tuple(map(bare, spot.path_from(spot.index.root))), True))


def _in_turn(lists: Sequence[Sequence[str]]) -> Iterator[str]:
    return (item for items in zip_longest(*lists) for item in items if item)


def _on_all(landmarks: Iterable[str], indexes: Sequence[Index]) -> tuple[str, ...]:
    """Those that nearly every page has: a sample may be a stray page."""
    needed = len(indexes) - (len(indexes) > 3)
    kept = (each for each in dict.fromkeys(landmarks) if sum(bool(select(each, i.scope)) for i in indexes) >= needed)
    return tuple(islice(kept, _EACH))
