"""The ways to name one element in an XPath step."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wrapsmith.learner.index import Index, Spot, remembered
from wrapsmith.learner.names import is_about, is_generated, stem, words, worth
from wrapsmith.page import Element
from wrapsmith.values.text import fold
from wrapsmith.xpath.steps import Route, Step, is_plain_name, literal

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_MEANINGS = {"itemprop": 1.0, "property": 0.95, "name": 0.8, "rel": 0.8, "headers": 0.85, "itemtype": 0.8}
_ROLES = {"role": 0.5, "aria-label": 0.55, "title": 0.4, "type": 0.45, "slot": 0.7}
_TEST_HOOK = re.compile(
    r"data-.*(?:test|qa|cy|automation|label|field|role|component|hook|name|th|title|col|stat|key).*"
)
_IDENTIFIER = re.compile(r"[^\W\d][\w :./#-]{0,60}")
_JSON_LABELS = ("name", "label", "key", "propertyID")
_CHOSEN = ("selected", "active", "current", "is-active", "is-selected")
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


@remembered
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

    def step_for(self, spot: Spot) -> Step:
        """The best step to `spot` and its like, which is its tag alone if nothing names it."""
        return next((hook.step for hook in self.of(spot, repeated=True)), bare(spot))

    def of(self, spot: Spot, field: str = "", *, repeated: bool = False) -> list[Hook]:
        """The best first. A `repeated` element is one of many, whose other classes may differ."""
        key = (spot, repeated)
        if key not in self._known:
            self._known[key] = list(self._hooks(spot, repeated))
        favoured = [
            Hook(hook.step, hook.evidence, hook.weight + 0.12, hook.looser)
            if field and hook.evidence != "json" and is_about(" ".join(re.findall(r"'([^']*)'", str(hook.step))), field)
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
            yield from self._in_json(spot, repeated)
            return
        if not repeated:
            yield from _by_state(spot)
            yield from _by_icon(spot)
        for name, value in attributes.items():
            if not is_plain_name(name) or name == "class" or (name != "href" and self.is_taught(value, name)):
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
                part := re.match(r"(?:(?:https?:)?//[^/]*+)?+(\w+:|/?[a-z_-]{2,}(?:\.\w+)?[/?])", value)
            ):
                yield Hook(step.where(f"contains(@href, {literal(part[1])})"), "link", 0.6)
                deeper = re.match(r"[a-z_-]{2,}/(?=.)", value[part.end() :])
                if deeper and not self.is_taught(deeper[0], name):
                    yield Hook(step.where(f"contains(@href, {literal(part[1] + deeper[0])})"), "link", 0.61)
        for name in sorted(class_names(spot), key=lambda name: (-worth(name), -len(words(name))))[:6]:
            if not self.is_taught(name, "class"):
                test = self._class_test(spot.tag, name, repeated)
                yield Hook(step.where(test), "class", 0.85 * worth(name), Step("*", (_has_class(name),)))
            if is_generated(name) and (start := stem(name)):
                yield Hook(step.where(f"contains(@class, {literal(start)})"), "class", 0.75)

    def _in_json(self, spot: Spot, repeated: bool) -> Iterator[Hook]:
        for name, value in spot.attributes.items():
            if not re.search(r"\d\d", value):
                yield Hook(Step("*", (f"@{name}={literal(value)}",)), "json", 0.9)
            elif start := re.match(r"\D{3,}", value):  # a cache is keyed by `Book:4100`
                yield Hook(Step("*", (f"starts-with(@{name}, {literal(start[0])})",)), "json", 0.85)
        for key in (child for child in spot.children[:6] if child.tag in _JSON_LABELS and not repeated):
            if 0 < key.size < 40 and not key.children and len(spot.children) <= 5 and not self.is_taught(key.text, ""):
                yield Hook(
                    bare(spot).where(f"{key.tag}={literal(key.node.text)}"), "json", 1.1 if spot.namesakes[1:] else 0.5
                )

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


def _by_state(spot: Spot) -> Iterator[Hook]:
    """One of several choices is marked as the chosen one."""
    if spot.tag == "tr":
        return
    for name in ("selected", "checked", "aria-current"):
        if name in spot.attributes:
            yield Hook(bare(spot).where(f"@{name}"), "attribute", 0.95)
    for name in _CHOSEN if 1 < len(spot.namesakes) < 60 and spot.size < 40 else ():
        if [each for each in spot.namesakes if name in each.attributes.get("class", "").split()] == [spot]:
            yield Hook(bare(spot).where(_has_class(name)), "class", 0.8)


def icon_of(spot: Spot) -> Route | None:
    """A route to the picture with which an element's short text starts, if it has a name. It serves as a label."""
    icon = spot.children[0] if spot.children and 0 < spot.size < 120 else None
    if icon is None or icon.size or icon.start != spot.start:
        return None
    for inner in (icon, *icon.subtree(3)):
        route = [bare(each) for each in inner.path_from(spot)]
        names = [name for name in class_names(inner) if re.search(r"(?:icon|fa|bi|mdi)[-_]+[a-z]{3}", name)]
        names = [name for name in names if not re.search(r"solid|regular|light|small|large|fixed|outline$", name)]
        if names:
            return Route((*route[:-1], route[-1].where(_has_class(names[-1]))))
        for key in {"use": ("href", "xlink:href"), "svg": ("data-icon", "data-testid")}.get(inner.tag, ()):
            if value := inner.attributes.get(key):
                return Route((*route[:-1], route[-1].where(f"@*={literal(value)}")))
    return None


def _by_icon(spot: Spot) -> Iterator[Hook]:
    if route := icon_of(spot):
        yield Hook(bare(spot).where(str(route)), "icon", 0.8)


def _has_class(name: str) -> str:
    return f"contains(concat(' ', normalize-space(@class), ' '), {literal(f' {name} ')})"
