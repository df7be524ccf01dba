"""The scenes, outputs and names of release 0.1 still work as they did."""

import inspect
import json
import re

import pytest
import yaml

import render
from render.studio.server.app import Studio, application
from tests.support.frozen import holds, looks_like
from tests.support.helpers import FROZEN, resolved, run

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
    assert set(re.findall(r"(?<!\w)--?[a-z]+", run("--help").stdout)) >= set(NAMES["flags"])
    for what, names in NAMES["lists"].items():
        assert {line.split()[0] for line in run("--list", what).stdout.splitlines()} >= set(names)


def test_python_names():
    for name, parts in NAMES["python"].items():
        assert name in render.__all__
        item = getattr(render, name)
        if inspect.isfunction(item):
            assert list(inspect.signature(item).parameters)[: len(parts)] == parts
        else:
            assert set(dir(item)) >= set(parts)


@pytest.mark.parametrize("kind", ["walk", "factions"])
def test_export_columns(kind):
    table, facts = render.write(
        render.load({"simulation": {"kind": kind, "limit": 3}}), formats=["csv", "json"]
    )
    assert table.read_text().split("\n")[0] == NAMES["csv"][kind]
    assert json.loads(facts.read_text()).keys() >= set(NAMES["json"][kind])


def test_studio_routes():
    (mount,) = application(Studio(None, None), "token").routes
    assert {route.path for route in mount.routes} >= {f"/api/{name}" for name in NAMES["routes"]}
