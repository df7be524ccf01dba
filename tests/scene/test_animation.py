"""Tracks give each frame the right values, judged before any encoder."""

import numpy as np
import pytest

import render
from tests.support.helpers import at, folder_of_frames, load, picture


def film(scene, size=8, fps=10):
    scene = load({**scene, "outputs": [{"format": "frames", "size": size, "fps": fps}]})
    return folder_of_frames(*render.write(scene))


def greys(values, **animation):
    """One track, read off as the brightness of each frame."""
    layers = [{"mark": "cells", "color": "white"}]
    scene = {"simulation": {"limit": 0}, "canvas": {"background": "black"}, "layers": layers}
    frames = film({**scene, "animation": {**animation, "tracks": {"layers.cells.opacity": values}}})
    return (frames[:, 4, 4, 0] / 255).tolist()


@pytest.mark.parametrize(
    ("animation", "expected"),
    [
        ({"duration": 0.5}, [0, 1 / 4, 2 / 4, 3 / 4, 1]),
        ({"duration": 0.5, "loop": True}, [0, 1 / 5, 2 / 5, 3 / 5, 4 / 5]),
        ({"duration": 0.5, "hold": 0.2}, [0, 1 / 2, 1, 1, 1]),
        ({"duration": 0.5, "hold": 0.2, "loop": True}, [0, 1 / 2, 1, 1, 1]),
        ({"duration": 0.26}, [0, 1 / 2, 1]),
    ],
)
def test_which_moment_each_frame_shows(animation, expected):
    assert greys([0, 1], **animation) == pytest.approx(expected, abs=0.005)


def test_values_are_evenly_spaced_and_eased():
    assert greys([0, 1, 0.5], duration=0.5) == pytest.approx([0, 0.5, 1, 0.75, 0.5], abs=0.005)
    eased = greys({"values": [0, 1], "ease": "in-out"}, duration=0.4)
    assert eased == pytest.approx([0, 0.25, 0.75, 1], abs=0.005)


@pytest.mark.slow
def test_the_wavy_loop_closes_with_an_ordinary_step():
    scene = render.load("wavy", {"outputs": [{"format": "frames", "size": 160}]})
    frames = folder_of_frames(*render.write(scene))
    steps = np.abs(frames - np.roll(frames, -1, axis=0)).mean(axis=(1, 2, 3))
    assert len(steps) == 180
    assert steps[-1] == pytest.approx((steps[0] + steps[-2]) / 2, rel=0.05)


def test_a_still_shows_the_scenes_own_values_unless_given_a_time():
    scene = {"layers": [], "canvas": {"background": "red"}}
    scene["animation"] = {"duration": 4, "tracks": {"canvas.background": ["black", "white"]}}
    levels = [picture(scene, 4, time)[0, 0].tolist() for time in (None, 0, 2, 4)]
    assert levels == [[255, 0, 0, 255], [0, 0, 0, 255], [99, 99, 99, 255], [255] * 4]


def test_an_exponential_reveal_starts_slowly_and_reaches_the_end():
    scene = {
        "camera": {"center": [0, 0], "span": 60},
        "layers": [{"mark": "cells", "color": "white"}],
    }
    reveal = {"values": [0, "100%"], "ease": "exponential"}
    scene["animation"] = {"duration": 14, "tracks": {"reveal": reveal}}
    squares = [(picture(scene, 120, time)[..., 0] > 200).sum() for time in (0, 1, 14)]
    assert squares[1] < 4 * squares[0]
    assert at(picture(scene, 600, 14), 10, 23, 60)[0] == 255
