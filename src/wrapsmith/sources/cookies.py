"""The one jar of a run, which the HTTP client and the browser share."""

import http.cookiejar
import urllib.request
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import httpx


@dataclass(frozen=True, repr=False)
class Cookie:
    name: str
    value: str
    domain: str
    """With a dot before it, the cookie goes to subdomains too."""
    path: str = "/"
    expires: int | None = None
    secure: bool = False
    http_only: bool = False
    same_site: str | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.domain, self.path, self.name

    def is_for(self, host: str) -> bool:
        return host == self.domain or (self.domain.startswith(".") and f".{host}".endswith(self.domain))

    @staticmethod
    def from_browser(entry: Mapping[str, Any]) -> "Cookie":
        """From Playwright's form, in which an expiry of -1 means none."""
        expires = int(entry.get("expires") or -1)
        return Cookie(
            entry["name"],
            entry["value"],
            entry["domain"].lower(),
            entry.get("path") or "/",
            expires if expires > 0 else None,
            bool(entry.get("secure")),
            bool(entry.get("httpOnly")),
            entry.get("sameSite"),
        )

    def for_browser(self) -> Any:
        same_site = (self.same_site or "").capitalize()
        return {
            "name": self.name,
            "value": self.value.encode(errors="surrogateescape").decode(errors="replace"),
            "domain": self.domain,
            "path": self.path,
            "secure": self.secure,
            "httpOnly": self.http_only,
            **({"sameSite": same_site} if same_site in ("Strict", "Lax", "None") else {}),
        }


class Jar:
    """A value's bytes go back as they came: those that are not UTF-8 are held as surrogates."""

    def __init__(self, cookies: Iterable[Cookie] = (), origins: Iterable[object] = ()) -> None:
        # Without this, a cookie that names no domain would go to subdomains too.
        strict = http.cookiejar.DefaultCookiePolicy.DomainStrictNonDomain
        self._jar = http.cookiejar.CookieJar(http.cookiejar.DefaultCookiePolicy(strict_ns_domain=strict))
        self.origins = list(origins)
        """The local storage of a Playwright storage state, where some sites keep their login."""
        for cookie in cookies:
            self.add(cookie)

    def __iter__(self) -> Iterator[Cookie]:
        self._jar.clear_expired_cookies()
        for each in list(self._jar):
            attributes = {name.lower(): value for name, value in each._rest.items()}  # type: ignore[attr-defined]
            bare = each.domain.removesuffix(".local")
            domain = bare if _stored_as(bare) == each.domain and not each.domain_specified else each.domain
            yield Cookie(
                each.name,
                each.value or "",
                domain,
                each.path,
                each.expires,
                each.secure,
                "httponly" in attributes,
                attributes.get("samesite"),
            )

    def add(self, cookie: Cookie) -> None:
        domain = _stored_as(cookie.domain)
        attributes = {"SameSite": cookie.same_site or ""} | ({"HttpOnly": ""} if cookie.http_only else {})
        self._jar.set_cookie(
            http.cookiejar.Cookie(
                version=0,
                name=cookie.name,
                value=cookie.value,
                port=None,
                port_specified=False,
                domain=domain,
                domain_specified=domain.startswith("."),
                domain_initial_dot=domain.startswith("."),
                path=cookie.path,
                path_specified=True,
                secure=cookie.secure,
                expires=cookie.expires,
                discard=False,
                comment=None,
                comment_url=None,
                rest=attributes,
            )
        )

    def remove(self, cookie: Cookie) -> None:
        with suppress(KeyError):
            self._jar.clear(_stored_as(cookie.domain), cookie.path, cookie.name)

    def header_for(self, url: httpx.URL) -> str | None:
        if not len(self._jar):
            return None
        request = urllib.request.Request(str(url))
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie")

    def take(self, response: httpx.Response) -> None:
        """httpx would guess at the headers' encoding, and then fail to send what is not ASCII."""
        lines = [value for name, value in response.headers.raw if name.lower() == b"set-cookie"]
        if raw := [line.decode(errors="surrogateescape") for line in lines]:
            headers = SimpleNamespace(get_all=lambda name, default: raw if name == "Set-Cookie" else default)
            answer: Any = SimpleNamespace(info=lambda: headers)
            self._jar.extract_cookies(answer, urllib.request.Request(str(response.url)))


def _stored_as(domain: str) -> str:
    """`http.cookiejar` spells a host without a dot, such as localhost, with `.local` after it."""
    return domain if "." in domain.lstrip(".") else f"{domain.lstrip('.')}.local"
