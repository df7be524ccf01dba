"""Turns loose segments into an efficient route for a pen.

There are three steps. `without_overlaps` makes sure that nothing is drawn twice, `trails` joins the
segments into long lines, and `order_lines` keeps the travel between those lines short.
"""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import pairwise, product

from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.geometry.paths import Polylines, group_starts, repeat_indices

# Directions that differ by less than this, in radians, count as the same.
_ANGLE = 1e-5
# Positions that differ by less than this, in pixels, count as the same.
_DISTANCE = 0.01

# The nearest end is sought within this many squares of a grid, before every end is searched.
_NEARBY = 3
# The most lines in a stretch that 2-opt reverses, and the number of times that it goes over them.
_LONGEST_REVERSAL = 600
_PASSES = 3


def _quantised(values: Array, step: float) -> Array:
    """Return the index of the interval of width `step` that each value falls in.

    The odd offset keeps round numbers, which are common, away from the edge between two intervals.
    """
    return np.asarray(np.floor(values / step + 0.4371).astype(np.int64))


def _ranks(*columns: Array) -> Array:
    """Return each row's rank among the distinct rows, sorting by the first column first."""
    order = np.lexsort(columns[::-1])
    changes = [np.diff(column[order], prepend=column[order[:1]]) != 0 for column in columns]
    is_new = np.any(changes, axis=0)
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.cumsum(is_new)
    return ranks


def without_overlaps(segments: Array) -> tuple[Array, Array]:
    """Remove the overlaps between collinear segments, which are given in drawing order.

    Segments on one straight line are cut wherever any of them ends, and each stretch goes to the
    latest segment that covers it. The result is the pieces, as pieces × 2 × 2, and the index of the
    segment that each came from.
    """
    ends = segments @ np.array([1, 1j])
    steps = ends[:, 1] - ends[:, 0]
    # Point all parallel segments the same way. The odd angle avoids ties in common directions.
    is_backward = (steps * np.exp(-0.1234j)).real < 0
    ends[is_backward] = ends[is_backward, ::-1]
    angles = np.angle(ends[:, 1] - ends[:, 0])
    rotated = ends * np.exp(-1j * angles)[:, None]
    line = _ranks(_quantised(angles, _ANGLE), _quantised(rotated[:, 0].imag, _DISTANCE))
    cuts = _ranks(np.repeat(line, 2), _quantised(rotated.real.ravel(), _DISTANCE)).reshape(-1, 2)
    cut_points = np.zeros(cuts.max(initial=0) + 1, complex)
    cut_points[cuts] = ends

    covering, numbers = repeat_indices(cuts[:, 1] - cuts[:, 0])
    owners = np.full(len(cut_points), -1)
    np.maximum.at(owners, cuts[covering, 0] + numbers, covering)
    starts = group_starts(owners)
    is_drawn = owners[starts[:-1]] >= 0
    stretches = np.stack([starts[:-1], starts[1:]], axis=1)[is_drawn]
    owners = owners[stretches[:, 0]]
    pieces = np.where(stretches == cuts[owners], ends[owners], cut_points[stretches])
    return np.stack([pieces.real, pieces.imag], axis=-1), owners


def trails(segments: Array) -> Polylines:
    """Join segments into long polylines, by walking the graph that they form.

    A trail must end where an odd number of segments meet, so each starts at such a node while there
    is one. At a junction it goes on as straight as it can. The method is greedy, so the trails are
    few but not always the fewest.
    """
    points = segments.reshape(-1, 2)
    # End 2k is the start of segment k, and end 2k + 1 its finish.
    node_of = _ranks(*_quantised(points, _DISTANCE).T)
    ends_at: list[list[int]] = [[] for _ in range(node_of.max() + 1)]
    nodes = node_of.tolist()
    for end, node in enumerate(nodes):
        ends_at[node].append(end)
    steps = np.diff(segments, axis=1)[:, 0] @ np.array([1, 1j])
    headings = np.outer(np.exp(1j * np.angle(steps)), (1, -1)).ravel().tolist()
    route: list[int] = []
    firsts = [0]

    def walk(node: int) -> None:
        heading = 1 + 0j
        route.append(ends_at[node][0])
        while choices := ends_at[node]:
            _, end = min((abs(headings[choice] - heading), choice) for choice in choices)
            choices.remove(end)
            heading = headings[end]
            node = nodes[end ^ 1]
            ends_at[node].remove(end ^ 1)
            route.append(end ^ 1)
        firsts.append(len(route))
        listener().drawn(len(route) - len(firsts), len(segments))

    for node, ends in enumerate(ends_at):
        if len(ends) % 2:
            walk(node)
    for node, ends in enumerate(ends_at):
        if ends:
            walk(node)
    return Polylines(points[route], np.array(firsts), np.arange(len(firsts) - 1))


