"""Where a ribbon is cut into figures, each of which has one colour or one linear gradient.

The picture must not depend on the cuts, since stills, films and vector files all cut differently.
So each pass of the line gives a point the colour of its *foot*, which is where a perpendicular from
it meets the centre line. If a tight turn gives it several feet, the last one counts.

Where the width changes, an arc's outline *leans* over its neighbours, because a growing disc
touches the outline behind its centre, and a shrinking one ahead of it. Some of a figure's points
then have their feet on other figures, and so its gradient takes in their colours too.
"""

from __future__ import annotations

from functools import partial

from render.base.colour import Rgba
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.geometry.envelope import Course, contact_shifts
from render.draw.shapes import Arcs

# A gradient is straight, so across a bent line it is wrong by up to this many levels.
_GRADIENT_ERROR = 4
# A move that turns by fewer radians than this counts as straight.
_SLIGHTEST_BEND = 0.1
# An arc's lean is ignored if it is within this many pixels, or this many levels of colour.
_SLIGHTEST_LEAN = 0.75
_SLIGHTEST_CHANGE = 2
# A hairpin overlaps the line for about this many radii before it. The overlap shows if the colour
# changes by more than `_HAIRPIN_CHANGE` levels in that distance.
_HAIRPIN_RADII = 4
_HAIRPIN_CHANGE = 8
# Such a hairpin is cut each time that its rim has moved by this many pixels.
_HAIRPIN_STEP = 2


class Feet(NamedTuple):
    """For each arc, the first and the last of the arcs whose colours its outline shows."""

    first: Array
    last: Array

    @classmethod
    def upright(cls, count: int) -> Feet:
        """Return the feet of arcs that show only their own colours."""
        return cls(np.arange(count), np.arange(count))

    @classmethod
    def of(cls, course: Course, joined: Array, levels: Array) -> Feet:
        """Find the arcs that each one leans over.

        `levels` is arcs × 2: the total change of colour along the line, up to each end of each arc.
        """
        own = np.arange(len(joined))
        # A lean stops at a break in the line, and at a corner.
        opens_stretch = ~joined | course.has_corner | (own == 0)
        edges = np.append(np.flatnonzero(opens_stretch), len(own))
        stretch = np.cumsum(opens_stretch) - 1

        knots = np.append(0, np.cumsum(course.lengths))
        ends = np.stack([knots[:-1], knots[1:]], axis=1)
        shifts = contact_shifts(course, joined)
        contacts = np.column_stack([ends[:, :1] + shifts[:, :2], ends[:, 1] + shifts[:, 2]])
        leans_back = ends[:, 0] - contacts.min(axis=1) > _SLIGHTEST_LEAN
        leans_ahead = contacts.max(axis=1) - ends[:, 1] > _SLIGHTEST_LEAN
        behind = np.maximum(contacts.min(axis=1), knots[edges[stretch]])
        ahead = np.minimum(contacts.max(axis=1), knots[edges[stretch + 1]])
        level_at = partial(np.interp, xp=ends.ravel(), fp=levels.ravel())
        leans_back &= levels[:, 0] - level_at(behind) > _SLIGHTEST_CHANGE
        leans_ahead &= level_at(ahead) - levels[:, 1] > _SLIGHTEST_CHANGE
        return cls(
            np.where(leans_back, np.searchsorted(knots, behind, "right") - 1, own),
            np.where(leans_ahead, np.searchsorted(knots, ahead) - 1, own),
        )

    @property
    def leans(self) -> Array:
        """Whether each arc shows the colours of any other."""
        return np.asarray(self.first != self.last)


class Cuts(NamedTuple):
    """Where a ribbon is cut into figures. Each array has a value for each arc."""

    # Whether the outline continues into the arc from the previous one, with no round ends between.
    joined: Array
    opens_figure: Array
    # Whether the arc, and every other arc in its move, shows only one colour.
    is_flat: Array
    feet: Feet


