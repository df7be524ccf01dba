"""A fast path may not change the art. `render.frame` is always the plain painter."""

import random

import numpy as np
import pytest
from helpers import folder_of_frames, pixels, run, save, seen_on_grey
from render.draw.revealing import Revealing

import render
from render.draw import pyramid
from render.draw.recolouring import Recolouring
from render.export import still

TRACKS = {
    Recolouring: [
        {"layers.moves.color.wave.phase": [0, 1]},
        {"layers.moves.color.center": [[0, 0], [9, -4]]},
        {"layers.moves.color.wave.length": [5, 30], "layers.moves.opacity": [1, 0.3]},
    ],
    Revealing: [{"reveal": [0, "100%"]}, {"reveal": [20.5, "80%", 3]}],
}


def random_scene(chance, tracks):
    colour = {
        "by": chance.choice(["manhattan", "euclidean", "x * y / 9"]),
        "wave": {"length": chance.uniform(14, 40)},
        "at": chance.choice(["start", "middle", "along"]),
        "palette": chance.choice(["classic", "night", ["#ff000040", "cyan"]]),
    }
    path = {
        "name": "moves",
        "color": colour,
        "width": chance.choice([0.05, 0.28, 0.7, {"by": "step"}]),
        "opacity": chance.choice([1, 1, 0.6, {"by": "y"}]),
    }
    below = chance.choice([[], [], [{"mark": "cells", "of": "board"}]])
    above = chance.choice([[], [{"mark": "dots", "at": ["start", "end"]}, "pieces"]])
    board, piece = chance.choice(["spiral", "hex", "diamond"]), chance.choice(["knight", "zebra"])
    return {
        "simulation": {"board": board, "piece": piece, "limit": chance.choice([60, 500])},
        "canvas": {"background": chance.choice(["#0b0d17", "white", "transparent"])},
        "camera": chance.choice([{}, {"span": 9, "rotate": 0.1}]),
        "layers": [*below, path, *above],
        "animation": {"duration": 1, "tracks": tracks},
        "outputs": [{"format": "frames", "size": "301x240", "fps": 8}],
    }


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("fast_path", TRACKS)
def test_frames_match_the_plain_painter(fast_path, seed, monkeypatch):
    chance, used, begin = random.Random(seed), [], fast_path.begin
    monkeypatch.setattr(fast_path, "begin", lambda *given: used.append(1) or begin(*given))
    scene = render.load(random_scene(chance, chance.choice(TRACKS[fast_path])))
    frames = folder_of_frames(*render.write(scene))
    assert used
    for index, fast in enumerate(frames):
        plain = render.frame(scene, "301x240", index / 7)
        off = np.abs(seen_on_grey(fast) - seen_on_grey(plain)).max(axis=-1)
        assert (np.rint(off) <= 2).mean() >= 0.999


def test_a_change_between_the_sampled_moments_is_not_missed():
    widths = [0.2] * 41
    widths[1] = 0.8
    tracks = {"layers.path.color.wave.phase": [0, 1], "layers.path.width": widths}
    scene = {"simulation": {"limit": 50}, "animation": {"duration": 4.1, "tracks": tracks}}
    scene = render.load({**scene, "outputs": [{"format": "frames", "size": 90, "fps": 10}]})
    frames = folder_of_frames(*render.write(scene))
    assert np.abs(frames[1] - render.frame(scene, 90, 4.1 / 40)).max() <= 2


EVERY_MARK = [
    {"mark": "cells", "of": "board"},
    {"mark": "cells", "opacity": 0.5},
    {"mark": "path", "color": {"by": "angle", "at": "along"}, "opacity": {"by": "step"}},
    *("dots", "labels", "pieces", "arrows", "axes"),
    {"mark": "text", "text": "Strips {last}", "size": "9%"},
]


@pytest.mark.parametrize(
    "scene",
    [
        "wavy",
        {"simulation": {"limit": 80}},
        {"simulation": {"limit": 40}, "layers": EVERY_MARK},
        {
            "simulation": {"limit": 40, "board": "hex"},
            "layers": EVERY_MARK,
            "camera": {"rotate": 0.1},
        },
        {"simulation": {"window": 301}},
        {"simulation": {"window": 301}, "camera": {"span": 2000}},
        {"simulation": {"window": 301, "board": "hex"}, "camera": {"rotate": 0.03}},
    ],
)
def test_strips_match_a_single_pass(scene, monkeypatch):
    images = []
    for rows in (1000, 37):
        monkeypatch.setattr(still.Still, "strip_rows", rows)
        images.append(pixels(*render.write(render.load(scene), f"{rows}.png", size="431x397")))
    assert np.array_equal(*images)


def test_the_number_of_jobs_changes_nothing():
    outputs = [{"format": "png", "size": 700}, {"format": "frames", "size": 120, "fps": 3}]
    save({"extends": "wavy", "outputs": outputs})
    for jobs in (1, 3):
        run("scene.yaml", "--jobs", jobs, "-o", f"{jobs}/")
    assert np.array_equal(pixels("1/scene.png"), pixels("3/scene.png"))
    assert np.array_equal(folder_of_frames("1/scene.frames"), folder_of_frames("3/scene.frames"))


@pytest.mark.parametrize("board", ["spiral", "diamond", "diagonal", "hex"])
@pytest.mark.parametrize("span", [40, 2500])
def test_a_board_too_large_to_hold_is_drawn_the_same(board, span, monkeypatch):
    scene = {"simulation": {"window": 601, "board": board}, "camera": {"span": span}}
    held = render.frame(render.load(scene), 150).astype(int)
    monkeypatch.setattr(pyramid, "_KEPT_BYTES", 60_000)
    streamed = render.frame(render.load(scene), 150)
    assert np.abs(held - streamed).max() <= (0 if span == 40 else 12)
    assert np.abs(held - streamed).mean() < 0.1


def test_colouring_by_faction_matches_colouring_each_cell():
    scene = {"simulation": {"window": 201}, "layers": [{"mark": "cells"}]}
    by_faction = render.frame(render.load(scene), 150).astype(int)
    each = {"layers.cells.opacity": {"by": "x", "range": [1, 1]}}
    assert np.abs(by_faction - render.frame(render.load(scene, each), 150)).max() <= 1
