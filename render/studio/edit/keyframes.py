"""Edits of keyframes, and the table of all the edits that the timeline makes.

A track belongs to the `animation` of a shot or of the scene, which is the scope of the revision.
Times are in seconds from the start of that scope.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.engine.camera_moves import CAMERA_TRACKS
from render.scene.animation import Animation, Track
from render.scene.keyframes import KeyframeTrack, evenly_spaced
from render.scene.page import PageSettings
from render.scene.panel import PANEL
from render.schema.nodes import MappingNode, Node, Plain, is_null
from render.schema.paths import locate
from render.schema.scalars import tidy_number
from render.schema.value_type import Affects, Steps
from render.studio.edit import captions
from render.studio.edit.camera_views import view_at
from render.studio.edit.revision import Revision
from render.studio.edit.timed_entries import TIME_TOLERANCE as TIME_TOLERANCE
from render.studio.edit.timed_entries import (
    TimedEntry,
    clamp_time,
    destination,
    free_time,
    mapping_by_time,
    new_entry,
    remove_if_empty,
    scope_timing,
    shot_name,
    start_of,
    working_in,
)
from render.studio.trees import (
    NOWHERE,
    canonical_steps,
    dotted,
    node_at,
    readable_path,
    require_index,
    with_node,
)

# A camera's centre and span move together, so each is the other's partner.
_PARTNERS = {"center": "span", "span": "center"}


class KeyframeTiming(NamedTuple):
    """When a keyframe is, in seconds, and the ease with which the value arrives at it."""

    time: float
    ease: str


# Reading tracks.


def enclosing_shot(steps: Steps) -> Steps:
    """Return the steps of the shot whose animation moves a value, or () if the scene's does."""
    if steps[0] == "shots" and len(steps) > 2:
        return steps[:2]
    return ()


def keyframe_timings(track: Track, timing: Animation) -> list[KeyframeTiming]:
    """Return the time and ease of each keyframe of a track, even if it is only a list of values."""
    if track.stops:
        return [KeyframeTiming(stop.time, stop.ease or track.ease) for stop in track.stops]
    spaced = evenly_spaced(track.values, timing.moving_seconds(), track.ease)
    return [KeyframeTiming(round(keyframe.time, 3), keyframe.ease) for keyframe in spaced]


def resolved_tracks(page: PageSettings) -> Iterator[tuple[Steps, Track, KeyframeTrack]]:
    """Yield each track of a page as its target's steps, the track as typed, and its keyframes.

    A track is left out if its path leads to a value only in the page's shots or panels.
    """
    for track in page.timing.tracks:
        steps = canonical_steps(page, track.path.text)
        try:
            target = locate(PANEL, page, steps, NOWHERE)
            keyframes = track.for_target(target, page.timing.moving_seconds())
        except SceneError:
            continue
        yield steps, track, keyframes


def track_value(track: KeyframeTrack, time: float) -> Any:
    """Return the value that a control should show for a track at a time."""
    before, after, _ = track.gap_at(time)
    is_numeric = all(isinstance(end.value, tuple | float | int) for end in (before, after))
    if Affects.VIEW in track.affects and not is_numeric:
        # Only the camera itself can blend a word such as auto or follow.
        return track.nearest_value(time)
    return track.at(time)


def _find_track(revision: Revision, steps: Steps) -> Track | None:
    """Return the scope's track for the value at `steps`, if it has one."""
    page: PageSettings = revision.old_value(revision.scope)
    for track in page.timing.tracks:
        if canonical_steps(page, track.path.text) == steps[len(revision.scope) :]:
            return track
    return None


def _require_track(revision: Revision, steps: Steps) -> Track:
    track = _find_track(revision, steps)
    if track is None:
        raise SceneError(f"{dotted(steps)} has no track")
    return track


def _track_steps(revision: Revision, track: Track) -> Steps:
    """Return the steps of a track's own node in the tree."""
    steps = (*revision.scope, "animation", "tracks")
    tracks = revision.node(steps)
    assert isinstance(tracks, MappingNode)
    name = next(name for name, (key, _) in tracks.entries.items() if key.place == track.path.place)
    return (*steps, name)


def _typed_keyframes(revision: Revision, track: Track) -> list[TimedEntry]:
    """Return a track's keyframes, by rising time. A list of values gets the times it stood for."""
    typed = revision.node(_track_steps(revision, track))
    timing = scope_timing(revision)
    times = [keyframe.time for keyframe in keyframe_timings(track, timing)]
    if track.stops and isinstance(typed, MappingNode):
        entries = typed.without("ease").entries.values()
        return [TimedEntry(*pair) for pair in zip(times, entries, strict=True)]
    pairs = zip(times, track.values, strict=True)
    return [new_entry(revision, time, value.node) for time, value in pairs]


