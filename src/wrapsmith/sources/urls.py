"""Addresses as a browser asks for them, by the WHATWG URL standard."""

import re
from contextlib import suppress
from string import punctuation
from urllib.parse import quote

import ada_url
import httpx
import webencodings

from wrapsmith.sources.http import FetchError, without_credentials

_QUERY = re.compile(r"([^?#]*\?)([^#]*)(.*)", re.DOTALL)
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


def parse_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        address = _parsed(text, str(base) if base else None)
        if address.protocol not in ("http:", "https:"):
            raise FetchError(text, "only links that start with http:// or https:// are followed")
        address.hostname.encode("idna")  # the resolver would raise on an empty or overlong label
        url = httpx.URL(address.href)
        url.host  # noqa: B018 (it raises on a label that is no Punycode)
    except (httpx.InvalidURL, ValueError) as error:
        raise FetchError(text, "it is not a valid URL") from error
    return url


def _parsed(text: str, base: str | None = None) -> ada_url.URL:
    address = ada_url.URL(text, base)
    if "|" in address.pathname:  # the one mark that Chromium escapes and the standard does not
        address.pathname = address.pathname.replace("|", "%7C")
    return address


def anonymous(url: httpx.URL) -> httpx.URL:
    return url.copy_with(username=None, password=None) if url.userinfo else url


def normal(url: str) -> str:
    """`url` as it is spelled once it is fetched."""
    with suppress(ValueError):
        url = _parsed(url).href
    return without_credentials(url)


def host_of(url: httpx.URL) -> str:
    """The name, and the port if it is not the scheme's own."""
    return url.netloc.decode()


def escaped(raw: bytes) -> str:
    """Bytes of an address, which a browser sends as they are."""
    return quote(raw, safe=punctuation + " ")


def as_linked_from(link: str, encoding: str | None) -> str:
    """A link's query is sent in the encoding of the page that holds it.

    >>> as_linked_from("/café?q=café本", "windows-1252")
    '/café?q=caf%E9%26%2326412%3B'
    """
    parts = None if link.isascii() else _QUERY.fullmatch(link)
    known = webencodings.lookup(encoding) if parts and encoding else None
    if not parts or not known or known.name.startswith(("utf-", "replacement")):
        return link

    def encoded(character: re.Match[str]) -> str:
        try:
            return escaped(known.codec_info.encode(character[0])[0])
        except UnicodeEncodeError:
            return quote(f"&#{ord(character[0])};")

    return parts[1] + _NOT_ASCII.sub(encoded, parts[2]) + parts[3]
