"""An output carries its scene as a recipe, from which it can be made again."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

import render
from tests.support.helpers import ROOT, load, not_on_windows, pixels, run, save

WORDS = 'a <b> & "c" = d; #e \\ é ♞ ' * 12
SCENE = {
    "extends": "wavy",
    "simulation": {"piece": "camel", "limit": 90},
    "layers": ["path", {"mark": "text", "text": WORDS}],
    "animation": {"duration": 0.2},
    "outputs": [{"format": "png", "size": 80}],
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "ending", ["png", "jpg", "tiff", "pdf", "svg", "mp4", "gif", "webm", "mov", "webp", "apng"]
)
def test_a_file_renders_as_its_scene_did(ending, tmp_path):
    scene = load(SCENE)
    (old,) = render.write(scene, f"old.{ending}", size=80)
    Path("scene.yaml").unlink()
    again = render.load(old)
    assert np.array_equal(render.frame(again, 150, 0.1), render.frame(scene, 150, 0.1))
    (new,) = render.write(again, f"new.{ending}")
    assert new.read_bytes() == old.read_bytes()
    assert f'"version":"{render.__version__}"'.encode() in old.read_bytes()
    assert str(tmp_path).encode() not in old.read_bytes()


def test_print_and_enlarge_from_an_old_file():
    run(save(SCENE), "-o", "old.mp4", "--size", 32)
    printed = run("old.mp4", "--print").stdout
    assert printed.startswith(f"# Made by render {render.__version__}\n")
    assert yaml.safe_load(printed)["layers"][1]["text"] == WORDS
    run("old.mp4", "--size", "300x200", "-o", "big.png")
    assert np.array_equal(pixels("big.png", "RGBA"), render.frame(load(SCENE), "300x200"))


def test_a_still_keeps_its_moment_and_shape_in_another_format():
    outputs = [{"name": "a", "size": 50}, {"name": "b", "size": "90x60", "time": 0.1}]
    run(save({**SCENE, "outputs": outputs}))
    for name in ("again.png", "again.tiff"):
        run("output/b.png", "-o", name)
        assert np.array_equal(pixels(name), pixels("output/b.png"))


def test_a_recipe_longer_than_a_jpeg_comment():
    scene = render.load(
        {"layers": [{"mark": "text", "text": f"{i}" + "é" * 1900, "size": 0} for i in range(8)]}
    )
    (path,) = render.write(scene, "long.jpg", size=16)
    assert pixels(path).shape == (16, 16, 3)
    assert render.load(path).set({"outputs": ["png"]}) == scene


def test_a_font_is_kept_by_name_and_hash_and_asked_for():
    Path("fonts").mkdir()
    shutil.copy(ROOT / "render/fonts/DejaVuSans.ttf", "fonts/Mine.ttf")
    run(save({"layers": [{"mark": "text", "text": "hi", "font": "fonts/Mine.ttf"}]}), "--size", 99)
    data = Path("output/scene.png").read_bytes()
    assert b"Mine.ttf" in data
    assert b"fonts/" not in data
    assert (
        "--set layers.text.font=PATH" in run("output/scene.png", "-o", "new.png", status=2).stderr
    )
    run("output/scene.png", "-o", "new.png", "--set", "layers.text.font=fonts/Mine.ttf")
    shutil.move("fonts/Mine.ttf", "output")
    run("output/scene.png", "-o", "newer.png")
    assert Path("new.png").read_bytes() == Path("newer.png").read_bytes() == data


@not_on_windows
def test_a_render_never_replaces_its_input():
    run(save(SCENE))
    Path("link.png").symlink_to("output/scene.png")
    save('{"simulation": "walk"}', "scene.json")
    before = Path("output/scene.png").read_bytes()
    for arguments in (
        ["output/scene.png"],
        ["link.png", "-o", "output/scene.png"],
        ["scene.json", "-o", "scene.json"],
    ):
        assert "would replace its own input" in run(*arguments, "--size", 20, status=2).stderr
    assert Path("output/scene.png").read_bytes() == before


def test_a_missing_or_damaged_recipe_is_explained():
    Image.new("RGB", (4, 4)).save("photo.png")
    Path("empty.mp4").touch()
    for name in ("photo.png", "empty.mp4"):
        assert run(name, status=2).stderr.startswith(f"{name}: this file holds no recipe")
    assert "render portrait --set data.image=" in run("photo.png", status=2).stderr
    data = render.write(load(SCENE))[0].read_bytes()
    for damaged in (data.replace(b"camel", b"zebra"), data[:400]):
        Path("bad.png").write_bytes(damaged)
        assert "recipe in this file is damaged" in run("bad.png", status=2).stderr
