"""A colouring follows its literal rule, and works with the marks, files and tools of any game."""

import json
import random
from itertools import product, takewhile
from pathlib import Path

import numpy as np
import pytest

import render
from render.sim.colouring import driver
from tests.studio.test_server import ask, call
from tests.support import literal
from tests.support.browser import studio
from tests.support.games import random_piece
from tests.support.helpers import (
    at,
    drawn_as,
    folder_of_frames,
    picture,
    rows,
    run,
    save,
    warnings_of,
)

SPIRAL = [literal.numbering("spiral").cell(index) for index in range(49)]
QUEENS = literal.colouring(SPIRAL, (), literal.moves(["queen"], "spiral", literal.RIDERS))
KNIGHTS = literal.colouring(SPIRAL, literal.moves(["knight"], "spiral", literal.LEAPERS))
NAVY, RED = (0x16, 0x26, 0x4D, 255), (0xC8, 0x40, 0x2B, 255)


def small(piece="queen", **scene):
    simulation = {"kind": "colouring", "piece": piece, "window": 7}
    return {"simulation": simulation, "camera": {"span": 7}, **scene}


def values_of(**simulation):
    """Each cell with its value, in the order of play."""
    result = render.simulate(render.load({"simulation": {"kind": "colouring", **simulation}}))
    return list(zip(map(tuple, result.cells.tolist()), result.values.tolist(), strict=True))


def random_moves(chance, kind):
    """A piece as it is typed, with its leaps and its rides."""
    if chance.random() < 0.3:
        moves = {(chance.randint(-3, 3), chance.randint(-3, 3)) for _ in range(5)} - {(0, 0)}
        return {"moves": sorted(moves)}, moves, ()
    piece = random_piece(chance, riders=True) + chance.choice([[], ["queen"]])
    return piece, *(
        literal.moves(piece, kind, table) for table in (literal.LEAPERS, literal.RIDERS)
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(40))
def test_a_random_colouring_follows_the_literal_rule(seed):
    chance = random.Random(seed)
    kind = chance.choice(["spiral", "diamond", "diagonal", "hex"])
    board = literal.numbering(kind)
    piece, leaps, rides = random_moves(chance, kind)
    width = chance.choice([1, 3, 9, 13])
    if chance.random() < 0.5:
        # The endless board is coloured as far as the window's last label.
        found = values_of(piece=piece, board=kind, window=width)
        indices = range(max(board.within(width)) + 1)
    else:
        width += kind != "hex" and chance.random() < 0.5
        found = values_of(piece=piece, board={"kind": kind, "size": width})
        indices = sorted(board.within(width))
    expected = literal.colouring(list(map(board.cell, indices)), leaps, rides)
    assert found == [item for item in expected.items() if board.holds(item[0], width)]


def hilbert_curve(order):
    """Four turned copies of the curve of the order below. It leaves (0, 0) for (1, 0)."""
    if order == 0:
        return [(0, 0)]
    curve, side = hilbert_curve(order - 1), 2 ** (order - 1)
    # Each odd order ends on the y axis, and each even one on the x axis.
    if order % 2:
        return [(y, x) for x, y in _doubled([(y, x) for x, y in curve], side)]
    return _doubled(curve, side)


def _doubled(curve, side):
    return [
        *curve,
        *((y, x + side) for x, y in curve),
        *((y + side, x + side) for x, y in curve),
        *((2 * side - 1 - x, side - 1 - y) for x, y in curve),
    ]


