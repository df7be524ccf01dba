"""What a later release adds cannot change what an old file means."""

import pytest

import render
from render.export.formats import FORMATS
from render.scene import scene as scene_module
from render.scene.panel import LAYER
from render.schema import version1
from render.schema.scalars import Number
from render.schema.sections import setting
from render.sim.games import SIMULATIONS
from render.style.marks import MARKS
from tests.support.helpers import FROZEN, load, resolved, save

RELEASED_PRESETS = sorted(FROZEN.glob("presets/*.yaml"))


@pytest.fixture
def add_key(monkeypatch):
    """Gives a section one more key, as a later release might."""

    def add(section, name):
        monkeypatch.setattr(
            section, "settings", {**section.settings, name: setting(Number(), 7, "New.")}
        )

    return add


def test_a_scene_with_no_version_stays_version_1(monkeypatch):
    monkeypatch.setattr(scene_module, "NEWEST_VERSION", 2)
    assert resolved("version: 2")["version"] == 2
    assert resolved("simulation: walk")["version"] == 1


def test_a_new_key_on_one_mark_cannot_turn_an_old_layer_into_it(add_key):
    add_key(MARKS["dots"], "size")
    assert resolved("layers: [{mark: dots, size: 0.3}]")["layers"][0]["size"] == 0.3
    assert resolved("layers: [{size: 0.3}]")["layers"][0]["mark"] == "labels"


def test_nor_can_it_through_extends_or_set(add_key):
    add_key(MARKS["dots"], "size")
    save("layers: [{size: 0.3}]", "base.yaml")
    scene = load("extends: base.yaml").set({"layers.0.color": "red"})
    assert resolved(scene)["layers"][0]["mark"] == "labels"
    # Version 1 dropped the size of labels that became dots, so it still does.
    assert resolved(scene.set({"layers.0.mark": "dots"}))["layers"][0]["size"] == 7


def test_kinds_and_formats_are_guessed_as_they_were(add_key):
    add_key(SIMULATIONS["walk"], "window")
    add_key(FORMATS["png"], "quality")
    scene = resolved("simulation: {window: 9}\noutputs: [{quality: 50}]")
    assert scene["simulation"]["kind"] == "factions"
    assert scene["outputs"][0]["format"] == "jpg"


def test_a_new_key_takes_no_part_in_the_guess(add_key):
    add_key(MARKS["text"], "leading")
    assert resolved("layers: [{text: hi, leading: 2}]")["layers"][0]["mark"] == "text"
    with pytest.raises(render.SceneError, match='"leading" means nothing for path'):
        load("layers: [{leading: 2}]")


def test_a_new_mark_is_never_guessed(monkeypatch):
    monkeypatch.setattr(LAYER, "table", {"ribbon": MARKS["path"], **MARKS})
    assert resolved("layers: [{width: 0.3}]")["layers"][0]["mark"] == "path"


@pytest.mark.parametrize(
    ("table", "first_keys"),
    [
        (SIMULATIONS, version1.SIMULATION_KEYS),
        (MARKS, version1.MARK_KEYS),
        (FORMATS, version1.FORMAT_KEYS),
    ],
)
def test_every_key_of_version_1_is_still_there(table, first_keys):
    for tag, keys in first_keys.items():
        assert keys <= table[tag].settings.keys()


@pytest.mark.parametrize("frozen", RELEASED_PRESETS, ids=lambda path: path.stem)
def test_a_released_preset_is_the_scene_that_it_was(frozen):
    assert load(f"extends: {frozen.stem}") == render.load(frozen)