def find_cuts(
    arcs: Arcs,
    course: Course,
    most_arcs: int,
    casing: float,
    takes_turns: bool = True,
    may_lean: bool = True,
) -> Cuts:
    """Decide where figures start.

    A figure starts at a break in the line or a jump in its colour, around each move of more than
    one colour, and around each arc whose colours would not follow a bend.

    Args:
        arcs: The ribbon's arcs, in pixels.
        course: Their measurements.
        most_arcs: The most arcs in a figure of one colour.
        casing: The width of the casing. If there is one, every move starts a figure.
        takes_turns: Whether several walkers' lines are drawn move by move, in alternation.
        may_lean: Whether a figure may take in the colours of the arcs that it leans over.
    """
    joined = arcs.follows & keeps_width(arcs)
    new_move = arcs.starts_move
    move = np.cumsum(new_move)
    changes = colour_change(arcs)
    jumps = _levels_between(np.roll(arcs.colours[:, 1], 1, axis=0), arcs.colours[:, 0])
    levels = _summed_levels(np.where(joined, jumps, 0), changes)
    feet = Feet.upright(len(joined))
    if may_lean and levels[-1, 1] and np.diff(course.radii).any():
        feet = Feet.of(course, joined, levels)

    def in_same_move(mask: Array) -> Array:
        """Return whether the mask is true for any arc of each arc's move."""
        return np.asarray(np.bincount(move, mask)[move] > 0)

    is_flat = ~in_same_move((changes > 0) | feet.leans)
    # A vector file's arcs are merged, which can leave a move flat. It keeps its cuts all the same.
    is_varied = ~is_flat | arcs.had_gradient | in_same_move((jumps > 0) & ~new_move)
    opens = ~joined | (jumps > 0) | new_move & (is_varied | np.roll(is_varied, 1))

    change_across = changes * np.minimum(course.radii[:, 0], course.lengths)
    is_steep = change_across > _GRADIENT_ERROR * course.lengths
    is_bent = np.bincount(move, np.abs(course.turns))[move] > _SLIGHTEST_BEND
    stands_alone = is_bent & (is_steep | feet.leans) | _is_hairpin_after_change(course, levels)
    opens |= stands_alone | np.roll(stands_alone, 1)
    if casing:
        opens |= new_move
    has_several_colours = changes.any() or jumps.any()
    if takes_turns and has_several_colours:  # In a single colour, the order does not show.
        opens |= _is_drawn_after_another_line(arcs)
    opens[::most_arcs] |= is_flat[::most_arcs]
    opens[0] = True
    # At a corner, two round ends meet more neatly than two square ones.
    return Cuts(joined & ~(opens & course.has_corner), opens, is_flat, feet)


def keeps_width(arcs: Arcs) -> Array:
    """Return whether each arc starts at the width at which the previous one ends."""
    return np.asarray(np.abs(arcs.widths[:, 0] - np.roll(arcs.widths[:, 1], 1)) < 1e-6)


def colour_change(arcs: Arcs) -> Array:
    """Return the most levels by which any channel changes along each arc."""
    return _levels_between(arcs.colours[:, 0], arcs.colours[:, 1])


def _levels_between(colours: Rgba, others: Rgba) -> Array:
    """Return the largest difference in any channel, for each pair of colours."""
    change = np.abs(colours.astype(np.int16) - others)
    return np.asarray(np.maximum.reduce(list(change.T)))


def _summed_levels(jumps: Array, changes: Array) -> Array:
    """Return arcs × 2: the sum of all the changes of colour, up to both ends of each arc."""
    return np.cumsum(np.stack([jumps, changes], axis=1)).reshape(-1, 2)


def _is_hairpin_after_change(course: Course, levels: Array) -> Array:
    """Return whether each arc turns more tightly than the line is wide, just after a new colour.

    The inside of such a turn runs backwards. Within one figure, it would cancel what follows it,
    and leave a hole through which the earlier colour shows.
    """
    radii = np.maximum(*course.radii.T)
    # An arc bends unevenly, so this takes in those that are tight only in part.
    is_hairpin = 2 * np.abs(course.turns) * radii > course.lengths
    distances = np.cumsum(course.lengths)
    earlier = np.searchsorted(distances, distances - course.lengths - _HAIRPIN_RADII * radii)
    is_after_change = levels[:, 1] - levels[earlier, 1] > _HAIRPIN_CHANGE
    # Of many tiny arcs, only a few need a cut.
    rim_steps = np.cumsum(np.abs(course.turns) * radii) // _HAIRPIN_STEP
    return np.asarray(is_hairpin & is_after_change & (np.diff(rim_steps, prepend=0) > 0))


def _is_drawn_after_another_line(arcs: Arcs) -> Array:
    """Return whether some other line's move is drawn between each arc and the previous one."""
    places = np.argsort(np.argsort(arcs.steps, kind="stable"))
    return np.asarray(places != np.roll(places, 1) + 1)
