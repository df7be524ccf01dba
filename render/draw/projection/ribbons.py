"""Ribbons in page coordinates.

cairo and the vector formats can give a figure only one colour or one linear gradient, so
`project_ribbon` cuts a ribbon into such figures. The compiled kernel follows the arcs itself, and
takes them from `ribbon_passes`.
"""

from __future__ import annotations

from functools import partial

from render.base.colour import Rgba
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.geometry.envelope import Course, outlines
from render.draw.geometry.paths import Paths, as_points, group_starts, repeat_indices
from render.draw.pixels import to_words
from render.draw.projection.cuts import Cuts, colour_change, find_cuts, keeps_width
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
# The most pixels by which the rim of an arc that leans may move as it turns.
_MOST_SLANT = 2.0
# For both of those tests, a radius is kept within this range of pixels.
_RADIUS_RANGE = (1, 200)
_MOST_HALVINGS = 5
# The most pieces of flat colour that stand in for one arc's gradient.
_MOST_FLAT_STEPS = 16
# Flat steps cannot follow arcs that lean, so such a ribbon may have this many times the gradients.
_MORE_GRADIENTS_FOR_LEANS = 8
# A figure that is shorter than this many pixels is too short to have a gradient of its own.
_SPECK = 0.01


def project_ribbon(
    ribbon: Ribbon, view: Viewport, most_arcs: int, most_gradients: float, as_strokes: bool = False
) -> PagePaths | None:
    """Project a ribbon as stroked centre lines or filled outlines, or None if it is unseen.

    A figure of one colour has at most `most_arcs` arcs. If more than `most_gradients` figures would
    need a gradient, the colours change in small flat steps instead. `as_strokes` asks for centre
    lines even where the width varies.
    """
    casing = float(page_widths(np.array(ribbon.casing), view, stays_bright=False))
    arcs, _ = _visible_arcs(ribbon.arcs, view, casing)
    if not len(arcs.steps):
        return None
    cut = partial(find_cuts, most_arcs=most_arcs, casing=casing)
    if as_strokes:  # A pen hides nothing, and has no outline that could lean.
        cut = partial(cut, takes_turns=False, may_lean=False)
    course = _course(arcs)
    cuts = cut(arcs, course)
    if cuts.feet.leans.any():
        most_gradients *= _MORE_GRADIENTS_FOR_LEANS
    if _count_gradients(course, cuts) > most_gradients:
        arcs = _in_flat_steps(arcs)
        cut = partial(cut, may_lean=False)
        course = _course(arcs)
        cuts = cut(arcs, course)
    if as_strokes or _can_be_stroked(arcs, cuts):
        paths = Paths.of_arcs(arcs.points, cuts.opens_figure)
        widths = np.maximum.reduceat(arcs.widths.max(axis=1), np.flatnonzero(cuts.opens_figure))
    else:
        arcs, course = _gently_turning(arcs, course, cuts.feet.leans)
        cuts = cut(arcs, course)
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
    cuts = find_cuts(arcs, course, most_arcs, casing)
    joined = cuts.joined
    if _can_be_stroked(arcs, cuts):  # Then cairo gives each figure round ends.
        joined = joined & ~cuts.opens_figure
    if not casing:
        return Passes(arcs.points, arcs.colours, arcs.widths, joined, order, rows)
    figures = np.cumsum(cuts.opens_figure) - 1
    drawn, cleared = _drawing_times(arcs, course, cuts, casing)
    return Passes(
        np.concatenate([arcs.points, _casing_points(arcs, course, joined, casing)]),
        np.concatenate([arcs.colours, np.zeros_like(arcs.colours)]),
        np.concatenate([arcs.widths, arcs.widths + 2 * casing]),
        np.tile(joined, 2),
        np.argsort(np.concatenate([drawn[figures], cleared[figures] - 0.5]), kind="stable"),
        np.concatenate([rows, np.full_like(rows, len(ribbon.arcs.steps))]),
    )


def _casing_points(arcs: Arcs, course: Course, joined: Array, casing: float) -> Array:
    """Return the arcs' points, with each move that has a square start lengthened backwards.

    cairo grows a figure by the casing all round, and so also behind such a start.
    """
    rows = np.flatnonzero(joined & arcs.starts_move)
    points = arcs.points.copy()
    points[rows, 0] -= as_points(casing * np.exp(1j * course.headings[rows, 0]))
    return points


