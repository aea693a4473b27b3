"""Line up the steps of several paths by edit distance (Nielandt et al., sections 4.2.2 and 4.2.3)."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import combinations

from wrapsmith.errors import WrapsmithError
from wrapsmith.xpath.steps import SELF, LocationPath, Step

# A step as its axis, what it names and its positions. Plain tuples compare far faster than steps do.
_Key = tuple[str, tuple[str, ...], tuple[int, ...]]


@dataclass(frozen=True, slots=True)
class Costs:
    """What it costs to pair two steps: equal ones, ones that differ only in name or only in position, and any others.

    A gap costs the same as an unequal pair.
    """

    equal: float = 0
    name: float = 1
    position: float = 1
    unequal: float = 2

    @classmethod
    def of(cls, values: "Costs | Sequence[float]") -> "Costs":
        """Check four costs that a user gave."""
        numbers = astuple(values) if isinstance(values, Costs) else tuple(values)
        if len(numbers) != 4 or not all(isinstance(n, int | float) and 0 <= n < math.inf for n in numbers):
            raise WrapsmithError(
                f"The costs must be four numbers, none negative, not {numbers}. "
                "They are for equal steps, another name, another position and unequal steps: try 0, 1, 1, 2."
            )
        return cls(*numbers)


PAPER_COSTS = Costs()


def distance(first: LocationPath, second: LocationPath, costs: Costs = PAPER_COSTS) -> float:
    """The least cost of turning one path's steps into the other's."""
    return _distance([_key(step) for step in first.steps], [_key(step) for step in second.steps], costs)


def align(locations: Sequence[LocationPath], costs: Costs = PAPER_COSTS) -> list[tuple[Step, ...]]:
    """Each path's steps, in the order given, padded with `SELF` so that steps which correspond share an index."""
    if len(locations) < 2:
        return [location.steps for location in locations]
    keys = [[_key(step) for step in location.steps] for location in locations]
    first, *others = _joining_order(keys, costs)
    # A row holds indexes into its path's steps, and None for a gap.
    rows: dict[int, list[int | None]] = {first: list(range(len(keys[first])))}
    columns = [Counter([key]) for key in keys[first]]
    for joining in others:
        height = len(rows)
        pairs = _pair_up(_pair_costs(columns, keys[joining], costs), len(keys[joining]), costs.unequal * height)
        rows = {n: [None if i is None else row[i] for i, _ in pairs] for n, row in rows.items()}
        rows[joining] = [j for _, j in pairs]
        columns = [Counter({_GAP: height}) if i is None else columns[i] for i, _ in pairs]
        for column, j in zip(columns, rows[joining], strict=True):
            column[_GAP if j is None else keys[joining][j]] += 1
    return [tuple(SELF if i is None else location.steps[i] for i in rows[n]) for n, location in enumerate(locations)]


def _key(step: Step) -> _Key:
    # An expression counts as part of the name, because `*[local-name()='svg']` is how SVG elements are named.
    expressions = [predicate for predicate in step.predicates if isinstance(predicate, str)]
    positions = [predicate for predicate in step.predicates if isinstance(predicate, int)]
    return step.axis, (step.test, *expressions), tuple(positions)


_GAP = _key(SELF)


def _joining_order(keys: list[list[_Key]], costs: Costs) -> list[int]:
    """The closest pair, then always the path closest on average to those before it. Ties go by input order."""
    if len(keys) == 2:
        return [0, 1]
    apart = {(a, b): _distance(keys[a], keys[b], costs) for a, b in combinations(range(len(keys)), 2)}
    order = list(min(apart, key=apart.__getitem__))
    while waiting := [n for n in range(len(keys)) if n not in order]:
        order.append(min(waiting, key=lambda n: sum(apart[min(n, m), max(n, m)] for m in order)))
    return order


def _distance(first: list[_Key], second: list[_Key], costs: Costs) -> float:
    if costs.equal == 0:
        # Paths on one page share most of their steps, and equal steps at either end then add nothing.
        for _ in ("end", "start"):
            while first and second and first[-1] == second[-1]:
                first, second = first[:-1], second[:-1]
            first, second = first[::-1], second[::-1]
    return _edit_matrix([_costs_against(key, second, costs) for key in first], len(second), costs.unequal)[-1][-1]


def _costs_against(key: _Key, others: list[_Key], costs: Costs) -> list[float]:
    axis, name, positions = key
    by_likeness = ((costs.unequal, costs.name), (costs.position, costs.equal))
    return [by_likeness[n == name][p == positions] if a == axis else costs.unequal for a, n, p in others]


def _pair_costs(columns: list[Counter[_Key]], joining: list[_Key], costs: Costs) -> list[list[float]]:
    """Each column against each joining step, summed over the rows: a mean would break ties by rounding."""
    against = {key: _costs_against(key, joining, costs) for key in set().union(*columns)}
    table = []
    for column in columns:
        totals: list[float] = [0] * len(joining)
        for key, count in column.items():
            totals = [total + count * cost for total, cost in zip(totals, against[key], strict=True)]
        table.append(totals)
    return table


def _edit_matrix(pair_costs: list[list[float]], width: int, gap: float) -> list[list[float]]:
    matrix = [[j * gap for j in range(width + 1)]]
    for i, row_costs in enumerate(pair_costs, 1):
        best = i * gap
        row = [best]
        for diagonal, above, cost in zip(matrix[-1], matrix[-1][1:], row_costs, strict=False):
            # Comparisons, because calling min() here would double the time of an alignment.
            best = (above if above < best else best) + gap
            if diagonal + cost < best:
                best = diagonal + cost
            row.append(best)
        matrix.append(row)
    return matrix


def _pair_up(pair_costs: list[list[float]], width: int, gap: float) -> list[tuple[int | None, int | None]]:
    """The cheapest pairing of indexes, with None for a gap. It traces back diagonally, then left, then up."""
    matrix = _edit_matrix(pair_costs, width, gap)
    pairs: list[tuple[int | None, int | None]] = []
    i, j = len(pair_costs), width
    while i or j:
        if i and j and matrix[i][j] == matrix[i - 1][j - 1] + pair_costs[i - 1][j - 1]:
            i, j = i - 1, j - 1
            pairs.append((i, j))
        elif j and (not i or matrix[i][j] == matrix[i][j - 1] + gap):
            j -= 1
            pairs.append((None, j))
        else:
            i -= 1
            pairs.append((i, None))
    return pairs[::-1]
