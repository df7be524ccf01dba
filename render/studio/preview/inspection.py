"""Looking at a scene, which changes nothing: through another camera, or at one square."""

from __future__ import annotations

from typing import Any, TypeVar

from render.base.lattices import Box
from render.base.lazy import np
from render.engine.camera import CAMERA_TRACKS
from render.scene.page import PageSettings
from render.sim.run import Feature
from render.studio.preview.painter import Shown

T = TypeVar("T", bound=PageSettings)

_MOST_ROWS_SEARCHED = 5_000_000


def looked_at(page_settings: T, panel: int, center: tuple[float, float], span: float) -> T:
    """With that panel's camera held there, in every shot."""
    changes: dict[str, Any] = {}
    if shots := getattr(page_settings, "shots", ()):
        changes["shots"] = tuple(looked_at(shot, panel, center, span) for shot in shots)
    if page_settings.animation:
        tracks = [own for own in page_settings.timing.tracks if not _moves_a_camera(own.path.text)]
        changes["animation"] = page_settings.timing.replace(tracks=tuple(tracks))
    if page_settings.panels:
        changes["panels"] = tuple(
            own.replace(camera=own.camera.replace(center=center, span=span))
            if row == panel
            else own
            for row, own in enumerate(page_settings.panels)
        )
    return page_settings.replace(
        **changes, camera=page_settings.camera.replace(center=center, span=span)
    )


def _moves_a_camera(path: str) -> bool:
    return any(f".{owner}.{name}." in f".{path}." for owner, name in CAMERA_TRACKS)


def square_at(shown: Shown, panel: int, x: float, y: float) -> dict[str, Any]:
    """The label and coordinates of the cell at a point, and its step and owner at that moment."""
    page_renderer, now = shown
    panel_renderer = page_renderer.panels[panel]
    run = panel_renderer.run_samples.run
    point = np.array([x, y])
    near = run.lattice.box_over(point).cells().reshape(-1, 2)
    cell = near[np.hypot(*(run.lattice.to_plane(near) - point).T).argmin()]
    if not run.region.contains(cell):
        return {}
    label = int(run.region.numbering.indices(cell)) + run.simulation.board.first
    found: dict[str, Any] = {"label": label, "x": int(cell[0]), "y": int(cell[1])}
    reached = int(panel_renderer.camera.steps_shown(now)) + run.starts
    if reached < _MOST_ROWS_SEARCHED:
        table = run.first_rows(reached)
        for row in np.flatnonzero(table.labels[:reached] == label)[:1].tolist():
            found["step"] = row
            if run.simulation.offers(Feature.FACTIONS):
                found["faction"] = run.simulation.players[table.players[row]].name
    elif run.territory and reached >= run.steps:
        owners = run.territory.tally(run.region, Box.around(cell[None]), 0)[:, 0, 0]
        if owners.any():
            found["faction"] = run.simulation.players[owners.argmax()].name
    return found
