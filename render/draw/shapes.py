"""Everything that a group can hold, for use outside this package."""

from render.draw.picture import Inset, draw
from render.draw.primitives import (
    DISC,
    Arcs,
    Fills,
    Grid,
    Image,
    Instances,
    Lines,
    Outline,
    Photo,
    Ribbon,
    Shape,
    Strokes,
    Text,
)

__all__ = [
    "DISC",
    "Arcs",
    "Fills",
    "Grid",
    "Image",
    "Inset",
    "Instances",
    "Lines",
    "Outline",
    "Photo",
    "Ribbon",
    "Shape",
    "Strokes",
    "Text",
    "draw",
]
