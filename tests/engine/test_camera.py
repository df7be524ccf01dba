"""The camera fits, follows, pans and zooms as the scene asks."""

import numpy as np
import pytest

import render
from tests.support.helpers import (
    FIRST_SQUARES,
    at,
    folder_of_frames,
    load,
    picture,
)
from tests.support.marks import WHITE, ink, scene


def film(scene, size=8, fps=10):
    scene = load({**scene, "outputs": [{"format": "frames", "size": size, "fps": fps}]})
    return folder_of_frames(*render.write(scene))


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


@pytest.mark.slow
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


def test_the_camera_fits_the_run_and_never_stretches():
    board = {"simulation": {"board": {"size": 5}}, "layers": [{"mark": "cells", "of": "board"}]}
    assert ink(picture(board, "200x200")) == (20, 20, 180, 180)
    assert ink(picture(board, "400x200")) == (120, 20, 280, 180)
    assert ink(picture({**board, "camera": {"span": 10}}, "200x400")) == (50, 150, 150, 250)


def test_a_view_from_very_close_still_draws():
    image = picture(
        scene(
            {"color": "white", "width": 0.01},
            simulation={"piece": [1000, 1000], "limit": 1},
            span=0.1,
        ),
        2000,
    )
    assert at(image, 0.03, 0.03, 0.1).tolist() == WHITE


pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BARE = {"simulation": {"limit": 5}, "layers": [], "canvas": {"background": "black"}}


def spot(tracks, time, **more):
    """Where the walk's last square is, in shares of the picture."""
    layers = [{"mark": "dots", "at": "end", "color": "red", "width": "9px"}]
    scene = {**BARE, "layers": layers, "animation": {"duration": 2, "tracks": tracks}, **more}
    rows, columns = np.nonzero(render.frame(render.load(scene), 200, time)[..., 0] > 128)
    return np.array([columns.mean() + 0.5, rows.mean() + 0.5]) / 200


def test_the_camera_blends_between_any_two_centres():
    # The knight's fifth move lands on (0, 1), and square 10 is at (2, -1).
    tracks = {"camera.center": {0: "follow", 2: {"label": 10}}}
    places = [spot(tracks, time, camera={"span": 10}) for time in (0, 1, 2)]
    assert np.array(places) == pytest.approx(
        np.array([[0.5, 0.5], [0.4, 0.4], [0.3, 0.3]]), abs=0.005
    )


def test_a_long_zoom_and_pan_keeps_its_subject_in_view():
    tracks = {"camera.center": {0: "end", 2: "auto"}, "camera.span": {0: 1, 2: "auto"}}
    places = np.array([spot(tracks, time, simulation="walk") for time in np.linspace(0, 2, 9)])
    assert ((places > 0.08) & (places < 0.92)).all()
    assert places[-1] == pytest.approx(spot({}, None, simulation="walk"), abs=0.005)


ON_BLACK = {"canvas": {"background": "black"}}


@pytest.mark.parametrize(
    "layers",
    [
        [{"mark": "path", "reveal": "100%"}, "pieces"],
        [{"mark": "path", "reveal": "100%"}, "path"],
        [{"mark": "dots", "reveal": "100%"}, "path"],
        [{"mark": "text", "reveal": 99, "text": "{step}"}, "cells"],
    ],
)
def test_the_camera_follows_the_walker_that_is_shown(layers):
    scene = {"simulation": {"limit": 400}, "reveal": 3, "layers": layers}
    following = picture({**scene, "camera": {"center": "follow", "span": 7}})
    assert np.array_equal(
        following, picture({**scene, "camera": {"center": list(FIRST_SQUARES[3]), "span": 7}})
    )


@pytest.mark.parametrize("board", ["spiral", "hex"])
@pytest.mark.parametrize(
    "keys", [{"width": 0.99, "color": "white"}, {"color": {"palette": "viridis"}}]
)
def test_an_endless_board_fills_the_view(board, keys):
    layers = [{"mark": "cells", "of": "board", **keys}]
    scene = {**ON_BLACK, "simulation": {"limit": 10, "board": board}, "camera": {"span": 21}}
    assert picture({**scene, "layers": layers})[..., :3].any(axis=-1).mean() > 0.99
