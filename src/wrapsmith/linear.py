"""Linear models over named features, and the files that hold their weights."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from math import exp, log
from typing import TypeAlias

Features: TypeAlias = dict[str, float]
Tables = Mapping[str, Mapping[str, float]]

_DIGITS = 6  # scores are rounded, so that the last bit of a machine's arithmetic never decides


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


def read_tables(package: str, name: str) -> Tables:
    return tomllib.loads(files(package).joinpath(name).read_text("utf-8"))


def logistic(score: float) -> float:
    return round(1 / (1 + exp(-max(min(score, 30), -30))), _DIGITS)


def log_sum(scores: Iterable[float]) -> float:
    most = max(scores := list(scores))
    return round(most + log(sum(exp(score - most) for score in scores)), _DIGITS)


def softmax(scores: Sequence[float]) -> list[float]:
    total = log_sum(scores)
    return [round(exp(score - total), 2 * _DIGITS) for score in scores]
