"""Paints the page's picture with the exports' own painter. The newest request wins."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from render.draw.compositor import Compositor
from render.draw.picture import Picture
from render.draw.raster import paint_strips
from render.draw.viewport import Page, Viewport
from render.errors import explained
from render.export.formats import first_picture
from render.export.measures import scaled
from render.export.png_stream import Deflated, deflate, png_parts
from render.lattices import Box
from render.lazy import Array, np
from render.pipeline import require_room
from render.production import Production
from render.report import Recorder, listening
from render.scene.scene import Scene
from render.sim.run import Run

_STRIP_ITEMS = 20_000
_MOST_ROWS_SEARCHED = 5_000_000


class Cancelled(BaseException):
    """Not an Exception, so that nothing on the way mistakes it for a failure."""


class Cancellable(Recorder):
    def __init__(self, unwanted: Callable[[], bool]) -> None:
        super().__init__()
        self.unwanted = unwanted
        self.share = 0.0

    def progress(self, task: str, done: float, total: float) -> None:
        self.share = done / total if total else 0
        if self.unwanted():
            raise Cancelled


class Painting(NamedTuple):
    png: bytes
    about: dict[str, Any]


class Preview:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._newest: list[Scene] = []
        self.production: Production | None = None
        self.run: Run | None = None
        self._last: Picture | None = None
        self._compositor: Compositor | None = None

    def stop(self) -> None:
        self._newest = []

    def paint(
        self, scene: Scene, room: tuple[int, int], time: float | None, hurry: bool = False
    ) -> Painting:
        """Raises Cancelled once a newer request has come. `room` is the most pixels each way.

        In a `hurry`, as during a drag, what did not change is kept, as in a film.
        """
        self._newest = own = [scene]
        with self._lock, explained():
            # A simulation that the newer request needs too is left to finish.
            other = Cancellable(
                lambda: [s.lead.simulation for s in self._newest] != [scene.lead.simulation]
            )
            heard = Cancellable(lambda: self._newest is not own)
            heard.progress("", 0, 1)
            with listening(other):
                production = self._produced(scene)
            with listening(heard):
                picture = production.still(_page(scene, room), time)
                self._compositor = self._compositor if hurry else None
                pixels = self._hurried(picture) if hurry else None
                self._last = picture
                return _painted(
                    production.run, picture, production.view(picture.page, time), pixels, heard
                )

    def _hurried(self, picture: Picture) -> Array | None:
        last = self._last
        is_light = self.run and self.run.steps < _STRIP_ITEMS
        if not (last and is_light) or last.page != picture.page or picture.retouches:
            self._compositor = None
            return None
        if self._compositor is None or self._compositor.misses:
            self._compositor = Compositor([last, picture], is_compiled=False)
        return self._compositor.begin(picture)()

    def _produced(self, scene: Scene) -> Production:
        """With its simulation played."""
        last = self.production
        if last and last.scene == scene:
            return last
        require_room(scene, [], 1)
        production = last.changed(scene) if last else Production(scene)
        self.run = production.run
        self.production = production
        return production

    def square_at(self, x: float, y: float) -> dict[str, Any]:
        """The label, coordinates, and step or faction of the cell at a point of the plane."""
        run = self.run
        if run is None:
            return {}
        point = np.array([x, y])
        near = run.lattice.box_over(point).cells().reshape(-1, 2)
        cell = near[np.hypot(*(run.lattice.to_plane(near) - point).T).argmin()]
        if not run.region.contains(cell):
            return {}
        label = int(run.region.numbering.indices(cell)) + run.simulation.board.first
        found: dict[str, Any] = {"label": label, "x": int(cell[0]), "y": int(cell[1])}
        if run.territory:
            owners = run.territory.tally(run.region, Box.around(cell[None]), 0)[:, 0, 0]
            if owners.any():
                found["faction"] = run.simulation.players[owners.argmax()].name
        if run.steps < _MOST_ROWS_SEARCHED:
            rows = np.flatnonzero(run.table.labels == label)
            if len(rows):
                found["step"] = int(rows[0])
        return found


def _page(scene: Scene, room: tuple[int, int]) -> Page:
    model = first_picture(scene.outputs)
    sides = model.page.size if model else (1, 1)
    zoom = min(room[0] / sides[0], room[1] / sides[1])
    width, height = scaled(sides, zoom)
    page = model.page if model else Page(width, height)
    return Page(width, height, dpi=page.dpi, scale=page.scale * width / page.width)


def _painted(
    run: Run, picture: Picture, view: Viewport, hurried: Array | None, heard: Cancellable
) -> Painting:
    page = picture.page
    alpha = not picture.background.opaque
    encode = partial(deflate, alpha=alpha, level=1)
    strips: Iterable[Deflated]
    if hurried is None:
        # A heavy picture is drawn in more strips, so that a newer request need not wait for it.
        rows = max(16, page.whole.height // (1 + run.steps // _STRIP_ITEMS))
        strips = paint_strips(picture, rows, encode, 1, partial(heard.progress, ""))
    else:
        strips = [encode(hurried)]
    png = b"".join(png_parts(page.whole.size, alpha, strips))
    about = {
        "facts": run.summary,
        "transparent": alpha,
        "hurried": hurried is not None,
        "warnings": heard.said("warn"),
        "view": {
            "center": view.center,
            "span": view.box.shorter / view.cell_size,
            "turns": view.turns,
        },
    }
    return Painting(png, about)
