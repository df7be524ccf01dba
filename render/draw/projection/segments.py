"""Strokes and instances in page coordinates, cut down to what is shown."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from render.base.colour import Rgba
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.draw.geometry.paths import repeat_indices
from render.draw.geometry.simplification import needed_points
from render.draw.shapes import Instances, Outline, Strokes
from render.draw.viewport import PagePoints, Tile, Viewport

# cairo silently draws nothing from about 10^7 pixels away, so lines are cut off this many pixels
# outside the view.
_GUARD = 20_000
# The limit on the width of a line and the size of a copy, in pixels.
_LARGEST = 500_000
# Arrays become Python lists this many copies at a time, so that a million of them fit in memory.
_BATCH = 20_000
# A line this many cells wide is never drawn thinner than a pixel. Thinner lines are scaled down
# from that minimum, and wider lines grow from it at their true rate.
_HAIRLINE = 0.25
# A move shorter than this many pixels gets its middle colour, which is much quicker to draw.
_SHORTEST_GRADIENT = 8
# A step in colour of this many levels is too small to see.
_UNSEEN_STEP = 3
# The most flat pieces that stand in for a gradient, for each of its stops.
_MOST_PIECES = 8
# A gradient with more stops than this keeps only those that it needs, in a vector file.
_MOST_EVEN_STOPS = 9
_STOPS_AT_ONCE = 500_000
# In segments. XML readers refuse an attribute of 10 MB, and editors and printers slow down long
# before that.
_LONGEST_POLYLINE = 10_000


class Bounds(NamedTuple):
    """The top left and bottom right corner of a box around each item."""

    low: PagePoints
    high: PagePoints


class Polyline(NamedTuple):
    """A connected line of one width. With several colour `stops`, it is a single segment."""

    points: list[list[float]]
    stops: list[list[int]]
    # The position of each stop, from 0 to 1.
    offsets: list[float]
    width: float


class Segments(NamedTuple):
    """Strokes on the page. `colours` is segments × stops × 4, and widths are in pixels."""

    starts: PagePoints
    ends: PagePoints
    colours: Rgba
    widths: Array

    def only(self, rows: Array | slice) -> Segments:
        """Return the segments that `rows` selects."""
        return Segments(*(column[rows] for column in self))

    def within(self, tile: Tile) -> Segments:
        """Return the segments that may touch a tile."""
        return self.only(touching(self.bounds(), tile))

    def bounds(self) -> Bounds:
        """Return each segment's bounding box, including its width."""
        reach = self.widths[:, None] / 2
        low = np.minimum(self.starts, self.ends) - reach
        high = np.maximum(self.starts, self.ends) + reach
        return Bounds(low, high)

    def widened(self, by: float) -> Segments:
        """Return the segments made wider by `by` pixels."""
        return self._replace(widths=self.widths + by)

    def in_flat_pieces(self) -> Segments:
        """Replace each gradient with pieces of flat colour, whose steps are too small to see."""
        colour_change = (
            np.abs(np.diff(self.colours.astype(np.int16), axis=1)).max(axis=2).sum(axis=1)
        )
        counts = count_flat_steps(colour_change, _MOST_PIECES * self.colours.shape[1])
        owners, numbers = repeat_indices(counts)
        colours = colours_at(self.colours, ((numbers + 0.5) / counts[owners])[:, None], owners)
        # Where the colour jumps, many pieces in a row are alike, and one will do for them all.
        is_new = (numbers == 0) | (colours != np.roll(colours, 1, axis=0)).any(axis=(1, 2))
        owners = owners[is_new]
        begin = (numbers[is_new] / counts[owners])[:, None]
        following = np.roll(begin, -1, axis=0)
        finish = np.where(following > 0, following, 1)
        starts = self.starts[owners] * (1 - begin) + self.ends[owners] * begin
        ends = self.starts[owners] * (1 - finish) + self.ends[owners] * finish
        return Segments(starts, ends, colours[is_new], self.widths[owners])

    def polylines(self) -> Iterator[Polyline]:
        """Yield the segments, joined wherever they meet with the same flat colour and width."""
        colours = self.colours
        if not len(colours):
            return
        is_flat = (colours == colours[:, :1]).all(axis=(1, 2))
        joins = (self.starts[1:] == self.ends[:-1]).all(axis=1) & is_flat[1:]
        joins &= (colours[1:] == colours[:-1]).all(axis=(1, 2))
        joins &= np.diff(self.widths) == 0
        joins[_LONGEST_POLYLINE::_LONGEST_POLYLINE] = False
        breaks = (np.flatnonzero(~joins) + 1).tolist()
        offsets = np.linspace(0, 1, colours.shape[1])
        is_needed = _needed_stops(colours)
        is_needed[is_flat, 1:] = False
        for number, (first, end) in enumerate(pairwise([0, *breaks, len(colours)])):
            if number % 500 == 0:
                listener().drawn(first, len(colours))
            points = [self.starts[first].tolist(), *self.ends[first:end].tolist()]
            needed = is_needed[first]
            stops = colours[first, needed].tolist()
            yield Polyline(points, stops, offsets[needed].tolist(), float(self.widths[first]))