def _joined_arcs(arcs: Arcs) -> Array:
    """Return a quick form of `Cuts.joined`, which seeks corners only where colour changes."""
    words = to_words(np.ascontiguousarray(arcs.colours))
    joined = arcs.follows & keeps_width(arcs)
    may_open = words[:, 0] != np.roll(words[:, 1], 1)
    new_move = arcs.starts_move
    if (words[:, 0] != words[:, 1]).any() or (may_open & ~new_move).any():
        may_open |= new_move  # A move of more than one colour has round ends.
    rows = np.flatnonzero(joined & may_open)
    pair_rows = np.stack([rows - 1, rows], axis=1).ravel()
    pairs = Arcs(*(column[pair_rows] for column in arcs))
    joined[rows] = ~_course(pairs).has_corner[1::2]
    return np.asarray(joined)


def _drawing_times(arcs: Arcs, course: Course, cuts: Cuts, casing: float) -> tuple[Array, Array]:
    """Return `PagePaths.drawn` and `PagePaths.cleared` for the figures."""
    drawn = np.argsort(np.argsort(arcs.steps[cuts.opens_figure], kind="stable"))
    return drawn, drawn[_first_spared_figure(arcs, course, cuts, casing)]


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


def _can_be_stroked(arcs: Arcs, cuts: Cuts) -> bool:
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


def _gently_turning(arcs: Arcs, course: Course, leans: Array) -> tuple[Arcs, Course]:
    """Halve the arcs that turn too sharply for one cubic to fit each side of their outline.

    An arc that `leans` must be straighter still, or its gradient would show an edge at a slant.
    """
    for _ in range(_MOST_HALVINGS):
        radii = np.maximum(*course.radii.T).clip(*_RADIUS_RANGE)
        is_rough = course.turns**2 * radii > _ROUGHEST
        is_rough |= leans & (np.abs(course.turns) * radii > _MOST_SLANT)
        if not is_rough.any():
            break
        counts = np.where(is_rough, 2, 1)
        arcs = _split(arcs, counts)
        leans = np.repeat(leans, counts)
        course = _course(arcs)
    return arcs, course


