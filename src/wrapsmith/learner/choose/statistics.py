"""What a wrapper keeps about a field's values."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.values.shapes import shape_of
from wrapsmith.wrapper.ballots import several
from wrapsmith.wrapper.model import Profile
from wrapsmith.wrapper.profiles import profile_of

_PROFILED = 40  # records


def statistics_of(rule: Candidate, records: Sequence[IndexedRecord]) -> dict[str, Any]:
    """Those keys of a `RuleStats`."""
    values = [rule.on(record).value for record in records]
    texts = [text for value in values for text in several(value or ())]
    return {
        "fill": round(fmean(value is not None for value in values), 2),
        "seen": len(values),
        "shapes": tuple(sorted(set(map(shape_of, texts)))),
        "count": round(median(len(value) for value in values if value)) if rule.many else 0,
        "length": round(median(map(len, texts))),
        "profile": profile_in(rule, records),
    }


def profile_in(rule: Candidate, records: Sequence[IndexedRecord]) -> Profile | None:
    filled = [record for record in records if not record.is_page and rule.on(record).hits]
    hits = {record: rule.on(record).hits[0] for record in evenly(filled, _PROFILED)}
    if len(hits) < 2:
        return None
    places = [place_in(record, hit.node) for record, hit in hits.items() if hit.node]
    return profile_of([hit.text for hit in hits.values()], median(places or [0]))


def place_in(record: IndexedRecord, node: IndexedNode) -> float:
    """The share of the record's texts that come before the element."""
    if not record.contains(node):
        return 0.0
    first, own, last = map(record.index.span_number, (record.anchor.start, node.start, record.end))
    return (own - first) / max(last - first, 1)
