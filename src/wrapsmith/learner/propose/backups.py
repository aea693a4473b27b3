"""Locators too loose to be a field's rule, which may yet outlive a change. They only ever serve as backups."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.labels import Label, is_heading
from wrapsmith.learner.index.lexicon import words
from wrapsmith.learner.index.names import NameKind, class_names, name_kind
from wrapsmith.learner.index.nodes import HEADINGS, IndexedNode
from wrapsmith.learner.locate.records import IndexedRecord, evenly
from wrapsmith.learner.propose.candidates import Candidate
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.holders import Holder
from wrapsmith.learner.propose.label_paths import evidence_of
from wrapsmith.learner.propose.node_tests import By, NodeTest
from wrapsmith.learner.propose.paths import PathGenerator
from wrapsmith.learner.propose.proposed_path import ProposedPath
from wrapsmith.learner.propose.readers import ValueReader
from wrapsmith.learner.propose.steps import NOT_BLANK, bare, contains_words, counted, quick_test
from wrapsmith.xpath.steps import ANYWHERE, PARENT, LocationPath, Step, is_plain_name, literal

_LINKED_DATA = Holder(((LocationPath((ANYWHERE, Step("script", ("@type='application/ld+json'",))), True), "json"),))
_ANY_HEADING = "self::h2 or self::h3 or self::h4 or self::h5"
_PARTS = 3
_PADDED = "concat(' ', normalize-space())"


def loose_backups(generator: PathGenerator, best: Candidate, record: IndexedRecord) -> Iterator[Candidate]:
    node, text, attribute = best.on(record).hits[0]
    read = best.reader.node
    if not record.is_page and not best.holder and not best.many and record.anchor.contains(read):
        location = LocationPath(tuple(map(counted, read.path_from(record.anchor))))
        yield Candidate(ProposedPath(location, Evidence.POSITION, ("place",)), best.reader, best.match)
    if node is None or node.index is not record.index or node.index.is_data or attribute not in (None, "content"):
        return
    keys = {key: value for key, value in best.reader.options.items() if key in ("after", "before", "shape", "split")}
    reader = ValueReader(node, "element", (), keys, None, best.reader.around)
    paths = [*_by_word(node, generator.field, best.many)]
    for label in generator.labels_near(node, record, node.start_of(text)):
        paths += _by_label(label, node, record, generator.field, best.many)
    for path in () if attribute else paths:
        yield Candidate(
            replace(path, location=LocationPath(path.location.steps, record.is_page)),
            reader,
            best.match,
            many=best.many,
        )
    for path in _in_linked_data(node, best.many) if record.is_page and not best.locator.cuts else ():
        yield Candidate(path, ValueReader(node, "element"), best.match, _LINKED_DATA, best.many)


def nameless_records(best: Candidate, anchors: Sequence[IndexedNode]) -> Iterator[Candidate]:
    """By where the list stands and how its records are built, which outlive every class and id."""
    own = [node for node in anchors if node.index is anchors[0].index]
    first, top = own[0], own[0].common_ancestor(own[-1])
    if best.holder or top is first or not best.path.location.absolute:
        return
    above, below = top.path_from(first.index.root), list(map(bare, first.path_from(top)))
    start = list(map(counted, above))
    builds = [
        dict.fromkeys(str(LocationPath(tuple(map(bare, each.path_from(node))))) for each in node.descendants(30))
        for node in evenly(own, 12)
    ]
    parts = sorted((part for part in builds[0] if all(part in build for build in builds)), key=len, reverse=True)
    for count in range(min(len(parts), _PARTS) + 1):
        location = LocationPath((*start, *below[:-1], below[-1].where(*parts[:count])), True)
        yield Candidate(ProposedPath(location, Evidence.STRUCTURE, ("place and build",)), best.reader)


def _by_word(node: IndexedNode, field: str, many: bool) -> Iterator[ProposedPath]:
    """A redesign renames `recipe-ingredients`, but the new name often keeps the word that matters."""
    entry = next((above for above in node.wrappers() if above.tag in ("li", "p")), node)
    for above in islice(node.ancestors_or_self(), 4):
        own = (*class_names(above), above.attributes.get("id", ""))
        names = " ".join(name for name in own if name and name_kind(name) >= NameKind.VARIANT)
        used = [word for word in words(names) - lexicon.VAGUE if len(word) > 3 and word in names.lower()]
        for word in sorted(used, key=lambda word: (word not in words(field), -names.lower().rfind(word), word))[:2]:
            named = Step("*", (contains_words(word, "concat(@class, @id)"),))
            is_holder = many and above is not node
            steps = (named, ANYWHERE, bare(entry)) if is_holder else (named.where(f"not(.//{named})"),)
            if is_holder or above.size == node.size:
                test = NodeTest(above, named, By.CLASS_WORD, word)
                yield ProposedPath(
                    LocationPath((ANYWHERE, *steps)), Evidence.CLASS, ("any name",), (test,), is_loose=True
                )


def _by_label(label: Label, node: IndexedNode, record: IndexedRecord, field: str, many: bool) -> Iterator[ProposedPath]:
    span, phrase = label.span, _phrase(label, field)
    if span is None or label.follows or evidence_of(label, field) is not Evidence.LABEL or not phrase:
        return
    tests = (f"string-length({NOT_BLANK}) < {len(label.text) + 16}", contains_words(f" {phrase}", _PADDED))
    locations: list[tuple[Step, ...]] = []
    if many and record.is_page and is_heading(span):
        heading = Step("*", (_ANY_HEADING, *tests, "last()"), "descendant")
        locations = [(heading, Step(tag, (1,), "following"), PARENT, Step(tag)) for tag in ("li", "p")]
    elif not many and span.end == node.start and record.is_page:
        here = Step("text()", ("not(parent::script)", quick_test(phrase), *tests))
        spans = node.spans
        climb = [PARENT] * (1 + (spans[0].node.depth - node.depth if len(spans) > 1 else 0))
        locations = [(ANYWHERE, Step("body"), ANYWHERE, here, Step("text()", (NOT_BLANK, 1), "following"), *climb)]
    elif not many and span.end == node.start and span.node.parent is node.parent:
        locations = [(ANYWHERE, bare(span.node).where(*tests), Step("*", (1,), "following-sibling"))]
    for steps in locations:
        yield ProposedPath(LocationPath(steps), Evidence.LABEL_WORDS, ("any label",), (), label, is_loose=True)


def _phrase(label: Label, field: str) -> str:
    """The word of a label that the field is named after, or else all of its words."""
    used = re.findall(r"[^\W\d_]+", label.text.lower())
    named = [word for word in used if len(word) > 3 and words(word) <= words(field)]
    return " ".join(named[:1] or used).removesuffix("s")


def _in_linked_data(node: IndexedNode, many: bool) -> Iterator[ProposedPath]:
    """Sites move their schema.org markup from attributes into JSON-LD. The term that they used stays the same."""
    marked = (above for above in islice(node.ancestors_or_self(), 4) if many or above.size == node.size)
    terms = [term for above in marked for term in above.attributes.get("itemprop", "").split()]
    term = next((term for term in reversed(terms) if is_plain_name(term)), None)
    if term is None or (term == "name" and not any(a.tag in HEADINGS for a in islice(node.ancestors_or_self(), 2))):
        return
    others = " or ".join(f"@type={literal(kind)}" for kind in lexicon.PAGE_PART_TYPES)
    thing = LocationPath((ANYWHERE, Step("*", ("@type", f"not({others})", "not(ancestor::*[@type])"))), True)
    key = Step(lexicon.SUPERSEDED_TERMS.get(term, term))
    leaves = [(key.where("not(*)"),), (key, ANYWHERE, Step("text")), (key.where("not(.//text)"), Step("name"))]
    first, *rest = (ProposedPath(thing.then(*steps), Evidence.JSON, ("same term",), is_loose=True) for steps in leaves)
    yield replace(first, union=tuple(rest))
