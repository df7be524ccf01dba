"""The simulations follow their literal rules, both as plain Python and compiled."""

import random

import numpy as np
import pytest

import render
from render.base import limits
from render.sim.factions import play as playing
from render.sim.kernel_support import index_of
from render.sim.numberings import NUMBERINGS
from render.sim.region import Region
from render.sim.walk import plain_driver, rule_driver
from tests.support import literal
from tests.support.effort import IS_LONG
from tests.support.games import (
    assert_same_game,
    play,
    play_in_small_blocks,
    random_piece,
    random_sides,
)
from tests.support.helpers import run, save

BOARDS = ["spiral", "diamond", "diagonal", "hex"]


@pytest.fixture(params=["plain", pytest.param("compiled", marks=pytest.mark.slow)])
def engine(request, monkeypatch):
    compiled = request.param == "compiled"
    for kernel in (
        plain_driver._WALK,
        rule_driver._WALK,
        rule_driver._WALK.variant(None, "an index of moves"),
        plain_driver._REHASH,
        playing.BitmapDriver.play,
    ):
        monkeypatch.setattr(kernel, "loaded", compiled)
    monkeypatch.setattr("render.base.jit._PLAIN_SECONDS", float("inf"))
    monkeypatch.setattr(plain_driver, "_LEAPS_BEFORE_COMPILING", 10**6)
    monkeypatch.setattr(playing, "_SQUARES_BEFORE_COMPILING", 10**9)


def random_moves_or_cycle(chance):
    def exact():
        around = [(x, y) for x in range(-3, 4) for y in range(-3, 4) if x or y]
        return {"moves": chance.choices(around, k=chance.choice([1, 3, 6, 12]))}

    phases = [chance.choice([exact(), random_piece(chance)]) for _ in range(chance.randint(1, 4))]
    return exact() if chance.random() < 0.3 else {"cycle": phases}


@pytest.mark.parametrize("seed", range(64))
def test_walks_follow_the_literal_rule(seed, engine):
    chance = random.Random(seed)
    kind, size = BOARDS[seed % 4], chance.choice([None, None, 7, 15, 31])
    board, first = literal.numbering(kind), chance.choice([0, 1, 1, 100, -5])
    start = chance.choice(sorted(board.within(size or 21)))
    rules = {
        "piece": random_piece(chance),
        "choose": chance.choice(["lowest", "lowest", "euclidean", "manhattan", "chebyshev"]),
        "backtrack": chance.random() < 0.4,
        "limit": chance.choice([0, 40, 900, 5000]),
    }
    if seed >= 40:
        # A piece that goes one way needs an edge, or the literal board would count for ever.
        size = size or 41
        rules |= {"piece": random_moves_or_cycle(chance), "limit": 700}
    path, cut_off = literal.walk(kind, size, start=start, **rules)
    settings = {"board": {"kind": kind, "size": size, "first": first}, "start": start + first}
    result = render.simulate(render.load({"simulation": {"kind": "walk", **settings, **rules}}))
    assert list(map(tuple, result.cells.tolist())) == path
    assert result.labels.tolist() == [board.index(cell) + first for cell in path]
    assert (result.facts["stop"] == "limit") == cut_off
    assert result.facts["squares"] == len(set(path))


