"""Checks the paths that a plan will write, before any work starts.

No path may be written twice, be one of the plan's own inputs, or hold a file of the user's that
they did not ask to replace.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from render.base.errors import SceneError
from render.export.files.ownership import read_head
from render.export.files.paths import real_path, require_short_enough
from render.export.output import Output
from render.export.png_stream import OPENING_LENGTH, SRGB_CHUNK
from render.scene.loader import Source

# Every index.html that any version wrote has this line, by which it is recognised. Never change it.
INDEX_SIGNATURE = (
    "body { margin: 0; padding: 3vw; background: #14161d; color: #c9ccd6; "
    "font: 14px/1.5 system-ui }"
)


class CollisionChecker:
    """Collects the paths that a plan reads and writes, and raises a `SceneError` at a collision."""

    def __init__(self) -> None:
        # The folders that will be written to.
        self.folders: set[Path] = set()
        self._input_ids: set[tuple[int, int]] = set()
        # The scene that writes each path, by the path's normalised spelling.
        self._writers: dict[str, Source] = {}

    def add_inputs(self, paths: Iterable[Path]) -> None:
        """Record files that the plan reads, and so must not replace."""
        for path in paths:
            if file_id := _file_id(path):
                self._input_ids.add(file_id)

    def add_output(self, path: Path, source: Source, output: Output, is_named: bool) -> None:
        """Record all the files of an output. `is_named` is true if the user typed `path` itself."""
        files = [path] if output.is_folder else output.files(path, duration=0)
        for file in [*files, *output.folders(path)]:
            self.add_file(file, source, output)
        try:
            conflict = output.conflict_at(path, is_named)
        except OSError:  # The attempt to write it will explain what is wrong.
            return
        if conflict:
            raise SceneError(conflict, "move that, or choose another name with -o")

    def add_file(self, path: Path, source: Source, output: Output | None = None) -> None:
        """Record one path that `source` writes. An error points at `output`, if that is given."""
        import unicodedata

        require_short_enough(path)
        real = real_path(path)
        # Many disks ignore letter case, and how an accent is encoded.
        spelling = unicodedata.normalize("NFC", os.path.abspath(real)).casefold()  # noqa: PTH100
        if earlier := self._writers.get(spelling):
            if earlier is source:
                writers = "two outputs"
                fix = "give each a name, like name: small"
            else:
                writers = f"{earlier.path} and {source.path}"
                fix = "rename one, or render them apart"
            location = output.place() if output else None
            raise SceneError(f"{writers} would both write {path}", fix, location)
        self._writers[spelling] = source
        self.folders.add(real.parent)
        if _file_id(path) in self._input_ids:
            raise SceneError(f"this would replace its own input, {path}", "choose a name with -o")


def _file_id(path: Path) -> tuple[int, int] | None:
    """Return a file's device and inode, which are the same under any name, or None if absent."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


# A sweep's catalogue has fixed and common file names, which the user never chose. So an existing
# file is replaced only if its contents show that this program wrote it.


def _is_our_index(path: Path) -> bool:
    return INDEX_SIGNATURE.encode() in read_head(path, 4000)


def _is_our_manifest(path: Path) -> bool:
    first_line = read_head(path, 100_000).partition(b"\n")[0]
    headings = first_line.split(b",")
    return headings[0] == b"file" and b"stop" in headings


def _is_our_sheet(path: Path) -> bool:
    """Recognise our PNG writer by its last data chunk, which holds only an empty deflate block."""
    if not read_head(path, OPENING_LENGTH).endswith(SRGB_CHUNK):
        return False
    with path.open("rb") as file:
        file.seek(-30, os.SEEK_END)  # That chunk has 18 bytes, and the closing chunk has 12.
        return file.read().startswith(b"\0\0\0\6IDAT\3\0")


_RECOGNISERS: dict[str, Callable[[Path], bool]] = {
    "index.html": _is_our_index,
    "manifest.csv": _is_our_manifest,
    "sheet.png": _is_our_sheet,
}


def catalogue_conflict(path: Path) -> str:
    """Return why a catalogue's file must not replace what is at `path`, or "" if it may."""
    if not os.path.exists(path):
        return ""
    is_ours = _RECOGNISERS[path.name]
    try:
        if path.is_file() and (path.stat().st_size == 0 or is_ours(path)):
            return ""
    except OSError:
        pass
    return f"a sweep would replace {path}, which render did not write"
