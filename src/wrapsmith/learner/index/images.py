"""The addresses that a `srcset` or a style names."""

from typing import NamedTuple

from wrapsmith.learner.index.nodes import IndexedNode
from wrapsmith.page import Element
from wrapsmith.page.inner import InnerKind


class Images(NamedTuple):
    kind: InnerKind
    all: list[Element]
    """As `img` elements, the largest first."""
    place: int
    """Of the one that was sought, from 1."""


def images_with(node: IndexedNode, attribute: str, link_key: str) -> Images | None:
    """`None` unless one of the attribute's images has that address."""
    kind: InnerKind | None = "srcset" if "srcset" in attribute else "background" if "style" in attribute else None
    tree = node.index.scope.cache.opened(kind, node.attributes[attribute]) if kind else None
    images = tree.select("img") if tree is not None else []
    keys = [node.index.link_key(image.attr("src") or "") for image in images]
    return Images(kind, images, keys.index(link_key) + 1) if kind and link_key in keys else None
