"""The settings that choose a typeface: a built-in family, an installed family, or a font file.

A *family* has several *faces*, such as bold and italic. A `Typeface` is one face, loaded and ready
to set text in.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from render.base import limits
from render.base.errors import SceneError, SourceLocation, os_error_reason, quoted
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.draw.text import faces
from render.draw.text.faces import REGULAR, Face
from render.schema.assets import Asset, AssetType, resolve_path
from render.schema.containers import Nullable
from render.schema.nodes import Node, Plain, Scalar, normalise, word_of
from render.schema.scalars import Flag, Number, tidy_number
from render.schema.sections import Section, optional_setting, setting
from render.schema.value_type import Child

if TYPE_CHECKING:
    from render.draw.text import glyphs

_BOLD = 700
_NAMED_WEIGHTS = {"regular": REGULAR, "normal": REGULAR, "bold": _BOLD}
_HEAVIEST = 900
# Whether markup asks for italic, and for bold, in each way that it can change the face.
_EMPHASES = ((True, False), (False, True), (True, True))


class _BuiltInFamily(NamedTuple):
    """A family whose files come with the program."""

    name: str
    # The height of its capitals, in ems.
    cap_height: float
    # The face that each of its files holds, by file name.
    files: dict[str, Face]


BUILT_IN = {
    "sans": _BuiltInFamily(
        "DejaVu Sans",
        faces.CAP_HEIGHT,
        {
            "DejaVuSans.ttf": Face(0, REGULAR, REGULAR),
            "DejaVuSans-Bold.ttf": Face(0, _BOLD, _BOLD),
            "DejaVuSans-Oblique.ttf": Face(0, REGULAR, REGULAR, is_italic=True),
            "DejaVuSans-BoldOblique.ttf": Face(0, _BOLD, _BOLD, is_italic=True),
        },
    ),
    "Source Sans 3": _BuiltInFamily(
        "Source Sans 3",
        0.66,
        {
            "SourceSans3VF-Upright.otf": Face(0, 200, 900),
            "SourceSans3VF-Italic.otf": Face(0, 200, 900, is_italic=True),
        },
    ),
    "serif": _BuiltInFamily(
        "Source Serif 4",
        0.67,
        {
            "SourceSerif4Variable-Roman.ttf": Face(0, 200, 900),
            "SourceSerif4Variable-Italic.ttf": Face(0, 200, 900, is_italic=True),
        },
    ),
}
# The other names that a built-in family can be given by.
_ALIASES = {normalise(family.name): word for word, family in BUILT_IN.items()} | {
    "sans-serif": "sans"
}


class InstalledFont(NamedTuple):
    """A family that is installed on this computer.

    Its `file` and `face` are chosen once the weight and the slant are known.
    """

    family: str
    file: Asset | None = None
    face: Face | None = None
    # For text with markup, the same family in each of the other `_EMPHASES`.
    emphases: tuple[InstalledFont, ...] = ()


# The name of a built-in family, a font file, or an installed family.
Font = str | Asset | InstalledFont


class FontType(AssetType):
    """The value type of a `Font`."""

    noun = "sans, serif, Source Sans 3, an installed family, or a font file"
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
        return word if word in BUILT_IN else InstalledFont(node.text.strip())

    def write(self, value: Any) -> Plain:
        if isinstance(value, Asset):
            return super().write(value)
        return value if isinstance(value, str) else value.family

    def children(self, value: Any) -> Iterator[Child]:
        """Yield an installed family's file, so that it is found with the scene's other assets."""
        if isinstance(value, InstalledFont):
            yield Child("file", AssetType(), value.file)
            for index, other in enumerate(value.emphases):
                yield Child(f"emphasis{index}", AssetType(), other.file)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"enum": list(BUILT_IN)}, {"type": "string"}]}


def _names_a_file(node: Scalar) -> bool:
    """Return whether a font setting is meant as a file, and not as the name of a family."""
    text = node.text.strip()
    has_extension = Path(text).suffix[1:].isalpha() or text.lower().endswith(faces.ENDINGS)
    has_folder = "/" in text or "\\" in text
    if has_extension or has_folder:
        return True
    # In a recipe, a bare word is always a family, even if a file has that name.
    return not node.place.in_recipe and os.path.isfile(resolve_path(node.place, text))


class WeightType(Number):
    """The value type of a font's weight: a number as in CSS, or a name for one."""

    noun = "a weight from 100 to 900, regular or bold"
    example = "300 or bold"

    def __init__(self) -> None:
        super().__init__(100, 900, usual=(100, 900))

    def read(self, node: Node, where: str) -> float:
        return float(_NAMED_WEIGHTS.get(word_of(node)) or super().read(node, where))


