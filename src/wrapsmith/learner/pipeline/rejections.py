"""Find the elements that a typed record, marked as no record, speaks of."""

from collections import Counter
from collections.abc import Callable, Sequence

from wrapsmith.learner.errors import NoRule
from wrapsmith.learner.examples import Example, all_values, describe
from wrapsmith.learner.features.membership import Contents
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.pipeline.context import LearnContext


def rejected_nodes(
    context: LearnContext,
    rejected: Example,
    nodes: Sequence[IndexedNode],
    examples: Sequence[IndexedNode],
    read: Callable[[IndexedNode], Contents | None],
) -> list[IndexedNode]:
    """Those of `nodes` that give most of its values. If it is a copy of a record, then the copy."""
    values, held = list(all_values(rejected)), Counter[IndexedNode]()
    for value in values:
        matches = context.finder(value).inside(IndexedRecord.of_page(value.index, {}))
        places = (place for match in matches for place in match.node.with_holders())
        held.update({above for place in places for above in place.ancestors_or_self()})

    def merit(node: IndexedNode) -> tuple[int, int, int]:
        contents = read(node)
        texts = [text for text in contents.values if isinstance(text, str)] if contents else []
        lacked = min(contents.values.count(None) if contents else 0, list(rejected.values()).count([]))
        return sum(any(map(value.matches, texts)) for value in values), lacked, held[node]

    merits = {
        node: merit(node)
        for node in nodes
        if held[node] and not any(node is not e and node.contains(e) for e in examples)
    }
    most = max(merits.values(), default=None)
    giving = [node for node in merits if merits[node] == most and node not in examples]
    # A rule may select a box inside a record too, and so give that record twice.
    best = [node for node in giving if not any(example.contains(node) for example in examples)] or [
        node for node in giving if node.tag == examples[0].tag
    ]
    if merits and not best and most and most[0] == len(values):
        raise NoRule(f"The examples contradict each other: {describe(rejected)} is given as a record, and as none.")
    innermost = [node for node in best if not any(other is not node and node.contains(other) for other in best[:200])]
    lists = {example.parent for example in examples}
    return [node for node in innermost if lists.isdisjoint(node.ancestors_or_self())] or innermost
