"""Edits in time: a track's keys, and captions. Their seconds are their shot's, or the film's."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from render.base.errors import SceneError
from render.scene.animation import Animation, Track
from render.scene.keyframes import KeyframeTrack, evenly_spaced
from render.scene.page import PageSettings, ShotSettings
from render.scene.panel import PANEL
from render.schema.nodes import Entry, MappingNode, Node, Scalar, is_null
from render.schema.paths import locate
from render.schema.scalars import tidy
from render.schema.value_type import Affects
from render.studio.edit.revision import Revision
from render.studio.trees import NOWHERE, Steps, at, canonical, joined, mapping_of, replaced, spoken

# Two keys nearer than this, in seconds, are the same one.
NEAR = 0.005
# In the order of their times.
Timed = list[tuple[float, Entry]]


class TypedKeyframe(NamedTuple):
    time: float
    ease: str


def holder_of(steps: Steps) -> Steps:
    """The shot whose animation moves this value, or else the scene."""
    return steps[:2] if steps[0] == "shots" and len(steps) > 2 else ()


def keys_of(track: Track, timing: Animation) -> list[TypedKeyframe]:
    if track.stops:
        return [TypedKeyframe(stop.time, stop.ease or track.ease) for stop in track.stops]
    spaced = evenly_spaced(track.values, timing.moving_seconds(), track.ease)
    return [TypedKeyframe(round(own.time, 3), own.ease) for own in spaced]


def keyed_tracks(page_settings: PageSettings) -> Iterator[tuple[Steps, Track, KeyframeTrack]]:
    """Those of its own tracks that lead to a value of its own."""
    for track in page_settings.timing.tracks:
        try:
            target = locate(PANEL, page_settings, track.path.text, NOWHERE)
            keyed = track.for_target(target, page_settings.timing.moving_seconds())
        except SceneError:
            continue
        yield canonical(page_settings, track.path.text), track, keyed


def value_at(track: KeyframeTrack, time: float) -> Any:
    start, end, _ = track.gap_at(time)
    is_named = any(not isinstance(own.value, tuple | float | int) for own in (start, end))
    if Affects.VIEW in track.affects and is_named:  # only the camera itself can blend those
        return track.nearest_value(time)
    return track.at(time)


def _find(revision: Revision, steps: Steps) -> Track | None:
    page_settings = revision.was(revision.scope)
    own = steps[len(revision.scope) :]
    tracks = page_settings.timing.tracks
    return next(
        (track for track in tracks if canonical(page_settings, track.path.text) == own), None
    )


def _tracks(revision: Revision) -> Steps:
    return (*revision.scope, "animation", "tracks")


def _name_of(revision: Revision, track: Track) -> str:
    """As it was typed."""
    typed = at(revision.tree, _tracks(revision))
    assert isinstance(typed, MappingNode)
    return next(name for name, (key, _) in typed.entries.items() if key.place == track.path.place)


def _timed(revision: Revision, track: Track) -> Timed:
    """A list of values gets the times that it stood for."""
    typed = at(revision.tree, (*_tracks(revision), _name_of(revision, track)))
    times = [key.time for key in keys_of(track, revision.was(revision.scope).timing)]
    if track.stops and isinstance(typed, MappingNode):
        return list(zip(times, typed.without("ease").entries.values(), strict=True))
    return [_entry(revision, time, own.node) for time, own in zip(times, track.values, strict=True)]


def _entry(revision: Revision, time: float, value: Node) -> tuple[float, Entry]:
    time = round(max(0, time), 3)
    return time, Entry(Scalar(str(tidy(time)), revision.node(0).place), value)


def _write_track(revision: Revision, steps: Steps, track: Track | None, timed: Timed) -> None:
    own = steps[len(revision.scope) :]
    name = _name_of(revision, track) if track else spoken(revision.was(revision.scope), own)
    typed = mapping_of([entry for _, entry in sorted(timed, key=_time)], revision.node(0).place)
    if track and track.ease != "linear":
        earlier = at(revision.tree, (*_tracks(revision), name, "ease"))
        typed = typed.put("ease", earlier or revision.node(track.ease))
    _put(revision, (*_tracks(revision), name), typed if timed else None)


def _put(revision: Revision, steps: Steps, value: Node | None) -> None:
    """A listing that is left empty goes too."""
    revision.edited = steps
    revision.put(steps, value)
    holder = at(revision.tree, steps[:-1])
    if steps[-2] == "tracks" and isinstance(holder, MappingNode) and not holder.entries:
        revision.put(steps[:-1], None)


def _time(own: tuple[float, Entry]) -> float:
    return own[0]


def _within(revision: Revision, time: float) -> float:
    return float(min(max(0, time), revision.was(revision.scope).timing.duration))


def _value_now(revision: Revision, steps: Steps, track: Track | None, time: float) -> Node:
    part = locate(PANEL, revision.scene, joined(steps), NOWHERE)
    value = part.value
    for _, typed, keyed in keyed_tracks(revision.was(revision.scope)):
        if typed is track:
            value = value_at(keyed, time)
    return revision.node(_rounded(part.value_type.write_briefly(value)))


def _rounded(plain: Any) -> Any:
    if isinstance(plain, list):
        return list(map(_rounded, plain))
    return tidy(float(f"{plain:.5g}")) if isinstance(plain, float) else plain


def _set_key(revision: Revision, steps: Steps, time: float, value: Node | None = None) -> None:
    """With no value, the one that it has at that time."""
    time = _within(revision, float(time))
    track = _find(revision, steps)
    timed = _timed(revision, track) if track else []
    value = value or _value_now(revision, steps, track, time)
    for index, (own, (key, typed)) in enumerate(timed):
        if abs(own - time) < NEAR:
            if isinstance(typed, MappingNode) and "value" in typed.entries:  # it has an ease
                value = typed.put("value", value)
            timed[index] = own, Entry(key, value)
            break
    else:
        timed.append(_entry(revision, time, value))
    _write_track(revision, steps, track, timed)


def set_key_if_tracked(revision: Revision, steps: Steps, time: float, value: Node) -> bool:
    """The track may be of a pair that the value is half of."""
    value = revision.stamped(value)
    if _find(revision, steps):
        _set_key(revision, steps, time, revision.node("auto") if is_null(value) else value)
        return True
    if isinstance(steps[-1], int) and (track := _find(revision, steps[:-1])):
        pair = _value_now(revision, steps[:-1], track, time)
        if at(pair, steps[-1:]):
            _set_key(revision, steps[:-1], time, replaced(pair, steps[-1:], value))
            return True
    return False


def _existing(revision: Revision, steps: Steps) -> tuple[Track, Timed]:
    track = _find(revision, steps)
    if track is None:
        raise SceneError(f"{joined(steps)} has no track")
    return track, _timed(revision, track)


def _remove_key(revision: Revision, steps: Steps, index: int | None) -> None:
    """With None, the whole track."""
    track, timed = _existing(revision, steps)
    kept = [] if index is None else timed[:index] + timed[index + 1 :]
    _write_track(revision, steps, track, kept)


def _moved(revision: Revision, timed: Timed, index: int, time: float) -> Timed:
    """It stops just short of another, which would be lost."""
    earlier, entry = timed[index]
    others = timed[:index] + timed[index + 1 :]
    time = _within(revision, float(time))
    while any(abs(own - time) < NEAR for own, _ in others):
        time += 2 * NEAR if earlier > time else -2 * NEAR
    return [*others, _entry(revision, time, entry.value)]


def _move_key(revision: Revision, steps: Steps, move: tuple[int, float]) -> None:
    track, timed = _existing(revision, steps)
    _write_track(revision, steps, track, _moved(revision, timed, *move))


def _ease_key(revision: Revision, steps: Steps, choice: tuple[int, str]) -> None:
    index, ease = choice
    track, timed = _existing(revision, steps)
    value = track.values[index].node
    if ease != track.ease:
        value = MappingNode({}, value.place).put("value", value).put("ease", revision.node(ease))
    time, (key, _) = timed[index]
    timed[index] = time, Entry(key, value)
    _write_track(revision, steps, track, timed)


def _captions(revision: Revision, holder: Steps) -> Timed:
    typed = at(revision.tree, (*holder, "animation", "captions"))
    times = [caption.time for caption in revision.was(holder).timing.captions]
    entries = typed.entries.values() if isinstance(typed, MappingNode) else ()
    return list(zip(times, entries, strict=True))


def _write_captions(revision: Revision, holder: Steps, timed: Timed) -> None:
    typed = mapping_of([entry for _, entry in sorted(timed, key=_time)], revision.node(0).place)
    _put(revision, (*holder, "animation", "captions"), typed if timed else None)


def _set_caption(revision: Revision, steps: Steps, caption: tuple[float, str | None]) -> None:
    """With no words, the one at that time goes."""
    time, words = caption
    timed = _captions(revision, revision.scope)
    here = [own for own in timed if abs(own[0] - time) < NEAR]
    timed = [own for own in timed if own not in here]
    if words is not None:
        value = revision.node(str(words))
        timed += [(own, Entry(key, value)) for own, (key, _) in here] or [
            _entry(revision, _within(revision, time), value)
        ]
    _write_captions(revision, revision.scope, timed)


def _move_caption(revision: Revision, steps: Steps, move: tuple[int, float]) -> None:
    timed = _captions(revision, revision.scope)
    _write_captions(revision, revision.scope, _moved(revision, timed, *move))


def fit_to_duration(revision: Revision, steps: Steps, value: Node) -> None:
    seconds = Animation.settings["duration"].value_type.read(revision.stamped(value), joined(steps))
    holder = holder_of(steps)
    page_settings = revision.was(holder)
    _squeeze(revision, holder, seconds)
    if isinstance(page_settings, ShotSettings):
        fit_to_shots(revision, seconds - page_settings.duration)


def fit_to_shots(revision: Revision, change: float) -> None:
    """The film has become longer by so many seconds."""
    seconds = revision.scene.timeline.duration + change
    if seconds <= 0:  # its last shot has gone
        seconds = Animation.settings["duration"].default
    _squeeze(revision, (), seconds)


def _squeeze(revision: Revision, holder: Steps, seconds: float) -> None:
    """If any key or caption would be past the new end, all keep their shares of the time."""
    timing = revision.was(holder).timing
    animation = (*holder, "animation")
    listings = {(*animation, "captions"): [own.time for own in timing.captions]}
    typed = at(revision.tree, (*animation, "tracks"))
    for name, (key, _) in typed.entries.items() if isinstance(typed, MappingNode) else ():
        stops = next((own.stops for own in timing.tracks if own.path.place == key.place), ())
        listings[*animation, "tracks", name] = [stop.time for stop in stops]
    if max((time for times in listings.values() for time in times), default=0) <= seconds:
        return
    for steps, times in listings.items():
        listing = at(revision.tree, steps)
        if times and isinstance(listing, MappingNode):
            fractions = (
                math.floor(1000 * time * seconds / timing.duration) / 1000 for time in times
            )
            pairs = zip(fractions, listing.without("ease").entries.values(), strict=True)
            entries = [_entry(revision, time, entry.value)[1] for time, entry in pairs]
            ease = [entry for name, entry in listing.entries.items() if name == "ease"]
            revision.put(steps, mapping_of(entries + ease, listing.place))
    revision.note("Moved the keys and captions closer, to fit the shorter time.")


OPERATIONS: dict[str, Callable[[Revision, Steps, Any], None]] = {
    "key": _set_key,
    "unkey": _remove_key,
    "move key": _move_key,
    "ease": _ease_key,
    "caption": _set_caption,
    "move caption": _move_caption,
}
