"""The files that a scene names are protected, and are found again by worker processes."""

import os
import pickle
import shutil
from pathlib import Path

import pytest

import render
from tests.support.helpers import ROOT, load, run, save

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
