"""An edition numbers its prints, and notices prints that are identical."""

import re

import pytest

import render
from tests.support.helpers import files, pixels, rows, run, save
from tests.support.pages import BLUE, RED, SHORT, pdf_text

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_an_edition_is_numbered_and_its_recipes_remember():
    text = {"mark": "text", "text": "{n:02} of {count}"}
    save({**SHORT, "layers": ["path", text], "sweep": {"simulation.limit": [5, 9, 30]}})
    run("scene.yaml", "--format", "pdf,png", "--size", 300)
    assert pdf_text("output/scene/limit=9.pdf") == "02 of 3"
    assert [row["n"] for row in rows("output/scene/manifest.csv")][::2] == ["1", "2", "3"]
    (again,) = render.write(render.load("output/scene/limit=30.png"), "again.pdf")
    assert pdf_text(again) == "03 of 3"
    (alone,) = render.write(render.load({**SHORT, "layers": [text]}), "alone.pdf")
    assert pdf_text(alone) == "01 of 1"


def test_twins_are_named_even_on_resume():
    save({"sweep": {"simulation.start": [1, 3, 5, 8]}, "outputs": {"size": 100}})
    for more in ([], ["--resume"]):
        said = run("scene.yaml", *more).stderr
        manifest = rows("output/scene/manifest.csv")
        assert list(manifest[0])[-2:] == ["n", "same_as"]
        assert [bool(row["same_as"]) for row in manifest] == [False, False, True, False]
        assert re.search(r"warning:.*start: 5.*same as.*start: 3", said)


def test_a_distinct_sample_draws_again_in_place_of_a_twin():
    # With no path to show it, the width makes no difference.
    sweep = {
        "canvas.background": ["red", "blue", "lime"],
        "layers.path.width": [0.1, 0.2, 0.3, 0.4],
    }
    scene = {**SHORT, "reveal": 0, "layers": {"mark": "path", "opacity": 0}, "sweep": sweep}
    for seed in range(2):
        save({**scene, "sample": {"count": 3, "distinct": True, "seed": seed}})
        run("scene.yaml", "--size", 16, "-o", f"{seed}/")
        made = [f"{seed}/{name}" for name in files(str(seed)) if name.endswith("png")]
        assert sorted(pixels(name)[0, 0].tolist() for name in made) == [BLUE, [0, 255, 0], RED]
