"""Stills for a printing press: a grey plate for each ink, or colours converted to an ICC profile.

A format that derives from `PrintableStill` declares `plates_setting()`, `profile_setting()` or
both. Its `write` then loops over `rasters`, and writes one file for each from `encoded_strips`.
The same loop serves for an ordinary sRGB picture, which is a single raster.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from render.base import limits
from render.base.colour import WHITE, Colour
from render.base.errors import SceneError, quoted
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.draw.pixels import unpremultiply
from render.draw.viewport import Tile
from render.export.output import ExportContext
from render.export.profiles import Press, ProfileType
from render.export.still import Still, srgb_profile
from render.schema.assets import Asset
from render.schema.colours import ColourType
from render.schema.containers import ByPath, Nullable
from render.schema.nodes import Node, Scalar
from render.schema.sections import optional_setting

if TYPE_CHECKING:
    from render.draw.picture import Picture

T = TypeVar("T")

# A plate with no grey darker than this, which is 2% of ink, prints nothing.
_FAINTEST_GREY = 250


class Ink(NamedTuple):
    """A spot colour, which is printed from a plate of its own."""

    name: str
    colour: Colour


def _read_ink(name: Scalar, node: Node, where: str) -> Ink:
    if not re.fullmatch(r"\w[\w -]{0,40}", name.text):
        cause = f"an ink's name is part of a file's, and {quoted(name.text)} cannot be"
        raise SceneError(cause, "use letters, digits and dashes", name.place)
    return Ink(name.text, ColourType().read(node, where))


class _InksType(ByPath[Ink]):
    """The value type of `plates`."""

    noun = "a mapping from each ink's name to its colour"

    def __init__(self) -> None:
        example = '{pink: "#ff48b0", blue: "#0078bf"}'
        super().__init__(_read_ink, lambda ink: (ink.name, ink.colour.hex), example)


def plates_setting() -> Any:
    """Declare the setting `plates`."""
    about = (
        "The inks to separate the picture into. Each ink gets a grey file, NAME.INK.EXT, in which "
        "black means full ink. The background is taken as the colour of the paper, and the inks "
        "printed on it come as near to the picture as they can. A mark in an ink's own colour is "
        "solid, on light or dark paper."
    )
    return optional_setting(_InksType(), {}, about)


def profile_setting() -> Any:
    """Declare the setting `profile`."""
    about = (
        "A printer's ICC profile, usually CMYK. The colours are converted to it, and it is "
        "embedded in the file. A PDF keeps its vectors. Text and lines that are pure black use "
        "only the black ink."
    )
    return optional_setting(Nullable(ProfileType()), None, about)


class Raster(NamedTuple):
    """The pixels of one file, which are painted when they are read."""

    path: Path
    # Pillow's name for the channels, with one letter for each: L, RGB, RGBA or CMYK.
    mode: str
    # The ICC profile to embed, if any.
    profile: bytes | None
    # Paints a tile, and returns rows × columns × channels bytes.
    read: Callable[[Tile], Array]


class PrintableStill(Still):
    """A single picture that can be prepared for a printing press."""

    # These are the values in a format that does not declare the setting.
    plates: tuple[Ink, ...] = ()
    profile: Asset | None = None

    def resolved(self) -> Self:
        limits.PLATES.enforce(len(self.plates), "use fewer inks", self.place("plates"))
        if self.plates and self.profile:
            cause = "plates are grey, and so have no colours for a profile to convert"
            raise self.error("profile", cause, "use an output for each")
        return super().resolved()

    @property
    def is_for_a_press(self) -> bool:
        """Whether plates or a profile are set."""
        return bool(self.plates or self.profile)

    @property
    def press(self) -> Press | None:
        """The press that the profile describes, if there is one."""
        return Press(self.profile.data) if self.profile else None

    @property
    def keeps_alpha(self) -> bool:
        return self.has_alpha and not self.is_for_a_press

    def files(self, path: Path, duration: float) -> list[Path]:
        if not self.plates:
            return [path]
        return [path.with_suffix(f".{ink.name}{path.suffix}") for ink in self.plates]

    def conflict_at(self, path: Path, is_named: bool) -> str:
        for file in self.files(path, duration=0):
            if conflict := super().conflict_at(file, is_named):
                return conflict
        return ""

    def with_crop_marks(self, picture: Picture) -> Picture:
        from render.draw.crop_marks import on_a_larger_page

        # The marks must be solid in every ink, so they are added after the separation.
        if self.plates:
            return on_a_larger_page(picture, picture.background)
        if self.press and self.press.is_cmyk:
            return on_a_larger_page(picture, WHITE)
        return super().with_crop_marks(picture)

    def rasters(self, picture: Picture, path: Path) -> Iterator[Raster]:
        """Yield a raster for each file to write: one for each plate, or else just one."""
        from render.draw.raster.painter import Painter

        if self.plates:
            inked: set[str] = set()
            yield from self.plate_rasters(picture, path, inked)
            self.warn_of_blank_plates(inked)  # By now the caller has read every plate.
        elif press := self.press:
            yield Raster(path, press.mode, press.profile, self._ink_painter(picture, press))
        else:
            paint = Painter(picture).paint
            alpha = not picture.background.opaque
            mode = "RGBA" if alpha else "RGB"
            yield Raster(path, mode, srgb_profile(), lambda tile: unpremultiply(paint(tile), alpha))

    def _marks_painter(self, with_targets: bool) -> Callable[[Tile], Array]:
        """Return a function that paints the crop marks alone, from 0 (solid) to 255."""
        from render.draw import crop_marks
        from render.draw.picture import Picture
        from render.draw.raster.painter import Painter

        marks = crop_marks.marks(self.page, with_targets)
        painter = Painter(Picture(self.sheet, WHITE, (marks,)))
        return lambda tile: painter.paint(tile)[..., 0]

    def _ink_painter(self, picture: Picture, press: Press) -> Callable[[Tile], Array]:
        paint = press.painter(picture)
        if not (self.crop_marks and press.is_cmyk):
            return paint
        paint_marks = self._marks_painter(with_targets=False)
        return lambda tile: np.maximum(paint(tile), 255 - paint_marks(tile)[..., None])

    def plate_rasters(self, picture: Picture, path: Path, inked: set[str]) -> Iterator[Raster]:
        """Yield each plate. Reading one that prints anything adds its ink's name to `inked`."""
        from render.draw.raster.painter import Painter
        from render.export.separation import Separation

        paint = Painter(picture).paint
        paint_marks = self._marks_painter(with_targets=True)
        separation = Separation([ink.colour for ink in self.plates], picture.background)

        def read(ink: int, tile: Tile) -> Array:
            plate = separation.plate(ink, paint(tile))
            if plate.min() < _FAINTEST_GREY:
                inked.add(self.plates[ink].name)
            if self.crop_marks:
                plate = np.minimum(plate, paint_marks(tile))
            return plate[..., None]

        for ink, file in enumerate(self.files(path, duration=0)):
            yield Raster(file, "L", None, partial(read, ink))

    def warn_of_blank_plates(self, inked: set[str]) -> None:
        """Warn of each plate whose ink's name is not in `inked`."""
        for name, colour in self.plates:
            if name not in inked:
                listener().warn(
                    f"the plate {name} is blank, since nothing in the picture needs that ink: "
                    f'give a layer the color "{colour.hex}", or remove the plate'
                )

    def encoded_strips(
        self, context: ExportContext, raster: Raster, encode: Callable[[Array], T]
    ) -> Iterator[T]:
        """Read and `encode` a raster's strips on several threads, and yield them from the top."""
        from render.draw.raster.painter import in_strips

        def work(tile: Tile) -> T:
            return encode(raster.read(tile))

        return in_strips(self.sheet.whole, self.strip_rows, work, context.threads, context.progress)
