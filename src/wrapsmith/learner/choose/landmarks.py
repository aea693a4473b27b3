"""Landmarks: a few XPaths by which to know the site's kind of page again."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from wrapsmith.learner.index.labels import is_label_like, is_marked
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.index.similarity import tag_path
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.propose.steps import bare, label_steps
from wrapsmith.wrapper.selection import select
from wrapsmith.xpath.steps import ANYWHERE, LocationPath, Step, literal

_EACH = 10
_FEW = 4


def content_landmarks(places: Sequence[IndexedNode], indexes: Sequence[PageIndex], tests: NodeTests) -> tuple[str, ...]:
    """The names around `places`, where the taught values are."""
    places = [node for node in places if node.index.source is None and node.tag not in ("meta", "title", "link")]
    around = [list(islice(_names(islice(node.ancestors_or_self(), 7), tests), 3)) for node in places]
    labels = [list(islice(_labels(node, places), 2)) for node in places]
    found = _on_all(_in_turn([*around, *labels]), indexes)
    return found if len(found) >= _FEW else found + _on_all(map(_path, places), indexes)


def frame_landmarks(region: Sequence[IndexedNode], indexes: Sequence[PageIndex], tests: NodeTests) -> tuple[str, ...]:
    """Names and links outside `region`, which holds the data. Longer ones are rarer on other sites, so come first."""
    index = indexes[0]
    region = [node for node in region if node.index is index]
    start = min((node.order for node in region if node.depth > 2), default=0)
    end = max((node.last for node in region), default=0)
    outside = [
        node for node in index.nodes[1:] if not start <= node.order <= end and node.tag not in ("html", "body", "head")
    ]
    edges = [node for pair in zip_longest(outside[:250], outside[:-250:-1]) for node in pair if node]
    shown = [node for node in edges if node.size and node.tag != "title"]
    links = [
        _anywhere(Step("a", (f"@href={literal(href)}",)))
        for node in shown
        if node.tag == "a" and 3 < len(href := node.attributes.get("href", "")) < 60 and href.isascii()
        if not any(mark in href for mark in ("?", "#", "javascript:")) and not any(map(str.isdigit, href))
    ]
    names = list(dict.fromkeys(_names((node for node in shown if node.tag != "a" and node.depth < 9), tests)))
    kinds = [sorted(_spaced(kind), key=lambda landmark: -len(landmark)) for kind in (list(dict.fromkeys(links)), names)]
    found = _on_all(_in_turn(kinds), indexes)
    if len(found) < _FEW:
        found += _on_all(chain(map(_path, outside[:_EACH]), (_path(s.parent) for s in region[:1] if s.parent)), indexes)
    return found[:_EACH]


def _spaced(landmarks: list[str]) -> list[str]:
    return landmarks[:: len(landmarks) // _EACH + 1]


def _names(nodes: Iterable[IndexedNode], tests: NodeTests) -> Iterator[str]:
    for node in nodes:
        if node.tag not in ("html", "body"):
            yield from (
                _anywhere(h.step) for h in tests.of(node, repeated=True)[:1] if h.is_lasting and h.step.test != "*"
            )


def _labels(node: IndexedNode, places: Sequence[IndexedNode]) -> Iterator[str]:
    """Where the values are themselves marked as labels are, as terms in a glossary, those are no landmarks."""
    of_values = {tag_path(place) for place in places if any(is_marked(span) for span in place.spans[:1])}
    number = node.index.span_number(node.start)
    for span in node.index.spans[max(number - 4, 0) : number + 5]:
        if is_label_like(span) and is_marked(span) and tag_path(span.node) not in of_values:
            yield from map(_anywhere, label_steps(span, span.node)[:1])


def _anywhere(step: Step) -> str:
    return str(LocationPath((ANYWHERE, step), True))


def _path(node: IndexedNode) -> str:
    return str(LocationPath(tuple(map(bare, node.path_from(node.index.root))), True))


def _in_turn(lists: Sequence[Sequence[str]]) -> Iterator[str]:
    return (item for items in zip_longest(*lists) for item in items if item)


def _on_all(landmarks: Iterable[str], indexes: Sequence[PageIndex]) -> tuple[str, ...]:
    """Those that nearly every page has: a sample may be a stray page."""
    needed = len(indexes) - (len(indexes) > 3)
    kept = (each for each in dict.fromkeys(landmarks) if sum(bool(select(each, i.scope)) for i in indexes) >= needed)
    return tuple(islice(kept, _EACH))
