"""Edits on the timeline: the keyframes of tracks, and captions.

Both are typed as mappings from a time to a value. Each belongs to the `animation` of a shot or of
the scene, which is the scope of the revision. Times are in seconds from the start of that scope.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from render.base.errors import SceneError
from render.scene.animation import Animation, SoundLength, Track
from render.scene.keyframes import KeyframeTrack, evenly_spaced
from render.scene.page import PageSettings, ShotSettings
from render.scene.panel import PANEL
from render.scene.sound import length_of
from render.schema.assets import Asset
from render.schema.nodes import Entry, MappingNode, Node, Scalar, is_null
from render.schema.paths import locate
from render.schema.scalars import tidy_number
from render.schema.value_type import Affects, Steps
from render.studio.edit.revision import Revision
from render.studio.trees import (
    NOWHERE,
    canonical_steps,
    dotted,
    mapping_from,
    node_at,
    readable_path,
    with_node,
)

# Two times that are closer than this, in seconds, count as the same.
TIME_TOLERANCE = 0.005


class KeyframeTiming(NamedTuple):
    """When a keyframe is, in seconds, and the ease with which the value arrives at it."""

    time: float
    ease: str


class _TimedEntry(NamedTuple):
    """A keyframe or a caption as typed, with its time as a number."""

    time: float
    entry: Entry

    def is_at(self, time: float) -> bool:
        """Return whether it is at a time, to within `TIME_TOLERANCE`."""
        return abs(self.time - time) < TIME_TOLERANCE

    def with_value(self, value: Node) -> _TimedEntry:
        """Return it with another value, and with its time still spelled as it was typed."""
        return _TimedEntry(self.time, Entry(self.entry.key, value))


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


def _typed_keyframes(revision: Revision, track: Track) -> list[_TimedEntry]:
    """Return a track's keyframes, by rising time. A list of values gets the times it stood for."""
    typed = revision.node(_track_steps(revision, track))
    timing = revision.old_value(revision.scope).timing
    times = [keyframe.time for keyframe in keyframe_timings(track, timing)]
    if track.stops and isinstance(typed, MappingNode):
        entries = typed.without("ease").entries.values()
        return [_TimedEntry(*pair) for pair in zip(times, entries, strict=True)]
    pairs = zip(times, track.values, strict=True)
    return [_new_entry(revision, time, value.node) for time, value in pairs]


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


# What keyframes and captions have in common.


def _new_entry(revision: Revision, time: float, value: Node) -> _TimedEntry:
    """Return an entry at a time, which is rounded to a millisecond."""
    time = round(max(0, time), 3)
    key = Scalar(str(tidy_number(time)), revision.new_node(0).place)
    return _TimedEntry(time, Entry(key, value))


def _clamp_time(revision: Revision, time: float) -> float:
    """Return the nearest time that is inside the shot or the film."""
    return float(min(max(0, time), revision.old_value(revision.scope).timing.duration))


def _with_entry_moved(
    revision: Revision, entries: list[_TimedEntry], index: int, time: float
) -> list[_TimedEntry]:
    """Move one entry to a new time. It stops just short of any other, which it would replace."""
    moved = entries[index]
    others = entries[:index] + entries[index + 1 :]
    time = _clamp_time(revision, float(time))
    while any(other.is_at(time) for other in others):
        if moved.time > time:
            time += 2 * TIME_TOLERANCE
        else:
            time -= 2 * TIME_TOLERANCE
    return [*others, _new_entry(revision, time, moved.entry.value)]


def _mapping_by_time(revision: Revision, entries: list[_TimedEntry]) -> MappingNode | None:
    """Return entries as a mapping, by rising time; or None if there are none."""
    if not entries:
        return None
    ordered = sorted(entries, key=lambda timed: timed.time)
    return mapping_from([timed.entry for timed in ordered], revision.new_node(0).place)


# Keyframes.


def _write_track(
    revision: Revision, steps: Steps, track: Track | None, keyframes: list[_TimedEntry]
) -> None:
    """Write the track for `steps`, in place of `track`. With no keyframes, remove the track."""
    all_tracks = (*revision.scope, "animation", "tracks")
    if track:
        track_steps = _track_steps(revision, track)
    else:
        path = readable_path(revision.old_value(revision.scope), steps[len(revision.scope) :])
        track_steps = (*all_tracks, path)
    mapping = _mapping_by_time(revision, keyframes)
    if mapping and track and track.ease != "linear":
        ease = revision.node((*track_steps, "ease")) or revision.new_node(track.ease)
        mapping = mapping.put("ease", ease)
    revision.edited = track_steps
    revision.put(track_steps, mapping)
    remaining = revision.node(all_tracks)
    if isinstance(remaining, MappingNode) and not remaining.entries:
        revision.put(all_tracks, None)


def _set_keyframe(revision: Revision, steps: Steps, time: float, value: Node | None = None) -> None:
    """Add a keyframe, or change the one at that time. Its default value is the present one."""
    time = _clamp_time(revision, float(time))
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
        keyframes.append(_new_entry(revision, time, value))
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
    """Move a keyframe. `move` is its index and its new time."""
    track = _require_track(revision, steps)
    keyframes = _with_entry_moved(revision, _typed_keyframes(revision, track), *move)
    _write_track(revision, steps, track, keyframes)


