"""Shots, keyframes and panels, in the model that scenes are turned into."""

import gc
import weakref

import numpy as np
import pytest
from helpers import at

import render
from render.draw.pixels import straight
from render.draw.raster import Painter
from render.draw.viewport import Page, PanelPage, Rect
from render.production import Production
from render.scene.keyframes import KeyedTrack, Keyframe
from render.scene.scene import Scene
from render.scene.timeline import Cue, Shot, Timeline
from render.schema.scalars import Number
from render.sim.walk import Walk
from render.stage import Stage
from render.style.channels import POINT
from render.style.subject import Subject


def scene(**keys):
    return render.load({"simulation": {"limit": 5}, **keys})._scene


def flat(colour, seconds, **animation):
    return scene(
        layers=[], canvas={"background": colour}, animation={"duration": seconds, **animation}
    )


def production_of(*shots):
    production = Production(shots[0].scene)
    production.timeline = Timeline(shots)
    return production


def test_keyframes_hold_at_both_ends_and_ease_the_gap_before_them():
    keyframes = [Keyframe(1, 10), Keyframe(3, 20, "in"), Keyframe(7, 0)]
    track = KeyedTrack("a", Number(), keyframes)
    assert [track.at(time) for time in (0, 1, 2, 3, 4, 7, 9)] == [10, 10, 11.25, 20, 15, 0, 0]


def test_seconds_become_a_shot_and_its_own_time():
    timeline = Timeline(
        [Shot(flat("red", 2, loop=True)), Shot(flat("red", 3), 1), Shot(flat("red", 1), 1)]
    )
    assert timeline.duration == 6
    assert timeline.at(1.5) == (Cue(0, 1.5),)
    assert timeline.at(2.25) == (Cue(0, 0.25, 0.75), Cue(1, 0.25, 0.25))  # a loop goes on
    assert timeline.at(5.5) == (Cue(1, 3, 0.5), Cue(2, 0.5, 0.5))  # any other holds
    assert timeline.at(4.75, fps=4) == (Cue(1, 3),)
    assert timeline.at(1.75, fps=4) == (Cue(0, 1.75),)


def test_a_film_of_shots_cuts_and_dissolves():
    shots = Shot(flat("#000", 1)), Shot(flat("#c80000", 1)), Shot(flat("#280000", 2), dissolve=1)
    production = production_of(*shots)
    frames = production.frames(Page(4, 4), 2, production.timeline.frame_times(2), threads=2)
    assert [frame[0, 0, 2] for frame in frames] == [0, 0, 200, 200, 200, 120, 40, 40]


def test_a_shot_is_prepared_on_first_use_and_then_dropped(monkeypatch):
    played, run = [], Walk.run
    monkeypatch.setattr(Walk, "run", lambda walk: played.append(walk.limit) or run(walk))
    limits = [5, 6, 5, 7, 8]
    shots = [Shot(scene(simulation={"limit": n}, animation={"duration": 1})) for n in limits]
    production = production_of(*shots)
    production.still(Page(9, 9), 0.5)
    assert played == [5]
    first = weakref.ref(production._shot(0, None)[0])
    for seconds in range(1, 5):
        production.still(Page(9, 9), seconds)
    gc.collect()
    assert first() is None
    assert played == [5, 6, 7, 8]


def test_a_cameras_keyframes_become_points_before_they_are_mixed():
    own = scene(camera={"span": 9})
    track = KeyedTrack("camera.center", POINT, [Keyframe(0, "follow"), Keyframe(2, (10, 5))])
    stage = Stage(own, Subject(own.simulation.run()), [track], own.timing)
    (place,) = own.panel_pages(Page(90, 90))
    # The knight's fifth move lands on (0, 1).
    assert stage.pose(place, 1).view.center == pytest.approx((5, 3))


def test_a_panel_has_the_pixels_of_its_scene_alone(monkeypatch):
    layers = ["cells", "path", "axes", {"mark": "text", "text": "{last}", "size": "9%"}]
    left = scene(layers=[{"mark": "dots", "color": "red"}], camera={"span": 9, "center": [0, 0]})
    right = {"simulation": {"limit": 9}, "layers": layers}
    alone = render.frame(render.load(right), "150x100")
    panels = [left, render.load(right)._scene]
    boxes = [Rect(0, 0, 100, 100), Rect(100, 0, 150, 100)]
    monkeypatch.setattr(Scene, "all_panels", panels)
    monkeypatch.setattr(
        Scene, "panel_pages", lambda _, page: [PanelPage(page, b, 0) for b in boxes]
    )
    image = straight(Painter(Production(left).still(Page(250, 100), None)).paint(), alpha=True)
    assert at(image[:, :100], 2, -1, 9).tolist() == [255, 0, 0, 255]
    assert np.abs(image[:, 100:].astype(int) - alone).mean() < 0.5
