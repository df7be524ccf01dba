"""Tracks with `ease: step` switch any setting, and tracks between palettes blend them."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import render
from render.draw.viewport import Page
from render.engine.scene import SceneRenderer
from tests.support.helpers import at, load, picture, pixels, run, save
from tests.support.small_films import LINE, film

BASE = {
    "simulation": {"limit": 12},
    "seed": 3,
    "layers": [
        {"mark": "path", "color": {"by": "x", "palette": "ember"}, "where": "step > 2"},
        {"mark": "dots", "name": "spots", "width": 0.5, "color": "teal"},
    ],
    "overlay": [{"text": "One", "size": "20%"}],
}


def switching(path, *values, scene=BASE):
    track = {**dict(enumerate(values)), "ease": "step"}
    return {**scene, "animation": {"duration": len(values), "tracks": {path: track}}}


@pytest.mark.filterwarnings("ignore:.*has no effect")
@pytest.mark.parametrize(
    ("path", "first", "second"),
    [
        ("layers.spots.shape", "disc", "cross"),
        ("layers.spots.color", "red", "auto"),
        ("layers.spots.width", 0.2, {"by": "random", "range": [0.2, 0.9]}),
        ("layers.spots.hidden", True, False),
        ("layers.spots.of", "visited", "board"),
        ("layers.spots.mark", "dots", "cells"),
        ("layers.1", "pieces", {"mark": "dots", "color": {"by": "noise(x, y)"}}),
        ("layers.path.color.by", "auto", "noise(x / 2, y / 2)"),
        ("layers.path.where", "random < 0.5", "all"),
        ("layers.path.of", "moves", "spiral"),
        ("layers.path.glow", "none", "2px"),
        ("overlay.text.text", "{moves}", "Two"),
        ("overlay.text.font", "sans", "serif"),
        ("overlay", [], [{"text": "Two", "size": "30%"}]),
        ("canvas.background", "white", "auto"),
        ("canvas.clip", "none", "circle"),
        ("symmetry", "none", {"copies": 3, "mirror": True}),
        ("canvas.wrap", False, "half-drop"),
        ("canvas", {"background": "white"}, {"margin": "20%"}),
        ("camera", {"span": 4}, {"rotate": 0.25, "span": 9}),
    ],
)
def test_each_side_of_a_switch_is_the_scene_with_that_value_typed(path, first, second):
    # An automatic camera would fit every copy all through the film.
    scene = {**BASE, "camera": {"span": 4}} if path in ("symmetry", "canvas.wrap") else BASE
    frames = film(switching(path, first, second, scene=scene), 1, 40)
    assert np.abs(frames[0] - frames[1]).max() > 30
    for frame, value in zip(frames, (first, second), strict=True):
        assert np.abs(frame - picture({**scene, "set": {path: value}}, 40)).mean() < 0.4


def test_a_switch_can_bring_in_the_clock_and_other_tracks_move_what_it_brings():
    scene = {**LINE, "layers": [{"mark": "cells", "color": "white", "opacity": {"range": [0, 1]}}]}
    tracks = {
        "layers.cells.opacity.range": [[0, 0.5], [0, 0.5]],
        "layers.cells.opacity": {
            0: {"by": "x"},
            0.1: {"value": {"by": "progress", "domain": [0, 1]}, "ease": "step"},
        },
    }
    frames = film({**scene, "animation": {"duration": 1, "tracks": tracks}}, 5)
    levels = [at(frame, 0, 0, 10, (4.5, 0))[0] for frame in frames]
    assert levels == pytest.approx([0, 32, 64, 96, 128], abs=1)


def test_a_switch_reaches_every_panel_through_every_shot():
    scene = {**LINE, "layers": [{"mark": "cells", "color": "white"}], "panels": [{}, {}]}
    scene = switching("layers.cells.where", "x < 0", "x < 0", "x >= 0", scene=scene)
    frames = film({**scene, "shots": [{"duration": 1}, {"duration": 2}]}, 1, 80)
    assert [(frame[:, :40, 0].max(), frame[:, 40:, 0].max()) for frame in frames] == [
        (0, 0),
        (0, 0),
        (255, 255),
    ]


@pytest.mark.parametrize(
    ("path", "values", "message"),
    [
        ("layers.spots.shape", ["disc", "dics"], 'did you mean "disc"'),
        ("layers.spots.mark", ["dots", "dost"], 'did you mean "dots"'),
        ("layers.path.color.by", ["x", "data"], "reads data, and none is given"),
        ("layers.path.color.domain", ["auto", [1, 1]], "two different ends"),
        ("overlay.text.text", ["One", "{movse}"], "movse"),
        ("overlay.text.below", ["none", "title"], "title"),
        ("layers", [["path"], ["dots"]], "hidden"),
        ("seed", [1, 2], "cannot change during a film"),
    ],
)
def test_every_value_is_checked_before_the_film_starts(path, values, message):
    assert message in run(save(switching(path, *values)), "--check", status=2).stderr


def test_a_track_must_suit_all_that_is_switched_in_and_words_need_a_step():
    scene = switching("layers.path.color", {"wave": 9}, "red")
    scene["layers"] = [{"mark": "path"}]
    scene["animation"]["tracks"]["layers.path.color.wave.phase"] = [0, 1]
    assert "has no" in run(save(scene), "--check", status=2).stderr
    scene["animation"]["tracks"] = {"layers.path.of": ["moves", "spiral"]}
    assert "ease: step" in run(save(scene), "--check", status=2).stderr


def test_a_setting_that_only_a_later_value_uses_gets_no_warning():
    assert (
        "seed" not in run(save(switching("layers.path.color.by", "x", "random")), "--check").stderr
    )


def test_a_file_in_a_track_travels_with_the_scene_and_is_named_by_hash_in_its_recipe():
    for name in ("red", "blue"):
        Image.new("RGB", (2, 2), name).save(f"{name}.png")
    scene = {
        "simulation": {"limit": 1},
        "layers": [{"mark": "image", "file": "red.png", "size": "cover"}],
    }
    scene = switching("layers.image.file", "red.png", "blue.png", scene=scene)
    loaded = load({**scene, "outputs": [{"format": "png", "size": 8, "time": 1}]})
    (written,) = render.write(loaded, "first.png")
    run(written, "-o", "again.png")
    assert pixels("again.png")[4, 4].tolist() == [0, 0, 255]
    assert str(Path.cwd()) not in str(loaded._scene.portable())

    sent = pickle.loads(pickle.dumps(loaded._scene))
    for asset in sent.assets():
        asset.supply(asset.path.read_bytes())
    Path("blue.png").unlink()
    (frame,) = SceneRenderer(sent).frames(Page(8, 8), 1, [1], 1)
    assert frame[4, 4].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize("path", ["layers.cells.color.palette", "layers.cells.color"])
def test_palettes_of_different_lengths_are_blended_in_oklab(path):
    scene = {**LINE, "layers": [{"mark": "cells", "color": {"by": "manhattan"}}]}
    tracks = {path: [["black", "white"], ["white", "white", "white"]]}
    middle = picture({**scene, "animation": {"duration": 2, "tracks": tracks}}, 20, time=1)
    # A lightness of 0.5 is an eighth of the light, which sRGB encodes as 99.
    assert [at(middle, x, 0, 10, (4.5, 0))[0] for x in (0, 9)] == [99, 255]


def test_named_palettes_and_ranges_of_hues_blend_from_exactly_one_to_exactly_the_other():
    def scene(palette):
        return {**LINE, "layers": [{"mark": "cells", "color": {"by": "x", "palette": palette}}]}

    animation = {"duration": 1, "tracks": {"layers.cells.color.palette": ["classic", "ember"]}}
    frames = film({**scene("night"), "animation": animation}, 9)
    assert np.array_equal(frames[0], picture(scene("classic"), 20))
    assert np.array_equal(frames[-1], picture(scene("ember"), 20))
    assert 0 < np.abs(np.diff(frames, axis=0)).max() < 0.5 * np.abs(frames[0] - frames[-1]).max()
