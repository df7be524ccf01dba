"""Exact moves, cycles, `crosses` and `times_at`, as they are typed, drawn and edited.

`test_literal_rules` holds their walks against the literal rules.
"""

import json
import random
from itertools import pairwise
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import yaml

import render
from render.sim.walk import crossings, plain_driver, rule_driver
from render.studio.controls.form import controls
from render.studio.edit.operations import apply_edits
from tests.support import literal
from tests.support.helpers import at, load, picture, resolved, rows, run, save, warnings_of
from tests.support.marks import scene
from tests.support.studio_edits import flattened, loader

PAWN = {"moves": [[1, 1], [-1, 1]]}
CYCLE = {"cycle": ["knight", "king", PAWN]}


def walked(**simulation):
    return list(map(tuple, render.simulate({"simulation": simulation}).cells.tolist()))


def test_a_cycle_is_trapped_when_the_piece_whose_turn_it_is_cannot_move():
    # The wazir has squares left, but the other piece would leave the board.
    piece = {"cycle": ["wazir", {"moves": [[1, 0]]}]}
    assert walked(piece=piece, board={"size": 3}) == [(0, 0), (1, 0)]


def test_a_move_that_is_listed_twice_is_one_exit():
    assert len(walked(piece={"moves": [[0, 1], [0, 1]]}, allow="exits == 1", limit=3)) == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("piece: {moves: []}", "moves is empty"),
        ("piece: {cycle: []}", "cycle is empty"),
        ("piece: {}", "piece is empty"),
        ("piece: {moves: [[1, 1], [0, 0]]}", "goes nowhere"),
        ("piece: {moves: [[1, 1001]]}", "1,000"),
        ("piece: {moves: [[1, 2, 3]]}", "needs 2 values"),
        (f"piece: {{moves: {[[1, n] for n in range(257)]}}}", "256 moves"),
        (f"piece: {{cycle: {['knight'] * 33}}}", "32 pieces"),
        ("piece: {cycle: [knight, rook]}", "rook is not one"),
        ("piece: {cycle: [anywhere]}", "only leapers"),
        ("piece: {cycle: [1, 2]}", "its own brackets"),
        ("piece: {cycle: [{cycle: [knight]}]}", "cannot hold a cycle"),
        ("piece: {moves: [[1, 1]], cycle: [king]}", "both moves and cycle"),
        ("piece: {move: [[1, 1]]}", 'did you mean "moves"'),
        ("piece: [knight, {moves: [[1, 1]]}]", "only names and leaps"),
        ("allow: times_at", "write times_at(x, y)"),
        ("allow: times_at(1)", "write times_at(x, y)"),
        ("{piece: {moves: [[1000, 0]]}, start: 1e15}", "too far out"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_named_with_its_line(text, words):
    done = run(save(f"simulation:\n  {text}"), "-o", "out.json", status=2)
    assert "scene.yaml:2:" in done.stderr
    assert words in done.stderr


def test_leaps_that_look_one_way_point_to_moves():
    done = run(save("simulation: {piece: [[1, 1], [-1, 1]]}"), "--check")
    assert "{moves: [[1, 1], [-1, 1]]}" in done.stderr
    assert "warning" not in run(save({"simulation": {"piece": PAWN}}), "--check").stderr


@pytest.mark.parametrize(("base", "over"), [(PAWN, CYCLE), (CYCLE, PAWN), (CYCLE, "camel")])
def test_moves_and_cycle_replace_each_other(base, over):
    save({"simulation": {"piece": base}}, "base.yaml")
    child = {"extends": "base.yaml", "simulation": {"piece": over}}
    assert resolved(child)["simulation"]["piece"] == over


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("moves=[[1, 2]]", {"moves": [[1, 2]]}),
        ("cycle.1=zebra", {"cycle": ["knight", "zebra", PAWN]}),
        ("cycle.0.1=4", {"cycle": [[1, 4], "king", PAWN]}),
        ("cycle.2.moves.1.0=0", {"cycle": ["knight", "king", {"moves": [[1, 1], [0, 1]]}]}),
        ("moves=null", CYCLE),
    ],
)
def test_set_reaches_inside_a_piece(change, expected):
    file = save({"simulation": {"piece": CYCLE}})
    printed = run(file, "--print", "--set", f"simulation.piece.{change}").stdout
    assert yaml.safe_load(printed)["simulation"]["piece"] == expected


