"""A page grown to hold a printer's marks, outside its bleed."""

from __future__ import annotations

import math

from render.base.colour import BLACK, Colour
from render.base.lazy import np
from render.draw.geometry.paths import Paths, Polylines
from render.draw.picture import Group, Picture
from render.draw.shapes import Inset, Lines
from render.draw.viewport import Page, Viewport

# In millimetres.
_CLEARANCE = 2
_LENGTH = 5
_SLUG = 9
_TARGET_RADIUS = 1.6
_LINE = 0.1


def _pixels_a_mm(page: Page) -> float:
    return page.dpi * page.scale / 25.4


def grown(page: Page) -> Page:
    """Its trimmed size stays the same."""
    slug = _SLUG * _pixels_a_mm(page)
    return page._replace(bleed=page.bleed + (slug if page.is_vector else math.ceil(slug)))


def on_a_larger_page(picture: Picture, ground: Colour) -> Picture:
    page = grown(picture.page)
    slug = page.bleed - picture.page.bleed
    inset = Inset(picture, slug, slug, page.trimmed.grown(picture.page.bleed))
    return Picture(
        page, ground, (Group("page", "page", Viewport(page.trimmed, (0, 0), 1), (inset,)),)
    )


def marks(inner: Page, with_targets: bool) -> Group:
    """Two lines at each corner; and for plates, a target in the middle of each side."""
    page = grown(inner)
    mm = _pixels_a_mm(page)
    near = inner.bleed + _CLEARANCE * mm
    far = near + _LENGTH * mm
    half = np.array(page.size) / 2
    lines = []
    for sign in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        corner = half * sign
        lines += [np.outer((near, far), outward) + corner for outward in np.diag(sign)]
    circle = np.exp(1j * np.linspace(0, math.tau, 49)) * _TARGET_RADIUS * mm
    arm = np.array([-0.5, 0.5]) * _LENGTH * mm
    for side in ((1, 0), (-1, 0), (0, 1), (0, -1)) if with_targets else ():
        middle = (half + (near + far) / 2) * side
        lines.append(middle + np.stack([circle.real, circle.imag], axis=1))
        lines += [middle + np.outer(arm, axis) for axis in np.eye(2)]
    firsts = np.cumsum([0, *map(len, lines)])
    paths = Paths.of_lines(
        Polylines(np.concatenate(lines), firsts, np.zeros(len(lines), int)), False
    )
    width = _LINE * mm if page.is_vector else max(1, _LINE * mm)
    shape = Lines(paths, np.array([BLACK], np.uint8), width, stays_bright=False)
    view = Viewport(page.trimmed, (0, 0), 1, bleed=page.bleed, is_vector=page.is_vector)
    return Group("marks", "crop marks", view, (shape,))
