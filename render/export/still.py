"""`Still`, the base class of formats that hold one picture.

It gives them a physical size, a bleed, crop marks, and painting in horizontal strips, so that a
poster of any size fits in memory.

A new still format implements `write`, and begins it by calling `self.picture(context)`. A raster
format passes that picture to `painted_strips`, and writes each strip as it arrives. A vector format
sets `is_vector_format`, and writes the picture's shapes. To offer plates or a printer's profile,
derive from `PrintableStill` in `prepress.py` instead. `output.py` has the other steps.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, ClassVar, Self, TypeVar

from render.base import limits
from render.base.colour import TRANSPARENT, WHITE, Colour
from render.base.progress import listener
from render.draw.pixels import Pixels
from render.draw.viewport import Page
from render.export.output import ExportContext, Output, scale_setting
from render.export.sizes import Length, PrintLengthType, Size, SizeType, round_half_up, scale_sides
from render.schema.containers import Nullable
from render.schema.scalars import Flag, Number, tidy_number
from render.schema.sections import optional_setting, setting

if TYPE_CHECKING:
    from render.draw.picture import Picture

T = TypeVar("T")

# The most pixels in one strip.
_STRIP_PIXELS = 3_000_000
# The longer side of a draft, in pixels.
_DRAFT_SIDE = 720


class Still(Output):
    """An output that is a single picture."""

    # Whether the format normally holds shapes rather than pixels. See also `is_vector`.
    is_vector_format: ClassVar[bool] = False
    # Whether the format can hold transparency. See also `keeps_alpha`.
    has_alpha: ClassVar[bool] = True
    # Every strip but the last has a multiple of this many rows.
    row_multiple: ClassVar[int] = 1

    size: Size = setting(
        SizeType(),
        4320,
        "The size of the picture, in pixels or as a paper size. Any bleed is added outside it.",
    )
    dpi: float = setting(
        Number(1, 20_000, usual=(72, 600), unit="pixels an inch"),
        300,
        "The print resolution, in pixels per inch.",
    )
    bleed: Length = setting(
        PrintLengthType(), 0, "The width of extra picture on every side, for the printer to trim."
    )
    time: float | None = setting(
        Nullable(Number(0, usual=(0, 10), unit="seconds")),
        None,
        "The moment of the animation to show. Without it, the picture ignores the animation. "
        "Outside a loop, a track that is a plain list runs up to one frame ahead in a film, so "
        "the still may differ slightly from that film's frame.",
        "seconds",
    )
    crop_marks: bool = optional_setting(
        Flag(),
        False,
        "Whether to add crop marks outside the bleed, which makes the page larger. Plates get "
        "registration marks as well.",
    )
    scale: float = scale_setting()

    def resolved(self) -> Self:
        if self.page.trimmed.shorter < 1:
            cause = f"{self.size.text} is less than a pixel at {tidy_number(self.dpi)} dpi"
            raise self.error("size", cause, "use a larger size or dpi")
        longest_side = max(self.sheet.whole)
        limits.STILL_SIDE.enforce(longest_side, "use a smaller size or dpi", self.place("size"))
        return super().resolved()

    def check_duration(self, duration: float | None) -> None:
        if duration is not None and self.time is not None and self.time > duration + 1e-9:
            cause = f"the time {tidy_number(self.time)} is after the animation ends"
            raise self.error("time", cause, f"use {tidy_number(round(duration, 9))} at most")

    @property
    def page(self) -> Page:
        """The page that the scene is drawn on, in pixels. Only a vector page keeps fractions."""
        lengths = (self.size.width, self.size.height, self.bleed)
        width, height, bleed = [length.pixels(self.dpi) for length in lengths]
        matte = None if self.keeps_alpha else WHITE
        page = Page(width, height, bleed, self.is_vector, matte, self.dpi, self.scale)
        if self.is_vector:
            return page
        width, height, bleed = map(round_half_up, (width, height, bleed))
        return page._replace(width=width, height=height, bleed=bleed)

    @property
    def sheet(self) -> Page:
        """The whole page in the file: `page`, with room for crop marks if there are any."""
        if not self.crop_marks:
            return self.page
        from render.draw.crop_marks import page_with_slug

        return page_with_slug(self.page)

    @property
    def is_vector(self) -> bool:
        """Whether the file holds shapes rather than pixels, with these settings."""
        return self.is_vector_format

    @property
    def keeps_alpha(self) -> bool:
        """Whether the file keeps transparency, with these settings."""
        return self.has_alpha

    @property
    def opaque_medium(self) -> str:
        """What to blame in a warning, if the file does not keep transparency."""
        return "a press" if self.has_alpha else self.format

    def drafted(self) -> Self:
        page = self.page
        zoom = min(1, _DRAFT_SIDE / max(page.size))
        size = Size.in_pixels(*scale_sides(page.size, zoom))
        bleed = Length(round_half_up(page.bleed * zoom), "px")
        return self.replace(size=size, bleed=bleed, scale=self.scale * zoom)

    def memory_bytes(self, threads: int) -> float:
        if self.is_vector:
            return 0
        whole = self.sheet.whole
        rows_in_memory = min(whole.height, self.strip_rows * threads)
        return 16 * whole.width * rows_in_memory

    def least_bytes(self, duration: float, steps: int) -> float:
        if self.is_vector:
            return 0
        # Deflate cannot do better than about 1,000 to 1.
        return self.page.width * self.page.height * 3 / 1000

    def picture(self, context: ExportContext) -> Picture:
        """Return the picture to write, with any crop marks. Warn if its transparency is lost."""
        picture = context.picture(self.page, self.time)
        return self.finished(picture, context.background_at(self.time))

    def finished(self, picture: Picture, background: Colour) -> Picture:
        """Add any crop marks, and warn if the scene's own `background` loses its alpha."""
        if not self.keeps_alpha and not background.opaque:
            cause = f"{self.opaque_medium} has no transparency"
            listener().warn(f"{cause}, so the background is on white")
        return self.with_crop_marks(picture) if self.crop_marks else picture

    def with_crop_marks(self, picture: Picture) -> Picture:
        """Return the picture in the middle of the larger `sheet`, with crop marks around it."""
        from render.draw.crop_marks import marks, on_a_larger_page

        background = WHITE if picture.background.opaque else TRANSPARENT
        larger = on_a_larger_page(picture, background)
        return larger.with_group(marks(picture.page, with_targets=False))

    @property
    def strip_rows(self) -> int:
        """The height of a strip, in pixels.

        It depends on the size alone, so that the file's bytes do not vary with the number of cores.
        """
        whole = self.sheet.whole
        rows = min(_STRIP_PIXELS // whole.width, max(576, whole.height // 8))
        return max(1, rows // self.row_multiple) * self.row_multiple

    def painted_strips(
        self, context: ExportContext, picture: Picture, encode: Callable[[Pixels], T]
    ) -> Iterator[T]:
        """Paint and `encode` strips on several threads, and yield the results from the top down."""
        from render.draw.raster.painter import paint_strips

        return paint_strips(picture, self.strip_rows, encode, context.threads, context.progress)


@cache
def srgb_profile() -> bytes:
    """Return an ICC profile for sRGB, with the same bytes every time."""
    from PIL import ImageCms

    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    # The header holds the time at which the profile was made. Fix that at 1 January 2000.
    profile[24:36] = b"\x07\xd0\x00\x01\x00\x01" + bytes(6)
    return bytes(profile)
