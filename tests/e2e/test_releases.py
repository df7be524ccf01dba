"""The scenes, outputs and names of each release since 0.2.0 open whole, and look the same."""

import json
from pathlib import Path

import pytest
import yaml

import render
from tests.support.frozen import (
    assert_has_flags_and_lists,
    assert_has_python_names,
    assert_has_studio_routes,
    holds,
    looks_like,
    text_of,
)
from tests.support.helpers import FROZEN, resolved, run, save

RELEASES = sorted(FROZEN.glob("*.*.*/"))
NAMES = {path.name: yaml.safe_load((path / "names.yaml").read_text()) for path in RELEASES}
SCENES = sorted(FROZEN.glob("*.*.*/scenes/*.yaml"))
OUTPUTS = [
    printed.parents[1] / "outputs" / printed.stem
    for printed in sorted(FROZEN.glob("*.*.*/outputs-resolved/*.yaml"))
]
# The second at which each release's film was drawn. In 0.2.0 that is the middle of a dissolve.
FILM_TIMES = {"0.2.0": 1.25, "0.3.0": 0.75}

each_release = pytest.mark.parametrize("release", NAMES)


def release_and_name(path):
    return f"{path.parents[1].name}-{path.name}"


@pytest.mark.parametrize("path", SCENES, ids=release_and_name)
def test_a_scene_and_its_printed_form_mean_and_look_what_they_did(path):
    release = path.parents[1]
    printed = text_of(release / "resolved" / path.name, path.parent)
    pictures = sorted(release.glob(f"resolved/{path.stem}*.png"))
    assert pictures
    for scene in (render.load(path), render.load(save(printed))):
        assert holds(resolved(scene), yaml.safe_load(printed))
        for picture in pictures:
            _, _, time = picture.stem.partition("@")
            assert looks_like(scene, picture, float(time) if time else None), picture.name


@pytest.mark.parametrize("path", OUTPUTS, ids=release_and_name)
def test_an_output_opens_as_its_whole_scene(path):
    release = path.parents[1]
    printed = text_of(release / f"outputs-resolved/{path.name}.yaml", path.parent)
    assert holds(yaml.safe_load(run(path, "--print").stdout), yaml.safe_load(printed))
    time = FILM_TIMES[release.name] if path.suffix == ".mp4" else None
    assert looks_like(render.load(path), release / f"outputs-resolved/{path.name}.png", time)


@each_release
def test_flags_and_listed_names(release):
    assert_has_flags_and_lists(NAMES[release])


@each_release
def test_python_names(release):
    assert_has_python_names(NAMES[release])


@pytest.mark.parametrize(
    ("release", "game"), [(release, game) for release in NAMES for game in NAMES[release]["games"]]
)
def test_export_columns(release, game):
    names = NAMES[release]
    table, facts = render.write({"simulation": names["games"][game]}, formats=["csv", "json"])
    assert table.read_text().split("\n")[0] == names["csv"][game]
    assert json.loads(facts.read_text()).keys() >= set(names["json"][game])


def test_the_columns_of_rings():
    (table,) = render.write({"simulation": {"kind": "factions", "window": 5}}, formats="rings")
    assert table.read_text().split("\n")[0] == NAMES["0.3.0"]["rings"]


def test_manifest_columns():
    sweep = {"simulation.piece": ["knight", "zebra"]}
    render.write({"simulation": {"limit": 3}, "sweep": sweep, "outputs": {"size": 16}})
    (manifest,) = Path("output").rglob("manifest.csv")
    assert manifest.read_text(encoding="utf-8-sig").split("\n")[0] == NAMES["0.2.0"]["manifest"]


@each_release
def test_studio_routes(release):
    assert_has_studio_routes(NAMES[release])
