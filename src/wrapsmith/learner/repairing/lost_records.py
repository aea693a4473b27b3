"""Guess which elements are the records, on a list page where none of the wrapper's locators finds them."""

from collections.abc import Mapping
from math import log

from wrapsmith.learner.index.names import is_boilerplate
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.index.similarity import same_kind
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.repairing.guessing import Guesser
from wrapsmith.wrapper.inspection import completeness
from wrapsmith.wrapper.model import Field, Knowledge
from wrapsmith.wrapper.scope import Scope

_GROUPS = 8
_TRIED = 3


def guess_records(index: PageIndex, fields: Mapping[str, Field], known: Mapping[str, Knowledge]) -> list[Scope]:
    """The run of like siblings in which most of the fields can be found."""
    groups = [
        alike
        for node in index.nodes
        for members in node.by_tag.values()
        if len(members) > 1 and not is_boilerplate(node)
        if len(alike := [each for each in members if each.size and same_kind(each, members[len(members) // 2])]) > 1
    ]
    groups.sort(key=lambda group: -sum(node.size for node in group) * log(len(group)))
    guessers = {name: Guesser(name, field, known.get(name)) for name, field in fields.items() if not field.fields}

    def merit(node: IndexedNode) -> float:
        record = IndexedRecord.at(node)
        guesses = (guesser.best(record, [], ()) for guesser in guessers.values())
        guessed = len({guess.value for guess in guesses if guess}) / len(fields)
        return max(completeness(fields, known, record.scope), guessed)

    rated = [(sum(map(merit, group[:_TRIED])) / len(group[:_TRIED]), group) for group in groups[:_GROUPS]]
    share, best = max(rated, key=lambda entry: (round(entry[0], 1), len(entry[1])), default=(0, []))
    return index.scope.records([node.dom for node in best], spread=False) if share > 0.5 else []
