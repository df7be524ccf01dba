"""Colours, and conversions between the spaces that they are mixed in.

An array of colours holds its channels on its last axis.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

# ... × 4 bytes: red, green, blue and straight alpha, in sRGB.
Rgba: TypeAlias = Array

# How much of the luminance each of red, green and blue gives, in sRGB.
LUMINANCE_WEIGHTS = (0.2126, 0.7152, 0.0722)
# OKLab's two matrices, as published by Björn Ottosson (2020).
_LINEAR_TO_CONES = (
    (0.4122214708, 0.5363325363, 0.0514459929),
    (0.2119034982, 0.6806995451, 0.1073969566),
    (0.0883024619, 0.2817188376, 0.6299787005),
)
_CONES_TO_LAB = (
    (0.2104542553, 0.7936177850, -0.0040720468),
    (1.9779984951, -2.4285922050, 0.4505937099),
    (0.0259040371, 0.7827717662, -0.8086757660),
)


class Colour(NamedTuple):
    """An sRGB colour with straight (not premultiplied) alpha. Each channel is 0 to 255."""

    red: int
    green: int
    blue: int
    alpha: int = 255

    @classmethod
    def from_hex(cls, digits: str) -> Colour:
        """Read 3, 4, 6 or 8 hexadecimal digits, with or without a leading #."""
        digits = digits.removeprefix("#")
        if len(digits) <= 4:
            digits = "".join(digit * 2 for digit in digits)
        return cls(*bytes.fromhex(digits))

    @property
    def hex(self) -> str:
        """The colour as "#rrggbb", or as "#rrggbbaa" if it is not opaque."""
        channels = self if self.alpha < 255 else self[:3]
        return "#" + bytes(channels).hex()

    @property
    def opaque(self) -> bool:
        """Whether it completely hides what is behind it."""
        return self.alpha == 255

    def difference(self, other: Colour) -> int:
        """Return the largest difference in any one channel, from 0 to 255."""
        return max(abs(first - second) for first, second in zip(self, other, strict=True))

    def faded(self, opacity: float) -> Colour:
        """Return the colour with its alpha multiplied by `opacity`."""
        return self._replace(alpha=round(self.alpha * opacity))

    def over(self, background: Colour) -> Colour:
        """Return this colour composited over an opaque background."""
        fraction = self.alpha / 255
        pairs = zip(self[:3], background[:3], strict=True)
        return Colour(*(round(top * fraction + under * (1 - fraction)) for top, under in pairs))


BLACK = Colour(0, 0, 0)
WHITE = Colour(255, 255, 255)
TRANSPARENT = Colour(0, 0, 0, 0)
# The two colours that `ink_for` chooses between.
DARK_INK = Colour(22, 22, 28)
LIGHT_INK = Colour(250, 248, 242)


def to_linear(srgb: Array) -> Array:
    """Convert sRGB values to linear light. Both run from 0 to 1."""
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Array) -> Array:
    """Convert linear light to sRGB values, clipping it to the range 0 to 1."""
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def with_full_alpha(colours: Rgba) -> Rgba:
    """Return the same colours, all opaque."""
    return np.asarray(colours | np.array([0, 0, 0, 255], np.uint8))


def to_bytes(channels: Array) -> Array:
    """Round channels that run from 0 to 1 to bytes."""
    return np.asarray((channels * 255 + 0.5).astype(np.uint8))


def gradient(stops: Sequence[Colour], t: Array) -> Rgba:
    """Return the colour at each `t`, from 0 to 1, along evenly spaced stops mixed in OKLab."""
    lab, weight = _to_oklab(np.array(stops))
    positions = np.linspace(0, 1, len(stops))
    alpha = np.interp(t, positions, weight)
    mixed = np.stack([np.interp(t, positions, axis * weight) / alpha for axis in lab.T], axis=-1)
    return _from_oklab(mixed, alpha)


def blend(first: Rgba, second: Rgba, fraction: float) -> Rgba:
    """Return each of some colours, mixed in OKLab with a `fraction` of its counterpart."""
    lab, weight = _to_oklab(np.stack([first, second]))
    weight = np.stack([weight[0] * (1 - fraction), weight[1] * fraction])
    alpha = weight.sum(axis=0)
    return _from_oklab((lab * weight[..., None]).sum(axis=0) / alpha[..., None], alpha)


def _to_oklab(colours: Rgba) -> tuple[Array, Array]:
    """Return some colours in OKLab, and the weight that each has in a mix."""
    rgba = colours / 255
    cones = to_linear(rgba[..., :3]) @ np.transpose(_LINEAR_TO_CONES)
    # Weighting by alpha keeps the black inside `transparent` out of its neighbours.
    return np.cbrt(cones) @ np.transpose(_CONES_TO_LAB), np.maximum(rgba[..., 3], 1e-9)


def _from_oklab(lab: Array, alpha: Array) -> Rgba:
    cones = lab @ np.linalg.inv(_CONES_TO_LAB).T
    linear = (cones * cones * cones) @ np.linalg.inv(_LINEAR_TO_CONES).T
    return to_bytes(np.concatenate([to_srgb(linear), alpha[..., None]], axis=-1))


def from_hsv(hue: Array, saturation: float, value: float) -> Rgba:
    """Convert HSV to opaque RGBA bytes. Hues are in turns, and the rest run from 0 to 1."""
    sixths = (hue - np.floor(hue)) * 6
    rgba = np.full((*hue.shape, 4), 255, np.uint8)
    chroma = 255 * value * saturation
    grey = 255 * value * (1 - saturation) + 0.5  # The half rounds to the nearest byte.
    ramps = (abs(sixths - 3) - 1, 2 - abs(sixths - 2), 2 - abs(sixths - 4))
    for channel, ramp in enumerate(ramps):
        pure = np.minimum(np.maximum(ramp, 0), 1)
        rgba[..., channel] = pure * chroma + grey
    return rgba


def ink_for(backgrounds: Rgba) -> Rgba:
    """Return the dark or the light ink for each background, whichever has more contrast.

    A background that is not opaque is taken to lie on white paper.
    """
    alpha = backgrounds[..., 3:] / 255
    on_paper = backgrounds[..., :3] / 255 * alpha + (1 - alpha)
    luminance = to_linear(on_paper) @ np.array(LUMINANCE_WEIGHTS)
    return np.where(luminance[..., None] > 0.19, DARK_INK, LIGHT_INK).astype(np.uint8)
