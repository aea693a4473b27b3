"""What people paste into `xpath` by mistake. Much of it is valid XPath, and would select nothing without a word."""

import re
from collections.abc import Iterator, Mapping

from wrapsmith.wrapper.model import Field, Records, Spec, Template

_LITERAL = re.compile(r"""'[^']*'|"[^"]*" """, re.VERBOSE)
_CURLY = re.compile("[“”„‘’‚]")
_ONLY_IN_XPATH = re.compile(r"[/@]|::(?!text\b|attr\()|(?<![:\w-])[\w-]+\(")
_CSS = re.compile(
    r"(?<![\d.])[.#][A-Za-z_]|[a-z]\d\.[A-Za-z_]|[\w\]]\s*[>+~]\s*[a-z]|::?[a-z]"
    r"|\[(?:class|id|href|src|itemprop|role|rel|type|(?:data|aria)-[\w-]+)\s*[]~^$*|=]"
)
_DESCENDANTS = re.compile(r"[a-z][\w-]*(?: [a-z][\w-]*)+")
_IS_CSS = "looks like a CSS selector. For one, write the key `css` in place of `xpath`."
_IS_CURLY = "has curly quotes, which XPath does not take for quotes. Type them again as ' or \"."


def slip_in(xpath: str, *, in_html: bool = True) -> str | None:
    """In JSON or XML, `a.b` and `item[id]` are ordinary names.

    >>> slip_in("li.book > h2") == _IS_CSS, slip_in("td[2] > 5"), slip_in("//a[.='“Dune”']")
    (True, None, None)
    """
    bare = _LITERAL.sub("''", xpath)
    if _CURLY.search(bare):
        return _IS_CURLY
    return _IS_CSS if in_html and not _ONLY_IN_XPATH.search(bare) and _CSS.search(bare) else None


def is_css(text: str) -> bool:
    return why_invalid(text) == f" It {_IS_CSS}"


def why_invalid(xpath: str) -> str:
    """A sentence to add to the error, if the cause is plain."""
    slip = slip_in(xpath) or (_IS_CSS if _DESCENDANTS.fullmatch(xpath.strip()) else None)
    return f" It {slip}" if slip else ""


def slips(spec: Spec) -> Iterator[str]:
    in_html = spec.kind == "html"
    for key in ("next_page", "wait_for"):
        if (xpath := getattr(spec, key)) and (slip := slip_in(xpath, in_html=in_html)):
            yield f"{key}: {xpath!r} {slip.replace(_IS_CSS, 'looks like a CSS selector, and must be an XPath.')}"
    layouts: list[Spec | Template] = [spec, *spec.templates]
    for number, layout in enumerate(layouts):
        prefix = f"templates[{number}]." if number else ""
        if layout.records:
            yield from _in_rule(f"{prefix}records", layout.records, in_html)
            if in_html and re.fullmatch(r"(?!html$)[a-z][\w-]*", layout.records.xpath):
                yield f"{prefix}records: {layout.records.xpath!r} {_IS_CSS}"
        yield from _in_fields(f"{prefix}fields", layout.fields, in_html and not _is_in_data(layout.records))


def _in_fields(prefix: str, fields: Mapping[str, Field], in_html: bool) -> Iterator[str]:
    for name, field in fields.items():
        yield from _in_rule(f"{prefix}.{name}", field, in_html)
        yield from _in_fields(f"{prefix}.{name}.fields", field.fields, in_html and not _is_in_data(field))


def _in_rule(key: str, rule: Records | Field, in_html: bool) -> Iterator[str]:
    for locator in rule.locators:
        inner = [(step.xpath, step.kind in ("html", "shadow")) for step in locator.inner]
        for xpath, is_html in [(locator.xpath, in_html), *inner, (locator.without or ".", in_html)]:
            if slip := slip_in(xpath, in_html=is_html):
                yield f"{key}: {xpath!r} {slip}"


def _is_in_data(rule: Records | Field | None) -> bool:
    return rule is not None and rule.reads_data
