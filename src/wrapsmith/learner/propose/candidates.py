"""A rule that might be the right one, and what it gives on each record."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace as with_keys

from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.locate.matches import Match
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.holders import Holder
from wrapsmith.learner.propose.proposed_path import ProposedPath
from wrapsmith.learner.propose.readers import ValueReader
from wrapsmith.page import Item
from wrapsmith.page.dom import attribute_name, compiled, owner
from wrapsmith.wrapper.model import Locator
from wrapsmith.wrapper.reading import Value, locate, select_inside, texts_of
from wrapsmith.wrapper.selection import quickened, select
from wrapsmith.xpath.steps import LocationPath


class Hit(NamedTuple):
    node: IndexedNode | None
    text: str
    attribute: str | None = None


class Result(NamedTuple):
    value: Value = None
    hits: tuple[Hit, ...] = ()
    second: Hit | None = None
    """For one value, the next match after the one that was taken."""


NOTHING = Result()


@dataclass(eq=False)
class Candidate:
    path: ProposedPath
    reader: ValueReader
    match: Match | None = None
    """The place of an example that it was made from. A rule for records has none."""
    holder: Holder | None = None
    """For a path in an inner document, the way into that."""
    many: bool = False
    alternatives: tuple["Candidate", ...] = ()
    variants: tuple[str, ...] = ()
    """How it was made from another candidate."""
    origin: "Candidate | None" = None
    """That candidate."""
    _results: dict[IndexedRecord, Result] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def locator(self) -> Locator:
        locator = self._selecting
        return with_keys(locator, inside=(*locator.inside, self.reader.image)) if self.reader.image else locator

    @cached_property
    def _selecting(self) -> Locator:
        """It stops at the attribute that holds an image, so that a hit has a place on the page."""
        xpath, keys = self.path.xpath(*self.reader.tail), self.path.grid | self.reader.options
        return Locator(**self.holder.keys(xpath), **keys) if self.holder else Locator(xpath=xpath, **keys)

    @cached_property
    def locators(self) -> tuple[Locator, ...]:
        return (self.locator, *(each.locator for each in self.alternatives))

    @cached_property
    def evidence(self) -> Evidence:
        own = self.path.evidence or Evidence.TAG
        if self.holder and self.holder.is_data:
            return Evidence.JSON
        # A cut by a label fails where the label is absent, however the element was found.
        return Evidence.LABEL if own in (Evidence.TAG, Evidence.POSITION, Evidence.SELF) and self.reader.words else own

    @cached_property
    def counts(self) -> bool:
        """Whether it takes the nth of something, whatever else it names."""
        steps = (step for step in (*self.path.location.steps, *self.reader.tail) if step.axis == "child")
        predicates = (each for step in steps for each in step.predicates)
        is_nth = any(isinstance(each, int) or each.startswith("last()") for each in predicates)
        return is_nth or (self.reader.options.get("occurrence", 1) != 1 and not self.reader.words)

    @property
    def label(self) -> str | None:
        is_own = self.path.label and self.path.evidence is Evidence.LABEL
        return self.path.label.text if self.path.label and is_own else self.reader.words

    @property
    def method(self) -> str:
        return self.path.method or ("anchored" if self.evidence is Evidence.LABEL else "")

    def on(self, record: IndexedRecord) -> Result:
        result = self._results.get(record)
        if result is None:
            result = _read(self, self.select(record), record)
            for alternative in self.alternatives:
                result = alternative.on(record) if result.value is None else result
            self._results[record] = result
        return result

    def select(self, record: IndexedRecord) -> Sequence[Item]:
        path, scope = self.path, record.scope
        if not 0 < path.head < len(path.location.steps) or self.holder or path.grid or path.union:
            return locate(self._selecting, scope)
        # The paths to a set share a few containers, and a few ways down from them.
        steps, cache = path.location.steps, record.cache
        head = LocationPath(steps[: path.head], path.location.absolute)
        if head not in cache:
            cache[head] = tuple(select(str(head), scope))
        key = (cache[head], steps[path.head :], self.reader.tail)
        if key not in cache:
            onward = compiled(quickened("$heads" + str(LocationPath((*key[1], *key[2]), True))))
            cache[key] = onward(scope.node, heads=list(key[0])) if key[0] else []
        found: list[Item] = cache[key]
        return found

    def varied(
        self, variant: str, *, path: ProposedPath | None = None, reader: ValueReader | None = None
    ) -> "Candidate":
        return replace(
            self, path=path or self.path, reader=reader or self.reader, variants=(*self.variants, variant), origin=self
        )

    def then(self, other: "Candidate") -> "Candidate":
        """With `other` for the records on which this gives nothing."""
        later = (*self.alternatives, replace(other, alternatives=()) if other.alternatives else other)
        return replace(self, alternatives=(*later, *other.alternatives))


def _read(candidate: Candidate, items: Sequence[Item], record: IndexedRecord) -> Result:
    """Many candidates select the same nodes, so each is read once in each way."""
    if not items:
        return NOTHING
    locator, cache = candidate.locator, record.cache
    image = candidate.reader.image
    reading = (locator.without, locator.after, locator.before, locator.shape, locator.occurrence, locator.split, image)

    def hits(item: Item) -> list[Hit]:
        key = (item, owner(item), attribute_name(item), reading) if isinstance(item, str) else (item, reading)
        if key not in cache:
            node, name = record.index.find(item), attribute_name(item)
            own = select_inside([item], [image], record.scope.cache) if image else [item]
            cache[key] = [Hit(node, text, name) for _, text in texts_of(own, locator, record.scope)]
        found: list[Hit] = cache[key]
        return found

    if candidate.many or locator.join:
        every = tuple(hit for item in items for hit in hits(item))
        texts = tuple(hit.text for hit in every)
        return Result((texts if candidate.many else " ".join(texts)) or None, every)
    if locator.cuts:
        cut = list(islice((hit for item in items for hit in hits(item)), 2))
        first, rest = next(iter(cut), None), cut[1:]
    else:
        first, rest = next(iter(hits(items[0])), None), hits(items[1]) if len(items) > 1 else []
    return Result(first.text, (first,), next(iter(rest), None)) if first else NOTHING
