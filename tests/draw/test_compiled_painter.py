"""The compiled painter draws what cairo draws, and is loaded only when it pays."""

import random
import subprocess
import sys

import numpy as np
import pytest

import render
from render.draw.frame_cache import workload
from render.draw.frame_cache.ribbon import RibbonCache
from render.draw.raster import cairo_backend
from render.export import still
from tests.support.effort import seeds
from tests.support.helpers import folder_of_frames, pixels, save, seen_on_grey

pytestmark = pytest.mark.slow


@pytest.fixture
def compiled(monkeypatch):
    """Any film that redraws something counts as long."""
    monkeypatch.setattr(workload, "_LOADING_SECONDS", 0)


def random_path(chance):
    along = {"by": "euclidean", "wave": {"length": 9}, "at": "along"}
    return {
        "mark": "path",
        "color": chance.choice(
            [
                "white",
                {"by": "step"},
                along,
                {**along, "steps": 3},
                {**along, "palette": ["#f004", "cyan"]},
            ]
        ),
        "width": chance.choice([0.03, 0.28, 0.7, {"by": "step"}, {"by": "x", "at": "along"}]),
        "opacity": chance.choice([1, 1, 0.6, {"by": "y"}]),
        "arrow": chance.random() < 0.3,
        **chance.choice([{}, {}, {"curve": 1}, {"smooth": 1.5, "curve": 0.5}]),
        **chance.choice([{}, {}, {"taper": 9}, {"casing": 0.1}]),
        **chance.choice([{}, {}, {}, {"glow": {}}, {"blend": "screen"}]),
    }


def random_film(chance):
    if chance.random() < 0.7:
        simulation = {"limit": chance.choice([40, 400]), "board": chance.choice(["spiral", "hex"])}
        layers = [random_path(chance), *chance.choice([[], ["labels"], ["dots", "pieces"]])]
    else:
        simulation = {"window": chance.choice([21, 301]), "factions": chance.choice([2, 3])}
        layers = chance.choice([["cells"], [{"mark": "cells", "color": {"by": "x"}}]])
        if simulation["window"] < 99:
            layers.append({"mark": "pieces", "opacity": {"by": "x"}, "width": 1.2})
    board = chance.choice([[], [{"mark": "cells", "of": "board", "name": "board"}]])
    tracks = chance.choice([{"camera.span": [6, 700]}, {"camera.rotate": [0, 0.2]}])
    canvas = {
        "background": chance.choice(["#0b0d17", "#f4efe4", "transparent"]),
        "margin": "7.3%",
        **chance.choice([{}, {}, {"clip": "margin"}, {"clip": "circle"}, {"grain": 0.3}]),
    }
    return {
        "simulation": simulation,
        "canvas": canvas,
        "layers": [*board, *layers],
        "animation": {"duration": 1, "tracks": {**tracks, "reveal": ["30%", "100%"]}},
        "outputs": [{"format": "frames", "size": "301x240", "fps": 5}],
    }


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", seeds(24, 120))
def test_frames_are_within_two_levels_of_cairo(seed, compiled):
    scene = render.load(random_film(random.Random(seed)))
    for index, fast in enumerate(folder_of_frames(*render.write(scene))):
        errors = seen_on_grey(fast) - seen_on_grey(render.frame(scene, "301x240", index / 4))
        assert np.abs(errors).mean() < 2
        # Nothing is missing or misplaced, and a change of painter would not flicker.
        assert (np.abs(errors) > 48).mean() < 0.001
        assert abs(errors.mean()) < 0.5


