"""Outputs for a press: a plate for each ink, or the colours of a printer's profile."""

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

# An ICC profile's name for its colour space, and Pillow's.
_MODES = {b"CMYK": "CMYK", b"RGB ": "RGB", b"GRAY": "L"}


class Ink(NamedTuple):
    name: str
    colour: Colour


def _read_ink(name: Scalar, node: Node, where: str) -> Ink:
    if not re.fullmatch(r"\w[\w -]{0,40}", name.text):
        cause = f"an ink's name is part of a file's, and {quoted(name.text)} cannot be"
        raise SceneError(cause, "use letters, digits and dashes", name.place)
    return Ink(name.text, ColourType().read(node, where))


class _Inks(ByPath[Ink]):
    noun = "a mapping from each ink's name to its colour"

    def __init__(self) -> None:
        example = '{pink: "#ff48b0", blue: "#0078bf"}'
        super().__init__(_read_ink, lambda ink: (ink.name, ink.colour.hex), example)


class ProfileType(AssetType):
    noun = "an ICC output profile"
    example = "ISOcoated_v2.icc"
    what = "printer's (output) profile"
    endings = ".icc or .icm"
    limit = limits.PROFILE_BYTES

    def accepts(self, data: bytes) -> bool:
        from PIL import ImageCms

        if data[36:40] != b"acsp" or data[12:16] != b"prtr" or data[16:20] not in _MODES:
            return False
        try:
            _transform(data)
        except (ImageCms.PyCMSError, OSError):
            return False
        return True


@lru_cache(maxsize=2)
def _transform(profile: bytes) -> Any:
    """Relative colorimetric, with black point compensation, as print shops expect."""
    from PIL import ImageCms

    return ImageCms.buildTransform(
        ImageCms.createProfile("sRGB"),
        ImageCms.ImageCmsProfile(io.BytesIO(profile)),
        "RGB",
        _MODES[profile[16:20]],
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
        ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,  # which threads would share
    )


def plates_key() -> Any:
    about = (
        "Writes NAME.INK.EXT for each, in grey, with black for full ink. Multiplied on the "
        "background, which is the paper, they come as near to the picture as they can."
    )
    return optional_setting(_Inks(), {}, about)


def profile_key() -> Any:
    about = "Converts to this profile, usually CMYK, and embeds it. A PDF then holds an image."
    return optional_setting(Nullable(ProfileType()), None, about)


class Raster(NamedTuple):
    """One file's pixels. `mode` is Pillow's, and `read` gives rows × columns × channels."""

    path: Path
    mode: str
    profile: bytes | None
    read: Callable[[Tile], Array]


class Printable(Still):
    """A format declares whichever of these two it takes."""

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
        return bool(self.plates or self.profile)

    @property
    def keeps_alpha(self) -> bool:
        return self.has_alpha and not self.is_for_a_press

    def files(self, path: Path, duration: float) -> list[Path]:
        return [path.with_suffix(f".{ink.name}{path.suffix}") for ink in self.plates] or [path]

    def obstacle(self, path: Path, is_named: bool) -> str:
        obstacles = (Still.obstacle(self, file, is_named) for file in self.files(path, 0))
        return next(filter(None, obstacles), "")

    def marked(self, picture: Picture) -> Picture:
        from render.draw.crop_marks import on_a_larger_page

        if self.plates:  # each of which gets the marks in full ink, afterwards
            return on_a_larger_page(picture, picture.background)
        return super().marked(picture)

    def rasters(self, picture: Picture, path: Path) -> Iterator[Raster]:
        from render.draw.raster.painter import Painter

        paint = Painter(picture).paint
        if self.plates:
            yield from self._plates(picture, paint, path)
        elif self.profile:
            data = self.profile.data
            yield Raster(
                path, _MODES[data[16:20]], data, lambda tile: _converted(paint(tile), data)
            )
        else:
            alpha = not picture.background.opaque
            mode = "RGBA" if alpha else "RGB"
            yield Raster(path, mode, srgb_profile(), lambda tile: unpremultiply(paint(tile), alpha))

    def _plates(
        self, picture: Picture, paint: Callable[[Tile], Array], path: Path
    ) -> Iterator[Raster]:
        from render.draw import crop_marks
        from render.draw.raster.painter import Painter
        from render.export.separation import Separation

        separation = Separation([ink.colour for ink in self.plates], picture.background)
        marks = Painter(Picture(picture.page, WHITE, (crop_marks.marks(self.page, True),)))

        def read(ink: int, tile: Tile) -> Array:
            plate = separation.plate(ink, paint(tile))
            if self.crop_marks:
                plate = np.minimum(plate, marks.paint(tile)[..., 0])
            return plate[..., None]

        for ink, file in enumerate(self.files(path, 0)):
            yield Raster(file, "L", None, partial(read, ink))

    def encoded(
        self, context: ExportContext, raster: Raster, encode: Callable[[Array], T]
    ) -> Iterator[T]:
        from render.draw.raster.painter import in_strips

        def work(tile: Tile) -> T:
            return encode(raster.read(tile))

        return in_strips(self.sheet.whole, self.strip_rows, work, context.threads, context.progress)


def _converted(pixels: Array, profile: bytes) -> Array:
    from PIL import Image

    converted = _transform(profile).apply(Image.fromarray(unpremultiply(pixels, alpha=False)))
    return np.atleast_3d(np.asarray(converted))
