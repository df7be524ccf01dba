from __future__ import annotations

import io
from pathlib import Path
from typing import Self

from render.base import limits
from render.base.lazy import Array
from render.export.output import ExportContext
from render.export.prepress import Printable, profile_key
from render.export.recipe import Chunking
from render.export.video.film import quality_key

_COMMENTS = Chunking(piece=65_000, gap=4)
_FRAME_HEADER = 0xC0
_SCAN = 0xDA
_LAST_RESTART = b"\xff\xd7"
_END = b"\xff\xd9"


class Jpeg(Printable):
    """With full colour resolution. No transparency."""

    chunking = _COMMENTS
    has_alpha = False
    # Each row of 8 × 8 blocks ends in one of 8 restart markers, so strips of 64 rows join up.
    row_multiple = 64

    quality: int = quality_key(95, "The JPEG quality.")
    profile = profile_key()

    def resolved(self) -> Self:
        if max(self.sheet.whole) > limits.JPEG_SIDE.most:
            cause = f"a JPEG is at most {limits.JPEG_SIDE.most:,} pixels a side"
            raise self.error("size", cause, "use png or tiff, or a smaller size")
        return super().resolved()

    def write(self, context: ExportContext, path: Path) -> None:
        from PIL import Image

        (raster,) = self.rasters(self.picture(context), path)
        options = {"quality": self.quality, "subsampling": 0, "restart_marker_rows": 1}

        def encode(values: Array) -> bytes:
            file = io.BytesIO()
            image = Image.frombytes(raster.mode, values.shape[1::-1], values.tobytes())
            image.save(
                file, "JPEG", dpi=(self.dpi, self.dpi), icc_profile=raster.profile, **options
            )
            return file.getvalue()

        with path.open("wb") as file:
            for strip in self.encoded(context, raster, encode):
                starts = _segment_starts(strip)
                if file.tell():
                    file.write(_LAST_RESTART)
                else:
                    file.write(self._header(strip, starts, context.recipe))
                file.write(strip[starts[0] : -len(_END)])
            file.write(_END)

    def _header(self, strip: bytes, starts: dict[int, int], recipe: str) -> bytes:
        """The first strip's, with the whole picture's height and the recipe."""
        at = starts[_FRAME_HEADER]
        height = self.sheet.whole.height.to_bytes(2)
        pieces = _COMMENTS.pieces(recipe)
        comments = b"".join(b"\xff\xfe" + (len(p) + 2).to_bytes(2) + p for p in pieces)
        return strip[:at] + comments + strip[at : at + 5] + height + strip[at + 7 : starts[0]]


def _segment_starts(jpeg: bytes) -> dict[int, int]:
    """Where each marker is, and under 0 where the picture's data begins."""
    starts: dict[int, int] = {}
    at = 2
    while _SCAN not in starts:
        starts[jpeg[at + 1]] = at
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    return {**starts, 0: at}
