"""A recipe reaches files only by name and hash, beside itself or in the current folder."""

import hashlib
import shutil
from pathlib import Path

import pytest
from PIL import Image, PngImagePlugin

import render
from render.export.recipe import make_recipe
from render.schema.assets import observing_files
from render.studio.server.document import Document
from tests.support.helpers import ROOT, files, pixels, run, save

# For each place where a scene can name a file: the file's name, and a scene that names it.
USES = {
    "image": ("a.png", lambda file: {"layers": {"mark": "image", "file": file}}),
    "overlay": ("a.png", lambda file: {"overlay": {"mark": "image", "file": file}}),
    "font": ("a.ttf", lambda file: {"layers": {"mark": "text", "text": "a", "font": file}}),
    "sound": ("a.wav", lambda file: {"animation": {}, "sound": [{"file": file}]}),
    "profile": ("a.icc", lambda file: {"outputs": {"format": "tiff", "profile": file}}),
    "data": ("a.csv", lambda file: {"data": file}),
    "route": ("a.csv", lambda file: {"simulation": {"kind": "route", "file": file}}),
    "labels": ("a.csv", lambda file: {"simulation": {"kind": "route", "labels": file}}),
    "shot": ("a.csv", lambda file: {"shots": [{"set": {"data": file}}]}),
    "panels": ("a.csv", lambda file: {"panels": {"data": [file]}}),
    "palette": ("a.hex", lambda file: {"layers": {"color": {"palette": file}}}),
    "lone palette": ("a.hex", lambda file: {"layers": {"color": file}}),
    "track": (
        "a.hex",
        lambda file: {
            "layers": {"color": {"palette": ["red", "blue"]}},
            "animation": {"tracks": {"layers.path.color.palette": [file, file]}},
        },
    ),
}


def forge(scene, name="inbox/gift.png"):
    """Write a PNG whose recipe is any scene."""
    text = PngImagePlugin.PngInfo()
    text.add_text("recipe", make_recipe({"version": "0.2.0", "output": 0, "scene": scene}))
    Path(name).parent.mkdir(exist_ok=True)
    Image.new("RGB", (1, 1)).save(name, pnginfo=text)
    return name


def private_photo(name):
    """Write a green picture, and return its hash."""
    Path(name).parent.mkdir(exist_ok=True)
    Image.new("RGB", (2, 2), "lime").save(name)
    return hashlib.sha256(Path(name).read_bytes()).hexdigest()


def showing(file):
    layer = {"mark": "image", "file": file, "size": "cover"}
    return {"simulation": {"limit": 1}, "layers": layer, "outputs": {"size": 8}}


@pytest.mark.parametrize("use", USES)
def test_a_path_in_a_recipe_is_refused_before_it_is_opened(use):
    name, scene_with = USES[use]
    for path in (str(Path(name).absolute()), f"../{name}", f"~/{name}", name):
        opened = []
        with observing_files(opened.append), pytest.raises(render.SceneError, match="no hash"):
            render.load(forge(scene_with(path)))
        assert [path.name for path in opened] == ["gift.png"]


def test_every_way_of_reading_a_recipe_refuses_a_path():
    private_photo("private/photo.png")
    gift = forge(showing("../private/photo.png"))
    heir = save({"extends": gift, "panels": [{}, {}]})
    for arguments in ([gift], [gift, "--print"], [gift, "--set", "layers.image.size=0.5"], [heir]):
        assert "no hash" in run(*arguments, status=2).stderr
    with pytest.raises(render.SceneError, match="no hash"):
        Document(gift)
    assert not Path("output").exists()


def test_the_users_own_paths_still_work_on_top_of_a_recipe():
    private_photo("private/photo.png")
    gift = forge(showing({"name": "lost.png", "sha256": "0" * 64}))
    run(gift, "--set", "layers.image.file=private/photo.png", "-o", "a.png")
    run(save({"extends": gift, "set": {"layers.image.file": "private/photo.png"}}), "-o", "b.png")
    assert pixels("a.png")[4, 4].tolist() == pixels("b.png")[4, 4].tolist() == [0, 255, 0]


@pytest.mark.parametrize("name", ["../private/photo.png", "..\\private\\photo.png", "..", "", None])
def test_a_name_leads_to_no_other_folder_even_with_the_right_hash(name):
    gift = forge(showing({"name": name, "sha256": private_photo("private/photo.png")}))
    assert "name with no folder" in run(gift, status=2).stderr


@pytest.mark.parametrize("folder", ["inbox", "."])
def test_a_file_nearby_needs_its_whole_hash(folder):
    sha256 = private_photo(f"{folder}/photo.png")
    for wrong in ({}, {"sha256": ""}, {"sha256": None}, {"sha256": sha256[:12]}):
        assert "no SHA-256" in run(forge(showing({"name": "photo.png", **wrong})), status=2).stderr
    run(forge(showing({"name": "photo.png", "sha256": "0" * 64})), status=2)
    run(forge(showing({"name": "photo.png", "sha256": sha256})))
    assert pixels("output/gift.png")[4, 4].tolist() == [0, 255, 0]


def test_a_bare_font_name_in_a_recipe_is_never_a_file():
    gift = forge({"layers": {"mark": "text", "text": "a", "font": "Private"}})
    shutil.copy(ROOT / "render/fonts/DejaVuSans.ttf", "inbox/Private")
    assert 'no font called "Private"' in run(gift, "--check", status=2).stderr


def test_a_recipe_cannot_extend_set_or_sweep():
    save("canvas: {background: lime}", "inbox/private.yaml")
    extras = {"extends": "private.yaml", "set": {"data": "private.csv"}}
    printed = run(forge({**extras, "sweep": {"data": ["private.csv"]}}), "--print").stdout
    assert "private" not in printed
    assert "#00ff00" not in printed


@pytest.mark.parametrize("name", ["../escaped", "..\\escaped", "a/b", ".hidden"])
def test_a_recipe_cannot_choose_where_files_are_written(name):
    for output in ({"name": name}, {"plates": {name: "red"}}):
        run(forge({"outputs": {"size": 8, **output}}), status=2)
    assert files() == ["inbox/gift.png"]
