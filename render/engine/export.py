"""Writes one output of a scene: checks that it fits, draws it, and moves it into place."""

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
from render.engine.inspection import panel_views
from render.engine.scene import SceneRenderer
from render.export.files.atomic import commit, staging
from render.export.output import EncoderHints, ExportContext, LoudnessTarget, Output
from render.export.panel_view import PanelView
from render.export.recipe import make_recipe
from render.export.still import Still
from render.export.video.film import Film
from render.scene.panel import Panel
from render.scene.plugin_use import recipe_entries
from render.scene.scene import Scene
from render.scene.timeline import Timeline
from render.schema.value_type import Affects
from render.sim.analysis.complexity import facts_with_complexity
from render.sim.run import Feature, require_rows
from render.style.layers import costs
from render.style.layers.layer import TableUse
from render.style.layers.visibility import Instant
from render.style.scales.fields import CLOCK_FIELDS
from render.style.text.facts import VIEW_FACTS
from render.style.text.wording import Wording
from render.version import VERSION


def export(
    context: LocalExportContext, output: Output, path: Path, skip_if_unchanged: bool
) -> None:
    """Write one output to `path`. With `skip_if_unchanged`, an identical file is left alone."""
    is_film = isinstance(output, Film)
    if is_film and not context.renderer.scene.changes_in_time:
        listener().warn("nothing moves in this film: add tracks under animation")
    context.progress(0, 1)
    require_room_to_draw(context.renderer, output, context.threads, str(path))
    # A film's progress is in frames. A still's is in how much of each shape is drawn.
    progress = listener() if is_film else ShapeProgress(listener(), context.task)
    with staging(path) as staged:
        with listening(progress):
            output.produce(context, staged)
        commit(output, context.duration, staged, path, skip_if_unchanged)


def recipe_contents(scene: Scene, output: Output) -> dict[str, Any]:
    """Return all that decides a file's contents, with no path from this machine."""
    outputs = scene.outputs if output in scene.outputs else (*scene.outputs, output)
    plain = scene.replace(outputs=outputs).unswept().portable()
    contents = {"version": VERSION, "output": outputs.index(output), "scene": plain}
    if plugins := recipe_entries(scene):
        contents["plugins"] = plugins
    return contents


def require_room(scene: Scene, files: Sequence[tuple[Output, Path]], threads: int) -> None:
    """Refuse, before anything is simulated, the files that cannot fit in memory or on the disk."""
    timeline = scene.timeline
    steps = scene.main_simulation.fewest_steps
    for output, path in files:
        if output.reads_rows:
            has_rings = scene.main_simulation.offers(Feature.FACTIONS)
            other_format = ", or the format rings or json" if has_rings else ""
            require_rows(steps, f"use a smaller simulation{other_format}")
        elif output.pages == "shots":
            for page in timeline.pages:
                require_room_for_table(page.first_panel)
        elif isinstance(output, Still):
            require_room_for_table(timeline.page_at(output.time).first_panel)
        elif isinstance(output, Film):
            require_room_for_table(timeline.page_at(0).first_panel)
        require_memory(
            output.memory_bytes(threads), f"{path}", "use a smaller size or fewer --jobs"
        )
        require_disk(output.least_bytes(output.seconds(timeline.duration), steps), path)


def require_room_for_table(panel: Panel) -> None:
    """Refuse a panel whose layers need a table of more steps than memory can hold."""
    uses = {layer.traits.table_use for layer in panel.visible_layers}
    is_partly_shown = panel.reveal.fraction != 1 or panel.trail is not None
    steps = panel.simulation.fewest_steps
    fix = panel.simulation.table_too_large_fix
    if TableUse.ALWAYS in uses or (TableUse.IF_PARTLY_SHOWN in uses and is_partly_shown):
        require_rows(steps, fix)
    for layer in panel.visible_layers:
        if layer.traits.table_use is TableUse.UP_TO_REVEAL:
            require_rows(int((layer.reveal or panel.reveal).of(steps)), fix)


