"""Has a field a value in fewer records than chance explains?"""

import math

_FAR_BELOW = 0.5  # of the learned fill rate
_CHANCE = 0.05


def is_low(filled: int, records: int, learned_fill: float, learned_records: int) -> bool:
    """Under half the learned rate, and by more than chance would explain on so few records."""
    if filled >= _FAR_BELOW * learned_fill * records:
        return False
    return chance_of_so_few(filled, records, round(learned_fill * learned_records), learned_records) < _CHANCE


def chance_of_so_few(filled: int, records: int, learned_filled: int, learned_records: int) -> float:
    """Fisher's exact test, one-sided: how likely at most `filled` is, if both samples have one fill rate.

    >>> round(chance_of_so_few(0, 3, 1, 1), 2), round(chance_of_so_few(0, 20, 20, 20), 6)
    (0.25, 0.0)
    """
    total, total_filled = records + learned_records, filled + learned_filled
    ways = _log_choose(total, learned_records)
    return sum(
        math.exp(_log_choose(total_filled, count) + _log_choose(total - total_filled, learned_records - count) - ways)
        for count in range(learned_filled, min(learned_records, total_filled) + 1)
    )


def _log_choose(total: int, chosen: int) -> float:
    if not 0 <= chosen <= total:
        return -math.inf
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
