"""Describes a film's shots, captions, sounds and keyframes as JSON, for page/timeline_items.js.

All times are in seconds. Those of a caption, a sound or a track count from its `start`, which is
the time in the film at which its shot begins.
"""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path
from typing import Any

from render.scene.animation import Animation, Track
from render.scene.keyframes import EASES
from render.scene.page import PageSettings
from render.scene.panel import Camera
from render.scene.scene import Scene
from render.scene.sound import Recording
from render.scene.sound_plan import PlacedSound
from render.schema.assets import Asset
from render.schema.nodes import Plain
from render.studio.controls.labels import title_and_rank
from render.studio.edit import braces
from render.studio.edit.keyframes import keyframe_timings
from render.studio.edit.timed_entries import shot_name
from render.studio.trees import LAYER_LISTS, canonical_steps, dotted, readable_path

# One shot, caption, sound or track.
TimelineItem = dict[str, Any]
# The most characters of a keyframe's value that are shown.
_LONGEST_VALUE = 40


def timeline(scene: Scene) -> dict[str, Any] | None:
    """Return all that the page's timeline shows, or None if the scene is not a film."""
    if scene.animation is None:
        return None
    captions = _captions(scene, scene, "", 0)
    tracks = _tracks(scene, "", 0)
    for index, shot in enumerate(scene.shots):
        start = scene.timeline.span(index).start
        captions += _captions(scene, shot, f"shots.{index}.", start)
        tracks += _tracks(shot, f"shots.{index}.", start)
    return {
        "duration": scene.timeline.duration,
        "hasSound": bool(scene.all_sounds),
        "soundVersion": _sound_version(scene),
        "eases": list(EASES),
        "shots": [_shot(scene, index) for index in range(len(scene.shots))],
        "captions": captions,
        "sounds": [_sound(placed) for placed in scene.sound_plan.sounds],
        "tracks": tracks,
    }


def _shot(scene: Scene, index: int) -> TimelineItem:
    """Describe a shot. Its `version` lets the page recognise it once the order has changed."""
    shot = scene.shots[index]
    return {
        "name": shot_name(scene, index),
        "version": str(hash(shot)),
        "start": scene.timeline.span(index).start,
        "duration": shot.duration,
        "dissolve": shot.dissolve,
        "caption": _as_in_box(shot, shot.caption),
        "hasCamera": _cameras(shot) != _cameras(scene),
    }


def _as_in_box(page: PageSettings, words: str) -> str:
    """Return a caption's words with each literal brace single, as the user types them."""
    return (
        braces.unescaped(words, braces.notation_in(page, page))
        if "{{" in words or "}}" in words
        else words
    )


def _cameras(page: PageSettings) -> list[Camera]:
    return [panel.camera for panel in page.all_panels]


def _captions(scene: Scene, page: PageSettings, prefix: str, start: float) -> list[TimelineItem]:
    """Describe the captions of the scene or of a shot, whose paths begin with `prefix`.

    `file` names the subtitle file that they come from, if any. `isHidden` marks a caption of the
    whole film that never shows, because a shot has captions of its own.
    """
    captions = page.timing.timed_captions
    duration = page.timing.duration if prefix else scene.timeline.duration
    ends = [*(caption.time for caption in captions[1:]), duration]
    source = page.timing.captions
    shown = None
    if captions and not prefix and any(shot.own_captions for shot in scene.shots):
        shown = {id(caption.words) for _, caption, _ in scene.timeline.caption_spans()}
    return [
        {
            "path": f"{prefix}animation.captions",
            "start": start,
            "index": index,
            "time": caption.time,
            "end": ends[index],
            "text": _as_in_box(page, caption.text) if caption.has_facts else caption.text,
            "file": source.name if isinstance(source, Asset) else None,
            "isHidden": shown is not None and id(caption.words) not in shown,
        }
        for index, caption in enumerate(captions)
        # The gaps between a file's captions cannot be edited, so they need no blocks.
        if caption.text or page.timing.typed_captions
    ]


def _sound(placed: PlacedSound) -> TimelineItem:
    """Describe a sound. `latestEnd` is where it would stop if it had no `until`."""
    sound = placed.sound
    duration = placed.end - placed.start
    time = sound.entrance
    end = sound.end(duration)
    latest_end = sound.replace(until=None).end(duration)
    source = Path(sound.file.name).name if isinstance(sound, Recording) else "notes"
    return {
        "path": dotted(placed.steps[:-1]),
        "index": placed.steps[-1],
        "name": sound.name or source,
        "start": placed.start,
        "time": time,
        "end": end,
        "until": sound.until,
        "latestEnd": latest_end,
    }


def _sound_version(scene: Scene) -> str:
    """Return a text that changes whenever the film's waveforms may have."""
    if not scene.all_sounds:
        return ""
    plan = scene.sound_plan
    parts: list[object] = [(placed.sound, placed.start, placed.end) for placed in plan.sounds]
    parts += [track.typed for track in plan.tracks]
    if not all(isinstance(placed.sound, Recording) for placed in plan.sounds):
        parts += map(_what_notes_follow, (scene, *scene.shots))
    return str(hash(tuple(parts)))


def _what_notes_follow(page: PageSettings) -> tuple[object, ...]:
    """Return the settings that decide when a page's moves land. Its colours and such do not."""
    panel = page.first_panel
    tracks = tuple(track for track in page.timing.tracks if track.path.text.endswith("reveal"))
    layers = tuple((layer.mark, layer.reveal) for layer in panel.visible_layers)
    timing = page.timing.replace(tracks=tracks, captions=())
    return panel.simulation, panel.seed, panel.reveal, layers, timing


def _tracks(page: PageSettings, prefix: str, start: float) -> list[TimelineItem]:
    """Describe the tracks of the scene or of a shot, whose paths begin with `prefix`."""
    timing = page.timing
    return [
        {
            "path": prefix + track.path.text,
            "at": prefix + dotted(canonical_steps(page, track.path.text)),
            "title": _track_title(page, track.path.text),
            "start": start,
            "duration": timing.duration,
            "keys": _keyframes(track, timing),
        }
        for track in timing.tracks
    ]


def _keyframes(track: Track, timing: Animation) -> list[TimelineItem]:
    pairs = zip(keyframe_timings(track, timing), track.values, strict=True)
    return [{**keyframe._asdict(), "value": _brief(value.plain)} for keyframe, value in pairs]


def _brief(value: Plain) -> str:
    """Return a keyframe's value as a few words."""
    if isinstance(value, list):
        return ", ".join(map(_brief, value))[:_LONGEST_VALUE]
    return "auto" if value is None else str(value)[:_LONGEST_VALUE]


def _track_title(page: PageSettings, path: str) -> str:
    """Return a title of the track's panel, layer and setting, such as "path · Shift"."""
    *owners, setting = readable_path(page, canonical_steps(page, path)).split(".")
    names = [
        name for parent, name in pairwise(owners) if parent in (*LAYER_LISTS, "panels", "sound")
    ]
    if setting.isdigit():  # It is one half of a pair.
        title = f"{owners[-1]} {setting}"
    else:
        title, _ = title_and_rank(owners[-1:], setting)
    return " · ".join([*names, title])
