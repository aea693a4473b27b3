"""Propose paths to a set of elements, of which some are known: a list's records, or a field's several values."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from wrapsmith.learner.index.labels import Label, Side, is_emphasised
from wrapsmith.learner.index.names import is_about, surroundings
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.label_paths import evidence_of
from wrapsmith.learner.propose.node_tests import tag_test
from wrapsmith.learner.propose.paths import PathGenerator
from wrapsmith.learner.propose.proposed_path import ProposedPath, along, anywhere
from wrapsmith.learner.propose.steps import bare, counted, full_path, label_steps
from wrapsmith.values.text import collapse
from wrapsmith.xpath.align import Costs
from wrapsmith.xpath.merge import CannotMerge, merge_paths
from wrapsmith.xpath.steps import ANYWHERE, LocationPath, Step, literal

COSTS = Costs(position=0.5)  # a cheaper change of position breaks ties between alignments best

_CLIMB = 3
_FURTHER_NAMED = 3
_HEADS = (3, 1)  # of each kind of evidence, to the nearest container and to the others


def set_paths(generator: PathGenerator, known: Sequence[IndexedNode], record: IndexedRecord) -> Iterator[ProposedPath]:
    first = known[0]
    if first.index is not record.index:
        record = IndexedRecord(record.scope, first.index.root, {})
    common = reduce(IndexedNode.common_ancestor, known)
    if common in known and common.parent and common is not record.anchor:
        common = common.parent
    start = ProposedPath(LocationPath(absolute=record.anchor.parent is None), None)
    for test in generator.tests.of(first, generator.field, repeated=True)[:4] if record.anchor.contains(first) else ():
        yield start.then(anywhere(test, "own name"))
        if test.looser:
            yield start.then(anywhere(test, "own name", loosely=True))
    for distance, region in enumerate(_regions(generator, common, record)):
        tails = list(
            {tail.location: tail for tail in reversed(list(_tails(generator, known, region, common)))}.values()
        )
        for head in [start] if region is record.anchor else _heads(generator, region, record, _HEADS[distance > 0]):
            yield from (_joined(head, tail) for tail in reversed(tails))
    yield from _in_run(generator, known, record)
    yield from _under_label(generator, known, record)
    if record.anchor.contains(common):
        yield _merged(known, record)


def _regions(generator: PathGenerator, common: IndexedNode, record: IndexedRecord) -> Iterator[IndexedNode]:
    """The examples' container, and those above it, since the examples may all be in one row of a grid."""
    named = 0
    for distance, region in enumerate(common.ancestors_or_self()):
        if not record.contains(region) and (distance > 1 or region.contains(record.anchor)):
            return
        is_named = named < _FURTHER_NAMED and (region.tag == "main" or generator.tests.lasting(region) is not None)
        if region is record.anchor or (region.tag != "html" and (distance < _CLIMB or is_named)):
            named += distance >= _CLIMB
            yield region


def _heads(generator: PathGenerator, region: IndexedNode, record: IndexedRecord, most: int) -> Iterator[ProposedPath]:
    taken: Counter[object] = Counter()
    for path in (*generator.paths(region, record, briefly=True), *_by_own_heading(generator, region, record)):
        if path.label and not _heads_a_list(path.label, generator.field):
            continue
        kind = (path.evidence, bool(path.tests) and path.tests[-1].node is region, path.label)
        taken[kind] += not path.is_loose
        if taken[kind] <= most and not path.is_loose and path.evidence is not Evidence.POSITION_FROM_END:
            yield path


def _heads_a_list(label: Label, field: str) -> bool:
    """Any short text may stand before a list, such as a menu's last entry."""
    span = label.span
    is_named = label.is_marked or is_about(label.text, field) or (span is not None and is_emphasised(span))
    return is_named and not label.follows and not (span and "boilerplate" in surroundings(span.node))


def _by_own_heading(generator: PathGenerator, region: IndexedNode, record: IndexedRecord) -> Iterator[ProposedPath]:
    for heading in (
        child for child in region.children[:1] if child.tag in HEADINGS - {"h1"} and not child.same_tag[1:]
    ):
        span = heading.first_span
        if span and record.contains(region) and generator.labels.may_be_label(span, generator.field):
            for step in label_steps(span, heading)[:1]:
                location = LocationPath((ANYWHERE, bare(region).where(str(step))), record.is_page)
                label = Label(collapse(span.raw), Side.HEADING, span, False)
                yield ProposedPath(location, Evidence.LABEL, ("own heading",), (), label)


