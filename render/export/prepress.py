"""Stills for a printing press: a grey plate for each ink, or colours converted to an ICC profile.

A format that derives from `PrintableStill` declares `plates_setting()`, `profile_setting()` or
both. Its `write` then loops over `rasters`, and writes one file for each from `encoded_strips`.
The same loop serves for an ordinary sRGB picture, which is a single raster.
"""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from render.base import limits
from render.base.colour import WHITE, Colour
from render.base.errors import SceneError, quoted
from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.picture import Picture
from render.draw.pixels import unpremultiply
from render.draw.viewport import Tile
from render.export.output import ExportContext
from render.export.still import Still, srgb_profile
from render.schema.assets import Asset, AssetType
from render.schema.colours import ColourType
from render.schema.containers import ByPath, Nullable
from render.schema.nodes import Node, Scalar
from render.schema.sections import optional_setting

T = TypeVar("T")

# Where the fields are in an ICC profile's header.
_ICC_DEVICE_CLASS = slice(12, 16)
_ICC_COLOUR_SPACE = slice(16, 20)
_ICC_SIGNATURE = slice(36, 40)
# Pillow's mode for each ICC colour space.
_PILLOW_MODES = {b"CMYK": "CMYK", b"RGB ": "RGB", b"GRAY": "L"}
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


class ProfileType(AssetType):
    """The value type of `profile`: a printer's ICC profile that sRGB can be converted to."""

    noun = "an ICC output profile"
    example = "ISOcoated_v2.icc"
    what = "printer's (output) profile"
    endings = ".icc or .icm"
    limit = limits.PROFILE_BYTES

    def accepts(self, data: bytes) -> bool:
        return data[_ICC_SIGNATURE] == b"acsp"

    def read(self, node: Node, where: str) -> Asset:
        profile = super().read(node, where)
        if fault := _fault_of(profile.data):
            cause = f"{profile.name} is not a usable {self.what}, since {fault}"
            fix = "ask the print shop for its own, or remove profile to keep the colours in sRGB"
            raise SceneError(cause, fix, node.place)
        return profile


@lru_cache(maxsize=2)
def _fault_of(profile: bytes) -> str:
    """Return why colours cannot be converted to an ICC profile, or "" if they can."""
    from PIL import Image, ImageCms

    if profile[_ICC_DEVICE_CLASS] != b"prtr":
        return "it describes a screen, a camera or a colour space"
    if profile[_ICC_COLOUR_SPACE] not in _PILLOW_MODES:
        return "it is not CMYK, RGB or grey"
    try:
        # Some profiles give a transform, and fail only when it is applied.
        _transform_to(profile).apply(Image.new("RGB", (1, 1)))
    except (ImageCms.PyCMSError, OSError):
        return "it is damaged, or has tables that LittleCMS cannot handle"
    return ""


@lru_cache(maxsize=2)
def _transform_to(profile: bytes) -> Any:
    """Return the colour transform from sRGB to a profile.

    It is relative colorimetric with black point compensation, as print shops expect. Its cache is
    off, because several threads use it at once.
    """
    from PIL import ImageCms

    return ImageCms.buildTransform(
        ImageCms.createProfile("sRGB"),
        ImageCms.ImageCmsProfile(io.BytesIO(profile)),
        "RGB",
        _PILLOW_MODES[profile[_ICC_COLOUR_SPACE]],
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
        ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,
    )


def _convert_to_profile(pixels: Array, profile: bytes) -> Array:
    """Convert opaque pixels to rows × columns × channels, in a profile's colour space."""
    from PIL import Image

    image = Image.fromarray(unpremultiply(pixels, alpha=False))
    return np.atleast_3d(np.asarray(_transform_to(profile).apply(image)))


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
        "embedded in the file. A PDF then holds an image instead of vectors."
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

        if self.plates:  # Each plate gets its marks in full ink, after the separation.
            return on_a_larger_page(picture, picture.background)
        return super().with_crop_marks(picture)

    def rasters(self, picture: Picture, path: Path) -> Iterator[Raster]:
        """Yield a raster for each file to write: one for each plate, or else just one."""
        from render.draw.raster.painter import Painter

        paint = Painter(picture).paint
        if self.plates:
            yield from self._plate_rasters(picture, paint, path)
        elif self.profile:
            profile = self.profile.data
            mode = _PILLOW_MODES[profile[_ICC_COLOUR_SPACE]]
            yield Raster(
                path, mode, profile, lambda tile: _convert_to_profile(paint(tile), profile)
            )
        else:
            alpha = not picture.background.opaque
            mode = "RGBA" if alpha else "RGB"
            yield Raster(path, mode, srgb_profile(), lambda tile: unpremultiply(paint(tile), alpha))

    def _plate_rasters(
        self, picture: Picture, paint: Callable[[Tile], Array], path: Path
    ) -> Iterator[Raster]:
        from render.draw import crop_marks
        from render.draw.raster.painter import Painter
        from render.export.separation import Separation

        separation = Separation([ink.colour for ink in self.plates], picture.background)
        marks = crop_marks.marks(self.page, with_targets=True)
        marks_painter = Painter(Picture(picture.page, WHITE, (marks,)))
        inked: set[int] = set()

        def read(ink: int, tile: Tile) -> Array:
            plate = separation.plate(ink, paint(tile))
            if plate.min() < _FAINTEST_GREY:
                inked.add(ink)
            if self.crop_marks:
                plate = np.minimum(plate, marks_painter.paint(tile)[..., 0])
            return plate[..., None]

        for ink, file in enumerate(self.files(path, duration=0)):
            yield Raster(file, "L", None, partial(read, ink))
            if ink not in inked:  # By now the caller has read the whole plate.
                name, colour = self.plates[ink]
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
