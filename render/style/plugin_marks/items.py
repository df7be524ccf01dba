"""What a plugin's mark has drawn, and how that becomes the engine's shapes.

Each call of a `Drawing`'s method leaves one batch of items. Neighbouring batches with the same
`style` are joined into one shape, so that a call in a loop draws as quickly as a call with arrays.

Unlike the items of a built-in mark, each is painted over the earlier ones, so that translucent ones
build up, as they do in any drawing library.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Self

from render.base.colour import Rgba
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.geometry.paths import Paths, Polylines
from render.draw.shapes import DISC, Fills, Instances, Lines, Outline, Shape, Strokes
from render.draw.text.glyphs import Typeface, set_line
from render.draw.viewport import Viewport
from render.style.text.typesetting import upright_text

# A polygon up to this many cells across is a copy of an outline, which is quick to draw. A larger
# one is a shape of its own, which stays exact however far the camera zooms in.
_LARGEST_COPY = 50
# Polygons whose corners agree to this many decimals of their size share an outline.
_OUTLINE_DECIMALS = 6
# The distance from one line of a text to the next, in ems.
_LEADING = 1.2


def _joined(batches: Sequence[Any]) -> list[Array]:
    """Concatenate each array of some batches."""
    return [np.concatenate(arrays) for arrays in zip(*batches, strict=True)]


def _paths(points: Points, counts: Array, closed: bool) -> Paths:
    """Return a figure for each polyline, given all their points and how many each has."""
    lines = Polylines(points, np.append(0, np.cumsum(counts)), np.arange(len(counts)))
    return Paths.of_lines(lines, closed)


class Segments(NamedTuple):
    """Straight lines, which are opaque or else make up a single line."""

    starts: Points
    ends: Points
    # Lines × 2 × 4: the colours at the start and at the end.
    colours: Rgba
    widths: Array

    @property
    def style(self) -> object:
        """Translucent lines replace each other within a shape, so they are never joined."""
        return None if self.colours[..., 3].min() == 255 else object()

    @classmethod
    def shapes(cls, batches: Sequence[Self]) -> Iterator[Shape]:
        """Yield the shapes of some batches of one style."""
        starts, ends, colours, widths = _joined(batches)
        if np.array_equal(colours[:, 0], colours[:, 1]):
            colours = colours[:, :1].copy()
        yield Strokes(starts, ends, colours, widths, (0, len(starts)))


class Washes(NamedTuple):
    """Translucent polylines, each of one colour, and all of one width."""

    points: Points
    # How many points each line has.
    counts: Array
    colours: Rgba
    widths: Array

    @property
    def style(self) -> object:
        """Its width."""
        return float(self.widths[0])

    @classmethod
    def shapes(cls, batches: Sequence[Self]) -> Iterator[Shape]:
        """Yield the shapes of some batches of one style."""
        points, counts, colours, widths = _joined(batches)
        paths = _paths(points, counts, closed=False)
        yield Lines(paths, colours, float(widths[0]), builds_up=True)


class Figures(NamedTuple):
    """Circles, or polygons with the same number of corners."""

    # Figures × corners × 2. A circle has just its centre.
    corners: Array
    # The width of each circle. It means nothing for a polygon.
    sizes: Array
    colours: Rgba

    @property
    def style(self) -> object:
        """All figures can be joined."""
        return None

    @classmethod
    def shapes(cls, batches: Sequence[Self]) -> Iterator[Shape]:
        """Yield the shapes of some batches."""
        copies = _Copies()
        for count, alike in groupby(batches, lambda batch: batch.corners.shape[1]):
            corners, sizes, colours = _joined(list(alike))
            if count == 1:
                copies.add([DISC], np.zeros(len(sizes), int), corners[:, 0], sizes, colours)
                continue
            first = 0
            is_large = np.ptp(corners, axis=1).max(axis=1) > _LARGEST_COPY
            for large in np.flatnonzero(is_large).tolist():
                copies.add_polygons(corners[first:large], colours[first:large])
                yield from copies.take()
                ring = np.vstack([corners[large], corners[large, :1]])
                paths = _paths(ring, np.array([len(ring)]), closed=True)
                yield Fills(paths, colours[large : large + 1], even_odd=False)
                first = large + 1
            copies.add_polygons(corners[first:], colours[first:])
        yield from copies.take()


class _Copies:
    """Gathers copies of outlines into one `Instances`, with each different outline listed once."""

    def __init__(self) -> None:
        self._indices: dict[Outline, int] = {}
        self._batches: list[tuple[Array, ...]] = []

    def add(
        self, outlines: list[Outline], which: Array, points: Points, sizes: Array, colours: Rgba
    ) -> None:
        """Add copies. The arguments are the fields of `Instances`."""
        indices = [self._indices.setdefault(outline, len(self._indices)) for outline in outlines]
        self._batches.append((np.array(indices)[which], points, sizes, colours))

    def add_polygons(self, corners: Array, colours: Rgba) -> None:
        """Add polygons, as outlines of size 1 around the origin."""
        if not len(corners):
            return
        low = corners.min(axis=1)
        high = corners.max(axis=1)
        centres = (low + high) / 2
        sizes = (high - low).max(axis=1)
        scaled = (corners - centres[:, None]) / np.maximum(sizes, 1e-300)[:, None, None]
        # Adding 0 turns -0 into 0, so that equal polygons have equal bytes.
        scaled = scaled.round(_OUTLINE_DECIMALS) + 0.0
        numbers: dict[bytes, int] = {}
        which = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in scaled])
        rings = (np.frombuffer(key).reshape(-1, 2).tolist() for key in numbers)
        self.add(list(map(Outline.polygon, rings)), which, centres, sizes, colours)

    def take(self) -> Iterator[Instances]:
        """Yield what has been added, if anything, and start afresh."""
        if self._batches:
            which, points, sizes, colours = _joined(self._batches)
            yield Instances(list(self._indices), which, points, sizes, colours, builds_up=True)
        self._indices = {}
        self._batches = []


class Words(NamedTuple):
    """Texts, each centred on a point. They stay upright, so their shape depends on the view."""

    texts: Array
    points: Points
    sizes: Array
    colours: Rgba

    @property
    def style(self) -> object:
        """All texts can be joined."""
        return None

    @classmethod
    def shapes(cls, batches: Sequence[Self]) -> Iterator[Words]:
        """Yield one batch with all the texts of some batches."""
        yield cls(*_joined(batches))

    def shape_in(self, view: Viewport, face: Typeface) -> Shape:
        """Set the texts in type."""
        lines = []
        owners = []
        heights = []
        for index, text in enumerate(self.texts.tolist()):
            rows = text.splitlines() or [""]
            for number, row in enumerate(rows):
                lines.append(set_line(" ".join(row.split()), face))
                owners.append(index)
                heights.append(_LEADING * ((len(rows) - 1) / 2 - number))
        sizes = self.sizes[owners]
        angle = 2 * np.pi * view.turns
        up = np.array([np.sin(angle), np.cos(angle)])
        anchors = self.points[owners] + np.outer(sizes * heights, up)
        shape = upright_text(lines, anchors, sizes, self.colours[owners], view)
        return shape._replace(glyphs=shape.glyphs._replace(builds_up=True))


Batch = Segments | Washes | Figures | Words


def shapes_of(batches: Sequence[Batch]) -> tuple[Shape | Words, ...]:
    """Join batches into as few shapes as their order allows. Texts still need a view."""
    shapes: list[Shape | Words] = []
    batch_type: Any
    for (batch_type, _), alike in groupby(batches, lambda batch: (type(batch), batch.style)):
        shapes += batch_type.shapes(list(alike))
    return tuple(shapes)
