"""Every mark, with every `of`, draws the true value of every field, or warns that there is none."""

import math
from itertools import pairwise, product

import numpy as np
import pytest

import render
from render.formulas.noise import random_at
from render.style.layers.data_layer import DataLayer
from render.style.marks import MARKS
from render.style.scales.fields import CLOCK_FIELDS, FIELDS
from tests.support import literal
from tests.support.helpers import picture, warnings_of

SIZE, SPAN, SIDE = 7, 7, 490
SPIRAL = literal.numbering("spiral")
BOARD = [SPIRAL.cell(index) for index in range(SIZE**2)]
WALK = literal.walk(
    "spiral", SIZE, start=0, piece=["knight"], choose="lowest", backtrack=False, limit=12
)[0]
GAME = literal.factions("spiral", [(["knight"], [1]), (["knight"], [0])], size=SIZE)
PLACED = [SPIRAL.cell(index) for index, _ in GAME]
VALUES = literal.colouring(BOARD, literal.moves(["knight"], "spiral", literal.LEAPERS))
COLOURING = {"kind": "colouring", "piece": "knight", "window": SIZE}
SIMULATIONS = {
    "walk": {"board": {"size": SIZE}, "limit": 12},
    "factions": {"kind": "factions", "board": {"size": SIZE}},
}
LAYERS = [
    {"mark": "path", "of": "moves", "width": 0.08},
    {"mark": "path", "of": "spiral", "width": 0.08, "arrow": False},
    {"mark": "cells", "of": "visited"},
    {"mark": "regions", "inset": 0.05},
    {"mark": "cells", "of": "board"},
    {"mark": "cells", "of": "board", "width": 0.9},
    {"mark": "dots", "of": "visited"},
    {"mark": "dots", "of": "board"},
    {"mark": "labels", "of": "visited", "size": 0.6},
    {"mark": "labels", "of": "board", "size": 0.6},
    {"mark": "pieces"},
]
# The clock's fields are the same on every square, and are tested in films.
VARYING_FIELDS = [name for name in FIELDS if name not in CLOCK_FIELDS]
MEANINGLESS = {
    ("walk", "faction"),
    ("walk", "attacked"),
    ("factions", "direction"),
    ("factions", "walker"),
    ("walk", "value"),
    ("factions", "value"),
}
OWNERS = {
    "walk": dict.fromkeys(WALK, 0),
    "factions": {SPIRAL.cell(index): faction for index, faction in GAME},
    "colouring": VALUES,
}
PATCHES = {kind: literal.patches(owners, "spiral") for kind, owners in OWNERS.items()}
DATA = {cell: index % 7 - 2 for index, cell in enumerate(BOARD) if index % 5 != 3}
DOMAINS = {
    "angle": [0, 1],
    "direction": [0, 1],
    "faction": [0, 1],
    "step": [0, 49],
    "label": [0, 49],
    "island": [0, 20],
    "random": [0, 1],
    "age": [0, 49],
}


def true_value(field, cell, kind, route):
    x, y = cell
    if field == "faction":
        return GAME[PLACED.index(cell)][1] if cell in PLACED else None
    if field in ("step", "direction", "age") and cell not in route:
        return None
    if field == "age":
        return len(route) - (route is not PLACED) - route.index(cell)
    if field == "data":
        return DATA.get(cell)
    if field == "walker":
        return 0 if cell in WALK or route is BOARD else None
    if field == "attacked":
        knights = OWNERS[kind].items()
        return len({faction for (a, b), faction in knights if abs((a - x) * (b - y)) == 2})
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
        "value": VALUES[cell],
        "visited": cell in OWNERS[kind],
        "island": len(PATCHES[kind].get(cell, ())),
        "random": random_at(x, y, 0),  # the same for every mark; its spread is tested below
    }[field]


def scene_of(kind, layer):
    camera = {"span": SPAN, "center": [0, 0]}
    return {
        "simulation": SIMULATIONS.get(kind, COLOURING),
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
        for of in (mark.settings["of"].value_type.words if "of" in mark.settings else [None])
    }
    assert every == {(layer["mark"], layer.get("of")) for layer in LAYERS} | {("links", None)}


@pytest.mark.parametrize("layer", LAYERS, ids=lambda layer: "-".join(map(str, layer.values())))
@pytest.mark.parametrize(
    ("kind", "field"), [*product(SIMULATIONS, VARYING_FIELDS), ("colouring", "value")]
)
def test_a_field_on_a_mark(kind, layer, field):
    low, high = domain = DOMAINS.get(field, [-3, 6])
    # On black, opacity is linear in the pixels: 55 at t = 0, and 255 at t = 1.
    opacity = {"by": field, "domain": domain, "range": [55 / 255, 1]}
    scene = scene_of(kind, {**layer, "color": "white", "opacity": opacity})
    if field == "data":
        scene["data"] = [[*cell, value] for cell, value in DATA.items()]
    of = layer.get("of")
    if of == "board" and layer["mark"] == "cells":
        scene["layers"][0] |= {"shades": ["white", "white"], "color": "auto"}
    if kind != "walk" and of == "moves":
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
    route = BOARD if of == "spiral" else {"walk": WALK, "factions": PLACED}.get(kind, BOARD)
    shown = BOARD if of == "board" else route
    if (kind, layer["mark"]) == ("walk", "pieces"):
        shown = route[-1:]
    if layer["mark"] == "path":  # a little way along each move, where no other crosses it
        places = {a: np.add(a, np.subtract(b, a) * 0.11) for a, b in pairwise(route)}
    else:
        places = {cell: cell for cell in BOARD}
    for cell, place in places.items():
        read_on = cell
        if layer["mark"] == "regions" and cell in shown:
            read_on = min(PATCHES[kind][cell], key=BOARD.index)
        value = true_value(field, read_on, kind, route) if cell in shown else None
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


