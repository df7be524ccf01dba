"""Text as glyph outlines, shaped by HarfBuzz so that it is the same on every machine.

cairo's own text calls depend on the machine's fonts, and may draw ♞ as an empty box.
"""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from itertools import filterfalse
from typing import TYPE_CHECKING, Any

from render.base.errors import RenderError
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.draw.shapes import Outline
from render.draw.text.directions import Directions, directions_of
from render.draw.text.faces import CAP_HEIGHT, FONTS

if TYPE_CHECKING:
    from render.draw.text.runs import TextRun

# In these scripts, letters are joined by strokes or by a headline, so words are never spaced out.
_JOINED_SCRIPTS = "Arab Syrc Nkoo Mand Mong Phag Adlm Rohg Deva Beng Guru Sylo Tirh".split()  # noqa: SIM905


# The tag and the value of each variation axis of a variable font.
FontAxes = tuple[tuple[str, float], ...]


class TextSpacing(NamedTuple):
    """Adjustments to the spacing of a line of text."""

    # The ems that are added between letters.
    spacing: float = 0
    # The ems that are added to each space.
    word_spacing: float = 0
    # The ranges of characters in which all digits have the same width.
    tabular: tuple[tuple[int, int], ...] = ()


_PLAIN = TextSpacing()


class Glyph(NamedTuple):
    """A glyph's outline and its position, in ems from the left end of the baseline."""

    outline: Outline
    x: float
    y: float


class TextLine(NamedTuple):
    """One shaped line of text. Its lengths are in ems."""

    text: str
    glyphs: tuple[Glyph, ...]
    width: float
    cap_height: float = CAP_HEIGHT


class Typeface:
    """One face of a font at fixed variation axes, loaded for shaping."""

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

    @cached_property
    def measured_cap_height(self) -> float:
        """The height of its letter H in ems, or the usual height if it has no such letter."""
        glyph = self.font.get_nominal_glyph(ord("H"))
        heights = self.outline(glyph).numbers[1::2] if glyph else []
        return max(heights, default=0) or self.cap_height

    def has(self, character: str) -> bool:
        """Return whether the face has an outline for a character. Emoji may be only bitmaps."""
        if not character.isprintable() or "\ufe00" <= character <= "\ufe0f":
            return True  # Control characters and variation selectors only steer the shaping.
        glyph = self.font.get_nominal_glyph(ord(character))
        return bool(glyph) and (character == " " or bool(self.outline(glyph).commands))

    def outline(self, glyph: int) -> Outline:
        """Return the outline of the glyph with this id, in ems."""
        if glyph not in self._outlines:
            pen = OutlinePen(self.em)
            self.font.draw_glyph_with_pen(glyph, pen)
            self._outlines[glyph] = Outline(tuple(pen.commands))
        return self._outlines[glyph]

    def shape(
        self, text: str, run: TextRun, x: float, text_spacing: TextSpacing
    ) -> tuple[list[Glyph], float]:
        """Shape one run of `text` from `x`. Return its glyphs, and where the next run starts."""
        import uharfbuzz

        spacing = text_spacing.spacing
        buffer = uharfbuzz.Buffer()
        # With the whole line around it, a word that changes font still joins up.
        buffer.add_codepoints(list(map(ord, text)), run.start, run.end - run.start)
        buffer.language = "und"  # Otherwise it is taken from the machine's locale.
        buffer.direction = "rtl" if run.is_right_to_left else "ltr"
        if run.script:
            buffer.script = run.script
        buffer.guess_segment_properties()
        is_joined = run.script in _JOINED_SCRIPTS
        features: dict[str, Any] = {"liga": is_joined or not spacing}
        if text_spacing.tabular:
            features["tnum"] = [(start, end, True) for start, end in text_spacing.tabular]
        uharfbuzz.shape(self.font, buffer, features)
        infos = buffer.glyph_infos
        glyphs = []
        for index, (info, position) in enumerate(zip(infos, buffer.glyph_positions, strict=True)):
            outline = self.outline(info.codepoint)
            glyphs.append(
                Glyph(outline, x + position.x_offset / self.em, position.y_offset / self.em)
            )
            x += position.x_advance / self.em
            if text_spacing.word_spacing and text[info.cluster] == " ":
                x += text_spacing.word_spacing
            if spacing and index + 1 < len(infos):
                neighbours = (info.cluster, infos[index + 1].cluster)
                if _allows_letter_spacing(text, neighbours, is_joined):
                    x += spacing
        return glyphs, x + spacing