def test_the_schema_knows_both_forms():
    validator = jsonschema.Draft7Validator(json.loads(run("--schema").stdout))
    pieces = [PAWN, CYCLE, {"move": [[1, 1]]}, PAWN | CYCLE]
    verdicts = [validator.is_valid({"simulation": {"piece": piece}}) for piece in pieces]
    assert verdicts == [True, True, False, False]


def test_a_search_tells_pieces_apart_that_differ_only_in_a_sign():
    # Up the middle column there are 2 moves to the edge, and the cycle is trapped after 1.
    pieces = [{"cycle": [{"moves": [[0, 2]]}] * 2}, {"moves": [[0, 1]]}, {"moves": [[0, -1]]}]
    sweep = {"sweep": {"simulation.piece": pieces}, "sort": "moves", "outputs": "json"}
    run(save({"simulation": {"board": {"size": 5}}, **sweep}))
    manifest = rows("output/scene/manifest.csv")
    ends = [json.loads(Path("output/scene", row["file"]).read_text())["y"] for row in manifest]
    assert [row["moves"] for row in manifest] == ["2", "2", "1"]
    assert ends == [2, -2, 2]


def test_the_studio_shows_and_keeps_a_cycle():
    text = "simulation:\n  piece: {cycle: [knight, {moves: [[1, 1]]}]}\n"
    read = loader(Path("scene.yaml"))
    shown = [c for c in flattened(controls(read(text)[1])) if c.get("path") == "simulation.piece"]
    assert [control["text"] for control in shown] == ["{cycle: [knight, {moves: [[1, 1]]}]}"]
    assert apply_edits(text, [{"path": "simulation.limit", "value": 9}], read)[0].startswith(text)
    edited, _ = apply_edits(text, [{"path": "simulation.piece", "value": PAWN}], read)
    assert yaml.safe_load(edited)["simulation"]["piece"] == PAWN


@pytest.mark.parametrize("rules", [{}, {"rank": "crosses - times_at(x + 1, y)"}])
def test_a_walk_has_the_same_facts_without_its_route(rules, monkeypatch):
    for driver in (plain_driver, rule_driver):
        monkeypatch.setattr(driver, "STRETCH_ROWS", 0)
    piece = {"cycle": ["wazir", PAWN, "king", "knight"]}
    file = save({"simulation": {"piece": piece, "visits": 900, "limit": 4500, **rules}})
    run(file, "-o", "alone.json")
    run(file, "-o", "route.csv")
    facts, last = json.loads(Path("alone.json").read_text()), rows("route.csv")[-1]
    assert (facts["moves"], facts["last"]) == (4500, int(last["label"]))


@pytest.mark.parametrize(("shift", "span"), [(1, 3), (1, 40), (3, 12), (5, 1000)])
def test_crossings_are_counted_exactly_however_long_the_moves(shift, span):
    chance = random.Random(span)
    buckets = np.zeros((2**14, 3), np.int64).data
    segments = np.zeros((2**14, crossings.COLUMNS), np.int64).data
    used = np.zeros(2, np.int64).data
    index = crossings.MoveIndex(shift, 0, buckets, segments, used)
    far = 10**7
    points = [(chance.randint(-span, span) - far, chance.randint(-span, span)) for _ in range(90)]
    moves = [(start, end) for start, end in pairwise(points + points[:9]) if start != end]
    for count, ((x, y), (to_x, to_y)) in enumerate(moves):
        move = x, y, to_x - x, to_y - y
        expected = sum(literal.crosses(moves[count], earlier) for earlier in moves[:count])
        assert crossings.count_crossings(index, *move) == expected
        before = used[crossings.SEGMENTS]
        crossings.add_move(index, *move)
        added = used[crossings.SEGMENTS] - before
        assert added <= crossings.most_buckets(max(map(abs, move[2:])), shift)
    # A move that is made again takes no more room, so a walk in circles does not slow down.
    way_back = to_x, to_y, x - to_x, y - to_y
    before = list(used)
    crossings.add_move(index, *way_back)
    assert list(used) == before


# Marks


def glyph_at(cell, simulation, **keys):
    """The picture of the one square of a scene's pieces."""
    layer = {"mark": "pieces", "color": "white"}
    shown = scene(layer, simulation=simulation, **keys)
    return picture(shown | {"camera": {"center": list(cell), "span": 1}}, 32)


def glyph_of(piece):
    return glyph_at((0, 0), {"piece": piece, "limit": 0})


def is_alike(first, second):
    return np.abs(first - second).max() <= 8


