"""A table from Python may be as long as one in a file."""

import pickle

import numpy as np
import pytest

import render
from render.sim.tables import arrays
from tests.support.helpers import run

SCENE = {"simulation": {"limit": 0}, "outputs": [{"size": 9}]}


def test_a_million_values_are_read_and_a_recipe_knows_them_by_hash():
    walk = {"start": 900_000, "piece": "king", "rank": "-data", "limit": 1}
    values = np.zeros(10**6) + 0.123456789
    values[900_000] = 1  # the square 900,001
    scene = render.load({**SCENE, "simulation": walk, "data": values})
    assert render.simulate(pickle.loads(pickle.dumps(scene))).labels.tolist() == [900_000, 900_001]
    (path,) = render.write(scene)
    assert path.stat().st_size < 20_000
    assert "--set data=PATH" in run(path, "--check", status=2).stderr
    assert render.load(path, {"data": values}) == scene


@pytest.mark.parametrize(
    "table",
    [
        {"data": np.arange(30.0)},
        {"data": {(0, 0): 1, (1, 0): 2, (1, 1): 3}},
        {"simulation": {"kind": "route", "labels": range(1, 20)}},
        {"simulation": {"kind": "route", "cells": [(0, 0), (2, 1), (3, 3)]}},
    ],
)
def test_a_table_kept_as_an_array_means_what_its_text_does(monkeypatch, table):
    by = "data" if "data" in table else "step"
    scene = {
        "simulation": {"limit": 9},
        **table,
        "layers": [{"mark": "cells", "color": {"by": by}}],
    }
    as_text = render.frame(scene, 30)
    monkeypatch.setattr(arrays, "_MOST_CHARACTERS", 0)
    assert np.array_equal(render.frame(scene, 30), as_text)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (np.array([1, 2, np.nan]), 'at item 3: "nan" is not a number'),
        ([(1, 5), (2, 5), (1, 6)], "at item 3: square 1 has a value already"),
        ([(1, 5), (2,)], "same count in every row"),
        (range(10**30), "over the limit of 5,000,000"),
        (np.broadcast_to(0, (2_500_001, 10)), "over the limit of 25,000,000"),
        ([10**400], "too large"),
    ],
)
def test_a_fault_in_an_array_is_found(monkeypatch, data, words):
    monkeypatch.setattr(arrays, "_MOST_CHARACTERS", 0)
    with pytest.raises(render.SceneError, match=words):
        render.load({"data": data})


@pytest.mark.parametrize("most_characters", [0, 1000])
def test_a_wide_array_is_one_long_list_with_a_warning(monkeypatch, most_characters):
    monkeypatch.setattr(arrays, "_MOST_CHARACTERS", most_characters)
    labels = np.arange(1, 13)
    with pytest.warns(UserWarning, match="labels has 2 rows of 6 numbers") as caught:
        scene = render.load({"simulation": {"kind": "route", "labels": labels.reshape(2, 6)}})
    assert caught[0].filename == __file__
    assert render.simulate(scene).labels.tolist() == labels.tolist()