@pytest.mark.parametrize("seed", range(10))
def test_a_recoloured_ribbon_is_replayed_as_it_would_be_drawn(seed, compiled, monkeypatch):
    chance, steps, begin = random.Random(seed), [], RibbonCache.begin
    path = {**random_path(chance), "curve": 0.5, "color": {"wave": {"length": 30}, "at": "along"}}
    scene = {
        "simulation": {"limit": 99},
        "layers": [{"mark": "cells", "of": "board"}, path],
        "animation": {"duration": 1, "tracks": {"layers.path.color.wave.phase": [0, 0.7]}},
        "outputs": [{"format": "frames", "size": "301x240", "fps": 4}],
    }
    monkeypatch.setattr(
        RibbonCache, "begin", lambda *given: steps.append(begin(*given)) or steps[-1]
    )
    replayed = folder_of_frames(*render.write(render.load(scene)))
    assert len(steps) == 4 and all(steps)
    monkeypatch.setattr(RibbonCache, "begin", lambda *given: None)
    drawn = folder_of_frames(*render.write(render.load(scene)))
    # In a tight turn, where a casing stops depends a little on the colours.
    assert (np.abs(replayed - drawn) > 3).mean() <= (1e-4 if "casing" in path else 0)


@pytest.mark.parametrize("width", [0.02, 0.1, 1])
@pytest.mark.parametrize("bend", [{}, {"curve": 1}])
def test_a_line_has_the_area_of_its_shape(width, bend, compiled):
    scene = {
        "simulation": {"limit": 1},
        "canvas": {"background": "black"},
        "camera": {"span": 4},
        "layers": [{"mark": "path", "color": "white", "width": width, **bend}],
        "animation": {"duration": 1, "tracks": {"camera.rotate": [0, 0.13]}},
        "outputs": [{"format": "frames", "size": 400, "fps": 6}],
    }
    frames = folder_of_frames(*render.write(render.load(scene)))
    area = 100**2 * (5**0.5 * width + np.pi * width**2 / 4)
    assert frames[..., 0].sum(axis=(1, 2)) / 255 == pytest.approx(area, rel=0.005)


def test_faint_dots_over_opaque_ones_leave_them_opaque(compiled):
    dots = {"mark": "dots", "width": 0.9}
    scene = {
        "simulation": {"limit": 40},
        "canvas": {"background": "transparent"},
        "camera": {"center": [0, 0]},
        "layers": [{**dots, "color": "navy"}, {**dots, "name": "faint", "color": "#ff000040"}],
        "animation": {"duration": 1, "tracks": {"camera.span": [6, 9]}},
        "outputs": [{"format": "frames", "size": 100, "fps": 3}],
    }
    for frame in folder_of_frames(*render.write(scene)):
        # A quarter of red, over three quarters of navy.
        assert frame[50, 50] == pytest.approx([64, 0, 96, 255], abs=1)


def loads_numba(*arguments):
    script = (
        "import sys; from render.cli import main; "
        "assert main(sys.argv[1:]) == 0; print('numba' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    return {"True": True, "False": False}[done.stdout.split()[-1]]


@pytest.mark.long
def test_only_a_film_with_much_to_redraw_loads_it():
    turning = {"animation": {"duration": 4, "tracks": {"camera.rotate": [0, 1]}}}
    save({**turning, "outputs": [{"format": "mp4", "size": 100}]}, "long.yaml")
    assert loads_numba("long.yaml")
    assert not loads_numba("long.yaml", "--set", "animation.duration=0.3")
    assert not loads_numba("wavy", "--size", "100")
    assert not loads_numba("red-black-9", "--size", "100")


@pytest.mark.parametrize(("width", "is_compiled"), [(0.28, True), (0.8, False)])
def test_a_still_uses_it_only_for_lines_under_two_pixels(width, is_compiled, monkeypatch):
    changes = {"camera.span": 100, "layers.path.width": width}  # 3 pixels to a cell

    def drawn(rows):
        monkeypatch.setattr(still.Still, "strip_rows", rows)
        return pixels(*render.write(render.load("wavy", changes), f"{rows}.png", size=300))

    plain = drawn(1000)
    monkeypatch.setattr(cairo_backend, "_MANY_STROKES", 2000)
    fast = drawn(999)
    assert np.array_equal(fast, drawn(37))
    assert (fast != plain).any() == is_compiled
    assert np.abs(fast - plain).mean() < 2
