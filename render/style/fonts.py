"""The key that names a user's font."""

from __future__ import annotations

from typing import Any

from render import limits
from render.draw import glyphs
from render.schema.assets import Asset, AssetKind
from render.schema.containers import Maybe
from render.schema.sections import key

_SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true", b"ttcf")


class FontKind(AssetKind):
    noun = "a font file"
    example = "fonts/Inter.ttf"
    what = "font"
    endings = ".ttf or .otf"
    limit = limits.FONT_BYTES

    def accepts(self, data: bytes) -> bool:
        return data.startswith(_SIGNATURES)


def font_key() -> Any:
    about = "A .ttf or .otf file, relative to the scene. auto is DejaVu Sans, which is built in."
    return key(Maybe(FontKind(), "auto"), None, about)


def typeface(font: Asset | None) -> glyphs.Typeface:
    if font is None:
        return glyphs.built_in()
    return glyphs.typeface(font.name, font.data)
