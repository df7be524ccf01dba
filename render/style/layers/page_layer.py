"""The base class of the marks that are fixed to the page, and the shapes that they draw with.

These marks lay themselves out in page pixels, with y down. Shapes are in cells, so `page_rects`,
`page_lines` and `page_text` convert from the page to the plane.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from render.base.colour import Colour
from render.base.lazy import np
from render.draw.geometry.paths import Paths, Polylines
from render.draw.shapes import Fills, Lines, Text
from render.draw.text.glyphs import TextLine
from render.draw.viewport import Rect, Viewport
from render.sim.run import Simulation
from render.style.layers.layer import Layer, MarkContext, Traits
from render.style.positions import POSITIONS
from render.style.text.paragraphs import Row
from render.style.text.typesetting import upright_text
from render.style.text.wording import Wording, markup_colour

# The space that is kept clear at the page's edges, as a fraction of its shorter side.
EDGE_CLEARANCE = 0.04
# The space on each side of a block in an automatic margin, as a fraction of the shorter side.
_MARGIN_PADDING = 0.04


class PageLayer(Layer):
    """The base class of the marks that stay put on the page, however the camera moves."""

    # A mark declares this with `position_setting`.
    position: str | tuple[float, float]

    @property
    def traits(self) -> Traits:
        return Traits(
            is_on_board=False,
            follows_reveal=False,
            follows_trail=False,
            uses_margin=self._is_in_margin,
        )

    @property
    def _is_in_margin(self) -> bool:
        """Whether the canvas's margin decides where it goes."""
        return isinstance(self.position, str) and self.position != "center"

    def check_emphasis(self, wording: Wording, context: MarkContext) -> None:
        """Add a notice if it has italic or bold words, and they are to be drawn by a pen."""
        if context.under.page.pen and wording.has_emphasis:
            context.notices.append(
                f"{self.path} has italic or bold words, but a pen has only plain letters: "
                "give those words a colour instead, like [these](red)"
            )

    def room_for(self, width: float, height: float, context: MarkContext) -> dict[str, float]:
        """Return the `room` that a block of this size, in pixels, needs at the layer's position."""
        if not isinstance(self.position, str) or self.position == "center":
            return {}
        side = self.position.partition("-")[0]
        extent = height if side in ("top", "bottom") else width
        outer = _MARGIN_PADDING if context.margins.outer is None else context.margins.outer
        return {side: outer + extent / context.view.box.shorter + _MARGIN_PADDING}

    def place_block(self, context: MarkContext, width: float, height: float, gap: float) -> Rect:
        """Return where a block of this size goes at the layer's position. Lengths are in pixels.

        `gap` is the least distance from the edge of the page, if its margin is too small.
        """
        box = context.view.box
        if not isinstance(self.position, str):
            x, y = page_point(box, self.position)
            return Rect(x - width / 2, y - height / 2, width, height)

        across, up = POSITIONS[self.position]
        top, right, bottom, left = (side * box.shorter for side in context.margins.sides)
        margin_x = right if across else left
        margin_y = top if up else bottom
        if up == 0.5:
            inset_x = self._inset(context, margin_x, width, gap)
        else:
            # A block in a corner lines up with the side of the art.
            inset_x = max(margin_x, least_inset(context) * box.shorter)
        inset_y = gap if up == 0.5 else self._inset(context, margin_y, height, gap)
        x = inset_x + across * (box.width - 2 * inset_x - width)
        y = inset_y + (1 - up) * (box.height - 2 * inset_y - height)
        return Rect(box.left + x, box.top + y, width, height)

    def _inset(self, context: MarkContext, margin: float, depth: float, gap: float) -> float:
        """Return the distance from the page's edge to a block of this depth, all in pixels.

        That is the margin's `outer` if it has one. Otherwise the block is centred in the margin, or
        in the part that axes leave clear if it would touch their lettering.
        """
        margins = context.margins
        shorter = context.view.box.shorter
        clear_depths = (free for position, free in margins.clear if position == self.position)
        clear = min(clear_depths, default=math.inf) * shorter
        inset = max((margin - depth) / 2, gap)
        if margins.outer is not None:
            inset = margins.outer * shorter
        elif inset + depth > clear >= depth:
            inset = (clear - depth) / 2
        if inset + depth > clear + 1e-6:
            side = str(self.position).partition("-")[0]
            smaller = "size" if margins.outer is None else "canvas.margin.outer, a smaller size"
            context.notices.append(
                f"{self.path} has no room beside the axes: set canvas.margin.{side} to auto, or "
                f"use a smaller {smaller} or another position"
            )
        return inset


