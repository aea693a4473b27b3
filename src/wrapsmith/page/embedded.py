"""JSON as XML, so that an XPath can run over it. Exported code copies these functions, so they use no parser.

The root is `json`. A key is an element, repeated for each item of an array; an array inside an array, or at the top,
holds `item` elements. A key that is no XML name becomes `item`. The attribute `key` has the key, though in the first
format's trees only where the name does not. The `@type` of JSON-LD also becomes the attribute `type`.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from wrapsmith.page.strings import NOT_XML, html_as_text

MAX_JSON_DEPTH = 100
# Numbers stay as they are written, so that 48.90 keeps its zero.
JSON_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, parse_constant=str)

_MAX_ATTEMPTS = 50
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_ASSIGNED = re.compile(r"""(?:^|[=(>]|\[CDATA\[|\*/)\s*(?=\{\s*"|\[\s*(?:[{"]|\[\s*["\d]))""")
_MARKUP = re.compile(r"</?(?:a|b|br|div|em|h\d|i|li|ol|p|span|strong|ul)\b[^<>]*>")
_SPECIAL = re.compile(r"[&<>{[]")
_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[{"\[])')


def json_as_xml(text: str) -> str | None:
    """For the key `json`, whose meaning is fixed: JSON that a script may assign. Several values stand side by side."""
    values = list(_values(text))
    return _document(values, is_first_format=True) if values else None


def data_as_xml(values: Iterable[object]) -> str:
    """JSON in a string is opened in its place. HTML in a string is read as text, and kept in the attribute `html`."""
    return _document(list(values), is_first_format=False)


def json_page_as_xml(text: str) -> str:
    """Raises `ValueError` unless all of `text` is JSON. Several values, as in JSON Lines, are read as an array."""
    values, position = [], 0
    while start := re.compile(r"\S").search(text, position):
        value, position = JSON_DECODER.raw_decode(text, start.start())
        values.append(value)
    return data_as_xml(values if len(values) == 1 else [values])


def json_in(text: str) -> object:
    """The object or the array that all of `text` spells, or `None`."""
    if _STARTS_AS_JSON.match(text):
        with suppress(ValueError, RecursionError):
            return JSON_DECODER.decode(text)
    return None


def _values(text: str) -> Iterator[object]:
    position = 0
    for _ in range(_MAX_ATTEMPTS):
        start = _ASSIGNED.search(text, position)
        if not start:
            return
        position = start.end() + 1
        with suppress(ValueError, RecursionError):
            value, position = JSON_DECODER.raw_decode(text, start.end())
            yield value


def _loosely_stripped(text: str) -> tuple[object, str]:
    return html.unescape(_MARKUP.sub(_gap, text)) if "&" in text or "<" in text else text, ""


def _gap(tag: re.Match[str]) -> str:
    return "" if re.match(r"</?(?:a|b|em|i|span|strong)\b", tag[0]) else " "


def _opened(text: str) -> tuple[object, str]:
    """What a string stands for, and the attribute that its element gains."""
    if (inner := json_in(text)) is not None:
        return inner, ""
    if (words := html_as_text(text)) is None:
        return text, ""
    source = html.escape(text).replace("\n", "&#10;")  # XML reads a line break in an attribute as a space
    return words, f' html="{source}"'


def _document(values: list[object], is_first_format: bool) -> str:
    parts = [f"<json{_type_attribute(values[0]) if values else ''}>"]
    for value in values:
        _add_content(parts, value, 0, is_first_format)
    markup = "".join([*parts, "</json>"])
    return markup if markup.isprintable() else NOT_XML.sub(" ", markup)


def _add_content(parts: list[str], value: object, depth: int, is_first_format: bool) -> None:
    if isinstance(value, str):
        parts.append(html.escape(value, quote=False))
    elif value is None or depth > MAX_JSON_DEPTH:
        return
    elif isinstance(value, dict):
        for key, item in value.items():
            start, end = _tags(key, not is_first_format)
            # Most values are short and plain. This way with them halves the time for a large script.
            if isinstance(item, str) and _SPECIAL.search(item) is None:
                parts.append(f"{start}>{item}{end}")
            else:
                _add_elements(parts, start, end, item, depth + 1, is_first_format)
    elif isinstance(value, list):
        _add_elements(parts, "<item", "</item>", value, depth + 1, is_first_format)
    else:
        parts.append(str(value).lower())


@lru_cache(maxsize=4096)
def _tags(key: str, is_keyed: bool) -> tuple[str, str]:
    """The start tag, which is still open, and the end tag."""
    if not _NAME.fullmatch(key):
        return f'<item key="{html.escape(key)}"', "</item>"
    return f'<{key} key="{key}"' if is_keyed else f"<{key}", f"</{key}>"


def _add_elements(parts: list[str], start: str, end: str, value: object, depth: int, is_first_format: bool) -> None:
    for item in value if isinstance(value, list) else [value]:
        source = ""
        if isinstance(item, str):
            item, source = _loosely_stripped(item) if is_first_format else _opened(item)
        parts.append(f"{start}{source}{_type_attribute(item) if isinstance(item, dict) else ''}>")
        _add_content(parts, item, depth, is_first_format)
        parts.append(end)


def _type_attribute(value: object) -> str:
    kind = value.get("@type") if isinstance(value, dict) else None
    kind = kind[0] if isinstance(kind, list) and kind else kind
    return f' type="{html.escape(kind)}"' if isinstance(kind, str) else ""
