"""Games with one-way moves, cycles, turned spirals and other boards follow their literal rules."""

import json
import random
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest

import render
from render.sim.factions import grid_driver
from render.sim.factions import play as playing
from render.sim.storage import blocks
from tests.support import literal
from tests.support.effort import seeds
from tests.support.games import play_in_small_blocks
from tests.support.helpers import at, files, load, picture, rows, run, save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Each formula with the same rule in Python.
WHERES = {
    "(x + 2*y) % 5 != 1": lambda x, y, label: (x + 2 * y) % 5 != 1,
    "label % 7 != 0": lambda x, y, label: label % 7 != 0,
    "x*x + y*y < 90 and x != 1": lambda x, y, label: x * x + y * y < 90 and x != 1,
}
LABELS = {
    "3*x + 301*y": lambda x, y: 3 * x + 301 * y,
    "10000*(x*x + y*y) + 50*x - y": lambda x, y: 10000 * (x * x + y * y) + 50 * x - y,
}


def hilbert():
    """The curve by its rule of substitution. Each pair of levels begins with the pair before."""
    cells = [(0, 0)]
    done = 0
    for level in count():
        if level % 2 == 0:
            yield from cells[done:]
            done = len(cells)
        side = 1 << level
        cells = [
            *((y, x) for x, y in cells),
            *((x, y + side) for x, y in cells),
            *((x + side, y + side) for x, y in cells),
            *((2 * side - 1 - y, side - 1 - x) for x, y in cells),
        ]


def attacks_of(piece, kind):
    """The leaps in each phase of a piece, and its rides."""
    if isinstance(piece, dict) and "cycle" in piece:
        return [attacks_of(phase, kind)[0][0] for phase in piece["cycle"]], set()
    if isinstance(piece, dict):
        return [set(map(tuple, piece["moves"]))], set()
    leaps, rides = (literal.moves([piece], kind, it) for it in (literal.LEAPERS, literal.RIDERS))
    return [leaps], rides


def is_within(kind, cell, size):
    if kind == "hilbert":
        return size is None or max(cell) < size
    return literal.numbering("spiral" if kind == "custom" else kind).holds(cell, size)


def literal_game(game):
    """Return (label, cell, faction) for each piece that is kept, and the attacks of them all."""
    board = game["board"]
    kind, size, window = board["kind"], board.get("size"), game.get("window")
    # No game here gets beyond these many squares.
    if kind == "custom":
        cells = [literal.numbering("spiral").cell(index) for index in range(size**2)]
        labels = {cell: LABELS[board["label"]](*cell) for cell in cells}
    elif kind == "hilbert":
        labels = {cell: label for label, cell in enumerate(islice(hilbert(), 4**7))}
    else:
        labels = {literal.numbering(kind).cell(label): label for label in range(151**2)}
    holds = WHERES.get(board.get("where"), lambda *_: True)
    on_board = {it for it in labels if holds(*it, labels[it]) and is_within(kind, it, size)}
    kept = {cell for cell in on_board if is_within(kind, cell, size or window)}

    searches = []
    for faction in game["factions"]:
        order = sorted(labels, key=labels.get)
        if faction.get("mirror"):
            order = [(x, -y) for x, y in order]
        for _ in range(round(4 * faction.get("rotate", 0)) % 4):
            order = [(-y, x) for x, y in order]
        searches.append([cell for cell in order if cell in on_board][::-1])
    pieces = [attacks_of(faction["piece"], kind) for faction in game["factions"]]
    names = [faction["name"] for faction in game["factions"]]
    placed, attacked, taken = [], [set() for _ in names], [[] for _ in names]

    def is_free(cell, faction):
        x, y = cell
        for other in map(names.index, faction["avoids"]):
            rides = pieces[other][1]
            on_line = ((x - p) * b == (y - q) * a for a, b in rides for p, q in taken[other])
            if cell in attacked[other] or any(on_line):
                return False
        return cell in on_board

    unfinished = [set(kept) for _ in names]
    while any(unfinished) and len(placed) != game.get("limit"):
        for number, faction in enumerate(game["factions"]):
            while searches[number] and len(placed) != game.get("limit"):
                x, y = cell = searches[number].pop()
                unfinished[number].discard(cell)
                if is_free(cell, faction):
                    phases = pieces[number][0]
                    leaps = phases[len(taken[number]) % len(phases)]
                    attacked[number].update((x + dx, y + dy) for dx, dy in leaps)
                    taken[number].append(cell)
                    on_board.remove(cell)
                    placed.append((labels[cell], cell, number))
                    break
    return [piece for piece in placed if piece[1] in kept], attacked