def require_room_to_draw(renderer: SceneRenderer, output: Output, threads: int, task: str) -> None:
    """Refuse a picture that is too large for memory, now that its simulation's size is known."""
    times: list[float | None]
    if isinstance(output, Still) and output.pages == "shots":
        times = [max(0, renderer.timeline.span(0).duration - 1e-6)]
    elif isinstance(output, Still):
        times = [output.time]
    elif isinstance(output, Film):
        # Only the first shot is measured, since each of the others may have a game to play.
        end = renderer.timeline.span(0).duration
        times = [0, end - 1e-6 if renderer.timeline.has_shots else end]
    else:
        return
    drawing = 0.0
    for time in times:
        page_renderer, now = renderer.showing(time)
        workload = page_renderer.workload(output.page, now)
        drawing = max(drawing, costs.memory_bytes(workload, output.is_recorded))
    fix = "draw fewer moves or squares, or use a smaller size or fewer --jobs"
    require_memory(drawing + output.memory_bytes(threads), task, fix)


def require_few_pens(renderer: SceneRenderer, output: Output, threads: int, task: str) -> None:
    """Refuse a plotter's picture with too many colours, now that its simulation has been played."""
    if not (isinstance(output, Still) and output.limits_colours):
        return
    from render.draw.plotter.pen_count import PenCount

    require_room_to_draw(renderer, output, threads, task)
    with listening(ShapeProgress(listener(), task)):
        PenCount(output.place("pens")).add_picture(renderer.still(output.page, output.time))


def encoder_hints_for(timeline: Timeline) -> EncoderHints:
    """Say what kind of film a timeline makes, from its settings alone, with no game played."""
    shots = [timeline.shot(index) for index in range(len(timeline))]
    tracks = [track for shot in shots for track in shot.all_tracks if track.moves]
    reshaping = [track for track in tracks if Affects.COLOUR not in track.affects]
    only_adds = all(track.affects & (Affects.REVEAL | Affects.TRAIL) for track in reshaping)
    cameras = (panel.settings.camera for shot in shots for panel in shot.panels)
    follows = any(camera.center == "follow" or camera.fits_shown for camera in cameras)
    layers = [layer for shot in shots for layer in shot.visible_layers]
    # For each formula of the clock, whether it changes only colours.
    clock_recolours = [
        Affects.COLOUR in layer.settings[path.partition(".")[0]].affects
        for layer in layers
        for path, formula in layer.formulas.items()
        if formula.names & CLOCK_FIELDS
    ]
    marks_move = any(layer.traits.takes_time and layer.fields & CLOCK_FIELDS for layer in layers)
    clock_reshapes = marks_move or not all(clock_recolours)
    only_recolours = bool(tracks or clock_recolours) and not (reshaping or clock_reshapes)
    return EncoderHints(
        only_recolours=only_recolours and len(shots) == 1,
        moves_throughout=clock_reshapes or (bool(reshaping) and (follows or not only_adds)),
        has_gradients=any(layer.glow or layer.traits.has_gradients for layer in layers),
    )


