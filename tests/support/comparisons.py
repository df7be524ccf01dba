"""Draws one scene in every way that there is, and says which ways disagree."""

import copy
import math
import pickle
import re
from contextlib import contextmanager
from functools import cached_property, reduce
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from PIL import Image

from render.base.errors import SourceLocation
from render.base.progress import Recorder, listening
from render.batch.executors.local import LocalExecutor
from render.batch.plan.outputs import Request
from render.batch.plan.planner import plan
from render.batch.run_job import run_job
from render.batch.run_plan import run_plan
from render.draw.frame_cache import workload
from render.draw.picture import Copies, Inset
from render.draw.pixels import unpremultiply
from render.draw.raster.painter import Painter, paint_strips
from render.draw.shapes import Arcs, Lines, Ribbon, Strokes, Text
from render.draw.vector import substitutes
from render.engine.export import LocalExportContext
from render.engine.scene import SceneRenderer
from render.export.formats import OUTPUT
from render.scene.loader import load_named, load_tree
from render.schema.nodes import to_node
from tests.support.helpers import folder_of_frames, pdf_pixels, pixels, svg_pixels

# Every scene is a film of one second, and its stills show its second frame.
FPS = 3
TIME = 1 / FPS
_HERE = SourceLocation("")
# The most levels by which a whole patch may differ, where two programs draw the same shapes.
LEVELS = 12
_ZOOM = 4
# The levels by which two ways of rounding may differ. Near black and white, grain stretches them.
_ROUNDING = 2
_ROUNDING_IN_GRAIN = 6
# cairo samples each pixel on this many rows. An edge that a strip cuts may move by one of them.
_SAMPLED_ROWS = 15


class Case(NamedTuple):
    """A scene with no outputs, and how to draw and compare it."""

    scene: dict
    # The settings of its stills.
    still: dict
    # Rasterisers differ on edges. So a picture is wrong only where a whole patch this wide is.
    patch: int
    # Whether its film uses the compiled rasteriser.
    is_compiled: bool = False

    @property
    def outputs(self):
        """A PNG, an SVG, a PDF, and a folder of frames of the same size."""
        stills = [{"format": name, "time": TIME, **self.still} for name in ("png", "svg", "pdf")]
        page = OUTPUT.read(to_node(stills[0], _HERE), "").page
        film = {"format": "frames", "fps": FPS, "size": list(page.size), "scale": page.scale}
        return [*stills, film]


def over_squares(extreme, image, side):
    """The minimum or maximum over each square of pixels, taken down the rows and then across."""
    height, width = (length - side + 1 for length in image.shape[:2])
    image = reduce(extreme, (image[shift : shift + height] for shift in range(side)))
    return reduce(extreme, (image[:, shift : shift + width] for shift in range(side)))


def premultiplied(image):
    """RGBA with the colour scaled by the alpha, so that an unseen colour does not count."""
    result = image.astype(np.uint16)
    result[..., :3] = (result[..., :3] * result[..., 3:] + 127) // 255
    return result.astype(np.int16)


def _range_nearby(image):
    """The lowest and the highest premultiplied levels among each pixel and its neighbours."""
    padded = np.pad(premultiplied(image), ((1, 1), (1, 1), (0, 0)), "edge")
    return over_squares(np.minimum, padded, 3), over_squares(np.maximum, padded, 3)


def _contrast(image):
    """The most levels between any two of each pixel and its neighbours."""
    low, high = _range_nearby(image)
    return (high - low).max(axis=-1)


def worst_patch(image, expected, side):
    """The most levels by which a whole square of pixels is wrong, in its colour or its alpha.

    A pixel may be anywhere among its neighbours: half a pixel is much in a steep gradient.
    """
    image = premultiplied(image)
    low, high = _range_nearby(expected)
    difference = reduce(np.maximum, np.maximum(low - image, image - high).transpose(2, 0, 1))
    return int(over_squares(np.minimum, difference, side).max())


def pixel_errors(image, expected):
    """The most levels by which each pixel is wrong, in its colour or its alpha."""
    return np.abs(premultiplied(image) - premultiplied(expected)).max(axis=-1)


def _shortest(strokes):
    return np.hypot(*(strokes.ends - strokes.starts).T).min(initial=math.inf)


