"""The format `dzi`: a Deep Zoom pyramid, which viewers such as OpenSeadragon open.

NAME.dzi is a few lines of XML that give the picture's size, and hold the recipe. The tiles are
NAME_files/LEVEL/COLUMN_ROW.png, where level 0 is one pixel and the last is the whole picture.
"""

from __future__ import annotations

import io
import os
from functools import partial
from pathlib import Path

from render.draw.pixels import Pixels, unpremultiply
from render.export.files.ownership import (
    TILE_SIGNATURE,
    is_clutter,
    is_other_document,
    is_our_level,
)
from render.export.output import LEAST_BYTES_PER_FILE, ExportContext, quality_setting
from render.export.png_stream import deflate, png_parts
from render.export.still import Still
from render.export.web.tiles import (
    OVERLAP,
    TILE_SIDE,
    Level,
    TileIndex,
    encoded_tiles,
    levels_down_to,
    pyramid_memory_bytes,
)
from render.schema.scalars import Choice
from render.schema.sections import setting

_DESCRIPTOR = """\
<?xml version="1.0" encoding="UTF-8"?>
<Image xmlns="http://schemas.microsoft.com/deepzoom/2008" Format="{format}" Overlap="{overlap}" \
TileSize="{side}">
  <Size Width="{width}" Height="{height}"/>
  <Recipe xmlns="urn:knight-render" Tiles="{checksum:08x}">{recipe}</Recipe>
</Image>
"""


class Dzi(Still):
    """A Deep Zoom pyramid of tiles, for a picture that is too large to open as one file."""

    needs_thumbnail = True

    tiles: str = setting(
        Choice("format of tiles", ("png", "jpg"), {"jpeg": "jpg"}),
        "png",
        "The format of the tiles. png is lossless and keeps transparency. jpg is far smaller for "
        "a picture with glow or grain.",
    )
    quality: int = quality_setting(90, "It is the usual JPEG scale, for tiles: jpg.")

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self.tiles == "png":
            unused["quality"] = "PNG tiles are lossless, so it needs tiles: jpg"
        return unused

    @property
    def keeps_alpha(self) -> bool:
        return self.tiles == "png"

    @property
    def opaque_medium(self) -> str:
        return "a jpg tile"

    @property
    def _levels(self) -> list[Level]:
        return levels_down_to(*self.sheet.whole.size, longest_side=1)

    def memory_bytes(self, threads: int) -> float:
        return super().memory_bytes(threads) + pyramid_memory_bytes(self.sheet.whole.width)

    def least_bytes(self, duration: float, steps: int) -> float:
        return LEAST_BYTES_PER_FILE * sum(level.rows * level.columns for level in self._levels)

    def folders(self, path: Path) -> list[Path]:
        return [path.with_name(f"{path.stem}_files")]

    def conflict_at(self, path: Path, is_named: bool) -> str:
        (folder,) = self.folders(path)
        for part in (path, folder):
            if os.path.islink(part):
                return f"{part} is a link, and a pyramid must stay beside its tiles"
        if not is_named and is_other_document(path):
            return f"the pyramid would replace {path}, which render did not write"
        if os.path.isdir(folder):
            for entry in sorted(folder.iterdir()):
                if not (is_our_level(entry) or is_clutter(entry)):
                    return f"{folder} holds other files than tiles that render wrote: {entry.name}"
        elif os.path.exists(folder):
            return f"{folder} is in the way, and is no earlier output"
        return super().conflict_at(path, is_named)

    def intact_recipe(self, path: Path, duration: float) -> str | None:
        recipe = super().intact_recipe(path, duration)
        if recipe is None:
            return None
        checksum = 0
        for number, level in enumerate(self._levels):
            for column in range(level.columns):
                for row in range(level.rows):
                    index = TileIndex(number, column, row)
                    file = self._tile_path(path, index)
                    if not file.is_file():
                        return None
                    checksum = _with_tile(checksum, index, file.read_bytes())
        return recipe if b'Tiles="%08x"' % checksum in path.read_bytes() else None

    def write(self, context: ExportContext, path: Path) -> None:
        picture = self.picture(context)
        if self.tiles == "png":
            alpha = not picture.background.opaque
            encode = partial(_to_png, alpha=alpha, has_effects=picture.has_effects)
        else:
            encode = partial(_to_jpeg, quality=self.quality)
        levels = self._levels
        for number in range(len(levels)):
            self._tile_path(path, TileIndex(number, 0, 0)).parent.mkdir(parents=True)
        strips = self.painted_strips(context, picture, lambda pixels: pixels)
        checksum = 0
        for index, image in encoded_tiles(picture, strips, levels, encode, context.threads):
            self._tile_path(path, index).write_bytes(image)
            checksum = _with_tile(checksum, index, image)
        descriptor = _DESCRIPTOR.format(
            format=self.tiles,
            overlap=OVERLAP,
            side=TILE_SIDE,
            width=levels[0].width,
            height=levels[0].height,
            checksum=checksum,
            recipe=context.recipe,
        )
        path.write_bytes(descriptor.encode())

    def _tile_path(self, path: Path, index: TileIndex) -> Path:
        """Return a tile's file. Deep Zoom counts its levels from the coarsest, unlike `index`."""
        (folder,) = self.folders(path)
        finest = (max(self.sheet.whole.size) - 1).bit_length()
        return folder / str(finest - index.level) / f"{index.column}_{index.row}.{self.tiles}"


def _with_tile(checksum: int, index: TileIndex, image: bytes) -> int:
    """Add a tile to the checksum of a pyramid, which is the same in whatever order they come."""
    from zlib_ng import zlib_ng

    return (checksum + zlib_ng.crc32(image, zlib_ng.crc32(b"%d/%d_%d" % index))) % 2**32


def _to_png(pixels: Pixels, alpha: bool, has_effects: bool) -> bytes:
    height, width = pixels.shape[:2]
    strip = deflate(pixels, alpha, has_effects=has_effects)
    return b"".join(png_parts((width, height), alpha, [strip], recipe=TILE_SIGNATURE))


def _to_jpeg(pixels: Pixels, quality: int) -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    image = Image.fromarray(unpremultiply(pixels, alpha=False))
    image.save(buffer, "JPEG", quality=quality, subsampling=0, comment=TILE_SIGNATURE)
    return buffer.getvalue()
