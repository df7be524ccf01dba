"""The routes that deal with files: opening and saving scenes, drafts, dropped files and exports."""

from __future__ import annotations

from pathlib import Path

from starlette.responses import FileResponse, Response

from render.base import limits
from render.base.errors import SceneError
from render.export.formats import FORMATS
from render.scene.presets import about, presets
from render.studio.edit.operations import SHAPES
from render.studio.server import drafts, uploads
from render.studio.server.document import Document
from render.studio.server.export import (
    DESTINATIONS,
    Export,
    ExportRequest,
    PreparedExport,
    prepare_export,
)
from render.studio.server.scene_routes import choice_request, requested_time
from render.studio.server.state import Body, Studio

_MOST_FILES_LISTED = 50
# The greatest width and height of the picture in the export dialog, in pixels.
_EXPORT_PREVIEW_SIZE = (440, 440)


# Opening and saving.


def start(studio: Studio, body: Body) -> Body:
    """Return all that the page needs when it loads.

    A new tab starts from the scene that the command named, whatever other tabs have opened since.
    """
    document = studio.latest_document
    if "tab" in body:
        document = studio.documents.get(body.get("document", ""), studio.first_document)
    return _starting_state(studio, body, document)


def _starting_state(studio: Studio, body: Body, document: Document | None) -> Body:
    """Return the page's menus, and a document's file and drafts if there is a document."""
    state: Body = {
        "presets": [{"name": name, "about": about(path)} for name, path in presets().items()],
        "formats": list(FORMATS),
        "destinations": [destination._asdict() for destination in DESTINATIONS],
        "shapes": list(SHAPES),
        "largestDrop": limits.DROPPED_BYTES.most,
        "disk": None,
        "text": None,
        "draft": None,
    }
    if document:
        state["disk"] = _describe_file(studio, document)
        state["text"] = document.first_text
        if draft := drafts.read(_draft_id(body, document)):
            state["draft"] = {"text": draft.text, "version": draft.version}
    document_id = document.id if document else None
    return {**state, **list_drafts(studio, {**body, "document": document_id})}


def open_preset(studio: Studio, body: Body) -> Body:
    """Open a copy of a preset, or a new plain walk, and answer as `start` does."""
    if body.get("plain"):
        return _starting_state(studio, body, studio.open("untitled.yaml", is_new=True))
    if body["preset"] not in presets():
        raise SceneError("there is no such preset")
    return _starting_state(studio, body, studio.open(body["preset"]))


def check_disk(studio: Studio, body: Body) -> Body:
    """Describe the document's file as it is now. The page polls this to notice outside edits."""
    return _describe_file(studio, studio.document(body))


def _describe_file(studio: Studio, document: Document) -> Body:
    with studio.lock:
        studio.refresh_plugins()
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
    """Save the page's text. `saved` is false if the file has changed since the page read it."""
    document = studio.document(body)
    with studio.lock:
        saved = document.save(str(body["text"]), body["version"])
        if saved:
            drafts.discard(_draft_id(body, document))
    return {"saved": saved, "disk": _describe_file(studio, document)}


# Drafts.


def _draft_id(body: Body, document: Document) -> str:
    """Return the id of the requesting tab's draft of a document."""
    return f"{document.id}-{body.get('tab', 'any')}"


def keep_draft(studio: Studio, body: Body) -> Body:
    """Store the tab's text as its draft, or discard the draft if the text is the file's own."""
    document = studio.document(body)
    text = str(body["text"])
    with studio.lock:
        if text == document.text:
            drafts.discard(_draft_id(body, document))
        else:
            draft = drafts.Draft(
                origin=document.origin,
                folder=str(Path.cwd()),
                name=document.name,
                version=str(body["version"]),
                text=text,
                files=[str(path) for path in document.dropped_files],
            )
            drafts.write(_draft_id(body, document), draft)
    return {}


def _relevant_drafts(studio: Studio) -> dict[str, drafts.Draft]:
    """Return the drafts that were made in this folder, or that are of a file which is open."""
    open_files = {document.origin for document in studio.documents.values() if not document.is_copy}
    return {
        draft_id: draft
        for draft_id, draft in drafts.read_all().items()
        if draft.folder == str(Path.cwd()) or draft.origin in open_files
    }


