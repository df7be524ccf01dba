"""One picture giving way to another."""

from __future__ import annotations

from render.draw.picture import FloatPixels, Picture
from render.draw.raster import Painter
from render.draw.viewport import Tile
from render.lazy import np


class Dissolve:
    """An effect that mixes in `share` of an `earlier` picture, on sRGB values."""

    reach = 0

    def __init__(self, earlier: Picture, share: float) -> None:
        self.painter = Painter(earlier)
        self.share = share

    def apply(self, image: FloatPixels, tile: Tile) -> FloatPixels:
        earlier = self.painter.paint(tile) / np.float32(255)
        return np.asarray(image + (earlier - image) * self.share)
