"""The kernel for hexagons and rotated squares gives the pixels that numpy does."""

import random

import numpy as np
import pytest

import render
from render.draw.frame_cache import workload
from render.draw.raster import compiled_cells
from tests.support.effort import seeds
from tests.support.helpers import folder_of_frames, seen_on_grey

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", seeds(4, 60))
def test_every_frame_of_a_zoom_is_within_two_levels_of_the_still(seed, monkeypatch):
    chance, patches, mapping = random.Random(seed), [], compiled_cells._mapping
    monkeypatch.setattr(workload, "_LOADING_SECONDS", 0)
    monkeypatch.setattr(compiled_cells, "_PATCH", 70)
    monkeypatch.setattr(
        compiled_cells, "_mapping", lambda *given: patches.append(given) or mapping(*given)
    )
    board = ["hex", "spiral", "hex", "diamond"][seed % 4]
    turns = 0 if seed % 4 == 0 else chance.choice([0.25, chance.random(), chance.random()])
    colour = chance.choice([{}, {"color": {"by": "x"}}, {"opacity": {"by": "y"}}])
    scene = render.load(
        {
            "simulation": {"window": 41, "board": board, "factions": chance.choice([2, 3])},
            "canvas": {"background": chance.choice(["#f4efe4", "transparent"])},
            "camera": {"rotate": turns, "center": [chance.uniform(-9, 9), chance.uniform(-9, 9)]},
            "layers": [{"mark": "cells", **colour}],
            # From 40 pixels to a cell, to several cells to a pixel.
            "animation": {"duration": 1, "tracks": {"camera.span": [3, chance.uniform(300, 900)]}},
            "outputs": [{"format": "frames", "size": "151x120", "fps": 6}],
        }
    )
    frames = folder_of_frames(*render.write(scene))
    assert patches
    for index, fast in enumerate(frames):
        plain = render.frame(scene, "151x120", index / 5)
        errors = np.abs(seen_on_grey(fast) - seen_on_grey(plain))
        assert np.rint(errors.max()) <= 2
        assert errors.mean() < 0.5