def list_drafts(studio: Studio, body: Body) -> Body:
    """List the drafts, apart from the requesting tab's. `discard` names one to delete first."""
    if body.get("discard") in _relevant_drafts(studio):
        drafts.discard(body["discard"])
    this_tabs = _draft_id(body, studio.document(body)) if body.get("document") else None
    listed = [
        {"id": draft_id, "origin": draft.origin, "name": draft.name, "time": draft.time}
        for draft_id, draft in _relevant_drafts(studio).items()
        if draft_id != this_tabs
    ]
    return {"drafts": listed}


def restore_draft(studio: Studio, body: Body) -> Body:
    """Open a draft's scene, hand the draft to the requesting tab, and answer as `start` does."""
    draft = _relevant_drafts(studio).get(body["draft"])
    if draft is None:
        raise SceneError("that unsaved work is no longer there")
    has_no_file = draft.origin not in presets() and not Path(draft.origin).exists()
    document = studio.open(draft.origin, is_new=has_no_file)
    for name in draft.files:
        document.allow_dropped_file(Path(name))
    drafts.write(_draft_id(body, document), draft)
    drafts.discard(body["draft"])
    return _starting_state(studio, body, document)


# Dropped files.


def receive_file(studio: Studio, body: Body) -> Body:
    """Check a dropped file, copy it beside the scene, and return the copy's name."""
    document = studio.document(body)
    with studio.lock:
        folder = document.path.absolute().parent
        path = uploads.store_upload(str(body["name"]), body["data"], folder)
        document.allow_dropped_file(path)
    return {"name": path.name}


def list_uses(studio: Studio, body: Body) -> Body:
    """Return the ways in which the scene could use a dropped file, each with its edits."""
    document = studio.document(body)
    path = next((path for path in document.dropped_files if path.name == body["name"]), None)
    if path is None:
        raise SceneError("no such file was dropped")
    uses = uploads.identify(path).uses(choice_request(studio, body), path.name)
    return {"uses": [use._asdict() for use in uses]}


# Exports.


def _requested_export(studio: Studio, body: Body, checking: bool) -> PreparedExport:
    """Plan the export that the dialog describes. `checking` is as for `prepare_export`."""

    def field(name: str) -> str:
        return str(body.get(name) or "").strip()

    document = studio.document(body)
    request = ExportRequest(
        field("format"), field("size"), field("name"), requested_time(body), bool(body.get("pens"))
    )
    with document.guarded():
        source, _ = document.load(body["text"])
        return prepare_export(source, request, studio.output, checking)


def plan_export(studio: Studio, body: Body) -> Body:
    """Return the first files that an export would write, with their `count` and any warnings."""
    summary = _requested_export(studio, body, checking=True).summary
    files = summary["files"]
    return {**summary, "files": files[:_MOST_FILES_LISTED], "count": len(files)}


def preview_export(studio: Studio, body: Body) -> Response:
    """Return a small PNG of what an export would draw."""
    scene = _requested_export(studio, body, checking=True).scene
    image = studio.tab(body).thumbnails.paint(scene, _EXPORT_PREVIEW_SIZE, requested_time(body))
    return Response(image.png, media_type="image/png")


def begin_export(studio: Studio, body: Body) -> Body:
    """Start an export, and return its status. Only one runs at a time.

    If `replace` is false and some of its files exist, it does not start, and lists them as `taken`.
    """
    document = studio.document(body)
    prepared = _requested_export(studio, body, checking=False)
    with studio.lock:
        if any(export.status["running"] for export in studio.exports.values()):
            raise SceneError("an export is under way", "wait for it, or cancel it")
        if body.get("replace") is False and (taken := prepared.summary["taken"]):
            return {"running": False, "taken": taken}
        studio.exports[document.id] = Export(prepared)
    return studio.exports[document.id].status


def export_status(studio: Studio, body: Body) -> Body:
    """Return the status of a document's latest export. With `cancel`, stop it first."""
    document_id = body.get("document") or next(reversed(studio.exports), "")
    export = studio.exports.get(document_id)
    if export is None:
        return {"running": False}
    if body.get("cancel"):
        export.cancel()
    return export.status


def download(studio: Studio, body: Body) -> Response:
    """Send one of the files that a document's latest export wrote."""
    path = studio.exports[body["document"]].written_file(int(body["file"]))
    return FileResponse(path, filename=path.name, media_type="application/octet-stream")
