"""What the server holds between requests: the open documents, their exports, and tabs' previews."""

from __future__ import annotations

from threading import Lock
from typing import Any

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.studio.preview.painter import Preview
from render.studio.preview.pens import PenPreview
from render.studio.server import drafts
from render.studio.server.document import Document
from render.studio.server.export import Export
from render.studio.server.plugin_files import PluginFiles
from render.studio.server.requests import Request

# The JSON object of a response.
Body = dict[str, Any]
# Only the most recently used tabs keep their previews, since each holds a run that can be large.
_MOST_TABS = 4
# A thumbnail that takes longer than this is given up.
_THUMBNAIL_SECONDS = 6
# Likewise for the picture in the export dialog.
_EXPORT_PREVIEW_SECONDS = 20


class Tab(NamedTuple):
    """The previews of one browser tab. They are apart, so that none holds up another."""

    picture: Preview
    thumbnails: Preview
    export: Preview
    pens: PenPreview


class Studio:
    """The state of one running studio.

    `document` is the scene that the command named, if any. `output` is the folder that `-o` gave.
    """

    def __init__(
        self, document: Document | None, output: str | None, plugins: PluginFiles | None = None
    ) -> None:
        self.plugins = plugins or PluginFiles(())
        self.first_document = document
        self.latest_document = document
        self.output = output
        # The open documents and the exports, each by its id.
        self.documents = {document.id: document} if document else {}
        self.exports: dict[str, Export] = {}
        # The draft that each visit has open, and the visits that have ended.
        self.open_drafts: dict[str, str] = {}
        self.ended_visits: set[str] = set()
        # Guards the attributes above, and the files on disk.
        self.lock = Lock()
        # By the id that each tab makes up for itself, from the least recently used.
        self._tabs: dict[str, Tab] = {}
        self._tabs_lock = Lock()

    def document(self, body: Request) -> Document:
        """Return the document that a request names, or else the one that was opened last."""
        document = self.latest_document
        if document_id := body.get("document"):
            document = self.documents.get(document_id)
        if document is None:
            raise SceneError("no scene is open", "pick one from the gallery")
        return document

    def refresh_plugins(self) -> None:
        """Load the plugins' files again if any has changed, and have every scene read afresh."""
        if self.plugins.refresh():
            for document in list(self.documents.values()):
                document.note_new_plugins(self.plugins.error)

    def open(self, name: str, is_new: bool = False) -> Document:
        """Open a file or a preset as a new document. The arguments are those of `Document`."""
        return self.add(Document(name, is_new))

    def add(self, document: Document) -> Document:
        """Make a document the one that was opened last, and return it."""
        self.documents[document.id] = document
        self.latest_document = document
        return document

    def tab(self, body: Request) -> Tab:
        """Return the previews of the tab that a request names, and make them if it has none."""
        name = str(body.get("tab"))
        with self._tabs_lock:
            tab = self._tabs.pop(name, None) or Tab(
                Preview(),
                Preview(_THUMBNAIL_SECONDS),
                Preview(_EXPORT_PREVIEW_SECONDS, untrimmed=True),
                PenPreview(_EXPORT_PREVIEW_SECONDS),
            )
            self._tabs[name] = tab
            if len(self._tabs) > _MOST_TABS:
                del self._tabs[next(iter(self._tabs))]
        return tab

    def stop_drawing(self) -> None:
        """Cancel every tab's pictures."""
        for tab in list(self._tabs.values()):
            for preview in tab:
                preview.stop()

    def close(self) -> None:
        """Cancel all work, and wait for the exports to end."""
        self.stop_drawing()
        for draft_id in self.open_drafts.values():
            drafts.mark_closed(draft_id)
        for export in self.exports.values():
            export.cancel()
