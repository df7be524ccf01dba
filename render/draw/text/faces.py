"""Which faces a font file holds, and where the installed ones are. fontTools reads them."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from render.base import limits

ENDINGS = (".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2")
REGULAR = 400
_WEB_SIGNATURES = (b"wOFF", b"wOF2")
SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true", b"ttcf", *_WEB_SIGNATURES)
_NORMAL_WIDTH = 5
_FAMILY, _TYPOGRAPHIC_FAMILY = 1, 16


class Face(NamedTuple):
    """One of a file's. A variable face has a range of weights, and may slant by an axis."""

    number: int
    lightest: float
    heaviest: float
    is_italic: bool = False
    slant_axis: tuple[str, float] | None = None
    families: tuple[str, ...] = ()
    is_normal_width: bool = True

    def can_be(self, italic: bool) -> bool:
        return self.is_italic == italic or (italic and self.slant_axis is not None)

    def distance(self, weight: float) -> float:
        return max(self.lightest - weight, weight - self.heaviest, 0)

    def axes(self, weight: float | None, italic: bool) -> tuple[tuple[str, float], ...]:
        axes = [self.slant_axis] if italic and self.slant_axis else []
        if weight is not None and self.lightest < self.heaviest:
            axes.append(("wght", weight))
        return tuple(axes)


@contextmanager
def _reading() -> Iterator[None]:
    """A damaged font fails in any way that fontTools can, and it logs what it overlooks."""
    import logging

    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    try:
        yield
    except Exception as error:
        raise ValueError("damaged") from error


@lru_cache(maxsize=8)
def unpacked(data: bytes) -> bytes:
    """A web font as a plain one."""
    if not data.startswith(_WEB_SIGNATURES):
        return data
    from fontTools.ttLib import TTFont

    limits.FONT_BYTES.enforce(int.from_bytes(data[16:20]), "use a smaller font")
    file = io.BytesIO()
    with _reading():
        font = TTFont(io.BytesIO(data), recalcBBoxes=False, recalcTimestamp=False)
        font.flavor = None
        font.save(file, reorderTables=False)
    return file.getvalue()


@lru_cache(maxsize=8)
def faces_in(data: bytes) -> tuple[Face, ...]:
    return _faces(io.BytesIO(unpacked(data)))


def _faces(file: Any) -> tuple[Face, ...]:
    from fontTools.ttLib import TTCollection, TTFont

    with _reading():
        is_collection = file.read(4) == b"ttcf"
        file.seek(0)
        fonts = TTCollection(file, lazy=True).fonts if is_collection else [TTFont(file, lazy=True)]
        return tuple(_described(number, font) for number, font in enumerate(fonts))


def _described(number: int, font: Any) -> Face:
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
    for axis in font["fvar"].axes if "fvar" in font else ():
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
    own = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    return ["~/.fonts", *(f"{folder}/fonts" for folder in (own, *shared.split(":")))]


def installed_files() -> list[Path]:
    folders = (Path(os.path.expanduser(os.path.expandvars(own))) for own in _font_folders())
    files = (file for folder in folders for file in sorted(folder.rglob("*")))
    return [file for file in files if file.suffix.lower() in ENDINGS]


@cache
def installed_faces(path: Path) -> tuple[Face, ...]:
    with suppress(OSError, ValueError), path.open("rb") as file:
        return _faces(file)
    return ()
