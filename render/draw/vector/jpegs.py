"""Puts JPEG images into a PDF that cairo draws.

cairo draws a placeholder of a few pixels, which is replaced once the file is finished. pycairo's
own `set_mime_data` is not used, because it crashes if the PDF outlives the surface that has the
data.
"""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

from render.base.lazy import cairo, np
from render.base.named_tuple import NamedTuple
from render.draw.raster import cairo_context
from render.draw.viewport import Tile

if TYPE_CHECKING:
    from PIL import Image

# A placeholder is one row of RGB pixels, which spell this and then its number.
_SIGNATURE = b"a placeholder for a JPEG"
_NUMBER_BYTES = 3
_COLUMNS = (len(_SIGNATURE) + _NUMBER_BYTES) // 3


class _Jpeg(NamedTuple):
    data: bytes
    size: tuple[int, int]
    # Pillow's name for its channels: RGB or CMYK.
    mode: str


class Jpegs:
    """The JPEG images of one PDF."""

    def __init__(self) -> None:
        # The images, by the bytes of their placeholders.
        self._images: dict[bytes, _Jpeg] = {}

    def pattern(self, image: Image.Image, tile: Tile, **options: Any) -> cairo.SurfacePattern:
        """Return a source that shows an image over a tile. `options` are for Pillow's encoder."""
        file = io.BytesIO()
        image.save(file, "JPEG", subsampling=0, **options)
        placeholder = _SIGNATURE + len(self._images).to_bytes(_NUMBER_BYTES)
        self._images[placeholder] = _Jpeg(file.getvalue(), image.size, image.mode)

        pixels = np.full((1, _COLUMNS, 4), 255, np.uint8)
        pixels[0, :, 2::-1] = np.frombuffer(placeholder, np.uint8).reshape(-1, 3)
        pattern = cairo.SurfacePattern(cairo_context.surface_on(pixels))
        to_placeholder = cairo.Matrix(xx=_COLUMNS / tile.width, yy=1 / tile.height)
        to_placeholder.translate(-tile.left, -tile.top)
        pattern.set_matrix(to_placeholder)
        return pattern

    def put_into(self, pdf: bytes) -> bytes:
        """Return a PDF file with the images in place of their placeholders."""
        if not self._images:
            return pdf
        import pikepdf

        document = pikepdf.open(io.BytesIO(pdf))
        for stream in document.objects:
            if not isinstance(stream, pikepdf.Stream) or stream.get("/Width") != _COLUMNS:
                continue
            if jpeg := self._images.get(stream.read_bytes()):
                stream.write(jpeg.data, filter=pikepdf.Name.DCTDecode)
                stream.Width, stream.Height = jpeg.size
                stream.ColorSpace = pikepdf.Name(f"/Device{jpeg.mode}")
                if jpeg.mode == "CMYK":  # Pillow inverts the inks, as Photoshop does.
                    stream.Decode = [1, 0] * 4
        saved = io.BytesIO()
        document.save(saved, stream_decode_level=pikepdf.StreamDecodeLevel.none)
        return saved.getvalue()
