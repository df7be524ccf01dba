"""Finds the installed font files, and reads the faces that a file holds, with fontTools."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from render.base import limits
from render.base.named_tuple import NamedTuple

ENDINGS = (".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2")
# The weight of ordinary text, on the scale of CSS and OpenType.
REGULAR = 400
# The height of capitals and digits in the default font, in ems. Text is centred on it.
CAP_HEIGHT = 0.73
# The folder of the built-in fonts.
FONTS = Path(__file__).parents[2] / "fonts"
_WEB_SIGNATURES = (b"wOFF", b"wOF2")
# The bytes that a font file can start with.
SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true", b"ttcf", *_WEB_SIGNATURES)
# The width class of a face that is neither condensed nor expanded.
_NORMAL_WIDTH = 5
# The ids of entries in a font's name table.
_FAMILY, _TYPOGRAPHIC_FAMILY = 1, 16


class Face(NamedTuple):
    """One face in a font file, and the styles that it can provide."""

    # The face's index in its file.
    number: int
    # The range of weights. The two are equal unless the face is variable.
    lightest: float
    heaviest: float
    is_italic: bool = False
    # The variation axis, and its value, that slants an upright variable face.
    slant_axis: tuple[str, float] | None = None
    families: tuple[str, ...] = ()
    is_normal_width: bool = True

    def can_be(self, italic: bool) -> bool:
        """Return whether the face can be italic, or upright if `italic` is false."""
        return self.is_italic == italic or (italic and self.slant_axis is not None)

    def distance(self, weight: float) -> float:
        """Return how far a weight is outside the face's range, or 0 if it is inside."""
        return max(self.lightest - weight, weight - self.heaviest, 0)

    def axes(self, weight: float | None, italic: bool) -> tuple[tuple[str, float], ...]:
        """Return the values of the variation axes that give this weight and slant."""
        axes = [self.slant_axis] if italic and self.slant_axis else []
        if weight is not None and self.lightest < self.heaviest:
            axes.append(("wght", weight))
        return tuple(axes)


@contextmanager
def _reading_font() -> Iterator[None]:
    """Silence fontTools' log, and turn any of its errors on a damaged font into a ValueError."""
    import logging

    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    try:
        yield
    except Exception as error:
        raise ValueError("damaged") from error


@lru_cache(maxsize=8)
def unpacked(data: bytes) -> bytes:
    """Decompress a WOFF or WOFF2 font. Any other font is returned unchanged."""
    if not data.startswith(_WEB_SIGNATURES):
        return data
    from fontTools.ttLib import TTFont

    unpacked_size = int.from_bytes(data[16:20])  # This field is in the header of both formats.
    limits.FONT_BYTES.enforce(unpacked_size, "use a smaller font")
    file = io.BytesIO()
    with _reading_font():
        font = TTFont(io.BytesIO(data), recalcBBoxes=False, recalcTimestamp=False)
        font.flavor = None
        font.save(file, reorderTables=False)
    return file.getvalue()


@lru_cache(maxsize=8)
def faces_in(data: bytes) -> tuple[Face, ...]:
    """Return the faces in the bytes of a font file. A damaged file raises a ValueError."""
    return _read_faces(io.BytesIO(unpacked(data)))


def _read_faces(file: Any) -> tuple[Face, ...]:
    from fontTools.ttLib import TTCollection, TTFont

    with _reading_font():
        is_collection = file.read(4) == b"ttcf"
        file.seek(0)
        fonts = TTCollection(file, lazy=True).fonts if is_collection else [TTFont(file, lazy=True)]
        return tuple(_describe_face(number, font) for number, font in enumerate(fonts))


def _describe_face(number: int, font: Any) -> Face:
    """Read a face's family, weights and slant from the tables of a fontTools font."""
    names = (font["name"].getDebugName(which) for which in (_TYPOGRAPHIC_FAMILY, _FAMILY))
    face = Face(number, REGULAR, REGULAR, bool(font["head"].macStyle & 2))
    face = face._replace(families=tuple(filter(None, names)))
    if "OS/2" in font:
        table = font["OS/2"]
        face = face._replace(
            lightest=table.usWeightClass,
            heaviest=table.usWeightClass,
            is_italic=face.is_italic or bool(table.fsSelection & 1),
            is_normal_width=table.usWidthClass == _NORMAL_WIDTH,
        )
    if "fvar" not in font:
        return face
    for axis in font["fvar"].axes:
        if axis.axisTag == "wght":
            face = face._replace(lightest=axis.minValue, heaviest=axis.maxValue)
        elif axis.axisTag == "ital" and not face.is_italic:
            face = face._replace(slant_axis=("ital", axis.maxValue))
        elif axis.axisTag == "slnt" and axis.minValue < 0 and not face.is_italic:
            face = face._replace(slant_axis=face.slant_axis or ("slnt", axis.minValue))
    return face


def _font_folders() -> list[str]:
    if sys.platform == "win32":
        return ["%WINDIR%/Fonts", "%LOCALAPPDATA%/Microsoft/Windows/Fonts"]
    if sys.platform == "darwin":
        return ["~/Library/Fonts", "/Library/Fonts", "/System/Library/Fonts"]
    user_data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    system_data = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    return ["~/.fonts", *(f"{folder}/fonts" for folder in (user_data, *system_data.split(":")))]


def installed_files() -> list[Path]:
    """Return the font files in the user's and the system's font folders."""
    folders = (Path(os.path.expanduser(os.path.expandvars(folder))) for folder in _font_folders())
    files = (file for folder in folders for file in sorted(folder.rglob("*")))
    return [file for file in files if file.suffix.lower() in ENDINGS]


@cache
def installed_faces(path: Path) -> tuple[Face, ...]:
    """Return the faces in a font file, or none if it cannot be read."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        return _read_faces(file)
    return ()
