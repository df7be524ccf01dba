"""What kind of film a scene is, from its tracks alone, so that no shot need be prepared."""

from __future__ import annotations

from render.export.output import Footage
from render.scene.timeline import Timeline

_COLOURS = {"color", "opacity", "background", "shades", "strength"}
_ADDITIONS = {"reveal", "trail"}


def footage_of(timeline: Timeline) -> Footage:
    shots = timeline.shots
    tracks = [track for index in range(len(shots)) for track in timeline.tracks(index, None)]
    paths = [set(track.path.split(".")) for track in tracks if track.moves]
    changes = [steps for steps in paths if steps.isdisjoint(_COLOURS)]
    follows = any(panel.camera.center == "follow" for shot in shots for panel in shot.all_panels)
    return Footage(
        only_recolours=bool(paths) and not changes and len(shots) == 1,
        moves_throughout=any(follows or steps.isdisjoint(_ADDITIONS) for steps in changes),
        has_gradients=any(layer.has_gradients for shot in shots for layer in shot.every_layer),
    )
