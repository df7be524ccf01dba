"""The order in which a pen takes its lines, to keep its travel short.

It goes to the nearest free end each time, and enters a closed line at the nearest point of it. That
leaves a few long jumps to whatever was passed by. So then any stretch of the order is reversed that
shortens it, which is the travelling salesman's 2-opt.
"""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import pairwise, product

from render.base.lazy import Array, np
from render.base.progress import listener

# How many squares of the grid are searched, each way, before every end is.
_NEARBY = 3
# A reversed stretch has at most this many lines.
_LONGEST_REVERSAL = 600
_PASSES = 3


def ordered(lines: list[Array]) -> list[Array]:
    """Points are complex numbers. Some lines come back reversed, or starting elsewhere."""
    return _untangled(_greedy(lines))


def travel(lines: list[Array]) -> float:
    return float(sum(abs(after[0] - before[-1]) for before, after in pairwise(lines)))


class _FreeEnds:
    """Line k has the ends 2k and 2k + 1."""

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
        end = self._nearest(point)
        for own in (end, end ^ 1):
            self.free[own] = False
            self.grid[self._square(self.points[own])].remove(own)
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


def _greedy(lines: list[Array]) -> list[Array]:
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


def _untangled(lines: list[Array]) -> list[Array]:
    ends = np.array([(line[0], line[-1]) for line in lines])
    # Each line's place in `lines`, with its bits inverted while it is reversed.
    order = np.arange(len(lines))
    for _ in range(_PASSES):
        gaps = np.abs(ends[1:, 0] - ends[:-1, 1])
        for gap in np.flatnonzero(gaps > gaps.sum() / max(1, len(gaps)) / 2).tolist():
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
    return [lines[own] if own >= 0 else lines[~own][::-1] for own in order.tolist()]
