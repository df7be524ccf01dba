"""The scenes, outputs and names of release 0.1 still work as they did."""

import json

import pytest
import yaml

import render
from tests.support.frozen import (
    assert_has_flags_and_lists,
    assert_has_python_names,
    assert_has_studio_routes,
    holds,
    looks_like,
)
from tests.support.helpers import FROZEN, resolved

NAMES = yaml.safe_load((FROZEN / "names.yaml").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(FROZEN.glob("scenes/*.yaml")), ids=lambda path: path.stem)
def test_a_version_1_scene_means_and_looks_what_it_did(path):
    printed = FROZEN / "resolved" / path.name
    for scene in (render.load(path), render.load(printed)):
        assert holds(resolved(scene), yaml.safe_load(printed.read_text()))
    assert looks_like(render.load(path), printed.with_suffix(".png"))


@pytest.mark.parametrize("path", sorted(FROZEN.glob("outputs/*")), ids=lambda path: path.name)
def test_an_old_output_still_opens(path):
    scene = render.load(path)
    assert holds(resolved(scene), {"simulation": {"piece": "camel", "limit": 40}})
    assert looks_like(scene, FROZEN / "outputs/camel.png")


def test_flags_and_listed_names():
    assert_has_flags_and_lists(NAMES)


def test_python_names():
    assert_has_python_names(NAMES)


@pytest.mark.parametrize("kind", ["walk", "factions"])
def test_export_columns(kind):
    table, facts = render.write(
        render.load({"simulation": {"kind": kind, "limit": 3}}), formats=["csv", "json"]
    )
    assert table.read_text().split("\n")[0] == NAMES["csv"][kind]
    assert json.loads(facts.read_text()).keys() >= set(NAMES["json"][kind])


def test_studio_routes():
    assert_has_studio_routes(NAMES)


def test_separate_cells_cover_the_whole_diagonal_board_though_release_0_1_left_some_out():
    layer = {"mark": "cells", "of": "board", "width": 0.8, "shades": ["red", "red"]}
    camera = {"span": 9, "center": [4, -4]}
    scene = {"simulation": {"board": "diagonal", "limit": 9}, "camera": camera, "layers": [layer]}
    assert (render.frame(scene, 90)[5::10, 5::10, :3] == (255, 0, 0)).all()
