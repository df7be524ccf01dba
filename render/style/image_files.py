"""Picture files that a scene names: their value type, and decoding them with Pillow."""

from __future__ import annotations

import io
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from render.base import limits
from render.base.errors import RenderError
from render.base.lazy import Array, np
from render.draw.pixels import Pixels, premultiply
from render.schema.assets import Asset, AssetType

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".gif", ".bmp")
# Pillow is held to these, since it reads some other formats by running a program.
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "GIF", "BMP")
# How the files of some formats that cannot be read begin.
_OTHER_FORMATS = {
    "an SVG": rb"(?s)(\xef\xbb\xbf)?\s*(<.*)?<svg",
    "a PDF": rb"%PDF",
    "an EPS": rb"%!PS|\xc5\xd0\xd3\xc6",
    "a Photoshop": rb"8BPS",
    "an AVIF": rb"(?s)....ftypavi",
    "a HEIC": rb"(?s)....ftyp(hei|mif1)",
}
# The mode in which an image's colour profile is applied, for the modes that do not use RGB.
_PROFILE_MODES = {"CMYK": "CMYK", "L": "L", "LA": "L"}
# The offset in a PNG file of the number of bits in each sample.
_PNG_BIT_DEPTH = 24
# The exponent of the display that sRGB is meant for.
_DISPLAY_GAMMA = 2.2


class ImageType(AssetType):
    """The value type of an image file."""

    noun = "a picture file"
    example = "signature.png"
    what = "picture"
    endings = ".png, .jpg, .webp, .tiff, .gif or .bmp"
    limit = limits.IMAGE_BYTES

    def accepts(self, data: bytes) -> bool:
        return _open_image(data) is not None

    def refusal(self, asset: Asset) -> tuple[str, str]:
        for name, opening in _OTHER_FORMATS.items():
            if re.match(opening, asset.data[:4096]):
                cause = f"{asset.name} is {name} file, which render cannot place"
                return cause, "export it as a PNG, and name that"
        return f"{asset.name} is not a picture, or is damaged", f"use a {self.endings} file"


@lru_cache(maxsize=2)
def _open_image(data: bytes) -> Any:
    """Return the first frame of a file as a Pillow image, or None if it cannot be read."""
    import warnings

    import PIL.Image
    from PIL import PngImagePlugin

    # Editors leave megabytes of history in a PNG's XMP. The limit on all its text still holds.
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
    fix = "use a smaller picture"
    try:
        with warnings.catch_warnings(action="ignore"):
            image = PIL.Image.open(io.BytesIO(data), formats=_FORMATS)
            limits.IMAGE_PIXELS.enforce(image.width * image.height, fix)
            limits.IMAGE_SIDE.enforce(max(image.size), fix)
            image.load()
    except PIL.Image.DecompressionBombError:
        limits.IMAGE_PIXELS.enforce(float("inf"), fix)
    except (RenderError, MemoryError):
        raise
    except Exception:  # Each of Pillow's decoders has its own ways to fail on a damaged file.
        return None
    return image


@lru_cache(maxsize=4)
def decode_image(file: Asset) -> Pixels:
    """Return an image file's pixels the right way up, in sRGB, with premultiplied alpha."""
    import PIL.Image
    from PIL import ImageCms, ImageOps

    image = _open_image(file.data)
    info = image.info
    has_colour_key = image.format == "PNG" and image.mode != "P" and "transparency" in info
    with suppress(Exception):  # Damaged tags fail in many ways, and leave the pixels as they are.
        image = ImageOps.exif_transpose(image)
    is_clear = _matches_colour_key(image, file.data[_PNG_BIT_DEPTH]) if has_colour_key else None
    if image.mode.startswith(("I", "F")):  # This is deep grey, which Pillow would clip.
        levels = np.asarray(image) * 255 + 0.5 if image.mode == "F" else np.asarray(image) >> 8
        image = PIL.Image.fromarray(np.nan_to_num(levels).clip(0, 255).astype(np.uint8))
    rgba = np.array(image.convert("RGBA"))
    if is_clear is not None:
        rgba[..., 3] = np.where(is_clear, 0, 255)
    if profile := info.get("icc_profile"):
        opaque = image.convert(_PROFILE_MODES.get(image.mode, "RGB"))
        with suppress(ImageCms.PyCMSError, OSError, TypeError):
            srgb = ImageCms.createProfile("sRGB")
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            rgba[..., :3] = ImageCms.profileToProfile(opaque, source, srgb, outputMode="RGB")
    elif info.get("gamma") and "srgb" not in info:
        # This is the PNG specification's decoding exponent. It is 1 for the usual gamma, 1 / 2.2.
        curve = np.linspace(0, 1, 256) ** (1 / (info["gamma"] * _DISPLAY_GAMMA))
        rgba[..., :3] = np.rint(255 * curve).astype(np.uint8)[rgba[..., :3]]
    return premultiply(rgba)


def _matches_colour_key(image: Any, bits: int) -> Array:
    """Return which pixels of a grey or RGB PNG have the colour that it calls transparent.

    Pillow gives that colour at the file's own depth, but most pixels at 8 bits.
    """
    colour = np.array(image.info["transparency"])
    if image.mode == "RGB":
        return np.asarray((np.asarray(image) == colour >> (bits - 8)).all(axis=-1))
    if image.mode == "1":
        return np.asarray(np.asarray(image) == bool(colour))
    scale = 255 // (2**bits - 1) if bits < 8 else 1
    return np.asarray(np.asarray(image) == colour * scale)
