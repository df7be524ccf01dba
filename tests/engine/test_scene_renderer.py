"""A renderer's caches never show in its pictures, and a scene with shots describes its shots."""

import json
import random

import numpy as np
import pytest

import render
from render.draw.viewport import Page
from render.engine.export import encoder_hints_for
from render.engine.scene import SceneRenderer
from tests.support.effort import seeds
from tests.support.helpers import folder_of_frames, rows, run, save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SIDE = 72
COLOURS = [
    "red",
    "auto",
    {"by": "data"},
    {"by": "step"},
    {"by": "random", "palette": "ember"},
    {"by": "x", "steps": 3, "at": "along"},
    {"by": "minkowski", "p": 0.7, "center": [2, 1]},
]
# Few values for each setting, so that a sequence often comes back to work that is cached, with just
# one thing changed.
SCENE_CHOICES = {
    "data": [[1, 2, 3], list(range(40, 0, -1))],
    "seed": [0, 1],
    "reveal": ["100%", 7.5, "50%"],
    "trail": ["none", 9],
    "canvas.background": ["white", "navy", "transparent"],
    "camera.span": ["auto", 5, 30],
    "camera.rotate": [0, 0.1],
    "simulation.limit": [40, 90],
    "simulation.board.kind": ["spiral", "hex"],
}
COMMON_CHOICES = {
    "color": COLOURS,
    "opacity": [1, 0.5, {"by": "data"}, {"by": "y"}],
    "where": ["all", "x > 0", "random < 0.6", "data > 1"],
    "hidden": [False, False, True],
}
WIDTHS = [0.3, 1, {"by": "data"}, {"by": "euclidean", "at": "along"}]
MARK_CHOICES = {
    "cells": {"width": WIDTHS, "of": ["visited", "board"]},
    "dots": {"width": WIDTHS, "of": ["visited", "board"], "shape": ["disc", "plus"]},
    "regions": {"inset": [0, 0.2], "round": [0, 0.3], "hatch": ["none", 0.4], "outline": [0, 0.1]},
    "links": {"width": WIDTHS, "piece": ["auto", "king", "wazir"]},
    "labels": {"of": ["visited", "board"], "show": ["label", "step"], "size": [0.9, 2]},
    "pieces": {"width": [0.7, 1.5]},
    "path": {
        "color": [colour for colour in COLOURS if colour != "auto"],
        "width": WIDTHS,
        "curve": [0, 0.6],
        "smooth": [0, 1],
        "taper": [0, 5],
    },
}
TRACKS = [{}, {"reveal": [0, "100%"]}, {"camera.rotate": [0, 0.2]}, {"layers.0.opacity": [1, 0]}]


