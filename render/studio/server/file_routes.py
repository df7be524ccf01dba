"""The routes that deal with files: opening and saving scenes, drafts, and dropped files."""

from __future__ import annotations

from pathlib import Path

from render.base import limits
from render.base.errors import SceneError
from render.export.formats import FORMATS
from render.scene.presets import about, presets, presets_by_purpose
from render.studio.controls.wording import without_options
from render.studio.edit.page_shapes import SHAPES
from render.studio.server import drafts, uploads
from render.studio.server.document import Document
from render.studio.server.export_menu import DESTINATIONS, format_menu
from render.studio.server.line_ends import with_unix_line_ends
from render.studio.server.requests import (
    DraftRequest,
    DraftsRequest,
    DropRequest,
    OpenRequest,
    Request,
    RestoreRequest,
    SaveRequest,
    UsesRequest,
)
from render.studio.server.scene_routes import choice_request
from render.studio.server.state import Body, Studio

# Opening and saving.


def start(studio: Studio, body: Request) -> Body:
    """Return all that the page needs when it loads.

    A new tab starts from the scene that the command named, whatever other tabs have opened since.
    Tabs may share a file, since a save checks its version. They never share an unsaved copy, or
    else both would save it under one name.
    """
    if "tab" not in body:
        return _starting_state(studio, body, studio.latest_document)
    with studio.lock:
        document = studio.documents.get(body.get("document") or "", studio.first_document)
        if document:
            if document.is_copy and document.first_tab not in (None, body["tab"]):
                document = studio.add(document.new_copy())
            document.first_tab = body["tab"]
    return _starting_state(studio, body, document)


def _starting_state(studio: Studio, body: Request, document: Document | None) -> Body:
    """Return the page's menus, and a document's file and drafts if there is a document."""
    state: Body = {
        "presets": [
            {"name": name, "about": without_options(about(path))}
            for name, path in presets().items()
        ],
        "purposes": presets_by_purpose(),
        "formats": list(FORMATS),
        "formatMenu": format_menu(),
        "destinations": [destination._asdict() for destination in DESTINATIONS],
        "shapes": list(SHAPES),
        "largestDrop": limits.DROPPED_BYTES.most,
        "disk": None,
        "text": None,
        "draft": None,
    }
    if document:
        state["disk"] = _describe_file(studio, body, document)
        state["text"] = document.first_text
        if draft := drafts.read(_draft_id(body, document)):
            state["draft"] = {"text": with_unix_line_ends(draft.text), "version": draft.version}
    return {**state, "drafts": _other_drafts(studio, body, document)}


def open_preset(studio: Studio, body: OpenRequest) -> Body:
    """Open a copy of a preset, or a new plain walk, and answer as `start` does."""
    if body.get("plain"):
        return _starting_state(studio, body, studio.open("untitled.yaml", is_new=True))
    if body.get("preset") not in presets():
        raise SceneError("there is no such preset")
    return _starting_state(studio, body, studio.open(body["preset"]))


def check_disk(studio: Studio, body: Request) -> Body:
    """Describe the document's file as it is now. The page polls this to notice outside edits."""
    return _describe_file(studio, body, studio.document(body))


def _describe_file(studio: Studio, body: Request, document: Document) -> Body:
    with studio.lock:
        studio.refresh_plugins()
        document.refresh()
        return {
            "id": document.id,
            "origin": document.origin,
            "name": document.name,
            "stem": document.path.stem,
            "isCopy": document.is_copy,
            "isMissing": document.is_missing,
            "hasDraft": _hold_draft(studio, body, document),
            "text": document.text,
            "version": document.version,
            "revision": document.revision,
        }


def save(studio: Studio, body: SaveRequest) -> Body:
    """Save the page's text. `saved` is false if the file has changed since the page read it.

    With `copy`, the text goes to a new file, and the answer's `disk` is a new document.
    """
    edited = studio.document(body)
    with studio.lock:
        document = edited.new_copy() if body.get("copy") else edited
        saved = document.save(body["text"], body["version"])
        if saved:
            drafts.discard(_draft_id(body, edited))
        if document is not edited:
            studio.add(document)
    return {"saved": saved, "disk": _describe_file(studio, body, document)}


# Drafts.


def _draft_id(body: Request, document: Document) -> str:
    """Return the id of the requesting tab's draft of a document."""
    return f"{document.id}-{body.get('tab', 'any')}"


