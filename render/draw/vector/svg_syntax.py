"""Formats numbers, colours, paths and images as SVG text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from render.base.colour import Colour
from render.base.lazy import Array, np
from render.draw.geometry.paths import CURVE, LINE, MOVE
from render.draw.pixels import Pixels, unpremultiply
from render.draw.shapes import Outline
from render.draw.vector.substitutes import Matrix
from render.draw.viewport import Page

# The most bytes of PNG in one image. libxml2, and so Inkscape, refuses an attribute of 10 MB.
_LARGEST_IMAGE = 2_000_000
# The compressed size of a large image is estimated from about this many of its pixels.
_SAMPLED_PIXELS = 2_000_000
_NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
    'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)
# The attributes that ask a viewer not to smooth an image.
_CRISP = 'image-rendering="optimizeSpeed" style="image-rendering:pixelated" '


def svg_header(page: Page, unit: str, units_per_pixel: float, metadata: str) -> Iterator[str]:
    """Yield the XML declaration, the opening `svg` tag and the metadata."""
    from html import escape

    width, height = page.size_with_bleed
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield (
        f'<svg {_NAMESPACES} viewBox="0 0 {numbers(width, height)}" '
        f'width="{numbers(width * units_per_pixel)}{unit}" '
        f'height="{numbers(height * units_per_pixel)}{unit}">'
    )
    yield f"<metadata>{escape(metadata, quote=False)}</metadata>"


def escape_text(words: str) -> str:
    """Escape text for XML. Control characters become spaces, since XML cannot hold them at all."""
    from html import escape

    return escape(re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", " ", words))


def numbers(*values: float, decimals: int = 3) -> str:
    """Format numbers with spaces between them, and with no trailing zeros."""
    return " ".join(f"{value:z.{decimals}f}".rstrip("0").rstrip(".") for value in values)


def paint(attribute: str, rgba: Sequence[int]) -> str:
    """Format a colour as an attribute such as `fill`, with its opacity if it is translucent."""
    red, green, blue, alpha = rgba
    text = f'{attribute}="{Colour(red, green, blue).hex}"'
    if alpha < 255:
        text += f' {attribute}-opacity="{alpha / 255:.3g}"'
    return text


def outline_data(outline: Outline, decimals: int) -> str:
    """Format an outline as the `d` attribute of a path."""
    return "".join(
        name + numbers(*coordinates, decimals=decimals) for name, coordinates in outline.commands
    )


def path_data(verbs: Array, points: Array, decimals: int) -> str:
    """Format segments of `Paths` as a `d` attribute, in relative commands, which are short.

    Each step is measured from the previous point after rounding, so errors do not add up.
    """
    whole = np.rint(points * 10**decimals)
    whole[1:] -= whole[:-1, 2:].copy()
    # Adding 0.0 turns a negative zero into a plain one.
    steps = (whole / 10**decimals + 0.0).reshape(-1, 6).tolist()
    words = []
    for verb, step in zip(verbs.tolist(), steps, strict=True):
        *_, x, y = step
        if verb == CURVE:
            words.append("c" + numbers(*step, decimals=decimals))
        elif verb == MOVE:
            words.append("m" + numbers(x, y, decimals=decimals))
        elif verb == LINE and x and y:
            words.append("l" + numbers(x, y, decimals=decimals))
        elif verb == LINE and y:
            words.append("v" + numbers(y, decimals=decimals))
        elif verb == LINE:
            words.append("h" + numbers(x, decimals=decimals))
        else:
            words.append("z")
    return "M" + "".join(words)[1:].replace(" -", "-")


def image_elements(
    pixels: Pixels, matrix: Matrix, level: int = 6, is_crisp: bool = True, top: int = 0
) -> Iterator[str]:
    """Yield an image element that holds a PNG, or several bands if one would be too long.

    `matrix` maps the pixels to the page, and `level` is zlib's compression level. `top` is the row
    at which a band starts in the whole image.
    """
    import base64

    height, width, _ = pixels.shape
    # A large image is judged by a few of its rows, so as not to be compressed twice.
    stride = max(1, height * width // _SAMPLED_PIXELS)
    png = _png(pixels[::stride], level)
    if len(png) * stride > _LARGEST_IMAGE and height > 2:
        count = min(height, math.ceil(1.3 * len(png) * stride / _LARGEST_IMAGE))
        edges = np.linspace(0, height, count + 1).astype(int).tolist()
        for first, end in pairwise(edges):
            # Where it hides nothing, an overlap keeps a hairline from showing between them.
            overlap = 1 if end < height and pixels[end, :, 3].min() == 255 else 0
            yield from image_elements(
                pixels[first : end + overlap], matrix, level, is_crisp, top + first
            )
        return
    if stride > 1:
        png = _png(pixels, level)
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    yield (
        f'<image y="{top}" width="{width}" height="{height}" preserveAspectRatio="none" '
        f'transform="matrix({numbers(*matrix, decimals=7)})" '
        f'{_CRISP if is_crisp else ""}xlink:href="{source}"/>'
    )


def _png(pixels: Pixels, level: int) -> bytes:
    import imageio.v3 as imageio

    rgba = unpremultiply(pixels, alpha=True)
    return imageio.imwrite("<bytes>", rgba, extension=".png", compress_level=level)
