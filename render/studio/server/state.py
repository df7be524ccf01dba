"""What the studio holds between requests: documents, and each tab's pictures."""

from __future__ import annotations

from threading import Lock
from typing import Any, NamedTuple

from render.base.errors import SceneError
from render.studio.preview.painter import Preview
from render.studio.server.document import Document
from render.studio.server.export import Export

Body = dict[str, Any]
# Each holds a played simulation, which can be large.
_MOST_TABS = 4
_SKETCH_SECONDS = 6


class Tab(NamedTuple):
    """Thumbnails are `sketches`, and never make the picture itself wait."""

    picture: Preview
    sketches: Preview


class Studio:
    """A request names its `document` and its `tab`. One that does not gets the latest opened."""

    def __init__(self, document: Document | None, output: str | None) -> None:
        self.first = self.latest = document
        self.output = output
        self.documents = {document.id: document} if document else {}
        self.exports: dict[str, Export] = {}
        # For the disk, and for all of the above.
        self.lock = Lock()
        self._tabs: dict[str, Tab] = {}
        self._tabs_lock = Lock()

    def document(self, body: Body) -> Document:
        document = self.documents.get(body["document"]) if body.get("document") else self.latest
        if document is None:
            raise SceneError("no scene is open", "pick one from the gallery")
        return document

    def open(self, name: str, is_new: bool = False) -> Document:
        self.latest = Document(name, is_new)
        self.documents[self.latest.id] = self.latest
        return self.latest

    def tab(self, body: Body) -> Tab:
        name = str(body.get("tab"))
        with self._tabs_lock:
            tab = self._tabs.pop(name, None) or Tab(Preview(), Preview(_SKETCH_SECONDS))
            self._tabs[name] = tab
            if len(self._tabs) > _MOST_TABS:
                del self._tabs[next(iter(self._tabs))]
        return tab

    def stop_drawing(self) -> None:
        for tab in list(self._tabs.values()):
            tab.picture.stop()
            tab.sketches.stop()

    def close(self) -> None:
        self.stop_drawing()
        for export in self.exports.values():
            export.cancel()
