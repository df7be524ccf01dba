"""Warnings about games that are played as written, but probably not as meant."""

import pytest

from tests.support.helpers import run, save


def checked(simulation):
    return run(save(f"simulation: {simulation}"), "--check").stderr


@pytest.mark.parametrize(
    "simulation",
    [
        "{factions: [{name: a, piece: [[1, 1], [-1, 1]]}, b]}",
        "{piece: [[1, 2], [2, 1]]}",
        "{piece: [0, -1]}",
        "{walkers: [a, {name: b, start: 2, piece: [[1, 1], [-1, 1]]}]}",
        "{piece: [[1, 1], [-1, 1]], walkers: [a, {name: b, start: 2}]}",
        "{board: hex, piece: [[0, 1], [-1, 1]]}",
    ],
)
def test_leaps_that_look_like_directions_get_one_warning(simulation):
    assert checked(simulation).count("mirror images are added") == 1


@pytest.mark.parametrize(
    "simulation",
    [
        "{piece: [[1, 1], [0, 1]]}",
        "{piece: [[1, 1], [-1, 1], [1, -1], [-1, -1]]}",
        "{board: hex, piece: [[1, 1], [-1, 1]]}",
    ],
)
def test_leaps_that_mean_what_they_say_get_none(simulation):
    assert "warning" not in checked(simulation)
