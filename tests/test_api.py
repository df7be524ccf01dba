"""The Python API."""

import io
from pathlib import Path

import numpy as np
import pytest
from helpers import FIRST_SQUARES, pixels, run

import render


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
