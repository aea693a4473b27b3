"""Most examples fit one wrapper and one does not, as when a value was mistyped or taken from the next row."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from wrapsmith.errors import WrapsmithError
from wrapsmith.learner.errors import ExampleError
from wrapsmith.learner.examples import Example, all_values, describe, values_of
from wrapsmith.learner.specs import Result
from wrapsmith.learner.templates import TaughtPage
from wrapsmith.learner.verification import agrees
from wrapsmith.values.text import quoted
from wrapsmith.wrapper.inspection import Inspector

_FEWEST = 3  # examples, of which one can be told to be the odd one


def without_the_slip(
    error: ExampleError, pages: Sequence[TaughtPage], learn: Callable[[Sequence[TaughtPage]], Result]
) -> tuple[Result, str] | None:
    """What the other examples teach, and a sentence about the one that does not fit. `None` if no one is to blame."""
    examples = [(page, example) for page in pages for example in page.examples]
    blamed = {value for suspect in error.suspects for value in all_values(suspect)}
    suspects = [(page, example) for page, example in examples if not blamed.isdisjoint(all_values(example))]
    found = []
    for page, example in suspects[:2] if len(examples) >= _FEWEST else ():
        others = [replace(each, examples=[e for e in each.examples if e is not example]) for each in pages]
        if _fields_shown(others) != _fields_shown(pages):  # the rest cannot teach a field that only this one has
            continue
        with suppress(WrapsmithError):
            found.append((learn([each for each in others if each.examples]), page, example))
    if not found:
        return None
    result, page, example = min(
        found, key=lambda entry: sum(len(f.alternatives) for f in entry[0].spec.fields.values())
    )
    return result, _described(result, page, example)


def _fields_shown(pages: Sequence[TaughtPage]) -> set[str]:
    return {value.name for page in pages for example in page.examples for value in all_values(example)}


def _described(result: Result, page: TaughtPage, example: Example) -> str:
    names = [name for name in example if name in result.spec.fields]
    rows = Inspector(result.spec).inspect(page.index.page).rows
    row = max(rows, key=lambda row: sum(agrees(row, example, name) for name in names), default=None)
    wrong = [name for name in names if row is None or not agrees(row, example, name)]
    opening = f"The example {describe(example)} in {page.index.page.name} does not fit the others."
    if row is None or (result.spec.records and len(wrong) == len(names)):
        return f"{opening} The wrapper that they teach has no such record."

    def shown(value: str | Sequence[str] | None) -> str:
        return quoted(value if isinstance(value, str) else list(value)) if value else "nothing"

    given = {
        name: [value.text for value in values_of(example, name)]
        for name in wrong
        if not result.spec.fields[name].fields
    }
    changes = (
        f"{name} as {shown(row.cells[name].value)}, not {shown(own[0] if len(own) == 1 else own)}"
        for name, own in given.items()
    )
    return f"{opening} The wrapper that they teach gives {'; '.join(changes) or 'other sub-records'}."
