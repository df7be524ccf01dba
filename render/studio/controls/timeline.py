"""What the page's timeline shows. Each `start` is the film's second at which a row's own is 0."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from render.scene.keyframes import EASES
from render.scene.page import PageSettings
from render.scene.scene import Scene
from render.studio.edit.keyframes import keys_of
from render.studio.labels import titled
from render.studio.trees import canonical, spoken

Row = dict[str, Any]


def timeline(scene: Scene) -> Row | None:
    if scene.animation is None:
        return None
    shots = [
        {
            "name": shot.name or f"shot {index + 1}",
            "start": scene.timeline.span(index).start,
            "duration": shot.duration,
            "dissolve": shot.dissolve,
            "caption": shot.caption,
        }
        for index, shot in enumerate(scene.shots)
    ]
    holders: list[tuple[str, PageSettings, float]] = [("", scene, 0)]
    holders += [
        (f"shots.{n}.", own, scene.timeline.span(n).start) for n, own in enumerate(scene.shots)
    ]
    return {
        "duration": scene.timeline.duration,
        "hasSound": bool(scene.sound),
        "eases": list(EASES),
        "shots": shots,
        "captions": [row for holder in holders for row in _captions(*holder)],
        "tracks": [row for holder in holders for row in _tracks(*holder)],
    }


def _captions(prefix: str, page_settings: PageSettings, start: float) -> list[Row]:
    captions = page_settings.timing.captions
    ends = [*(caption.time for caption in captions[1:]), page_settings.timing.duration]
    path = f"{prefix}animation.captions"
    return [
        {
            "path": path,
            "start": start,
            "index": index,
            "time": own.time,
            "end": end,
            "text": own.text,
        }
        for index, (own, end) in enumerate(zip(captions, ends, strict=False))
    ]


def _tracks(prefix: str, page_settings: PageSettings, start: float) -> list[Row]:
    timing = page_settings.timing
    return [
        {
            "path": prefix + track.path.text,
            "title": _title(page_settings, track.path.text),
            "start": start,
            "duration": timing.duration,
            "keys": [key._asdict() for key in keys_of(track, timing)],
        }
        for track in timing.tracks
    ]


def _title(page_settings: PageSettings, path: str) -> str:
    """Such as "path · Shift"."""
    *owners, key = spoken(page_settings, canonical(page_settings, path)).split(".")
    title, _ = titled(tuple(owners[-1:]), key)
    names = [name for held, name in pairwise(owners) if held in ("layers", "overlay", "panels")]
    return " · ".join([*names, f"{owners[-1]} {key}" if key.isdigit() else title])