def _present_value(revision: Revision, steps: Steps, track: Track | None, time: float) -> Node:
    """Return a node for the value that a setting has at a time, with or without a track."""
    target = locate(PANEL, revision.scene, dotted(steps), NOWHERE)
    value = target.value
    for _, typed, keyframes in resolved_tracks(revision.old_value(revision.scope)):
        if typed is track:
            value = track_value(keyframes, time)
    return revision.new_node(_rounded(target.value_type.write_briefly(value)))


def _rounded(plain: Any) -> Any:
    """Round a number, or each of a list of numbers, to five significant figures."""
    if isinstance(plain, list):
        return [_rounded(item) for item in plain]
    if isinstance(plain, float):
        return tidy_number(float(f"{plain:.5g}"))
    return plain


# Keyframes.


def _write_track(
    revision: Revision, steps: Steps, track: Track | None, keyframes: list[TimedEntry]
) -> None:
    """Write the track for `steps`, in place of `track`. With no keyframes, remove the track."""
    all_tracks = (*revision.scope, "animation", "tracks")
    if track:
        track_steps = _track_steps(revision, track)
    else:
        path = readable_path(revision.old_value(revision.scope), steps[len(revision.scope) :])
        track_steps = (*all_tracks, path)
    mapping = mapping_by_time(revision, keyframes)
    if mapping and track and track.ease != "linear":
        ease = revision.node((*track_steps, "ease")) or revision.new_node(track.ease)
        mapping = mapping.put("ease", ease)
    revision.edited = track_steps
    revision.put(track_steps, mapping)
    remove_if_empty(revision, all_tracks)


def _set_keyframe(revision: Revision, steps: Steps, time: float, value: Node | None = None) -> None:
    """Add a keyframe, or change the one at that time. Its default value is the present one."""
    time = clamp_time(revision, float(time))
    track = _find_track(revision, steps)
    keyframes = _typed_keyframes(revision, track) if track else []
    value = value or _present_value(revision, steps, track, time)
    for index, keyframe in enumerate(keyframes):
        if keyframe.is_at(time):
            old = keyframe.entry.value
            if isinstance(old, MappingNode) and "value" in old.entries:  # It has its own ease.
                value = old.put("value", value)
            keyframes[index] = keyframe.with_value(value)
            break
    else:
        keyframes.append(new_entry(revision, time, value))
    _write_track(revision, steps, track, keyframes)


def set_keyframe_if_tracked(revision: Revision, steps: Steps, time: float, value: Node) -> bool:
    """If a setting has a track, give it a keyframe of `value` at `time`, and return True.

    The track may also be that of a pair, such as a position, of which `steps` lead to one half.
    """
    value = revision.located(value)
    if _find_track(revision, steps):
        if is_null(value):
            value = revision.new_node("auto")
        _set_keyframe(revision, steps, time, value)
        return True
    if isinstance(steps[-1], int) and (track := _find_track(revision, steps[:-1])):
        pair = _present_value(revision, steps[:-1], track, time)
        if node_at(pair, steps[-1:]):
            _set_keyframe(revision, steps[:-1], time, with_node(pair, steps[-1:], value))
            return True
    return False


def _remove_keyframe(revision: Revision, steps: Steps, index: int | None) -> None:
    """Remove one keyframe, or the whole track if `index` is None."""
    track = _require_track(revision, steps)
    keyframes = _typed_keyframes(revision, track)
    kept = [] if index is None else keyframes[:index] + keyframes[index + 1 :]
    _write_track(revision, steps, track, kept)


def _move_keyframe(revision: Revision, steps: Steps, move: tuple[int, float]) -> None:
    """Move a keyframe. `move` is its index and its new time, which may be in another shot."""
    index, time = move
    track = _require_track(revision, steps)
    keyframes = _typed_keyframes(revision, track)
    require_index(keyframes, index)
    moved = keyframes.pop(index)
    scope, new_time = destination(revision, float(time), keeps_end=True)
    if scope == revision.scope:
        _write_track(revision, steps, track, _with_moved(revision, keyframes, moved, new_time))
        return

    new_steps = _same_setting_in(revision, scope, steps)
    _write_track(revision, steps, track, keyframes)
    with working_in(revision, scope):
        new_track = _find_track(revision, new_steps)
        keyframes = _typed_keyframes(revision, new_track) if new_track else []
        usual_ease = new_track.ease if new_track else "linear"
        value = _with_ease(revision, track.values[index].node, track.eases[index], usual_ease)
        old_time = moved.time + new_time - time
        moved = TimedEntry(old_time, moved.with_value(revision.located(value)).entry)
        keyframes = _with_moved(revision, keyframes, moved, new_time)
        _write_track(revision, new_steps, new_track, keyframes)
    revision.note(f"The keyframe is now in {shot_name(revision.scene, int(scope[1]))}.")


def _with_moved(
    revision: Revision, others: list[TimedEntry], moved: TimedEntry, time: float
) -> list[TimedEntry]:
    """Add a keyframe at a new time. It stops just short of any other, which it would replace."""
    taken = [other.time for other in others]
    wanted = clamp_time(revision, time)
    sides = (moved.time, -1, math.inf)
    for free in (free_time(taken, wanted, side, 2 * TIME_TOLERANCE) for side in sides):
        if free == clamp_time(revision, free):
            return [*others, new_entry(revision, free, moved.entry.value)]
    raise SceneError("there is no room for another keyframe here", "make the shot longer")


