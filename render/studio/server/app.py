"""The studio's routes, and how a request reaches one."""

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
from render.studio.preview.painter import Cancelled
from render.studio.server import file_routes, scene_routes
from render.studio.server.state import Body, Studio

Handler = Callable[[Studio, Body], Body | Response]

# Each takes JSON.
ROUTES: dict[str, Handler] = {
    "start": file_routes.start,
    "open": file_routes.open_preset,
    "disk": file_routes.disk,
    "save": file_routes.save,
    "draft": file_routes.draft,
    "drafts": file_routes.unsaved,
    "restore": file_routes.restore,
    "uses": file_routes.uses,
    "scene": scene_routes.scene,
    "picture": scene_routes.picture,
    "progress": scene_routes.progress,
    "square": scene_routes.square,
    "sound": scene_routes.sound,
    "choices": scene_routes.choices,
    "thumbnail": scene_routes.thumbnail,
    "export-plan": file_routes.export_plan,
    "export-picture": file_routes.export_picture,
    "export": file_routes.begin_export,
    "export-status": file_routes.export_status,
}


def _endpoint(
    studio: Studio, handle: Handler, is_json: bool
) -> Callable[[Request], Awaitable[Response]]:
    """A request that is not JSON has its keys in its query, and its body as `data`."""

    def answer(query: Body, data: bytes) -> Response:
        try:
            result = handle(studio, dict(json.loads(data)) if is_json else {**query, "data": data})
        except Cancelled:
            return Response(status_code=204)
        except RenderError as error:
            place = error.place._asdict() if error.place and error.place.line else None
            problem = {"cause": error.cause, "fix": error.fix, "place": place}
            return Response(json.dumps({"error": problem}), 422, media_type="application/json")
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


def application(studio: Studio, token: str) -> Starlette:
    api = [
        Route(f"/api/{name}", _endpoint(studio, handle, is_json=True), methods=["POST"])
        for name, handle in ROUTES.items()
    ]
    api += [
        Route("/api/drop", _endpoint(studio, file_routes.drop, is_json=False), methods=["POST"]),
        Route("/api/download", _endpoint(studio, file_routes.download, is_json=False)),
    ]
    page = Mount("/", StaticFiles(directory=Path(__file__).parents[1] / "page", html=True))
    return Starlette(routes=[Mount(f"/{token}", routes=[*api, page])])