def lit(scene):
    """The squares of the board that have anything drawn on them."""
    image = picture(scene, SIDE)
    return {cell for cell in BOARD if brightest(image, *cell, reach=28)}


@pytest.mark.parametrize(
    "layer", [layer for layer in LAYERS if layer["mark"] not in ("path", "regions")], ids=str
)
def test_where_draws_only_the_squares_on_which_it_is_true(layer):
    layer = {**layer, "color": "white", "where": "prime(label) and x < 3"}
    primes = {BOARD[n] for n in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47)}
    shown = BOARD if layer.get("of") == "board" else PLACED
    assert lit(scene_of("factions", layer)) == {c for c in shown if c in primes and c[0] < 3}


def test_a_square_with_no_value_is_undrawn_unless_that_side_is_not_needed():
    def dots(**keys):
        return lit(scene_of("walk", {"mark": "dots", "of": "board", "color": "white", **keys}))

    assert dots(where="not step > 3") == set(WALK[:4])
    assert dots(where="not visited or step > 3") == set(BOARD) - set(WALK[:4])
    assert dots(width={"by": "if(visited, step, 0)"}) == set(BOARD)
    assert dots(width={"by": "if(x > 0, step, 0)"}) == {c for c in BOARD if c in WALK or c[0] <= 0}


def test_a_channel_need_have_no_value_where_nothing_is_drawn():
    layer = {"mark": "dots", "of": "board", "color": "white", "width": {"by": "log(island)"}}
    assert lit(scene_of("factions", {**layer, "where": "island"})) == set(PLACED)
    with pytest.raises(render.SceneError, match="no value on some square"):
        lit(scene_of("factions", {**layer, "where": "x < 2"}))


@pytest.mark.parametrize("bend", [{}, {"casing": 0.01}])
def test_a_move_is_judged_at_its_start(bend):
    layer = {"mark": "path", "color": "white", "width": 0.05, "where": "x > 0", **bend}
    image = picture(scene_of("walk", layer), SIDE)
    for start, end in pairwise(WALK):
        place = np.add(start, np.subtract(end, start) * 0.11)
        assert (brightest(image, *place, reach=1) > 0) == (start[0] > 0)


def values_on_the_board(simulation, field, most, **keys):
    """One pixel a square, read back from its opacity."""
    size = simulation["board"]["size"]
    opacity = {"by": field, "domain": [0, most], "range": [0, 1]}
    layer = {"mark": "cells", "of": "board", "shades": ["white", "white"], "opacity": opacity}
    canvas = {"background": "black", "margin": 0}
    scene = {"simulation": simulation, "canvas": canvas, "layers": [layer], **keys}
    return picture(scene, size)[::-1, :, 0].T * most / 255


def test_random_is_uniform_and_follows_the_seed_and_the_square():
    first, larger, other = (
        values_on_the_board({"board": {"size": size}, "limit": 0}, "random", 1, seed=seed)
        for size, seed in ((101, 3), (121, 3), (101, 4))
    )
    assert np.array_equal(first, larger[10:-10, 10:-10])
    assert np.abs(np.histogram(first, 5, (0, 1))[0] / first.size - 0.2).max() < 0.02
    for neighbour in (other, np.roll(first, 1, 0), np.roll(first, 1, 1), first.T):
        assert abs(np.corrcoef(first.ravel(), neighbour.ravel())[0, 1]) < 0.04


def test_riders_attack_all_along_their_lines_and_a_retreat_is_a_visit():
    armies = [{"name": "a", "piece": "queen"}, {"name": "b", "piece": "nightrider"}]
    game = {"kind": "factions", "board": {"size": 15}, "factions": armies}
    run = render.simulate({"simulation": game})
    expected = np.zeros((2, 15, 15))
    for (x, y), faction in zip(run.cells.tolist(), run.factions, strict=True):
        for a, b in np.ndindex(15, 15):
            short, long = sorted([abs(a - 7 - x), abs(b - 7 - y)])
            if long and (long == 2 * short if faction else short in (0, long)):
                expected[faction, a, b] = 1
    assert np.array_equal(values_on_the_board(game, "attacked", 5), expected.sum(axis=0))

    walk = {"board": {"size": 5}, "backtrack": True}
    visits = np.zeros((5, 5))
    np.add.at(visits, tuple(render.simulate({"simulation": walk}).cells.T + 2), 1)
    assert visits.max() > 1
    assert np.array_equal(values_on_the_board(walk, "visited", 5), visits)
