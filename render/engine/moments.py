"""A panel's settings at any moment of its shot, with automatic domains that hold still.

A domain that each frame chose afresh would flicker. So wherever a field changes during a shot, the
shot is surveyed once, and the scale gets the range of all the values that were found.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from render.base.lazy import np
from render.engine.camera_moves import CAMERA_TRACKS
from render.scene.clock import Clock
from render.scene.keyframes import KeyframeTrack, apply_tracks, switched_versions
from render.scene.panel import Panel
from render.schema.value_type import Affects
from render.style.layers.layer import DrawnOn, Layer, at_moment, domain_samples, map_scales
from render.style.layers.visibility import Instant
from render.style.run_samples import RunSamples
from render.style.scales.channels import Scale
from render.style.scales.fields import CLOCK_FIELDS, TIME_FIELDS, FieldFormula, moment_of

# How many even times, and how many keyframes of each track, stand for a whole shot.
_EVEN_TIMES = 17
_SURVEYED_KEYFRAMES = 200
# A formula of the clock may repeat in step with even times, so it is also read at scattered ones.
# They are as many as reading `_SCATTERED_SAMPLES` values allows, within these bounds.
_FEWEST_SCATTERED = 8
_MOST_SCATTERED = 200
_SCATTERED_SAMPLES = 1_000_000
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2

# Identifies a scale through a shot: its layer's index and squares, its path and its formula.
_ScaleId = tuple[int, DrawnOn, str, str]


def even_times(end: float) -> list[float]:
    """Return the evenly spaced seconds that stand for all those from 0 to `end`."""
    return list(np.linspace(0, end, _EVEN_TIMES).tolist())


class PanelMoments:
    """Applies a panel's tracks, and gives its formulas their `time`, `progress` and `age`.

    The tracks that the camera blends itself are left out.
    """

    def __init__(
        self, panel: Panel, tracks: Sequence[KeyframeTrack], clock: Clock, run_samples: RunSamples
    ) -> None:
        self._panel = panel
        self._tracks = [track for track in tracks if track.steps not in CAMERA_TRACKS]
        self._last_keyframe = max([0, *(track.times[-1] for track in tracks)])
        self._clock = clock
        self._run_samples = run_samples
        versions = switched_versions(panel, tracks)
        self._layers = [layer for version in versions for layer in version.visible_layers]
        self._fields = frozenset(name for layer in self._layers for name in layer.fields)
        self._takes_time = any(layer.traits.takes_time for layer in self._layers)

    def at(self, now: Instant | None) -> Panel:
        """Return the panel at a time. With None, no track is applied."""
        panel = self._timed(self._tracks, self._clock, now)
        if not self._domains:
            return panel
        layers = (
            map_scales(layer, partial(self._with_domain, index, layer.traits.drawn_on))
            for index, layer in enumerate(panel.layers)
        )
        return panel.replace(layers=tuple(layers))

    def _with_domain(self, index: int, drawn_on: DrawnOn, path: str, scale: Scale) -> Scale:
        domain = self._domains.get((index, drawn_on, path, scale.by.text))
        return scale.replace(domain=domain) if domain and not scale.domain else scale

    def _timed(self, tracks: Sequence[KeyframeTrack], clock: Clock, now: Instant | None) -> Panel:
        """Return the panel with some tracks applied, and with its formulas at that moment."""
        panel = self._panel if now is None else apply_tracks(self._panel, tracks, now)
        if self._takes_time:
            seconds, _ = clock.read(now)
            panel = panel.replace(layers=tuple(layer.at_time(seconds) for layer in panel.layers))
        if TIME_FIELDS.isdisjoint(self._fields):
            return panel

        def timed(layer: Layer) -> Layer:
            if layer.hidden or TIME_FIELDS.isdisjoint(layer.fields):
                return layer
            reveal = (layer.reveal or panel.reveal).of(self._steps_of(layer))
            return at_moment(layer, moment_of(*clock.read(now), reveal), clock.length)

        return panel.replace(layers=tuple(map(timed, panel.layers)))

    def _steps_of(self, layer: Layer) -> int:
        """Return how many moves or pieces a layer's reveal of 100% stands for."""
        if layer.traits.drawn_on is DrawnOn.SPIRAL:
            return len(self._run_samples.spiral) - 1
        return self._run_samples.run.steps

    @cached_property
    def _domains(self) -> dict[_ScaleId, tuple[float, float]]:
        """All that its field reaches, for each scale with an automatic domain that would change."""
        tracks = [track for track in self._tracks if Affects.VIEW not in track.affects]
        moves_a_field = any(track.moves and Affects.FIELD in track.affects for track in tracks)
        if not (moves_a_field or self._fields & TIME_FIELDS):
            return {}
        versions: dict[_ScaleId, dict[FieldFormula, tuple[Layer, Scale]]] = {}
        clock = self._clock.for_stills()
        for time in self._surveyed_times(tracks):
            for index, layer in enumerate(self._timed(tracks, clock, Instant.at(time)).layers):
                for path, scale in layer.scales.items():
                    if not (layer.hidden or scale.domain):
                        identity = (index, layer.traits.drawn_on, path, scale.by.text)
                        # A `where` that changes does not change the range.
                        field = scale.field._replace(where=None)
                        versions.setdefault(identity, {})[field] = layer, scale
        return {
            identity: self._range_of(by_field.values())
            for identity, by_field in versions.items()
            if len(by_field) > 1
        }

    def _range_of(self, versions: Iterable[tuple[Layer, Scale]]) -> tuple[float, float]:
        ends: list[float] = []
        for layer, scale in versions:
            ends += scale.field_range(domain_samples(layer, self._run_samples)) or ()
        return min(ends, default=0), max(ends, default=1)

    def _surveyed_times(self, tracks: Sequence[KeyframeTrack]) -> list[float]:
        # A field may peak between keyframes, so even times are surveyed as well.
        times = set(even_times(self._last_keyframe))
        for track in tracks:
            times.update(track.times[:: math.ceil(len(track.times) / _SURVEYED_KEYFRAMES)])
        if self._fields & TIME_FIELDS:
            # A track of the film has keyframes outside the shot, where these would be out of range.
            times = {min(max(time, 0), self._clock.duration) for time in times}
        if self._fields & CLOCK_FIELDS:
            length = self._clock.length
            times.update(even_times(length))
            times.update(length * (n * _GOLDEN_RATIO % 1) for n in range(self._scattered_count))
        return sorted(times)

    @property
    def _scattered_count(self) -> int:
        """How many scattered times to survey."""
        sizes = (
            len(domain_samples(layer, self._run_samples))
            for layer in self._layers
            for scale in layer.scales.values()
            if scale.by.names & CLOCK_FIELDS and not scale.domain
        )
        count = _SCATTERED_SAMPLES // max([1, *sizes])
        return min(max(count, _FEWEST_SCATTERED), _MOST_SCATTERED)
