"""Routes, data, marks and the camera read the hilbert and custom boards, and a board's where."""

from pathlib import Path

import numpy as np
import pytest

import render
from tests.support.helpers import at, picture, rows, run, save

HILBERT_START = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 2), (0, 3), (1, 3), (1, 2)]
# Rows of three, with gaps: -110, -100, -90, then -10, 0, 10, then 90, 100, 110.
GAPS = {"kind": "custom", "size": 3, "label": "10*x + 100*y"}
WHITE_BOARD = {"mark": "cells", "of": "board", "shades": ["white", "white"]}


def squares_of(simulation, **scene):
    run(save({"simulation": simulation, **scene}), "--format", "csv")
    return [(int(r["label"]), int(r["x"]), int(r["y"])) for r in rows("output/scene.csv")]


def still(board, layers, size=60, labels=None, **scene):
    """Draw a board under a route of one square."""
    route = {"kind": "route", "board": board, "labels": labels or [1]}
    canvas = {"background": "black", **({} if "camera" in scene else {"margin": 0})}
    return picture({"simulation": route, "layers": layers, "canvas": canvas, **scene}, size)


def test_a_route_of_labels_follows_hilberts_curve():
    found = squares_of({"kind": "route", "board": "hilbert", "labels": list(range(1, 9))})
    assert found == [(label, *cell) for label, cell in enumerate(HILBERT_START, 1)]


def test_a_routes_board_is_recognised_as_hilbert():
    lines = [f"{label},{x},{y}\n" for label, (x, y) in enumerate(HILBERT_START)]
    save("label,x,y\n" + "".join(lines), "route.csv")
    scene = {"simulation": {"kind": "route", "file": "route.csv"}}
    assert "kind: hilbert" in run(save(scene), "--print").stdout


@pytest.mark.parametrize(
    "source", [{"labels": [110, -100, 0]}, {"cells": [[1, 1], [0, -1], [0, 0]]}]
)
def test_a_route_on_a_custom_board(source):
    found = squares_of({"kind": "route", "board": GAPS, **source})
    assert found == [(110, 1, 1), (-100, 0, -1), (0, 0, 0)]


@pytest.mark.parametrize(
    ("board", "source"),
    [
        (GAPS, {"labels": [0, 5]}),
        (GAPS, {"cells": [[0, 0], [2, 0]]}),
        ({"where": "x <= 0"}, {"labels": [1, 2]}),
        ("hilbert", {"cells": [[0, 0], [-1, 0]]}),
    ],
)
def test_a_route_must_stay_on_the_board(board, source):
    scene = save({"simulation": {"kind": "route", "board": board, **source}})
    assert "item 2: this square is off the board" in run(scene, "--check", status=2).stderr


@pytest.mark.parametrize(
    "table", ["x,y,value\n1,-1,7\n9,9,1\n", "label,value\n-90,7\n3,1\n", "0\n0\n7\n"]
)
def test_data_finds_its_square_on_a_custom_board(table):
    save(table, "data.csv")
    layer = {**WHITE_BOARD, "where": "data == 7"}
    image = still(GAPS, [layer], labels=[0], data="data.csv")
    lit = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if at(image, x, y, 3)[0]]
    assert lit == [(1, -1)]


@pytest.mark.parametrize("layer", [WHITE_BOARD, {**WHITE_BOARD, "where": "label > 0"}])
def test_squares_that_are_off_the_board_are_not_drawn(layer):
    image = still({"size": 5, "where": "not prime(label)"}, [layer])
    assert [at(image, x, 0, 5)[0] for x in range(-2, 3)] == [0, 255, 255, 0, 0]  # 19 6 1 2 11


def test_a_fine_pattern_of_squares_is_grey_from_afar():
    image = still({"size": 4001, "where": "x % 2 == 0"}, [WHITE_BOARD], size=16)
    assert 100 < image[4:12, 4:12, 0].mean() < 200


@pytest.mark.parametrize(
    "board",
    [
        {"size": 41, "where": "0 <= x < 4 and 0 <= y < 4"},
        {"where": "0 <= x < 4 and 0 <= y < 4"},
        {"kind": "hilbert", "size": 4},
        {"kind": "custom", "where": "0 <= x < 4 and 0 <= y < 4", "label": "1 + x + 4*y"},
    ],
)
def test_the_camera_fits_the_squares_that_are_on_the_board(board):
    image = still(board, [{**WHITE_BOARD, "shades": ["white", "black"]}], size=40)
    assert np.array_equal(image[5::10, 5::10, 0] > 127, np.indices((4, 4)).sum(axis=0) % 2)


def test_the_spiral_path_follows_a_custom_boards_labels():
    layer = {"mark": "path", "of": "spiral", "color": "white", "width": 0.2, "arrow": False}
    image = still(
        {**GAPS, "where": "y != 0"}, [layer], labels=[90], camera={"span": 3, "center": [0, 0]}
    )
    # It runs along the bottom row, and then from the bottom right to the top left.
    points = [(0.5, -1), (0.5, -0.5), (0.5, 1), (0.5, 0.5), (1, 0)]
    assert [at(image, x, y, 3)[0] > 127 for x, y in points] == [True, True, True, False, False]


def test_labels_show_a_custom_boards_numbers():
    def middle(board, label):
        return still(board, ["labels"], labels=[label], camera={"span": 1, "center": [0, 0]})

    custom = middle({**GAPS, "label": "10*x + 100*y + 42"}, 42)
    assert custom[..., 0].any()
    assert np.array_equal(custom, middle({"size": 3, "first": 42}, 42))


def test_a_callout_points_at_a_custom_label():
    def callout(target):
        return still(GAPS, [WHITE_BOARD, {"mark": "text", "text": "a", "at": target}], labels=[0])

    assert np.array_equal(callout(-90), callout([1, -1]))
    assert not np.array_equal(callout(-90), callout(90))
    with pytest.raises(
        render.SceneError, match=r"(?s)the label 12 is not on the board.*such as 10"
    ):
        callout(12)


def test_a_printed_custom_board_can_be_read_again():
    simulation = {"kind": "route", "board": GAPS, "labels": [110, 0]}
    printed = run(save({"simulation": simulation}), "--print").stdout
    run(save(printed, "again.yaml"), "--format", "bfile")
    assert Path("output/again.txt").read_text() == "1 110\n2 0\n"
