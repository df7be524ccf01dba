"""Many figures of lines and cubic Béziers, held in three arrays."""

from __future__ import annotations

from typing import NamedTuple

from render.base.lattices import Points
from render.base.lazy import Array, np

MOVE, LINE, CURVE, CLOSE = range(4)


class Paths(NamedTuple):
    """A verb and three points for each segment, and each figure's first segment.

    A curve's points are its two handles and its end. Any other segment has its end three times.
    `firsts` has one more entry, for the end of the last figure.
    """

    verbs: Array
    points: Array
    firsts: Array

    @property
    def figures(self) -> int:
        return len(self.firsts) - 1

    @classmethod
    def of_lines(cls, lines: Polylines, closed: bool) -> Paths:
        """A closed line ends on the point that it starts from."""
        verbs = np.full(len(lines.points), LINE, np.uint8)
        verbs[lines.firsts[:-1]] = MOVE
        if closed:
            verbs[lines.firsts[1:] - 1] = CLOSE
        points = np.broadcast_to(lines.points[:, None], (len(verbs), 3, 2))
        return cls(verbs, points, lines.firsts[group_starts(lines.figures)])

    @classmethod
    def of_arcs(cls, arcs: Array, opens_figure: Array) -> Paths:
        """From quadratic Béziers that each go on from the last, unless they open a figure."""
        starts, controls, ends = arcs.swapaxes(0, 1)
        points = np.stack([(starts + 2 * controls) / 3, (ends + 2 * controls) / 3, ends], axis=1)
        bow = np.abs(2 * controls - starts - ends).sum(axis=1)
        is_straight = bow <= 1e-6 * np.abs(ends - starts).sum(axis=1)
        points[is_straight] = ends[is_straight, None]
        verbs = np.where(is_straight, LINE, CURVE).astype(np.uint8)
        openers = np.flatnonzero(opens_figure)
        firsts = np.append(openers, len(arcs)) + np.arange(len(openers) + 1)
        points = np.insert(points, openers, starts[openers, None], axis=0)
        return cls(np.insert(verbs, openers, MOVE), points, firsts)

    def cubics(self) -> Array:
        """Segments × 4 × 2: each with its start, and a line with its handles at its thirds."""
        ends = self.points[:, 2]
        starts = np.where((self.verbs == MOVE)[:, None], ends, np.roll(ends, 1, axis=0))
        cubics = starts[:, None] + (ends - starts)[:, None] * np.linspace(0, 1, 4)[:, None]
        is_curve = self.verbs == CURVE
        cubics[is_curve, 1:] = self.points[is_curve]
        cubics[:, 3] = ends
        return np.asarray(cubics)

    def flattened(self, tolerance: float) -> Polylines:
        """Straight lines that stray no further than `tolerance`."""
        cubics = self.cubics()
        bend = np.linalg.norm(np.diff(cubics, 2, axis=1), axis=2).max(axis=1)
        counts = np.clip(np.ceil(np.sqrt(0.75 * bend / tolerance)), 1, 64).astype(int)
        segments, numbers = repeated(counts)
        t = ((numbers + 1) / counts[segments])[:, None]
        a, b, c, d = cubics[segments].swapaxes(0, 1)
        points = (1 - t) ** 2 * ((1 - t) * a + 3 * t * b) + t**2 * (3 * (1 - t) * c + t * d)
        moves = np.flatnonzero(self.verbs == MOVE)
        firsts = np.append((np.cumsum(counts) - counts)[moves], len(points))
        return Polylines(points, firsts, np.searchsorted(self.firsts, moves, "right") - 1)


class Polylines(NamedTuple):
    """Lines of points: each one's first, and the figure that it is part of, which never falls."""

    points: Points
    firsts: Array
    figures: Array

    @property
    def line_of_point(self) -> Array:
        return np.repeat(np.arange(len(self.figures)), np.diff(self.firsts))


def repeated(counts: Array) -> tuple[Array, Array]:
    """For so many copies of each item: which item each copy is of, and its number from 0."""
    items = np.repeat(np.arange(len(counts)), counts)
    return items, np.arange(len(items)) - (np.cumsum(counts) - counts)[items]


def group_starts(keys: Array) -> Array:
    """Where each run of equal keys starts, and then where the last one ends."""
    is_first = np.ones(len(keys) + 1, bool)
    is_first[1:-1] = keys[1:] != keys[:-1]
    return np.flatnonzero(is_first)


def rounded(rings: Polylines, radius: float) -> Paths:
    """Closed lines with a circular arc at each corner, as large as its two sides have room for."""
    if not radius:
        return Paths.of_lines(rings, closed=True)
    is_repeat = np.zeros(len(rings.points), bool)
    is_repeat[rings.firsts[1:] - 1] = True
    corners = rings.points[~is_repeat] @ np.array([1, 1j])
    firsts = rings.firsts - np.arange(len(rings.firsts))
    following = np.arange(1, len(corners) + 1)
    following[firsts[1:] - 1] = firsts[:-1]
    leaving = corners[following] - corners
    arriving = np.empty_like(leaving)
    arriving[following] = leaving
    turn = np.abs(np.angle(leaving * np.conj(arriving))).clip(1e-9, 3.14)
    room = np.minimum(np.abs(leaving), np.abs(arriving)) / 2
    reach = np.minimum(radius * np.tan(turn / 2), room)
    before = reach * np.exp(1j * np.angle(arriving))
    after = reach * np.exp(1j * np.angle(leaving))
    # The share of the way from the corner to the arc's end at which a handle lies.
    handle = 1 - 4 / 3 * np.tan(turn / 4) / np.tan(turn / 2)
    offsets = np.stack([-before, -before, -before, -before * handle, after * handle, after], axis=1)
    points = as_points(corners[:, None] + offsets).reshape(-1, 3, 2)
    verbs = np.tile(np.array([LINE, CURVE], np.uint8), len(corners))
    verbs[2 * firsts[:-1]] = MOVE
    points = np.insert(points, 2 * firsts[1:], points[2 * firsts[:-1]], axis=0)
    ring_firsts = 2 * firsts + np.arange(len(firsts))
    verbs = np.insert(verbs, 2 * firsts[1:], CLOSE)
    return Paths(verbs, points, ring_firsts[group_starts(rings.figures)])


def as_points(numbers: Array) -> Points:
    """From complex numbers, in which turning is a product."""
    return np.stack([numbers.real, numbers.imag], axis=-1)
