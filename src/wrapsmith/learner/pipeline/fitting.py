"""Whether what a candidate gives in a record agrees with the examples."""

from collections.abc import Container, Sequence

from wrapsmith.learner.examples import FieldSchema, first_missing, rejected_in, values_of
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.similarity import has_its_own
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate, Hit, Result
from wrapsmith.wrapper.ballots import several


class Constraints:
    """`anchors` are those of all the records, and `rejected` the elements that the value must not come from."""

    def __init__(
        self,
        schema: FieldSchema,
        records: Sequence[IndexedRecord],
        anchors: Container[IndexedNode | None],
        rejected: Sequence[IndexedNode],
    ) -> None:
        self._schema, self._anchors, self._rejected = schema, anchors, rejected
        self.records, self._wrong = records, {r: own for r in records if (own := rejected_in(r.example, schema.path))}
        self.has_rejections = bool(rejected or self._wrong)
        self.names_a_wrong_value = self.has_rejections or any(r.example.get(schema.name) == [] for r in records)
        self.judged = [
            r for r in records if schema.name in r.example or r in self._wrong or any(map(r.contains, rejected))
        ]
        self.shown = [record for record in self.judged if values_of(record.example, schema.name)]

    def fits(self, candidate: Candidate) -> bool:
        return all(self.agrees(record, candidate.on(record)) for record in self.judged) and not self._overruns(
            candidate
        )

    def _overruns(self, candidate: Candidate) -> bool:
        """Whether a rule that looks beyond its record ever looks beyond the next one's start."""

        def beyond(record: IndexedRecord) -> list[IndexedNode]:
            nodes = (hit.node for hit in candidate.on(record).hits[:1] if hit.node)
            between = (
                record.index.nodes[record.last + 1 : node.order + 1] for node in nodes if node.index is record.index
            )
            return next(between, [])

        is_outside = not candidate.path.grid and bool(beyond(self.shown[0]))
        return is_outside and any(node in self._anchors for r in self.records for node in beyond(r))

    def never_errs(self, candidate: Candidate) -> bool:
        return all(not (result := candidate.on(r)).hits or self.agrees(r, result) for r in self.judged)

    def agrees(self, record: IndexedRecord, result: Result) -> bool:
        if self.has_rejections and any(self._is_rejected(record, hit) for hit in result.hits):
            return False
        if result.hits and self._is_a_neighbours(result.hits[0].node, record):
            return False
        if self._schema.name not in record.example:
            return True
        values = values_of(record.example, self._schema.name)
        if not values or result.value is None:
            return not values and result.value is None
        if self._schema.is_pairs and any(self._is_of_another_table(record, hit) for hit in result.hits):
            return False
        texts = several(result.value)
        return first_missing(values, texts) is None and (not self._schema.is_whole or len(texts) == len(values))

    def forbids(self, record: IndexedRecord, hit: Hit) -> bool:
        """Whether the examples say that this is no value of the record."""
        if self._schema.is_pairs and self._is_of_another_table(record, hit):
            return True
        values = values_of(record.example, self._schema.name)
        says_all = self._schema.name in record.example and (
            not self._schema.many or self._schema.is_whole or not values
        )
        is_a_repeat = self._schema.many and any(
            value.matches(hit.text) for own in self._wrong.values() for value in own
        )
        is_unwanted = (is_a_repeat or says_all) and not any(value.matches(hit.text) for value in values)
        return is_unwanted or self._is_rejected(record, hit)

    def _is_of_another_table(self, record: IndexedRecord, hit: Hit) -> bool:
        rows = [value.picked for value in values_of(record.example, self._schema.name) if value.picked]
        return bool(rows) and not any(hit.node in row.same_tag for row in rows)

    def _is_a_neighbours(self, node: IndexedNode | None, record: IndexedRecord) -> bool:
        """A record may inherit what it lacks from one before it, but never takes a value from a later record."""
        if node is None or node.index is not record.index or record.contains(node):
            return False
        owner = next((above for above in node.ancestors_or_self() if above in self._anchors), None)
        if owner is None or owner.contains(record.anchor):
            return False
        return node.order > record.last or has_its_own(record.anchor, node)

    def _is_rejected(self, record: IndexedRecord, hit: Hit) -> bool:
        if any(value.matches(hit.text) for value in self._wrong.get(record, ())):
            return True
        node = hit.node
        return node is not None and any(
            no.contains(node) or (node.contains(no) and node.size == no.size) for no in self._rejected
        )
