"""Text in single strokes, fitted to the line that it replaces."""

from __future__ import annotations

from render.base.lazy import np
from render.draw.geometry.paths import Polylines
from render.draw.plotter.letters import BASELINE, EM, letters_of
from render.draw.shapes import Text
from render.draw.viewport import Viewport, rotate_points

# The most that a letter is widened, as a factor.
_MOST_STRETCH = 1.1


def single_strokes(text: Text, view: Viewport) -> Polylines:
    """Return a text as pen strokes in page coordinates, with one figure for each of its lines."""
    points = [np.zeros((0, 2))]
    lengths = []
    figures = []
    for number in np.unique(text.line_of_glyph).tolist():
        letters = letters_of(text.strings[number])
        unit = text.ems[number] / EM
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
                placed = np.array(stroke) * (stretch, -1) + (x, BASELINE)
                points.append(
                    text.origins[number] + rotate_points(placed * unit, text.glyphs.turns)
                )
                lengths.append(len(stroke))
                figures.append(number)
            x += width * stretch + spacing
    firsts = np.cumsum([0, *lengths])
    return Polylines(view.to_page(np.concatenate(points)), firsts, np.array(figures, int))
