"""A window shows the middle of the endless game, which pieces outside it also attack."""

from itertools import islice

import numpy as np
import pytest

from tests.support import literal
from tests.support.helpers import picture, warnings_of


def attack_counts(kind, pieces):
    """The field `attacked` of a window of 9, as rows × columns from the top left."""
    factions = [{"name": name, "piece": piece} for name, piece in zip("ab", pieces, strict=True)]
    colour = {"by": "attacked", "domain": [0, 2], "palette": ["black", "gray", "white"]}
    scene = {
        "simulation": {"kind": "factions", "board": kind, "window": 9, "factions": factions},
        "canvas": {"margin": 0},
        "layers": [{"mark": "cells", "of": "board", "color": colour}],
    }
    return np.round(picture(scene, 9)[..., 0] / 127.5)


@pytest.mark.parametrize("kind", ["spiral", "diamond", "diagonal"])
def test_pieces_outside_the_window_attack_it(kind):
    pieces = ["antelope", "giraffe"]
    placed = literal.factions(kind, [(pieces[:1], [1]), (pieces[1:], [0])], limit=900)
    cells = list(islice(getattr(literal, kind)(), 3000))
    corner = 0 if kind == "diagonal" else 4
    expected = np.zeros((2, 9, 9))
    for index, faction in placed:
        x, y = cells[index]
        for dx, dy in literal.moves([pieces[faction]], kind, literal.LEAPERS):
            row, column = corner - y - dy, corner + x + dx
            if 0 <= row < 9 and 0 <= column < 9:
                expected[faction, row, column] = 1
    assert np.array_equal(attack_counts(kind, pieces), expected.sum(axis=0))


def test_riders_beyond_a_window_cannot_be_counted():
    (warning,) = warnings_of(lambda: attack_counts("spiral", ["knight", "bishop"]))
    assert "attacked may be too low" in warning
