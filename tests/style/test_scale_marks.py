"""The marks `scale` and `frames`, and the facts `span` and `in_view`, which follow the camera."""

import math
import re
from pathlib import Path

import numpy as np
import pypdfium2
import pytest

import render
from tests.support.helpers import at, drawn_as, folder_of_frames, picture, run, save

RED = (255, 0, 0, 255)
WHITE = (255, 255, 255, 255)
BAR = {"mark": "scale", "length": "50%", "size": "10%", "color": "red"}
FRAMES = {"mark": "frames", "color": "red", "width": "1%", "text": ""}


def scene_of(layer, span=100, **settings):
    return {
        "simulation": {"limit": 1},
        "canvas": {"background": "white"},
        "camera": {"span": span, "center": [0, 0]},
        "layers": [layer],
        **settings,
    }


def game(size, **board):
    return {"kind": "factions", "board": {"size": size, **board}}


def words_in(scene, size=300):
    (path,) = render.write(render.load({**scene, "outputs": [{"format": "pdf", "size": size}]}))
    return " ".join(pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range().split())


def inked_width(image):
    columns = np.flatnonzero((image[..., 1] < 160).any(axis=0))
    return columns[-1] - columns[0]


@pytest.mark.parametrize(
    ("span", "cells", "label"),
    [
        (1.5, 0.5, "0.5 squares"),
        (3, 1, "1 square"),
        (99, 20, "20 squares"),
        (100, 50, "50 squares"),
        (3e6, 1e6, "1,000,000 squares"),
    ],
)
def test_the_bar_is_as_long_as_it_says(span, cells, label):
    assert words_in(scene_of(BAR, span)) == label
    image = picture(scene_of({**BAR, "text": ""}, span), 400)
    assert inked_width(image) == pytest.approx(400 * cells / span, abs=3)


@pytest.mark.parametrize("ending", ["pdf", "svg"])
def test_vector_files_show_the_same_bar_and_frames(ending):
    layers = [{**FRAMES, "text": "{width}", "size": "8%"}, {**BAR, "background": "black"}]
    scene = scene_of(None, 15, layers=layers)
    assert abs(drawn_as(ending, scene) - picture(scene)).mean() < 1


def test_an_overlays_bar_and_facts_measure_the_first_panel():
    panels = [{"box": [0, 0.5, 0.5, 0.5]}, {"box": [0.5, 0.5, 0.5, 0.5], "camera": {"span": 7}}]
    overlay = [BAR, {"text": "{span} {in_view}", "position": "center"}]
    scene = scene_of("path", 20, panels=panels, overlay=overlay)
    assert words_in(scene) == "20 squares 20 400"


def test_a_bar_on_hexagons_counts_them_and_takes_other_words():
    scene = scene_of(BAR, simulation={"board": "hex", "limit": 1})
    assert words_in(scene) == "50 hexagons"
    assert words_in(scene_of({**BAR, "text": "{length} Felder"})) == "50 Felder"


@pytest.mark.parametrize("layer", [BAR, {**FRAMES, "text": "{width}", "size": "9%"}])
def test_nothing_jumps_in_a_zoom_and_nothing_is_left_half_drawn(layer):
    # The span passes 40 and 100, where the bar changes, and where frames become too small.
    animation = {"duration": 1, "tracks": {"camera.span": {"values": [30, 101], "ease": "linear"}}}
    scene = scene_of(layer, animation=animation)
    run(save({**scene, "outputs": [{"format": "frames", "size": 100, "fps": 60}]}))
    film = folder_of_frames("output/scene.frames")
    ink = (255 - film[..., 1]).sum(axis=(1, 2))
    assert abs(np.diff(ink[:-1])).max() < 0.12 * ink.max()
    assert abs(film[-1] - picture(scene_of(layer, 101), 100)).mean() < 0.1


def test_a_bar_fades_as_in_a_still_whatever_the_frame_rate():
    # The middle frame of three is half way through the zoom, where a new bar is fading in.
    scene = scene_of(BAR, animation={"duration": 1, "tracks": {"camera.span": [30, 60]}})
    run(save({**scene, "outputs": [{"format": "frames", "size": 100, "fps": 3}]}))
    frame = folder_of_frames("output/scene.frames")[1]
    assert abs(frame - picture(scene, 100, 0.5)).max() <= 1


