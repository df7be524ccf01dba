"""Colours follow their fields, palettes and domains, judged by the pixels."""

import colorsys
import math

import numpy as np
import pytest

from tests.support import literal
from tests.support.helpers import (
    FIRST_SQUARES,
    at,
    picture,
    pixels,
    run,
    save,
)
from tests.support.marks import along, scene, to_linear


@pytest.mark.slow
def test_the_poster_has_the_hue_of_the_formula():
    run("wavy", "-o", "wavy.png")
    image = pixels("wavy.png")
    assert image.shape == (4320, 4320, 3)
    path, _ = literal.walk("spiral", None, ["knight"], 0, "lowest", False, 10**4)
    # The walk's squares are 56 across and 57 up, and fill the page but for a 10% margin.
    span, starts, ends = 57 / 0.8, np.array(path[:-1]), np.array(path[1:])
    checked = 0
    for move, (start, end) in enumerate(zip(starts, ends, strict=True)):
        point, later = start + (end - start) * 0.3, slice(move + 1, None)
        steps = ends[later] - starts[later]
        shares = np.clip(((point - starts[later]) * steps).sum(axis=1) / 5, 0, 1)
        if np.hypot(*(starts[later] + steps * shares[:, None] - point).T).min(initial=9) > 0.18:
            hue = 0.35 + 0.3 * math.sin(3 * math.pi * np.abs(start).sum() / 55)
            expected = np.array(colorsys.hsv_to_rgb(hue, 1, 1)) * 255
            assert np.abs(at(image, *point, span, (-0.5, 0)) - expected).max() <= 0.51
            checked += 1
    assert checked > 1500
    assert image[0, 0].tolist() == [0x0B, 0x0D, 0x17]


@pytest.mark.parametrize(
    ("by", "value"),
    [
        ("manhattan", lambda x, y, step: abs(x) + abs(y)),
        ("euclidean", lambda x, y, step: math.hypot(x, y)),
        ("chebyshev", lambda x, y, step: max(abs(x), abs(y))),
        ("minkowski", lambda x, y, step: (abs(x) ** 3 + abs(y) ** 3) ** (1 / 3)),
        ("angle", lambda x, y, step: math.atan2(y, x) / math.tau % 1),
        ("x", lambda x, y, step: x),
        ("y", lambda x, y, step: y),
        ("step", lambda x, y, step: step),
        ("label", lambda x, y, step: [1, 10, 3, 6, 9, 4, 7, 2][step]),
        ("abs(x*y) / 2 + 2^step % 3", lambda x, y, step: abs(x * y) / 2 + 2**step % 3),
        ("max(X, -y) * sin(pi/6)", lambda x, y, step: max(x, -y) / 2),
    ],
)
def test_fields_from_a_moved_centre(by, value):
    colour = {"by": by, "center": [0.5, -2], "p": 3, "domain": [-2, 10], "hue": [0, 0.8]}
    image = picture(scene({"mark": "dots", "color": colour}))
    for step, (x, y) in enumerate(FIRST_SQUARES):
        hue = 0.8 * (value(x - 0.5, y + 2, step) + 2) / 12
        assert (
            np.abs(at(image, x, y, 7)[:3] - np.array(colorsys.hsv_to_rgb(hue, 1, 1)) * 255).max()
            < 1
        )


@pytest.mark.parametrize(("place", "x"), [("start", 0), ("middle", 1), ("along", 1.5)])
def test_where_a_move_reads_its_field(place, x):
    colour = {"by": "x", "at": place, "domain": [0, 2], "hue": [0, 1 / 6]}
    image = picture(scene({"color": colour}, reveal=1), 700)
    assert at(image, *along(0, 0.75), 7)[1] == pytest.approx(255 * x / 2, abs=2)


def test_direction_is_the_way_that_a_move_points():
    image = picture(
        scene({"color": {"by": "direction", "domain": [0, 1], "hue": [0, 1]}}, reveal=1)
    )
    expected = np.array(colorsys.hsv_to_rgb(math.atan2(-1, 2) / math.tau % 1, 1, 1)) * 255
    assert np.abs(at(image, *along(0, 0.5), 7)[:3] - expected).max() < 1


def test_palettes_blend_in_oklab():
    image = picture(
        scene(
            {"mark": "dots", "color": {"by": "x", "domain": [-1, 1], "palette": ["black", "white"]}}
        )
    )
    # Half way up OKLab's lightness is an eighth of the light.
    assert to_linear(at(image, 0, 0, 7)[:3]) == pytest.approx([1 / 8] * 3, abs=0.002)


def test_the_default_domain_is_the_whole_run_even_while_revealing():
    layer = {"mark": "dots", "color": {"by": "step", "hue": [0, 0.7]}}
    early, whole = picture(scene(layer, reveal=2)), picture(scene(layer))
    assert at(early, 1, 1, 7).tolist() == at(whole, 1, 1, 7).tolist() == [204, 255, 0, 255]


@pytest.mark.parametrize(
    ("by", "words"), [("1 / x", "divides by zero"), ("9^9^9", "overflows"), ("sqrt(x)", "no value")]
)
def test_a_formula_that_fails_says_why(by, words):
    message = run(save(f'layers:\n- color: {{by: "{by}"}}'), "--size", 50, status=2).stderr
    assert "scene.yaml:2:15: " in message
    assert words in message


@pytest.mark.parametrize("field", ["manhattan", "chebyshev", "minkowski", "floor(euclidean)"])
def test_whole_distances_on_hexagons_are_whole(field):
    colour = {"by": f"{field} % 2", "palette": ["black", "white"]}
    if field == "minkowski":
        colour["p"] = 1
    layers = [{"mark": "cells", "of": "board", "color": colour}]
    camera = {"span": 30, "center": [0, 0]}
    image = picture(
        {"simulation": {"board": {"kind": "hex", "size": 201}}, "camera": camera, "layers": layers},
        600,
    )
    for a, b in np.ndindex(17, 17):
        a, b = a - 8, b - 8
        steps = max(abs(a), abs(b), abs(a + b))
        distance = int((a * a + a * b + b * b) ** 0.5) if "floor" in field else steps
        if steps <= 12:
            assert at(image, a + b / 2, b * 0.75**0.5, 30)[0] == 255 * (distance % 2), (a, b)
