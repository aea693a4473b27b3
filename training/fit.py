"""Fit the weights: the most likely ones, with a penalty on their squares."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack
from scipy.special import expit

from training.samples import Samples, Table

Tables = dict[str, dict[str, float]]

PENALTIES = {
    "locator": 1.5,
    "output": 0.5,
    "value": 0.7,
    "item": 0.5,
    "anchors": 0.7,
    "membership": 0.3,
    "list": 1.0,
    "confidence": 1.0,
    "suggestion": 1.0,
    "column": 1.0,
    "strength": 2.0,
    "survival": 2.0,
    "records": 0.5,
    "vote": 0.7,
    "match": 0.3,
    "matched list": 0.3,
}
_KIND_PENALTY = 2  # times that on the shared table
_FEWEST_SITES = 3  # that must have a feature, so that no weight describes one site
_HEADER = "# Written by `make train`. docs/learning.md says what each table decides.\n"


class _Problem:
    """The samples of one table from all the sites."""

    def __init__(self, sites: Sequence[Samples], columns: Mapping[str, int]) -> None:
        self.matrix = vstack([_renumbered(site, columns) for site in sites], format="csr").astype(np.float64)
        self.sizes = np.concatenate([site.sizes for site in sites])
        self.starts = np.cumsum(self.sizes) - self.sizes
        # A site with many samples counts for more than one with few, but not in step.
        self.weights = np.concatenate([np.array(s.weights) / max(sum(s.weights) / 4, 1) ** 0.5 for s in sites])
        self.utilities = np.concatenate([site.utilities for site in sites])
        self.offsets = np.concatenate([site.offsets for site in sites])

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = self.matrix @ weights + self.offsets
        if self.sizes.max() == 1:
            losses = np.logaddexp(0, scores) - self.utilities * scores
            return self.weights @ losses, self.matrix.T @ (self.weights * (expit(scores) - self.utilities))
        odds = np.exp(np.maximum(scores - np.maximum.reduceat(scores, self.starts).repeat(self.sizes), -60))
        useful = odds * self.utilities
        total, gain = np.add.reduceat(odds, self.starts), np.add.reduceat(useful, self.starts)
        slopes = odds * (self.weights / total).repeat(self.sizes) - useful * (self.weights / gain).repeat(self.sizes)
        return self.weights @ np.log(total / gain), self.matrix.T @ slopes


def _renumbered(site: Samples, columns: Mapping[str, int]) -> csr_array:
    pairs = [(own, columns[name]) for name, own in site.names.items() if name in columns]
    rows, targets = np.array(pairs, np.int32).reshape(-1, 2).T
    return site.matrix @ csr_array(
        (np.ones(len(pairs), np.float32), (rows, targets)), shape=(len(site.names), len(columns))
    )


def fit(sites: Sequence[Mapping[Table, Samples]]) -> Tables:
    tables: Tables = {}
    for model in PENALTIES:
        by_kind: dict[str | None, list[Samples]] = {}
        for (name, kind), samples in (item for site in sites for item in site.items()):
            if name == model and samples.sizes:
                by_kind.setdefault(kind, []).append(samples)
        tables |= _fit_model(model, dict(sorted(by_kind.items())))
    return tables


def _fit_model(model: str, by_kind: Mapping[str | None, Sequence[Samples]]) -> Tables:
    counts = Counter(name for sites in by_kind.values() for site in sites for name in site.names)
    own = {name for sites in by_kind.values() for site in sites if site.is_own for name in site.names}
    names = sorted(name for name, count in counts.items() if count >= _FEWEST_SITES or name in own)
    if not names:
        return {}
    columns = {name: number for number, name in enumerate(names)}
    problems = [_Problem(sites, columns) for sites in by_kind.values()]
    titles = [model, *(f"{model}: {kind}" for kind in by_kind if kind)]
    penalties = PENALTIES[model] * np.array([1] + [_KIND_PENALTY] * (len(titles) - 1))[:, None]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(titles), -1)
        total, slopes = (penalties * weights**2).sum() / 2, penalties * weights
        for number, problem in enumerate(problems, 1):
            has_own = len(titles) > 1
            loss, slope = problem.loss(weights[0] + weights[number] if has_own else weights[0])
            total += loss
            slopes[[0, number] if has_own else 0] += slope
        return total, slopes.ravel()

    options = {"maxiter": 200, "ftol": 1e-6}
    best = minimize(objective, np.zeros(len(titles) * len(names)), jac=True, method="L-BFGS-B", options=options).x
    return {
        title: {name: round(float(weight), 2) for name, weight in zip(names, own, strict=True) if abs(weight) >= 0.025}
        for title, own in zip(titles, best.reshape(len(titles), -1), strict=True)
    }


def as_toml(tables: Tables) -> str:
    lines = [_HEADER]
    for title, weights in tables.items():
        lines += [
            f"\n[{json.dumps(title)}]\n",
            *(f"{json.dumps(name)} = {weight}\n" for name, weight in weights.items()),
        ]
    return "".join(lines)
