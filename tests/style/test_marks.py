"""Paths, dots, labels, pieces, arrows and axes give the right pixels."""

import math

import numpy as np
import pytest

import render
from tests.support import literal
from tests.support.helpers import (
    FIRST_SQUARES,
    at,
    load,
    picture,
    warnings_of,
)
from tests.support.marks import BLUE, RED, WHITE, along, ink, scene


def test_lines_have_their_width_and_round_caps():
    image = picture(scene({"color": "white", "width": 0.6}, reveal=1), 700)
    area = image[..., 0].sum() / 255 / 100**2
    assert area == pytest.approx(0.6 * math.sqrt(5) + math.pi * 0.3**2, rel=0.003)


def test_width_and_opacity_follow_fields():
    width = {"by": "x", "domain": [0, 2], "range": [0.2, 0.8]}
    opacity = {"by": "x", "domain": [0, 2], "range": [1, 0.4]}
    image = picture(
        scene({"mark": "dots", "color": "white", "width": width, "opacity": opacity}, reveal=1), 700
    )
    assert (at(image, 0, 0, 7)[0], at(image, 2, -1, 7)[0]) == (255, 102)
    assert image[:, 450:, 0].sum() / 102 == pytest.approx(math.pi * 40**2, rel=0.01)
    assert image[:, :450, 0].sum() / 255 == pytest.approx(math.pi * 10**2, rel=0.01)


def test_a_width_that_flows_tapers():
    width = {"by": "x", "range": [0.1, 0.5], "domain": [0, 2], "at": "along"}
    image = picture(scene({"color": "white", "width": width}, reveal=1), 700)
    for x in (0.5, 1.5):
        across = image[:, 350 + int(100 * x), 0].sum() / 255 / 100 * 2 / math.sqrt(5)
        assert across == pytest.approx(0.1 + 0.2 * x, abs=0.025)


@pytest.mark.parametrize(
    "style",
    [
        {"color": "white", "opacity": 0.4},
        {"color": "#ffffff66"},
        {"color": {"palette": ["#ffffff66", "#ffffff66"]}},
        {"color": "white", "opacity": {"by": "step", "range": [0.4, 0.4]}},
        {"color": "white", "opacity": "40%", "of": "spiral"},
    ],
)
def test_a_translucent_path_has_no_darker_joints(style):
    image = picture(scene(style), 400)
    assert image[..., 0].max() == 102
    assert [at(image, x, y, 7)[0] for x, y in FIRST_SQUARES] == [102] * 8


def test_reveal_and_trail_draw_parts_of_moves():
    image = picture(scene({"color": "white", "width": 0.05}, reveal=2.5, trail=1), 700)
    lit = [at(image, *along(move, share), 7)[0] for move in (0, 1, 2) for share in (0.3, 0.7)]
    assert lit == [0, 0, 0, 255, 255, 0]


def test_a_layers_reveal_overrides_the_scenes():
    layers = {"mark": "cells", "color": "red", "reveal": "100%"}, {"mark": "dots", "color": "blue"}
    image = picture(scene(*layers, reveal=1))
    assert [at(image, *square, 7).tolist() for square in FIRST_SQUARES[:3]] == [BLUE, BLUE, RED]


def test_dots_mark_the_end_once_it_is_reached():
    layer = {"mark": "dots", "at": ["start", "end"], "color": "red"}
    for reveal, expected in ((6, [0]), (7, [0, 7])):
        image = picture(scene(layer, reveal=reveal))
        assert [i for i, square in enumerate(FIRST_SQUARES) if at(image, *square, 7)[0]] == expected


@pytest.mark.slow
def test_lines_thinner_than_a_pixel_keep_their_colour():
    image = picture({"simulation": {"choose": "manhattan", "limit": 60_000}}, 150)[55:95, 55:95]
    brightest, dullest = image[..., :3].max(axis=-1), image[..., :3].min(axis=-1)
    assert brightest.min() > 150
    assert np.median((brightest - dullest) / brightest) > 0.55


