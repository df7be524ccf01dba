"""How render knows the files that it wrote, among those that the user did not name.

The record is in each file, so that it cannot be lost or copied apart from it.
"""

from __future__ import annotations

import re
from pathlib import Path

from render.export.png_stream import OPENING_LENGTH, SRGB_CHUNK, TEXT_HEADER
from render.export.recipe import MARKER

_SYSTEM_FILES = ("thumbs.db", "ehthumbs.db", "desktop.ini", ".ds_store", ".directory", "icon\r")
_HARMLESS = (*_SYSTEM_FILES, ".gitkeep", ".gitignore")


def head_of(path: Path, length: int) -> bytes:
    with path.open("rb") as file:
        return file.read(length)


def is_own_frame(path: Path) -> bool:
    """Numbered, and with the recipe just where we put it: an editor's save moves or drops it.

    An empty file is what a crash leaves of one, and has nothing to lose.
    """
    if not re.fullmatch(r"\d{5,}\.png", path.name) or path.is_symlink() or not path.is_file():
        return False
    head = head_of(path, OPENING_LENGTH + 100)
    opening = head[:OPENING_LENGTH]
    after_length = head[OPENING_LENGTH + 4 :]
    is_ours = opening.endswith(SRGB_CHUNK) and after_length.startswith(
        b"tEXt" + TEXT_HEADER + MARKER
    )
    return is_ours or not head


def is_clutter(path: Path) -> bool:
    """What a file browser or git leaves in a folder. It is in nobody's way, and is kept."""
    return path.name.lower() in _HARMLESS or path.name.startswith("._")
