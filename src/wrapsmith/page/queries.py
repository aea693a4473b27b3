"""Parameters in a query or a form, and the cursors with which an API says where its list goes on."""

import re
from urllib.parse import parse_qsl, quote, unquote_plus

CURSOR_KEY = re.compile(
    r"(?:next|end)[-_]?(?:page[-_]?)?(?:cursor(?:mark)?|token|offset|marker)|after|continuation(?:[-_]?token)?|cursor",
    re.IGNORECASE,
)
_CURSOR_PARAMETER = re.compile(r"cursor|after|(?:page|next|pagination)[-_]?token|continuation", re.IGNORECASE)
_NO_CURSOR = ("", "0", "-1", "false", "true")


def query_of(url: str) -> str:
    return url.partition("#")[0].partition("?")[2]


def parameter(query: str, name: str) -> str | None:
    return dict(parse_qsl(query, keep_blank_values=True)).get(name)


def with_parameter(query: str, name: str, value: str) -> str:
    """The other parameters keep their order and their spelling.

    >>> with_parameter("q=caf%E9&page=1&x", "page", "2"), with_parameter("", "after", "a+b=")
    ('q=caf%E9&page=2&x', 'after=a%2Bb%3D')
    """
    pairs = query.split("&") if query else []
    if parameter(query, name) is None:
        pairs.append(quote(name, safe="[]"))
    named = [(pair.partition("=")[0], pair) for pair in pairs]
    return "&".join(f"{key}={quote(value, safe='')}" if unquote_plus(key) == name else pair for key, pair in named)


def url_with_parameter(url: str, name: str, value: str) -> str:
    address, mark, fragment = url.partition("#")
    return f"{address.partition('?')[0]}?{with_parameter(query_of(url), name, value)}{mark}{fragment}"


def cursor_parameter(xpath: str, value: str, url: str) -> str | None:
    """The parameter that takes back the `value` that `xpath` selected in JSON, or `None` if that is an address.

    One that `url` has already is surer than the name that APIs usually pair with the key.

    >>> [cursor_parameter(f"/json/{key}", "7", "/") for key in ("nextPageToken", "next_page", "endCursor", "next")]
    ['pageToken', 'page', 'after', 'page']
    """
    key = ["", *re.findall(r"[\w-]+", xpath.removesuffix("/text()"))][-1]
    is_named = CURSOR_KEY.fullmatch(key)
    if value.startswith(("http://", "https://")) or (not is_named and re.search(r"^/|\?|/\d+/?$|\.json$", value)):
        return None
    stem = re.sub(r"(?i)^next[-_]?(?!_?token)", "", key)
    if not is_named and value.isdecimal():
        return "page"
    for name, _ in parse_qsl(query_of(url), keep_blank_values=True):
        if _CURSOR_PARAMETER.search(name):
            return name
    if not is_named:
        return "page" if stem.lower() == "page" else "cursor"
    return "after" if key.lower().startswith("end") else stem[0].lower() + stem[1:]


def is_cursor(value: str) -> bool:
    """At the end of a list, some APIs give a placeholder."""
    return value not in _NO_CURSOR
