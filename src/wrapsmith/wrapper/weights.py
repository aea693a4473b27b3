"""The trained weights by which a page is judged. `make train` writes them to vote_weights.toml."""

from functools import cache

from wrapsmith.linear import Model, Tables, read_tables

THRESHOLDS = GIVEN, SURE_OF_A_PAGE, SURE_OF_A_RECORD, SURE_OF_THE_RECORDS = (
    "given",
    "sure of a page's value",
    "sure of a record's value",
    "sure of the records",
)


@cache
def vote_tables() -> Tables:
    return read_tables(__package__, "vote_weights.toml")


@cache
def vote_model(name: str, situation: str = "") -> Model:
    """A situation adds a table of its own to the one that they all share."""
    return Model(vote_tables().get(name, {}), vote_tables().get(f"{name}: {situation}", {}))


def threshold(name: str) -> float:
    """A probability, from which an answer is given or is not doubted."""
    return vote_tables()["thresholds"][name]
