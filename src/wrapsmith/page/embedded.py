"""JSON that is embedded in a page, as a tree that an XPath can run over.

The root is `json`. A key is an element, repeated for each item of an array; an array inside an array, or at the top,
holds `item` elements. A key that is no XML name becomes `item`, with the key in its attribute `key`. The `@type` of
JSON-LD also becomes the attribute `type`.
"""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress

import turbohtml

_MAX_DEPTH = 100
_MAX_ATTEMPTS = 50
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_ASSIGNED = re.compile(r"""(?:^|[=(>]|\[CDATA\[|\*/)\s*(?=\{\s*"|\[\s*(?:[{"]|\[\s*["\d]))""")
_MARKUP = re.compile(r"</?(?:a|b|br|div|em|h\d|i|li|ol|p|span|strong|ul)\b[^<>]*>")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Numbers stay as they are written, so that 48.90 keeps its zero.
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, parse_constant=str)


def json_tree(text: str) -> turbohtml.Document | None:
    """The tree of the JSON in `text`, which may be a script that assigns it. Several values stand side by side."""
    markup = json_as_xml(text)
    return turbohtml.parse_xml(markup) if markup else None


def json_as_xml(text: str) -> str | None:
    values = list(_values(text))
    if not values:
        return None
    body = "".join(_content(value, 0) for value in values)
    kind = _type_attribute(values[0])
    return _NOT_XML.sub(" ", f"<json{kind}>{body}</json>")


def _values(text: str) -> Iterator[object]:
    position = 0
    for _ in range(_MAX_ATTEMPTS):
        start = _ASSIGNED.search(text, position)
        if not start:
            return
        position = start.end() + 1
        with suppress(ValueError, RecursionError):
            value, position = _DECODER.raw_decode(text, start.end())
            yield value


def _content(value: object, depth: int) -> str:
    if isinstance(value, str):
        if "&" in value or "<" in value:
            value = html.unescape(_MARKUP.sub(_gap, value))
        return html.escape(value, quote=False)
    if value is None or depth > _MAX_DEPTH:
        return ""
    if isinstance(value, dict):
        return "".join([_elements(key, item, depth + 1) for key, item in value.items()])
    return _elements("item", value, depth + 1) if isinstance(value, list) else str(value).lower()


def _gap(tag: re.Match[str]) -> str:
    return "" if re.match(r"</?(?:a|b|em|i|span|strong)\b", tag[0]) else " "


def _elements(key: str, value: object, depth: int) -> str:
    name, attribute = (key, "") if _NAME.fullmatch(key) else ("item", f' key="{html.escape(key)}"')
    items = value if isinstance(value, list) else [value]
    return "".join([f"<{name}{attribute}{_type_attribute(item)}>{_content(item, depth)}</{name}>" for item in items])


def _type_attribute(value: object) -> str:
    kind = value.get("@type") if isinstance(value, dict) else None
    kind = kind[0] if isinstance(kind, list) and kind else kind
    return f' type="{html.escape(kind)}"' if isinstance(kind, str) else ""