def has_fine_detail(picture):
    """Whether a vector page has anything that pixels cannot show as it is.

    Pixels widen a line that is thinner than one of them, fade out labels of under 7 pixels, and
    give a move of under 8 pixels one colour.
    In a vector file, the sectors of a kaleidoscope overlap by most of a pixel.
    """

    def is_fine(shape, cell_size):
        match shape:
            case Strokes() if shape.colours.shape[1] > 1 and _shortest(shape) * cell_size < 8:
                return True
            case Strokes(widths=widths) | Ribbon(arcs=Arcs(widths=widths)) | Lines(width=widths):
                return np.min(widths, initial=math.inf, where=widths > 0) * cell_size < 1
            case Text():
                return shape.ems.min(initial=math.inf) * cell_size < 7
            case Copies():
                return bool(shape.clip) or any(is_fine(each, cell_size) for each in shape.shapes)
            case Inset():
                return has_fine_detail(shape.picture)
        return False

    groups = picture.groups
    return any(is_fine(shape, group.view.cell_size) for group in groups for shape in group.shapes)


def with_timed_tracks(scene):
    """Return a scene whose frames show the same moments as its stills do.

    Outside a loop, a plain list of values and the field `progress` run ahead in a film. A shot that
    is held for a dissolve keeps the `time` of its last frame, and not that of its very end.
    """
    scene = copy.deepcopy(scene)
    animation = scene["animation"]
    for path, values in animation["tracks"].items():
        animation["tracks"][path] = {n / (len(values) - 1): each for n, each in enumerate(values)}
    if "progress" in str(scene):
        animation["loop"] = True
        for shot, frames in zip(scene.get("shots", ()), (2, 1), strict=False):
            shot["duration"] = frames / FPS  # A shot's progress starts on its first frame.
    if re.search("progress|time|bunting", str(scene)):
        for shot in scene.get("shots", ()):
            shot["animation"] = {"loop": True}
    return scene


class _Executor(LocalExecutor):
    """Runs a job in this process, and keeps its renderer.

    With two threads, it runs a pickled copy of the job, as a pool's worker does.
    """

    def outcomes(self, tasks):
        for job, run in tasks:
            sent = pickle.loads(pickle.dumps(job)) if self.threads > 1 else job
            yield job, run_job(sent, run, self.threads, self._context)

    def _context(self, renderer, *arguments):
        self.renderer = renderer
        return LocalExportContext(renderer, *arguments)

    def write(self, source, folder):
        """Write a scene's files, and return their paths."""
        recorder = Recorder()
        with listening(recorder):
            failures = run_plan(plan([source], Request(f"{folder}/")), self)
        if failures:
            raise failures[0].error
        return recorder.said("wrote")


def _svg_on_sheet(path, width):
    """Draw an SVG at the top left of a sheet that is three pages across.

    resvg keeps each layer within two sheets of the one that it is nested in. It measures that from
    the wrong corner, and so cuts off nested layers whose shapes reach far beyond the page.
    """
    sizes = re.compile(r'viewBox="0 0 (\S+) (\S+)" width="[^"]*" height="[^"]*"')

    def tripled(match):
        across, down = (3 * float(side) for side in match.groups())
        return f'viewBox="0 0 {across} {down}" width="{across}" height="{down}"'

    sheet = Path("sheet.svg")
    sheet.write_text(sizes.sub(tripled, path.read_text("utf-8"), count=1), "utf-8")
    return svg_pixels(sheet, 3 * width)


def _contents(folder):
    return [file.read_bytes() for file in sorted(folder.iterdir())]


def _rgba(painted):
    return unpremultiply(painted, alpha=True)


