"""Guess which elements are the records, on a list page where none of the wrapper's locators finds them."""

from collections.abc import Mapping
from math import log

from wrapsmith.learner.context import Context
from wrapsmith.learner.guessing import Guesser
from wrapsmith.learner.index import Index, Spot
from wrapsmith.learner.kin import look_alike
from wrapsmith.learner.sightings import standing
from wrapsmith.wrapper.inspection import completeness
from wrapsmith.wrapper.model import Field, Knowledge
from wrapsmith.wrapper.scope import Scope

_GROUPS = 8
_TRIED = 3


def guess_records(index: Index, fields: Mapping[str, Field], known: Mapping[str, Knowledge]) -> list[Scope]:
    """The run of like siblings in which most of the fields can be found."""
    groups = [
        alike
        for spot in index.spots
        for members in spot.by_tag.values()
        if len(members) > 1 and not standing(spot)
        if len(alike := [each for each in members if each.size and look_alike(each, members[len(members) // 2])]) > 1
    ]
    groups.sort(key=lambda group: -sum(spot.size for spot in group) * log(len(group)))
    guessers = {name: Guesser(name, field, known.get(name)) for name, field in fields.items() if not field.fields}

    def merit(spot: Spot) -> float:
        context = Context(Scope(index.scope.visit, spot.node), spot, {})
        guesses = (guesser.best(context, [], ()) for guesser in guessers.values())
        guessed = len({guess.value for guess in guesses if guess}) / len(fields)
        return max(completeness(fields, known, context.scope), guessed)

    rated = [(sum(map(merit, group[:_TRIED])) / len(group[:_TRIED]), group) for group in groups[:_GROUPS]]
    share, best = max(rated, key=lambda entry: (round(entry[0], 1), len(entry[1])), default=(0, []))
    return index.scope.records([spot.node for spot in best], spread=False) if share > 0.5 else []