def _set_ease(revision: Revision, steps: Steps, choice: tuple[int, str]) -> None:
    """Change how the value arrives at a keyframe. `choice` is its index and the ease's name."""
    index, ease = choice
    track = _require_track(revision, steps)
    keyframes = _typed_keyframes(revision, track)
    value = track.values[index].node
    if ease != track.ease:
        value = MappingNode({}, value.place).put("value", value)
        value = value.put("ease", revision.new_node(ease))
    keyframes[index] = keyframes[index].with_value(value)
    _write_track(revision, steps, track, keyframes)


# Captions.


def _typed_captions(revision: Revision) -> list[_TimedEntry]:
    captions = revision.old_value(revision.scope).timing.captions
    if isinstance(captions, Asset):
        raise SceneError(f"these captions come from {captions.name}", "edit them in that file")
    typed = revision.node((*revision.scope, "animation", "captions"))
    entries = typed.entries.values() if isinstance(typed, MappingNode) else ()
    times = [caption.time for caption in captions]
    return [_TimedEntry(*pair) for pair in zip(times, entries, strict=True)]


def _write_captions(revision: Revision, captions: list[_TimedEntry]) -> None:
    steps = (*revision.scope, "animation", "captions")
    revision.edited = steps
    revision.put(steps, _mapping_by_time(revision, captions))


def _set_caption(revision: Revision, steps: Steps, change: tuple[float, str | None]) -> None:
    """Add or change a caption. `change` is its time and its words, which are None to remove it."""
    time, words = change
    old_captions = _typed_captions(revision)
    replaced = [caption for caption in old_captions if caption.is_at(time)]
    captions = [caption for caption in old_captions if not caption.is_at(time)]
    if words is not None:
        value = revision.new_node(str(words))
        captions += [caption.with_value(value) for caption in replaced]
        if not replaced:
            captions.append(_new_entry(revision, _clamp_time(revision, time), value))
    _write_captions(revision, captions)


def _move_caption(revision: Revision, steps: Steps, move: tuple[int, float]) -> None:
    """Move a caption. `move` is its index and its new time."""
    _write_captions(revision, _with_entry_moved(revision, _typed_captions(revision), *move))


# Changes of duration.


def fit_to_duration(revision: Revision, steps: Steps, value: Node) -> None:
    """Keep keyframes and captions inside a shot or film whose duration, at `steps`, is `value`."""
    duration_type = Animation.settings["duration"].value_type
    seconds = duration_type.read(revision.located(value), dotted(steps))
    shot = enclosing_shot(steps)
    page = revision.old_value(shot)
    if isinstance(seconds, SoundLength):
        seconds = length_of(page.sounds, "shot" if shot else "scene", NOWHERE)
    _compress_times(revision, shot, seconds)
    if isinstance(page, ShotSettings):
        fit_to_shots(revision, seconds - page.duration)


def fit_to_shots(revision: Revision, added_seconds: float) -> None:
    """Keep the scene's own keyframes and captions inside a film whose shots have changed length."""
    seconds = revision.scene.timeline.duration + added_seconds
    if seconds <= 0:  # The last shot was removed.
        seconds = Animation.settings["duration"].default
    _compress_times(revision, (), seconds)


def _compress_times(revision: Revision, page: Steps, seconds: float) -> None:
    """If a keyframe or a caption of a page would be past its new end, scale all their times."""
    timing: Animation = revision.old_value(page).timing
    animation = (*page, "animation")
    caption_times = [caption.time for caption in timing.typed_captions]
    times_by_mapping = {(*animation, "captions"): caption_times}
    tracks = revision.node((*animation, "tracks"))
    if isinstance(tracks, MappingNode):
        for name, (key, _) in tracks.entries.items():
            matching = (track.stops for track in timing.tracks if track.path.place == key.place)
            stops = next(matching, ())
            times_by_mapping[*animation, "tracks", name] = [stop.time for stop in stops]
    if all(time <= seconds for times in times_by_mapping.values() for time in times):
        return

    for steps, times in times_by_mapping.items():
        mapping = revision.node(steps)
        if not (times and isinstance(mapping, MappingNode)):
            continue
        entries = []
        for time, entry in zip(times, mapping.without("ease").entries.values(), strict=True):
            # Rounding down keeps the last one from landing after the end.
            scaled = math.floor(1000 * time * seconds / timing.duration) / 1000
            entries.append(_new_entry(revision, scaled, entry.value).entry)
        if "ease" in mapping.entries:
            entries.append(mapping.entries["ease"])
        revision.put(steps, mapping_from(entries, mapping.place))
    revision.note("Moved the keyframes and captions closer, to fit the shorter time.")


# By their names in an edit. Each is given the steps of the edit's path, and the edit's argument.
OPERATIONS: dict[str, Callable[[Revision, Steps, Any], None]] = {
    "key": _set_keyframe,
    "unkey": _remove_keyframe,
    "move key": _move_keyframe,
    "ease": _set_ease,
    "caption": _set_caption,
    "move caption": _move_caption,
}
