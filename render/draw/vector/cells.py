"""A grid for vector files: squares as one crisp image, hexagons as merged runs over one.

Shapes that only meet show hairlines in every viewer. An image has none, and under hexagons it
fills theirs with a neighbour's colour.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from render.base.colour import Colour
from render.base.lattices import Box, Lattice
from render.base.lazy import Array, np
from render.draw.cells.colours import Inked
from render.draw.pixels import Pixels, Words, from_words, to_words, unpremultiply
from render.draw.shapes import Outline
from render.draw.viewport import Viewport

_MOST_PIXELS = 36_000_000
_LONGEST_SIDE = 30_000
_BAND_ROWS = 256
_MOST_HEXAGONS = 400_000
# Some viewers smooth an image whatever it asks for. Enlarging it first keeps that blur narrow.
_ENLARGED_SIDE = 2000

Matrix = tuple[float, ...]


class VectorCells(NamedTuple):
    """`matrix` takes the image's pixels to the page. `fills` are already in page units."""

    image: Pixels
    matrix: Matrix
    fills: list[tuple[Colour, Outline]]


def vector_cells(lattice: Lattice, inked: Inked, view: Viewport) -> VectorCells | None:
    seen = lattice.box_over(view.to_plane(view.visible.corners)).within(inked.pyramid.box)
    if not seen.area:
        return None
    level = 0
    while seen.coarser(level).area > _MOST_PIXELS or max(seen.coarser(level).shape) > _LONGEST_SIDE:
        level += 1
    box = seen.coarser(level)
    words = np.concatenate([_words(lattice, inked, level, band) for band in box.bands(_BAND_ROWS)])
    fills = []
    if lattice.skew and seen.area <= _MOST_HEXAGONS:
        fills = _hexagons(words, box, lattice, view)
        words = np.where(_surrounded(words), words, 0)
    zoom = max(1, _ENLARGED_SIDE // max(box.shape))
    image = from_words(np.repeat(np.repeat(words[::-1], zoom, axis=0), zoom, axis=1))

    # The image's top left corner, and the corners one pixel across and one down from it.
    texel_side = 2**level
    corner = np.array([box.left, box.top]) * texel_side - 0.5
    steps = np.array([(0, 0), (1, 0), (0, -1)]) * texel_side / zoom
    origin, across, down = view.to_page(lattice.to_plane(corner + steps))
    matrix = np.ravel([across - origin, down - origin, origin])
    return VectorCells(image, tuple(matrix.tolist()), fills)


def _words(lattice: Lattice, inked: Inked, level: int, box: Box) -> Words:
    fractions = inked.pyramid.fractions(level, box)
    words = to_words(inked.pixels(fractions))
    if lattice.skew:  # empty hexagons need no shapes
        return np.where(fractions.any(axis=0), words, 0)
    return words


def _surrounded(words: Words) -> Array:
    """The cells that, with all six neighbours, are opaque."""
    opaque = np.pad(words >> 24 == 255, 1)
    rows, columns = words.shape
    offsets = ((1, 1), (1, 0), (1, 2), (0, 1), (2, 1), (0, 2), (2, 0))
    return np.asarray(np.all([opaque[y : y + rows, x : x + columns] for y, x in offsets], axis=0))


def _hexagons(
    words: Words, box: Box, lattice: Lattice, view: Viewport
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
    colours = unpremultiply(from_words(np.array(list(runs), np.uint32)), alpha=True).tolist()
    return [
        (Colour(*c), Outline(tuple(run))) for c, run in zip(colours, runs.values(), strict=True)
    ]
