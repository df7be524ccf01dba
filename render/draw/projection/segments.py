"""Strokes and instances in page coordinates, cut to what is shown. Every backend starts here."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from render.base.colour import Rgba
from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.geometry.paths import repeated
from render.draw.shapes import Instances, Outline, Strokes
from render.draw.viewport import PagePoints, Tile, Viewport

# cairo silently draws nothing from about 10^7 pixels away, so lines are cut off well before.
_GUARD = 20_000
_LARGEST = 500_000
# Python's own lists are made this many figures at a time, to keep a million of them small.
_BATCH = 20_000
# A line of this many cells is never drawn thinner than a pixel, and thinner ones in proportion.
# Wider ones add their true excess to that pixel.
_HAIRLINE = 0.25
# A gradient shorter than this many pixels cannot be told from its middle colour.
_SHORTEST_GRADIENT = 8
# In levels; and for each stop of a gradient.
UNSEEN_STEP = 3
_MOST_PIECES = 8
# XML readers refuse an attribute of 10 MB, and editors and printers crawl long before.
_LONGEST_POLYLINE = 10_000


class Bounds(NamedTuple):
    """The top left and bottom right corner of a box around each item."""

    low: PagePoints
    high: PagePoints


class Polyline(NamedTuple):
    """With more than one of `stops`, it is a single straight line with a gradient."""

    points: list[list[float]]
    stops: list[list[int]]
    width: float


class Segments(NamedTuple):
    """Strokes on the page. `colours` is segments × stops × 4, and widths are in pixels."""

    starts: PagePoints
    ends: PagePoints
    colours: Rgba
    widths: Array

    def only(self, rows: Array | slice) -> Segments:
        return Segments(*(column[rows] for column in self))

    def within(self, tile: Tile) -> Segments:
        return self.only(touching(self.bounds(), tile))

    def bounds(self) -> Bounds:
        reach = self.widths[:, None] / 2
        low = np.minimum(self.starts, self.ends) - reach
        high = np.maximum(self.starts, self.ends) + reach
        return Bounds(low, high)

    def widened(self, by: float) -> Segments:
        return self._replace(widths=self.widths + by)

    def in_flat_pieces(self) -> Segments:
        """Each gradient as flat pieces, so many that their steps are too small to see."""
        travel = np.abs(np.diff(self.colours.astype(np.int16), axis=1)).max(axis=2).sum(axis=1)
        counts = np.clip(-(-travel // UNSEEN_STEP), 1, _MOST_PIECES * self.colours.shape[1])
        owners, numbers = repeated(counts)
        own = self.only(owners)
        begin = (numbers / counts[owners])[:, None]
        finish = ((numbers + 1) / counts[owners])[:, None]
        starts = own.starts * (1 - begin) + own.ends * begin
        ends = own.starts * (1 - finish) + own.ends * finish
        return Segments(starts, ends, colours_at(own.colours, (begin + finish) / 2), own.widths)

    def polylines(self) -> Iterator[Polyline]:
        """The segments, joined wherever they meet in the same flat colour and width."""
        colours = self.colours
        if not len(colours):
            return
        is_flat = (colours == colours[:, :1]).all(axis=(1, 2))
        joins = (self.starts[1:] == self.ends[:-1]).all(axis=1) & is_flat[1:]
        joins &= (colours[1:] == colours[:-1]).all(axis=(1, 2))
        joins &= np.diff(self.widths) == 0
        joins[_LONGEST_POLYLINE::_LONGEST_POLYLINE] = False
        breaks = (np.flatnonzero(~joins) + 1).tolist()
        for number, (first, end) in enumerate(pairwise([0, *breaks, len(colours)])):
            if number % 500 == 0:
                listener().drawn(first, len(colours))
            points = [self.starts[first].tolist(), *self.ends[first:end].tolist()]
            stops = colours[first, :1] if is_flat[first] else colours[first]
            yield Polyline(points, stops.tolist(), float(self.widths[first]))


class Figures(NamedTuple):
    """Instances on the page, with sizes in pixels. `axis` is where an outline's x axis points."""

    outlines: Sequence[Outline]
    axis: tuple[float, float]
    which: Array
    points: PagePoints
    sizes: Array
    colours: Rgba

    @property
    def _columns(self) -> tuple[Array, ...]:
        return self.which, self.points, self.sizes, self.colours

    def only(self, rows: Array | slice) -> Figures:
        return Figures(self.outlines, self.axis, *(column[rows] for column in self._columns))

    def within(self, tile: Tile) -> Figures:
        return self.only(touching(self.bounds(), tile))

    def bounds(self) -> Bounds:
        reach = np.array([outline.reach for outline in self.outlines])[self.which] * self.sizes
        return Bounds(self.points - reach[:, None], self.points + reach[:, None])

    def widened(self, by: float) -> Figures:
        return self._replace(sizes=self.sizes + by)

    def each(self) -> Iterator[tuple[int, tuple[float, ...], list[int]]]:
        """Each figure's outline, matrix and colour."""
        cos, sin = self.axis
        for first in range(0, len(self.which), _BATCH):
            listener().drawn(first, len(self.which))
            columns = (column[first : first + _BATCH].tolist() for column in self._columns)
            for which, (x, y), size, colour in zip(*columns, strict=True):
                yield which, (size * cos, size * sin, size * sin, -size * cos, x, y), colour


