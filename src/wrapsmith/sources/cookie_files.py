"""Read a Netscape `cookies.txt` or a Playwright storage state. No message repeats what the file holds."""

import re
import time
import warnings
from collections.abc import Iterable
from pathlib import Path

import msgspec

from wrapsmith.errors import Notice, WrapsmithError
from wrapsmith.page.decoding import decode
from wrapsmith.sources.cookies import Cookie, Jar

MAX_FILE_BYTES = 20 * 1024 * 1024
_HTTP_ONLY = "#HttpOnly_"
# Pasting turns tabs into spaces, and an editor drops the tab before an empty value.
_LINE = re.compile(
    r"(?P<domain>\S+)\s+(?P<subdomains>true|false)\s+(?P<path>/[^\t]*?)\s+(?P<secure>true|false)"
    r"(?:\s+(?P<expires>-?\d{1,20})(?:\.\d+)?\s|\t\t)"
    r"(?:(?P<tabbed_name>[^\t]*)\t(?P<tabbed_value>[^\t]*)|\s*(?P<name>\S+)(?:\s+(?P<value>.*))?)",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"[\0-\x1f\x7f]")


class _Entry(msgspec.Struct, rename="camel"):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float | None = None
    expiration_date: float | None = None
    """As the browsers' extensions name it, which save a bare list of these."""
    secure: bool = False
    http_only: bool = False
    same_site: str | None = None


class _State(msgspec.Struct):
    cookies: list[_Entry]
    origins: list[dict[str, object]] = []


def read_jar(path: str | None, hosts: Iterable[str]) -> Jar:
    """Warns if the file has nothing for any of `hosts`, as when a login has run out."""
    if path is None:
        return Jar()
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        # Someone who means --cookie has typed a secret here.
        if "=" in path:
            raise WrapsmithError("--cookies takes a file. For NAME=VALUE, use --cookie.") from None
        raise WrapsmithError(f"Cannot read the cookies in {path}: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise WrapsmithError(f"{path} is larger than the limit for cookies, {MAX_FILE_BYTES >> 20} MB.")
    text = (decode(content) or "\0") if content else ""
    cookies, origins = _from_json(text, path) if text.lstrip().startswith(("{", "[")) else (_from_lines(text, path), [])
    if any(_CONTROL.search(cookie.name + cookie.value) for cookie in cookies):
        raise WrapsmithError(f"{path} has a cookie with a control character in it, which cannot be sent.")
    names = list(dict.fromkeys(re.sub(r":\d+$", "", host) for host in hosts))
    own = [cookie for cookie in cookies if any(map(cookie.is_for, names))]
    if names and not origins and not any(each.expires is None or each.expires > time.time() for each in own):
        problem = (
            f"The cookies in {path} for {names[0]} have expired" if own else f"{path} has no cookie for {names[0]}"
        )
        warnings.warn(Notice(f"{problem}. To sign in, see `wrapsmith login`."), stacklevel=2)
    return Jar(cookies, origins)


def _from_json(text: str, path: str) -> tuple[list[Cookie], list[dict[str, object]]]:
    try:
        state: _State | list[_Entry] = msgspec.json.decode(text, type=_State | list[_Entry])
    except (msgspec.MsgspecError, RecursionError) as error:
        raise WrapsmithError(f"{path} is not a Playwright storage state: {error}.") from None
    entries, origins = (state, []) if isinstance(state, list) else (state.cookies, state.origins)
    plain = [msgspec.to_builtins(each) | {"expires": each.expires or each.expiration_date} for each in entries]
    return list(map(Cookie.from_browser, plain)), origins


def _from_lines(text: str, path: str) -> list[Cookie]:
    """`http.cookiejar` takes an expiry of 0 for 1970, insists on a first line, and quotes a bad line in its error."""
    cookies = []
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        if not line or (line.startswith("#") and not line.startswith(_HTTP_ONLY)):
            continue
        if not (found := _LINE.fullmatch(line.removeprefix(_HTTP_ONLY))):
            raise WrapsmithError(
                f"{path} is not a Netscape cookies.txt: line {number} does not have a domain, TRUE or FALSE, a path, "
                "TRUE or FALSE, an expiry, a name and a value."
            )
        domain, expires = found["domain"].lower().lstrip("."), int(found["expires"] or 0)
        cookies.append(
            Cookie(
                (found["name"] or found["tabbed_name"]).strip(),
                (found["value"] or found["tabbed_value"] or "").strip(),
                f".{domain}" if found["subdomains"].lower() == "true" else domain,
                found["path"],
                expires if expires > 0 else None,
                secure=found["secure"].lower() == "true",
                http_only=line.startswith(_HTTP_ONLY),
            )
        )
    return cookies
