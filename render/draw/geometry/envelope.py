"""The outline of a line of varying width: the envelope of a disc that moves along arcs.

The disc touches its outline at two points: to its left and right, and a little behind while it
grows. So each side is the centre line plus an offset that turns and changes length, and over a
short arc one cubic Bézier fits that. A *pivot* is an arc of no length, whose offsets alone turn.
It makes a round end, a round corner, or the rim of a bulge. Such an outline may cross itself, but
it winds once round a point for each time that the disc passes over it. Filled by the non-zero rule,
it has no holes.

Where one figure is continued by the next, it ends square, with a pointed tip that reaches under the
next figure. So no hairline shows between them, and no round end shows in another colour.

Points here are complex numbers, in pixels.
"""

from __future__ import annotations

import math

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.geometry.paths import CLOSE, CURVE, LINE, MOVE, Paths, as_points, repeat_indices

# The limit on the change of radius per unit of length. A disc that grows faster than it moves has
# no envelope.
STEEPEST_SLOPE = 0.95
# A smaller change of direction than this, in radians, does not count as a corner.
_SLIGHTEST_CORNER = 1e-3
# A smaller change of slope than this is smoothed over. A larger one is the edge of a bulge.
_SLIGHTEST_KINK = 0.4
# See `_Stretches.sort_keys`.
_STRETCHES_PER_ARC = 5


class Course(NamedTuple):
    """The path of the disc, as quadratic Béziers."""

    # Arcs × 3: the start, the control point and the end.
    points: Array
    # Arcs × 2, at the start and the end.
    radii: Array
    # Arcs × 2: the direction at the start and the end, in radians.
    headings: Array
    # The approximate length of each arc.
    lengths: Array

    @classmethod
    def of(cls, points: Array, radii: Array) -> Course:
        """Measure the headings and lengths of arcs."""
        legs = np.diff(points, axis=1)
        chords = legs.sum(axis=1, keepdims=True)
        # At a cusp one leg has no length.
        tangents = np.where(np.abs(legs) > 1e-4 * np.abs(chords), legs, chords)
        first = np.angle(tangents[:, 0])
        last = first + np.angle(tangents[:, 1] * np.conj(tangents[:, 0]))
        lengths = (2 * np.abs(chords[:, 0]) + np.abs(legs).sum(axis=1)) / 3
        return cls(points, radii, np.stack([first, last], axis=1), lengths)

    @property
    def turns(self) -> Array:
        """The change of heading along each arc."""
        return np.asarray(self.headings[:, 1] - self.headings[:, 0])

    @property
    def corner_turns(self) -> Array:
        """The change of heading from the end of the previous arc to each start, from -π to π."""
        turns = self.headings[:, 0] - np.roll(self.headings[:, 1], 1)
        return np.asarray((turns + math.pi) % math.tau - math.pi)

    @property
    def has_corner(self) -> Array:
        """Whether the line changes direction where each arc starts."""
        return np.asarray(np.abs(self.corner_turns) > _SLIGHTEST_CORNER)


class _Stretches(NamedTuple):
    """Pieces of the line, each of which has one cubic Bézier for each side."""

    # Stretches × 4: the cubic centre line.
    centres: Array
    # The next four are stretches × 2, for the two ends: the radius, its rate of change, the
    # heading, and the angle from the heading to each side.
    radii: Array
    growths: Array
    headings: Array
    openings: Array
    # These put the stretches in order. Each arc has five: two for a round start or corner, one for
    # the arc itself, and two for a round end.
    sort_keys: Array

    def side(self, sign: int) -> Array:
        """Return the cubics of the left side if `sign` is 1, or of the right side if it is -1."""
        angles = self.headings + sign * self.openings
        normals = np.exp(1j * angles)
        bow = 4 / 3 * np.tan(np.diff(angles) / 4)
        ends = self.radii * normals
        # The first handle leads forwards from its end, and the second one backwards.
        handles = ends + (self.growths / 3 * normals + 1j * bow * ends) * (1, -1)
        return np.asarray(self.centres + np.concatenate([ends[:, :1], handles, ends[:, 1:]], 1))


def outlines(course: Course, joined: Array, opens_figure: Array) -> Paths:
    """Return the closed outlines of a line, to be filled by the non-zero rule.

    An arc that is `joined` continues the previous one at the same width. A new figure starts at
    each arc where `opens_figure` is true.
    """
    stretches = _stretches(course, joined)
    left = stretches.side(1)
    right = stretches.side(-1)
    firsts = np.searchsorted(stretches.sort_keys, _STRETCHES_PER_ARC * np.flatnonzero(opens_figure))
    counts = np.diff(firsts, append=len(left))
    lasts = firsts + counts - 1
    figures, numbers = repeat_indices(counts)

    # Each figure goes up its left side, over its tip, and back down its right.
    starts = 2 * firsts + 4 * np.arange(len(firsts))
    closes = starts + 2 * counts + 3
    tips = starts + counts + 1
    verbs = np.full(closes[-1] + 1, CURVE, np.uint8)
    points = np.empty((len(verbs), 3), complex)
    points[starts[figures] + 1 + numbers] = left[:, 1:]
    points[closes[figures] - 1 - numbers] = right[:, 2::-1]
    ahead = stretches.radii[lasts, 1] * np.exp(1j * stretches.headings[lasts, 1])
    for rows, verb, point in (
        (starts, MOVE, left[firsts, 0]),
        (tips, LINE, stretches.centres[lasts, 3] + ahead),
        (tips + 1, LINE, right[lasts, 3]),
        (closes, CLOSE, left[firsts, 0]),
    ):
        verbs[rows] = verb
        points[rows] = point[:, None]
    return Paths(verbs, as_points(points), np.append(starts, len(verbs)))


