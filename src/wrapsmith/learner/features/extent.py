"""Where a list starts and stops: features of an element's container, against those of the examples."""

from collections.abc import Sequence
from itertools import islice
from math import log1p

from wrapsmith.learner.features import Features
from wrapsmith.learner.index.labels import is_header_cell, is_heading, is_label_like
from wrapsmith.learner.index.names import is_aside, names_of, surroundings
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.similarity import jaccard

_LEVELS = 5


class Extent:
    def __init__(self, known: Sequence[IndexedNode]) -> None:
        self._known = list({node.parent: node for node in known}.values())[:6]
        self._features: dict[IndexedNode | None, Features] = {}

    def __call__(self, node: IndexedNode) -> Features:
        if node.parent not in self._features:
            lines = [_lines(node, known) for known in self._known]
            ours, theirs = min(lines, key=lambda pair: (_tags(pair[0]) != _tags(pair[1]), len(pair[0]) + len(pair[1])))
            self._features[node.parent] = self._of_container(ours, theirs) if ours or theirs else {}
        return self._features[node.parent]

    def _of_container(self, ours: Sequence[IndexedNode], theirs: Sequence[IndexedNode]) -> Features:
        """Each line leads from a parent up to where the two meet."""
        names = [frozenset(name for each in line for name in names_of(each)) for line in (ours, theirs)]
        classes = [frozenset(name for name in own if not name.startswith("id=")) for own in names]
        is_parallel = _tags(ours) == _tags(theirs)
        pairs = list(zip(ours, theirs, strict=False))
        regions = [surroundings(line[0]) if line else frozenset() for line in (ours, theirs)]
        features: Features = {
            "is in another container": 1,
            "is in a parallel container": is_parallel,
            "is in a container with the same names": is_parallel and classes[0] == classes[1],
            "its container is beside the examples', and alike": len(ours) == len(theirs) == 1
            and classes[0] == classes[1],
            "is in a table with the same headers": bool(pairs) and _headers(ours[0]) == _headers(theirs[0]) != "",
            "is in a table with other headers": bool(pairs) and _headers(ours[0]) != _headers(theirs[0]),
            "is boxed among the examples": not theirs,
            "is outside the examples' box": not ours,
            "containers' names differ": 1 - jaccard(*classes),
            "containers' ids differ": names[0] - classes[0] != names[1] - classes[1],
            "containers are unnamed": not names[0] and not names[1],
            "parents are of one kind": bool(pairs) and pairs[0][0].tag == pairs[0][1].tag and _share_a_name(*pairs[0]),
            "a level shares no name": is_parallel and not all(_share_a_name(*pair) for pair in pairs),
            "levels to the common ancestor": log1p(max(len(ours), len(theirs))),
            "depths differ": log1p(abs(len(ours) - len(theirs))),
            "examples are in several containers": len(self._known) > 1,
            "is under an aside's heading": _has_aside_heading(ours) and not _has_aside_heading(theirs),
            "is in a table's head or foot": any(each.tag in ("thead", "tfoot") for each in ours),
            "has left the main region": "main" in regions[1] - regions[0] and bool(ours),
        }
        if ours and theirs:
            features |= {f"is in a region: {region}": 1 for region in sorted(regions[0] - regions[1])}
            features["container has many like it"] = is_parallel and len(ours[-1].same_tag) > 3
        return features


def _lines(node: IndexedNode, known: IndexedNode) -> tuple[list[IndexedNode], list[IndexedNode]]:
    floor = node.common_ancestor(known).depth if node.index is known.index else -1
    ours, theirs = (
        [above for above in islice(each.ancestors_or_self(), 1, None if floor >= 0 else _LEVELS) if above.depth > floor]
        for each in (node, known)
    )
    is_same = floor < 0 and [(n.tag, names_of(n)) for n in ours] == [(n.tag, names_of(n)) for n in theirs]
    return ([], []) if is_same else (ours, theirs)


def _tags(line: Sequence[IndexedNode]) -> list[str]:
    return [node.tag for node in line]


def _headers(container: IndexedNode) -> str:
    table = container.parent if container.tag == "tbody" else None
    return (
        "\0".join(cell.text for cell in table.descendants(40) if cell.tag == "th" and is_header_cell(cell))
        if table
        else ""
    )


def _share_a_name(one: IndexedNode, other: IndexedNode) -> bool:
    return names_of(one) == names_of(other) or not names_of(one).isdisjoint(names_of(other))


def _has_aside_heading(line: Sequence[IndexedNode]) -> bool:
    if not line:
        return False
    number = line[0].index.span_number(line[0].start)
    nearby = line[0].index.spans[max(number - 2, 0) : number + 1]
    return any(is_heading(span) and is_label_like(span) and is_aside(span.raw) for span in nearby)
