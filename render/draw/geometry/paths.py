"""Figures made of lines and cubic Béziers, held in flat arrays so that numpy can process them."""

from __future__ import annotations

from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

# The verbs of a path's segments, as in SVG's M, L, C and Z.
MOVE, LINE, CURVE, CLOSE = range(4)
# A curve looks straight at any size if its handles stray by less than this fraction of its chord.
_UNSEEN_BEND = 0.02


class Paths(NamedTuple):
    """Many figures. A figure is one or more subpaths that are stroked or filled together."""

    # The verb of each segment.
    verbs: Array
    # Segments × 3 × 2. A curve has its two handles and its end. Any other segment has its end three
    # times.
    points: Array
    # The index of each figure's first segment, followed by the total number of segments.
    firsts: Array

    @property
    def figures(self) -> int:
        """The number of figures."""
        return len(self.firsts) - 1

    @classmethod
    def of_lines(cls, lines: Polylines, closed: bool) -> Paths:
        """Convert polylines. If they are `closed`, each must end on its starting point."""
        verbs = np.full(len(lines.points), LINE, np.uint8)
        verbs[lines.firsts[:-1]] = MOVE
        if closed:
            verbs[lines.firsts[1:] - 1] = CLOSE
        points = np.broadcast_to(lines.points[:, None], (len(verbs), 3, 2))
        return cls(verbs, points, lines.firsts[group_starts(lines.figures)])

    @classmethod
    def of_arcs(cls, arcs: Array, opens_figure: Array) -> Paths:
        """Convert quadratic Béziers, each of which continues the last unless it opens a figure."""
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
        """Return every segment as a cubic with its start point, as segments × 4 × 2.

        A straight line gets handles at a third and two thirds of its length.
        """
        ends = self.points[:, 2]
        starts = np.where((self.verbs == MOVE)[:, None], ends, np.roll(ends, 1, axis=0))
        cubics = starts[:, None] + (ends - starts)[:, None] * np.linspace(0, 1, 4)[:, None]
        is_curve = self.verbs == CURVE
        cubics[is_curve, 1:] = self.points[is_curve]
        cubics[:, 3] = ends
        return np.asarray(cubics)

    def straightened(self, tolerance: float) -> Paths:
        """Return the paths with a line in place of each curve that is within `tolerance` of one.

        A curve that bends noticeably for its size is kept, however small it is.
        """
        curves = np.flatnonzero(self.verbs == CURVE)
        points = self.points[curves] - self.points[curves - 1, 2:]
        # As complex numbers: the two handles, and the chord from the start to the end.
        handles, chords = np.split(points[..., 0] + 1j * points[..., 1], [2], axis=1)
        lengths = np.abs(chords)
        # In these coordinates the chord runs along the real axis, from 0 to its length.
        handles = handles * np.conj(chords) / np.maximum(lengths, 1e-12)
        is_near = np.abs(handles.imag) < np.minimum(tolerance, _UNSEEN_BEND * lengths)
        is_between_ends = (handles.real >= 0) & (handles.real <= lengths)
        lines = curves[(is_near & is_between_ends).all(axis=1)]
        straight = self._replace(verbs=self.verbs.copy(), points=self.points.copy())
        straight.verbs[lines] = LINE
        straight.points[lines] = self.points[lines, 2:]
        return straight

    def flattened(self, tolerance: float) -> Polylines:
        """Return polylines that stray no further than `tolerance` from the paths.

        Each segment is cut into equal steps of its parameter, counted by Wang's formula, up to 64.
        """
        cubics = self.cubics()
        bend = np.linalg.norm(np.diff(cubics, 2, axis=1), axis=2).max(axis=1)
        counts = np.clip(np.ceil(np.sqrt(0.75 * bend / tolerance)), 1, 64).astype(int)
        segments, numbers = repeat_indices(counts)
        t = ((numbers + 1) / counts[segments])[:, None]
        a, b, c, d = cubics[segments].swapaxes(0, 1)
        points = (1 - t) ** 2 * ((1 - t) * a + 3 * t * b) + t**2 * (3 * (1 - t) * c + t * d)
        moves = np.flatnonzero(self.verbs == MOVE)
        firsts = np.append((np.cumsum(counts) - counts)[moves], len(points))
        return Polylines(points, firsts, np.searchsorted(self.firsts, moves, "right") - 1)


class Polylines(NamedTuple):
    """Many polylines, with their points joined end to end."""

    points: Points
    # The index of each line's first point, followed by the total number of points.
    firsts: Array
    # The figure that each line belongs to. These never decrease.
    figures: Array

    @property
    def line_of_point(self) -> Array:
        """The index of the line that each point belongs to."""
        return np.repeat(np.arange(len(self.figures)), np.diff(self.firsts))


def repeat_indices(counts: Array) -> tuple[Array, Array]:
    """Repeat item i `counts[i]` times, and return each copy's item and its number within that item.

    For example, the counts [2, 1] give the items [0, 0, 1] and the numbers [0, 1, 0].
    """
    items = np.repeat(np.arange(len(counts)), counts)
    return items, np.arange(len(items)) - (np.cumsum(counts) - counts)[items]


def group_starts(keys: Array) -> Array:
    """Return the index at which each run of equal keys starts, followed by the number of keys."""
    is_first = np.ones(len(keys) + 1, bool)
    is_first[1:-1] = keys[1:] != keys[:-1]
    return np.flatnonzero(is_first)


def round_corners(rings: Polylines, radius: float) -> Paths:
    """Round each corner of closed polylines with a circular arc of `radius`.

    The arc is smaller where it would take up more than half of either side.
    """
    if not radius:
        return Paths.of_lines(rings, closed=True)
    is_repeat = np.zeros(len(rings.points), bool)
    is_repeat[rings.firsts[1:] - 1] = True
    corners = rings.points[~is_repeat] @ np.array([1, 1j])
    firsts = rings.firsts - np.arange(len(rings.firsts))
    # The index of the next corner around each ring.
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
    # The fraction of the way from the corner to the arc's end at which a handle lies.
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
    """Convert complex numbers, which are convenient for rotating, to points with an x and a y."""
    return np.stack([numbers.real, numbers.imag], axis=-1)
