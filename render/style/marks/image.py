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
from render.style.layers.layer import (
    MarkContext,
)
from render.style.layers.page_layer import EDGE, PageLayer, position_setting


class ImageType(AssetType):
    noun = "a PNG or JPEG file"
    example = "signature.png"
    what = "picture"
    endings = ".png or .jpg"
    limit = limits.IMAGE_BYTES

    def accepts(self, data: bytes) -> bool:
        return _opened(data) is not None


class _ImageSize(Either):
    def __init__(self) -> None:
        width = LengthType(0, 10, fraction=True, usual=(0.02, 0.6))
        super().__init__(width, float | PageLength, Choice("size", ("cover",)), Scalar)
        self.noun = "a share, a length, or cover"

    def read(self, node: Node, where: str) -> Any:
        return (self.rich if word_of(node).isalpha() else self.simple).read(node, where)


class ImageMark(PageLayer):
    """A logo, a signature or a scan, with its own orientation and colour profile applied."""

    file: Asset | None = setting(Nullable(ImageType(), ""), None, "Relative to the scene.")
    position = position_setting("bottom-right")
    size: float | str = setting(
        _ImageSize(), "12%", "Its width, as a share of the shorter side. cover fills the page."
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

    @property
    def _pixels(self) -> Pixels:
        assert self.file is not None
        return _decoded(self.file)

    def _extent(self, size: float, context: MarkContext) -> tuple[float, float]:
        rows, columns, _ = self._pixels.shape
        width = size * context.view.box.shorter
        return width, width * rows / columns

    def room(self, context: MarkContext) -> dict[str, float]:
        if isinstance(self.size, str):
            return {}
        return self.room_for(*self._extent(self.size, context), context.view.box)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        rows, columns, _ = self._pixels.shape
        if isinstance(self.size, str):
            rect = view.box.grown(view.bleed)
            width = max(rect.width, rect.height * columns / rows)
        else:
            rect = self.placed(
                context, *self._extent(self.size, context), EDGE * view.box.shorter / 2
            )
            width = rect.width
        if min(width, width * rows / columns) > 0.01:
            x, y = view.to_plane(np.array(rect.middle)).tolist()
            yield Photo(self._pixels, (x, y), width / view.cell_size)


@lru_cache(maxsize=2)
def _opened(data: bytes) -> Any:
    """Pillow's image; or None, if it is none or is damaged."""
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
def _decoded(file: Asset) -> Pixels:
    import PIL.Image
    from PIL import ImageCms, ImageOps

    image = _opened(file.data)
    profile = image.info.get("icc_profile")
    with suppress(Exception):  # damaged tags fail in many ways, and leave the pixels as they are
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # 16 bits of grey, which Pillow would clip
        image = PIL.Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    rgba = np.array(image.convert("RGBA"))
    if profile:
        own = image.convert({"CMYK": "CMYK", "L": "L", "LA": "L"}.get(image.mode, "RGB"))
        with suppress(ImageCms.PyCMSError, OSError):
            srgb = ImageCms.createProfile("sRGB")
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            rgba[..., :3] = ImageCms.profileToProfile(own, source, srgb, outputMode="RGB")
    return premultiply(rgba)
