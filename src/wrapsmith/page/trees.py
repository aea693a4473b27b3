"""Parse the text of a JSON or XML page into a tree."""

import turbohtml
from turbohtml import Document, Element

from wrapsmith.page.embedded import MAX_JSON_DEPTH, json_page_as_xml
from wrapsmith.page.strings import html_as_text
from wrapsmith.page.xml import plain_xml

_TOO_DEEP = turbohtml.XPath("/*" * (MAX_JSON_DEPTH + 2))
_MAY_HOLD_HTML = turbohtml.XPath("//*[not(*)][not(@html)][contains(., '<') or contains(., '&')]")


def json_page_tree(text: str) -> Document:
    """Raises `ValueError`, with the cause."""
    too_deep = f"its JSON nests more than {MAX_JSON_DEPTH} deep, which is past the limit"
    try:
        tree = turbohtml.parse_xml(json_page_as_xml(text))
    except RecursionError:
        raise ValueError(too_deep) from None
    except ValueError as error:
        raise ValueError(f"it is cut off, or is not valid JSON ({error})") from error
    if _TOO_DEEP(tree):
        raise ValueError(too_deep)
    return tree


def xml_page_tree(text: str) -> Document:
    """HTML in an element's text is read as text, and kept in the attribute `html`. Raises `ValueError`."""
    try:
        tree = turbohtml.parse_xml(plain_xml(text))
    except turbohtml.HTMLParseError as error:
        fault = error.error.code.removeprefix("xml-").replace("-", " ")
        raise ValueError(f"it is cut off, or is not well-formed XML ({fault} in line {error.error.line})") from error
    leaves: list[Element] = _MAY_HOLD_HTML(tree)  # type: ignore[assignment]
    for leaf in leaves:
        if (words := html_as_text(leaf.text)) is not None:
            leaf.attrs["html"], leaf.text = leaf.text, words
    return tree
