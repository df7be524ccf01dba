"""The Python API loads, plays, draws and writes scenes, and reports errors to its caller."""

import io
import json
from pathlib import Path

import numpy as np
import pytest

import render
from tests.support.helpers import (
    FIRST_SQUARES,
    pixels,
    run,
    warnings_of,
)


def test_load_simulate_frame_and_write():
    scene = render.load("wavy", {"layers.path.width": 0.1})
    result = render.simulate(scene)
    assert (result.facts["last"], result.labels[:3].tolist()) == (2084, [1, 10, 3])
    assert list(map(tuple, result.cells[:8].tolist())) == FIRST_SQUARES
    image = render.frame(scene, (90, 60))
    assert (image.shape, image.dtype) == ((60, 90, 4), np.uint8)
    assert render.write(scene, "art/", size="90x60", formats=["png"]) == [Path("art/wavy.png")]
    run("wavy", "--set", "layers.path.width=0.1", "--size", "90x60", "-o", "command.png")
    assert np.array_equal(image, pixels("art/wavy.png", "RGBA"))
    assert Path("command.png").read_bytes() == Path("art/wavy.png").read_bytes()


def test_set_leaves_the_original_alone():
    scene = render.load("wavy")
    render.simulate(scene)
    camel = scene.set({"simulation.piece": "camel"})
    assert [render.simulate(s).facts["last"] for s in (camel, scene)] == [7081, 2084]


def test_errors_and_warnings_reach_the_caller():
    with pytest.raises(render.SceneError, match="did you mean"):
        render.load({"simulaton": "walk"})
    with pytest.warns(UserWarning, match="nothing moves"):
        render.write(render.load({"simulation": {"limit": 3}}), "still.gif", size=8)


def test_a_scene_shows_its_picture_in_a_notebook():
    scene = render.load("poster")
    assert np.array_equal(
        pixels(io.BytesIO(scene._repr_png_()), "RGBA"), render.frame(scene, "509x720")
    )


def test_the_api_takes_arrays_ranges_and_tuples():
    scene = {
        "camera": {"center": np.array([1.5, 2]), "span": np.float32(9)},
        "layers": [{"arrow": np.True_}],
    }
    scene["sweep"] = {"simulation.limit": range(1, 3), "reveal": np.linspace(0, 1, 2)}
    assert render.load(scene) == render.load(
        json.loads(json.dumps(scene, default=lambda v: np.array(v).tolist()))
    )
    (path,) = render.write(render.load("walk-5"), "a.png", size=(300, 200))
    assert np.array_equal(pixels(path, "RGBA"), render.frame("walk-5", np.array([300, 200])))
    with pytest.raises(render.SceneError, match="over the limit"):
        render.load({"sweep": {"reveal": range(10**12)}})


def test_the_api_loads_a_scene_that_it_is_given_by_name():
    assert np.array_equal(render.frame("wavy", 50), render.frame(render.load("wavy"), 50))
    assert render.simulate("wavy").facts["last"] == 2084
    assert warnings_of(lambda: render.write({"reveal": 3}, "a.json")) == []