def test_exact_moves_have_a_glyph_that_suits_them():
    assert is_alike(glyph_of(PAWN), glyph_of({"moves": [[-1, 0]]}))
    assert not any(is_alike(glyph_of(PAWN), glyph_of(name)) for name in ("knight", "ferz", "king"))
    assert is_alike(glyph_of({"moves": [[0, 1], [0, -1], [1, 0]]}), glyph_of("rook"))
    assert is_alike(glyph_of({"moves": [[1, 2], [-1, 2]]}), glyph_of("knight"))


@pytest.mark.parametrize("step", range(5))
def test_a_walker_is_the_piece_whose_turn_it_is(step):
    simulation = {"piece": CYCLE, "limit": 9}
    shown = glyph_at(walked(**simulation)[step], simulation, reveal=step)
    assert is_alike(shown, glyph_of(CYCLE["cycle"][step % 3]))


def test_each_of_a_factions_pieces_keeps_its_glyph():
    sides = [{"name": "a", "piece": "ferz"}, {"name": "b", "piece": CYCLE}]
    game = {"kind": "factions", "factions": sides, "board": {"size": 41}}
    for row, cell in enumerate(walked(**game)[:8]):
        expected = CYCLE["cycle"][row // 2 % 3] if row % 2 else "ferz"
        assert is_alike(glyph_at(cell, game, reveal=8), glyph_of(expected))


def test_a_route_can_be_told_its_piece():
    run(save({"simulation": {"piece": CYCLE, "limit": 7}}), "-o", "route.csv")
    route = {"kind": "route", "file": "route.csv", "made_by": CYCLE}
    original, copy = (
        picture(scene("arrows", "pieces", simulation=simulation, reveal=4), 100)
        for simulation in ({"piece": CYCLE, "limit": 7}, route)
    )
    assert np.array_equal(original, copy)
    assert not warnings_of(lambda: load({"simulation": route}))
    done = run(save({"simulation": route | {"made_by": "knight"}}), "--check")
    assert "cannot make the route's move 2, which is by [-1, 1]" in done.stderr


@pytest.mark.parametrize("reveal", [6, 11, 22])
def test_arrows_show_the_next_piece_and_what_its_rule_saw(reveal):
    lopsided = {"moves": [[1, 2], [2, -1], [-2, 1], [-1, -2], [-2, -1]]}
    cycle = {"cycle": ["knight", lopsided, "knight"]}
    rule = "crosses < 2 and times_at(-x, 1 - y) + exits != 5"
    simulation = {"piece": cycle, "allow": rule, "limit": 30}
    route = walked(**simulation)[: reveal + 1]
    assert len(route) == reveal + 1
    now, then = (
        literal.moves(turn if turn is lopsided else [turn], "spiral", literal.LEAPERS)
        for turn in (literal.phase(cycle, reveal), literal.phase(cycle, reveal + 1))
    )
    layer = {"mark": "arrows", "color": "white", "chosen": "white", "width": 0.15}
    camera = {"camera": {"center": list(route[-1]), "span": 5}}
    image = picture(scene(layer, simulation=simulation, reveal=reveal) | camera, 100)
    for dx, dy in literal.moves(["knight"], "spiral", literal.LEAPERS):
        x, y = route[-1][0] + dx, route[-1][1] + dy
        crossed = sum(literal.crosses((route[-1], (x, y)), move) for move in pairwise(route))
        exits = sum((x + a, y + b) not in route for a, b in then)
        is_open = (x, y) not in route and crossed < 2 and route.count((-x, 1 - y)) + exits != 5
        level = at(image, dx / 2, dy / 2, 5)[0]
        assert (level > 20, level > 200) == ((dx, dy) in now, (dx, dy) in now and is_open)


def test_links_follow_one_way_moves_and_each_squares_phase():
    def linked(piece):
        """The sides of a unit square that are linked, when a route goes round it."""
        route = {"kind": "route", "cells": [[0, 0], [1, 0], [1, 1], [0, 1]]}
        layer = {"mark": "links", "color": "white", "width": 0.2, "piece": piece}
        image = picture(scene(layer, simulation=route, span=4), 80)
        sides = {"bottom": (0.5, 0), "right": (1, 0.5), "top": (0.5, 1), "left": (0, 0.5)}
        return {name for name, middle in sides.items() if at(image, *middle, 4)[0] > 200}

    left, up = {"moves": [[-1, 0]]}, {"moves": [[0, 1]]}
    assert linked(left) == {"bottom", "top"}
    assert linked({"cycle": [left, up]}) == {"top", "right"}
    assert linked({"cycle": [up, left]}) == {"left", "bottom"}
