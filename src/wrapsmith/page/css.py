"""CSS selectors as XPath, with the `::text` and `::attr()` that Scrapy adds."""

import re

from turbohtml.convert import SelectorError, css_to_xpath

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\\.|[][(),]""")
_PARTS = re.compile(
    r"\s*(?P<scope>:scope\b)?\s*(?P<child>>)?\s*(?P<selector>.*?)"
    r"""(?:(?P<deep>\s)?::(?:(?P<text>text)|attr\(\s*["']?(?P<attribute>[\w:-]+)["']?\s*\)))?\s*""",
    re.DOTALL,
)


def as_xpath(css: str) -> str:
    """Raises `ValueError`, with the cause.

    >>> as_xpath("#a > b::attr(href)")
    "descendant-or-self::*[@id = 'a']/*[name() = 'b']/@href"
    """
    return " | ".join(map(_one, _listed(css)))


def _listed(css: str) -> list[str]:
    selectors, start, depth = [], 0, 0
    for token in _TOKEN.finditer(css):
        depth += (token[0] in "([") - (token[0] in ")]")
        if token[0] == "," and not depth:
            selectors.append(css[start : token.start()])
            start = token.end()
    return [*selectors, css[start:]]


def _one(css: str) -> str:
    parts = _PARTS.fullmatch(css)
    assert parts
    name = parts["attribute"] or ""
    last = "text()" if parts["text"] else f"@*[name()='{name}']" if ":" in name else name and f"@{name}"
    # Scrapy's selectors also match the record itself, and a browser's do not.
    prefix = "./" if parts["child"] else "descendant-or-self::" if last and not parts["scope"] else ".//"
    if not parts["selector"] and not parts["child"] and (last or parts["scope"]):
        path, is_deep = ".", not parts["scope"] or parts["deep"]
    elif ":scope" in parts["selector"]:
        raise ValueError("only its start may be :scope")
    else:
        try:
            path, is_deep = css_to_xpath(parts["selector"], prefix=prefix), parts["deep"]
        except SelectorError as error:
            raise ValueError(str(error).rpartition('": ')[2]) from error
    return f"{path}{'//' if is_deep else '/'}{last}" if last else path
