"""The nodes of a tree that may hold a document, each with its kind."""

import re
from collections.abc import Iterator

from wrapsmith.page.dom import Comment, Element, Item, Node, compiled
from wrapsmith.page.inner import InnerKind
from wrapsmith.page.shadow import outermost_hosts
from wrapsmith.page.strings import HTML_TAG

NEXT_PUSH = "__next_f"

_STARTS_AS_DATA = re.compile(r"""\s*(?:\{\s*["'\w$]|\[\s*[{\["'])""")
_ATTRIBUTES = "//@*[contains(., '{') or contains(., '<') or starts-with(., '[')]"
_HOLDS_MORE = re.compile(r'"\s*[{\[]+\s*\\"|<[a-zA-Z]|\\u003[cC]')  # JSON or HTML in a string


def holders_in_data(root: Node) -> Iterator[tuple[InnerKind, Item]]:
    return (("html", element) for element in root.select("[html]") if HTML_TAG.search(element.attr("html") or ""))


def holders_in_markup(root: Node, *, may_have_hosts: bool) -> Iterator[tuple[InnerKind, Item]]:
    """Plain JSON is left out, since every page is searched for that."""
    yield from (("shadow", host) for host in (outermost_hosts(root) if may_have_hosts else ()))
    comments = (each for each in compiled("//comment()")(root) if isinstance(each, Comment))
    yield from (("html", each) for each in comments if HTML_TAG.search(each.data))
    for value in (each for each in compiled(_ATTRIBUTES)(root) if isinstance(each, str)):
        if _STARTS_AS_DATA.match(value) or "({" in value:
            yield "js", value
        elif HTML_TAG.search(value):
            yield "html", value
    pushes = []
    for element in root.select("script, noscript, textarea"):
        text = element.text.lstrip()
        if text.startswith("<") and not is_code(element) and HTML_TAG.search(text):
            yield "html", element
        elif NEXT_PUSH in text[:100]:
            pushes.append(element)
        elif element.tag == "script" and ("json" not in (element.attr("type") or "") or _HOLDS_MORE.search(text)):
            yield "js", element
    yield from (("next", script) for script in pushes[:1])


def is_code(element: Element) -> bool:
    return element.tag == "script" and bool(re.search(r"script|module|^\s*$", element.attr("type") or "", re.I))
