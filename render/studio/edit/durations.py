"""Keeps keyframes and captions inside a shot or a film whose duration changes.

A caption that a shot's new end cuts off stays at its moment of the film, and so joins a later shot.
Keyframes never leave their shot in this way, since the movement between them would be lost. They
move closer together, as do captions that have no later shot to go to.
"""

from __future__ import annotations

import math

from render.scene.animation import Animation, SoundLength
from render.scene.page import ShotSettings
from render.scene.sound import length_of
from render.schema.nodes import MappingNode, Node
from render.schema.value_type import Steps
from render.studio.edit import captions
from render.studio.edit.keyframes import enclosing_shot
from render.studio.edit.revision import Revision
from render.studio.edit.timed_entries import new_entry, working_in
from render.studio.trees import NOWHERE, dotted, mapping_from


def fit_to_duration(revision: Revision, steps: Steps, value: Node) -> None:
    """Keep keyframes and captions inside a shot or film whose duration, at `steps`, is `value`."""
    duration_type = Animation.settings["duration"].value_type
    seconds = duration_type.read(revision.located(value), dotted(steps))
    shot = enclosing_shot(steps)
    page = revision.old_value(shot)
    if isinstance(seconds, SoundLength):
        seconds = length_of(page.sounds, "shot" if shot else "scene", NOWHERE)
    _fit_page(revision, shot, seconds)
    if isinstance(page, ShotSettings):
        fit_to_shots(revision, seconds - page.duration)


def fit_to_shots(revision: Revision, added_seconds: float) -> None:
    """Keep the scene's own keyframes and captions inside a film whose shots have changed length."""
    seconds = revision.scene.timeline.duration + added_seconds
    if seconds <= 0:  # The last shot was removed.
        seconds = Animation.settings["duration"].default
    _fit_page(revision, (), seconds)


def _fit_page(revision: Revision, page: Steps, seconds: float) -> None:
    """Keep the keyframes and captions of a shot, or the scene's own, within its new duration."""
    timing: Animation = revision.old_value(page).timing
    if seconds >= timing.duration:
        return
    times_by_mapping = _keyframe_times(revision, page)
    overruns = any(time > seconds for times in times_by_mapping.values() for time in times)
    moved = "keyframes"
    with working_in(revision, page):
        are_captions_settled = bool(page) and captions.cut_short(revision, seconds)
    if timing.typed_captions and not are_captions_settled:
        moved = "keyframes and captions" if times_by_mapping else "captions"
        times_by_mapping[*page, "animation", "captions"] = [
            caption.time for caption in timing.typed_captions
        ]
        overruns |= any(
            captions.is_cut_off(caption.time, seconds) if caption.text else caption.time > seconds
            for caption in timing.typed_captions
        )
    if overruns:
        for steps, times in times_by_mapping.items():
            _scale_times(revision, steps, times, seconds, timing.duration)
        revision.note(f"Moved the {moved} closer, to fit the shorter time.")


def _keyframe_times(revision: Revision, page: Steps) -> dict[Steps, list[float]]:
    """Return the times of each track of a page that names its times, by the track's steps."""
    steps = (*page, "animation", "tracks")
    typed = revision.node(steps)
    if not isinstance(typed, MappingNode):
        return {}
    return {
        (*steps, name): [stop.time for stop in track.stops]
        for name, (key, _) in typed.entries.items()
        for track in revision.old_value(page).timing.tracks
        if track.stops and track.path.place == key.place
    }


def _scale_times(
    revision: Revision, steps: Steps, times: list[float], seconds: float, old_seconds: float
) -> None:
    """Rewrite the `times` of the mapping at `steps`, so that each keeps its share of the whole."""
    mapping = revision.node(steps)
    if not isinstance(mapping, MappingNode):
        return
    entries = []
    for time, entry in zip(times, mapping.without("ease").entries.values(), strict=True):
        # Rounding down keeps the last one from landing after the end.
        scaled = math.floor(1000 * time * seconds / old_seconds) / 1000
        entries.append(new_entry(revision, scaled, entry.value).entry)
    if "ease" in mapping.entries:
        entries.append(mapping.entries["ease"])
    revision.put(steps, mapping_from(entries, mapping.place))
