"""A camera whose centre or span is `shown` fits what is revealed so far."""

import numpy as np
import pytest

from render.draw.viewport import Page
from render.engine.scene import SceneRenderer
from tests.support.helpers import load, picture, resolved, run, save
from tests.support.small_films import LINE

BOTH = {"center": "shown", "span": "shown"}
PAGE = Page(300, 200)


def views(camera, simulation, **tracks):
    """Each frame's view, and the pixels of the squares that it reveals, as 200 steps are shown."""
    animation = {"duration": 4, "tracks": {"reveal": [0, 200], **tracks}}
    scene = {"simulation": simulation, "camera": camera, "animation": animation}
    renderer = SceneRenderer(load(scene)._scene)
    for frame, seconds in enumerate(renderer.timeline.frame_times(25)):
        (cue,) = renderer.timeline.at(seconds, 25)
        view = renderer.shot(0, 25).view(PAGE, cue.now)
        count = max(1, 200 * frame // 99 + renderer.run.starts)
        yield view, view.to_page(renderer.run.points[:count])


def is_inside_margins(pixels):
    return bool(((pixels >= 20) & (pixels <= np.array(PAGE.size) - 20)).all())


def test_a_still_fits_what_is_revealed_as_auto_fits_a_run_that_ends_there():
    part = {**LINE, "camera": BOTH, "reveal": 4}
    part["layers"] = [{"mark": "dots", "color": "white"}]
    whole = {
        **part,
        "camera": {},
        "simulation": {"kind": "route", "cells": [[x, 0] for x in range(5)]},
    }
    assert np.abs(picture(part, 50) - picture(whole, 50)).max() <= 1
    assert resolved(part)["camera"]["span"] == "shown"


@pytest.mark.parametrize(
    ("camera", "simulation", "tracks"),
    [
        (BOTH, {"limit": 200}, {}),
        ({**BOTH, "rotate": 0.1}, {"limit": 200, "board": "hex"}, {}),
        (BOTH, {"limit": 200}, {"camera.rotate": [0, 0.3]}),
        ({"span": "shown", "center": [6, 2]}, {"limit": 200}, {}),
        (BOTH, {"kind": "factions", "board": {"size": 21}}, {}),
    ],
)
def test_a_film_keeps_all_that_is_revealed_in_view_and_zooms_smoothly(camera, simulation, tracks):
    frames = list(views(camera, simulation, **tracks))
    assert all(is_inside_margins(pixels) for _, pixels in frames)
    zoom = np.log([view.cell_size for view, _ in frames])
    assert zoom[0] - zoom[-1] > 0.25
    assert np.abs(np.diff(zoom, 2)).max() < 0.012
    assert np.abs(frames[-1][1] - (150, 100))[:, 1].max() > 65


def test_a_close_camera_leaves_the_middle_to_keep_the_newest_move():
    frames = list(views({"center": "shown", "span": 8}, {"limit": 200}))
    assert all(
        view.cell_size == 25 and (np.abs(pixels[-1] - (150, 100)) < (150, 100)).all()
        for view, pixels in frames
    )


def test_a_keyframe_can_be_shown():
    frames = list(views({}, {"limit": 400}, **{"camera.span": [5, "shown"]}))
    assert frames[0][0].cell_size == 40
    assert is_inside_margins(frames[-1][1])


def test_it_fits_every_copy_of_a_symmetry():
    scene = {**LINE, "camera": BOTH, "reveal": 4, "symmetry": {"copies": 2, "center": [-1, 0]}}
    scene["layers"] = [{"mark": "cells", "color": "white"}]
    # The squares from -6 to 4 lie between margins of 10%.
    lit = np.flatnonzero(picture(scene, 110)[55, :, 0] > 128)
    assert (lit[0], lit[-1]) == (11, 98)


def test_a_near_miss_is_named():
    assert "shown" in run(save({"camera": {"span": "show"}}), "--check", status=2).stderr