class PageInstances(NamedTuple):
    """Copies of outlines on the page. The fields are as in `Instances`, but in pixels."""

    outlines: Sequence[Outline]
    # The direction of each outline's x axis on the page, as a unit vector.
    axis: tuple[float, float]
    which: Array
    points: PagePoints
    sizes: Array
    colours: Rgba

    @property
    def _arrays(self) -> tuple[Array, ...]:
        return self.which, self.points, self.sizes, self.colours

    def only(self, rows: Array | slice) -> PageInstances:
        """Return the copies that `rows` selects."""
        return PageInstances(self.outlines, self.axis, *(column[rows] for column in self._arrays))

    def within(self, tile: Tile) -> PageInstances:
        """Return the copies that may touch a tile."""
        return self.only(touching(self.bounds(), tile))

    def bounds(self) -> Bounds:
        """Return a box around each copy."""
        reach = np.array([outline.reach for outline in self.outlines])[self.which] * self.sizes
        return Bounds(self.points - reach[:, None], self.points + reach[:, None])

    def widened(self, by: float) -> PageInstances:
        """Return the copies with `by` pixels added to their sizes."""
        return self._replace(sizes=self.sizes + by)

    def each(self) -> Iterator[tuple[int, tuple[float, ...], list[int]]]:
        """Yield each copy's outline index, affine matrix in cairo's order, and colour."""
        cos, sin = self.axis
        for first in range(0, len(self.which), _BATCH):
            listener().drawn(first, len(self.which))
            columns = (column[first : first + _BATCH].tolist() for column in self._arrays)
            for which, (x, y), size, colour in zip(*columns, strict=True):
                yield which, (size * cos, size * sin, size * sin, -size * cos, x, y), colour


def touching(bounds: Bounds, tile: Tile) -> Array:
    """Return the indices of the boxes that come within a pixel of the tile."""
    low, high = bounds
    rows = np.flatnonzero((high[:, 1] > tile.top - 1) & (low[:, 1] < tile.bottom + 1))
    across = (high[rows, 0] > tile.left - 1) & (low[rows, 0] < tile.right + 1)
    return np.asarray(rows[across])


def snapped(pixels: PagePoints, view: Viewport) -> PagePoints:
    """Round points to cairo's 256ths of a pixel, so that every tile rounds them in the same way.

    Points for a vector file are left exact.
    """
    if view.is_vector:
        return pixels
    return np.asarray(np.rint(pixels * 256) / 256)