WHERES = {
    "1": lambda x, y: True,
    "(x + 2*y) % 5": lambda x, y: (x + 2 * y) % 5,
    "x >= y": lambda x, y: x >= y,
}
LABELS = {
    "x + 40*y": lambda x, y: x + 40 * y,
    "1000*(x*x + y*y) + 30*x + y": lambda x, y: 1000 * (x * x + y * y) + 30 * x + y,
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(30))
def test_a_random_colouring_of_a_shaped_board_follows_the_literal_rule(seed):
    chance = random.Random(seed)
    kind = ["hilbert", "custom", "spiral"][seed % 3]
    piece, leaps, rides = random_moves(chance, kind)
    where = chance.choice(list(WHERES))
    board = {"kind": kind, "where": where}
    window = chance.choice([3, 7, 11])
    span = range(-(window // 2), window // 2 + 1)
    if kind == "hilbert":
        window += chance.randrange(2)
        span = range(window)
        labels = {cell: label for label, cell in enumerate(hilbert_curve(4))}
    elif kind == "custom":
        board |= {"label": chance.choice(list(LABELS)), "size": 13}
        labels = {cell: LABELS[board["label"]](*cell) for cell in product(range(-6, 7), repeat=2)}
    else:
        labels = {literal.numbering(kind).cell(label): label for label in range(121)}
    cells = [cell for cell in sorted(labels, key=labels.get) if WHERES[where](*cell)]
    expected = literal.colouring(cells, leaps, rides)
    is_kept = set(product(span, span)).__contains__
    simulation = {"kind": "colouring", "piece": piece, "board": board, "window": window}
    run(save({"simulation": simulation}), "--format", "csv,bfile")
    table = rows("output/scene.csv")
    found = [tuple(int(row[name]) for name in ("label", "x", "y", "value")) for row in table]
    assert found == [(labels[cell], *cell, expected[cell]) for cell in filter(is_kept, cells)]
    terms = list(map(int, Path("output/scene.txt").read_text().split()[1::2]))
    assert terms == [expected[cell] for cell in takewhile(is_kept, cells)]


@pytest.mark.parametrize(
    ("piece", "label", "where", "is_warned"),
    [
        ("queen", "x + 40*y", "1", True),
        ("queen", "x + 40*y", "y >= 0 and abs(x) <= 4", False),
        ("knight", "1000*manhattan + 30*x + y", "1", True),
        ("queen", "1000*chebyshev + 30*x + y", "1", False),
        ({"moves": [[0, 1]]}, "x + 40*y", "1", False),
        ({"moves": [[0, -1]]}, "x + 40*y", "1", True),
    ],
)
def test_the_edge_of_a_custom_board_is_warned_of_if_it_matters(piece, label, where, is_warned):
    board = {"kind": "custom", "label": label, "where": where, "size": 9}
    warned = warnings_of(lambda: values_of(piece=piece, board=board))
    assert ["edge of the custom board" in warning for warning in warned] == [True] * is_warned


def test_rooks_in_a_corner_give_the_sums_of_nim_when_compiled_and_in_batches(monkeypatch):
    monkeypatch.setattr(driver, "_LOOKS_BEFORE_COMPILING", 0)
    monkeypatch.setattr(driver, "_LOOKS_BETWEEN_REPORTS", 1000)
    found = values_of(piece="rook", board={"kind": "diagonal", "size": 150})
    assert len(found) == 150**2
    assert all(value == x ^ -y for (x, y), value in found)


def test_the_zeros_of_a_queen_that_moves_only_towards_a_corner_are_wythoffs_pairs():
    moves = [[-n * dx, n * dy] for n in range(1, 60) for dx, dy in ((1, 0), (0, 1), (1, 1))]
    found = values_of(board={"kind": "diagonal", "size": 60}, piece={"moves": moves})
    golden = (1 + 5**0.5) / 2
    pairs = [(int(n * golden), int(n * golden**2)) for n in range(23)]
    assert {(x, -y) for (x, y), value in found if value == 0 and x <= -y} == set(pairs)


def test_its_files_and_facts():
    done = run(save(small()), "--format", "csv,json,bfile")
    values = list(QUEENS.values())
    facts = {"squares": 49, "colours": len(set(values)), "highest": max(values)}
    facts = {"stop": "full", **facts, "zeros": values.count(0)}
    assert json.loads(Path("output/scene.json").read_text()) == facts
    assert f"49 squares in {facts['colours']} colours" in done.stderr
    assert Path("output/scene.csv").read_text().splitlines() == [
        "step,label,x,y,value",
        *(f"{n},{n},{x},{y},{QUEENS[x, y]}" for n, (x, y) in enumerate(SPIRAL)),
    ]
    lines = Path("output/scene.txt").read_text().splitlines()
    assert lines == [f"{n} {value}" for n, value in enumerate(values)]


@pytest.mark.parametrize("ending", ["png", "pdf", "svg"])
def test_its_default_colours_run_from_zero_to_the_highest_value(ending):
    image = drawn_as(ending, small("knight"), 140)
    colours = {(value, tuple(at(image, *cell, span=7))) for cell, value in KNIGHTS.items()}
    assert len(colours) == len(dict(colours)) == len({colour for _, colour in colours})
    assert colours >= {(0, NAVY), (max(KNIGHTS.values()), RED)}


def test_a_legend_of_few_values_has_a_swatch_for_each():
    def colours_in(layers):
        image = picture(small("knight", layers=layers), 420).reshape(-1, 4)
        colours, counts = np.unique(image @ 256 ** np.arange(4), return_counts=True)
        return set(colours[counts > 200].tolist())

    legend = {"mark": "legend", "size": "5%", "color": "none"}
    swatches = colours_in([{"mark": "cells", "hidden": True}, legend])
    assert len(swatches) == 1 + len(set(KNIGHTS.values()))
    assert swatches - colours_in([]) == colours_in(["cells"])


@pytest.mark.filterwarnings("ignore:.*no layer follows it")
def test_labels_and_texts_show_values():
    def middle(**layer):
        camera = {"center": list(SPIRAL[7]), "span": 1}
        return picture(small(layers=[layer], camera=camera, reveal=8), 60)

    assert QUEENS[SPIRAL[7]] == 4
    square_4 = small(layers=["labels"], camera={"center": list(SPIRAL[4]), "span": 1})
    assert (middle(mark="labels", show="value") == picture(square_4, 60)).all()
    text = {"mark": "text", "size": "15%"}
    shown = middle(**text, text="{value} {label} {piece}")
    assert (shown == middle(**text, text="4 7 queen")).all()


def test_arrows_point_from_the_next_square_to_each_lower_value():
    # Square 3, at (0, 1), attacks the 0 below it, the 1 at (1, 0) and the 2 on its right.
    layer = {"mark": "arrows", "color": "red", "chosen": "blue", "width": 0.1}
    image = picture(small(layers=[layer], reveal=3), 350)
    for point in ((0, 0.48), (0.5, 0.5), (0.52, 1)):
        assert tuple(at(image, *point, span=7)) == (255, 0, 0, 255)
    assert tuple(at(image, -0.52, 1, span=7)) != (255, 0, 0, 255)
    assert (image == (0, 0, 255, 255)).all(axis=-1).any()


def test_a_film_reveals_it_in_the_order_of_its_labels():
    animation = {"duration": 1, "tracks": {"reveal": [0, 49]}}
    scene = small(animation=animation, outputs={"format": "frames", "size": 28, "fps": 5})
    run(save(scene))
    whole = picture(small(), 28)
    counts = []
    for frame in folder_of_frames("output/scene.frames"):
        shown = [(at(frame, *cell, span=7) == at(whole, *cell, span=7)).all() for cell in SPIRAL]
        assert shown == sorted(shown, reverse=True)
        counts.append(sum(shown))
    assert counts == sorted(set(counts)) and counts[0] == 0


def test_a_caption_shows_the_latest_value():
    animation = {"duration": 1, "captions": {0: "{value} on {label}"}}
    frames = {"format": "frames", "size": 32, "fps": 1}
    run(save(small(reveal=8, animation=animation, outputs=["srt", frames])))
    assert f"{QUEENS[SPIRAL[7]]} on 7" in Path("output/scene.srt").read_text()


def test_a_search_sorts_colourings_by_their_facts():
    sweep = {"simulation.piece": ["wazir", "queen", "knight"]}
    run(save(small(sweep=sweep, sort="highest", top=2, outputs={"size": 16})))
    table = rows("output/scene/manifest.csv")
    found = [(row["simulation.piece"], int(row["highest"])) for row in table[:2]]
    assert found == [("queen", max(QUEENS.values())), ("knight", max(KNIGHTS.values()))]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("simulation.piece={cycle: [knight, zebra]}", "cannot be a cycle"),
        ("simulation.board.size=9", "board.size makes it finite"),
        ("simulation.window=5003", "squares across, for a colouring"),
        ("simulation.window=8", "use 7 or 9"),
        ("simulation.board.where=x > 9", "first square, at (10, -9)"),
        ("simulation.limit=5", "means nothing for colouring"),
        ("layers=[path]", "a colouring makes no moves"),
        ("layers=[fill]", "a colouring makes no moves"),
        ("camera.center=follow", "a colouring makes no moves"),
        ("outputs=[rings]", "use format: csv"),
        ("outputs=[{format: bfile, of: unvisited}]", "in a colouring"),
    ],
)
def test_what_makes_no_sense_is_refused(change, message):
    assert message in run(save(small()), "--check", "--set", change, status=2).stderr


