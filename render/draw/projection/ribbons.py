"""Ribbons in page coordinates.

cairo and the vector formats can give a figure only one colour or one linear gradient, so
`project_ribbon` cuts a ribbon into such figures. The compiled kernel follows the arcs itself, and
takes them from `ribbon_passes`.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from render.base.colour import Rgba
from render.base.lazy import Array, np
from render.draw.geometry.envelope import Course, outlines
from render.draw.geometry.paths import Paths, as_points, repeat_indices
from render.draw.pixels import to_words
from render.draw.projection.page_paths import PagePaths
from render.draw.projection.segments import (
    Bounds,
    count_flat_steps,
    page_widths,
    project_instances,
    touching,
)
from render.draw.shapes import Arcs, Ribbon
from render.draw.viewport import Viewport

# An arc is halved while the square of its turn, in radians, times the line's radius, in pixels, is
# above this.
_ROUGHEST = 2.0
_MOST_HALVINGS = 5
# The most pieces of flat colour that stand in for one arc's gradient.
_MOST_FLAT_STEPS = 16
# A gradient is straight, so across a bent line it is wrong by up to this many levels.
_GRADIENT_ERROR = 4


class _Cuts(NamedTuple):
    """Where a ribbon is cut into figures, as three masks with a value for each arc."""

    # Whether the outline continues into the arc from the previous one, with no round ends between.
    joined: Array
    opens_figure: Array
    # Whether the arc's colour, and that of every other arc in its move, is the same at both ends.
    is_flat: Array


def project_ribbon(
    ribbon: Ribbon, view: Viewport, most_arcs: int, most_gradients: float, as_strokes: bool = False
) -> PagePaths | None:
    """Project a ribbon as stroked centre lines or filled outlines, or None if it is unseen.

    A figure has at most `most_arcs` arcs. If more than `most_gradients` figures would need a
    gradient, the colours change in small flat steps instead. `as_strokes` asks for centre lines
    even where the width varies.
    """
    casing = float(page_widths(np.array(ribbon.casing), view, stays_bright=False))
    arcs, _ = _visible_arcs(ribbon.arcs, view, casing)
    if not len(arcs.steps):
        return None
    # A pen hides nothing, so for a plotter the lines need not take turns.
    find_cuts = partial(_cuts, most_arcs=most_arcs, casing=casing, in_turn=not as_strokes)
    course = _course(arcs)
    cuts = find_cuts(arcs, course)
    if (cuts.opens_figure & ~cuts.is_flat).sum() > most_gradients:
        arcs = _in_flat_steps(arcs)
        course = _course(arcs)
        cuts = find_cuts(arcs, course)
    if as_strokes or _can_be_stroked(arcs, cuts):
        paths = Paths.of_arcs(arcs.points, cuts.opens_figure)
        widths = np.maximum.reduceat(arcs.widths.max(axis=1), np.flatnonzero(cuts.opens_figure))
    else:
        arcs, course = _gently_turning(arcs, course)
        cuts = find_cuts(arcs, course)
        paths = outlines(course, cuts.joined, cuts.opens_figure)
        widths = np.zeros(paths.figures)
    page_paths = PagePaths.plain(paths, arcs.colours[cuts.opens_figure, 0], widths, view)
    if not cuts.is_flat.all():
        page_paths = _with_gradients(page_paths, arcs, course, cuts)
    drawn, cleared = _drawing_times(arcs, course, cuts, casing)
    return page_paths._replace(drawn=drawn, cleared=cleared, casing=casing)


def arc_widths(ribbon: Ribbon, view: Viewport) -> Array:
    """Return arcs × 2: the pixels across both ends of each arc that `project_ribbon` keeps."""
    casing = float(page_widths(np.array(ribbon.casing), view, stays_bright=False))
    return _visible_arcs(ribbon.arcs, view, casing)[0].widths


def is_out_of_view(ribbon: Ribbon, view: Viewport) -> bool:
    """Return whether projecting a ribbon would leave out all of its arcs and arrowheads."""
    heads = (project_instances(head, view).within(view.visible) for head in ribbon.heads)
    return not (len(arc_widths(ribbon, view)) or any(len(head.which) for head in heads))


class Passes(NamedTuple):
    """A ribbon's arcs on the page, for the kernel that follows arcs itself.

    `points`, `colours` and `widths` are as in `Arcs`, but in pixels.
    """

    points: Array
    colours: Rgba
    widths: Array
    # Whether each arc is in the same pass of the line as the one that is listed before it.
    joined: Array
    # The indices of the arcs, in drawing order.
    order: Array
    # Each arc's index in the original ribbon. A casing has the index past the ribbon's last arc.
    rows: Array

    def only(self, kept: Array) -> Passes:
        """Return the arcs that the mask `kept` selects, breaking lines where some are missing."""
        indices = np.flatnonzero(kept)
        joined = self.joined[indices] & kept[indices - 1]
        order = np.searchsorted(indices, self.order[kept[self.order]])
        points = self.points[indices]
        return Passes(
            points, self.colours[indices], self.widths[indices], joined, order, self.rows[indices]
        )


def ribbon_passes(ribbon: Ribbon, view: Viewport, most_arcs: int) -> Passes:
    """Project a ribbon for the kernel. A casing becomes a wider, transparent copy of each arc."""
    casing = float(page_widths(np.array(ribbon.casing), view, stays_bright=False))
    arcs, rows = _visible_arcs(ribbon.arcs, view, casing)
    order = np.argsort(arcs.steps, kind="stable")
    takes_turns = (np.diff(arcs.steps) < 0).any()
    if not (len(arcs.steps) and (casing or takes_turns)):
        return Passes(arcs.points, arcs.colours, arcs.widths, _joined_arcs(arcs), order, rows)
    course = _course(arcs)
    cuts = _cuts(arcs, course, most_arcs, casing)
    joined = cuts.joined
    if _can_be_stroked(arcs, cuts):  # Then cairo gives each figure round ends.
        joined = joined & ~cuts.opens_figure
    if not casing:
        return Passes(arcs.points, arcs.colours, arcs.widths, joined, order, rows)
    figures = np.cumsum(cuts.opens_figure) - 1
    drawn, cleared = _drawing_times(arcs, course, cuts, casing)
    return Passes(
        np.concatenate([arcs.points, arcs.points]),
        np.concatenate([arcs.colours, np.zeros_like(arcs.colours)]),
        np.concatenate([arcs.widths, arcs.widths + 2 * casing]),
        np.tile(joined, 2),
        np.argsort(np.concatenate([drawn[figures], cleared[figures] - 0.5]), kind="stable"),
        np.concatenate([rows, np.full_like(rows, len(ribbon.arcs.steps))]),
    )


def _joined_arcs(arcs: Arcs) -> Array:
    """Return a quick form of `_Cuts.joined`, which seeks corners only where colour changes."""
    words = to_words(np.ascontiguousarray(arcs.colours))
    joined = arcs.follows & _keeps_width(arcs)
    may_open = words[:, 0] != np.roll(words[:, 1], 1)
    if (words[:, 0] != words[:, 1]).any():  # Each move has a gradient of its own.
        may_open |= arcs.steps != np.roll(arcs.steps, 1)
    rows = np.flatnonzero(joined & may_open)
    pair_rows = np.stack([rows - 1, rows], axis=1).ravel()
    pairs = Arcs(*(column[pair_rows] for column in arcs))
    joined[rows] = ~_course(pairs).has_corner[1::2]
    return np.asarray(joined)


def _keeps_width(arcs: Arcs) -> Array:
    """Return whether each arc starts at the width at which the previous one ends."""
    return np.asarray(np.abs(arcs.widths[:, 0] - np.roll(arcs.widths[:, 1], 1)) < 1e-6)


def _drawing_times(arcs: Arcs, course: Course, cuts: _Cuts, casing: float) -> tuple[Array, Array]:
    """Return `PagePaths.drawn` and `PagePaths.cleared` for the figures."""
    drawn = np.argsort(np.argsort(arcs.steps[cuts.opens_figure], kind="stable"))
    return drawn, drawn[_first_uncut_figure(arcs, course, cuts, casing)]


def _visible_arcs(arcs: Arcs, view: Viewport, casing: float) -> tuple[Arcs, Array]:
    """Return the arcs that may be visible, in page coordinates, and their original indices."""
    points = view.to_page(arcs.points)
    widths = page_widths(arcs.widths, view, stays_bright=True)
    start, control, end = points.swapaxes(0, 1)
    reach = 3 * (np.maximum(*widths.T) + casing)[:, None]
    low = np.minimum(np.minimum(start, control), end) - reach
    high = np.maximum(np.maximum(start, control), end) + reach
    seen = np.zeros(len(points), bool)
    seen[touching(Bounds(low, high), view.visible)] = True
    seen &= (widths[:, 0] > 0) | (widths[:, 1] > 0)
    return arcs._replace(points=points, widths=widths).only(seen), np.flatnonzero(seen)


def _course(arcs: Arcs) -> Course:
    """Measure the arcs, with their points as complex numbers."""
    return Course.of(np.ascontiguousarray(arcs.points).view(complex)[..., 0], arcs.widths / 2)


def _colour_change(arcs: Arcs) -> Array:
    """Return the most levels by which any channel changes along each arc."""
    change = np.abs(arcs.colours[:, 1].astype(np.int16) - arcs.colours[:, 0])
    return np.asarray(np.maximum.reduce(list(change.T)))


def _cuts(arcs: Arcs, course: Course, most_arcs: int, casing: float, in_turn: bool = True) -> _Cuts:
    """Decide where figures start, so that one colour or one linear gradient suits each of them.

    A figure starts at a break in the line or a jump in its colour, around each move that has a
    gradient, and around each arc whose gradient is too steep to follow a bend. With a casing, every
    move starts a figure. If several lines are drawn `in_turn`, so does each turn.
    """
    words = to_words(np.ascontiguousarray(arcs.colours))
    new_move = arcs.steps != np.roll(arcs.steps, 1)
    move = np.cumsum(new_move)
    colour_change = _colour_change(arcs)
    is_flat = np.bincount(move, colour_change)[move] == 0
    joined = arcs.follows & _keeps_width(arcs)

    opens = ~joined | (words[:, 0] != np.roll(words[:, 1], 1))
    opens |= new_move & ~(is_flat & np.roll(is_flat, 1))
    # Merging a move's arcs must not take away its round ends.
    opens |= new_move & course.has_corner & (arcs.had_gradient | np.roll(arcs.had_gradient, 1))
    change_across = colour_change * np.minimum(course.radii[:, 0], course.lengths)
    is_steep = change_across > _GRADIENT_ERROR * course.lengths
    is_bent = np.bincount(move, np.abs(np.diff(course.headings)[:, 0]))[move] > 0.1
    opens |= is_bent & (is_steep | np.roll(is_steep, 1))
    if casing:
        opens |= new_move
    if in_turn and (words != words[0, 0]).any():  # In a single colour, the order does not show.
        opens |= _is_drawn_after_another_line(arcs)
    opens[::most_arcs] = True
    # At a corner, two round ends meet more neatly than two square ones.
    return _Cuts(joined & ~(opens & course.has_corner), opens, is_flat)


def _is_drawn_after_another_line(arcs: Arcs) -> Array:
    """Return whether some other line's move is drawn between each arc and the previous one."""
    places = np.argsort(np.argsort(arcs.steps, kind="stable"))
    return np.asarray(places != np.roll(places, 1) + 1)


