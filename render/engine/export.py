"""The one way through: Scene → Production → pictures → file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from render.base.colour import Colour
from render.base.progress import ShapeProgress, listener, listening
from render.base.resources import require_disk, require_memory
from render.draw.picture import Picture
from render.draw.pixels import Indexed, Pixels
from render.draw.viewport import Page
from render.engine.scene import SceneRenderer
from render.export.files.atomic import commit, staging
from render.export.formats import first_picture
from render.export.output import EncoderHints, Output
from render.export.recipe import make_recipe
from render.export.still import Still
from render.export.video.film import Film
from render.scene.scene import Scene
from render.scene.timeline import Timeline
from render.sim.run import require_rows
from render.style.layers.visibility import Instant
from render.style.text.facts import filled_in, names_in
from render.version import VERSION


def recipe_contents(scene: Scene, output: Output) -> dict[str, Any]:
    """All that decides a file's contents, with no path from this machine."""
    outputs = scene.outputs if output in scene.outputs else (*scene.outputs, output)
    plain = scene.replace(outputs=outputs).unswept().portable()
    return {"version": VERSION, "output": outputs.index(output), "scene": plain}


def require_room(scene: Scene, files: Sequence[tuple[Output, Path]], threads: int) -> None:
    """Refuse, before anything is simulated, what is sure not to fit in memory or on the disk."""
    panel = scene.lead
    steps = panel.simulation.fewest_steps
    in_full = panel.reveal.fraction == 1 and not panel.trail
    pictured = not files or first_picture([output for output, _ in files])
    if any(output.reads_rows for output, _ in files) or (
        pictured and any(layer.reads_rows(in_full) for layer in panel.layers)
    ):
        require_rows(steps)
    for output, path in files:
        require_memory(
            output.memory_bytes(threads), f"{path}", "use a smaller size or fewer --jobs"
        )
        require_disk(output.least_bytes(output.seconds(scene.timeline.duration), steps), path)


def require_room_to_draw(renderer: SceneRenderer, output: Output, threads: int, task: str) -> None:
    """The same for memory, now that the simulation's size is known."""
    times: list[float | None]
    if isinstance(output, Still):
        times = [output.time]
    elif isinstance(output, Film):
        # Only the first shot, since each of the others may have a simulation to play.
        end = renderer.timeline.span(0).duration
        times = [0, end - 1e-6 if renderer.scene.shots else end]
    else:
        return
    drawing = max(renderer.memory_bytes(output.page, time, output.is_recorded) for time in times)
    fix = "draw fewer moves or squares, or use a smaller size or fewer --jobs"
    require_memory(drawing + output.memory_bytes(threads), task, fix)


class LocalExportContext:
    """An `Artwork` that is drawn in this process."""

    def __init__(
        self, renderer: SceneRenderer, output: Output, task: str, threads: int, look: str = ""
    ) -> None:
        """`look` is for a variant of a sweep, as `likeness` has it."""
        self.renderer = renderer
        self.run = renderer.run
        self.task = task
        self.threads = threads
        self.output = output
        scene = renderer.scene
        self.duration = output.seconds(renderer.timeline.duration)
        is_whole = self.duration == renderer.timeline.duration
        self.loops = scene.timing.loops and scene.changes_in_time and is_whole
        contents = {**recipe_contents(scene, output), "facts": self.run.facts}
        self.recipe = make_recipe({**contents, "look": look} if look else contents)

    @property
    def background(self) -> Colour:
        return self.renderer.film_background

    @property
    def encoder_hints(self) -> EncoderHints:
        return encoder_hints_for(self.renderer.timeline)

    def background_at(self, time: float | None) -> Colour:
        return self.renderer.background_at(time)

    def picture(self, page: Page, time: float | None) -> Picture:
        return self.renderer.still(page, time)

    def _frame_numbers(self, fps: float) -> range:
        assert isinstance(self.output, Film)
        return self.output.replace(fps=fps).frame_numbers(self.renderer.timeline.duration)

    def frame_times(self, fps: float) -> Iterator[float]:
        return (frame / fps for frame in self._frame_numbers(fps))

    def frames(self, page: Page, fps: float) -> Iterator[Pixels]:
        return self.renderer.frames(page, fps, self.frame_times(fps), self.threads)

    def indexed_frames(self, page: Page, fps: float) -> Iterator[Indexed] | None:
        return self.renderer.indexed_frames(page, fps, self.frame_times(fps))

    def write_sound(self, path: Path, fps: float) -> bool:
        if self.renderer.scene.sound:
            from render.engine.soundtrack import write_sound

            write_sound(self.renderer, fps, self._frame_numbers(fps), path)
        return bool(self.renderer.scene.sound)

    def subtitles(self) -> Iterator[tuple[float, float, str]]:
        """A caption that goes on through a cut is one subtitle, with the facts of its start."""
        renderer = self.renderer
        shown: list[tuple[float, float, str]] = []
        for index, caption, end in renderer.timeline.caption_spans():
            words = caption.text
            if "{" in words or "}" in words:
                panel_renderer = renderer.shot(index, None).panel_renderers[0]
                step = int(panel_renderer.steps_at(Instant.at(caption.time)))
                facts = panel_renderer.run_samples.run.told(names_in(words), step)
                words = filled_in(words, {**panel_renderer.edition, **facts}).words
            offset = renderer.timeline.span(index).start
            start = offset + caption.time
            if shown and shown[-1][2] == words and abs(shown[-1][1] - start) < 1e-6:
                start, _, _ = shown.pop()
            shown.append((start, offset + end, words))
        return iter(shown)

    def progress(self, done: float, total: float) -> None:
        listener().progress(self.task, done, total)


def export(context: LocalExportContext, output: Output, path: Path, keep_equal: bool) -> None:
    if isinstance(output, Film) and not context.renderer.scene.changes_in_time:
        listener().warn("nothing moves in this film: add tracks under animation")
    context.progress(0, 1)
    require_room_to_draw(context.renderer, output, context.threads, str(path))
    heard = listener() if isinstance(output, Film) else ShapeProgress(listener(), context.task)
    with staging(path) as staged:
        with listening(heard):
            output.produce(context, staged)
        commit(output, context.duration, staged, path, keep_equal)


_COLOURS = {"color", "opacity", "background", "shades", "strength"}
_ADDITIONS = {"reveal", "trail"}


def encoder_hints_for(timeline: Timeline) -> EncoderHints:
    shots = timeline.shots
    tracks = [track for index in range(len(shots)) for track in timeline.tracks(index, None)]
    paths = [set(track.path.split(".")) for track in tracks if track.moves]
    changes = [steps for steps in paths if steps.isdisjoint(_COLOURS)]
    follows = any(panel.camera.center == "follow" for shot in shots for panel in shot.all_panels)
    return EncoderHints(
        only_recolours=bool(paths) and not changes and len(shots) == 1,
        moves_throughout=any(follows or steps.isdisjoint(_ADDITIONS) for steps in changes),
        has_gradients=any(layer.has_gradients for shot in shots for layer in shot.every_layer),
    )
