"""Measures where a moving camera is, for a keyframe that must leave the picture as it is.

A track alone cannot say. Its keyframes may be words such as auto, and the pace of a pan depends on
the zoom, so the engine's own camera is asked.
"""

from __future__ import annotations

from render.base.named_tuple import NamedTuple
from render.draw.viewport import Page
from render.engine.inspection import describe_camera
from render.engine.scene import SceneRenderer
from render.export.formats import first_picture
from render.scene.scene import Scene
from render.schema.value_type import Steps


class View(NamedTuple):
    """The values of a camera's `center` and `span`."""

    center: list[float]
    span: float


def view_at(scene: Scene, camera: Steps, seconds: float) -> View:
    """Return what the camera at some steps sees, at a second of the film."""
    output = first_picture(scene.outputs)
    page = output.page if output else Page(1000, 1000)
    renderer, now = SceneRenderer(scene).showing(seconds)
    placements = renderer.placements(page, now)
    panel = camera[-2] if camera[-3:-2] == ("panels",) else 0
    described = describe_camera(placements[panel if isinstance(panel, int) else 0], page)
    return View([round(cells, 4) for cells in described["center"]], described["span"])
