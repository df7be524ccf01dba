"""Strokes and instances in page units, cut to what is shown. Every painter starts from these."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from render.draw.shapes import Instances, Outline, Strokes
from render.draw.viewport import Tile, Viewport
from render.lazy import Array, np

# cairo silently draws nothing from about 10^7 pixels away, so lines are cut off well before.
_GUARD = 20_000
_LARGEST = 500_000
# A line of this many cells is never drawn thinner than a pixel, and thinner ones in proportion.
_HAIRLINE = 0.25
# A gradient shorter than this many pixels cannot be told from its middle colour.
_SHORTEST_GRADIENT = 8


class Segments(NamedTuple):
    starts: Array
    ends: Array
    colours: Array
    widths: Array

    def only(self, rows: Array | slice) -> Segments:
        return Segments(*(column[rows] for column in self))

    @property
    def translucent(self) -> bool:
        return bool((self.colours[..., 3] < 255).any())

    def bounds(self) -> tuple[Array, Array]:
        reach = self.widths[:, None] / 2
        return np.minimum(self.starts, self.ends) - reach, np.maximum(
            self.starts, self.ends
        ) + reach

    def opaque(self) -> Segments:
        return self._replace(colours=self.colours | np.array([0, 0, 0, 255], np.uint8))

    def polylines(self) -> Iterator[tuple[list[list[float]], list[list[int]], float]]:
        """Points, stops and width, with lines joined wherever they meet in the same style."""
        colours = self.colours
        flat = (colours == colours[:, :1]).all(axis=(1, 2))
        joined = (self.starts[1:] == self.ends[:-1]).all(axis=1) & flat[1:]
        joined &= (colours[1:] == colours[:-1]).all(axis=(1, 2)) & (np.diff(self.widths) == 0)
        breaks = [0, *(np.flatnonzero(~joined) + 1).tolist(), len(flat)] if len(flat) else [0]
        for first, end in pairwise(breaks):
            points = [self.starts[first].tolist(), *self.ends[first:end].tolist()]
            yield (
                points,
                colours[first, : 1 if flat[first] else None].tolist(),
                float(self.widths[first]),
            )


class Figures(NamedTuple):
    """`axis` is where an outline's x axis points on the page, whose y runs down."""

    outlines: Sequence[Outline]
    axis: tuple[float, float]
    which: Array
    points: Array
    sizes: Array
    colours: Array

    def only(self, rows: Array | slice) -> Figures:
        return Figures(self.outlines, self.axis, *(column[rows] for column in self[2:]))

    def bounds(self) -> tuple[Array, Array]:
        reach = np.array([outline.reach for outline in self.outlines])[self.which] * self.sizes
        return self.points - reach[:, None], self.points + reach[:, None]

    def each(self) -> Iterator[tuple[int, tuple[float, ...], list[int]]]:
        """Each figure's outline, matrix and colour."""
        cos, sin = self.axis
        rows = zip(*(column.tolist() for column in self[2:]), strict=True)
        for which, (x, y), size, colour in rows:
            yield which, (size * cos, size * sin, size * sin, -size * cos, x, y), colour


def touching(bounds: tuple[Array, Array], tile: Tile) -> Array:
    low, high = bounds
    rows = np.flatnonzero((high[:, 1] > tile.top - 1) & (low[:, 1] < tile.top + tile.height + 1))
    return np.asarray(
        rows[(high[rows, 0] > tile.left - 1) & (low[rows, 0] < tile.left + tile.width + 1)]
    )


def _snapped(pixels: Array) -> Array:
    """On cairo's own grid, so that moving by whole pixels cannot round differently."""
    return np.asarray(np.rint(pixels * 256) / 256)


def colours_at(stops: Array, places: Array) -> Array:
    """For each line, the colours at its `places` in 0..1 along its stops."""
    position = places * (stops.shape[1] - 1)
    below = np.minimum(position.astype(int), max(0, stops.shape[1] - 2))
    rows = np.arange(len(stops))[:, None]
    above = np.minimum(below + 1, stops.shape[1] - 1)
    share = (position - below)[..., None]
    return np.asarray(stops[rows, below] * (1 - share) + stops[rows, above] * share + 0.5, np.uint8)


def _inside_guard(starts: Array, moves: Array, guard: Array, tile: Tile) -> tuple[Array, Array]:
    """The stretch of each line, in 0..1, that is within `guard` pixels of the tile."""
    steps = np.where(moves == 0, 1e-9, moves)
    near, far = (-guard - starts) / steps, (guard + (tile.width, tile.height) - starts) / steps  # noqa: RUF005
    return np.minimum(near, far).max(axis=1), np.maximum(near, far).min(axis=1)


def project_strokes(strokes: Strokes, view: Viewport) -> Segments:
    first, last = strokes.shown
    rows = slice(math.floor(first), math.ceil(last))
    starts = view.to_page(strokes.starts[rows])
    ends = view.to_page(strokes.ends[rows])
    colours = strokes.colours[rows]
    cells = strokes.widths[rows]
    widths = np.clip(cells * view.scale, np.minimum(1, cells / _HAIRLINE), _LARGEST)
    numbers = rows.start + np.arange(len(starts))
    moves = ends - starts
    if colours.shape[1] > 1:
        short = np.hypot(*moves.T) < _SHORTEST_GRADIENT
        middle = colours[:, colours.shape[1] // 2, None]
        colours = middle if short.all() else np.where(short[:, None, None], middle, colours)
    begin = np.maximum(first - numbers, 0)
    finish = np.minimum(last - numbers, 1)
    if max(np.abs(starts).max(initial=0), np.abs(ends).max(initial=0)) > _GUARD:
        enter, leave = _inside_guard(starts, moves, _GUARD + widths[:, None], view.page.whole)
        begin = np.maximum(begin, enter)
        finish = np.minimum(finish, leave)
    kept = (begin < finish) & (widths > 0)
    if len(cut := np.flatnonzero(kept & (finish - begin < 1))):
        ends[cut] = starts[cut] + moves[cut] * finish[cut, None]
        starts[cut] += moves[cut] * begin[cut, None]
        colours = colours.copy()
        places = np.linspace(begin[cut], finish[cut], colours.shape[1], axis=1)
        colours[cut] = colours_at(colours[cut], places)
    lines = Segments(_snapped(starts), _snapped(ends), colours, widths)
    return lines if kept.all() else lines.only(kept)


def project_instances(instances: Instances, view: Viewport) -> Figures:
    angle = math.tau * (instances.turns + view.turns)
    points = _snapped(view.to_page(instances.points))
    sizes = instances.sizes * view.scale
    axis = round(math.cos(angle), 15), -round(math.sin(angle), 15)
    figures = Figures(
        instances.outlines,
        axis,
        instances.which,
        points,
        np.minimum(sizes, _LARGEST),
        instances.colours,
    )
    return figures.only((sizes > 1e-3) & (instances.colours[:, 3] > 0))
