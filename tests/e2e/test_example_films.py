"""The three example films keep the paths of release 0.2.0, and show what their captions say."""

from pathlib import Path

import numpy as np
import pytest

import render
from render.scene.lint import _tracks
from render.scene.scene import SCENE
from render.schema.paths import locate, walk
from tests.support.helpers import FROZEN, at, pixels, run, save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def spellings(scene):
    """Each path into a scene, by index and by every name of an item that works, with its steps."""
    paths = {(): [""]}
    for visit in walk(SCENE, scene):
        words = {str(visit.steps[-1])}
        if isinstance(visit.steps[-1], int):
            words |= {getattr(visit.value, tag, None) for tag in ("name", "mark", "format")}
        paths[visit.steps] = []
        for outer in paths[visit.steps[:-1]]:
            for word in filter(None, words):
                path = f"{outer}.{word}".lstrip(".")
                if isinstance(visit.steps[-1], str) or steps_of(scene, path) == visit.steps:
                    paths[visit.steps].append(path)
    return {path: steps for steps, spelled in paths.items() for path in spelled if path}


def steps_of(scene, path):
    try:
        return locate(SCENE, scene, path, scene.place()).steps
    except render.SceneError:
        return None


@pytest.mark.parametrize("name", ["trapped-film", "red-black-film", "reel"])
def test_every_released_path_leads_to_the_same_setting(name):
    old = render.load(FROZEN / f"0.2.0/presets/{name}.yaml")._scene
    new = render.load(name)._scene
    paths = spellings(old)
    assert paths["shots.1.layers.0.opacity"] == ("shots", 1, "layers", 0, "opacity")
    assert [path for path, steps in paths.items() if steps_of(new, path) != steps] == []

    # Its tracks can still be changed, and no new one overrides a value that could be set.
    def tracked(scene):
        return {(typed.path.text, steps) for typed, steps, _ in _tracks(scene)}

    assert tracked(old) <= tracked(new)
    assert {steps for _, steps in tracked(new) - tracked(old)}.isdisjoint(paths.values())


@pytest.mark.parametrize("name", ["trapped-film", "red-black-film", "reel"])
def test_the_captions_of_a_scene_that_extends_one_are_literal(name):
    words = r"Win $5, *or* [more](soon) \!"
    changes = {"shots.0.animation.captions": {0: words}, "shots.1.caption": f"2 {words}"}
    run(save({"extends": name, "set": changes}), "-o", "a.srt")
    lines = Path("a.srt").read_text().splitlines()
    assert [line for line in lines if "*" in line or "](" in line] == [words, f"2 {words}"]


def frame(name, size, time):
    return render.frame(render.load(name), size, time)[..., :3].astype(int)


def test_each_square_that_traps_the_knight_has_a_ring_round_its_number():
    image = frame("trapped-film", (640, 360), 46)
    cell = 360 / 6.17
    for x, y in [(a * i, b * j) for a, b in ((1, 2), (2, 1)) for i in (1, -1) for j in (1, -1)]:
        column, row = round(320 + x * cell), round(0.81 * 180 + y * cell)
        number = image[row - 8 : row + 8, column - 16 : column + 16]
        ring = image[row - 23 : row - 19, column]
        assert number.min(axis=2).max() > 180 and (ring[:, 0] - ring[:, 2]).max() > 80


def test_the_reel_is_never_empty_and_its_results_fill_half_the_height():
    for time, least in [(0, 0.5), (6, 0.5), (7, 0.2), (10, 0.5), (11, 0.2), (14, 0.48)]:
        art = frame("reel", (90, 160), time)[24:117]  # between the title and the caption
        rows = np.flatnonzero((np.abs(art - [11, 13, 23]).max(axis=2) > 12).any(axis=1))
        assert np.ptp(rows) + 1 >= least * 160, time


def test_the_rings_of_arrows_have_their_radius():
    scene = {"simulation": {"window": 3}, "reveal": 0, "camera": {"span": 1, "center": [0, 0]}}
    scene |= {"canvas": {"background": "white"}, "layers": [{"mark": "arrows", "ring": 0.45}]}
    image = pixels(render.write(render.load(save(scene)), "a.png", size=100)[0])
    assert at(image, 0.45, 0, span=1).max() < 100 and at(image, 0.36, 0, span=1).min() == 255
