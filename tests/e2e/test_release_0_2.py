"""The outputs and drafts of release 0.2.0 are made again as they were.

`test_releases.py` has the checks that are the same for every release.
"""

import json
import shutil
import urllib.request
from pathlib import Path

import numpy as np
import pytest

import render
from tests.support.browser import studio
from tests.support.frozen import (
    looks_like,
    text_of,
)
from tests.support.helpers import FROZEN, pixels, probe, run, save, svg_pixels, video

RELEASE = FROZEN / "0.2.0"


@pytest.mark.parametrize("name", ["route.png", "plates.pink.png", "plates.blue.png", "pens.svg"])
def test_a_still_is_made_again_as_it_was(name):
    old = RELEASE / "outputs" / name
    written = render.write(render.load(old))
    (new,) = [path for path in written if path.suffixes[-len(old.suffixes) :] == old.suffixes]
    images = [svg_pixels(p, 200) if p.suffix == ".svg" else pixels(p) for p in (old, new)]
    difference = np.abs(images[0] - images[1])
    assert difference.max() <= 32
    assert difference.mean() < 1


def test_a_film_is_made_again_with_its_shots_and_its_sound():
    old = RELEASE / "outputs/film.mp4"
    (new,) = render.write(render.load(old))
    assert np.abs(video(new) - video(old)).mean(axis=(1, 2, 3)).max() < 2
    assert "Audio: aac" in probe(new)


def test_a_table_that_a_recipe_names_is_known_by_its_hash():
    shutil.copytree(RELEASE / "outputs", "old")
    save("1 1\n2 10\n", "old/route.txt")
    assert "route.txt" in run("old/route.png", "--check", status=2).stderr


def test_the_studio_restores_a_draft(tmp_path_factory):
    shutil.copytree(RELEASE / "draft", ".", dirs_exist_ok=True)
    (frozen,) = Path().glob("*.json")
    draft = text_of(frozen, Path.cwd())
    # This is the cache folder that conftest.py gives to every test.
    save(draft, tmp_path_factory.getbasetemp() / "cache/knight-render/drafts" / frozen.name)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with studio() as address:

        def ask(route, **body):
            with direct.open(f"{address}api/{route}", json.dumps(body).encode()) as response:
                return json.load(response)

        (offered,) = ask("drafts")["drafts"]
        restored = ask("restore", draft=offered["id"])["draft"]
        assert restored["text"] == json.loads(draft)["text"]
        # Saving needs the file's version to match, and the dropped palette to be readable.
        assert ask("save", **restored)["saved"]
    assert looks_like(render.load("scene.yaml"), "restored.png")


def test_a_point_in_a_recipes_table_is_a_decimal_point():
    """The recipe has `data: {1: 950, 2: 1.125}`, and draws the squares whose value is under 2."""
    old = RELEASE / "tables/decimals.png"
    (new,) = render.write(render.load(old))
    assert np.array_equal(pixels(new), pixels(old))
    assert pixels(new)[15, [15, 25]].tolist() == [[0, 0, 0], [255, 0, 0]]
