"""Learn a very long list from an excerpt of its page, in which most of the like records are left out."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

from wrapsmith.learner.index import lexicon
from wrapsmith.learner.lesson import Lesson, Pick
from wrapsmith.learner.locate.records import evenly
from wrapsmith.page import Element, Item, Node, Page
from wrapsmith.page.dom import compiled
from wrapsmith.values.negation import Not
from wrapsmith.values.text import fold
from wrapsmith.wrapper.model import Spec
from wrapsmith.wrapper.reading import locate
from wrapsmith.wrapper.scope import Scope
from wrapsmith.wrapper.witnessing import by_rule

_LARGE = 30_000  # elements
_MOST_EXAMPLES = 30  # each of which is sought in every record
_BLOCK = 60  # siblings, which stay or go together, so that a record of two to six of them stays whole
_SPREAD = 4  # blocks
_TAG = re.compile(r'<[^\s/>]+| class="[^"]*"')
_DIGITS = str.maketrans("", "", "0123456789")


class Excerpt:
    """Of a long run of siblings it keeps both ends, the examples, each build that there is, and some between."""

    def __init__(self, whole: Page, examples: Sequence[Sequence[str]]) -> None:
        self.whole = whole
        self.page = copy(whole)  # which parses it again
        self._places: dict[Node, list[int]] = {}
        """For each element that was shortened, the places that its remaining children have in the whole page."""
        for parent in _elements(compiled(f"//*[*[{_SPREAD * _BLOCK}]]")(self.page.document)):
            children = _children(parent)
            # A total is known by its sum, which takes every row.
            if self.page.document not in parent.ancestors or any(map(_is_called_a_total, children[-3:])):
                continue
            blocks = _wanted_blocks(children, examples)
            self._places[parent] = [place for place in range(len(children)) if place // _BLOCK in blocks]
            place = 0
            for node in list(parent):
                place += isinstance(node, Element)
                if place and (place - 1) // _BLOCK not in blocks:
                    node.decompose()

    def originals(self, nodes: Sequence[Node]) -> list[Node]:
        """The elements of the whole page that these are copies of."""
        found: dict[Node, Node] = {self.page.document: self.whole.document}

        def original(node: Node) -> Node:
            if node not in found and (parent := node.parent) is not None:
                theirs = _children(original(parent))
                kept = [theirs[place] for place in self._places[parent]] if parent in self._places else theirs
                found.update(zip(_children(parent), kept, strict=True))
            return found[node]

        return list(map(original, nodes))

    def stands_for_the_whole(self, spec: Spec) -> bool:
        """Whether the rules read the same in the whole page. One that counts its way to the list would not."""
        if spec.records is None or spec.records.inner or spec.templates:
            return False
        own, whole, is_spread = Scope.of(self.page), Scope.of(self.whole), bool(spec.records.span)
        anchors, all_anchors = _elements(locate(spec.records, own)), _elements(locate(spec.records, whole))
        by_anchor = {scope.node: scope for scope in whole.records(all_anchors, spread=is_spread)}
        pairs = list(zip(own.records(anchors, spread=is_spread), self.originals(anchors), strict=True))
        fields = [field for field in spec.fields.values() if not field.fields]
        return all(anchor in by_anchor for _, anchor in pairs) and all(
            by_rule(field, ours).value == by_rule(field, by_anchor[anchor]).value
            for ours, anchor in pairs[:_BLOCK]
            for field in fields
        )


def excerpts_of(lessons: Sequence[Lesson], samples: Sequence[Page]) -> dict[Page, Excerpt]:
    """For those of a list's pages that are large. A click names an element of the whole page, and so allows none."""
    large = [page for page in (*(each.page for each in lessons), *samples) if _is_large(page)]
    if not large or not all(isinstance(each.data, list | tuple) for each in lessons):
        return {}
    examples = [list(_values(record)) for lesson in lessons for record in lesson.data]
    is_clicked = any(each.not_records or each.not_values for each in lessons)
    if is_clicked or len(examples) > _MOST_EXAMPLES or any(isinstance(v, Pick) for own in examples for v in own):
        return {}
    folded = [[fold(str(value)) for value in own] for own in examples]
    return {page: Excerpt(page, folded) for page in large}


def _is_large(page: Page) -> bool:
    return len(page.html) > 4 * _LARGE and compiled(f"count(//*) > {_LARGE}")(page.document) == ["true"]


def _values(data: Any) -> Iterator[object]:
    if isinstance(data, Not):
        yield from _values(data.value)
    elif isinstance(data, Mapping | list | tuple):
        yield from (value for each in (data.values() if isinstance(data, Mapping) else data) for value in _values(each))
    elif data is not None:
        yield data


def _wanted_blocks(children: Sequence[Element], examples: Sequence[Sequence[str]]) -> set[int]:
    first_of_build: dict[str, int] = {}
    for place, child in enumerate(children):
        first_of_build.setdefault("".join(_TAG.findall(child.html)), place)
    builds = {_parts(build): place for build, place in reversed(first_of_build.items())}
    texts = fold("\0".join(child.text for child in children)).split("\0")
    places = {0, len(children) - 1, *builds.values(), *evenly(range(len(children)), _SPREAD)}
    for values in examples:
        held = Counter(place for value in values for place, text in enumerate(texts) if value in text)
        places.update(place for place, _ in held.most_common(_SPREAD))
    return {near // _BLOCK for place in places for near in (max(place - 6, 0), place + 6)}


def _parts(build: str) -> frozenset[tuple[str, bool]]:
    """Each tag with its class, and whether there are several of it."""
    return frozenset((part, count > 1) for part, count in Counter(build.translate(_DIGITS).split("<")).items())


def _is_called_a_total(row: Element) -> bool:
    return lexicon.TOTAL.fullmatch(fold(next(iter(row.stripped_strings), ""))) is not None


def _children(parent: Node) -> list[Element]:
    return _elements(compiled("*")(parent))


def _elements(items: Sequence[Item]) -> list[Element]:
    return [item for item in items if isinstance(item, Element)]
