"""The ways to name one element in an XPath step."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wrapsmith.learner.index import Index, Spot
from wrapsmith.learner.names import is_about, is_generated, stem, words, worth
from wrapsmith.page import Element
from wrapsmith.values.text import fold
from wrapsmith.xpath.steps import Step, is_plain_name, literal

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_MEANINGS = {"itemprop": 1.0, "property": 0.95, "name": 0.8, "rel": 0.8, "headers": 0.85, "itemtype": 0.8}
_ROLES = {"role": 0.5, "aria-label": 0.55, "title": 0.4, "type": 0.45, "slot": 0.7}
_TEST_HOOK = re.compile(
    r"data-.*(?:test|qa|cy|automation|label|field|role|component|hook|name|th|title|col|stat|key).*"
)
_IDENTIFIER = re.compile(r"[^\W\d][\w :./#-]{0,60}")
_STYLING = ("align", "valign", "width", "colspan", "size", "color", "bgcolor", "face", "style")


@dataclass(frozen=True, slots=True)
class Hook:
    step: Step
    evidence: str
    weight: float
    looser: Step | None = None
    """The same name, tolerating more classes or another tag."""


def bare(spot: Spot) -> Step:
    node = spot.node
    if spot.index.source or (is_plain_name(spot.tag) and isinstance(node, Element) and node.namespace.value == "html"):
        return Step(spot.tag)
    # A browser matches a plain name with HTML elements alone, and reads a colon as a namespace.
    return Step("*", (f"{'name' if ':' in spot.tag else 'local-name'}()={literal(spot.tag)}",))


def counted(spot: Spot) -> Step:
    """With its position, if it has siblings of its tag."""
    return bare(spot).where(spot.position) if len(spot.namesakes) > 1 else bare(spot)


def from_the_end(spot: Spot) -> Step:
    behind = len(spot.namesakes) - spot.position
    return bare(spot).where(f"last() - {behind}" if behind else "last()") if len(spot.namesakes) > 1 else bare(spot)


def attribute_step(name: str) -> Step:
    plain = is_plain_name(name)
    return Step(name if plain else "*", () if plain else (f"name()={literal(name)}",), "attribute")


def class_names(spot: Spot) -> list[str]:
    return [name for name in spot.attributes.get("class", "").split() if worth(name)]


def marks(spot: Spot) -> frozenset[str]:
    """What an element's attributes say of its kind, to compare it with others."""
    found = {re.sub(r"\d{3,}", "#", name) for name in class_names(spot)}
    for name, value in spot.attributes.items():
        if name in _MEANINGS or name == "id" or (_TEST_HOOK.fullmatch(name) and _IDENTIFIER.fullmatch(value)):
            found.add(f"{name}={re.sub(r'[0-9]+', '#', (stem(value) or '#') if is_generated(value) else value)}")
    return frozenset(found)


