"""The classic figures match small reference images.

After a change that is meant, run with UPDATE_REFERENCES=1, and look at each new image.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import render
from render.style.marks import labels
from tests.support.helpers import ROOT, pixels

# Each scene's size, and the moment of a film.
FIGURES = {
    "spiral-7": (240, None),
    "walk-5": (240, None),
    "trapped-plot": (480, None),
    "spiral-arrow": (320, None),
    "first-move": (360, None),
    "second-move": (360, None),
    "wavy-draw": (360, 9),
    "red-black-9": (440, 9),
    "red-black-99": (250, None),
    "red-black-corner": (360, 9),
    "red-black-zoom": (240, 8),
}
# Versions of cairo smooth edges a little differently; nothing else may differ.
LEVELS, PIXELS = 32, 2


def compare(name, changes=None, failures=ROOT / "output/failed-figures"):
    actual = render.frame(render.load(name, changes or {}), *FIGURES[name])[..., :3]
    reference = Path(__file__).with_name("references") / f"{name}.png"
    if os.environ.get("UPDATE_REFERENCES") and failures.is_absolute():
        Image.fromarray(actual).save(reference, optimize=True)
    expected = pixels(reference)
    difference = np.abs(actual - expected)
    if (wrong := (difference.max(axis=-1) > LEVELS).sum()) > PIXELS or difference.mean() > 1:
        failures.mkdir(parents=True, exist_ok=True)
        for kind, image in (("actual", actual), ("expected", expected), ("difference", difference)):
            Image.fromarray(image.astype(np.uint8)).save(failures / f"{name}-{kind}.png")
        raise AssertionError(f"{wrong} pixels of {name} differ; see {failures}")


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_matches_its_reference(name):
    compare(name)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("trapped-plot", {"layers.path.reveal": 2014}),
        ("walk-5", {"layers.path.trail": 10}),
        ("spiral-arrow", {"layers.path.trail": 79}),
        ("wavy-draw", {"layers.path.trail": 166.7}),
        ("red-black-99", {"simulation.board.size": None, "simulation.window": 99}),
    ],
)
def test_one_missing_move_or_two_squares_fail(name, changes):
    with pytest.raises(AssertionError, match="pixels of"):
        compare(name, changes, Path("failed"))
    kinds = ["actual", "difference", "expected"]
    assert sorted(p.name for p in Path("failed").iterdir()) == [f"{name}-{k}.png" for k in kinds]


@pytest.mark.parametrize(
    "name", ["spiral-7", "walk-5", "spiral-arrow", "first-move", "red-black-9"]
)
def test_one_wrong_label_fails(name, monkeypatch):
    set_line = labels.set_line
    monkeypatch.setattr(
        labels, "set_line", lambda text, face: set_line({"18": "16"}.get(text, text), face)
    )
    with pytest.raises(AssertionError, match="pixels of"):
        compare(name, failures=Path("failed"))
