"""The parser's nodes, and queries over them."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from turbohtml import Comment, Element, Node, Text, XPath

from wrapsmith.errors import WrapsmithError
from wrapsmith.page import substrings

__all__ = ["BadXPath", "Comment", "Element", "Item", "Node", "Query", "Text", "attribute_name", "compiled", "owner"]

Item: TypeAlias = Node | str
"""What an XPath selects. Attributes and text nodes come as strings that remember their place."""

Query: TypeAlias = Callable[..., list[Item]]


class BadXPath(WrapsmithError):
    def __init__(self, xpath: str, cause: str) -> None:
        super().__init__(xpath, cause)
        self.xpath, self.cause = xpath, cause

    def __str__(self) -> str:
        return f"The XPath {self.xpath!r} is not valid: {self.cause}."


@lru_cache(maxsize=4096)
def compiled(xpath: str) -> Query:
    """A function from a context node, and any variables, to what `xpath` selects."""
    expression = _expression(xpath)

    def query(node: Node, **variables: Any) -> list[Item]:
        try:
            result = expression(node, **variables)
        except (ValueError, TypeError, RecursionError) as error:
            raise BadXPath(xpath, str(error).removeprefix("xpath: ")) from error
        return result if isinstance(result, list) else [_as_text(result)]

    return query


def first_matches(xpath: str, nodes: Sequence[Node], *, smart_strings: bool = True) -> list[Item | None]:
    """What a location path selects first from each of `nodes`."""
    expression: Any = _expression(xpath, smart_strings)
    try:
        return [found[0] if found else None for found in map(expression, nodes)]
    except (ValueError, TypeError, RecursionError) as error:
        raise BadXPath(xpath, str(error).removeprefix("xpath: ")) from error


@lru_cache(maxsize=4096)
def _expression(xpath: str, smart_strings: bool = True) -> XPath:
    try:
        if "substring" in xpath and (safe := substrings.guarded(xpath)) != xpath:
            XPath(xpath)  # so that an error speaks of the XPath as it was written
            return XPath(safe, smart_strings=smart_strings, extensions=substrings.EXTENSIONS)
        return XPath(xpath, smart_strings=smart_strings)
    except (ValueError, RecursionError) as error:
        raise BadXPath(xpath, str(error).removeprefix("xpath: ")) from error


def _as_text(result: str | float | bool) -> str:
    if isinstance(result, str):
        return result
    if isinstance(result, bool):
        return str(result).lower()
    return "" if result != result else str(result).removesuffix(".0")


def attribute_name(item: Item) -> str | None:
    return getattr(item, "attrname", None)


def owner(item: Item) -> Node | None:
    """The element that `item` is or belongs to. A computed string has none."""
    if not isinstance(item, str):
        return item.parent if isinstance(item, Text) else item
    return item.getparent() if hasattr(item, "getparent") else None


def root_of(node: Node) -> Node:
    while (parent := node.parent) is not None:
        node = parent
    return node
