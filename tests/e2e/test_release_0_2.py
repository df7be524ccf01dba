"""The scenes, outputs, drafts and names of release 0.2.0 still open whole, and look the same."""

import json
import shutil
import urllib.request
from pathlib import Path

import numpy as np
import pytest
import yaml

import render
from tests.support.browser import studio
from tests.support.frozen import (
    assert_has_flags_and_lists,
    assert_has_python_names,
    assert_has_studio_routes,
    holds,
    looks_like,
)
from tests.support.helpers import FROZEN, pixels, probe, resolved, run, save, svg_pixels, video

RELEASE = FROZEN / "0.2.0"
NAMES = yaml.safe_load((RELEASE / "names.yaml").read_text())
SCENES = sorted(RELEASE.glob("scenes/*.yaml"))
OUTPUTS = [RELEASE / "outputs" / p.stem for p in sorted(RELEASE.glob("outputs-resolved/*.yaml"))]


def text_of(path, folder):
    """A frozen file's text, with `folder` where the release wrote an absolute path."""
    return path.read_text(encoding="utf-8").replace("FOLDER", folder.as_posix())


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_a_scene_and_its_printed_form_mean_and_look_what_they_did(path):
    printed = text_of(RELEASE / "resolved" / path.name, path.parent)
    pictures = sorted(RELEASE.glob(f"resolved/{path.stem}*.png"))
    assert pictures
    for scene in (render.load(path), render.load(save(printed))):
        assert holds(resolved(scene), yaml.safe_load(printed))
        for picture in pictures:
            _, _, time = picture.stem.partition("@")
            assert looks_like(scene, picture, float(time) if time else None), picture.name


@pytest.mark.parametrize("path", OUTPUTS, ids=lambda path: path.name)
def test_an_output_opens_as_its_whole_scene(path):
    printed = text_of(RELEASE / f"outputs-resolved/{path.name}.yaml", path.parent)
    assert holds(yaml.safe_load(run(path, "--print").stdout), yaml.safe_load(printed))
    time = 1.25 if path.suffix == ".mp4" else None  # in the middle of the dissolve
    assert looks_like(render.load(path), RELEASE / f"outputs-resolved/{path.name}.png", time)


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


def test_flags_and_listed_names():
    assert_has_flags_and_lists(NAMES)


def test_python_names():
    assert_has_python_names(NAMES)


@pytest.mark.parametrize("game", NAMES["games"])
def test_export_columns(game):
    table, facts = render.write({"simulation": NAMES["games"][game]}, formats=["csv", "json"])
    assert table.read_text().split("\n")[0] == NAMES["csv"][game]
    assert json.loads(facts.read_text()).keys() >= set(NAMES["json"][game])


def test_manifest_columns():
    sweep = {"simulation.piece": ["knight", "zebra"]}
    render.write({"simulation": {"limit": 3}, "sweep": sweep, "outputs": {"size": 16}})
    (manifest,) = Path("output").rglob("manifest.csv")
    assert manifest.read_text(encoding="utf-8-sig").split("\n")[0] == NAMES["manifest"]


def test_studio_routes():
    assert_has_studio_routes(NAMES)


def test_a_point_in_a_recipes_table_is_a_decimal_point():
    """The recipe has `data: {1: 950, 2: 1.125}`, and draws the squares whose value is under 2."""
    old = RELEASE / "tables/decimals.png"
    (new,) = render.write(render.load(old))
    assert np.array_equal(pixels(new), pixels(old))
    assert pixels(new)[15, [15, 25]].tolist() == [[0, 0, 0], [255, 0, 0]]
