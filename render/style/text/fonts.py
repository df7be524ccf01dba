"""The keys that choose a typeface: a built-in family, an installed one, or a file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted, reason
from render.draw.text import faces, glyphs
from render.draw.text.faces import REGULAR, Face
from render.schema.assets import Asset, AssetType
from render.schema.containers import Nullable
from render.schema.files import beside
from render.schema.nodes import Node, Plain, Scalar, normal, word_of
from render.schema.scalars import Flag, Number, tidy
from render.schema.sections import Section, optional_setting, setting
from render.schema.value_type import Child

_BOLD = 700


class _BuiltIn(NamedTuple):
    name: str
    cap_height: float
    files: dict[str, Face]


BUILT_IN = {
    "sans": _BuiltIn(
        "DejaVu Sans",
        glyphs.CAP_HEIGHT,
        {
            "DejaVuSans.ttf": Face(0, REGULAR, REGULAR),
            "DejaVuSans-Bold.ttf": Face(0, _BOLD, _BOLD),
            "DejaVuSans-Oblique.ttf": Face(0, REGULAR, REGULAR, is_italic=True),
            "DejaVuSans-BoldOblique.ttf": Face(0, _BOLD, _BOLD, is_italic=True),
        },
    ),
    "serif": _BuiltIn(
        "Source Serif 4",
        0.67,
        {
            "SourceSerif4Variable-Roman.ttf": Face(0, 200, 900),
            "SourceSerif4Variable-Italic.ttf": Face(0, 200, 900, is_italic=True),
        },
    ),
}
_ALIASES = {"sans-serif": "sans", **{normal(own.name): word for word, own in BUILT_IN.items()}}


class Installed(NamedTuple):
    """A family. Its `file` and `face` are chosen once the weight and slant are known."""

    family: str
    file: Asset | None = None
    face: Face | None = None


Font = str | Asset | Installed


class FontType(AssetType):
    noun = "sans, serif, an installed family, or a font file"
    example = "serif, Georgia or fonts/Inter.ttf"
    what = "font"
    endings = ".ttf, .otf, .ttc or .woff2"
    limit = limits.FONT_BYTES

    def accepts(self, data: bytes) -> bool:
        try:
            return data.startswith(faces.SIGNATURES) and bool(faces.unpacked(data))
        except ValueError:
            return False

    def read(self, node: Node, where: str) -> Any:
        if not isinstance(node, Scalar) or _names_a_file(node):
            return super().read(node, where)
        word = _ALIASES.get(word_of(node), word_of(node))
        return word if word in BUILT_IN else Installed(node.text.strip())

    def write(self, value: Any) -> Plain:
        if isinstance(value, Asset):
            return super().write(value)
        return value if isinstance(value, str) else value.family

    def children(self, value: Any) -> Iterator[Child]:
        if isinstance(value, Installed):
            yield Child("file", AssetType(), value.file)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"enum": list(BUILT_IN)}, {"type": "string"}]}


def _names_a_file(node: Scalar) -> bool:
    text = node.text.strip()
    if (
        Path(text).suffix[1:].isalpha()
        or text.lower().endswith(faces.ENDINGS)
        or set(text) & set("/\\")
    ):
        return True
    return os.path.isfile(beside(node.place, text))


class WeightType(Number):
    noun = "a weight from 100 to 900, regular or bold"
    example = "300 or bold"

    def __init__(self) -> None:
        super().__init__(100, 900, usual=(100, 900))

    def read(self, node: Node, where: str) -> float:
        named = {"regular": REGULAR, "normal": REGULAR, "bold": _BOLD}
        return float(named.get(word_of(node)) or super().read(node, where))


class Lettered(Section):
    """What has type."""

    font: Font | None = setting(
        Nullable(FontType(), "auto"),
        None,
        "auto is sans, which is DejaVu Sans; serif is Source Serif 4. A file is TTF, OTF, TTC or "
        "WOFF2, relative to the scene.",
    )
    weight: float | None = optional_setting(
        Nullable(WeightType(), "auto"), None, "auto is regular, or a file's own."
    )
    italic: bool | None = optional_setting(
        Nullable(Flag(), "auto"), None, "auto is upright, or a file's own."
    )

    def resolved(self) -> Self:
        font = self.font or "sans"
        if isinstance(font, Installed):
            return super().resolved().replace(font=self._found(font.family))
        if self.weight is not None or self.italic is not None:
            self._require(*self._offered(font))
        return super().resolved()

    def _offered(self, font: str | Asset) -> tuple[str, Sequence[Face]]:
        if isinstance(font, str):
            return font, list(BUILT_IN[font].files.values())
        try:
            return font.name, faces.faces_in(font.data)
        except ValueError:
            raise self.error("font", f"the font {font.name} is damaged", "use another") from None

    def _nearest(self, offered: Sequence[Face]) -> int:
        """Its place among them."""

        def misfit(face: Face) -> tuple[bool, bool, float]:
            distance = face.distance(self.weight or REGULAR)
            return not face.can_be(bool(self.italic)), not face.is_normal_width, distance

        return offered.index(min(offered, key=misfit))

    def _require(self, name: str, offered: Sequence[Face]) -> None:
        slanted = [face for face in offered if self.italic is None or face.can_be(self.italic)]
        if not slanted:
            cause = f"the font {name} has no {'italic' if self.italic else 'upright'} face"
            raise self.error("italic", cause, "remove this, or name the file of that face")
        if self.weight is not None and all(face.distance(self.weight) for face in slanted):
            ranges = sorted({(face.lightest, face.heaviest) for face in slanted})
            weights = (" to ".join(dict.fromkeys(str(tidy(end)) for end in own)) for own in ranges)
            cause = f"the font {name} has no weight {tidy(self.weight)}"
            raise self.error("weight", cause, f"it has {', '.join(weights)}")

    def _found(self, family: str) -> Installed:
        members = _members(family, self.place("font"))
        offered = [face for _, face in members]
        self._require(quoted(family), offered)
        path, face = members[self._nearest(offered)]
        try:
            return Installed(family, Asset.read(path, limits.FONT_BYTES), face)
        except OSError as error:
            cause = f"cannot read the font {path}: {reason(error)}"
            raise self.error("font", cause, "install it again, or use serif or sans") from None

    @property
    def typeface(self) -> glyphs.Typeface:
        """A track may pass through weights that the font lacks, and then the nearest is used."""
        font = self.font or "sans"
        italic = bool(self.italic)
        if isinstance(font, Installed):
            assert font.file and font.face
            axes = font.face.axes(self.weight or REGULAR, italic)
            data = faces.unpacked(font.file.data)
            return glyphs.typeface(font.family, data, font.face.number, axes)
        if isinstance(font, Asset):
            face = Face(0, REGULAR, REGULAR)
            if self.weight is not None or self.italic is not None:
                offered = faces.faces_in(font.data)
                face = offered[self._nearest(offered)]
            axes = face.axes(self.weight, italic)
            return glyphs.typeface(font.name, faces.unpacked(font.data), face.number, axes)
        family = BUILT_IN[font]
        file, face = list(family.files.items())[self._nearest(list(family.files.values()))]
        axes = face.axes(self.weight or REGULAR, italic)
        return glyphs.typeface(family.name, _built_in(file), 0, axes, family.cap_height)


@cache
def _built_in(file: str) -> bytes:
    return (glyphs.FONTS / file).read_bytes()


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, normal(name)))


def _members(family: str, place: SourceLocation) -> list[tuple[Path, Face]]:
    """Files that are named like the family are read first, since reading them all can be slow."""
    from difflib import get_close_matches

    files = faces.installed_files()
    wanted = _squeezed(family)
    likely = [path for path in files if _squeezed(path.stem).startswith(wanted[:3])]
    for paths in (likely, files):
        found = [(path, face) for path in paths for face in faces.installed_faces(path)]
        if members := [own for own in found if wanted in map(_squeezed, own[1].families)]:
            return members
    known = {normal(name): name for _, face in found for name in face.families[:1]}
    known |= {word: word for word in BUILT_IN}
    nearest = get_close_matches(normal(family)[:60], list(known), n=3, cutoff=0.5)
    fix = "use serif, sans or a font file"
    if nearest:
        fix = f"the nearest are {', '.join(quoted(known[name]) for name in nearest)}"
    raise SceneError(f"no font called {quoted(family)} is installed", fix, place)
