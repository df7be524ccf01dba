"""Describes a film's shots, captions and keyframes as JSON, for page/timeline.js.

All times are in seconds. Those of a caption or a track count from its `start`, which is the time in
the film at which its shot begins.
"""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from render.scene.keyframes import EASES
from render.scene.page import PageSettings
from render.scene.scene import Scene
from render.studio.controls.labels import title_and_rank
from render.studio.edit.keyframes import keyframe_timings
from render.studio.trees import LAYER_LISTS, canonical_steps, readable_path

# One shot, caption or track.
TimelineItem = dict[str, Any]


def timeline(scene: Scene) -> dict[str, Any] | None:
    """Return all that the page's timeline shows, or None if the scene is not a film."""
    if scene.animation is None:
        return None
    shots = []
    captions = _captions(scene, "", 0)
    tracks = _tracks(scene, "", 0)
    for index, shot in enumerate(scene.shots):
        start = scene.timeline.span(index).start
        shots.append(
            {
                "name": shot.name or f"shot {index + 1}",
                "start": start,
                "duration": shot.duration,
                "dissolve": shot.dissolve,
                "caption": shot.caption,
            }
        )
        captions += _captions(shot, f"shots.{index}.", start)
        tracks += _tracks(shot, f"shots.{index}.", start)
    return {
        "duration": scene.timeline.duration,
        "hasSound": bool(scene.all_sounds),
        "eases": list(EASES),
        "shots": shots,
        "captions": captions,
        "tracks": tracks,
    }


def _captions(page: PageSettings, prefix: str, start: float) -> list[TimelineItem]:
    """Describe the captions of the scene or of a shot, whose paths begin with `prefix`."""
    captions = page.timing.timed_captions
    ends = [*(caption.time for caption in captions[1:]), page.timing.duration]
    return [
        {
            "path": f"{prefix}animation.captions",
            "start": start,
            "index": index,
            "time": caption.time,
            "end": ends[index],
            "text": caption.text,
        }
        for index, caption in enumerate(captions)
        # The gaps between a file's captions cannot be edited, so they need no blocks.
        if caption.text or page.timing.typed_captions
    ]


def _tracks(page: PageSettings, prefix: str, start: float) -> list[TimelineItem]:
    """Describe the tracks of the scene or of a shot, whose paths begin with `prefix`."""
    timing = page.timing
    return [
        {
            "path": prefix + track.path.text,
            "title": _track_title(page, track.path.text),
            "start": start,
            "duration": timing.duration,
            "keys": [keyframe._asdict() for keyframe in keyframe_timings(track, timing)],
        }
        for track in timing.tracks
    ]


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
