"""The command's exports match the sequences published in the OEIS."""

import json
from pathlib import Path

import pytest
import yaml

from tests.support.helpers import rows, run, save

CASES = yaml.safe_load((Path(__file__).parent / "published.yaml").read_text(encoding="utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["oeis"])
def test_csv_matches_the_oeis(case):
    run(save({"simulation": case["simulation"]}), "-o", "out.csv")
    lines = Path("out.csv").read_text().splitlines()[1:]
    labels, begins = [int(line.split(",")[1]) for line in lines], case.get("begins", [])
    found = {
        "squares": len(labels),
        "last": labels[-1],
        "at": {move: labels[move] for move in case.get("at", ())},
        "begins": labels[: len(begins)],
    }
    if isinstance(begins, dict):
        table = rows("out.csv")
        labels_of = {
            name: [int(r["label"]) for r in table if r["faction"] == name] for name in begins
        }
        found["begins"] = {name: labels_of[name][: len(begins[name])] for name in begins}
    published = {key: case[key] for key in found if key in case}
    assert published
    assert {key: found[key] for key in published} == published


def test_the_trapped_knight():
    done = run(save("simulation: walk"), "--format", "csv", "--format", "json")
    assert done.stdout.splitlines() == ["output/scene.csv", "output/scene.json"]
    assert "trapped at 2084 after 2015 moves" in done.stderr
    lines = Path("output/scene.csv").read_text().splitlines()
    assert (lines[0], lines[1], lines[-1]) == ("step,label,x,y", "0,1,0,0", "2015,2084,10,23")
    facts = json.loads(Path("output/scene.json").read_text())
    expected = {"stop": "trapped", "squares": 2016, "moves": 2015, "last": 2084, "highest": 3199}
    assert facts.items() >= expected.items()


def test_the_walk_on_five_by_five():
    run(save("simulation: {kind: walk, board: {size: 5}}"), "-o", "five.csv")
    label, x, y = ([int(row[column]) for row in rows("five.csv")] for column in ("label", "x", "y"))
    assert label == [1, 10, 3, 6, 9, 4, 7, 2, 5, 8, 11, 14]
    assert x == [0, 2, 1, -1, 1, 0, -1, 1, -1, 0, 2, 1]
    assert y == [0, -1, 1, 0, -1, 1, -1, 0, 1, -1, 0, 2]


def test_factions_export_in_the_order_placed():
    run(save("simulation: {kind: factions, limit: 5}"), "--format", "csv,json")
    assert Path("output/scene.csv").read_text().splitlines() == [
        "step,label,x,y,faction",
        "0,0,0,0,black",
        "1,1,1,0,red",
        "2,2,1,1,black",
        "3,3,0,1,red",
        "4,5,-1,0,black",
    ]
    facts = json.loads(Path("output/scene.json").read_text())
    assert (facts["stop"], facts["counts"]) == ("limit", {"black": 3, "red": 2})