def _same_setting_in(revision: Revision, shot: Steps, steps: Steps) -> Steps:
    """Return the steps in another shot of the scope's setting at `steps`. Items go by name."""
    path = readable_path(revision.old_value(revision.scope), steps[len(revision.scope) :])
    page = revision.old_value(shot)
    try:
        locate(PANEL, page, canonical_steps(page, path), NOWHERE)
    except SceneError:
        name = shot_name(revision.scene, int(shot[1]))
        cause = f"{name} does not have the setting that this keyframe is for"
        raise SceneError(cause, "keep the keyframe inside its own shot") from None
    return (*shot, *canonical_steps(page, path))


def _with_ease(revision: Revision, value: Node, ease: str, usual_ease: str) -> Node:
    """Return a keyframe's value, in its long form if its ease is not that of its track."""
    if ease == usual_ease:
        return value
    return MappingNode({}, value.place).put("value", value).put("ease", revision.new_node(ease))


def _set_ease(revision: Revision, steps: Steps, choice: tuple[int, str]) -> None:
    """Change how the value arrives at a keyframe. `choice` is its index and the ease's name."""
    index, ease = choice
    track = _require_track(revision, steps)
    keyframes = _typed_keyframes(revision, track)
    require_index(keyframes, index)
    value = _with_ease(revision, track.values[index].node, ease, track.ease)
    keyframes[index] = keyframes[index].with_value(value)
    _write_track(revision, steps, track, keyframes)


# The camera.


def _add_keyframe(revision: Revision, steps: Steps, time: float) -> None:
    """Add a keyframe that leaves the picture at that time as it is."""
    time = clamp_time(revision, float(time))
    if not _needs_measuring(revision, steps, time):
        _set_keyframe(revision, steps, time)
        return
    camera = steps[:-1]
    view = view_at(revision.scene, camera, start_of(revision.scene, revision.scope) + time)
    # A centre of auto is the middle of the run, or the first square once there is a span.
    has_auto_center = revision.old_value(camera).center is None
    if steps[-1] == "span" and has_auto_center and any(view.center):
        _set_camera_keyframe(revision, (*camera, "center"), time, view.center)
    _set_keyframe(revision, steps, time, revision.new_node(_rounded(getattr(view, str(steps[-1])))))


def _needs_measuring(revision: Revision, steps: Steps, time: float) -> bool:
    """Return whether only the camera itself knows the value of a setting at a time."""
    if steps[-2:] not in CAMERA_TRACKS:
        return False
    for tracked, _, keyframes in resolved_tracks(revision.old_value(revision.scope)):
        if tracked == steps[len(revision.scope) :]:
            before, after, fraction = keyframes.gap_at(time)
            are_numbers = all(isinstance(end.value, float | int) for end in (before, after))
            return bool(fraction) and before.value != after.value and not are_numbers
    return False


def _set_view(revision: Revision, camera: Steps, view: tuple[float, list[float], float]) -> None:
    """Give a camera that has a track a keyframe of both its centre and its span.

    `view` is the time, the centre and the span.
    """
    time, center, span = view
    _set_camera_keyframe(revision, (*camera, "center"), time, center)
    _set_camera_keyframe(revision, (*camera, "span"), time, span)


def _set_camera_keyframe(revision: Revision, steps: Steps, time: float, value: Plain) -> None:
    """Set a keyframe of a camera's centre or span, and leave the other keyframes' views alone.

    If only its partner has a track, it first gets its present value at each of the partner's
    keyframes. One keyframe alone would hold for the whole film.
    """
    node = revision.new_node(value)
    if _find_track(revision, steps):
        _set_keyframe(revision, steps, time, node)
        return
    partner = _require_track(revision, (*steps[:-1], _PARTNERS[str(steps[-1])]))
    added = new_entry(revision, clamp_time(revision, time), node)
    keyframes = [added]
    for timing in keyframe_timings(partner, scope_timing(revision)):
        if added.is_at(timing.time):
            keyframes[0] = added.with_value(_with_ease(revision, node, timing.ease, "linear"))
            continue
        present = _present_value(revision, steps, None, timing.time)
        eased = _with_ease(revision, present, timing.ease, "linear")
        keyframes.append(new_entry(revision, timing.time, eased))
    _write_track(revision, steps, None, keyframes)
    revision.note("The camera's centre and span now both have keyframes.")


# By their names in an edit. Each is given the steps of the edit's path, and the edit's argument.
OPERATIONS: dict[str, Callable[[Revision, Steps, Any], None]] = {
    "key": _add_keyframe,
    "unkey": _remove_keyframe,
    "move key": _move_keyframe,
    "ease": _set_ease,
    "view": _set_view,
    "caption": captions.set_caption,
    "move caption": captions.move_caption,
}
