"""Lines have their true colours and widths, in every format and at every size."""

import re
from pathlib import Path

import numpy as np
import pypdfium2
import pytest

import render
from render.draw.geometry.simplification import needed_points
from render.draw.vector import pdf
from tests.support.helpers import (
    at,
    drawn_as,
    pdf_pixels,
    picture,
    seen_on_grey,
    svg_pixels,
)

every_format = pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
ON_BLACK = {"canvas": {"background": "black"}}
# Opacity on black is linear in the pixels, so it shows t itself.
WHITE = {"color": "white", "width": 0.3}


def first_move(piece, layer):
    """One move, which for these pieces ends at (length, 0)."""
    length = piece[1]
    camera = {"center": [length / 2, 0], "span": length + 1, "rotate": 0}
    simulation = {"piece": piece, "limit": 1}
    return {**ON_BLACK, "simulation": simulation, "camera": camera, "layers": [layer]}


def along(image, length, xs):
    return np.array([at(image, x, 0, length + 1, (length / 2, 0))[0] for x in xs]) / 255


@every_format
@pytest.mark.parametrize(
    ("leap", "length", "phase"), [(3, 3, 0), (4, 1, 0.1), (8, 1, 0), (2, 2, 0)]
)
def test_every_wave_along_a_move_is_drawn(ending, leap, length, phase):
    wave = {"by": "manhattan", "wave": {"length": length, "phase": phase}, "at": "along"}
    scene = first_move([0, leap], {"mark": "path", **WHITE, "opacity": {**wave, "range": [0, 1]}})
    xs = np.linspace(0.05, leap - 0.05, 57)
    expected = (1 + np.sin(2 * np.pi * (phase + xs / length))) / 2
    assert along(drawn_as(ending, scene, 1200), leap, xs) == pytest.approx(expected, abs=0.06)


@every_format
def test_a_colour_that_is_the_same_at_both_ends_and_the_middle_still_flows(ending):
    colour = {
        "by": "manhattan",
        "wave": {"length": 3},
        "at": "along",
        "palette": ["black", "white"],
    }
    image = drawn_as(ending, first_move([0, 3], {"mark": "path", "color": colour}), 400)
    assert along(image, 3, [0.75, 2.25]) == pytest.approx([1, 0], abs=0.03)


def test_a_width_has_every_wave_too():
    width = {"by": "x", "wave": {"length": 1}, "at": "along", "range": [0.02, 0.1]}
    image = picture(first_move([0, 4], {"mark": "path", "color": "white", "width": width}), 1000)
    thickness = image[..., 0].sum(axis=0) / 255 / 200
    crests_and_troughs = [int(200 * (0.5 + x)) for x in np.arange(0.25, 4, 0.5)]
    assert thickness[crests_and_troughs] == pytest.approx([0.1, 0.02] * 4, abs=0.012)


def test_a_wider_line_always_looks_wider():
    def ink(width):
        return picture({**ON_BLACK, "layers": [{"color": "white", "width": width}]}, 100)[
            ..., 0
        ].sum()

    inks = [ink(width) for width in (0.1, 0.25, 0.3, 0.45, 0.6, 1)]
    assert (np.diff(inks) > 0).all()


@pytest.mark.parametrize("width", [0.05, 0.25, 0.6])
def test_vectors_keep_true_widths(width):
    scene = {"camera": {"span": 80}, "layers": [{"color": "white", "width": width}]}
    (path,) = render.write(render.load(scene), "a.svg", size=100)
    assert float(re.search('stroke-width="(.*?)"', path.read_text())[1]) == width * 100 / 80


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "read"), [("svg", svg_pixels), ("pdf", pdf_pixels)])
@pytest.mark.parametrize(
    "scene",
    [
        {"simulation": {"kind": "factions", "board": {"size": 49}}, "layers": ["labels"]},
        {"simulation": {"limit": 99}, "layers": [{"color": {"wave": 5, "at": "along"}}, "axes"]},
    ],
)
@pytest.mark.long
def test_vectors_are_the_same_at_any_dpi(scene, ending, read):
    images = []
    for dpi in (9, 1200):
        outputs = [{"format": ending, "size": "4x4in", "dpi": dpi}]
        images.append(read(*render.write(render.load({**scene, "outputs": outputs})), 900))
    assert images[1][..., 0].std() > 10
    assert np.abs(images[0] - images[1]).mean() < 0.5


