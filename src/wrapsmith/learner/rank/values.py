"""How likely each value is, in a record that has no example."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from math import log
from typing import NamedTuple

from wrapsmith.learner.examples import values_of
from wrapsmith.learner.features import Features
from wrapsmith.learner.features.field_view import FieldView
from wrapsmith.learner.features.items import ItemFeatures
from wrapsmith.learner.features.texts import TextFeatures
from wrapsmith.learner.features.values import Target, ValueFeatures, absence, has_pattern_of, rivalry
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.candidates import Candidate, Hit
from wrapsmith.learner.rank.model import Model, log_sum

IsClaimed = Callable[[IndexedRecord, Hit], bool]
"""Whether another field takes the same text from the same place."""

_REMOTE = 0.002  # an answer with less support than this is not looked into
_EXAMPLES, _VALUES = 6, 4  # that others are compared with


class Option(NamedTuple):
    text: str | None
    features: Features
    score: float


class Targets:
    """Where each candidate finds the examples. Those that find them in the same elements are judged alike."""

    def __init__(self, field: FieldView, shown: Sequence[IndexedRecord]) -> None:
        self.field, self.shown = field, shown[:_EXAMPLES]
        self.examples = [
            v.text for record in self.shown for v in values_of(record.example, field.schema.name)[:_VALUES]
        ]
        self._texts = TextFeatures(self.examples)
        self._targets: dict[Candidate, tuple[Target, ...]] = {}
        self._places: dict[Candidate, Hashable] = {}
        self._of_values: dict[tuple[Target, ...], ValueFeatures] = {}
        self._of_items: dict[tuple[Target, ...], ItemFeatures] = {}

    def of(self, candidate: Candidate) -> tuple[Target, ...]:
        if candidate not in self._targets:
            found = []
            for record in self.shown:
                hits = candidate.on(record).hits
                for value in values_of(record.example, self.field.schema.name)[:_VALUES] if hits else ():
                    hit = next((hit for hit in hits if value.matches(hit.text)), hits[0])
                    found.append(Target(record, hit.node or record.anchor, hit.text))
            self._targets[candidate] = tuple(found)
        return self._targets[candidate]

    def place(self, candidate: Candidate) -> Hashable:
        """Where the first example's text is, whichever element around it is selected."""
        if candidate not in self._places:
            record, node, _ = self.of(candidate)[0]
            attribute = candidate.on(record).hits[0].attribute
            self._places[candidate] = (node, attribute) if attribute else (node.index, self.start(candidate))
        return self._places[candidate]

    def start(self, candidate: Candidate) -> int:
        """Where that text starts. Its element may have the same text twice."""
        (_, node, text), match = self.of(candidate)[0], candidate.match
        return match.start if match and match.is_text and node.contains(match.node) else node.start_of(text)

    def values(self, candidate: Candidate) -> ValueFeatures:
        if (targets := self.of(candidate)) not in self._of_values:
            self._of_values[targets] = ValueFeatures(targets, self.field, self._texts)
        return self._of_values[targets]

    def items(self, candidate: Candidate) -> ItemFeatures:
        if (targets := self.of(candidate)) not in self._of_items:
            self._of_items[targets] = ItemFeatures(targets, self.field, self._texts)
        return self._of_items[targets]


class ValueRanker:
    """For a field with one value: the options are what the candidates give, and nothing."""

    def __init__(self, model: Model, targets: Targets, is_claimed: IsClaimed, *, may_be_absent: bool) -> None:
        self._model, self._targets, self._is_claimed, self._may_be_absent = model, targets, is_claimed, may_be_absent
        self._known: dict[Hashable, tuple[Features, float]] = {}
        self.options: dict[IndexedRecord, list[Option]] = {}

    def log_probabilities(self, record: IndexedRecord, priors: Mapping[Candidate, float]) -> dict[str | None, float]:
        """`priors` has each candidate's probability before it was run."""
        support: dict[str | None, float] = {}
        sources: dict[str, dict[tuple[ValueFeatures, Hit], None]] = {}
        for candidate, prior in priors.items():
            hits = candidate.on(record).hits
            text = str(candidate.on(record).value) if hits else None
            support[text] = support.get(text, 0.0) + prior
            if text is not None:
                sources.setdefault(text, {})[self._targets.values(candidate), hits[0]._replace(text=text)] = None
        varied = {candidate.on(record).value for candidate in priors if candidate.variants}
        # The whole of a code is worth a look, whichever part of it the likelier rules cut out.
        likeliest = max(support, key=support.__getitem__) or ""
        varied |= {text for text in sources if text.startswith(likeliest) and " " not in text[len(likeliest) :]}
        remote = {
            text: log(share + _REMOTE**2) for text, share in support.items() if share < _REMOTE and text not in varied
        }
        sources = {text: places for text, places in sources.items() if text not in remote}
        if len(support) - len(remote) == 1:
            self.options.pop(record, None)
            return dict.fromkeys(support, 0.0) | remote
        is_usual = {text: has_pattern_of(text, self._targets.examples) for text in sources}
        features = absence(support.get(None, 0.0), may_be_absent=self._may_be_absent) | _support(support.get(None, 0.0))
        options = [Option(None, features, self._model.score(features))]
        for text, places in sources.items():
            shared = rivalry(text, list(sources), is_usual) | _support(support[text])
            score = self._model.score(shared)
            for own, own_score in (self._of_place(record, *place) for place in places):
                options.append(Option(text, own | shared, own_score + score))
        self.options[record] = options
        total = log_sum(option.score for option in options)
        return remote | {text: log_sum(o.score for o in options if o.text == text) - total for text in (None, *sources)}

    def _of_place(self, record: IndexedRecord, describe: ValueFeatures, hit: Hit) -> tuple[Features, float]:
        if (key := (record, describe, hit)) not in self._known:
            features = describe(record, hit) | {"is another field's": self._is_claimed(record, hit)}
            self._known[key] = features, self._model.score(features)
        return self._known[key]


def _support(share: float) -> Features:
    return {"rules' support": share, "rules' support, in logs": log(share + 0.001) / 3}


class ItemRanker:
    """For a field with several values: each is judged alone."""

    def __init__(self, model: Model, targets: Targets) -> None:
        self._model, self._targets = model, targets
        self.options: dict[tuple[IndexedRecord, ItemFeatures, Hit], Option] = {}

    def log_odds(self, candidate: Candidate, record: IndexedRecord) -> list[tuple[Hit, float]]:
        """For each item that is not an example."""
        describe, found = self._targets.items(candidate), []
        given = {(node, text) for own, node, text in self._targets.of(candidate) if own is record}
        for hit in candidate.on(record).hits:
            if (hit.node, hit.text) not in given:
                if (key := (record, describe, hit)) not in self.options:
                    features = describe(record, hit)
                    self.options[key] = Option(hit.text, features, self._model.score(features))
                found.append((hit, self.options[key].score))
        return found
