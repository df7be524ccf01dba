"""Still images made of pixels: PNG, JPEG and TIFF.

Each is painted and compressed in strips, on several threads, so the whole picture is never in
memory at once.
"""

from __future__ import annotations

import io
from functools import partial
from pathlib import Path
from typing import Self

from render.base import limits
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.export.output import ExportContext, quality_setting
from render.export.png_stream import (
    deflate,
    deflate_values,
    png_parts,
    update_recipe_crc,
    write_parts,
)
from render.export.prepress import PrintableStill, Raster, plates_setting, profile_setting
from render.export.recipe import Chunking
from render.version import VERSION

# PNG


class Png(PrintableStill):
    """A lossless sRGB image of any size, which keeps a transparent background."""

    update_checksum = update_recipe_crc

    plates = plates_setting()

    def write(self, context: ExportContext, path: Path) -> None:
        picture = self.picture(context)
        size = self.sheet.whole.size
        if self.plates:
            encode_plate = partial(deflate_values, has_effects=picture.has_effects)
            for plate in self.rasters(picture, path):
                strips = self.encoded_strips(context, plate, encode_plate)
                parts = png_parts(size, False, strips, self.dpi, context.recipe, is_grey=True)
                write_parts(plate.path, parts)
        else:
            alpha = not picture.background.opaque
            encode = partial(deflate, alpha=alpha, has_effects=picture.has_effects)
            strips = self.painted_strips(context, picture, encode)
            write_parts(path, png_parts(size, alpha, strips, self.dpi, context.recipe))


# JPEG
#
# Pillow encodes each strip as a complete JPEG, with a restart marker after every row of 8 × 8
# blocks. A decoder starts afresh at such a marker, so the strips' compressed data can be joined
# under one header. The markers count from 0 to 7 and then repeat, so a strip of 64 rows, or a
# multiple of that, must always be followed by marker 7.

# A comment segment holds under 64 kB, after a marker and a length of two bytes each.
_JPEG_COMMENTS = Chunking(piece=65_000, gap=4)
_START_OF_FRAME = b"\xff\xc0"
_START_OF_SCAN = b"\xff\xda"
_COMMENT = b"\xff\xfe"
_RESTART_7 = b"\xff\xd7"
_END_OF_IMAGE = b"\xff\xd9"


class _JpegOffsets(NamedTuple):
    """Where two parts of a JPEG file begin."""

    # The segment that gives the image's size.
    frame_header: int
    # The compressed pixels, which follow all the headers.
    data: int


class Jpeg(PrintableStill):
    """A JPEG image with full colour resolution. It has no transparency."""

    chunking = _JPEG_COMMENTS
    has_alpha = False
    row_multiple = 64

    quality: int = quality_setting(95, "This is the usual JPEG scale.")
    profile = profile_setting()

    def resolved(self) -> Self:
        fix = "use png or tiff, or a smaller size"
        limits.JPEG_SIDE.enforce(max(self.sheet.whole), fix, self.place("size"))
        return super().resolved()

    def write(self, context: ExportContext, path: Path) -> None:
        from PIL import Image

        (raster,) = self.rasters(self.picture(context), path)

        def encode(values: Array) -> bytes:
            height, width = values.shape[:2]
            buffer = io.BytesIO()
            Image.frombytes(raster.mode, (width, height), values.tobytes()).save(
                buffer,
                "JPEG",
                dpi=(self.dpi, self.dpi),
                icc_profile=raster.profile,
                quality=self.quality,
                subsampling=0,
                restart_marker_rows=1,
            )
            return buffer.getvalue()

        with path.open("wb") as file:
            for index, strip in enumerate(self.encoded_strips(context, raster, encode)):
                offsets = _find_offsets(strip)
                if index == 0:
                    file.write(self._headers(strip, offsets, context.recipe))
                else:
                    file.write(_RESTART_7)
                file.write(strip[offsets.data : -len(_END_OF_IMAGE)])
            file.write(_END_OF_IMAGE)

    def _headers(self, strip: bytes, offsets: _JpegOffsets, recipe: str) -> bytes:
        """Return the first strip's headers, with the recipe and the whole picture's height."""
        pieces = _JPEG_COMMENTS.split(recipe)
        comments = b"".join(_COMMENT + (len(piece) + 2).to_bytes(2) + piece for piece in pieces)
        before = strip[: offsets.frame_header]
        after = bytearray(strip[offsets.frame_header : offsets.data])
        # The height follows the segment's marker, its length and the number of bits in a sample.
        after[5:7] = self.sheet.whole.height.to_bytes(2)
        return before + comments + after


def _find_offsets(jpeg: bytes) -> _JpegOffsets:
    """Step through a JPEG's segments, each of which begins with a marker and a length."""
    segments: dict[bytes, int] = {}
    offset = 2  # The file opens with a marker that has no length.
    while _START_OF_SCAN not in segments:
        segments[jpeg[offset : offset + 2]] = offset
        offset += 2 + int.from_bytes(jpeg[offset + 2 : offset + 4])
    return _JpegOffsets(segments[_START_OF_FRAME], offset)


# TIFF

# A plain TIFF cannot pass 4 GiB. How well the strips will compress is not known beforehand, so
# BigTIFF is chosen by the size of the raw pixels.
_BIGTIFF_FROM_BYTES = 2**32 - 2**26
# TIFF's photometric interpretation for each of Pillow's modes.
_PHOTOMETRICS = {"L": "minisblack", "RGB": "rgb", "RGBA": "rgb", "CMYK": "separated"}


class Tiff(PrintableStill):
    """A lossless image for print shops. It becomes a BigTIFF from 4 GB of raw pixels."""

    plates = plates_setting()
    profile = profile_setting()

    def write(self, context: ExportContext, path: Path) -> None:
        for raster in self.rasters(self.picture(context), path):
            self._write_raster(context, raster)

    def _write_raster(self, context: ExportContext, raster: Raster) -> None:
        import tifffile
        from zlib_ng import zlib_ng

        width, height = self.sheet.whole.size
        channels = len(raster.mode)
        is_grey = channels == 1

        def compress(values: Array) -> bytes:
            return zlib_ng.compress(np.ascontiguousarray(values).data, 6)

        tifffile.imwrite(
            raster.path,
            self.encoded_strips(context, raster, compress),
            shape=(height, width) if is_grey else (height, width, channels),
            dtype="uint8",
            bigtiff=height * width * channels > _BIGTIFF_FROM_BYTES,
            photometric=_PHOTOMETRICS[raster.mode],
            planarconfig=None if is_grey else "contig",
            extrasamples=["unassalpha"] if raster.mode == "RGBA" else None,
            compression="zlib",
            rowsperstrip=self.strip_rows,
            resolution=(self.dpi, self.dpi),
            resolutionunit="inch",
            iccprofile=raster.profile,
            description=context.recipe,
            software=f"knight-render {VERSION}",
            metadata=None,
        )
