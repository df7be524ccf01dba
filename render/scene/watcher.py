"""Notices when the files that a scene was loaded from change."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from render.scene.loading import SCENE_ENDINGS
from render.schema.files import opening


def _fingerprint(path: Path) -> object:
    try:
        if path.is_dir():
            return {
                p.name: _fingerprint(p) for p in path.iterdir() if p.suffix in SCENE_ENDINGS[:2]
            }
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


class Watcher:
    """Files are noted before they are read, so a save during a render is not missed."""

    def __init__(self) -> None:
        self.files: dict[Path, object] = {}

    def add(self, path: Path) -> None:
        self.files.setdefault(path, _fingerprint(path))

    @contextmanager
    def recording(self) -> Iterator[None]:
        with opening(self.add):
            yield

    def refresh(self) -> None:
        self.files = {path: _fingerprint(path) for path in self.files}

    def changed(self) -> bool:
        return any(_fingerprint(path) != before for path, before in self.files.items())

    def wait(self) -> None:
        import watchfiles

        # Folders, since an editor that saves by renaming replaces the file itself.
        folders = {path if path.is_dir() else path.resolve().parent for path in self.files}
        folders = {folder for folder in folders if folder.is_dir()} or {Path()}
        events = watchfiles.watch(
            *folders, recursive=False, watch_filter=None, rust_timeout=500, yield_on_timeout=True
        )
        for _ in events:
            if self.changed():
                return
