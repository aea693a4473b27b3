"""Try the fields' rules on an element that might be a record."""

from collections.abc import Mapping, Sequence
from itertools import islice, takewhile

from wrapsmith.learner.examples import all_values
from wrapsmith.learner.features.membership import Contents
from wrapsmith.learner.index.names import Relevance, relevance
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.placements import LONGEST_RUN
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.values.shapes import is_odd, shape_of

_MOST_FIELDS = 12


class ContentsReader:
    """`probes` has each field's rule and then some rivals. `records` are those on which they were learned."""

    def __init__(self, probes: Mapping[str, Sequence[Candidate]], records: Sequence[IndexedRecord]) -> None:
        self._known = {record.anchor: record for record in records}
        self._stops = {anchor.dom for anchor in self._known}
        self._is_spread = records[0].scope.run is not None
        examples = [record.example for record in records if record.example]
        always = [name for name in probes if all(example.get(name, True) for example in examples)] or list(probes)
        always = [name for name in always if not probes[name][0].many] or always  # a record may have none of several
        self._always = {name: probes[name] for name in always[:_MOST_FIELDS]}
        self._optional = [probes[name][0] for name in probes if name not in always][:_MOST_FIELDS]
        given = {name: [v for e in examples[:50] for v in all_values({name: e.get(name, [])})] for name in self._always}
        self._shapes = {name: {shape_of(value.text) for value in values} for name, values in given.items()}
        self._are_distinct = len({values[0].folded for values in given.values() if values}) == len(given)

    def __call__(self, node: IndexedNode) -> Contents | None:
        if not self._always:
            return Contents((node.text,), 1, 0, 0, False, False, False, 0)
        record, count = self.record_at(node), len(self._always)
        own = {name: probes[0].on(record).value for name, probes in self._always.items()}
        rivals = {
            name: next(filter(None, (each.on(record).value for each in self._always[name][1:])), None)
            for name, value in own.items()
            if value is None
        }
        values = {name: value or rivals[name] for name, value in own.items()}
        found = [value for value in values.values() if value is not None]
        has_optional = any(candidate.on(record).hits for candidate in self._optional)
        if not found and not has_optional:
            return None
        odd = [
            is_odd(value, self._shapes[name])
            for name, value in values.items()
            if isinstance(value, str) and "link" not in self._shapes[name]
        ]
        return Contents(
            tuple(values.values()),
            (count - len(rivals)) / count,
            sum(value is not None for value in rivals.values()) / count,
            sum(odd) / count,
            next(iter(values.values())) is None,
            self._are_distinct and len(set(found)) < len(found),
            has_optional,
            sum(
                isinstance(value, str) and len(value) < 40 and relevance(value, name) is Relevance.EQUAL
                for name, value in values.items()
            ),
        )

    def record_at(self, node: IndexedNode) -> IndexedRecord:
        if node not in self._known:
            later = islice(takewhile(lambda each: each not in self._stops, node.dom.next_siblings), LONGEST_RUN)
            self._known[node] = IndexedRecord.at(node, list(later) if self._is_spread else None)
        return self._known[node]