class HasText(Section):
    """The base class of whatever has text that the scene's `font` can reach."""

    def with_default_font(self, font: Font | None, place: SourceLocation) -> Self:
        """Return it with the scene's font, which was typed at `place`, if it names none itself."""
        raise NotImplementedError

    def takes_font(self, font: Font | None) -> bool:
        """Return whether it is set in the scene's font, because it names no other."""
        raise NotImplementedError


class FontSettings(HasText):
    """The settings that choose a typeface, which every mark with text has."""

    font: Font | None = setting(
        Nullable(FontType(), "auto"),
        None,
        "The font: sans (DejaVu Sans), serif (Source Serif 4), Source Sans 3, an installed family, "
        "or a TTF, OTF, TTC or WOFF2 file, relative to the scene. auto is the scene's font, "
        "except in data, where it is sans.",
    )
    weight: float | None = optional_setting(
        Nullable(WeightType(), "auto"),
        None,
        "The font's weight, from 100 to 900. auto is regular, or a font file's own weight.",
    )
    italic: bool | None = optional_setting(
        Nullable(Flag(), "auto"),
        None,
        "Whether the font is italic. auto is upright, or a font file's own slant.",
    )

    def resolved(self) -> Self:
        section = super().resolved()
        # With no font, the weight and the slant are checked once the scene's font is known.
        return section if self.font is None else section._with_checked_font()

    def with_default_font(self, font: Font | None, place: SourceLocation) -> Self:
        if self.font is not None:
            return self
        section = self if font is None else self.replace(font=font).moved("font", place)
        return self.replace(font=section._with_checked_font().font)

    def takes_font(self, font: Font | None) -> bool:
        names = {FontType().write(each) for each in (font, self.font) if each is not None}
        return "font" in self.unset or len(names) == 1

    @property
    def uses_emphasis(self) -> bool:
        """Whether it may need the font's bold and italic faces too."""
        return False

    def _with_checked_font(self) -> Self:
        """Refuse a weight or a slant that the font lacks, and find an installed font's files."""
        font = self.font or "sans"
        if isinstance(font, InstalledFont):
            return self.replace(font=self._find_installed(font.family))
        if self._asks_for_a_face or self.uses_emphasis:
            self._require_face(*self._name_and_faces(font))
        return self

    def emphasised(self, is_italic: bool, is_bold: bool) -> glyphs.Typeface:
        """Return the typeface of words that markup makes italic or bold. Warn if there is none."""
        if not (is_italic or is_bold):
            return self.typeface
        settings = self._with_emphasis(is_italic, is_bold)
        font = self.font or "sans"
        offered: Sequence[Face]
        if isinstance(font, InstalledFont):
            other = font.emphases[_EMPHASES.index((is_italic, is_bold))] if font.emphases else font
            settings = settings.replace(font=other)
            name, offered = font.family, [other.face] if other.face else []
        else:
            name, offered = self._name_and_faces(font)
        face = offered[settings._index_of_nearest(offered)]
        lacks_italic = is_italic and not face.can_be(bool(settings.italic))
        if lacks_italic or (is_bold and face.heaviest <= (self.weight or REGULAR)):
            missing = "italic" if lacks_italic else "bolder"
            listener().warn(
                f"the font {name} has no {missing} face for markup, so those words look like the "
                "rest: use Source Sans 3, serif, or an installed family that has one"
            )
        return settings.typeface

    def _with_emphasis(self, is_italic: bool, is_bold: bool) -> Self:
        """Return the settings of emphasised words. Italic words in an italic text are upright."""
        bolder = min(max(_BOLD, (self.weight or REGULAR) + 300), _HEAVIEST)
        return self.replace(
            weight=bolder if is_bold else self.weight,
            italic=not self.italic if is_italic else self.italic,
        )

    @property
    def typeface(self) -> glyphs.Typeface:
        """The loaded face that these settings choose.

        A track may pass through weights that the font lacks, and then the nearest is used.
        """
        from render.draw.text import glyphs

        font = self.font or "sans"
        italic = bool(self.italic)

        if isinstance(font, InstalledFont):
            assert font.file and font.face
            axes = font.face.axes(self.weight or REGULAR, italic)
            data = faces.unpacked(font.file.data)
            return glyphs.typeface(font.family, data, font.face.number, axes)

        if isinstance(font, Asset):
            face = Face(0, REGULAR, REGULAR)
            if self._asks_for_a_face:
                offered = faces.faces_in(font.data)
                face = offered[self._index_of_nearest(offered)]
            axes = face.axes(self.weight, italic)
            return glyphs.typeface(font.name, faces.unpacked(font.data), face.number, axes)

        family = BUILT_IN[font]
        nearest = self._index_of_nearest(list(family.files.values()))
        file, face = list(family.files.items())[nearest]
        axes = face.axes(self.weight or REGULAR, italic)
        return glyphs.typeface(family.name, _read_built_in(file), 0, axes, family.cap_height)

    @property
    def _asks_for_a_face(self) -> bool:
        return self.weight is not None or self.italic is not None

    def _name_and_faces(self, font: str | Asset) -> tuple[str, Sequence[Face]]:
        """Return what messages call a built-in family or a file, and the faces that it has."""
        if isinstance(font, str):
            return font, list(BUILT_IN[font].files.values())
        try:
            return font.name, faces.faces_in(font.data)
        except ValueError:
            raise self.error("font", f"the font {font.name} is damaged", "use another") from None

    def _index_of_nearest(self, offered: Sequence[Face]) -> int:
        """Choose a face: by its slant first, then by a normal width, and then by its weight."""

        def mismatch(face: Face) -> tuple[bool, bool, float]:
            has_wrong_slant = not face.can_be(bool(self.italic))
            return has_wrong_slant, not face.is_normal_width, face.distance(self.weight or REGULAR)

        return offered.index(min(offered, key=mismatch))

    def _require_face(self, name: str, offered: Sequence[Face]) -> None:
        """Refuse a slant or a weight that none of the offered faces has."""
        candidates = [face for face in offered if self.italic is None or face.can_be(self.italic)]
        if not candidates:
            cause = f"the font {name} has no {'italic' if self.italic else 'upright'} face"
            raise self.error("italic", cause, "remove this, or name the file of that face")
        if self.weight is not None and all(face.distance(self.weight) for face in candidates):
            cause = f"the font {name} has no weight {tidy_number(self.weight)}"
            raise self.error("weight", cause, f"it has {_describe_weights(candidates)}")

    def _find_installed(self, family: str) -> InstalledFont:
        """Read the file of an installed family that has the chosen weight and slant."""
        members = _installed_faces_of(family, self.place("font"))
        self._require_face(quoted(family), [face for _, face in members])
        font = self._read_nearest(family, members)
        if not self.uses_emphasis:
            return font
        others = (self._with_emphasis(*each)._read_nearest(family, members) for each in _EMPHASES)
        return font._replace(emphases=tuple(others))

    def _read_nearest(self, family: str, members: Sequence[tuple[Path, Face]]) -> InstalledFont:
        path, face = members[self._index_of_nearest([face for _, face in members])]
        try:
            return InstalledFont(family, Asset.read(path, limits.FONT_BYTES), face)
        except OSError as error:
            cause = f"cannot read the font {path}: {os_error_reason(error)}"
            raise self.error("font", cause, "install it again, or use serif or sans") from None


