"""The Python API: load a scene, simulate it, take a frame, write its files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from render.base.errors import SourceLocation
from render.base.lazy import Array, np
from render.base.progress import Recorder, listening
from render.base.resources import cores, require_memory
from render.batch.executors.local import LocalExecutor
from render.batch.plan.outputs import Request
from render.batch.plan.planner import plan
from render.batch.run_plan import run_plan
from render.draw.pixels import unpremultiply
from render.draw.raster.painter import paint_strips
from render.engine.export import require_room_to_draw
from render.engine.scene import SceneRenderer
from render.export.formats import OUTPUT, first_picture
from render.export.sizes import SizeType, scale_sides
from render.export.still import Still
from render.plugins import registry
from render.scene.dump import scene_yaml
from render.scene.lint import Linter
from render.scene.loader import Source, load_named, load_tree
from render.scene.plugin_use import definitions_of
from render.scene.scene import SCENE
from render.scene.sweep import SWEEP_KEYS
from render.schema.nodes import to_node
from render.schema.paths import Change
from render.sim.public_run import Run
from render.sim.tables.arrays import with_tables

_PYTHON = SourceLocation("")
# The longer side of a film in a notebook, in pixels.
_FILM_SIDE = 720

Loadable = str | os.PathLike[str] | Mapping[str, Any]
SizeLike = int | str | tuple[int, int]


class Scene:
    """A checked scene, which `load` makes. It never changes: `set` gives a new one."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._scene = source.scene()
        self._renderer = SceneRenderer(self._scene)
        self._definitions = definitions_of(self._scene)
        # The same source, as it was read after one of those was defined again.
        self._reread: Scene | None = None

    def _current(self) -> Scene:
        """Return the scene with the latest code of the marks, fields and functions that it uses."""
        latest = self._reread or self
        if any(registry.find(each.kind, each.name) != each for each in latest._definitions):
            self._reread = latest = latest.set({})
        return latest

    @property
    def name(self) -> str:
        """The name that its files get, without an ending."""
        return self._source.name

    def set(self, values: Mapping[str, Any]) -> Scene:
        """Return a copy with some settings changed, such as {"layers.path.width": 0.2}."""
        changes = _changes(_with_tables(values))
        changed = Scene(self._source.changed(changes))
        changed._renderer = self._renderer.for_edited(changed._scene)
        return changed

    @cached_property
    def _result(self) -> Run:
        simulation = self._scene.main_simulation
        if simulation.can_keep_table:
            return Run(self._renderer.run)
        return Run(simulation.for_facts_only().run())

    def to_yaml(self) -> str:
        """Return the whole scene as YAML, defaults included."""
        return scene_yaml(self._current()._scene)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scene) and self._scene == other._scene

    def __hash__(self) -> int:
        return hash(self._scene)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scene, (self._source,)

    def __repr__(self) -> str:
        return f"<render.Scene {self.name}>"

    def _repr_png_(self) -> bytes:
        """Return a small PNG of it, which Jupyter shows."""
        import imageio.v3 as imageio

        stills = (output for output in self._scene.outputs if isinstance(output, Still))
        still = next(stills, _still(720, None)).drafted()
        model = _still(still.size.text, still.time).replace(dpi=still.dpi, scale=still.scale)
        return imageio.imwrite("<bytes>", _frame(self._current(), model), extension=".png")


class Film:
    """A scene as a small video, which `film` makes. It plays at the end of a notebook's cell."""

    def __init__(self, name: str, mp4: bytes, loops: bool) -> None:
        self._name = name
        self._mp4 = mp4
        self._loops = loops

    def __repr__(self) -> str:
        return f"<render.Film {self._name}>"

    def _repr_html_(self) -> str:
        """Return a player that holds the whole video, so that it is saved with the notebook."""
        from base64 import b64encode

        source = f"data:video/mp4;base64,{b64encode(self._mp4).decode()}"
        options = "controls autoplay muted playsinline" + (" loop" if self._loops else "")
        return f'<video {options} style="max-width: 100%" src="{source}"></video>'


def _with_tables(values: Mapping[str, Any]) -> Any:
    """Do as `with_tables`, and issue its warnings at the line that called the API."""
    with _issuing_warnings(depth=5):
        return with_tables(values)


def _changes(values: Mapping[str, Any]) -> list[Change]:
    return [Change(path, to_node(value, _PYTHON), _PYTHON) for path, value in values.items()]