def random_game(chance, kind, riders=False):
    def leaper():
        if chance.random() < 0.5:
            return chance.choice(list(literal.LEAPERS))
        offsets = [[x, y] for x in range(-3, 4) for y in range(-3, 4) if x or y]
        return {"moves": chance.sample(offsets, chance.randint(1, 4))}

    def piece():
        if riders and chance.random() < 0.4:
            return chance.choice(list(literal.RIDERS))
        if chance.random() < 0.5:
            return {"cycle": [leaper() for _ in range(chance.choice([2, 2, 3, 5]))]}
        return leaper()

    names = [f"f{number}" for number in range(chance.choice([1, 2, 2, 3]))]
    factions = []
    for name in names:
        avoids = [other for other in names if other != name]
        if chance.random() < 0.3:
            avoids = chance.sample(names, chance.randint(0, len(names)))
        factions.append({"name": name, "piece": piece(), "avoids": avoids})
    return {"kind": "factions", "board": {"kind": kind}, "factions": factions}


def assert_follows_the_rule(game):
    result = render.simulate(render.load({"simulation": game}))
    expected, _ = literal_game(game)
    cells = map(tuple, result.cells.tolist())
    ours = zip(result.labels.tolist(), cells, result.factions.tolist(), strict=True)
    assert list(ours) == expected
    counts = [sum(it == number for *_, it in expected) for number in range(len(game["factions"]))]
    assert list(result.facts["counts"].values()) == counts
    return result


