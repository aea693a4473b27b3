"""Compare what a wrapper gives with the examples."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from wrapsmith.learner.examples import REJECTED, Example, ExampleValue, first_missing, records_of, values_of
from wrapsmith.values.text import fold
from wrapsmith.wrapper.ballots import several
from wrapsmith.wrapper.verdict import Row


def agrees(row: Row, example: Example, name: str) -> bool:
    if name == REJECTED:
        return not any(map(partial(gives, row), values_of(example, name)))
    cell = row.cells.get(name)
    found = cell.value if cell else None
    if not example[name] or found is None:
        return not example[name] and found is None
    if isinstance(found, list):
        return None not in find_rows(found, records_of(example, name))
    return first_missing(values_of(example, name), [found] if isinstance(found, str) else found) is None


def gives(row: Row, value: ExampleValue) -> bool:
    """Whether it is one of its field's values in the row, or its sub-record is one of the row's."""
    if value.sub_record:
        return bool(find_rows_in(row, value.name.split(".")[-2], value.sub_record))
    cell = row.cells.get(value.name.rpartition(".")[2])
    texts = cell.value if cell and isinstance(cell.value, str | tuple) else ()
    return any(map(value.matches, several(texts)))


def find_rows_in(row: Row, name: str, example: Example) -> list[Row]:
    """The sub-records of a field that give all of `example`."""
    return [each for each in sub_records(row, name) if all(agrees(each, example, own) for own in example)]


def sub_records(row: Row, name: str) -> list[Row]:
    cell = row.cells.get(name)
    return cell.value if cell and isinstance(cell.value, list) else []


def find_rows(rows: Sequence[Row], examples: Sequence[Example]) -> Iterator[int | None]:
    """For each example, the number of a row that gives all of it."""
    by_value: dict[tuple[str, str], list[int]] = {}
    for number, row in enumerate(rows) if len(examples) > 1 else ():
        for name, cell in row.cells.items():
            if isinstance(cell.value, str):
                by_value.setdefault((name, fold(cell.value)), []).append(number)
    start = 0
    for example in examples:
        keys = ((name, value.folded) for name in example for value in values_of(example, name)[:1])
        same = sorted((by_value[key] for key in keys if key in by_value), key=len)
        # A link or a typed value may be spelt another way. Examples mostly come in order.
        order = chain(*same[:1], range(start, len(rows)), range(start))
        found = next((n for n in order if all(agrees(rows[n], example, name) for name in example)), None)
        start = found or start
        yield found
