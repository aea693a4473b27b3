"""A web component as a browser shows it: with its shadow root in place of its children, and its slots filled."""

import copy
from collections.abc import Iterator

import turbohtml
from turbohtml import Document, Element, Node

_MAX_DEPTH = 200


def is_host(element: Element) -> bool:
    # `shadow_root` would hide a closed root.
    return element.flattened_children != list(element)


def outermost_hosts(root: Node) -> Iterator[Element]:
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, Element) and is_host(node):
            yield node
        else:
            pending += reversed([child for child in node if isinstance(child, Element)])


def flat_tree(element: Element) -> Document:
    """A page whose body holds what `element` shows, with the components inside it opened too."""
    document = turbohtml.parse("")
    document.select("body")[0].extend(_shown_children(element, 0))
    return document


def _shown_children(element: Element, depth: int) -> list[Node]:
    shown: list[Node] = []
    for child in element.flattened_children if depth < _MAX_DEPTH and element.tag != "template" else ():
        if isinstance(child, Element):
            attributes = {name: child.attr(name) for name in child.attrs}
            shown.append(Element(child.tag, attributes, _shown_children(child, depth + 1)))
        else:
            shown.append(copy.copy(child))
    return shown