def _can_be_stroked(arcs: Arcs, cuts: _Cuts) -> bool:
    """Return whether plain strokes will do, which plotters can follow and editors restyle."""
    recoloured = (arcs.colours[:, 0] != np.roll(arcs.colours[:, 1], 1, axis=0)).any(axis=1)
    swells = np.diff(arcs.widths).any()
    return bool(cuts.is_flat.all() and not swells and not (recoloured & cuts.joined).any())


def _split(arcs: Arcs, counts: Array) -> Arcs:
    """Split arc i into `counts[i]` equal parts."""
    owners, numbers = repeat_indices(counts)
    fractions = np.stack([numbers, numbers + 1], axis=1) / counts[owners, None]
    start, control, end = arcs.points[owners].swapaxes(0, 1)[:, :, None]
    # The blossom of a Bézier at (u, u), (u, v) and (v, v) is its part from u to v.
    u = fractions[:, [0, 0, 1], None]
    v = fractions[:, [0, 1, 1], None]
    points = (1 - u) * ((1 - v) * start + v * control) + u * ((1 - v) * control + v * end)
    colours = arcs.colours[owners]
    colours = colours[:, :1] * (1 - fractions[..., None]) + colours[:, 1:] * fractions[..., None]
    widths = arcs.widths[owners]
    widths = widths[:, :1] + np.diff(widths) * fractions
    follows = arcs.follows[owners] | (numbers > 0)
    colours = (colours + 0.5).astype(np.uint8)
    return Arcs(points, colours, widths, arcs.steps[owners], follows, arcs.had_gradient[owners])


