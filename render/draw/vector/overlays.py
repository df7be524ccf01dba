"""Images that stand in for effects and additive blends, which PDF and SVG cannot express.

The picture is painted, and the pixels after each such step are compared with those before it. The
step's *overlay* is the most transparent image that makes the same change, and it goes at that
layer's position in the stack. So the layers below stay vectors, and show through.

An image can only add to the alpha under it, but grain changes a translucent colour and leaves its
alpha alone. There a mask first fades the layers below, by as much as the overlay then adds.
"""

from __future__ import annotations

from collections.abc import Container

from render.base.colour import TRANSPARENT
from render.base.lazy import Array, np
from render.base.limits import EMBEDDED_PIXELS
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.draw.picture import Copies, Group, Inset, Picture
from render.draw.pixels import (
    Pixels,
    is_opaque,
    least_alphas,
    neighbourhood_max,
    solid_pixels,
    unpremultiply,
)
from render.draw.raster.painter import LONGEST_SIDE, Painter
from render.draw.repeats.translucency import solid_copies
from render.draw.shapes import Image
from render.draw.viewport import Page, Rect, Tile, Viewport

# The picture is painted this many pixels at a time.
_STRIP_PIXELS = 2_000_000
# An overlay may leave a pixel this many levels too opaque, as rounding does, and need no mask.
_ALPHA_TOLERANCE = 2
_USE_FEWER_PIXELS = "lower the output's dpi, or use png or tiff"


class _Overlay(NamedTuple):
    """What stands in for one step of painting."""

    pixels: Pixels
    # Rows × columns: how much the layers below are faded first, from 0 for not at all to 255.
    fading: Array


def vectors_only(picture: Picture, kept: Container[int] = ()) -> Picture:
    """Return the picture with images in place of its effects and its additive blends.

    The groups at the indices `kept` keep their effects, which the caller draws in another way.
    """
    whole = picture.page.whole
    view = Viewport(picture.page.trimmed, (0, 0), 1)
    image_indices = [
        index
        for index, group in enumerate(picture.groups)
        if _needs_image(group) and index not in kept
    ]
    if image_indices or picture.post_effects:
        EMBEDDED_PIXELS.enforce(whole.width * whole.height, _USE_FEWER_PIXELS)
    if picture.post_effects:
        images = _images(Painter(picture).paint(), whole)
        return Picture(picture.page, TRANSPARENT, (Group("picture", "picture", view, images),))
    if not image_indices:
        return picture
    overlays = _overlays(
        picture._replace(groups=picture.groups[: image_indices[-1] + 1]), image_indices
    )
    vectors = picture._replace(groups=())
    for index, group in enumerate(picture.groups):
        name = group.name
        if index not in overlays:
            vectors = vectors.with_group(group)
        elif group.shapes and group.blend != "add":
            vectors = vectors.with_group(group._replace(effects=()))
            name += " glow"
        if index in overlays:
            pixels, fading = overlays[index]
            if fading.any():
                vectors = _faded(vectors, fading, view)
            images = _images(pixels, whole)
            vectors = vectors.with_group(Group(f"{group.id}.image", name, view, images))
    return vectors


def _needs_image(group: Group) -> bool:
    return bool(group.effects or (group.blend == "add" and group.shapes))


def _faded(picture: Picture, fading: Array, view: Viewport) -> Picture:
    """Return a picture whose only group is the whole of this one, behind a mask."""
    whole = picture.page.whole
    mask = _images(np.broadcast_to(255 - fading[..., None], (*fading.shape, 4)), whole)
    inset = Inset(picture, 0, 0, Rect(*whole), mask)
    groups = (Group("picture", "picture", view, (inset,)),) if mask else ()
    return Picture(picture.page, TRANSPARENT, groups)


