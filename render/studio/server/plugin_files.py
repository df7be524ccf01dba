"""The plugins of a running studio, whose files are loaded again whenever they are saved."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from render.base.errors import RenderError
from render.plugins import registry
from render.scene.watcher import Watcher


class PluginFiles:
    """Loads the files that `--plugin` named, and the installed plugins, for the studio's menus."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        # Why the files could not be loaded after their last change.
        self.error: RenderError | None = None
        # This is apart from any document's watcher, whose files the page is allowed to read.
        self._watcher = Watcher()
        self._load()
        registry.load_all_installed()

    def _load(self) -> None:
        with self._watcher.recording():
            registry.load_files(self._paths)

    def refresh(self) -> bool:
        """Load the files again if any has changed, and return whether one had."""
        if not self._watcher.changed():
            return False
        self._watcher.refresh()
        self.error = None
        try:
            self._load()
        except RenderError as error:
            self.error = error
        return True
