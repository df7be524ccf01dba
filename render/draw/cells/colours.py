"""The colours of a grid's cells, and how they are mixed in linear light."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple, Protocol

from render.base.cache import cached_method
from render.base.colour import Colour, Rgba, to_bytes, to_linear, to_srgb
from render.base.lattices import Box, Cells
from render.base.lazy import Array, np
from render.draw.cells.pyramid import FULL, Pyramid, Shares, Texels
from render.draw.pixels import Pixels, premultiply


class Mixing(NamedTuple):
    """Red, green, blue and, with no ground, cover: each is its start plus the weighted shares.

    `encoded` turns light into sRGB.
    """

    weights: Array
    starts: Array
    encoded: Array


class Inked(NamedTuple):
    """Each channel of the pyramid is a share of one of the `inks`: premultiplied, linear RGBA.

    A `ground` fills the empty cells, so that they too are averaged in linear light.
    """

    pyramid: Pyramid
    inks: Array
    ground: Colour | None

    def mixing(self) -> Mixing:
        inks = self.inks.astype(np.float32)
        if self.ground is None:
            return Mixing(inks, np.zeros(4, np.float32), _encoded())
        ground = _linear()[list(self.ground[:3])]
        return Mixing(inks[:, :3] - inks[:, 3:] * ground, FULL * ground, _encoded())

    def pixels(self, fractions: Shares) -> Pixels:
        weights, starts, _ = self.mixing()
        lights = [
            _mixed(fractions, own, start) for own, start in zip(weights.T, starts, strict=True)
        ]
        pixels = np.full((*fractions.shape[1:], 4), 255, np.uint8)
        if self.ground is None:
            cover = lights.pop()
            pixels[..., 3] = np.minimum(cover * (255 / FULL) + 0.5, 255)
            gain = FULL / np.maximum(cover, 1e-3)
            lights = [light * gain for light in lights]
        for channel, light in enumerate(lights):
            pixels[..., 2 - channel] = _to_srgb_bytes(light)
        if self.ground is None:
            return premultiply(pixels[..., [2, 1, 0, 3]])
        return pixels


class Colouring(Protocol):
    def on(self, ground: Colour | None) -> Inked:
        """`ground` is the one opaque colour underneath, where the painter knows of one."""


class ByChannel(NamedTuple):
    """A few colours, each with a channel of the pyramid."""

    pyramid: Pyramid
    colours: Rgba

    def on(self, ground: Colour | None) -> Inked:
        return Inked(self.pyramid, _linear_inks(self.colours, ground), ground)


class ByCell:
    """Cells with a colour each. No cell comes twice."""

    def __init__(self, cells: Cells, colours: Rgba) -> None:
        self.cells = cells
        self.colours = colours

    def on(self, ground: Colour | None) -> Inked:
        return Inked(self._pyramid_on(ground), np.eye(4), ground)

    @cached_method(1)
    def _pyramid_on(self, ground: Colour | None) -> Pyramid:
        return _scattered(self.cells, _linear_inks(self.colours, ground))


def _scattered(cells: Cells, inks: Array) -> Pyramid:
    """Its four channels are red, green, blue and alpha themselves."""

    def read(level: int, box: Box) -> Texels:
        rows, columns = box.shape
        x = (cells[:, 0] >> level) - box.left
        y = (cells[:, 1] >> level) - box.bottom
        inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
        texels = (y * columns + x)[inside]
        values = np.zeros((4, rows * columns), np.uint16)
        if level:
            texels, members = np.unique(texels, return_inverse=True)
        for channel, ink in zip(values, inks[inside].T, strict=True):
            means = np.bincount(members, ink) / 4**level if level else ink
            channel[texels] = means * FULL + 0.5
        return Texels(box, values.reshape(4, rows, columns), FULL)

    return Pyramid(Box.around(cells), 4, read)


def _linear_inks(colours: Rgba, ground: Colour | None) -> Array:
    """On a ground, translucent colours become the opaque ones that cairo would make of them."""
    alpha = colours[:, 3:] / np.float32(255)
    rgb = colours[:, :3]
    if ground is not None:
        under = np.array([ground.red, ground.green, ground.blue], np.float32)
        rgb = (rgb * alpha + under * (1 - alpha) + 0.5).astype(np.uint8)
        alpha = np.ceil(alpha)
    return np.concatenate([_linear()[rgb] * alpha, alpha], axis=1)


def _mixed(fractions: Shares, weights: Array, start: float) -> Array:
    total = np.full(fractions.shape[1:], start, np.float32)
    for fraction, weight in zip(fractions, weights, strict=True):
        if weight:
            total += fraction * weight
    return total


def _to_srgb_bytes(light: Array) -> Array:
    return _encoded().take((light + 0.5).astype(np.intp), mode="clip")


@cache
def _linear() -> Array:
    return to_linear(np.arange(256) / 255).astype(np.float32)


@cache
def _encoded() -> Array:
    return to_bytes(to_srgb(np.arange(FULL + 1) / FULL))