def load(scene: Loadable, set: Mapping[str, Any] = {}) -> Scene:
    """Load a scene from a file, a preset's name, an output with a recipe, or a mapping.

    `set` holds paths and new values, as `--set` does.
    """
    if isinstance(scene, Mapping):
        source = load_tree(to_node(_with_tables(scene), _PYTHON), Path("scene"))
    else:
        source = load_named(os.fspath(scene))
    return Scene(source.changed(_changes(_with_tables(set))))


def _loaded(scene: Scene | Loadable) -> Scene:
    return scene._current() if isinstance(scene, Scene) else load(scene)


@contextmanager
def _issuing_warnings(depth: int = 4) -> Iterator[Recorder]:
    """Collect the warnings that the command would print, and issue them as Python warnings."""
    import warnings

    recorder = Recorder()
    with listening(recorder):
        yield recorder
    for warning in recorder.said("warn"):
        warnings.warn(warning, stacklevel=depth)


def simulate(scene: Scene | Loadable) -> Run:
    """Play the scene's simulation, and return its result. A scene plays it only once.

    With shots or panels, it is the simulation of the first shot's first panel. A walk whose
    limit is too high for it to keep its route has only `facts`.
    """
    with _issuing_warnings():
        return _loaded(scene)._result


def _still(size: SizeLike, time: float | None) -> Still:
    still = OUTPUT.read(to_node({"format": "png", "size": size, "time": time}, _PYTHON), "")
    assert isinstance(still, Still)
    return still


def frame(scene: Scene | Loadable, size: SizeLike = 1080, time: float | None = None) -> Array:
    """Draw a picture, and return it as an array of height × width × 4 bytes of RGBA.

    `time` is in seconds. Without it, the picture has the scene's own values, with no track applied.
    """
    return _frame(_loaded(scene), _still(size, time))


def _frame(scene: Scene, still: Still) -> Array:
    still.check_duration(scene._scene.duration)
    whole = still.page.whole
    require_memory(4 * whole.width * whole.height, "this frame", "write it to a file instead")
    rgba = np.empty((whole.height, whole.width, 4), np.uint8)
    rows = still.strip_rows
    with _issuing_warnings(depth=5) as recorder:
        linter = Linter()
        linter.consider(scene._scene.replace(outputs=(still,)), scene._source.overrides)
        for warning in (*scene._source.warnings, *linter.warnings):
            recorder.warn(warning)
        require_room_to_draw(scene._renderer, still, cores(), "this frame")
        picture = scene._renderer.still(still.page, still.time)
        progress = partial(recorder.progress, "drawing")
        strips = paint_strips(picture, rows, partial(unpremultiply, alpha=True), cores(), progress)
        for number, strip in enumerate(strips):
            rgba[number * rows : (number + 1) * rows] = strip
    return rgba


def film(scene: Scene | Loadable, size: SizeLike | None = None) -> Film:
    """Render a scene's film, for a notebook to play. No file is left behind.

    Without a `size`, it has the shape of the scene's first picture, and a longer side of 720.
    """
    from tempfile import TemporaryDirectory

    loaded = _loaded(scene)
    if size is None:
        outputs = loaded._scene.outputs
        model = first_picture([each for each in outputs if each.format == "mp4"] or outputs)
        sides = model.page.size if model else (1, 1)
        width, height = scale_sides(sides, _FILM_SIDE / 2 / max(sides))
        size = (2 * width, 2 * height)  # An MP4's sides are even.
    unswept = SCENE.mapping_of(loaded._source.tree, "").without(*SWEEP_KEYS)
    with TemporaryDirectory() as folder:
        path = Path(folder, "film.mp4")
        _write(loaded._source._replace(tree=unswept), Request(str(path)), size)
        return Film(loaded.name, path.read_bytes(), loaded._scene.timeline.loops)


def write(
    scene: Scene | Loadable,
    output: str | os.PathLike[str] | None = None,
    *,
    size: SizeLike | None = None,
    formats: Iterable[str] = (),
) -> list[Path]:
    """Write the scene's files and return their paths, as the command does with -o, --size and
    --format.
    """
    request = Request(formats=(formats,) if isinstance(formats, str) else tuple(formats))
    if output is not None:
        request = request._replace(output=os.fspath(output))
    return _write(_loaded(scene)._source, request, size)


def _write(source: Source, request: Request, size: SizeLike | None) -> list[Path]:
    if size is not None:
        request = request._replace(size=SizeType().read(to_node(size, _PYTHON), "the size").text)
    with _issuing_warnings(depth=5) as recorder:
        failures = run_plan(plan([source], request), LocalExecutor(cores()))
    if failures:
        raise failures[0].error
    return recorder.said("wrote")
