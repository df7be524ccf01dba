"""The marks. Each is one file, and one line in this table."""

from render.style.layers.layer import Layer
from render.style.layers.page_layer import PageLayer
from render.style.marks import (
    arrows,
    axes,
    cells,
    dots,
    fill,
    image,
    labels,
    legend,
    links,
    path,
    pieces,
    regions,
    rule,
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
    "axes": axes.AxesMark,
    "text": text.TextMark,
    "legend": legend.LegendMark,
    "rule": rule.RuleMark,
    "image": image.ImageMark,
}
OVERLAY_MARKS = {name: mark for name, mark in MARKS.items() if issubclass(mark, PageLayer)}
