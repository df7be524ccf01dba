"""Comparisons with the work of earlier releases, which is kept in tests/frozen."""

import inspect
import re

import numpy as np

import render
from render.studio.server.app import Studio, application
from tests.support.helpers import pixels, run


def text_of(path, folder):
    """A frozen file's text, with `folder` where the release wrote an absolute path."""
    return path.read_text(encoding="utf-8").replace("FOLDER", folder.as_posix())


def holds(now, then):
    """Whether `now` has all of `then`. Keys may have been added, but not removed or changed."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def looks_like(scene, picture, time=None):
    """Whether a scene still looks like a square picture file, allowing for edges."""
    expected = pixels(picture)
    difference = np.abs(render.frame(scene, len(expected), time)[..., :3] - expected)
    # Lines no longer build up on a clip's rim, which changes one pixel of one picture by 34 levels.
    return difference.max() <= 34 and difference.mean() < 1


def assert_has_flags_and_lists(names):
    """Check that --help and --list still offer everything in a release's names.yaml."""
    assert set(re.findall(r"(?<!\w)--?[a-z]+", run("--help").stdout)) >= set(names["flags"])
    for what, listed in names["lists"].items():
        assert {line.split()[0] for line in run("--list", what).stdout.splitlines()} >= set(listed)


def assert_has_python_names(names):
    """Check that a release's public names remain, with their parameters or attributes."""
    for name, parts in names["python"].items():
        assert name in render.__all__
        item = getattr(render, name)
        if inspect.isfunction(item):
            assert list(inspect.signature(item).parameters)[: len(parts)] == parts
        else:
            assert set(dir(item)) >= set(parts)


def assert_has_studio_routes(names):
    """Check that the studio still serves all of a release's routes."""
    (mount,) = application(Studio(None, None), "token").routes
    assert {route.path for route in mount.routes} >= {f"/api/{name}" for name in names["routes"]}
