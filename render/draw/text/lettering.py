"""Lettering: centred lines of text as an image, which is cropped to their ink."""

from __future__ import annotations

from collections.abc import Iterator

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.shapes import Outline
from render.draw.text.glyphs import Typeface, set_line

# The pixels along the image's longer side, and the rows that are drawn at once.
_SIDE = 3072
_BAND_ROWS = 256
# The distance from one baseline to the next, in ems.
_LEADING = 1.05
# cairo rounds a path to 256ths of a unit, so ink is measured with an em of this many units.
_MEASURING_EM = 256


class Lettering(NamedTuple):
    """Some glyphs, and the box around their ink. Lengths are in ems, with y up."""

    outlines: tuple[Outline, ...]
    left: float
    bottom: float
    right: float
    top: float

    @property
    def size(self) -> tuple[int, int]:
        """Its image's numbers of columns and of rows."""
        sides = (self.right - self.left, self.top - self.bottom)
        columns, rows = (max(1, round(_SIDE * side / max(sides))) for side in sides)
        return columns, rows

    def bands(self) -> Iterator[Array]:
        """Yield bands of its image from the top, as how much ink covers each pixel, out of 255."""
        from render.draw.raster.cairo_context import context_on, trace

        columns, rows = self.size
        for top in range(0, rows, _BAND_ROWS):
            # cairo needs each row to be a multiple of four bytes.
            coverage = np.zeros((min(_BAND_ROWS, rows - top), columns + -columns % 4), np.uint8)
            cr = context_on(coverage)
            cr.translate(0, -top)
            cr.scale(columns / (self.right - self.left), rows / (self.bottom - self.top))
            cr.translate(-self.left, -self.top)
            for outline in self.outlines:
                trace(cr, outline)
            cr.fill()
            yield coverage[:, :columns]


def lettering(text: str, face: Typeface) -> Lettering | None:
    """Set a text, with a line for each of its lines. Return None if it has no ink."""
    from render.draw.raster.cairo_context import context_on, trace

    outlines = []
    for number, words in enumerate(text.splitlines()):
        line = set_line(words.strip(), face)
        for glyph in line.glyphs:
            origin = (glyph.x - line.width / 2, glyph.y - number * _LEADING)
            outlines.append(glyph.outline.placed(origin, 1))
    cr = context_on(np.zeros((1, 4), np.uint8))
    cr.scale(_MEASURING_EM, _MEASURING_EM)
    for outline in outlines:
        trace(cr, outline)
    left, bottom, right, top = cr.path_extents()
    if left == right or bottom == top:
        return None
    return Lettering(tuple(outlines), left, bottom, right, top)
