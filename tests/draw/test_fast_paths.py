"""Every shortcut in drawing gives the same picture as plain cairo, which `render.frame` uses."""

import random

import numpy as np
import pytest

import render
from render.draw.cells import pyramid
from render.draw.frame_cache.append import AppendCache
from render.draw.frame_cache.recolour import RecolourCache
from render.draw.raster.painter import GroupPainter
from render.export import still
from tests.support.helpers import folder_of_frames, pixels, run, save, seen_on_grey

TRACKS = {
    RecolourCache: [
        {"layers.moves.color.wave.phase": [0, 1]},
        {"layers.moves.color.center": [[0, 0], [9, -4]]},
        {"layers.moves.color.wave.length": [20, 40], "layers.moves.opacity": [1, 0.3]},
    ],
    AppendCache: [{"reveal": [0, "100%"]}, {"reveal": [20.5, "80%", 3]}],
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
        "arrow": chance.random() < 0.3,
        "blend": chance.choice(["normal", "normal", "normal", "multiply"]),
    }
    below = chance.choice([[], [], [{"mark": "cells", "of": "board"}], ["dots"]])
    above = chance.choice([[], [{"mark": "dots", "at": ["start", "end"]}, "pieces"]])
    board, piece = chance.choice(["spiral", "hex", "diamond"]), chance.choice(["knight", "zebra"])
    return {
        "simulation": {"board": board, "piece": piece, "limit": chance.choice([60, 500])},
        "canvas": {
            "background": chance.choice(["#0b0d17", "white", "transparent"]),
            "clip": chance.choice(["none", "none", "circle"]),
        },
        "camera": chance.choice([{}, {"span": 9, "rotate": 0.1}]),
        "layers": [*below, path, *above],
        "animation": {"duration": 1, "tracks": tracks},
        "outputs": [{"format": "frames", "size": "301x240", "fps": 8}],
    }


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("cache", TRACKS)
def test_frames_match_the_plain_painter(cache, seed, monkeypatch):
    chance, steps, begin = random.Random(seed), [], cache.begin
    monkeypatch.setattr(cache, "begin", lambda *given: steps.append(begin(*given)) or steps[-1])
    typed = random_scene(chance, chance.choice(TRACKS[cache]))
    # On a clip's edge, cairo cuts each stroke, where a film cuts the layer once.
    least = 0.999 if typed["canvas"]["clip"] == "none" else 0.995
    scene = render.load(typed)
    frames = folder_of_frames(*render.write(scene))
    assert any(steps)
    for index, fast in enumerate(frames):
        plain = render.frame(scene, "301x240", index / 7)
        off = np.abs(seen_on_grey(fast) - seen_on_grey(plain)).max(axis=-1)
        assert (np.rint(off) <= 2).mean() >= least


STACK = {
    "simulation": {"limit": 60},
    "layers": [
        {"mark": "cells", "of": "board", "name": "board"},
        {"mark": "path", "name": "waving", "width": 0.6, "reveal": "100%", "color": {"wave": {}}},
        {"mark": "path", "name": "growing", "width": 0.2, "color": "white"},
        {"mark": "labels", "name": "numbers", "color": "black"},
        {"mark": "dots", "name": "visited", "color": "red"},
    ],
    "animation": {
        "duration": 1,
        "tracks": {"reveal": [0, "100%"], "layers.waving.color.wave.phase": [0, 1]},
    },
    "outputs": [{"format": "frames", "size": 600, "fps": 12}],
}


@pytest.mark.slow
@pytest.mark.parametrize("in_panels", [False, True])
def test_nothing_is_drawn_twice_wherever_it_lies_in_the_stack(in_panels, monkeypatch):
    drawn, draw = [], GroupPainter.draw
    monkeypatch.setattr(
        GroupPainter,
        "draw",
        lambda painter, *given: drawn.append(painter.group) or draw(painter, *given),
    )
    scene = {**STACK, "panels": [{}, {"simulation": {"piece": "zebra"}}]} if in_panels else STACK
    scene = render.load(scene)
    frames = folder_of_frames(*render.write(scene))
    shapes = {layer["name"]: [] for layer in STACK["layers"]}
    for group in drawn:
        shapes[group.name] += group.shapes
    panels = 1 + in_panels
    assert len(shapes["board"]) <= 2 * panels  # once before it is seen to hold still
    assert len(shapes["numbers"]) == panels
    assert not shapes["waving"]
    # Only the move under way is drawn again.
    assert sum(np.ptp(shape.shown) for shape in shapes["growing"]) < (60 + 12) * panels
    assert sum(len(shape.which) for shape in shapes["visited"]) == 61 * panels
    for index in (0, 5, 11):
        off = np.abs(frames[index] - render.frame(scene, 600, index / 11))
        assert (off <= 2).mean() >= 0.999


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_a_frame_does_not_depend_on_those_before_it(seed):
    chance = random.Random(seed)
    scene = STACK if seed == 0 else random_scene(chance, {"reveal": [0, 30, 30, 30, "100%"]})
    whole = folder_of_frames(*render.write(render.load(scene)))
    part = {"outputs.frames.range": [0.5, 1], "outputs.frames.name": "part"}
    later = folder_of_frames(*render.write(render.load(scene, part)))
    assert np.array_equal(whole[len(whole) // 2 :], later)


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


@pytest.mark.slow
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
