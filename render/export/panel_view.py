"""What a web page must know about each panel, to read its squares and to draw them exactly."""

from __future__ import annotations

from typing import Any

from render.base.colour import Colour
from render.base.named_tuple import NamedTuple
from render.sim.run import Run


class PlainSquares(NamedTuple):
    """A finished game that is drawn as whole cells in its factions' colours."""

    # The colour of an empty square and then of each faction's, as they are over the background.
    colours: list[Colour]
    # The outline that the cells are cut at, as an SVG path in the page's pixels, or "".
    clip: str
    # Whether anything else is drawn: on the board, such as labels, or on the page, such as a title.
    has_other_marks: bool
    has_page_marks: bool


class PanelView(NamedTuple):
    """One panel of a still."""

    # As `describe_camera` gives it.
    camera: dict[str, Any]
    run: Run
    # How many rows of the run's table are revealed.
    rows: int
    # None if the panel has no such squares.
    squares: PlainSquares | None
