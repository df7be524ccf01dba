"""Text as shaped outlines, the same on every machine.

cairo's own text calls depend on the machine's fonts, and may draw ♞ as an empty box.
"""

from __future__ import annotations

from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from render.draw.shapes import Outline
from render.errors import RenderError
from render.report import listener


class Glyph(NamedTuple):
    outline: Outline
    x: float
    y: float


class TextLine(NamedTuple):
    """In ems, from the left end of the baseline."""

    text: str
    glyphs: tuple[Glyph, ...]
    width: float


class Typeface:
    def __init__(self, name: str, data: bytes) -> None:
        import uharfbuzz

        face = uharfbuzz.Face(data)
        if not face.glyph_count:
            raise RenderError(f"the font {name} is damaged", "use another .ttf or .otf file")
        self.name = name
        self.font = uharfbuzz.Font(face)
        self.em = face.upem
        self._outlines: dict[int, Outline] = {}

    def has(self, character: str) -> bool:
        return bool(self.font.get_nominal_glyph(ord(character))) or not character.isprintable()

    def outline(self, glyph: int) -> Outline:
        if glyph not in self._outlines:
            pen = _Pen(self.em)
            self.font.draw_glyph_with_pen(glyph, pen)
            self._outlines[glyph] = Outline(tuple(pen.commands))
        return self._outlines[glyph]

    def shape(self, text: str, x: float, spacing: float) -> TextLine:
        import uharfbuzz

        buffer = uharfbuzz.Buffer()
        buffer.add_str(text)
        buffer.language = "und"  # or it is taken from the machine's locale
        buffer.guess_segment_properties()
        uharfbuzz.shape(self.font, buffer, {"liga": not spacing})
        glyphs = []
        for info, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            outline = self.outline(info.codepoint)
            glyphs.append(Glyph(outline, x + at.x_offset / self.em, at.y_offset / self.em))
            x += at.x_advance / self.em + (spacing if at.x_advance else 0)
        return TextLine(text, tuple(glyphs), x)


class _Pen:
    """The pen protocol that HarfBuzz draws with."""

    def __init__(self, em: int) -> None:
        self.em = em
        self.commands: list[tuple[str, tuple[float, ...]]] = []

    def _add(self, command: str, *points: Any) -> None:
        self.commands.append((command, tuple(n / self.em for point in points for n in point)))
        self.at = points[-1] if points else None

    def moveTo(self, point: Any) -> None:
        self._add("M", point)

    def lineTo(self, point: Any) -> None:
        self._add("L", point)

    def curveTo(self, *points: Any) -> None:
        self._add("C", *points)

    def qCurveTo(self, handle: Any, end: Any) -> None:
        ends: Any = (self.at, end)
        handles = ([(p + 2 * h) / 3 for p, h in zip(at, handle, strict=True)] for at in ends)
        self._add("C", *handles, end)

    def closePath(self) -> None:
        self._add("Z")


@cache
def built_in() -> Typeface:
    return Typeface(
        "DejaVu Sans", (Path(__file__).parent.parent / "fonts/DejaVuSans.ttf").read_bytes()
    )


@lru_cache(maxsize=8)
def typeface(name: str, data: bytes) -> Typeface:
    return Typeface(name, data)


def set_line(text: str, face: Typeface, spacing: float = 0) -> TextLine:
    """Characters that `face` lacks come from the built-in font, with a warning."""
    glyphs: list[Glyph] = []
    x = 0.0
    for present, characters in groupby(text.replace("\t", " "), face.has):
        run = "".join(characters)
        for character in () if present else run:
            _warn_missing(character, face)
        line = (face if present else built_in()).shape(run, x, spacing)
        glyphs += line.glyphs
        x = line.width
    return TextLine(text, tuple(glyphs), x - spacing if glyphs else 0)


def _warn_missing(character: str, face: Typeface) -> None:
    import unicodedata

    name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    instead = f"from {built_in().name}" if built_in().has(character) else "as an empty box"
    listener().warn(f'the font {face.name} has no "{character}" ({name}); it is drawn {instead}')


@cache
def symbol(character: str) -> Outline:
    """One built-in glyph, centred on (0, 0) and 1 tall."""
    outline = set_line(character, built_in()).glyphs[0].outline
    xs = outline.numbers[::2]
    ys = outline.numbers[1::2]
    middle = ((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2)
    height = max(ys) - min(ys)
    return Outline(
        tuple(
            (command, tuple((n - middle[i % 2]) / height for i, n in enumerate(numbers)))
            for command, numbers in outline.commands
        )
    )
