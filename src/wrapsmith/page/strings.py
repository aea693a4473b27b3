"""HTML that is written in a string or a comment. Exported code copies these functions, so they use no parser."""

import html
import re

NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_BLOCK_NAMES = (
    "address|article|aside|blockquote|body|br|button|center|d[dlt]|div|figcaption|figure|footer|form|h[1-6r]|header|html"
    "|li|main|nav|ol|option|p|pre|section|table|t(?:body|d|foot|h|head|r)|ul"
)
_INLINE_NAMES = "a|abbr|b|code|del|em|font|i|iframe|img|ins|mark|s|script|small|span|strong|style|su[bp]|svg|time|u"
_ATTRIBUTES = r"""(?=[\s/>])(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+>"""
# Only a tag that HTML has shows that a text is HTML: `List<int>` and `Ann <ann@example.org>` are not.
HTML_TAG = re.compile(rf"</?(?:{_BLOCK_NAMES}|{_INLINE_NAMES}){_ATTRIBUTES}", re.IGNORECASE)
_TABLE_PART = re.compile(r"\s*<(?:tbody|thead|tfoot|tr|td|th)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_PIECE_OF_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<unseen>script|style)\b.*?(?:</(?P=unseen)\s*>|\Z)"
    rf"|</?(?:(?P<block>{_BLOCK_NAMES})|!?[a-z][\w:-]*+){_ATTRIBUTES}|(?P<space>\s+)",
    re.IGNORECASE | re.DOTALL,
)


def html_as_text(text: str) -> str | None:
    r"""The words in `text`, with a line for each block, or `None` if it is not HTML.

    >>> html_as_text("<p><b>Tea</b> for <5 &amp; up<br>£2"), html_as_text("?a=1&copy=2")
    ('Tea for <5 & up\n£2', None)
    """
    if "<" in text and HTML_TAG.search(text):
        text = _PIECE_OF_MARKUP.sub(lambda piece: "\n" if piece["block"] else " " if piece["space"] else "", text)
    elif "&" not in text or not _ENTITY.search(text):
        return None
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip()


def in_context(markup: str) -> str:
    """A piece of HTML that can be parsed alone. Outside a table, the parser drops the tags of rows and cells."""
    return f"<table>{markup}</table>" if _TABLE_PART.match(markup) else markup
