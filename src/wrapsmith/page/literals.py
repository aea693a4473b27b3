"""The data that a script spells out, found without running it. Exported code copies these functions.

What is not a literal, such as a variable or a call, is no value. One pass reads the script, and never goes back.
"""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from wrapsmith.page.embedded import JSON_DECODER, data_as_xml, json_in
from wrapsmith.page.strings import HTML_TAG

_STRING = r""""(?:[^"\\\n]++|\\\r?.)*+"|'(?:[^'\\\n]++|\\\r?.)*+'|`(?:[^`\\$]++|\\.|\$(?!\{))*+`"""
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_BLANK = rf"(?:\s++|{_COMMENT})*+"
_PATTERN = r"/(?![/*])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}+\]){1,500}+/"
_SCALAR = (
    r"(?:[-+]?(?:0[xX][\da-fA-F]++|(?:\d[\d_]*+\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?)|true|false|null|![01])(?![\w$])"
)
_CODE_TOKEN = re.compile(
    rf"""(?:(?<![\w$])(?P<name>[\w$]++)|\[(?P<quoted>"[\w$-]++"|'[\w$-]++')\])\s*+(?P<gives>=(?![=>])|\(|:)
    |(?P<lead>\breturn\b|=>|[=(,:?|&!;])|(?P<open>[{{\[])|(?P<close>[)\]}}])
    |{_COMMENT}|{_STRING}|`(?:[^`\\]++|\\.)*+`?|["'][^\n]*+""",
    re.VERBOSE | re.DOTALL,
)
_KEY_NAME = rf"[\w$.]++|{_STRING}"
_VALUE_START = re.compile(
    rf"""{_BLANK}(?P<parsed>JSON\.parse\s*\(\s*(?P<encoded>(?:decodeURIComponent|unescape)\s*\(\s*)?(?=["'`]))?
    (?:(?P<object>\{{)(?={_BLANK}(?:\}}|\.\.\.|(?:{_KEY_NAME}){_BLANK}[:,]))|(?P<array>\[)
    |(?P<string>{_STRING})|(?P<scalar>{_SCALAR})|(?P<pattern>{_PATTERN}))""",
    re.VERBOSE | re.DOTALL,
)
_MEMBER_KEY = re.compile(rf"{_BLANK}({_KEY_NAME}){_BLANK}:", re.DOTALL)
_MEMBER_END = re.compile(rf"{_BLANK}([,)\]}}]|\Z)", re.DOTALL)
_STATEMENT_END = re.compile(rf"[ \t]*+(?:[,;)}}]|/[/*]|\Z|[\r\n]{_BLANK}(?![-+*/.?|&]))", re.DOTALL)
_JOINED_STRING = re.compile(rf"{_BLANK}\+{_BLANK}({_STRING})", re.DOTALL)
_STRING_ESCAPE = re.compile(
    r"\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{(10[\da-fA-F]{4}|[\da-fA-F]{1,5})\}|\r?(.))", re.S
)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_CONSTANTS = {"true": True, "!0": True, "false": False, "!1": False, "null": None}


def script_as_xml(script: str) -> str | None:
    """Each literal stands under the name of the variable or the function that it is given to, or else `item`.

    >>> xml = script_as_xml("var docks = [{name: 'Quay', bikes: 18, near: find(1)},]; zoom(2); show({all: !0})")
    >>> re.sub(' key="[a-z]+"', "", xml)
    '<json><docks><name>Quay</name><bikes>18</bikes><near></near></docks><show><all>true</all></show></json>'
    """
    if (whole := json_in(script)) is not None:
        return data_as_xml([whole])
    found: list[object] = []
    with suppress(RecursionError):  # what lies that deep is past the limit anyway
        position = 0
        while position < len(script):
            position = _skip_code(script, _take(script, position, "", found), found) + 1
    return data_as_xml(found) if found else None


def string_value(literal: str) -> str:
    """The text that a string literal, with its quotes, stands for."""
    if "\\" not in literal:
        return literal[1:-1]
    if literal[0] == '"':
        with suppress(ValueError):
            return str(JSON_DECODER.decode(literal))
    text = _STRING_ESCAPE.sub(_unescaped, literal[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the halves of an emoji


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2] or escape[3]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])


def _skip_code(script: str, position: int, found: list[object]) -> int:
    """Go to the comma or the bracket that ends an expression, and add the literals on the way to `found`."""
    depth = 0
    while token := _CODE_TOKEN.search(script, position):
        position, mark = token.end(), token["gives"] or token["lead"]
        if (token["close"] or mark == ",") and not depth:
            return token.start()
        depth += bool(token["open"] or mark == "(") - bool(token["close"])
        if mark and mark not in "!;":
            name = token["name"] or (token["quoted"] or "")[1:-1]
            position = _take(script, position, name, found, is_assigned=mark == "=")
        elif mark and (start := _VALUE_START.match(script, position)) and start["pattern"]:
            position = start.end()
    return len(script)


def _take(script: str, position: int, name: str, found: list[object], is_assigned: bool = False) -> int:
    """Add the literal at `position` to `found`, if there is one and it is data. Gives where it ends."""
    start = _VALUE_START.match(script, position)
    if not start:
        return position
    value, end = _literal(script, start, found)
    if isinstance(value, dict | list):
        is_data = bool(value)
    elif isinstance(value, str) and (json_in(value) is not None or HTML_TAG.search(value)):
        is_data = True
    else:
        is_data = is_assigned and bool(name) and value is not None and _STATEMENT_END.match(script, end) is not None
    if is_data:
        found.append({name or "item": value})
    return end


def _literal(script: str, start: re.Match[str], found: list[object]) -> tuple[object, int]:
    position = start.end()
    if start["string"]:
        parts = [start["string"]]
        while more := _JOINED_STRING.match(script, position):
            parts.append(more[1])
            position = more.end()
        text = "".join(map(string_value, parts))
        if not start["parsed"]:
            return text, position
        closing = re.compile(r"\s*\)\s*\)" if start["encoded"] else r"\s*\)").match(script, position)
        return json_in(unquote(text) if start["encoded"] else text), closing.end() if closing else position
    if scalar := start["scalar"]:
        digits = scalar.lstrip("+").replace("_", "")
        return _CONSTANTS.get(scalar, str(int(digits, 16)) if "x" in digits.lower() else digits), position
    if start["pattern"]:
        return None, position
    return _members(script, position, bool(start["object"]), found)


def _members(script: str, position: int, is_object: bool, found: list[object]) -> tuple[object, int]:
    members: list[tuple[str, Any]] = []
    while True:
        if not (end := _MEMBER_END.match(script, position)):
            key = _MEMBER_KEY.match(script, position) if is_object else None
            position = key.end() if key else position
            start = _VALUE_START.match(script, position)
            value, position = _literal(script, start, found) if start else (None, position)
            if not (end := _MEMBER_END.match(script, position)):  # it goes on, as in `2 * price`
                value, end = None, _MEMBER_END.match(script, _skip_code(script, position, found))
            if key or not is_object:
                name = key[1] if key else ""
                members.append((string_value(name) if name[:1] in ("'", '"', "`") else name, value))
        assert end
        position = end.end()
        if end[1] != ",":
            return dict(members) if is_object else [value for _, value in members], position