def _count_gradients(course: Course, cuts: Cuts) -> float:
    """Estimate how many figures will have a gradient, once the arcs that lean have been halved."""
    slants = np.abs(course.turns) * course.radii[:, 0].clip(*_RADIUS_RANGE)
    extra_parts = np.minimum(2 * slants // _MOST_SLANT, 2**_MOST_HALVINGS)[cuts.feet.leans]
    return float((cuts.opens_figure & ~cuts.is_flat).sum() + extra_parts.sum())


def _in_flat_steps(arcs: Arcs) -> Arcs:
    """Replace each gradient with short arcs of flat colour."""
    arcs = _split(arcs, count_flat_steps(colour_change(arcs), _MOST_FLAT_STEPS))
    middles = (arcs.colours.mean(axis=1, keepdims=True) + 0.5).astype(np.uint8)
    return arcs._replace(colours=np.repeat(middles, 2, axis=1))


def _with_gradients(page_paths: PagePaths, arcs: Arcs, course: Course, cuts: Cuts) -> PagePaths:
    """Give each figure a gradient along its chord, with a stop for the end of each arc.

    The arcs that a figure leans over are laid straight along that chord, before and after it.
    """
    firsts = np.flatnonzero(cuts.opens_figure)
    lasts = np.append(firsts[1:], len(cuts.opens_figure)) - 1
    starts = course.points[firsts, 0]
    chords = course.points[lasts, 2] - starts
    is_speck = np.abs(chords) < _SPECK
    directions = np.exp(1j * np.where(is_speck, course.headings[firsts, 0], np.angle(chords)))
    figures, rows, which_end, is_jump = _stops(arcs, cuts, firsts, is_speck)

    # Find how far along its figure's chord each stop is. Knot k is where arc k starts.
    knots = rows + which_end
    # A stop on the figure itself is projected onto the chord.
    own_knots = knots.clip(firsts[figures], lasts[figures] + 1)
    from_start = course.points[own_knots - 1, 2] - starts[figures]
    from_start[own_knots == firsts[figures]] = 0
    along = (from_start * np.conj(directions[figures])).real.clip(0, np.abs(chords)[figures])
    # A stop on another figure lies beyond the chord's end, by its distance along the line.
    distances = np.append(0, np.cumsum(course.lengths))
    along += distances[knots] - distances[own_knots]
    # A jump is spread over a pixel, since nothing antialiases a gradient.
    along += 0.5 * is_jump - 0.5 * np.roll(is_jump, -1)

    stops = group_starts(figures)
    # A round start has the first stop's colour, so no other stop may be in the same place.
    low = np.minimum.reduceat(along, stops[:-1]) - _SPECK
    high = np.maximum.reduceat(along, stops[:-1])
    along[stops[:-1]] = low
    offsets = (along - low[figures]) / (high - low)[figures]
    # Offsets must not fall within a figure. Adding 2 for each figure keeps the figures apart.
    offsets = np.maximum.accumulate(offsets + 2 * figures) - 2 * figures
    ends = [as_points(starts + directions * distance) for distance in (low, high)]
    return page_paths._replace(
        colours=arcs.colours[rows, which_end],
        stops=stops,
        offsets=offsets,
        ends=np.concatenate(ends, axis=1),
    )


class _Stops(NamedTuple):
    """The stops of all the figures' gradients, in order. Each is at one end of an arc."""

    figures: Array
    arcs: Array
    # 0 for the arc's start, or 1 for its end.
    which_end: Array
    # Whether it is in the same place as the stop before it, but has another colour.
    is_jump: Array


def _stops(arcs: Arcs, cuts: Cuts, firsts: Array, is_speck: Array) -> _Stops:
    """List the stops of the figures that start at the arcs `firsts`. A flat figure has one."""
    lowest = np.minimum.reduceat(cuts.feet.first, firsts)
    highest = np.maximum.reduceat(cuts.feet.last, firsts)
    is_flat = cuts.is_flat[firsts] | is_speck & ~np.logical_or.reduceat(cuts.feet.leans, firsts)
    figures, numbers = repeat_indices(np.where(is_flat, 1, 2 * (highest - lowest + 1)))
    rows = lowest[figures] + numbers // 2
    # A speck that continues a line can show only as a round end, which has its later colour.
    which_end = np.where((is_flat & cuts.joined[firsts])[figures], 1, numbers % 2)
    words = to_words(np.ascontiguousarray(arcs.colours))[rows, which_end]
    shares_place = (numbers > 0) & (which_end == 0)
    is_jump = shares_place & (words != np.roll(words, 1))
    kept = ~shares_place | is_jump
    return _Stops(figures[kept], rows[kept], which_end[kept], is_jump[kept])


def _first_spared_figure(arcs: Arcs, course: Course, cuts: Cuts, casing: float) -> Array:
    """Return, for each figure, the earliest figure on its line that its casing must not erase.

    The casing spares all of the previous move, and more where moves are short. It is erased before
    that earliest figure is drawn, so a line never erases itself at a bend.
    """
    if not casing:
        return np.arange(cuts.opens_figure.sum())
    # Only whole moves count, since backends differ in how they cut a move into figures.
    opens_move = ~arcs.follows | arcs.starts_move
    firsts = np.flatnonzero(opens_move)
    moves = np.arange(len(firsts))
    distances = (np.cumsum(course.lengths) - course.lengths)[firsts]
    spared_length = 2 * (arcs.widths[firsts, 0] + casing)
    behind = np.minimum(np.searchsorted(distances, distances - spared_length), moves) - 1
    line_starts = np.maximum.accumulate(np.where(arcs.follows[firsts], 0, moves))
    first_spared_arcs = firsts[np.maximum(behind, line_starts)]
    figure_of_arc = np.cumsum(cuts.opens_figure) - 1
    move_of_figure = (np.cumsum(opens_move) - 1)[cuts.opens_figure]
    return np.asarray(figure_of_arc[first_spared_arcs[move_of_figure]])
