"""Callouts: texts that point at a place on the board, with a ring and a leader line.

Each callout has a *home*, where it would be if it were alone. `arrange` finds how far each must
shift from there to keep clear of the others, and of the page's titles, captions, legends and scale
bars. All lengths are in page pixels, with y down.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from render.base.colour import Colour
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.shapes import Shape
from render.draw.viewport import Rect, Viewport
from render.style.layers.page_layer import page_lines

Key = TypeVar("Key")

# These lengths are in ems of the callout's text.
_LEADER_LENGTH = 3
RING_RADIUS = 0.4
_LINE_WIDTH = 0.07
# The space that a callout keeps from the page's edge, and from whatever it has given way to.
EDGE_GAP = 1
_GAP = 1
# How far beyond the page's edge a target is when its callout has faded away.
_FADE_DISTANCE = 2
# How much further a callout will go, so that one leader does not pass under one text.
_CROSSING_COST = 8
# The longest step that a callout drifts home by. A longer one could cut the corner of another.
_LONGEST_DRIFT = 0.5
# A shift that is shorter than this is dropped.
_NEGLIGIBLE = 0.02

_RING_CORNERS = 48
# From one arrangement to the next, a callout drifts at most this fraction of the way home.
_RETURN_FRACTION = 0.3
# How many of the nearest free places are compared by their leaders.
_MOST_CANDIDATES = 40


class Shift(NamedTuple):
    """How far a callout is from its home."""

    right: float = 0
    down: float = 0
    # Whether no free place was found for it.
    is_crowded: bool = False


class Callout(NamedTuple):
    """What `arrange` needs to know about a callout in one frame."""

    target: tuple[float, float]
    home: Rect
    em: float
    # That of the ring on its target.
    radius: float
    # The page, or the box of its panel.
    page: Rect
    # One that is placed by hand never moves.
    is_by_hand: bool
    # One that cannot be seen is given a place, but is in nobody's way.
    is_visible: bool = True
    # The seconds at which it comes and goes. Two that never show together ignore each other.
    times: tuple[float, float] = (-math.inf, math.inf)

    @classmethod
    def obstacle(cls, block: Rect, page: Rect) -> Callout:
        """Return a stand-in for a title, a legend or the like, so that callouts keep clear of it.

        It never moves, and it points at its own middle, so it has no ring or leader to avoid.
        """
        return cls(block.middle, block, em=0, radius=0, page=page, is_by_hand=True)

    def shifted(self, shift: Shift) -> Rect:
        """Return where its text is after a shift, which never takes it off the page."""
        if self.is_by_hand:
            return self.home
        moved = _moved(self.home, shift.right, shift.down)
        return _kept_inside(moved, self.page.grown(-EDGE_GAP * self.em))

    def moved(self, right: float, down: float) -> Callout:
        """Return it as it is when its whole page has been moved."""
        x, y = self.target
        home, page = (_moved(rect, right, down) for rect in (self.home, self.page))
        return self._replace(target=(x + right, y + down), home=home, page=page)

    @property
    def ring(self) -> Rect:
        """The box around the ring on its target."""
        return Rect(*self.target, 0, 0).grown(self.radius)

    @property
    def reach(self) -> float:
        """The usual distance from its target to its text."""
        return _reach(self.em, self.radius)

    @property
    def opacity(self) -> float:
        """This falls from 1 to 0 as its target leaves the page, unless it is placed by hand."""
        if self.is_by_hand or not self.em:
            return 1
        outside = math.dist(self.target, _nearest_point(self.page, self.target))
        return max(0, 1 - outside / (_FADE_DISTANCE * self.em))


def _reach(em: float, radius: float) -> float:
    return _LEADER_LENGTH * em + max(0, radius - RING_RADIUS * em)


def place_beside(
    point: Points, width: float, height: float, em: float, radius: float, box: Rect
) -> Rect:
    """Return the home of a callout's text, which is beside a point and inside `box`.

    The text is above and to the right of a point in the middle of `box`, and on the outer side of a
    point further out.
    """
    x, y = point.tolist()
    middle_x, middle_y = box.middle
    # The direction is a smooth function of the point, so the text never jumps as the camera moves.
    across = math.tanh(8 * (x - middle_x) / box.width + 1)
    down = math.tanh(8 * (y - middle_y) / box.height - 1.5)
    longest = max(abs(across), abs(down), 0.2)
    left = x + across / longest * (width / 2 + _reach(em, radius)) - width / 2
    top = y + down / longest * (height / 2 + _reach(em, radius)) - height / 2
    return _kept_inside(Rect(left, top, width, height), box.grown(-EDGE_GAP * em))


def arrange(callouts: Mapping[Key, Callout], previous: Mapping[Key, Shift]) -> dict[Key, Shift]:
    """Return the shift of each callout. `previous` has their shifts a moment ago, in a film.

    They are placed one by one, each in the nearest place that covers no ring and no earlier text.
    Those that are placed by hand go first, and then those that appear first.
    """
    order = sorted(callouts, key=lambda key: (not callouts[key].is_by_hand, callouts[key].times[0]))
    # A callout stays on its own page, so those of other panels are seldom in its way.
    neighbours = {
        page: {key: other for key, other in callouts.items() if _overlap(other.page, page)}
        for page in {callout.page for callout in callouts.values()}
    }
    shifts: dict[Key, Shift] = {}
    for key in order:
        callout = callouts[key]
        if callout.is_by_hand:
            shifts[key] = Shift()
            continue
        nearby = neighbours[callout.page]
        rivals = {name: other for name, other in nearby.items() if _is_in_way(other, callout)}
        placed = [
            (other, other.shifted(shifts[name])) for name, other in rivals.items() if name in shifts
        ]
        obstacles = [callout.ring, *(other.ring for other in rivals.values())]
        obstacles += [rect for _, rect in placed]
        shifts[key] = _give_way(callout, previous.get(key), obstacles, placed)
    return shifts


def _is_in_way(other: Callout, callout: Callout) -> bool:
    starts, ends = zip(other.times, callout.times, strict=True)
    return other.is_visible and other.opacity > 0 and max(starts) < min(ends)


def _give_way(
    callout: Callout,
    previous: Shift | None,
    obstacles: Sequence[Rect],
    placed: Sequence[tuple[Callout, Rect]],
) -> Shift:
    """Return the shift of one callout. It drifts home from where it was, as far as it can."""
    drift = Shift()
    distance = math.hypot(previous.right, previous.down) if previous else 0
    if previous and distance > _NEGLIGIBLE * callout.em:
        kept = 1 - min(_RETURN_FRACTION, _LONGEST_DRIFT * callout.em / distance)
        drift = Shift(previous.right * kept, previous.down * kept)
    elif not any(_overlap(callout.home, obstacle) for obstacle in obstacles):
        return Shift()
    wanted = callout.shifted(drift)
    corners = _free_corners(callout, wanted, obstacles)
    if not len(corners):
        return drift._replace(is_crowded=True)
    costs = np.hypot(*(corners - wanted[:2]).T)
    nearest = np.argsort(costs, kind="stable")[:_MOST_CANDIDATES].tolist()
    if previous is None:

        def cost(index: int) -> float:
            rect = Rect._make([*corners[index].tolist(), *wanted.size])
            crossings = sum(
                _passes_under(callout.target, rect, other_rect)
                + _passes_under(other.target, other_rect, rect)
                for other, other_rect in placed
            )
            return float(costs[index] + crossings * _CROSSING_COST * callout.em)

        nearest.sort(key=cost)
    left, top = corners[nearest[0]].tolist()
    return Shift(left - callout.home.left, top - callout.home.top)


def _free_corners(callout: Callout, wanted: Rect, obstacles: Sequence[Rect]) -> Array:
    """Return N × 2 places for a text's top left corner, which include the nearest free one.

    Each obstacle bars a rectangle of corners. Along each axis, the nearest free corner is level
    with the wanted one, or else with a side of such a rectangle or of the page.
    """
    barred = np.array([obstacle.grown(_GAP * callout.em) for obstacle in obstacles])
    room = callout.page.grown(-EDGE_GAP * callout.em)
    choices = []
    is_barred = []
    for axis in (0, 1):
        size = wanted.size[axis]
        lows = barred[:, axis] - size
        highs = barred[:, axis] + barred[:, axis + 2]
        # The places at a leader's length on each side of the target are worth trying too.
        beside = [callout.target[axis] + callout.reach, callout.target[axis] - callout.reach - size]
        values = np.concatenate([[wanted[axis]], lows, highs, beside])
        values = np.clip(values, room[axis], max(room[axis], room[axis] + room.size[axis] - size))
        choices.append(values)
        is_barred.append((lows < values[:, None]) & (values[:, None] < highs))
    # The product counts the obstacles that bar each corner. It is far quicker in floats.
    columns, rows = np.nonzero(is_barred[0].astype(np.float32) @ is_barred[1].T == 0)
    return np.stack([choices[0][columns], choices[1][rows]], axis=1)


def _passes_under(target: tuple[float, float], text: Rect, other_text: Rect) -> bool:
    """Return whether the leader from a target to its text goes through another text."""
    enters, leaves = 0.0, 1.0
    for axis, end in enumerate(_nearest_point(text, target)):
        step = end - target[axis] or 1e-9
        low = other_text[axis] - target[axis]
        first, last = sorted((low / step, (low + other_text.size[axis]) / step))
        enters, leaves = max(enters, first), min(leaves, last)
    return enters < leaves


def _overlap(first: Rect, second: Rect) -> bool:
    is_level = first.top < second.bottom and second.top < first.bottom
    return is_level and first.left < second.right and second.left < first.right


def _nearest_point(rect: Rect, point: tuple[float, float]) -> tuple[float, float]:
    x, y = point
    return min(max(x, rect.left), rect.right), min(max(y, rect.top), rect.bottom)


def _moved(rect: Rect, right: float, down: float) -> Rect:
    return rect._replace(left=rect.left + right, top=rect.top + down)


def _kept_inside(rect: Rect, room: Rect) -> Rect:
    """Move a rectangle the least distance that puts it in `room`, or centre it if it is too big."""
    corner = []
    for axis in (0, 1):
        spare = room.size[axis] - rect.size[axis]
        inside = min(max(rect[axis], room[axis]), room[axis] + spare)
        corner.append(inside if spare >= 0 else room[axis] + spare / 2)
    left, top = corner
    return rect._replace(left=left, top=top)


def leader(view: Viewport, callout: Callout, block: Rect, ink: Colour) -> Iterator[Shape]:
    """Yield a ring around a callout's target, with a line from the ring to its block of text."""
    point = np.array(callout.target)
    radius = callout.radius
    circle = np.exp(1j * math.tau * np.arange(_RING_CORNERS) / _RING_CORNERS)
    ring = point + radius * np.stack([circle.real, circle.imag], axis=1)
    lines = [[*ring, ring[0]]] if radius else []
    nearest = np.clip(point, (block.left, block.top), (block.right, block.bottom))
    distance = math.dist(nearest, point)
    if distance > radius:
        on_ring = point + (nearest - point) * (radius / distance)
        lines.append([on_ring, nearest])
    if lines:
        yield page_lines(view, lines, ink, _LINE_WIDTH * callout.em)
