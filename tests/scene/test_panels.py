"""Panels are laid out on the page, and each draws its own version of the scene."""

import numpy as np
import pytest

import render
from render.sim.walk.simulation import Walk
from tests.support.helpers import folder_of_frames, resolved, run, save
from tests.support.pages import BARE, BLUE, RED, SHORT, bounds, frame, where

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TIGHT = {"gap": 0, "margin": 0}


def coloured(*colours):
    return [{"canvas": {"background": colour}} for colour in colours]


@pytest.mark.parametrize(
    "panel",
    [
        {"layers": ["cells", "path", "axes", {"mark": "text", "text": "{last}", "size": "9%"}]},
        {"layers": [{"mark": "path", "glow": 0.5}], "canvas": {"grain": 0.3, "clip": "circle"}},
        {"simulation": {"kind": "factions", "limit": 200}, "layers": ["cells"]},
    ],
)
def test_a_panel_has_the_pixels_of_its_scene_alone(panel):
    panel = {**SHORT, **panel}
    page = frame({"panels": [{**SHORT}, panel], "layout": {**TIGHT, "columns": 2}}, (300, 100))
    assert np.array_equal(page[:, 150:], frame(panel, (150, 100)))


def test_boxes_are_equal_and_in_reading_order():
    layout = {"columns": 2, "gap": "10%", "margin": {"top": "20%", "bottom": 0, "left": 0}}
    layout["margin"]["right"] = 0
    image = frame({**BARE, "panels": coloured("red", "blue", "black"), "layout": layout}, 200)
    assert where(image, RED) == (0, 40, 90, 110)
    assert where(image, BLUE) == (110, 40, 200, 110)
    assert where(image, [0, 0, 0]) == (0, 130, 90, 200)


def test_the_columns_give_the_squarest_boxes_and_a_box_is_placed_by_hand():
    panels = [
        *coloured("red", "blue", "blue"),
        {"box": [0.5, 0.1, 0.25, 0.5], **coloured("lime")[0]},
    ]
    image = frame({**BARE, "panels": panels, "layout": TIGHT}, (300, 100))
    assert where(image, RED) == (0, 0, 100, 100)
    assert where(image, [0, 255, 0]) == (150, 40, 225, 90)


def test_panels_that_share_a_simulation_play_it_once(monkeypatch):
    played, play = [], Walk.run
    monkeypatch.setattr(Walk, "run", lambda walk: played.append(walk.limit) or play(walk))
    frame({**SHORT, "panels": {"simulation.limit": [5, 6], "camera.rotate": [0, 0.1, 0.2]}})
    assert sorted(played) == [5, 6]


def test_a_path_reaches_every_panel_that_has_it_or_just_one():
    scene = render.load(
        {"panels": [{"name": "left", "set": {"layers.path.width": 0.5}}, {}, {"layers": ["dots"]}]}
    )

    def widths(changes):
        panels = scene.set(changes)._scene.panels
        return [panel.layers[0].width for panel in panels[:2]]

    assert widths({"layers.path.width": 0.1}) == [0.1, 0.1]
    assert widths({"panels.left.layers.path.width": 0.9}) == [0.9, widths({})[1]]
    with pytest.raises(render.SceneError, match="labels"):
        scene.set({"layers.labels.size": 1})


def test_a_track_aims_at_one_panel_or_all():
    panels = [{"name": "a"}, {"name": "b"}]
    tracks = {
        "canvas.background": ["black", "red"],
        "panels.b.canvas.background": ["black", "blue"],
    }
    scene = {
        **BARE,
        "panels": panels,
        "layout": TIGHT,
        "animation": {"duration": 1, "tracks": tracks},
    }
    (path,) = render.write(
        render.load({**scene, "outputs": {"format": "frames", "fps": 2, "size": "40x20"}})
    )
    first, last = folder_of_frames(path)[..., :3]
    assert not first.any()
    assert (last[10, 10].tolist(), last[10, 30].tolist()) == (RED, BLUE)


def test_panels_share_a_scale_and_their_colours():
    layers = [{"mark": "cells", "color": {"by": "step", "palette": ["black", "red"]}}]
    scene = {
        "simulation": {"piece": "wazir"},
        "canvas": {"background": "white", "margin": 0},
        "layers": layers,
        "panels": {"simulation.limit": [8, 80]},
        "layout": {**TIGHT, "share": ["scale", "color"]},
    }
    small, large = np.hsplit(frame(scene, (180, 90)), 2)
    assert bounds((small != 255).any(axis=-1)) == (30, 30, 60, 60)
    assert np.array_equal(small[30:60, 30:60], large[30:60, 30:60])


def test_panels_come_back_from_a_recipe_and_from_print():
    scene = render.load("triptych")
    (path,) = render.write(scene, "a.png", size="300x150")
    (again,) = render.write(render.load(path), "b.png")
    assert again.read_bytes() == path.read_bytes()
    assert resolved(scene.to_yaml()) == resolved(scene)


def test_panels_that_are_alike_share_their_layers_until_the_scene_has_been_read():
    source = render.load({"layers": ["dots"], "panels": [{}, {"reveal": 3}, {"seed": 1}]})._source
    first, alike, seeded = source.scene().panels
    assert first.layers is alike.layers
    assert first.layers is not seeded.layers
    assert first.layers is not source.scene().panels[0].layers


@pytest.mark.long
def test_thousands_of_panels_with_every_layer_are_accepted():
    scene = {"layers": ["dots"] * 64, "panels": {"reveal": list(range(122))}}
    run(save({**scene, "shots": [{"duration": 1} for _ in range(41)]}), "--check")
