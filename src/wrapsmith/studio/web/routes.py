"""The studio's HTTP interface. A route parses, calls the workspace and renders."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import anyio
import msgspec
from msgspec import Struct
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.display import display_copy
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.studio.model.actions import Action, Line
from wrapsmith.studio.pages.assets import MEDIA_TYPES
from wrapsmith.studio.pages.readings import readings
from wrapsmith.studio.paths import FieldPath
from wrapsmith.studio.storage import saving
from wrapsmith.studio.web.guard import PLAIN_POLICY, STYLED_POLICY
from wrapsmith.studio.workspace import Workspace
from wrapsmith.values.formats import FormatError

T = TypeVar("T")

_STATIC = Path(__file__).parent.with_name("static")
_STATIC_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_MAX_MESSAGE = 1 << 20


class _Look(Struct, kw_only=True, forbid_unknown_fields=True):
    sheet: int | None = None


class _Act(_Look, kw_only=True):
    version: int
    action: Action


class _Display(_Look, kw_only=True):
    plain: bool


class _Save(_Look, kw_only=True):
    path: Line
    replace: bool = False


class _Place(Struct):
    sheet: int
    node: int


class _Draft(Struct):
    sheet: int
    field: FieldPath
    xpath: Line


class _Upload(Struct):
    name: Line
    url: Line = ""
    sheet: int | None = None


class StaleVersion(WrapsmithError):
    """The window that sent an action has not seen the latest state."""


class Routes:
    """`token` opens the studio. A page's styles can read its markup, so copies of pages have a key of their own."""

    def __init__(self, workspace: Workspace, token: str, page_key: str) -> None:
        self.workspace, self.page_key = workspace, page_key
        self._turn = anyio.CapacityLimiter(1)
        studio = [
            self._call("view", _Look, lambda message: workspace.view(message.sheet)),
            self._call("act", _Act, self._act),
            self._call("display", _Display, self._display),
            self._call("save", _Save, lambda m: workspace.save(m.path, m.sheet, replace=m.replace)),
            self._call("preview", _Draft, lambda m: workspace.preview(m.sheet, m.field, m.xpath)),
            self._call("readings", _Place, lambda m: list(readings(workspace.state.tab(m.sheet), m.node).values())),
            Route("/api/upload", self._upload, methods=["POST"]),
            Route("/rows.{format}", self._rows),
            Route("/pages/{id:int}", self._to_copy),
            Route("/{name:path}", _static),
        ]
        pages = [Route("/{id:int}", self._copy), Route("/{id:int}/{path:path}", self._asset)]
        self.app = Starlette(
            routes=[Mount(f"/{token}", routes=studio), Mount(f"/{page_key}", routes=pages)],
            exception_handlers={WrapsmithError: _refusal, msgspec.MsgspecError: _refusal},
        )

    async def _in_turn(self, work: Callable[[], T]) -> T:
        return await anyio.to_thread.run_sync(work, limiter=self._turn)

    def _call(self, name: str, kind: type[T], work: Callable[[T], object]) -> Route:
        async def endpoint(request: Request) -> Response:
            message = msgspec.json.decode((await _body(request, _MAX_MESSAGE)).decode(errors="replace"), type=kind)
            return await self._in_turn(lambda: _json(work(message)))

        return Route(f"/api/{name}", endpoint, methods=["POST"])

    def _act(self, message: _Act) -> object:
        if message.version != self.workspace.version:
            raise StaleVersion("The work was changed in another window. This one has caught up, so try again.")
        return self.workspace.act(message.sheet, message.action)

    def _display(self, message: _Display) -> object:
        self.workspace.plain = message.plain
        return self.workspace.view(message.sheet)

    async def _upload(self, request: Request) -> Response:
        upload = msgspec.convert(dict(request.query_params), _Upload, strict=False)
        content, workspace = await _body(request, MAX_BYTES), self.workspace

        def work() -> Response:
            if upload.name.lower().endswith(".toml"):
                return _json(workspace.open_wrapper(upload.name, content, upload.sheet))
            return _json(workspace.add_page(workspace.loader.uploaded(upload.name, content, upload.url)))

        return await self._in_turn(work)

    async def _rows(self, request: Request) -> Response:
        if (format := request.path_params["format"]) not in saving.DOWNLOADS:
            return Response(status_code=404)
        content = await self._in_turn(lambda: saving.download(self.workspace.engine, self.workspace.state, format))
        headers = {"content-disposition": f'attachment; filename="rows.{format}"'}
        return Response(content, headers=headers, media_type="application/octet-stream")

    async def _to_copy(self, request: Request) -> Response:
        return Response(status_code=307, headers={"location": f"/{self.page_key}/{request.path_params['id']}"})

    async def _copy(self, request: Request) -> Response:
        def work() -> Response:
            sheet, plain = self.workspace.state.tab(request.path_params["id"]), self.workspace.plain
            base = sheet.page.base or f"/{self.page_key}/{sheet.id}/{sheet.assets.page_path if sheet.assets else ''}"
            html = display_copy(sheet.page, base=None if plain else base).encode(errors="replace")
            return HTMLResponse(html, headers={"content-security-policy": PLAIN_POLICY if plain else STYLED_POLICY})

        return await self._in_turn(work)

    def _asset(self, request: Request) -> Response:
        assets = self.workspace.state.tab(request.path_params["id"]).assets
        if assets is None or (file := assets.file(request.path_params["path"])) is None:
            return Response(status_code=404)
        headers = {"content-security-policy": STYLED_POLICY, "content-type": MEDIA_TYPES[file.suffix.lower()]}
        return FileResponse(file, headers=headers)


def _static(request: Request) -> Response:
    name = request.path_params["name"] or "index.html"
    file = next((file for file in _STATIC.iterdir() if file.name == name), None)
    return FileResponse(file, media_type=_STATIC_TYPES[file.suffix]) if file else Response(status_code=404)


async def _body(request: Request, limit: int) -> bytes:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > limit:
            raise WrapsmithError(f"That is larger than the limit, {limit >> 20} MB.")
    return bytes(content)


def _json(content: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, FormatError):  # its advice is for the command line
        return _json({"error": error.problem, "kind": type(error).__name__, "choices": error.choices}, 400)
    return _json({"error": str(error), "kind": type(error).__name__}, 400)