def _gently_turning(arcs: Arcs, course: Course) -> tuple[Arcs, Course]:
    """Halve the arcs that turn too sharply for one cubic to fit each side of their outline."""
    for _ in range(_MOST_HALVINGS):
        turns = np.diff(course.headings)[:, 0]
        is_rough = turns**2 * np.maximum(*course.radii.T).clip(1, 200) > _ROUGHEST
        if not is_rough.any():
            break
        arcs = _split(arcs, np.where(is_rough, 2, 1))
        course = _course(arcs)
    return arcs, course


def _in_flat_steps(arcs: Arcs) -> Arcs:
    """Replace each gradient with short arcs of flat colour."""
    arcs = _split(arcs, count_flat_steps(_colour_change(arcs), _MOST_FLAT_STEPS))
    middles = (arcs.colours.mean(axis=1, keepdims=True) + 0.5).astype(np.uint8)
    return arcs._replace(colours=np.repeat(middles, 2, axis=1))


def _with_gradients(page_paths: PagePaths, arcs: Arcs, course: Course, cuts: _Cuts) -> PagePaths:
    """Give each figure a gradient along its chord, with a stop level with the end of each arc."""
    firsts = np.flatnonzero(cuts.opens_figure)
    counts = np.diff(firsts, append=len(cuts.is_flat))
    starts = course.points[firsts, 0]
    chords = course.points[firsts + counts - 1, 2] - starts
    is_speck = np.abs(chords) < 0.01
    counts[cuts.is_flat[firsts] | is_speck] = 0
    figures, numbers = repeat_indices(counts + 1)
    rows = firsts[figures] + np.maximum(numbers - 1, 0)
    # A speck that continues a line can show only as a round end, which has its later colour.
    which_end = np.where((is_speck & cuts.joined[firsts])[figures], 1, np.minimum(numbers, 1))
    offsets = (course.points[rows, 2 * which_end] - starts[figures]) * np.conj(chords[figures])
    offsets = offsets.real / np.maximum(np.abs(chords[figures]) ** 2, 1e-12)
    # Offsets must not fall within a figure. Adding 2 for each figure keeps the figures apart.
    offsets = np.maximum.accumulate(offsets.clip(0, 1) + 2 * figures) - 2 * figures
    return page_paths._replace(
        colours=arcs.colours[rows, which_end],
        stops=np.append(0, np.cumsum(counts + 1)),
        offsets=offsets,
        ends=np.concatenate([as_points(starts), as_points(starts + chords)], axis=1),
    )