def masked_copies(copies: Copies, view: Viewport) -> Inset | None:
    """Return translucent areas as solid copies behind a mask, or None if these are no such areas.

    The formats cannot let one copy replace another, or let translucent sectors meet with no line.
    """
    solid = solid_copies(copies)
    if solid is None:
        return None
    page = Page(view.visible.right, view.visible.bottom, is_vector=True)
    whole = page.whole
    EMBEDDED_PIXELS.enforce(whole.width * whole.height, _USE_FEWER_PIXELS)
    faint, covered = (
        Picture(page, TRANSPARENT, (Group("copies", "copies", view, (each,)),))
        for each in (copies, solid)
    )
    painters = Painter(faint), Painter(covered)
    alphas = np.empty((whole.height, whole.width), np.uint8)
    for strip in whole.split(LONGEST_SIDE, _STRIP_PIXELS // min(whole.width, LONGEST_SIDE)):
        listener().drawn(strip.top, whole.height)
        alpha, coverage = (painter.paint(strip.grown(1))[..., 3] for painter in painters)
        alphas[strip.slices(whole)] = _inner_alphas(alpha, coverage)
    mask = _images(np.broadcast_to(alphas[..., None], (*alphas.shape, 4)), whole)
    # With nothing in view there is no mask, and then nothing is drawn.
    return Inset(covered if mask else covered._replace(groups=()), 0, 0, Rect(*whole), mask)


def _inner_alphas(alpha: Array, coverage: Array) -> Array:
    """Return the alpha of the part of each pixel that is covered, less a rim of one pixel.

    The alphas are spread a pixel outwards, so that a mask's own soft edge is outside the shapes.
    """
    inner = np.minimum(alpha * np.uint16(255) // np.maximum(coverage, 1), 255)
    return np.where(coverage[1:-1, 1:-1] > 0, inner[1:-1, 1:-1], neighbourhood_max(inner))


def _overlays(picture: Picture, image_indices: list[int]) -> dict[int, _Overlay]:
    """Return the overlay that stands in for each group at `image_indices`, by that index."""
    whole = picture.page.whole
    shape = (whole.height, whole.width)
    overlays = {
        index: _Overlay(np.zeros((*shape, 4), np.uint8), np.zeros(shape, np.uint8))
        for index in image_indices
    }
    plain = Painter(picture)
    for strip in whole.split(LONGEST_SIDE, _STRIP_PIXELS // min(whole.width, LONGEST_SIDE)):
        listener().drawn(strip.top, whole.height)
        pixels = solid_pixels(picture.background, strip.height, strip.width)
        for index, painter in enumerate(plain.groups):
            keeps_its_shapes = painter.group.blend != "add" or index not in overlays
            if keeps_its_shapes:
                painter.draw(pixels, strip)
            if index in overlays:
                before = pixels.copy()
                if not keeps_its_shapes:
                    painter.draw(pixels, strip)
                plain.effects[index].apply(pixels, strip)
                part = _Overlay(*(array[strip.slices(whole)] for array in overlays[index]))
                _find_overlay(before, pixels, part)
            else:
                plain.effects[index].apply(pixels, strip)
    return overlays


def _find_overlay(before: Pixels, after: Pixels, out: _Overlay) -> None:
    """Fill in the overlay that turns `before` into `after`, with fading only where it must."""
    alphas = least_alphas(before, after)[..., None]
    showing = (before * (255 - alphas.astype(np.uint16)) + 127) // 255
    out.pixels[:] = np.clip(after - showing.astype(np.int16), 0, alphas)
    out.pixels[..., 3:] = alphas
    if not is_opaque(after):
        excess = (alphas[..., 0] + showing[..., 3]).astype(np.int16) - after[..., 3]
        too_opaque = excess > _ALPHA_TOLERANCE
        exact = _with_fading(before[too_opaque], after[too_opaque])
        out.pixels[too_opaque], out.fading[too_opaque] = exact


def _with_fading(before: Array, after: Array) -> _Overlay:
    """Return the overlay and the fading that turn N × 4 premultiplied pixels into others.

    The result is the overlay plus some fraction of `before`. Think of a pixel as amounts of light
    and of darkness in each channel, which add up to its alpha, and of clearness. An overlay cannot
    take any of those away, so the fraction is the largest that leaves none of them in excess.
    """

    def amounts(pixels: Array) -> Array:
        light, alpha = np.split(pixels.astype(np.float32), [3], axis=1)
        return np.concatenate([light, alpha - light, 255 - alpha], axis=1)

    had = amounts(before)
    ratios = np.divide(amounts(after), had, out=np.ones_like(had), where=had > 0)
    kept = ratios.min(axis=1, keepdims=True).clip(0, 1)
    pixels = np.rint(after - kept * before)
    # The overlay hides some of what is below, and the mask does the rest.
    mask = kept[:, 0] * 255 / np.maximum(255 - pixels[:, 3], 1)
    fading = np.rint(255 * (1 - mask.clip(0, 1)))
    return _Overlay(pixels.clip(0, pixels[:, 3:]).astype(np.uint8), fading.astype(np.uint8))


def shade_and_light(pixels: Pixels) -> tuple[Pixels | None, Pixels, Pixels]:
    """Split an image into a black one, and one of bright colours to go over it.

    Returns:
        The black image, or None if it would not show. Then the bright image, as one that is opaque
        and one that has only its alphas. Where it is clear, it has its mean colour.
    """
    alphas = pixels[..., 3]
    brightest = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    darkness = alphas - brightest
    shade = None
    light = pixels.copy()
    faintest = 0
    if darkness.max() > _ALPHA_TOLERANCE:
        room = np.maximum(255 - brightest, 1)
        shade = np.zeros_like(pixels)
        shade[..., 3] = (darkness * np.uint16(255) + room // 2) // room
        light[..., 3] = brightest
        faintest = _ALPHA_TOLERANCE  # What is left of a dark speck has a hue that means nothing.
    colours = np.ascontiguousarray(unpremultiply(light, alpha=True)[..., [2, 1, 0, 3]])
    totals = light.sum(axis=0, dtype=np.int64).sum(axis=0)
    colours[light[..., 3] <= faintest] = 255 * totals // max(totals[3], 1)
    colours[..., 3] = 255
    light[..., :3] = 0
    return shade, colours, light


def _images(pixels: Pixels, whole: Tile) -> tuple[Image, ...]:
    """Return the pixels without their transparent edges, in pieces small enough for cairo."""
    rows = np.flatnonzero(pixels[..., 3].any(axis=1)).tolist()
    columns = np.flatnonzero(pixels[..., 3].any(axis=0)).tolist()
    if not rows:
        return ()
    used = Tile(columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0])
    parts = used.split(LONGEST_SIDE, LONGEST_SIDE)
    return tuple(Image(np.ascontiguousarray(pixels[part.slices(whole)]), part) for part in parts)
