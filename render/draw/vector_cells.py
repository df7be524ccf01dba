"""A grid for vector files: squares as one crisp image, hexagons as merged runs over one.

Shapes that only meet show hairlines in every viewer. An image has none, and under hexagons it
fills theirs with a neighbour's colour.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from render.colour import Colour
from render.draw.pixels import from_words, straight, to_words
from render.draw.pyramid import coloured
from render.draw.shapes import Grid, Outline
from render.draw.viewport import Viewport
from render.lattices import Box, Lattice
from render.lazy import Array, np

_MOST_PIXELS = 36_000_000
_MOST_HEXAGONS = 400_000
# Some viewers smooth an image whatever it asks for. Enlarging it first keeps that blur narrow.
_ENLARGED_SIDE = 2000

Matrix = tuple[float, ...]


class VectorCells(NamedTuple):
    """`matrix` takes the image's pixels to the page. `fills` are already in page units."""

    image: Array
    matrix: Matrix
    fills: list[tuple[Colour, Outline]]


def vector_cells(grid: Grid, view: Viewport) -> VectorCells | None:
    lattice = grid.lattice
    seen = lattice.box_over(view.to_plane(view.page.whole.corners)).within(grid.pyramid.box)
    if not seen.area:
        return None
    level = 0
    while seen.coarser(level).area > _MOST_PIXELS or max(seen.coarser(level).shape) > 30_000:
        level += 1
    box = seen.coarser(level)
    bands = (
        box._replace(bottom=y, top=min(box.top, y + 256)) for y in range(box.bottom, box.top, 256)
    )
    words = np.concatenate([_words(grid, level, band) for band in bands])
    fills = []
    if lattice.skew and seen.area <= _MOST_HEXAGONS:
        fills = _hexagons(words, box, lattice, view)
        words = words * _surrounded(words)
    zoom = max(1, _ENLARGED_SIDE // max(box.shape))
    image = from_words(np.repeat(np.repeat(words[::-1], zoom, axis=0), zoom, axis=1))
    side = 2**level
    corner = np.array([box.left, box.top]) * side - 0.5
    origin, across, down = view.to_page(
        lattice.to_plane(corner + np.array([(0, 0), (1, 0), (0, -1)]) * side / zoom)
    )
    return VectorCells(
        image, tuple(np.ravel([across - origin, down - origin, origin]).tolist()), fills
    )


def _words(grid: Grid, level: int, box: Box) -> Array:
    shares = grid.pyramid.shares(level, box)
    words = to_words(coloured(grid, shares))
    return np.asarray(words * shares.any(axis=0)) if grid.lattice.skew else words


def _surrounded(words: Array) -> Array:
    """The cells that, with all six neighbours, are opaque."""
    opaque = np.pad(words >> 24 == 255, 1)
    rows, columns = words.shape
    offsets = ((1, 1), (1, 0), (1, 2), (0, 1), (2, 1), (0, 2), (2, 0))
    return np.asarray(np.all([opaque[y : y + rows, x : x + columns] for y, x in offsets], axis=0))


def _hexagons(
    words: Array, box: Box, lattice: Lattice, view: Viewport
) -> list[tuple[Colour, Outline]]:
    """One outline for each colour, made of its runs along the rows."""
    runs: dict[int, list[tuple[str, tuple[float, ...]]]] = {}
    shoulder = lattice.corners[0][1]
    peak = lattice.corners[1][1]
    for row, own in enumerate(words):
        edges = [0, *(np.flatnonzero(np.diff(own)) + 1).tolist(), len(own)]
        left, y = lattice.to_plane(np.array([box.left, box.bottom + row])).tolist()
        for start, end in pairwise(edges):
            if own[start]:
                halves = np.arange(2 * (end - start) + 1)
                x = left + start - 0.5 + halves / 2
                rise = np.where(halves % 2, peak, shoulder)
                ring = np.concatenate([np.c_[x, y + rise], np.c_[x, y - rise][::-1]])
                polygon = Outline.polygon(view.to_page(ring).tolist())
                runs.setdefault(int(own[start]), []).extend(polygon.commands)
    colours = straight(from_words(np.array(list(runs), np.uint32)), alpha=True).tolist()
    return [
        (Colour(*c), Outline(tuple(run))) for c, run in zip(colours, runs.values(), strict=True)
    ]
