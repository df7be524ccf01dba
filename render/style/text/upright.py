"""Lines of text that stay upright, whichever way the camera turns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from render.base.lattices import Points
from render.base.lazy import np
from render.draw.shapes import Instances, Text
from render.draw.text.glyphs import TextLine
from render.draw.viewport import Viewport, turned

# Type this many pixels an em cannot be read.
ILLEGIBLE = 4.5


def lettering(
    lines: Sequence[TextLine],
    anchors: Points,
    sizes: Any,
    colours: Any,
    view: Viewport,
    align: Any = 0.5,
    turns: float = 0,
) -> Text:
    """One line at each anchor, which is `align` of the way along it. Sizes are ems, in cells."""
    outlines = {id(glyph.outline): glyph.outline for line in lines for glyph in line.glyphs}
    numbers = {identity: number for number, identity in enumerate(outlines)}
    rows = [
        (row, numbers[id(glyph.outline)], glyph.x, glyph.y)
        for row, line in enumerate(lines)
        for glyph in line.glyphs
        if glyph.outline.commands
    ]
    table = np.array(rows, np.float64).reshape(-1, 4)
    owners, which = table[:, :2].astype(int).T
    ems = np.broadcast_to(sizes, len(lines))
    widths = np.array([line.width for line in lines])
    starts = -np.stack([align * widths, [line.cap_height / 2 for line in lines]], axis=1)
    sizes = ems[owners]
    colours = np.broadcast_to(np.asarray(colours, np.uint8), (len(lines), 4))[owners]
    points = anchors[owners] + turned(
        (table[:, 2:] + starts[owners]) * sizes[:, None], turns - view.turns
    )
    glyphs = Instances(list(outlines.values()), which, points, sizes, colours, turns - view.turns)
    origins = anchors + turned(starts * ems[:, None], turns - view.turns)
    return Text(tuple(line.text for line in lines), glyphs, owners, origins, widths * ems, ems)
