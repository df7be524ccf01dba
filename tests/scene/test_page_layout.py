"""Margins, clips and physical lengths place the art on the page."""

import re

import numpy as np
import pytest

import render
from tests.support.helpers import drawn_as, load, picture, run, save
from tests.support.pages import BARE, BLUE, RED, SHORT, frame, where

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_art_is_fitted_between_margins_by_side():
    margin = {"top": "30%", "bottom": "10%", "left": "40%"}
    scene = {
        "simulation": {"board": {"size": 3}},
        "layers": {"mark": "cells", "of": "board", "color": "red"},
    }
    assert where(frame({**scene, "canvas": {"margin": margin}}), RED) == (80, 70, 180, 170)


def test_an_auto_margin_keeps_the_art_from_under_the_title():
    title = {"mark": "text", "text": "A\nB\nC", "position": "top", "size": "7%", "color": "blue"}
    layers = [{"mark": "cells", "of": "board", "color": "red"}, title]
    scene = {"simulation": {"board": {"size": 3}}, "layers": layers}
    image = frame({**scene, "canvas": {"margin": {"top": "auto"}}}, 400)
    assert where(image, BLUE)[3] < where(image, RED)[1]


@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
@pytest.mark.parametrize(("clip", "area"), [("margin", 100**2), ("circle", np.pi * 50**2)])
def test_a_clip_cuts_the_board_and_not_the_text(ending, clip, area):
    layers = [{"mark": "dots", "at": "start", "width": 9, "color": "red"}]
    layers.append({"mark": "text", "text": "H", "size": "15%", "color": "blue"})
    canvas = {"background": "white", "margin": "25%", "clip": clip}
    image = drawn_as(ending, {**SHORT, "camera": {"span": 3}, "canvas": canvas, "layers": layers})
    assert (255 - image[:152, :, 1]).sum() / 255 == pytest.approx(area, rel=0.025)
    assert where(image[..., :3], BLUE)[1] > 150


def test_lengths_in_the_units_of_the_page():
    rule = {"mark": "rule", "points": [[0, 0.5], [1, 0.5]], "width": "0.2in", "color": "red"}
    image = drawn_as("png", {**BARE, "overlay": [rule]}, "2x2in", dpi=100)
    assert where(image[..., :3], RED) == (0, 90, 200, 110)


def test_a_rule_with_no_points_frames_the_margins():
    image = frame({**BARE, "overlay": [{"mark": "rule", "width": "2%", "color": "red"}]})
    assert where(image, RED) == (18, 18, 182, 182)
    assert (image[22:178, 22:178] == 255).all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("overlay: [path]", "legend"),
        ("overlay: [{mark: legend, of: pth}]", "path"),
        ("overlay: [{mark: image, file: scene.yaml}]", "picture"),
        ("overlay: [{mark: text, below: nobody}]", "no text called"),
        ("panels: [{box: [0, 0, 0, 1]}]", "above 0"),
        ("panels: [{outputs: png}]", "outputs"),
        ("panels: {simulation.start: {from: 1, to: 9999, steps: 9999}}", "fewer"),
    ],
)
def test_refusals_name_the_line(text, words):
    with pytest.raises(render.SceneError) as caught:
        load(f"version: 1\n{text}")
    assert re.search(rf"(?s)scene.yaml:2:.*{words}", str(caught.value))


BOARD = {"mark": "cells", "of": "board", "color": "red"}


@pytest.mark.parametrize(("side", "edge"), [("left", 0), ("top", 1), ("right", 2), ("bottom", 3)])
@pytest.mark.parametrize(("outer", "pixels"), [("auto", 8), ("12%", 24), ("30px", 30), (0, 0)])
def test_outer_is_the_distance_from_the_edge_to_a_block(side, edge, outer, pixels):
    text = {"mark": "text", "text": "I", "position": side, "size": "8%", "background": "blue"}
    scene = {"simulation": {"board": {"size": 3}}, "layers": [BOARD, text]}
    image = frame({**scene, "canvas": {"margin": {side: "auto", "outer": outer}}})
    block, art = where(image, BLUE), where(image, RED)
    assert min(block[edge], 200 - block[edge]) == pytest.approx(pixels, abs=1)
    assert abs(art[edge] - block[edge - 2]) == pytest.approx(8, abs=1)


@pytest.mark.parametrize("home", ["layers", "overlay"])
@pytest.mark.parametrize("position", ["bottom", "bottom-left", "left"])
@pytest.mark.parametrize("mark", [{"mark": "legend"}, {"mark": "text", "text": "H", "size": "5%"}])
def test_an_auto_margin_stacks_a_block_outside_the_axes(mark, position, home):
    side = position.partition("-")[0]
    scene = {"simulation": {"kind": "factions", "board": {"size": 25}}}
    scene["canvas"] = {"background": "white", "margin": {side: "auto"}}

    def ink(axes, block):
        layers = [{"mark": "cells", "opacity": 0}, {"mark": "axes", "opacity": axes}]
        parts = {"layers": layers, "overlay": []}
        parts[home].append({**mark, "position": position, "opacity": block})
        return np.nonzero(frame({**scene, **parts}, 300)[..., :3].min(axis=-1) < 240)

    (axes_rows, axes_columns), (rows, columns) = ink(1, 0), ink(0, 1)
    if side == "left":
        assert 0 < columns.min() < columns.max() < axes_columns.min()
    else:
        assert axes_rows.max() < rows.min() < rows.max() < 299


def test_a_fixed_margin_with_no_room_for_both_gets_a_warning():
    scene = save("{simulation: {kind: factions, limit: 9}, layers: [cells, axes, legend]}")
    assert "set canvas.margin.bottom to auto" in run(scene, "--size", 99).stderr
    assert "warning" not in run(scene, "--size", 99, "--set", "canvas.margin.bottom=auto").stderr


def test_axes_keep_out_of_the_outer_border_of_automatic_margins():
    margin = {**dict.fromkeys(["top", "right", "bottom", "left"], "auto"), "outer": "15%"}
    image = picture({"canvas": {"background": "black", "margin": margin}, "layers": "axes"}, 400)
    ys, xs = np.nonzero(image[..., 0] > 60)
    for gap in (ys.min(), xs.min(), 399 - ys.max(), 399 - xs.max()):
        assert 59 <= gap <= 70
