"""What the models are fitted on: choices among options, and answers of yes or no."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from wrapsmith.learner.features import Features

Table = tuple[str, str | None]
"""A model's name, and the kind of locator if it has a table for each."""


@dataclass
class Samples:
    """One site's samples for one table. Each is a run of rows; a run of one row is a question of yes or no."""

    is_own: bool = False
    """Whether the site is one of our tests'."""
    names: dict[str, int] = field(default_factory=dict)
    sizes: list[int] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    utilities: list[float] = field(default_factory=list)
    offsets: list[float] = field(default_factory=list)
    _ends: list[int] = field(default_factory=lambda: [0])
    _columns: list[int] = field(default_factory=list)
    _values: list[float] = field(default_factory=list)

    def add_choice(
        self, options: Sequence[Features], utilities: Sequence[float], weight: float = 1, offsets: Sequence[float] = ()
    ) -> None:
        """`offsets` are scores that the options have before the model adds to them."""
        if min(utilities) < max(utilities):
            self._add(options, utilities, weight, offsets)

    def add_answer(self, features: Features, truth: float, weight: float = 1) -> None:
        self._add([features], [truth], weight, ())

    def _add(
        self, rows: Sequence[Features], utilities: Sequence[float], weight: float, offsets: Sequence[float]
    ) -> None:
        self.sizes.append(len(rows))
        self.weights.append(weight)
        self.utilities += utilities
        self.offsets += offsets or [0.0] * len(rows)
        for row in rows:
            for name, value in row.items():
                if value:
                    self._columns.append(self.names.setdefault(name, len(self.names)))
                    self._values.append(value)
            self._ends.append(len(self._values))

    def pack(self) -> None:
        """Make it small, for the way back from a worker."""
        parts = (np.array(self._values, np.float32), np.array(self._columns, np.int32), np.array(self._ends, np.int32))
        self.matrix = csr_array(parts, shape=(len(self.offsets), len(self.names)))
        self._ends, self._columns, self._values = [], [], []


def utilities(accuracies: Sequence[float]) -> list[float]:
    """Only the best is right, and one that is nearly as good is better than the rest."""
    best = max(accuracies)
    return [1.0 if each > best - 1e-9 else 0.03 * (each / best) ** 4 for each in accuracies]


def packed(samples: Mapping[Table, Samples]) -> dict[Table, Samples]:
    for each in samples.values():
        each.pack()
    return dict(samples)