def test_the_studio_describes_a_square_with_its_value():
    with studio(save(small())) as address:
        text = ask(address, "disk")["text"]
        assert call(address, "api/picture", {"text": text, "room": [64, 64]})[0] == 200
        square = ask(address, "square", point=[0, 1])
    assert square == {"label": 3, "x": 0, "y": 1, "step": 3, "value": QUEENS[0, 1]}


def test_other_games_have_no_values():
    with pytest.raises(render.SceneError, match="no value to show in a walk"):
        render.load({"layers": [{"mark": "labels", "show": "value"}]})
    assert render.simulate(render.load({"simulation": {"limit": 3}})).values is None


def test_a_faction_a_layer_and_a_table_may_be_called_value():
    save("label,value\n0,7\n2,9\n", "value.csv")
    scene = {
        "simulation": {"kind": "factions", "factions": ["value", "squares"], "limit": 4},
        "data": "value.csv",
        "layers": [
            {"mark": "cells", "name": "value"},
            {"mark": "legend", "of": "value"},
            {"mark": "text", "text": "{value}"},
        ],
        "outputs": [
            {"format": "png", "size": 32},
            {"format": "bfile", "of": "value", "term": "data"},
            {"format": "bfile", "of": "squares", "name": "second"},
        ],
    }
    assert "warning" not in run(save(scene)).stderr
    assert Path("output/scene.txt").read_text() == "1 7\n2 9\n"
    assert Path("output/second.txt").read_text() == "1 1\n2 3\n"
    # The faction's count is that of the finished game, whatever is revealed.
    still = {**scene, "layers": scene["layers"][2:], "reveal": 1, "data": None, "outputs": "png"}
    (warning,) = warnings_of(lambda: picture(still, 32))
    assert "no layer follows it" in warning
