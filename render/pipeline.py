"""The one way through: Scene → Production → pictures → file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from render.colour import Colour
from render.draw.picture import Picture
from render.draw.pixels import Indexed, Pixels
from render.draw.viewport import Page
from render.export.atomic import staging
from render.export.committing import commit
from render.export.formats import first_picture
from render.export.motion import Motion
from render.export.output import Output
from render.export.recipe import make_recipe
from render.export.still import Still
from render.machine import require_disk, require_memory
from render.production import Production
from render.report import Drawing, listener, listening
from render.scene.scene import Scene
from render.sim.run import require_rows
from render.version import VERSION


def recipe_contents(scene: Scene, output: Output) -> dict[str, Any]:
    """All that decides a file's contents, with no path from this machine."""
    outputs = scene.outputs if output in scene.outputs else (*scene.outputs, output)
    plain = scene.replace(outputs=outputs).unswept().portable()
    return {"version": VERSION, "output": outputs.index(output), "scene": plain}


def require_room(scene: Scene, files: Sequence[tuple[Output, Path]], threads: int) -> None:
    """Refuse, before anything is simulated, what is sure not to fit in memory or on the disk."""
    steps = scene.simulation.fewest_steps
    in_full = scene.reveal.share == 1 and not scene.trail
    pictured = not files or first_picture([output for output, _ in files])
    if any(output.reads_rows for output, _ in files) or (
        pictured and any(layer.reads_rows(in_full) for layer in scene.layers)
    ):
        require_rows(steps)
    for output, path in files:
        require_memory(
            output.memory_bytes(threads), f"{path}", "use a smaller size or fewer --jobs"
        )
        require_disk(output.least_bytes(scene.timeline.duration, steps), path)


def require_room_to_draw(production: Production, output: Output, threads: int, task: str) -> None:
    """The same for memory, now that the simulation's size is known."""
    times: list[float | None]
    if isinstance(output, Still):
        times = [output.time]
    elif isinstance(output, Motion):
        times = [0, production.timeline.duration]
    else:
        return
    drawing = max(production.memory_bytes(output.page, time, output.is_recorded) for time in times)
    fix = "draw fewer moves or squares, or use a smaller size or fewer --jobs"
    require_memory(drawing + output.memory_bytes(threads), task, fix)


class LocalArtwork:
    """An `Artwork` that is drawn in this process."""

    def __init__(self, production: Production, output: Output, task: str, threads: int) -> None:
        self.production = production
        self.run = production.run
        self.task = task
        self.threads = threads
        self.duration = production.timeline.duration
        self.loops = production.scene.timing.loops and production.moves
        contents = recipe_contents(production.scene, output)
        self.recipe = make_recipe({**contents, "facts": self.run.facts})

    @property
    def background(self) -> Colour:
        return self.production.film_background

    def background_at(self, time: float | None) -> Colour:
        return self.production.background_at(time)

    def picture(self, page: Page, time: float | None) -> Picture:
        return self.production.still(page, time)

    def frames(self, page: Page, fps: float) -> Iterator[Pixels]:
        times = self.production.timeline.frame_times(fps)
        return self.production.frames(page, fps, times, self.threads)

    def indexed_frames(self, page: Page, fps: float) -> Iterator[Indexed] | None:
        return self.production.indexed_frames(page, fps)

    def progress(self, done: float, total: float) -> None:
        listener().progress(self.task, done, total)


def export(art: LocalArtwork, output: Output, path: Path, keep_equal: bool) -> None:
    if isinstance(output, Motion) and not art.production.moves:
        listener().warn("nothing moves in this film: add tracks under animation")
    art.progress(0, 1)
    require_room_to_draw(art.production, output, art.threads, str(path))
    heard = listener() if isinstance(output, Motion) else Drawing(listener(), art.task)
    with staging(path) as staged:
        with listening(heard):
            output.produce(art, staged)
        commit(output, art.duration, staged, path, keep_equal)
