"""The second round: variants of good candidates, for what only the other records show."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from wrapsmith.learner.index.names import is_hidden, is_struck
from wrapsmith.learner.index.nodes import CELLS, IndexedNode
from wrapsmith.learner.index.similarity import kind_of
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate, Hit, Result
from wrapsmith.learner.propose.cuts import shape_to_cut_by
from wrapsmith.learner.propose.guards import guards
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.propose.proposed_path import Guard, ProposedPath
from wrapsmith.learner.propose.readers import ValueReader, step_to_leave_out
from wrapsmith.learner.propose.steps import attribute_step
from wrapsmith.page.links import LAZY_SOURCE
from wrapsmith.xpath.steps import ANYWHERE, LocationPath, Step

IsRight = Callable[[IndexedRecord, Result], bool]

BY_SHAPE = "cut by the examples' shape"
LAZY_IMAGE = "lazy image"
TRIMMED_UNSEEN = "without struck or hidden text"
TRIMMED_REPEATED = "without a repeated edge"
TRIMMED_ONCE = "without an edge"

_MOST_ALTERNATIVES = 4
_FIXES = 3
_LONGEST_BADGE = 20


def guarded(
    candidate: Candidate,
    records: Sequence[IndexedRecord],
    is_wrong: Callable[[IndexedRecord, Hit], bool],
    tests: NodeTests,
    *,
    by_text: bool = False,
    are_marked: bool = False,
) -> Iterator[Candidate]:
    """Drop the hits that are wrong, by what tells them, or else their records, from the others."""
    hits = [(record, hit) for record in records for hit in replace(candidate, alternatives=()).on(record).hits]
    wrong = [(record, hit.node) for record, hit in hits if hit.node and is_wrong(record, hit)]
    right = [(record, hit.node) for record, hit in hits if hit.node and not is_wrong(record, hit)]
    if not wrong or not right:
        return
    good, bad = [node for _, node in right], [node for _, node in wrong]
    if path := candidate.path.guarded(guards(good, bad, tests, by_text=bad if by_text else (), are_marked=are_marked)):
        yield candidate.varied("guarded", path=path)
    if not candidate.many and not candidate.holder:
        found = guards([record.anchor for record, _ in right], [record.anchor for record, _ in wrong], tests)
        if path := candidate.path.only_where(found):
            yield candidate.varied("guarded by its record", path=path)


def last_match(candidate: Candidate, records: Sequence[IndexedRecord]) -> Iterator[Candidate]:
    """The examples had one match, so they do not say which of several siblings is meant."""
    pairs = [(r.hits[0].node, r.second.node) for record in records if (r := candidate.on(record)).second]
    has_siblings = any(one and other and one is not other and one.parent is other.parent for one, other in pairs)
    if has_siblings and (path := candidate.path.guarded([Guard("last()", "last")])):
        yield candidate.varied("last match", path=path)


def by_shape(candidate: Candidate, examples: Sequence[str]) -> Iterator[Candidate]:
    """Examples of one shape, such as a date's, do not say whether words that another record adds to it are wanted."""
    shapes = {shape_to_cut_by(text) for text in examples}
    shape = shapes.pop() if len(shapes) == 1 else None
    if shape and shape.count("9") > 1 and not candidate.locator.cuts and not candidate.alternatives:
        reader = replace(candidate.reader, options=candidate.reader.options | {"shape": shape})
        yield candidate.varied(BY_SHAPE, reader=reader)


def trimmed(
    candidate: Candidate, shown: Sequence[IndexedRecord], records: Sequence[IndexedRecord], tests: NodeTests
) -> Iterator[Candidate]:
    """Leave out a child that no example's value has: one that is struck out or hidden, or that stands at the edge."""
    if candidate.holder or candidate.reader.tail:
        return

    def parts(own: Sequence[IndexedRecord]) -> Iterator[tuple[IndexedNode, IndexedNode]]:
        for node, text, _ in (hit for record in own for hit in candidate.on(record).hits[:30]):
            for inner in node.descendants(12) if node else ():
                if node and 0 < inner.size < node.size and (inner.size > 40 or inner.dom.text.strip()[:9] in text):
                    yield node, inner

    usual = {kind_of(inner) for _, inner in parts(shown)} if not candidate.many else set()
    extras = [(node, inner) for node, inner in parts(records) if kind_of(inner) not in usual]
    edges = [(node, inner) for node, inner in extras if _is_at_the_edge(inner, node)]
    counts = Counter(inner.text for _, inner in edges)
    groups = {
        TRIMMED_UNSEEN: [(node, inner) for node, inner in extras if is_struck(inner) or is_hidden(inner)],
        TRIMMED_REPEATED: [(node, inner) for node, inner in edges if counts[inner.text] > 1 and _is_set_apart(inner)],
        TRIMMED_ONCE: [(node, inner) for node, inner in edges if inner.attributes.get("class")],
    }
    for variant, found in groups.items():
        steps = dict.fromkeys(("" if i.parent is n else ".//") + str(step_to_leave_out(i, tests)) for n, i in found)
        if steps:
            options = candidate.reader.options
            without = " | ".join(filter(None, [options.get("without"), *islice(steps, 3)]))
            yield candidate.varied(variant, reader=replace(candidate.reader, options=options | {"without": without}))