class Comparisons:
    """A case's files. Each method in `ALL` returns how two ways differ, or else None."""

    ALL = ("svg", "pdf", "frame", "used", "strips", "recipe")

    def __init__(self, case):
        self.case = case
        source = load_tree(to_node({**case.scene, "outputs": case.outputs}, _HERE), Path("scene"))
        executor = _Executor(threads=1)
        with self._settings():
            png, self._svg, self._pdf, self._film = executor.write(source, "first")
        self._renderer = executor.renderer
        self._still, *_, film_output = self._renderer.scene.outputs
        self._film_page = film_output.page
        self._png = pixels(png, "RGBA")
        self._frames = folder_of_frames(self._film)
        # The expected image and the other one, from the latest comparison.
        self.pair = None

    def differences(self, names=ALL):
        """Return how each of these comparisons fails, for those that do."""
        with self._settings():
            return {name: found for name in names if (found := getattr(self, name)())}

    @contextmanager
    def _settings(self):
        """Choose the rasteriser, and save the time that a huge image of a few cells would take."""
        seconds = -1 if self.case.is_compiled else math.inf
        with (
            mock.patch.object(workload, "_LOADING_SECONDS", seconds),
            mock.patch.object(substitutes, "_ENLARGED_SIDE", 400),
        ):
            yield

    def _patches(self, image, expected, wider=0):
        image = image[: len(expected)]  # A viewer rounds a height in millimetres up.
        self.pair = expected, image
        levels = worst_patch(image, expected, self.case.patch + wider)
        return f"a patch is {levels} levels out" if levels > LEVELS else None

    def _pixels(self, image, expected):
        self.pair = expected, image
        errors = pixel_errors(image, expected)
        rounding = _ROUNDING_IN_GRAIN if "grain" in str(self.case.scene) else _ROUNDING
        is_wrong = errors > rounding + _contrast(expected) / _SAMPLED_ROWS
        if is_wrong.mean() > 0.001:
            return f"{is_wrong.sum()} pixels are up to {errors.max()} levels out"
        return None

    def _exactly(self, image, expected):
        self.pair = expected, image
        wrong = (image != expected).any(axis=-1).sum()
        return f"{wrong} pixels differ" if wrong else None

    @cached_property
    def _picture(self):
        """The PNG's picture again, from the renderer that has since drawn every other file."""
        return self._picture_for(self._still)

    def _picture_for(self, still):
        picture = self._renderer.still(still.page, TIME)
        return still.finished(picture, self._renderer.background_at(TIME))

    def svg(self):
        """The SVG, as resvg draws it, against the PNG."""
        return self._vectors(
            self._svg, [svg_pixels, _svg_on_sheet], self._renderer.scene.outputs[1]
        )

    def pdf(self):
        """The PDF, as PDFium draws it, against the PNG."""
        return self._vectors(self._pdf, [pdf_pixels], self._renderer.scene.outputs[2])

    def _vectors(self, path, viewers, output):
        """Compare a vector file with the PNG. Each of `viewers` turns it into pixels at any width.

        PDFium moves the edges of rectangles to whole pixels, so a file that seems wrong is drawn
        again, larger, and averaged down. If it has details that are too fine for pixels, it differs
        from the PNG by design. It must then match its own shapes, as our painter draws them.
        """
        height, width, _ = self._png.shape
        if not self._patches(viewers[0](path, width), self._png):
            return None
        picture = self._picture_for(output)
        for viewer in viewers:
            larger = viewer(path, _ZOOM * width)[: _ZOOM * height, : _ZOOM * width]
            image = np.asarray(Image.fromarray(larger.astype(np.uint8)).reduce(_ZOOM))
            found = self._patches(image, self._png)
            if found and has_fine_detail(picture):
                own_shapes = _rgba(Painter(picture).paint())[:height, :width]
                # All the overlaps of a kaleidoscope's sectors meet in a spot at its centre.
                wider = 2 if "wedge" in str(self.case.scene) else 0
                found = self._patches(image, own_shapes, wider)
            if not found:
                return None
        return found

    def frame(self):
        """The film's frame against a still. Motion blur is turned off, since a still has none."""
        frame = self._frames[1]
        scene = self._renderer.scene
        if scene.timing.shutter:
            sharp = SceneRenderer(scene.replace(animation=scene.animation.replace(shutter=0)))
            *_, frame = map(_rgba, sharp.frames(self._film_page, FPS, [0, TIME], 1))
        still = self._png
        if self._still.page.bleed or self._still.crop_marks:
            still = _rgba(Painter(self._renderer.still(self._film_page, TIME)).paint())
        return (self._patches if self.case.is_compiled else self._pixels)(frame, still)

    def used(self):
        """A used renderer's still, and its film run backwards, against the first ones."""
        (frame,) = self._renderer.frames(self._film_page, FPS, [TIME], 1)
        still = Painter(self._picture).paint()
        return self._exactly(_rgba(frame), self._frames[1]) or self._exactly(
            _rgba(still), self._png
        )

    def strips(self):
        """A still in two strips on two threads, as a poster is drawn, against the whole one."""
        strips = paint_strips(self._picture, len(self._png) // 2 + 7, _rgba, 2, lambda *_: None)
        return self._pixels(np.concatenate(list(strips)), self._png)

    def recipe(self):
        """The film from its recipe, by a fresh renderer with two threads, against the first one.

        That was drawn with one thread, by a renderer that had drawn the stills.
        """
        (again,) = _Executor(threads=2).write(load_named(str(self._film)), "second")
        return None if _contents(again) == _contents(self._film) else "its bytes differ"
