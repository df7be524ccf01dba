"""Walks on the hilbert and custom boards, and within a board's where, follow literal rules."""

import json
import random
from functools import partial
from itertools import count, product
from pathlib import Path

import numpy as np
import pytest

import render
from render.base import limits
from render.base.jit import Kernel
from render.base.progress import Recorder, listening
from render.formulas.noise import random_at
from render.sim.board import LABELLINGS
from render.sim.walk import kernel_board, plain_driver, rule_driver
from tests.support import literal
from tests.support.helpers import files, run, save, warnings_of

KINDS = ["hilbert", "spiral", "hex", "custom", "diamond", "diagonal", "custom"]
# Each of these reads the same in Python.
PLACES = [
    "1",
    "y >= 0",
    "(x + 2*y) % 5 != 0",
    "euclidean < 6.5",
    "manhattan != 2 and chebyshev < 9",
]
WHERES = [*PLACES, "label % 7 != 1", "random < 0.8", "data != 1", "x < 3 or data > 0"]
LABELS = [
    "x + 1000*y",
    "5 * (y - 1000*x) - 7",
    "1000000 * (x*x + y*y) + 1000*x + y",
    "1000000 * chebyshev - x - 1000*y",
]
PIECES = [["knight"], ["king"], ["zebra", "wazir"]]
DATA = {label: label % 4 for label in range(1, 300) if label % 9}
EDGE = "the edge of this custom board"


@pytest.fixture(autouse=True)
def plain_python(monkeypatch):
    monkeypatch.setattr("render.base.jit._PLAIN_SECONDS", float("inf"))


def random_board(chance, kind):
    """Return a board's settings, the rest of its scene, its literal version and its labels."""
    size = chance.choice([5, 9, 13] if kind == "hex" else [4, 7, 8, 12])
    if kind == "custom":
        settings = {"label": chance.choice(LABELS), "where": chance.choice(PLACES), "size": size}
        board = literal.CustomBoard(**settings)
        return {"kind": kind, **settings}, {}, board, board.labels
    size = chance.choice([size, None])
    where, seed = chance.choice(WHERES), chance.randrange(9)
    board = literal.BoardWhere(kind, where, DATA, lambda cell: random_at(*cell, seed))
    labels = [n + 1 for n in range(1000 if size else 60) if board.holds(board.cell(n), size)]
    scene = {"seed": seed} if "random" in where else {}
    if "data" in where:
        scene["data"] = [list(row) for row in DATA.items()]
    return (
        {"kind": kind, "size": size, "where": None if where == "1" else where},
        scene,
        board,
        labels,
    )


def simulate(simulation, **scene):
    """Return a walk's result and its warnings."""
    results = []
    loaded = render.load({"simulation": {"kind": "walk", **simulation}, **scene})
    said = warnings_of(lambda: results.append(render.simulate(loaded)))
    return results[0], " ".join(said)


def check_plain_walk(seed):
    chance = random.Random(seed)
    kind = KINDS[seed % 7]
    settings, scene, board, labels = random_board(chance, kind)
    start = chance.choice([None, chance.choice(labels)])
    rules = {
        "piece": chance.choice(PIECES),
        "choose": chance.choice(["lowest", "lowest", "euclidean", "manhattan"]),
        "backtrack": chance.random() < 0.4,
        "limit": chance.choice([6, 25, 300]),
    }
    index = (labels[0] if start is None else start) - 1
    walk = partial(literal.walk, kind, start=index, board=board, **rules)
    path, cut_off = walk(settings["size"])
    result, said = simulate({"board": settings, "start": start, **rules}, **scene)
    assert list(map(tuple, result.cells.tolist())) == path
    assert result.labels.tolist() == [board.index(cell) + 1 for cell in path]
    has_end = settings["size"] is not None
    if has_end or "data" not in scene:
        is_full = rules["backtrack"] and has_end and len(set(path)) == len(labels)
        assert result.facts["stop"] == ("limit" if cut_off else "full" if is_full else "trapped")
    assert (EDGE in said) == (kind == "custom" and walk(None) != (path, cut_off))


def check_ruled_walk(seed):
    chance = random.Random(seed)
    kind = KINDS[seed % 7]
    settings, scene, board, labels = random_board(chance, kind)
    *starts, blocked = chance.sample(labels[1:], chance.choice([1, 2, 3]))
    walkers = [
        {
            "piece": chance.choice([*PIECES, ["rook"]]),
            "start": start,
            "choose": chance.choice(["lowest", "chebyshev"]),
            "allow": chance.choice(["1", "(label - here) % 3 != 1", "label % 11 != 0"]),
            "rank": chance.choice([[], ["exits"], ["abs(label - here)"]]),
            "reach": 4,
            "jump": chance.random() < 0.5,
        }
        for start in [labels[0], *starts]
    ]
    rules = {"visits": chance.choice([1, 1, 2]), "blocked": [blocked], "limit": 40}
    rules["backtrack"] = not starts and rules["visits"] == 1
    walk = partial(literal.ruled_walk, kind, walkers=walkers, data={}, board=board, **rules)
    rows = walk(settings["size"])
    typed = [{**walkers[0], "start": "auto"}, *walkers[1:]]
    simulation = {"board": settings, **rules, **({"walkers": typed} if starts else typed[0])}
    result, said = simulate(simulation, **scene)
    assert result.labels.tolist() == [label for label, _ in rows]
    assert list(map(tuple, result.cells.tolist())) == [board.cell(label - 1) for label, _ in rows]
    if kind == "custom" and len(rows) - len(walkers) < rules["limit"]:
        assert (EDGE in said) == (walk(None) != rows)


