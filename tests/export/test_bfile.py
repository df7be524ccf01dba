"""A b-file holds a sequence in the form that the OEIS accepts."""

import re
from pathlib import Path

import pytest

import render
from render.export import sequences
from tests.support import literal
from tests.support.helpers import run, save, warnings_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GAME = {"kind": "factions", "window": 5}
TWO = {"walkers": ["red", {"name": "blue", "piece": "king", "start": 2}], "limit": 6}


def written(simulation, ending, **output):
    (path,) = render.write(
        render.load({"simulation": simulation, "outputs": {"format": ending, **output}})
    )
    return path


def terms(path):
    return [int(line.split()[1]) for line in path.read_text().splitlines()]


def test_a_b_file_is_in_the_form_that_the_oeis_takes():
    run(save("simulation: walk"), "-o", "b316667.txt")
    data = Path("b316667.txt").read_bytes()
    assert data.startswith(b"1 1\n2 10\n3 3\n4 6\n") and data.endswith(b"\n2016 2084\n")
    assert re.fullmatch(rb"(\d+ \d+\n)+", data)
    path = written({"limit": 1}, "bfile", offset=0)
    assert (path.name, path.read_text()) == ("scene.txt", "0 1\n1 10\n")


def test_the_sequences_of_a_b_file():
    game = {"kind": "factions", "limit": 12}
    # OEIS A392177 and A392178.
    assert terms(written(game, "bfile")) == [0, 2, 5, 9, 11, 15]
    assert terms(written(game, "bfile", of="red")) == [1, 3, 4, 6, 10, 12]
    assert terms(written(game, "bfile", of="unvisited")) == [7, 8, 13, 14]
    assert terms(written({"limit": 3}, "bfile", of="unvisited")) == [2, 4, 5, 7, 8, 9]
    assert terms(written(TWO, "bfile", of="blue"))[:2] == [2, 3]
    with pytest.raises(render.SceneError, match="black"):
        written(game, "bfile", of="blak")


def test_a_b_file_does_not_replace_notes_of_the_same_name():
    save("my notes", "output/scene.txt")
    with pytest.raises(render.SceneError, match="did not write"):
        written("walk", "bfile")


@pytest.mark.parametrize("limit", [50, 333, 2000])
def test_a_game_cut_short_lists_only_squares_that_stay_empty(limit):
    sides = [(["knight"], [1]), (["knight"], [0])]
    pieces = literal.factions("spiral", sides, limit=2 * limit + 200)
    taken = {index for index, _ in pieces}
    # Each faction places in rising order, so all is final below the lower of their next squares.
    first_open = min(index for index, _ in pieces[limit : limit + 2])
    listed = terms(written({"kind": "factions", "limit": limit}, "bfile", of="unvisited"))
    assert listed == [index for index in range(first_open) if index not in taken]


def test_only_a_walk_cut_short_warns_that_its_unvisited_squares_may_change():
    (warning,) = warnings_of(lambda: written({"limit": 100}, "bfile", of="unvisited"))
    assert "may later visit" in warning
    assert not warnings_of(lambda: written("walk", "bfile", of="unvisited"))


def test_a_term_reads_the_fields_of_each_step():
    # The knight's first squares are 1, 10, 3 and 6, at (0, 0), (2, -1), (1, 1) and (-1, 0).
    assert terms(written({"limit": 3}, "bfile", term="x")) == [0, 2, 1, -1]
    assert terms(written({"limit": 3}, "bfile", term="euclidean^2")) == [0, 5, 2, 1]
    assert terms(written({"limit": 3}, "bfile", sum=True)) == [1, 11, 14, 20]
    assert terms(written({"limit": 3}, "bfile", term="7")) == [7] * 4
    assert terms(written({"limit": 3, "visits": 2}, "bfile", term="step")) == [0, 1, 2, 3]
    game = {"kind": "factions", "limit": 6}
    assert terms(written(game, "bfile", of="route", term="faction")) == [0, 1] * 3
    # Black's squares, on which this would divide by zero, are not read.
    assert terms(written(game, "bfile", of="red", term="step / faction")) == [1, 3, 5]
    assert terms(written(GAME, "bfile", of="unvisited", term="label + 100"))[:2] == [107, 108]


def test_a_sum_is_exact_beyond_64_bits(monkeypatch):
    monkeypatch.setattr(sequences, "_AT_ONCE", 100)
    found = terms(written("walk", "bfile", term="2^52 + 1", sum=True))
    assert found == [n * (2**52 + 1) for n in range(1, 2017)]
    found = terms(written("walk", "bfile", term="9007199254740991", sum=True))
    assert found[-1] == 2016 * (2**53 - 1) > 2**63


@pytest.mark.parametrize(
    ("simulation", "output", "message"),
    [
        ("walk", {"term": "label / 4"}, "is 0.25 on square 1"),
        ("walk", {"term": "label^6 % 7"}, "would lose digits"),
        ("walk", {"term": "step", "of": "squares"}, "reads step, and square 961 has none"),
        ("walk", {"term": "value"}, "no meaning in a walk"),
        ("walk", {"term": "if(step, faction, 0)"}, "no meaning in a walk"),
        ("walk", {"term": "data"}, "none is given"),
        (GAME, {"term": "faction", "of": "squares"}, "reads faction, and square 7 has none"),
    ],
)
def test_a_bad_term_is_refused_and_leaves_the_earlier_file(simulation, output, message):
    save("1 1\n", "output/scene.txt")
    scene = save({"simulation": simulation, "outputs": {"format": "bfile", **output}})
    complaint = run(scene, status=2).stderr
    assert message in complaint and "scene.yaml:" in complaint
    assert Path("output/scene.txt").read_text() == "1 1\n"


