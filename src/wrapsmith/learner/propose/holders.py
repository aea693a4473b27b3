"""The way from a record into the document that a value is in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.learner.index.pages import InnerDocument
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.node_tests import By, NodeTests
from wrapsmith.learner.propose.steps import attribute_step, bare, counted
from wrapsmith.page import Element
from wrapsmith.page.dom import compiled, owner
from wrapsmith.page.holders import NEXT_PUSH, is_code
from wrapsmith.page.inner import OPENERS, InnerKind
from wrapsmith.page.strings import HTML_TAG
from wrapsmith.wrapper.model import Inside
from wrapsmith.xpath.steps import ANYWHERE, LocationPath, Step, literal

_NAMED_TAG = re.compile(r"""\b(?:id|class)=(["'])[A-Za-z_][A-Za-z_ -]*\1""")


@dataclass(frozen=True)
class Holder:
    steps: tuple[tuple[LocationPath, InnerKind], ...]
    """From the record inwards, the path to each node that holds a document, and that document's kind."""

    @property
    def is_data(self) -> bool:
        return OPENERS[self.steps[-1][1]].is_data

    def keys(self, xpath: str) -> dict[str, Any]:
        """Those of a locator for what `xpath` selects in the innermost document."""
        first, *later = (*(str(location) for location, _ in self.steps), xpath)
        inside = tuple(Inside(kind=kind, xpath=own) for (_, kind), own in zip(self.steps, later, strict=True))
        is_json = [step.kind for step in inside] == ["json"]  # which the first format can say
        return {"xpath": first, "json": xpath} if is_json else {"xpath": first, "inside": inside}


def holder_location(
    node: IndexedNode, record: IndexedRecord, tests: NodeTests, *, repeated: bool = False
) -> Holder | None:
    """`None` unless `node` is in a document inside the record. A `repeated` node may have its like in several."""
    steps: list[tuple[LocationPath, InnerKind]] = []
    while (source := node.index.source) and node.index is not record.index:
        top = record.anchor if source.holder.index is record.index else source.holder.index.root
        steps.insert(0, (_location(source, node, top, tests, repeated), source.kind))
        node = source.holder
    return Holder(tuple(steps)) if steps else None


def _location(
    source: InnerDocument, node: IndexedNode, top: IndexedNode, tests: NodeTests, repeated: bool
) -> LocationPath:
    holder, is_absolute = source.holder, top.parent is None
    if source.comment is not None:
        return LocationPath(
            (ANYWHERE, Step("comment()", (f"contains(., {literal(_mark_of(source.comment))})",))), is_absolute
        )
    tail = (attribute_step(source.attribute),) if source.attribute else ()
    if holder is top:
        return LocationPath(tail)
    if holder.tag == "script" and not tail:
        return LocationPath((ANYWHERE, _script_step(source, node, tests)), is_absolute)
    locations = [LocationPath((*steps, *tail), is_absolute) for steps in _ways_down(holder, top, tests, repeated)]
    if repeated or source.kind == "json":
        return locations[0]
    return next(
        (r for r in locations if list(map(owner, compiled(str(r))(top.dom)[:1])) == [holder.dom]), locations[-1]
    )


def _ways_down(holder: IndexedNode, top: IndexedNode, tests: NodeTests, repeated: bool) -> Iterator[tuple[Step, ...]]:
    named = [(ANYWHERE, test.step) for test in tests.of(holder) if test.is_lasting or test.by is By.ID]
    if "-" in holder.tag and not repeated:  # a page has many of one component, which its attributes tell apart
        worded = ((name, value) for name, value in holder.attributes.items() if name in ("label", "name", "slot"))
        yield from named + [
            (ANYWHERE, bare(holder).where(f"@{name}={literal(value)}"))
            for name, value in worded
            if not tests.is_taught(value)
        ]
    yield ANYWHERE, bare(holder)
    yield from named
    yield tuple(map(counted, holder.path_from(top)))


def _script_step(source: InnerDocument, node: IndexedNode, tests: NodeTests) -> Step:
    """A key on the way to `node` tells its script from the page's others, which then need not be parsed."""
    script, step = source.holder.dom, bare(source.holder)
    assert isinstance(script, Element)
    if source.kind == "next":
        return step.where(f"contains(., '{NEXT_PUSH}')")
    kind = script.attr("type") or ""
    named = next((test.step for test in tests.of(source.holder) if test.by in (By.ID, By.ID_PART)), None)
    if "ld+json" in kind or not (named or is_code(script)):
        return step.where(f"@type={literal(kind)}")
    keys = [above.tag for above in node.ancestors_or_self() if above.tag not in ("item", "json", "")]
    if source.kind == "json":
        mark = "".join(keys[:1]) + '"'
    else:
        scripts = [each.dom.text for each in source.holder.index.nodes if each.tag == "script"]
        keys += [each.tag for each in (node.parent or node).children[:20]]
        mark = min((k for k in keys if k in script.text), key=lambda k: sum(k in each for each in scripts), default="")
    return named or (step.where(f"contains(., {literal(mark)})") if mark and mark in script.text else step)


def _mark_of(comment: str) -> str:
    """What tells this comment from the page's others, and is likely the same on the next page."""
    first = HTML_TAG.search(comment)
    named = _NAMED_TAG.search(first[0]) if first else None
    return named[0] if named else re.split(r"[\s>]", first[0])[0] if first else "<"
