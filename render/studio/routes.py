"""The studio's routes. The page holds the scene's text, and sends it with each request."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from render.batch import choosing, planning
from render.errors import RenderError, SceneError
from render.export.formats import FORMATS
from render.scene.loading import load_file
from render.scene.presets import about, presets
from render.studio import editing
from render.studio.controls import controls
from render.studio.document import Document
from render.studio.exporting import Export
from render.studio.preview import Cancelled, Preview

Body = dict[str, Any]
_LARGEST_PREVIEW = 2400
_THUMBNAIL = 360
_one_thumbnail = Lock()


class Studio:
    """`first_text` is what the page starts with, where that is not what the file holds."""

    def __init__(
        self, document: Document | None, first_text: str | None, output: str | None
    ) -> None:
        self._document = document
        self.first_text = first_text
        self.output = output
        self.preview = Preview()
        self.saving = Lock()
        self.export: Export | None = None

    @property
    def document(self) -> Document:
        if self._document is None:
            raise SceneError("no scene is open", "pick one from the gallery")
        return self._document

    def close(self) -> None:
        self.preview.stop()
        if self.export:
            self.export.cancel()

    def start(self, body: Body) -> Body:
        gallery = [{"name": name, "about": about(path)} for name, path in presets().items()]
        opened = self.disk(body) if self._document else None
        return {
            "presets": gallery,
            "formats": list(FORMATS),
            "disk": opened,
            "text": self.first_text,
        }

    def open(self, body: Body) -> Body:
        if body["preset"] not in presets():
            raise SceneError("there is no such preset")
        self._document = Document(body["preset"])
        self.first_text = None
        return self.start(body)

    def disk(self, body: Body) -> Body:
        with self.saving:
            file = self.document
            file.refresh()
            names = {
                "name": file.path.stem if file.is_copy else file.path.name,
                "isCopy": file.is_copy,
            }
            return {**names, "text": file.text, "version": file.version, "revision": file.revision}

    def scene(self, body: Body) -> Body:
        text = str(body["text"])
        with self.document.guarded():
            for edit in body.get("edits", ()):
                text = editing.apply(text, self.document.path, edit)
        scene = self.document.load(text)[1]
        duration = scene.duration if scene.changes_in_time else 0
        return {"text": text, "controls": controls(scene), "duration": duration}

    def picture(self, body: Body) -> Response:
        scene = self.document.load(body["text"])[1]
        time = body.get("time")
        width, height = (max(16, min(_LARGEST_PREVIEW, int(side))) for side in body["room"])
        time = None if time is None else max(0, float(time))
        painting = self.preview.paint(scene, (width, height), time, bool(body.get("hurry")))
        return Response(
            painting.png, media_type="image/png", headers={"X-About": json.dumps(painting.about)}
        )

    def thumbnail(self, body: Body) -> Response:
        return Response(_thumbnail(presets()[body["preset"]]), media_type="image/png")

    def square(self, body: Body) -> Body:
        x, y = (max(-1e9, min(1e9, float(value))) for value in body["point"])
        return self.preview.square_at(x, y)

    def save(self, body: Body) -> Body:
        with self.saving:
            saved = self.document.save(str(body["text"]), body["version"])
            self.first_text = None
        return {"saved": saved, "disk": self.disk(body)}

    def begin_export(self, body: Body) -> Body:
        with self.saving:
            if self.export and self.export.status["running"]:
                raise SceneError("an export is under way", "wait for it, or cancel it")
            source = self.document.load(body["text"])[0]
            formats = (str(body["format"]),) if body.get("format") else ()
            request = choosing.Request(self.output, str(body.get("size") or "") or None, formats)
            with self.document.guarded():
                self.export = Export(planning.plan([source], request))
            return self.export.status

    def export_status(self, body: Body) -> Body:
        if self.export and body.get("cancel"):
            self.export.cancel()
        return self.export.status if self.export else {"running": False}


@cache
def _thumbnail(path: Path) -> bytes:
    with _one_thumbnail:
        return Preview().paint(load_file(path).scene(), (_THUMBNAIL, _THUMBNAIL), None).png


def _endpoint(
    handle: Callable[[Body], Body | Response],
) -> Callable[[Request], Awaitable[Response]]:
    def answer(data: bytes) -> Response:
        try:
            result = handle(dict(json.loads(data)))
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
            return await run_in_threadpool(answer, await request.body())
        except ClientDisconnect:
            return Response(status_code=204)

    return endpoint


def application(studio: Studio, token: str) -> Starlette:
    handlers: dict[str, Callable[[Body], Body | Response]] = {
        "start": studio.start,
        "open": studio.open,
        "disk": studio.disk,
        "scene": studio.scene,
        "picture": studio.picture,
        "thumbnail": studio.thumbnail,
        "square": studio.square,
        "save": studio.save,
        "export": studio.begin_export,
        "export-status": studio.export_status,
    }
    api = [Route(f"/api/{name}", _endpoint(h), methods=["POST"]) for name, h in handlers.items()]
    page = Mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    return Starlette(routes=[Mount(f"/{token}", routes=[*api, page])])
