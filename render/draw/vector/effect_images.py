"""What a vector file cannot hold becomes an image, at its layer's place in the stack.

The picture is painted, and each such step is compared with the pixels before it. Its image is the
most transparent one that turns those into the pixels after it. So the layers below stay vectors,
and show through.
"""

from __future__ import annotations

from render.base.colour import TRANSPARENT
from render.base.lazy import np
from render.base.limits import EMBEDDED_PIXELS
from render.base.progress import listener
from render.draw.picture import Group, Picture
from render.draw.pixels import Pixels, flat, least_alphas
from render.draw.raster.painter import LONGEST_SIDE, Painter
from render.draw.shapes import Image
from render.draw.viewport import Tile, Viewport

_STRIP_PIXELS = 2_000_000


def vectors_only(picture: Picture) -> Picture:
    """The same picture with no effects, and with no blend that PDF or SVG lacks."""
    whole = picture.page.whole
    view = Viewport(picture.page.trimmed, (0, 0), 1)
    needy = [index for index, group in enumerate(picture.groups) if _needs_image(group)]
    if needy or picture.post_effects:
        fix = "lower the output's dpi, or use png or tiff"
        EMBEDDED_PIXELS.enforce(whole.width * whole.height, fix)
    if picture.post_effects:
        images = _images(Painter(picture).paint(), whole)
        return Picture(picture.page, TRANSPARENT, (Group("picture", "picture", view, images),))
    if not needy:
        return picture
    overlays = _overlays(picture._replace(groups=picture.groups[: needy[-1] + 1]), needy)
    groups = []
    for index, group in enumerate(picture.groups):
        name = group.name
        if index not in overlays or (group.shapes and group.blend != "add"):
            groups.append(group._replace(effects=()))
            name += " glow"
        if index in overlays:
            groups.append(Group(f"{group.id}.image", name, view, _images(overlays[index], whole)))
    return picture._replace(groups=tuple(groups))


def _needs_image(group: Group) -> bool:
    return bool(group.effects or (group.blend == "add" and group.shapes))


def _overlays(picture: Picture, needy: list[int]) -> dict[int, Pixels]:
    whole = picture.page.whole
    overlays = {index: np.zeros((whole.height, whole.width, 4), np.uint8) for index in needy}
    plain = Painter(picture)
    for strip in whole.split(LONGEST_SIDE, _STRIP_PIXELS // min(whole.width, LONGEST_SIDE)):
        listener().drawn(strip.top, whole.height)
        pixels = flat(picture.background, strip.height, strip.width)
        for index, painter in enumerate(plain.groups):
            is_vector = painter.group.blend != "add"
            if is_vector:
                painter.draw(pixels, strip)
            if index in overlays:
                before = pixels.copy()
                if not is_vector:
                    painter.draw(pixels, strip)
                plain.effects[index].post_effect(pixels, strip)
                overlays[index][strip.slices(whole)] = _difference(before, pixels)
    return overlays


def _difference(before: Pixels, after: Pixels) -> Pixels:
    alphas = least_alphas(before, after)[..., None]
    showing = (before * (255 - alphas.astype(np.uint16)) + 127) // 255
    overlay = np.clip(after - showing.astype(np.int16), 0, alphas).astype(np.uint8)
    overlay[..., 3:] = alphas
    return np.asarray(overlay)


def _images(pixels: Pixels, whole: Tile) -> tuple[Image, ...]:
    """Without its clear edges, and in pieces that cairo can take."""
    rows = np.flatnonzero(pixels[..., 3].any(axis=1)).tolist()
    columns = np.flatnonzero(pixels[..., 3].any(axis=0)).tolist()
    if not rows:
        return ()
    used = Tile(columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0])
    parts = used.split(LONGEST_SIDE, LONGEST_SIDE)
    return tuple(Image(np.ascontiguousarray(pixels[part.slices(whole)]), part) for part in parts)