@cache
def _read_built_in(file: str) -> bytes:
    return (faces.FONTS / file).read_bytes()


def _describe_weights(offered: Sequence[Face]) -> str:
    """List the weights of some faces for a message, as in "400, 700" or "200 to 900"."""
    descriptions = []
    for weights in sorted({(face.lightest, face.heaviest) for face in offered}):
        lightest, heaviest = (str(tidy_number(weight)) for weight in weights)
        descriptions.append(lightest if lightest == heaviest else f"{lightest} to {heaviest}")
    return ", ".join(descriptions)


def _comparable(name: str) -> str:
    """Return a name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, normalise(name)))


def _installed_faces_of(family: str, place: SourceLocation) -> list[tuple[Path, Face]]:
    """Return the installed faces of a family with their files, or raise an error at `place`."""
    files = faces.installed_files()
    wanted = _comparable(family)
    # Reading every file can be slow, so the files that are named like the family are tried first.
    likely = [path for path in files if _comparable(path.stem).startswith(wanted[:3])]
    for paths in (likely, files):
        found = [(path, face) for path in paths for face in faces.installed_faces(path)]
        members = [
            (path, face) for path, face in found if wanted in map(_comparable, face.families)
        ]
        if members:
            return members

    from difflib import get_close_matches

    known = {normalise(name): name for _, face in found for name in face.families[:1]}
    known |= {normalise(word): word for word in BUILT_IN}
    nearest = get_close_matches(normalise(family)[:60], list(known), n=3, cutoff=0.5)
    fix = "use serif, sans or a font file"
    if nearest:
        fix = f"the nearest are {', '.join(quoted(known[name]) for name in nearest)}"
    raise SceneError(f"no font called {quoted(family)} is installed", fix, place)
