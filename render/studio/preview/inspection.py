"""Ways to look at a scene without changing it: through another camera, or at one square."""

from __future__ import annotations

from typing import Any, TypeVar

from render.base.lattices import Box
from render.base.lazy import np
from render.engine.camera_moves import CAMERA_TRACKS
from render.scene.page import PageSettings
from render.sim.run import Feature
from render.studio.preview.painter import ShownFrame

AnyPage = TypeVar("AnyPage", bound=PageSettings)

# A square's step is looked up only in a run that has revealed fewer rows than this.
_MOST_ROWS_SEARCHED = 5_000_000


def with_view(page: AnyPage, panel_index: int, center: tuple[float, float], span: float) -> AnyPage:
    """Return a scene with one panel's camera held at a centre and a span, in every shot."""
    changes: dict[str, Any] = {"camera": page.camera.replace(center=center, span=span)}
    if shots := getattr(page, "shots", ()):
        changes["shots"] = tuple(with_view(shot, panel_index, center, span) for shot in shots)
    if page.animation:
        tracks = [track for track in page.timing.tracks if not _moves_camera(track.path.text)]
        changes["animation"] = page.timing.replace(tracks=tuple(tracks))
    if page.panels:
        panels = []
        for index, panel in enumerate(page.panels):
            if index == panel_index:
                panel = panel.replace(camera=panel.camera.replace(center=center, span=span))
            panels.append(panel)
        changes["panels"] = tuple(panels)
    return page.replace(**changes)


def _moves_camera(path: str) -> bool:
    """Return whether a track's path leads to a camera's centre or span."""
    return any(f".{section}.{setting}." in f".{path}." for section, setting in CAMERA_TRACKS)


def describe_square(shown: ShownFrame, panel_index: int, x: float, y: float) -> dict[str, Any]:
    """Describe the square at a point of a panel's plane. Off the board, the result is empty.

    It has the square's `label`, `x` and `y`. If the game has reached the square by the moment that
    is shown, it also has the `step` and any `faction` or `value`.
    """
    if panel_index >= len(shown.page_renderer.panels):  # The page may still show an older picture.
        return {}
    panel_renderer = shown.page_renderer.panels[panel_index]
    run = panel_renderer.run_samples.run
    point = np.array([x, y])
    nearby = run.lattice.box_over(point).cells().reshape(-1, 2)
    distances = np.hypot(*(run.lattice.to_plane(nearby) - point).T)
    cell = nearby[distances.argmin()]
    if not run.region.contains(cell):
        return {}

    label = int(run.board.labels_of(cell))
    square: dict[str, Any] = {"label": label, "x": int(cell[0]), "y": int(cell[1])}
    revealed = int(panel_renderer.camera.steps_shown(shown.now)) + run.starts
    if revealed < _MOST_ROWS_SEARCHED:
        table = run.first_rows(revealed)
        rows = np.flatnonzero(table.labels[:revealed] == label)
        if len(rows):
            square["step"] = int(rows[0])
            if run.values is not None:
                square["value"] = int(run.values[rows[0]])
            if run.simulation.offers(Feature.FACTIONS):
                square["faction"] = run.simulation.players[table.players[rows[0]]].name
    elif run.territory and revealed >= run.steps:
        # A huge game has no table, but its finished territory still knows the square's owner.
        counts = run.territory.tally(run.region, Box.around(cell[None]), 0)[:, 0, 0]
        if counts.any():
            square["faction"] = run.simulation.players[counts.argmax()].name
    return square
