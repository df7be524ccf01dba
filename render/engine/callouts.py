"""Decides how far each callout of a shot gives way to the others, at any time.

The best arrangement of one frame can be far from that of the next, so a film is planned as a whole.
The shot is sampled several times a second, and each arrangement starts from the one before, so that
a callout stays on its side of another. A frame then takes a weighted mean of the nearby samples,
which turns any remaining jump into a glide. The result still depends only on the time.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from threading import Lock

from render.engine.layers import context_for
from render.style.layers.callouts import Callout, Shift, arrange
from render.style.layers.layer import Layer, MarkContext
from render.style.layers.visibility import Instant, ShotSpan, Visibility
from render.style.marks.text import TextMark

# A callout's panel, or None in the overlay, and its index among the layers there. Captions are
# numbered after the overlay's layers.
CalloutId = tuple[int | None, int]
Shifts = Mapping[CalloutId, Shift]

_SAMPLES_PER_SECOND = 8
_MOST_SAMPLES = 1000
# A frame is affected by the samples that are less than this many intervals away.
_SMOOTHING_RADIUS = 2


def callouts_among(
    layers: Sequence[Layer], context: MarkContext, now: Instant | None, span: ShotSpan
) -> Iterator[tuple[int, Callout]]:
    """Yield each callout of a list of layers, and each thing that callouts avoid, by its index."""
    for index, layer in enumerate(layers):
        if callout := _callout_of(layer, context_for(layer, context)):
            yield index, _timed(callout, layer.visibility, now, span)


def _callout_of(layer: Layer, context: MarkContext) -> Callout | None:
    if isinstance(layer, TextMark):
        return layer.callout(context)
    block = layer.page_block(context) if layer.opacity and not layer.hidden else None
    return Callout.obstacle(block, context.view.box) if block else None


def _timed(
    callout: Callout, visibility: Visibility, now: Instant | None, span: ShotSpan
) -> Callout:
    """Return a callout with the times at which it shows."""
    if now is None:
        return callout._replace(is_visible=callout.is_visible and not visibility.until)
    start = max(0, span.local(visibility.start))
    end = span.local(visibility.until) if visibility.until else math.inf
    is_visible = callout.is_visible and is_due(start, end, now)
    return callout._replace(is_visible=is_visible, times=(start, end))


def is_due(start: float, end: float, now: Instant) -> bool:
    """Return whether callouts should make room now, for a text that shows between these seconds."""
    lead = 2 * _SMOOTHING_RADIUS / _SAMPLES_PER_SECOND
    return end > 0 and start - lead <= now.film <= end + lead


def with_shifts(context: MarkContext, shifts: Shifts, panel: int | None) -> MarkContext:
    """Return a context with the shifts of one panel's callouts, or of the overlay's."""
    in_panel = (
        (index, shift) for (owner, index), shift in shifts.items() if owner == panel and any(shift)
    )
    return context._replace(callout_shifts=tuple(sorted(in_panel)))


class CalloutPlan:
    """The shifts of a shot's callouts, from its start until `end` seconds."""

    def __init__(
        self,
        callouts_at: Callable[[Instant], Mapping[CalloutId, Callout]],
        end: float,
        loops: bool,
    ) -> None:
        self._end = end
        self._loops = loops and end > 0
        self._intervals = min(math.ceil(end * _SAMPLES_PER_SECOND), _MOST_SAMPLES)
        self._callouts_at = callouts_at
        # The arrangement at each sample so far. A still needs none that is later than its own time.
        self._arrangements: list[Shifts] = []
        self._lock = Lock()

    def at(self, seconds: float) -> Shifts:
        """Return each callout's shift at a time."""
        position = min(seconds / self._end, 1) * self._intervals if self._end else 0
        first = math.floor(position) - _SMOOTHING_RADIUS + 1
        nearby = [
            (
                self._arrangement(index),
                1 + math.cos(math.pi * (index - position) / _SMOOTHING_RADIUS),
            )
            for index in range(first, first + 2 * _SMOOTHING_RADIUS)
        ]
        shifts = {}
        for callout in {callout for arrangement, _ in nearby for callout in arrangement}:
            weighted = [(each[callout], weight) for each, weight in nearby if callout in each]
            shifts[callout] = _mean(weighted)
        return shifts

    def _arrangement(self, index: int) -> Shifts:
        """Return the arrangement at a sample, which may be before the start or after the end."""
        period = self._intervals + (0 if self._loops else 1)
        # A loop is played twice and its second lap is used, so that its start follows from its end.
        wanted = period + index % period if self._loops else min(max(index, 0), period - 1)
        with self._lock:
            while (count := len(self._arrangements)) <= wanted:
                time = self._end * (count % period) / max(1, self._intervals)
                previous = self._arrangements[-1] if count else {}
                self._arrangements.append(arrange(self._callouts_at(Instant.at(time)), previous))
            return self._arrangements[wanted]


def _mean(weighted: list[tuple[Shift, float]]) -> Shift:
    """Return the weighted mean of some shifts. It is rounded, so that a steady one holds still."""
    total = sum(weight for _, weight in weighted) or 1
    right = sum(shift.right * weight for shift, weight in weighted) / total
    down = sum(shift.down * weight for shift, weight in weighted) / total
    is_crowded = all(shift.is_crowded for shift, _ in weighted)
    return Shift(round(right, 6), round(down, 6), is_crowded)
