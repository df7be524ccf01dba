"""A number that is inherited across a change of kind or mark may change its meaning."""

import pytest

from tests.support.helpers import run, save

GAME = "{kind: factions, board: {size: 99}%s}"
INHERITING = [
    "{simulation: {limit: 500}, shots: [{}, {simulation: %s}]}",
    "{simulation: {limit: 500}, panels: [{}, {simulation: %s}]}",
    "{extends: parent.yaml, simulation: %s}",
]


def checked(scene, *options):
    save("simulation: {limit: 500}", "parent.yaml")
    return run(save(scene), "--check", *options).stderr


@pytest.mark.parametrize("scene", INHERITING)
def test_an_inherited_limit_gets_a_warning_that_either_fix_ends(scene):
    assert checked(scene % (GAME % "")).count("limit is inherited from the kind walk") == 1
    for fix in (", limit: 500", ", limit: null"):
        assert "warning" not in checked(scene % (GAME % fix))


def test_a_change_from_outside_gets_the_warning_too():
    game = "simulation: {kind: factions, limit: 500}"
    assert "from the kind factions" in checked(game, "--set", "simulation.kind=walk")
    labels = "layers: [{mark: labels, size: 0.3}]"
    assert "size is inherited from the mark labels" in checked(
        labels, "--set", "layers.0.mark=text"
    )


def test_a_number_that_keeps_its_meaning_gets_none():
    assert "warning" not in checked("{simulation: {limit: 500}, shots: [{simulation: walk}]}")
    assert "warning" not in checked("layers: [{width: 0.3}]", "--set", "layers.0.mark=dots")
    assert "warning" not in checked("layers: [{width: 3mm}]", "--set", "layers.0.mark=rule")


COUNTING = [
    "{NAME: 50, shots: [{}, {simulation: factions FIX}]}",
    "{NAME: 50, simulation: factions, panels: [{}, {set: {simulation.kind: walk FIX}}]}",
    "{extends: counting.yaml, simulation: factions FIX}",
]


@pytest.mark.parametrize("name", ["reveal", "trail"])
@pytest.mark.parametrize("scene", COUNTING)
def test_an_inherited_count_gets_a_warning_that_either_fix_ends(scene, name):
    save(f"{name}: 50", "counting.yaml")
    scene = scene.replace("NAME", name)
    assert checked(scene.replace("FIX", "")).count(f"{name} is inherited from another kind") == 1
    assert "warning" not in checked(scene.replace("FIX", f", {name}: 50%"))
    repeated = scene.replace("FIX", f", {name}: 50")
    assert "warning" not in checked(repeated)
    assert "warning" not in checked(run(save(repeated), "--print").stdout)


def test_a_count_gets_a_warning_only_if_its_unit_changes():
    to_game = ("--set", "simulation.kind=factions")
    assert "reveal is inherited" in checked("reveal: 50", *to_game)
    assert "warning" not in checked("reveal: 50", *to_game, "--set", "simulation.kind=walk")
    assert "warning" not in checked("reveal: 50%", *to_game)
    assert "warning" not in checked("reveal: 0", *to_game)
    assert "warning" not in checked(
        "reveal: 2", "--set", "simulation={kind: route, labels: [1, 2]}"
    )