class RandomSession:
    """A small scene with shots and perhaps panels, and a supply of edits to it."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.is_walk = seed % 2 == 0
        self.marks = [mark for mark in MARK_CHOICES if self.is_walk or mark != "path"]
        # The seeds go round the marks, so that each is tried alone in some sessions.
        self.layers = [self.marks[seed // 2 % len(self.marks)]]
        self.layers += self.chance.sample(self.marks, self.chance.randint(0, 1))

    def scene(self):
        scene = {
            "simulation": {"kind": "walk" if self.is_walk else "factions", "limit": 40},
            "data": [1, 2, 3],
            "layers": [{"mark": mark} for mark in self.layers],
            "shots": [self._shot() for _ in range(3)],
        }
        if self.chance.random() < 0.3:
            scene["panels"] = [{}, {"set": self.edit()}]
        return scene

    def _shot(self):
        return {
            "duration": 1,
            "dissolve": self.chance.choice([0, 0.5]),
            "set": self.edit() | self.edit(),
            "animation": {"tracks": self.chance.choice(TRACKS)},
        }

    def edit(self):
        choices = SCENE_CHOICES
        if self.chance.random() < 0.75:
            row = self.chance.randrange(len(self.layers))
            settings = COMMON_CHOICES | MARK_CHOICES[self.layers[row]]
            choices = {f"layers.{row}.{name}": values for name, values in settings.items()}
        path = self.chance.choice(list(choices))
        return {path: self.chance.choice(choices[path])}


def film_frames(renderer, times):
    return [frame.copy() for frame in renderer.frames(Page(SIDE, SIDE), 4, times, threads=1)]


@pytest.mark.parametrize("seed", seeds(6, 200))
@pytest.mark.slow
def test_a_used_renderer_draws_the_same_frame_as_a_fresh_one(seed):
    session = RandomSession(seed)
    chance = session.chance
    used = render.load(session.scene())
    history = []
    for _ in range(14):
        action = chance.choice(["edit", "edit", "still", "film"])
        if action == "edit":
            edit = session.edit()
            prefix = chance.choice(["", "", "shots.1."])
            history.append({prefix + path: value for path, value in edit.items()})
            used = used.set(history[-1])
        if action == "film":
            times = [chance.randrange(12) / 4 for _ in range(3)]
            history.append(times)
            fresh = [film_frames(SceneRenderer(used._scene), [time])[0] for time in times]
            np.testing.assert_array_equal(film_frames(used._renderer, times), fresh, str(history))
        else:
            time = chance.choice([None, 0.25, 1.25, 1.75, 2.5])
            history.append(time)
            fresh = render.frame(render.Scene(used._source), SIDE, time)
            np.testing.assert_array_equal(render.frame(used, SIDE, time), fresh, str(history))


@pytest.mark.parametrize("mark", ["regions", "links"])
def test_a_shot_does_not_keep_the_squares_that_an_earlier_shot_had_data_for(mark):
    game = {"simulation": {"kind": "factions", "board": {"size": 15}}, "data": [1, 2, 3]}
    shots = [{"layers": [{"mark": mark, "color": {"by": "data"}}]}, {"layers": [mark]}]
    scene = {**game, "shots": [{"duration": 1, **shot} for shot in shots]}
    (folder,) = render.write({**scene, "outputs": {"format": "frames", "size": 120, "fps": 1}})
    alone = render.frame({**game, "layers": [mark]}, 120)
    assert np.abs(folder_of_frames(folder)[1] - alone).max() <= 2


def test_the_facts_and_tables_of_a_scene_with_shots_are_those_of_its_first_shot():
    scene = save("shots: [{simulation: {kind: factions, board: {size: 9}}}]")
    done = run(scene, "--format", "json", "--format", "csv", "-o", "out/")
    (alone,) = render.write(
        {"simulation": {"kind": "factions", "board": {"size": 9}}}, "alone.json"
    )
    facts = json.loads(alone.read_text())
    assert json.loads(scene.with_name("out").joinpath("scene.json").read_text()) == facts
    assert len(rows("out/scene.csv")) == facts["pieces"]
    assert "the board is full" in done.stderr
    assert "2084" not in done.stderr


def test_a_films_caption_may_use_the_facts_of_the_shots_that_show_it():
    shots = [{"duration": 1, "simulation": {"kind": "factions", "limit": 7}}, {"duration": 1}]
    captions = {0: "{pieces} pieces", 1: "Trapped on {last}"}
    (path,) = render.write({"shots": shots, "animation": {"captions": captions}}, "film.srt")
    assert "7 pieces" in path.read_text()
    assert "Trapped on 2084" in path.read_text()
    with pytest.raises(render.SceneError, match='no fact called "last"'):
        render.load({"shots": shots, "animation": {"captions": {0: "{last}"}}})


@pytest.mark.parametrize("loops", [True, False])
def test_a_following_camera_does_not_jump_on_the_last_frame_of_a_shot(loops):
    scene = {
        "simulation": {"limit": 30},
        "layers": [{"mark": "cells", "of": "board", "shades": ["black", "white"]}, "pieces"],
        "camera": {"center": "follow", "span": 6},
        "animation": {"loop": loops, "tracks": {"reveal": {0: 0, 2: 12}}},
        "shots": [{"duration": 1}, {"duration": 1}],
    }
    (folder,) = render.write({**scene, "outputs": {"format": "frames", "size": 90, "fps": 4}})
    frames = folder_of_frames(folder)
    # The last frame of a film that does not loop shows its very end.
    times = [number / 4 for number in range(7)] + [1.75 if loops else 2]
    for frame, time in zip(frames, times, strict=True):
        assert np.abs(frame - render.frame(scene, 90, time)).mean() < 0.5, time


@pytest.mark.parametrize("name", ["color", "reveal", "center", "plain"])
def test_a_layers_name_is_not_mistaken_for_what_its_track_changes(name):
    layers = [{"mark": "path", "name": name}]
    scene = render.load(
        {"layers": layers, "animation": {"tracks": {f"layers.{name}.width": [0, 1]}}}
    )
    hints = encoder_hints_for(scene._scene.timeline)
    assert (hints.only_recolours, hints.moves_throughout) == (False, True)
