"""The mark on an example that is wrong."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

NOT_KEY = "_not"


@dataclass(frozen=True)
class Not:
    """Among records, one that is no record. Among a field's values, one that is not the field's."""

    value: Any


def with_marks(data: Any) -> Any:
    """`data` from a file, where a record has a `_not` that is filled in, and a value is written `{"_not": value}`.

    >>> with_marks([{"title": "Ad", "_not": "x"}, {"tags": ["a", {"_not": "b"}]}])
    [Not(value={'title': 'Ad'}), {'tags': ['a', Not(value='b')]}]
    """
    if isinstance(data, list):
        return list(map(with_marks, data))
    if not isinstance(data, Mapping):
        return data
    rest, mark = {name: with_marks(value) for name, value in data.items() if name != NOT_KEY}, data.get(NOT_KEY)
    if mark is None or (rest and str(mark).lower() in ("no", "false", "0")):
        return rest
    return Not(rest or mark)


def without_marks(data: Any) -> Any:
    """As a file would say it."""
    if isinstance(data, Not):
        return {**data.value, NOT_KEY: "yes"} if isinstance(data.value, Mapping) else {NOT_KEY: data.value}
    if isinstance(data, Mapping):
        return {name: without_marks(value) for name, value in data.items()}
    return list(map(without_marks, data)) if isinstance(data, list) else data