def _is_set_apart(node: IndexedNode) -> bool:
    """A search term is highlighted wherever it stands, and is part of the value."""
    return bool(node.attributes.get("class")) and node.size <= _LONGEST_BADGE and node.text not in node.index.query


def _is_at_the_edge(inner: IndexedNode, node: IndexedNode) -> bool:
    is_a_child = inner.parent is not None and inner.parent.size == node.size
    return is_a_child and (inner.start == node.start or inner.end == node.end)


def lazy_image(candidate: Candidate, records: Sequence[IndexedRecord]) -> Iterator[Candidate]:
    """Further down a page, `src` is often a placeholder, and the address waits in another attribute."""
    name = candidate.match.attribute if candidate.match else None
    if not name or candidate.alternatives or not (name == "src" or LAZY_SOURCE.fullmatch(name)):
        return

    def reading(step: Step) -> Candidate:
        return candidate.varied(LAZY_IMAGE, reader=replace(candidate.reader, tail=(step,)))

    images = (node for record in records for node in record.nodes if node.tag == "img")
    lazy = dict.fromkeys(each for node in images for each in node.attributes if LAZY_SOURCE.fullmatch(each))
    for first in lazy if name == "src" else [name]:
        if candidate.many:
            yield reading(Step("*", (f"name()='{first}' or (name()='src' and not(../@{first}))",), "attribute"))
        else:
            yield reading(attribute_step(first)).then(reading(attribute_step("src")))


def enclosing_text(candidate: Candidate) -> Iterator[Candidate]:
    """For a record that has plain text where the examples have an icon or a link."""
    path, node = candidate.path, candidate.reader.node
    steps = path.location.steps
    is_all_of_it = node.parent is not None and node.parent.size == node.size and not candidate.reader.options
    if not steps or steps[-1].axis != "child" or not is_all_of_it or candidate.holder or candidate.many:
        return
    above = steps[:-2] if steps[-2:-1] == (ANYWHERE,) and path.grid else steps[:-1]
    if node.parent and (path.grid or above) and above[-1:] != (ANYWHERE,):
        shorter = replace(path, location=LocationPath(above, path.location.absolute), head=0)
        yield candidate.varied("enclosing text", path=shorter, reader=ValueReader(node.parent, "element"))


def or_plain_text(candidate: Candidate) -> Candidate:
    """A cell that has an icon for yes or no has words for anything else, which no taught page need show."""
    node, name = candidate.reader.node, candidate.match.attribute if candidate.match else None
    is_icon = (
        name in ("alt", "title", "aria-label") and node.parent and node.parent.tag in CELLS and not node.parent.size
    )
    text = next(enclosing_text(candidate), None) if is_icon and not candidate.alternatives else None
    return candidate.then(text) if text else candidate


def completed(
    base: Candidate, pool: Sequence[Candidate], records: Sequence[IndexedRecord], is_right: IsRight, tests: NodeTests
) -> Iterator[Candidate]:
    """Chain `base` with others of `pool` that are right where it is not. `pool` has the likeliest first."""
    chain, right = base, _right_on(base, records, is_right)
    while len(chain.alternatives) < _MOST_ALTERNATIVES:
        wrong = [record for record in records if record not in right]
        counts = {each: sum(each.on(r).value is not None and is_right(r, each.on(r)) for r in wrong) for each in pool}
        fixes = sorted((each for each in pool if counts[each]), key=lambda each: -counts[each])
        distinct = {tuple(each.on(record).value for record in records): each for each in reversed(fixes)}
        fixes = [each for each in fixes if each in distinct.values()][:_FIXES]
        options = {
            each: _right_on(each, records, is_right)
            for fix in fixes
            for each in _joined(chain, fix, records, is_right, tests)
        }
        best = max(options, key=lambda each: len(options[each]), default=None)
        if best is None or len(options[best]) <= len(right):
            return
        chain, right = best, options[best]
        yield from (each for each in options if options[each] == right)


def _right_on(candidate: Candidate, records: Sequence[IndexedRecord], is_right: IsRight) -> set[IndexedRecord]:
    return {record for record in records if is_right(record, candidate.on(record))}


def _joined(
    base: Candidate, fix: Candidate, records: Sequence[IndexedRecord], is_right: IsRight, tests: NodeTests
) -> Iterator[Candidate]:
    """Whichever goes first must give nothing where only the other is right, and may need a test for that."""
    for first, second in ((base, fix), (fix, base)):
        blocked = {
            record
            for record in records
            if first.on(record).value is not None and not is_right(record, first.on(record))
            if is_right(record, second.on(record))
        }
        if not blocked:
            yield first.then(second)
        elif not first.alternatives:
            relevant = [r for r in records if r in blocked or not is_right(r, second.on(r))]
            for each in guarded(first, relevant, lambda record, _, blocked=blocked: record in blocked, tests):  # type: ignore[misc]
                yield each.then(second)


def narrowed(path: ProposedPath, leading: int, trailing: int) -> ProposedPath | None:
    """Skip so many of the elements at the start and at the end."""
    tests = [f"position() > {leading}"] * bool(leading) + [f"position() <= last() - {trailing}"] * bool(trailing)
    return path.guarded([Guard(test, "position") for test in tests])
