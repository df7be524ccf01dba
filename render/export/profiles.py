"""Printers' ICC profiles: reading one, and converting colours and pictures to its inks."""

from __future__ import annotations

import io
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from render.base import limits
from render.base.colour import WHITE
from render.base.errors import SceneError
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.pixels import Pixels, unpremultiply
from render.draw.viewport import Tile
from render.schema.assets import Asset, AssetType
from render.schema.nodes import Node

if TYPE_CHECKING:
    from render.draw.picture import Picture

# Where the fields are in an ICC profile's header.
_ICC_DEVICE_CLASS = slice(12, 16)
_ICC_COLOUR_SPACE = slice(16, 20)
_ICC_SIGNATURE = slice(36, 40)
# Pillow's mode for each ICC colour space.
_PILLOW_MODES = {b"CMYK": "CMYK", b"RGB ": "RGB", b"GRAY": "L"}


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


class Press(NamedTuple):
    """The printing press, or other printer, that an ICC profile describes."""

    profile: bytes

    @property
    def mode(self) -> str:
        """Pillow's name for its inks, with one letter for each: L, RGB or CMYK."""
        return _PILLOW_MODES[self.profile[_ICC_COLOUR_SPACE]]

    @property
    def channels(self) -> int:
        """The number of its inks."""
        return len(self.mode)

    @property
    def is_cmyk(self) -> bool:
        """Whether it has four inks, of which the last is black."""
        return self.mode == "CMYK"

    @property
    def description(self) -> str:
        """The name that the profile gives itself."""
        from PIL import ImageCms

        profile = ImageCms.ImageCmsProfile(io.BytesIO(self.profile)).profile
        return (profile.profile_description or "").strip() or "Custom"

    def convert(self, rgb: Array) -> Array:
        """Convert rows × columns × 3 bytes of sRGB to rows × columns × `channels` bytes."""
        from PIL import Image

        return np.atleast_3d(np.asarray(_transform_to(self.profile).apply(Image.fromarray(rgb))))

    def painter(self, picture: Picture) -> Callable[[Tile], Array]:
        """Return a function that paints any tile of an opaque picture in this press's inks.

        To find its black text and lines, the picture is painted again with those in white. The
        difference is how much of each pixel they cover, under whatever was drawn over them.
        """
        from render.draw.black_lines import with_black_lines_in, without_effects
        from render.draw.picture import same
        from render.draw.raster.painter import Painter

        paint = Painter(picture).paint
        plain = without_effects(picture)
        whitened = with_black_lines_in(plain, WHITE)
        if not self.is_cmyk or same(plain, whitened):
            return lambda tile: self.convert(unpremultiply(paint(tile), alpha=False))
        paint_whitened = Painter(whitened).paint
        paint_plain = Painter(plain).paint if picture.has_effects or picture.post_effects else None

        def paint_inks(tile: Tile) -> Array:
            pixels = paint(tile)
            black = paint_plain(tile) if paint_plain else pixels
            coverage = _coverage(black, paint_whitened(tile))
            return self._with_black_ink(unpremultiply(pixels, alpha=False), coverage)

        return paint_inks

    def _with_black_ink(self, rgb: Array, coverage: Array) -> Array:
        """Convert pixels of which a part, from 0 to 255, is the black ink alone."""
        inks = np.array(self.convert(rgb))
        is_covered = coverage > 0
        if not is_covered.any():
            return inks
        colours = rgb[is_covered].astype(np.uint16)
        # A glow or a speck of grain may have made a pixel too light to be covered that much.
        bare = np.maximum(255 - coverage[is_covered], colours.max(axis=1))[:, None]
        around = self.convert((colours * 255 // np.maximum(bare, 1)).astype(np.uint8)[None])[0]
        mixed = (around * bare + 127) // 255
        mixed[:, 3:] += 255 - bare
        inks[is_covered] = mixed
        return inks


def _coverage(black: Pixels, white: Pixels) -> Array:
    """Return how much of each pixel some shapes cover, given them painted in black and in white."""
    gains = np.maximum(white, black) - black
    coverage = np.maximum(np.maximum(gains[..., 0], gains[..., 1]), gains[..., 2])
    # A white shape that multiplies tinted paper is not white, though it covers the whole pixel.
    is_black = (black[..., 0] | black[..., 1] | black[..., 2]) == 0
    coverage[is_black & (coverage > 0)] = 255
    return np.asarray(coverage)
