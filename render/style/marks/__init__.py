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
    "path": path.Path,
    "cells": cells.Cells,
    "dots": dots.Dots,
    "fill": fill.Fill,
    "regions": regions.Regions,
    "links": links.Links,
    "labels": labels.Labels,
    "pieces": pieces.Pieces,
    "arrows": arrows.Arrows,
    "axes": axes.Axes,
    "text": text.Caption,
    "legend": legend.Legend,
    "rule": rule.Rule,
    "image": image.Image,
}
OVERLAY_MARKS = {name: mark for name, mark in MARKS.items() if issubclass(mark, PageLayer)}
