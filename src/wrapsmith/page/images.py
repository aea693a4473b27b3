"""The images that a `srcset` or a style names, as `img` elements. Exported code copies these functions."""

import html
import re

from wrapsmith.page.strings import NOT_XML

# The HTML standard's grammar: an address runs to white space, so it may hold commas, and a comma at its end closes it.
_CANDIDATE = re.compile(r"[\s,]*+(?P<url>\S++)(?:(?<=,)|(?P<descriptors>(?:[^,(]++|\([^)]*+\)?)*+))", re.ASCII)
_DESCRIPTOR = re.compile(r"(?<!\S)(?:(?P<width>\d{1,9})w|(?P<density>\d{0,9}\.?\d{1,9})x)(?!\S)")
_STYLE_TOKEN = re.compile(
    r"""url\(\s*+(?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>(?:[^'\\]|\\.)*+)'|(?P<bare>(?:[^()\\]|\\.)*+))\s*\)"""
    r"|/\*.*?(?:\*/|\Z)|(?<![\w-])(?P<property>[\w-]++)\s*:",
    re.IGNORECASE | re.DOTALL,
)
_STYLE_ESCAPE = re.compile(r"\\(?:([\da-f]{1,5})\s?|(.))", re.IGNORECASE)


def srcset_as_xml(srcset: str) -> str | None:
    """The largest comes first.

    >>> srcset_as_xml("/w_1,h_1/a.png 320w,/b.png 640w")
    '<images><img src="/b.png" width="640"/><img src="/w_1,h_1/a.png" width="320"/></images>'
    """
    images = []
    for candidate in _CANDIDATE.finditer(srcset.rstrip(", \t\r\n")):
        size = _DESCRIPTOR.search(candidate["descriptors"] or "")
        name, number = (size.lastgroup, size[0][:-1]) if size else ("density", "1")
        images.append((float(number), candidate["url"].rstrip(","), f' {name}="{number}"'))
    return _images([(url, size) for _, url, size in sorted(images, key=lambda image: -image[0])])


def backgrounds_as_xml(style: str) -> str | None:
    """
    >>> backgrounds_as_xml("cursor: url(a.cur); background: red url('b (1).png') no-repeat")
    '<images><img src="b (1).png"/></images>'
    """
    images, name = [], ""
    for token in _STYLE_TOKEN.finditer(style):
        name = (token["property"] or name).lower()
        url = token["double"] or token["single"] or token["bare"]
        if url and name.startswith(("background", "--")):  # a custom property carries the image to a style sheet
            images.append((_STYLE_ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), url).strip(), ""))
    return _images(images)


def _images(images: list[tuple[str, str]]) -> str | None:
    # An inline image is a placeholder that a script replaces.
    tags = [f'<img src="{html.escape(url)}"{size}/>' for url, size in images if url and not url.startswith("data:")]
    return NOT_XML.sub(" ", f"<images>{''.join(tags)}</images>") if tags else None
