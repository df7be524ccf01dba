"""Keyframes, shots and timed layers take effect on the right frames."""

import gc
import re
import weakref
from pathlib import Path

import numpy as np
import pytest

import render
from render.sim.walk.simulation import Walk
from tests.support.helpers import files, folder_of_frames, load, resolved, run, save, video

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BARE = {"simulation": {"limit": 5}, "layers": [], "canvas": {"background": "black"}}
SHEET = {"mark": "cells", "color": "red"}
CLOSE = {"span": 1, "center": [0, 0]}


def film(scene, fps=4, size=8):
    outputs = [{"format": "frames", "fps": fps, "size": size}]
    (path,) = render.write(render.load({**BARE, **scene, "outputs": outputs}))
    return folder_of_frames(path)


def reds(scene, fps=4):
    return film(scene, fps)[:, 4, 4, 0].tolist()


def flat(red, duration, **more):
    return {"canvas": {"background": [red, 0, 0]}, "duration": duration, **more}


def sheet_with(track, duration, **animation):
    tracks = {"layers.cells.opacity": track}
    animation = {"duration": duration, "tracks": tracks, **animation}
    return {"camera": CLOSE, "layers": [SHEET], "animation": animation}


def test_a_value_arrives_on_the_frame_that_its_key_names():
    track = {0.5: 0, 1.5: 0.8, 2: {"value": 0.4, "ease": "step"}}
    assert reds(sheet_with(track, 2.5)) == [0, 0, 0, 51, 102, 153, 204, 204, 102, 102]


def test_an_ease_shapes_the_gap_that_ends_on_it_and_the_last_frame_is_the_very_end():
    track = {0: 0, 1: {"value": 1, "ease": "in"}, 2: 0}
    cubic = [round(255 * (k / 4) ** 3) for k in range(4)]
    assert reds(sheet_with(track, 2)) == pytest.approx([*cubic, 255, 191, 128, 0], abs=1)


def test_hold_does_not_rescale_keyframes():
    assert reds(sheet_with({0: 0, 1: 0.8}, 2, hold=1))[:5] == [0, 51, 102, 153, 204]


@pytest.mark.slow
def test_a_cut_falls_between_the_right_two_frames():
    assert reds({"shots": [flat(10, 0.5), flat(20, 0.6), flat(30, 0.4)]}) == [
        10,
        10,
        20,
        20,
        20,
        30,
    ]


@pytest.mark.slow
def test_a_dissolve_is_even_and_its_middle_is_the_mean_of_its_ends():
    shots = [flat(200, 0.5), flat(40, 1.5, dissolve=1)]
    assert reds({"shots": shots}) == [200, 200, 200, 160, 120, 80, 40, 40]


@pytest.mark.slow
def test_the_shot_before_a_dissolve_holds_or_goes_on_looping():
    def fading(loop):
        first = sheet_with([0, 0.8], 1, loop=loop)
        return reds({"shots": [first, flat(0, 1, dissolve=1)]})[4:7]

    assert fading(False) == [204, 153, 102]
    assert fading(True) == pytest.approx([0, 51 * 0.75, 102 * 0.5], abs=1)


@pytest.mark.slow
def test_the_scenes_tracks_span_the_film_and_a_shots_own_win():
    tracked = {"duration": 0.5, "animation": {"tracks": {"layers.cells.opacity": {0: 1}}}}
    scene = sheet_with({0: 0, 1.25: 1}, 1.5)
    assert reds({**scene, "shots": [{"duration": 0.5}, tracked, {"duration": 0.5}]}) == [
        0,
        51,
        255,
        255,
        204,
        255,
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ({"from": 0.5, "until": 1}, [0, 0, 255, 255, 0, 0, 0, 0]),
        ({"from": 0.25, "until": 1.5, "fade": 0.5}, [0, 0, 128, 255, 255, 128, 0, 0]),
        ({"from": 1.5, "until": 2}, [0, 0, 0, 0, 0, 0, 255, 255]),
    ],
)
def test_a_layer_comes_and_goes_on_the_films_clock(times, expected):
    scene = {"camera": CLOSE, "layers": [{**SHEET, **times}]}
    assert reds({**scene, "animation": {"duration": 2}}) == pytest.approx(expected, abs=1)
    shots = [{"duration": 0.75}, {"duration": 1.25}]
    assert reds({**scene, "shots": shots}) == pytest.approx(expected, abs=1)


