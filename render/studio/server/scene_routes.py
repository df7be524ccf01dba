"""The routes that edit and show a scene. The page sends its text with each request."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TypeVar

from starlette.responses import Response

from render.base.errors import explained
from render.scene.loader import load_file
from render.scene.panel import Panel
from render.scene.presets import presets
from render.scene.scene import Scene
from render.studio.controls.choices import CHOICES, Asking
from render.studio.controls.form import controls
from render.studio.controls.timeline import timeline
from render.studio.edit.operations import edited
from render.studio.preview.audio import soundtrack
from render.studio.preview.inspection import looked_at, square_at
from render.studio.preview.painter import Preview
from render.studio.server.state import Body, Studio
from render.studio.trees import PARTS, Steps, canonical, joined, scope_of

P = TypeVar("P", bound=Panel)

_LARGEST_PREVIEW = 2400
_THUMBNAIL = 360
_SKETCH = 260
_SKETCHED_MOVES = 25_000
_one_thumbnail = Lock()


def time_of(body: Body) -> float | None:
    return None if body.get("time") is None else max(0, float(body["time"]))


def _focus(scene: Scene, body: Body) -> Steps:
    """As much of it as is still there."""
    return scope_of((*canonical(scene, body["focus"]), "")) if body.get("focus") else ()


def scene(studio: Studio, body: Body) -> Body:
    document = studio.document(body)
    with document.guarded():
        text, notes = edited(str(body["text"]), body.get("edits", ()), document.load)
    own = document.load(text)[1]
    answer = {"text": text, "notes": notes, "duration": own.duration if own.changes_in_time else 0}
    if body.get("brief"):
        return {**answer, "timeline": timeline(own)}
    focus = _focus(own, body)
    described = controls(own, focus, time_of(body))
    return {**answer, "timeline": timeline(own), "focus": joined(focus), "controls": described}


def picture(studio: Studio, body: Body) -> Response:
    own = studio.document(body).load(body["text"])[1]
    if look := body.get("look"):
        x, y = (_finite(value) for value in look["center"])
        own = looked_at(own, int(look["panel"]), (x, y), max(0.1, _finite(look["span"])))
    width, height = (max(16, min(_LARGEST_PREVIEW, int(side))) for side in body["room"])
    painting = studio.tab(body).picture.paint(
        own, (width, height), time_of(body), bool(body.get("hurry"))
    )
    headers = {"X-About": json.dumps(painting.about)}
    return Response(painting.png, media_type="image/png", headers=headers)


def _finite(value: float) -> float:
    return max(-1e9, min(1e9, float(value)))


def progress(studio: Studio, body: Body) -> Body:
    preview = studio.tab(body).picture
    if body.get("stop"):
        preview.stop()
    return preview.status


def square(studio: Studio, body: Body) -> Body:
    shown = studio.tab(body).picture.shown
    x, y = map(_finite, body["point"])
    return square_at(shown, int(body.get("panel", 0)), x, y) if shown else {}


def sound(studio: Studio, body: Body) -> Response:
    with explained():
        return Response(
            soundtrack(studio.document(body).load(body["text"])[1]), media_type="audio/wav"
        )


def asking(studio: Studio, body: Body) -> Asking:
    document = studio.document(body)
    focus = _focus(document.load(body["text"])[1], body)
    return Asking(body["text"], document.load, focus, body.get("path"), int(body.get("seed", 0)))


def choices(studio: Studio, body: Body) -> Body:
    with studio.document(body).guarded():
        found = CHOICES[body["of"]](asking(studio, body))
        return {"choices": [choice._asdict() for choice in found]}


def thumbnail(studio: Studio, body: Body) -> Response:
    """Of a preset; or of the page's own scene, with some edits."""
    if "preset" in body:
        return Response(_of_preset(presets()[body["preset"]]), media_type="image/png")
    document = studio.document(body)
    with document.guarded():
        own = document.load(edited(body["text"], body["edits"], document.load).text)[1]
    painting = studio.tab(body).sketches.paint(_shortened(own), (_SKETCH, _SKETCH), time_of(body))
    return Response(painting.png, media_type="image/png")


def _shortened(panel: P) -> P:
    """A piece that is never trapped would walk for millions of moves."""
    names = [name for name in PARTS if name in panel.settings]
    changes: Body = {name: tuple(map(_shortened, getattr(panel, name))) for name in names}
    walk = panel.simulation
    if walk.kind == "walk" and walk.is_default("limit"):
        changes["simulation"] = walk.replace(limit=_SKETCHED_MOVES)
    return panel.replace(**changes)


@cache
def _of_preset(path: Path) -> bytes:
    with _one_thumbnail:
        own = load_file(path).scene()
        late = 0.9 * own.timeline.duration if own.shots else None
        return Preview().paint(own, (_THUMBNAIL, _THUMBNAIL), late).png
