"""Crop marks and registration targets, and the larger page that holds them outside the bleed."""

from __future__ import annotations

import math

from render.base.colour import BLACK, Colour
from render.base.lazy import np
from render.draw.geometry.paths import Paths, Polylines
from render.draw.picture import Group, Inset, Picture
from render.draw.shapes import Lines
from render.draw.viewport import Page, Viewport

# The gap between the bleed and a mark. All these lengths are in millimetres.
_CLEARANCE = 2
_MARK_LENGTH = 5
# The width of the margin that is added for the marks, which printers call the slug.
_SLUG = 9
_TARGET_RADIUS = 1.6
_LINE_WIDTH = 0.1


def _pixels_per_mm(page: Page) -> float:
    return page.dpi * page.scale / 25.4


def page_with_slug(page: Page) -> Page:
    """Return the page with room for marks added to its bleed. Its trimmed size stays the same."""
    slug = _SLUG * _pixels_per_mm(page)
    if not page.is_vector:
        slug = math.ceil(slug)
    return page._replace(bleed=page.bleed + slug)


def on_a_larger_page(picture: Picture, background: Colour) -> Picture:
    """Return the picture in the middle of a page with room for marks, filled with `background`."""
    page = page_with_slug(picture.page)
    slug = page.bleed - picture.page.bleed
    inset = Inset(picture, slug, slug, page.trimmed.grown(picture.page.bleed))
    view = Viewport(page.trimmed, (0, 0), 1)
    return Picture(page, background, (Group("page", "page", view, (inset,)),))


def marks(inner: Page, with_targets: bool) -> Group:
    """Return two crop marks at each corner of the `inner` page, for drawing on the larger page.

    `with_targets` adds a registration target in the middle of each side, for aligning plates.
    """
    page = page_with_slug(inner)
    mm = _pixels_per_mm(page)
    near = inner.bleed + _CLEARANCE * mm
    far = near + _MARK_LENGTH * mm
    half = np.array(page.size) / 2
    lines = []
    for sign in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        corner = half * sign
        lines += [np.outer((near, far), outward) + corner for outward in np.diag(sign)]
    circle = np.exp(1j * np.linspace(0, math.tau, 49)) * _TARGET_RADIUS * mm
    arm = np.array([-0.5, 0.5]) * _MARK_LENGTH * mm
    if with_targets:
        for side in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            middle = (half + (near + far) / 2) * side
            lines.append(middle + np.stack([circle.real, circle.imag], axis=1))
            lines += [middle + np.outer(arm, axis) for axis in np.eye(2)]
    firsts = np.cumsum([0, *map(len, lines)])
    polylines = Polylines(np.concatenate(lines), firsts, np.zeros(len(lines), int))
    paths = Paths.of_lines(polylines, closed=False)
    width = _LINE_WIDTH * mm
    if not page.is_vector:
        width = max(1, width)
    shape = Lines(paths, np.array([BLACK], np.uint8), width, stays_bright=False)
    view = Viewport(page.trimmed, (0, 0), 1, bleed=page.bleed, is_vector=page.is_vector)
    return Group("marks", "crop marks", view, (shape,))