@pytest.mark.slow
@pytest.mark.long
def test_a_pdf_of_many_moves_has_their_colours_with_no_gradient_for_each():
    scene = {"simulation": {"choose": "manhattan", "limit": 4000}, "layers": [{"width": 0.4}]}
    scene["layers"][0]["color"] = {"by": "x", "wave": 20, "at": "along"}
    vector, raster = (drawn_as(ending, scene, 1500)[..., :3] for ending in ("pdf", "png"))
    assert np.abs(vector - raster).mean() < 3
    assert Path("output/scene.pdf").read_bytes().count(b"/ShadingType") == 0


JUMPING = {"by": "prime(label)", "at": "along"}


@pytest.mark.parametrize("ending", ["svg", "pdf"])
@pytest.mark.parametrize(
    "look",
    [
        {},
        {"smooth": 1, "opacity": {"by": "step"}},
        {"curve": 1, "opacity": {"by": "x", "at": "along"}},
        {"width": JUMPING},
    ],
    ids=str,
)
def test_a_jump_along_a_move_is_one_edge_in_a_vector_file(ending, look):
    scene = {"simulation": {"limit": 30}, "layers": [{"color": JUMPING, **look}]}
    vector = seen_on_grey(drawn_as(ending, scene, 200))
    assert Path(f"output/scene.{ending}").stat().st_size < 30 * 4000
    assert np.abs(vector - picture(scene, 200)[..., :3]).mean() < 2.5


@pytest.mark.parametrize("seed", range(5))
def test_the_points_that_are_kept_give_all_the_others(seed):
    chance = np.random.default_rng(seed)
    positions = np.cumsum(chance.uniform(0.1, 1, 2000))
    stairs = np.cumsum((chance.random(2000) < 0.005) * chance.integers(1, 99, 2000)) % 256
    levels = np.stack([stairs, np.rint(127 + 127 * np.sin(positions / 150))], axis=1)
    kept = needed_points(positions, levels, np.isin(np.arange(2000), [0, 700, 1999]))
    assert kept[700] and kept.sum() < 100
    for channel in levels.T:
        assert np.interp(positions, positions[kept], channel[kept]) == pytest.approx(
            channel, abs=1.3
        )


def test_a_pdf_of_many_moves_has_one_flat_piece_between_two_jumps(monkeypatch):
    monkeypatch.setattr(pdf, "_MOST_GRADIENTS", 1)
    colour = {"by": "x > 1.2", "at": "along", "palette": ["black", "white"]}
    scene = first_move([0, 4], {"color": colour, "width": 0.05})
    scene["simulation"]["limit"] = 2
    image = drawn_as("pdf", scene, 400)
    assert along(image, 4, [0.1, 1, 1.4, 3.9]).tolist() == [0, 0, 1, 1]
    (page,) = pypdfium2.PdfDocument("output/scene.pdf")
    assert len(list(page.get_objects())) < 8


HALF = {"by": "x", "range": [0.5, 0.5]}


@every_format
@pytest.mark.parametrize(
    ("simulation", "layer"),
    [
        ({"limit": 1}, {"mark": "dots", "width": 3, "opacity": HALF}),
        ({"limit": 1}, {"mark": "dots", "width": 3, "opacity": {"by": "x", "range": [0.3, 0.5]}}),
        ({"limit": 1}, {"mark": "dots", "width": 3, "color": "#ffffff80"}),
        ({"limit": 1}, {"mark": "cells", "width": 3, "opacity": HALF}),
        ({"board": {"size": 5}, "backtrack": True}, {"mark": "dots", "opacity": HALF}),
        ({"kind": "factions", "limit": 2}, {"mark": "pieces", "width": 3, "opacity": HALF}),
        ({"limit": 1}, {"mark": "path", "arrow": True, "opacity": HALF}),
        ({}, {"mark": "text", "text": "HH", "size": 0.5, "spacing": -0.4, "color": "#ffffff80"}),
    ],
)
def test_overlaps_within_a_layer_do_not_darken(ending, simulation, layer):
    scene = {**ON_BLACK, "simulation": simulation, "layers": [{"color": "white", **layer}]}
    assert drawn_as(ending, scene)[..., 0].max() == pytest.approx(128, abs=3)