def touching(bounds: Bounds, tile: Tile) -> Array:
    """The rows whose boxes come within a pixel of the tile."""
    low, high = bounds
    rows = np.flatnonzero((high[:, 1] > tile.top - 1) & (low[:, 1] < tile.bottom + 1))
    across = (high[rows, 0] > tile.left - 1) & (low[rows, 0] < tile.right + 1)
    return np.asarray(rows[across])


def snapped(pixels: PagePoints, view: Viewport) -> PagePoints:
    """On cairo's own grid, so that moving by whole pixels cannot round differently."""
    if view.is_vector:
        return pixels
    return np.asarray(np.rint(pixels * 256) / 256)


def colours_at(stops: Rgba, fractions: Array) -> Rgba:
    """For each line, the colours at its `fractions` of the way along its stops."""
    last = stops.shape[1] - 1
    position = fractions * last
    below = np.minimum(position.astype(int), max(0, last - 1))
    above = np.minimum(below + 1, last)
    rows = np.arange(len(stops))[:, None]
    fraction = (position - below)[..., None]
    return np.asarray(
        stops[rows, below] * (1 - fraction) + stops[rows, above] * fraction + 0.5, np.uint8
    )


def _inside_guard(
    starts: PagePoints, moves: Array, guard: Array, tile: Tile
) -> tuple[Array, Array]:
    """Where each line, from 0 to 1, comes within `guard` pixels of the tile, and leaves."""
    steps = np.where(moves == 0, 1e-9, moves)
    near = (np.array([tile.left, tile.top]) - guard - starts) / steps
    far = (np.array([tile.right, tile.bottom]) + guard - starts) / steps
    return np.minimum(near, far).max(axis=1), np.maximum(near, far).min(axis=1)


def _without_short_gradients(colours: Rgba, moves: Array) -> Rgba:
    stops = colours.shape[1]
    if stops == 1:
        return colours
    short = np.hypot(*moves.T) < _SHORTEST_GRADIENT
    middle = colours[:, stops // 2, None]
    if short.all():
        return middle
    return np.where(short[:, None, None], middle, colours)


def page_widths(cells: Array, view: Viewport, stays_bright: bool) -> Array:
    widths = cells * view.cell_size
    if stays_bright and not view.is_vector:
        excess = np.maximum(cells - _HAIRLINE, 0) * view.cell_size
        widths = np.maximum(widths, np.minimum(1, cells / _HAIRLINE) + excess)
    return np.asarray(np.minimum(widths, _LARGEST))


def project_strokes(strokes: Strokes, view: Viewport) -> Segments:
    first, last = strokes.shown
    rows = slice(math.floor(first), math.ceil(last))
    starts = view.to_page(strokes.starts[rows])
    ends = view.to_page(strokes.ends[rows])
    moves = ends - starts
    colours = strokes.colours[rows]
    if not view.is_vector:
        colours = _without_short_gradients(colours, moves)
    widths = page_widths(strokes.widths[rows], view, strokes.stays_bright)

    # Each line is drawn from `begin` to `finish`, as shares of its length.
    numbers = rows.start + np.arange(len(starts))
    begin = np.maximum(first - numbers, 0)
    finish = np.minimum(last - numbers, 1)
    if max(np.abs(starts).max(initial=0), np.abs(ends).max(initial=0)) > _GUARD:
        enter, leave = _inside_guard(starts, moves, _GUARD + widths[:, None], view.visible)
        begin = np.maximum(begin, enter)
        finish = np.minimum(finish, leave)
    kept = (begin < finish) & (widths > 0)

    cut = np.flatnonzero(kept & (finish - begin < 1))
    if len(cut):
        ends[cut] = starts[cut] + moves[cut] * finish[cut, None]
        starts[cut] += moves[cut] * begin[cut, None]
        fractions = np.linspace(begin[cut], finish[cut], colours.shape[1], axis=1)
        colours = colours.copy()
        colours[cut] = colours_at(colours[cut], fractions)
    segments = Segments(snapped(starts, view), snapped(ends, view), colours, widths)
    return segments if kept.all() else segments.only(kept)


def project_instances(instances: Instances, view: Viewport) -> Figures:
    angle = math.tau * (instances.turns + view.turns)
    sizes = instances.sizes * view.cell_size
    figures = Figures(
        outlines=instances.outlines,
        axis=(round(math.cos(angle), 15), -round(math.sin(angle), 15)),
        which=instances.which,
        points=snapped(view.to_page(instances.points), view),
        sizes=np.minimum(sizes, _LARGEST),
        colours=instances.colours,
    )
    return figures.only((sizes > 1e-3) & (instances.colours[:, 3] > 0))
