"""Paths that start from a label."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from wrapsmith.learner.index.labels import Label, Side
from wrapsmith.learner.index.lexicon import words
from wrapsmith.learner.index.names import is_about
from wrapsmith.learner.index.nodes import IndexedNode, TextSpan
from wrapsmith.learner.locate.records import IndexedRecord
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.node_tests import NodeTests
from wrapsmith.learner.propose.proposed_path import ProposedPath, anywhere
from wrapsmith.learner.propose.steps import (
    HAS_DIGIT,
    NOT_BLANK,
    bare,
    contains_words,
    counted,
    label_steps,
    quick_test,
    text_tests,
)
from wrapsmith.values.shapes import shape_of
from wrapsmith.values.text import collapse
from wrapsmith.xpath.steps import ANYWHERE, PARENT, LocationPath, Step, literal

_FARTHEST = 5  # levels, from a label or a value up to where they meet


def evidence_of(label: Label, field: str) -> Evidence:
    """A path from another value's label only counts from there."""
    is_own = label.side in (Side.BEFORE, Side.AFTER) or (label.side is not Side.NEXT and is_about(label.text, field))
    return Evidence.LABEL if is_own else Evidence.POSITION_FROM_LABEL


def from_label(
    label: Label, node: IndexedNode, record: IndexedRecord, tests: NodeTests, field: str
) -> Iterator[ProposedPath]:
    span, evidence = label.span, evidence_of(label, field)
    assert span is not None
    common = span.node.common_ancestor(node)
    is_far = span.node.depth - common.depth > _FARTHEST or (
        evidence is not Evidence.LABEL and node.depth - common.depth > _FARTHEST
    )
    if is_far or (not record.contains(span.node) and common is not record.anchor.parent):
        return
    spellings, top = _across(span, node, follows=label.follows)
    starts = [
        ProposedPath(location, evidence, ("label",), (), label, is_loose=number > 0)
        for number, steps in enumerate(spellings)
        for location in _from_record(steps, span.node, record)
    ]
    if record.is_page and spellings:  # the same label may stand elsewhere too
        for test in islice(
            filter(None, (tests.lasting(above) for above in islice(common.ancestors_or_self(), 1, 9))), 1
        ):
            location = LocationPath((ANYWHERE, test.step, ANYWHERE, *spellings[0]), True)
            starts.append(ProposedPath(location, evidence, ("label in a named region",), (test,), label))
    chain = node.path_from(top)
    for start in starts:
        yield replace(start, location=start.location.then(*map(counted, chain)))
        if any(len(each.same_tag) > 1 for each in chain):
            yield replace(start, location=start.location.then(*map(bare, chain)))
        for test in tests.of(node, field)[:1] if chain else ():
            yield replace(start.then(anywhere(test, "own name")), evidence=evidence)
    if record.is_page and label.side is Side.BEFORE and span.end == node.start and node.size and not node.children:
        # Whatever the markup becomes, the value may stay the next text after its label.
        here = Step("text()", (quick_test(span.raw), text_tests(span.raw)[1]))
        location = LocationPath((ANYWHERE, here, Step("text()", (NOT_BLANK, 1), "following"), PARENT), True)
        yield ProposedPath(location, evidence, ("next text",), (), label, is_loose=True)


def _across(span: TextSpan, node: IndexedNode, *, follows: bool) -> tuple[list[tuple[Step, ...]], IndexedNode]:
    """The steps from a label to an element at or above `node`, in each spelling, and that element."""
    common, axis = span.node.common_ancestor(node), "preceding-sibling" if follows else "following-sibling"
    if node is common:  # the value is the text around the label, or the text after it
        return [(step, *[PARENT] * (span.node.depth - node.depth)) for step in label_steps(span, span.node)], node
    theirs = node.path_from(common)[0]
    if span.node is common:
        low, high = (theirs.end, span.start) if follows else (span.end, theirs.start)
        count = 1 + sum(low <= c.start and c.end <= high and c is not theirs and c.size > 0 for c in theirs.same_tag)
        across = bare(theirs).where(count).along(axis)
        return [(bare(common), Step("text()", (test,)), across) for test in text_tests(span.raw)], theirs
    ours = span.node.path_from(common)[0]
    low, high = sorted((ours.place, theirs.place))
    count = 1 + sum(other.tag == theirs.tag for other in common.children[low + 1 : high])
    holder = next((each for each in span.node.path_from(common) if label_steps(span, each)), span.node)
    onward = (*[PARENT] * (holder.depth - ours.depth), bare(theirs).where(count).along(axis))
    return [(step, *onward) for step in label_steps(span, holder)], theirs


