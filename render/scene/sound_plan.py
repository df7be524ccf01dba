"""Places the sounds of a scene and of its shots in the film, with the tracks of their volumes.

A track's path, such as `sound.music.volume`, is looked for first among the sounds that are typed
beside it. Failing that, a track of the scene reaches that sound in each shot, and a track of a shot
reaches the scene's sound for as long as the shot lasts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from render.base.errors import SceneError, quoted, suggestion
from render.base.named_tuple import NamedTuple
from render.scene.animation import Track
from render.scene.keyframes import KeyframeTrack
from render.scene.page import PageSettings, ShotSettings
from render.scene.panel import PANEL
from render.scene.sound import Sound
from render.scene.timeline import Timeline
from render.schema.containers import MissingItemError
from render.schema.nodes import Scalar, normalise
from render.schema.paths import locate, steps_of
from render.schema.value_type import Affects, Steps, ValueRef


class VolumeTrack(NamedTuple):
    """A track that holds from `start` to `end` in the film. Its times count from `start`.

    The steps of its `keyframes` begin at the scene.
    """

    typed: Track
    keyframes: KeyframeTrack
    start: float
    end: float


class PlacedSound(NamedTuple):
    """A sound, in the film or the shot that runs from `start` to `end`, in seconds of the film."""

    sound: Sound
    start: float
    end: float
    # Its path from the scene.
    steps: Steps
    # Where two of these hold at once, the later one wins.
    tracks: Sequence[VolumeTrack]


class SoundPlan:
    """Every sound of a film. Making one checks the paths and the values of their tracks."""

    def __init__(self, scene: PageSettings, shots: Sequence[ShotSettings]) -> None:
        self._scene = scene
        self._shots = shots
        self._timeline = Timeline(scene, shots)
        self.tracks = list(self._volume_tracks())
        self.sounds = list(self._placed_sounds())

    def ducked_under(self, placed: PlacedSound) -> list[int]:
        """Return the indices of the other sounds that a sound ducks under."""
        duck = placed.sound.duck
        return [
            index
            for index, other in enumerate(self.sounds)
            if duck and other is not placed and duck.yields_to(other.sound)
        ]

    def check(self) -> None:
        """Refuse a sound that does not fit its film or its shot, or that ducks under nothing."""
        for placed in self.sounds:
            owner = "shot" if placed.steps[0] == "shots" else "film"
            placed.sound.check_duration(placed.end - placed.start, owner)
            duck = placed.sound.duck
            if duck and duck.under and not self.ducked_under(placed):
                others = (other.sound.name for other in self.sounds if other is not placed)
                fix = suggestion(duck.under, dict.fromkeys(filter(None, others)))
                fix = fix or f"add name: {duck.under} to the sound that it should make room for"
                raise duck.error("under", f"no other sound is called {quoted(duck.under)}", fix)

    def unused_settings(self) -> dict[str, str]:
        """Return each `duck` that has nothing to make room for, by its path from the scene."""
        return {
            ".".join(map(str, (*placed.steps, "duck"))): "no other sound plays without a duck"
            for placed in self.sounds
            if placed.sound.duck and not self.ducked_under(placed)
        }

    def _owners(self) -> Iterator[tuple[int | None, PageSettings, float, float]]:
        """Yield the scene and then each shot, with its index, its start and its end."""
        yield None, self._scene, 0, self._timeline.duration
        for index, shot in enumerate(self._shots):
            start, duration, _ = self._timeline.span(index)
            yield index, shot, start, start + duration

    def _volume_tracks(self) -> Iterator[VolumeTrack]:
        for shot, page, start, end in self._owners():
            for typed in page.timing.tracks:
                if typed.is_of_sound:
                    for target in volume_targets(self._scene, self._shots, typed.path, shot):
                        keyframes = typed.for_target(target, page.timing.moving_seconds())
                        yield VolumeTrack(typed, keyframes, start, end)

    def _placed_sounds(self) -> Iterator[PlacedSound]:
        for shot, page, start, end in self._owners():
            for index, sound in enumerate(page.sounds):
                steps = (*_steps_to(shot), "sound", index)
                tracks = [track for track in self.tracks if track.keyframes.steps[:-1] == steps]
                yield PlacedSound(sound, start, end, steps, tracks)


def volume_targets(
    scene: PageSettings, shots: Sequence[ShotSettings], path: Scalar, shot: int | None = None
) -> list[ValueRef]:
    """Return the volumes that a track's path leads to, or raise if there are none.

    `shot` is the index of the shot that has the track, or None if the scene has it.
    """
    steps = steps_of(path.text, path.place)
    others = range(len(shots)) if shot is None else [None]
    for owners in ([shot], others):
        targets = []
        for owner in owners:
            try:
                targets.append(locate(PANEL, scene, [*_steps_to(owner), *steps], path.place))
            except MissingItemError:
                continue
        if any(Affects.SOUND not in target.affects for target in targets):
            fix = "only a sound's volume can have a track; use sweep: for several films"
            raise SceneError(f"{path.text} cannot change during a film", fix, path.place)
        if targets:
            return targets
    names = [normalise(s.name) for page in (scene, *shots) for s in page.sounds if s.name]
    fix = suggestion(steps[1], dict.fromkeys(names))
    fix = fix or f"add name: {steps[1]} to a sound, or remove this track"
    raise SceneError(f"there is no sound {quoted(steps[1])}", fix, path.place)


def _steps_to(shot: int | None) -> Steps:
    return () if shot is None else ("shots", shot)
