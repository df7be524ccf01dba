"""The keys under `animation`."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, Self

from render.errors import SceneError
from render.export.measures import nearest
from render.export.motion import frame_count
from render.scene.keyframes import EASES, KeyedTrack, evenly_spaced
from render.schema.containers import ByPath, ListOf, Verbatim, VerbatimKind, in_long_form
from render.schema.kind import Kind
from render.schema.nodes import MappingNode, Node, Plain, Scalar, SequenceNode
from render.schema.paths import locate, steps_of
from render.schema.scalars import Flag, Number, Word, tidy
from render.schema.sections import Record, Section, key

_EASE_NAMES = {
    spelling: ease
    for ease in ("in", "out", "in-out")
    for spelling in (f"ease-{ease}", ease.replace("-", "_"), f"ease-{ease}".replace("-", "_"))
}
_MOVABLE = ("layers", "camera", "canvas", "reveal", "trail")


class Track(Section):
    """One value over time. A plain list is short for its values."""

    path: Scalar
    values: tuple[Verbatim, ...] = key(ListOf(VerbatimKind()), [], "Evenly spaced over the film.")
    ease: str = key(Word("ease", EASES, _EASE_NAMES), "linear", "From each value to the next.")

    def _values(self) -> tuple[Any, ...]:
        return self.path.text, *super()._values()

    def keyed(self, kind: Kind[Any], scene: Section, seconds: float) -> KeyedTrack:
        """Its values, read as what its path names in `scene`, and spread over `seconds`."""
        path = self.path.text
        place = self.path.place
        if steps_of(path, place)[0] in scene.keys.keys() - _MOVABLE:
            fix = f"use sweep: to vary it; tracks can move {', '.join(_MOVABLE)}"
            raise SceneError(f"{path} cannot change during a film", fix, place)
        own = locate(kind, scene, path, place).kind
        values = [own.read(value.node, path) for value in self.values]
        if not all(own.can_interpolate(a, b) for a, b in pairwise([values[0], *values])):
            fix = "a track moves between numbers, colours, or lists of them of one length"
            raise SceneError(f"these values of {path} cannot be blended", fix, place)
        return KeyedTrack(path, own, evenly_spaced(values, seconds, self.ease))

    def self_contained(self, kind: Kind[Any]) -> Track:
        """For recipes and clusters, which do not have a palette's file."""
        values = (Verbatim(kind.self_contained(value.node)) for value in self.values)
        return self.replace(values=tuple(values))


TRACK = Record(Track)


def _read_track(path: Scalar, node: Node, where: str) -> Track:
    if not isinstance(node, SequenceNode | MappingNode):
        fix = "write it like [0, 1] or {values: [0, 1], ease: in-out}"
        raise SceneError(f"the track {path.text} needs a list of values", fix, node.place)
    track: Track = TRACK.read(in_long_form(node), where)
    return track.replace(path=path._replace(text=".".join(steps_of(path.text, path.place))))


def _write_track(track: Track) -> tuple[str, Plain]:
    return track.path.text, TRACK.write(track)


class Animation(Section):
    """What changes over time. A film has round(duration × fps) frames."""

    duration: float = key(
        Number(0.001, 1e6, usual=(1, 30), unit="seconds"), 6, "The whole film.", "seconds"
    )
    loop: bool = key(Flag(), False, "The last frame leads into the first, with neither doubled.")
    hold: float = key(
        Number(0, 1e6, usual=(0, 5), unit="seconds"),
        0,
        "On the last frame, within the duration.",
        "seconds",
    )
    tracks: tuple[Track, ...] = key(
        ByPath(_read_track, _write_track, "{layers.path.width: [0.1, 0.4]}", TRACK),
        {},
        "A path, and the values that it passes through. Spans change geometrically.",
    )

    def resolved(self) -> Self:
        if self.hold >= self.duration:
            cause = (
                f"a hold of {tidy(self.hold)} s leaves none of the {tidy(self.duration)} s duration"
            )
            raise self.error("hold", cause, "the hold is part of the duration: lengthen that")
        return self

    def idle_keys(self) -> dict[str, str]:
        return {"loop": "a film with a hold ends on its last values"} if self.hold else {}

    @property
    def loops(self) -> bool:
        return self.loop and not self.hold

    def moving_seconds(self, fps: float | None = None) -> float:
        """What a list of values is spread over.

        In a film that does not loop, the last value belongs on a frame: the last before the hold.
        """
        if fps is None:
            return self.duration - self.hold
        frames = frame_count(self.duration, fps)
        if self.loops:
            return frames / fps
        return max(0, frames - nearest(self.hold * fps) - 1) / fps
