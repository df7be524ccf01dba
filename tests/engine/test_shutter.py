"""Motion blur is the mean of an exposure in linear light, within one shot."""

import numpy as np
import pytest

from render.draw.frame_cache import compositor, workload
from tests.support.helpers import run, save
from tests.support.small_films import LINE, film


def linear(levels):
    srgb = np.asarray(levels) / 255
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def sliding_square(shutter, background="black"):
    """A white square, four pixels wide, that crosses 32 pixels in each of two frames."""
    layer = {"mark": "dots", "at": "start", "shape": "square", "width": 1, "color": "white"}
    tracks = {"camera.center": [[8, 0], [-8, 0]]}
    scene = {
        **LINE,
        "layers": [layer],
        "camera": {"span": 20},
        "canvas": {"background": background},
    }
    return film(
        {**scene, "animation": {"duration": 1, "loop": True, "shutter": shutter, "tracks": tracks}},
        2,
        80,
    )


@pytest.mark.parametrize("shutter", [0.5, 1])
def test_a_fast_square_leaves_an_even_streak_with_no_ghosts(shutter):
    length = round(32 * shutter)
    row = linear(sliding_square(shutter)[0, 40, :, 0])
    streak = row[11 : 5 + length]
    assert np.ptp(streak) < 0.004
    # A pixel is wholly covered over three pixels of travel, and partly over two more.
    partly = 2 * linear(np.linspace(0, 255, 999)).mean()
    assert 3 + partly - 0.1 < streak.mean() * length < 4.1
    assert not row[:5].any() and not row[11 + length :].any()


def test_on_a_clear_background_the_streak_is_faint_and_not_grey():
    streak = sliding_square(1, "transparent")[0, 40, 11:37]
    assert (streak[:, :3] >= 250).all()
    assert streak[:, 3] == pytest.approx([255 * 4 / 32] * 26, abs=2)


def flashing(where, **animation):
    layer = {"mark": "cells", "of": "board", "shades": ["white", "white"], "where": where}
    return {**LINE, "layers": [layer], "animation": {"duration": 1, "shutter": 1, **animation}}


def test_half_white_and_half_black_is_half_the_light():
    frames = film(flashing("time >= 0.375"), 4, 10)
    assert frames[:, 5, 5, 0] == pytest.approx([0, 188, 255, 255], abs=4)


def test_a_flicker_in_step_with_the_first_samples_is_still_found():
    frames = film(flashing("(time * 8 + 0.25) % 1 < 0.5", loop=True), 2, 10)
    assert frames[:, 5, 5, 0] == pytest.approx([188, 188], abs=6)


def test_it_never_mixes_across_a_cut_and_a_shot_can_turn_it_off():
    scene = flashing("time >= 0.125")
    del scene["animation"]["duration"]
    shots = [{"duration": 0.6}, {"duration": 0.4, "layers": []}, {"duration": 0.5}]
    shots.append({"duration": 0.5, "animation": {"shutter": 0}})
    levels = film({**scene, "shots": shots}, 4, 10)[:, 5, 5, 0]
    assert levels == pytest.approx([188, 255, 255, 0, 188, 255, 0, 255], abs=4)
    assert (levels[2], levels[3]) == (255, 0)


def test_frames_in_which_nothing_moves_are_painted_once(monkeypatch):
    painted = []
    solid_pixels = compositor.solid_pixels
    monkeypatch.setattr(
        compositor, "solid_pixels", lambda *given: painted.append(1) or solid_pixels(*given)
    )
    tracks = {"reveal": {0: 3, 0.5: {"value": 6, "ease": "step"}, 0.75: 6}}
    scene = {**LINE, "layers": ["dots"], "animation": {"duration": 1, "tracks": tracks}}
    sharp = film(scene, 8)
    painted.clear()
    scene["animation"]["shutter"] = 1
    assert np.array_equal(film(scene, 8), sharp)
    assert len(painted) == 2


@pytest.mark.parametrize(("ease", "is_more"), [("step", False), ("linear", True)])
def test_only_motion_in_an_exposure_counts_towards_loading_the_compiler(monkeypatch, ease, is_more):
    counts = []
    choose = workload.choose_rasteriser
    monkeypatch.setattr(
        workload,
        "choose_rasteriser",
        lambda samples, pictures: counts.append(pictures) or choose(samples, pictures),
    )
    tracks = {"reveal": {0: 3, 0.5: 4, 1: 6, "ease": ease}}
    film({**LINE, "animation": {"duration": 1, "shutter": 0.25, "tracks": tracks}}, 4)
    assert (max(counts) > 4) == is_more


def test_a_shutter_with_no_film_gets_a_warning():
    done = run(save({**flashing("time > 0.5"), "outputs": ["png"]}), "--check")
    assert "animation.shutter has no effect" in done.stderr


def test_a_still_of_a_scene_that_has_a_film_gets_no_warning_of_its_shutter():
    done = run("wavy", "--set", "animation.shutter=0.5", "--format", "png", "--check")
    assert "shutter" not in done.stderr