@pytest.mark.slow
def test_times_written_in_a_shot_count_from_its_start():
    shot = {"duration": 1, "layers": [{**SHEET, "from": 0.5}]}
    assert reds({"camera": CLOSE, "shots": [{"duration": 0.5}, shot]}) == [0, 0, 0, 0, 255, 255]


def test_a_still_with_no_time_leaves_out_shots_and_layers_that_go():
    scene = {
        **BARE,
        "camera": CLOSE,
        "layers": [{**SHEET, "until": 1}],
        "shots": [flat(9, 1), flat(70, 1)],
    }
    shown = [render.frame(render.load(scene), 8, time)[4, 4, 0] for time in (None, 0.5, 1.5)]
    assert shown == [0, 255, 70]


@pytest.mark.slow
def test_a_shot_is_played_when_first_needed_and_then_dropped(monkeypatch):
    played, play = [], Walk.run

    def noted(walk):
        gc.collect()
        # The scene's own, and the shot that is just ending.
        assert sum(reference() is not None for _, reference in played) <= 2
        result = play(walk)
        played.append((walk.limit, weakref.ref(result)))
        return result

    monkeypatch.setattr(Walk, "run", noted)
    shots = [{"duration": 0.5, "simulation": {"limit": n}} for n in (5, 6, 6, 7, 8, 9)]
    film({"layers": ["path"], "shots": shots})
    assert [limit for limit, _ in played] == [5, 6, 7, 8, 9]


def test_a_range_is_those_frames_under_another_name():
    save({**BARE, "shots": [flat(0, 1), flat(100, 1), flat(200, 1)]})
    run("scene.yaml", "--format", "mp4", "--size", 32, "--range", "1.5-2.5")
    (name,) = files("output")
    assert name != "scene.mp4"
    assert video(f"output/{name}")[:, 9, 9, 0] == pytest.approx([100] * 15 + [200] * 15, abs=3)
    assert "3 s" in run("scene.yaml", "--format", "mp4", "--range", "5-6", status=2).stderr


@pytest.mark.slow
def test_shots_work_in_recipes_print_sweeps_and_drafts():
    scene = render.load("reel")
    assert resolved(scene.to_yaml()) == resolved(scene)
    shots = [flat(0, 0.2), {"duration": 0.2, "name": "b", "layers": ["path"], "dissolve": 0.1}]
    sweep = {"shots.b.canvas.background": ["red", "blue"]}
    save({**BARE, "shots": shots, "sweep": sweep, "outputs": {"format": "mp4", "size": 64}})
    run("scene.yaml", "--jobs", 2)
    (blue,) = Path("output/scene").glob("*blue.mp4")
    assert video(blue)[-1, 0, 0, :3] == pytest.approx([0, 0, 255], abs=4)
    (again,) = render.write(render.load(blue), "again.mp4")
    assert np.array_equal(video(again), video(blue))
    run(blue, "--draft", "-o", "draft.mp4")
    assert video("draft.mp4")[-1, 0, 0, :3] == pytest.approx([0, 0, 255], abs=4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("animation: {tracks: {reveal: {2: 0, 1: 5}}}", "out of order.*from the earliest"),
        ("animation: {duration: 3, tracks: {reveal: {0: 0, 4: 5}}}", "after the end.*longer"),
        ("animation: {duration: 3, captions: {4: Late}}", "after the end"),
        ("shots: [{duration: 1}, {duration: 1, dissolve: 2}]", "longer than its shot.*1 at most"),
        ("shots: [{duration: 1, layers: [{mark: path, fade: 2}]}]", "fade is longer.*shorter"),
        ("shots: [{duration: 1, layers: [{mark: path, from: 2}]}]", "after the end"),
        ("shots: [{duration: 1, outputs: gif}]", "outputs"),
        ("sound: gone.mp3", "gone.mp3"),
        ("sound: scene.yaml", "sound that ffmpeg can play"),
    ],
)
def test_refusals_name_the_line_and_the_fix(text, words):
    with pytest.raises(render.SceneError) as caught:
        load(f"version: 1\n{text}")
    assert re.search(rf"(?s)scene.yaml:2:.*{words}", str(caught.value))