def _first_uncut_figure(arcs: Arcs, course: Course, cuts: _Cuts, casing: float) -> Array:
    """Return, for each figure, the earliest figure on its line that its casing must not cut.

    The casing spares all of the previous move, and more where moves are short. It is erased before
    that earliest figure is drawn, so a line never cuts itself at a bend.
    """
    if not casing:
        return np.arange(cuts.opens_figure.sum())
    # Only whole moves count, since backends differ in how they cut a move into figures.
    opens_move = ~arcs.follows | (arcs.steps != np.roll(arcs.steps, 1))
    firsts = np.flatnonzero(opens_move)
    moves = np.arange(len(firsts))
    distances = (np.cumsum(course.lengths) - course.lengths)[firsts]
    joint = 2 * (arcs.widths[firsts, 0] + casing)
    behind = np.minimum(np.searchsorted(distances, distances - joint), moves) - 1
    line_starts = np.maximum.accumulate(np.where(arcs.follows[firsts], 0, moves))
    first_uncut_arcs = firsts[np.maximum(behind, line_starts)]
    figure_of_arc = np.cumsum(cuts.opens_figure) - 1
    move_of_figure = (np.cumsum(opens_move) - 1)[cuts.opens_figure]
    return np.asarray(figure_of_arc[first_uncut_arcs[move_of_figure]])
