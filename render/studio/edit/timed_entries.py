"""What keyframes and captions have in common: each is an entry of a mapping from seconds to values.

Such a mapping belongs to the `animation` of a shot or of the scene, which is the scope of the
revision. Times are in seconds from the start of that scope.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from render.base.named_tuple import NamedTuple
from render.scene.animation import Animation
from render.scene.scene import Scene
from render.schema.nodes import Entry, MappingNode, Node, Scalar
from render.schema.scalars import tidy_number
from render.schema.value_type import Steps
from render.studio.edit.revision import Revision
from render.studio.trees import mapping_from, part_title

# Two times that are closer than this, in seconds, count as the same.
TIME_TOLERANCE = 0.005


class TimedEntry(NamedTuple):
    """A keyframe or a caption as typed, with its time as a number."""

    time: float
    entry: Entry

    def is_at(self, time: float) -> bool:
        """Return whether it is at a time, to within `TIME_TOLERANCE`."""
        return abs(self.time - time) < TIME_TOLERANCE

    def with_value(self, value: Node) -> TimedEntry:
        """Return it with another value, and with its time still spelled as it was typed."""
        return TimedEntry(self.time, Entry(self.entry.key, value))


def new_entry(revision: Revision, time: float, value: Node) -> TimedEntry:
    """Return an entry at a time, which is rounded to a millisecond."""
    time = round(max(0, time), 3)
    key = Scalar(str(tidy_number(time)), revision.new_node(0).place)
    return TimedEntry(time, Entry(key, value))


def mapping_by_time(revision: Revision, entries: list[TimedEntry]) -> MappingNode | None:
    """Return entries as a mapping, by rising time; or None if there are none."""
    if not entries:
        return None
    ordered = sorted(entries, key=lambda timed: timed.time)
    return mapping_from([timed.entry for timed in ordered], revision.new_node(0).place)


def scope_timing(revision: Revision) -> Animation:
    """Return the animation of the revision's scope, as it was before the edit."""
    timing: Animation = revision.old_value(revision.scope).timing
    return timing


def clamp_time(revision: Revision, time: float) -> float:
    """Return the nearest time that is inside the shot or the film."""
    return float(min(max(0, time), scope_timing(revision).duration))


def free_time(taken: list[float], time: float, old_time: float, gap: float) -> float:
    """Go from `old_time` towards `time`, and stop where all those `taken` are `gap` away."""
    step = gap if old_time > time else -gap
    while near := [other for other in taken if abs(other - time) < gap - 1e-9]:
        time = near[0] + step
    return time


def start_of(scene: Scene, scope: Steps) -> float:
    """Return the second of the film at which a shot, or the scene, begins."""
    return scene.timeline.span(int(scope[1])).start if scope else 0


def shot_name(scene: Scene, index: int) -> str:
    """Return what the page calls a shot."""
    return part_title(scene.shots[index], index)


def destination(revision: Revision, time: float, keeps_end: bool) -> tuple[Steps, float]:
    """Return the scope that shows a time of the revision's scope, and the time within that one.

    A time outside a shot falls in another shot. The very end of a shot is the start of the next,
    unless `keeps_end` is true.
    """
    scene, scope = revision.scene, revision.scope
    is_at_end = abs(time - scope_timing(revision).duration) < TIME_TOLERANCE
    if not scope or (keeps_end and is_at_end):
        return scope, time
    in_film = max(0, start_of(scene, scope) + time)
    other = ("shots", scene.timeline.at(in_film + TIME_TOLERANCE / 2)[-1].shot)
    return other, in_film - start_of(scene, other)


@contextmanager
def working_in(revision: Revision, scope: Steps) -> Iterator[None]:
    """Give a revision another scope for a while, to edit that shot's or the scene's `animation`.

    No shot inherits its `animation`, so the other scope needs no expanding.
    """
    usual = revision.scope
    revision.scope = scope
    try:
        yield
    finally:
        revision.scope = usual


def remove_if_empty(revision: Revision, steps: Steps) -> None:
    """Remove a mapping that has no entry left. A shot's `animation` follows, if that empties it."""
    shots_animation = [(*revision.scope, "animation")] if revision.scope else []
    for place in (steps, *shots_animation):
        node = revision.node(place)
        if isinstance(node, MappingNode) and not node.entries:
            revision.put(place, None)
