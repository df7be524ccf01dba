"""Reads a channel on each move of a route.

A channel with `at: along` is read at evenly spaced *stops* on each move, and a painter interpolates
linearly across the *gap* from each stop to the next. Five stops suit most scenes, but a short wave
on a long leap needs more, and could even have the same value at all five (aliasing). So some moves
are also read between their stops, at probes that no whole number of waves can line up with. The
number of gaps is doubled until the interpolated values agree with the probes.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TypeGuard

from render.base.errors import SourceLocation
from render.base.lazy import Array, np
from render.base.progress import listener
from render.style.samples import Samples
from render.style.scales.channels import Channel, Scale, Theme, read
from render.style.scales.fields import FieldFormula

FEWEST_GAPS = 4
_MOST_GAPS = 4096
# The most stops on a whole route.
_MOST_STOPS = 8_000_000

_PROBED_MOVES = 400
# Fractions of a move. Multiples of the golden ratio spread evenly, and have no period.
_PROBES = tuple((number * (math.sqrt(5) - 1) / 2) % 1 for number in range(1, 25))
# The error that is allowed, in levels out of 255, on average along a move.
TOLERANCE = 2.5
# The error that is allowed in a scale that follows a picture, whose grain is no smooth curve.
_PICTURE_TOLERANCE = 12
# The worst 2% of moves are ignored, since no number of stops can follow a field that jumps.
_PERCENTILE = 98
# Five stops are kept while the error in t is under this many levels, which is about six stops to a
# wave. Pictures of version 1 have five stops down to that wavelength.
_FIVE_STOP_TOLERANCE = 12

# A route with more samples than this is read in parts, to save memory.
_SAMPLES_AT_ONCE = 250_000
# The parts are few, because some fields are computed for the whole route again for each part.
_MOST_PARTS = 20


def varies_along(channel: Channel | None) -> TypeGuard[Scale]:
    """Return whether a channel is a scale with `at: along`, which varies within each move."""
    return isinstance(channel, Scale) and channel.at == "along"


def tolerance_of(scale: Scale) -> float:
    """Return how far interpolation may stray from a scale, in levels out of 255."""
    return _PICTURE_TOLERANCE if scale.picture else TOLERANCE


def at_phase(scale: Scale, phase: float) -> Scale:
    """Return the scale with its wave, if it has one, set to a phase in turns."""
    if not scale.wave:
        return scale
    return scale.replace(wave=scale.wave.replace(phase=phase))


def gaps_needed(channel: Channel | None, route: Samples, theme: Theme) -> int:
    """Return how many gaps between stops each move needs. It is 0 without `at: along`."""
    if not varies_along(channel):
        return 0
    # The edges of steps are found exactly elsewhere, so the stops need not close in on them.
    channel = channel.replace(steps=None)
    # A film that moves the phase then searches only once.
    channel = at_phase(channel, 0)
    return route.cached(_most_gaps, channel.through_shot(), theme)


def read_on_moves(channel: Channel, route: Samples, theme: Theme, gaps: int) -> Array:
    """Return a channel's values as moves × stops, or as moves × stops × 4 for a colour.

    A channel with `at: along` has `gaps` + 1 stops, and any other channel has one.
    """
    fractions: tuple[float, ...] = (0.0,)
    if isinstance(channel, Scale) and channel.at == "middle":
        fractions = (0.5,)
    elif varies_along(channel):
        fractions = _stop_fractions(gaps)

    if not isinstance(channel, Scale):
        values = read(channel, route, theme)[:-1]
    elif len(route) * len(fractions) <= _SAMPLES_AT_ONCE:
        values = channel.values(route.on_moves(fractions), theme)
    else:
        parts = route.cached(_read_in_parts, channel.field, fractions, channel.place("by"))
        values = np.concatenate([channel.map_distinct(*part, route, theme) for part in parts])
    return values.reshape(len(route) - 1, len(fractions), *values.shape[1:])


def _read_in_parts(
    route: Samples, field: FieldFormula, fractions: tuple[float, ...], place: SourceLocation
) -> list[tuple[Array, Array]]:
    """Return the result of `FieldFormula.distinct` for each of several parts of a long route."""
    count = min(len(route) * len(fractions) // _SAMPLES_AT_ONCE + 1, _MOST_PARTS)
    parts = []
    for moves in np.array_split(np.arange(len(route) - 1), count):
        samples = route.on_some_moves(moves, fractions)
        distinct, indices = field.distinct(samples, place)
        parts.append((distinct, indices.astype(np.min_scalar_type(len(distinct)))))
    return parts


def _stop_fractions(gaps: int) -> tuple[float, ...]:
    return tuple(stop / gaps for stop in range(gaps + 1))


def _most_gaps(route: Samples, scales: tuple[Scale, ...], theme: Theme) -> int:
    return max(_search_for_gaps(route, scale, theme) for scale in scales)


def _search_for_gaps(route: Samples, scale: Scale, theme: Theme) -> int:
    """Double the gaps until they follow the scale closely enough, or warn that they cannot."""
    move_count = len(route) - 1
    probed_count = min(max(1, move_count), _PROBED_MOVES)
    moves = np.linspace(0, move_count - 1, probed_count).astype(int)

    gaps = FEWEST_GAPS
    if _interpolation_error(scale.t_levels, route, moves, gaps) <= _FIVE_STOP_TOLERANCE:
        return gaps
    levels = partial(scale.levels, theme=theme)
    while _interpolation_error(levels, route, moves, gaps) > tolerance_of(scale):
        if gaps >= _MOST_GAPS or 2 * gaps * move_count > _MOST_STOPS:
            if scale.picture:  # Such stops are far finer than the eye can follow in so many moves.
                break
            listener().warn(
                f'"{scale.by.text}" changes too quickly to be followed along every move: '
                "use a longer wave, fewer moves, or at: middle"
            )
            break
        gaps *= 2
    return gaps


def _interpolation_error(
    levels: Callable[[Samples], Array], route: Samples, moves: Array, gaps: int
) -> float:
    """Return how far interpolation between the stops strays from `levels`, on some moves."""

    def read_at(fractions: tuple[float, ...]) -> Array:
        values = levels(route.on_some_moves(moves, fractions))
        return values.reshape(len(moves), len(fractions), -1)

    interpolated = _interpolate_stops(read_at(_stop_fractions(gaps)), np.array(_PROBES))
    errors = np.abs(interpolated - read_at(_PROBES))
    error_of_move = errors.max(axis=2).mean(axis=1)
    # This is `np.percentile`, which would cost every small picture the import of numpy.ma.
    return float(np.interp(_PERCENTILE, np.linspace(0, 100, len(moves)), np.sort(error_of_move)))


def _interpolate_stops(values: Array, fractions: Array) -> Array:
    """Interpolate moves × stops × components, as a painter would, at fractions of each move."""
    position = fractions * (values.shape[1] - 1)
    before = position.astype(int)
    weight = (position - before)[:, None]
    return np.asarray(values[:, before] * (1 - weight) + values[:, before + 1] * weight)
