"""Which attributes hold links, and their absolute form."""

import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urljoin

LINK_ATTRIBUTES = frozenset({"href", "src", "action", "poster", "cite", "xlink:href"})
LAZY_SOURCE = re.compile(r"data-(?:[\w-]*src|original|lazy|echo|lazyload)")
_DATA_LINK = re.compile(rf"{LAZY_SOURCE.pattern}|data-[\w-]*(?:href|url|link)")
# Most links, for which `urljoin` is needlessly slow.
_PLAIN = re.compile(r"(?:/[^/.][^/]*+)++/?|\w[\w.%+~-]*+(?:/[\w%][\w.%+~-]*+)*+/?(?:\?[^#]++)?(?:#.++)?")
_PATH = re.compile(r"\A(?!(?!https?:)[a-zA-Z][\w+.-]*:)[^?#]*")
_EMPTY_SEGMENT = re.compile(r"(?P<host>\A(?:https?:)?//+)|/(?=/)")
_LINE_BREAKS = dict.fromkeys(map(ord, "\t\n\r"))  # a browser drops these from a link


@lru_cache(maxsize=256)
def holds_link(attribute: str) -> bool:
    return attribute in LINK_ATTRIBUTES or _DATA_LINK.fullmatch(attribute) is not None


def absolute(link: str, base: str | None) -> str:
    link = link.strip()
    if not link.isprintable():
        link = link.translate(_LINE_BREAKS)
    if base and "\\" in link and base.startswith(("https://", "http://")):
        link = _PATH.sub(lambda path: path[0].replace("\\", "/"), link)  # as a browser reads it
    if base and link and not link.startswith(("https://", "http://")):
        with suppress(ValueError):  # a link such as `//[bad` stays as it is written
            if not _PLAIN.fullmatch(link):
                return _joined(base, link)
            return _origin(base) + link if link[0] == "/" else _folder(base) + link
    return link


def _joined(base: str, link: str) -> str:
    """`urljoin` drops the empty segments of a path, as in an archive's /web/2020/http://shop.example/."""
    base, link = (_PATH.sub(lambda path: _EMPTY_SEGMENT.sub(_keep_segment, path[0]), each) for each in (base, link))
    return urljoin(base, link).replace("\0", "")


def _keep_segment(found: re.Match[str]) -> str:
    return found[0] if found["host"] else "/\0"


@lru_cache(maxsize=16)
def _origin(base: str) -> str:
    return urljoin(base, "/").removesuffix("/")


@lru_cache(maxsize=16)
def _folder(base: str) -> str:
    return _joined(base, "x").removesuffix("x")


def leads_away(link: str, url: str | None) -> bool:
    """Whether `link`, on the page at `url`, names another page: not this one, a place in it, or a script."""
    target = absolute(link, url).partition("#")[0]
    return bool(target) and target != (url or "").partition("#")[0] and not target.lower().startswith("javascript:")
