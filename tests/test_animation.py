"""The timeline, by the frames that it gives before any encoder."""

import numpy as np
import pytest
from helpers import FIRST_SQUARES, at, folder_of_frames, load, picture

import render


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


def test_spans_change_geometrically():
    scene = {"simulation": {"limit": 0}, "layers": [{"mark": "cells", "color": "white"}]}
    scene["animation"] = {"duration": 2, "tracks": {"camera.span": [2, 50]}}
    assert (picture(scene, 200, 1)[100, :, 0] == 255).sum() == 200 / 10


def test_the_camera_holds_still_through_a_reveal():
    layers = [{"mark": "dots", "at": "start", "color": "white", "width": 4}]
    frames = film(
        {"layers": layers, "animation": {"duration": 0.3, "tracks": {"reveal": [0, "100%"]}}}, 60
    )
    assert frames[0, ..., 0].max() == 255
    assert (frames == frames[0]).all()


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


def test_a_following_camera_stays_near_the_walker_without_jerks():
    layers = [{"mark": "dots", "at": "start", "color": "white", "width": 1}]
    scene = {"simulation": {"limit": 7}, "canvas": {"background": "black"}, "layers": layers}
    scene["camera"] = {"center": "follow", "span": 10}
    scene["animation"] = {"duration": 7, "tracks": {"reveal": [0, 7]}}
    light = film(scene, 200, fps=20)[..., 0].astype(float)
    places = np.arange(200) + 0.5 - 100
    # The start's dot appears to move opposite to the camera.
    x, y = ((light.sum(axis=axis) @ places) / light.sum(axis=(1, 2)) / 20 for axis in (1, 2))
    camera = np.stack([-x, y], axis=1)
    walker = np.stack(
        [np.interp(np.linspace(0, 7, 140), range(8), c) for c in np.transpose(FIRST_SQUARES)], 1
    )
    assert np.abs(camera - walker)[[0, -1]].max() < 0.02
    assert np.abs(camera - walker).max() < 1.2
    jolt = [np.abs(np.diff(route, 2, axis=0)).max() for route in (camera, walker)]
    assert jolt[0] < jolt[1] / 8
