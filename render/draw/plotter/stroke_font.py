"""Text in single strokes: Allen Hershey's Simplex Roman, fitted to the line that it replaces."""

from __future__ import annotations

import unicodedata
from functools import cache
from typing import Any

from render.base.lazy import np
from render.base.progress import listener
from render.draw.geometry.paths import Polylines
from render.draw.shapes import Text
from render.draw.viewport import Viewport, rotate_points

PenStroke = list[tuple[float, float]]

# Hershey's y coordinates run down the page. A capital is 21 units tall, and stands on y = 9.
_BASELINE = 9
_EM = 30
# The most that a letter is widened, as a factor.
_MOST_STRETCH = 1.1
# Replacements for common punctuation that the font lacks.
_LOOK_ALIKES = str.maketrans("“”„‘’–—−×·•", '"""\'\'---x..')
# The strokes of combining accents, measured from the middle of a letter's top.
_ACCENTS: dict[str, list[PenStroke]] = {
    "\u0300": [[(-3, -7), (1, -3)]],
    "\u0301": [[(-1, -3), (3, -7)]],
    "\u0302": [[(-4, -3), (0, -7), (4, -3)]],
    "\u0303": [[(-5, -4), (-2, -6), (2, -4), (5, -6)]],
    "\u0308": [[(-3, -5), (-3, -4)], [(3, -5), (3, -4)]],
    "\u030a": [[(0, -3), (-2, -5), (0, -7), (2, -5), (0, -3)]],
    "\u030c": [[(-4, -7), (0, -3), (4, -7)]],
}


@cache
def _glyphs() -> dict[str, Any]:
    """Load the font's glyphs, by character."""
    from HersheyFonts import HersheyFonts

    font = HersheyFonts()
    font.load_default_font("futural")
    return dict(font.all_glyphs)


def _letter(character: str) -> tuple[list[PenStroke], float]:
    """Return a character's strokes, from its left edge, and its width, in Hershey's units."""
    if not character.isprintable() and not character.isspace():
        return [], 0
    base, *marks = list(unicodedata.normalize("NFKD", character.translate(_LOOK_ALIKES)))
    if base.isspace():
        base = " "
    if base not in _glyphs():
        listener().warn(f'the pen\'s own letters have no "{character}", so it is drawn as "?"')
        base = "?"
    glyph = _glyphs()[base]
    strokes = [[(x - glyph.left_offset, y) for x, y in stroke] for stroke in glyph.strokes]
    if base == "i" and marks:
        strokes = strokes[-1:]  # An accent replaces the dot.
    top = min((y for stroke in strokes for _, y in stroke), default=0)
    for mark in marks:
        strokes += [
            [(glyph.char_width / 2 + x, top + y) for x, y in accent]
            for accent in _ACCENTS.get(mark, [])
        ]
    if character in "·•":
        strokes = [[(x, y - 8) for x, y in stroke] for stroke in strokes]
    return [stroke for stroke in strokes if len(stroke) > 1], glyph.char_width


def single_strokes(text: Text, view: Viewport) -> Polylines:
    """Return a text as pen strokes in page coordinates, with one figure for each of its lines."""
    points = [np.zeros((0, 2))]
    lengths = []
    figures = []
    for number in np.unique(text.line_of_glyph).tolist():
        letters = list(map(_letter, unicodedata.normalize("NFC", text.strings[number])))
        unit = text.ems[number] / _EM
        natural_width = sum(width for _, width in letters)
        if not (natural_width and unit):
            continue
        # Letters are stretched only a little. Any remaining width goes into the gaps between them.
        wanted_width = text.lengths[number] / unit
        stretch = min(wanted_width / natural_width, _MOST_STRETCH)
        spacing = (wanted_width - natural_width * stretch) / len(letters)
        x = spacing / 2
        for strokes, width in letters:
            for stroke in strokes:
                placed = np.array(stroke) * (stretch, -1) + (x, _BASELINE)
                points.append(
                    text.origins[number] + rotate_points(placed * unit, text.glyphs.turns)
                )
                lengths.append(len(stroke))
                figures.append(number)
            x += width * stretch + spacing
    firsts = np.cumsum([0, *lengths])
    return Polylines(view.to_page(np.concatenate(points)), firsts, np.array(figures, int))
