"""Paints the page's picture as a PNG, with the same code as an export.

Requests arrive on several threads, faster than they can be drawn. The newest wins: an older one is
cancelled the next time that it reports its progress.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Iterable
from functools import partial
from typing import Any

from render.base.errors import as_render_errors
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.base.progress import listening
from render.base.resources import cores, map_in_threads
from render.draw.frame_cache.compositor import Compositor
from render.draw.picture import Picture
from render.draw.pixels import Pixels
from render.draw.raster.painter import paint_strips
from render.draw.viewport import Page
from render.engine.export import require_room_for_table
from render.engine.inspection import describe_camera
from render.engine.page import PageRenderer
from render.engine.scene import SceneRenderer
from render.export.formats import first_picture
from render.export.png_stream import Deflated, deflate, png_parts
from render.export.sizes import scale_sides
from render.export.still import Still
from render.scene.scene import Scene
from render.sim.run import Run, Simulation
from render.studio.preview.cancellation import CancellableRecorder, Cancelled
from render.studio.preview.handles import belongs_to_shot, find_handles
from render.style.layers.visibility import Instant

# A heavy picture is drawn in strips, so that it can show its progress and be cancelled. It gets one
# more strip for each `_STEPS_PER_STRIP` steps of its run.
_STEPS_PER_STRIP = 20_000
_MOST_STRIPS = 16
# The most threads that compress a picture during a drag.
_MOST_BANDS = 4
# After a picture that took less time than this, the next one is drawn in one piece.
_QUICK_SECONDS = 0.25


class PreviewImage(NamedTuple):
    """A finished picture, and the JSON that describes it in the header X-About."""

    png: bytes
    about: dict[str, Any]


class ShownFrame(NamedTuple):
    """What is on screen: the renderer of its shot, and the time, or None for an untimed still."""

    page_renderer: PageRenderer
    now: Instant | None


class Preview:
    """Paints one picture at a time, and keeps its simulations and caches for the next.

    A picture that takes longer than `timeout` seconds is cancelled. An `untrimmed` picture has the
    bleed and the crop marks of its output.
    """

    def __init__(self, timeout: float = math.inf, untrimmed: bool = False) -> None:
        self.timeout = timeout
        self.untrimmed = untrimmed
        # The last picture that was finished.
        self.shown: ShownFrame | None = None
        self._lock = threading.Lock()
        # The simulation of the newest request, in a list whose identity stands for that request.
        self._newest: list[Simulation] = []
        # The name and the listener of the task that is under way.
        self._task: tuple[str, CancellableRecorder] | None = None
        self._renderer: SceneRenderer | None = None
        self._run: Run | None = None
        self._last_picture: Picture | None = None
        self._was_quick = False
        self._compositor: Compositor | None = None

    def stop(self) -> None:
        """Cancel the picture that is under way, and any that are waiting."""
        self._newest = []

    @property
    def status(self) -> dict[str, Any]:
        """The task that is under way and the fraction of it that is done, or nothing if none is."""
        task = self._task
        if task is None:
            return {}
        name, recorder = task
        if recorder.is_compiling:
            return {"task": "Compiling, which is slow only the first time", "share": 0}
        return {"task": name, "share": recorder.fraction}

    def paint(
        self, scene: Scene, max_size: tuple[int, int], seconds: float | None, hurry: bool = False
    ) -> PreviewImage:
        """Paint a scene, or raise `Cancelled` once a newer request has come.

        Args:
            scene: The scene. The picture has the shape of its first picture output.
            max_size: The greatest width and height, in pixels.
            seconds: The time in the film, or None for the scene's own values.
            hurry: Reuse the layers that have not changed, as a film does. This is for a drag, and
                may leave a pixel a level or two away from the exact picture.
        """
        simulation = scene.timeline.page_at(seconds).first_panel.simulation
        request = [simulation]
        self._newest = request
        with self._lock, as_render_errors():
            if self._newest is not request:
                raise Cancelled
            try:
                # A simulation that the newer request needs too is left to finish.
                playing = CancellableRecorder(lambda: self._newest != request, self.timeout)
                self._task = "Playing the game", playing
                with listening(playing):
                    renderer = self._play(scene, seconds)
                drawing = CancellableRecorder(
                    lambda: self._newest is not request, playing.seconds_left
                )
                self._task = "Drawing", drawing
                with listening(drawing):
                    page = _preview_page(scene, max_size, self.untrimmed)
                    return self._draw(renderer, page, seconds, hurry, drawing)
            finally:
                self._task = None

    def _play(self, scene: Scene, seconds: float | None) -> SceneRenderer:
        """Return the scene's renderer, once it has played the simulations shown at this time."""
        require_room_for_table(scene.timeline.page_at(seconds).first_panel)
        renderer = self._renderer or SceneRenderer(scene)
        if renderer.scene != scene:
            renderer = renderer.for_edited(scene)
        page_renderer, _ = renderer.showing(seconds)
        run = page_renderer.panels[0].run_samples.run
        if run is not self._run:
            self._was_quick = False
        self._run = run
        self._renderer = renderer
        return renderer

    def _draw(
        self,
        renderer: SceneRenderer,
        page: Page,
        seconds: float | None,
        hurry: bool,
        recorder: CancellableRecorder,
    ) -> PreviewImage:
        """Draw and encode the picture of a scene whose simulations have been played."""
        began = time.monotonic()
        picture = renderer.still(page, seconds)
        alpha = not picture.background.opaque
        encode = partial(deflate, alpha=alpha, level=1)
        sheet = _with_crop_marks(picture, renderer.scene) if self.untrimmed else picture
        pixels = self._composite_from_cache(sheet) if hurry else None
        strips: Iterable[Deflated]
        if pixels is None:
            self._compositor = None
            strip_height = math.ceil(sheet.page.whole.height / self._strip_count())
            strips = paint_strips(sheet, strip_height, encode, 1, partial(recorder.progress, ""))
        else:
            # Compressing is now most of the work, so the cores share it.
            bands = np.array_split(pixels, min(cores(), _MOST_BANDS, len(pixels)))
            strips = map_in_threads(encode, bands, len(bands))
        png = b"".join(png_parts(sheet.page.whole.size, alpha, strips))

        self._last_picture = sheet
        elapsed = time.monotonic() - began
        self._was_quick = elapsed < _QUICK_SECONDS
        self.shown = ShownFrame(*renderer.showing(seconds))
        about = {
            "transparent": alpha,
            "hurried": pixels is not None,
            "seconds": round(elapsed, 3),
            "warnings": recorder.said("warn"),
            **_describe_picture(renderer.scene, seconds, picture, self.shown),
        }
        return PreviewImage(png, about)

    def _strip_count(self) -> int:
        if self._was_quick or self._run is None:
            return 1
        return min(1 + self._run.steps // _STEPS_PER_STRIP, _MOST_STRIPS)

    def _composite_from_cache(self, picture: Picture) -> Pixels | None:
        """Draw a picture as if it were the next frame of a film; or return None if it cannot be."""
        last = self._last_picture
        if last is None or not self._was_quick or last.page != picture.page or picture.post_effects:
            return None
        if self._compositor is None or self._compositor.misses:
            self._compositor = Compositor([last, picture])
        return self._compositor.begin(picture)()


def _preview_page(scene: Scene, max_size: tuple[int, int], untrimmed: bool) -> Page:
    """Return the page of the scene's first picture output, scaled to fit; or else a square one."""
    output = first_picture(scene.outputs)
    sides = output.page.size if output else (1, 1)
    outer = output.sheet.size_with_bleed if untrimmed and isinstance(output, Still) else sides
    zoom = min(max_size[0] / outer[0], max_size[1] / outer[1])
    width, height = scale_sides(sides, zoom)
    full = output.page if output else Page(width, height)
    bleed = round(full.bleed * zoom) if untrimmed else 0
    return Page(width, height, bleed, dpi=full.dpi, scale=full.scale * width / full.width)


def _with_crop_marks(picture: Picture, scene: Scene) -> Picture:
    """Return a picture with crop marks around it, if the scene's first picture output has them."""
    output = first_picture(scene.outputs)
    if isinstance(output, Still) and output.crop_marks:
        # An output for a press adds its marks later, to each plate. These are the plain ones.
        return Still.with_crop_marks(output, picture)
    return picture


def _describe_picture(
    scene: Scene, seconds: float | None, picture: Picture, shown: ShownFrame
) -> dict[str, Any]:
    """Return a picture's facts, cameras and handles, as JSON."""
    page_renderer, now = shown
    page = picture.page
    settings = scene.timeline.page_at(seconds)
    placements = page_renderer.placements(page, now)
    view = page_renderer.view(page, now)
    handles = find_handles(picture, placements, page_renderer.page_level_at(page, now), settings)
    for handle in handles:
        handle["isShotsOwn"] = belongs_to_shot(handle, settings, scene)
    return {
        "facts": page_renderer.panels[0].run_samples.run.summary,
        "view": {
            "center": view.center,
            "span": view.box.shorter / view.cell_size,
            "turns": view.turns,
        },
        "cameras": [describe_camera(placement, page) for placement in placements],
        "handles": handles,
    }
