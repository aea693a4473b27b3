"""Location paths as data, and the one place that turns them into text."""

import re
from functools import lru_cache

from msgspec import Struct

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")


class Step(Struct, frozen=True, cache_hash=True, gc=False):
    """One location step. An `int` predicate is a position; a `str` is an expression."""

    test: str
    predicates: tuple[int | str, ...] = ()
    axis: str = "child"

    def where(self, *predicates: int | str) -> "Step":
        return Step(self.test, self.predicates + predicates, self.axis)

    def along(self, axis: str) -> "Step":
        return Step(self.test, self.predicates, axis)

    def __str__(self) -> str:
        return _spelt(self)


@lru_cache(maxsize=8192)
def _spelt(step: Step) -> str:
    if step.test == "node()" and not step.predicates and step.axis in ("self", "parent"):
        return "." if step.axis == "self" else ".."
    axis = "" if step.axis == "child" else "@" if step.axis == "attribute" else f"{step.axis}::"
    return axis + step.test + "".join(f"[{predicate}]" for predicate in step.predicates)


SELF = Step("node()", axis="self")
PARENT = Step("node()", axis="parent")
ANYWHERE = Step("node()", axis="descendant-or-self")  # what `//` stands for


class LocationPath(Struct, frozen=True, cache_hash=True, gc=False):
    """A location path, from the root if `absolute` and otherwise from the context node.

    >>> print(LocationPath((ANYWHERE, Step("li", (2,)), Step("href", axis="attribute"))))
    .//li[2]/@href
    """

    steps: tuple[Step, ...] = ()
    absolute: bool = False

    def then(self, *steps: Step) -> "LocationPath":
        return LocationPath(self.steps + steps, self.absolute)

    def __str__(self) -> str:
        parts: list[str] = []
        for step in self.steps:
            if step.test != "node()":
                parts.append(_spelt(step))
            elif step != SELF and not (step == ANYWHERE and parts[-1:] == [""]):
                parts.append("" if step == ANYWHERE else str(step))
        if parts[-1:] == [""]:
            parts[-1] = "descendant-or-self::*"
        text = "/".join(parts)
        if self.absolute:
            return f"/{text}"
        return f"./{text}" if text.startswith("/") else text or "."


def literal(text: str) -> str:
    """Quote `text` for XPath 1.0, which has no escape character.

    >>> print(literal("Editor's pick"))
    "Editor's pick"
    """
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat(" + ', "\'", '.join(f"'{part}'" for part in text.split("'")) + ")"


def is_plain_name(name: str) -> bool:
    """Whether `name` can stand in an XPath as it is."""
    return _PLAIN_NAME.fullmatch(name) is not None


def has_class(name: str) -> str:
    return f"contains(concat(' ', normalize-space(@class), ' '), {literal(f' {name} ')})"
