"""Turns lines of text into a shape that stays upright."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from render.base.lattices import Points
from render.base.lazy import np
from render.draw.shapes import Instances, Text
from render.draw.text.glyphs import TextLine
from render.draw.viewport import Viewport, rotate_points

# Type with an em of this many pixels, or fewer, cannot be read.
ILLEGIBLE_EM = 4.5
# Labels fade out as their em shrinks from this many pixels to that, so that nothing pops in a zoom.
LEGIBLE_EM = 7


def upright_text(
    lines: Sequence[TextLine],
    anchors: Points,
    sizes: Any,
    colours: Any,
    view: Viewport,
    align: Any = 0.5,
    turns: float = 0,
) -> Text:
    """Return a shape of lines of text, which stay upright whichever way the camera turns.

    Args:
        lines: N lines of text.
        anchors: N points of the plane. Each is level with the middle of its line's capitals.
        sizes: The size of an em in cells, for all the lines or for each.
        colours: One colour for all the lines, or N × 4 bytes.
        view: The viewport, whose rotation is undone.
        align: Where along a line its anchor is, from 0 at the left end to 1 at the right.
        turns: A rotation of the lines on the page.
    """
    # Each different outline is listed once, and each visible glyph is an instance of one.
    outlines = {id(glyph.outline): glyph.outline for line in lines for glyph in line.glyphs}
    outline_index = {identity: index for index, identity in enumerate(outlines)}
    rows = [
        (line_index, outline_index[id(glyph.outline)], glyph.x, glyph.y)
        for line_index, line in enumerate(lines)
        for glyph in line.glyphs
        if glyph.outline.commands
    ]
    table = np.array(rows, np.float64).reshape(-1, 4)
    line_of_glyph, outline_of_glyph = table[:, :2].astype(int).T

    # From each line's anchor to the start of its baseline, in ems.
    widths = np.array([line.width for line in lines])
    starts = -np.stack([align * widths, [line.cap_height / 2 for line in lines]], axis=1)
    ems = np.broadcast_to(sizes, len(lines))
    line_colours = np.broadcast_to(np.asarray(colours, np.uint8), (len(lines), 4))
    rotation = turns - view.turns

    glyph_sizes = ems[line_of_glyph]
    glyph_offsets = (table[:, 2:] + starts[line_of_glyph]) * glyph_sizes[:, None]
    glyphs = Instances(
        list(outlines.values()),
        outline_of_glyph,
        anchors[line_of_glyph] + rotate_points(glyph_offsets, rotation),
        glyph_sizes,
        line_colours[line_of_glyph],
        rotation,
    )
    origins = anchors + rotate_points(starts * ems[:, None], rotation)
    strings = tuple(line.text for line in lines)
    return Text(strings, glyphs, line_of_glyph, origins, widths * ems, ems)
