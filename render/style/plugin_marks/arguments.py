"""Checks the arguments of a `Drawing`'s methods, and copies them into arrays of known shapes.

The errors here have no place. The layer points them at the plugin's line that made the call.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from render.base.colour import Colour, Rgba
from render.base.errors import SceneError, SourceLocation
from render.base.lazy import Array, np
from render.schema.colours import ColourType
from render.schema.nodes import to_node

# The largest coordinate or length, in cells. No board reaches a thousandth as far.
_FARTHEST = 1e12
_COLOUR_FIX = 'write it like "gold", "#ffd700" or (255, 215, 0), or give one for each item'
# What to call the values of an array, and the fix, by numpy's letter for their kind.
_NOT_REAL = {
    "U": ("text", "check the order of the arguments"),
    "c": ("complex ones", "for points, use np.stack([z.real, z.imag], axis=-1)"),
}


def numbers(values: Any, name: str) -> Array:
    """Return a copy of the argument `name` as finite floats."""
    try:
        given = np.asarray(values)
    except ValueError:
        cause = f"the rows of {name} differ in length"
        raise SceneError(cause, "draw figures of different lengths in separate calls") from None
    if given.dtype.kind not in "biuf":
        what = "None" if values is None else f"values of the type {given.dtype}"
        what, fix = _NOT_REAL.get(given.dtype.kind, (what, ""))
        raise SceneError(f"{name} must be real numbers, and not {what}", fix)
    array = given.astype(np.float64)
    if not np.abs(array).max(initial=0) < _FARTHEST:
        wrong = array[~(np.abs(array) < _FARTHEST)][0]
        fix = "leave such items out, or give them finite values in cells"
        raise SceneError(f"there is {wrong:g} in {name}", fix)
    return array


def points(values: Any, name: str, dimensions: tuple[int, int]) -> Array:
    """Return points with the higher of two numbers of `dimensions`, given with either."""
    array = numbers(values, name)
    fewer, more = dimensions
    if array.shape == (0,):
        return np.zeros((0,) * (more - 1) + (2,))
    if array.ndim not in dimensions or array.shape[-1] != 2:
        shapes = "(N, 2) or (M, N, 2)" if more == 3 else "(2,) or (N, 2)"
        cause = f"{name} must have the shape {shapes}, and not {array.shape}"
        raise SceneError(cause, "give each point an x and a y, as with np.stack([x, y], axis=-1)")
    return array[None] if array.ndim == fewer else array


def lengths(values: Any, name: str) -> Array:
    """Return one length, or a row of them. None may be negative."""
    array = numbers(values, name)
    if array.ndim > 1:
        cause = f"{name} must be a number or a row of them, and has the shape {array.shape}"
        raise SceneError(cause, "flatten it")
    if array.min(initial=0) < 0:
        raise SceneError(f"there is a negative {name}: {array.min():g}", "use 0 or more")
    return array


def colours(values: Any) -> Rgba:
    """Return the 4 bytes of one colour, or N × 4 for a row of colours.

    One colour is read as in a scene. In rows of channels, floats are out of 1 and integers are out
    of 255.
    """
    if isinstance(values, str):
        return np.array(_read(values), np.uint8)
    if isinstance(values, list | tuple) and all(isinstance(n, int | float) for n in values):
        if len(values) in (3, 4):
            channels = (n if isinstance(n, int) else f"{n:.6f}" for n in values)
            numbers(values, "color")
            return np.array(_read(tuple(map(str, channels))), np.uint8)
    elif isinstance(values, list | tuple) and any(isinstance(item, str) for item in values):
        each = [colours(item) for item in values]
        if all(colour.ndim == 1 for colour in each):
            return np.array(each)
    try:
        array = np.asarray(values)
    except ValueError:
        raise SceneError("the colours differ in length", _COLOUR_FIX) from None
    if array.shape == (0,):
        return np.zeros((0, 4), np.uint8)
    if array.dtype.kind in "UO" and array.ndim == 1 and all(isinstance(n, str) for n in array):
        distinct, rows = np.unique(array, return_inverse=True)
        return np.array([_read(str(text)) for text in distinct], np.uint8)[rows]
    if array.dtype.kind not in "iuf" or array.ndim not in (1, 2) or array.shape[-1] not in (3, 4):
        what = f"an array of the shape {array.shape}" if array.ndim else repr(values)[:40]
        raise SceneError(f"{what} is not a colour, or a row of colours", _COLOUR_FIX)
    return _from_channels(array)


@lru_cache(maxsize=4096)
def _read(typed: str | tuple[str, ...]) -> Colour:
    if isinstance(typed, tuple) and any(channel.startswith("-") for channel in typed):
        raise SceneError("color has a negative channel", "keep each channel in range")
    return ColourType().read(to_node(typed, SourceLocation("")), "color")


def _from_channels(array: Array) -> Rgba:
    full = 1 if array.dtype.kind == "f" else 255
    scaled = np.rint(numbers(array, "color") * (255 / full))
    is_wrong = (scaled < 0) | (scaled > 255)
    if is_wrong.any():
        fix = "floats run from 0 to 1, and integers from 0 to 255"
        raise SceneError(f"color has a channel of {array[is_wrong][0]:g}", fix)
    rgba = np.full((*array.shape[:-1], 4), 255, np.uint8)
    rgba[..., : array.shape[-1]] = scaled
    return rgba


def for_each(values: Array, is_single: bool, count: int, name: str, items: str) -> Array:
    """Return a row for each of `count` items, from one value for all or from one for each."""
    if is_single:
        return values[None].repeat(count, axis=0)
    if len(values) != count:
        cause = f"{name} has {len(values):,} values for {count:,} {items}"
        raise SceneError(cause, "give one value, or one for each")
    return values