def _allows_letter_spacing(text: str, clusters: tuple[int, int], is_joined: bool) -> bool:
    """Return whether space may be added between two glyphs, given their indices in `text`."""
    left, right = clusters
    if left == right or not text[left].isprintable():
        return False
    is_inside_word = not any(text[at].isspace() or text[at].isdigit() for at in clusters)
    return not (is_joined and is_inside_word)


class OutlinePen:
    """Collects the commands of an `Outline`, through the pen protocol of HarfBuzz and fontTools."""

    def __init__(self, em: int) -> None:
        self.em = em
        self.commands: list[tuple[str, tuple[float, ...]]] = []

    def _add(self, command: str, *points: Any) -> None:
        self.commands.append((command, tuple(n / self.em for point in points for n in point)))
        self.current_point = points[-1] if points else None

    def moveTo(self, point: Any) -> None:
        """Start a contour."""
        self._add("M", point)

    def lineTo(self, point: Any) -> None:
        """Add a straight line."""
        self._add("L", point)

    def curveTo(self, *points: Any) -> None:
        """Add a cubic Bézier."""
        self._add("C", *points)

    def qCurveTo(self, handle: Any, end: Any) -> None:
        """Add a quadratic Bézier, as the equal cubic."""
        ends: Any = (self.current_point, end)
        handles = ([(p + 2 * h) / 3 for p, h in zip(at, handle, strict=True)] for at in ends)
        self._add("C", *handles, end)

    def closePath(self) -> None:
        """Close the contour."""
        self._add("Z")


@cache
def built_in_typeface() -> Typeface:
    """Return the default typeface, which also supplies the characters that other fonts lack."""
    return Typeface("DejaVu Sans", (FONTS / "DejaVuSans.ttf").read_bytes())


# Loads a typeface, or returns a recent one that had the same arguments.
typeface = lru_cache(maxsize=16)(Typeface)


def set_line(
    text: str,
    face: Typeface,
    text_spacing: TextSpacing = _PLAIN,
    directions: Directions | None = None,
) -> TextLine:
    """Shape one line of text.

    Characters that `face` lacks come from the built-in font, with a warning. A line of a longer
    paragraph needs its `directions`, which depend on the whole of that paragraph.
    """
    line, missing = _set_line(text, face, text_spacing, directions)
    for character in missing:
        _warn_missing(character, face)
    return line


@lru_cache(maxsize=4096)  # A film sets the same words and labels in every frame.
def _set_line(
    text: str, face: Typeface, text_spacing: TextSpacing, directions: Directions | None
) -> tuple[TextLine, list[str]]:
    """Return the shaped line, and the characters that `face` lacks."""
    from render.draw.text.runs import text_runs

    missing: list[str] = []
    glyphs: list[Glyph] = []
    x = 0.0
    plain = text.replace("\t", " ")
    if not plain:
        return TextLine(text, (), 0), missing
    for run in text_runs(plain, directions or directions_of(plain), face.has):
        run_face = face
        if not run.in_font:
            run_face = built_in_typeface()
            missing += filterfalse(face.has, plain[run.start : run.end])
        shaped, x = run_face.shape(plain, run, x, text_spacing)
        glyphs += shaped
    return TextLine(text, tuple(glyphs), x - text_spacing.spacing, face.cap_height), missing


def _warn_missing(character: str, face: Typeface) -> None:
    import unicodedata

    name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    instead = (
        f"from {built_in_typeface().name}"
        if built_in_typeface().has(character)
        else "as an empty box"
    )
    listener().warn(f'the font {face.name} has no "{character}" ({name}); it is drawn {instead}')


@cache
def symbol(character: str) -> Outline:
    """Return the outline of one built-in glyph, centred on (0, 0) and scaled to a height of 1."""
    outline = set_line(character, built_in_typeface()).glyphs[0].outline
    xs = outline.numbers[::2]
    ys = outline.numbers[1::2]
    middle = ((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2)
    height = max(ys) - min(ys)
    commands = [
        (command, tuple((n - middle[i % 2]) / height for i, n in enumerate(numbers)))
        for command, numbers in outline.commands
    ]
    return Outline(tuple(commands))
