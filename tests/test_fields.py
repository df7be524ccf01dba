"""Every mark, with every `of`, draws the true value of every field, or warns that there is none."""

import math
from itertools import pairwise

import literal
import numpy as np
import pytest
from helpers import picture, warnings_of

import render
from render.style.fields import FIELDS
from render.style.layer import DataLayer
from render.style.marks import MARKS

SIZE, SPAN, SIDE = 7, 7, 490
SPIRAL = literal.numbering("spiral")
BOARD = [SPIRAL.cell(index) for index in range(SIZE**2)]
WALK = literal.walk(
    "spiral", SIZE, start=0, piece=["knight"], choose="lowest", backtrack=False, limit=12
)[0]
GAME = literal.factions("spiral", [(["knight"], [1]), (["knight"], [0])], size=SIZE)
PLACED = [SPIRAL.cell(index) for index, _ in GAME]
SIMULATIONS = {
    "walk": {"board": {"size": SIZE}, "limit": 12},
    "factions": {"kind": "factions", "board": {"size": SIZE}},
}
LAYERS = [
    {"mark": "path", "of": "moves", "width": 0.08},
    {"mark": "path", "of": "spiral", "width": 0.08, "arrow": False},
    {"mark": "cells", "of": "visited"},
    {"mark": "cells", "of": "board"},
    {"mark": "cells", "of": "board", "width": 0.9},
    {"mark": "dots"},
    {"mark": "labels", "of": "visited", "size": 0.6},
    {"mark": "labels", "of": "board", "size": 0.6},
    {"mark": "pieces"},
]
MEANINGLESS = {("walk", "faction"), ("factions", "direction")}
DOMAINS = {
    "angle": [0, 1],
    "direction": [0, 1],
    "faction": [0, 1],
    "step": [0, 49],
    "label": [0, 49],
}


def true_value(field, cell, kind, route):
    x, y = cell
    if field == "faction":
        return GAME[PLACED.index(cell)][1] if cell in PLACED else None
    if field in ("step", "direction") and cell not in route:
        return None
    if field == "direction":
        move = min(route.index(cell), len(route) - 2)
        dx, dy = np.subtract(route[move + 1], route[move])
        return math.atan2(dy, dx) / math.tau % 1
    return {
        "manhattan": abs(x) + abs(y),
        "euclidean": math.hypot(x, y),
        "minkowski": math.hypot(x, y),
        "chebyshev": max(abs(x), abs(y)),
        "angle": math.atan2(y, x) / math.tau % 1,
        "x": x,
        "y": y,
        "step": cell in route and route.index(cell),
        "label": BOARD.index(cell) + (kind == "walk"),
    }[field]


def scene_of(kind, layer):
    camera = {"span": SPAN, "center": [0, 0]}
    return {
        "simulation": SIMULATIONS[kind],
        "canvas": {"background": "black"},
        "camera": camera,
        "layers": [layer],
    }


def brightest(image, x, y, reach):
    row, column = round(SIDE / 2 - y * SIDE / SPAN), round(SIDE / 2 + x * SIDE / SPAN)
    return image[row - reach : row + reach, column - reach : column + reach, 0].max()


def test_the_table_has_every_mark_that_reads_fields_and_every_of():
    reading = {name: mark for name, mark in MARKS.items() if issubclass(mark, DataLayer)}
    every = {
        (name, of)
        for name, mark in reading.items()
        for of in (mark.keys["of"].kind.words if "of" in mark.keys else [None])
    }
    assert every == {(layer["mark"], layer.get("of")) for layer in LAYERS}


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize("layer", LAYERS, ids=lambda layer: "-".join(map(str, layer.values())))
@pytest.mark.parametrize("kind", SIMULATIONS)
def test_a_field_on_a_mark(kind, layer, field):
    low, high = domain = DOMAINS.get(field, [-3, 6])
    # On black, opacity is linear in the pixels: 55 at t = 0, and 255 at t = 1.
    opacity = {"by": field, "domain": domain, "range": [55 / 255, 1]}
    scene = scene_of(kind, {**layer, "color": "white", "opacity": opacity})
    of = layer.get("of")
    if of == "board" and layer["mark"] == "cells":
        scene["layers"][0] |= {"shades": ["white", "white"], "color": "auto"}
    if (kind, of) == ("factions", "moves"):
        with pytest.raises(render.SceneError, match="needs a walk"):
            render.load(scene)
        return
    images = []
    warned = warnings_of(lambda: images.append(picture(scene, SIDE)))
    if (kind, field) in MEANINGLESS and (of, field) != ("spiral", "direction"):
        (warning,) = warned
        assert f"{field} has no meaning" in warning
        return
    assert warned == []
    route = BOARD if of == "spiral" else {"walk": WALK, "factions": PLACED}[kind]
    shown = BOARD if of == "board" else route
    if (kind, layer["mark"]) == ("walk", "pieces"):
        shown = route[-1:]
    if layer["mark"] == "path":  # a little way along each move, where no other crosses it
        places = {a: np.add(a, np.subtract(b, a) * 0.11) for a, b in pairwise(route)}
    else:
        places = {cell: cell for cell in BOARD}
    for cell, place in places.items():
        value = true_value(field, cell, kind, route) if cell in shown else None
        expected = 0 if value is None else 55 + 200 * (value - low) / (high - low)
        found = brightest(images[0], *place, reach=1 if layer["mark"] == "path" else 28)
        assert found == pytest.approx(expected, abs=2), cell


@pytest.mark.parametrize("kind", SIMULATIONS)
def test_steps_on_the_board_are_those_of_the_run_and_none_where_it_never_came(kind):
    board, visited = (
        scene_of(kind, {"mark": "labels", "show": "step", "of": of}) for of in ("board", "visited")
    )
    assert np.array_equal(picture(board, SIDE), picture(visited, SIDE))


def test_the_board_by_faction_is_each_squares_owner():
    owners = scene_of("factions", {"mark": "cells", "of": "board", "color": {"by": "faction"}})
    assert np.array_equal(picture(owners, SIDE), picture(scene_of("factions", "cells"), SIDE))
