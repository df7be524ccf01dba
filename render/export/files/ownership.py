"""Tells the files that this program wrote from the user's, before it replaces any of them.

This matters for files that the user did not name, such as the contents of a folder of frames. The
evidence is in each file's own bytes, so it cannot be lost, or be copied apart from the file.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from render.export.png_stream import OPENING_LENGTH, SRGB_CHUNK, TEXT_HEADER
from render.export.recipe import MARKER

# The comment in each tile of a Deep Zoom pyramid. Never change it.
TILE_SIGNATURE = "a tile by knight-render"
# In a page or a pyramid's description, the recipe begins within this many bytes.
_RECIPE_WITHIN = 1000
_SYSTEM_FILES = ("thumbs.db", "ehthumbs.db", "desktop.ini", ".ds_store", ".directory", "icon\r")
_CLUTTER = (*_SYSTEM_FILES, ".gitkeep", ".gitignore")


def read_head(path: Path, length: int) -> bytes:
    """Return the first `length` bytes of a file, or all of a shorter one."""
    with path.open("rb") as file:
        return file.read(length)


def is_our_frame(path: Path) -> bool:
    """Return whether `path` is a frame that the format `frames` wrote, and nobody has edited.

    Such a file has a number for its name, and its recipe directly follows the opening chunks. An
    image editor moves or drops the recipe when it saves. An empty file counts too: that is what a
    crash leaves of a frame, and it has nothing to lose.
    """
    if not re.fullmatch(r"\d{5,}\.png", path.name) or path.is_symlink() or not path.is_file():
        return False
    head = read_head(path, OPENING_LENGTH + 100)
    if not head:
        return True
    opening = head[:OPENING_LENGTH]
    next_chunk = head[OPENING_LENGTH + 4 :]  # Its first four bytes are its length.
    return opening.endswith(SRGB_CHUNK) and next_chunk.startswith(b"tEXt" + TEXT_HEADER + MARKER)


def is_other_document(path: Path) -> bool:
    """Return whether `path` is a file, such as a web page, that does not open with a recipe.

    An empty file is not, since it has nothing to lose.
    """
    head = read_head(path, _RECIPE_WITHIN) if os.path.isfile(path) else b""
    return bool(head) and MARKER not in head


def is_our_level(path: Path) -> bool:
    """Return whether `path` is a level of a Deep Zoom pyramid, with only tiles that we wrote."""
    if not re.fullmatch(r"\d{1,2}", path.name) or path.is_symlink() or not path.is_dir():
        return False
    return all(_is_our_tile(entry) or is_clutter(entry) for entry in path.iterdir())


def _is_our_tile(path: Path) -> bool:
    """Like a frame's recipe, a tile's signature comes first, and a crash may leave it empty."""
    if not re.fullmatch(r"\d+_\d+\.(png|jpg)", path.name) or path.is_symlink():
        return False
    if not path.is_file():
        return False
    head = read_head(path, OPENING_LENGTH + 16 + len(TILE_SIGNATURE))
    return not head or TILE_SIGNATURE.encode() in head


def is_clutter(path: Path) -> bool:
    """Return whether a file is one that a file browser or git leaves in a folder.

    Such a file does not stop a folder of frames or tiles from being replaced.
    """
    return path.name.lower() in _CLUTTER or path.name.startswith("._")
