"""A document inside a node: each kind that there is, and how it is opened as a tree of its own."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import turbohtml
from turbohtml import Comment, Document, Element

from wrapsmith.page.dom import Item, Node, owner, root_of
from wrapsmith.page.embedded import json_as_xml
from wrapsmith.page.shadow import flat_tree
from wrapsmith.page.strings import in_context

InnerKind: TypeAlias = Literal["json", "js", "next", "html", "shadow", "srcset", "background"]


class Opener(NamedTuple):
    source: Callable[[Item], Hashable]
    """What in a node the document is made from. Equal sources give one tree."""
    parse: Callable[[Any], Document | None]
    is_data: bool = False
    """Its elements are keys, and not markup: each is a line of text, whatever its name."""


def _text(item: Item, attribute: str | None = None) -> str:
    """An element that has `attribute` stands for it."""
    if isinstance(item, str):
        return str(item)
    if isinstance(item, Comment):
        return item.data
    return (item.attr(attribute) if attribute and isinstance(item, Element) else None) or item.text


def _json_text(item: Item) -> str:
    return str(item) if isinstance(item, str) else item.text


def _through_xml(convert: Callable[[Any], str | None], source: object) -> Document | None:
    markup = convert(source)
    return turbohtml.parse_xml(markup) if markup else None


def _script_as_xml(script: str) -> str | None:
    from wrapsmith.page.literals import script_as_xml  # its patterns take a while to compile

    return script_as_xml(script)


def _pushes_as_xml(root: Node | None) -> str | None:
    from wrapsmith.page.flight import flight_as_xml

    return flight_as_xml(script.text for script in root.select("script")) if root else None


def _images_as_xml(is_style: bool, text: str) -> str | None:
    from wrapsmith.page.images import backgrounds_as_xml, srcset_as_xml

    return backgrounds_as_xml(text) if is_style else srcset_as_xml(text)


def _whole_tree(item: Item) -> Node | None:
    return root_of(node) if (node := owner(item)) is not None else None


def _markup(text: str) -> Document | None:
    return turbohtml.parse(in_context(text), positions=False) if text.strip() else None


def _shown(item: Item) -> Document | None:
    return flat_tree(item) if isinstance(item, Element) else None


OPENERS: dict[InnerKind, Opener] = {
    "json": Opener(_json_text, partial(_through_xml, json_as_xml), is_data=True),
    "js": Opener(_text, partial(_through_xml, _script_as_xml), is_data=True),
    "next": Opener(_whole_tree, partial(_through_xml, _pushes_as_xml), is_data=True),
    "html": Opener(partial(_text, attribute="html"), _markup),
    "shadow": Opener(lambda item: item, _shown),
    "srcset": Opener(partial(_text, attribute="srcset"), partial(_through_xml, partial(_images_as_xml, False))),
    "background": Opener(partial(_text, attribute="style"), partial(_through_xml, partial(_images_as_xml, True))),
}
