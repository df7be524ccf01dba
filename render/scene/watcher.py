"""Notices when the files that a scene was loaded from change, for `--watch` and the studio."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from render.scene.loader import YAML_ENDINGS
from render.schema.assets import observing_files

_POLL_SECONDS = 0.1


def _fingerprint(path: Path) -> object:
    """Return a value that changes when a file does, or when the scenes in a folder do."""
    try:
        if path.is_dir():
            return {p.name: _fingerprint(p) for p in path.iterdir() if p.suffix in YAML_ENDINGS}
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


class Watcher:
    """A set of files, each with its state when it was last seen.

    A file is noted before it is read, so a save during a render is not missed.
    """

    def __init__(self) -> None:
        self.files: dict[Path, object] = {}

    def add(self, path: Path) -> None:
        """Start watching a file, which need not exist yet."""
        self.files.setdefault(path, _fingerprint(path))

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Watch every file that a scene opens inside this block."""
        with observing_files(self.add):
            yield

    def refresh(self) -> None:
        """Take the present state of each file as its unchanged one."""
        self.files = {path: _fingerprint(path) for path in self.files}

    def changed(self) -> bool:
        """Return whether any file has changed."""
        return any(_fingerprint(path) != before for path, before in self.files.items())

    def wait(self) -> None:
        """Wait for a change, and then until the files hold still, since an editor may save in
        steps.

        A scene has few files, so they are polled. That works on any disk, and is not upset by
        whatever else appears beside them.
        """
        time.sleep(_POLL_SECONDS)
        while not self.changed():
            time.sleep(_POLL_SECONDS)
        while self.changed():
            self.refresh()
            time.sleep(_POLL_SECONDS)