def _from_record(steps: tuple[Step, ...], first: IndexedNode, record: IndexedRecord) -> Iterator[LocationPath]:
    """`steps`, which start at or a little above `first`, as a path from the record."""
    anchor = record.anchor
    if anchor.contains(first):
        yield LocationPath((ANYWHERE, *steps), anchor.parent is None)
        if anchor.tag == steps[0].test:
            yield LocationPath((steps[0].along("self"), *steps[1:]))
    elif record.contains(first) and anchor.parent:
        sibling = bare(first.path_from(anchor.parent)[0]).along("following-sibling")
        yield LocationPath((sibling, steps[0].along("descendant-or-self"), *steps[1:]))


def under_header(node: IndexedNode, record: IndexedRecord) -> Iterator[ProposedPath]:
    """A small table inside the record, with its labels in one row and its values in the next."""
    cell = next((above for above in islice(node.ancestors_or_self(), 4) if above.tag == "td"), None)
    table = next((above for above in node.ancestors_or_self() if above.tag == "table"), None) if cell else None
    if cell is None or table is None or table is record.anchor or not record.contains(table) or not cell.parent:
        return
    rows = [row for group in table.children for row in group.by_tag.get("tr", [])[:2]]
    headers = rows[0].children if rows[1:2] == [cell.parent] else []
    if len(headers) == len(cell.parent.children) > 1 and (header := headers[cell.place]).tag == "th" and header.size:
        named = f"*/tr/th[{text_tests(header.dom.text)[0]}]"
        place = f"position() = count(../../../{named}/preceding-sibling::*) + 1"
        steps = (ANYWHERE, Step("table", (named,)), Step("*"), Step("tr", ("td", 1)), Step("*", (place,)))
        location = LocationPath((*steps, *map(counted, node.path_from(cell))), record.is_page)
        yield ProposedPath(location, Evidence.LABEL, ("header",), (), Label(collapse(header.dom.text), Side.HEADER))


def by_own_words(node: IndexedNode, record: IndexedRecord, field: str) -> Iterator[ProposedPath]:
    """The value was typed with its label or its unit, as in `Effective: 3 May 2025` or `12 comments`."""
    text = collapse(node.dom.text) if node.size < 120 and not node.index.is_data else ""
    if not re.search(r"\d", text):
        return
    named = (word for word in re.findall(r"[^\W\d_]{4,}", text) if words(word) <= words(field))
    is_labelled = "date" in shape_of(text) or re.match(r"[^\d:]+: ?\W{0,2}\d", text)
    opening = re.match(r"[^\W\d_]+(?=[^\d:]{0,15}:)", text) if is_labelled else None
    word = next(named, opening[0] if opening else "").removesuffix("s")
    count = re.fullmatch(r"\d[\d.,]*[kKM]? ([^\W\d_]{4,})", text)
    if not word and not count:
        return
    label = Label(word or count[1][: max(len(count[1]) - 3, 4)], Side.INLINE, None, bool(word))  # type: ignore[index]
    exact = bare(node).where(f"contains(., {literal(label.text)})", f"not(.//{bare(node)})", HAS_DIGIT)
    short = f"string-length(normalize-space()) < {2 * node.size + 20}"
    loose = Step("*", (f"text()[{quick_test(label.text)}][{contains_words(label.text.lower())}]", short, HAS_DIGIT))
    for step in (exact, loose):
        location = LocationPath((ANYWHERE, step), record.is_page)
        yield ProposedPath(location, Evidence.LABEL, ("own words",), (), label, is_loose=step is loose)
