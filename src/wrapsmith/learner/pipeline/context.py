"""What every part of one learning run shares."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from wrapsmith.learner.examples import Example, ExampleValue, all_values
from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.documents import open_documents
from wrapsmith.learner.locate.matches import MatchFinder
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.rank.model import Models
from wrapsmith.wrapper.model import Field

METHODS = ("robust", "align", "absolute", "anchored")


@dataclass(frozen=True)
class LearnContext:
    models: Models
    tests: NodeTests
    taught: Sequence[str]
    """The folded values of all the examples."""
    method: str = "robust"
    not_values: Mapping[str, Sequence[IndexedNode]] = field(default_factory=dict)
    not_records: Sequence[IndexedNode] = ()
    rejected: Sequence[Example] = ()
    """Records that were typed, and marked as no records."""
    earlier: Mapping[str, Field] = field(default_factory=dict)
    """The rules that are being retaught."""
    _finders: dict[ExampleValue, MatchFinder] = field(default_factory=dict)

    @property
    def is_robust(self) -> bool:
        return self.method == "robust"

    def finder(self, value: ExampleValue) -> MatchFinder:
        if value not in self._finders:
            self._finders[value] = MatchFinder(value)
        return self._finders[value]

    def open_documents(self, examples: Iterable[Example]) -> None:
        open_documents([self.finder(value) for example in examples for value in all_values(example)])

    def by_method(self, candidates: Sequence[Candidate]) -> list[Sequence[Candidate]]:
        """Those that the method could have made, and then what has to do where it has no anchor, or no merge.

        The papers read a page's own markup, so a document inside it, such as JSON, is the last resort.
        """
        if self.is_robust:
            return [candidates]
        methods = dict.fromkeys((self.method, "absolute", "align"))
        strict = [each for each in candidates if not each.path.is_loose]
        in_markup = [each for each in strict if each.holder is None]
        return [[each for each in pool if each.method == method] for pool in (in_markup, strict) for method in methods]
