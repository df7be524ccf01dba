"""From loose segments to long lines, with nothing drawn twice.

Segments on one straight line are cut wherever any of them ends, and each stretch goes to the latest
that covers it. What is left is a graph, whose edges are walked in as few trails as come easily.
"""

from __future__ import annotations

from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.geometry.paths import Polylines, group_starts, repeated

# Closer than these, in radians and in pixels, two things are the same.
_ANGLE = 1e-5
_DISTANCE = 0.01


def _rounded(values: Array, step: float) -> Array:
    """The odd offset keeps round numbers, which are common, off the edge between two steps."""
    return np.asarray(np.floor(values / step + 0.4371).astype(np.int64))


def _ranks(*columns: Array) -> Array:
    """Of each row among the different rows, with the first column counting most."""
    order = np.lexsort(columns[::-1])
    is_new = np.any(
        [np.diff(column[order], prepend=column[order[:1]]) != 0 for column in columns], axis=0
    )
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.cumsum(is_new)
    return ranks


def only_once(segments: Array) -> tuple[Array, Array]:
    """What is left of them, and which each piece is from. They are in the order of drawing."""
    ends = segments @ np.array([1, 1j])
    steps = ends[:, 1] - ends[:, 0]
    is_backward = (steps * np.exp(-0.1234j)).real < 0
    ends[is_backward] = ends[is_backward, ::-1]
    angles = np.angle(ends[:, 1] - ends[:, 0])
    level = ends * np.exp(-1j * angles)[:, None]
    line = _ranks(_rounded(angles, _ANGLE), _rounded(level[:, 0].imag, _DISTANCE))
    cuts = _ranks(np.repeat(line, 2), _rounded(level.real.ravel(), _DISTANCE)).reshape(-1, 2)
    places = np.zeros(cuts.max(initial=0) + 1, complex)
    places[cuts] = ends

    covering, numbers = repeated(cuts[:, 1] - cuts[:, 0])
    owners = np.full(len(places), -1)
    np.maximum.at(owners, cuts[covering, 0] + numbers, covering)
    starts = group_starts(owners)
    is_drawn = owners[starts[:-1]] >= 0
    stretches = np.stack([starts[:-1], starts[1:]], axis=1)[is_drawn]
    owners = owners[stretches[:, 0]]
    pieces = np.where(stretches == cuts[owners], ends[owners], places[stretches])
    return np.stack([pieces.real, pieces.imag], axis=-1), owners


def trails(segments: Array) -> Polylines:
    """A trail must end where an odd number of segments meet, so each starts at such a place
    while there is one. At a junction it goes on as straight as it can."""
    points = segments.reshape(-1, 2)
    # End 2k is the start of segment k, and end 2k + 1 its finish.
    node_of = _ranks(*_rounded(points, _DISTANCE).T)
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
            _, end = min((abs(headings[own] - heading), own) for own in choices)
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