def least_inset(context: MarkContext) -> float:
    """Return how near a corner's block may be to the page's side, as a fraction of the shorter."""
    outer = context.margins.outer
    return EDGE_CLEARANCE if outer is None else outer


def page_point(box: Rect, fractions: tuple[float, float]) -> tuple[float, float]:
    """Return the point, in page pixels, that is these fractions across and up a box."""
    across, up = fractions
    return box.left + across * box.width, box.top + (1 - up) * box.height


def page_rects(view: Viewport, rects: Sequence[Rect], colours: Any) -> Fills:
    """Return filled rectangles of the page, with one colour for them all or a colour for each."""
    paths = _paths_in_plane(view, [rect.corners for rect in rects], closed=True)
    return Fills(paths, np.broadcast_to(np.array(colours, np.uint8), (len(rects), 4)))


def page_lines(
    view: Viewport,
    lines: Sequence[Sequence[Any]],
    colour: Colour,
    width: float,
    closed: bool = False,
) -> Lines:
    """Return stroked lines. Each line is a list of points of the page, and `width` is in pixels."""
    paths = _paths_in_plane(view, lines, closed)
    colours = np.broadcast_to(np.array(colour, np.uint8), (len(lines), 4))
    return Lines(paths, colours, width / view.cell_size, stays_bright=False)


def page_text(
    view: Viewport,
    lines: Sequence[TextLine],
    anchors: Sequence[Any],
    em: float,
    colour: Colour,
    align: Any = 0.5,
) -> Text:
    """Return lines of text, each at a point of the page, with an em of `em` pixels.

    Each anchor is level with the middle of its line's capitals, and `align` of the way along it.
    """
    points = view.to_plane(np.array(anchors, np.float64).reshape(-1, 2))
    text = upright_text(lines, points, em / view.cell_size, colour, view, align)
    return text._replace(glyphs=text.glyphs._replace(may_overlap=True))


def page_rows(
    view: Viewport,
    rows: Sequence[Row],
    anchors: Sequence[tuple[float, float]],
    em: float,
    ink: Colour,
    simulation: Simulation,
) -> Text:
    """Return rows of text in their own styles, with an em of `em` pixels.

    Each anchor is at the left end of its row, level with the middle of the capitals. A colour in
    the markup may name one of the simulation's players.
    """
    pieces = [piece for row in rows for piece in row.pieces]
    starts = [
        (x + piece.x * em, y)
        for row, (x, y) in zip(rows, anchors, strict=True)
        for piece in row.pieces
    ]
    colours = [markup_colour(piece.colour, simulation) if piece.colour else ink for piece in pieces]
    text = upright_text(
        [piece.line for piece in pieces],
        view.to_plane(np.array(starts, np.float64).reshape(-1, 2)),
        np.array([piece.scale * em / view.cell_size for piece in pieces]),
        np.array(colours, np.uint8).reshape(-1, 4),
        view,
        align=0,
    )
    return text._replace(
        glyphs=text.glyphs._replace(may_overlap=True),
        formulas=tuple(index for index, piece in enumerate(pieces) if piece.is_formula),
        title=" ".join(row.words for row in rows),
    )


def _paths_in_plane(view: Viewport, lines: Sequence[Sequence[Any]], closed: bool) -> Paths:
    """Convert lists of points of the page into paths in the plane, with a figure for each list."""
    if closed:
        lines = [[*line, line[0]] for line in lines]
    points = view.to_plane(np.array([point for line in lines for point in line], np.float64))
    starts = np.cumsum([0, *map(len, lines)])
    return Paths.of_lines(Polylines(points, starts, np.arange(len(lines))), closed)
