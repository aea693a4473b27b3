"""Linear models over named features. `make train` writes their weights to weights.toml."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cache
from importlib.resources import files
from math import exp, log

from wrapsmith.learner.features import Features

Tables = Mapping[str, Mapping[str, float]]

_DIGITS = 6  # scores are rounded, so that the last bit of a machine's arithmetic never decides


class Kind(StrEnum):
    """What a locator is for. Each kind adds a table of its own to the one that they share."""

    PAGE = "one value of a page"
    RECORD = "one value of a record"
    SEVERAL = "several values"
    RECORDS = "records"


class Model:
    def __init__(self, *tables: Mapping[str, float]) -> None:
        self._weights: dict[str, float] = {}
        for table in tables:
            for name, weight in table.items():
                self._weights[name] = self._weights.get(name, 0.0) + weight

    def score(self, features: Features) -> float:
        weight = self._weights.get
        return round(sum([weight(name, 0.0) * value for name, value in features.items() if value]), _DIGITS)

    def probability(self, features: Features) -> float:
        return logistic(self.score(features))


class Models:
    """docs/learning.md says what each one decides."""

    def __init__(self, tables: Tables) -> None:
        def alone(name: str) -> Model:
            return Model(tables.get(name, {}))

        def by_kind(name: str) -> dict[Kind, Model]:
            return {kind: Model(tables.get(name, {}), tables.get(f"{name}: {kind}", {})) for kind in Kind}

        self.locator, self.output, self.strength = by_kind("locator"), by_kind("output"), by_kind("strength")
        self.value, self.item = by_kind("value"), alone("item")
        self.anchors, self.membership, self.list = alone("anchors"), alone("membership"), alone("list")
        self.confidence = by_kind("confidence")


@cache
def trained_models() -> Models:
    return Models(saved_tables())


def saved_tables() -> Tables:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def logistic(score: float) -> float:
    return round(1 / (1 + exp(-max(min(score, 30), -30))), _DIGITS)


def log_sum(scores: Iterable[float]) -> float:
    most = max(scores := list(scores))
    return round(most + log(sum(exp(score - most) for score in scores)), _DIGITS)


def softmax(scores: Sequence[float]) -> list[float]:
    total = log_sum(scores)
    return [round(exp(score - total), 2 * _DIGITS) for score in scores]
