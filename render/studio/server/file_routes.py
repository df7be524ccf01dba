"""The routes that open, keep, save and deliver work."""

from __future__ import annotations

from pathlib import Path

from starlette.responses import FileResponse, Response

from render.base import limits
from render.base.errors import SceneError
from render.export.formats import FORMATS
from render.scene.presets import about, presets
from render.studio.edit.page_shape import SHAPES
from render.studio.server import drafts, uploads
from render.studio.server.document import Document
from render.studio.server.export import DESTINATIONS, Export, ExportRequest, Prepared, prepared
from render.studio.server.scene_routes import asking, time_of
from render.studio.server.state import Body, Studio

_MOST_FILES_LISTED = 50


def start(studio: Studio, body: Body) -> Body:
    """A new tab starts from the scene that the command named, whatever others have opened."""
    document = studio.latest
    if "tab" in body:
        document = studio.documents.get(body.get("document", ""), studio.first)
    return _started(studio, body, document)


def _started(studio: Studio, body: Body, document: Document | None) -> Body:
    own = drafts.read(_draft_id(body, document)) if document else None
    return {
        "presets": [{"name": name, "about": about(path)} for name, path in presets().items()],
        "formats": list(FORMATS),
        "destinations": [destination._asdict() for destination in DESTINATIONS],
        "shapes": list(SHAPES),
        "largestDrop": limits.DROPPED_BYTES.most,
        "disk": _disk(studio, document) if document else None,
        "text": document.first_text if document else None,
        "draft": {"text": own.text, "version": own.version} if own else None,
        **unsaved(studio, {**body, "document": document.id if document else None}),
    }


def open_preset(studio: Studio, body: Body) -> Body:
    if body.get("plain"):
        return _started(studio, body, studio.open("untitled.yaml", is_new=True))
    if body["preset"] not in presets():
        raise SceneError("there is no such preset")
    return _started(studio, body, studio.open(body["preset"]))


def disk(studio: Studio, body: Body) -> Body:
    return _disk(studio, studio.document(body))


def _disk(studio: Studio, document: Document) -> Body:
    with studio.lock:
        document.refresh()
        return {
            "id": document.id,
            "origin": document.origin,
            "name": document.name,
            "stem": document.path.stem,
            "isCopy": document.is_copy,
            "text": document.text,
            "version": document.version,
            "revision": document.revision,
        }


def save(studio: Studio, body: Body) -> Body:
    document = studio.document(body)
    with studio.lock:
        saved = document.save(str(body["text"]), body["version"])
        if saved:
            drafts.discard(_draft_id(body, document))
    return {"saved": saved, "disk": _disk(studio, document)}


def _draft_id(body: Body, document: Document) -> str:
    return f"{document.id}-{body.get('tab', 'any')}"


def draft(studio: Studio, body: Body) -> Body:
    document = studio.document(body)
    text = str(body["text"])
    with studio.lock:
        if text == document.text:
            drafts.discard(_draft_id(body, document))
        else:
            files = list(map(str, document.dropped))
            own = (
                document.origin,
                str(Path.cwd()),
                document.name,
                str(body["version"]),
                text,
                files,
            )
            drafts.keep(_draft_id(body, document), drafts.Draft(*own))
    return {}


def _offered(studio: Studio) -> dict[str, drafts.Draft]:
    """Those made in this folder, or of a file that is open."""
    files = {own.origin for own in studio.documents.values() if not own.is_copy}
    found = drafts.kept().items()
    return {
        name: own for name, own in found if own.folder == str(Path.cwd()) or own.origin in files
    }


def unsaved(studio: Studio, body: Body) -> Body:
    """All but the asking tab's own. `discard` names one to forget."""
    if body.get("discard") in _offered(studio):
        drafts.discard(body["discard"])
    own = _draft_id(body, studio.document(body)) if body.get("document") else None
    listed = [
        {"id": name, "origin": draft.origin, "name": draft.name, "time": draft.time}
        for name, draft in _offered(studio).items()
        if name != own
    ]
    return {"drafts": listed}


def restore(studio: Studio, body: Body) -> Body:
    kept = _offered(studio).get(body["draft"])
    if kept is None:
        raise SceneError("that unsaved work is no longer there")
    is_lost = kept.origin not in presets() and not Path(kept.origin).exists()
    document = studio.open(kept.origin, is_lost)
    for name in kept.files:
        document.admit(Path(name))
    drafts.keep(_draft_id(body, document), kept)
    drafts.discard(body["draft"])
    return _started(studio, body, document)


def drop(studio: Studio, body: Body) -> Body:
    document = studio.document(body)
    with studio.lock:
        path = uploads.received(str(body["name"]), body["data"], document.path.absolute().parent)
        document.admit(path)
    return {"name": path.name}


def uses(studio: Studio, body: Body) -> Body:
    document = studio.document(body)
    path = next((own for own in document.dropped if own.name == body["name"]), None)
    if path is None:
        raise SceneError("no such file was dropped")
    found = uploads.sort_of(path).uses(asking(studio, body), path.name)
    return {"uses": [use._asdict() for use in found]}


def _prepared(studio: Studio, body: Body, checking: bool) -> Prepared:
    document = studio.document(body)
    ending, size, name = (str(body.get(key) or "").strip() for key in ("format", "size", "name"))
    order = ExportRequest(ending, size, name, time_of(body), bool(body.get("pens")))
    with document.guarded():
        return prepared(document.load(body["text"])[0], order, studio.output, checking)


def export_plan(studio: Studio, body: Body) -> Body:
    ready = _prepared(studio, body, checking=True)
    about = ready.about
    return {**about, "files": about["files"][:_MOST_FILES_LISTED], "count": len(about["files"])}


def export_picture(studio: Studio, body: Body) -> Response:
    scene = _prepared(studio, body, checking=True).scene
    painting = studio.tab(body).sketches.paint(scene, (440, 440), time_of(body))
    return Response(painting.png, media_type="image/png")


def begin_export(studio: Studio, body: Body) -> Body:
    """With `replace` false it does not start if a file is `taken`, and says which."""
    document = studio.document(body)
    ready = _prepared(studio, body, checking=False)
    with studio.lock:
        if any(export.status["running"] for export in studio.exports.values()):
            raise SceneError("an export is under way", "wait for it, or cancel it")
        if body.get("replace") is False and (taken := ready.about["taken"]):
            return {"running": False, "taken": taken}
        studio.exports[document.id] = Export(ready)
    return studio.exports[document.id].status


def export_status(studio: Studio, body: Body) -> Body:
    export = studio.exports.get(body.get("document") or next(reversed(studio.exports), ""))
    if export and body.get("cancel"):
        export.cancel()
    return export.status if export else {"running": False}


def download(studio: Studio, body: Body) -> Response:
    path = studio.exports[body["document"]].download(int(body["file"]))
    return FileResponse(path, filename=path.name, media_type="application/octet-stream")
