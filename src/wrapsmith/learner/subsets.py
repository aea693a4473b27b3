"""Learn from a few of very many examples. The rest only check the result, so time grows in step with them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from wrapsmith.learner.examples import REJECTED, Example, values_of
from wrapsmith.learner.locate.records import evenly
from wrapsmith.learner.templates import TaughtPage

_RECORDS = 12  # of a page
_VALUES = 16  # of a field


class Subset:
    def __init__(self, pages: Sequence[TaughtPage]) -> None:
        self._pages, self._most_values = pages, _VALUES
        self._chosen = {id(example) for page in pages for example in _varied(page.examples, _RECORDS)}

    @property
    def pages(self) -> list[TaughtPage]:
        return [
            replace(page, examples=[_shortened(e, self._most_values) for e in page.examples if id(e) in self._chosen])
            for page in self._pages
        ]

    def add(self, examples: Sequence[Example]) -> bool:
        """Learn from these too, or from more of their values. Whether there was anything to add."""
        new = {id(example) for example in examples} - self._chosen
        is_short = not new and any(_shortened(example, self._most_values) != example for example in examples)
        self._chosen |= new
        self._most_values *= 4 if is_short else 1
        return bool(new) or is_short


def _varied(examples: Sequence[Example], most: int) -> list[Example]:
    """The first, the last, some between, and the first to have or to lack each field."""
    if len(examples) <= most:
        return list(examples)
    firsts = {(name, bool(values)): example for example in reversed(examples) for name, values in example.items()}
    chosen = {id(each) for each in (*examples[:3], *evenly(examples, most - 4), examples[-1], *firsts.values())}
    return [example for example in examples if id(example) in chosen]


def _shortened(example: Example, most: int) -> Example:
    shorter = copy(example)
    for name, items in example.items():
        if inner := [item for item in items if isinstance(item, dict)]:
            shorter[name] = [_shortened(each, most) for each in _varied(inner, most)]
        elif len(items) > most and name != REJECTED and values_of(example, name)[0].type != "pairs":
            shorter[name] = [*items[:3], *evenly(items[3:-1], most - 4), items[-1]]  # type: ignore[assignment]
    return shorter