def keep_draft(studio: Studio, body: DraftRequest) -> Body:
    """Store the tab's text as its draft, or discard the draft if the text is the file's own."""
    document = studio.document(body)
    text = body["text"]
    with studio.lock:
        if text == document.text and not document.is_missing:
            drafts.discard(_draft_id(body, document))
        else:
            draft = drafts.Draft(
                origin=document.origin,
                folder=str(Path.cwd()),
                name=document.name,
                version=body["version"],
                text=text,
                files=[str(path) for path in document.dropped_files],
            )
            drafts.write(_draft_id(body, document), draft)
            _hold_draft(studio, body, document)
    return {}


def _hold_draft(studio: Studio, body: Request, document: Document) -> bool:
    """Return whether the requesting tab has a draft, and mark that as open if it has."""
    draft_id = _draft_id(body, document)
    if not drafts.exists(draft_id):
        return False
    if "visit" in body and body["visit"] not in studio.ended_visits:
        studio.open_drafts[body["visit"]] = draft_id
        drafts.mark_open(draft_id)
    return True


def leave(studio: Studio, body: Request) -> Body:
    """End a visit, as the page does when it closes. Other tabs may then take over its draft."""
    visit = body.get("visit", "")
    with studio.lock:
        studio.ended_visits.add(visit)
        if draft_id := studio.open_drafts.pop(visit, None):
            drafts.mark_closed(draft_id)
    return {}


def _relevant_drafts(studio: Studio) -> dict[str, drafts.Draft]:
    """Return the drafts that were made in this folder, or that are of a file which is open."""
    documents = list(studio.documents.values())
    open_files = {document.origin for document in documents if not document.is_copy}
    return {
        draft_id: draft
        for draft_id, draft in drafts.read_all().items()
        if draft.folder == str(Path.cwd()) or draft.origin in open_files
    }


def _other_drafts(studio: Studio, body: Request, document: Document | None) -> list[Body]:
    """Describe the drafts, apart from the requesting tab's draft of `document`."""
    this_tabs = _draft_id(body, document) if document else None
    return [
        {
            "id": draft_id,
            "origin": draft.origin,
            "name": draft.name,
            "time": draft.time,
            "isOpen": drafts.is_open(draft_id),
        }
        for draft_id, draft in _relevant_drafts(studio).items()
        if draft_id != this_tabs
    ]


def list_drafts(studio: Studio, body: DraftsRequest) -> Body:
    """List the drafts, apart from the requesting tab's. `discard` names one to delete first."""
    unwanted = body.get("discard")
    if unwanted and unwanted in _relevant_drafts(studio):
        if drafts.is_open(unwanted):
            raise SceneError("that work is open in another tab", "save it or discard it there")
        drafts.discard(unwanted)
    document = studio.document(body) if body.get("document") else None
    return {"drafts": _other_drafts(studio, body, document)}


def restore_draft(studio: Studio, body: RestoreRequest) -> Body:
    """Open a draft's scene, hand the draft to the requesting tab, and answer as `start` does.

    If another tab has the draft open, it keeps its own, and this one gets a duplicate.
    """
    draft = _relevant_drafts(studio).get(body["draft"])
    if draft is None:
        raise SceneError("that unsaved work is no longer there")
    has_no_file = draft.origin not in presets() and not Path(draft.origin).exists()
    document = studio.open(draft.origin, is_new=has_no_file)
    for name in draft.files:
        document.allow_dropped_file(Path(name))
    drafts.write(_draft_id(body, document), draft)
    if not drafts.is_open(body["draft"]):
        drafts.discard(body["draft"])
    return _starting_state(studio, body, document)


# Dropped files.


def receive_file(studio: Studio, body: DropRequest) -> Body:
    """Check a dropped file, copy it beside the scene, and return the copy's name."""
    document = studio.document(body)
    with studio.lock:
        folder = document.path.absolute().parent
        path = uploads.store_upload(body["name"], body["data"], folder)
        document.allow_dropped_file(path)
    return {"name": path.name}


def list_uses(studio: Studio, body: UsesRequest) -> Body:
    """Return the ways in which the scene could use a dropped file, each with its edits."""
    document = studio.document(body)
    path = next((path for path in document.dropped_files if path.name == body["name"]), None)
    if path is None:
        raise SceneError("no such file was dropped")
    uses = uploads.identify(path).uses(choice_request(studio, body), path.name)
    return {"uses": [use._asdict() for use in uses]}
