"""One picture giving way to another."""

from __future__ import annotations

from render.draw.picture import Picture
from render.draw.pixels import Pixels
from render.draw.raster import Painter
from render.draw.viewport import Tile
from render.lazy import np


class Dissolve:
    """A retouch that mixes in `share` of an `earlier` picture, on sRGB values."""

    def __init__(self, earlier: Picture, share: float) -> None:
        self.painter = Painter(earlier)
        self.share = np.float32(share)

    def __call__(self, pixels: Pixels, tile: Tile) -> None:
        earlier = self.painter.paint(tile)
        pixels[:] = pixels * (1 - self.share) + earlier * self.share + 0.5
