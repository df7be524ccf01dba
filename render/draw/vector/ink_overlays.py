"""Glow and additive blends, as images for a PDF in CMYK.

An overlay of `overlays` is right when it is mixed with what is below it in RGB. A press mixes it in
inks, where coloured light over black comes out grey. So here the pixels before and after the step
are converted to inks first, and the overlay is the most transparent one that makes that change.
"""

from __future__ import annotations

from typing import Protocol

from render.base.lazy import Array, cairo, np
from render.base.limits import EMBEDDED_PIXELS
from render.base.progress import listener
from render.draw.effects.grain import GrainEffect
from render.draw.picture import Group, Picture
from render.draw.pixels import unpremultiply
from render.draw.raster import cairo_context
from render.draw.raster.painter import LONGEST_SIDE, Painter
from render.draw.vector.jpegs import Jpegs

# The picture is painted this many pixels at a time.
_STRIP_PIXELS = 1_000_000
# An ink that is nearer than this to none or to solid may fall a few levels short of its change.
# Otherwise a trace of ink that goes away would make the overlay opaque.
_LEAST_ROOM = 24
# The quality of the JPEG that holds the inks. Its errors are faded by the alphas, which are exact.
_QUALITY = 92


class Inks(Protocol):
    """The inks of a press."""

    @property
    def is_cmyk(self) -> bool:
        """Whether it has four inks, of which the last is black."""

    def convert(self, rgb: Array) -> Array:
        """Convert rows × columns × 3 bytes of sRGB to a byte for each ink."""


def is_light(picture: Picture, group: Group) -> bool:
    """Return whether a group glows or adds, on an opaque page that fits in one image."""
    whole = picture.page.whole
    fits = max(whole.size) <= LONGEST_SIDE and whole.width * whole.height <= EMBEDDED_PIXELS.most
    glows = any(not isinstance(effect, GrainEffect) for effect in group.effects)
    adds = group.blend == "add" and bool(group.shapes)
    return (glows or adds) and fits and picture.background.opaque


def add_light(
    cr: cairo_context.Context, picture: Picture, index: int, inks: Inks, jpegs: Jpegs
) -> None:
    """Draw the effects of a picture's group at `index`, and its shapes too if they are added."""
    from PIL import Image

    group = picture.groups[index]
    adds = group.blend == "add"
    below = picture._replace(groups=picture.groups[:index])
    before = Painter(below if adds else below.with_group(group._replace(effects=())))
    step = Painter(below.with_group(group))
    whole = picture.page.whole
    colours = Image.new("CMYK", whole.size)
    mask = cairo.ImageSurface(cairo.FORMAT_A8, *whole.size)
    alphas = np.frombuffer(mask.get_data(), np.uint8).reshape(whole.height, -1)
    for strip in whole.split(whole.width, max(1, _STRIP_PIXELS // whole.width)):
        listener().drawn(strip.top, whole.height)
        pixels = before.paint(strip)
        old = inks.convert(unpremultiply(pixels, alpha=False))
        if adds:
            step.groups[index].draw(pixels, strip)
        step.effects[index].apply(pixels, strip)
        new = inks.convert(unpremultiply(pixels, alpha=False))
        overlay, alphas[strip.slices(whole)] = _overlay(old, new)
        colours.paste(Image.frombytes("CMYK", strip.size, overlay.tobytes()), (0, strip.top))
    mask.mark_dirty()
    cr.set_source(jpegs.pattern(colours, whole, quality=_QUALITY))
    cr.mask_surface(mask)


def _overlay(old: Array, new: Array) -> tuple[Array, Array]:
    """Return the inks and the alphas of the most transparent image that turns `old` into `new`."""
    change = np.subtract(new, old, dtype=np.float32)
    room = np.maximum(np.where(change > 0, 255 - old, old), _LEAST_ROOM)
    alphas = np.ceil(255 * (np.abs(change) / room).max(axis=-1)).clip(0, 255)
    inks = old + change * (255 / np.maximum(alphas, 1))[..., None]
    return np.rint(inks.clip(0, 255)).astype(np.uint8), alphas.astype(np.uint8)
