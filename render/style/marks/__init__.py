"""The marks: the ways in which a layer can draw.

Each mark is a subclass of `Layer` in a module of its own, and has one line in a table below. Its
class docstring and the help texts of its settings are shown to users.

To write a mark, start from a similar one. `dots` draws an item on each square, `path` draws lines
along the moves, and `rule` is the shortest of the marks that are fixed to the page.
"""

from render.base.lazy import LazyTable
from render.style.layers.layer import Layer

_ON_THE_BOARD = {
    "path": "path.PathMark",
    "cells": "cells.CellsMark",
    "dots": "dots.DotsMark",
    "fill": "fill.FillMark",
    "regions": "regions.RegionsMark",
    "links": "links.LinksMark",
    "labels": "labels.LabelsMark",
    "pieces": "pieces.PiecesMark",
    "arrows": "arrows.ArrowsMark",
    "line": "line.LineMark",
    "axes": "axes.AxesMark",
    "frames": "frames.FramesMark",
}
# These are subclasses of `PageLayer`, and so can go in an overlay above all the panels.
_ON_THE_PAGE = {
    "text": "text.TextMark",
    "legend": "legend.LegendMark",
    "scale": "scale.ScaleMark",
    "rule": "rule.RuleMark",
    "image": "image.ImageMark",
}

MARKS: LazyTable[type[Layer]] = LazyTable(__name__, _ON_THE_BOARD | _ON_THE_PAGE)
OVERLAY_MARKS: LazyTable[type[Layer]] = LazyTable(__name__, _ON_THE_PAGE)
