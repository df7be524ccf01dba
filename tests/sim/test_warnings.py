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


def played(simulation, data="none"):
    return run(save(f"{{simulation: {simulation}, data: {data}, outputs: [json]}}")).stderr


def test_a_piece_that_only_its_reach_traps_gets_a_warning():
    # Square 26 is three squares from the first one, and no other square is allowed.
    rules = '{piece: anywhere, reach: 2, allow: "label == 26"}'
    assert "trapped only by its reach of 2: with reach: 14" in played(rules)
    said = played(rules.replace("reach: 2", "reach: 14"))
    assert "trapped at 26" in said and "warning" not in said
    riders = '{piece: rook, reach: 2, allow: "x == 5", limit: 3, walkers: [a, {name: b, start: 9}]}'
    assert played(riders).count("only by its reach") == 2
    assert "warning" not in played("{piece: rook, reach: 2, board: {size: 3}}")


def test_a_walk_that_meets_missing_data_gets_a_warning():
    # The knight's first moves are to 10, 12, ... 24, and the wazir's to 2, 4, 6 and 8.
    said = played("{rank: data}", list(range(22)))
    assert "no value from square 23 on" in said and "square 24 on move 1:" in said
    gap = "{1: 1, 2: 1, 4: 1, 8: 1, 9: 1}"
    assert "no value for square 6," in played("{piece: wazir, rank: data}", gap)


@pytest.mark.parametrize(
    ("simulation", "data"),
    [
        ("{rank: data, board: {size: 5}}", list(range(25))),
        ('{rank: data, allow: "label <= 22"}', list(range(22))),
        ("{piece: wazir, allow: data, board: {size: 3}}", "{1: 1, 2: 1, 9: 1}"),
    ],
)
def test_squares_that_are_closed_on_purpose_need_no_data(simulation, data):
    assert "warning" not in played(simulation, data)
