"""The marks: the ways in which a layer can draw.

Each mark is a subclass of `Layer` in a module of its own, and has one line in `MARKS`. Its class
docstring and the help texts of its settings are shown to users.

To write a mark, start from a similar one. `dots` draws an item on each square, `path` draws lines
along the moves, and `rule` is the shortest of the marks that are fixed to the page.
"""

from render.style.layers.layer import Layer
from render.style.layers.page_layer import PageLayer
from render.style.marks import (
    arrows,
    axes,
    cells,
    dots,
    fill,
    frames,
    image,
    labels,
    legend,
    line,
    links,
    path,
    pieces,
    regions,
    rule,
    scale,
    text,
)

MARKS: dict[str, type[Layer]] = {
    "path": path.PathMark,
    "cells": cells.CellsMark,
    "dots": dots.DotsMark,
    "fill": fill.FillMark,
    "regions": regions.RegionsMark,
    "links": links.LinksMark,
    "labels": labels.LabelsMark,
    "pieces": pieces.PiecesMark,
    "arrows": arrows.ArrowsMark,
    "line": line.LineMark,
    "axes": axes.AxesMark,
    "frames": frames.FramesMark,
    "text": text.TextMark,
    "legend": legend.LegendMark,
    "scale": scale.ScaleMark,
    "rule": rule.RuleMark,
    "image": image.ImageMark,
}
# The marks that are fixed to the page, and so can go in an overlay above all the panels.
OVERLAY_MARKS = {name: mark for name, mark in MARKS.items() if issubclass(mark, PageLayer)}
