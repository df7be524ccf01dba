"""What the still formats share: a physical size, a bleed, and drawing in strips."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import ClassVar, Self, TypeVar

from render.base import limits
from render.base.colour import TRANSPARENT, WHITE
from render.base.progress import listener
from render.draw.picture import Picture
from render.draw.pixels import Pixels
from render.draw.viewport import Page
from render.export.output import ExportContext, Output, scale_setting
from render.export.sizes import Length, PrintLengthType, Size, SizeType, nearest, scaled
from render.schema.containers import Nullable
from render.schema.scalars import Flag, Number, tidy
from render.schema.sections import optional_setting, setting

T = TypeVar("T")

_STRIP_PIXELS = 3_000_000
_DRAFT_SIDE = 720


class Still(Output):
    vector: ClassVar[bool] = False
    has_alpha: ClassVar[bool] = True
    # Strips are a multiple of this many rows.
    row_multiple: ClassVar[int] = 1

    size: Size = setting(
        SizeType(), 4320, "Pixels or a paper size. With a bleed, the trimmed size."
    )
    dpi: float = setting(
        Number(1, 20_000, usual=(72, 600), unit="pixels an inch"), 300, "Pixels an inch."
    )
    bleed: Length = setting(
        PrintLengthType(), 0, "More picture on every side, for the printer to trim."
    )
    time: float | None = setting(
        Nullable(Number(0, usual=(0, 10), unit="seconds")),
        None,
        "Show this moment of the animation, not the scene's own values. It is exactly a film's "
        "frame only in a loop: other films run a little ahead, to end on their last values.",
        "seconds",
    )
    crop_marks: bool = optional_setting(
        Flag(), False, "Outside the bleed, with registration marks on plates. The page grows."
    )
    scale: float = scale_setting()

    def resolved(self) -> Self:
        page = self.page
        if page.trimmed.shorter < 1:
            cause = f"{self.size.text} is less than a pixel at {tidy(self.dpi)} dpi"
            raise self.error("size", cause, "use a larger size or dpi")
        limits.STILL_SIDE.enforce(
            max(self.sheet.whole), "use a smaller size or dpi", self.place("size")
        )
        return super().resolved()

    def check_against(self, duration: float | None) -> None:
        if duration is not None and self.time is not None and self.time > duration:
            cause = f"the time {tidy(self.time)} is after the animation ends"
            raise self.error("time", cause, f"use {tidy(duration)} at most")

    @property
    def page(self) -> Page:
        lengths = (self.size.width, self.size.height, self.bleed)
        width, height, bleed = [length.pixels(self.dpi) for length in lengths]
        page = Page(width, height, bleed, self.is_vector, dpi=self.dpi, scale=self.scale)
        if self.is_vector:
            return page
        width, height, bleed = map(nearest, (width, height, bleed))
        matte = None if self.keeps_alpha else WHITE
        return page._replace(width=width, height=height, bleed=bleed, matte=matte)

    @property
    def sheet(self) -> Page:
        """The file's page, which is larger than the picture's if it has crop marks."""
        if not self.crop_marks:
            return self.page
        from render.draw.crop_marks import grown

        return grown(self.page)

    @property
    def is_vector(self) -> bool:
        return self.vector

    @property
    def keeps_alpha(self) -> bool:
        return self.has_alpha

    def drafted(self) -> Self:
        page = self.page
        zoom = min(1, _DRAFT_SIDE / max(page.size))
        size = Size.in_pixels(*scaled(page.size, zoom))
        bleed = Length(nearest(page.bleed * zoom), "px")
        return self.replace(size=size, bleed=bleed, scale=self.scale * zoom)

    def memory_bytes(self, threads: int) -> float:
        if self.is_vector:
            return 0
        whole = self.sheet.whole
        return 16 * whole.width * min(whole.height, self.strip_rows * threads)

    def least_bytes(self, duration: float, steps: int) -> float:
        # Deflate cannot do better than about 1,000 to 1.
        return 0 if self.is_vector else self.page.width * self.page.height * 3 / 1000

    def picture(self, context: ExportContext) -> Picture:
        if not self.keeps_alpha and not context.background_at(self.time).opaque:
            what = "a press" if self.has_alpha else self.format
            listener().warn(f"{what} has no transparency, so the background is on white")
        picture = context.picture(self.page, self.time)
        return self.marked(picture) if self.crop_marks else picture

    def marked(self, picture: Picture) -> Picture:
        from render.draw.crop_marks import marks, on_a_larger_page

        ground = WHITE if picture.background.opaque else TRANSPARENT
        return on_a_larger_page(picture, ground).with_group(marks(picture.page, with_targets=False))

    @property
    def strip_rows(self) -> int:
        """Set by the size alone, so that the file does not depend on the number of cores."""
        tile = self.sheet.whole
        rows = min(_STRIP_PIXELS // tile.width, max(576, tile.height // 8))
        return max(1, rows // self.row_multiple) * self.row_multiple

    def strips(
        self, context: ExportContext, picture: Picture, encode: Callable[[Pixels], T]
    ) -> Iterator[T]:
        from render.draw.raster.painter import paint_strips

        return paint_strips(picture, self.strip_rows, encode, context.threads, context.progress)


@cache
def srgb_profile() -> bytes:
    from PIL import ImageCms

    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    # The header holds the time at which it was made, which would make every file differ.
    profile[24:36] = b"\x07\xd0\x00\x01\x00\x01" + bytes(6)
    return bytes(profile)
