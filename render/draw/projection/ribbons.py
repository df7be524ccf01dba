"""A ribbon on the page, cut into figures that each take one colour or one straight gradient."""

from __future__ import annotations

from typing import NamedTuple

from render.base.colour import Rgba
from render.base.lazy import Array, np
from render.draw.geometry.envelope import Course, outlines
from render.draw.geometry.paths import Paths, as_points, group_starts, repeated
from render.draw.pixels import to_words
from render.draw.projection.segments import UNSEEN_STEP, Bounds, page_widths, touching
from render.draw.projection.traces import Traces
from render.draw.shapes import Arcs, Ribbon
from render.draw.viewport import Viewport

# An arc is halved while its turn², in radians, times its radius, in pixels, is over this.
_ROUGHEST = 2.0
_MOST_HALVINGS = 5
_MOST_FLAT_STEPS = 16
# A gradient is straight, so across a bent line it is off by up to this many levels.
_GRADIENT_ERROR = 4


class _Cuts(NamedTuple):
    """For each arc: whether one outline goes on into it, and whether a new figure opens there."""

    joined: Array
    opens_figure: Array
    is_flat: Array


def project_ribbon(
    ribbon: Ribbon, view: Viewport, most_arcs: int, most_gradients: float, as_strokes: bool = False
) -> Traces | None:
    """`as_strokes` gives centre lines, even where they swell."""
    casing = float(page_widths(np.array(ribbon.casing), view, stays_bright=False))
    arcs, _ = _in_view(ribbon.arcs, view, casing)
    if not len(arcs.steps):
        return None
    course = _course(arcs)
    cuts = _cuts(arcs, course, most_arcs, casing)
    if (cuts.opens_figure & ~cuts.is_flat).sum() > most_gradients:
        arcs = _in_flat_steps(arcs)
        course = _course(arcs)
        cuts = _cuts(arcs, course, most_arcs, casing)
    if as_strokes or _is_even(arcs, cuts):
        paths = Paths.of_arcs(arcs.points, cuts.opens_figure)
        widths = np.maximum.reduceat(arcs.widths.max(axis=1), np.flatnonzero(cuts.opens_figure))
    else:
        arcs, course = _gently_turning(arcs, course)
        cuts = _cuts(arcs, course, most_arcs, casing)
        paths = outlines(course, cuts.joined, cuts.opens_figure)
        widths = np.zeros(paths.figures)
    traces = Traces.plain(paths, arcs.colours[cuts.opens_figure, 0], widths, view)
    if not cuts.is_flat.all():
        traces = _with_gradients(traces, arcs, course, cuts)
    drawn, cleared = _turns(arcs, course, cuts, casing)
    return traces._replace(drawn=drawn, cleared=cleared, casing=casing)


class Passes(NamedTuple):
    """A ribbon on the page, for a painter that follows arcs itself. They are drawn in `order`.

    One that is `joined` is the same pass of the line as the one listed before it. `rows` are
    of the ribbon's own arcs, and for a casing one past its last.
    """

    points: Array
    colours: Rgba
    widths: Array
    joined: Array
    order: Array
    rows: Array


def passes_of(ribbon: Ribbon, view: Viewport, most_arcs: int) -> Passes:
    """A casing is a second, wider copy of each arc, with no colour."""
    casing = float(page_widths(np.array(ribbon.casing), view, stays_bright=False))
    arcs, rows = _in_view(ribbon.arcs, view, casing)
    if not (casing and len(arcs.steps)):
        order = np.argsort(arcs.steps, kind="stable")
        return Passes(arcs.points, arcs.colours, arcs.widths, _joined(arcs), order, rows)
    course = _course(arcs)
    cuts = _cuts(arcs, course, most_arcs, casing)
    figures = np.cumsum(cuts.opens_figure) - 1
    drawn, cleared = _turns(arcs, course, cuts, casing)
    return Passes(
        np.concatenate([arcs.points, arcs.points]),
        np.concatenate([arcs.colours, np.zeros_like(arcs.colours)]),
        np.concatenate([arcs.widths, arcs.widths + 2 * casing]),
        np.tile(cuts.joined, 2),
        np.argsort(np.concatenate([drawn[figures], cleared[figures] - 0.5]), kind="stable"),
        np.concatenate([rows, np.full_like(rows, len(ribbon.arcs.steps))]),
    )


def _joined(arcs: Arcs) -> Array:
    """Like that of `_cuts`, in much less time: only a new colour looks for a corner."""
    words = to_words(np.ascontiguousarray(arcs.colours))
    joined = arcs.follows & _keeps_width(arcs)
    rows = np.flatnonzero(joined & (words[:, 0] != np.roll(words[:, 1], 1)))
    pairs = Arcs(*(column[np.stack([rows - 1, rows], axis=1).ravel()] for column in arcs))
    joined[rows] = ~_course(pairs).has_corner[1::2]
    return np.asarray(joined)


def _keeps_width(arcs: Arcs) -> Array:
    return np.asarray(np.abs(arcs.widths[:, 0] - np.roll(arcs.widths[:, 1], 1)) < 1e-6)


def _turns(arcs: Arcs, course: Course, cuts: _Cuts, casing: float) -> tuple[Array, Array]:
    """When each figure is drawn, and the one before which its casing is cleared."""
    drawn = np.argsort(np.argsort(arcs.steps[cuts.opens_figure], kind="stable"))
    return drawn, drawn[_first_spared(arcs, course, cuts, casing)]