@pytest.mark.slow
# Seed 37 has a piece on `diagonal` whose only move leads inwards.
@pytest.mark.parametrize("seed", sorted({*seeds(10, 60), 37}))
def test_moves_and_cycles_in_bitmaps_and_in_runs(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(playing, "_SQUARES_BEFORE_COMPILING", 0)
    monkeypatch.setenv("RENDER_GAMES", "games")
    lengths = [60, 60, 56, 63, 32] if seed % 3 else [32]
    play_in_small_blocks(monkeypatch, lambda: chance.choice(lengths))
    game = random_game(chance, ["spiral", "spiral", "diagonal", "diamond", "hex"][seed % 5])
    for limit in (None, 2500):
        for window in (21, 51):
            assert_follows_the_rule({**game, "window": window, "limit": limit})


@pytest.mark.slow
@pytest.mark.parametrize("seed", seeds(6, 40))
def test_cycles_in_lockstep_give_the_same_game_as_one_at_a_time(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(playing, "_SQUARES_BEFORE_COMPILING", 0)
    game = {**random_game(chance, "spiral"), "window": 501}
    for faction in game["factions"]:
        faction["piece"] = game["factions"][0]["piece"]
    singly = render.simulate({"simulation": {**game, "board": {"where": "x < 1e9"}}})
    play_in_small_blocks(monkeypatch, lambda: chance.choice([60, 60, 60, 48, 32]))
    monkeypatch.setattr(blocks, "BITMAP_CELLS", 4096)
    in_bulk = render.simulate({"simulation": game})
    assert in_bulk.labels.tolist() == singly.labels.tolist()
    assert in_bulk.factions.tolist() == singly.factions.tolist()


@pytest.mark.parametrize("seed", seeds(21, 84))
def test_other_boards_and_turned_spirals(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setenv("RENDER_GAMES", "games")
    monkeypatch.setattr(grid_driver.GridDriver.play, "loaded", False)
    kind = ["spiral", "hilbert", "custom", "spiral", "hex", "diamond", "diagonal"][seed % 7]
    ending = ["size", "window", "limit"][seed % 3] if kind != "custom" else "size"
    game = random_game(chance, kind, riders=ending == "size")
    board = game["board"]
    if kind == "spiral":
        for faction in game["factions"]:
            faction.update(rotate=chance.randint(-1, 3) / 4, mirror=chance.random() < 0.5)
    if kind == "custom":
        board["label"] = chance.choice(list(LABELS))
    if kind in ("hex", "diamond", "diagonal") or chance.random() < 0.3:
        wheres = list(WHERES)[: 3 if ending == "size" else 2]
        board["where"] = chance.choice([it for it in wheres if kind != "custom" or "lab" not in it])
    if ending == "size":
        board["size"] = 15 if kind in ("hex", "custom") else chance.choice([14, 15])
        assert_follows_the_rule(game)
    # The second is continued from the first, and the third is cut from the second.
    for amount in {"window": (5, 19, 11), "limit": (30, 300)}.get(ending, ()):
        assert_follows_the_rule({**game, ending: amount})


@pytest.mark.slow
def test_the_compiled_grid_kernel_agrees_with_the_bitmap_kernel():
    game = {"kind": "factions", "factions": [{"piece": "queen"}, {}], "board": {"size": 601}}
    plain = render.simulate({"simulation": game})
    turned = [{**faction, "rotate": "90deg"} for faction in game["factions"]]
    rotated = render.simulate({"simulation": {**game, "factions": turned}})
    assert (rotated.cells == plain.cells @ [[0, 1], [-1, 0]]).all()


@pytest.mark.parametrize("seed", range(6))
def test_the_field_attacked_follows_one_way_moves_and_cycles(seed):
    game = {**random_game(random.Random(seed), ["spiral", "hilbert"][seed % 2]), "window": 9}
    _, attacked = literal_game({**game, "window": 21})
    colour = {"by": "attacked", "domain": [0, 3], "palette": ["black", "red", "lime", "blue"]}
    center = (4, 4) if seed % 2 else (0, 0)
    layers = [{"mark": "cells", "of": "board", "color": colour}]
    image = picture({"simulation": game, "layers": layers, "camera": {"span": 9, "center": center}})
    colours = [[0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 255]]
    for x in range(center[0] - 4, center[0] + 5):
        for y in range(center[1] - 4, center[1] + 5):
            expected = colours[sum((x, y) in cells for cells in attacked)]
            assert at(image, x, y, 9, center)[:3].tolist() == pytest.approx(expected, abs=2)


def test_a_turned_factions_squares_are_final_only_up_to_the_first_that_it_could_take():
    factions = [{"name": "a", "piece": "knight", "avoids": [], "rotate": 0.5}]
    game = {"kind": "factions", "factions": factions, "limit": 14}
    run(save({"simulation": game, "outputs": [{"format": "bfile", "of": "squares"}]}))
    # Its five pieces in ring 2 are on labels 17 to 21, so 9 is the first that is still open.
    assert len(Path("output/scene.txt").read_text().splitlines()) == 9


def test_a_game_on_a_board_that_runs_out_ends_full_with_a_warning(monkeypatch):
    monkeypatch.setattr("render.base.limits.LABELS_OFF_BOARD", render.base.limits.Limit(9999, ""))
    game = {"kind": "factions", "factions": ["a"], "board": {"where": "chebyshev < 3"}}
    done = run(save({"simulation": {**game, "limit": 1000}}), "-o", "a.json")
    assert "search for a square ended" in done.stderr
    assert json.loads(Path("a.json").read_text()) == {
        "stop": "full",
        "pieces": 25,
        "counts": {"a": 25},
    }
    assert "warning" not in run(save({"simulation": {**game, "window": 9}}), "-o", "a.json").stderr


@pytest.mark.parametrize(
    ("label", "settings", "warns"),
    [
        ("x + 99*y", {}, True),
        ("x + 99*y", {"board.where": "chebyshev < 4"}, False),
        ("9999*chebyshev + x + 99*y", {}, False),
        ("9999*chebyshev + x + 99*y", {"window": 5}, False),
        ("9999*chebyshev + x + 99*y", {"window": 11}, True),
        ("9999*(x*x + y*y) + x + 99*y", {"limit": 20}, False),
        ("9999*(x*x + y*y) + x + 99*y", {}, True),
    ],
)
def test_a_game_that_a_custom_boards_edge_affects_gets_a_warning(label, settings, warns):
    game = {"kind": "factions", "board": {"kind": "custom", "label": label, "size": 11}}
    changes = {f"simulation.{path}": value for path, value in settings.items()}
    done = run(save({"simulation": game, "set": changes}), "-o", "a.json")
    assert ("edge of the custom board" in done.stderr) == warns


def test_the_camera_fits_the_squares_that_where_leaves():
    game = {"kind": "factions", "factions": ["blue"], "board": {"where": "chebyshev < 3"}}
    image = picture({"simulation": game, "canvas": {"margin": 0}}, 50)
    assert (image[1:-1, 1:-1, :3] == (0, 0, 255)).all()


def test_a_saved_game_is_known_by_its_boards_formulas_data_and_seed():
    game = {"kind": "factions", "board": {"size": 5, "where": "data + random > 0.5"}}
    scenes = [({"seed": 1}, 0), ({"seed": 2}, 0), ({"seed": 1}, 0.2), ({"seed": 1}, 0)]
    for settings, value in scenes:
        save({"simulation": game, "data": [value] * 25, **settings})
        run("scene.yaml", "--games", "games", "-o", "saved.csv")
        run("scene.yaml", "--games", "none", "-o", "played.csv")
        assert rows("saved.csv") == rows("played.csv")
    assert len(files("games")) == 3


@pytest.mark.parametrize(
    ("game", "words"),
    [
        ("{factions: [{rotate: 45deg}]}", "multiple of a quarter turn"),
        ("{factions: [{rotate: 90}]}", "looks like degrees"),
        ("{factions: [{rotate: 0.25}], board: hex}", "needs the spiral board"),
        ("{factions: [{mirror: true}], board: hilbert}", "needs the spiral board"),
        ("{factions: [{mirror: true}], window: 20001}", "limit of 16,384"),
        ("{kind: factions, window: 10}", "must be odd"),
    ],
)
def test_refusals(game, words):
    with pytest.raises(render.SceneError, match=words):
        load(f"simulation: {game}")


def test_the_size_of_a_game_on_a_custom_board_is_that_of_its_window():
    board = {"kind": "custom", "size": 21, "label": "10000 * chebyshev + x + 100 * y"}
    game = {"kind": "factions", "board": board, "window": 5}
    scenes = (
        {"simulation": game, "layers": [{"mark": "text", "text": text, "size": 0.3}]}
        for text in ("{size}", "5")
    )
    assert np.array_equal(*(render.frame(render.load(scene), 40) for scene in scenes))
