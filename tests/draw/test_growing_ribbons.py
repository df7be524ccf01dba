"""A ribbon that grows is redrawn only where it changes, and is just as it would be drawn afresh."""

import random

import numpy as np
import pytest

import render
from render.draw.frame_cache import growing_ribbon, workload
from render.draw.frame_cache.growing_ribbon import GrowingRibbonCache
from render.draw.raster import compiled_backend
from render.style.layers import lines
from tests.support.effort import seeds
from tests.support.helpers import folder_of_frames, seen_on_grey

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def small_and_compiled(monkeypatch):
    """A small film uses the kernels, and is divided as finely as a large one."""
    monkeypatch.setattr(workload, "_LOADING_SECONDS", 0)
    monkeypatch.setattr(growing_ribbon, "_SQUARE", 16)
    monkeypatch.setattr(lines, "_FEWEST_TRIMMED_MOVES", 16)


def film(path, reveal, fps, **settings):
    return {
        "simulation": {"limit": 60},
        "layers": [{"mark": "path", **path}],
        "animation": {"duration": 1, "tracks": {"reveal": reveal}},
        "outputs": [{"format": "frames", "size": "171x140", "fps": fps}],
        **settings,
    }


def random_film(chance):
    along = {"by": "euclidean", "wave": {"length": 9}, "at": "along"}
    beads = {"by": "x % 1", "range": [0.02, 1.5], "at": "along"}
    path = {
        "color": chance.choice(
            ["white", along, {**along, "steps": 3}, {**along, "palette": ["#f004", "cyan"]}]
        ),
        "width": chance.choice([0.03, 0.3, 0.7, {"by": "x", "at": "along"}, beads]),
        "arrow": chance.random() < 0.3,
        "blend": chance.choice(["normal", "normal", "screen"]),
        **chance.choice([{"curve": 1}, {"smooth": 1.5, "curve": 0.5}, {"casing": 0.2}]),
        **chance.choice([{}, {"taper": 4}, {"casing": 0.1}]),
    }
    walkers = chance.choice([{}, {}, {"walkers": [{"start": 1}, {"start": 30, "piece": "zebra"}]}])
    return film(
        path,
        reveal=chance.choice([[20, 41.3], [50, 22.5], [20, 35, 30.2]]),
        fps=7,
        simulation={"limit": 60, "board": chance.choice(["spiral", "hex"]), **walkers},
        **chance.choice([{}, {}, {}, {"trail": 25.5}]),
        camera=chance.choice([{}, {"span": 6, "rotate": 0.1}, {"span": 2, "center": [0, 0]}]),
        canvas={
            "background": chance.choice(["#0b0d17", "transparent"]),
            "clip": chance.choice(["none", "circle"]),
        },
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", seeds(4, 60))
def test_every_frame_is_as_it_would_be_drawn_afresh(seed, monkeypatch):
    scene = random_film(random.Random(seed))
    kept = folder_of_frames(*render.write(render.load(scene)))
    monkeypatch.setattr(growing_ribbon, "_MOST_DIRTY", -1)
    monkeypatch.setattr(growing_ribbon, "_count_common_rows", lambda *tables: 0)
    assert np.array_equal(kept, folder_of_frames(*render.write(render.load(scene))))
    monkeypatch.setattr(GrowingRibbonCache, "begin", lambda *given: None)
    monkeypatch.setattr(lines, "_FEWEST_TRIMMED_MOVES", 1000)
    uncached = folder_of_frames(*render.write(render.load(scene)))
    # The edge of a clip cuts the kept layer once, but a blended group twice.
    least = 0.998 if scene["canvas"]["clip"] == "none" else 0.98
    for fast, plain in zip(kept, uncached, strict=True):
        errors = np.abs(seen_on_grey(fast) - seen_on_grey(plain))
        assert (np.rint(errors) <= 2).mean() >= least


def test_each_frame_redraws_little_of_the_page(monkeypatch):
    areas, draw = [], compiled_backend.draw_passes

    def counted(passes, canvas):
        areas.append((canvas.right - canvas.left) * (canvas.bottom - canvas.top))
        draw(passes, canvas)

    monkeypatch.setattr(compiled_backend, "draw_passes", counted)
    scene = film({"curve": 1, "casing": 0.1}, [40, 51], fps=12, camera={"span": 30})
    render.write(render.load(scene))
    # The first frame is drawn whole. Each of the others adds one move, of about 13 pixels.
    page = 171 * 140
    assert page < sum(areas) < page + 11 * 64**2


@pytest.mark.parametrize(("glow", "is_redrawn"), [({}, False), ({"glow": {}}, True)])
def test_moves_far_out_of_view_are_not_drawn_unless_they_glow(glow, is_redrawn, monkeypatch):
    begun, begin = [], GrowingRibbonCache.begin
    monkeypatch.setattr(
        GrowingRibbonCache, "begin", lambda *given: begun.append(given) or begin(*given)
    )
    # By its 300th move, the knight stays over 6 squares from the middle.
    close_up = {"simulation": {"limit": 330}, "camera": {"span": 4, "center": [0, 0]}}
    render.write(render.load(film({"curve": 1, **glow}, [300, 330], fps=3, **close_up)))
    assert len(begun) == (3 if is_redrawn else 1)