@pytest.mark.parametrize("seed", range(48))
def test_small_games_follow_the_literal_rule(seed, engine):
    chance = random.Random(seed)
    sides = random_sides(chance, chance.choice([1, 2, 2, 3, 5, 16]), riders=True)
    rides = any(part in literal.RIDERS for piece, _ in sides for part in piece)
    endings = [
        {"size": chance.choice([1, 3, 9, 21])},
        {"limit": chance.randint(1, 90)},
        {"size": 11, "limit": chance.randint(1, 90)},
        {"window": 5, "limit": 70} if rides else {"window": chance.choice([1, 9, 21])},
    ]
    assert_same_game(BOARDS[seed % 4], sides, **endings[seed // 4 % 4])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16) if IS_LONG else [0, 7, 9, 14])  # each board and ending
def test_games_large_enough_to_be_played_a_side_at_a_time(seed, engine, monkeypatch):
    play_in_small_blocks(monkeypatch)
    chance = random.Random(seed)
    sides = random_sides(chance, chance.choice([1, 2, 2, 3, 4]), riders=False)
    ending = [{"size": 171}, {"window": 131}, {"limit": 25_001}, {"size": 151}][seed // 4]
    assert_same_game(BOARDS[seed % 4], sides, **ending)


@pytest.mark.slow
def test_red_and_black_at_poster_size():
    assert_same_game("spiral", [(["knight"], [1]), (["knight"], [0])], size=499)


@pytest.mark.parametrize(("size", "differing"), [(13, 1), (99, 2)])
def test_a_finite_board_is_not_a_crop(size, differing):
    sides = [(["knight"], [1]), (["knight"], [0])]
    finite, crop = (
        dict(zip(game.labels.tolist(), game.factions.tolist(), strict=True))
        for game in (play("spiral", sides, size=size), play("spiral", sides, window=size))
    )
    assert sum(finite.get(label) != crop.get(label) for label in range(size**2)) == differing


@pytest.mark.parametrize("kind", BOARDS)
def test_label_to_cell_to_label(kind):
    numbering, chance = NUMBERINGS[kind], np.random.default_rng(0)
    near = np.arange(3000)
    assert numbering.cells(near).tolist() == [list(literal.numbering(kind).cell(i)) for i in near]
    edges = [numbering.count(ring) + step for ring in (999, 499_999, 1_414_212) for step in (-1, 0)]
    far = np.concatenate([near, edges, (10 ** chance.uniform(3, 12, 3000)).astype(int), [10**12]])
    cells = numbering.cells(far)
    assert (numbering.indices(cells) == far).all()
    assert [numbering.cell(index) for index in far.tolist()] == list(map(tuple, cells.tolist()))
    assert [index_of(numbering.sides, x, y) for x, y in cells.tolist()] == far.tolist()


def test_a_walk_can_start_a_trillion_squares_out():
    # Odd squares lie on the spiral's bottom right diagonal.
    scene = render.load({"simulation": {"start": 1_000_001**2, "limit": 3}})
    assert render.simulate(scene).cells[0].tolist() == [500_000, -500_000]


def test_an_endless_walk_is_never_called_trapped():
    done = run(save("simulation: {piece: wazir, limit: 500}"), "-o", "out.json")
    assert "stopped by the limit of 500 moves" in done.stderr
    assert "trapped" not in done.stderr


def test_a_faction_that_falls_ever_further_out_ends_the_game(monkeypatch):
    monkeypatch.setattr(limits, "SQUARES_IN_PLAY", limits.Limit(10**6, "squares"))
    with pytest.raises(render.RenderError, match=r"(?s)f1 finds no free square.*give the board"):
        play("spiral", [(["knight"], []), (["queen"], [1])], limit=10**6)


def test_a_runaway_does_not_hold_up_a_window_that_it_cannot_touch():
    result = play("spiral", [(["knight"], []), (["queen"], [1])], window=999)
    assert result.facts["pieces"] == 999**2


ALLOWS = ["1", "1", "label % 3", "dx != last_dx or dy != last_dy", "exits > 1", "data < 7"]
ALLOWS += ["(x + y + step) % 4", "abs(label - here) > 2", "not seen > 5"]
RANKS = ["exits", "-seen", "times", "euclidean", "manhattan - chebyshev", "label % 5", "data"]
RANKS += ["abs(dx - last_dy)", "(x * y + step) // 3 % 2", "abs(label - here)"]


def random_walker(chance):
    is_anywhere = chance.random() < 0.15
    return {
        "piece": random_piece(chance, riders=True) + ["anywhere"] * is_anywhere,
        "start": chance.randint(1, 4),
        "choose": chance.choice(["lowest", "lowest", "euclidean", "manhattan", "chebyshev"]),
        "allow": chance.choice(ALLOWS),
        "rank": chance.sample(RANKS, chance.randint(0, 2)),
        "reach": chance.randint(1, 2 if is_anywhere else 4),
        "jump": chance.random() < 0.5,
    }


ROUTE_ALLOWS = ["1", "not crosses", "crosses < 3", "crosses % 2 == 0", "exits > 0"]
ROUTE_ALLOWS += ["times_at(x - dx / 2, y) == 0", "times_at(0, 0) + times_at(-x, -y) != 2"]
ROUTE_RANKS = ["crosses", "-crosses", "exits", "-seen", "-times_at(x + 1, y - times_at(y, x))"]


def random_route_watcher(chance):
    """A walker that may cycle or go one way, and whose rules look at the routes so far."""
    walker = random_walker(chance)
    if chance.random() < 0.6:
        walker["piece"] = random_moves_or_cycle(chance)
    ranks = chance.sample(ROUTE_RANKS, chance.randint(0, 2))
    return walker | {"allow": chance.choice(ROUTE_ALLOWS), "rank": ranks}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(150))
def test_walks_with_rules_match_the_literal_rule(engine, seed):
    chance = random.Random(seed)
    kind = chance.choice(BOARDS)
    size = chance.choice([None, 9, 15] if kind == "hex" else [None, 8, 9, 14])
    new_walker = random_walker if seed < 100 else random_route_watcher
    walkers = [new_walker(chance) for _ in range(chance.choice([1, 1, 2, 3]))]
    visits = chance.choice([1, 1, 2, 3])
    rules = {
        "visits": visits,
        "blocked": chance.sample(range(5, 60), chance.choice([0, 9])),
        "backtrack": len(walkers) == visits == 1 and chance.random() < 0.6,
        "limit": chance.choice([0, 25, 60, 60]) if seed < 100 else 45,
    }
    data = {label: chance.randint(0, 9) for label in chance.sample(range(1, 400), 330)}
    # A later walker leaves out whatever it has in common with the walk.
    differences = [{k: v for k, v in w.items() if v != walkers[0][k]} for w in walkers]
    simulation = {**walkers[0], **rules, "board": {"kind": kind, "size": size}}
    simulation["walkers"] = differences if len(differences) > 1 else []
    result = render.simulate({"simulation": simulation, "data": data})
    found = list(zip(result.labels.tolist(), result.factions.tolist(), strict=True))
    assert found == literal.ruled_walk(kind, size, walkers, data=data, **rules)


@pytest.mark.parametrize("kind", ["spiral", "diamond", "diagonal"])
@pytest.mark.parametrize("size", [2, 8, 70])
def test_factions_on_an_even_board(engine, kind, size):
    assert_same_game(kind, [(["knight"], [1]), (["zebra"], [0])], size=size)


def test_an_even_region_is_the_spirals_first_labels():
    region = Region.across(NUMBERINGS["spiral"], 8)
    inside = region.contains(np.array([literal.numbering("spiral").cell(i) for i in range(200)]))
    assert np.flatnonzero(inside).tolist() == list(range(64))
    assert region.squares == 64
