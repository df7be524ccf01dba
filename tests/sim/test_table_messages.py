"""A table's marks for thousands, its unknown headings, and what messages say about tables."""

from pathlib import Path

import pytest

import render
from tests.support.helpers import run, save


def values_of(data):
    """Each square's value, by its label."""
    scene = render.load({"data": data})._scene
    read = scene.simulation.board.read_data(scene.data)
    return dict(zip(read.labels.tolist(), read.values.tolist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "label;Höhe\n1;950,25\n2;1.200\n3;-1.234.567,5\n",
        'label,height\n1,950.25\n2,"1,200"\n3,"-1,234,567.5"\n',
    ],
)
def test_a_number_with_both_marks_shows_which_is_for_thousands(text):
    assert values_of(str(save(text, "own.csv"))) == {1: 950.25, 2: 1200, 3: -1234567.5}


@pytest.mark.parametrize("other", ["1.5", "0.125", "1,234.5", "12.34,5"])
def test_a_column_whose_marks_do_not_all_fit_is_refused(other):
    with pytest.raises(render.SceneError, match=r"own\.csv:2"):
        values_of(str(save(f"label;value\n1;1.234,5\n2;{other}\n", "own.csv")))


@pytest.mark.parametrize(
    ("unknown", "known", "rows", "order"),
    [
        ("Höhe;Feld", "value;label", "5,5;1\n7;2", "label and value"),
        ("Feld;Ort;Höhe", "label;Ort;value", "1;Köln;5,5\n2;Bonn;7", "x, y and value"),
        ("Feld;Höhe;Ort", "label;value;Ort", "1;5,5;Köln\n2;7;Bonn", "x, y and value"),
    ],
)
def test_an_error_under_unknown_headings_says_how_they_were_read(unknown, known, rows, order):
    with pytest.raises(render.SceneError, match=f"own.csv:2:.*read as {order}") as caught:
        values_of(str(save(f"{unknown}\n{rows}", "own.csv")))
    assert "name the ones to use label and value" in caught.value.fix
    assert values_of(str(save(f"{known}\n{rows}", "own.csv"))) == {1: 5.5, 2: 7}


def test_an_error_under_known_headings_does_not_doubt_them():
    with pytest.raises(render.SceneError, match='"x" is not a number\n'):
        values_of(str(save("label;Höhe\n1;x\n", "own.csv")))


def test_a_table_named_as_a_sound_would_be_gets_a_hint():
    assert "give just its name" in run(save("data: {file: own.csv}"), "--check", status=2).stderr


def test_unused_data_gets_one_fix():
    warning = run(save("data: [1, 2]"), "--check").stderr
    assert "no formula reads it, as color: {by: data} would: remove it" in warning


def test_a_recipe_says_when_its_table_has_changed():
    save("1\n2\n", "own.csv")
    run(save("{data: own.csv, simulation: {limit: 3}}"), "--size", 20, "-o", "a.png")
    save("1\n3\n", "own.csv")
    assert "has other contents" in run("a.png", "--check", status=2).stderr
    run("a.png", "--check", "--set", "data=own.csv")
    Path("own.csv").unlink()
    assert "put that file beside it" in run("a.png", "--check", status=2).stderr


def test_a_route_says_how_unknown_headings_were_read():
    scene = save("simulation: {kind: route, file: own.csv}")
    save("Feld;Ort\n1;Köln\n10;Bonn\n", "own.csv")
    assert "read as x and y" in run(scene, "--check", status=2).stderr
    save("label;Ort\n1;Köln\n10;Bonn\n", "own.csv")
    run(scene, "--check")
