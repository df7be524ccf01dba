"""Routes and data are read from files as people save them, and from Python."""

import re
from pathlib import Path

import numpy as np
import pytest

import render
from render.sim.tables.reader import NumberTable
from render.style.marks import MARKS
from tests.support.helpers import FIRST_SQUARES, at, load, resolved, run, save, start, wait_until

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

LABELS = [1, 10, 3, 6]
VALUES = {1: 0, 2: 0.5, 4: 1}


def route(text, encoding="utf-8", **keys):
    Path("own.txt").write_bytes(text.encode(encoding))
    return render.load({"simulation": {"kind": "route", "file": "own.txt", **keys}})


def shades(data):
    """Of squares 1 to 4."""
    colour = {"by": "data", "palette": ["black", "red"], "domain": [0, 1], "steps": 3}
    scene = {"data": data, "layers": {"mark": "cells", "of": "board", "color": colour}}
    scene |= {"camera": {"span": 3, "center": [0, 0]}, "canvas": {"background": "blue"}}
    image = render.frame(render.load(scene), 90)
    return [at(image, x, y, 3)[:3].tolist() for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]


@pytest.mark.parametrize(
    "text",
    [
        "# A316667\n# by n, a(n)\n1 1\n2 10\n\n3 3  # a note\n4 6\n\n\n",
        "0\t1\r\n1\t10\r\n2\t3\r\n3\t6",
        "\ufeff1\r10\r3\r6\r",
        "1, 10, 3, 6",
        "1 10 3 6\n",
        "My route, 4 squares\n\nLabel\n1.0\n1e1\n3\n6\n",
        'sep=;\n"X";"Y";note\n0;0;start\n2;−1;\n;;\n1;1;a, b\n-1;0;\n',
        "0,0\n2,-1\n1,1\n-1,0\n",
        "0,,0\n2,,-1\n1,,1\n-1,,0\n",
        "y , x,,\n0, 0,,\n-1, 2,,\n1, 1,,\n0, -1,,\n",
        "n,a(n)\n1,1\n2,10\n3,3\n4,6\n",
        "a(n),n,note\n1,1,a\n10,2,b\n3,3,c\n6,4,d\n",
        ",label\n0,1\n1,10\n2,3\n3,6\n",
    ],
)
def test_a_route_as_people_save_it(text):
    assert render.simulate(route(text)).labels.tolist() == LABELS


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_a_table_in_another_encoding(encoding):
    assert render.simulate(route("Été\nlabel\n1\n10\n3\n6\n", encoding)).labels.tolist() == LABELS


def test_columns_say_outright():
    assert render.simulate(route("0 0\n1 2\n", columns=["x", "y"])).cells.tolist() == [
        [0, 0],
        [1, 2],
    ]
    assert render.simulate(route("0 0\n1 2\n", board={"first": 0})).labels.tolist() == [0, 2]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("".join(f"{n} {n}\n" for n in (1, 2, 3, 4, 5, 6, 8, 9)), 7, "from 6 to 8"),
        ("".join(f"{n} {n}\n" for n in (1, 2, 3, 3, 4, 5, 6, 7)), 4, "from 3 to 3"),
        ("x,y\n0,0\n\n1,two\n", 4, '"two" is not a number'),
        ("1\n10\nthree\n6\n", 3, '"three" is not a number'),
        ("x,y\n0,0\n1,\n", 3, "missing"),
        ("x,y\n0,0\n1,2,3\n", 3, "3 values"),
        ("1\n#N/A\n3\n", 2, "not a number"),
        ("y,x\ncm,cm\n1,2\n", 2, '"cm" is not a number'),
        ("walker,label\na,1\nTotal,1\n", 3, "a total"),
        ("1\n2.5\n", 2, "whole number"),
        ("1 0\n2 9\n", 1, "first: 0"),
        ("label,x,y\n1,0,0\n5,2,-1\n", 3, "not that of its x and y"),
    ],
)
def test_a_fault_in_a_route_is_named_with_its_line(text, line, words):
    with pytest.raises(render.SceneError) as caught:
        route(text)
    assert re.search(rf"(?s)own.txt:{line}:.*{words}", str(caught.value))


@pytest.mark.parametrize("text", ["", "just words\n", "PK\x03\x04", "\n" * 5_000_001], ids=len)
def test_a_file_that_is_no_table_is_refused(text):
    with pytest.raises(render.SceneError, match=r"own\.txt"):
        route(text)


@pytest.mark.parametrize(
    "simulation",
    [
        {},
        {"board": {"kind": "hex", "first": 0}},
        {"walkers": ["red", {"name": "=b", "piece": "king"}]},
    ],
)
def test_our_own_csv_reads_back_and_draws_the_same_with_every_mark(simulation):
    layers = [mark for mark in MARKS if mark != "image"]
    scene = render.load({"simulation": {**simulation, "limit": 60}, "layers": layers, "reveal": 40})
    (path,) = render.write(scene, "walk.csv")
    again = render.load(
        {"simulation": {"kind": "route", "file": str(path)}, "layers": layers, "reveal": 40}
    )
    assert render.write(again, "again.csv")[0].read_bytes() == path.read_bytes()
    assert np.array_equal(render.frame(again, 300), render.frame(scene, 300))


