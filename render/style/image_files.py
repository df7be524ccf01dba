"""Picture files that a scene names: their value type, and decoding them with Pillow."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from render.base import limits
from render.base.errors import RenderError, near_miss
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.pixels import Pixels
from render.schema.assets import Asset, AssetType, resolve_path
from render.schema.nodes import MappingNode, Node, Plain, word_of

IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".gif", ".bmp")
# The one picture that comes with the program. A scene names it with no folder and no ending.
_BUILT_IN = Path(__file__).parents[1] / "pictures/carved-knight.jpg"
# Pillow is held to these, since it reads some other formats by running a program.
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "GIF", "BMP")
# How files of those formats begin. A TIFF has either of two byte orders.
_OPENINGS = rb"(?s)\x89PNG|\xff\xd8\xff|RIFF....WEBP|II[*+]\0|MM\0[*+]|GIF8[79]a|BM....\0{4}"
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
# About how many pixels are converted at once.
_BAND_PIXELS = 500_000
_ORIENTATION_TAG = 0x0112
# The tags of a TIFF that say what its samples mean, and two of their values.
_BITS_TAG, _PHOTOMETRIC_TAG, _SAMPLE_FORMAT_TAG = 258, 262, 339
_WHITE_IS_ZERO = 0
_UNSIGNED = (1,)


class _Orientation(NamedTuple):
    """How the pixels that a file stores are turned the right way up."""

    # The name of one of Pillow's transpositions, or "" for none.
    transposition: str
    # Whether the picture's rows are stored as columns, and whether its top one is stored last.
    swaps_axes: bool = False
    starts_at_end: bool = False


# By the value of the Exif tag.
_ORIENTATIONS = {
    2: _Orientation("FLIP_LEFT_RIGHT"),
    3: _Orientation("ROTATE_180", starts_at_end=True),
    4: _Orientation("FLIP_TOP_BOTTOM", starts_at_end=True),
    5: _Orientation("TRANSPOSE", swaps_axes=True),
    6: _Orientation("ROTATE_270", swaps_axes=True),
    7: _Orientation("TRANSVERSE", swaps_axes=True, starts_at_end=True),
    8: _Orientation("ROTATE_90", swaps_axes=True, starts_at_end=True),
}


def built_in_name_like(path: Path) -> str:
    """Return the built-in picture's name if a file's is nearly that, or else ""."""
    return _BUILT_IN.stem if near_miss(path.stem, [_BUILT_IN.stem], likeness=0.8) else ""


class ImageType(AssetType):
    """The value type of an image file."""

    noun = "a picture file"
    example = "signature.png"
    what = "picture"
    endings = ".png, .jpg, .webp, .tiff, .gif or .bmp"
    limit = limits.IMAGE_BYTES

    def read(self, node: Node, where: str) -> Asset:
        if self._is_built_in(node, where):
            return Asset.read(_BUILT_IN, self.limit)
        return super().read(node, where)

    def write(self, value: Asset) -> Plain:
        return _BUILT_IN.stem if value.path == _BUILT_IN else super().write(value)

    def fix_for_unreadable(self, path: Path) -> str:
        if name := built_in_name_like(path):
            return f'did you mean "{name}"?'
        return super().fix_for_unreadable(path)

    def _is_built_in(self, node: Node, where: str) -> bool:
        """Return whether a node names the built-in picture. A file of that name comes first."""
        if isinstance(node, MappingNode):
            return word_of(node.get("sha256")) == Asset.read(_BUILT_IN, self.limit).sha256
        if word_of(node) != _BUILT_IN.stem:
            return False
        return not os.path.isfile(resolve_path(node.place, self.text_of(node, where)))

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


def is_picture(data: bytes) -> bool:
    """Return whether a file begins as a picture does, even one in a format that cannot be read."""
    return any(re.match(opening, data[:4096]) for opening in (_OPENINGS, *_OTHER_FORMATS.values()))


def size_of(file: Asset) -> tuple[int, int]:
    """Return an image file's numbers of columns and of rows, once it is the right way up."""
    image = _open_image(file.data)
    if _orientation_of(file.data).swaps_axes:
        return image.height, image.width
    return image.width, image.height


@lru_cache(maxsize=4)
def decode_image(file: Asset) -> Pixels:
    """Return an image file's pixels the right way up, in sRGB, with premultiplied alpha."""
    columns, rows = size_of(file)
    pixels = np.empty((rows, columns, 4), np.uint8)
    top = 0
    for band in decode_bands(file):
        pixels[top : top + len(band)] = band
        top += len(band)
    return pixels


