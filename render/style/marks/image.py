"""The `image` mark: a picture file on the page."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from render.base.lazy import np
from render.draw.pixels import Pixels
from render.draw.shapes import Photo, Shape
from render.schema.assets import Asset
from render.schema.containers import Nullable, WordOrNumber
from render.schema.lengths import LengthType, PageLength
from render.schema.scalars import Choice
from render.schema.sections import setting
from render.style.image_files import ImageType, decode_image
from render.style.layers.layer import MarkContext
from render.style.layers.page_layer import EDGE_CLEARANCE, PageLayer
from render.style.positions import position_setting

# An image with a side of no more than this many pixels is left out.
_SMALLEST_SIDE = 0.01

_SIZE = WordOrNumber(
    LengthType(0, 10, fraction=True, usual=(0.02, 0.6)),
    float | PageLength,
    Choice("size", ("cover",)),
    "a fraction, a length, or cover",
)


class ImageMark(PageLayer):
    """An image on the page, such as a logo, a signature or a scan.

    The orientation, and the colour profile or gamma, that are stored in the file are applied.
    """

    file: Asset | None = setting(
        Nullable(ImageType(), ""),
        None,
        "The PNG, JPEG, WebP, TIFF, GIF or BMP file to show, relative to the scene.",
    )
    position = position_setting("bottom-right")
    size: float | str = setting(
        _SIZE,
        "12%",
        "The image's width, as a fraction of the page's shorter side. cover fills the whole page.",
    )

    def resolved(self) -> Self:
        if self.file is None:
            raise self.error("mark", "an image needs a file", "add one, like file: signature.png")
        return self

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self.size == "cover":
            unused["position"] = "it covers the page"
        return unused

    def room(self, context: MarkContext) -> dict[str, float]:
        if isinstance(self.size, str):
            return {}
        width, height = self._size_in_pixels(self.size, context)
        return self.room_for(width, height, context)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        rows, columns, _ = self._pixels.shape
        if isinstance(self.size, str):  # It covers the page, and the bleed too.
            rect = view.box.grown(view.bleed)
            width = max(rect.width, rect.height * columns / rows)
        else:
            width, height = self._size_in_pixels(self.size, context)
            rect = self.place_block(context, width, height, EDGE_CLEARANCE * view.box.shorter / 2)
        if min(width, width * rows / columns) > _SMALLEST_SIDE:
            x, y = view.to_plane(np.array(rect.middle)).tolist()
            yield Photo(self._pixels, (x, y), width / view.cell_size)

    @property
    def _pixels(self) -> Pixels:
        assert self.file is not None
        return decode_image(self.file)

    def _size_in_pixels(self, size: float, context: MarkContext) -> tuple[float, float]:
        """Return its width and height on the page, when its `size` is a fraction."""
        rows, columns, _ = self._pixels.shape
        width = size * context.view.box.shorter
        return width, width * rows / columns
