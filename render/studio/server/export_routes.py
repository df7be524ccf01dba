"""The routes of the export dialog, and of the exports that it starts."""

from __future__ import annotations

from starlette.responses import FileResponse, Response

from render.base.errors import SceneError
from render.studio.controls.wording import for_export_dialog, rewording_errors
from render.studio.server.export import Export
from render.studio.server.export_plan import ExportChoices, PreparedExport
from render.studio.server.requests import DownloadRequest, ExportRequest, Request, StatusRequest
from render.studio.server.scene_routes import requested_time
from render.studio.server.state import Body, Studio

_MOST_FILES_LISTED = 50
# The greatest width and height of the picture in the export dialog, in pixels.
_PREVIEW_SIDE = 560


def _requested_export(studio: Studio, body: ExportRequest) -> PreparedExport:
    """Plan the export that the dialog describes."""
    choices = ExportChoices(
        format=(body.get("format") or "").strip(),
        size=str(body.get("size") or "").strip(),
        name=(body.get("name") or "").strip(),
        time=requested_time(body),
        pens=body.get("pens", False),
        pages=body.get("pages") or "",
    )
    document = studio.document(body)
    document.load(body["text"])  # An error in the text itself keeps the words of the YAML.
    with rewording_errors(for_export_dialog):
        return document.prepare_export(body["text"], choices, studio.output)


def plan_export(studio: Studio, body: ExportRequest) -> Body:
    """Say what an export would write. Only its first files are listed."""
    summary = _requested_export(studio, body).summary
    summary["files"] = summary["files"][:_MOST_FILES_LISTED]
    summary["warnings"] = list(map(for_export_dialog, summary["warnings"]))
    return summary


def preview_export(studio: Studio, body: ExportRequest) -> Response:
    """Return a small PNG of one of an export's pictures, or of the scene if it has none.

    A plotter file that is asked for by its `preview` number is returned as an SVG.
    """
    prepared = _requested_export(studio, body)
    scene, time = prepared.source.scene(), requested_time(body)
    room = (_PREVIEW_SIDE, _PREVIEW_SIDE)
    if previews := prepared.previews:
        preview = previews[body.get("preview", 0) % len(previews)]
        scene, time, room = preview.scene, preview.time, preview.size_within(_PREVIEW_SIDE)
        if preview.is_plot and "preview" in body:
            return Response(studio.tab(body).pens.plot(scene), media_type="image/svg+xml")
    image = studio.tab(body).export.paint(scene, room, time)
    return Response(image.png, media_type="image/png")


def begin_export(studio: Studio, body: ExportRequest) -> Body:
    """Start an export, and return its status. Several may run, if their files are different.

    If `replace` is false and some of its files exist, it does not start, and lists them as `taken`.
    """
    prepared = _requested_export(studio, body)
    with studio.lock:
        running = [export for export in studio.exports.values() if export.is_running]
        if any(export.paths.intersection(prepared.paths) for export in running):
            cause = "another export is writing the same files"
            raise SceneError(cause, "give another Name, or cancel that export")
        if body.get("replace") is False and (taken := prepared.taken):
            return {"running": False, "taken": taken}
        export = Export(prepared, studio.document(body))
        studio.exports[export.id] = export
    return export.status


def _named_export(studio: Studio, body: StatusRequest | DownloadRequest) -> Export | None:
    """Return the export that a request names, or else its document's latest, or else the latest."""
    if "export" in body:
        return studio.exports.get(body["export"])
    for export in reversed(list(studio.exports.values())):
        if (body.get("document") or export.document.id) == export.document.id:
            return export
    return None


def export_status(studio: Studio, body: StatusRequest) -> Body:
    """Return the status of an export. With `cancel`, stop it first."""
    export = _named_export(studio, body)
    if export is None:
        return {"running": False}
    if body.get("cancel"):
        export.cancel()
    return export.status


def list_exports(studio: Studio, body: Request) -> Body:
    """Return the progress of every export that is running, whichever scene or tab it is from."""
    exports = list(studio.exports.values())
    return {"exports": [export.progress for export in exports if export.is_running]}


def download(studio: Studio, body: DownloadRequest) -> Response:
    """Send one of the files that an export wrote."""
    export = _named_export(studio, body)
    if export is None:
        raise SceneError("there is no such export")
    path = export.written_file(body["file"])
    return FileResponse(path, filename=path.name, media_type="application/octet-stream")