class Hooks:
    """Hooks for the elements of some pages. None of them holds a value that was taught."""

    def __init__(self, indexes: Sequence[Index], taught: Sequence[str]) -> None:
        self._indexes = indexes
        self._taught = set(taught)
        self._first_taught = taught[:100]
        self._known: dict[tuple[Spot, bool], list[Hook]] = {}
        self._tests: dict[tuple[str, str, bool], str] = {}

    def of(self, spot: Spot, field: str = "", *, repeated: bool = False) -> list[Hook]:
        """The best first. A `repeated` element is one of many, whose other classes may differ."""
        key = (spot, repeated)
        if key not in self._known:
            self._known[key] = list(self._hooks(spot, repeated))
        favoured = [
            Hook(hook.step, hook.evidence, hook.weight + 0.12, hook.looser)
            if field and is_about(" ".join(re.findall(r"'([^']*)'", str(hook.step))), field)
            else hook
            for hook in self._known[key]
        ]
        for name in class_names(spot) if field else ():
            # A redesign renames `recipe-ingredients`, but the new name often keeps the word that matters.
            for word in sorted(words(name) & words(field)):
                if len(word) > 3 and word in name:
                    favoured.append(Hook(Step("*", (f"contains(@class, {literal(word)})",)), "class", 0.6))
        return sorted(dict.fromkeys(favoured), key=lambda hook: -hook.weight)

    def _hooks(self, spot: Spot, repeated: bool) -> Iterator[Hook]:
        step, attributes = bare(spot), spot.attributes
        if spot.index.source:
            yield from (Hook(Step("*", (f"@{k}={literal(v)}",)), "json", 0.9) for k, v in attributes.items())
            return
        for name, value in attributes.items():
            if not is_plain_name(name) or name == "class" or self.is_taught(value, name):
                continue
            test = f"@{name}={literal(value)}"
            weight = _MEANINGS.get(name) or _ROLES.get(name) or (0.9 if _TEST_HOOK.fullmatch(name) else 0.45)
            evidence = "meta" if spot.tag in ("meta", "link") and name != "itemprop" else "attribute"
            if name == "id":
                yield from self._by_id(step, value)
            elif name in _MEANINGS or name in _ROLES or name.startswith("data-"):
                if _IDENTIFIER.fullmatch(value) and not is_generated(value) and value not in ("true", "false"):
                    yield Hook(step.where(test), evidence, weight, Step("*", (test,)))
                elif name.startswith("data-") and not is_generated(name):
                    yield Hook(step.where(f"@{name}"), evidence, 0.55)
            elif name in _STYLING and len(value) < 40:
                yield Hook(step.where(test), "style", 0.4)
            elif name == "href" and (
                part := re.match(r"(?:(?:https?:)?//[^/]*)?(\w+:|/?[a-z_-]{2,}(?:\.\w+)?[/?])", value)
            ):
                yield Hook(step.where(f"contains(@href, {literal(part[1])})"), "link", 0.6)
                if deeper := re.match(r"[a-z_-]{2,}/(?=.)", value[part.end() :]):
                    yield Hook(step.where(f"contains(@href, {literal(part[1] + deeper[0])})"), "link", 0.61)
        for name in sorted(class_names(spot), key=lambda name: (-worth(name), -len(words(name))))[:6]:
            if not self.is_taught(name, "class"):
                test = self._class_test(spot.tag, name, repeated)
                yield Hook(step.where(test), "class", 0.85 * worth(name), Step("*", (_has_class(name),)))
            if is_generated(name) and (start := stem(name)):
                yield Hook(step.where(f"contains(@class, {literal(start)})"), "class", 0.75)

    def _by_id(self, step: Step, value: str) -> Iterator[Hook]:
        numbered = re.search(r"\d\d", value) or is_generated(value)
        if not numbered and value:
            test = f"@id={literal(value)}"
            yield Hook(step.where(test), "id", 0.9 * max(worth(value), 0.5), Step("*", (test,)))
        if (numbered or value[-1:].isdigit()) and (start := stem(value)):
            yield Hook(step.where(f"starts-with(@id, {literal(start)})"), "id", 0.65)
        if numbered and (end := re.search(r"_[A-Za-z]{4,}(?=(?:_\d+)?$)", value)):
            yield Hook(step.where(f"contains(@id, {literal(end[0])})"), "id", 0.8)

    def is_taught(self, value: str, attribute: str) -> bool:
        folded = fold(value)
        if attribute in _MEANINGS:
            return False
        if attribute in ("class", "id"):
            return folded in self._taught or not self._taught.isdisjoint(re.split(r"[-_]+", folded)[-1:])
        return folded in self._taught or any(len(text) > 3 and text in folded for text in self._first_taught)

    def _class_test(self, tag: str, name: str, repeated: bool) -> str:
        """The simplest test that means "has this class" on every page that we know."""
        key = (tag, name, repeated)
        if key not in self._tests:
            values = {value for index in self._indexes for value in index.classes.get(tag, ()) if name in value}
            if values == {name} and not repeated:
                self._tests[key] = f"@class={literal(name)}"
            elif all(name in value.split() for value in values) and len(name) > 3:
                self._tests[key] = f"contains(@class, {literal(name)})"
            else:
                self._tests[key] = _has_class(name)
        return self._tests[key]


def _has_class(name: str) -> str:
    return f"contains(concat(' ', normalize-space(@class), ' '), {literal(f' {name} ')})"
