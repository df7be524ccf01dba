"""The `image` mark: a PNG or JPEG file on the page, decoded with Pillow."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, Self

from render.base import limits
from render.base.lazy import np
from render.draw.pixels import Pixels, premultiply
from render.draw.shapes import Photo, Shape
from render.schema.assets import Asset, AssetType
from render.schema.containers import Either, Nullable
from render.schema.lengths import LengthType, PageLength
from render.schema.nodes import Node, Scalar, word_of
from render.schema.scalars import Choice
from render.schema.sections import setting
from render.style.layers.layer import MarkContext
from render.style.layers.page_layer import EDGE_CLEARANCE, PageLayer, position_setting

# An image with a side of no more than this many pixels is left out.
_SMALLEST_SIDE = 0.01
# The mode in which an image's colour profile is applied, for the modes that do not use RGB.
_PROFILE_MODES = {"CMYK": "CMYK", "L": "L", "LA": "L"}


class ImageType(AssetType):
    """The value type of an image file."""

    noun = "a PNG or JPEG file"
    example = "signature.png"
    what = "picture"
    endings = ".png or .jpg"
    limit = limits.IMAGE_BYTES

    def accepts(self, data: bytes) -> bool:
        return _open_image(data) is not None


class _ImageSizeType(Either):
    """The value type of an image's size: a width, or the word `cover`."""

    def __init__(self) -> None:
        width = LengthType(0, 10, fraction=True, usual=(0.02, 0.6))
        super().__init__(width, float | PageLength, Choice("size", ("cover",)), Scalar)
        self.noun = "a fraction, a length, or cover"

    def read(self, node: Node, where: str) -> Any:
        value_type = self.rich if word_of(node).isalpha() else self.simple
        return value_type.read(node, where)


class ImageMark(PageLayer):
    """An image on the page, such as a logo, a signature or a scan.

    The orientation and the colour profile that are stored in the file are applied.
    """

    file: Asset | None = setting(
        Nullable(ImageType(), ""), None, "The PNG or JPEG file to show, relative to the scene."
    )
    position = position_setting("bottom-right")
    size: float | str = setting(
        _ImageSizeType(),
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
        return self.room_for(width, height, context.view.box)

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
        return _decode(self.file)

    def _size_in_pixels(self, size: float, context: MarkContext) -> tuple[float, float]:
        """Return its width and height on the page, when its `size` is a fraction."""
        rows, columns, _ = self._pixels.shape
        width = size * context.view.box.shorter
        return width, width * rows / columns


@lru_cache(maxsize=2)
def _open_image(data: bytes) -> Any:
    """Return a Pillow image, or None if the data is not a PNG or a JPEG, or is damaged."""
    import warnings

    import PIL.Image

    fix = "use a smaller picture"
    try:
        with warnings.catch_warnings(action="ignore"):
            image = PIL.Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
            limits.IMAGE_PIXELS.enforce(image.width * image.height, fix)
            limits.IMAGE_SIDE.enforce(max(image.size), fix)
            image.load()
    except PIL.Image.DecompressionBombError:
        limits.IMAGE_PIXELS.enforce(float("inf"), fix)
    except (OSError, SyntaxError, ValueError):
        return None
    return image


@lru_cache(maxsize=4)
def _decode(file: Asset) -> Pixels:
    """Return an image file's pixels the right way up, in sRGB, with premultiplied alpha."""
    import PIL.Image
    from PIL import ImageCms, ImageOps

    image = _open_image(file.data)
    profile = image.info.get("icc_profile")
    with suppress(Exception):  # Damaged tags fail in many ways, and leave the pixels as they are.
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # This is 16-bit grey, which Pillow would clip.
        image = PIL.Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    rgba = np.array(image.convert("RGBA"))
    if profile:
        opaque = image.convert(_PROFILE_MODES.get(image.mode, "RGB"))
        with suppress(ImageCms.PyCMSError, OSError):
            srgb = ImageCms.createProfile("sRGB")
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            rgba[..., :3] = ImageCms.profileToProfile(opaque, source, srgb, outputMode="RGB")
    return premultiply(rgba)
