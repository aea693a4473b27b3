"""The ways to name one element in an XPath step."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from wrapsmith.learner.index import lexicon
from wrapsmith.learner.index.labels import icon_of
from wrapsmith.learner.index.lexicon import words
from wrapsmith.learner.index.names import (
    IDENTIFIER,
    NameKind,
    class_names,
    is_about,
    is_generated,
    is_meaningful,
    name_kind,
    stem,
)
from wrapsmith.learner.index.nodes import CELLS, IndexedNode
from wrapsmith.learner.index.pages import PageIndex
from wrapsmith.learner.propose.evidence import Evidence
from wrapsmith.learner.propose.steps import bare
from wrapsmith.page.links import LAZY_SOURCE
from wrapsmith.values.text import fold
from wrapsmith.xpath.steps import LocationPath, Step, has_class, is_plain_name, literal

_LINK_SECTION = re.compile(r"(?:(?:https?:)?//[^/]*+)?+(\w+:|/?[a-z_-]{2,}(?:\.\w+)?[/?])")


class By(StrEnum):
    """What a test looks at, in the order in which they are proposed."""

    STATE = "state"
    JSON_LABEL = "JSON label"
    JSON_ATTRIBUTE = "JSON attribute"
    ITEMPROP = "itemprop"
    SEMANTIC_ATTRIBUTE = "semantic attribute"
    TEST_ATTRIBUTE = "test attribute"
    ID = "id"
    CLASS = "class"
    ICON = "icon"
    CLASS_PREFIX = "class prefix"
    ID_PART = "id part"
    LINK = "link"
    CLASS_WORD = "class word"
    ROLE = "role"
    DATA_ATTRIBUTE = "data attribute"
    STYLE = "style"
    TAG = "tag"


_TURNS = {by: turn for turn, by in enumerate(By)}
_EVIDENCE = {
    By.JSON_LABEL: Evidence.JSON,
    By.JSON_ATTRIBUTE: Evidence.JSON,
    By.ID: Evidence.ID,
    By.ID_PART: Evidence.ID,
    By.CLASS: Evidence.CLASS,
    By.CLASS_PREFIX: Evidence.CLASS,
    By.CLASS_WORD: Evidence.CLASS,
    By.ICON: Evidence.ICON,
    By.LINK: Evidence.LINK,
    By.STYLE: Evidence.STYLE,
    By.TAG: Evidence.TAG,
}


@dataclass(frozen=True, slots=True, eq=False)
class NodeTest:
    node: IndexedNode
    step: Step
    by: By
    name: str = ""
    looser: Step | None = None
    """The same name, tolerating more classes or another tag."""

    @property
    def evidence(self) -> Evidence:
        is_meta = self.node.tag in ("meta", "link") and self.by is not By.ITEMPROP
        return _EVIDENCE.get(self.by, Evidence.META if is_meta else Evidence.ATTRIBUTE)

    @property
    def name_kind(self) -> NameKind | None:
        return name_kind(self.name) if self.by in (By.CLASS, By.ID) else None

    @property
    def is_lasting(self) -> bool:
        """Whether someone chose it to say what the element is."""
        return _TURNS[self.by] <= _TURNS[By.ID_PART] and self.name_kind in (None, NameKind.MEANINGFUL)


def tag_test(node: IndexedNode) -> NodeTest:
    return NodeTest(node, bare(node), By.TAG, node.tag)


class NodeTests:
    """Tests for the elements of some pages. None of them holds a value that was taught."""

    def __init__(self, indexes: Sequence[PageIndex], taught: Sequence[str]) -> None:
        self._indexes = indexes
        self._taught = set(taught)
        self._long_taught = [text for text in taught[:100] if len(text) > 3]
        self._known: dict[tuple[IndexedNode, bool, str], list[NodeTest]] = {}
        self._class_tests: dict[tuple[object, ...], str] = {}

    def step_for(self, node: IndexedNode) -> Step:
        """The best step to `node` and its like, which is its tag alone if nothing names it."""
        return next((test.step for test in self.of(node, repeated=True)), bare(node))

    def lasting(self, node: IndexedNode, field: str = "", *, repeated: bool = False) -> NodeTest | None:
        return next((test for test in self.of(node, field, repeated=repeated) if test.is_lasting), None)

    def of(self, node: IndexedNode, field: str = "", *, repeated: bool = False) -> list[NodeTest]:
        """The likeliest to last first. A `repeated` element is one of many, whose other classes may differ."""
        key = (node, repeated, field)
        if key not in self._known:
            if field:
                tests = [*self.of(node, repeated=repeated), *_by_word(node, field)]
                tests.sort(key=lambda test: test.by is By.CLASS_WORD or not is_about(test.name, field))
            else:
                tests = list(self._in_json(node, repeated) if node.index.is_data else self._in_html(node, repeated))
                tests.sort(key=lambda test: (not test.is_lasting, test.name_kind is NameKind.LAYOUT, _TURNS[test.by]))
            self._known[key] = tests
        return self._known[key]

    def is_taught(self, value: str, attribute: str = "") -> bool:
        folded = fold(value)
        if attribute in lexicon.SEMANTIC_ATTRIBUTES:
            return False
        if attribute in ("class", "id"):
            return folded in self._taught or re.split(r"[-_]+", folded)[-1] in self._taught
        return folded in self._taught or any(text in folded for text in self._long_taught)

    def _in_html(self, node: IndexedNode, repeated: bool) -> Iterator[NodeTest]:
        if not repeated:
            yield from _by_state(node)
            yield from _by_icon(node)
        for name, value in node.attributes.items():
            if name == "href":
                yield from self._by_link(node, value)
            elif name != "class" and len(value) < 200 and is_plain_name(name) and not self.is_taught(value, name):
                yield from _by_id(node, value) if name == "id" else _by_attribute(node, name, value, repeated)
        for name in sorted(class_names(node), key=lambda name: (not is_meaningful(name), -len(words(name))))[:6]:
            if not self.is_taught(name, "class"):
                step = bare(node).where(self._class_test(node, name, repeated))
                yield NodeTest(node, step, By.CLASS, name, Step("*", (has_class(name),)))
            if is_generated(name) and (start := stem(name)):
                yield NodeTest(node, bare(node).where(f"contains(@class, {literal(start)})"), By.CLASS_PREFIX, start)

    def _by_link(self, node: IndexedNode, link: str) -> Iterator[NodeTest]:
        if part := _LINK_SECTION.match(link):
            deeper = re.match(r"[a-z_-]{2,}/(?=.)", link[part.end() :])
            for section in [part[1] + deeper[0]] if deeper and not self.is_taught(deeper[0]) else []:
                yield NodeTest(node, bare(node).where(f"contains(@href, {literal(section)})"), By.LINK, section)
            yield NodeTest(node, bare(node).where(f"contains(@href, {literal(part[1])})"), By.LINK, part[1])

    def _in_json(self, node: IndexedNode, repeated: bool) -> Iterator[NodeTest]:
        step = bare(node) if node.index.page.kind == "xml" else Step("*")
        for name, value in node.attributes.items():
            if (
                name == "html"
                or (name, value) == ("key", node.tag)
                or not is_plain_name(name)
                or self.is_taught(value, "id")
            ):
                continue
            if not re.search(r"\d\d", value):
                yield NodeTest(node, step.where(f"@{name}={literal(value)}"), By.JSON_ATTRIBUTE, value)
            elif start := re.match(r"\D{3,}", value):  # a cache is keyed by `Book:4100`
                yield NodeTest(node, step.where(f"starts-with(@{name}, {literal(start[0])})"), By.JSON_ATTRIBUTE)
        for key in node.children if len(node.children) <= 5 and not repeated else ():
            if (
                key.tag in lexicon.JSON_LABELS
                and 0 < key.size < 40
                and not key.children
                and not self.is_taught(key.text)
            ):
                text = key.dom.text
                yield NodeTest(node, bare(node).where(f"{key.tag}={literal(text)}"), By.JSON_LABEL, text)

    def _class_test(self, node: IndexedNode, name: str, repeated: bool) -> str:
        """The simplest test that means "has this class" on every page that we know."""
        tag, inner = node.tag, [node.index] * bool(node.index.source)
        key = (tag, name, repeated, *inner)
        if key not in self._class_tests:
            values = {
                value for index in inner or self._indexes for value in index.classes.get(tag, ()) if name in value
            }
            if values == {name} and not repeated:
                self._class_tests[key] = f"@class={literal(name)}"
            elif all(name in value.split() for value in values) and len(name) > 3:
                self._class_tests[key] = f"contains(@class, {literal(name)})"
            else:
                self._class_tests[key] = has_class(name)
        return self._class_tests[key]


def _by_attribute(node: IndexedNode, name: str, value: str, repeated: bool) -> Iterator[NodeTest]:
    test = f"@{name}={literal(value)}"
    if name in lexicon.STYLE_ATTRIBUTES and len(value) < 40:
        yield NodeTest(node, bare(node).where(test), By.STYLE)
    elif name in lexicon.SEMANTIC_ATTRIBUTES or name in lexicon.ROLE_ATTRIBUTES or name.startswith("data-"):
        by = By.ITEMPROP if name == "itemprop" else By.ROLE if name in lexicon.ROLE_ATTRIBUTES else By.DATA_ATTRIBUTE
        if by is By.DATA_ATTRIBUTE and (name in lexicon.SEMANTIC_ATTRIBUTES or lexicon.TEST_ATTRIBUTE.fullmatch(name)):
            by = By.TEST_ATTRIBUTE if name.startswith("data-") else By.SEMANTIC_ATTRIBUTE
        is_content = value in ("true", "false") or (by is not By.ROLE and value.count(" ") > 2)
        near = (
            node.same_tag[max(node.position - 4, 0) : node.position + 4] if repeated and node.tag not in CELLS else []
        )
        is_content |= by is By.DATA_ATTRIBUTE and len({each.attributes.get(name, value) for each in near}) > 2
        if IDENTIFIER.fullmatch(value) and not is_generated(value) and not is_content:
            yield NodeTest(node, bare(node).where(test), by, value, Step("*", (test,)))
        elif name.startswith("data-") and not is_generated(name) and not LAZY_SOURCE.fullmatch(name):
            yield NodeTest(node, bare(node).where(f"@{name}"), By.DATA_ATTRIBUTE, name)


def _by_id(node: IndexedNode, value: str) -> Iterator[NodeTest]:
    numbered = re.search(r"\d\d", value) or is_generated(value)
    if not numbered and value:
        test = f"@id={literal(value)}"
        yield NodeTest(node, bare(node).where(test), By.ID, value, Step("*", (test,)))
    if numbered and (end := re.search(r"_[A-Za-z]{4,}(?=(?:_\d+)?$)", value)):
        yield NodeTest(node, bare(node).where(f"contains(@id, {literal(end[0])})"), By.ID_PART, end[0])
    if (numbered or value[-1:].isdigit()) and (start := stem(value)):
        yield NodeTest(node, bare(node).where(f"starts-with(@id, {literal(start)})"), By.ID_PART, start)


def _by_word(node: IndexedNode, field: str) -> Iterator[NodeTest]:
    """A redesign renames `recipe-ingredients`, but the new name often keeps the word that matters."""
    shared = {
        word for name in class_names(node) for word in words(name) & words(field) if len(word) > 3 and word in name
    }
    for word in sorted(shared):
        yield NodeTest(node, Step("*", (f"contains(@class, {literal(word)})",)), By.CLASS_WORD, word)


def _by_state(node: IndexedNode) -> Iterator[NodeTest]:
    """One of several choices is marked as the chosen one."""
    if node.tag == "tr":
        return
    for name in ("selected", "checked", "aria-current"):
        if name in node.attributes:
            yield NodeTest(node, bare(node).where(f"@{name}"), By.STATE)
    own = node.attributes.get("class", "").split()
    for name in (each for each in lexicon.CHOSEN if each in own and 1 < len(node.same_tag) < 60 and node.size < 40):
        if sum(name in each.attributes.get("class", "").split() for each in node.same_tag) == 1:
            yield NodeTest(node, bare(node).where(has_class(name)), By.STATE)


def _by_icon(node: IndexedNode) -> Iterator[NodeTest]:
    if icon := icon_of(node):
        picture, attribute, name = icon
        *above, step = map(bare, picture.path_from(node))
        location = LocationPath((*above, step.where(f"@*={literal(name)}" if attribute else has_class(name))))
        yield NodeTest(node, bare(node).where(str(location)), By.ICON, name)