class LocalExportContext(ExportContext):
    """An `ExportContext` that draws in this process. That class documents each method.

    `task` names the work in progress reports. `fingerprint` is that of a sweep's variant, and goes
    in the recipe.
    """

    def __init__(
        self,
        renderer: SceneRenderer,
        output: Output,
        task: str,
        threads: int,
        fingerprint: str = "",
    ) -> None:
        self.renderer = renderer
        self.run = renderer.run
        self.seed = renderer.scene.main_panel.seed
        self.task = task
        self.threads = threads
        self.output = output
        self.outputs = renderer.scene.outputs
        self.is_animated = renderer.scene.changes_in_time
        timeline = renderer.timeline
        self.duration = output.seconds(timeline.duration)
        is_whole_film = self.duration == timeline.duration
        self.loops = timeline.loops and renderer.scene.changes_in_time and is_whole_film
        contents = {**recipe_contents(renderer.scene, output), "facts": self.run.facts}
        if fingerprint:
            contents["look"] = fingerprint
        self.recipe = make_recipe(contents)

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

    def last_pictures(self, page: Page) -> Iterator[tuple[Picture, Colour]]:
        shots = range(len(self.renderer.timeline))
        return (self.renderer.last_picture(page, index) for index in shots)

    def panels(self, picture: Picture, time: float | None) -> list[PanelView]:
        page_renderer, now = self.renderer.showing(time)
        return panel_views(page_renderer, picture, now)

    def scene_yaml(self) -> str:
        from render.scene.dump import to_yaml

        return to_yaml(recipe_contents(self.renderer.scene, self.output)["scene"])

    def for_output(self, output: Output) -> ExportContext:
        output.check_duration(self.renderer.scene.duration)
        require_room_to_draw(self.renderer, output, self.threads, self.task)
        return LocalExportContext(self.renderer, output, self.task, self.threads)

    def frame_times(self, fps: float) -> Iterator[float]:
        """Yield the second of each frame that the output holds."""
        return (frame / fps for frame in self._frame_numbers(fps))

    def frames(self, page: Page, fps: float) -> Iterator[Pixels]:
        return self.renderer.frames(page, fps, self.frame_times(fps), self.threads)

    def indexed_frames(self, page: Page, fps: float) -> Iterator[Indexed] | None:
        return self.renderer.indexed_frames(page, fps, self.frame_times(fps))

    def write_sound(self, path: Path, fps: float, loudness: LoudnessTarget | None) -> bool:
        if not self.renderer.scene.all_sounds:
            return False
        from render.engine.soundtrack import mixed_sound

        frames = self._frame_numbers(fps)
        with path.open("wb") as file:
            for block in mixed_sound(self.renderer, fps, frames, path.parent, loudness):
                file.write(block.tobytes())
        return True

    def subtitles(self) -> Iterator[tuple[float, float, str]]:
        timeline = self.renderer.timeline
        subtitles: list[tuple[float, float, str]] = []
        for index, caption, end in timeline.caption_spans():
            wording = caption.wording(timeline.pages[index].caption_style.markup)
            words = self._plain_words(wording, index, caption.time)
            offset = timeline.span(index).start
            start = offset + caption.time
            if subtitles:
                # A caption that goes on through a cut is one subtitle.
                _, earlier_end, earlier_words = subtitles[-1]
                if earlier_words == words and abs(earlier_end - start) < 1e-6:
                    start, _, _ = subtitles.pop()
            subtitles.append((start, offset + end, words))
        return iter(subtitles)

    def progress(self, done: float, total: float) -> None:
        listener().progress(self.task, done, total)

    def _frame_numbers(self, fps: float) -> range:
        assert isinstance(self.output, Film)
        return self.output.replace(fps=fps).frame_numbers(self.renderer.timeline.duration)

    def _plain_words(self, wording: Wording, shot: int, seconds: float) -> str:
        """Return a caption with no markup, and with its facts as they are at a time in a shot."""
        names = wording.fact_names
        if not names:
            return wording.plain({})  # So its shot's game need not be played.
        page_renderer = self.renderer.shot(shot, None)
        panel = page_renderer.panels[0]
        run = panel.run_samples.run
        now = Instant.at(seconds)
        facts = facts_with_complexity(run, names, int(panel.camera.steps_shown(now)))
        if not names.isdisjoint(VIEW_FACTS):
            state = page_renderer.placements(self._film_page, now)[0].state
            facts = {**panel.camera_state(state, now).facts(names, run.region), **facts}
        return wording.plain({**panel.edition, **facts})

    @property
    def _film_page(self) -> Page:
        """The page that subtitles describe: that of the scene's first film, or else a square."""
        outputs = (self.output, *self.renderer.scene.outputs)
        return next((film.page for film in outputs if isinstance(film, Film)), Page(1080, 1080))
