"""A b-file holds a sequence in the form that the OEIS accepts."""

import re
from pathlib import Path

import pytest

import render
from tests.support import literal
from tests.support.helpers import run, save, warnings_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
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
