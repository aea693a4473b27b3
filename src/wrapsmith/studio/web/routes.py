"""The studio's HTTP interface. A route parses, calls the workspace and renders."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import anyio
import msgspec
from msgspec import Struct
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Mount, Route

from wrapsmith.errors import WrapsmithError
from wrapsmith.page.display import display_copy
from wrapsmith.page.page import MAX_BYTES
from wrapsmith.sinks.format import FORMATS
from wrapsmith.studio.model.actions import Action, Fetch, Line
from wrapsmith.studio.pages.assets import MEDIA_TYPES
from wrapsmith.studio.pages.readings import readings
from wrapsmith.studio.paths import FieldPath
from wrapsmith.studio.signing_in import SignIn
from wrapsmith.studio.site_runs import SiteRuns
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
    examples: bool = False
    version: int | None = None


class _Start(_Save, kw_only=True):
    urls: list[Line] = []


class _Earlier(_Look, kw_only=True):
    name: Line


class _Site(_Look, kw_only=True):
    url: Line


class _Place(Struct):
    sheet: int
    node: int


class _Draft(Struct):
    sheet: int
    field: FieldPath
    xpath: Line
    keys: Line | None = None
    version: int | None = None


class _Upload(Struct):
    name: Line
    url: Line = ""
    sheet: int | None = None


class StaleVersion(WrapsmithError):
    """The window that sent an action has not seen the latest state."""


class Routes:
    """`token` opens the studio. A page's styles can read its markup, so copies of pages have a key of their own."""

    def __init__(self, workspace: Workspace, token: str, page_key: str, delay: float) -> None:
        self.workspace, self.page_key = workspace, page_key
        workspace.keeps_at_once = False
        self._turn = anyio.CapacityLimiter(1)
        self.runs, self._sign_in = SiteRuns(workspace, delay), SignIn(workspace.loader)
        studio = [
            self._call("view", _Look, lambda message: workspace.view(message.sheet)),
            Route("/api/act", self._act, methods=["POST"]),
            self._call("display", _Display, self._display),
            self._call("save", _Save, self._save),
            self._call("resume", _Earlier, lambda message: workspace.resume(message.name)),
            self._call("discard", _Earlier, self._discard),
            self._call("plan", _Look, lambda _: self.runs.plan()),
            self._call("run", _Start, self._start),
            self._call("progress", _Look, lambda _: self.runs.progress()),
            self._call("stop", _Look, self._stop),
            self._call("signed-in", _Look, lambda _: self._sign_in.done.set()),
            Route("/api/sign-in", self._signing_in, methods=["POST"]),
            Route("/run.{format}", self._rows),
            self._call("preview", _Draft, self._preview),
            self._call("readings", _Place, lambda m: list(readings(workspace.project.tab(m.sheet), m.node).values())),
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
        result = await anyio.to_thread.run_sync(work, limiter=self._turn)
        if isinstance(result, Response):
            result.background = BackgroundTask(self._in_turn, self.workspace.flush)
        return result

    def _call(self, name: str, kind: type[T], work: Callable[[T], object]) -> Route:
        async def endpoint(request: Request) -> Response:
            message = await _message(request, kind)
            return await self._in_turn(lambda: _json(work(message)))

        return Route(f"/api/{name}", endpoint, methods=["POST"])

    def _require(self, version: int | None) -> None:
        """What a window asks for is about the work as it shows it."""
        if version not in (None, self.workspace.version):
            raise StaleVersion("The work was changed in another window. This one has caught up, so try again.")

    async def _act(self, request: Request) -> Response:
        message, workspace = await _message(request, _Act), self.workspace
        work = partial(workspace.act, message.sheet, message.action)
        if isinstance(message.action, Fetch):  # a slow site holds up nothing else, and the person may give up on it
            tab = await anyio.to_thread.run_sync(workspace.fetch, message.action.url, message.sheet)
            if await request.is_disconnected():
                return Response(status_code=204)
            work = partial(workspace.add_page, tab, message.sheet)

        def checked() -> Response:
            self._require(message.version)
            return _json(work())

        return await self._in_turn(checked)

    def _save(self, message: _Save) -> object:
        self._require(message.version)
        return self.workspace.save(message.path, message.sheet, replace=message.replace, examples=message.examples)

    def _preview(self, message: _Draft) -> object:
        self._require(message.version)
        return self.workspace.preview(message.sheet, message.field, message.xpath, message.keys)

    def _discard(self, message: _Earlier) -> object:
        self.workspace.drafts.discard(message.name)
        return self.workspace.view(message.sheet)

    def _start(self, message: _Start) -> object:
        self._require(message.version)
        self.runs.start(message.path, message.urls, replace=message.replace)
        return self.workspace.view(message.sheet)

    def _stop(self, message: _Look) -> object:
        self.runs.latest().stop()
        return self.runs.progress()

    async def _signing_in(self, request: Request) -> Response:
        message, workspace = await _message(request, _Site), self.workspace
        path = await anyio.to_thread.run_sync(self._sign_in.wait, message.url)

        def work() -> Response:
            state = workspace.project.state_of(message.sheet)
            is_live = any(tab.is_live for tab in state.tabs)
            view = workspace.refetch(message.sheet, render=state.render) if is_live else workspace.view(message.sheet)
            return _json(view | {"message": f"Signed in. The cookies are in {path}."})

        return await self._in_turn(work)

    def close(self) -> None:
        self._sign_in.done.set()
        if self.runs.run:
            self.runs.run.stop()
        self.workspace.flush()
        self.workspace.drafts.close()

    def _display(self, message: _Display) -> object:
        self.workspace.plain = message.plain
        return self.workspace.view(message.sheet)

    async def _upload(self, request: Request) -> Response:
        upload = msgspec.convert(dict(request.query_params), _Upload, strict=False)
        content, workspace = await _body(request, MAX_BYTES), self.workspace

        def work() -> Response:
            if upload.name.lower().endswith(".toml"):
                return _json(workspace.open_wrapper(upload.name, content, upload.sheet))
            return _json(workspace.add_page(workspace.loader.uploaded(upload.name, content, upload.url), upload.sheet))

        return await self._in_turn(work)

    async def _rows(self, request: Request) -> Response:
        """Those of the open pages, or those of the latest run."""
        if (format := request.path_params["format"]) not in FORMATS:
            return Response(status_code=404)
        look = msgspec.convert(dict(request.query_params), _Look, strict=False)
        is_run = request.url.path.endswith(f"/run.{format}")
        content, remarks = await self._in_turn(
            partial(self.runs.latest().export, format) if is_run else partial(self.runs.open_rows, look.sheet, format)
        )
        headers = {
            "content-disposition": f'attachment; filename="rows.{format}"',
            "x-remarks": quote(" ".join(remarks)),
        }
        return Response(content, headers=headers, media_type="application/octet-stream")

    async def _to_copy(self, request: Request) -> Response:
        return Response(status_code=307, headers={"location": f"/{self.page_key}/{request.path_params['id']}"})

    async def _copy(self, request: Request) -> Response:
        def work() -> Response:
            sheet, plain = self.workspace.project.tab(request.path_params["id"]), self.workspace.plain
            base = sheet.page.base or f"/{self.page_key}/{sheet.id}/{sheet.assets.page_path if sheet.assets else ''}"
            html = display_copy(sheet.page, base=None if plain else base).encode(errors="replace")
            return HTMLResponse(html, headers={"content-security-policy": PLAIN_POLICY if plain else STYLED_POLICY})

        return await self._in_turn(work)

    def _asset(self, request: Request) -> Response:
        assets = self.workspace.project.tab(request.path_params["id"]).assets
        if assets is None or (file := assets.file(request.path_params["path"])) is None:
            return Response(status_code=404)
        headers = {"content-security-policy": STYLED_POLICY, "content-type": MEDIA_TYPES[file.suffix.lower()]}
        return FileResponse(file, headers=headers)


def _static(request: Request) -> Response:
    name = request.path_params["name"] or "index.html"
    file = next((file for file in _STATIC.iterdir() if file.name == name), None)
    return FileResponse(file, media_type=_STATIC_TYPES[file.suffix]) if file else Response(status_code=404)


async def _message(request: Request, kind: type[T]) -> T:
    return msgspec.json.decode((await _body(request, _MAX_MESSAGE)).decode(errors="replace"), type=kind)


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
