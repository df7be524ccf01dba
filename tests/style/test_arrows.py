"""Arrows are bold only where a walker's rules let it go."""

import numpy as np
import pytest

import render
from tests.support.helpers import picture

STYLE = {"mark": "arrows", "color": "black", "chosen": "black", "width": 0.15}


def bold_moves(simulation, reveal=0, **keys):
    """The knight's moves whose arrows are solid, from the square that it stands on."""
    scene = {"simulation": simulation, **keys}
    here = render.simulate(scene).cells[reveal].tolist()
    scene |= {"reveal": reveal, "camera": {"span": 5, "center": here}, "layers": [STYLE]}
    image = picture({**scene, "canvas": {"background": "white"}}, 100)[..., 0]
    leaps = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x * y) == 2]
    greys = {(x, y): image[50 - 10 * y, 50 + 10 * x] for x, y in leaps}
    assert max(greys.values()) < 230
    return {leap for leap, grey in greys.items() if grey < 100}


def test_moves_that_allow_forbids_are_faint():
    # Of the labels 10, 12, ... 24, only 10 is allowed, and it is at (2, -1).
    assert bold_moves({"allow": "label < 12"}) == {(2, -1)}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_moves_to_squares_with_no_data_are_faint():
    assert bold_moves({"rank": "data"}, data=list(range(12))) == {(2, -1), (2, 1)}


@pytest.mark.parametrize("reveal", [3, 17, 40])
def test_the_rule_sees_the_walk_as_it_was_at_that_move(reveal):
    rule = "dx != last_dx and (x + step) % 5 != 0 and seen < 5"
    simulation = {"allow": rule, "limit": 60}
    cells = render.simulate({"simulation": simulation}).cells[: reveal + 1]
    visited = set(map(tuple, cells.tolist()))
    leaps = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x * y) == 2]
    expected = set()
    for dx, dy in leaps:
        x, y = np.add(cells[-1], (dx, dy)).tolist()
        seen = sum((x + a, y + b) in visited for a, b in leaps)
        is_allowed = dx != (cells[-1] - cells[-2])[0] and (x + reveal + 1) % 5 and seen < 5
        if is_allowed and (x, y) not in visited:
            expected.add((dx, dy))
    assert bold_moves(simulation, reveal) == expected
