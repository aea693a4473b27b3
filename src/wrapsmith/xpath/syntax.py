"""Read XPath 1.0 text: its tokens, the functions that it calls, and the steps of a location path."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from wrapsmith.xpath.steps import ANYWHERE, PARENT, SELF, LocationPath, Step

_NAME = r"[^\W\d][\w.-]*"
_TOKEN = re.compile(rf"""'[^']*'|"[^"]*"|\d+(?:\.\d*)?|\$?{_NAME}(?::(?:{_NAME}|\*))?|::|//|\.\.|\S""")
_STRUCTURE = re.compile(r"""'[^']*'|"[^"]*"|[][()/]""")
_STEP = re.compile(rf"(?:(?P<axis>[a-z-]+)\s*::|(?P<at>@))?\s*(?P<test>(?:node|text|comment)\(\)|\*|{_NAME})")

# XPath 1.0, sections 2.3 (node types), 3.4 and 3.5 (operators) and 4 (functions).
_MAY_PRECEDE_BRACKET = re.compile(
    "comment|text|processing-instruction|node|and|or|div|mod|last|position|count|id|local-name|namespace-uri|name"
    "|string|concat|starts-with|contains|substring-before|substring-after|substring|string-length|normalize-space"
    "|translate|boolean|not|true|false|lang|number|sum|floor|ceiling|round"
)
_NUMERIC_START = re.compile(r"[\d.]*\d[\d.]*|[-(]|count|number|sum|floor|ceiling|round|string-length")


def beyond_xpath_1(xpath: str) -> str | None:
    """The first function, variable or prefix in `xpath` that a browser would not know.

    >>> beyond_xpath_1("//a[ends-with(@href, '.pdf')]")
    'ends-with()'
    """
    tokens = _TOKEN.findall(xpath)
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token[0] == "$":
            return str(token)
        if re.match(_NAME, token):
            if following == "(" and not _MAY_PRECEDE_BRACKET.fullmatch(token):
                return f"{token}()"
            if ":" in token:
                return str(token)
    return None


@lru_cache(maxsize=8192)
def is_positional(predicate: str) -> bool:
    """Whether `predicate` may depend on where a node stands among the others, as any that gives a number does.

    >>> is_positional("last() - 1"), is_positional("count(td)"), is_positional("count(td) > 2")
    (True, True, False)
    """
    if re.search(r"\b(?:position|last)\s*\(", predicate):
        return True
    outer = [token[0] for token in _outermost(predicate)]
    if not outer or {"=", "<", ">", "and", "or"}.intersection(outer):
        return False
    return bool(_NUMERIC_START.fullmatch(outer[0]) or {"+", "-", "*", "div", "mod"}.intersection(outer[1:]))


def split_steps(xpath: str) -> list[str]:
    """Cut at each `/` outside brackets and quotes. The two slashes of `//` leave an empty part between them."""
    parts, start, depth = [], 0, 0
    for token in _STRUCTURE.finditer(xpath):
        mark = token[0]
        depth += (mark in ("[", "(")) - (mark in ("]", ")"))
        if mark == "/" and depth <= 0:
            parts.append(xpath[start : token.start()].strip())
            start = token.end()
    return [*parts, xpath[start:].strip()]


@lru_cache(maxsize=8192)
def parse_step(text: str) -> Step | None:
    """The step that `text` spells, or `None` if it is some other expression."""
    if text in (".", ".."):
        return SELF if text == "." else PARENT
    head = _STEP.match(text)
    if not head:
        return None
    rest = text[head.end() :]
    brackets = list(_outermost(rest))
    if [token[0] for token in brackets] != ["[", "]"] * (len(brackets) // 2):
        return None
    predicates = [rest[a.end() : b.start()].strip() for a, b in zip(brackets[::2], brackets[1::2], strict=True)]
    if "" in predicates:
        return None
    axis = "attribute" if head["at"] else head["axis"] or "child"
    return Step(head["test"], tuple(int(p) if p.isdecimal() else p for p in predicates), axis)


def parse_path(xpath: str) -> LocationPath | None:
    """The steps of a location path, or `None` for any other expression, such as a union.

    >>> parse_path("/ul//li[2]").steps[-1]
    Step(test='li', predicates=(2,), axis='child')
    """
    parts = split_steps(xpath)
    if any(not one and not other for one, other in pairwise(parts[1:])):
        return None
    absolute = len(parts) > 1 and not parts[0]
    steps = [parse_step(part) if part else ANYWHERE for part in parts[absolute:]]
    if None in steps or not parts[-1]:
        return None
    return LocationPath(tuple(step for step in steps if step and step != SELF), absolute)


def _outermost(text: str) -> Iterator[re.Match[str]]:
    """The tokens outside all brackets, and the outermost brackets themselves."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth -= token[0] in ("]", ")")
        if depth <= 0:
            yield token
        depth += token[0] in ("[", "(")