def test_walkers_may_be_listed_one_after_the_other():
    result = render.simulate(route("walker,label\na,1\nA,10\nb,2\nb.,3\n"))
    assert (result.labels.tolist(), result.factions.tolist()) == ([1, 2, 10, 3], [0, 1, 0, 1])


def test_a_route_from_lists_and_arrays():
    cells = FIRST_SQUARES[:4]
    for keys in (
        {"labels": LABELS},
        {"labels": np.array(LABELS)},
        {"cells": cells},
        {"cells": np.array(cells)},
    ):
        assert render.simulate({"simulation": {"kind": "route", **keys}}).labels.tolist() == LABELS
    scene = load(
        "simulation: {kind: route, cells: [[0, 0], [1, 2], [1, 2]]}\nlayers: [path, arrows]"
    )
    assert resolved(scene.to_yaml()) == resolved(scene)
    assert render.frame(scene.set({"reveal": 1}), 50).any()
    with pytest.raises(render.SceneError, match=r"scene.yaml:1:.*item 2"):
        load("simulation: {kind: route, labels: [1, ten]}")


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["png", "jpg", "pdf", "mp4", "gif"])
def test_a_long_array_comes_back_from_its_recipe(ending):
    labels = np.arange(1, 50_001)
    scene = {"simulation": {"kind": "route", "labels": labels}, "reveal": 9, "layers": "dots"}
    (path,) = render.write(
        render.load({**scene, "animation": {"duration": 0.1}}), f"a.{ending}", size=32
    )
    assert np.array_equal(render.simulate(path).labels, labels)


@pytest.mark.parametrize(
    "data",
    [
        "# values\n0 9\n1 0\n2 0.5\n4 1\n",
        "Höhe\nLabel;Wert\n1;0\n2;0,5\n4;1\n",
        "1\t0\n2\t0,5\n4\t1,0\n",
        "1 0\n2 0,5\n4 1\n",
        'label,value\n1,0\n2,"0,5"\n4,1\n',
        "0,0,0\n1,0,.5\n0,1,1\n",
        "value,y,x\n0,0,0\n0.5,0,1\n1,1,0\n",
        VALUES,
        {(0, 0): 0, (1, 0): 0.5, (0, 1): 1},
    ],
)
def test_data_colours_its_squares_and_leaves_the_rest_undrawn(data):
    first, second, third, fourth = shades(
        str(save(data, "own.csv")) if isinstance(data, str) else data
    )
    assert (first, third, fourth) == ([0, 0, 0], [0, 0, 255], [255, 0, 0])
    assert 60 < second[0] < 200


def test_an_array_of_data_starts_at_the_first_label():
    assert [shade[0] for shade in shades(np.array([1, 0, 1.0]))] == [255, 0, 255, 0]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("1 5\n2 6\n1 7\n", 3, "already, on line 1"),
        ("1\t1,234\n", 1, "thousands or decimals"),
        ("1 5\n2 1e999\n", 2, "too large"),
        ("1;0,5\n2;1.234\n", 2, "points and commas"),
        ("label;value\n1;950\n2;1.200\n3;12.500\n", 3, "point could mark thousands"),
        ("value\n950\n1.200\n", 3, "point could mark thousands"),
        ("1\t950\n2\t1.200\n", 2, "point could mark thousands"),
        ("value\n1\n\n3\n", 3, "missing"),
        ("height\n\n2\n3\n", 2, "missing"),
        ('""\n2\n3\n', 1, "missing"),
        ("1\n;\n3\n", 2, "missing"),
        ("label,value\n1,\n2,\n", 2, "missing"),
        ("square,height\n1,\n2,\n", 2, "missing"),
        ("N/A\n2\n3\n", 1, "not a number"),
        ("Höhe\n-\n2\n3\n", 2, "not a number"),
        ("value\nlost\n2\n", 2, "not a number"),
        ("1O\n2\n3\n", 1, "not a number"),
        ("1,N/A\n2,5\n", 1, "not a number"),
        ("1,10,#2\n2,20,#1\n", 1, "not a number"),
        ("Höhe\n1,5\n2,5\n", 2, "decimal comma"),
        ('label,value,note\n1,5,"a\nb"\n2,x,c\n', 4, "not a number"),
        ('label,value,note\n1,5,"open\n2,6,c\n', 2, "quote"),
        ('"label" "value"\n"1" 1 5\n', 2, "3 values"),
    ],
)
def test_a_fault_in_data_is_named_with_its_line(text, line, words):
    with pytest.raises(render.SceneError, match=rf"own.csv:{line}:.*{words}"):
        shades(str(save(text, "own.csv")))


