"""Let in only the person who started the studio, and tell their browser what it may load."""

import secrets
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_STUDIO_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'"
_NOTHING_ACTS = "sandbox allow-same-origin; default-src 'none'; form-action 'none'; frame-ancestors 'self'"
PLAIN_POLICY = _NOTHING_ACTS
STYLED_POLICY = f"{_NOTHING_ACTS}; style-src * data: 'unsafe-inline'; img-src * data:; font-src * data:"

_HEADERS = {
    "content-security-policy": _STUDIO_POLICY,
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """Every path starts with one of `tokens`, and every request is from the studio's own address."""

    def __init__(self, app: ASGIApp, port: int, tokens: Collection[str]) -> None:
        self.app, self.tokens = app, tokens
        self.hosts = {f"{host}{'' if port == 80 else f':{port}'}" for host in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        objection = self._objection(Headers(scope=scope), scope["path"])
        await (PlainTextResponse(objection, 403) if objection else self.app)(scope, receive, send_with_headers)

    def _objection(self, headers: Headers, path: str) -> str | None:
        host = headers.get("host")
        if host not in self.hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The studio answers only at its own address, and only to its own window."
        given = path.removeprefix("/").partition("/")[0].encode(errors="replace")
        if not any(secrets.compare_digest(given, token.encode()) for token in self.tokens):
            return "Open the whole address that `wrapsmith studio` printed, with its token."
        return None
