"""The routes that serve the timeline's sound lanes and the YAML tab's completion."""

from __future__ import annotations

from render.base import limits
from render.base.errors import as_render_errors
from render.engine.export import require_room
from render.export.files.scratch import reporting_scratch_errors
from render.scene.presets import presets
from render.scene.scene import SCENE
from render.schema.json_schema import with_shared_definitions
from render.studio.preview.waveforms import waveforms
from render.studio.server.requests import Request, SceneRequest
from render.studio.server.state import Body, Studio

# The frame rate of the film whose sounds are measured.
_FPS = 30


def measure_sounds(studio: Studio, body: SceneRequest) -> Body:
    """Return the `peaks` of each of the timeline's sounds."""
    _, scene = studio.document(body).load(body["text"])
    with as_render_errors(), reporting_scratch_errors():
        limits.STUDIO_SOUND_SECONDS.enforce(scene.timeline.duration, "export it to hear it")
        require_room(scene, [], 1)
        return {"peaks": waveforms(scene, _FPS)}


def describe_schema(studio: Studio, body: Request) -> Body:
    """Return the JSON Schema of a scene, with the loaded plugins and the names of the presets."""
    schema = SCENE.schema()
    extends = schema["properties"]["extends"]
    with_presets = {
        "anyOf": [{"enum": list(presets())}, extends],
        "description": extends["description"],
    }
    return with_shared_definitions(
        {**schema, "properties": {**schema["properties"], "extends": with_presets}}
    )