def test_a_pen_draws_them_in_one_colour_in_the_middle_of_a_fade():
    animation = {"duration": 1, "tracks": {"camera.span": [30, 60]}}
    outputs = [{"format": "svg", "size": "A6", "pens": True, "time": 0.45}]
    layers = [{**BAR, "size": "3%"}, {**FRAMES, "width": "0.2%"}]
    run(save(scene_of(None, layers=layers, animation=animation, outputs=outputs)))
    assert set(re.findall(r'stroke="(#\w+)"', Path("output/scene.svg").read_text())) == {"#ff0000"}


def test_frames_enclose_the_first_squares_of_the_spiral():
    image = picture(scene_of(FRAMES, 14), 280)
    for edge in (-4.5, -0.5, 0.5, 5.5):
        assert tuple(at(image, edge, 0, 14)) == tuple(at(image, 0, edge, 14)) == RED
    assert tuple(at(image, -5.5, 0, 14)) == tuple(at(image, 4.5, 0, 14)) == WHITE


def test_a_close_view_shows_the_edge_of_a_far_frame():
    center = [500_000, 3]
    image = picture(scene_of(FRAMES, camera={"span": 5, "center": center}), 300)
    assert tuple(at(image, 500_000.5, 3, 5, center)) == RED
    assert tuple(at(image, 500_000, 3, 5, center)) == WHITE


def test_frames_are_labelled_and_stop_at_the_edge_of_the_board():
    layer = {**FRAMES, "text": "{width}:{area:e}", "ratio": 4, "size": "1%"}
    scene = scene_of(layer, 300, simulation=game(99))
    assert words_in(scene) == "64:4.1 × 10³"
    assert words_in(scene_of({**layer, "ratio": 10}, 150)) == "10:10² 100:10⁴"


@pytest.mark.parametrize(
    ("settings", "size", "expected"),
    [
        ({}, "600x300", 2 * 20**2),
        ({"camera": {"span": 20, "rotate": 0.1}}, 300, 20**2),
        ({"canvas": {"margin": "25%", "clip": "margin"}}, 300, 10**2),
        ({"canvas": {"margin": 0, "clip": "circle"}}, 300, round(math.pi * 10**2)),
        ({"simulation": {"board": "hex", "limit": 1}}, 300, round(20**2 / math.sin(math.pi / 3))),
        ({"simulation": game(1)}, 300, 1),
        ({"simulation": game(10)}, 300, 100),
        ({"simulation": game(9, kind="hex")}, 300, 61),
        ({"simulation": game(99), "camera": {"span": 20, "center": [49.5, 0]}}, 300, 200),
        ({"simulation": game(99), "camera": {"span": 20, "center": [500, 0]}}, 300, 0),
        ({"simulation": game(99), "camera": {"span": 20, "lens": {"core": 3}}}, 300, 400),
        ({"simulation": {"board": "diagonal", "limit": 1}}, 300, round(10.5**2)),
    ],
)
def test_the_squares_in_view_are_counted(settings, size, expected):
    scene = scene_of({"mark": "text", "text": "{span} {in_view}"}, 20, **settings)
    assert words_in(scene, size) == f"20 {expected}"


def test_a_faction_called_span_keeps_its_fact():
    simulation = {**game(1), "factions": ["span", "other"]}
    assert words_in(scene_of({"mark": "text", "text": "{span}"}, simulation=simulation)) == "1"


def test_subtitles_follow_the_camera_of_the_film():
    captions = {0: "{span} {in_view}", 1: "{span} {in_view:e}"}
    animation = {"duration": 2, "tracks": {"camera.span": {0: 10, 1: 1000}}, "captions": captions}
    outputs = [{"format": "srt"}, {"format": "frames", "size": "40x20", "fps": 1}]
    run(save(scene_of("path", animation=animation, outputs=outputs)))
    lines = Path("output/scene.srt").read_text(encoding="utf-8").splitlines()
    assert lines[2::4] == ["10 200", "1000 2.0 × 10⁶"]


@pytest.mark.parametrize(
    "home", [{"layers": ["scale"]}, {"layers": ["frames"]}, {"overlay": ["scale"]}]
)
def test_a_lens_refuses_them(home):
    scene = {"simulation": game(9), "camera": {"lens": {"core": 3}}, **home}
    assert "remove camera.lens" in run(save(scene), "--check", status=2).stderr


def test_a_label_with_an_unknown_fact_is_refused():
    done = run(save(scene_of({**BAR, "text": "{lenght}"})), "--check", status=2)
    assert 'did you mean "length"?' in done.stderr
