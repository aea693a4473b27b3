"""Score a candidate by how it was made, before it is run on any record but the examples."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from wrapsmith.learner.features import Features
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.features.locators import (
    fit_features,
    label_features,
    name_features,
    origin_features,
    reader_features,
)
from wrapsmith.learner.features.matches import match_features
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.readers import ValueReader
from wrapsmith.learner.rank.model import Model

T = TypeVar("T")


def in_turns(items: Iterable[T], score: Callable[[T], float], kind: Callable[[T], Hashable]) -> list[T]:
    """The best first, but each waits a turn for every better one of its kind, so that a short list is a varied one."""
    taken: Counter[Hashable] = Counter()
    turns = []
    for own, item in sorted(((score(item), item) for item in items), key=lambda entry: -entry[0]):
        turns.append((taken[its := kind(item)] - own, item))
        taken[its] += 1
    return [item for _, item in sorted(turns, key=lambda entry: entry[0])]


class Prior:
    """Candidates share their places, names, labels and readers, so each of those is scored once."""

    def __init__(self, model: Model, field: FieldView, shown: Sequence[IndexedRecord]) -> None:
        self._model, self.field, self._shown = model, field, shown
        self._parts: dict[Hashable, tuple[float, Features]] = {}
        self._estimates: dict[Candidate, float] = {}

    def of_match(self, match: Match, record: IndexedRecord, rivals: Sequence[Match]) -> float:
        return self._part(match, match_features, match, record, rivals, self.field)[0]

    def of_reader(self, reader: ValueReader, match: Match) -> float:
        return self._part(reader, reader_features, reader, match, self.field.schema.name)[0]

    def estimate(self, candidate: Candidate) -> float:
        """Without running it at all."""
        if (known := self._estimates.get(candidate)) is None:
            known = self._estimates[candidate] = sum([part[0] for part in self._unrun(candidate)])
        return known

    def score(self, candidate: Candidate) -> float:
        return round(self.estimate(candidate) + self._fit(candidate)[0], 6)

    def features(self, candidate: Candidate) -> Features:
        parts = (*self._unrun(candidate), self._fit(candidate))
        return {name: value for _, features in parts for name, value in features.items()}

    def _unrun(self, candidate: Candidate) -> list[tuple[float, Features]]:
        path, reader, match, name = candidate.path, candidate.reader, candidate.match, self.field.schema.name
        tests, node, part = path.tests, reader.node, self._part
        parts = [part((path.evidence, path.generators, path.is_loose, len(tests)), origin_features, path)]
        if tests:
            role = "own" if tests[-1].node is node else "near"
            parts.append(part((tests[-1], node, role), name_features, tests[-1], node, name, role))
        if len(tests) > 1:
            parts.append(part((tests[0], node), name_features, tests[0], node, name, "outer"))
        if path.label:
            parts.append(part(path.label, label_features, path.label, name, self.field.labels))
        if match:
            parts += self._parts[match], part(reader, reader_features, reader, match, name)
        return parts

    def _fit(self, candidate: Candidate) -> tuple[float, Features]:
        return self._part(candidate, fit_features, candidate, self._shown, self.field)

    def _part(self, key: Hashable, describe: Callable[..., Features], *arguments: Any) -> tuple[float, Features]:
        part = self._parts.get(key)
        if part is None:
            features = describe(*arguments)
            part = self._parts[key] = self._model.score(features), features
        return part
