"""Cells have their true colours from close up and from far away."""

import math

import numpy as np
import pytest

import render
from tests.support import literal
from tests.support.helpers import (
    at,
    picture,
)
from tests.support.marks import BLACK, BLUE, RED, ink, scene, to_linear


@pytest.mark.parametrize("board", ["spiral", "diamond", "diagonal", "hex"])
@pytest.mark.parametrize("rotate", [0, 0.1])
def test_each_cell_has_its_factions_colour(board, rotate):
    game = {"kind": "factions", "board": {"kind": board, "size": 9}, "factions": ["red", "blue"]}
    camera = {"center": [1, -2], "span": 26, "rotate": rotate}
    image = picture(scene("cells", simulation=game, camera=camera), 400)
    owners = dict(literal.factions(board, [(["knight"], [1]), (["knight"], [0])], size=9))
    for index in literal.numbering(board).within(9):
        a, b = literal.numbering(board).cell(index)
        point = complex(a + b / 2, b * math.sqrt(3) / 2) if board == "hex" else complex(a, b)
        point = (point - complex(1, -2)) * np.exp(1j * math.tau * rotate)
        assert (
            at(image, point.real, point.imag, 26).tolist()
            == [RED, BLUE, BLACK][owners.get(index, 2)]
        )


@pytest.mark.parametrize("board", ["spiral", "hex"])
@pytest.mark.parametrize(("span", "rotate"), [(13.7, 0), (13.7, 0.07), (90, 0), (90, 0.07)])
def test_cells_meet_without_seams(board, span, rotate):
    game = {"board": {"kind": board, "size": 201}, "factions": ["red", "blue"]}
    game["factions"] = [{"name": name, "avoids": []} for name in game["factions"]]
    layers = scene("cells", simulation=game, camera={"span": span, "rotate": rotate})
    image = picture({**layers, "canvas": {"background": "lime"}}, 211)
    assert image[..., 1].max() == 0


def test_hexagons_are_regular_and_distances_on_them_are_true():
    walk = {"board": "hex", "limit": 0}
    image = picture(scene({"mark": "cells", "color": "white"}, simulation=walk, span=2), 600)
    left, top, right, bottom = ink(image)
    assert (right - left, bottom - top) == pytest.approx((300, 600 / math.sqrt(3)), abs=2.5)
    assert to_linear(image[..., 0]).sum() / 300**2 == pytest.approx(math.sqrt(3) / 2, rel=0.002)
    for by in ("euclidean", "manhattan"):
        colour = {"by": by, "domain": [0, 2], "hue": [0, 1 / 6]}
        layer = {"mark": "cells", "of": "board", "color": colour}
        image = picture(scene(layer, simulation={"board": {"kind": "hex", "size": 5}}))
        ring = [(math.cos(k * math.pi / 3), math.sin(k * math.pi / 3)) for k in range(6)]
        assert [at(image, x, y, 7)[1] for x, y in ring] == pytest.approx([127.5] * 6, abs=0.6)


@pytest.mark.parametrize("span", [150, 187, 233, 401, 777, 1234, 2500])
@pytest.mark.slow
def test_a_far_view_is_an_even_average_in_linear_light(span):
    # Wazirs that avoid each other fill alternate squares, the worst case for moiré.
    game = {"window": 1201, "factions": [{"name": "white", "piece": "wazir", "avoids": ["white"]}]}
    image = picture(scene("cells", simulation=game, span=span), 120)[45:75, 45:75, 0]
    assert image.mean() == pytest.approx(187.5, abs=1)  # half the light, not half the level
    assert np.ptp(image) <= 2


@pytest.mark.slow
def test_a_zoom_does_not_shimmer():
    # The span grows by 0.4% a second. It is a track, so that the game is played only once.
    zoom = {"duration": 259, "tracks": {"camera.span": {0: 300, 259: 300 * 1.004**259}}}
    game = scene("cells", simulation={"window": 999}, canvas={"background": "white"})
    film = render.load({**game, "animation": zoom})
    # Across two changes of the pyramid's level, each tiny step changes the picture about alike.
    frames = np.array([render.frame(film, 96, second) for second in range(260)], float)
    steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
    assert (steps[1:-1] < 1.5 * (steps[:-2] + steps[2:]) / 2).all()


ON_BLACK = {"canvas": {"background": "black"}}


def test_the_cost_of_a_board_follows_the_squares_in_view():
    layers = [{"mark": "labels", "color": {"by": "x", "palette": ["red", "lime"]}}]
    # The start is on the board's bottom right corner, where x is at its greatest.
    scene = {**ON_BLACK, "simulation": {"start": 1_000_001**2, "limit": 10}, "layers": layers}
    red, green, _, _ = picture({**scene, "camera": {"span": 3}}, 600).max(axis=(0, 1))
    assert (red < 9, green > 200) == (True, True)
