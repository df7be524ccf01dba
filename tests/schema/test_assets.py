"""The files that a scene names are protected, and are found again by worker processes."""

import json
import os
import pickle
import shutil
import time
from pathlib import Path

import pytest
from PIL import Image

import render
from tests.support.helpers import ROOT, load, pixels, run, save

FONT = ROOT / "render/fonts/DejaVuSans.ttf"


def scene_with(font):
    shutil.copy(FONT, font)
    return {"layers": ["path", {"mark": "text", "text": "{last}", "font": font}]}


def test_no_output_replaces_an_asset():
    error = run(save(scene_with("odd.json")), "-o", "odd.json", status=2).stderr
    assert "would replace its own input" in error
    assert Path("odd.json").read_bytes() == FONT.read_bytes()


def test_a_pickled_scene_leaves_the_bytes_behind_and_finds_them_again():
    pickled = pickle.dumps(load(scene_with("own.ttf"))._scene)
    assert len(pickled) < FONT.stat().st_size / 20
    (asset,) = pickle.loads(pickled).assets()
    assert asset.data == FONT.read_bytes()


def test_an_asset_that_changes_during_a_render_is_not_used():
    (asset,) = pickle.loads(pickle.dumps(load(scene_with("own.ttf"))._scene)).assets()
    Path("own.ttf").write_bytes(FONT.read_bytes() + b"\0")
    os.utime("own.ttf", (1, 1))
    with pytest.raises(render.RenderError, match="changed during the render"):
        _ = asset.data


@pytest.mark.parametrize(
    ("on_disk", "typed"),
    [
        ("Screenshot at 9.41.07\u202fAM.png", "Screenshot at 9.41.07\u202fAM.png"),
        ("Screenshot at 9.41.07\u202fAM.png", "Screenshot at 9.41.07 AM.png"),
        ("my\xa0art/a\u3000b.png", "my\xa0art/a\u3000b.png"),
        ("cafe\u0301.png", "caf\xe9.png"),
        ("\U0001f469\u200d\U0001f3a8 \U0001fae9.png",) * 2,
    ],
    ids=range(5),
)
def test_a_file_with_unusual_characters_in_its_name_loads(on_disk, typed):
    Path(on_disk).parent.mkdir(exist_ok=True)
    Image.new("RGB", (2, 2), "lime").save(on_disk)
    scene = {"simulation": {"limit": 1}, "layers": {"mark": "image", "size": "cover"}}
    run(save(scene), "--set", f"layers.image.file={typed}", "--size", 8, "-o", "flag.png")
    scene["layers"]["file"] = typed
    run(save(json.dumps(scene, ensure_ascii=False)), "--size", 8, "-o", "typed.png")
    render.write(scene, "python.png", size=8)
    Path(on_disk).replace(Path(on_disk).name)
    run("typed.png", "-o", "recipe.png")
    for name in ("flag", "typed", "python", "recipe"):
        assert pixels(f"{name}.png")[4, 4].tolist() == [0, 255, 0]


@pytest.mark.parametrize(
    "scene",
    [
        {"layers": {"mark": "text", "text": "a\ud83d"}},
        {"layers": {"mark": "path", "name": "\udce9"}},
        {"animation": {"captions": {0: "\ud83d"}}},
        {"outputs": {"plates": {"a\ud83d": "red"}}},
    ],
)
def test_a_lone_surrogate_is_a_scene_error(scene):
    with pytest.raises(render.SceneError, match="lone surrogate"):
        render.load(scene)


def test_a_file_that_is_written_again_within_one_tick_of_the_clock_is_read_again(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    for label in (5, 7):
        os.utime(save(f"1\n{label}\n", "route.txt"), (1e9, 1e9))
        scene = render.load({"simulation": {"kind": "route", "file": "route.txt"}})
        assert render.simulate(scene).labels.tolist() == [1, label]