def _in_view(arcs: Arcs, view: Viewport, casing: float) -> tuple[Arcs, Array]:
    """On the page, with the rows that they had."""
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
    return Course.of(np.ascontiguousarray(arcs.points).view(complex)[..., 0], arcs.widths / 2)


def _travel(arcs: Arcs) -> Array:
    """How many levels each arc's colour changes by."""
    change = np.abs(arcs.colours[:, 1].astype(np.int16) - arcs.colours[:, 0])
    return np.asarray(np.maximum.reduce(list(change.T)))


def _cuts(arcs: Arcs, course: Course, most_arcs: int, casing: float) -> _Cuts:
    words = np.ascontiguousarray(arcs.colours).view(np.uint32)[..., 0]
    new_move = arcs.steps != np.roll(arcs.steps, 1)
    move = np.cumsum(new_move)
    travel = _travel(arcs)
    is_flat = np.bincount(move, travel)[move] == 0
    joined = arcs.follows & _keeps_width(arcs)

    opens = ~joined | (words[:, 0] != np.roll(words[:, 1], 1))
    opens |= new_move & ~(is_flat & np.roll(is_flat, 1))
    is_steep = travel * np.minimum(course.radii[:, 0], course.lengths)
    is_steep = is_steep > _GRADIENT_ERROR * course.lengths
    is_bent = np.bincount(move, np.abs(np.diff(course.headings)[:, 0]))[move] > 0.1
    opens |= is_bent & (is_steep | np.roll(is_steep, 1))
    if casing:
        opens |= new_move
    opens[::most_arcs] = True
    # At a corner, two round ends meet more neatly than two square ones.
    return _Cuts(joined & ~(opens & course.has_corner), opens, is_flat)


def _is_even(arcs: Arcs, cuts: _Cuts) -> bool:
    """Whether it can be plain strokes, which a plotter can follow and an editor can restyle."""
    recoloured = (arcs.colours[:, 0] != np.roll(arcs.colours[:, 1], 1, axis=0)).any(axis=1)
    swells = np.diff(arcs.widths).any()
    return bool(cuts.is_flat.all() and not swells and not (recoloured & cuts.joined).any())


def _split(arcs: Arcs, counts: Array) -> Arcs:
    """Each arc in so many equal parts."""
    owners, numbers = repeated(counts)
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
    return Arcs(points, (colours + 0.5).astype(np.uint8), widths, arcs.steps[owners], follows)


def _gently_turning(arcs: Arcs, course: Course) -> tuple[Arcs, Course]:
    for _ in range(_MOST_HALVINGS):
        turns = np.diff(course.headings)[:, 0]
        is_rough = turns**2 * np.maximum(*course.radii.T).clip(1, 200) > _ROUGHEST
        if not is_rough.any():
            break
        arcs = _split(arcs, 1 + is_rough)
        course = _course(arcs)
    return arcs, course


def _in_flat_steps(arcs: Arcs) -> Arcs:
    arcs = _split(arcs, np.clip(-(-_travel(arcs) // UNSEEN_STEP), 1, _MOST_FLAT_STEPS))
    middles = (arcs.colours.mean(axis=1, keepdims=True) + 0.5).astype(np.uint8)
    return arcs._replace(colours=np.repeat(middles, 2, axis=1))


def _with_gradients(traces: Traces, arcs: Arcs, course: Course, cuts: _Cuts) -> Traces:
    """Each runs along its figure's chord, with a stop level with the end of each arc."""
    firsts = np.flatnonzero(cuts.opens_figure)
    counts = np.diff(firsts, append=len(cuts.is_flat))
    starts = course.points[firsts, 0]
    chords = course.points[firsts + counts - 1, 2] - starts
    counts[cuts.is_flat[firsts] | (np.abs(chords) < 0.01)] = 0
    figures, numbers = repeated(counts + 1)
    rows = firsts[figures] + np.maximum(numbers - 1, 0)
    which_end = np.minimum(numbers, 1)
    offsets = (course.points[rows, 2 * which_end] - starts[figures]) * np.conj(chords[figures])
    offsets = offsets.real / np.maximum(np.abs(chords[figures]) ** 2, 1e-12)
    # A stop may never come before the one ahead of it.
    offsets = np.maximum.accumulate(offsets.clip(0, 1) + 2 * figures) - 2 * figures
    return traces._replace(
        colours=arcs.colours[rows, which_end],
        stops=np.append(0, np.cumsum(counts + 1)),
        offsets=offsets,
        ends=np.concatenate([as_points(starts), as_points(starts + chords)], axis=1),
    )


def _first_spared(arcs: Arcs, course: Course, cuts: _Cuts, casing: float) -> Array:
    """For each figure, the earliest that is so close behind it on its line as to be its joint.

    That is all of the move before, and more where moves are short. Its casing is cleared before
    that one is drawn, and so a line never cuts itself at a bend.
    """
    firsts = np.flatnonzero(cuts.opens_figure)
    distances = (np.cumsum(course.lengths) - course.lengths)[firsts]
    joint = 2 * (arcs.widths[firsts, 0] + casing)
    behind = np.searchsorted(distances, distances - joint) - 1
    steps = arcs.steps[firsts]
    move_starts = group_starts(steps)[:-1]
    move_before = np.repeat(np.append(0, move_starts[:-1]), np.diff(move_starts, append=len(steps)))
    behind = np.minimum(behind, move_before)
    line_starts = np.where(arcs.follows[firsts], 0, np.arange(len(firsts)))
    return np.asarray(np.maximum(behind, np.maximum.accumulate(line_starts)))
