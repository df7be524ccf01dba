"""The studio's web application: the table of routes, and how a request reaches one.

docs/interfaces.md lists what each route takes and gives.
"""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, get_type_hints

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from render.base.errors import InternalError, RenderError
from render.export.web import STATIC
from render.scene.presets import PICTURES
from render.studio.preview.cancellation import Cancelled
from render.studio.server import export_routes, file_routes, scene_routes
from render.studio.server.faults import log_if_internal
from render.studio.server.requests import MalformedRequestError, checked_request
from render.studio.server.state import Body, Studio

# Answers one request, with JSON or with a whole response. It runs on a worker thread. The
# annotation of its parameter `body` is the type that the request must have.
Handler = Callable[[Studio, Any], Body | Response]

# The routes that take a POST of JSON, by their names under api/.
ROUTES: dict[str, Handler] = {
    "start": file_routes.start,
    "open": file_routes.open_preset,
    "disk": file_routes.check_disk,
    "save": file_routes.save,
    "draft": file_routes.keep_draft,
    "drafts": file_routes.list_drafts,
    "restore": file_routes.restore_draft,
    "leave": file_routes.leave,
    "uses": file_routes.list_uses,
    "scene": scene_routes.edit_scene,
    "picture": scene_routes.paint_picture,
    "progress": scene_routes.picture_progress,
    "square": scene_routes.read_square,
    "sound": scene_routes.mix_sound,
    "waveforms": scene_routes.measure_sounds,
    "schema": scene_routes.describe_schema,
    "choices": scene_routes.list_choices,
    "thumbnail": scene_routes.paint_thumbnail,
    "export-plan": export_routes.plan_export,
    "export-picture": export_routes.preview_export,
    "export": export_routes.begin_export,
    "export-status": export_routes.export_status,
    "exports": export_routes.list_exports,
}


def application(studio: Studio, token: str) -> Starlette:
    """Return the ASGI application, which serves the page and the routes under /TOKEN/."""
    api = [
        Route(f"/api/{name}", _endpoint(studio, handler, is_json=True), methods=["POST"])
        for name, handler in ROUTES.items()
    ]
    upload = _endpoint(studio, file_routes.receive_file, is_json=False)
    download = _endpoint(studio, export_routes.download, is_json=False)
    api += [Route("/api/drop", upload, methods=["POST"]), Route("/api/download", download)]
    page = Mount("/", StaticFiles(directory=Path(__file__).parents[1] / "page", html=True))
    shared = Mount("/web", StaticFiles(directory=STATIC))
    gallery = Mount("/presets", StaticFiles(directory=PICTURES))
    return Starlette(routes=[Mount(f"/{token}", routes=[*api, shared, gallery, page])])


def _endpoint(
    studio: Studio, handler: Handler, is_json: bool
) -> Callable[[Request], Awaitable[Response]]:
    """Wrap a handler for Starlette, and turn its exceptions into statuses.

    If a request is not JSON, the handler gets its query's parameters, and its bytes as `data`. The
    status is 204 for cancelled work, 400 for a malformed request, 422 for a refusal, and 500 for a
    fault of our own.
    """
    request_type = get_type_hints(handler)["body"]

    def answer(query: Body, data: bytes) -> Response:
        try:
            body = _parse_json(data) if is_json else {**query, "data": data}
            result = handler(studio, checked_request(body, request_type, is_query=not is_json))
            return result if isinstance(result, Response) else _json_response(result)
        except Cancelled:
            return Response(status_code=204)
        except MalformedRequestError as error:
            cause = f"the studio cannot read this request: {error}"
            return _refusal(
                RenderError(cause, "docs/interfaces.md lists what each route takes"), 400
            )
        except InternalError as error:
            return _own_fault(error, handler)
        except RenderError as error:
            return _refusal(error, 422)
        except Exception as error:
            fault = InternalError.of(error)
            fault.__cause__ = error
            return _own_fault(fault, handler)

    async def endpoint(request: Request) -> Response:
        try:
            return await run_in_threadpool(answer, dict(request.query_params), await request.body())
        except ClientDisconnect:
            return Response(status_code=204)

    return endpoint


def _parse_json(data: bytes) -> object:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise MalformedRequestError("it is not JSON") from None


def _json_response(body: Body, status: int = 200) -> Response:
    return Response(json.dumps(body), status, media_type="application/json")


def _refusal(error: RenderError, status: int) -> Response:
    """Return the response that reports an error. A value from a control has no line to point at."""
    place = error.place._asdict() if error.place and error.place.line else None
    problem = {"cause": error.cause, "fix": error.fix, "place": place}
    return _json_response({"error": problem}, status)


def _own_fault(error: InternalError, handler: Handler) -> Response:
    """Log an unexpected exception, and return the response that owns up to it."""
    log_if_internal(error, handler.__name__)
    fix = "the fault is in render, and not in your scene: please report what the terminal shows"
    return _refusal(RenderError(error.cause, fix), 500)
