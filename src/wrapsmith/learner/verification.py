"""Compare what a wrapper gives with an example."""

from collections.abc import Sequence

from wrapsmith.learner.examples import Example, records_of, values_of
from wrapsmith.wrapper.verdict import Row


def agrees(row: Row, example: Example, name: str) -> bool:
    cell = row.cells.get(name)
    found = cell.value if cell else None
    if not example[name] or found is None:
        return not example[name] and found is None
    if isinstance(found, list):
        return all(find_row(found, inner) is not None for inner in records_of(example, name))
    texts = [found] if isinstance(found, str) else found
    return all(any(map(value.matches, texts)) for value in values_of(example, name))


def find_row(rows: Sequence[Row], example: Example, start: int = 0) -> int | None:
    """The number of a row that gives all of `example`. Examples mostly come in order, so look from `start` first."""
    order = (*range(start, len(rows)), *range(start))
    return next((n for n in order if all(agrees(rows[n], example, name) for name in example)), None)
