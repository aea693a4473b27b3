"""In JSON and XML, keys say what a value is."""

from collections.abc import Sequence

from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.xpath.steps import ANYWHERE, Step


def by_their_keys(ranking: Ranking) -> Ranking:
    """In data, a value is read by the whole path of its keys, wherever that gives as much as a search for the last."""
    exact = {ranking.outputs[each] for each in ranking.candidates if _is_by_keys(each)}
    return ranking.keeping(lambda each: not _searches_for_a_key(each) or ranking.outputs[each] not in exact)


def takes_every_item(candidate: Candidate, examples: Sequence[IndexedNode]) -> bool:
    """In data, every item of the examples' array is a record, whichever keys it has. So is every entry of their map."""
    path, first = candidate.path, examples[0]
    is_mixed_xml = len({each.tag for each in examples}) > 1 and "key" not in first.attributes
    if not first.index.is_data or is_mixed_xml:
        return True
    if path.guards or path.union or path.evidence in (Evidence.STRUCTURE, Evidence.CONTENT):
        return False
    is_map = len({each.attributes.get("key") for each in examples}) > 1
    return (path.location.steps[-1:] == (Step("*"),)) == is_map


def finds_a_namesake(candidate: Candidate, records: Sequence[IndexedRecord]) -> bool:
    """Whether it searches for a key that occurs twice, so that it would take the other where the value is absent."""
    return _searches_for_a_key(candidate) and any(candidate.on(record).second for record in records)


def _is_by_keys(candidate: Candidate) -> bool:
    steps = candidate.path.location.steps
    return candidate.reader.node.index.is_data and all(step.axis == "child" and _is_bare(step) for step in steps)


def _is_bare(step: Step) -> bool:
    """A name with a prefix is written as a test."""
    return all(str(predicate).startswith("name()=") for predicate in step.predicates)


def _searches_for_a_key(candidate: Candidate) -> bool:
    """The layers above a page's JSON and Next.js's data differ between pages, so there a search may be better."""
    holder, steps = candidate.holder, candidate.path.location.steps
    is_fixed = candidate.reader.node.index.is_data and (holder is None or holder.steps[-1][1] == "js")
    is_records = candidate.match is None
    is_search = ANYWHERE in steps and all(map(_is_bare, steps))
    return is_fixed and (not _is_by_keys(candidate) if is_records else is_search)