@pytest.mark.parametrize("seed", range(56))
def test_plain_walks_follow_the_literal_rule(seed):
    check_plain_walk(seed)


@pytest.mark.parametrize("seed", range(42))
def test_ruled_walks_follow_the_literal_rule(seed):
    check_ruled_walk(seed)


@pytest.mark.slow
def test_the_compiled_board_has_the_literal_squares():
    """Both kernels learn all about such a board from `is_on`, which is far quicker to compile."""
    is_on = Kernel(kernel_board.is_on)
    for seed in range(42):
        settings, scene, board, _ = random_board(random.Random(seed), KINDS[seed % 7])
        loaded = render.load({"simulation": {"kind": "walk", "board": settings}, **scene})
        region = loaded._scene.simulation.board.region
        fields = kernel_board.board_fields(region)
        for cell in product(range(-7, 8), repeat=2):
            if fields["board"] and (settings["kind"] == "custom" or region.holds(*cell)):
                found = is_on(fields["board"], fields["sides"], *cell, big=True)
                assert found == board.holds(cell, settings["size"])
                index = kernel_board.index_on(fields["board"], fields["sides"], *cell)
                assert not found or index + region.first == board.index(cell) + 1


def test_hilberts_curve():
    board, curve = LABELLINGS["hilbert"], literal.numbering("hilbert")
    expected = [curve.cell(index) for index in range(4**5 + 9)]
    assert expected[:8] == [(0, 0), (1, 0), (1, 1), (0, 1), (0, 2), (0, 3), (1, 3), (1, 2)]
    assert list(map(tuple, board.cells(np.arange(len(expected))).tolist())) == expected
    assert board.indices(np.array([*expected, (-1, 0)])).tolist() == [*range(len(expected)), -1]
    far = np.random.default_rng(0).integers(0, 2**53, 200)
    assert np.array_equal(board.indices(board.cells(far)), far)
    assert (np.abs(board.cells(far + 1) - board.cells(far)).sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("board", "rules"),
    [("hilbert", {"rank": "0"}), ({"kind": "custom", "size": 9, "label": "7*x - 99*y + 5"}, {})],
)
def test_a_walk_has_the_same_facts_without_its_route(board, rules, monkeypatch):
    for driver in (plain_driver, rule_driver):
        monkeypatch.setattr(driver, "STRETCH_ROWS", 4096)
    simulation = {"kind": "walk", "board": board, "piece": "wazir", "visits": 99, "limit": 4200}
    result, said = simulate({**simulation, **rules})
    done = run(save({"simulation": {**simulation, **rules}}), "--format", "json")
    assert json.loads(Path("output/scene.json").read_text()) == result.facts
    assert (EDGE in done.stderr) == (EDGE in said) == (board != "hilbert")


def test_an_edge_that_the_walk_only_comes_near_gets_no_warning():
    spiral = "4*chebyshev^2 + 1 + if(x + y > 0, -1, 1) * (2*chebyshev + x - y)"
    # On 57 × 57 the knight's walk is the same as on the endless board: OEIS A308312.
    result, said = simulate({"board": {"kind": "custom", "label": spiral, "size": 57}})
    assert (result.facts["last"], said) == (2084, "")
    assert EDGE in simulate({"board": {"kind": "custom", "label": spiral, "size": 55}})[1]


@pytest.mark.parametrize("table", ["x,y,value\n0,0,1\n2,1,1\n1,2,0\n", "0,1\n12,1\n21,0\n"])
def test_a_custom_boards_where_reads_data(table):
    save(table, "data.csv")
    board = {"kind": "custom", "size": 5, "label": "x + 10*y", "where": "data"}
    assert simulate({"board": board}, data="data.csv")[0].labels.tolist() == [0, 12]


CUSTOM = "kind: custom, size: 3, label: "


