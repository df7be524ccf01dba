"""The studio's web application: the table of routes, and how a request reaches one.

docs/studio.md lists what each route takes and gives.
"""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from render.base.errors import RenderError
from render.export.web import STATIC
from render.studio.preview.painter import Cancelled
from render.studio.server import file_routes, scene_routes
from render.studio.server.state import Body, Studio

# Answers one request, with JSON or with a whole response. It runs on a worker thread.
Handler = Callable[[Studio, Body], Body | Response]

# The routes that take a POST of JSON, by their names under api/.
ROUTES: dict[str, Handler] = {
    "start": file_routes.start,
    "open": file_routes.open_preset,
    "disk": file_routes.check_disk,
    "save": file_routes.save,
    "draft": file_routes.keep_draft,
    "drafts": file_routes.list_drafts,
    "restore": file_routes.restore_draft,
    "uses": file_routes.list_uses,
    "scene": scene_routes.edit_scene,
    "picture": scene_routes.paint_picture,
    "progress": scene_routes.picture_progress,
    "square": scene_routes.read_square,
    "sound": scene_routes.mix_sound,
    "choices": scene_routes.list_choices,
    "thumbnail": scene_routes.paint_thumbnail,
    "export-plan": file_routes.plan_export,
    "export-picture": file_routes.preview_export,
    "export": file_routes.begin_export,
    "export-status": file_routes.export_status,
}


def application(studio: Studio, token: str) -> Starlette:
    """Return the ASGI application, which serves the page and the routes under /TOKEN/."""
    api = [
        Route(f"/api/{name}", _endpoint(studio, handler, is_json=True), methods=["POST"])
        for name, handler in ROUTES.items()
    ]
    upload = _endpoint(studio, file_routes.receive_file, is_json=False)
    download = _endpoint(studio, file_routes.download, is_json=False)
    api += [Route("/api/drop", upload, methods=["POST"]), Route("/api/download", download)]
    page = Mount("/", StaticFiles(directory=Path(__file__).parents[1] / "page", html=True))
    shared = Mount("/web", StaticFiles(directory=STATIC))
    return Starlette(routes=[Mount(f"/{token}", routes=[*api, shared, page])])


def _endpoint(
    studio: Studio, handler: Handler, is_json: bool
) -> Callable[[Request], Awaitable[Response]]:
    """Wrap a handler for Starlette, and turn its exceptions into statuses.

    If a request is not JSON, the handler gets its query's parameters, and its bytes as `data`. The
    status is 204 for cancelled work, 422 for a refusal, and 400 for a malformed request.
    """

    def answer(query: Body, data: bytes) -> Response:
        try:
            body = dict(json.loads(data)) if is_json else {**query, "data": data}
            result = handler(studio, body)
        except Cancelled:
            return Response(status_code=204)
        except RenderError as error:
            return _refusal(error)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            return JSONResponse({"error": {"cause": "the studio cannot read this request"}}, 400)
        if isinstance(result, Response):
            return result
        return Response(json.dumps(result), media_type="application/json")

    async def endpoint(request: Request) -> Response:
        try:
            return await run_in_threadpool(answer, dict(request.query_params), await request.body())
        except ClientDisconnect:
            return Response(status_code=204)

    return endpoint


def _refusal(error: RenderError) -> Response:
    """Return the response that reports an error. A value from a control has no line to point at."""
    place = error.place._asdict() if error.place and error.place.line else None
    problem = {"cause": error.cause, "fix": error.fix, "place": place}
    return Response(json.dumps({"error": problem}), 422, media_type="application/json")