def count_flat_steps(colour_change: Array, most: int) -> Array:
    """Return how many flat colours, from 1 to `most`, pass for gradients over this many levels."""
    rounded_up = -(-colour_change // _UNSEEN_STEP)
    return np.asarray(np.clip(rounded_up, 1, most))


def _needed_stops(colours: Rgba) -> Array:
    """Return segments × stops: a mask that leaves out what the other stops of a gradient imply."""
    count, stops, _ = colours.shape
    is_needed = np.ones((count, stops), bool)
    if stops <= _MOST_EVEN_STOPS:
        return is_needed
    is_needed[:, 1:-1] = False
    rows = max(1, _STOPS_AT_ONCE // stops)
    for first in range(0, count, rows):
        anchors = is_needed[first : first + rows].reshape(-1)
        levels = colours[first : first + rows].reshape(-1, 4).astype(np.int16)
        anchors[:] = needed_points(np.arange(len(levels)), levels, anchors)
    return is_needed


def colours_at(stops: Rgba, fractions: Array, lines: Array) -> Rgba:
    """Interpolate the gradient `stops` of some `lines`, each at its own row of `fractions`."""
    last = stops.shape[1] - 1
    position = fractions * last
    below = np.minimum(position.astype(int), max(0, last - 1))
    above = np.minimum(below + 1, last)
    rows = lines[:, None]
    fraction = (position - below)[..., None]
    return np.asarray(
        stops[rows, below] * (1 - fraction) + stops[rows, above] * fraction + 0.5, np.uint8
    )


def _inside_guard(
    starts: PagePoints, moves: Array, guard: Array, tile: Tile
) -> tuple[Array, Array]:
    """Return the fractions of each line at which it enters and leaves the tile grown by `guard`.

    This is Liang–Barsky clipping.
    """
    steps = np.where(moves == 0, 1e-9, moves)
    near = (np.array([tile.left, tile.top]) - guard - starts) / steps
    far = (np.array([tile.right, tile.bottom]) + guard - starts) / steps
    return np.minimum(near, far).max(axis=1), np.maximum(near, far).min(axis=1)


def _without_short_gradients(colours: Rgba, moves: Array) -> Rgba:
    """Replace the gradients of very short moves with their middle colours."""
    stops = colours.shape[1]
    if stops == 1:
        return colours
    short = np.hypot(*moves.T) < _SHORTEST_GRADIENT
    middle = colours[:, stops // 2, None]
    if short.all():
        return middle
    return np.where(short[:, None, None], middle, colours)


def page_widths(cells: Array, view: Viewport, stays_bright: bool) -> Array:
    """Convert line widths from cells to pixels. With `stays_bright`, hairlines are widened."""
    widths = cells * view.cell_size
    if stays_bright and not view.is_vector:
        excess = np.maximum(cells - _HAIRLINE, 0) * view.cell_size
        widths = np.maximum(widths, np.minimum(1, cells / _HAIRLINE) + excess)
    return np.asarray(np.minimum(widths, _LARGEST))


def project_strokes(strokes: Strokes, view: Viewport) -> Segments:
    """Project the strokes that are shown, without their arrowhead, cutting any partial ones."""
    first, last = strokes.shown
    rows = strokes.shown_rows
    starts = view.to_page(strokes.starts[rows])
    ends = view.to_page(strokes.ends[rows])
    moves = ends - starts
    colours = strokes.colours[rows]
    if not view.is_vector:
        colours = _without_short_gradients(colours, moves)
    widths = page_widths(strokes.widths[rows], view, strokes.stays_bright)

    # Each line is drawn from `begin` to `finish`, as fractions of its length.
    numbers = rows.start + np.arange(len(starts))
    if strokes.numbers is not None:
        numbers = strokes.numbers[rows]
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
        colours[cut] = colours_at(colours, fractions, cut)
    segments = Segments(snapped(starts, view), snapped(ends, view), colours, widths)
    return segments if kept.all() else segments.only(kept)


def project_instances(instances: Instances, view: Viewport) -> PageInstances:
    """Project copies of outlines, leaving out those that are transparent or vanishingly small."""
    angle = math.tau * (instances.turns + view.turns)
    sizes = instances.sizes * view.cell_size
    figures = PageInstances(
        outlines=instances.outlines,
        axis=(round(math.cos(angle), 15), -round(math.sin(angle), 15)),
        which=instances.which,
        points=snapped(view.to_page(instances.points), view),
        sizes=np.minimum(sizes, _LARGEST),
        colours=instances.colours,
    )
    return figures.only((sizes > 1e-3) & (instances.colours[:, 3] > 0))
