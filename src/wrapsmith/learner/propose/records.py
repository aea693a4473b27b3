"""Propose rules for the records, given the anchors of a few."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.similarity import same_kind
from wrapsmith.learner.locate.hypotheses import RecordHypothesis
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.holders import holder_location
from wrapsmith.learner.propose.node_tests import By
from wrapsmith.learner.propose.paths import PathGenerator
from wrapsmith.learner.propose.proposed_path import Guard, ProposedPath
from wrapsmith.learner.propose.readers import ValueReader
from wrapsmith.learner.propose.sets import set_paths
from wrapsmith.learner.propose.steps import bare
from wrapsmith.xpath.steps import ANYWHERE, LocationPath, Step

_MOST_KINDS = 3
_CELLS = "a second child"


def for_records(
    generator: PathGenerator, hypothesis: RecordHypothesis, known: Sequence[IndexedNode], parent: IndexedRecord
) -> Iterator[Candidate]:
    """Rules for the elements like `known`."""
    reader = ValueReader(known[0], "records", options={"span": "siblings"} if hypothesis.is_spread else {})
    holder, period = holder_location(known[0], parent, generator.tests, repeated=True), hypothesis.period
    yield from _by_keys(generator, reader, parent)
    for path in (*set_paths(generator, known, parent), *_by_content(generator, known[0], parent)):
        yield Candidate(path, reader, None, holder)
        if period and not path.location.steps[-1].predicates:
            every = Guard(f"position() mod {period} = {known[0].position % period}", "every nth")
            yield from (Candidate(each, reader, None, holder) for each in [path.guarded([every])] if each)


def _by_keys(generator: PathGenerator, reader: ValueReader, parent: IndexedRecord) -> Iterator[Candidate]:
    """In data, the objects that have a record's keys, whatever their array is called."""
    model = reader.node
    keys = sorted((own[0] for own in model.by_tag.values() if own[0].size), key=lambda key: -len(key.tag))[:3]
    if model.index.is_data and len(keys) > 1:
        is_absolute = parent.is_page or model.index is not parent.index
        location = LocationPath((ANYWHERE, Step("*", tuple(str(bare(key)) for key in keys))), is_absolute)
        holder = holder_location(keys[0], parent, generator.tests, repeated=True)
        yield Candidate(ProposedPath(location, Evidence.STRUCTURE, ("plain content",)), reader, None, holder)


def kinds_of(nodes: Sequence[IndexedNode]) -> list[list[IndexedNode]]:
    """Groups that one path each might select: a featured record or an opening post is built unlike the rest."""
    groups: list[list[IndexedNode]] = []
    for node in nodes:
        own = (g for g in groups if g[0].tag == node.tag and (g[0].parent is node.parent or same_kind(g[0], node)))
        if group := next(own, None):
            group.append(node)
        else:
            groups.append([node])
    return groups if len(groups) <= _MOST_KINDS else []


def union(candidates: Sequence[Candidate]) -> Candidate:
    first, *others = candidates
    paths = tuple(path for each in (first, *others) for path in (replace(each.path, union=()), *each.path.union))
    return first.varied("union", path=replace(paths[0], union=paths[1:]))


def _by_content(generator: PathGenerator, model: IndexedNode, parent: IndexedRecord) -> Iterator[ProposedPath]:
    """The elements that hold what a record holds, wherever they are."""
    if model.index is not parent.index or not parent.anchor.contains(model):
        return
    start, inner = LocationPath((ANYWHERE,), parent.is_page), model.descendants(30)
    for test in [test for node in inner if (test := generator.tests.lasting(node, repeated=True))][:2]:
        inside = LocationPath((*map(bare, test.node.path_from(model)[:-1]), test.step))
        yield ProposedPath(start.then(bare(model).where(str(inside))), Evidence.CONTENT, ("named content",))
    leaves = [
        LocationPath(tuple(map(bare, node.path_from(model)))) for node in inner if node.size and not node.children
    ]
    if leaves:
        step = bare(model).where(*dict.fromkeys(map(str, leaves[:2])))
        yield ProposedPath(start.then(step), Evidence.STRUCTURE, ("plain content",))


def with_several_cells(candidate: Candidate, anchors: Sequence[IndexedNode]) -> Candidate:
    """A table with no results has one row of one cell that says so. No page that is taught shows it."""
    is_table = bool(anchors) and all(node.tag == "tr" and len(node.children) > 1 for node in anchors)
    steps, path = candidate.path.location.steps, candidate.path
    is_guarded = any(test.node in anchors and test.by is not By.TAG for test in path.tests[-1:]) or any(
        guard.kind == _CELLS for guard in path.guards
    )
    if not is_table or "span" in candidate.reader.options or not steps or is_guarded:
        return candidate
    cell = "td" if all(len(node.by_tag.get("td", ())) > 1 for node in anchors) else "*"
    guarded = path.guarded([Guard(f"{cell}[2]", _CELLS)])
    return candidate.varied("guarded", path=guarded) if guarded else candidate