def test_labels_keep_contrast_fit_and_drop_out():
    board = {"mark": "cells", "of": "board", "shades": ["white", "black"]}
    walk = {"board": {"size": 7, "first": 1_000_000}}
    bare, labelled = (
        picture(scene(*layers, simulation=walk), 700) for layers in ([board], [board, "labels"])
    )
    change = np.abs(labelled - bare)[..., 0].reshape(7, 100, 7, 100)
    assert change.max(axis=(1, 3)).min() > 200
    assert change[..., :8].max() == change[..., -8:].max() == 0
    small = (
        picture(scene(*layers, simulation=walk), 80) for layers in ([board], [board, "labels"])
    )
    assert np.array_equal(*small)


def test_the_piece_glides_between_squares():
    boxes = [ink(picture(scene("pieces", reveal=reveal), 700)) for reveal in (0, 0.5, 1)]
    middles = [((left + right) / 2, (top + bottom) / 2) for left, top, right, bottom in boxes]
    assert np.abs(np.array(middles) - [(350, 350), (450, 400), (550, 450)]).max() <= 2


def test_arrows_tell_chosen_free_and_used_apart():
    image = picture(
        scene({"mark": "arrows", "color": "white", "chosen": "red"}, reveal=1, span=10), 1000
    )
    colours = {
        leap: at(image, 2 + leap[0] / 2, -1 + leap[1] / 2, 10).tolist()
        for leap in literal.moves(["knight"], "spiral", literal.LEAPERS)
    }
    assert colours.pop((-1, 2)) == RED
    assert 0 < colours.pop((-2, 1))[0] < 100
    assert list(colours.values()) == [WHITE] * 6


def test_axes_have_round_ticks_at_equal_scales():
    image = picture(scene({"mark": "axes", "color": "white"}, span=80), 800)[..., 0]
    for line in (image[333, 100:700], image[100:700, 333]):
        gridlines = np.flatnonzero((line[1:] > 0) & (line[:-1] == 0)) + 102
        assert gridlines.tolist() == [200, 300, 400, 500, 600, 700]  # every 10 cells


def test_a_transparent_background_stays_clear():
    image = render.frame(load(scene({"color": "#ff800080"}, canvas={"background": "transparent"})))
    assert image[0, 0, 3] == 0
    assert at(image, 0, 0, 7).tolist() == [255, 128, 0, 128]


pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def explained(simulation, reveal, center):
    camera = {"span": 7, "center": center}
    scene = {"simulation": simulation, "reveal": reveal, "camera": camera, "layers": ["arrows"]}
    image = render.frame(render.load({**scene, "canvas": {"background": "white"}}), 700)
    return lambda x, y: at(image, x, y, 7, center)[:3].tolist()


def test_arrows_explain_a_turn():
    # Red stands on 1, at (1, 0), and so Black passes over 4, at (-1, 1), to take 5, at (-1, 0).
    colour_at = explained({"kind": "factions", "limit": 30}, 4, [0, 0])
    assert colour_at(-1, 0.33) == colour_at(-1.33, 0) == [0, 0, 0]
    assert colour_at(-1, 1) == colour_at(0, 0.5) == [255, 0, 0]
    assert colour_at(0, 1) == [255, 255, 255]


def test_arrows_ring_the_squares_that_trap_the_walker():
    # The knight is trapped at (10, 23).
    leaps = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x * y) == 2]
    for reveal, count in ((2014, 0), (2015, 8)):
        colour_at = explained("walk", reveal, [10, 23])
        rings = [colour_at(10 + x, 23.33 + y) == [224, 69, 47] for x, y in leaps]
        assert sum(rings) == count


def test_labels_that_all_drop_out_are_warned_of_but_may_fade_in_a_zoom():
    scene = {"simulation": {"kind": "factions", "board": {"size": 49}}, "layers": ["labels"]}
    (warning,) = warnings_of(lambda: render.write(render.load(scene), size=300))
    assert "layers.labels is left out" in warning
    scene["animation"] = {"duration": 0.2, "tracks": {"camera.span": [3, 300]}}
    assert warnings_of(lambda: render.write(render.load(scene), "a.gif", size=99)) == []
