"""The picture that a page holds: a pyramid of WebP tiles, within a budget of bytes.

Its coarsest level is a single image, the *poster*. The page shows that first, and shows only that
if scripts are off. To fit the budget, the tiles become lossy, and then the finest levels go.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

from render.draw.picture import Picture
from render.draw.pixels import Pixels, unpremultiply
from render.export.output import ExportContext
from render.export.still import Still
from render.export.web.columns import to_base64
from render.export.web.tiles import OVERLAP, TILE_SIDE, TileIndex, encoded_tiles, levels_down_to

# The longest side of the poster, in pixels.
_POSTER_SIDE = 1280
_LOSSY_QUALITY = 88
# More than a tile adds to the page's JSON, apart from its image.
_BYTES_PER_ENTRY = 10


class StoredPicture:
    """Paints and compresses a picture. The poster is kept even if it is over `most_bytes`."""

    def __init__(
        self, still: Still, context: ExportContext, picture: Picture, most_bytes: float
    ) -> None:
        self._levels = levels_down_to(*picture.page.whole.size, _POSTER_SIDE)
        self._levels[-1] = self._levels[-1]._replace(tile_side=_POSTER_SIDE)
        self._poster_level = len(self._levels) - 1
        for is_lossy in (False, True):
            self.is_lossy = is_lossy
            # The finest level that is kept.
            self._finest = 0
            # Each tile's image in base 64. Equal images are one string in the page.
            self._tiles: dict[TileIndex, str] = {}
            strips = still.painted_strips(context, picture, lambda pixels: pixels)
            encode = partial(_to_webp, may_be_lossy=is_lossy)
            tiles = encoded_tiles(picture, strips, self._levels, encode, context.threads)
            if self._collect(tiles, most_bytes):
                break

    def _collect(self, tiles: Iterator[tuple[TileIndex, bytes]], most_bytes: float) -> bool:
        """Keep the tiles. Return False, as soon as that is plain, if lossless ones do not fit."""
        seen: set[str] = set()
        total = 0
        for index, image in tiles:
            if index.level < self._finest:
                continue
            text = self._tiles[index] = to_base64(image)
            total += _BYTES_PER_ENTRY + (0 if text in seen else len(text))
            seen.add(text)
            if total > most_bytes and not self.is_lossy:
                return False
            while total > most_bytes and self._finest < self._poster_level:
                self._finest += 1
                self._tiles = {
                    place: tile
                    for place, tile in self._tiles.items()
                    if place.level >= self._finest
                }
                seen = set(self._tiles.values())
                total = _BYTES_PER_ENTRY * len(self._tiles) + sum(map(len, seen))
        return True

    @property
    def finest_size(self) -> tuple[int, int]:
        """The width and the height of the finest level that is kept."""
        return self._levels[self._finest][:2]

    @property
    def poster(self) -> str:
        """The poster, as a data URL."""
        return f"data:image/webp;base64,{self._tiles[TileIndex(self._poster_level, 0, 0)]}"

    def data(self) -> dict[str, Any]:
        """Return all but the poster, as static/stored_picture.js reads it."""
        numbers: dict[str, int] = {}
        levels = {}
        for number in range(self._finest, self._poster_level):
            level = self._levels[number]
            places = ((column, row) for row in range(level.rows) for column in range(level.columns))
            images = (self._tiles[TileIndex(number, *place)] for place in places)
            tiles = [numbers.setdefault(image, len(numbers)) for image in images]
            levels[number] = {"columns": level.columns, "tiles": tiles}
        return {
            "width": self._levels[0].width,
            "height": self._levels[0].height,
            "side": TILE_SIDE,
            "overlap": OVERLAP,
            "finest": self._finest,
            "coarsest": self._poster_level,
            "levels": levels,
            "images": list(numbers),
        }


def _to_webp(pixels: Pixels, may_be_lossy: bool) -> bytes:
    """Compress opaque pixels. Flat colours are smaller without loss, and so never suffer any."""
    from PIL import Image

    image = Image.fromarray(unpremultiply(pixels, alpha=False))

    def compressed(**options: Any) -> bytes:
        buffer = io.BytesIO()
        image.save(buffer, "WEBP", **options)
        return buffer.getvalue()

    # For a lossless image, `quality` and `method` are both measures of effort.
    versions = [compressed(lossless=True, quality=20, method=1)]
    if may_be_lossy:
        versions.append(compressed(quality=_LOSSY_QUALITY, method=2))
    return min(versions, key=len)
