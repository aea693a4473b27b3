"""Features of a finished ranking, from which a model says how likely its best rule is to be right on every page."""

from math import log, log1p
from statistics import fmean

from wrapsmith.learner.features import Features
from wrapsmith.learner.features.locators import second_match
from wrapsmith.learner.features.texts import pattern_of
from wrapsmith.learner.index.names import name_relevance, relevance
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.rank.model import logistic
from wrapsmith.learner.rank.ranking import Ranking
from wrapsmith.learner.rank.records import Membership
from wrapsmith.learner.rank.values import Targets
from wrapsmith.values.shapes import is_odd, shape_of


def _doubt(probability: float) -> float:
    """0 for what is all but certain, rising to about 1."""
    return log1p(200 * max(1 - probability, 0)) / 5


def _of_any(ranking: Ranking) -> Features:
    best = ranking.best
    return {
        "bias": 1,
        "doubt of the output": _doubt(ranking.probability),
        "probability of another output": 1 - ranking.probability,
        "doubt before the laws": _doubt(ranking.lawful_share),
        "overruled by a law": ranking.lawful_share < 0.1,
        "doubt of the rule": _doubt(ranking.probabilities[best]),
        "steps": log1p(len(best.path.location.steps)) / 2,
        "its label has a digit": any(map(str.isdigit, best.label or "")),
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
    node, longest = targets.of(best)[0].node, max(map(len, targets.examples))
    nodes = [hit.node for record in ranking.records for hit in best.on(record).hits[:1] if hit.node]
    shapes = set(map(shape_of, targets.examples))
    evidence = {
        each.evidence
        for each in ranking.candidates
        if ranking.outputs[each] == ranking.outputs[best] and not each.evidence.is_positional
    }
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
        "is named for the field": bool(name_relevance(node, targets.field.schema.name)),
        "other places": log1p(len(set(map(targets.place, ranking.candidates))) - 1) / 2,
        "its label is about the field": bool(best.label and relevance(best.label, targets.field.schema.name)),
        "is in an h1": any(each.tag == "h1" for each in node.wrappers()),
        "is outside the record": node.index is first.index and not first.contains(node),
        "reads one element for several records": not first.is_page and len(set(nodes)) < len(nodes),
        "cuts out one word": best.locator.shape == "a",
        "cuts with no label": best.locator.cuts and not best.reader.words,
        "leaves out a child": bool(best.locator.without),
        "the example is prose": pattern_of(targets.examples[0]) == "prose",
        "the example is a number": pattern_of(targets.examples[0]) == "9",
        "the example is a link": shape_of(targets.examples[0]) == "link",
        "no kind of evidence agrees": len(evidence - {best.evidence}) == 0,
        "kinds of evidence that agree": log1p(len(evidence)) / 2,
        "a value has an odd shape": any(isinstance(v, str) and is_odd(v, shapes) for v in values),
        "a value is far longer": any(isinstance(v, str) and len(v) > 3 * longest + 10 for v in values),
        "a rule fills more records": own.get("records that another rule fills", 0),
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
    judged = [node for node in membership.features if node in taken]
    whole = [
        node
        for node, own in membership.features.items()
        if own["has every field"] and own["is of an example's kind"] and not own["is a copy from another container"]
        if taken.isdisjoint(node.ancestors_or_self())
    ]
    features: Features = {
        "doubt of the weakest record": _doubt(min(inside, default=1)),
        "doubt of the likeliest stranger": _doubt(min(outside, default=1)),
        "wrong records expected": log1p(len(inside) - sum(inside)),
        "missed records expected": log1p(len(outside) - sum(outside)),
        "records": log(len(taken) or 1) / 3,
        "a record lacks a field": any(c.found < 1 for node, c in membership.contents.items() if node in taken),
        "has only the examples": not inside,
        "whole records left out": log1p(len(whole)) / 2,
        "as many whole records are left out": len(whole) >= len(taken),
        "a record is a copy": any(membership.features[n]["is a copy from another container"] for n in judged),
        "containers": log(len({node.parent for node in taken}) or 1) / 2,
        "share of records that lack a field": fmean([membership.contents[n].found < 1 for n in judged] or [0]),
        "unites paths": bool(ranking.best.path.union),
        "is spread": "span" in ranking.best.reader.options,
    }
    return _of_any(ranking) | features
