"""Location paths as data, and the one place that turns them into text."""

import re
from dataclasses import dataclass

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")


@dataclass(frozen=True, slots=True)
class Step:
    """One location step. An `int` predicate is a position; a `str` is an expression."""

    test: str
    predicates: tuple[int | str, ...] = ()
    axis: str = "child"

    def where(self, *predicates: int | str) -> "Step":
        return Step(self.test, self.predicates + predicates, self.axis)

    def along(self, axis: str) -> "Step":
        return Step(self.test, self.predicates, axis)

    def __str__(self) -> str:
        if self.test == "node()" and not self.predicates and self.axis in ("self", "parent"):
            return "." if self.axis == "self" else ".."
        text = ("" if self.axis == "child" else "@" if self.axis == "attribute" else f"{self.axis}::") + self.test
        for predicate in self.predicates:
            text += f"[{predicate}]"
        return text


SELF = Step("node()", axis="self")
PARENT = Step("node()", axis="parent")
ANYWHERE = Step("node()", axis="descendant-or-self")  # what `//` stands for


@dataclass(frozen=True, slots=True)
class Route:
    """A location path, from the root if `absolute` and otherwise from the context node.

    >>> print(Route((ANYWHERE, Step("li", (2,)), Step("href", axis="attribute"))))
    .//li[2]/@href
    """

    steps: tuple[Step, ...] = ()
    absolute: bool = False

    def then(self, *steps: Step) -> "Route":
        return Route(self.steps + steps, self.absolute)

    def __str__(self) -> str:
        parts: list[str] = []
        for step in self.steps:
            if step.test != "node()":
                parts.append(str(step))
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
