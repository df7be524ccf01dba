"""Whether the files in a catalogue's places are render's own. The user never named them."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from render.export.files.ownership import head_of
from render.export.png_stream import OPENING_LENGTH, SRGB_CHUNK

# Every index that render has ever written has this line, which is how its own are known.
INDEX_SIGNATURE = (
    "body { margin: 0; padding: 3vw; background: #14161d; color: #c9ccd6; "
    "font: 14px/1.5 system-ui }"
)


def _is_own_index(path: Path) -> bool:
    return INDEX_SIGNATURE.encode() in head_of(path, 4000)


def _is_own_manifest(path: Path) -> bool:
    headings = head_of(path, 100_000).partition(b"\n")[0].split(b",")
    return headings[0] == b"file" and b"stop" in headings


def _is_own_sheet(path: Path) -> bool:
    """Our stream of strips ends in an empty block, in a chunk of its own."""
    if not head_of(path, OPENING_LENGTH).endswith(SRGB_CHUNK):
        return False
    with path.open("rb") as file:
        file.seek(-30, os.SEEK_END)
        return file.read().startswith(b"\0\0\0\6IDAT\3\0")


_IS_OWN: dict[str, Callable[[Path], bool]] = {
    "index.html": _is_own_index,
    "manifest.csv": _is_own_manifest,
    "sheet.png": _is_own_sheet,
}


def obstacle(path: Path) -> str:
    """Why what is at `path` must stay, if so."""
    if not os.path.exists(path):
        return ""
    try:
        if path.is_file() and (not path.stat().st_size or _IS_OWN[path.name](path)):
            return ""
    except OSError:
        pass
    return f"a sweep would replace {path}, which render did not write"
