"""Text as shaped outlines, the same on every machine.

cairo's own text calls depend on the machine's fonts, and may draw ♞ as an empty box.
"""

from __future__ import annotations

from functools import cache, lru_cache
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from render.base.errors import RenderError
from render.base.progress import listener
from render.draw.shapes import Outline

if TYPE_CHECKING:
    from render.draw.text.runs import TextRun

# Their letters are joined, by strokes or by a headline, so a word is never spaced out.
_JOINED_SCRIPTS = "Arab Syrc Nkoo Mand Mong Phag Adlm Rohg Deva Beng Guru Sylo Tirh".split()  # noqa: SIM905


# The height of capitals and digits, in ems. Text is centred on it.
CAP_HEIGHT = 0.73
FONTS = Path(__file__).parents[2] / "fonts"
# A variable font's settings.
FontAxes = tuple[tuple[str, float], ...]


class TextSpacing(NamedTuple):
    """Ems added between letters and to spaces, and the stretches that have tabular figures."""

    spacing: float = 0
    word_spacing: float = 0
    tabular: tuple[tuple[int, int], ...] = ()


_PLAIN = TextSpacing()


class Glyph(NamedTuple):
    outline: Outline
    x: float
    y: float


class TextLine(NamedTuple):
    """In ems, from the left end of the baseline."""

    text: str
    glyphs: tuple[Glyph, ...]
    width: float
    cap_height: float = CAP_HEIGHT


class Typeface:
    def __init__(
        self,
        name: str,
        data: bytes,
        number: int = 0,
        axes: FontAxes = (),
        cap_height: float = CAP_HEIGHT,
    ) -> None:
        import uharfbuzz

        face = uharfbuzz.Face(data, number)
        if not face.glyph_count:
            raise RenderError(f"the font {name} is damaged", "use another .ttf or .otf file")
        self.name = name
        self.font = uharfbuzz.Font(face)
        if axes:
            self.font.set_variations(dict(axes))
        self.cap_height = cap_height
        self.em = face.upem
        self._outlines: dict[int, Outline] = {}

    def has(self, character: str) -> bool:
        """Whether it has an outline for it. A font of colour emoji may have only bitmaps."""
        if not character.isprintable() or "\ufe00" <= character <= "\ufe0f":
            return True  # these only steer the shaping
        glyph = self.font.get_nominal_glyph(ord(character))
        return bool(glyph) and (character == " " or bool(self.outline(glyph).commands))

    def outline(self, glyph: int) -> Outline:
        if glyph not in self._outlines:
            pen = _Pen(self.em)
            self.font.draw_glyph_with_pen(glyph, pen)
            self._outlines[glyph] = Outline(tuple(pen.commands))
        return self._outlines[glyph]

    def shape(
        self, text: str, run: TextRun, x: float, setting: TextSpacing
    ) -> tuple[list[Glyph], float]:
        """The glyphs of one run, set from `x`, and where the next run starts."""
        import uharfbuzz

        spacing = setting.spacing
        buffer = uharfbuzz.Buffer()
        # With the whole line around it, a word that changes font still joins up.
        buffer.add_codepoints(list(map(ord, text)), run.start, run.end - run.start)
        buffer.language = "und"  # or it is taken from the machine's locale
        buffer.direction = "rtl" if run.level % 2 else "ltr"
        if run.script:
            buffer.script = run.script
        buffer.guess_segment_properties()
        is_joined = run.script in _JOINED_SCRIPTS
        features: dict[str, Any] = {"liga": is_joined or not spacing}
        if setting.tabular:
            features["tnum"] = [(start, end, True) for start, end in setting.tabular]
        uharfbuzz.shape(self.font, buffer, features)
        infos = buffer.glyph_infos
        glyphs = []
        for index, (info, at) in enumerate(zip(infos, buffer.glyph_positions, strict=True)):
            outline = self.outline(info.codepoint)
            glyphs.append(Glyph(outline, x + at.x_offset / self.em, at.y_offset / self.em))
            x += at.x_advance / self.em
            if setting.word_spacing and text[info.cluster] == " ":
                x += setting.word_spacing
            if spacing and index + 1 < len(infos):
                neighbours = (info.cluster, infos[index + 1].cluster)
                if _may_part(text, neighbours, is_joined):
                    x += spacing
        return glyphs, x + spacing


def _may_part(text: str, clusters: tuple[int, int], is_joined: bool) -> bool:
    left, right = clusters
    if left == right or not text[left].isprintable():
        return False
    is_inside_word = not any(text[at].isspace() or text[at].isdigit() for at in clusters)
    return not (is_joined and is_inside_word)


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
    return Typeface("DejaVu Sans", (FONTS / "DejaVuSans.ttf").read_bytes())


typeface = lru_cache(maxsize=16)(Typeface)


def set_line(text: str, face: Typeface, setting: TextSpacing = _PLAIN) -> TextLine:
    """Characters that `face` lacks come from the built-in font, with a warning."""
    line, missing = _set_line(text, face, setting)
    for character in missing:
        _warn_missing(character, face)
    return line


@lru_cache(maxsize=4096)  # a film sets the same words and labels in every frame
def _set_line(text: str, face: Typeface, setting: TextSpacing) -> tuple[TextLine, list[str]]:
    from render.draw.text.runs import text_runs

    missing: list[str] = []
    glyphs: list[Glyph] = []
    x = 0.0
    plain = text.replace("\t", " ")
    if not plain:
        return TextLine(text, (), 0), missing
    for run in text_runs(plain, face.has):
        own_face = face
        if not run.in_font:
            own_face = built_in()
            missing += filterfalse(face.has, plain[run.start : run.end])
        shaped, x = own_face.shape(plain, run, x, setting)
        glyphs += shaped
    return TextLine(text, tuple(glyphs), x - setting.spacing, face.cap_height), missing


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
    commands = [
        (command, tuple((n - middle[i % 2]) / height for i, n in enumerate(numbers)))
        for command, numbers in outline.commands
    ]
    return Outline(tuple(commands))
