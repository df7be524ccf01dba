"""Marks draw each walker's own route, and never take two rows of the table for a move."""

import numpy as np
import pytest

import render
from render.draw.geometry.curve import Curve
from tests.support.helpers import at, save

# Two walkers take turns: one goes right along y = 2, and one goes up along x = -3.
CELLS = np.array([(0, 2), (-3, -3), (1, 2), (-3, -2), (2, 2), (-3, -1), (3, 2)])


@pytest.fixture
def two_walkers():
    rows = (f"{'ab'[row % 2]},{x},{y}" for row, (x, y) in enumerate(CELLS))
    save("\n".join(["walker,x,y", *rows]), "two.csv")
    scene = {
        "simulation": {"kind": "route", "file": "two.csv"},
        "canvas": {"background": "black"},
        "camera": {"center": [0, 0], "span": 10},
    }

    def drawn(layer, reveal="100%"):
        return render.frame({**scene, "layers": [layer], "reveal": reveal}, 400)[..., :3]

    return drawn


def test_each_walker_has_a_line_of_its_own(two_walkers):
    image = two_walkers({"mark": "path", "color": "white"}, reveal=2.5)
    lit = [at(image, x, y, 10).all() for x, y in [(1.4, 2), (1.8, 2), (-3, -2.1), (-3, -1.6)]]
    assert lit == [True, False, True, False]
    assert not at(image, -1.5, -0.5, 10).any()  # half way between the two starts


def test_direction_is_that_of_a_walkers_own_move(two_walkers):
    colour = {"by": "direction", "domain": [0, 0.25], "palette": ["red", "blue"]}
    image = two_walkers({"mark": "dots", "color": colour})
    assert [at(image, *cell, 10).tolist() for cell in CELLS[:2]] == [[255, 0, 0], [0, 0, 255]]


def test_only_the_walker_whose_turn_it_is_glides(two_walkers):
    image = two_walkers({"mark": "pieces", "color": "white", "width": 0.4}, reveal=1.5)
    lit = [at(image, x, y, 10).all() for x, y in [(1, 2), (1.5, 2), (-3, -2.5), (-3, -3)]]
    assert lit == [True, False, True, False]


def test_a_curves_parameter_counts_moves():
    curve = Curve(np.array([(0.0, 0), (2, 1), (2, 5)]))
    assert curve.point(np.array([0.5, 1.25, 2])).tolist() == [[1, 0.5], [2, 2], [2, 5]]
    assert curve.tangent(1).tolist() == [0, 4]
    assert curve.tangent(1, arriving=True).tolist() == [2, 1]
