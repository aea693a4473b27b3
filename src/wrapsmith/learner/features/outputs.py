"""Features of all that a rule gives on the records that have no example."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log, log1p

from wrapsmith.learner.examples import ExampleValue
from wrapsmith.learner.features import Features
from wrapsmith.learner.features.texts import pattern_of
from wrapsmith.learner.propose.candidates import Result


def of_values(results: Sequence[Result], regrets: Sequence[float], example: str, most_filled: int) -> Features:
    """A regret is how much likelier a record's best value is than the rule's, in log odds."""
    if not results:
        return {}
    values = [result.value for result in results if isinstance(result.value, str)]
    patterns = Counter(map(pattern_of, values))
    return {
        "regret": log1p(sum(regrets)),
        "worst regret": log1p(max(regrets)),
        "mean regret": log1p(sum(regrets) / len(regrets)),
        "fill rate": len(values) / len(results),
        "records that another rule fills": log1p(most_filled - len(values)),
        "finds nothing": not values,
        "gives the example's text": values.count(example) / len(results),
        "gives only the example's text": bool(values) and values.count(example) == len(values),
        "values' variety": (len(set(values)) - 1) / max(len(values) - 1, 1) if values else 0,
        "values' patterns": log(len(patterns)) if patterns else 0,
        "second matches": sum(r.second is not None and r.second.text != r.value for r in results) / len(results),
    }


def of_items(results: Sequence[Result], missed: float, wrong: float, mean: float) -> Features:
    """`missed` and `wrong` sum the log odds of the likely items that the rule lacks, and the unlikely that it takes."""
    filled = [result for result in results if result.hits]
    nodes = [[hit.node for hit in result.hits if hit.node] for result in filled]
    count = sum(len(result.hits) for result in filled)
    return {
        "items missed": log1p(missed),
        "items wrongly taken": log1p(wrong),
        "items' mean odds": mean,
        "fill rate": len(filled) / len(results),
        "repeated items": log1p(count - sum(len({hit.text for hit in result.hits}) for result in filled)),
        "nested items": any(a is not b and a.contains(b) for own in nodes for a, b in pairwise(own)),
        "gives the same items everywhere": len(filled) > 1 and len({result.value for result in filled}) == 1,
        "gives as many items everywhere": len(filled) > 2 and len({len(result.hits) for result in filled}) == 1,
    }


def of_example_items(result: Result, values: Sequence[ExampleValue]) -> Features:
    """People give a list's first values, and all of a short one."""
    more = len(result.hits) - len(values)
    return {
        "the examples lead": all(value.matches(hit.text) for value, hit in zip(values, result.hits, strict=False)),
        f"items beyond {'three or more' if len(values) > 2 else 'one or two'} examples": log1p(max(more, 0)),
        f"nothing beyond {'three or more' if len(values) > 2 else 'one or two'} examples": more <= 0,
    }


def of_records(missed: Sequence[float], wrong: Sequence[float], blank: int, strangers: int) -> Features:
    """The log odds of the likely records that a rule lacks, and of the unlikely that it takes."""
    return {
        "records missed": log1p(sum(missed)),
        "records wrongly taken": log1p(sum(wrong)),
        "strangers taken": log1p(strangers),
        "blanks taken": log1p(blank),
    }