def values_of(data):
    """Each square's value, by its label."""
    scene = render.load({"data": data})._scene
    read = scene.simulation.board.read_data(scene.data)
    return dict(zip(read.labels.tolist(), read.values.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("label,count,rank,value\n1,10,#2,0.9\n2,20,#1,0.5\n", [0.9, 0.5]),
        ('colour,label,value\n#ff0000,1,5\n# a comment, "unclosed\n#00ff00,2,6\n', [5, 6]),
        ("#,label,value\n7,1,5\n8,2,6\n", [5, 6]),
        ("label,value\n1,5  # a note\n#9,9\n2,6\n", [5, 6]),
        ("value\n1,5\n2,5\n3,25\n\n\n", [1.5, 2.5, 3.25]),
        ('label,value,note\n1,5,"a;b"\n2,6,c\n', [5, 6]),
        ("label,value,a; b\n1,5,3 4;5\n2,6,\tc\n", [5, 6]),
        ('label,note,value\n1,"a\n\n# b\n3,c,9\n""d""",5\n2,6" tall,6\n', [5, 6]),
        ("2024 survey of squares\nlabel;value\n1;0.950\n2;1.200\n", [0.95, 1.2]),
        ("label;value\n1;950\n2;1.2000\n3;12.500\n", [950, 1.2, 12.5]),
        ("label,value\n1,950\n2,1.200\n", [950, 1.2]),
        ("1\t5\n2 6\n", [5, 6]),
        ("a(n),n\n6,2\n5,1\n", [5, 6]),
        ("value,remarks\n5,checked\n6,\n", [5, 6]),
        ('Report\n""\nvalue\n5\n6\n', [5, 6]),
        ("1, 2, 3, 4, 5, 6,\n\n7, 8\n", [1, 2, 3, 4, 5, 6, 7, 8]),
    ],
)
def test_the_values_of_a_file(text, values):
    assert values_of(str(save(text, "own.csv"))) == dict(enumerate(values, 1))


def test_numbers_in_a_scene_always_have_a_decimal_point():
    for data in ({1: 950, 2: 1.125}, ["950", "1.125"], "1;950\n2;1.125\n"):
        assert values_of(data) == {1: 950, 2: 1.125}


@pytest.mark.parametrize("data", [["ten", 2], [1, "", 3], [None, 2], np.array([np.nan, 2])])
def test_a_missing_item_of_a_list_is_refused(data):
    with pytest.raises(render.SceneError, match="at item"):
        render.load({"data": data})


def test_a_move_is_drawn_if_its_start_has_data():
    path = {"mark": "path", "color": {"by": "data", "at": "along", "palette": ["red", "red"]}}
    scene = {"simulation": {"limit": 2}, "data": {1: 5}, "layers": path}
    image = render.frame(render.load({**scene, "camera": {"span": 6, "center": [0, 0]}}), 300)
    assert at(image, 1, -0.5, 6)[0] == 255
    assert at(image, 1.5, 0, 6)[0] < 30


def test_watch_sees_a_table():
    def csv_ends_with(text):
        return Path("a.csv").exists() and Path("a.csv").read_text().endswith(text)

    save("1\n10\n", "route.txt")
    process = start(save("simulation: {kind: route, file: route.txt}"), "-o", "a.csv", "--watch")
    try:
        assert any("watching" in line for line in process.stderr)
        assert csv_ends_with("1,10,2,-1\n")
        save("1\n10\n3\n", "route.txt")
        wait_until(lambda: csv_ends_with("2,3,1,1\n"), 20)
    finally:
        process.kill()
        process.communicate()


def test_workers_get_the_tables_and_a_changed_file_is_made_again():
    save("1 1\n2 10\n", "route.txt")
    save("1 5\n10 6\n", "data.txt")
    scene = {"simulation": {"kind": "route", "file": "route.txt"}, "data": "data.txt"}
    scene |= {"layers": {"mark": "dots", "where": "data"}, "sweep": {"camera.span": [5, 9]}}
    arguments = (save(scene), "--size", 40, "--jobs", 2, "--resume")
    assert run(*arguments).stdout.count(".png") == 2
    assert run(*arguments).stdout.count(".png") == 0
    save("1 5\n", "data.txt")
    assert run(*arguments).stdout.count(".png") == 2
    assert "data.txt" in run(save({**scene, "sweep": {}}), "-o", "data.txt", status=2).stderr


def test_a_doubled_quote_in_a_cell_keeps_the_space_after_it():
    table = NumberTable('label,walker,value\n1,"the ""red"" one" ,"2" \n', "t.csv", is_file=True)
    assert table.columns == [["1"], ['the "red" one'], ["2"]]


def test_a_quoted_cell_may_be_very_long():
    note = "a, b " * 30_000
    table = NumberTable(f'label,value,note\n1,5,"{note}"\n2,6,c\n', "t.csv", is_file=True)
    assert table.columns == [["1", "2"], ["5", "6"], [note.strip(), "c"]]
