"""Compare what rules give with a corpus page's right answers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.similarity import similarity, tag_path
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.values.text import fold


class Answer:
    """The right values of one record. `page` is the scorer's, which knows how values are compared."""

    def __init__(self, page: Any, values: Mapping[str, Any]) -> None:
        self.page, self.values = page, values
        self._accuracies: dict[tuple[str, object], float] = {}

    def items(self, name: str, value: object) -> Counter[object]:
        values = value if isinstance(value, list | tuple) else [value]
        return Counter(item for each in values if (item := self.page.canonical(name, each)) is not None)

    def accuracy(self, name: str, value: object) -> float:
        """1 if it is right. Several values that are partly right have half their F1."""
        if (name, value) not in self._accuracies:
            ours, theirs = self.items(name, value), self.items(name, self.values.get(name))
            share = 1.0 if ours == theirs else (ours & theirs).total() / (ours.total() + theirs.total())
            self._accuracies[name, value] = share
        return self._accuracies[name, value]


def aligned(
    page: Any, read: Mapping[IndexedRecord, Mapping[str, object]], model: IndexedNode
) -> dict[IndexedNode, Answer]:
    """The element that each of a page's records is. `read` has what the rules find in each that might be one."""
    answers = [Answer(page, record) for record in page.records]
    wanted = [
        {(n, item) for n, v in a.values.items() for item in list(a.items(n, v))[:1] if isinstance(item, str)}
        for a in answers
    ]
    owners: dict[tuple[str, object], list[int]] = {}
    for number, own in enumerate(wanted):
        for key in own:
            owners.setdefault(key, []).append(number)
    totals = [sum(1 / len(owners[key]) for key in sorted(own)) or 1 for own in wanted]
    worths: dict[tuple[IndexedRecord, int], dict[tuple[str, object], float]] = {}
    for record, values in read.items() if answers else ():
        for key in [(name, item) for name, value in values.items() for item in answers[0].items(name, value)]:
            for number in owners[key] if len(owners.get(key, ())) in range(1, 20) else ():
                worths.setdefault((record, number), {})[key] = 1 / len(owners[key])
    # A record that the rules misread still has its values in its text.
    found = {number for (_, number), own in worths.items() if sum(own.values()) > 0.7 * totals[number]}
    texts = {record: record.index.text[record.anchor.start : record.end] for record in read}
    for number in [number for number in range(len(answers)) if number not in found][:100]:
        for key in sorted(key for key in wanted[number] if len(key[1]) > 3 and len(owners[key]) < 20):
            folded = fold(key[1])
            for record in (record for record, text in texts.items() if folded in text):
                worths.setdefault((record, number), {}).setdefault(key, 0.6 / len(owners[key]))
    shares = {pair: sum(own.values()) / totals[pair[1]] for pair, own in worths.items()}

    def merit(pair: tuple[IndexedRecord, int]) -> tuple[float, ...]:
        node = pair[0].anchor
        is_parallel = tag_path(node) == tag_path(model)
        return (
            -round(shares[pair] + 0.45 * is_parallel, 3),
            node.parent is not model.parent,
            -similarity(node, model).score,
        )

    matched: dict[IndexedNode, Answer] = {}
    taken = set()
    for record, number in sorted((pair for pair in shares if shares[pair] >= 0.3), key=merit):
        if number not in taken and record.anchor not in matched:
            taken.add(number)
            matched[record.anchor] = answers[number]
    return matched


def f1(ours: Sequence[object], theirs: Sequence[object]) -> float:
    return 2 * (Counter(ours) & Counter(theirs)).total() / (len(ours) + len(theirs)) if ours or theirs else 1.0
