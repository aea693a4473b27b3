"""Linear models over named features. `make train` writes their weights to weights.toml."""

from enum import StrEnum
from functools import cache

from wrapsmith.linear import Model, Tables, log_sum, logistic, read_tables, softmax

__all__ = ["Kind", "Model", "Models", "Tables", "drift_model", "log_sum", "logistic", "softmax", "trained_models"]


class Kind(StrEnum):
    """What a locator is for. Each kind adds a table of its own to the one that they share."""

    PAGE = "one value of a page"
    RECORD = "one value of a record"
    SEVERAL = "several values"
    RECORDS = "records"


class Models:
    """docs/learning.md says what each one decides."""

    def __init__(self, tables: Tables) -> None:
        def alone(name: str) -> Model:
            return Model(tables.get(name, {}))

        def by_kind(name: str) -> dict[Kind, Model]:
            return {kind: Model(tables.get(name, {}), tables.get(f"{name}: {kind}", {})) for kind in Kind}

        self.locator, self.output = by_kind("locator"), by_kind("output")
        self.value, self.item = by_kind("value"), alone("item")
        self.anchors, self.membership, self.list = alone("anchors"), alone("membership"), alone("list")
        self.confidence = by_kind("confidence")


@cache
def trained_models() -> Models:
    return Models(saved_tables())


def saved_tables() -> Tables:
    return read_tables(__package__, "weights.toml")


@cache
def drift_model(name: str, kind: str = "") -> Model:
    return Model(drift_tables().get(name, {}), drift_tables().get(f"{name}: {kind}", {}))


@cache
def drift_tables() -> Tables:
    """The weights that were fitted on sites as they changed."""
    return read_tables(__package__, "drift_weights.toml")
