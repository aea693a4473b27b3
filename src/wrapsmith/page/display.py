"""A copy of a page for a browser to show. Nothing in it acts, and each element carries its number in `Page.elements`.

The copy is written out afresh, with every text and attribute escaped, so no markup of the page passes through as it is.
"""

import re
from collections.abc import Iterator
from html import escape

from turbohtml import Doctype, Element, Text

from wrapsmith.page.links import LAZY_SOURCE, holds_link
from wrapsmith.page.page import Page
from wrapsmith.page.shadow import flat_tree, is_host

NUMBER = "data-ws"

_LEFT_OUT = frozenset(
    """script noscript template meta base title iframe frame frameset embed applet portal fencedframe noembed noframes
    source track param area animate animatemotion animatetransform set discard""".split()  # noqa: SIM905
)
# A form's controls would shadow its DOM properties, as a named image would the document's.
_SHOWN_AS = {"form": "div", "object": "span", "xmp": "pre", "plaintext": "pre", "listing": "pre", "marquee": "div"}
_VOID = frozenset({"br", "col", "hr", "img", "input", "link", "wbr"})
_FOCUSABLE = frozenset({"a", "button", "input", "select", "summary", "textarea"})
_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_.:-]*")
_ACTS = re.compile(
    rf"on.*|{NUMBER}.*|form.*|name|action|target|ping|download|srcdoc|is|autofocus|autoplay|accesskey|tabindex|draggable"
    r"|contenteditable|inert|disabled|popover.*|command.*|referrerpolicy|attributionsrc|crossorigin|integrity|manifest"
)
_LOOKS = frozenset({"style", "src", "srcset", "background", "poster", "href", "xlink:href", "hidden"})


def display_copy(page: Page, *, base: str | None) -> str:
    """The copy's HTML. Its styles and images load from `base`; with `None`, it has none."""
    numbers = {element: number for number, element in enumerate(page.elements)}
    if page.kind != "html":
        return f"<!DOCTYPE html><body>{_outline(page.elements[0], numbers)}"
    styled, in_shadow = base is not None, set[Element]()
    parts = [_doctype(page) if styled else "<!DOCTYPE html>"]
    pending: list[Element | str] = [page.elements[0]]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
        elif tag := _tag(node, styled):
            attributes = {NUMBER: str(numbers[node]), **_attributes(node, styled)}
            attributes |= {f"{NUMBER}-shadow": ""} if node in in_shadow else {}
            parts.append(f"<{tag}{''.join(map(_written, attributes.items()))}>")
            if tag == "head":
                # A sandbox without pop-ups goes nowhere for a link that asks for a new window.
                parts.append(f'<base target="_blank"{_written(("href", base)) if base else ""}>')
            if tag not in _VOID:
                pending += [f"</{tag}>", *reversed(list(_content(_as_shown(node, numbers, in_shadow))))]
    return "".join(parts)


def _as_shown(element: Element, numbers: dict[Element, int], in_shadow: set[Element]) -> Element:
    """What is in a shadow root takes its host's number. Its styles would spill over the page, so they are left out."""
    if element in in_shadow or element.tag == "template" or not is_host(element):
        return element
    (body,) = flat_tree(element).select("body")
    for style in body.select("style, link"):
        style.decompose()
    in_shadow.update(body.iter_elements())
    numbers |= dict.fromkeys(body.iter_elements(), numbers[element])
    return body


def _outline(root: Element, numbers: dict[Element, int]) -> str:
    """JSON or XML, as boxes in boxes. The studio's styles write each name, so that it is no part of any value."""
    parts = []
    pending: list[Element | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
            continue
        attributes = {NUMBER: str(numbers[node]), f"{NUMBER}-name": node.attr("key") or node.tag}
        shown = {
            name: node.attr(name) or "" for name in node.attrs if name not in ("key", "html") and "xmlns" not in name
        }
        content = [child if isinstance(child, Element) else escape(child.text) for child in node]
        if shown and not content:  # such as Atom's <link href>, whose value a click then means
            name = next((name for name in shown if holds_link(name) or name == "url"), next(iter(shown)))
            attributes[f"{NUMBER}-source"], content = name, [escape(shown.pop(name))]
        attributes[f"{NUMBER}-notes"] = " ".join(f"{name}={value}" for name, value in shown.items())
        parts.append(f"<div{''.join(map(_written, attributes.items()))}>")
        pending += ["</div>", *reversed(content)]
    return "".join(parts)


def image_attribute(element: Element) -> str:
    """The attribute that holds an image's address. On a lazy image, `src` is a placeholder."""
    return next((name for name in element.attrs if LAZY_SOURCE.fullmatch(name) and element.attr(name)), "src")


def _doctype(page: Page) -> str:
    """The page's own, since an old page's layout depends on the browser's quirks mode."""
    for node in page.document:
        if isinstance(node, Doctype):
            names = "".join(f' "{escape(name)}"' for name in (node.public_id, node.system_id) if name)
            return f"<!DOCTYPE html{' PUBLIC' + names if node.public_id else ''}>"
    return ""


def _tag(element: Element, styled: bool) -> str | None:
    tag = element.tag.lower()
    if tag in _LEFT_OUT or (tag in ("style", "link") and not styled):
        return None
    if tag == "link" and (element.attr("rel") or "").lower().split() != ["stylesheet"]:
        return None
    return _SHOWN_AS.get(tag, tag) if _NAME.fullmatch(tag) else "span"


def _attributes(element: Element, styled: bool) -> dict[str, str]:
    kept = {
        name: element.attr(name) or ""
        for name in element.attrs
        if _NAME.fullmatch(name) and not _ACTS.fullmatch(name.lower()) and (styled or name not in _LOOKS)
    }
    if element.tag == "a":
        kept.pop("xlink:href", None)
        if "href" in element.attrs:
            kept["href"] = "#"  # so that it still looks like a link
    if element.tag == "img":
        kept[f"{NUMBER}-source"] = name = image_attribute(element)
        if styled and (source := element.attr(name)):
            kept["src"] = source
    if element.tag == "details" and not styled:
        kept["open"] = ""  # a click picks, and so cannot open it
    if element.tag in ("a", "img"):
        kept["draggable"] = "false"  # dragging selects text
    if element.tag in _FOCUSABLE:
        kept["tabindex"] = "-1"
    return kept


def _written(attribute: tuple[str, str]) -> str:
    return f' {attribute[0]}="{escape(attribute[1])}"'


def _content(element: Element) -> Iterator[Element | str]:
    if element.tag == "style":
        yield element.text.replace("<", r"\3c ")  # CSS has its own escapes, and none of HTML's
        return
    for child in element:
        if isinstance(child, Element):
            yield child
        elif isinstance(child, Text):
            yield escape(child.data, quote=False)