def contact_shifts(course: Course, joined: Array) -> Array:
    """Return arcs × 3: how far ahead of its centre the disc touches the outline.

    The columns are for each arc's start before and after any pivot, and then for its end.
    """
    pivots = _has_pivot(course, joined)
    shifts = -course.radii * _slopes(course, joined & ~pivots)
    before = np.where(pivots, np.roll(shifts[:, 1], 1), shifts[:, 0])
    return np.column_stack([before, shifts])


def _has_pivot(course: Course, joined: Array) -> Array:
    """Return whether the outline turns on the spot where each arc continues the one before it."""
    slope = _mean_slopes(course).clip(-STEEPEST_SLOPE, STEEPEST_SLOPE)
    has_kink = np.abs(slope - np.roll(slope, 1)) > _SLIGHTEST_KINK
    return np.asarray(joined & (course.has_corner | has_kink))


def _stretches(course: Course, joined: Array) -> _Stretches:
    """Return the arcs in order, with the round starts, corners and ends between them."""
    points, radii, headings, _ = course
    pivots = _has_pivot(course, joined)
    slopes = _slopes(course, joined & ~pivots)
    start, control, end = points.T
    arcs = _Stretches(
        centres=np.stack([start, (start + 2 * control) / 3, (end + 2 * control) / 3, end], axis=1),
        radii=radii,
        growths=slopes * 2 * np.abs(np.diff(points, axis=1)),
        headings=headings,
        openings=math.pi / 2 + np.arcsin(slopes),
        sort_keys=_STRETCHES_PER_ARC * np.arange(len(points)) + 2,
    )
    # A round start opens out from straight behind, and any other pivot from the arc before it.
    turned = np.flatnonzero(pivots | ~joined)
    from_heading = headings[:, 0] - np.where(pivots, course.corner_turns, 0)
    from_opening = np.where(pivots, np.roll(arcs.openings[:, 1], 1), math.pi)
    before = _pivots(
        start[turned],
        radii[turned, 0],
        np.linspace(from_heading[turned], headings[turned, 0], 3),
        np.linspace(from_opening[turned], arcs.openings[turned, 0], 3),
        _STRETCHES_PER_ARC * turned,
    )
    ended = np.flatnonzero(~np.append(joined[1:], False))
    after = _pivots(
        end[ended],
        radii[ended, 1],
        np.tile(headings[ended, 1], (3, 1)),
        np.linspace(arcs.openings[ended, 1], 0, 3),
        _STRETCHES_PER_ARC * ended + 3,
    )
    together = _Stretches(*map(np.concatenate, zip(arcs, *before, *after, strict=True)))
    order = np.argsort(together.sort_keys, kind="stable")
    return _Stretches(*(column[order] for column in together))


def _pivots(
    points: Array, radii: Array, headings: Array, openings: Array, sort_keys: Array
) -> list[_Stretches]:
    """Return a turn on the spot as two halves, since one Bézier cannot go round far enough."""
    return [
        _Stretches(
            centres=np.repeat(points[:, None], 4, axis=1),
            radii=np.repeat(radii[:, None], 2, axis=1),
            growths=np.zeros((len(points), 2)),
            headings=headings[half : half + 2].T,
            openings=openings[half : half + 2].T,
            sort_keys=sort_keys + half,
        )
        for half in range(2)
    ]


def _mean_slopes(course: Course) -> Array:
    """Return the growth of the radius per unit of length, over the whole of each arc."""
    growths = course.radii[:, 1] - course.radii[:, 0]
    return np.asarray((growths / np.maximum(course.lengths, 1e-9)).clip(-1e6, 1e6))


def _slopes(course: Course, is_smooth: Array) -> Array:
    """Return the growth of the radius per unit of length, at both ends of each arc.

    At a smooth join, both arcs take the harmonic mean of their slopes, which never overshoots. This
    is as in monotone cubic interpolation.
    """
    slope = _mean_slopes(course)
    earlier = np.roll(slope, 1)
    agree = slope * earlier > 0
    safe_sum = np.where(agree, slope + earlier, 1)
    mean = np.where(agree, 2 * slope * earlier / safe_sum, 0)
    at_start = np.where(is_smooth, mean, slope)
    at_end = np.where(np.roll(is_smooth, -1), np.roll(mean, -1), slope)
    return np.asarray(np.stack([at_start, at_end], axis=1).clip(-STEEPEST_SLOPE, STEEPEST_SLOPE))
