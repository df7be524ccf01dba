"""The colours of a grid's cells, and how they are mixed in linear light."""

from __future__ import annotations

from functools import cache, cached_property
from typing import Protocol

from render.base.cache import cached_method
from render.base.colour import Colour, Rgba, to_bytes, to_linear, to_srgb, with_full_alpha
from render.base.lattices import Box, Cells
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.cells.pyramid import FULL, Fractions, Pyramid, Texels
from render.draw.pixels import Pixels, premultiply


class MixWeights(NamedTuple):
    """The linear map from a pyramid's fractions to light.

    The outputs are red, green and blue, and also alpha if there is no background. Each is its start
    plus the weighted sum of the fractions.
    """

    # Channels × outputs.
    weights: Array
    starts: Array
    # A lookup table from linear light, from 0 to `FULL`, to sRGB bytes.
    encoded: Array


class ColouredPyramid(NamedTuple):
    """A pyramid, with the colour that each of its channels stands for."""

    pyramid: Pyramid
    # Channels × 4, as premultiplied linear RGBA.
    inks: Array
    # If given, this colour fills the empty cells, so that they too are averaged in linear light.
    background: Colour | None

    def mixing(self) -> MixWeights:
        """Return the weights that turn this pyramid's fractions into light."""
        inks = self.inks.astype(np.float32)
        if self.background is None:
            return MixWeights(inks, np.zeros(4, np.float32), _srgb_table())
        background = _linear_table()[list(self.background[:3])]
        return MixWeights(inks[:, :3] - inks[:, 3:] * background, FULL * background, _srgb_table())

    def pixels(self, fractions: Fractions) -> Pixels:
        """Convert fractions, as channels × rows × columns, to pixels."""
        weights, starts, _ = self.mixing()
        lights = [
            _weighted_sum(fractions, column, start)
            for column, start in zip(weights.T, starts, strict=True)
        ]
        pixels = np.full((*fractions.shape[1:], 4), 255, np.uint8)
        if self.background is None:
            alpha = lights.pop()
            pixels[..., 3] = np.minimum(alpha * (255 / FULL) + 0.5, 255)
            gain = FULL / np.maximum(alpha, 1e-3)
            lights = [light * gain for light in lights]
        for channel, light in enumerate(lights):
            pixels[..., 2 - channel] = _to_srgb_bytes(light)
        if self.background is None:
            return premultiply(pixels[..., [2, 1, 0, 3]])
        return pixels


class Colouring(Protocol):
    """A way of giving colours to a grid's cells."""

    @property
    def colours(self) -> Rgba:
        """All the colours that it uses."""

    @property
    def solid(self) -> Colouring:
        """The same colouring, with full alpha for every colour that is not clear."""

    def on(self, background: Colour | None) -> ColouredPyramid:
        """Return the cells' colours. `background` is the one opaque colour underneath, if known."""


class ByChannel(NamedTuple):
    """A `Colouring` with a few colours, each of which has a channel of the pyramid."""

    pyramid: Pyramid
    colours: Rgba

    @property
    def solid(self) -> ByChannel:
        """The same colouring, with full alpha for every colour that is not clear."""
        return self._replace(colours=solid_or_clear(self.colours))

    def on(self, background: Colour | None) -> ColouredPyramid:
        """Return the pyramid, with its colours as they appear over `background`."""
        return ColouredPyramid(self.pyramid, _linear_inks(self.colours, background), background)


class ByCell:
    """A `Colouring` with a separate colour for each cell. No cell may be listed twice."""

    def __init__(self, cells: Cells, colours: Rgba) -> None:
        self.cells = cells
        self.colours = colours

    @cached_property
    def solid(self) -> ByCell:
        """The same colouring, with full alpha for every colour that is not clear."""
        return ByCell(self.cells, solid_or_clear(self.colours))

    def on(self, background: Colour | None) -> ColouredPyramid:
        """Return a pyramid of the cells' colours, as they appear over `background`."""
        return ColouredPyramid(self._pyramid_on(background), np.eye(4), background)

    @cached_method(1)
    def _pyramid_on(self, background: Colour | None) -> Pyramid:
        return _pyramid_of_cells(self.cells, _linear_inks(self.colours, background))


def solid_or_clear(colours: Rgba) -> Rgba:
    """Return the same colours, all opaque but for those that are wholly transparent."""
    return np.where(colours[..., 3:] > 0, with_full_alpha(colours), colours)


def _pyramid_of_cells(cells: Cells, inks: Array) -> Pyramid:
    """Return a pyramid whose four channels are the cells' linear red, green, blue and alpha."""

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


def _linear_inks(colours: Rgba, background: Colour | None) -> Array:
    """Convert sRGB colours to premultiplied linear RGBA.

    Over a background, translucent colours become the opaque ones that cairo would make of them.
    """
    alpha = colours[:, 3:] / np.float32(255)
    rgb = colours[:, :3]
    if background is not None:
        under = np.array([background.red, background.green, background.blue], np.float32)
        rgb = (rgb * alpha + under * (1 - alpha) + 0.5).astype(np.uint8)
        alpha = np.ceil(alpha)
    return np.concatenate([_linear_table()[rgb] * alpha, alpha], axis=1)


def _weighted_sum(fractions: Fractions, weights: Array, start: float) -> Array:
    total = np.full(fractions.shape[1:], start, np.float32)
    for fraction, weight in zip(fractions, weights, strict=True):
        if weight:
            total += fraction * weight
    return total


def _to_srgb_bytes(light: Array) -> Array:
    return _srgb_table().take((light + 0.5).astype(np.intp), mode="clip")


@cache
def _linear_table() -> Array:
    """Return a lookup table from sRGB bytes to linear light from 0 to 1."""
    return to_linear(np.arange(256) / 255).astype(np.float32)


@cache
def _srgb_table() -> Array:
    """Return a lookup table from linear light, from 0 to `FULL`, to sRGB bytes."""
    return to_bytes(to_srgb(np.arange(FULL + 1) / FULL))
