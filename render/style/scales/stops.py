"""Reading a channel on each move of a route.

A channel `at: along` is read at evenly spaced stops, and a painter goes straight from each to the
next. Five stops suit most scenes, but a short wave on a long leap needs more, or it could even meet
the same value at all five. So a few moves are probed between their stops, at places that no whole
number of waves can line up with, and the stops are doubled until the probes agree with them.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TypeGuard

from render.base.colour import Colour
from render.base.errors import SourceLocation
from render.base.lazy import Array, np
from render.base.progress import listener
from render.style.samples import Samples
from render.style.scales.channels import Scale, Theme, read
from render.style.scales.fields import Field

FEWEST_GAPS = 4
_MOST_GAPS = 4096
_MOST_STOPS = 8_000_000
_PROBED_MOVES = 400
_PROBES = tuple((number * (math.sqrt(5) - 1) / 2) % 1 for number in range(1, 25))
# In levels out of 255, on average along a move. The worst 2% of moves are let off, since no number
# of stops can follow a field that jumps.
TOLERANCE = 2.5
_PERCENTILE = 98
# The same, of t: about six stops to a wave. Version 1's pictures have five stops down to there.
_FIVE_WILL_DO = 12
_SAMPLES_AT_ONCE = 250_000
# Some fields are worked out for the whole route, again for each part.
_MOST_PARTS = 20

Channel = Colour | float | Scale


def flows(channel: Channel | None) -> TypeGuard[Scale]:
    return isinstance(channel, Scale) and channel.at == "along"


def at_phase(scale: Scale, phase: float) -> Scale:
    return scale.replace(wave=scale.wave.replace(phase=phase)) if scale.wave else scale


def gaps_needed(channel: Channel | None, route: Samples, theme: Theme) -> int:
    """How many gaps between stops each move needs; 0 unless the channel is `at: along`."""
    if not flows(channel):
        return 0
    channel = channel.replace(steps=None)  # whose edges are found, and not approached
    channel = at_phase(channel, 0)  # so that a film whose phase moves asks only once
    return route.cached(_search, channel, theme)


def read_on_moves(channel: Channel, route: Samples, theme: Theme, gaps: int) -> Array:
    """Moves × stops, and × 4 for a colour. Only a channel `at: along` has more than one stop."""
    fractions: tuple[float, ...] = (0.0,)
    if isinstance(channel, Scale) and channel.at == "middle":
        fractions = (0.5,)
    elif flows(channel):
        fractions = _stops(gaps)
    if not isinstance(channel, Scale):
        values = read(channel, route, theme)[:-1]
    elif len(route) * len(fractions) <= _SAMPLES_AT_ONCE:
        values = channel.values(route.on_moves(fractions), theme)
    else:
        parts = route.cached(_parts, channel.field, fractions, channel.place("by"))
        values = np.concatenate([channel.looked_up(*part, route, theme) for part in parts])
    return values.reshape(len(route) - 1, len(fractions), *values.shape[1:])


def _parts(
    route: Samples, field: Field, fractions: tuple[float, ...], place: SourceLocation
) -> list[tuple[Array, Array]]:
    """A long route's field, as `Field.distinct` has it, read a part at a time to save memory."""
    count = min(len(route) * len(fractions) // _SAMPLES_AT_ONCE + 1, _MOST_PARTS)
    parts = []
    for moves in np.array_split(np.arange(len(route) - 1), count):
        samples = route.on_some_moves(moves, fractions)
        distinct, rows = field.distinct(samples, place)
        parts.append((distinct, rows.astype(np.min_scalar_type(len(distinct)))))
    return parts


def _between_stops(values: Array, fractions: Array) -> Array:
    """For moves × stops × channels, what a painter would have at these shares of each move."""
    position = fractions * (values.shape[1] - 1)
    below = position.astype(int)
    part = (position - below)[:, None]
    return np.asarray(values[:, below] * (1 - part) + values[:, below + 1] * part)


def _stops(gaps: int) -> tuple[float, ...]:
    return tuple(stop / gaps for stop in range(gaps + 1))


def _search(route: Samples, scale: Scale, theme: Theme) -> int:
    count = len(route) - 1
    moves = np.unique(np.linspace(0, count - 1, _PROBED_MOVES).astype(int))

    def error(levels: Callable[[Samples], Array], gaps: int) -> float:
        def read_at(fractions: tuple[float, ...]) -> Array:
            return levels(route.on_some_moves(moves, fractions)).reshape(
                len(moves), len(fractions), -1
            )

        errors = np.abs(_between_stops(read_at(_stops(gaps)), np.array(_PROBES)) - read_at(_PROBES))
        return float(np.percentile(errors.max(axis=2).mean(axis=1), _PERCENTILE))

    gaps = FEWEST_GAPS
    if error(scale.t_levels, gaps) <= _FIVE_WILL_DO:
        return gaps
    while error(partial(scale.levels, theme=theme), gaps) > TOLERANCE:
        if gaps >= _MOST_GAPS or 2 * gaps * count > _MOST_STOPS:
            listener().warn(
                f'"{scale.by.text}" changes too quickly to be followed along every move: '
                "use a longer wave, fewer moves, or at: middle"
            )
            break
        gaps *= 2
    return gaps
