"""Features of a finished ranking, from which a model says how likely its best rule is to be right on every page."""

from math import log, log1p

from wrapsmith.learner.features import Features
from wrapsmith.learner.features.locators import second_match
from wrapsmith.learner.features.texts import pattern_of
from wrapsmith.learner.index.names import name_relevance
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.rank.model import logistic
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.records import Membership
from wrapsmith.learner.rank.values import Targets


def _doubt(probability: float) -> float:
    """0 for what is all but certain, rising to about 1."""
    return log1p(200 * max(1 - probability, 0)) / 5


def _of_any(ranking: Ranking) -> Features:
    best = ranking.best
    return {
        "bias": 1,
        "doubt of the output": _doubt(ranking.probability),
        "probability of another output": 1 - ranking.probability,
        f"evidence: {best.evidence}": 1,
        "has alternatives": bool(best.alternatives),
        "is a variant": bool(best.variants),
        "has guards": bool(best.path.guards),
        "is loose": best.path.is_loose,
        "candidates that agree": log1p(sum(ranking.outputs[c] == ranking.outputs[best] for c in ranking.candidates))
        / 3,
    }


def reading_of(candidate: Candidate, targets: Targets) -> object:
    """Equal for the candidates that read the first example from the same element, in the same way."""
    reader = candidate.reader
    return targets.place(candidate), reader.node, reader.tail, str(reader.options)


def field_confidence(ranking: Ranking, targets: Targets) -> Features:
    best, first, own = ranking.best, targets.shown[0], ranking.features[ranking.best]
    values = [value for record, value in zip(ranking.records, ranking.outputs[best], strict=True) if not record.example]
    is_alone, match, probabilities = not values, best.match, ranking.probabilities
    at_place = sum(p for each, p in probabilities.items() if targets.place(each) == targets.place(best))
    read_alike = sum(p for each, p in probabilities.items() if reading_of(each, targets) == reading_of(best, targets))
    features: Features = {
        "no other record was seen": is_alone,
        "other records seen": log1p(len(values)) / 2,
        "doubt of the place": _doubt(at_place),
        "doubt of the place, unchecked": _doubt(at_place) * is_alone,
        "doubt of the reading": _doubt(read_alike),
        "cuts": best.locator.cuts,
        "cuts, unchecked": best.locator.cuts and is_alone,
        "counts": best.counts,
        "counts, unchecked": best.counts and is_alone,
        "has a second match": second_match(best, first) not in (None, "a copy"),
        "is not shown as text": match is not None and not match.is_text,
        "the example is short": len(targets.examples[0]) < 4,
        "is named for the field": bool(name_relevance(targets.of(best)[0].node, targets.field.schema.name)),
        "some record has none": None in values,
        "most records have none": 2 * values.count(None) > len(values),
        "a value has a new pattern": any(
            isinstance(v, str) and pattern_of(v) not in map(pattern_of, targets.examples) for v in values
        ),
    }
    shared = (
        "regret",
        "second matches",
        "gives the example's text",
        "items missed",
        "items wrongly taken",
        "repeated items",
    )
    return _of_any(ranking) | features | {name: own.get(name, 0) for name in shared}


def records_confidence(ranking: Ranking, membership: Membership) -> Features:
    taken = {node for nodes in ranking.outputs[ranking.best] if isinstance(nodes, tuple) for node in nodes}
    inside = [logistic(membership.odds[node]) for node in membership.features if node in taken]
    outside = [logistic(-membership.odds[node]) for node in membership.features if node not in taken]
    features: Features = {
        "doubt of the weakest record": _doubt(min(inside, default=1)),
        "doubt of the likeliest stranger": _doubt(min(outside, default=1)),
        "wrong records expected": log1p(len(inside) - sum(inside)),
        "missed records expected": log1p(len(outside) - sum(outside)),
        "records": log(len(taken) or 1) / 3,
        "a record lacks a field": any(c.found < 1 for node, c in membership.contents.items() if node in taken),
        "unites paths": bool(ranking.best.path.union),
        "is spread": "span" in ranking.best.reader.options,
    }
    return _of_any(ranking) | features