def order_lines(lines: list[Array]) -> list[Array]:
    """Order lines, whose points are complex numbers, to keep the pen's travel short.

    The pen goes to the nearest free end each time, and enters a closed line at its nearest point.
    That leaves a few long jumps to whatever was passed by. So any stretch of the order is then
    reversed if that shortens the route, which is 2-opt from the travelling salesman problem. Some
    lines come back reversed, or starting elsewhere.
    """
    return _two_opt(_nearest_neighbour_order(lines))


def travel(lines: list[Array]) -> float:
    """Return the distance that the pen moves between the lines, while it is lifted."""
    return float(sum(abs(after[0] - before[-1]) for before, after in pairwise(lines)))


class _FreeEnds:
    """The ends of the lines that are yet to be drawn, in a grid for finding the nearest.

    Line k has the ends 2k and 2k + 1.
    """

    def __init__(self, lines: list[Array]) -> None:
        self.ends = np.array([(line[0], line[-1]) for line in lines]).ravel()
        self.points = self.ends.tolist()
        self.free = np.ones(len(self.ends), bool)
        extent = max(np.ptp(self.ends.real), np.ptp(self.ends.imag), 1)
        self.side = extent / math.sqrt(len(lines))
        self.grid: dict[tuple[int, int], list[int]] = defaultdict(list)
        for end, point in enumerate(self.points):
            self.grid[self._square(point)].append(end)

    def _square(self, point: complex) -> tuple[int, int]:
        return int(point.real // self.side), int(point.imag // self.side)

    def take_nearest(self, point: complex) -> int:
        """Return the free end that is nearest to a point, and remove both ends of its line."""
        end = self._nearest(point)
        for taken in (end, end ^ 1):
            self.free[taken] = False
            self.grid[self._square(self.points[taken])].remove(taken)
        return end

    def _nearest(self, point: complex) -> int:
        x, y = self._square(point)
        for reach in (1, _NEARBY):
            squares = product(range(x - reach, x + reach + 1), range(y - reach, y + reach + 1))
            near = (end for square in squares for end in self.grid.get(square, ()))
            distance, end = min(
                ((abs(self.points[end] - point), end) for end in near), default=(math.inf, 0)
            )
            if distance <= reach * self.side:
                return end
        free = np.flatnonzero(self.free)
        return int(free[np.abs(self.ends[free] - point).argmin()])


def _nearest_neighbour_order(lines: list[Array]) -> list[Array]:
    ends = _FreeEnds(lines)
    order: list[Array] = []
    here = 0j
    while len(order) < len(lines):
        listener().drawn(len(order), len(lines))
        number, is_last = divmod(ends.take_nearest(here), 2)
        line = lines[number][::-1] if is_last else lines[number]
        if abs(line[0] - line[-1]) < 1e-6:
            entry = int(np.abs(line - here).argmin())
            line = np.concatenate([line[entry:-1], line[: entry + 1]])
        order.append(line)
        here = complex(line[-1])
    return order


def _two_opt(lines: list[Array]) -> list[Array]:
    """Try to shorten each long gap between lines, by reversing the best stretch beside it."""
    ends = np.array([(line[0], line[-1]) for line in lines])
    # Each line's index in `lines`, with its bits inverted while it is reversed.
    order = np.arange(len(lines))
    for _ in range(_PASSES):
        gaps = np.abs(ends[1:, 0] - ends[:-1, 1])
        mean_gap = gaps.sum() / max(1, len(gaps))
        for gap in np.flatnonzero(gaps > mean_gap / 2).tolist():
            listener().drawn(gap, len(gaps))
            low = max(0, gap - _LONGEST_REVERSAL)
            near = ends[low : gap + _LONGEST_REVERSAL]
            leaving = near[:-1, 1]
            arriving = near[1:, 0]
            gains = np.abs(arriving - leaving) + abs(ends[gap + 1, 0] - ends[gap, 1])
            gains -= np.abs(leaving - ends[gap, 1]) + np.abs(arriving - ends[gap + 1, 0])
            gains[gap - low] = 0
            other = low + int(gains.argmax())
            if gains.max() > 1e-6:
                stretch = slice(min(gap, other) + 1, max(gap, other) + 1)
                ends[stretch] = ends[stretch][::-1, ::-1].copy()
                order[stretch] = ~order[stretch][::-1]
    return [lines[index] if index >= 0 else lines[~index][::-1] for index in order.tolist()]
