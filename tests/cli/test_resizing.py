"""--size says when it leaves lengths in mm or pt out of proportion."""

import re

import numpy as np
import pytest

from tests.support.helpers import pixels, run, save

SCENE = """
simulation: {limit: 0}
canvas: {background: black}
layers: [{mark: dots, width: 72pt, color: white}]
outputs: [json, {format: %s, size: 4x4in, dpi: 50}]
"""


@pytest.mark.parametrize("source", ["png", "pdf", "recipe"])
def test_following_the_warning_keeps_the_proportions(source):
    scene = save(SCENE % source.replace("recipe", "png"))
    if source == "recipe":
        run(scene)
        scene = "output/scene.png"
    command = [scene, "--size", "80", "-o", "small.png"]
    hint = re.search(r"--set (\S+=0.4),", run(*command).stderr)[1]
    assert "warning" not in run(*command, "--set", hint).stderr
    # The dot is one inch of four.
    assert np.count_nonzero(pixels("small.png")[40, :, 0] > 128) == 20


def test_there_is_no_warning_if_the_proportions_hold():
    assert "warning" not in run(save(SCENE % "png"), "--size", "190").stderr
    assert "warning" not in run(save(SCENE.replace("72pt", "1") % "png"), "--size", "80").stderr


def test_lengths_in_pixels_get_the_warning_too():
    scene = save("{layers: [{width: 8px}], outputs: {format: png, size: 1000}}")
    assert "outputs.0.scale=0.1," in run(scene, "--size", 100, "--check").stderr
    assert (
        "warning" not in run(scene, "--size", 100, "--check", "--set", "outputs.0.scale=0.1").stderr
    )
