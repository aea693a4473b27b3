"""A proposed way from a record to some elements, with the facts of how it was made."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from wrapsmith.learner.index.labels import Label
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.node_tests import By, NodeTest
from wrapsmith.xpath.steps import ANYWHERE, LocationPath, Step


class Guard(NamedTuple):
    """A predicate that drops some of what a path selects."""

    predicate: str
    kind: str


@dataclass(slots=True, eq=False)
class ProposedPath:
    location: LocationPath
    evidence: Evidence | None
    """`None` for a part of a path that rests on nothing of its own."""
    generators: tuple[str, ...] = ()
    tests: tuple[NodeTest, ...] = ()
    """From the top down."""
    label: Label | None = None
    grid: dict[str, Any] = field(default_factory=dict)
    """The locator's `column` or `row`."""
    is_loose: bool = False
    """A more tolerant spelling of another path."""
    method: str = ""
    """The paper's method that would have proposed it, if any."""
    guards: tuple[Guard, ...] = ()
    head: int = 0
    """How many steps lead to a list's container. Many paths share them."""
    union: tuple["ProposedPath", ...] = ()
    """Other paths, whose elements it also selects."""

    def xpath(self, *tail: Step) -> str:
        return " | ".join(str(path.location.then(*tail)) for path in (self, *self.union))

    def then(self, inner: "ProposedPath") -> "ProposedPath":
        """Go on along `inner`. The whole rests on a label, or else on the nearer name."""
        outer, own = self.evidence, inner.evidence
        is_named = outer is not None and not outer.is_positional
        is_unnamed = own is None or own is Evidence.TAG or own.is_positional
        return ProposedPath(
            self.location.then(*inner.location.steps),
            outer if outer is Evidence.LABEL or own is None or (is_named and is_unnamed) else own,
            self.generators + inner.generators,
            self.tests + inner.tests,
            self.label or inner.label,
            self.grid,
            self.is_loose or inner.is_loose,
            inner.method if outer is None else "",
        )

    def guarded(self, guards: list[Guard]) -> "ProposedPath | None":
        """With `guards` on its last step."""
        steps, predicates = self.location.steps, [guard.predicate for guard in guards]
        if not guards or self.union:
            return None
        if not steps or steps[-1].test == "node()":
            steps = (*steps, Step("*", (), "self"))
        location = LocationPath((*steps[:-1], steps[-1].where(*predicates)), self.location.absolute)
        return replace(self, location=location, guards=(*self.guards, *guards))

    def only_where(self, guards: list[Guard]) -> "ProposedPath | None":
        """With `guards` on the record that it starts from."""
        steps = self.location.steps
        if not guards or self.union or self.grid or self.location.absolute or (steps and "sibling" in steps[0].axis):
            return None
        start = Step("*", tuple(guard.predicate for guard in guards), "self")
        return replace(self, location=LocationPath((start, *steps)), guards=(*self.guards, *guards), head=0)


def anywhere(test: NodeTest, generator: str, *, loosely: bool = False) -> ProposedPath:
    step = test.looser if loosely and test.looser else test.step
    return ProposedPath(
        LocationPath((ANYWHERE, step)),
        test.evidence,
        (generator,),
        (test,),
        is_loose=loosely or test.by is By.CLASS_WORD,
    )


def along(steps: list[Step] | tuple[Step, ...], evidence: Evidence | None, generator: str) -> ProposedPath:
    return ProposedPath(LocationPath(tuple(steps)), evidence, (generator,))