def _tails(
    generator: PathGenerator, known: Sequence[IndexedNode], region: IndexedNode, common: IndexedNode
) -> Iterator[ProposedPath]:
    """Paths from `region` down to all that is like `known`."""
    first, tests = known[0], generator.tests
    chain = first.path_from(region)
    if not chain:
        yield ProposedPath(LocationPath(), None)
        return
    own = tests.of(first, generator.field, repeated=True)[:3]
    plain = list(map(bare, chain))
    if len(chain) <= 8:
        yield along(plain, None, "tags")
        for test in own:
            yield ProposedPath(LocationPath((*plain[:-1], test.step)), test.evidence, ("tags", "own name"), (test,))
        lasting = [tests.lasting(each, repeated=True) for each in chain]
        steps = tuple(test.step if test else step for test, step in zip(lasting, plain, strict=True))
        if len(chain) <= _CLIMB:
            yield ProposedPath(LocationPath(steps), None, ("all names",), tuple(filter(None, lasting)))
        yield along((plain[0], *map(counted, chain[1:])), None, "positions")
        with suppress(CannotMerge):
            below = merge_paths(
                [LocationPath(tuple(map(counted, node.path_from(common)))) for node in known[:8]], COSTS
            )
            yield along((*map(bare, common.path_from(region)), *below.steps), None, "merged")
        if len(chain) == 1 and (len(region.by_tag) > 1 or first.index.is_data):
            yield along((Step("*"),), None, "any child")
    yield replace(anywhere(tag_test(first), "tag"), evidence=None)
    yield from (anywhere(test, "own name") for test in own[:2])
    if len(chain) > 2:
        yield along((ANYWHERE, *plain[-2:]), None, "last two tags")


def _joined(head: ProposedPath, tail: ProposedPath) -> ProposedPath:
    path = head.then(tail)
    path.evidence = head.evidence if head.evidence in (Evidence.LABEL, Evidence.ID) else path.evidence or Evidence.TAG
    path.method, path.head = "", len(head.location.steps)
    return path


def _in_run(generator: PathGenerator, known: Sequence[IndexedNode], record: IndexedRecord) -> Iterator[ProposedPath]:
    """The elements are siblings of the record's anchor, or lie in them."""
    for top in (node for node in record.run if node.contains(known[0])):
        for test in (*generator.tests.of(top, repeated=True)[:2], tag_test(top)):
            head = ProposedPath(LocationPath((test.step.along("following-sibling"),)), test.evidence, ("run",), (test,))
            yield from (_joined(head, tail) for tail in _tails(generator, known[:1], top, top))


def _under_label(
    generator: PathGenerator, known: Sequence[IndexedNode], record: IndexedRecord
) -> Iterator[ProposedPath]:
    """The elements follow a label as its siblings, up to the next label."""
    first = known[0]
    for label in generator.labels_near(first, record):
        span = label.span
        assert span is not None
        common = span.node.common_ancestor(first)
        if not _heads_a_list(label, generator.field) or common is first or not record.anchor.contains(common):
            continue
        theirs = first.path_from(common)[0]
        if span.node is common:
            nearest = [Step("text()", ("contains(., ':')", 1, f"contains(., {literal(label.text)})"))]
        else:
            ours = span.node.path_from(common)[0]
            nearest = [bare(ours).where(1, *step.predicates[-1:]) for step in label_steps(span, ours)]
        for number, test in enumerate(nearest):
            step = bare(theirs).where(str(test.along("preceding-sibling")))
            location, evidence = (
                LocationPath((ANYWHERE, step), record.anchor.parent is None),
                evidence_of(label, generator.field),
            )
            head = ProposedPath(location, evidence, ("up to the next label",), (), label, is_loose=number > 0)
            yield from (_joined(head, tail) for tail in _tails(generator, known[:1], theirs, theirs))


def _merged(known: Sequence[IndexedNode], record: IndexedRecord) -> ProposedPath:
    """The first paper's method. One example alone shows no variation, so its last position is dropped."""
    merged = merge_paths([full_path(node, record.anchor) for node in known[:8]], COSTS)
    if len(set(known)) == 1 and merged.steps:
        merged = LocationPath((*merged.steps[:-1], bare(known[0])))
    return ProposedPath(
        LocationPath(merged.steps, record.anchor.parent is None), Evidence.POSITION, ("full path",), method="align"
    )