def test_the_squares_of_a_walk_end_where_it_could_still_go():
    def squares(**walk):
        return terms(written(walk, "bfile", of="squares", term="if(visited, step, -1)"))

    # On 5 × 5 the knight visits 1, 10, 3, 6, 9, 4, 7, 2, 5, 8, 11 and 14, and is trapped.
    steps = [0, 7, 2, 5, 8, 3, 6, 9, 4, 1, 10, -1, -1, 11]
    assert squares(board={"size": 5}) == steps + [-1] * 11
    assert squares(limit=8) == steps[:7]
    assert squares(limit=2, blocked=[2]) == [0, -1, 2]
    assert len(squares()) == 3199
    (warning,) = warnings_of(lambda: squares(limit=1, start=5))
    assert "empty" in warning


@pytest.mark.parametrize("limit", [1, 2, 7, 50, 333])
def test_the_squares_of_a_game_cut_short_are_final(limit):
    sides = [(["knight"], [1]), (["knight"], [0])]
    pieces = literal.factions("spiral", sides, limit=2 * limit + 200)
    owners = dict(pieces)
    first_open = min(index for index, _ in pieces[limit : limit + 2])
    game = {"kind": "factions", "limit": limit}
    listed = terms(written(game, "bfile", of="squares", term="if(visited, faction, -1)"))
    assert listed == [owners.get(index, -1) for index in range(first_open)]


@pytest.mark.parametrize("kind", ["factions", "colouring"])
def test_the_squares_skip_what_is_off_the_board_and_end_at_the_edge_of_a_window(kind):
    inside = sorted(literal.numbering("diamond").within(5))
    finite = {"kind": kind, "board": {"kind": "diamond", "size": 5}}
    assert terms(written(finite, "bfile", of="squares", term="label")) == inside
    window = {"kind": kind, "board": "diamond", "window": 5}
    first_outside = min(set(range(99)) - set(inside))
    assert terms(written(window, "bfile", of="squares", term="label")) == inside[:first_outside]


@pytest.mark.parametrize(
    "game",
    [
        {"board": "hilbert"},
        {"board": {"where": "(x + 2*y) % 5"}},
        {"board": {"kind": "custom", "label": "1000*chebyshev + 30*x + y", "size": 25}},
        {"factions": ["black", {"name": "red", "rotate": 0.5}]},
    ],
)
def test_playing_on_changes_none_of_the_squares_of_any_game(game):
    def squares(limit):
        simulation = {"kind": "factions", "limit": limit, **game}
        term = "3 * label + if(visited, 1 + faction, 0)"
        return terms(written(simulation, "bfile", of="squares", term=term))

    short, long = squares(40), squares(200)
    assert 20 < len(short) < len(long)
    assert short == long[: len(short)]
    assert short == sorted(short)


def test_the_squares_of_a_shaped_board_keep_their_labels():
    def labels(of, **walk):
        return terms(written({"piece": "wazir", **walk}, "bfile", of=of))

    row = {"kind": "custom", "label": "10 * x", "where": "y == 0", "size": 7}
    assert labels("squares", board=row, start=0) == [-30, -20, -10, 0, 10, 20, 30]
    assert labels("squares", board=row, limit=2) == [-30, -20, -10]
    assert labels("unvisited", board=row, start=10, blocked=[0]) == [-30, -20, -10, 0]
    # The wazir follows Hilbert's curve, until a gap makes it turn aside.
    assert labels("squares", board="hilbert", limit=5) == [1, 2, 3, 4, 5, 6]
    assert labels("squares", board={"where": "label != 2"}, limit=3) == [1, 3, 4]


def test_a_term_reads_the_scenes_data_and_seed():
    def scene_terms(term, **scene):
        output = {"format": "bfile", "term": term}
        assert (
            "warning"
            not in run(save({**scene, "simulation": {"limit": 3}, "outputs": output})).stderr
        )
        return terms(Path("output/scene.txt"))

    assert scene_terms("data", data=list(range(10, 110, 10))) == [10, 100, 30, 60]
    noise = "floor(random * 1e6)"
    assert scene_terms(noise, seed=1) == scene_terms(noise, seed=1) != scene_terms(noise, seed=2)


@pytest.mark.parametrize("of", ["red", "route", "unvisited"])
@pytest.mark.parametrize("board", ["diamond", "diagonal", "hilbert"])
def test_a_window_that_skips_labels_says_how_many_terms_are_sure(board, of):
    game = {"kind": "factions", "board": board}
    (warning,) = warnings_of(lambda: written({**game, "window": 11}, "bfile", of=of))
    sure = int(re.search(r"after its first (\d+)", warning)[1])
    few = terms(Path("output/scene.txt"))
    many = terms(written({**game, "window": 33}, "bfile", of=of))
    assert sure > 5
    assert few[:sure] == many[:sure]
    assert few != many[: len(few)]


@pytest.mark.parametrize(
    "game",
    [GAME, {**GAME, "board": "hilbert", "window": 8}, {**GAME, "board": {"where": "x != 1"}}],
)
def test_a_window_that_skips_no_label_gets_no_warning(game):
    assert not warnings_of(lambda: written(game, "bfile"))


def test_a_window_that_misses_the_board_has_no_unvisited_squares():
    game = {**GAME, "board": {"where": "x > 3"}}
    done = run(save({"simulation": game, "outputs": {"format": "bfile", "of": "unvisited"}}))
    assert "holds none of the board's squares" in done.stderr
    assert "(4, -3)" in done.stderr
    assert not terms(Path("output/scene.txt"))
