"""What the features of one field's candidates are measured against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wrapsmith.learner.examples import FieldSchema
from wrapsmith.learner.index.labels import Label, Labels
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord


@dataclass(frozen=True)
class FieldView:
    schema: FieldSchema
    labels: Labels
    others: Sequence[str]
    """The names of the record's other fields."""
    neighbours: Mapping[IndexedRecord, Sequence[Sequence[IndexedNode]]]
    """For an example record, the places of each of its other fields."""

    def label_of(self, node: IndexedNode, start: int, record: IndexedRecord) -> Label | None:
        return self.labels.stated(node, start, record.anchor.start if record.contains(node) else 0)
