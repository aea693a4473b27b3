"""Every document inside a page's nodes, each with the keys by which a rule reaches it. Only learning needs this."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wrapsmith.page import Element, Item, Node
from wrapsmith.page.dom import Comment, compiled, root_of
from wrapsmith.page.inner import OPENERS, InnerKind
from wrapsmith.page.shadow import outermost_hosts
from wrapsmith.page.strings import HTML_TAG
from wrapsmith.wrapper.model import Inside
from wrapsmith.wrapper.scope import Visit
from wrapsmith.xpath.steps import is_plain_name, literal

_MAX_NESTING = 3
_NEXT_PUSH = "__next_f"
_STARTS_AS_DATA = r"""\s*(?:\{\s*["'\w$]|\[\s*[{\["'])"""
_ATTRIBUTES = (
    "//@*[contains(name(), 'srcset') or contains(., 'url(') or contains(., '{') or contains(., '</')"
    " or starts-with(., '[')]"
)
_HOLDS_MORE = re.compile(r'"\s*[{\[]+\s*\\"|<[a-zA-Z]|\\u003[cC]')  # JSON or HTML in a string
_STABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]*\d{0,2}")
_NAMED_TAG = re.compile(r"""\b(?:id|class)=(["'])[A-Za-z_][A-Za-z_ -]*\1""")


@dataclass(frozen=True, eq=False)
class InnerDocument:
    kind: InnerKind
    tree: Node
    holder: Node
    """The element that holds it, in the page or in `parent`. For a comment, the node that the comment is in."""
    attribute: str | None = None
    comment: Comment | None = None
    parent: "InnerDocument | None" = None

    @property
    def is_data(self) -> bool:
        """Whether the tree's elements are keys, whose values are all text. If not, it is markup, as a page is."""
        return OPENERS[self.kind].is_data

    @property
    def outermost(self) -> "InnerDocument":
        """The one whose holder is in the page itself."""
        return self.parent.outermost if self.parent else self

    def keys(self, xpath: str, to_holder: str | None = None) -> dict[str, Any]:
        """The keys of a locator for what `xpath` selects in `tree`.

        `to_holder` is an XPath from a record, or from the page, to `outermost.holder`. Without it, the locator starts
        at the page, and opens every holder that is like that one.
        """
        if self.parent:
            keys = self.parent.keys(self._xpath(xpath, None), to_holder)
            return keys | {"inside": (*keys.get("inside", ()), Inside(kind=self.kind, xpath=xpath))}
        inner = {"json": xpath} if self.kind == "json" else {"inside": (Inside(kind=self.kind, xpath=xpath),)}
        return {"xpath": self._xpath(xpath, to_holder), **inner}

    def _xpath(self, inside: str, to_holder: str | None) -> str:
        if self.comment:
            step = f"comment()[contains(., {literal(_mark_of(self.comment.data))})]"
        elif self.attribute:
            step = f"@{self.attribute}" if is_plain_name(self.attribute) else f"@*[name()={literal(self.attribute)}]"
        else:
            return to_holder or self._like_holder(inside)
        start = to_holder or ("/" if self.comment else self._like_holder(inside))
        return step if start == "." else f"{start}/{step}"

    def _like_holder(self, inside: str) -> str:
        holder = self.holder
        assert isinstance(holder, Element)
        step = f"//{holder.tag}" if is_plain_name(holder.tag) else f"//*[name()={literal(holder.tag)}]"
        if self.kind == "next":
            return f"{step}[contains(., '{_NEXT_PUSH}')]"
        media_type, name = holder.attr("type") or "", holder.attr("id") or ""
        if _STABLE_NAME.fullmatch(name) and "ld+json" not in media_type:
            return f"{step}[@id='{name}']"
        if holder.tag != "script" or self.attribute:
            return step
        if media_type and not _is_code(media_type):
            return f"{step}[@type={literal(media_type)}]"
        # A key that the rule names tells this script from the page's others, which then need not be parsed.
        keys = (key for key in re.findall(r"/([A-Za-z_][\w-]+)", inside) if key not in ("json", "item"))
        return next((f"{step}[contains(., '{key}')]" for key in keys if key in self._script), step)

    @cached_property
    def _script(self) -> str:
        return self.holder.text


def inner_documents(visit: Visit) -> Iterator[InnerDocument]:
    """Each is parsed when it is reached, once a visit: the page's cheap kinds, then scripts' code, then nested ones.

    A `Scope` of `visit` on any node of a tree reads in that tree.
    """
    level: list[InnerDocument | None] = [None]
    for _ in range(_MAX_NESTING):
        found = []
        for parent in level:
            for document in _inside(parent, visit):
                found.append(document)
                yield document
        level = [document for document in found if document.kind not in ("json", "srcset", "background")]


def _inside(parent: InnerDocument | None, visit: Visit) -> Iterator[InnerDocument]:
    root = parent.tree if parent else visit.page.document
    is_data = parent.is_data if parent else visit.page.kind != "html"
    for kind, item in _in_data(root) if is_data else _in_markup(root, _may_have_hosts(parent, visit)):
        if (tree := visit.opened(kind, item)) is None or (kind == "js" and _adds_nothing(tree, item, visit)):
            continue
        if isinstance(item, str):
            yield InnerDocument(kind, tree, item.getparent(), item.attrname, None, parent)  # type: ignore[attr-defined]
        elif isinstance(item, Comment):
            yield InnerDocument(kind, tree, item.parent or root_of(item), None, item, parent)
        else:
            yield InnerDocument(kind, tree, item, parent=parent)


def _in_data(root: Node) -> Iterator[tuple[InnerKind, Item]]:
    return (("html", element) for element in root.select("[html]") if HTML_TAG.search(element.attr("html") or ""))


def _in_markup(root: Node, may_have_hosts: bool) -> Iterator[tuple[InnerKind, Item]]:
    scripts = [(script, text) for script in root.select("script") if (text := script.text).strip()]
    pushes = [script for script, text in scripts if _NEXT_PUSH in text[:100]]
    scripts = [(script, text) for script, text in scripts if _NEXT_PUSH not in text[:100]]
    yield from (("json", script) for script, text in scripts if '"' in text)
    literals: list[Item] = []
    for value in compiled(_ATTRIBUTES)(root):
        name, text = str(value.attrname), str(value)  # type: ignore[union-attr]
        if "srcset" in name:
            yield "srcset", value
        elif re.match(_STARTS_AS_DATA, text) or (name.startswith("on") and "{" in text):
            yield "json", value
            literals.append(value)
        elif "url(" in text and "style" in name:
            yield "background", value
        elif HTML_TAG.search(text):
            yield "html", value
    yield from (("shadow", host) for host in (outermost_hosts(root) if may_have_hosts else ()))
    yield from (("html", each) for each in compiled("//comment()")(root) if HTML_TAG.search(each.data))  # type: ignore[union-attr]
    for element in root.select("noscript, textarea, script[type]"):
        is_code = element.tag == "script" and _is_code(element.attr("type") or "")
        if not is_code and element.text.lstrip().startswith("<") and HTML_TAG.search(element.text):
            yield "html", element
    yield from (("next", script) for script in pushes[:1])
    literals += [script for script, text in scripts if not text.lstrip().startswith("<") or "<!" in text[:20]]
    yield from (("js", item) for item in literals if _may_add(item))


def _may_have_hosts(parent: InnerDocument | None, visit: Visit) -> bool:
    """A shadow tree has opened the hosts inside it."""
    html = visit.page.html
    return not parent and ("shadowrootmode" in html if isinstance(html, str) else b"shadowrootmode" in html)


def _is_code(media_type: str) -> bool:
    return re.search(r"script|module|^\s*$", media_type, re.IGNORECASE) is not None


def _may_add(item: Item) -> bool:
    """Plain JSON is all in the tree of the kind `json`."""
    is_json = isinstance(item, Element) and "json" in (item.attr("type") or "")
    return not is_json or _HOLDS_MORE.search(str(item.text)) is not None  # type: ignore[union-attr]


def _adds_nothing(tree: Node, item: Item, visit: Visit) -> bool:
    plain = visit.opened("json", item)
    return plain is not None and plain.text == tree.text and tree.select_one("[html]") is None


def _mark_of(comment: str) -> str:
    """What tells this comment from the page's others, and is likely the same on the next page."""
    first = HTML_TAG.search(comment)
    named = _NAMED_TAG.search(first[0]) if first else None
    return named[0] if named else re.split(r"[\s>]", first[0])[0] if first else "<"
