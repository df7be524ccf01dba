"""The grain of a large PDF page, in about a quarter of the bytes that `overlays` would take.

An overlay needs one lossless image for the dark specks and two for the bright ones. Here a single
JPEG holds the signed change of each pixel, around mid-grey. Noise hides what a JPEG loses, and the
change is linear in the image, so a viewer that averages its pixels keeps the mean colour.

PDF has no blend mode that adds, so the change is added in three steps. Painting the image at a low
opacity adds it, but also draws every colour towards mid-grey. A flat ColorBurn then takes black
back to black, and a flat ColorDodge takes white back to white. The vectors below stay as sharp as
before.
"""

from __future__ import annotations

from render.base.lazy import cairo, np
from render.base.limits import EMBEDDED_PIXELS
from render.base.progress import listener
from render.draw.effects.grain import DEPTH, GrainEffect
from render.draw.picture import Group, Picture
from render.draw.raster import cairo_context
from render.draw.raster.painter import LONGEST_SIDE, EffectsPainter, Painter
from render.draw.raster.rasteriser import PLAIN
from render.draw.vector.jpegs import Jpegs

# With fewer pixels than this, the lossless overlay is small enough.
_FEWEST_PIXELS = 4_000_000
# The picture is painted this many pixels at a time.
_STRIP_PIXELS = 2_000_000
# The image's opacity out of 255, for grain up to `_LIGHT_AMOUNT` and for heavier grain. With these
# two, the greys of the burn and the dodge are whole levels, so 8-bit viewers shift no colour.
_LIGHT_OPACITY = 60
_HEAVY_OPACITY = 110
_LIGHT_AMOUNT = 0.45
# The JPEG's quantisation step at every frequency, as a fraction of the grain's depth.
_STEP = 0.5
# PDFium and Poppler round each of the three steps down. This many levels make up for most of that.
_ROUNDING = 0.7


def is_compact_grain(picture: Picture, group: Group) -> bool:
    """Return whether a group is only grain, on a page that is opaque and large enough to gain."""
    area = group.view.visible.within(picture.page.whole)
    is_grain = [type(effect) for effect in group.effects] == [GrainEffect] and not group.shapes
    is_large = _FEWEST_PIXELS <= area.width * area.height <= EMBEDDED_PIXELS.most
    return is_grain and is_large and max(area.size) <= LONGEST_SIDE and picture.background.opaque


def add_grain(cr: cairo_context.Context, picture: Picture, index: int, jpegs: Jpegs) -> None:
    """Draw the grain that is a picture's group at `index`, over the groups below it."""
    from PIL import Image

    group = picture.groups[index]
    (grain,) = group.effects
    assert isinstance(grain, GrainEffect)
    opacity = (_LIGHT_OPACITY if grain.amount <= _LIGHT_AMOUNT else _HEAVY_OPACITY) / 255
    gain = (1 - opacity) / opacity
    # The image's level for each change from -255 to 255.
    levels = np.rint(127.5 + gain * (np.arange(-255, 256) + _ROUNDING))
    levels = levels.clip(0, 255).astype(np.uint8)

    area = group.view.visible.within(picture.page.whole)
    below = Painter(picture._replace(groups=picture.groups[:index]))
    effects = EffectsPainter(group, PLAIN)
    image = Image.new("RGB", area.size)
    for strip in area.split(area.width, _STRIP_PIXELS // area.width):
        listener().drawn(strip.top - area.top, area.height)
        before = below.paint(strip)
        after = before.copy()
        effects.apply(after, strip)
        changes = levels.take(np.subtract(after, before, dtype=np.int16) + 255)
        part = Image.frombuffer("RGB", strip.size, changes.tobytes(), "raw", "BGRX", 0, 1)
        image.paste(part, (0, strip.top - area.top))
    step = max(1, round(_STEP * DEPTH * grain.amount * gain))

    cr.save()
    cr.set_source(jpegs.pattern(image, area, qtables=[[step] * 64] * 2, optimize=True))
    cr.paint_with_alpha(opacity)
    burn = 1 - opacity / 2
    dodge = 1 - (1 - opacity) / burn
    for operator, grey in ((cairo.OPERATOR_COLOR_BURN, burn), (cairo.OPERATOR_COLOR_DODGE, dodge)):
        cr.set_operator(operator)
        cr.set_source_rgb(grey, grey, grey)
        cr.rectangle(*area)
        cr.fill()
    cr.restore()
