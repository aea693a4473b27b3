"""Propose paths from a record to one element. Each kind rests on different evidence."""

from collections.abc import Container, Iterator
from dataclasses import replace

from wrapsmith.learner.index.labels import Label, Labels
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.label_paths import by_own_words, from_label, under_header
from wrapsmith.learner.propose.node_tests import By, NodeTest, NodeTests, tag_test
from wrapsmith.learner.propose.origins import Origin, grid_origins, origins
from wrapsmith.learner.propose.proposed_path import ProposedPath, along, anywhere
from wrapsmith.learner.propose.steps import bare, counted, from_the_end, full_path
from wrapsmith.xpath.steps import ANYWHERE, LocationPath

TELLING_TAGS = HEADINGS | {"title", "time", "address", "del", "s", "ins", "cite", "main"}

_NAMED_ANCESTORS = 4
_LONGEST_CHAIN = 6


class PathGenerator:
    """`anchors` are those of all the records."""

    def __init__(
        self, tests: NodeTests, labels: Labels, field: str, anchors: Container[IndexedNode | None] = ()
    ) -> None:
        self.tests, self.labels, self.field, self._anchors = tests, labels, field, anchors

    def paths(
        self, node: IndexedNode, record: IndexedRecord, start: int | None = None, *, briefly: bool = False
    ) -> Iterator[ProposedPath]:
        """`start` is where the value starts in the page's text, if not with `node`. `briefly` gives fewer."""
        if node.index is not record.index:
            for path in self._descents(node.index.root, node, briefly):
                yield replace(path, location=LocationPath(path.location.steps, True))
            return
        starts = list(self.origins(node, record))
        for origin, top in starts:
            if top is node:
                yield origin if origin.evidence else replace(origin, evidence=Evidence.SELF)
            else:
                yield from map(origin.then, self._descents(top, node, briefly or len(starts) > 2))
        if start is None and record.anchor.contains(node) and node is not record.anchor and not briefly:
            yield from by_own_words(node, record, self.field)
            yield from under_header(node, record)
        for label in self.labels_near(node, record, start):
            yield from from_label(label, node, record, self.tests, self.field)

    def labels_near(self, node: IndexedNode, record: IndexedRecord, start: int | None = None) -> Iterator[Label]:
        within = range(record.anchor.start, record.end)
        return self.labels.near(node, node.start if start is None else start, node.end, within, self.field)

    def origins(self, node: IndexedNode, record: IndexedRecord) -> Iterator[Origin]:
        yield from grid_origins(node, record, self._anchors)
        yield from origins(node, record, self.tests, self.field)

    def _descents(self, top: IndexedNode, node: IndexedNode, briefly: bool) -> Iterator[ProposedPath]:
        chain, own = node.path_from(top), self.tests.of(node, self.field)
        for test in own[: 2 if briefly else 4]:
            yield anywhere(test, "own name")
            if test.looser and not briefly:
                yield anywhere(test, "own name", loosely=True)
        for test in own[: len(chain) == 1]:
            yield ProposedPath(LocationPath((test.step,)), test.evidence, ("named child",), (test,))
        yield anywhere(tag_test(node), "own tag")
        if not own and not node.index.is_data and not briefly:
            yield along((ANYWHERE, bare(node).where("not(@class)")), Evidence.TAG, "classless")
        named = 0
        for level in range(len(chain) - 2, -1, -1):
            above, below = chain[level], chain[level + 1 :]
            tests = self.tests.of(above, self.field)[: 1 if briefly else 2]
            if above.tag in TELLING_TAGS or (node.index.is_data and len(below) < 3):
                tests = [*tests, tag_test(above)]
            named += bool(tests)
            most = _NAMED_ANCESTORS // (1 + briefly)
            for test in (each for each in tests if named <= most or (each.by is By.ID and named <= 2 * most)):
                yield from self._below(test, below, briefly)
                if test.looser and named == 1 and not briefly:
                    yield anywhere(test, "named ancestor", loosely=True).then(
                        along((ANYWHERE, bare(node)), None, "tag")
                    )
        yield along(list(map(bare, chain)), Evidence.TAG, "all tags")
        if any(len(each.same_tag) > 1 for each in chain):
            yield along(list(map(counted, chain)), Evidence.POSITION, "all positions")
            yield along(list(map(from_the_end, chain)), Evidence.POSITION_FROM_END, "all positions")
        if not briefly:
            yield ProposedPath(full_path(node, top), Evidence.POSITION, ("full path",), method="absolute")
        firsts = (
            [next(iter(self.tests.of(each)), None) for each in chain] if 1 < len(chain) <= _LONGEST_CHAIN // 2 else []
        )
        if any(firsts) and not briefly:
            steps = tuple(test.step if test else counted(each) for test, each in zip(firsts, chain, strict=True))
            evidence = firsts[-1].evidence if firsts[-1] else Evidence.POSITION
            yield ProposedPath(LocationPath(steps), evidence, ("all names",), tuple(filter(None, firsts)))

    def _below(self, test: NodeTest, below: list[IndexedNode], briefly: bool) -> Iterator[ProposedPath]:
        """From a named ancestor, down through `below`."""
        node, start = below[-1], anywhere(test, "named ancestor")
        for own in self.tests.of(node, self.field)[: 1 if briefly else 2]:
            yield start.then(anywhere(own, "own name"))
        if len(below) > _LONGEST_CHAIN:
            return
        yield start.then(along(list(map(bare, below)), None, "tags"))
        if not node.index.is_data and not briefly:
            yield start.then(along((ANYWHERE, bare(node)), None, "tag"))
        if any(len(each.same_tag) > 1 for each in below):
            for step, evidence in ((counted, Evidence.POSITION), (from_the_end, Evidence.POSITION_FROM_END)):
                yield replace(start.then(along(list(map(step, below)), None, "positions")), evidence=evidence)
