"""A walk whose only outputs are json keeps no route, and may go on for much longer."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import render
from render.sim.walk import plain_driver, rule_driver
from tests.support.helpers import COMMAND, not_on_windows, rows, run, save

LONG = {"limit": 10**10}


def written_facts(simulation):
    run(save({"simulation": simulation, "outputs": ["json"]}))
    return json.loads(Path("output/scene.json").read_text())


def facts_of_route(simulation):
    """Work out the facts from the whole route."""
    played = render.simulate({"simulation": simulation})
    routes = [played.labels[played.factions == walker] for walker in sorted(set(played.factions))]
    x, y = played.cells[played.factions == 0][-1]
    facts = {"stop": played.facts["stop"], "squares": len(set(played.labels))}
    facts |= {"moves": len(played.labels) - len(routes), "last": routes[0][-1], "x": x, "y": y}
    facts["highest"] = played.labels.max()
    if names := [walker["name"] for walker in simulation.get("walkers", [])]:
        each = ({"moves": len(route) - 1, "last": route[-1]} for route in routes)
        facts["walkers"] = dict(zip(names, each, strict=True))
    return facts


@pytest.mark.parametrize(
    "simulation",
    [
        {"choose": "euclidean"},
        {"piece": "king", "board": "hex", "start": 50, "limit": 8190},
        {"piece": "wazir", "board": {"size": 67}},
        {"piece": "king", "rank": "(step + label + last_dx) % 5 == 0", "visits": 3},
        {"visits": 200, "rank": "times + (here % 7 == 0)", "limit": 4095},
        {"visits": 9, "board": "diagonal", "piece": "king"},
        {"backtrack": True},
        {"walkers": [{"name": "a"}, {"name": "b", "piece": "king"}, {"name": "c", "start": 9}]},
    ],
)
def test_the_facts_are_those_of_the_whole_route(simulation, monkeypatch):
    for driver in (plain_driver, rule_driver):
        monkeypatch.setattr(driver, "STRETCH_ROWS", 4096)
    simulation = {"limit": 5000, **simulation}
    expected = facts_of_route(simulation)
    assert expected["moves"] >= 4095
    assert written_facts(simulation) == expected


@pytest.mark.parametrize("visits", [2, 7, 8, 127, 128, 1000])
def test_a_square_gets_exactly_its_visits_however_the_counts_are_packed(visits):
    # The wazir goes to and fro between the squares 1 and 2, which are side by side.
    facts = written_facts({"piece": "wazir", "allow": "label < 3", "visits": visits, **LONG})
    assert (facts["moves"], facts["last"]) == (2 * visits - 1, 2)


def test_a_long_limit_needs_no_memory_for_a_route(monkeypatch):
    monkeypatch.setattr(plain_driver, "_BYTES_A_MOVE", 10**15)
    monkeypatch.setattr(plain_driver, "STRETCH_ROWS", 4096)
    facts = written_facts({"visits": 2, **LONG})
    assert (facts["moves"], facts["last"]) == (244_272, 124_561)  # OEIS A306421


def test_a_sweep_of_long_walks_is_sorted_and_listed():
    scene = {"simulation": LONG, "sweep": {"simulation.visits": [1, 2]}, "sort": "moves"}
    run(save(scene), "--format", "json", "--jobs", 1)
    assert [row["last"] for row in rows("output/scene/manifest.csv")] == ["124561", "2084"]


def test_python_gets_only_the_facts_of_a_long_walk():
    played = render.simulate({"simulation": LONG})
    assert played.facts["last"] == 2084
    with pytest.raises(render.RenderError, match="only its facts"):
        played.labels  # noqa: B018
    with pytest.raises(render.SceneError, match="keeps its route"):
        render.frame({"simulation": LONG})


SWEPT = {"outputs": ["json"], "sweep": {"simulation.start": [1, 2]}}


@pytest.mark.parametrize(
    ("scene", "fix"),
    [
        ({}, "--format json"),
        ({"outputs": ["json", "csv"]}, "--format json"),
        ({"simulation": {}, "panels": [{}, {"simulation": LONG}]}, "--format json"),
        (SWEPT | {"sheet": True}, "remove sheet"),
        (SWEPT | {"sort": "complexity"}, "remove sort"),
        ({"simulation": {"backtrack": True, **LONG}, "outputs": ["json"]}, "remove backtrack"),
    ],
)
def test_a_long_limit_is_refused_at_once_if_the_route_is_needed(scene, fix):
    path = save({"simulation": LONG, **scene})
    error = run(path, "--check", status=2).stderr
    assert "scene.yaml:" in error
    assert "limit of 100,000,000 moves" in error
    assert fix in error
    if fix.startswith("--"):
        assert "trapped at 2084" in run(path, *fix.split()).stderr


@not_on_windows
@pytest.mark.long
def test_the_knight_with_five_visits_ends_as_published_in_under_a_gigabyte():
    path = save({"simulation": {"visits": 5, **LONG}, "outputs": ["json"]})
    # A process inherits its parent's peak memory, so a small one must start the command.
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", launcher, *COMMAND, path]))
    facts = json.loads(Path("output/scene.json").read_text())
    assert (facts["moves"], facts["last"]) == (258_063_290, 48_176_535)  # OEIS A306421
    assert peak * (1 if sys.platform == "darwin" else 1024) < 10**9