@pytest.mark.parametrize(
    ("simulation", "message"),
    [
        (f"board: {{{CUSTOM}x + 2*y}}", "the squares (1, -1) and (-1, 0) both have the label -1"),
        (f"board: {{{CUSTOM}x + y/4}}", "the label of (0, -1) is -0.25, which is not a whole"),
        (f"board: {{{CUSTOM}x + 10^16*y}}", "over the limit of 1,000,000,000,000,000"),
        (f"board: {{{CUSTOM}y // x}}", "divides by zero"),
        (f"board: {{{CUSTOM}x + 3*y, where: x > 1}}", "the board is empty"),
        (f"board: {{{CUSTOM}x + 3*y, where: label > 1}}", "where cannot read label"),
        (f"board: {{{CUSTOM}x + 3*y, first: 1}}", "a custom board has no first"),
        (f"board: {{{CUSTOM}x + 9*y}}, start: 6", "no square has that label"),
        (f"board: {{{CUSTOM}x + 9*y}}, blocked: [6]", "no square has that label"),
        (f"board: {{{CUSTOM}label}}", 'unknown field "label"'),
        ("board: {kind: custom, label: x, size: 4002}", "4,001 squares across a custom board"),
        ("board: custom", "a custom board needs a label"),
        ("board: {label: x}", "only a custom board"),
        ("board: {size: 5, where: x > 2}", "the board is empty"),
        ("board: {where: data}", "reads data, and none is given"),
        ("board: {where: x < 1}, start: 2", "the start 2, at (1, 0), is left off the board"),
        ("board: {kind: hilbert, size: 2}, start: 5", "at (0, 2), is off a board of size 2"),
    ],
)
def test_a_bad_board_is_refused(simulation, message):
    scene = save(f"simulation: {{kind: walk, {simulation}}}")
    error = run(scene, "--check", status=2).stderr
    assert "scene.yaml:1:" in error
    assert message in error


def test_a_label_is_judged_only_where_the_board_is():
    board = {"kind": "custom", "size": 5, "label": "60 / x", "where": "y == 0 and x != 0"}
    assert simulate({"board": board, "piece": "wazir"})[0].labels.tolist() == [-60, -30]


def test_a_where_with_no_value_names_the_square():
    scene = save("simulation: {kind: walk, board: {where: 1 / (x - 40)}, rank: -x, limit: 99}")
    assert "where has no value on the square (40, " in run(scene, status=2).stderr


def test_the_search_for_a_square_is_given_up(monkeypatch):
    monkeypatch.setattr(limits, "LABELS_OFF_BOARD", limits.LABELS_OFF_BOARD._replace(most=5000))
    assert simulate({"board": {"where": "label > 4999"}, "limit": 0})[0].labels.tolist() == [5000]
    scene = save("simulation: {kind: walk, board: {where: label > 5000}}")
    assert "0 on each of the first 5,000 squares" in run(scene, "--check", status=2).stderr
    assert simulate({"board": {"where": "label > 6000"}, "start": 7000, "limit": 0})

    where = "label == 3 or label == 5003 or label == 10004"
    board = render.load({"simulation": {"board": {"where": where}}})._scene.simulation.board
    with listening(recorder := Recorder()):
        assert [label for labels, _ in board.region.batches() for label in labels] == [3, 5003]
    assert "after 5,000 labels in a row" in recorder.said("warn")[0]


def test_a_sweep_leaves_out_the_boards_that_mean_nothing():
    board = {"kind": "custom", "size": 3, "label": "x"}
    sweep = {"simulation.board.label": ["x + 3*y", "x + y", "y + 3*x"]}
    run(save({"simulation": {"kind": "walk", "board": board}, "sweep": sweep}), "--format", "json")
    assert len([name for name in files("output") if name.endswith(".json")]) == 2


def test_each_seed_of_a_sweep_has_its_own_start():
    simulation = {"kind": "walk", "board": {"where": "random < 0.1"}, "limit": 0}
    run(save({"simulation": simulation, "sweep": {"seed": [1, 2, 3]}}), "--format", "json")
    found = [json.loads(path.read_text())["last"] for path in Path("output").rglob("*.json")]
    cell = literal.numbering("spiral").cell
    expected = [next(n + 1 for n in count() if random_at(*cell(n), s) < 0.1) for s in (1, 2, 3)]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(
    ("where", "stop"),
    [
        ("chebyshev < 2", "full"),
        ("chebyshev < 2 or label == 999", "trapped"),
        ("chebyshev < 2 or 1 / (x - 30) == 7", "trapped"),
    ],
)
def test_a_backtracking_walk_can_fill_a_board_that_only_where_ends(where, stop, monkeypatch):
    monkeypatch.setattr(limits, "LABELS_OFF_BOARD", limits.LABELS_OFF_BOARD._replace(most=5000))
    result, _ = simulate({"board": {"where": where}, "piece": "king", "backtrack": True})
    assert (result.facts["stop"], result.facts["squares"]) == (stop, 9)


@pytest.mark.parametrize("layer", ["path", "regions"])
@pytest.mark.parametrize("table", ["label\n0\n1\n-99\n", "label,walker\n0,a\n2,b\n1,a\n-98,b\n"])
def test_a_route_on_a_custom_board_is_drawn_in_panels(layer, table):
    board = {"kind": "custom", "size": 9, "label": "y - 100 * x"}
    route = {"kind": "route", "board": board, "file": str(save(table, "route.csv"))}
    alone = {"simulation": route, "layers": [layer]}
    page = render.load({**alone, "panels": [{}], "layout": {"margin": 0}})
    expected = render.frame(render.load(alone), 40)
    assert np.array_equal(render.frame(page, 40), expected)
    assert np.array_equal(render.frame(render.load(save(page.to_yaml())), 40), expected)
