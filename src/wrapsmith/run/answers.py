"""Hold a run's results to a file of known answers."""

from pathlib import Path

from wrapsmith.run.extraction import Extraction
from wrapsmith.run.results import PageResult
from wrapsmith.sources.examples import read_examples
from wrapsmith.wrapper.expected import Comparison, Miss, Robustness, check_names, compare, robustness


class KnownAnswers:
    def __init__(self, path: Path, extraction: Extraction) -> None:
        spec = extraction.wrapper.spec
        self._fields = spec.fields
        examples = read_examples(path, spec.fields)
        check_names(spec.fields, [row.values for row in examples.rows])
        pairing = examples.pair([document.name for document in extraction.pages.documents()])
        self._rows = iter(pairing.rows)
        self._comparisons: list[Comparison] = []
        self.strays = len(pairing.strays)
        """How many answers are about pages that are not in the run."""
        self.misses: list[tuple[str, Miss]] = []

    def add(self, result: PageResult) -> None:
        """Takes each page's result, in order."""
        if answers := next(self._rows, None):
            comparison = compare(self._fields, result.rows, answers, result.base)
            self._comparisons.append(comparison)
            self.misses += [(result.source, miss) for miss in comparison.misses]

    @property
    def robustness(self) -> Robustness:
        return robustness(self._comparisons)
