"""Paints the page's picture with the exports' own painter. The newest request wins."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from render.base.errors import explained
from render.base.progress import Recorder, listening
from render.draw.frame_cache.compositor import Compositor
from render.draw.picture import Picture
from render.draw.pixels import Pixels
from render.draw.raster.painter import paint_strips
from render.draw.viewport import Page
from render.engine.export import require_room_for_table
from render.engine.page import PageRenderer
from render.engine.scene import SceneRenderer
from render.export.formats import first_picture
from render.export.png_stream import Deflated, deflate, png_parts
from render.export.sizes import scaled
from render.scene.scene import Scene
from render.sim.run import Run, Simulation
from render.studio.preview import handles
from render.style.layers.visibility import Instant

_STRIP_ITEMS = 20_000
# A picture that took no longer than this is drawn in one piece the next time.
_QUICK_SECONDS = 0.25


class Cancelled(BaseException):
    """Not an Exception, so that nothing on the way mistakes it for a failure."""


class Cancellable(Recorder):
    def __init__(self, unwanted: Callable[[], bool]) -> None:
        super().__init__()
        self.unwanted = unwanted
        self.fraction = 0.0

    def progress(self, task: str, done: float, total: float) -> None:
        self.fraction = done / total if total else 0
        self.drawn(done, total)

    def drawn(self, done: float, total: float) -> None:
        if self.unwanted():
            raise Cancelled


class Painting(NamedTuple):
    png: bytes
    about: dict[str, Any]


class Shown(NamedTuple):
    page_renderer: PageRenderer
    now: Instant | None


class Preview:
    """With `patience`, it gives up on a picture after so many seconds."""

    def __init__(self, patience: float = float("inf")) -> None:
        self.patience = patience
        self.renderer: SceneRenderer | None = None
        self.shown: Shown | None = None
        self._run: Run | None = None
        self._lock = threading.Lock()
        self._newest: list[Simulation] = []
        self._work: tuple[str, Cancellable] | None = None
        self._last: Picture | None = None
        self._was_quick = False
        self._compositor: Compositor | None = None

    def stop(self) -> None:
        self._newest = []

    @property
    def status(self) -> dict[str, Any]:
        work = self._work
        return {"task": work[0], "share": work[1].fraction} if work else {}

    def paint(
        self, scene: Scene, room: tuple[int, int], seconds: float | None, hurry: bool = False
    ) -> Painting:
        """Raises Cancelled once a newer request has come. `room` is the most pixels each way.

        In a `hurry`, as during a drag, what did not change is kept, as in a film.
        """
        simulation = scene.timeline.page_at(seconds).first_panel.simulation
        self._newest = own = [simulation]
        with self._lock, explained():
            deadline = time.monotonic() + self.patience
            # A simulation that the newer request needs too is left to finish.
            playing = Cancellable(
                lambda: self._newest != [simulation] or time.monotonic() > deadline
            )
            drawing = Cancellable(lambda: self._newest is not own or time.monotonic() > deadline)
            drawing.drawn(0, 1)
            try:
                self._work = "Playing", playing
                with listening(playing):
                    renderer = self._played(scene, seconds)
                self._work = "Drawing", drawing
                with listening(drawing):
                    return self._painted(renderer, _page(scene, room), seconds, hurry, drawing)
            finally:
                self._work = None

    def _played(self, scene: Scene, seconds: float | None) -> SceneRenderer:
        """Return the scene's renderer, once it has played the simulations shown at this time."""
        require_room_for_table(scene.timeline.page_at(seconds).first_panel)
        renderer = self.renderer or SceneRenderer(scene)
        if renderer.scene != scene:
            renderer = renderer.for_edited(scene)
        page_renderer, _ = renderer.showing(seconds)
        run = page_renderer.panels[0].run_samples.run
        self._was_quick &= run is self._run
        self._run = run
        self.renderer = renderer
        return renderer

    def _painted(
        self,
        renderer: SceneRenderer,
        page: Page,
        seconds: float | None,
        hurry: bool,
        heard: Cancellable,
    ) -> Painting:
        began = time.monotonic()
        picture = renderer.still(page, seconds)
        alpha = not picture.background.opaque
        encode = partial(deflate, alpha=alpha, level=1)
        hurried = self._hurried(picture) if hurry else None
        strips: Iterable[Deflated]
        if hurried is None:
            self._compositor = None
            # A heavy picture is drawn in more strips, which show its progress.
            steps = self._run.steps if self._run else 0
            count = 1 if self._was_quick else min(1 + steps // _STRIP_ITEMS, 16)
            rows = -(-page.whole.height // count)
            strips = paint_strips(picture, rows, encode, 1, partial(heard.progress, ""))
        else:
            strips = [encode(hurried)]
        png = b"".join(png_parts(page.whole.size, alpha, strips))
        self._last = picture
        self._was_quick = time.monotonic() - began < _QUICK_SECONDS
        self.shown = Shown(*renderer.showing(seconds))
        about = {
            "transparent": alpha,
            "hurried": hurried is not None,
            "warnings": heard.said("warn"),
        }
        return Painting(png, {**about, **_described(renderer.scene, seconds, picture, self.shown)})

    def _hurried(self, picture: Picture) -> Pixels | None:
        last = self._last
        if not (last and self._was_quick) or last.page != picture.page or picture.post_effects:
            return None
        if self._compositor is None or self._compositor.misses:
            self._compositor = Compositor([last, picture], is_compiled=False)
        return self._compositor.begin(picture)()


def _page(scene: Scene, room: tuple[int, int]) -> Page:
    model = first_picture(scene.outputs)
    sides = model.page.size if model else (1, 1)
    zoom = min(room[0] / sides[0], room[1] / sides[1])
    width, height = scaled(sides, zoom)
    page = model.page if model else Page(width, height)
    return Page(width, height, dpi=page.dpi, scale=page.scale * width / page.width)


def _described(
    scene: Scene, seconds: float | None, picture: Picture, shown: Shown
) -> dict[str, Any]:
    page_renderer, now = shown
    page = picture.page
    page_settings = scene.timeline.page_at(seconds)
    places = page_renderer.placements(page, now)
    view = page_renderer.view(page, now)
    found = handles.handles(picture, places, page_renderer.style_at(page, now), page_settings)
    return {
        "facts": page_renderer.panels[0].run_samples.run.summary,
        "view": {
            "center": view.center,
            "span": view.box.shorter / view.cell_size,
            "turns": view.turns,
        },
        "cameras": [handles.camera(place, page) for place in places],
        "handles": [handles.owned(handle, page_settings, scene) for handle in found],
    }
