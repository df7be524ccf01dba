"""Draws the export dialog's picture of a plotter file, which is that very SVG.

A plot is not the scene's picture, since its fills become hatching and its colours become pens.
"""

from __future__ import annotations

import tempfile
import threading
from pathlib import Path

from render.base.errors import as_render_errors
from render.base.progress import listening
from render.engine.export import LocalExportContext, require_room
from render.engine.scene import SceneRenderer
from render.scene.scene import Scene
from render.studio.preview.cancellation import CancellableRecorder


class PenPreview:
    """Plots one scene at a time. A plot is cancelled by a newer one, or after `timeout` seconds."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._lock = threading.Lock()
        # An object whose identity stands for the newest request.
        self._newest: object = None

    def stop(self) -> None:
        """Cancel the plot that is under way, and any that are waiting."""
        self._newest = None

    def plot(self, scene: Scene) -> bytes:
        """Return the SVG of a scene's only output, or raise `Cancelled`."""
        (output,) = scene.outputs
        request = self._newest = object()
        recorder = CancellableRecorder(lambda: self._newest is not request, self._timeout)
        with self._lock, listening(recorder), as_render_errors():
            recorder.raise_if_cancelled()
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "plot.svg")
                require_room(scene, [(output, path)], 1)
                output.write(LocalExportContext(SceneRenderer(scene), output, "", 1), path)
                return path.read_bytes()