def decode_bands(file: Asset) -> Iterator[Pixels]:
    """Yield the rows of `decode_image` in bands, from the top, which takes far less memory."""
    import PIL.Image

    image = _open_image(file.data)
    orientation = _orientation_of(file.data)
    converter = _ColourConverter(image, file.data)
    columns, rows = size_of(file)
    band_rows = 1 + _BAND_PIXELS // columns
    for top in range(0, rows, band_rows):
        start, end = top, min(top + band_rows, rows)
        if orientation.starts_at_end:
            start, end = rows - end, rows - start
        box = (start, 0, end, columns) if orientation.swaps_axes else (0, start, columns, end)
        band = image.crop(box)
        if orientation.transposition:
            band = band.transpose(PIL.Image.Transpose[orientation.transposition])
        yield converter.pixels_of(band)


@lru_cache(maxsize=2)
def _orientation_of(data: bytes) -> _Orientation:
    import warnings

    image = _open_image(data)
    # Damaged tags warn or fail in many ways, and leave the pixels as they are.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        return _ORIENTATIONS[image.getexif()[_ORIENTATION_TAG]]
    return _Orientation("")


class _ColourConverter:
    """Converts parts of one image to sRGB, by the profile or the gamma that its file has."""

    def __init__(self, image: Any, data: bytes) -> None:
        from PIL import ImageCms

        info = image.info
        has_colour_key = image.format == "PNG" and image.mode != "P" and "transparency" in info
        self._key_bits = data[_PNG_BIT_DEPTH] if has_colour_key else 0
        self._profile_mode = "L" if _is_deep_grey(image) else _PROFILE_MODES.get(image.mode, "RGB")
        self._tiff_tags = image.tag_v2 if image.format == "TIFF" else {}
        self._transform = None
        self._curve = None
        if profile := info.get("icc_profile"):
            with suppress(ImageCms.PyCMSError, OSError, TypeError):
                source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
                srgb = ImageCms.createProfile("sRGB")
                self._transform = ImageCms.buildTransform(source, srgb, self._profile_mode, "RGB")
        elif info.get("gamma") and "srgb" not in info:
            # This is the PNG specification's decoding exponent. It is 1 for the usual gamma.
            curve = np.linspace(0, 1, 256) ** (1 / (info["gamma"] * _DISPLAY_GAMMA))
            self._curve = np.rint(255 * curve).astype(np.uint8)

    def pixels_of(self, part: Any) -> Pixels:
        """Return a part of the image in sRGB, with premultiplied alpha."""
        import PIL.Image

        is_clear = _matches_colour_key(part, self._key_bits) if self._key_bits else None
        if _is_deep_grey(part):  # Pillow would clip this.
            part = PIL.Image.fromarray(_eight_bit_grey(np.asarray(part), self._tiff_tags))
        rgba = part.convert("RGBA")
        if self._transform:
            alpha = rgba.getchannel("A")
            # Pillow warns if a palette's alphas are dropped in one step.
            source = rgba if part.mode == "P" else part
            rgba = self._transform.apply(source.convert(self._profile_mode))
            rgba.putalpha(alpha)
        elif self._curve is not None:
            rgba = rgba.point(3 * self._curve.tolist() + list(range(256)))
        if is_clear is not None:
            rgba.putalpha(PIL.Image.fromarray(~is_clear))
        pixels = np.frombuffer(rgba.tobytes("raw", "BGRa"), np.uint8)
        return pixels.reshape(part.height, part.width, 4)


def _is_deep_grey(image: Any) -> bool:
    """Return whether an image is grey, with more than 8 bits to a pixel."""
    return bool(image.mode.startswith(("I", "F")))


def _eight_bit_grey(samples: Array, tiff_tags: Mapping[int, Any]) -> Array:
    """Return the samples of a deep grey image as bytes, from black to white.

    Pillow gives them as they are stored, whatever a TIFF's tags say of their depth and direction.
    """
    if samples.dtype.kind == "f":
        levels = np.nan_to_num(samples * 255 + 0.5)
    elif tiff_tags and tiff_tags.get(_SAMPLE_FORMAT_TAG, _UNSIGNED) == _UNSIGNED:
        # Pillow holds 32 bits as signed numbers, even if they have no sign.
        levels = samples.astype(np.uint32) >> (tiff_tags[_BITS_TAG][0] - 8)
    else:
        levels = samples >> 8
    levels = levels.clip(0, 255).astype(np.uint8)
    return np.asarray(255 - levels if tiff_tags.get(_PHOTOMETRIC_TAG) == _WHITE_IS_ZERO else levels)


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
