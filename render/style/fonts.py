"""A user's font. It travels inside the scene, and is known in a recipe by its name and hash."""

from __future__ import annotations

from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any

from render import limits
from render.draw import glyphs
from render.errors import Place, SceneError, quoted, reason
from render.schema.containers import Maybe
from render.schema.files import beside, read_file
from render.schema.kind import Kind
from render.schema.nodes import MappingNode, Node, Plain, spelled
from render.schema.sections import key

_SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true", b"ttcf")
# Set while a scene is written for other machines, which must not learn this one's paths.
by_hash = ContextVar("by_hash", default=False)


class Font:
    def __init__(self, path: Path, data: bytes) -> None:
        import hashlib

        self.path = path
        self.data = data
        self.sha256 = hashlib.sha256(data).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Font) and self.sha256 == other.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)

    def __repr__(self) -> str:
        return f"Font({self.path.name!r})"


@lru_cache(maxsize=8)
def _font(path: Path, changed: int) -> Font:
    return Font(path, read_file(path, limits.FONT_BYTES))


def _load(path: Path, place: Place) -> Font:
    try:
        font = _font(path, path.stat().st_mtime_ns)
    except OSError as error:
        fix = "give the path of a .ttf or .otf file, relative to the scene"
        raise SceneError(f"cannot read the font {path}: {reason(error)}", fix, place) from None
    if not font.data.startswith(_SIGNATURES):
        raise SceneError(f"{path.name} is not a font", "use a .ttf or .otf file", place)
    return font


class FontKind(Kind[Font]):
    noun = "a font file"
    example = "fonts/Inter.ttf"

    def read(self, node: Node, where: str) -> Font:
        if not isinstance(node, MappingNode):
            return _load(beside(node.place, self.text_of(node, where)), node.place)
        name, sha256 = (spelled(node.get(part) or node) for part in ("name", "sha256"))
        for place in (node.place, Place("")):
            path = beside(place, Path(name).name)
            try:
                if (font := _load(path, place)).sha256 == sha256:
                    return font
            except SceneError:
                continue
        cause = f"this was made with the font {quoted(name)} (SHA-256 {sha256[:12]}...)"
        fix = f"put that file beside it, or add --set {where}=PATH"
        raise SceneError(cause, fix, node.place)

    def write(self, value: Font) -> Plain:
        return (
            {"name": value.path.name, "sha256": value.sha256} if by_hash.get() else str(value.path)
        )


def font_key() -> Any:
    about = "A .ttf or .otf file, relative to the scene. auto is DejaVu Sans, which is built in."
    return key(Maybe(FontKind(), "auto"), None, about)


def typeface(font: Font | None) -> glyphs.Typeface:
    return glyphs.typeface(font.path.name, font.data) if font else glyphs.built_in()
