"""Prepare XML for a strict parser and for plain XPaths. Exported code copies this function."""

import html
import re

from wrapsmith.page.strings import NOT_XML

_XML_TOKEN = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<\?xml\s[^>]*+>"
    r"""|(?P<tag><[^\s<>!?/]++(?:\s++(?!xmlns\s*=)[^\s=<>]++\s*=\s*(?:"[^"<]*+"|'[^'<]*+'))*+)"""
    r"""\s++xmlns\s*=\s*(?:"[^"<]*+"|'[^'<]*+')"""
    r"|&(?!(?:amp|lt|gt|quot|apos);)(?P<reference>#?\w+;)?",
    re.DOTALL,
)


def plain_xml(text: str) -> str:
    """Without CDATA or a default namespace, which no XPath could name, and with the slips of real feeds mended.

    >>> plain_xml('<feed xmlns="urn:a"><t><![CDATA[a<b]]> R&D &eacute;</t></feed>')
    '<feed><t>a&lt;b R&amp;D é</t></feed>'
    """
    return NOT_XML.sub(" ", _XML_TOKEN.sub(_plain_token, text))


def _plain_token(token: re.Match[str]) -> str:
    if token["cdata"] is not None:
        return html.escape(token["cdata"], quote=False)
    if token["tag"]:
        return str(token["tag"])
    if token[0].startswith("<"):
        return "\n" * token[0].count("\n")  # so that an error still names the right line
    if not token["reference"]:
        return "&amp;"
    # A name that HTML does not know either is left for the parser to refuse.
    character = html.unescape(token[0])
    return token[0] if character.endswith(";") and len(character) > 1 else html.escape(character)
